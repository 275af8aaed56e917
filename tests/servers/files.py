"""Folders of CSV, JSON Lines and Parquet files, exported from a DuckDB database."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from servers.duckdb import DuckdbDatabase, DuckdbServer
from servers.server import Database, Server, scratch_folder

EXTENSIONS = {"pets": "csv", "owners": "tsv", "OrderLine": "csv", "many_rows": "csv", "pet_names": "jsonl"}


class Folder(Database):
    def __init__(self, path: Path) -> None:
        path.mkdir()
        self.path = path
        self.origin = DuckdbDatabase(path.with_suffix(".duckdb"))
        self.source = str(path)

    def execute(self, script: str) -> list[tuple[Any, ...]]:
        rows = self.origin.execute(script)
        for file in self.path.iterdir():
            file.unlink()
        for (name,) in self.origin.execute("SHOW TABLES"):
            self.origin.execute(
                f"COPY (FROM \"{name}\") TO '{self.path / name}.{EXTENSIONS.get(name, 'parquet')}'"
            )
        return rows

    def fingerprint(self) -> object:
        return {file.name: file.read_bytes() for file in self.path.iterdir()}


class FilesServer(DuckdbServer):
    engine = "files"

    def create(self, name: str, script: str = "") -> Database:
        folder = Folder(self.data / name)
        folder.execute(script)
        return folder


@contextmanager
def start() -> Iterator[Server]:
    with scratch_folder("files") as folder:
        yield FilesServer(folder)
