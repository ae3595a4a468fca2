// The Findings view: six things that an engineer checks first.
import { sort } from "d3-array";
import { Card, Tag } from "../../parts/layout";
import { recording } from "../../recording/recording";
import type { View } from "../../shell/view";
import { selectsMethod } from "../../state/selection";
import { concernsSelection } from "./finding";
import { allocationSites, humongousChurn, prematurePromotion } from "./memory";
import { contendedLocks, deoptimizationLoops, slowInitializers } from "./time";

/** Those worth a look come first, and those with nothing to show last. */
export const findings = sort(
  [
    allocationSites(),
    prematurePromotion(),
    humongousChurn(),
    deoptimizationLoops(),
    contendedLocks(),
    slowInitializers(),
  ],
  finding => (finding.advice ? 0 : finding.Evidence ? 1 : 2),
);

const Findings = () => (
  <div class="rows reading">
    {findings.map(({ title, summary, advice, Evidence }) => (
      <Card title={title} aside={advice ? <Tag tone="warning">! Worth a look</Tag> : <Tag>Nothing unusual</Tag>}>
        <p>{summary}</p>
        {advice && <p class="advice">{advice}</p>}
        {Evidence && <Evidence />}
      </Card>
    ))}
  </div>
);

export const findingsView: View = {
  name: "findings",
  title: "Findings",
  sections: [
    {
      name: "Findings",
      Content: Findings,
      stops: { noun: "pause", events: () => recording.pauses },
      lists: ["allocations", "humongous", "locks", "stacks"],
    },
  ],
  knows: () =>
    [recording.allocations, recording.humongous, recording.locks].some(list => list.some(concernsSelection)) ||
    recording.deoptimizations.some(({ at }) => selectsMethod(at.method)),
};
