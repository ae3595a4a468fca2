// A thread's stack: each frame with its local slots, its operand stack and its links.
import { useState } from "preact/hooks";
import { Card, classes, Tag } from "../../parts/layout";
import { ClassLink, MethodLink, ValueText } from "../../parts/links";
import type { Frame, ThreadId, Value } from "../../recording/format";
import { className, listings, methodName, methodOf, threadName } from "../../recording/names";
import { activationsOf, type Activation, type LinkedStep, type Snapshot } from "../../recording/steps";
import { entry, recording } from "../../recording/recording";
import { goToStep } from "../../state/moment";
import { openView, select } from "../../state/selection";
import { count, plural } from "../../words";

const FRAMES_AT_ONCE = 12;

const KINDS = {
  interpreted: "not stepped",
  compiled: "compiled",
  inlined: "inlined",
  native: "native code",
};

export function localName({ method, bci }: Frame, slot: number): string | undefined {
  const variables = listings.get(method)?.variables;
  const named = variables?.find(variable => variable.slot === slot && variable.from <= bci && bci < variable.to);
  return named?.name ?? (slot === 0 && !methodOf(method).static ? "this" : undefined);
}

/** A long or a double is one value in two slots. */
const slotsOf = (values: Value[]) =>
  values.flatMap((value, slot) => (value === "^" ? [] : [{ value, slot, isWide: values[slot + 1] === "^" }]));

function Slots({ frame, before }: { frame: Frame; before?: Frame }) {
  const { locals = [], stack = [] } = frame;
  const isNew = (earlier: Value[] | undefined, slot: number, value: Value) =>
    earlier && earlier[slot] !== value && "changed";
  return (
    <div class="slots">
      <div class="locals">
        <h3>Local variables</h3>
        <ol>
          {slotsOf(locals).map(({ value, slot, isWide }) => (
            <li
              class={classes(
                isWide && "wide",
                value === "" && "unset",
                value !== "" && isNew(before?.locals, slot, value),
              )}
            >
              <span class="slot">{isWide ? `${slot}, ${slot + 1}` : slot}</span>
              <span class="label">{localName(frame, slot)}</span>
              <span class="value">
                <ValueText value={value} />
              </span>
            </li>
          ))}
        </ol>
        {locals.length === 0 && <p class="quiet">none</p>}
      </div>
      <div
        class="operands"
        style={{ "--slots": Math.min(listings.get(frame.method)?.maxStack ?? 0, Math.max(locals.length, 2), 4) }}
      >
        <h3>Operand stack</h3>
        <ol>
          {slotsOf(stack)
            .reverse()
            .map(({ value, slot, isWide }, index) => (
              <li class={classes(isWide && "wide", isNew(before?.stack, slot, value))}>
                <span class="slot">{index === 0 && "top"}</span>
                <span class="value">
                  <ValueText value={value} />
                </span>
              </li>
            ))}
        </ol>
        {stack.length === 0 && <p class="quiet">empty</p>}
      </div>
    </div>
  );
}

function returnAddress({ frame, caller }: Activation): string {
  if (!caller || methodOf(frame.method).name === "<clinit>") return "the VM";
  const { method, bci } = caller.frame;
  const [call, next] = listings.get(method)?.code.filter(instruction => instruction.bci >= bci) ?? [];
  if (!call || !next) return methodName(method);
  return call.op.startsWith("invoke") ? `${methodName(method)}, pc ${next.bci}` : "the VM";
}

function Links({ activation }: { activation: Activation }) {
  const { frame } = activation;
  const type = methodOf(frame.method).class;
  const showPool = () => {
    select({ class: type });
    openView("classes");
  };
  return (
    <footer>
      <span>
        Constant pool of{" "}
        <button class="name" onClick={showPool}>
          {className(type)}
        </button>
      </span>
      <span class="return-address">Returns to {returnAddress(activation)}</span>
      {frame.locked && (
        <span>
          Holds the lock of{" "}
          {frame.locked === "@" && methodOf(frame.method).static ? (
            <ClassLink id={type} />
          ) : (
            <ValueText value={frame.locked} />
          )}
        </span>
      )}
    </footer>
  );
}

interface StackProperties {
  step: LinkedStep;
  previous?: LinkedStep;
  /** The frame whose code is shown. */
  shown: Activation;
  onShow: (activation: Activation) => void;
}

function Stack({ step, previous, shown, onShow }: StackProperties) {
  const [limit, setLimit] = useState(FRAMES_AT_ONCE);
  const activations = activationsOf(step);
  const earlier = previous
    ? activationsOf(previous).find(({ depth }) => depth === step.running.depth)?.frame
    : undefined;
  return (
    <>
      {activations.slice(0, limit).map(activation => {
        const { frame } = activation;
        const isRunning = activation === step.running;
        return (
          <article
            class={classes("frame", isRunning && "running", activation === shown && "shown", frame.kind && "brief")}
          >
            <header>
              <MethodLink id={frame.method} />
              {frame.kind ? (
                <Tag tone={frame.kind === "native" ? "native" : undefined}>{KINDS[frame.kind]}</Tag>
              ) : (
                !isRunning && <Tag>waiting</Tag>
              )}
              {frame.kind !== "native" && (
                <button class="pc" title="Show this frame's code" onClick={() => onShow(activation)}>
                  pc {frame.bci}
                </button>
              )}
            </header>
            {!frame.kind && (
              <Slots frame={frame} before={isRunning && earlier?.method === frame.method ? earlier : undefined} />
            )}
            {!frame.kind && <Links activation={activation} />}
          </article>
        );
      })}
      {activations.length > limit && (
        <button class="plain" onClick={() => setLimit(limit * 4)}>
          {plural(activations.length - limit, "more frame")}
        </button>
      )}
    </>
  );
}

export function Frames({ snapshot, ...rest }: { snapshot: Snapshot } & Pick<StackProperties, "shown" | "onShow">) {
  const { step, previous, latestOfThread, lastStepOfIdle } = snapshot;
  const isAlive = (thread: ThreadId) => (entry(recording.threads, thread).to ?? Infinity) > step.t;
  const others = [...latestOfThread.values()].filter(({ thread }) => thread !== step.thread && isAlive(thread));
  const idle = [...lastStepOfIdle].filter(([thread]) => isAlive(thread));
  const unlisted = Math.max(others.length - FRAMES_AT_ONCE, 0) + Math.max(idle.length - FRAMES_AT_ONCE, 0);
  return (
    <div class="frames">
      <Card
        title="Frames"
        aside={`thread “${threadName(step.thread)}” · ${count(step.running.depth)} deep`}
        about="One for each call, with the running one on top."
      >
        <Stack step={step} previous={previous} {...rest} />
      </Card>
      {others.slice(0, FRAMES_AT_ONCE).map(other => (
        <Card
          key={other.thread}
          title={`Thread “${threadName(other.thread)}”`}
          aside="at its latest step"
          class="other-thread"
        >
          <Stack step={other} {...rest} />
        </Card>
      ))}
      {idle.slice(0, FRAMES_AT_ONCE).map(([thread, index]) => (
        <Card key={thread} title={`Thread “${threadName(thread)}”`} aside="no step for a while" class="other-thread">
          <button class="plain" onClick={() => void goToStep(index)}>
            Go to its last step
          </button>
        </Card>
      ))}
      {unlisted > 0 && <p class="quiet">and {plural(unlisted, "more thread")}</p>}
    </div>
  );
}
