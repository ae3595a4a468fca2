// The six stages in the life of a class.
import type { ComponentChildren } from "preact";
import { TimeLink } from "../../parts/links";
import type { ClassEvent, ClassId, Timed } from "../../recording/format";
import { classOf } from "../../recording/names";
import { beganLate, endOf } from "../../recording/recording";
import { countSoFar, hasHappened } from "../../state/moment";
import { duration, plural } from "../../words";
import { eventOf, resolutionsOfClass } from "./life";
import { Trigger } from "./trigger";

interface StageProperties {
  name: string;
  meaning: string;
  event?: Timed & Pick<ClassEvent, "failed" | "duration" | "endStep">;
  otherwise: string;
  children?: ComponentChildren;
}

const ABSENT = beganLate ? "not during the recording" : "not in this run";
const MARKS = { future: "", running: "…", done: "✓", failed: "✕", absent: "" };

function progressOf(event: StageProperties["event"]): keyof typeof MARKS {
  if (!event) return "absent";
  if (!hasHappened(event)) return "future";
  if (event.endStep !== undefined && !hasHappened(endOf(event))) return "running";
  return event.failed ? "failed" : "done";
}

function Stage({ name, meaning, event, otherwise, children }: StageProperties) {
  const progress = progressOf(event);
  return (
    <li class={progress}>
      <span class="mark" role="img" aria-label={progress}>
        {MARKS[progress]}
      </span>
      <strong>{name}</strong>
      <span class="quiet">{meaning}</span>
      <span>
        {event ? <TimeLink event={event} /> : <span class="quiet">{otherwise}</span>}
        {!!event?.duration && <span class="quiet"> took {duration(event.duration)}</span>}
      </span>
      <span>{children}</span>
    </li>
  );
}

export function Stages({ type }: { type: ClassId }) {
  const stage = (what: ClassEvent["what"], name: string, meaning: string, otherwise: string) => {
    const event = eventOf(type, what);
    return (
      <Stage {...{ name, meaning, event, otherwise }}>
        {event && (
          <>
            <span class="quiet">{(event.why || event.at) && "Cause: "}</span>
            <Trigger event={event} />
          </>
        )}
      </Stage>
    );
  };
  const isTrusted = !classOf(type).own && eventOf(type, "prepare");
  const resolutions = resolutionsOfClass.get(type) ?? [];
  return (
    <ol class="stages">
      {stage("load", "Load", "Read the class file", "not recorded")}
      {stage("verify", "Verify", "Prove its bytecode safe", isTrusted ? "skipped: the JDK is trusted" : ABSENT)}
      {stage("prepare", "Prepare", "Give static fields zeros", ABSENT)}
      <Stage name="Resolve" meaning="Look up names at first use" event={resolutions[0]} otherwise="none recorded">
        {resolutions.length > 0 && `${plural(countSoFar(resolutions), "constant")} so far`}
      </Stage>
      {stage("initialize", "Initialize", "Run static initializers", ABSENT)}
      {stage("unload", "Unload", "Free it with its loader", ABSENT)}
    </ol>
  );
}
