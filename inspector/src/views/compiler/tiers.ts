// Which code each method ran in, over time.
import { group, sort } from "d3-array";
import type { Compilation, MethodId } from "../../recording/format";
import { isOwnMethod } from "../../recording/names";
import { endOf, recording, run } from "../../recording/recording";

export const TIERS = {
  interpreter: { name: "Interpreter", meaning: "runs bytecode, and counts" },
  warm: { name: "Warm cache", meaning: "code from an earlier run" },
  quick: { name: "Quick gear", meaning: "compiled fast; gathers a profile" },
  full: { name: "Full gear", meaning: "optimized by that profile" },
};
export type Tier = keyof typeof TIERS;

export const tierOf = ({ warm, tier }: Compilation): Tier => (warm ? "warm" : tier === 4 ? "full" : "quick");

export const compilationsOf = group(recording.compilations, compilation => compilation.method);
export const invalidationsOf = group(recording.invalidations, invalidation => invalidation.method);
export const compilationById = new Map(recording.compilations.map(compilation => [compilation.id, compilation]));

/** Under the method whose code was left, and under the inlined one in which that happened. */
export const deoptimizationsOf = group(
  recording.deoptimizations.flatMap(event =>
    [...new Set([event.at.method, compilationById.get(event.id ?? -1)?.method ?? event.at.method])].map(method => ({
      method,
      event,
    })),
  ),
  ({ method }) => method,
);

/** The program's own first, then by how much happened to them. */
export const compiledMethods = sort(
  compilationsOf.keys(),
  method => (isOwnMethod(method) ? 0 : 1),
  method => -(compilationsOf.get(method)?.length ?? 0),
);

export interface Stretch {
  from: number;
  to: number;
  tier: Tier;
}

const isFull = (compilation: Compilation) => tierOf(compilation) === "full";

/** At each time, the best code that was valid: for calls, or for a loop that is running. */
export function stretchesOf(method: MethodId): Stretch[] {
  const changes = sort(
    [
      ...(compilationsOf.get(method) ?? [])
        .filter(({ failure }) => !failure)
        .map(made => ({ t: endOf(made).t, id: made.id, made })),
      ...(invalidationsOf.get(method) ?? []).map(({ t, id }) => ({ t, id, made: undefined })),
    ],
    change => change.t,
  );
  const stretches: Stretch[] = [{ from: run.from, to: run.to, tier: "interpreter" }];
  let valid: Compilation[] = [];
  for (const { t, id, made } of changes) {
    // New code replaces that of its gear for the same entry. Quick code stays, to fall back on.
    valid = made
      ? [...valid.filter(code => code.loop !== made.loop || isFull(code) !== isFull(made)), made]
      : valid.filter(code => code.id !== id);
    const best = valid.find(isFull) ?? valid.at(-1);
    const tier = best ? tierOf(best) : "interpreter";
    const last = stretches.at(-1);
    if (!last || last.tier === tier) continue;
    last.to = t;
    stretches.push({ from: t, to: run.to, tier });
  }
  return stretches;
}
