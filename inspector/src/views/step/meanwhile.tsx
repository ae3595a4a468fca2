// What the VM did behind the scenes while one instruction ran.
import { group, sort } from "d3-array";
import type { ComponentChild } from "preact";
import { ClassLink, MethodLink, ObjectLink } from "../../parts/links";
import type { Timed } from "../../recording/format";
import { classOf } from "../../recording/names";
import { recording } from "../../recording/recording";
import { duration, plural } from "../../words";

const NOTES_SHOWN = 4;
const DONE = { load: "loads", verify: "verifies", prepare: "prepares", initialize: "initializes", unload: "unloads" };

const notes = <Event extends Timed>(events: Event[], words: (event: Event) => ComponentChild) =>
  events.map(event => ({ t: event.t, step: event.step, words: () => words(event) }));

const notesByStep = group(
  [
    ...notes(
      recording.classEvents.filter(event => classOf(event.class).own),
      event => (
        <>
          {DONE[event.what]} <ClassLink id={event.class} />
        </>
      ),
    ),
    ...notes(recording.resolutions, ({ index }) => `resolves constant #${index}`),
    ...notes(recording.pauses, pause =>
      `pauses ${duration(pause.duration)} for a ${pause.kind} collection`.replace("a initial", "an initial"),
    ),
    ...notes(recording.natives, ({ method }) => (
      <>
        binds native <MethodLink id={method} />
      </>
    )),
    ...notes(
      recording.moves.filter(move => move.space !== "freed"),
      move => (
        <>
          moves <ObjectLink id={move.object} /> to {move.space}
        </>
      ),
    ),
  ],
  note => note.step - 1,
);

export function Meanwhile({ index }: { index: number }) {
  const during = sort(notesByStep.get(index) ?? [], note => note.t);
  return (
    <p class="meanwhile">
      {during.length > 0 && "On the way, the VM "}
      {during.slice(0, NOTES_SHOWN).map((note, place) => (
        <>
          {place > 0 && ", "}
          {note.words()}
        </>
      ))}
      {during.length > NOTES_SHOWN && `, and does ${plural(during.length - NOTES_SHOWN, "more thing")}`}
      {during.length > 0 && "."}
    </p>
  );
}
