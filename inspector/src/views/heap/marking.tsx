// Marking, step by step, in white, grey and black.
import { group } from "d3-array";
import { Graph, type GraphNode } from "../../parts/graph";
import { Card, classes, Empty, Tag } from "../../parts/layout";
import { ObjectLink, Sentence } from "../../parts/links";
import { EventTable } from "../../parts/table";
import type { MarkEvent } from "../../recording/format";
import { entry, recording, run } from "../../recording/recording";
import { latest } from "../../state/moment";

type Marked = MarkEvent["nodes"][number];

const COLOURS = {
  white: "not reached yet; garbage if it stays so",
  grey: "reached, but its references are still to be followed",
  black: "reached, and its references followed",
  young: "outside this marking, and counted as alive",
};

const STEPS: Record<MarkEvent["what"], string> = {
  begin: "begin",
  roots: "roots",
  scan: "scan",
  store: "the program",
  barrier: "write barrier",
  rescan: "dirty cards",
  end: "end",
};

const BARRIERS: Partial<Record<typeof run.collector, string>> = {
  G1: "The program runs on meanwhile, and could hide a white object behind a black one. G1 keeps a snapshot: its write barrier turns grey whatever a store overwrites.",
  "Concurrent Mark Sweep":
    "The program runs on meanwhile, and could hide a white object behind a black one. CMS updates incrementally: its write barrier dirties the card of each changed object, which is then scanned again.",
};

const markings = group(recording.marks, event => event.gc);

const stateAfter = (events: MarkEvent[]) =>
  new Map(events.flatMap(({ nodes }) => nodes.map(node => [node.object, node] as const)));

/** Each object with every reference that it has at any time, so that the drawing holds still. */
function everyReference(events: MarkEvent[]): GraphNode[] {
  return [
    ...group(
      events.flatMap(({ nodes }) => nodes),
      node => node.object,
    ),
  ].map(([object, states]) => {
    const references = new Map(
      states.flatMap(({ refs }) => refs.map(({ name, to }) => [`${name} ${to}`, { label: name, to: `@${to}` }])),
    );
    return { key: `@${object}`, title: "", rows: [...references.values()] };
  });
}

function drawn(node: Marked, before: Marked | undefined, names: string[], isSubject: boolean): GraphNode {
  const targetOf = (state: Marked | undefined, name: string) =>
    state?.refs.find(reference => reference.name === name)?.to;
  return {
    key: `@${node.object}`,
    class: classes("marked", node.colour, isSubject && "subject"),
    title: (
      <>
        <ObjectLink id={node.object} /> <small>{node.dirty ? `${node.colour}, dirty` : node.colour}</small>
      </>
    ),
    rows: names.map(name => {
      const target = targetOf(node, name);
      return {
        label: name,
        to: target === undefined ? undefined : `@${target}`,
        value: target === undefined ? <code>null</code> : <ObjectLink id={target} />,
        class: before && targetOf(before, name) !== target ? "changed" : undefined,
      };
    }),
  };
}

export function Marking() {
  const current = latest(recording.marks) ?? recording.marks[0];
  if (!current)
    return (
      <Empty>
        No marking was followed in this run. It is shown when G1 or CMS marks while the stepped code has at most 64 live
        objects, as in <code>examples/LostObject.java</code>.
      </Empty>
    );
  const events = markings.get(current.gc) ?? [];
  const place = events.indexOf(current);
  const before = stateAfter(events.slice(0, place));
  const all = everyReference(events);
  const nodes = [...stateAfter(events.slice(0, place + 1)).values()].map(node => {
    const { rows } = entry(
      all,
      all.findIndex(({ key }) => key === `@${node.object}`),
    );
    return drawn(
      node,
      before.get(node.object),
      [...new Set(rows.map(row => row.label))],
      node.object === current.object,
    );
  });
  return (
    <div class="rows">
      <div class="sentence">
        <code class="instruction">{STEPS[current.what]}</code>
        <p class="says" aria-live="polite">
          <Sentence text={current.says} />
        </p>
        <span class="step-number quiet">
          {place + 1} of {events.length} in GC({current.gc})
        </span>
      </div>
      <div class="rows">
        <Card
          title="Marking"
          about={<>The collector follows references to find what is alive. {BARRIERS[run.collector]}</>}
        >
          {nodes.length > 0 && <Graph nodes={nodes} also={all} width={180} />}
          <ul class="legend">
            {Object.entries(COLOURS).map(([colour, meaning]) => (
              <li>
                <span class={`swatch marked ${colour}`} />
                <span>
                  <strong>{colour}</strong>
                  <small>{meaning}</small>
                </span>
              </li>
            ))}
          </ul>
        </Card>
        <Card title="Step by step">
          <EventTable
            pageSize={6}
            rows={recording.marks}
            current={current}
            columns={[
              {
                title: "What",
                class: "whole",
                cell: ({ what }) => (
                  <Tag tone={what === "barrier" || what === "rescan" ? "warning" : undefined}>{STEPS[what]}</Tag>
                ),
              },
              { title: "In words", cell: ({ says }) => <Sentence text={says} /> },
            ]}
          />
        </Card>
      </div>
    </div>
  );
}
