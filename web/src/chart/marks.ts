// What each type of chart draws in one panel.
import * as Plot from "@observablehq/plot";
import { counted } from "../ui/format.ts";
import type { ChartType, Spec } from "./infer.ts";
import { type Figure, maxDots, type Point, rounded, slots } from "./panels.ts";
import { binning, boxSummary, density, extent, outline, type Pair, smoothed, thinned } from "./statistics.ts";

export interface Scene {
  spec: Spec;
  figure: Figure;
  points: Point[];
  /** The lowest and highest value on this panel's scale. */
  range: Pair;
  /** Categories run down the side. */
  sideways: boolean;
}

const tipStyle = {
  fontSize: 12,
  lineHeight: 1.3,
  lineWidth: 40,
  textPadding: 8,
  stroke: "var(--line-strong)",
};
const brief = (value: number) => String(Number(value.toPrecision(6)));
const lines = (...parts: string[]) => parts.filter((part) => part).join("\n");
const caption =
  ({ spec }: Scene) =>
  (point: Point) =>
    lines(`${spec.x?.label ?? "row"}: ${point.xText}`, `${point.series}: ${point.yText}`);
const bySeries = (points: Point[]) => [...Map.groupBy(points, (point) => point.series)];

/** Statistics are taken where they are drawn: on a log scale, of the logarithms. */
function scaleOf({ spec }: Scene) {
  return spec.log ? { to: Math.log10, from: (v: number) => 10 ** v } : { to: Number, from: Number };
}

const sortedValues = (points: Point[], to: (value: number) => number) =>
  points.map(({ y }) => to(y)).sort((a, b) => a - b);

function tip<T>(data: T[], title: (datum: T) => string, place: Plot.TipOptions = { x: "x", y: "y" }) {
  return Plot.tip(data, Plot.pointer({ ...place, title, maxRadius: 80, ...tipStyle }));
}

/** Shares a category's width among the series: the middle of a point's part, and half of that part. */
function dodge({ figure, points }: Scene) {
  const present = new Set(points.map((point) => point.series));
  const series = figure.series.filter((name) => present.has(name));
  const alone = slots(points).length === new Set(points.map(({ x }) => x)).size;
  const width = 0.76 / (alone ? 1 : series.length);
  const middle = (point: Point) =>
    point.x - 0.38 + width * ((alone ? 0 : series.indexOf(point.series)) + 0.5);
  return { middle, half: width * 0.47 };
}

function curves(scene: Scene, filled: boolean): Plot.Markish[] {
  const ordered = scene.points.toSorted((a, b) => a.x - b.x);
  const points = bySeries(ordered).flatMap(([, own]) => outline(own, 3000));
  const floor = scene.spec.log ? scene.range[0] : 0;
  return [
    filled
      ? Plot.areaY(points, { x: "x", z: "series", y1: floor, y2: "y", fill: "series", fillOpacity: 0.18 })
      : null,
    Plot.line(points, {
      x: "x",
      z: "series",
      y: "y",
      stroke: "series",
      strokeWidth: points.length > 300 ? 1.2 : 2,
    }),
    points.length <= 80 ? Plot.dot(points, { x: "x", y: "y", fill: "series", r: 2.6 }) : null,
    tip(points, caption(scene)),
  ];
}

function dots(scene: Scene, fillOpacity: number): Plot.Markish[] {
  const all = scene.points;
  const groups = bySeries(all);
  const points =
    all.length > maxDots ? groups.flatMap(([, own]) => thinned(own, maxDots / groups.length)) : all;
  const r = points.length > 500 ? 1.8 : 3.4;
  return [Plot.dot(points, { x: "x", y: "y", fill: "series", fillOpacity, r }), tip(points, caption(scene))];
}

function smooth(scene: Scene): Plot.Markish[] {
  const { to, from } = scaleOf(scene);
  const trends = bySeries(scene.points).flatMap(([series, own]) =>
    smoothed(own.map(({ x, y }) => [x, to(y)])).map(([x, y]) => ({ series, x, y: from(y) })),
  );
  const [cloud, tooltip] = dots(scene, scene.points.length > 500 ? 0.12 : 0.3);
  return [
    cloud,
    Plot.line(trends, { x: "x", y: "y", z: "series", stroke: "series", strokeWidth: 2.4 }),
    tooltip,
  ];
}

function bars(scene: Scene): Plot.Markish[] {
  const { middle, half } = dodge(scene);
  const [along, across] = scene.sideways ? ["y", "x"] : ["x", "y"];
  const floor = scene.spec.log ? scene.range[0] : 0;
  const pointer = scene.sideways ? Plot.pointerY : Plot.pointerX;
  return [
    Plot.rect(scene.points, {
      [`${along}1`]: (point: Point) => middle(point) - half,
      [`${along}2`]: (point: Point) => middle(point) + half,
      [`${across}1`]: () => floor,
      [`${across}2`]: "y",
      fill: "series",
    }),
    (scene.sideways ? Plot.ruleX : Plot.ruleY)([floor], { strokeOpacity: 0.6 }),
    Plot.tip(scene.points, pointer({ [along]: middle, [across]: "y", title: caption(scene), ...tipStyle })),
  ];
}

function histogram(scene: Scene): Plot.Markish[] {
  const { to, from } = scaleOf(scene);
  const groups = bySeries(scene.points);
  const wanted = Math.min(Math.max(Math.sqrt(scene.points.length / groups.length) * 1.5, 8), 60);
  const binsOf = binning([to(scene.range[0]), to(scene.range[1])], wanted);
  const heights = new Map<number, number>();
  const bins = groups.flatMap(([series, own]) =>
    binsOf(own.map(({ y }) => to(y))).map(({ from: start, to: end, count }) => {
      const y1 = heights.get(start) ?? 0;
      heights.set(start, y1 + count);
      const [x1, x2] = [from(start), from(end)];
      const edge = scene.spec.log ? brief : rounded;
      const title = lines(`${edge(x1)} to under ${edge(x2)}`, `${series}: ${counted(count, "row")}`);
      return { series, title, x1, x2, y1, y2: y1 + count };
    }),
  );
  const corners = { x1: "x1", x2: "x2", y1: "y1", y2: "y2" };
  return [
    Plot.rect(bins, { ...corners, fill: "series", insetLeft: 1 }),
    tip(bins, ({ title }) => title, corners),
  ];
}

function densities(scene: Scene): Plot.Markish[] {
  const { to, from } = scaleOf(scene);
  const curve = bySeries(scene.points).flatMap(([series, own]) =>
    density(sortedValues(own, to), 2.5).map(([x, y]) => ({ series, x: from(x), y })),
  );
  return [
    Plot.areaY(curve, { x: "x", z: "series", y1: 0, y2: "y", fill: "series", fillOpacity: 0.15 }),
    Plot.line(curve, { x: "x", z: "series", y: "y", stroke: "series", strokeWidth: 2 }),
    tip(curve, ({ series, x, y }) => lines(`${series}: ${brief(x)}`, `density ${y.toPrecision(3)}`)),
  ];
}

function spreads(scene: Scene, asViolins: boolean): Plot.Markish[] {
  const { to, from } = scaleOf(scene);
  const { middle, half: room } = dodge(scene);
  const half = Math.min(room, 0.22 * (asViolins ? 1.6 : 1));
  const boxes = slots(scene.points).map((own, z) => {
    const box = boxSummary(sortedValues(own, Number));
    const title = lines(
      own[0].xText,
      `${own[0].series}: ${counted(own.length, "row")}`,
      `median ${rounded(box.median)}`,
      `quartiles ${rounded(box.q1)} to ${rounded(box.q3)}`,
    );
    return { ...box, own, z, title, x: middle(own[0]), series: own[0].series };
  });
  const sides = { x1: ({ x }: { x: number }) => x - half, x2: ({ x }: { x: number }) => x + half };
  const summary = Plot.tip(boxes, Plot.pointerX({ x: "x", y: "median", title: "title", ...tipStyle }));

  if (asViolins) {
    const shapes = boxes.flatMap(({ own, x, z, series }) => {
      const curve = density(sortedValues(own, to), 0);
      const [, peak] = extent(curve.map(([, height]) => height));
      return curve.map(([y, height]) => {
        const width = (half * height) / peak;
        return { z, series, y: from(y), x1: x - width, x2: x + width };
      });
    });
    return [
      Plot.areaX(shapes, { y: "y", x1: "x1", x2: "x2", z: "z", fill: "series", fillOpacity: 0.6 }),
      Plot.ruleX(boxes, { x: "x", y1: "q1", y2: "q3", strokeWidth: 2 }),
      Plot.dot(boxes, { x: "x", y: "median", fill: "currentColor", r: 3 }),
      summary,
    ];
  }
  const outliers = boxes.flatMap(({ x, series, outliers }) =>
    outline(
      outliers.map((y) => ({ x, y, series })),
      200,
    ),
  );
  return [
    Plot.ruleX(boxes, { x: "x", y1: "low", y2: "high", stroke: "series" }),
    Plot.rect(boxes, { ...sides, y1: "q1", y2: "q3", fill: "series", fillOpacity: 0.45, stroke: "series" }),
    Plot.ruleY(boxes, { ...sides, y: "median", strokeWidth: 2 }),
    Plot.dot(outliers, { x: "x", y: "y", stroke: "series", strokeWidth: 1, r: 2 }),
    summary,
  ];
}

function heatmap(scene: Scene): Plot.Markish[] {
  const { points, figure } = scene;
  const x1 = ({ x }: Point) => x - 0.5;
  const x2 = ({ x }: Point) => x + 0.5;
  const inset = (figure.categories?.length ?? 0) > 80 ? 0 : 0.5;
  return [
    Plot.barX(points, { x1, x2, y: "series", fill: "y", inset }),
    tip(points, caption(scene), { x: "x", y: "series" }),
  ];
}

export const marks: Record<ChartType, (scene: Scene) => Plot.Markish[]> = {
  line: (scene) => curves(scene, false),
  area: (scene) => curves(scene, true),
  point: (scene) => dots(scene, 0.75),
  smooth,
  bar: bars,
  histogram,
  density: densities,
  box: (scene) => spreads(scene, false),
  violin: (scene) => spreads(scene, true),
  heatmap,
};
