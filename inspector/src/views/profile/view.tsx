// The Profile view: a flame graph of the samples in the timeline's span.
import { hierarchy, partition } from "d3-hierarchy";
import { useMemo, useState } from "preact/hooks";
import { Card, classes, Empty } from "../../parts/layout";
import { MethodLink } from "../../parts/links";
import { numeric, Table } from "../../parts/table";
import { fullMethodName, isOwnMethod, methodName, methodOf, threadName } from "../../recording/names";
import { recording, run } from "../../recording/recording";
import type { View } from "../../shell/view";
import { visibleSpan } from "../../state/moment";
import { select, selectsMethod } from "../../state/selection";
import { duration, percent, plural } from "../../words";
import { merge, type Call, type Callee, type Share } from "./call-tree";

const NARROWEST_SHARE = 0.002;
const ROW_HEIGHT = 19;
const SHADES = 6; // which only tell neighbouring classes apart

const isMethod = (callee: Callee) => typeof callee === "number";

function FlameGraph({ root }: { root: Call }) {
  const [zoom, setZoom] = useState({ root, focus: root });
  const focus = zoom.root === root ? zoom.focus : root;
  const boxes = useMemo(() => {
    const wideEnough = (call: Call) =>
      [...call.calls.values()].filter(({ samples }) => samples >= focus.samples * NARROWEST_SHARE);
    const tree = hierarchy(focus, wideEnough).each(node => Object.assign(node, { value: node.data.samples }));
    return partition<Call>()(tree.sort((first, second) => second.data.samples - first.data.samples));
  }, [focus]);
  const zoomTo = (call: Call) => {
    setZoom({ root, focus: call });
    if (isMethod(call.callee)) select({ method: call.callee });
  };
  return (
    <>
      <p class="zoom-out">
        <button class="plain" aria-disabled={focus === root} onClick={() => zoomTo(root)}>
          All samples
        </button>
        <button class="plain" aria-disabled={focus === root} onClick={() => zoomTo(focus.caller ?? root)}>
          To the caller
        </button>
      </p>
      <div class="flames">
        <div style={{ height: `${(boxes.height + 1) * ROW_HEIGHT}px` }}>
          {boxes.descendants().map(({ data: call, x0, x1, depth }) => {
            const { callee, samples } = call;
            return (
              <button
                class={classes(
                  isMethod(callee) ? (isOwnMethod(callee) ? "own" : "library") : "outside",
                  isMethod(callee) && selectsMethod(callee) && "selected",
                )}
                style={{
                  left: `${100 * x0}%`,
                  width: `${100 * (x1 - x0)}%`,
                  top: `${depth * ROW_HEIGHT}px`,
                  "--shade": isMethod(callee) ? methodOf(callee).class % SHADES : 0,
                }}
                title={`${isMethod(callee) ? fullMethodName(callee) : callee}: ${plural(samples, "sample")}, ${percent(samples, root.samples)}`}
                tabIndex={depth <= 1 ? 0 : -1}
                onClick={() => zoomTo(call)}
              >
                {x1 - x0 > 0.02 && (isMethod(callee) ? methodName(callee) : callee)}
              </button>
            );
          })}
        </div>
      </div>
    </>
  );
}

const sampledThreads = [...new Set(recording.samples.map(sample => sample.thread))].filter(
  id => id in recording.threads,
);

function Profile() {
  const [from, to] = visibleSpan.value;
  const [thread, setThread] = useState(-1);
  const { root, shares } = useMemo(
    () =>
      merge(
        recording.samples.filter(
          sample => sample.t >= from && sample.t <= to && (thread < 0 || sample.thread === thread),
        ),
      ),
    [from, to, thread],
  );
  const threads = (
    <select aria-label="Thread" value={thread} onChange={event => setThread(Number(event.currentTarget.value))}>
      <option value={-1}>All threads</option>
      {sampledThreads.map(id => (
        <option value={id}>{threadName(id)}</option>
      ))}
    </select>
  );
  const ofAll = (samples: number) => percent(samples, root.samples);
  return (
    <div class="rows">
      <Card
        title="Flame graph"
        aside={[
          `${plural(root.samples, "sample")}${run.sampleInterval ? `, one every ${duration(run.sampleInterval)}` : ""}`,
          threads,
        ]}
        about="Each box is a method, as wide as the time spent in it, with what it called beneath. The program's own are bold, and brackets mean that no Java code ran. Choose a box to enlarge it; zoom the timeline to narrow the time."
      >
        {root.samples > 0 ? <FlameGraph root={root} /> : <Empty>No sample falls in this span.</Empty>}
      </Card>
      <Card title="Hottest methods">
        <Table<Share>
          rows={shares}
          isSelected={({ callee }) => isMethod(callee) && selectsMethod(callee)}
          columns={[
            { title: "Method", cell: ({ callee }) => (isMethod(callee) ? <MethodLink id={callee} /> : callee) },
            numeric("By itself", share => share.own, ofAll),
            numeric("With its calls", share => share.total, ofAll),
          ]}
        />
      </Card>
    </div>
  );
}

export const profileView: View = {
  name: "profile",
  title: "Profile",
  sections: [
    {
      name: "Profile",
      Content: Profile,
      stops: { noun: "pause", events: () => recording.pauses },
      lists: ["samples", "stacks"],
    },
  ],
  knows: () => recording.stacks.some(({ method }) => selectsMethod(method)),
};
