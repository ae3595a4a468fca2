// The compiled methods, and the story of one.
import { computed } from "@preact/signals";
import { extent, groups } from "d3-array";
import type { ComponentChild } from "preact";
import { useMemo } from "preact/hooks";
import { Card, Empty, Tag, useSearch } from "../../parts/layout";
import { MethodLink, SiteLink } from "../../parts/links";
import { EventTable, Table } from "../../parts/table";
import type { Compilation, Deoptimization, MethodId, Timed } from "../../recording/format";
import { fullMethodName, listings, methodOf, sourceLineOf } from "../../recording/names";
import { beganLate, endOf, entry, inOrder, recording, run } from "../../recording/recording";
import { countSoFar, moment } from "../../state/moment";
import { selection, selectsMethod } from "../../state/selection";
import { bytes, clock, duration } from "../../words";
import { WhyMissed } from "./cache";
import { Assembly, Inlining } from "./compilation";
import { TierLegend, TierStrip } from "./tier-strip";
import {
  compilationsOf,
  compiledMethods,
  deoptimizationsOf,
  invalidationsOf,
  stretchesOf,
  tierOf,
  TIERS,
} from "./tiers";

interface Episode extends Timed {
  words: ComponentChild;
  compilation?: Compilation;
}

export const DeoptimizedAt = ({ event: { at } }: { event: Pick<Deoptimization, "at"> }) => (
  <>
    <SiteLink site={at} />
    {sourceLineOf(at) && <code class="source-line">{sourceLineOf(at)}</code>}
  </>
);

function compiled(compilation: Compilation): Episode {
  const { id, loop, size = 0, failure, warm } = compilation;
  const words = (
    <>
      <Tag tone={failure ? "bad" : "engine"}>{TIERS[tierOf(compilation)].name}</Tag> Compilation {id}
      {failure
        ? ` failed: ${failure}`
        : `: ${bytes(size)} of code${warm ? "" : ` in ${duration(compilation.duration)}`}`}
      {loop !== undefined && `, to enter the running loop at pc ${loop}`}
    </>
  );
  return { ...endOf(compilation), words, compilation };
}

/** The first time that each piece of code was left at each place, and how often that happened. */
const distinct = (events: Deoptimization[]) =>
  groups(events, ({ id, at, reason }) => `${id} ${at.method} ${at.bci} ${reason}`).map(([, same]) => ({
    event: entry(same, 0),
    repeats: same.length,
  }));

const shownMethod = computed(() => selection.value.method ?? compiledMethods.find(selectsMethod) ?? compiledMethods[0]);

export const episodes = computed((): Episode[] => {
  const method = shownMethod.value ?? -1;
  return [
    ...(compilationsOf.get(method) ?? []).map(compiled),
    ...recording.cacheMisses
      .filter(miss => miss.method === method)
      .map(miss => ({
        t: miss.t,
        step: miss.step,
        words: (
          <>
            <Tag>Missed the cache</Tag> <WhyMissed miss={miss} />
          </>
        ),
      })),
    ...(invalidationsOf.get(method) ?? []).map(({ t, step, id, reason }) => ({
      t,
      step,
      words: (
        <>
          <Tag>Given up</Tag> Compilation {id}: {reason}
        </>
      ),
    })),
    ...distinct((deoptimizationsOf.get(method) ?? []).map(({ event }) => event)).map(({ event, repeats }) => ({
      t: event.t,
      step: event.step,
      words: (
        <>
          <Tag tone="warning">Deoptimized</Tag> {repeats > 1 && `${repeats} times: `}
          {event.reason}, at <DeoptimizedAt event={event} />
        </>
      ),
    })),
  ].sort(inOrder);
});

function tierNow(method: MethodId): string {
  const now = moment.value.t;
  return TIERS[stretchesOf(method).findLast(({ from }) => from <= now)?.tier ?? "interpreter"].name;
}

/** The tiers over just the time in which they changed. */
function CloseUp({ method, story }: { method: MethodId; story: Episode[] }) {
  const [first = 0, last = 0] = extent(story, episode => episode.t);
  const margin = (last - first) / 12 + 1;
  const span: [number, number] = [Math.max(first - margin, run.from), Math.min(last + margin, run.to)];
  return (
    <div class="close-up">
      <TierStrip method={method} span={span} />
      {span.map(time => (
        <small>{clock(time)}</small>
      ))}
    </div>
  );
}

function MethodDetails({ method }: { method: MethodId }) {
  const story = episodes.value;
  const compilation = (
    story.slice(0, countSoFar(story)).findLast(episode => episode.compilation) ??
    story.find(episode => episode.compilation)
  )?.compilation;
  const hosts = useMemo(
    () => [
      ...new Set(
        recording.compilations
          .filter(host => host.inlined?.some(call => call.inlined && call.method === method))
          .map(host => host.method),
      ),
    ],
    [method],
  );
  const never = methodOf(method).native
    ? "It is native: its code is C."
    : listings.has(method)
      ? "It stayed in the interpreter, where it was stepped."
      : "No compilation of its own was recorded.";
  return (
    <div class="rows">
      <Card
        title={fullMethodName(method)}
        class="subject"
        about={story.length > 1 && "Choose a compilation's time to see its calls and its code."}
      >
        {story.length > 1 && <CloseUp method={method} story={story} />}
        <EventTable
          rows={story}
          pageSize={6}
          empty={never}
          columns={[{ title: "What happened", cell: episode => episode.words }]}
        />
        {hosts.length > 0 && (
          <p class="hosts">
            <span class="quiet">Inlined into</span>
            {hosts.slice(0, 8).map(host => (
              <MethodLink id={host} />
            ))}
            {hosts.length > 8 && <span class="quiet">and {hosts.length - 8} more</span>}
          </p>
        )}
      </Card>
      {compilation && <Inlining compilation={compilation} />}
      {compilation && <Assembly compilation={compilation} />}
    </div>
  );
}

export function Methods() {
  const [found, search] = useSearch("Search methods", compiledMethods, fullMethodName);
  const shown = shownMethod.value;
  if (shown === undefined) return <Empty>No method became hot enough to be compiled during the recording.</Empty>;
  return (
    <div class="columns">
      <Card
        title="Tiers over time"
        aside={search}
        about={`The more a method runs, the more the compiler spends on it.${beganLate ? " Code from before the recording is not known, and shows as the interpreter." : ""}`}
      >
        <TierLegend />
        <Table
          rows={found}
          current={shown}
          isSelected={selectsMethod}
          columns={[
            { title: "Method", cell: method => <MethodLink id={method} /> },
            { title: "Along the timeline", class: "strip", cell: method => <TierStrip method={method} /> },
            { title: "Now", class: "whole", cell: tierNow },
          ]}
        />
      </Card>
      <MethodDetails method={shown} />
    </div>
  );
}
