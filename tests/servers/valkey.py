"""A real Valkey that keeps nothing on disk, so that it always starts empty."""

import socket
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from servers.server import TOOLS, Daemon, NotInstalled, free_port, scratch_folder

BIN = TOOLS / "servers/bin"
PASSWORD = "valkey-password"


class Valkey(Daemon):
    def __init__(self, folder: Path, *more: str | Path) -> None:
        self.port = free_port()
        self.url = f"valkey://:{PASSWORD}@127.0.0.1:{self.port}/3"
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        super().__init__([BIN / "valkey-server", *options, *more], folder / "log", self.listens, cwd=folder)

    def listens(self) -> bool:
        with socket.create_connection(("127.0.0.1", self.port)):
            return True

    def ask(self, *words: str) -> str:
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-n", "3", "-a", PASSWORD, "--no-auth-warning"]
        return subprocess.check_output([BIN / "valkey-cli", *options, *words], text=True).strip()


@contextmanager
def start(*options: str | Path) -> Iterator[Valkey]:
    if not (BIN / "valkey-server").exists():
        raise NotInstalled("`./dev test` installs Valkey")
    with scratch_folder("valkey") as folder, Valkey(folder, *options) as server:
        yield server
