// Findings on allocation and collection.
import { flatGroup, median, sort, sum } from "d3-array";
import { Meter } from "../../parts/layout";
import { numeric } from "../../parts/table";
import type { AllocationSite } from "../../recording/format";
import { className, framesOf, isOwnMethod } from "../../recording/names";
import { recording, run, totals } from "../../recording/recording";
import { bytes, count, duration, percent, plural } from "../../words";
import { usedBy } from "../heap/usage";
import { isNotable, placeTable, runTime, type Finding, type Placed } from "./finding";

const MEBIBYTE = 1 << 20;

/** One place is an instruction, together with the nearest of the program's own that led to it. */
function placeOf({ class: type, stack }: Placed): string {
  const frames = framesOf(stack);
  return [
    type,
    ...[frames[0], frames.find(({ method }) => isOwnMethod(method))].flatMap(frame => [frame?.method, frame?.bci]),
  ].join();
}

const sites = flatGroup(
  sort(recording.allocations, site => -site.bytes),
  placeOf,
).flatMap(([, same]): AllocationSite[] =>
  same.slice(0, 1).map(largest => ({
    ...largest,
    samples: sum(same, site => site.samples),
    bytes: sum(same, site => site.bytes),
    promoted: sum(same, site => site.promoted),
    diedOld: sum(same, site => site.diedOld),
  })),
);

function allocationAdvice(): string | undefined {
  const lastFull = recording.pauses.findLast(pause => pause.kind === "full");
  if (lastFull && usedBy(lastFull.after) > 0.85 * run.heapLimit)
    return `Even a full collection left ${bytes(usedBy(lastFull.after))} in a heap of ${bytes(run.heapLimit)}. Either what is promoted from these sites is a leak, or the heap (-Xmx) is too small.`;
  if (isNotable(totals.pauseTime))
    return `Pauses took ${percent(totals.pauseTime, runTime)} of the run. Allocating or keeping less at these sites, or a larger young generation (-Xmn), makes them rarer.`;
}

export function allocationSites(): Finding {
  const rows = sort(sites, site => -site.bytes);
  const sampled = sum(rows, site => site.bytes);
  const [largest] = rows;
  return {
    title: "Largest allocation sites",
    summary: largest
      ? `The run allocated ${bytes(totals.allocated)}. By sampling, the largest site made ${percent(largest.bytes, sampled)} of that, as ${className(largest.class)}.`
      : `The run allocated ${bytes(totals.allocated)}, too little to sample.`,
    advice: allocationAdvice(),
    Evidence: placeTable(rows, "Of", [
      {
        title: "Share",
        class: "share",
        cell: site => <Meter part={site.bytes} whole={sampled} tone="memory" />,
      },
      numeric("About", site => site.bytes, bytes),
      numeric("Samples", site => site.samples),
    ]),
  };
}

export function prematurePromotion(): Finding {
  const rows = sort(
    sites.filter(site => site.promoted > 0),
    site => -site.diedOld,
    site => -site.promoted,
  );
  const diedOld = sum(rows, site => site.diedOld);
  const promoted = sum(rows, site => site.promoted);
  const evacuations = recording.pauses.filter(pause => pause.tenuringAge !== undefined);
  const hurried = evacuations.filter(pause => pause.promoted && (pause.tenuringAge ?? 0) <= 1).length;
  return {
    title: "Premature promotion",
    summary:
      totals.promoted === 0
        ? "Nothing was promoted to the old generation."
        : `${bytes(totals.promoted)} was promoted to the old generation, and by sampling ${percent(diedOld, promoted)} of that was later found dead there. ` +
          (hurried
            ? `In ${count(hurried)} of ${plural(evacuations.length, "young collection")}, objects were promoted at age 1 or less.`
            : ""),
    advice:
      diedOld > promoted / 2 && diedOld > 8 * MEBIBYTE
        ? "These objects live just long enough to be promoted, and the old generation is the costly place to die. A larger young generation (-Xmn) or holding them more briefly lets them die young."
        : undefined,
    Evidence: placeTable(rows, "Of", [
      numeric("Promoted", site => site.promoted, bytes),
      numeric("Died old", site => site.diedOld, bytes),
    ]),
  };
}

export function humongousChurn(): Finding {
  const { humongous } = recording;
  const freed = humongous.filter(object => object.freed !== undefined);
  const rows = sort(
    flatGroup(humongous, placeOf).flatMap(([, same]) =>
      same.slice(0, 1).map(first => ({
        ...first,
        objects: same.length,
        size: sum(same, object => object.size),
        life: median(same, object => (object.freed ?? run.to) - object.t) ?? 0,
      })),
    ),
    row => -row.size,
  );
  const limit = bytes(run.regionSize / 2);
  return {
    title: "Humongous churn",
    summary: rows[0]
      ? `${plural(humongous.length, "object")} of over ${limit} took regions of their own, ${bytes(sum(rows, row => row.size))} in all; ${count(freed.length)} of them died.`
      : `No object was over ${limit}, which would take regions of its own.`,
    advice:
      freed.length >= 16 && sum(freed, object => object.size) > totals.allocated / 10
        ? "Large arrays come and go. Each needs a row of free regions and brings the next collection nearer: reuse the buffers, or make them smaller."
        : undefined,
    Evidence: placeTable(rows, "Of", [
      numeric("Objects", row => row.objects),
      numeric("In all", row => row.size, bytes),
      numeric("Median life", row => row.life, duration),
    ]),
  };
}
