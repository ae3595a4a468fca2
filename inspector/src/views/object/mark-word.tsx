// The 32 bits of the mark word, as model/object.h lays them out.
import type { ObjectState } from "../../recording/format";
import { hexadecimal, plural } from "../../words";

const LOCKS = {
  unlocked: "unlocked",
  thin: "thin: uncontended",
  inflated: "inflated: a monitor",
};

export function MarkWord({ state }: { state: ObjectState }) {
  const bigEndian = state.bytes.slice(8, 16).match(/../g)?.reverse().join("") ?? "0";
  const bits = parseInt(bigEndian, 16).toString(2).padStart(32, "0");
  const groups = [
    {
      name: "Identity hash",
      bits: bits.slice(0, 25),
      meaning: state.hash ? hexadecimal(state.hash) : "none until it is asked for",
    },
    { name: "Forwarded", bits: bits.slice(25, 26), meaning: "only in a pause" },
    { name: "Age", bits: bits.slice(26, 30), meaning: plural(state.age, "collection") },
    { name: "Lock", bits: bits.slice(30), meaning: LOCKS[state.lock] },
  ];
  return (
    <dl class="mark-word">
      {groups.map(group => (
        <div>
          <dt>{group.name}</dt>
          <dd class="bits">
            {[...group.bits].map(bit => (
              <span class={bit === "1" ? "set" : undefined}>{bit}</span>
            ))}
          </dd>
          <dd class="quiet">{group.meaning}</dd>
        </div>
      ))}
    </dl>
  );
}
