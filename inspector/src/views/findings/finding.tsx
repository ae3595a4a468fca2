// What the findings share.
import type { FunctionComponent } from "preact";
import { ClassLink, StackLink } from "../../parts/links";
import { Table, type Column } from "../../parts/table";
import type { ClassId, StackId } from "../../recording/format";
import { framesOf } from "../../recording/names";
import { run } from "../../recording/recording";
import { selection, selectsMethod } from "../../state/selection";

export interface Finding {
  title: string;
  /** What was measured, in a sentence. */
  summary: string;
  /** Present if it passes the finding's threshold: what to try. */
  advice?: string;
  Evidence?: FunctionComponent;
}

export const ROWS = 5;
export const runTime = run.to - run.from;

/** Over a twentieth of the run, and long enough to feel. */
export const isNotable = (time: number) => time > runTime / 20 && time > 50_000;

export interface Placed {
  class: ClassId;
  stack?: StackId;
}

export const concernsSelection = ({ class: type, stack }: Placed) =>
  (selection.value.method === undefined && type === selection.value.class) ||
  framesOf(stack).some(({ method }) => selectsMethod(method));

/** Evidence, if there is any, whose rows begin with a class and the code that dealt with it. */
export function placeTable<Row extends Placed>(
  rows: Row[],
  title: string,
  figures: Column<Row>[],
): Finding["Evidence"] {
  const columns: Column<Row>[] = [
    { title, cell: row => <ClassLink id={row.class} /> },
    { title: "Where", cell: row => <StackLink id={row.stack} /> },
    ...figures,
  ];
  if (rows.length > 0)
    return () => <Table rows={rows} columns={columns} pageSize={ROWS} isSelected={concernsSelection} />;
}
