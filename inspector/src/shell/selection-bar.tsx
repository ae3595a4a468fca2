import { classOf, fullMethodName, objectName } from "../recording/names";
import { openView, select, selection, type Selection } from "../state/selection";
import type { View } from "./view";

function described({ class: type, method, object }: Selection): [kind: string, name: string] | undefined {
  if (object !== undefined) return ["Object", objectName(object)];
  if (method !== undefined) return ["Method", fullMethodName(method)];
  return type === undefined ? undefined : ["Class", classOf(type).name];
}

/** Names the selection, and leads to the views that know it. */
export function SelectionBar({ views }: { views: View[] }) {
  const chosen = selection.value;
  const description = described(chosen);
  if (!description) return null;
  const find = async (target: View) => {
    await target.reveal?.(chosen);
    openView(target.name);
  };
  return (
    <aside class="selection-bar" aria-label="Selection">
      <span class="quiet">{description[0]}</span>
      <code>{description[1]}</code>
      <span class="quiet">Find it in</span>
      {views
        .filter(target => target.knows?.(chosen))
        .map(target => (
          <button class="plain" onClick={() => void find(target)}>
            {target.title}
          </button>
        ))}
      <button class="round" aria-label="Clear the selection" title="Clear (Esc)" onClick={() => select({})}>
        ×
      </button>
    </aside>
  );
}
