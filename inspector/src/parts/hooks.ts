import { useLayoutEffect, useRef, useState } from "preact/hooks";

/** What `load` last gave, which stays in place while the next is on its way. A failure is thrown to the page. */
export function useLoaded<Result>(load: () => Promise<Result>, inputs: unknown[]): Result | undefined {
  const [outcome, setOutcome] = useState<{ result?: Result; error?: unknown }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    load().then(
      result => isWanted && setOutcome({ result }),
      error => isWanted && setOutcome({ error }),
    );
    return () => void (isWanted = false);
  }, inputs);
  if (outcome.error) throw outcome.error;
  return outcome.result;
}

/** Scrolls a box, and never the page, so that its `aria-current` element shows. */
export function useFollowing<Box extends HTMLElement>(inputs: unknown[]) {
  const reference = useRef<Box>(null);
  useLayoutEffect(() => {
    const box = reference.current;
    const current = box?.querySelector("[aria-current=true]")?.getBoundingClientRect();
    if (!box || !current) return;
    const { top, bottom, height } = box.getBoundingClientRect();
    if (current.top < top + current.height || current.bottom > bottom - current.height)
      box.scrollTop += current.top - top - height / 2;
  }, inputs);
  return reference;
}

/** Shortcuts by `KeyboardEvent.key`, except where that key means something to the element in focus. */
export function useKeys(actions: Record<string, (() => unknown) | undefined>) {
  const latest = useRef(actions);
  latest.current = actions;
  useLayoutEffect(() => {
    const listener = (event: KeyboardEvent) => {
      const action = latest.current[event.key];
      const taken = /^(Arrow|Home|End)/.test(event.key) ? "input, select" : "input[type=search], select";
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      if (event.target instanceof Element && event.target.closest(`${taken}, dialog`)) return;
      event.preventDefault();
      action();
    };
    addEventListener("keydown", listener);
    return () => removeEventListener("keydown", listener);
  }, []);
}
