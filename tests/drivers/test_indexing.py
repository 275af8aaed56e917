"""The index reads every engine, through its guard and access rules."""

import json

from support.harness import indexed_values

DIGITS = "(" + " UNION ALL ".join(f"SELECT {digit} AS d" for digit in range(10)) + ")"
NUMBERS = f"SELECT a.d + b.d * 10 + c.d * 100 + e.d * 1000 + f.d * 10000 AS n FROM {DIGITS} a" + "".join(
    f" CROSS JOIN {DIGITS} {name}" for name in "bcef"
)
MANY_ROWS = {
    "sqlite": f"CREATE TABLE many_rows AS {NUMBERS};\n",
    "duckdb": f"CREATE TABLE many_rows AS {NUMBERS};\n",
    "files": f"CREATE TABLE many_rows AS {NUMBERS};\n",
    "postgresql": f"CREATE TABLE many_rows AS {NUMBERS};\nANALYZE many_rows;\n",
    "mysql": f"CREATE TABLE many_rows (n INT PRIMARY KEY) {NUMBERS};\nANALYZE TABLE many_rows;\n",
    "trino": f"CREATE TABLE many_rows AS {NUMBERS};\n",
    "mongodb": json.dumps([{"insert": "many_rows", "documents": [{}] * 90_000}] * 3),
} | dict.fromkeys(
    ["clickhouse", "chdb"],
    "CREATE TABLE many_rows ENGINE = MergeTree ORDER BY n AS SELECT number AS n FROM numbers(100000);\n",
)


def test_profiles_values_and_joins(server, scratch_database, configure, db_mcp, tmp_path):
    scratch_database.execute(MANY_ROWS[server.engine])
    rules = {"deny_tables": ["secrets"], "hidden_columns": ["owners.ssn"]}
    done = db_mcp("describe", *configure(db={"url": scratch_database.source, "dataset": "db", **rules}))
    assert done.returncode == 0, done.stderr
    profile = (tmp_path / "semantics/db.yaml").read_text()
    assert 'kind:  # 20% null; 3 distinct; "cat", ' in profile
    assert "pets:  # " in profile and "rows: 5\n" in profile and "2 distinct; 1 to 2" in profile
    assert "refers to owners" in profile or "refer to owners." in profile
    assert "rows sampled: " in profile.split("many_rows:")[1].splitlines()[0]
    assert "ssn" not in profile and "secrets" not in profile

    assert indexed_values(tmp_path) >= {"Rex", "bird", "north"}
    assert not any(b"canary" in file.read_bytes() for file in (tmp_path / "state/index").iterdir())
    audit = [json.loads(line) for line in (tmp_path / "state/audit.jsonl").read_text().splitlines()]
    assert {(entry["caller"], entry["outcome"]) for entry in audit} == {("index", "ok")}
