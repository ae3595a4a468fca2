// The objects that frames and static fields lead to, as boxes and arrows.
import { useState } from "preact/hooks";
import { Graph, type GraphNode } from "../../parts/graph";
import { Card, Empty } from "../../parts/layout";
import { ObjectLink, ValueText } from "../../parts/links";
import type { ObjectId, ObjectState, Value } from "../../recording/format";
import { className, layouts, methodName, objectIn, objectOf } from "../../recording/names";
import { activationsOf, type Snapshot } from "../../recording/steps";
import { staticsNow } from "../classes/life";
import { plural } from "../../words";
import { localName } from "./frames";

const OBJECTS_AT_FIRST = 10;
const ROWS_OF_AN_OBJECT = 8;
const FRAMES_DRAWN = 6;

interface Holder {
  key: string;
  title: GraphNode["title"];
  class?: string;
  rows: { label: string; value?: Value }[];
}

function rootsOf({ step }: Snapshot): Holder[] {
  const references = (rows: Holder["rows"]) => rows.filter(({ value = "" }) => objectIn(value) !== undefined);
  const frames = activationsOf(step)
    .filter(({ frame }) => !frame.kind)
    .slice(0, FRAMES_DRAWN)
    .map(({ frame, depth }) => ({
      key: `frame ${depth}`,
      title: methodName(frame.method),
      rows: references([
        ...(frame.locals ?? []).map((value, slot) => ({ label: localName(frame, slot) ?? `slot ${slot}`, value })),
        ...(frame.stack ?? []).map(value => ({ label: "operand", value })),
      ]),
    }));
  const statics = [...staticsNow()].map(([type, fields]) => ({
    key: `statics ${type}`,
    title: `static in ${className(type)}`,
    rows: references(fields.map(({ name, value }) => ({ label: name, value }))),
  }));
  return [...frames, ...statics.slice(0, FRAMES_DRAWN)]
    .filter(root => root.rows.length > 0)
    .map(root => ({ ...root, class: "root" }));
}

function holderOf(id: ObjectId, state: ObjectState | undefined): Holder {
  const { class: type, length } = objectOf(id);
  const fields = layouts.get(type)?.fields ?? [];
  const rows: Holder["rows"] =
    state?.text !== undefined
      ? [{ label: "", value: JSON.stringify(state.text) }]
      : (state?.values ?? [])
          .slice(0, ROWS_OF_AN_OBJECT)
          .map((value, index) => ({ label: length === undefined ? (fields[index]?.name ?? "") : `[${index}]`, value }));
  const missing = state?.text === undefined ? (length ?? fields.length) - rows.length : 0;
  if (length === 0) rows.push({ label: "no elements" });
  if (missing > 0) rows.push({ label: rows.length ? `and ${missing.toLocaleString("en-US")} more` : "…" });
  return { key: `@${id}`, title: <ObjectLink id={id} />, rows };
}

/** Roots first, then objects by their distance from them. */
function reachedFrom(snapshot: Snapshot): { roots: Holder[]; objects: Holder[] } {
  const roots = rootsOf(snapshot);
  const all = [...roots];
  const seen = new Set<ObjectId>();
  for (const holder of all)
    for (const { value = "" } of holder.rows) {
      const id = objectIn(value);
      if (id === undefined || seen.has(id) || seen.size >= 48) continue;
      seen.add(id);
      all.push(holderOf(id, snapshot.objects.get(id)));
    }
  return { roots, objects: all.slice(roots.length) };
}

export function ReachedObjects({ snapshot }: { snapshot: Snapshot }) {
  const [showsAll, setShowsAll] = useState(false);
  const { roots, objects } = reachedFrom(snapshot);
  const holders = [...roots, ...(showsAll ? objects : objects.slice(0, OBJECTS_AT_FIRST))];
  const nodes = holders.map(holder => ({
    ...holder,
    rows: holder.rows.map(({ label, value }) => ({
      label,
      to: value,
      value: value !== undefined && <ValueText value={value} />,
    })),
  }));
  const more = objects.length > OBJECTS_AT_FIRST && (
    <button class="plain" onClick={() => setShowsAll(!showsAll)}>
      {showsAll ? "Show the nearest only" : `Show ${plural(objects.length - OBJECTS_AT_FIRST, "more object")}`}
    </button>
  );
  return (
    <Card
      title="Objects"
      class="reached"
      aside={more}
      about="Objects live in the heap. Frames and fields hold only references to them, drawn as arrows."
    >
      {nodes.length > 0 ? <Graph nodes={nodes} width={184} /> : <Empty>No frame refers to an object now.</Empty>}
    </Card>
  );
}
