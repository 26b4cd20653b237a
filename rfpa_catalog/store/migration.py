"""From earlier formats to the present one, in the first write's transaction, so that a kill leaves either.

Format 2 adds history, and rewrites no plan. Format 1 kept a source for each copy of a file, and its log, of
changes over HTTP only, in the web server's SQLite file.

Format 3 adds buildings, which a plan gains when its file is next ingested, and measures, which it gains
then or by `categorize --refresh`. Where a firm has given its own field of a plan or a room one of their
names, such as `gia`, that field becomes `own_gia`; its label `SouthFacingBalcony`, `OwnSouthFacingBalcony`.
"""

from __future__ import annotations

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rfpa_catalog.errors import DatabaseError
from rfpa_catalog.store.labels import FACING_LABELS
from rfpa_catalog.store.properties import FORMAT, PLAN_MEASURES, POSITION, ROOM_MEASURES
from rfpa_cypher import statement

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

_ENTRIES_AT_ONCE = 1000
_NEW_NAMES = {"of_plans": sorted(POSITION | PLAN_MEASURES), "of_rooms": sorted(ROOM_MEASURES)}  # in format 3


def migrate(transaction: ManagedTransaction, stored_format: int, access_file: Path | None) -> None:
    """Bring a catalog to the present format. Once that is committed, call `drop_log`."""
    if stored_format < 2:
        transaction.run(statement("migration/one_source_a_file")).consume()
    copy_log(transaction, access_file)
    if stored_format < 3:
        transaction.run(statement("migration/rename_own_fields"), _NEW_NAMES).consume()
        transaction.run(statement("migration/rename_own_labels"), labels=[*FACING_LABELS.values()]).consume()
    transaction.run(statement("migration/set_format"), format=FORMAT).consume()


def has_log(access_file: Path | None) -> bool:
    """Whether a file still holds format 1's log."""
    if access_file is None or not access_file.is_file():
        return False
    with _opened(access_file) as database:
        return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'changes'").fetchone())


def copy_log(transaction: ManagedTransaction, access_file: Path | None) -> None:
    """Number and store those entries of format 1's log that the catalog does not have yet."""
    if access_file and has_log(access_file):
        with _opened(access_file) as database:
            rows = database.execute("SELECT rowid, * FROM changes ORDER BY rowid")
            while batch := rows.fetchmany(_ENTRIES_AT_ONCE):
                transaction.run(statement("history/import_log"), entries=list(map(_entry, batch))).consume()


def drop_log(access_file: Path | None) -> None:
    """Delete format 1's log, which would otherwise keep the details of plans that are removed later."""
    if access_file and has_log(access_file):
        with _opened(access_file) as database:
            database.executescript("PRAGMA secure_delete = ON; DROP TABLE IF EXISTS changes")


def _entry(row: tuple[Any, ...]) -> dict[str, Any]:
    _, at, by, action, project, detail_text, ids_text = row
    detail, ids = json.loads(detail_text), json.loads(ids_text)
    if "rooms" in detail:  # one request could name the rooms of several projects
        own = set(ids)
        detail["rooms"] = {
            room: room_type
            for room, room_type in detail["rooms"].items()
            if (plan_id := room.rpartition(":")[0]) in own or "/" not in plan_id
        }
    change_id = "c" + hashlib.sha256(repr(row).encode()).hexdigest()[:15]
    return {
        **{"key": f"{change_id} {project}", "id": change_id, "at": at, "by": by, "imported": True},
        **{"action": "ingest" if action == "upload" else action, "detail": json.dumps(detail)},
        **{"project": project, "plans": len(ids), "plan_ids": ids},
        "files": [f"{project}/{name}" for name in detail.get("files", ())],
    }


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(file, timeout=30)) as database:
            yield database
    except sqlite3.Error as error:
        raise DatabaseError(f"Cannot take the change log from {file}: {error}.") from error
