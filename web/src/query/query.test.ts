import assert from "node:assert/strict";
import { test } from "node:test";
import { queryBody } from "./query.ts";

test("a MongoDB request is sent with every digit, and its own members win", () => {
  const members = '"collection": "c", "database": "own", "filter": {"n": 9007199254740993}';
  assert.equal(
    queryBody({ text: ` {${members}}\n`, database: "other" }, { max_rows: 5 }),
    `{${members},"max_rows":5}`,
  );
  assert.equal(queryBody({ text: "{ }", database: "d" }, {}), '{"database":"d"}');
  assert.throws(() => queryBody({ text: "{collection: c}", database: "" }, {}), /written in JSON/);
});
