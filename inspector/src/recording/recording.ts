// The main part of the recording, with its timed lists in order.
import type { Batch, ClassEvent, Recording, Timed } from "./format";
import { readPart } from "./parts";

async function readRecording(): Promise<Recording> {
  const main = await readPart<Recording & Batch>("main");
  const earlier = await Promise.all(
    Array.from({ length: main.batches }, (_, index) => readPart<Batch>(`lists/${index}`)),
  );
  for (const name of Object.keys(earlier[0] ?? {})) main[name] = [...earlier, main].flatMap(batch => batch[name]);
  return main;
}

export const recording = await readRecording();
export const { run, totals } = recording;

/** Whether the VM had been running before, so that what is missing may have happened earlier. */
export const beganLate = run.from > 0;

export const inOrder = (first: Timed, second: Timed) => first.t - second.t || first.step - second.step;

/** The moment at which something that takes time was over. */
export const endOf = (event: Timed & { duration?: number; endStep?: number }): Timed => ({
  t: event.t + (event.duration ?? 0),
  step: event.endStep ?? event.step,
});

/** The VM takes up a class's initialization and only then its supertypes'. The page has it begin when those are over. */
function putSupertypesFirst(events: ClassEvent[]) {
  const readyAt = new Map<string | undefined, Timed>();
  for (const event of events.filter(({ what }) => what === "initialize")) {
    const end = endOf(event);
    const ready = readyAt.get(`supertype of ${entry(recording.classes, event.class).name}`);
    if (ready && ready.t >= event.t && ready.t <= end.t)
      Object.assign(event, ready, {
        duration: end.t - ready.t,
        own: Math.min(event.own ?? Infinity, end.t - ready.t),
        endStep: end.step,
      });
    readyAt.set(event.why, end);
  }
}

putSupertypesFirst(recording.classEvents);
// The last picture of the heap is taken just after the run has ended.
for (const state of recording.heaps) state.t = Math.min(state.t, run.to);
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
  recording.cacheMisses,
  recording.natives,
])
  list.sort(inOrder);

/** The entry that the recording itself refers to, which therefore exists. */
export function entry<Item>(list: readonly Item[], id: number): Item {
  const item = list[id];
  if (item === undefined) throw new Error(`The recording refers to an entry ${id} that it lacks.`);
  return item;
}
