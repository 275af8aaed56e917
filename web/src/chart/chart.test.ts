import assert from "node:assert/strict";
import { test } from "node:test";
import { describeColumns, type Row } from "../result/result.ts";
import { inferChart, isWorthDrawing, type Spec } from "./infer.ts";
import { arrange } from "./panels.ts";
import { binning, boxSummary, density, outline, type Pair, smoothed } from "./statistics.ts";

const range = (count: number) => [...Array(count).keys()];
const day = (i: number) => `2025-01-${String(i + 1).padStart(2, "0")}`;

function chartOf(names: string, rows: Row[]) {
  const columns = describeColumns({ columns: names.split(" "), dtypes: [], rows, truncated: false });
  const spec = inferChart(columns, rows) as Spec;
  return { spec, shown: spec && isWorthDrawing(spec, columns, rows) };
}

const inferred: [names: string, rows: Row[], expected: string][] = [
  ["day a b", range(9).map((i) => [day(i), i, i + 1]), "line of a,b over day"],
  ["total day", range(9).map((i) => [i, day(i)]), "line of total over day"],
  ["day land rate", range(12).map((i) => [day(i >> 1), `L${i % 2}`, i]), "line of rate over day by land"],
  ["land day rate", range(12).map((i) => [`L${i % 2}`, day(i >> 1), i]), "line of rate over day by land"],
  ["day orders cents", range(9).map((i) => [day(i), i, i * 900]), "line of orders,cents over day, apart"],
  ["year total", range(5).map((i) => [2020 + i, i]), "line of total over year"],
  ["year month total", range(24).map((i) => [2020 + (i % 2), i >> 1, i]), "line of total over month by year"],
  ["month year total", range(24).map((i) => [i >> 1, 2020 + (i % 2), i]), "line of total over month by year"],
  [
    "year month n",
    range(6).map((i) => [i < 2 ? 2024 : 2025, ((i + 10) % 12) + 1, i]),
    "line of n over month by year",
  ],
  ["name n n_per_day", range(5).map((i) => [`n${i}`, i * 7, i]), "bar of n,n_per_day over name"],
  ["name n n_last_year", range(5).map((i) => [`n${i}`, i, i + 1]), "bar of n,n_last_year over name"],
  ["name total", range(5).map((i) => [`n${i}`, i]), "bar of total over name"],
  ["id name total", range(5).map((i) => [i, `n${i}`, i]), "bar of total over name"],
  ["land kind total", range(8).map((i) => [`L${i >> 1}`, `k${i % 2}`, i]), "bar of total over land by kind"],
  ["a b r", range(144).map((i) => [`a${i % 12}`, `b${Math.floor(i / 12)}`, i]), "heatmap of r over a by b"],
  ["kind price", range(30).map((i) => [`k${i % 3}`, i]), "box of price over kind"],
  ["height weight", range(9).map((i) => [(i * 7) % 9, i]), "point of weight over height"],
  ["price", range(9).map((i) => [i]), "histogram of price over rows"],
];

for (const [names, rows, expected] of inferred) {
  test(`(${names}) is a ${expected}`, () => {
    const { spec, shown } = chartOf(names, rows);
    const rest = `${spec.split ? ` by ${spec.split.name}` : ""}${spec.facet ? ", apart" : ""}`;
    assert.equal(
      `${spec.type} of ${spec.values.map(({ name }) => name)} over ${spec.x?.name ?? "rows"}${rest}`,
      expected,
    );
    assert.ok(shown);
  });
}

test("text, one row and lists of records are left as tables", () => {
  assert.equal(chartOf("name", [["a"], ["b"]]).spec, null);
  assert.equal(chartOf("total", [[1]]).shown, false);
  assert.equal(
    chartOf("id name", [
      [1, "a"],
      [2, "b"],
    ]).shown,
    false,
  );
  assert.equal(
    chartOf(
      "name mail city age",
      range(4).map((i) => [`n${i}`, `m${i}`, `c${i}`, i]),
    ).shown,
    false,
  );
});

test("a chart says what it left out or added up", () => {
  const rows = [
    ["a", 1],
    ["a", 2],
    ["b", 0],
    ["c", null],
    ["d", 5],
  ];
  const { panels, categories, notes } = arrange(
    { ...chartOf("name n", rows).spec, type: "bar", log: true },
    rows,
  );
  assert.deepEqual(categories, ["a", "d"]);
  assert.deepEqual(
    panels[0]?.points.map(({ y }) => y),
    [3, 5],
  );
  assert.deepEqual(notes, [
    "A log scale leaves out 1 value of zero or less.",
    "Rows that share a bar are added up.",
  ]);

  const many = range(150).map((i) => [`n${i}`, i]);
  assert.deepEqual(arrange(chartOf("name n", many).spec, many).notes, ["The first 100 of 150 categories."]);
});

test("bars of dates are in order, with NULL last", () => {
  const rows = [day(2), null, day(0), day(1)].map((when) => [when, 1]);
  const { categories } = arrange({ ...chartOf("day n", rows).spec, type: "bar" }, rows);
  assert.deepEqual(categories, [day(0), day(1), day(2), "NULL"]);
});

test("a box has Tukey's whiskers", () => {
  const expected = { low: 1, q1: 2.25, median: 3.5, q3: 4.75, high: 5, outliers: [40] };
  assert.deepEqual(boxSummary([1, 2, 3, 4, 5, 40]), expected);
});

test("a value on a bin's edge belongs to the bin that starts there", () => {
  const bins = binning([0, 1], 10)([0.29, 0.3, 0.31, 1]);
  assert.deepEqual(
    bins.map(({ from, count }) => `${from.toFixed(1)} ${count}`),
    ["0.2 1", "0.3 2", "1.0 1"],
  );
});

test("a density has an area of one, even of equal values", () => {
  for (const values of [range(200).map((i) => i ** 2), [7, 7, 7]]) {
    const curve = density(values, 4);
    const step = (curve[1]?.[0] ?? 0) - (curve[0]?.[0] ?? 0);
    assert.ok(Math.abs(curve.reduce((area, [, y]) => area + y * step, 0) - 1) < 0.01);
  }
});

test("smoothing keeps a straight line, far from the origin too", () => {
  const line = (x: number) => (x - 1.7e12) / 1e6;
  const points = range(50).map((i): Pair => [1.7e12 + i * 8.64e7, line(1.7e12 + i * 8.64e7)]);
  for (const [x, y] of smoothed(points)) assert.ok(Math.abs(y - line(x)) < 1e-6);
});

test("an outline keeps the spikes, the gaps and both ends", () => {
  const points = range(10_000).map((x) => ({ x, y: { 4321: 99, 7001: Number.NaN }[x] ?? x % 7 }));
  const kept = outline(points, 100).map(({ x }) => x);
  assert.ok(kept.length < 110);
  for (const x of [0, 4321, 7001, 9999]) assert.ok(kept.includes(x), `${x}`);
});

test("columns of one name are drawn apart, and never added up", () => {
  for (const scale of [1, 100]) {
    const rows = range(2).map((i) => [`n${i}`, i + 1, (i + 3) * scale]);
    const { series, panels, notes } = arrange(chartOf("name sum sum", rows).spec, rows);
    assert.deepEqual([series, panels.length, notes], [["sum", "sum (2)"], scale === 1 ? 1 : 2, []]);
  }
});

test("a bar of several rows tells their sum to the last digit", () => {
  const cases: [Row, string][] = [
    [[1234567890123, 1], "1234567890124"],
    [[1, "9007199254740993"], "9007199254740994"],
    [[0.1, 0.2], "0.3"],
    [["-1.05", 1], "-0.05"],
    [[1e-7, 2e-7], "3e-7"],
  ];
  for (const [terms, sum] of cases) {
    const rows = terms.map((term) => ["a", term]);
    const { panels } = arrange({ ...chartOf("name n", rows).spec, type: "bar" }, rows);
    assert.equal(panels[0]?.points[0]?.yText, `${sum} (2 rows)`);
  }
});

test("a line says which rows have no place on it", () => {
  const rows = [
    [day(0), 1],
    [day(1), "Infinity"],
    [day(2), 3],
    [null, 99],
  ];
  assert.deepEqual(arrange(chartOf("day n", rows).spec, rows).notes, [
    "It leaves out 1 infinite value.",
    "It leaves out 1 row with no day.",
  ]);
});
