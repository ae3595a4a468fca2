// Where each of a debugger's moves leads, in either direction. Moves stay in their thread for as long as it has steps.
import { findStep, stepAt, type LinkedStep } from "../../recording/steps";
import { goToStep, stepIndex } from "../../state/moment";

export type Move = "into" | "over" | "out";
export type Grain = "Bytecode" | "Line";

const isSameLine = ({ running: first }: LinkedStep, { running: second }: LinkedStep) =>
  first.depth === second.depth &&
  first.frame.method === second.frame.method &&
  first.frame.line !== undefined &&
  first.frame.line === second.frame.line;

/** The step at which the frame last came to this line; with `skipsCalls`, before the calls that the line made. */
async function startOfLine(step: LinkedStep, skipsCalls: boolean): Promise<LinkedStep> {
  let start = step;
  await findStep(step.index - 1, -1, earlier => {
    if (earlier.thread !== step.thread || (skipsCalls && earlier.running.depth > step.running.depth)) return false;
    if (!isSameLine(earlier, step)) return true;
    start = earlier;
    return false;
  });
  return start;
}

async function destination(from: LinkedStep, move: Move, direction: 1 | -1, grain: Grain): Promise<number> {
  const deepest = { into: Infinity, over: from.running.depth, out: from.running.depth - 1 }[move];
  let last = from;
  const found = await findStep(from.index + direction, direction, step => {
    if (step.thread !== from.thread) return false;
    last = step;
    return step.running.depth <= deepest && (grain === "Bytecode" || !isSameLine(step, from));
  });
  if (!found) return last === from ? from.index + direction : last.index;
  const isToLine = grain === "Line" && direction < 0 && move !== "out";
  return (isToLine ? await startOfLine(found, move === "over") : found).index;
}

// Quick key presses take their turns.
let queue = Promise.resolve();

export function makeMove(move: Move, direction: 1 | -1, grain: Grain) {
  queue = queue
    .then(async () => goToStep(await destination(await stepAt(stepIndex.value), move, direction, grain)))
    .catch(console.error);
}

/** Goes to the next step that passes the test, starting over at the first if none follows. */
export async function goToNext(passes: (step: LinkedStep) => boolean) {
  const found = (await findStep(stepIndex.value + 1, 1, passes)) ?? (await findStep(0, 1, passes));
  if (found) await goToStep(found.index);
}
