import assert from "node:assert/strict";
import { test } from "node:test";
import type { Source } from "../api/types.ts";
import { loosened, placed, queryBody, sourceOf } from "./query.ts";

test("a MongoDB request is sent with every digit, and its own members win", () => {
  const members = '"collection": "c", "database": "own", "filter": {"n": 9007199254740993}';
  assert.equal(
    queryBody({ text: ` {${members}}\n`, database: "other" }, { max_rows: 5 }),
    `{${members},"max_rows":5}`,
  );
  assert.equal(queryBody({ text: "{ }", database: "d" }, {}), '{"database":"d"}');
  assert.throws(() => queryBody({ text: "{collection: c}", database: "" }, {}), /written in JSON/);
});

test("a query's source is told from its tables only where they leave no doubt", () => {
  const source = (name: string, ...tables: string[]) =>
    ({ name, health: "ok", tables: tables.map((table) => ({ name: table })) }) as Source;
  const sources = [source("a", "pets", "owners"), source("b", "main.Toys", "owners")];
  const query = (text: string, database = "") => ({ text, database });
  const told = ["FROM toys", "FROM owners", "FROM a.pets, b.toys"].map((text) =>
    sourceOf(query(text), sources),
  );
  assert.deepEqual(told, ["b", "", "a, b"]);
  assert.equal(loosened(query("FROM pets", "a"), sources).database, "");
  assert.equal(loosened(query("FROM owners", "a"), sources).database, "a");
  assert.equal(placed(query("SELECT 1"), sources).database, "a");
  assert.equal(placed(query("SELECT 1 FROM typo"), sources).database, "");
});
