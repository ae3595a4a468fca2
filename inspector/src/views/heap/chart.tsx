// The generations' use over the timeline's span, one stacked on the other.
import { max } from "d3-array";
import { scaleLinear } from "d3-scale";
import { area } from "d3-shape";
import { useMemo } from "preact/hooks";
import { Card } from "../../parts/layout";
import { moment, visibleSpan } from "../../state/moment";
import { bytes } from "../../words";
import { heapCurve, usedBy, type HeapPoint } from "./usage";

const LAYERS: { name: string; from: (point: HeapPoint) => number; to: (point: HeapPoint) => number }[] = [
  { name: "Eden", from: point => point.old + point.survivor, to: usedBy },
  { name: "Survivor", from: point => point.old, to: point => point.old + point.survivor },
  { name: "Old", from: () => 0, to: point => point.old },
];

const peak = max(heapCurve, usedBy) || 1;

export function UsageChart() {
  const span = visibleSpan.value;
  const across = scaleLinear(span, [0, 1000]);
  const paths = useMemo(() => {
    const up = scaleLinear([0, peak], [100, 0]);
    return LAYERS.map(({ name, from, to }) => (
      <path
        class={name.toLowerCase()}
        d={
          area<HeapPoint>(
            point => across(point.t),
            point => up(from(point)),
            point => up(to(point)),
          )(heapCurve) ?? ""
        }
      />
    ));
  }, [span]);
  return (
    <Card
      title="Use over time"
      about="Measured at each pause. If the troughs keep rising, the program keeps more and more."
      aside={["From the top:", LAYERS.map(({ name }) => <span class={`tag ${name.toLowerCase()}`}>{name}</span>)]}
    >
      <div class="usage-chart">
        <div class="scale">
          {[peak, peak / 2, 0].map(size => (
            <small>{bytes(size)}</small>
          ))}
        </div>
        <svg
          viewBox="0 0 1000 100"
          preserveAspectRatio="none"
          role="img"
          aria-label={`The heap's use, at most ${bytes(peak)}`}
        >
          {paths}
          <path class="cursor" d={`M${across(moment.value.t)} 0v100`} />
        </svg>
      </div>
    </Card>
  );
}
