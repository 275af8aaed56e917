"""Each engine's own client, asked for the same rows under the same stopwatch as the servers are."""

import os
import subprocess
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from pathlib import Path
from statistics import median

from servers.peers import mcp_clickhouse
from servers.server import TOOLS

from bench import items
from bench.contenders import login
from bench.engines import Source, Workbench
from bench.scenarios import Effort
from bench.session import Failure, Timed, stopwatch

Ask = Callable[[list[items.Span], float], list[Timed]]

CHDB = """import sys, chdb.session
session = chdb.session.Session(sys.argv[1])
for line in sys.stdin:
    sys.stdout.buffer.write(session.query(line, "TabSeparated").bytes())
    sys.stdout.flush()"""


def mysql(source: Source) -> list[str | Path]:
    account = [f"--{name}={value}" for name, value in login(source).items()]
    return [TOOLS / "servers/bin/mysql", "--no-defaults", *account, "--skip-column-names", "--unbuffered"]


def duckdb(source: Source) -> list[str | Path]:
    return ["duckdb", "-no-init", "-readonly", "-noheader", "-separator", "\t", "-list", source.url]


def chdb(source: Source) -> list[str | Path]:
    return [mcp_clickhouse().with_name("python"), "-c", CHDB, source.url.removeprefix("chdb://")]


@contextmanager
def piped(command: Callable[[Source], list[str | Path]], source: Source, size: int) -> Iterator[Ask]:
    pipe, path = subprocess.PIPE, {"PATH": os.environ["PATH"]}
    with subprocess.Popen(
        command(source), env=path, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
    ) as client:
        assert client.stdin and client.stdout
        ends = [client.stdin.fileno(), client.stdout.fileno()]
        yield lambda spans, seconds: stopwatch(
            ["stdio", *ends, size], [f"{span.sql()};\n".encode() for span in spans], seconds, ends
        )


@contextmanager
def clickhouse(source: Source, size: int) -> Iterator[Ask]:
    """A bare request, as ClickHouse's manual makes with curl, on a connection that is kept alive."""
    head = "POST /?database={database}&user={user}&password={password} HTTP/1.1\r\nHost: {host}\r\n"

    def request(span: items.Span) -> bytes:
        return f"{head.format(**login(source))}Content-Length: {len(span.sql())}\r\n\r\n{span.sql()}".encode()

    yield lambda spans, seconds: stopwatch(
        ["http", login(source)["port"], 1], list(map(request, spans)), seconds
    )


OWN_CLIENTS: dict[str, Callable[[Source, int], AbstractContextManager[Ask]]] = {
    "duckdb": partial(piped, duckdb),
    "mysql": partial(piped, mysql),
    "clickhouse": clickhouse,
    "chdb": partial(piped, chdb),
}


def round_trips(size: int, bench: Workbench, effort: Effort) -> Generator[float]:
    most, asked = min(2000, 200_000 // size), 0
    with OWN_CLIENTS[bench.name](bench.items("own client"), size) as ask:
        while True:
            spans = [items.span(asked + n, size) for n in range(most)]
            calls = ask(spans, effort.seconds if asked else 5 * effort.seconds)
            for span, call in zip(spans, calls, strict=False):
                if not span.answered_by(line.split("\t") for line in call.reply.decode().splitlines()):
                    raise Failure(f"wrong answer for ids {span.first} to {span.last}: {call.reply[:300]!r}")
            if asked:
                yield median(call.answered - call.sent for call in calls)
            asked += len(calls)
