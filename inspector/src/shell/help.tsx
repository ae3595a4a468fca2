import { useRef } from "preact/hooks";
import { useKeys } from "../parts/hooks";

const KEYS = [
  ["1 … 8", "Open a view"],
  ["← →", "Go to the previous or next step, or event of the open view"],
  ["P", "Play or pause"],
  ["Home End", "Go to the first or last"],
  ["+ −", "Zoom the timeline"],
  ["I O U", "Step into, over or out; with Shift, backwards"],
  ["L", "Step by line or by bytecode"],
  ["↑ ↓", "Move among the numbers of lines or instructions; Enter goes to where one next runs"],
  ["/", "Search"],
  ["Esc", "Clear the selection"],
] as const;

export function Help() {
  const dialog = useRef<HTMLDialogElement>(null);
  const open = () => dialog.current?.showModal();
  useKeys({ "?": open });
  return (
    <>
      <button class="round" aria-label="Help" title="Help (?)" onClick={open}>
        ?
      </button>
      <dialog ref={dialog} aria-label="Help">
        <h2>Reading this page</h2>
        <p>
          It is a recording of one run. The timeline at the bottom sets the moment that every view shows; what is still
          to come is <span class="future">faint and slanted</span>. Choose a time to go there. Choose the name of a
          class, method or object to follow it through the views.
        </p>
        <dl class="keys">
          {KEYS.map(([keys, meaning]) => (
            <>
              <dt>{keys.split(" ").map(key => (key === "…" ? key : <kbd>{key}</kbd>))}</dt>
              <dd>{meaning}</dd>
            </>
          ))}
        </dl>
        <button class="plain" onClick={() => dialog.current?.close()}>
          Close
        </button>
      </dialog>
    </>
  );
}
