// The overview: what happened, and where time and memory went.
import { flatRollup, sort, sum } from "d3-array";
import { Bars, Card, Empty, Facts, Tag } from "../../parts/layout";
import { LeftOut } from "../../parts/left-out";
import { ClassLink, TimeLink } from "../../parts/links";
import { threadName } from "../../recording/names";
import { recording, run, totals } from "../../recording/recording";
import { stepCount } from "../../recording/steps";
import type { View } from "../../shell/view";
import { openView } from "../../state/selection";
import { bytes, duration, plural } from "../../words";
import { findings } from "../findings/view";
import { MachineMap } from "./map";
import { headline, story } from "./story";

const UNCAUGHT_SHOWN = 3;

function TimeSpent() {
  const bar = (label: string, value: number, tone: string) => ({ label, value, tone, text: duration(value) });
  return (
    <Card title="Where time went" about="The VM's own work, as a share of the run. Some ran beside the program.">
      <Bars
        whole={run.to - run.from}
        bars={[
          bar("Loading classes", totals.loadTime, "loading"),
          bar("Verifying them", totals.verifyTime, "loading"),
          bar("Initializing them", totals.initializeTime, "loading"),
          bar("Compiling", totals.compileTime, "engine"),
          bar("Collector's pauses", totals.pauseTime, "pause"),
          ...[
            bar("Concurrent collection", totals.concurrentTime, "pause"),
            bar("Waiting for locks", totals.lockWaitTime, "native"),
          ].filter(({ value }) => value),
        ]}
      />
      <Facts
        facts={{
          "The whole run": duration(run.to - run.from),
          "Processor time": duration(totals.processorTime),
          Processors: run.processors,
        }}
      />
    </Card>
  );
}

function MemorySpent() {
  const byClass = sort(
    flatRollup(
      recording.allocations,
      sites => sum(sites, site => site.bytes),
      site => site.class,
    ),
    ([, size]) => -size,
  );
  return (
    <Card title="Where memory went" about="The classes of which most was allocated, estimated from samples.">
      {byClass.length > 0 ? (
        <Bars
          whole={sum(byClass, ([, size]) => size)}
          bars={byClass
            .slice(0, 5)
            .map(([type, value]) => ({ label: <ClassLink id={type} />, value, text: bytes(value), tone: "memory" }))}
        />
      ) : (
        <Empty>Too little was allocated to sample.</Empty>
      )}
      <Facts
        facts={{
          Allocated: bytes(totals.allocated),
          "Machine code": bytes(totals.codeSpace),
          "The whole process, at most": bytes(totals.peakResident),
        }}
      />
    </Card>
  );
}

const Uncaught = () => (
  <>
    {run.uncaught.slice(0, UNCAUGHT_SHOWN).map(event => (
      <p class="notice">
        <Tag tone="bad">Uncaught</Tag> <ClassLink id={event.class} /> in the thread “{threadName(event.thread)}” at{" "}
        <TimeLink event={event} />
        {event.message && <code>{event.message}</code>}
      </p>
    ))}
    {run.uncaught.length > UNCAUGHT_SHOWN && (
      <p class="quiet">and {plural(run.uncaught.length - UNCAUGHT_SHOWN, "more uncaught exception")}</p>
    )}
  </>
);

const Overview = () => (
  <div class="rows reading">
    <header class="story">
      <h1>{headline()}</h1>
      <p>{story()}</p>
      <Uncaught />
      {stepCount > 0 && (
        <button class="plain primary" onClick={() => openView("step")}>
          Step through the program ›
        </button>
      )}
      {recording.samples.length > 0 && (
        <button class="plain primary" onClick={() => openView("profile")}>
          See the flame graph ›
        </button>
      )}
      {findings
        .filter(({ advice }) => advice)
        .map(({ title }) => (
          <button class="plain" onClick={() => openView("findings")}>
            <Tag tone="warning">! Worth a look</Tag> {title}
          </button>
        ))}
    </header>
    <MachineMap />
    <div class="columns">
      <TimeSpent />
      <MemorySpent />
    </div>
    <LeftOut />
    <footer class="colophon">
      <details>
        <summary>Options and command</summary>
        <code>{[...run.options, run.command].join(" ")}</code>
      </details>
      <span>
        Recorded on {new Date(run.startedAt).toLocaleString("en-GB", { dateStyle: "long", timeStyle: "short" })},
        version {run.version}. This file can hold the program's data: mind whom you give it to.
      </span>
    </footer>
  </div>
);

export const overviewView: View = {
  name: "overview",
  title: "Overview",
  sections: [
    {
      name: "Overview",
      Content: Overview,
      stops: totals.pauses > 0 ? { noun: "pause", events: () => recording.pauses } : undefined,
      lists: [],
    },
  ],
};
