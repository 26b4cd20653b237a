"""Writing a catalog to one file through Bolt, in bounded memory, while it stays open for reading."""

import os
import sqlite3
import tempfile
import zipfile
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import neo4j

from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.server.address import locate
from rfpa_catalog.server.folder import CatalogFolder, restrict_to_owner
from rfpa_catalog.store import archive
from rfpa_catalog.store.connection import Connection
from rfpa_catalog.store.store import run
from rfpa_cypher import statement, statements


@dataclass
class Transfer:
    """What a backup or a restore carried, and what it left out because it is not the catalog's."""

    plans: int = 0
    nodes: int = 0
    links: int = 0
    nodes_left_out: int = 0
    links_left_out: int = 0
    tokens: bool = False
    warnings: list[str] = field(default_factory=list)


def back_up(
    file: str | Path,
    catalog: str | Path | Connection | None = None,
    *,
    force: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> Transfer:
    """Write a backup that only its owner can read. Changes to the catalog wait until it is done.

    Of a private database it holds everything, with users' own nodes and indexes. Of another server it holds
    the catalog's nodes, with all their labels and properties, and the links among them.
    """
    file = Path(file)
    if file.is_dir():
        raise UsageError(f"{file} is a folder. Name the file to write, such as {file / 'catalog.rfpa'}.")
    if file.exists() and not force:
        raise RefusedError(f"{file} exists. Choose another name, or overwrite it with --force.")
    if not isinstance(catalog, Connection):
        place = locate(catalog)
        if isinstance(place, Path) and not CatalogFolder(place).is_catalog():
            raise NotFoundError(f"There is no catalog in {place}. Name one with --catalog.")
        with Connection.open(place) as connection:
            return back_up(file, connection, force=force, progress=progress)
    try:
        with tempfile.TemporaryDirectory(dir=file.parent, prefix="rfpa-unfinished-") as scratch:
            restrict_to_owner(Path(scratch))
            draft = Path(scratch, "backup")
            transfer = _write(catalog, draft, progress)
            with draft.open("r+b") as written:
                os.fsync(written.fileno())
            restrict_to_owner(draft)
            draft.replace(file)
    except (OSError, sqlite3.Error) as error:
        cause = getattr(error, "strerror", None) or error
        raise UsageError(
            f"Cannot write {file}: {cause}. Choose a folder that exists and has room."
        ) from error
    return transfer


def access_file(folder: Path | None) -> Path | None:
    """Where the web server keeps its tokens, for a private database in `folder` or else another server."""
    if named := os.environ.get("RFPA_ACCESS_FILE"):
        return Path(named)
    return CatalogFolder(folder).access_file if folder else None


def _write(connection: Connection, draft: Path, progress: Callable[[str], None]) -> Transfer:
    everything = connection.folder is not None
    schema = [
        row[0] for query in statements("backup/users_schema") if everything for row in connection.read(query)
    ]

    def copy(transaction: neo4j.ManagedTransaction) -> Transfer:
        catalog = transaction.run(statement("backup/hold_still")).single()
        if catalog is None and not everything:
            raise NotFoundError("This Neo4j holds no catalog. Check --catalog and NEO4J_DATABASE.")
        if catalog and catalog["restoring"]:
            raise RefusedError("A restore of this catalog is unfinished. Wait for it, or run it again.")
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=3) as backup:
            archive.write_manifest(backup, archive.Manifest(catalog["format"] if catalog else None, schema))
            return _copy_graph(transaction, backup, everything, progress)

    transfer = connection.write(copy)
    tokens = access_file(connection.folder)
    if tokens and tokens.exists():
        snapshot = draft.with_name(archive.TOKENS)
        with closing(sqlite3.connect(tokens)) as live, closing(sqlite3.connect(snapshot)) as copied:
            live.backup(copied)
        with zipfile.ZipFile(draft, "a", zipfile.ZIP_DEFLATED) as backup:
            backup.write(snapshot, archive.TOKENS)
        transfer.tokens = True
    return transfer


def _copy_graph(
    transaction: neo4j.ManagedTransaction,
    backup: zipfile.ZipFile,
    everything: bool,
    progress: Callable[[str], None],
) -> Transfer:
    census = run(transaction, "backup/census")[0]
    transfer = Transfer(plans=census["plans"])
    nodes, links = statements("backup/all" if everything else "backup/ours")
    for written in archive.write_rows(backup, archive.NODES, transaction.run(nodes)):
        transfer.nodes += written
        progress(f"{transfer.nodes:,} nodes")
    for written in archive.write_rows(backup, archive.LINKS, transaction.run(links)):
        transfer.links += written
        progress(f"{transfer.links:,} links")
    if not everything:
        transfer.nodes_left_out = census["nodes"] - census["ours"]
        transfer.links_left_out = sum(1 for _ in transaction.run(statement("backup/outside_links")))
    if transfer.links_left_out:
        transfer.warnings.append(
            f"Links to nodes that are not the catalog's are left out: {transfer.links_left_out:,}. "
            "Only a backup of the whole server holds them."
        )
    return transfer
