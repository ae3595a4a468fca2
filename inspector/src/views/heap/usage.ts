// How much of the heap was in use, over time.
import { sort, sum } from "d3-array";
import type { HeapState, Usage } from "../../recording/format";
import { endOf, recording, run } from "../../recording/recording";

type Generations = Pick<Usage, "eden" | "survivor" | "old">;
export type HeapPoint = Generations & { t: number };

export const usedBy = (usage: Generations) => usage.eden + usage.survivor + usage.old;

function pointOf({ t, roles, used }: HeapState): HeapPoint {
  const usedIn = (letters: string) =>
    (sum(used, (percent, region) => (letters.includes(roles.charAt(region)) ? percent : 0)) / 100) * run.regionSize;
  return { t, eden: usedIn("E"), survivor: usedIn("S"), old: usedIn("OHh") };
}

const hasAllPauses = !recording.leftOut.some(({ what }) => what === "pauses");

/** It is measured at each pause and at both ends; between those the curve is a straight line. */
export const heapCurve: HeapPoint[] = sort(
  [
    ...recording.pauses.flatMap(pause => [
      { ...pause.before, t: pause.t },
      { ...pause.after, t: endOf(pause).t },
    ]),
    ...recording.heaps.filter(({ when }) => !hasAllPauses || when === "start" || when === "end").map(pointOf),
  ],
  point => point.t,
);
