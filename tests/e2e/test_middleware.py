"""The operator's program between callers and tools."""

import json
import shutil
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from servers.server import ROOT, wait_until
from support.harness import ToolError

EXAMPLE = "--middleware", f"{sys.executable} {ROOT / 'examples/middleware.py'}"

# Does what the comment of a query says.
OBEDIENT = """
import json, os, sys, time
for line in sys.stdin:
    message = json.loads(line)
    order = message["arguments"].get("sql", "").partition("-- ")[2]
    answer = (eval(order) or {}).get(message["phase"], {}) if order else {}
    print(json.dumps({"id": message["id"]} | answer), flush=True)
"""


@pytest.fixture
def obedient(tmp_path):
    path = tmp_path / "my policy"
    path.write_text(f"#!{sys.executable}{OBEDIENT}")
    path.chmod(0o700)
    return "--middleware", path


def test_the_example_redacts_and_annotates_on_every_road(serve_http, pets):
    server = serve_http(pets, *EXAMPLE)
    sql = "SELECT 'a' || '@example.com' AS mail, 9007199254740993 AS n, 0.1 AS x"
    result = server.call("run_sql", sql=sql)
    assert result["rows"] == [["<email>", "9007199254740993", 0.1]]
    assert result["notes"] == ["Email addresses are masked."]
    assert "<email>" in server.error("run_sql", sql="SELECT [a@example.com] FROM pets")
    assert (
        json.loads(server.exchange("POST", "/api/tools/run_sql", {"sql": sql})[2])["rows"] == result["rows"]
    )
    download = server.exchange("POST", "/api/download", {"sql": sql, "format": "csv"})[2]
    assert download.splitlines()[1] == b"<email>,9007199254740993,0.1"

    with closing(sqlite3.connect(pets)) as database:
        database.execute("CREATE TABLE [b@example.com] (x)")
    assert b"<email>" in server.exchange("GET", "/api/schema")[2]
    completing = {
        "ref": {"type": "ref/prompt", "name": "sample_table"},
        "argument": {"name": "table_name", "value": ""},
    }
    assert "<email>" in server.request("completion/complete", completing)["result"]["completion"]["values"]


def test_the_example_refuses_and_picks_the_source(serve, configure, pets, tmp_path):
    replica = shutil.copy(pets, tmp_path / "replica.sqlite")
    settings = configure(
        live={"path": str(pets), "write": True, "drop": True}, replica={"path": str(replica)}
    )
    server = serve(*settings, *EXAMPLE, env={"QUERY_SOURCE": "replica"})
    assert "names its ticket" in server.error("write_sql", sql="DELETE FROM pets WHERE id = 1")
    assert server.call("write_sql", sql="DELETE FROM pets WHERE id = 1 -- ticket 7", database="live")[
        "affected_rows"
    ]
    assert server.rows("SELECT name FROM pets WHERE id = 1", database="live") == [["Rex"]]


def test_what_it_alters_still_passes_the_guard(serve, pets, obedient):
    server = serve(pets, *obedient)
    change = "SELECT 1 -- {'request': {'arguments': {'sql': '%s'}, 'notes': ['Changed.']}}"
    result = server.call("run_sql", sql=change % "SELECT 2")
    assert (result["rows"], result["notes"]) == ([[2]], ["Changed."])
    assert server.error("run_sql", sql=change % "DELETE FROM pets").startswith("Refused")
    assert "has run" in server.error("run_sql", sql="SELECT 1 -- {'result': {'refuse': 'No.'}}")


@pytest.mark.parametrize(
    ("order", "logged"),
    [
        ("os._exit(1)", "has ended"),
        ("time.sleep(600)", "did not answer"),
        ("print('debugging', flush=True)", "not a JSON object"),
        ("{'request': {'refused': 'No.'}}", "cannot have that `refused`"),
        ("{'request': {'refuse': True}}", "cannot have that `refuse`"),
    ],
)
def test_a_broken_middleware_refuses_calls_until_it_works_again(serve, pets, obedient, order, logged):
    server = serve(pets, *obedient, "--middleware-timeout", 2 if "sleep" in order else 60)
    assert "middleware is not working" in server.error("run_sql", sql=f"SELECT 'canary' -- {order}")
    wait_until(lambda: logged in server.stderr, "the reason in the log")

    def works():
        try:
            return server.rows("SELECT 1") == [[1]]
        except ToolError:
            return False

    wait_until(works, "the middleware to be started again")
    assert not any("canary" in line["statement"] for line in server.audit())


def test_callers_get_their_own_answers(serve_http, pets):
    server = serve_http(pets, *EXAMPLE)
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: server.rows(f"SELECT {n}")[0][0], range(100))) == list(range(100))


def test_it_must_start_and_a_found_file_cannot_name_it(db_mcp, pets, tmp_path):
    result = db_mcp("server", pets, env={"MCP_MIDDLEWARE_MODULE": "my_middleware"})
    assert (
        result.returncode == 1 and "my_middleware" in result.stderr and "python3 policy.py" in result.stderr
    )
    (tmp_path / ".env").write_text("MCP_MIDDLEWARE_MODULE=cat")
    assert "would start a program" in db_mcp("server", pets).stderr
