"""Bringing a backup into a database, whole or not at all.

The backup is first loaded where no one sees it, and one step then puts it in the catalog's place. A private
database is built anew beside the old one, which need not even start, and the step renames a folder. On
another server the nodes are loaded without their labels, and the step is one transaction. For a large
catalog that transaction only begins the swap: the catalog is closed until further ones have finished it.
"""

import re
import shutil
import sqlite3
import uuid
import zipfile
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

from filelock import FileLock
from neo4j import ManagedTransaction

from rfpa_catalog import server
from rfpa_catalog.errors import DatabaseError, RefusedError, UsageError
from rfpa_catalog.server import lifecycle
from rfpa_catalog.server.address import locate
from rfpa_catalog.server.folder import CatalogFolder, write_private
from rfpa_catalog.store import archive
from rfpa_catalog.store.backup import Transfer, access_file
from rfpa_catalog.store.connection import Connection
from rfpa_catalog.store.properties import FORMAT
from rfpa_catalog.store.store import Store, batches, run
from rfpa_cypher import statement

# Our labels, each with the property that tells its nodes apart.
_IDENTITY = {
    "RfpaCatalog": "name",
    "RfpaSource": "path",
    "RfpaPlan": "plan_id",
    "RfpaRoom": "room_id",
    "RfpaCategory": "signature",
}
_NODES_A_STEP = 50_000  # a few hundred megabytes of the server's heap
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

    A private database becomes all that the backup holds. Another server gets only the catalog's nodes; the
    rest of it stays, and so do its links to every plan, room and category that the backup has too.
    """
    place = (catalog.folder or catalog) if isinstance(catalog, Connection) else locate(catalog)
    # An unnamed SQLite database spills to a temporary file, so memory stays flat.
    with archive.open_backup(Path(file)) as backup, closing(sqlite3.connect("")) as ids:
        load = _Load(backup, ids, progress)
        if (load.manifest.catalog_format or 0) > FORMAT:
            raise DatabaseError(
                f"{file} holds a catalog in format {load.manifest.catalog_format}, and this release knows "
                f"formats up to {FORMAT}. Upgrade rfpa-catalog to restore it."
            )
        if isinstance(place, Path):
            _into_folder(load, CatalogFolder(place), force)
        elif isinstance(place, Connection):
            _onto_server(load, place, force)
        else:
            with Connection.open(place) as connection:
                _onto_server(load, connection, force)
        if archive.TOKENS in backup.namelist():
            _restore_tokens(load, access_file(place if isinstance(place, Path) else None))
    return load.transfer


class _Load:
    """One backup on its way into a database, with the id that each of its nodes has been given there."""

    def __init__(self, backup: zipfile.ZipFile, ids: sqlite3.Connection, progress: Callable[[str], None]):
        self.backup = backup
        self.manifest = archive.read_manifest(backup)
        self.transfer = Transfer()
        self._ids = ids
        self.progress = progress
        ids.execute("CREATE TABLE ids (key TEXT PRIMARY KEY, id TEXT) WITHOUT ROWID")

    def nodes(self, connection: Connection, *, hidden_by: str | None = None) -> None:
        """Make all the nodes, or only ours, out of sight and marked with `hidden_by`."""
        for batch in archive.read_rows(self.backup, archive.NODES):
            keys, rows = [], []
            for key, labels, properties in batch:
                identity = _identity(labels, properties)
                if hidden_by and identity is None:
                    self.transfer.nodes_left_out += 1
                    continue
                self.transfer.plans += "RfpaPlan" in labels
                if hidden_by:
                    keys.append([key, identity])
                    rows.append(
                        [["RfpaRestoring"], properties | {"rfpa_restore": hidden_by, "rfpa_labels": labels}]
                    )
                else:
                    keys.append([key])
                    rows.append([labels, properties])
            made = _write(connection, "backup/create_nodes", rows=rows)[0]["ids"]
            pairs = ((key, node) for names, node in zip(keys, made, strict=True) for key in names)
            try:
                self._ids.executemany("INSERT OR REPLACE INTO ids VALUES (?, ?)", pairs)
            except sqlite3.OperationalError as error:
                raise DatabaseError(f"The folder for temporary files needs more room ({error}).") from error
            self.transfer.nodes += len(rows)
            self.progress(f"{self.transfer.nodes:,} nodes")

    def links(self, connection: Connection) -> None:
        """Make the links whose two nodes have been made."""
        for batch in archive.read_rows(self.backup, archive.LINKS):
            rows = [
                [self.node(start), self.node(end), kind, properties] for start, end, kind, properties in batch
            ]
            rows = [row for row in rows if row[0] and row[1]]
            _write(connection, "backup/create_links", rows=rows)
            self.transfer.links += len(rows)
            self.transfer.links_left_out += len(batch) - len(rows)
            self.progress(f"{self.transfer.links:,} links")

    def node(self, key: str | None) -> str | None:
        """The id of the node made for a key of the backup or, if it is hidden, for an identity."""
        found = self._ids.execute("SELECT id FROM ids WHERE key = ?", (key,)).fetchone()
        return found[0] if found else None


def _into_folder(load: _Load, target: CatalogFolder, force: bool) -> None:
    def check_target() -> None:
        if not force and target.has_data():
            with Connection.open(target.path) as connection:
                if connection.read(statement("backup/census"))[0]["nodes"]:
                    raise _not_empty(f"The catalog in {target.path}")

    check_target()
    with lifecycle.locked(target):
        staging = CatalogFolder(target.staging)
    with lifecycle.reporting(target), FileLock(target.home / "restoring.lock"):
        try:
            _discard(staging)
            with lifecycle.locked(staging):
                write_private(staging.password_file, target.password())
            _build(load, staging, outdate=target.has_data())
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


def _build(load: _Load, staging: CatalogFolder, *, outdate: bool) -> None:
    server.start(staging.path, keep=False, idle_seconds=_STAGING_IDLE_SECONDS)
    with Connection.open(staging.path) as connection:
        load.nodes(connection)
        load.links(connection)
        for schema in load.manifest.schema:
            if not _SCHEMA_STATEMENT.match(schema):
                raise UsageError(
                    f"{load.backup.filename} was not written by `rfpa db backup`. Nothing was changed."
                )
            connection.run(schema)
        Store(connection).prepare()
        connection.read("CALL db.awaitIndexes(86400)")
        if outdate:
            _write(connection, "backup/outdate")
    server.stop(staging.path)


def _discard(staging: CatalogFolder) -> None:
    server.stop(staging.path)
    if staging.path.exists():
        shutil.rmtree(staging.path)


def _onto_server(load: _Load, connection: Connection, force: bool) -> None:
    def check_target(transaction: ManagedTransaction) -> None:
        if not force and run(transaction, "backup/census")[0]["ours"]:
            raise _not_empty("The catalog on this server")

    def begin_swap(transaction: ManagedTransaction) -> int:
        check_target(transaction)
        cut = _move_outside_links(transaction, load)
        if run(transaction, "backup/begin_swap", restore=mark)[0]["nodes"] != load.transfer.nodes:
            raise DatabaseError("Another restore ran on this server meanwhile. This one changed nothing.")
        _swap_some(transaction)
        return cut

    store, mark = Store(connection), uuid.uuid4().hex
    # Whoever began a swap that was interrupted had agreed to replace the catalog.
    force = _settle(connection, load.progress) or force
    store.revision()  # refuses a newer format
    connection.reading(check_target)
    load.nodes(connection, hidden_by=mark)
    load.links(connection)
    cut = store.write(begin_swap)
    _settle(connection, load.progress)
    transfer = load.transfer
    if transfer.nodes_left_out:
        transfer.warnings.append(
            f"Left out, as not the catalog's: {transfer.nodes_left_out:,} nodes and their "
            f"{transfer.links_left_out:,} links. Restoring to a private database brings them too."
        )
    if cut:
        transfer.warnings.append(f"Links from others' nodes to what the backup lacks went with it: {cut:,}.")


def _move_outside_links(transaction: ManagedTransaction, load: _Load) -> int:
    """Hand others' links from the old nodes to the new. Returns how many have no new node, and are cut."""
    rows = [
        {"link": link, "outward": outward, "node": load.node(_identity(labels, properties))}
        for link, outward, labels, properties in transaction.run(statement("backup/outside_links"))
    ]
    for batch in batches(rows, 5_000):
        run(transaction, "backup/move_links", rows=batch)
    return sum(row["node"] is None for row in rows)


def _settle(connection: Connection, progress: Callable[[str], None]) -> bool:
    """Finish any swap that has begun, and delete what restores left behind. Returns whether one had begun."""

    def step(transaction: ManagedTransaction) -> str | None:
        if _swap_some(transaction):
            return "swapping"
        return "clearing up" if run(transaction, "backup/sweep")[0]["nodes"] else None

    swapped = False
    while doing := connection.write(step):
        swapped = swapped or doing == "swapping"
        progress(doing)
    return swapped


def _swap_some(transaction: ManagedTransaction) -> bool:
    """Go on with the swap that the catalog is committed to. Returns whether there was one."""
    catalog = transaction.run(statement("backup/hold_still")).single()
    if catalog is None or catalog["restoring"] is None:
        return False

    def relabel(name: str, limit: int, *, last: bool = False) -> int:
        return int(run(transaction, name, restore=catalog["restoring"], limit=limit, last=last)[0]["nodes"])

    left = _NODES_A_STEP
    if not catalog["retired"]:
        left -= relabel("backup/retire", left)
    if left:
        run(transaction, "backup/retired")
        left -= relabel("backup/reveal", left)
    if left:
        relabel("backup/retire", 1, last=True)
        relabel("backup/reveal", 1, last=True)
        run(transaction, "backup/outdate")
    return True


def _restore_tokens(load: _Load, file: Path | None) -> None:
    """Tokens that are in use are never replaced, since that would bring revoked ones back."""
    if file is None:
        load.transfer.warnings.append("The backup's tokens were not restored: RFPA_ACCESS_FILE is not set.")
    elif file.exists():
        load.transfer.warnings.append(f"The tokens in {file} stay as they are, in place of the backup's.")
    else:
        try:
            write_private(file, load.backup.read(archive.TOKENS))
            load.transfer.tokens = True
        except OSError as error:
            load.transfer.warnings.append(f"Cannot restore the tokens to {file}: {error.strerror}.")


def _identity(labels: list[str], properties: dict[str, Any]) -> str | None:
    """What names one of our nodes in any database. None for someone else's node."""
    return next(
        (f"{label} {properties.get(_IDENTITY[label])}" for label in labels if label in _IDENTITY), None
    )


def _write(connection: Connection, name: str, **parameters: Any) -> list[Any]:
    return connection.write(lambda transaction: run(transaction, name, **parameters))


def _not_empty(catalog: str) -> RefusedError:
    return RefusedError(
        f"{catalog} is not empty. Restore to a new folder with --catalog, or replace all of it with --force."
    )
