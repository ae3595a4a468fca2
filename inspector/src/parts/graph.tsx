// Boxes with a title and rows, and an arrow from each row that refers to another box.
import { graphlib, layout } from "@dagrejs/dagre";
import { group, index, sort } from "d3-array";
import { curveBasis, line } from "d3-shape";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { classes } from "./layout";

export interface GraphNode {
  key: string;
  title: ComponentChildren;
  class?: string;
  rows: { label: string; value?: ComponentChildren; to?: string; class?: string }[];
}

interface Point {
  x: number;
  y: number;
}

// As in graph.css.
const TITLE_HEIGHT = 28;
const ROW_HEIGHT = 22;
const MARGIN = 6;
const GAP = 10;
const BEND = 20;
const CROWD = 10;

const curveThrough = line<Point>(
  point => point.x,
  point => point.y,
).curve(curveBasis);

function place(nodes: GraphNode[], width: number) {
  const graph = new graphlib.Graph();
  graph.setGraph({
    rankdir: "LR",
    align: "UL",
    ranksep: 44,
    nodesep: GAP,
    edgesep: 24,
    marginx: MARGIN,
    marginy: MARGIN,
  });
  for (const node of nodes) graph.setNode(node.key, { width, height: TITLE_HEIGHT + node.rows.length * ROW_HEIGHT });
  for (const node of nodes)
    for (const { to } of node.rows) if (to && to !== node.key && graph.hasNode(to)) graph.setEdge(node.key, to, {});
  layout(graph, { disableOptimalOrderHeuristic: true }); // boxes keep the order of the rows that lead to them

  const routes = new Map(
    graph.edges().map(edge => [`${edge.v} ${edge.w}`, (graph.edge(edge) as { points: Point[] }).points.slice(2, -2)]),
  );
  const boxes = nodes.map(({ key }) => {
    const { x, y, height } = graph.node(key) as Point & { height: number };
    return { key, left: x - width / 2, top: y - height / 2, height };
  });
  // In a crowd, lanes would scatter the boxes, so arrows pass behind them instead.
  if (nodes.length > CROWD) routes.clear();
  // Unless an arrow needs a lane between them, the boxes of each column move up together.
  if ([...routes.values()].every(route => route.length === 0))
    for (const column of group(
      sort(boxes, box => box.top),
      box => box.left,
    ).values())
      column.reduce((top, box) => (box.top = top) + box.height + GAP, MARGIN);
  return {
    boxes: index(boxes, box => box.key),
    routes,
    right: Math.max(...boxes.map(box => box.left)) + width + BEND,
    bottom: Math.max(...boxes.map(box => box.top + box.height)) + 4 * MARGIN,
  };
}

/** `also` has references that are not drawn now, but keep the boxes in place while a story changes them. */
export function Graph({ nodes, also = nodes, width }: { nodes: GraphNode[]; also?: GraphNode[]; width: number }) {
  const shape = JSON.stringify(also.map(node => [node.key, node.rows.map(row => row.to)]));
  const { boxes, routes, right, bottom } = useMemo(() => place(also, width), [shape]);

  const arrows = nodes.flatMap(node =>
    node.rows.map((row, rowNumber) => {
      const from = boxes.get(node.key);
      const to = boxes.get(row.to ?? "");
      if (!from || !to) return null;
      const start = { x: from.left + width, y: from.top + TITLE_HEIGHT + (rowNumber + 0.5) * ROW_HEIGHT };
      const isForward = to.left > from.left;
      const end = { x: isForward ? to.left - 1 : to.left + width + 1, y: to.top + TITLE_HEIGHT / 2 };
      // An arrow that passes other boxes follows the lane that the layout kept free for it.
      const lane = (routes.get(`${node.key} ${row.to}`) ?? []).flatMap((point, place) =>
        isForward && place % 2 === 0
          ? [-0.6, -0.5, 0.5, 0.6].map(side => ({ ...point, x: point.x + side * width }))
          : [],
      );
      const curve =
        curveThrough([
          start,
          { ...start, x: start.x + BEND },
          ...lane,
          { ...end, x: end.x + (isForward ? -BEND : BEND) },
          end,
        ]) ?? "";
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
