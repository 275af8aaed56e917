// Chooses a chart from the shape of a result.
import { type Column, cellText, magnitude, type Row } from "../result/result.ts";
import { maxSeries } from "./palettes.ts";

export const chartTypes = {
  line: "Line",
  point: "Point",
  bar: "Bar",
  area: "Area",
  smooth: "Smooth",
  histogram: "Histogram",
  density: "Density",
  box: "Box",
  violin: "Violin",
  heatmap: "Heat map",
};

export type ChartType = keyof typeof chartTypes;

export interface Spec {
  type: ChartType;
  /** Without one, the row's number. */
  x: Column | null;
  values: Column[];
  /** Each of its values makes a series. */
  split: Column | null;
  /** What gets a panel each: the values of a column, or the columns in `values`. */
  facet: Column | "values" | null;
  log: boolean;
}

const identifier = /(^|[_ ])(id|ID|key|zip)$|[a-z]I[dD]$/;
const units = ["year", "yr", "quarter", "month", "week", "day", "hour"];
/** `orders_per_day` and `sales_last_year` are amounts. */
const amountInPeriod = /(^|[_ ])(per|over|this|last|prev|previous|prior|next)[_ ][a-z]+$/i;

/** Higher for a shorter period, and -1 for a column that names none. */
function fineness({ name }: Column): number {
  return amountInPeriod.test(name) ? -1 : units.indexOf(name.toLowerCase().split(/[_ ]/).at(-1) ?? "");
}

function distinct(rows: Row[], ...columns: Column[]): number {
  return new Set(rows.map((row) => columns.map(({ index }) => cellText(row[index])).join("\0"))).size;
}

function isOrdered(rows: Row[], { index, kind }: Column): boolean {
  const steps = rows
    .slice(1)
    .map((row, i) => magnitude(row[index], kind) - magnitude(rows[i]?.[index], kind));
  return steps.every((step) => step > 0) || steps.every((step) => step < 0);
}

/** On one axis, the smaller would lie flat. */
function differInScale(rows: Row[], values: Column[]): boolean {
  const peaks = values.map(({ index }) =>
    rows.reduce((peak, row) => Math.max(peak, Math.abs(Number(row[index])) || 0), 0),
  );
  return Math.max(...peaks) > 15 * Math.min(...peaks.filter((peak) => peak > 0));
}

/** Null if there is nothing to measure. */
export function inferChart(columns: Column[], allRows: Row[]): Spec | null {
  const rows = allRows.slice(0, 20_000);
  const numbers = columns.filter((column) => column.kind === "number");
  if (numbers.length === 0) return null;
  const varying = columns.filter((column) =>
    rows.some((row) => row[column.index] !== rows[0]?.[column.index]),
  );
  const usable = (varying.length > 1 ? varying : columns).filter((column) => column.kind !== "number");
  const quantities = numbers.filter((column) => !identifier.test(column.name) && fineness(column) < 0);
  let values = quantities.length > 0 ? quantities : numbers.slice(-1);
  const keys = numbers.filter((column) => !values.includes(column));
  const periods = keys.filter((column) => fineness(column) >= 0).sort((a, b) => fineness(a) - fineness(b));

  const time = usable.find((column) => column.kind !== "text") ?? periods.at(-1);
  const labels = [...usable.filter((column) => column.kind === "text"), ...periods, ...keys];
  let x = time ?? labels[0] ?? null;
  let split: Column | null = null;
  let type: ChartType;

  if (x) {
    const axis = x;
    const others = labels.filter((column) => column !== axis);
    const repeats = distinct(rows, x) < rows.length;
    // From November to April, the months alone would put April first.
    const wraps = periods.includes(x) && !isOrdered(rows, x);
    const outer = others.filter((other) => wraps && periods.includes(other) && varying.includes(other));
    const completing = (repeats ? others : outer).filter(
      (other) => distinct(rows, axis, other) === rows.length,
    );
    split = completing.find((other) => distinct(rows, other) <= maxSeries) ?? null;
    const crossing = completing.find((other) => distinct(rows, other) <= Math.min(60, rows.length / 2));
    if (!repeats || split) type = time && distinct(rows, x) > 2 ? "line" : "bar";
    else if (crossing) [type, split] = ["heatmap", crossing];
    else type = time ? "point" : "box";
  } else if (values[0] && values.length > 1) {
    [x, values] = [values[0], values.slice(1)];
    type = isOrdered(rows, x) ? "line" : "point";
  } else {
    type = "histogram";
  }

  values = values.slice(0, type === "heatmap" ? 1 : split ? 4 : 6);
  const apart = values.length > 1 && (split !== null || differInScale(rows, values));
  return {
    type,
    x,
    values: apart ? values.slice(0, 4) : values,
    split,
    facet: apart ? "values" : null,
    log: false,
  };
}

/** Whether to show the chart unasked: one row, or a list of records, says more as a table. */
export function isWorthDrawing(spec: Spec, columns: Column[], rows: Row[]): boolean {
  const measures = spec.values.some(({ name }) => !identifier.test(name));
  const drawn = columns.filter((column) => column.kind === "number" || [spec.x, spec.split].includes(column));
  const isRecord =
    columns.length - drawn.length > 1 || (columns.length > 4 && identifier.test(columns[0]?.name ?? ""));
  return rows.length > 1 && measures && !isRecord;
}
