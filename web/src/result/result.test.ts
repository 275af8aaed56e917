import assert from "node:assert/strict";
import { test } from "node:test";
import { type Cell, type Column, describeColumns } from "./result.ts";
import { moved, selectedCells } from "./selection.ts";
import { sortRows } from "./sort.ts";
import { toTsv } from "./tsv.ts";

function columnOf(dtype: string, cells: Cell[]): Column {
  const rows = cells.map((cell) => [cell]);
  return describeColumns({ columns: ["c"], dtypes: [dtype], rows, truncated: false })[0] as Column;
}

function sorted(dtype: string, cells: Cell[], descending = false): Cell[] {
  const rows = cells.map((cell) => [cell]);
  return sortRows(rows, { column: columnOf(dtype, cells), descending }).flat();
}

test("a column's kind follows from its type and its values", () => {
  const cases: [string, Cell[], string][] = [
    ["DECIMAL(9,2)", ["1.50", null], "number"],
    ["", [1, "9007199254740993", "NaN"], "number"],
    ["VARCHAR", ["00123", "99999"], "text"],
    ["INTEGER", [1, "n/a"], "text"],
    ["INTEGER[]", [[1]], "text"],
    ["INTERVAL", ["1"], "text"],
    ["TEXT", ["2025-01", "2025-02"], "date"],
    ["TEXT", ["2024-25", "2025-26"], "text"],
    ["TEXT", ["2011-12", "2012-13"], "text"],
    ["TIMESTAMPTZ", ["2025-01-01T10:00:00.123456+08"], "date"],
    ["TIME", ["09:30:00"], "time"],
  ];
  for (const [dtype, cells, kind] of cases)
    assert.equal(columnOf(dtype, cells).kind, kind, `${dtype} ${cells}`);
});

test("numbers that a double cannot tell apart are sorted by their digits", () => {
  const ascending = [
    "-Infinity",
    "-9007199254740993",
    "-9007199254740992",
    "-0.10000000000000000002",
    "-0.10000000000000000001",
    2,
    10,
    "9007199254740992",
    "9007199254740992.5",
    "9007199254740993",
    "Infinity",
    "NaN",
  ];
  assert.deepEqual(sorted("NUMERIC", [null, ...ascending.toReversed()]), [...ascending, null]);
  assert.deepEqual(sorted("NUMERIC", [null, ...ascending], true), [...ascending.toReversed(), null]);
});

test("timestamps are sorted by their instant, to the last digit", () => {
  const ascending = [
    "2025-01-01T09:00:00+08:00",
    "2025-01-01T02:00:00.000001Z",
    "2025-01-01T02:00:00.000002Z",
  ];
  assert.deepEqual(sorted("TIMESTAMPTZ", ascending.toReversed()), ascending);
});

test("intervals are sorted by their length, and numbers among text by their value", () => {
  const spans = [
    "-2 days",
    "-1 days +02:00:00",
    "-00:00:01",
    "00:00:00.25",
    "00:00:00.5",
    "3 days",
    "100:00:00",
    "2 mons",
    "3 months",
    "1 year",
  ];
  assert.deepEqual(sorted("INTERVAL", spans.toReversed()), spans);
  const mixed = [-10, -5, 1.25, 1.5, "", "n/a"];
  assert.deepEqual(sorted("REAL", mixed.toReversed()), mixed);
});

test("text is sorted as people would", () => {
  assert.deepEqual(sorted("TEXT", ["b10", "Zoe", "b9", "Émile"]), ["b9", "b10", "Émile", "Zoe"]);
});

test("no copied cell is a formula, and none spills into another", () => {
  const cases: [Cell, string][] = [
    ["=1+1", "'=1+1"],
    [" @SUM(A1)", "' @SUM(A1)"],
    ["+1", "'+1"],
    ["-2+3", "'-2+3"],
    ["-1.50", "-1.50"],
    [-1e-7, "-1e-7"],
    [-(2 ** 60), "-1.152921504606847e+18"],
    ["a\t=1", '"a\t=1"'],
    ['"=1"', '"""=1"""'],
    ["\r=1", '"\'\r=1"'],
    [null, ""],
    [[1, 2], "[1,2]"],
  ];
  for (const [cell, text] of cases) assert.equal(toTsv([[cell, 0]]), `${text}\t0`);
});

test("a selection stays inside the table, and may take the header", () => {
  const last = { row: 99, column: 2 };
  assert.deepEqual(moved({ row: 95, column: 1 }, "PageDown", false, last, 10), { row: 99, column: 1 });
  assert.deepEqual(moved({ row: 5, column: 1 }, "Home", true, last, 10), { row: -1, column: 0 });
  assert.equal(moved(last, "x", false, last, 10), null);
  const selection = { anchor: { row: 0, column: 1 }, focus: { row: -1, column: 1 } };
  assert.deepEqual(
    selectedCells(
      selection,
      ["a", "b"],
      [
        [1, 2],
        [3, 4],
      ],
    ),
    [["b"], [2]],
  );
});
