// A table that shows one page of any number of rows, and turns to the row that matters.
import { sort } from "d3-array";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { Timed } from "../recording/format";
import { hasHappened, latest } from "../state/moment";
import { count } from "../words";
import { classes, Empty } from "./layout";
import { TimeLink } from "./links";

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ComponentChildren;
  /** Makes it a column of numbers, by which the table can be sorted. */
  number?: (row: Row) => number;
  class?: string;
}

interface TableProperties<Row> {
  rows: readonly Row[];
  columns: Column<Row>[];
  empty?: string;
  pageSize?: number;
  /** The row to mark and to turn to. */
  current?: Row;
  isSelected?: (row: Row) => boolean;
  isFuture?: (row: Row) => boolean;
}

export const numeric = <Row,>(title: string, number: (row: Row) => number, words = count): Column<Row> => ({
  title,
  number,
  cell: row => words(number(row)),
});

export function Table<Row>({
  rows,
  columns,
  empty,
  pageSize = 12,
  current,
  isSelected,
  isFuture,
}: TableProperties<Row>) {
  const [sortedBy, setSortedBy] = useState<string>();
  const [wantedPage, setPage] = useState(0);
  const sorted = useMemo(() => {
    const number = columns.find(column => column.title === sortedBy)?.number;
    return number ? sort(rows, row => -number(row)) : rows;
  }, [rows, sortedBy]);
  useLayoutEffect(() => {
    if (current !== undefined) setPage(Math.floor(Math.max(sorted.indexOf(current), 0) / pageSize));
  }, [current, rows.length]);
  if (rows.length === 0) return <Empty>{empty ?? "None."}</Empty>;

  const lastPage = Math.ceil(rows.length / pageSize) - 1;
  const page = Math.min(wantedPage, lastPage);
  const start = Math.max(Math.min(page * pageSize, rows.length - pageSize), 0); // the last page is full too
  const shown = sorted.slice(start, start + pageSize);
  const classOf = (column: Column<Row>) => classes(column.number && "number", column.class);
  const toggleSorting = (title: string) => {
    setSortedBy(sortedBy === title ? undefined : title);
    setPage(0);
  };
  return (
    <div class={classes("table", columns.length > 3 && "broad")}>
      <table>
        <thead>
          <tr>
            {columns.map(column => (
              <th class={classOf(column)} aria-sort={column.title === sortedBy ? "descending" : undefined}>
                {column.number ? (
                  <button title="Sort, largest first" onClick={() => toggleSorting(column.title)}>
                    {column.title}
                  </button>
                ) : (
                  column.title
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map(row => (
            <tr
              aria-current={row === current}
              class={classes(isSelected?.(row) && "selected", isFuture?.(row) && "future")}
            >
              {columns.map(column => (
                <td class={classOf(column)} data-title={column.title}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {lastPage > 0 && (
        <footer>
          {count(start + 1)}–{count(start + shown.length)} of {count(rows.length)}
          <button aria-label="Previous page" aria-disabled={page === 0} onClick={() => setPage(Math.max(page - 1, 0))}>
            ‹
          </button>
          <button aria-label="Next page" aria-disabled={page === lastPage} onClick={() => setPage(page + 1)}>
            ›
          </button>
        </footer>
      )}
    </div>
  );
}

/** Events in order, with the latest marked and those still to come set apart. */
export const EventTable = <Row extends Timed>({ rows, columns, ...rest }: TableProperties<Row>) => (
  <Table
    rows={rows}
    columns={[{ title: "When", class: "when", cell: row => <TimeLink event={row} /> }, ...columns]}
    current={latest(rows)}
    isFuture={row => !hasHappened(row)}
    {...rest}
  />
);
