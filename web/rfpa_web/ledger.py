"""The SQLite file that holds what must stay out of the graph: tokens, uploads and the change log."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from pathlib import Path

from platformdirs import user_data_path

from rfpa_catalog.errors import DatabaseError
from rfpa_catalog.server.folder import restrict_to_owner
from rfpa_catalog.store.backup import access_file

_SCHEMA = """
CREATE TABLE IF NOT EXISTS tokens (
    digest TEXT PRIMARY KEY, name TEXT NOT NULL, role TEXT NOT NULL, projects TEXT, created TEXT NOT NULL,
    revoked TEXT
);
CREATE UNIQUE INDEX IF NOT EXISTS token_names ON tokens (name) WHERE revoked IS NULL;
CREATE TABLE IF NOT EXISTS sessions (digest TEXT PRIMARY KEY, token TEXT NOT NULL, expires REAL NOT NULL);
CREATE TABLE IF NOT EXISTS changes (
    at TEXT NOT NULL, user TEXT NOT NULL, action TEXT NOT NULL, project TEXT NOT NULL, detail TEXT NOT NULL,
    plan_ids TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS uploads (
    id TEXT PRIMARY KEY, project TEXT NOT NULL, state TEXT NOT NULL, folder TEXT NOT NULL, job TEXT NOT NULL
);
"""


class Ledger:
    """The file, made if need be so that only its owner can read it. Threads and processes may share it."""

    def __init__(self, file: Path) -> None:
        self.file = file
        self._uri = f"{file.resolve().as_uri()}?mode=rw"  # SQLite itself would make a file that all can read
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.touch(mode=0o600)
        restrict_to_owner(file)
        with self.transaction() as ledger:
            ledger.executescript(_SCHEMA)

    @classmethod
    def beside(cls, place: Path | str, database: str | None = None) -> "Ledger":
        """That of the private database in a folder, or of a database at an address."""
        file = access_file(place if isinstance(place, Path) else None)
        if file is None:
            database = database or os.environ.get("NEO4J_DATABASE") or "neo4j"
            server = str(place).partition("://")[2].rstrip("/").lower().removesuffix(":7687")
            name = hashlib.sha256(f"{server} {database}".encode()).hexdigest()[:16]
            file = user_data_path("rfpa-catalog", appauthor=False) / "access" / f"{name}.sqlite"
        return cls(file)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """A connection whose work is committed at the end of the block."""
        try:
            with closing(sqlite3.connect(self._uri, timeout=30, uri=True)) as connection, connection:
                yield connection
        except sqlite3.Error as error:
            raise DatabaseError(f"Cannot use {self.file}: {error}.") from error


def now() -> str:
    """The time, as the ledger writes it."""
    return datetime.now(UTC).isoformat(timespec="seconds")
