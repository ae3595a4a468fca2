// What happened, in plain words.
import { classOf, className } from "../../recording/names";
import { beganLate, recording, run, totals } from "../../recording/recording";
import { bytes, count, duration, percent, plural, times } from "../../words";

const SIGNALS: Record<string, string> = {
  "SIGHUP handler": "a hang-up",
  "SIGINT handler": "Ctrl-C",
  "SIGTERM handler": "a request to terminate",
};

const launched = run.command.split(" ")[0]?.split("/").at(-1) ?? "";
// "Main" alone says nothing, so it keeps the last word of its package.
export const programName = /^.*\.jar$|(\w+\.Main|[^.]+)$/.exec(launched)?.[0] ?? "The program";

const length = run.to - run.from;
export const ownClassCount = recording.classEvents.filter(
  event => event.what === "load" && event.why !== "before the recording" && classOf(event.class).own,
).length;

export function headline(): string {
  if (run.ending === "stopped") return `${programName} was recorded for ${duration(length)}, and ran on.`;
  const ran = `${programName} ran for ${duration(length)}`;
  const fatal = recording.run.uncaught.find(({ main }) => main);
  const signal = SIGNALS[run.exitedBy ?? ""];
  if (signal) return `${ran}, until ${signal} ended it.`;
  if (fatal) return `${ran} and ended with an uncaught ${className(fatal.class)}.`;
  return run.status ? `${ran} and exited with status ${run.status}.` : `${ran} and finished normally.`;
}

export function story(): string {
  const compiled = totals.compilations - totals.warmCompilations;
  return [
    `${beganLate ? "In that time the" : "The"} VM loaded ${plural(totals.classesLoaded, "class", "classes")}${ownClassCount ? `, ${count(ownClassCount)} of them the program's own` : ""}.`,
    totals.classesFromImage > 0 &&
      `Of the JDK's, ${count(totals.classesFromImage)} came ready-made from the boot image.`,
    totals.pauses > 0
      ? `New objects took ${bytes(totals.allocated)}, and to clear away the dead ones the collector paused the program ${times(totals.pauses)}, for ${percent(totals.pauseTime, length)} of the run.`
      : `New objects took ${bytes(totals.allocated)}, too little to need a garbage collection.`,
    compiled > 0
      ? `Code that ran often was turned into machine code, in ${plural(compiled, "compilation")}.`
      : "No method became hot enough to be compiled.",
    totals.warmCompilations > 0 &&
      `Machine code for ${plural(totals.warmCompilations, "method")} came ready from the warm cache.`,
    totals.steps > 0 &&
      `Recording ${plural(totals.steps, "step")}, one for each instruction, made that code far slower than usual.`,
  ]
    .filter(Boolean)
    .join(" ");
}
