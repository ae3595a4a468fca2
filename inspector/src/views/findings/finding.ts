import type { FunctionComponent } from "preact";
import type { ClassId, StackId } from "../../recording/format";
import { framesOf } from "../../recording/names";
import { run } from "../../recording/recording";
import { selection, selectsMethod } from "../../state/selection";

export interface Finding {
  title: string;
  /** What was measured, in a sentence. */
  summary: string;
  /** Present if it passes the finding's threshold: what to try. */
  advice?: string;
  Evidence?: FunctionComponent;
}

export const ROWS = 5;
export const runTime = run.to - run.from;

/** Over a twentieth of the run, and long enough to feel. */
export const isNotable = (time: number) => time > runTime / 20 && time > 50_000;

export const concernsSelection = ({ class: type, stack }: { class: ClassId; stack?: StackId }) =>
  (selection.value.method === undefined && type === selection.value.class) ||
  framesOf(stack).some(({ method }) => selectsMethod(method));
