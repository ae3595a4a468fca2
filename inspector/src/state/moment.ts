// The one moment that every view shows.
import { batch, signal } from "@preact/signals";
import { bisector } from "d3-array";
import type { Timed } from "../recording/format";
import { inOrder, run } from "../recording/recording";
import { stepAt, stepCount, stepIndexAt } from "../recording/steps";

/** A page opens here, where everything has happened. */
export const END: Timed = { t: run.to, step: Infinity };

export const moment = signal(END);
/** The step that is running at that moment, or the nearest. */
export const stepIndex = signal(0);
/** The stretch of time that the timeline shows. */
export const visibleSpan = signal<[from: number, to: number]>([run.from, run.to]);

// Unpacking takes a while, and only the latest wish counts.
let latestWish = 0;

function arrive(at: Timed, step: number) {
  batch(() => {
    moment.value = at;
    stepIndex.value = Math.max(Math.min(step, stepCount - 1), 0);
    const [from, to] = visibleSpan.value;
    if (at.t < from || at.t > to) showSpan(to - from);
  });
}

export function goToEvent(event: Timed) {
  latestWish++;
  arrive(event, event.step - 1);
}

export async function goToStep(index: number) {
  const wish = ++latestWish;
  const step = await stepAt(Math.max(Math.min(index, stepCount - 1), 0));
  if (wish === latestWish) arrive({ t: step.t, step: step.index }, step.index);
}

export async function goToTime(time: number) {
  const wish = ++latestWish;
  const step = await stepIndexAt(time);
  if (wish === latestWish) arrive({ t: time, step: Infinity }, step);
}

/** Zooms the timeline to that length, around the moment. */
export function showSpan(length: number) {
  const clamped = Math.min(Math.max(Math.round(length), 20), run.to - run.from);
  const from = Math.max(Math.min(Math.round(moment.value.t - clamped / 2), run.to - clamped), run.from);
  visibleSpan.value = [from, from + clamped];
}

export const hasHappened = (event: Timed) => inOrder(event, moment.value) <= 0;

const ordered = bisector(inOrder);

/** How many events of an ordered list have happened. Of several at the same instant, the one gone to is the last. */
export function countSoFar(events: readonly Timed[]): number {
  const now = moment.value;
  const end = ordered.right(events, now);
  const start = ordered.left(events, now);
  const exact = events.slice(start, end).indexOf(now);
  return exact < 0 ? end : start + exact + 1;
}

export const latest = <Event extends Timed>(events: readonly Event[]): Event | undefined =>
  events[countSoFar(events) - 1];
