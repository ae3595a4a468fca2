// The tree of class loaders.
import { group, range, rollup } from "d3-array";
import { useState } from "preact/hooks";
import type { LoaderId } from "../../recording/format";
import { classOf, loaderName } from "../../recording/names";
import { entry, recording } from "../../recording/recording";
import { countSoFar } from "../../state/moment";
import { plural } from "../../words";

const CHILDREN_AT_ONCE = 8;
const BUILT_IN = new Map([
  ["boot", "the core of the JDK"],
  ["platform", "the rest of the JDK"],
  ["app", "the class path"],
]);

const childrenOf = group(range(recording.loaders.length), id => entry(recording.loaders, id).parent);
const loadsOf = rollup(
  recording.classEvents.filter(event => event.what === "load"),
  loads => loads,
  event => classOf(event.class).loader,
);

interface TreeProperties {
  parent?: LoaderId;
  chosen?: LoaderId;
  onChoose: (loader?: LoaderId) => void;
}

export function LoaderTree({ parent, chosen, onChoose }: TreeProperties) {
  const [limit, setLimit] = useState(CHILDREN_AT_ONCE);
  const children = childrenOf.get(parent) ?? [];
  return children.length === 0 ? null : (
    <ul class="tree">
      {children.slice(0, limit).map(id => (
        <li>
          <button
            class="loader"
            aria-pressed={id === chosen}
            title="List only its classes"
            onClick={() => onChoose(id === chosen ? undefined : id)}
          >
            <strong>{loaderName(id)}</strong>
            <span class="quiet">{BUILT_IN.get(loaderName(id))}</span>
            <span class="number">{plural(countSoFar(loadsOf.get(id) ?? []), "class", "classes")}</span>
          </button>
          <LoaderTree parent={id} chosen={chosen} onChoose={onChoose} />
        </li>
      ))}
      {children.length > limit && (
        <li>
          <button class="plain" onClick={() => setLimit(limit * 4)}>
            {plural(children.length - limit, "more loader")}
          </button>
        </li>
      )}
    </ul>
  );
}
