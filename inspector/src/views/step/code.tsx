// A frame's source and its bytecode, side by side.
import { useMemo } from "preact/hooks";
import { useFollowing } from "../../parts/hooks";
import { Card, classes, Empty } from "../../parts/layout";
import { MethodLink } from "../../parts/links";
import type { Frame } from "../../recording/format";
import { classOf, listings, methodOf, sourceOf } from "../../recording/names";
import { colouredLines } from "./colouring";
import { goToNext } from "./moves";

const LINES_AROUND = 300;

/** The part of a long text that lies near `current`. It shifts seldom, so that stepping does not redraw it. */
function near(current: number): [number, number] {
  const start = Math.max(Math.floor(current / LINES_AROUND) - 1, 0) * LINES_AROUND;
  return [start, start + 3 * LINES_AROUND];
}

/** Drops the package from one of javap's comments, so that the name fits. */
const shortened = (comment: string) => comment.replace(/^(\w*Method|Field|class) (\w+\/)+/, "$1 ");

interface GutterProperties {
  number: number;
  unit: string;
  /** Tab stops at one button of a listing, and the arrows lead to the others. */
  isTabStop: boolean;
  isThere: (frame: Frame) => boolean;
}

function focusNeighbour(event: KeyboardEvent) {
  const row = (event.target as Element).parentElement;
  const neighbour = { ArrowUp: row?.previousElementSibling, ArrowDown: row?.nextElementSibling }[event.key];
  const button = neighbour?.querySelector("button");
  if (button) event.preventDefault();
  button?.focus();
}

const Gutter = ({ number, unit, isTabStop, isThere }: GutterProperties) => (
  <button
    class="gutter"
    tabIndex={isTabStop ? 0 : -1}
    aria-label={`${unit} ${number}`}
    title="Go to where this next runs"
    onKeyDown={focusNeighbour}
    onClick={() => void goToNext(step => isThere(step.running.frame))}
  >
    {number}
  </button>
);

export function SourceCode({ frame }: { frame: Frame }) {
  const source = sourceOf(frame.method);
  const lines = useMemo(() => source && colouredLines(source), [source]);
  const box = useFollowing<HTMLDivElement>([frame.method, frame.line]);
  const { file } = classOf(methodOf(frame.method).class);
  const [from, to] = near(frame.line ?? 0);
  return (
    <Card title="Source" aside={file} class="source">
      {lines ? (
        <div class="code" ref={box}>
          {lines.slice(from, to).map((tokens, index) => (
            <div aria-current={from + index + 1 === frame.line}>
              <Gutter
                number={from + index + 1}
                unit="Line"
                isTabStop={from + index + 1 === Math.min(frame.line || 1, lines.length)}
                isThere={other => other.line === from + index + 1 && sourceOf(other.method) === source}
              />
              {tokens}
            </div>
          ))}
        </div>
      ) : (
        <Empty>
          {frame.line !== undefined && `This is line ${frame.line}, but the source was not found. `}
          <code>--source-path</code> tells <code>carafe inspect</code> where to look.
        </Empty>
      )}
    </Card>
  );
}

export function Bytecode({ frame }: { frame: Frame }) {
  const listing = listings.get(frame.method);
  const box = useFollowing<HTMLDivElement>([frame.method, frame.bci]);

  return (
    <Card title="Bytecode" aside={<MethodLink id={frame.method} />} class="bytecode">
      {listing ? (
        <div class="code" ref={box}>
          {listing.code.slice(...near(listing.code.findIndex(({ bci }) => bci === frame.bci))).map(instruction => (
            <div
              aria-current={instruction.bci === frame.bci}
              class={classes(frame.line !== undefined && instruction.line === frame.line && "same-line")}
            >
              <Gutter
                number={instruction.bci}
                unit="pc"
                isTabStop={instruction.bci === frame.bci}
                isThere={({ method, bci }) => method === frame.method && bci === instruction.bci}
              />
              <b>{instruction.op}</b> {instruction.operands}
              {instruction.comment && (
                <span class="comment" title={instruction.comment}>{`  // ${shortened(instruction.comment)}`}</span>
              )}
            </div>
          ))}
          {listing.handlers.map(({ from, to, target, type }) => (
            <p class="comment">
              {type ?? "Any exception"} from {from} up to {to} goes to {target}
            </p>
          ))}
        </div>
      ) : (
        <Empty>This method was not stepped.</Empty>
      )}
    </Card>
  );
}
