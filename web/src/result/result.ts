// A query's result as the server sends it, and what its columns turn out to hold.

export type Cell = null | boolean | number | string | Cell[] | { [key: string]: Cell };
export type Row = Cell[];

export interface Warning {
  code: string;
  message: string;
}

export interface Result {
  columns: string[];
  dtypes: string[];
  rows: Row[];
  truncated: boolean;
  /** How many rows there were, if all came and the page has since let some go. */
  total?: number;
  warnings?: Warning[];
  notes?: string[];
}

export type Kind = "number" | "date" | "time" | "text";

export interface Column {
  index: number;
  name: string;
  /** The name, made unlike that of any other column. */
  label: string;
  dtype: string;
  kind: Kind;
}

const numericType = /int(?!erval)|dec|numeric|number|real|float|double|long/i;
const numeral = /^(-?\d+(\.\d+)?|NaN|-?Infinity)$/;
const isoDate =
  /^(\d{4}-(?:0[1-9]|1[0-2]))(?:(-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d(?::\d\d)?)?)?)?$/;
const isoTime = /^\d\d:\d\d(:\d\d(\.\d+)?)?$/;

export function cellText(cell: Cell | undefined): string {
  if (cell === null || cell === undefined) return "NULL";
  // Written out, a large float would end in zeros that pass for its digits.
  if (typeof cell === "number" && Math.abs(cell) > Number.MAX_SAFE_INTEGER) return cell.toExponential();
  return typeof cell === "object" ? JSON.stringify(cell) : String(cell);
}

/** Milliseconds since 1970, or NaN. A value without a zone is read as UTC, so that it is shown as stored. */
export function instant(text: string): number {
  if (isoTime.test(text)) return Date.parse(`1970-01-01T${text}Z`);
  const parts = isoDate.exec(text);
  if (!parts) return Number.NaN;
  const [, month, day = "-01", time = "00:00", zone = "Z"] = parts;
  return Date.parse(`${month}${day}T${time}${zone.length === 3 ? `${zone}:00` : zone}`);
}

function kindOf(rows: Row[], index: number, dtype: string): Kind {
  const values = rows.map((row) => row[index]).filter((value) => value !== null);
  const allText = (pattern: RegExp) => values.every((v) => typeof v === "string" && pattern.test(v));
  if (values.length === 0) return "text";
  // Decimals and big integers arrive as strings, as does a postcode: only the type tells them apart.
  if (numericType.test(dtype) || values.some((value) => typeof value === "number")) {
    const isNumber = (v: Cell | undefined) =>
      typeof v === "number" || (typeof v === "string" && numeral.test(v));
    if (values.every(isNumber)) return "number";
  }
  if (allText(isoTime)) return "time";
  return allText(isoDate) ? "date" : "text";
}

export function describeColumns(result: Result): Column[] {
  const taken = new Set<string>();
  return result.columns.map((name, index) => {
    let label = name;
    for (let count = 2; taken.has(label); count++) label = `${name} (${count})`;
    taken.add(label);
    const dtype = result.dtypes[index] ?? "";
    return { index, name, label, dtype, kind: kindOf(result.rows, index, dtype) };
  });
}

/** Where a cell lies on its column's axis, to a double's precision; NaN if nowhere. */
export function magnitude(cell: Cell | undefined, kind: Kind): number {
  if (cell === null || kind === "text") return Number.NaN;
  return kind === "number" ? Number(cell) : instant(String(cell));
}
