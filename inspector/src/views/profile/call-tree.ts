// Sampled stacks, merged by method into one tree.
import { flatRollup } from "d3-array";
import type { MethodId, Sample } from "../../recording/format";
import { framesOf } from "../../recording/names";

/** A method, or the name of what ran instead of Java code. */
export type Callee = MethodId | string;

export interface Call {
  callee: Callee;
  caller?: Call;
  samples: number;
  calls: Map<Callee, Call>;
}

export interface Share {
  callee: Callee;
  /** Samples in which it was running, and those in which it was anywhere on the stack. */
  own: number;
  total: number;
}

export function merge(samples: Sample[]): { root: Call; shares: Share[] } {
  const root: Call = { callee: "all samples", samples: samples.length, calls: new Map() };
  const shares = new Map<Callee, Share>();
  for (const [stack, place, count] of flatRollup(
    samples,
    same => same.length,
    sample => sample.stack,
    sample => sample.in,
  )) {
    const path: Callee[] = framesOf(stack)
      .map(frame => frame.method)
      .reverse();
    if (place) path.push(`[${place}]`);
    let caller = root;
    for (const callee of path) {
      const call = caller.calls.get(callee) ?? { callee, caller, samples: 0, calls: new Map() };
      caller.calls.set(callee, call);
      call.samples += count;
      caller = call;
    }
    for (const callee of new Set(path)) {
      const share = shares.get(callee) ?? { callee, own: 0, total: 0 };
      shares.set(callee, share);
      share.total += count;
      if (callee === caller.callee) share.own += count;
    }
  }
  return { root, shares: [...shares.values()].sort((first, second) => second.own - first.own) };
}
