// An object's bytes, each stretch with its meaning.
import type { ComponentChild } from "preact";
import { classes } from "../../parts/layout";
import { ClassLink, ValueText } from "../../parts/links";
import type { ObjectState } from "../../recording/format";
import { layouts, objectOf, withoutPackage } from "../../recording/names";
import { count, plural } from "../../words";

const ROW_BYTES = 8;

interface Stretch {
  offset: number;
  size: number;
  kind: "header" | "field" | "padding";
  name: ComponentChild;
  meaning?: ComponentChild;
}

/** Covers the recorded bytes without a gap. */
function stretchesOf(state: ObjectState): Stretch[] {
  const { class: type, length } = objectOf(state.id);
  const layout = layouts.get(type);
  const recorded = state.bytes.length / 2;
  const value = (index: number) => state.values[index] !== undefined && <ValueText value={state.values[index]} />;
  const known: Stretch[] = [
    { offset: 0, size: 4, kind: "header", name: "class pointer", meaning: <ClassLink id={type} /> },
    { offset: 4, size: 4, kind: "header", name: "mark word", meaning: `${state.lock}, age ${state.age}` },
  ];
  if (length !== undefined) known.push({ offset: 8, size: 4, kind: "header", name: "length", meaning: count(length) });
  layout?.fields.forEach(({ offset, size, type, name, added }, index) =>
    known.push({
      offset,
      size,
      kind: "field",
      name: (
        <>
          <span class="quiet">{withoutPackage(type)}</span> {name}
          {added && <small> (added by the VM)</small>}
        </>
      ),
      meaning: value(index),
    }),
  );
  if (layout?.element)
    for (let index = 0, { size } = layout.element; index < Math.min(length ?? 0, recorded); index++)
      known.push({
        offset: layout.size + index * size,
        size,
        kind: "field",
        name: `[${index}]`,
        meaning: value(index),
      });

  const stretches: Stretch[] = [];
  let end = 0;
  const padTo = (offset: number) => {
    for (let size; end < offset; end += size) {
      size = Math.min(offset - end, ROW_BYTES - (end % ROW_BYTES));
      stretches.push({ offset: end, size, kind: "padding", name: "padding" });
    }
  };
  for (const stretch of known.filter(({ offset }) => offset < recorded)) {
    padTo(stretch.offset);
    stretches.push(stretch);
    end = stretch.offset + stretch.size;
  }
  padTo(recorded);
  return stretches;
}

export function Bytes({ state, before }: { state: ObjectState; before?: ObjectState }) {
  const hexOf = ({ bytes }: ObjectState, { offset, size }: Stretch) => bytes.slice(2 * offset, 2 * (offset + size));
  const unrecorded = objectOf(state.id).size - state.bytes.length / 2;
  return (
    <>
      <div class="bytes">
        {stretchesOf(state).map(stretch => (
          <>
            {stretch.offset % ROW_BYTES === 0 && <span class="offset">+{stretch.offset}</span>}
            <div
              class={classes(
                "stretch",
                stretch.kind,
                before && hexOf(before, stretch) !== hexOf(state, stretch) && "changed",
              )}
              style={{ gridColumn: `span ${stretch.size}` }}
            >
              <code class="hex">
                {hexOf(state, stretch)
                  .match(/../g)
                  ?.map(byte => (
                    <span>{byte}</span>
                  ))}
              </code>
              <span class="label">{stretch.name}</span>
              <span>{stretch.meaning}</span>
            </div>
          </>
        ))}
      </div>
      {unrecorded > 0 && <p class="quiet">{plural(unrecorded, "more byte")} were not recorded.</p>}
    </>
  );
}
