// The frame around every view: tabs, the selection, and the timeline.
import { useErrorBoundary, useLayoutEffect, useRef } from "preact/hooks";
import { useKeys } from "../parts/hooks";
import { LeftOut } from "../parts/left-out";
import { entry, recording } from "../recording/recording";
import { followAddress } from "../state/address";
import { openView, section, select, view } from "../state/selection";
import { classesView } from "../views/classes/view";
import { compilerView } from "../views/compiler/view";
import { findingsView } from "../views/findings/view";
import { heapView } from "../views/heap/view";
import { objectView } from "../views/object/view";
import { programName } from "../views/overview/story";
import { overviewView } from "../views/overview/view";
import { profileView } from "../views/profile/view";
import { stepView } from "../views/step/view";
import { Help } from "./help";
import { Icon } from "../parts/icon";
import { SelectionBar } from "./selection-bar";
import { Timeline } from "./timeline";
import type { Section } from "./view";

const views = [overviewView, stepView, classesView, objectView, heapView, compilerView, findingsView];
if (recording.samples.length > 0) views.push(profileView);

document.title = `${programName} · Carafe inspector`;
await followAddress(views.map(({ name }) => name));

function switchTheme() {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

/** A fault in one section leaves the others usable. */
function Guarded({ Content }: Pick<Section, "Content">) {
  const [error] = useErrorBoundary(console.error) as [unknown, unknown];
  return error ? (
    <p class="empty" role="alert">
      This view cannot be shown. {error instanceof Error && error.message}
    </p>
  ) : (
    <Content />
  );
}

export function Page() {
  const open = views.find(({ name }) => name === view.value) ?? overviewView;
  const shown = open.sections.find(({ name }) => name === section.value) ?? entry(open.sections, 0);
  const main = useRef<HTMLElement>(null);
  useLayoutEffect(() => main.current?.scrollTo(0, 0), [shown]);
  useKeys({
    ...Object.fromEntries(views.map(({ name }, index) => [index + 1, () => openView(name)])),
    Escape: () => select({}),
    "/": () => document.querySelector<HTMLElement>("input[type=search]")?.focus(),
  });
  return (
    <>
      <header class="top">
        <div class="brand">
          <Icon name="carafe" />
          <span>Carafe</span>
          <span class="program">{programName}</span>
        </div>
        <nav aria-label="Views">
          {views.map(({ name, title }, index) => (
            <button
              aria-current={name === open.name && "page"}
              title={`Key ${index + 1}`}
              onClick={() => openView(name)}
            >
              {title}
            </button>
          ))}
        </nav>
        <div class="tools">
          <button class="round" aria-label="Switch between light and dark" title="Light or dark" onClick={switchTheme}>
            <Icon name="theme" />
          </button>
          <Help />
        </div>
      </header>
      <main ref={main} class={`${open.name}-view`}>
        {open.sections.length > 1 && (
          <nav class="sections" aria-label="Sections">
            {open.sections.map(({ name }) => (
              <button aria-current={name === shown.name && "page"} onClick={() => (section.value = name)}>
                {name}
              </button>
            ))}
          </nav>
        )}
        <LeftOut lists={shown.lists} />
        <Guarded key={`${open.name} ${shown.name}`} Content={shown.Content} />
      </main>
      <SelectionBar views={views} />
      <Timeline stops={shown.stops} />
    </>
  );
}
