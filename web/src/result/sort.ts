// Orders rows by a column's type, exactly.
import { compareDecimals } from "./decimal.ts";
import { type Column, cellText, magnitude, type Row } from "./result.ts";

export interface Sort {
  column: Column;
  descending: boolean;
}

const collator = new Intl.Collator(undefined, { numeric: true });
const order = <T>(a: T, b: T) => (a < b ? -1 : a > b ? 1 : 0);

/** Stable, with NULL last in both directions and NaN above every number. */
export function sortRows(rows: Row[], { column: { index, kind }, descending }: Sort): Row[] {
  const keyed = rows
    .filter((row) => row[index] !== null)
    .map((row) => ({ row, text: cellText(row[index]), rough: magnitude(row[index], kind) }));
  type Keyed = (typeof keyed)[number];

  // Rounding to a double never swaps two values, so only those that it makes equal need their digits read.
  const compare = (a: Keyed, b: Keyed) => {
    if (a.text === b.text) return 0;
    if (kind === "text") return collator.compare(a.text, b.text);
    return (
      order(Number.isNaN(a.rough), Number.isNaN(b.rough)) ||
      order(a.rough, b.rough) ||
      (kind === "number" ? compareDecimals(a.text, b.text) : order(a.text, b.text))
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
