// Gives a panel its axes and scales, and draws it.
import * as Plot from "@observablehq/plot";
import type { Spec } from "./infer.ts";
import { marks, type Scene } from "./marks.ts";
import { coloursOf, type PaletteName, palettes } from "./palettes.ts";
import { type Figure, isDistribution, type Panel } from "./panels.ts";
import { evenlySpaced, extent, type Pair, thinned } from "./statistics.ts";

export interface LegendEntry {
  label: string;
  colour: string;
}

const characterWidth = 6.4;
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 7 });
const shortened = (label: string, length: number) =>
  label.length > length ? `${label.slice(0, length - 1)}…` : label;
const longest = (labels: string[]) => Math.max(1, ...labels.map((label) => label.length));

function numberLabel(value: number): string {
  const size = Math.abs(value);
  if (size >= 1e15 || (size > 0 && size < 1e-4)) return Number(value.toPrecision(6)).toExponential();
  return compact.format(value);
}

const isSideways = (spec: Spec) => spec.type === "bar" && spec.x?.kind === "text";

/** Panels of different columns have a scale each; panels of one column share theirs, to be compared. */
function rangeOf(spec: Spec, figure: Figure, panel?: Panel): Pair {
  const sharing = panel && spec.facet === "values" && spec.type !== "heatmap" ? [panel] : figure.panels;
  const [low, high] = extent(
    sharing.flatMap(({ points }) => points.map(({ y }) => y).filter(Number.isFinite)),
  );
  const needsFloor = spec.log && (spec.type === "bar" || spec.type === "area");
  return [needsFloor ? 10 ** (Math.ceil(Math.log10(low)) - 1) : low, high];
}

function colourScale(spec: Spec, figure: Figure, palette: PaletteName): Plot.ScaleOptions {
  return spec.type === "heatmap"
    ? { type: spec.log ? "log" : "linear", domain: rangeOf(spec, figure), scheme: palettes[palette].ramp }
    : { type: "categorical", domain: figure.series, range: coloursOf(palette) };
}

export function legendOf(spec: Spec, figure: Figure, palette: PaletteName): LegendEntry[] {
  if (figure.panels.length === 0) return [];
  const scale = Plot.scale({ color: colourScale(spec, figure, palette) });
  if (spec.type !== "heatmap") {
    const isTitled = figure.series.length === 1 || (spec.facet === "values" && !spec.split);
    return isTitled ? [] : figure.series.map((label) => ({ label, colour: scale.apply(label) }));
  }
  const [low, high] = rangeOf(spec, figure);
  const steps = spec.log
    ? evenlySpaced([Math.log(low), Math.log(high)], 5).map(Math.exp)
    : evenlySpaced([low, high], 5);
  return steps.map((step) => ({
    label: numberLabel(Number(step.toPrecision(3))),
    colour: scale.apply(step),
  }));
}

/** The height below which labels that run down the side would collide. */
export function leastHeight(spec: Spec, figure: Figure): number {
  const barsEach = spec.facet === "values" && !spec.split ? 1 : figure.series.length;
  if (isSideways(spec)) return 44 + (figure.categories?.length ?? 0) * Math.max(15, 5 * barsEach);
  return spec.type === "heatmap" ? 56 + 14 * figure.series.length : 112;
}

function positionScale({ spec, figure, sideways }: Scene, width: number): Plot.ScaleOptions {
  const { categories } = figure;
  if (categories) {
    const fitting = Math.floor(width / (Math.min(longest(categories), 12) * characterWidth + 12));
    const ticks = thinned([...categories.keys()], sideways ? Infinity : Math.max(1, fitting));
    const room = sideways ? sideLabelLength(width) : Math.floor(width / ticks.length / characterWidth) - 1;
    const domain = [-0.5, categories.length - 0.5];
    return {
      type: "linear",
      domain: sideways ? domain.toReversed() : domain,
      ticks: sideways ? [...categories.keys()] : ticks,
      tickFormat: (place: number) => shortened(categories[place] ?? "", room),
      tickSize: 0,
      tickPadding: 7,
    };
  }
  const places = figure.panels.flatMap(({ points }) => points.map(({ x }) => x));
  const domain = extent(places);
  const shared = { domain, inset: 8, ticks: Math.max(2, width / 80) };
  if (spec.x?.kind === "date") return { ...shared, type: "utc" };
  if (spec.x?.kind === "time") return { ...shared, type: "utc", tickFormat: "%H:%M" };
  // Whole numbers may be years, which take neither a comma nor a half.
  const isWhole = places.every((x) => Number.isInteger(x) && Math.abs(x) < 10_000);
  const wholeLabel = (x: number) => (Number.isInteger(x) ? String(x) : "");
  return { ...shared, type: "linear", tickFormat: isWhole ? wholeLabel : numberLabel };
}

const sideLabelLength = (width: number) => Math.min(30, Math.floor((0.38 * width) / characterWidth));

function valueScale({ spec, range }: Scene, ticks: number): Plot.ScaleOptions {
  const fromZero = !spec.log && (spec.type === "bar" || spec.type === "area");
  const shared = {
    grid: true,
    tickSize: 0,
    tickPadding: 6,
    ticks: Math.max(2, ticks),
    tickFormat: numberLabel,
  };
  const type = spec.log ? "log" : "linear";
  if (isDistribution(spec.type)) return { ...shared, type, grid: false, tickSize: 6 };
  return {
    ...shared,
    type,
    nice: !spec.log,
    inset: spec.log ? 4 : 0,
    domain: fromZero ? extent([0, ...range]) : range,
  };
}

export function drawPanel(
  spec: Spec,
  figure: Figure,
  panel: Panel,
  palette: PaletteName,
  { width, height }: { width: number; height: number },
): Element {
  const sideways = isSideways(spec);
  const scene = { spec, figure, points: panel.points, range: rangeOf(spec, figure, panel), sideways };
  const valueName = spec.values.length === 1 && !spec.facet ? (spec.values[0]?.label ?? null) : null;
  const sideLabels = sideways ? figure.categories : spec.type === "heatmap" ? figure.series : null;
  const marginLeft = sideLabels
    ? Math.min(longest(sideLabels), sideLabelLength(width)) * characterWidth + 18
    : 54;

  let x: Plot.ScaleOptions;
  let y: Plot.ScaleOptions;
  if (isDistribution(spec.type)) {
    x = { ...valueScale(scene, width / 90), label: valueName };
    y = { grid: true, tickSize: 0, ticks: height / 50, tickFormat: numberLabel };
    y.label = spec.type === "histogram" ? "rows" : "density";
  } else if (sideways) {
    x = { ...valueScale(scene, (width - marginLeft) / 90), label: valueName };
    y = { ...positionScale(scene, width), label: null };
  } else {
    const isPlain = spec.x?.kind === "date" && !figure.categories;
    x = { ...positionScale(scene, width - marginLeft), label: isPlain ? null : (spec.x?.label ?? null) };
    y = { ...valueScale(scene, height / 50), label: valueName };
  }
  if (spec.type === "heatmap") {
    const tickFormat = (name: string) => shortened(name, sideLabelLength(width));
    y = { type: "band", domain: figure.series, padding: 0, tickSize: 0, tickFormat, label: valueName };
  }

  const svg = Plot.plot({
    width,
    height,
    marginLeft,
    marginRight: 22,
    marginTop: y.label ? 26 : 10,
    marginBottom: 38,
    x: { ...x, labelArrow: "none", labelAnchor: "center" },
    y: { ...y, labelArrow: "none", labelAnchor: "top" },
    color: colourScale(spec, figure, palette),
    marks: marks[spec.type](scene),
  });
  // The content security policy allows no style element; chart.css has its rules.
  svg.querySelector("style")?.remove();
  svg.setAttribute("font-size", "11");
  svg.setAttribute("aria-hidden", "true");
  return svg;
}
