// The main part of the recording, with its timed lists in order.
import type { Recording, Timed } from "./format";
import { readPart } from "./parts";

export const recording = await readPart<Recording>("main");
export const { run, totals } = recording;

export const inOrder = (first: Timed, second: Timed) => first.t - second.t || first.step - second.step;

for (const list of [
  recording.classEvents,
  recording.requests,
  recording.resolutions,
  recording.statics,
  recording.interned,
  recording.moves,
  recording.pauses,
  recording.phases,
  recording.heaps,
  recording.marks,
  recording.compilations,
  recording.invalidations,
  recording.deoptimizations,
  recording.natives,
])
  list.sort(inOrder);

/** The entry that the recording itself refers to, which therefore exists. */
export function entry<Item>(list: readonly Item[], id: number): Item {
  const item = list[id];
  if (item === undefined) throw new Error(`The recording refers to an entry ${id} that it lacks.`);
  return item;
}

/** The moment at which something that takes time was over. */
export const endOf = (event: Timed & { duration?: number; endStep?: number }): Timed => ({
  t: event.t + (event.duration ?? 0),
  step: event.endStep ?? event.step,
});
