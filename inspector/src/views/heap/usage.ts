// How much of the heap was in use, over time.
import { sort, sum } from "d3-array";
import type { HeapState, Usage } from "../../recording/format";
import { endOf, recording, run } from "../../recording/recording";

export const usedBy = (usage: Usage) => usage.eden + usage.survivor + usage.old;

const usedAt = (state: HeapState) => (sum(state.used) / 100) * run.regionSize;

/** It is measured at each pause and at both ends; between those the curve is a straight line. */
export const heapCurve = sort(
  [
    ...recording.pauses.flatMap(pause => [
      { t: pause.t, used: usedBy(pause.before) },
      { t: endOf(pause).t, used: usedBy(pause.after) },
    ]),
    ...recording.heaps
      .filter(({ when }) => when === "start" || when === "end")
      .map(state => ({ t: state.t, used: usedAt(state) })),
  ],
  point => point.t,
);
