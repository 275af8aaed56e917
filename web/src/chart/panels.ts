// Turns rows into the points of each panel, and says what had to be left out.
import { sumOfDecimals } from "../result/decimal.ts";
import { cellText, magnitude, type Row } from "../result/result.ts";
import { counted } from "../ui/format.ts";
import type { ChartType, Spec } from "./infer.ts";
import { maxSeries } from "./palettes.ts";

export interface Point {
  /** A position on the axis, or where there are `categories`, an index into them. */
  x: number;
  /** NaN for a gap. */
  y: number;
  series: string;
  /** The cells as they are, for a tooltip. */
  xText: string;
  yText: string;
}

export interface Panel {
  title: string;
  points: Point[];
}

export interface Figure {
  panels: Panel[];
  series: string[];
  categories: string[] | null;
  notes: string[];
}

export const maxDots = 5000;
const maxPanels = 12;
const categoryLimits: Partial<Record<ChartType, number>> = { bar: 400, heatmap: 400, box: 40, violin: 40 };
const maxLabels = 100;

export const isDistribution = (type: ChartType) => type === "histogram" || type === "density";

export function arrange(spec: Spec, rows: Row[]): Figure {
  const { type, values, split, facet } = spec;
  const x = isDistribution(type) ? null : spec.x;
  const notes: string[] = [];
  const namesValues = !split || (values.length > 1 && facet !== "values");

  function firstOf(names: string[], limit: number, plural: string): string[] {
    if (names.length > limit)
      notes.push(`The first ${limit} of ${names.length.toLocaleString("en")} ${plural}.`);
    return names.slice(0, limit);
  }

  const pooled = type === "box" || type === "violin";
  let points = rows.flatMap((row, number) =>
    values.map(({ index, label }) => ({
      x: x ? magnitude(row[x.index], x.kind) : number + 1,
      y: magnitude(row[index], "number"),
      series: [split && cellText(row[split.index]), namesValues && label].filter((part) => part).join(" · "),
      xText: x ? cellText(row[x.index]) : pooled ? "" : String(number + 1),
      yText: cellText(row[index]),
      panel: facet === "values" ? label : facet ? cellText(row[facet.index]) : "",
    })),
  );

  const unloggable = spec.log ? points.filter(({ y }) => y <= 0).length : 0;
  if (unloggable) notes.push(`A log scale leaves out ${counted(unloggable, "value")} of zero or less.`);
  const infinite = points.filter(({ y }) => Math.abs(y) === Infinity).length;
  if (infinite) notes.push(`It leaves out ${counted(infinite, "infinite value")}.`);
  for (const point of points)
    if (!Number.isFinite(point.y) || (spec.log && point.y <= 0)) point.y = Number.NaN;
  if (type !== "line" && type !== "area") points = points.filter(({ y }) => !Number.isNaN(y));

  let categories: string[] | null = null;
  if (type in categoryLimits || x?.kind === "text") {
    const isText = x?.kind === "text";
    const nullLast = (point: Point) => (Number.isNaN(point.x) ? Infinity : point.x);
    const inOrder = isText ? points : points.toSorted((a, b) => nullLast(a) - nullLast(b));
    const limit = Math.min(categoryLimits[type] ?? maxLabels, isText ? maxLabels : Infinity);
    categories = firstOf([...new Set(inOrder.map(({ xText }) => xText))], limit, "categories");
    const places = new Map(categories.map((name, place) => [name, place]));
    for (const point of points) point.x = places.get(point.xText) ?? Number.NaN;
  } else if (x) {
    const unplaced = rows.filter((row) => !Number.isFinite(magnitude(row[x.index], x.kind))).length;
    if (unplaced) notes.push(`It leaves out ${counted(unplaced, "row")} with no ${x.label}.`);
  }
  points = points.filter((point) => Number.isFinite(point.x));

  const allSeries = [...new Set(points.map((point) => point.series))];
  const series = firstOf(allSeries, type === "heatmap" ? maxLabels : maxSeries, "series");
  const drawn = new Set(series);
  const byPanel = Map.groupBy(
    points.filter((point) => drawn.has(point.series)),
    (point) => point.panel,
  );
  const panels = firstOf([...byPanel.keys()], maxPanels, "panels").map((title) => {
    const own: Point[] = byPanel.get(title) ?? [];
    return { title, points: type === "bar" || type === "heatmap" ? summed(own) : own };
  });

  if (panels.some(({ title, points }) => points.length < (byPanel.get(title)?.length ?? 0))) {
    notes.push(`Rows that share a ${type === "bar" ? "bar" : "cell"} are added up.`);
  }
  if ((type === "point" || type === "smooth") && panels.some(({ points }) => points.length > maxDots)) {
    notes.push(`An even sample of at most ${counted(maxDots, "point")}.`);
  }
  return { panels, series, categories, notes };
}

/** The points that share both a place and a series. */
export function slots(points: Point[]): [Point, ...Point[]][] {
  return [...Map.groupBy(points, ({ x, series }) => `${x} ${series}`).values()] as [Point, ...Point[]][];
}

/** Without the last digits of a double, which arithmetic leaves as noise. */
export const rounded = (value: number) =>
  cellText(Number(value.toPrecision(Number.isInteger(value) ? 17 : 14)));

function summed(points: Point[]): Point[] {
  return slots(points).map(([first, ...rest]) => {
    if (rest.length === 0) return first;
    const y = rest.reduce((sum, point) => sum + point.y, first.y);
    const sum = sumOfDecimals([first, ...rest].map(({ yText }) => yText)) ?? rounded(y);
    return { ...first, y, yText: `${sum} (${rest.length + 1} rows)` };
  });
}
