// Reads and searches the steps. Only a few parts are unpacked at a time, however many there are.
import { bisector } from "d3-array";
import type { Frame, ObjectId, ObjectState, Step, ThreadId } from "./format";
import { readPart } from "./parts";
import { entry, recording } from "./recording";

/** A frame with its callers. Steps share the callers that did not change. */
export interface Activation {
  frame: Frame;
  depth: number;
  caller?: Activation;
}

export interface LinkedStep extends Step {
  index: number;
  running: Activation;
}

/** What the steps up to one of them have shown. */
export interface Snapshot {
  step: LinkedStep;
  /** The same thread's step before, to tell what changed. */
  previous?: LinkedStep;
  latestOfThread: Map<ThreadId, LinkedStep>;
  /** The last steps of the threads that ran only in earlier parts, which are not unpacked. */
  lastStepOfIdle: Map<ThreadId, number>;
  objects: Map<ObjectId, ObjectState>;
  /** The objects that this step looked at. The others may have changed since. */
  inReach: Set<ObjectId>;
}

const PARTS_KEPT = 8;
const { stepParts } = recording;
const unpacked = new Map<number, Promise<LinkedStep[]>>();

export const stepCount = stepParts.reduce((count, part) => count + part.count, 0);

function link(steps: Step[], first: number): LinkedStep[] {
  const stacks = new Map<ThreadId, Activation[]>();
  return steps.map((step, offset) => {
    const stack = stacks.get(step.thread) ?? [];
    stacks.set(step.thread, stack);
    stack.length = step.keep;
    for (const frame of step.frames) stack.push({ frame, depth: stack.length + 1, caller: stack.at(-1) });
    return Object.assign(step, { index: first + offset, running: entry(stack, stack.length - 1) });
  });
}

function stepsOfPart(part: number): Promise<LinkedStep[]> {
  const steps =
    unpacked.get(part) ?? readPart<Step[]>(`steps/${part}`).then(read => link(read, entry(stepParts, part).first));
  unpacked.delete(part);
  unpacked.set(part, steps);
  for (const oldest of [...unpacked.keys()].slice(0, -PARTS_KEPT)) unpacked.delete(oldest);
  return steps;
}

const byFirst = bisector((part: { first: number }) => part.first);
const byTime = bisector((timed: { t: number }) => timed.t);
const partOf = (index: number) => byFirst.right(stepParts, index) - 1;

export async function stepAt(index: number): Promise<LinkedStep> {
  const part = partOf(index);
  return entry(await stepsOfPart(part), index - entry(stepParts, part).first);
}

/** The last step that had begun by then, or else the first. */
export async function stepIndexAt(time: number): Promise<number> {
  const part = byTime.right(stepParts, time) - 1;
  return part < 0 ? 0 : entry(stepParts, part).first + byTime.right(await stepsOfPart(part), time) - 1;
}

/** The nearest step from `start` on, in that direction, that passes the test. */
export async function findStep(start: number, direction: 1 | -1, passes: (step: LinkedStep) => boolean) {
  for (let index = start; index >= 0 && index < stepCount;) {
    const part = partOf(index);
    const steps = await stepsOfPart(part);
    const { first } = entry(stepParts, part);
    for (let step; (step = steps[index - first]); index += direction) if (passes(step)) return step;
  }
  return undefined;
}

export async function snapshotAt(index: number): Promise<Snapshot> {
  const snapshot: Snapshot = {
    step: await stepAt(index),
    latestOfThread: new Map(),
    lastStepOfIdle: new Map(),
    objects: new Map(),
    inReach: new Set(),
  };
  // The part before is replayed too, for threads that have not run since.
  const replayed = Math.max(partOf(index) - 1, 0);
  for (const { lastSteps } of stepParts.slice(0, replayed))
    for (const { thread, step } of lastSteps) snapshot.lastStepOfIdle.set(thread, step);
  const { first } = entry(stepParts, partOf(index));
  await findStep(entry(stepParts, replayed).first, 1, step => {
    snapshot.lastStepOfIdle.delete(step.thread);
    if (step.index >= first)
      for (const id of step.turned ?? []) if (!snapshot.inReach.delete(id)) snapshot.inReach.add(id);
    snapshot.previous = snapshot.latestOfThread.get(step.thread);
    snapshot.latestOfThread.set(step.thread, step);
    for (const state of step.objects ?? []) snapshot.objects.set(state.id, state);
    return step.index === index;
  });
  return snapshot;
}

/** Innermost first. */
export function activationsOf(step: LinkedStep): Activation[] {
  const activations = [];
  for (let activation: Activation | undefined = step.running; activation; activation = activation.caller)
    activations.push(activation);
  return activations;
}
