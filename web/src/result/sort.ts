// Orders rows by a column's type, exactly.
import { compareDecimals } from "./decimal.ts";
import { type Cell, type Column, cellText, magnitude, type Row } from "./result.ts";

export interface Sort {
  column: Column;
  descending: boolean;
}

const collator = new Intl.Collator(undefined, { numeric: true });
const order = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);

/** As PostgreSQL and DuckDB compare them, with 30 days to a month. */
const daysIn: Record<string, number> = { year: 360, mon: 30, day: 1 };
const intervalPart = /([+-]?\d+) (year|mon|day)\w*|([+-]?)(\d+):(\d\d):([\d.]+)/g;

function intervalSeconds(text: string): number {
  if (text.replace(intervalPart, "").trim()) return Number.NaN;
  return [...text.matchAll(intervalPart)].reduce((sum, [, count, unit, sign, hours, minutes, seconds]) => {
    if (unit) return sum + Number(count) * (daysIn[unit] ?? 0) * 86_400;
    return sum + (sign === "-" ? -1 : 1) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
  }, 0);
}

/** NaN for text. A column of SQLite or MongoDB may hold both numbers and text. */
function sizeOf(cell: Cell | undefined, { kind, dtype }: Column): number {
  if (typeof cell === "number") return cell;
  return kind === "text" && /^interval/i.test(dtype)
    ? intervalSeconds(cellText(cell))
    : magnitude(cell, kind);
}

/** Stable, with NULL last in both directions and NaN or text above every number. */
export function sortRows(rows: Row[], { column, descending }: Sort): Row[] {
  const { index, kind } = column;
  const keyed = rows
    .filter((row) => row[index] !== null)
    .map((row) => ({ row, text: cellText(row[index]), rough: sizeOf(row[index], column) }));
  type Keyed = (typeof keyed)[number];

  // Rounding to a double never swaps two values, so only those that it makes equal need their digits read.
  const compareTexts = { number: compareDecimals, text: collator.compare, date: order, time: order }[kind];
  const compare = (a: Keyed, b: Keyed) => {
    if (a.text === b.text) return 0;
    return (
      order(Number.isNaN(a.rough), Number.isNaN(b.rough)) ||
      order(a.rough, b.rough) ||
      compareTexts(a.text, b.text)
    );
  };
  keyed.sort(descending ? (a, b) => compare(b, a) : compare);
  return keyed.map(({ row }) => row).concat(rows.filter((row) => row[index] === null));
}

/** Ascending, then descending, then as the query gave them. */
export function nextSort(current: Sort | null, column: Column): Sort | null {
  if (current?.column.index !== column.index) return { column, descending: false };
  return current.descending ? null : { column, descending: true };
}
