// The objects that frames and static fields lead to, as boxes and arrows.
import { useState } from "preact/hooks";
import { Graph, type GraphNode } from "../../parts/graph";
import { Card, Empty } from "../../parts/layout";
import { ObjectLink, ValueText } from "../../parts/links";
import type { ObjectId, ObjectState, Value } from "../../recording/format";
import { className, classOf, methodName, objectIn, objectOf, slotName } from "../../recording/names";
import { activationsOf, type Snapshot } from "../../recording/steps";

import { staticsNow } from "../classes/life";
import { count, plural } from "../../words";
import { localName } from "./frames";

const OBJECTS_AT_FIRST = 10;
const OBJECTS_AT_MOST = 48;
const ROWS_OF_AN_OBJECT = 6;
const FRAMES_SEARCHED = 64;
const ROOTS_DRAWN = 3; // of frames, and of classes

/** Their fields would only crowd out the program's. The Object view has them. */
const MACHINERY = /^(java\.n?io\.|java\.lang\.(Thread|ref\.)|jdk\.|sun\.)/;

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
    .slice(0, FRAMES_SEARCHED)
    .map(({ frame, depth }) => ({
      key: `frame ${depth}`,
      title: <span>{methodName(frame.method)}</span>,
      rows: references([
        ...(frame.locals ?? []).map((value, slot) => ({ label: localName(frame, slot) ?? `slot ${slot}`, value })),
        ...(frame.stack ?? []).map(value => ({ label: "operand", value })),
      ]),
    }));
  const statics = [...staticsNow()].map(([type, fields]) => ({
    key: `statics ${type}`,
    title: <span>static in {className(type)}</span>,
    rows: references(fields.map(({ name, value }) => ({ label: name, value }))),
  }));
  return [frames, statics]
    .flatMap(roots => roots.filter(root => root.rows.length > 0).slice(0, ROOTS_DRAWN))
    .map(root => ({ ...root, class: "root" }));
}

function rowsOf(id: ObjectId, state: ObjectState): Holder["rows"] {
  if (state.text !== undefined) return [{ label: JSON.stringify(state.text) }];

  const rows = state.values.slice(0, ROWS_OF_AN_OBJECT).map((value, index) => ({ label: slotName(id, index), value }));
  const missing = (objectOf(id).length ?? state.values.length) - rows.length;
  return missing > 0 ? [...rows, { label: `and ${count(missing)} more` }] : rows;
}

/** Roots first, then objects by their distance from them. */
function reachedFrom(snapshot: Snapshot): { roots: Holder[]; objects: Holder[] } {
  const roots = rootsOf(snapshot);
  const all = [...roots];
  const seen = new Set<ObjectId>();
  for (const holder of all)
    for (const { value = "" } of holder.rows) {
      const id = objectIn(value);
      if (id === undefined || seen.has(id) || seen.size >= OBJECTS_AT_MOST) continue;
      const state = snapshot.objects.get(id);
      if (!state || MACHINERY.test(classOf(objectOf(id).class).name)) continue;
      seen.add(id);
      all.push({
        key: value,
        title: snapshot.inReach.has(id) ? (
          <ObjectLink id={id} />
        ) : (
          <>
            <ObjectLink id={id} />
            <span class="quiet last-seen" title="This step did not look at the object, which may have changed.">
              last seen
            </span>
          </>
        ),
        rows: rowsOf(id, state),
      });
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
      aside={["Arrows are references. The JDK's inner objects are left out.", more]}
    >
      {nodes.length > 0 ? <Graph nodes={nodes} width={172} /> : <Empty>The top frames refer to no object now.</Empty>}
    </Card>
  );
}
