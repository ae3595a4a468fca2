// How an object changed, gathered from the steps that reached it.
import type { ObjectId, ObjectState, Timed, Value } from "../../recording/format";
import { objectIn, objectName, objectOf, slotName } from "../../recording/names";
import { findStep } from "../../recording/steps";

const STEPS_SEARCHED = 100_000;

export interface Change extends Timed {
  state: ObjectState;
  what: string;
}

const LOCKING = { unlocked: "unlocked", thin: "locked", inflated: "its lock inflates to a monitor" };

function named(value: Value): string {
  const object = objectIn(value);
  return object === undefined ? value : objectName(object);
}

function difference(before: ObjectState, after: ObjectState): string {
  return [
    before.address !== after.address && "moved",
    before.age !== after.age && `age ${after.age}`,
    before.hash !== after.hash && "gets an identity hash",
    before.lock !== after.lock && LOCKING[after.lock],
    ...after.values.map(
      (value, index) => value !== before.values[index] && `${slotName(after.id, index)} = ${named(value)}`,
    ),
  ]
    .filter(Boolean)
    .join(", ");
}

export async function changesOf(id: ObjectId): Promise<{ changes: Change[]; isWhole: boolean }> {
  const changes: Change[] = [];
  const start = Math.max(objectOf(id).step - 1, 0);
  const stopped = await findStep(start, 1, step => {
    const state = step.objects?.find(object => object.id === id);
    const before = changes.at(-1)?.state;
    const what = state && (before ? difference(before, state) : "first seen");
    if (state && what) changes.push({ t: step.t, step: step.index, state, what });
    return step.index >= start + STEPS_SEARCHED;
  });
  return { changes, isWhole: !stopped };
}
