// The Heap view: regions and collections through time.
import { Card, Empty, Facts, Tag, useSearch } from "../../parts/layout";
import { EventTable, numeric } from "../../parts/table";
import type { HeapState, Pause, Phase } from "../../recording/format";
import { recording, run, totals } from "../../recording/recording";
import type { View } from "../../shell/view";
import { latest } from "../../state/moment";
import { bytes, count, duration, percent } from "../../words";
import { UsageChart } from "./chart";
import { Marking } from "./marking";
import { ChosenRegions, FreeLists, RememberedSets } from "./old-generation";
import { PauseDetails } from "./pause";
import { Regions } from "./regions";
import { usedBy } from "./usage";

const { pauses, phases, heaps } = recording;

/** The pause that the state comes before, or else the last that has begun. */
function pauseAt(state: HeapState | undefined): Pause | undefined {
  const begun = latest(pauses);
  if (state?.when !== "before" || (begun && begun.t > state.t)) return begun;
  return pauses.find(pause => pause.gc === state.gc && pause.t + pause.duration >= state.t) ?? begun;
}

function Collection({ pause }: { pause?: Pause }) {
  const none =
    pauses.length > 0
      ? "None so far. Press play below to watch them."
      : "Eden did not fill up, so there was nothing to collect.";
  return pause ? (
    <PauseDetails pause={pause} />
  ) : (
    <Card title="Collections">
      <Empty>{none}</Empty>
    </Card>
  );
}

function HeapOverTime() {
  const state = latest(heaps) ?? heaps[0];
  return (
    <div class="columns wide-left">
      <div class="rows">
        {state && <Regions state={state} />}
        <ChosenRegions pause={pauseAt(state)} />
        {pauses.length > 0 && <UsageChart />}
        {state && <RememberedSets state={state} />}
        {state && <FreeLists state={state} />}
      </div>
      <Collection pause={pauseAt(state)} />
    </div>
  );
}

function Collections() {
  const [found, search] = useSearch(
    "Search kind or cause",
    pauses,
    ({ gc, kind, cause }) => `GC(${gc}) ${kind} ${cause}`,
  );
  return (
    <div class="columns wide-left">
      <div class="rows">
        <Card title="Pauses" aside={search} about="The numbers are those of the GC log. Choose a time for the details.">
          <Facts
            facts={{
              Collector: run.collector,
              Pauses: count(totals.pauses),
              "In all": `${duration(totals.pauseTime)}, ${percent(totals.pauseTime, run.to - run.from)} of the run`,
              Longest: duration(totals.longestPause),
            }}
          />
          <EventTable<Pause>
            rows={found}
            columns={[
              {
                title: "Pause",
                class: "whole",
                cell: ({ gc, kind }) => (
                  <>
                    GC({gc}) <Tag tone={kind === "full" ? "warning" : undefined}>{kind}</Tag>
                  </>
                ),
              },
              { title: "Cause", cell: pause => pause.cause },
              numeric("Before", pause => usedBy(pause.before), bytes),
              numeric("After", pause => usedBy(pause.after), bytes),
              numeric("Took", pause => pause.duration, duration),
            ]}
          />
        </Card>
        <ChosenRegions pause={latest(pauses)} />
        {phases.length > 0 && (
          <Card title="Concurrent phases" about="The collector did this work while the program ran.">
            <EventTable<Phase>
              rows={phases}
              pageSize={8}
              columns={[
                { title: "Phase", cell: ({ gc, name }) => `GC(${gc}) ${name}` },
                numeric("Took", phase => phase.duration, duration),
              ]}
            />
          </Card>
        )}
      </div>
      <Collection pause={latest(pauses)} />
    </div>
  );
}

export const heapView: View = {
  name: "heap",
  title: "Heap",
  sections: [
    {
      name: "Regions",
      Content: HeapOverTime,
      stops: { noun: "heap state", events: () => heaps },
      lists: ["heaps", "pauses", "collectionSets"],
    },
    {
      name: "Collections",
      Content: Collections,
      stops: { noun: "pause", events: () => pauses },
      lists: ["pauses", "phases", "collectionSets"],
    },
    {
      name: "Marking",
      Content: Marking,
      stops: { noun: "marking step", events: () => recording.marks },
      lists: ["marks"],
    },
  ],
  knows: ({ object }) => object !== undefined,
};
