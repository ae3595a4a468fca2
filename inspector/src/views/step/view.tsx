// The Step view: one instruction at a time.
import { useLayoutEffect, useState } from "preact/hooks";
import { useLoaded } from "../../parts/hooks";
import { Empty } from "../../parts/layout";
import { Sentence } from "../../parts/links";
import { listings, methodOf } from "../../recording/names";
import { snapshotAt, stepCount, type Activation, type LinkedStep } from "../../recording/steps";
import type { View } from "../../shell/view";
import { END, goToStep, moment, stepIndex } from "../../state/moment";
import { selectsMethod } from "../../state/selection";
import { Bytecode, SourceCode } from "./code";
import { Frames } from "./frames";
import { Meanwhile } from "./meanwhile";
import { goToNext } from "./moves";
import { ReachedObjects } from "./reached";
import { StepNumber, Toolbar } from "./toolbar";

function Stepper() {
  const isAtEnd = moment.value === END;
  const index = isAtEnd ? 0 : stepIndex.value;
  useLayoutEffect(() => void (isAtEnd && goToStep(0)), [isAtEnd]);
  const snapshot = useLoaded(() => snapshotAt(index), [index]);
  const [chosen, choose] = useState<{ step: LinkedStep; activation: Activation }>();
  if (!snapshot) return null;

  const { step } = snapshot;
  const shown = chosen?.step === step ? chosen.activation : step.running;
  const { method, bci } = step.running.frame;
  return (
    <>
      <Toolbar />
      <div class="sentence">
        <code class="instruction">{listings.get(method)?.code.find(instruction => instruction.bci === bci)?.op}</code>
        <div>
          <p class="says" aria-live="polite">
            <Sentence text={step.says} />
          </p>
          <Meanwhile index={step.index} />
        </div>
        <StepNumber index={step.index} />
      </div>
      <div class="stepper">
        <SourceCode frame={shown.frame} />
        <Bytecode frame={shown.frame} />
        <Frames snapshot={snapshot} shown={shown} onShow={activation => choose({ step, activation })} />
        <ReachedObjects snapshot={snapshot} />
      </div>
    </>
  );
}

const NoSteps = () => (
  <Empty>
    No steps were recorded. <code>carafe inspect</code> steps the program's own classes; <code>--step PATTERN</code>{" "}
    chooses other methods, and <code>--no-steps</code> none.
  </Empty>
);

const steppedClasses = new Set([...listings.keys()].map(method => methodOf(method).class));

export const stepView: View = {
  name: "step",
  title: "Step",
  sections: [
    { name: "Step", Content: stepCount > 0 ? Stepper : NoSteps, lists: ["steps", "stepParts", "listings", "sources"] },
  ],
  knows: ({ class: type = -1, method, object }) =>
    object !== undefined || (method === undefined ? steppedClasses.has(type) : listings.has(method)),
  reveal: ({ object }) =>
    goToNext(step =>
      object === undefined
        ? selectsMethod(step.running.frame.method)
        : (step.objects?.some(({ id }) => id === object) ?? false),
    ),
};
