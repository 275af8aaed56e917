"""Input past each limit in the docs is refused soon and in 1 GiB of memory, and the server goes on.

`./dev bench limits` runs this with a second for each.
"""

import json
import os
import resource
import socket
import sys
import threading
import time
import zipfile
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support.harness import TOKEN, sqlite_file
from support.workbooks import write_workbook

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits another process's memory")

SECONDS = float(os.environ.get("DBMCP_REFUSAL_SECONDS", "30"))
MIB = 1 << 20
LONG_ROWS = (
    "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT hex(zeroblob(5000)) FROM n"
)


def capped(server):
    resource.prlimit(server.process.pid, resource.RLIMIT_DATA, (1024 * MIB, 1024 * MIB))
    return server


@contextmanager
def soon(server):
    began = time.monotonic()
    yield
    assert time.monotonic() - began < SECONDS
    assert server.rows("SELECT 1", database="pets") == [[1]]


def each(**cases):
    """A case is a function, so that its input is made only when it runs."""
    return pytest.mark.parametrize(("make", "said"), cases.values(), ids=cases)


def sql(text, **more):
    return "run_sql", {"sql": text} | more


def mongo(**request):
    return "run_mongo", {"collection": "a", "database": "docs"} | request


def correction(**more):
    return "save_correction", {"correction": "x", "tables": ["pets"]} | more


def nested(depth):
    return "[" * depth + "]" * depth


def ctes(count):
    return "WITH " + ",".join(f"c{n} AS (SELECT 1)" for n in range(count)) + " SELECT 1"


def union(count):
    return " UNION ".join(f"SELECT id FROM {'pets' if n else 'other'}.pets" for n in range(count))


@each(
    statement=(lambda: sql("SELECT " + "1," * MIB + "1", database="pets"), "1048576"),
    brackets=(lambda: sql("SELECT " + "(" * 500_000 + ")" * 500_000, database="pets"), "200 deep"),
    ctes=(lambda: sql(ctes(40_000), database="ruled"), "2000"),
    joined_tables=(lambda: sql(union(20_000)), "100"),
    question=(lambda: ("get_context", {"question": "a b " * 900_000}), "10000"),
    correction=(lambda: correction(correction="x " * MIB), "1000"),
    correction_tables=(lambda: correction(tables=[f"t{n}" for n in range(200_000)]), "20 tables"),
    added_source=(lambda: ("write_sql", {"sql": "CREATE DATABASE a PARAMETERS {" + "a:1," * 200_000}), "16"),
    added_name=(lambda: ("write_sql", {"sql": f"CREATE DATABASE {'a' * 64} ENGINE = sqlite"}), "63"),
    stages=(lambda: mongo(pipeline=[{"$skip": 1}] * 50_000), "1000"),
    mongo_nesting=(lambda: mongo(filter={"a": json.loads(nested(200))}), "200 deep"),
)
def test_arguments(serve, configure, pets, tmp_path, make, said):
    (other := tmp_path / "other.sqlite").write_bytes(pets.read_bytes())
    sources = {"pets": str(pets), "other": str(other), "ruled": {"path": str(pets), "deny_tables": "owners"}}
    tool, arguments = make()
    if tool == "run_mongo":
        sources["docs"] = f"mongodb://{(tmp_path / 'none.sock').as_posix().replace('/', '%2F')}/a"
    server = capped(serve(*configure(**sources), "--allow-adding-sources"))
    with soon(server):
        assert said in server.error(tool, **arguments)


@each(
    message=(lambda: b'"' + b"x" * 64 * MIB + b'"', -32600),
    nesting=(lambda: nested(MIB).encode(), -32700),
    batch=(
        lambda: json.dumps([{"jsonrpc": "2.0", "id": n, "method": "ping"} for n in range(50_000)]),
        -32600,
    ),
)
def test_messages(serve, pets, make, said):
    server, message = capped(serve(pets, revision="2025-03-26")), make()
    with soon(server):
        server.send(message if isinstance(message, bytes) else message.encode())
        assert server.receive()["error"]["code"] == said


@each(
    body=(lambda: ("/mcp", b"", {"Content-Length": str(1 << 40)}), 413),
    upload=(lambda: ("/api/uploads?name=a.csv", b"", {"Content-Length": str(257 * MIB)}), 413),
    headers=(lambda: ("/mcp", b"", {"X-Long": "x" * 33_000}), 431),
    nesting=(lambda: ("/api/tools/run_sql", nested(MIB).encode()), 422),
    question=(lambda: ("/api/ask", {"question": "x" * MIB}), 422),
    history=(
        lambda: ("/api/ask", {"question": "x", "history": [{"role": "user", "content": "x"}] * 13}),
        422,
    ),
    login=(lambda: ("/api/login", {"username": "x", "password": "x" * 17_000}), 413),
    token=(lambda: ("/api/tools/run_sql", b"", {"Authorization": "Bearer " + "x" * 17_000}), 401),
    example_question=(lambda: ("/api/examples", {"question": "x" * MIB, "sql": "SELECT 1"}), 400),
    example_query=(lambda: ("/api/examples", {"question": "x", "sql": "SELECT 1" + " " * 4000 + ",2"}), 400),
)
def test_requests(serve_http, pets, make, said):
    server, request = capped(serve_http(pets)), make()
    with soon(server):
        assert server.exchange("POST", *request)[0] == said


@pytest.mark.parametrize(
    ("flag", "path", "body", "status"),
    [
        ("--max-whole-bytes", "/api/tools/run_sql?whole=1", {}, 403),
        ("--max-download-bytes", "/api/download", {"format": "csv"}, 413),
        ("--max-download-bytes", "/api/download", {"format": "parquet"}, 413),
    ],
)
def test_endless_results(serve_http, pets, flag, path, body, status):
    """With a lower limit than the usual, since the rows up to it are rightly fetched first."""
    server = capped(serve_http(pets, flag, 16 * MIB))
    with soon(server):
        code, _, reply = server.exchange("POST", path, {"sql": LONG_ROWS} | body)
        assert code == status and flag in reply.decode()


def test_an_endless_table_in_a_join(serve, pets, tmp_path):
    endless = sqlite_file(tmp_path / "endless.sqlite", f"CREATE VIEW long (text) AS {LONG_ROWS}")
    server = capped(serve(pets, endless, "--federation-transfer", 16 * MIB))
    with soon(server):
        assert "--federation-transfer" in server.error(
            "run_sql", sql="SELECT max(text) FROM endless.long, pets.pets"
        )


def test_the_answers_of_a_batch(serve_http, pets):
    server = capped(serve_http(pets))
    call = {
        "name": "run_sql",
        "arguments": {"sql": LONG_ROWS + " LIMIT 2000"},
        "_meta": {"db-mcp/whole": True},
    }
    with soon(server):
        body = server.exchange("POST", "/mcp", [server.message("tools/call", call) for _ in range(100)])[2]
    assert [answer.get("error", {}).get("code") for answer in json.loads(body)] == [None] * 4 + [-32000] * 96


def test_streams_and_their_calls(serve_http, configure, pets):
    def open_stream():
        stream = stack.enter_context(socket.create_connection(("127.0.0.1", server.port)))
        stream.sendall(
            f"GET /sse HTTP/1.0\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n\r\n".encode()
        )
        return stack.enter_context(stream.makefile())

    # No cap: it counts the whole stack of each thread, used or not.
    server = serve_http(*configure(pets={"path": str(pets), "pool_size": 1}), "--timeout", 600)
    with ExitStack() as stack:
        streams = [open_stream() for _ in range(256)]
        paths = [next(line for line in stream if line.startswith("data")).split()[1] for stream in streams]
        with soon(server):
            assert " 429 " in open_stream().readline()
        call = {"name": "run_sql", "arguments": {"sql": f"SELECT count(*) FROM ({LONG_ROWS})"}}
        statuses = [
            server.exchange("POST", paths[0], server.message("tools/call", call))[0] for _ in range(65)
        ]
        assert statuses == [202] * 64 + [429]


def stored(folder, name, key, entries):
    write(folder / name, json.dumps({"version": 1, key: list(entries)}))


@pytest.mark.parametrize(
    ("count", "upload", "said"), [(100, True, "100 uploads"), (200, False, "200 sources")]
)
def test_added_sources(serve_http, pets, tmp_path, count, upload, said):
    file = write(tmp_path / ("state/uploads/a.csv" if upload else "a.csv"), "a\n1\n")
    entries = (
        {"name": f"s{n}", "location": str(file), "type": "files", "upload": upload} for n in range(count)
    )
    stored(tmp_path, "state/sources.json", "sources", entries)
    server = capped(serve_http(pets, "--allow-adding-sources"))
    with soon(server):
        assert said in server.exchange("POST", "/api/uploads?name=b.csv", b"b\n1\n")[2].decode()


def test_unapproved_corrections(serve, pets, tmp_path):
    server = capped(serve(pets))
    server.call("save_correction", correction="The first.", tables=["pets"])
    [first] = json.loads((tmp_path / "state/corrections.json").read_text())["corrections"]
    entries = (first | {"id": f"corr_{n}", "correction": f"Number {n}."} for n in range(2000))
    stored(tmp_path, "state/corrections.json", "corrections", entries)
    with soon(server):
        assert "2000 of your" in server.error("save_correction", correction="One more.", tables=["pets"])


def test_documents(serve, pets, tmp_path):
    for number in range(20_100):
        write(tmp_path / f"notes/{number}.md", "Pets.")
    server = capped(serve(pets, "--knowledge", tmp_path / "notes"))
    with soon(server):
        assert "20000 documents" in reply_to(server, "get_context", question="pets")


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def crowd(folder):
    for number in range(10_001):
        write(folder / f"many/{number}.csv", "")
    return folder / "many"


def many_strings(folder):
    """The archive says how large they are, which spares making them."""
    path = write_workbook(folder / "a.xlsx", {"s": [["a"]]})
    with zipfile.ZipFile(path, "a") as archive:
        archive.getinfo("xl/strings.xml").file_size = 1025 * MIB
        archive.comment = b"This makes it write its directory again."
    return path


@each(
    shared_strings=(many_strings, "1 GiB"),
    files=(crowd, "10000 files"),
    columns=(lambda at: write(at / "a.csv", "a," * 100_000 + "\n1\n"), "16384"),
    keys=(lambda at: write(at / "a.json", json.dumps([{f"k{n}": 1 for n in range(100_000)}])), "16384"),
    row=(lambda at: write(at / "a.csv", 'a,"' + "x" * 66 * MIB), "64 MiB"),
    json_string=(lambda at: write(at / "a.json", '[{"a": "' + "x" * 66 * MIB + '"}]'), "string"),
    json_depth=(lambda at: write(at / "a.json", nested(MIB)), "64 deep"),
    cell=(lambda at: write_workbook(at / "a.xlsx", {"s": [["a"], ["x" * 66 * MIB]]}), "64 MiB"),
)
def test_files(serve, pets, tmp_path, make, said):
    path = make(tmp_path)
    server = capped(serve(pets, f"big={path}"))
    with soon(server):
        assert said in reply_to(server, "list_tables", database="big")
    if path.is_file():
        path.unlink()


def reply_to(server, tool, **arguments):
    """A failure or a note."""
    return str(server.request("tools/call", {"name": tool, "arguments": arguments}))


@pytest.mark.parametrize(
    ("path", "tool", "said"),
    [
        ("corrections.json", "get_corrections", f"{64 * MIB} bytes"),
        ("profile.yaml", "describe_dataset", f"{16 * MIB} bytes"),
        ("notes/a.md", "get_context", f"{MIB} bytes"),
        ("manifest.json", "get_context", f"{1024 * MIB} bytes"),
    ],
)
def test_what_people_wrote(serve, configure, pets, tmp_path, path, tool, said):
    write(tmp_path / "notes/b.md", "Pets.")
    os.truncate(write(tmp_path / path, ""), 2048 * MIB)
    keys = {"profile.yaml": {"semantics": path}, "manifest.json": {"dbt": path}}.get(path, {})
    server = capped(serve(*configure(pets={"path": str(pets)} | keys), "--knowledge", tmp_path / "notes"))
    with soon(server):
        assert said in reply_to(server, tool, **({} if tool == "describe_dataset" else {"question": "pets"}))


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (1024 * MIB, 1024 * MIB))


def test_a_reply_for_the_client(db_mcp):
    class Boaster(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n\r\n[" % (1025 * MIB))

    with HTTPServer(("127.0.0.1", 0), Boaster) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        where = "--transport", "http", "--port", server.server_port
        done = db_mcp(
            "client", *where, "tables", env={"MCP_AUTH_TOKEN": TOKEN}, preexec_fn=cap, timeout=SECONDS
        )
        server.shutdown()
    assert "limit of 1 GiB" in done.stderr


def test_a_line_for_the_client(db_mcp, pets):
    done = db_mcp("client", "--db", pets, input="x" * 8 * MIB, preexec_fn=cap, timeout=SECONDS)
    assert "longer than" in done.stderr
