"""What the tests and benchmarks need of a real engine. Each module's `start()` yields one."""

import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[2]
TOOLS = Path(os.environ.get("DBMCP_TOOLS", ROOT / ".dev"))


class NotInstalled(Exception):
    """An optional server is missing; the text says how to get it."""


class Database:
    """A scratch database, reached with the engine's own client and a privileged account."""

    source: str
    """What db-mcp is given to reach it, with the same privileged account."""

    def execute(self, script: str) -> list[tuple[Any, ...]]:
        """Runs and commits statements, each ending in `;` and a line break. Returns the last one's rows."""
        raise NotImplementedError

    def fingerprint(self) -> object:
        """Differs after any change to the data, the schema, or the accounts and settings of the server."""
        raise NotImplementedError

    def running(self, marker: str) -> int | None:
        """How many running statements of other clients contain `marker`; None if the engine is embedded."""
        return None


class Server:
    engine: str
    """As db-mcp names it."""

    folder: Path
    """A scratch folder that the engine may read and write, to prove that a query through db-mcp does not."""

    slow_query: str
    """Keeps the engine busy for minutes. `{marker}` stands for a word by which to recognise it."""

    many_rows_query: str
    """Would return ten million rows."""

    def create(self, name: str, script: str = "") -> Database:
        raise NotImplementedError

    def restart(self) -> None:
        """Stops the server and starts it on the same port and data. An embedded engine has nothing to do."""


def statements(script: str) -> list[str]:
    return [text.strip() for text in (script.strip() + "\n").split(";\n") if text.strip()]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_until[T](condition: Callable[[], T], what: str, seconds: float = 60) -> T:
    """Polls until `condition` returns something true. An exception counts as not yet."""
    deadline = time.monotonic() + seconds
    failure: Exception | None = None
    while time.monotonic() < deadline:
        try:
            if result := condition():
                return result
        except Exception as error:
            failure = error
        time.sleep(0.02)
    raise TimeoutError(f"gave up waiting for {what}") from failure


@contextmanager
def scratch_folder(engine: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=f"db-mcp-{engine}-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()


class Daemon:
    """A server's process, which can be stopped and started again. Its output goes to `log`."""

    def __init__(
        self, command: Sequence[str | Path], log: Path, ready: Callable[[], object], **options: Any
    ) -> None:
        self.command, self.log, self.ready, self.options = command, log, ready, options

    def __enter__(self) -> Self:
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                self.command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options
            )
        try:
            wait_until(lambda: self.process.poll() is not None or self.ready(), str(self.command[0]), 300)
            if self.process.poll() is not None:
                raise RuntimeError(f"{self.command[0]} stopped:\n{self.log.read_text()[-3000:]}")
        except BaseException:
            self.process.kill()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def stop(self, signal: int = 15) -> None:
        self.process.send_signal(signal)
        try:
            self.process.wait(20)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def restart(self, signal: int = 15) -> None:
        self.stop(signal)
        self.__enter__()
