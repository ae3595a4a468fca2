// The timeline's picture: what each part of the VM was doing, and when.
import { max, range } from "d3-array";
import { scaleLinear } from "d3-scale";
import { area } from "d3-shape";
import type { ComponentChildren } from "preact";
import { useMemo } from "preact/hooks";
import { useLoaded } from "../parts/hooks";
import { recording } from "../recording/recording";
import { findStep, stepAt, stepCount } from "../recording/steps";
import { moment, visibleSpan } from "../state/moment";
import { heapCurve, usedBy, type HeapPoint } from "../views/heap/usage";
import { count } from "../words";

const COLUMNS = 480;
const STEPS_DRAWN_SINGLY = 8192;

type Activity = readonly { t: number; duration?: number }[];

/** A bar for each column of time in which something went on, taller where there was more. */
function barsOf(activity: Activity, column: (time: number) => number): string {
  const counts = new Array<number>(COLUMNS).fill(0);
  for (const { t, duration = 0 } of activity) {
    const last = Math.min(column(t + duration), COLUMNS - 1);
    for (let index = Math.max(Math.floor(column(t)), 0); index <= last; index++)
      counts[index] = (counts[index] ?? 0) + 1;
  }
  const most = Math.max(...counts);
  return range(COLUMNS)
    .map(index => (counts[index] ? `M${index} 1v${-0.35 - 0.65 * Math.sqrt(counts[index] / most)}h1V1z` : ""))
    .join("");
}

/** In a long recording, each part stands for its steps. */
async function stepActivity(): Promise<Activity> {
  if (stepCount <= STEPS_DRAWN_SINGLY) {
    const steps: { t: number }[] = [];
    await findStep(0, 1, step => !steps.push({ t: step.t }));
    return steps;
  }
  const end = (await stepAt(stepCount - 1)).t;
  return recording.stepParts.map(({ t }, index, parts) => ({ t, duration: (parts[index + 1]?.t ?? end) - t }));
}

const loads = recording.classEvents.filter(event => event.what === "load").map(({ t }) => ({ t }));

export function Lanes({ children }: { children: ComponentChildren }) {
  const span = visibleSpan.value;
  const steps = useLoaded(stepActivity, []);
  const column = scaleLinear(span, [0, COLUMNS]);
  const lanes = useMemo(() => {
    const peak = max(heapCurve, usedBy) || 1;
    const heap = area<HeapPoint>(
      point => column(point.t),
      1,
      point => 1 - usedBy(point) / peak,
    );
    return [
      { label: "Heap", tone: "memory tall", path: heap(heapCurve) ?? "" },
      { label: "Pauses", tone: "pause", path: barsOf(recording.pauses, column) },
      { label: "Classes", tone: "loading", path: barsOf(loads, column) },
      { label: "Compiler", tone: "engine", path: barsOf(recording.compilations, column) },
      { label: "Steps", tone: "stepping", path: barsOf(steps ?? [], column) },
    ];
  }, [span, steps]);
  const place = (time: number) => ({ left: `${(100 * column(time)) / COLUMNS}%` });
  const [unit, unitName] = span[1] > 2e6 ? [1e6, "s"] : [1e3, "ms"];
  return (
    <div class="lanes">
      <div class="labels" aria-hidden="true">
        {lanes.map(({ label, tone }) => (
          <span class={tone}>{label}</span>
        ))}
      </div>
      <div class="plot">
        {lanes.map(({ tone, path }) => (
          <svg class={tone} viewBox={`0 0 ${COLUMNS} 1`} preserveAspectRatio="none" aria-hidden="true">
            <path d={path} />
          </svg>
        ))}
        <div class="axis" aria-hidden="true">
          {column
            .ticks(5)
            .filter(tick => column(tick) < 0.92 * COLUMNS)
            .map(tick => (
              <span style={place(tick)}>
                {count(tick / unit)} {unitName}
              </span>
            ))}
        </div>
        <div class="cursor" style={place(moment.value.t)} />
        {children}
      </div>
    </div>
  );
}
