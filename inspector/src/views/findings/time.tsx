// Findings on time that the program lost.
import { flatGroup, sort, sum } from "d3-array";
import { ClassLink, MethodLink, TimeLink } from "../../parts/links";
import { numeric, Table } from "../../parts/table";
import type { ClassEvent } from "../../recording/format";
import { className, methodName } from "../../recording/names";
import { recording, totals } from "../../recording/recording";
import { selection, selectsMethod } from "../../state/selection";
import { duration, listed, plural, times } from "../../words";
import { Trigger } from "../classes/trigger";
import { DeoptimizedAt } from "../compiler/methods";
import { compilationById } from "../compiler/tiers";
import { isNotable, placeTable, ROWS, type Finding } from "./finding";

/** Leaving one piece of code several times is how the VM decides to replace it. A loop is when that goes on. */
const VERSIONS_OF_A_LOOP = 5;

export function deoptimizationLoops(): Finding {
  const rows = sort(
    flatGroup(
      recording.deoptimizations,
      event => compilationById.get(event.id ?? -1)?.method ?? event.at.method,
    ).flatMap(([method, events]) =>
      events.slice(-1).map(last => ({
        method,
        last,
        times: events.length,
        versions: new Set(events.map(event => event.id)).size,
        reasons: [...new Set(events.map(event => event.reason))],
      })),
    ),
    row => -row.versions,
    row => -row.times,
  );
  const [worst] = rows;
  return {
    title: "Deoptimization loops",
    summary: worst
      ? `Compiled code fell back to the interpreter ${times(totals.deoptimizations)}. Most often compiled anew was ${methodName(worst.method)}, in which that happened to ${plural(worst.versions, "version")}.`
      : "No compiled code had to fall back to the interpreter.",
    advice:
      worst && worst.versions >= VERSIONS_OF_A_LOOP
        ? "This code keeps meeting cases that it has not seen, and runs slowly until it is compiled again. Move the rare cases into methods of their own, or let the warm-up meet them."
        : undefined,
    Evidence:
      worst &&
      (() => (
        <Table<typeof worst>
          rows={rows}
          pageSize={ROWS}
          isSelected={row => selectsMethod(row.method)}
          columns={[
            { title: "Method", cell: row => <MethodLink id={row.method} /> },
            { title: "Reasons", cell: row => listed(row.reasons) },
            { title: "Last at", cell: row => <DeoptimizedAt event={row.last} /> },
            numeric("Versions", row => row.versions),
            numeric("Times", row => row.times),
          ]}
        />
      )),
  };
}

export function contendedLocks(): Finding {
  const rows = sort(recording.locks, lock => -lock.waited);
  const [worst] = rows;
  return {
    title: "Contended locks",
    summary: worst
      ? `Threads waited ${times(sum(rows, lock => lock.count))} for a lock, ${duration(totals.lockWaitTime)} in all; longest for a ${className(worst.class)}.`
      : "No thread waited for a lock.",
    advice: isNotable(totals.lockWaitTime)
      ? "Threads queue here. Hold the lock for less of the work, split it, or use a concurrent collection."
      : undefined,
    Evidence: placeTable(rows, "Lock of a", [
      numeric("Waits", lock => lock.count),
      numeric("Longest", lock => lock.longest, duration),
      numeric("In all", lock => lock.waited, duration),
    ]),
  };
}

export function slowInitializers(): Finding {
  const ownTime = (event: ClassEvent) => event.own ?? event.duration ?? 0;
  const rows = sort(
    recording.classEvents.filter(event => event.what === "initialize" && ownTime(event) > 0),
    event => -ownTime(event),
  );
  const [slowest] = rows;
  return {
    title: "Slowest class initializers",
    summary: slowest
      ? `Static initializers took ${duration(totals.initializeTime)}. The slowest, that of ${className(slowest.class)}, took ${duration(ownTime(slowest))} by itself.`
      : "No static initializer took measurable time.",
    advice:
      slowest && ownTime(slowest) > 50_000
        ? "Every thread that needs the class waits for its initializer. Put off what is not always needed, for instance into a holder class."
        : undefined,
    Evidence:
      slowest &&
      (() => (
        <Table<ClassEvent>
          rows={rows}
          pageSize={ROWS}
          isSelected={event => event.class === selection.value.class}
          columns={[
            { title: "Class", cell: event => <ClassLink id={event.class} /> },
            { title: "When", class: "when", cell: event => <TimeLink event={event} /> },
            { title: "Because of", cell: event => <Trigger event={event} /> },
            numeric("By itself", ownTime, duration),
            numeric("With others", event => event.duration ?? 0, duration),
          ]}
        />
      )),
  };
}
