import { signal } from "@preact/signals";
import { useKeys } from "../../parts/hooks";
import { Icon } from "../../parts/icon";
import { Choice } from "../../parts/layout";
import { stepCount } from "../../recording/steps";
import { goToStep, stepIndex } from "../../state/moment";
import { capitalized, count } from "../../words";
import { makeMove, type Grain, type Move } from "./moves";

const MOVES: { move: Move; key: string; meaning: string }[] = [
  { move: "into", key: "i", meaning: "following calls" },
  { move: "over", key: "o", meaning: "skipping calls" },
  { move: "out", key: "u", meaning: "to the caller" },
];

const grain = signal<Grain>("Bytecode");

const Moves = ({ direction }: { direction: 1 | -1 }) => (
  <div class={direction > 0 ? "moves" : "moves backwards"}>
    <span class="quiet">{direction > 0 ? "Forward" : "Back"}</span>
    {MOVES.map(({ move, key, meaning }) => (
      <button
        class="plain"
        aria-label={`Step ${direction > 0 ? "" : "back "}${move}`}
        title={`${capitalized(meaning)} (${direction > 0 ? "" : "Shift+"}${key.toUpperCase()})`}
        onClick={() => makeMove(move, direction, grain.value)}
      >
        <Icon name={move} /> {capitalized(move)}
      </button>
    ))}
  </div>
);

export function Toolbar() {
  useKeys({
    ...Object.fromEntries(
      MOVES.flatMap(({ move, key }) => [
        [key, () => makeMove(move, 1, grain.value)],
        [key.toUpperCase(), () => makeMove(move, -1, grain.value)],
      ]),
    ),
    l: () => (grain.value = grain.value === "Line" ? "Bytecode" : "Line"),
  });
  return (
    <div class="toolbar">
      <Moves direction={-1} />
      <Moves direction={1} />
      <div class="moves">
        <span class="quiet">By</span>
        <Choice<Grain>
          label="Step by"
          options={["Bytecode", "Line"]}
          value={grain.value}
          onChange={chosen => (grain.value = chosen)}
        />
      </div>
      <input
        type="range"
        aria-label="Step"
        min={1}
        max={stepCount}
        value={stepIndex.value + 1}
        onInput={event => void goToStep(event.currentTarget.valueAsNumber - 1)}
      />
    </div>
  );
}

export const StepNumber = ({ index }: { index: number }) => (
  <span class="step-number quiet">
    Step {count(index + 1)} of {count(stepCount)}
  </span>
);
