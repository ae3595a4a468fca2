// Names that select what they name, and times that lead to their moment.
import type { ComponentChildren } from "preact";
import type { ClassId, MethodId, ObjectId, Site, StackId, Timed, Value } from "../recording/format";
import {
  className,
  classOf,
  framesOf,
  fullMethodName,
  isOwnMethod,
  objectIn,
  objectName,
  objectOf,
  methodOf,
} from "../recording/names";
import { recording } from "../recording/recording";
import { goToEvent } from "../state/moment";
import { openView, select, selection, view, type Selection, type ViewName } from "../state/selection";
import { clock } from "../words";

const HOMES = { class: "classes", method: "compiler", object: "object" } satisfies Record<keyof Selection, ViewName>;

function Name({
  kind,
  id,
  title,
  children,
}: {
  kind: keyof Selection;
  id: number;
  title?: string;
  children: ComponentChildren;
}) {
  const choose = () => {
    select({ [kind]: id });
    if (view.value === "overview") openView(HOMES[kind]);
  };
  return (
    <button class={`name ${kind}`} aria-pressed={selection.value[kind] === id} title={title} onClick={choose}>
      {children}
    </button>
  );
}

export const ClassLink = ({ id }: { id: ClassId }) => (
  <Name kind="class" id={id} title={classOf(id).name}>
    {className(id)}
  </Name>
);

export const MethodLink = ({ id }: { id: MethodId }) => (
  <Name kind="method" id={id} title={fullMethodName(id)}>
    {className(methodOf(id).class)}
    <wbr />.{methodOf(id).name}
  </Name>
);

export const ObjectLink = ({ id }: { id: ObjectId }) => (
  <Name kind="object" id={id} title={classOf(objectOf(id).class).name}>
    {objectName(id)}
  </Name>
);

export const SiteLink = ({ site }: { site: Site }) => (
  <span>
    <MethodLink id={site.method} />{" "}
    <span class="quiet whole">
      {site.line ? `line ${site.line}` : !methodOf(site.method).native && `pc ${site.bci}`}
    </span>
  </span>
);

/** The innermost frame, and the nearest caller that is the program's own; the rest unfolds. */
export function StackLink({ id }: { id?: StackId }) {
  const [innermost, ...callers] = framesOf(id);
  if (!innermost) return <span class="quiet">in the VM itself</span>;
  const own = isOwnMethod(innermost.method) ? undefined : callers.find(frame => isOwnMethod(frame.method));
  return (
    <div class="stack">
      <SiteLink site={innermost} />
      {own && (
        <span>
          <span class="quiet">for</span> <SiteLink site={own} />
        </span>
      )}
      {callers.length > 0 && (
        <details>
          <summary>callers</summary>
          {callers.map(caller => (
            <div>
              <SiteLink site={caller} />
            </div>
          ))}
        </details>
      )}
    </div>
  );
}

export const TimeLink = ({ event }: { event: Timed }) => (
  <button class="time" title="Move the timeline here" onClick={() => goToEvent(event)}>
    {clock(event.t)}
  </button>
);

export function ValueText({ value }: { value: Value }) {
  const object = objectIn(value);
  if (object !== undefined) return <ObjectLink id={object} />;
  if (value === "@")
    return (
      <span class="quiet" title="Past the budget for objects">
        an object
      </span>
    );
  return value === "" ? <span class="quiet">unset</span> : <code>{value}</code>;
}

/** A sentence of the recorder's, in which the names of objects can be selected. */
export function Sentence({ text }: { text: string }) {
  const pieces = text.split(/([\w$/[\]]+@\d+)/).map(piece => {
    const [name = "", number] = piece.split("@");
    const id = Number(number);
    return id in recording.objects && classOf(objectOf(id).class).name.endsWith(name) ? <ObjectLink id={id} /> : piece;
  });
  return <>{pieces}</>;
}
