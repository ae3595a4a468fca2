// What the recording holds on each class.
import { group, groups } from "d3-array";
import type { ClassEvent, ClassId, StaticValue } from "../../recording/format";
import { endOf, recording } from "../../recording/recording";
import { countSoFar, hasHappened } from "../../state/moment";

export const eventsOfClass = group(recording.classEvents, event => event.class);
export const resolutionsOfClass = group(recording.resolutions, resolution => resolution.class);

export const eventOf = (type: ClassId, what: ClassEvent["what"]) =>
  eventsOfClass.get(type)?.find(event => event.what === what);

/** For each class, the values that each of its static fields took. */
export const staticsOfClass = new Map(
  groups(
    recording.statics,
    value => value.class,
    value => value.name,
  ).map(([type, fields]) => [type, fields.map(([, values]) => values)]),
);

/** The latest value of each static field that exists by now. */
export function staticsNow(): Map<ClassId, StaticValue[]> {
  const latestOf = (values: StaticValue[]) => values[countSoFar(values) - 1] ?? [];
  return new Map([...staticsOfClass].map(([type, fields]) => [type, fields.flatMap(latestOf)]));
}

const REACHED = {
  load: "loaded",
  verify: "verified",
  prepare: "prepared",
  initialize: "initialized",
  unload: "unloaded",
};

/** How far the class has come by now, in a word or two. */
export function stateOf(type: ClassId): string {
  const last = eventsOfClass.get(type)?.findLast(hasHappened);
  if (!last) return "not loaded yet";
  if (last.what === "initialize" && !hasHappened(endOf(last))) return "initializing";
  return last.failed ? `failed to ${last.what}` : REACHED[last.what];
}
