"""Whatever stops a write, every stored file still opens, holds what was acknowledged, and takes more."""

import json
import random
import resource
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import closing, suppress
from functools import partial
from http.client import HTTPException

import duckdb
import pytest
from servers.server import wait_until
from support import embeddings_server, harness, sign_in
from support.model_server import query

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits another process's files")

FILLER = "of many words " * 30


class Store:
    """`write(n)` is true if the program acknowledged it, and `holds(n)` asks an undisturbed one."""

    sizes = [0, 300, 1500]
    """At which a file may stop growing."""

    def __init__(self, request):
        self.request, self.folder = request, request.getfixturevalue("tmp_path")
        self.pets = request.getfixturevalue("pets")
        self.env = {}


class Served(Store):
    """Is written by a server."""

    def start(self):
        # Else the audit log would be the first file to pass any size.
        (self.folder / "state/audit.jsonl").unlink(missing_ok=True)
        return self.serve()

    def serve(self):
        settings = sign_in.team(self.folder, users={"ana": {"password": "${ANA}", "role": "analyst"}})
        self.server = self.request.getfixturevalue("serve_http")(
            *settings, "--allow-adding-sources", env=self.env | {"ANA": "secret"}
        )
        return self.server.process

    def finish(self):
        self.server.close()

    def send(self, path, body, **headers):
        return self.server.exchange("POST", path, body, headers)[0] == 200

    def listing(self, path):
        status, _, body = self.server.exchange("GET", path)
        assert status == 200, body
        return body.decode()


class Corrections(Served):
    def write(self, n):
        return self.send("/api/tools/save_correction", {"correction": f"n{n}. {FILLER}", "tables": ["pets"]})

    def holds(self, n):
        return f"n{n}." in self.listing("/api/corrections")


class Examples(Served):
    def write(self, n):
        return self.send("/api/examples", {"question": f"n{n}? {FILLER}", "sql": "SELECT id FROM pets"})

    def holds(self, n):
        return f"n{n}?" in self.listing("/api/examples")


class AddedSources(Served):
    def write(self, n):
        path = self.folder / f"n{n}.db"
        path.write_bytes(self.pets.read_bytes())
        parameters = json.dumps({"db_file": str(path)})
        statement = f"CREATE DATABASE n{n} WITH ENGINE = 'sqlite', PARAMETERS = {parameters}"
        return self.send("/api/tools/write_sql", {"sql": statement})

    def holds(self, n):
        return self.server.rows("SELECT count(*) > 0 FROM pets", database=f"n{n}") == [[1]]


class Uploads(Served):
    sizes = [0, 3000]

    def write(self, n):
        return self.send(f"/api/uploads?name=n{n}.csv", b"a\n" + b"1\n" * 2000)

    def holds(self, n):
        """And no half of a file is a source."""
        names = {d["name"] for d in self.server.call("list_databases")["databases"]} - {"pets"}
        counts = [self.server.rows(f"SELECT count(*) FROM {name}", database=name) for name in names]
        return f"n{n}" in names and counts == [[[2000]]] * len(names)


class Revocations(Served):
    sizes = [0]

    def serve(self):
        process = super().serve()
        self.token = sign_in.log_in(self.server, "ana", "secret")
        return process

    def write(self, n):
        self.env[f"TOKEN_{n}"] = self.token
        return self.send("/api/logout", b"", Authorization=f"Bearer {self.token}")

    def holds(self, n):
        tokens = self.env[f"TOKEN_{n}"], self.token
        return [sign_in.status(self.server, token) for token in tokens] == [401, 200]


class Popularity(Served):
    """Counts are stored on exit, and nothing acknowledges them."""

    def write(self, n):
        self.server.rows(f"SELECT id AS n{n}_, name AS {'x' * 400} FROM pets")
        self.server.close()
        return self.holds(n)

    def holds(self, n):
        return any(f"n{n}_" in path.read_text() for path in self.folder.glob("state/popularity/*.json"))


class AuditLog(Served):
    start = Served.serve

    def write(self, n):
        self.server.rows(f"SELECT 'n{n}.' /* {FILLER} */")
        return self.holds(n)

    def holds(self, n):
        lines = (self.folder / "state/audit.jsonl").read_text().split("\n")[:-1]
        return any(f"n{n}." in json.loads(line)["statement"] for line in lines if line.endswith("}"))


class Vectors(Served):
    sizes = [0, 5000, 13_000, 20_000]

    def __init__(self, request):
        super().__init__(request)
        patch = request.getfixturevalue("monkeypatch")
        patch.setattr(embeddings_server, "model", lambda: None)
        patch.setattr(embeddings_server, "embed", lambda text: [1.0] * 2000)
        self.endpoint = embeddings_server.EmbeddingsServer()
        self.endpoint.handle_error = lambda *_: None
        request.addfinalizer(self.endpoint.close)
        (self.folder / "notes").mkdir()
        self.env = self.endpoint.env | {"MCP_KNOWLEDGE": self.folder / "notes"}

    def write(self, n):
        (self.folder / f"notes/{n}.md").write_text(f"# Note\nFerret n{n}.\n")
        self.server.call("get_context", question="ferret")
        return False

    def holds(self, n):
        """What is missing is fetched again, and so comes to be stored."""

        def complete():
            self.server.call("get_context", question="ferret")
            [path] = self.folder.glob("state/embeddings-*.sqlite")
            return rows_of(path, "SELECT count(*) FROM vectors")[0][0] >= len(
                list(self.folder.glob("notes/*"))
            )

        return wait_until(complete, "the vectors")


class Command(Store):
    """Is written by a command, which starts only when its input ends, so that a limit comes first."""

    def start(self):
        self.process = subprocess.Popen(
            ["sh", "-c", 'read -r words; exec "$0" $words', harness.PROGRAM],
            cwd=self.folder,
            env=harness.clean_environment(self.folder, **self.env),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return self.process

    def run(self, words):
        self.process.communicate(words, harness.PATIENCE)
        return self.process.returncode == 0

    def finish(self):
        if self.process.returncode is None:
            self.run("--version")


class Index(Command):
    sizes = [0, 5000, 40_000, 100_000]

    def write(self, n):
        values = f"SELECT 'n{n} ' || (value * 7919) FROM json_each('{list(range(800))}')"
        rows_of(self.pets, f"CREATE TABLE t{n} AS {values}")
        return self.run("index pets.sqlite")

    def holds(self, n):
        return f"n{n} 7919" in harness.indexed_values(self.folder)


class EvalResults(Command):
    def __init__(self, request):
        super().__init__(request)
        self.model = request.getfixturevalue("model")

    def start(self):
        server = self.model("chat", query("SELECT id FROM pets"), "Done.")
        server.handle_error = lambda *_: None
        self.env = server.env
        (self.folder / "state/audit.jsonl").unlink(missing_ok=True)
        return super().start()

    def write(self, n):
        (self.folder / "q.jsonl").write_text(json.dumps({"question": f"n{n}?", "sql": "SELECT id FROM pets"}))
        self.last = n
        return self.run("eval pets.sqlite --questions q.jsonl --config baseline --restart")

    def holds(self, n):
        """Each run replaces the last."""
        [result] = json.loads((self.folder / "eval/results/baseline.json").read_text())["results"]
        return n <= int(result["question"][1:-1]) <= self.last


class SqliteImport(Command):
    sizes = [0, 5000, 30_000, 60_000]
    target = "shop.sqlite"

    def write(self, n):
        (self.folder / "t.csv").write_text("n,i\n" + "".join(f"{n},{i}\n" for i in range(3000)))
        return self.run(f"import t.csv --into {self.target}")

    def holds(self, n):
        counts = dict(rows_of(self.folder / self.target, "SELECT n, count(*) FROM t GROUP BY n"))
        return n in counts and set(counts.values()) == {3000}


class DuckdbImport(SqliteImport):
    sizes = [0, 5000, 30_000, 300_000]
    target = "shop.duckdb"


def rows_of(path, statement):
    connect = (
        duckdb.connect if path.suffix == ".duckdb" else partial(sqlite3.connect, timeout=harness.PATIENCE)
    )
    with closing(connect(path)) as connection:
        return connection.execute(statement).fetchall()


def check_files(folder):
    for path in folder.rglob("[!.]*.json"):
        json.loads(path.read_text())
    for path in folder.rglob("*.sqlite"):
        assert rows_of(path, "PRAGMA integrity_check") == [("ok",)], path
    for path in folder.rglob("*.duckdb"):
        rows_of(path, "SHOW TABLES")


def attempt(store, n, limit=None, kill_after=None):
    """Whether the write was acknowledged, and how long it took."""
    process = store.start()
    if limit is not None:
        resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
        resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (limit, limit))
    killer = threading.Timer(kill_after or harness.PATIENCE, process.kill)
    killer.start()
    began, acknowledged = time.monotonic(), False
    with suppress(OSError, HTTPException):
        acknowledged = store.write(n)
    took = time.monotonic() - began
    killer.cancel()
    store.finish()
    check_files(store.folder)
    return acknowledged, took


STORES = [Corrections, Examples, AddedSources, Uploads, Revocations, Popularity, AuditLog, Vectors]
STORES += [Index, EvalResults, SqliteImport, DuckdbImport]


@pytest.mark.parametrize("kind", STORES)
def test_a_full_disk_or_a_kill_loses_nothing(kind, request, monkeypatch):
    """At a limit on the size of files, a process is killed in mid-write; or, if it ignores the signal as
    Python does, its write fails as on a full disk. Then comes SIGKILL, at any moment."""
    store, popen, kept, count = kind(request), subprocess.Popen, [], 0

    def step(**fault):
        nonlocal count
        acknowledged, took = attempt(store, count := count + 1, **fault)
        kept.extend([count] * (acknowledged or not fault))
        return took

    for _ in ("with no file yet", "with one"):
        for size in store.sizes:
            for deadly in (False, True):
                monkeypatch.setattr(subprocess, "Popen", partial(popen, restore_signals=deadly))
                step(limit=size)
        took = step()
    for share in random.Random(1).sample(range(30, 100), 3):
        step(kill_after=took * share / 100)
    step()
    store.start()
    assert [n for n in kept if not store.holds(n)] == []
    store.finish()


def test_a_full_disk_leaves_whole_lines_in_the_audit_log(serve, pets, monkeypatch):
    monkeypatch.setattr(subprocess, "Popen", partial(subprocess.Popen, restore_signals=False))
    server = serve(pets)
    for number, room in enumerate([300, 300, resource.RLIM_INFINITY]):
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
        assert server.rows(f"SELECT {number} /* {'x' * 50} */") == [[number]]
    server.close()
    assert [line["statement"][:8] for line in server.audit()] == ["SELECT 0", "SELECT 2"]
    assert "audit log is not being written" in server.stderr


def test_a_line_that_a_killed_process_left_unfinished_costs_no_other(serve, pets, tmp_path):
    (tmp_path / "state").mkdir()
    (log := tmp_path / "state/audit.jsonl").write_text('{"version":1,"ti')
    serve(pets).rows("SELECT 1")
    assert json.loads(log.read_text().splitlines()[-1])["statement"] == "SELECT 1"
