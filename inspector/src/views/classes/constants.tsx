// A class's static fields and its constant pool, as they stand at the moment.
import { useMemo, useState } from "preact/hooks";
import { Card, Choice, Tag } from "../../parts/layout";
import { ClassLink, MethodLink, Sentence, TimeLink, ValueText } from "../../parts/links";
import { Table } from "../../parts/table";
import type { ClassId, Pool, Resolution, StaticValue } from "../../recording/format";
import { classOf, methodName } from "../../recording/names";
import { recording, totals } from "../../recording/recording";
import { countSoFar, hasHappened, latest, stepIndex } from "../../state/moment";
import { hexadecimal } from "../../words";
import { resolutionsOfClass, staticsOfClass } from "./life";

const VALUES_SHOWN = 4;
const ORIGINS = { prepared: "zero, from preparation", constant: "a constant of the class file", assigned: "assigned" };

function History({ values }: { values: StaticValue[] }) {
  const start = Math.max(Math.min(countSoFar(values) - 2, values.length - VALUES_SHOWN), 0);
  return (
    <span class="history">
      {start > 0 && "… → "}
      {values.slice(start, start + VALUES_SHOWN).map((value, index) => (
        <>
          {index > 0 && " → "}
          <span class={hasHappened(value) ? undefined : "future"} title={ORIGINS[value.why]}>
            <ValueText value={value.value} /> <TimeLink event={value} />
          </span>
        </>
      ))}
      {start + VALUES_SHOWN < values.length && " → …"}
    </span>
  );
}

export function Statics({ type }: { type: ClassId }) {
  const fields = staticsOfClass.get(type);
  // Only steps see assignments.
  const isFrozen = stepIndex.value >= totals.steps - 1 && recording.leftOut.some(({ what }) => what === "steps");
  const now = (values: StaticValue[]) => {
    const value = latest(values);
    return value ? <ValueText value={value.value} /> : <span class="future">no storage yet</span>;
  };
  return !fields ? null : (
    <Card
      title="Static fields"
      about="Preparation sets each to zero. Only initialization gives them the values that the source names."
    >
      <Table
        rows={fields}
        columns={[
          {
            title: "Field",
            cell: ([first]) => (
              <code>
                <span class="quiet">{first?.type}</span> {first?.name}
              </code>
            ),
          },
          { title: isFrozen ? "As of the last step" : "Now", class: "now", cell: now },
          { title: "Over time", cell: values => <History values={values} /> },
        ]}
      />
    </Card>
  );
}

function Target({ resolution: { to, address, targetMethod, targetClass } }: { resolution: Resolution }) {
  const target =
    targetMethod !== undefined
      ? { name: methodName(targetMethod), link: <MethodLink id={targetMethod} /> }
      : targetClass !== undefined && { name: classOf(targetClass).name, link: <ClassLink id={targetClass} /> };
  const place = target ? to.lastIndexOf(target.name) : -1;
  return (
    <span title={hexadecimal(address)}>
      <Tag tone="good">direct</Tag>{" "}
      {target && place >= 0 ? (
        [to.slice(0, place), target.link, to.slice(place + target.name.length)]
      ) : (
        <Sentence text={to} />
      )}
    </span>
  );
}

const NEEDS_NO_RESOLUTION = /^(NameAndType|Integer|Long|Float|Double)$/;

export function ConstantPool({ pool }: { pool: Pool }) {
  const [scope, setScope] = useState<"References" | "All">("References");
  const resolutions = resolutionsOfClass.get(pool.class) ?? [];
  const resolved = useMemo(() => new Map(resolutions.map(resolution => [resolution.index, resolution])), [pool]);
  const entries = useMemo(
    () => pool.entries.filter(({ tag }) => scope === "All" || !NEEDS_NO_RESOLUTION.test(tag)),
    [pool, scope],
  );
  const state = ({ index, tag, resolved: wasResolved }: Pool["entries"][number]) => {
    if (wasResolved)
      return (
        <>
          <Tag tone="good">direct</Tag> since before the first step
        </>
      );
    const resolution = resolved.get(index);
    if (resolution && hasHappened(resolution)) return <Target resolution={resolution} />;
    return NEEDS_NO_RESOLUTION.test(tag) ? "" : <Tag>symbolic</Tag>;
  };
  const newest = latest(resolutions)?.index;
  return (
    <Card
      title="Constant pool"
      aside={<Choice<typeof scope> label="Entries" options={["References", "All"]} value={scope} onChange={setScope} />}
      about="Bytecode names other classes, fields and methods symbolically, as text. The first use of a name turns it into a direct reference."
    >
      <Table
        rows={entries}
        current={entries.find(({ index }) => index === newest)}
        columns={[
          {
            title: "Entry",
            class: "whole",
            cell: ({ index, tag }) => (
              <>
                <code>#{index}</code> <span class="quiet">{tag}</span>
              </>
            ),
          },
          { title: "Name", cell: ({ text }) => <code>{text}</code> },
          { title: "Now", cell: state },
          {
            title: "Resolved",
            class: "when",
            cell: ({ index }) => {
              const resolution = resolved.get(index);
              return resolution && <TimeLink event={resolution} />;
            },
          },
        ]}
      />
    </Card>
  );
}
