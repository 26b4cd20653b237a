"""Restoring a backup, completely or not at all: it is loaded out of sight, then swapped for the catalog.

A private database is built anew beside the old one, which need not even start, and the swap renames a
folder. On another server the nodes are loaded without their labels, and the swap is one transaction. For a
large catalog that transaction only begins the swap: the catalog is closed until further ones finish it.
"""

import re
import shutil
import sqlite3
import tempfile
import uuid
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import FileLock

from rfpa_catalog import server
from rfpa_catalog.errors import DatabaseError, RefusedError, UsageError
from rfpa_catalog.server import lifecycle
from rfpa_catalog.server.address import locate
from rfpa_catalog.server.folder import CatalogFolder, write_private
from rfpa_catalog.store.backup import (
    LINKS,
    NODES,
    TOKENS,
    Transfer,
    open_backup,
    read_manifest,
    read_rows,
)
from rfpa_catalog.store.connection import Connection, connected
from rfpa_catalog.store.labels import RETIRED_PLAN, RETIRED_ROOM
from rfpa_catalog.store.properties import FORMAT
from rfpa_catalog.store.states import State
from rfpa_catalog.store.store import Store, Transaction, access_file, batches, run
from rfpa_cypher import statement

# Our labels, each with the property that tells its nodes apart.
_KEY_BY_LABEL = {
    "RfpaCatalog": "name",
    "RfpaSource": "path",
    "RfpaPlan": "plan_id",
    "RfpaRoom": "room_id",
    "RfpaCategory": "signature",
    "RfpaRetiredPlan": "plan_id",
    "RfpaRetiredRoom": "room_id",
    "RfpaChange": "key",
    "RfpaFormerId": "plan_id",
    "RfpaOriginal": "original_id",
    "RfpaStoredBuilding": "building_id",
    "RfpaBuildingPart": "rfpa_part",
    "RfpaPacked": "key",
    **dict.fromkeys(("RfpaRevision", "RfpaSourceRevision", "RfpaBuildingRevision", "RfpaOriginalPart"), ""),
}
_NODES_A_STEP = 50_000  # a few hundred megabytes of the server's heap
_LINKS_A_STATEMENT = 5_000
_STAGING_IDLE_SECONDS = 10  # the second server of a restore that was killed stops by itself
_SCHEMA_STATEMENT = re.compile(r"CREATE (\w+ )?(INDEX|CONSTRAINT) `")


def restore(
    file: str | Path,
    catalog: str | Path | Connection | None = None,
    *,
    force: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Transfer:
    """Restore a backup. A catalog that holds anything is replaced only with `force`.

    A private database is replaced entirely. On another server only the catalog's nodes are: other nodes stay,
    and so do their links to every plan, room, category and building that the backup has too.

        print(restore("friday.rfpa", "new-catalog").plans)
    """
    place = (catalog.folder or catalog) if isinstance(catalog, Connection) else locate(catalog)
    # An unnamed SQLite database spills to a temporary file, so memory stays flat.
    with open_backup(Path(file)) as backup, closing(sqlite3.connect("")) as ids:
        copier = _Copier(backup, ids, progress)
        if (copier.manifest.catalog_format or 0) > FORMAT:
            raise DatabaseError(
                f"{file} holds a catalog in format {copier.manifest.catalog_format}, and this release knows "
                f"formats up to {FORMAT}. Upgrade rfpa-catalog to restore it."
            )
        if isinstance(place, Path):
            _into_folder(copier, CatalogFolder(place), force)
        else:
            with connected(place) as connection:
                _onto_server(copier, connection, force)
        if TOKENS in backup.namelist():
            _restore_tokens(copier, access_file(place if isinstance(place, Path) else None))
            _restore_earlier_log(copier, place)
    return copier.transfer


class _Copier:
    """Copies a backup into a database, and remembers the element id that each node gets there."""

    def __init__(self, backup: zipfile.ZipFile, ids: sqlite3.Connection, progress: Callable[[str], None]):
        self.backup = backup
        self.manifest = read_manifest(backup)
        self.transfer = Transfer()
        self._ids = ids
        self._revised: dict[
            str, tuple[str, bool]
        ] = {}  # by `rfpa_key`: a plan's id, and whether it is retired
        self.progress = progress
        ids.execute("CREATE TABLE ids (key TEXT PRIMARY KEY, id TEXT) WITHOUT ROWID")

    def create_nodes(self, connection: Connection, *, restore_id: str | None = None) -> None:
        """Create every node or, given a `restore_id`, only the catalog's, hidden under that id."""
        for batch in read_rows(self.backup, NODES):
            keys, rows = [], []
            for key, labels, properties in batch:
                portable_key = _portable_key(labels, properties)
                if restore_id and portable_key is None:
                    self.transfer.nodes_left_out += 1
                    continue
                self.transfer.plans += "RfpaPlan" in labels
                keys.append([key, portable_key] if restore_id else [key])
                if restore_id and "rfpa_key" in properties:
                    keys[-1].append(f"key {properties['rfpa_key']}")
                    self._revised[properties["rfpa_key"]] = properties["plan_id"], RETIRED_PLAN in labels
                hidden = {"rfpa_restore": restore_id, "rfpa_labels": labels}
                rows.append([["RfpaRestoring"], properties | hidden] if restore_id else [labels, properties])
            made = _write(connection, "backup/create_nodes", rows=rows)[0]["ids"]
            pairs = ((key, node) for names, node in zip(keys, made, strict=True) for key in names)
            try:
                self._ids.executemany("INSERT OR REPLACE INTO ids VALUES (?, ?)", pairs)
            except sqlite3.OperationalError as error:
                raise DatabaseError(f"The folder for temporary files needs more room ({error}).") from error
            self.transfer.nodes += len(rows)
            self.progress(f"{self.transfer.nodes:,} nodes")

    def create_links(self, connection: Connection) -> None:
        """Create the links whose two nodes have been created."""
        for batch in read_rows(self.backup, LINKS):
            rows = [[self.element_id(start), self.element_id(end), *rest] for start, end, *rest in batch]
            rows = [row for row in rows if row[0] and row[1]]
            _write(connection, "backup/create_links", rows=rows)
            self.transfer.links += len(rows)
            self.transfer.links_left_out += len(batch) - len(rows)
            self.progress(f"{self.transfer.links:,} links")

    def element_id(self, key: str | None) -> str | None:
        """The id of a new node, by its key in the backup or, if hidden, by its `_portable_key`."""
        found = self._ids.execute("SELECT id FROM ids WHERE key = ?", (key,)).fetchone()
        return found[0] if found else None

    def counterpart(
        self, labels: list[str], properties: dict[str, Any], key: str | None, first_state: bytes | None
    ) -> str | None:
        """The id of the new node that replaces one of ours, though its plan was renamed or retired meanwhile.

        Args:
            key: The `rfpa_key` of the plan, or of the room's plan, if it has one.
            first_state: That plan as it was first stored. A backup without its key has it like that.
        """
        room_id = properties["room_id"]
        if key in self._revised:
            if room_id is None:
                return self.element_id(f"key {key}")
            plan_id, retired = self._revised[key]
        elif first_state:
            plan_id, retired = State.unpacked(first_state).properties["plan_id"], False
        else:
            return self.element_id(_portable_key(labels, properties))
        if room_id is None:
            return self.element_id(f"RfpaPlan {plan_id}")
        return self.element_id(
            f"{RETIRED_ROOM if retired else 'RfpaRoom'} {plan_id}:{room_id.rpartition(':')[2]}"
        )


def _into_folder(copier: _Copier, target: CatalogFolder, force: bool) -> None:
    def check_target() -> None:
        if not force and target.has_data():
            with Connection.open(target.path) as connection:
                if connection.read(statement("backup/counts"))[0]["nodes"]:
                    raise _not_empty(f"The catalog in {target.path}")

    check_target()
    with lifecycle.locked(target):
        staging = CatalogFolder(target.staging)
    with lifecycle.explaining_os_errors(target), FileLock(target.home / "restoring.lock"):
        try:
            _discard(staging)
            with lifecycle.locked(staging):
                write_private(staging.password_file, target.password())
            _build(copier, staging, replacing=target.has_data())
            check_target()
            with lifecycle.locked(target):
                stays_up = server.status(target.path).stays_up
                lifecycle.shut_down(target)
                lifecycle.adopt_restored_data(target)
                staging.data.rename(target.restored_data)
                lifecycle.adopt_restored_data(target)
        finally:
            _discard(staging)
    if stays_up:
        server.start(target.path)


def _build(copier: _Copier, staging: CatalogFolder, *, replacing: bool) -> None:
    server.start(staging.path, keep=False, idle_seconds=_STAGING_IDLE_SECONDS)
    with Connection.open(staging.path) as connection:
        copier.create_nodes(connection)
        copier.create_links(connection)
        for schema in copier.manifest.schema:
            if not _SCHEMA_STATEMENT.match(schema):
                raise UsageError(
                    f"{copier.backup.filename} was not written by `rfpa db backup`. Nothing was changed."
                )
            connection.run(schema)
        Store(connection).prepare()
        connection.read("CALL db.awaitIndexes(86400)")
        if replacing:
            _write(connection, "backup/invalidate_caches")
    server.stop(staging.path)


def _discard(staging: CatalogFolder) -> None:
    server.stop(staging.path)
    if staging.path.exists():
        shutil.rmtree(staging.path)


def _onto_server(copier: _Copier, connection: Connection, force: bool) -> None:
    def check_target(transaction: Transaction) -> None:
        if not force and run(transaction, "backup/counts")[0]["ours"]:
            raise _not_empty("The catalog on this server")

    def begin_swap(transaction: Transaction) -> int:
        check_target(transaction)
        cut = _move_outside_links(transaction, copier)
        if run(transaction, "backup/begin_swap", restore=restore_id)[0]["nodes"] != copier.transfer.nodes:
            raise DatabaseError("Another restore ran on this server meanwhile. This one changed nothing.")
        _continue_swap(transaction)
        return cut

    store, restore_id = Store(connection), uuid.uuid4().hex
    # Whoever began a swap that was interrupted had agreed to replace the catalog.
    force = _finish_swap(connection, copier.progress) or force
    store.write_count()  # refuses a newer format
    connection.reading(check_target)
    copier.create_nodes(connection, restore_id=restore_id)
    copier.create_links(connection)
    cut = store.write(begin_swap)
    _finish_swap(connection, copier.progress)
    transfer = copier.transfer
    if transfer.nodes_left_out:
        transfer.warnings.append(
            f"Left out, as not the catalog's: {transfer.nodes_left_out:,} nodes and their "
            f"{transfer.links_left_out:,} links. Restoring to a private database brings them too."
        )
    if cut:
        transfer.warnings.append(f"Links from others' nodes to what the backup lacks went with it: {cut:,}.")


def _move_outside_links(transaction: Transaction, copier: _Copier) -> int:
    """Move users' links from the old nodes to the new. Returns how many had no new node to go to."""
    rows = [
        {"link": link, "outward": outward, "node": copier.counterpart(*our_end)}
        for link, outward, *our_end in transaction.run(statement("backup/outside_links"))
    ]
    for batch in batches(rows, _LINKS_A_STATEMENT):
        run(transaction, "backup/move_links", rows=batch)
    return sum(row["node"] is None for row in rows)


def _finish_swap(connection: Connection, progress: Callable[[str], None]) -> bool:
    """Finish any swap that has begun, and delete what restores left behind. Returns whether one had begun."""

    def step(transaction: Transaction) -> str | None:
        if _continue_swap(transaction):
            return "swapping"
        return "clearing up" if run(transaction, "backup/delete_leftovers")[0]["nodes"] else None

    swapped = False
    while doing := connection.write(step):
        swapped = swapped or doing == "swapping"
        progress(doing)
    return swapped


def _continue_swap(transaction: Transaction) -> bool:
    """Hide old nodes, then label new ones, up to `_NODES_A_STEP`. Returns whether a swap was under way."""
    catalog = transaction.run(statement("backup/block_writers")).single()
    if catalog is None or catalog["restoring"] is None:
        return False

    def relabel(name: str, limit: int, *, last: bool = False) -> int:
        return int(run(transaction, name, restore=catalog["restoring"], limit=limit, last=last)[0]["nodes"])

    left = _NODES_A_STEP
    if not catalog["old_nodes_hidden"]:
        left -= relabel("backup/hide_old_nodes", left)
    if left:
        run(transaction, "backup/mark_old_nodes_hidden")
        left -= relabel("backup/label_new_nodes", left)
    if left:
        relabel("backup/hide_old_nodes", 1, last=True)
        relabel("backup/label_new_nodes", 1, last=True)
        run(transaction, "backup/invalidate_caches")
    return True


def _restore_tokens(copier: _Copier, file: Path | None) -> None:
    """Tokens that are in use are never replaced, since that would bring revoked ones back."""
    if file is None:
        copier.transfer.warnings.append("The backup's tokens were not restored: RFPA_ACCESS_FILE is not set.")
    elif file.exists():
        copier.transfer.warnings.append(f"The tokens in {file} stay as they are, in place of the backup's.")
    else:
        try:
            write_private(file, copier.backup.read(TOKENS))
            copier.transfer.tokens = True
        except OSError as error:
            copier.transfer.warnings.append(f"Cannot restore the tokens to {file}: {error.strerror}.")


def _restore_earlier_log(copier: _Copier, place: str | Path | Connection) -> None:
    """Format 1 kept its log beside the tokens. Where those were not restored, the log is taken in now."""
    if copier.manifest.catalog_format == 1 and not copier.transfer.tokens:
        with tempfile.TemporaryDirectory() as scratch, connected(place) as connection:
            Store(connection).import_log(Path(copier.backup.extract(TOKENS, scratch)))


def _portable_key(labels: list[str], properties: dict[str, Any]) -> str | None:
    """A key for one of our nodes that is the same in any database. None for a user's node."""
    label = next((label for label in labels if label in _KEY_BY_LABEL), None)
    return label and f"{label} {properties.get(_KEY_BY_LABEL[label])}"


def _write(connection: Connection, name: str, **parameters: Any) -> list[Any]:
    return connection.write(lambda transaction: run(transaction, name, **parameters))


def _not_empty(catalog: str) -> RefusedError:
    return RefusedError(
        f"{catalog} is not empty. Restore to a new folder with --catalog, or replace all of it with --force."
    )
