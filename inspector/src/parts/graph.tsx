// Boxes with a title and rows, and an arrow from each row that refers to another box.
import { graphlib, layout } from "@dagrejs/dagre";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { classes } from "./layout";

export interface GraphNode {
  key: string;
  title: ComponentChildren;
  class?: string;
  rows: { label: string; value?: ComponentChildren; to?: string; class?: string }[];
}

// As in graph.css.
const TITLE_HEIGHT = 28;
const ROW_HEIGHT = 22;
const MARGIN = 6;

function place(nodes: GraphNode[], width: number) {
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: "LR", ranksep: 44, nodesep: 12, edgesep: 4, marginx: MARGIN, marginy: MARGIN });
  for (const node of nodes) graph.setNode(node.key, { width, height: TITLE_HEIGHT + node.rows.length * ROW_HEIGHT });
  for (const node of nodes)
    for (const { to } of node.rows) if (to && to !== node.key && graph.hasNode(to)) graph.setEdge(node.key, to, {});
  layout(graph);
  const boxes = new Map(
    nodes.map(({ key }) => {
      const { x, y, height } = graph.node(key) as { x: number; y: number; height: number };
      return [key, { left: x - width / 2, top: y - height / 2, bottom: y + height / 2 }];
    }),
  );
  const all = [...boxes.values()];
  return {
    boxes,
    right: Math.max(...all.map(box => box.left)) + width + 30,
    bottom: Math.max(...all.map(box => box.bottom)) + MARGIN,
  };
}

/** `also` has references that are not drawn now, but keep the boxes in place while a story changes them. */
export function Graph({ nodes, also = nodes, width }: { nodes: GraphNode[]; also?: GraphNode[]; width: number }) {
  const shape = JSON.stringify(also.map(node => [node.key, node.rows.map(row => row.to)]));
  const { boxes, right, bottom } = useMemo(() => place(also, width), [shape]);

  const arrows = nodes.flatMap(node =>
    node.rows.map((row, index) => {
      const from = boxes.get(node.key);
      const to = boxes.get(row.to ?? "");
      if (!from || !to) return null;
      const startX = from.left + width;
      const startY = from.top + TITLE_HEIGHT + (index + 0.5) * ROW_HEIGHT;
      const isForward = to.left > from.left;
      const endX = isForward ? to.left - 1 : to.left + width + 1;
      const endY = to.top + TITLE_HEIGHT / 2;
      const bend = isForward ? (endX - startX) / 2 : 28;
      const curve = `M${startX} ${startY}C${startX + bend} ${startY} ${endX + (isForward ? -bend : bend)} ${endY} ${endX} ${endY}`;
      return <path class={classes("arrow", row.class)} d={curve} marker-end="url(#arrow-head)" />;
    }),
  );
  return (
    <div class="graph" tabIndex={0}>
      <div style={{ width: `${right}px`, height: `${bottom}px` }}>
        <svg width={right} height={bottom} aria-hidden="true">
          <marker
            id="arrow-head"
            viewBox="0 0 8 8"
            refX="7"
            refY="4"
            markerWidth="8"
            markerHeight="8"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0.5 8 4 0 7.5z" />
          </marker>
          {arrows}
        </svg>
        {nodes.map(node => (
          <div
            key={node.key}
            class={classes("node", node.class)}
            style={{
              left: `${boxes.get(node.key)?.left}px`,
              top: `${boxes.get(node.key)?.top}px`,
              width: `${width}px`,
            }}
          >
            <header>{node.title}</header>
            {node.rows.map(row => (
              <div class={row.class}>
                <span class="quiet">{row.label}</span> {row.value}
              </div>
            ))}
          </div>
        ))}
      </div>
    </div>
  );
}
