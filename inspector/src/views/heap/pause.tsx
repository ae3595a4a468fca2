// One pause: why, what it did to each generation, its phases, and the ages of the survivors.
import { Bars, Card, Facts, Meter, Tag } from "../../parts/layout";
import type { Pause } from "../../recording/format";
import { bytes, count, duration } from "../../words";
import { usedBy } from "./usage";

const KINDS: Record<Pause["kind"], string> = {
  young:
    "The program stopped while the live young objects were copied out. All that they left behind is free, at no cost.",
  "concurrent start":
    "A young collection that also starts a marking of the old generation, which goes on while the program runs.",
  mixed: "A young collection that also empties the old regions with the most garbage.",
  full: "The program stopped while the whole heap was marked and its live objects were slid together.",
  "initial mark": "A short stop to mark what the roots refer to. The marking then goes on while the program runs.",
  remark: "A short stop to finish the marking, with whatever the write barrier caught meanwhile.",
  cleanup: "A short stop at the end of a marking, after which mixed collections can take old regions.",
};

const GENERATIONS = [
  ["Eden", "eden", "edenCapacity"],
  ["Survivor", "survivor", "survivorCapacity"],
  ["Old", "old", "oldCapacity"],
] as const;

const Generations = ({ pause: { before, after } }: { pause: Pause }) => (
  <table class="generations">
    <thead>
      <tr>
        <td />
        <th>Before</th>
        <th>After</th>
      </tr>
    </thead>
    <tbody>
      {GENERATIONS.map(([name, used, capacity]) => (
        <tr>
          <th>{name}</th>
          {[before, after].map(usage => (
            <td>
              <Meter part={usage[used]} whole={usage[capacity]} tone={used} />
              {bytes(usage[used])} <span class="quiet">of {bytes(usage[capacity])}</span>
            </td>
          ))}
        </tr>
      ))}
    </tbody>
  </table>
);

export function PauseDetails({ pause }: { pause: Pause }) {
  const ages = (pause.ages ?? [])
    .map((value, age) => ({ label: `Age ${age}`, value, text: bytes(value), tone: "survivor" }))
    .filter(({ value }) => value);
  return (
    <Card
      title={`GC(${pause.gc}): ${pause.kind}`}
      aside={pause.failed && <Tag tone="bad">survivors found no room</Tag>}
      about={KINDS[pause.kind]}
    >
      <Facts
        facts={{
          Cause: pause.cause,
          Pause: duration(pause.duration),
          Freed: bytes(Math.max(usedBy(pause.before) - usedBy(pause.after), 0)),
          Copied: pause.copied !== undefined && bytes(pause.copied),
          Promoted: pause.promoted !== undefined && bytes(pause.promoted),
          "Cards scanned": pause.cards !== undefined && count(pause.cards),
          Workers: pause.workers,
        }}
      />
      <Generations pause={pause} />
      {pause.parts.length > 1 && (
        <>
          <h3>Phases</h3>
          <Bars
            whole={pause.duration}
            bars={pause.parts.map(part => ({
              label: part.name,
              value: part.duration,
              text: duration(part.duration),
              tone: "pause",
            }))}
          />
        </>
      )}
      {ages.length > 0 && (
        <>
          <h3>Survivors by age</h3>
          <p class="about">
            An object's age is the number of collections that it has survived.{" "}
            {pause.tenuringAge !== undefined &&
              `Those that have reached ${pause.tenuringAge} are promoted to the old generation.`}
          </p>
          <Bars bars={ages} />
        </>
      )}
    </Card>
  );
}
