// A method's tiers as a staircase over the timeline's span: the higher, the faster.
import { scaleLinear } from "d3-scale";
import type { MethodId } from "../../recording/format";
import { moment, visibleSpan } from "../../state/moment";
import { clock } from "../../words";
import { deoptimizationsOf, stretchesOf, TIERS } from "./tiers";

const MARKS_DRAWN = 40;

export function TierStrip({ method, span = visibleSpan.value }: { method: MethodId; span?: [number, number] }) {
  const share = scaleLinear(span, [0, 100]).clamp(true);
  const stretches = stretchesOf(method);
  const told = stretches.map(({ tier, from }) => `${TIERS[tier].name} from ${clock(from)}`).join(", ");
  return (
    <div class="tier-strip" role="img" aria-label={told} title={told}>
      {stretches.map(({ from, to, tier }) => (
        <span class={`tier ${tier}`} style={{ left: `${share(from)}%`, width: `${share(to) - share(from)}%` }} />
      ))}
      {deoptimizationsOf
        .get(method)
        ?.slice(0, MARKS_DRAWN)
        .map(({ event }) => (
          <span class="deoptimized" style={{ left: `${share(event.t)}%` }}>
            ▼
          </span>
        ))}
      <span class="cursor" style={{ left: `${share(moment.value.t)}%` }} />
    </div>
  );
}

export const TierLegend = () => (
  <ul class="legend">
    {Object.entries(TIERS).map(([tier, { name, meaning }]) => (
      <li>
        <span class="tier-strip sample">
          <span class={`tier ${tier}`} />
        </span>
        <span>
          <strong>{name}</strong>
          <small>{meaning}</small>
        </span>
      </li>
    ))}
    <li>
      <span class="deoptimized">▼</span>
      <span>
        <strong>Deoptimization</strong>
        <small>a guess failed: back to the interpreter</small>
      </span>
    </li>
  </ul>
);
