"""Checking the installation and a catalog, and saying how to mend what is wrong."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from rfpa_catalog.doctor import installation
from rfpa_catalog.doctor.findings import MEND, Finding, finding_if_any
from rfpa_catalog.errors import DatabaseError
from rfpa_catalog.server.address import locate
from rfpa_catalog.server.folder import CatalogFolder
from rfpa_catalog.store.connection import Connection, connected
from rfpa_catalog.store.properties import FORMAT
from rfpa_catalog.store.store import Store


def examine(
    catalog: str | Path | Connection | None = None,
    *,
    mend: bool = False,
    progress: Callable[[str], None] = lambda _: None,
) -> list[Finding]:
    """Check the installation and a catalog. It is sound if no finding has the status `fault`.

    Nothing is changed unless `mend` is set, which first repairs all that can be without losing anything.

    >>> finding = examine("new-folder")[-1]
    >>> finding.check, finding.status, finding.mend
    ('database', 'warning', 'Begin with `rfpa ingest`.')
    """
    place = catalog if isinstance(catalog, Connection) else locate(catalog)
    folder = place.folder if isinstance(place, Connection) else place if isinstance(place, Path) else None
    progress("the installation")
    findings = [*installation.check_java(), *installation.check_jars(mend=mend)] if folder else []
    findings += [*installation.check_loaders(), *installation.check_disks(folder)]
    findings += (kernels := installation.check_kernels())
    if folder and not CatalogFolder(folder).is_catalog():
        advice = "Begin with `rfpa ingest`."
        return [*findings, Finding("database", "warning", f"No catalog in {folder}", advice)]
    if kernels[0].status == "fault":  # every plan would seem damaged
        return findings
    try:
        with connected(place) as connection:
            return findings + check_catalog(connection, mend=mend, progress=progress)
    except DatabaseError as error:  # its message says what to do
        return [*findings, Finding("database", "fault", "It cannot be examined", str(error))]


def check_catalog(
    connection: Connection, *, mend: bool = False, progress: Callable[[str], None] = lambda _: None
) -> list[Finding]:
    """The checks of the catalog alone. Raises `DatabaseError`."""
    from rfpa_catalog.doctor.buildings import check_buildings
    from rfpa_catalog.doctor.categories import check_categories
    from rfpa_catalog.doctor.history import check_history, check_originals
    from rfpa_catalog.doctor.plans import check_plans  # shapely may be what is broken

    store = Store(connection)
    findings = [Finding("database", "ok", f"{connection.release()} at {connection.uri or 'its address'}")]
    findings += (restores := _check_restores(store))
    if restores[0].status == "fault":
        return findings
    writes = store.write_count()
    findings += _check_indexes(store, mend) if writes else []  # the first write makes them
    findings += check_categories(store, mend=mend)
    findings += check_plans(store, mend=mend, progress=progress)
    findings += check_buildings(store, mend=mend, progress=progress)
    findings += _check_sources(store, mend)
    findings += [*check_history(store, mend=mend), *check_originals(store, mend=mend)]
    if not mend and store.write_count() != writes:
        detail = "The catalog was written to meanwhile, which can look like a fault"
        findings.append(Finding("database", "warning", detail, "Run `rfpa doctor` again when it is quiet."))
    return findings


def _check_restores(store: Store) -> list[Finding]:
    again = "If no restore is running, run `rfpa db restore FILE --force` again"
    if any(row["restoring"] for row in store.read("store/catalog")):
        return [Finding("restore", "fault", "One has closed the catalog and not finished", f"{again}.")]
    if nodes := store.read("doctor/leftovers")[0]["nodes"]:
        delete = "MATCH (n:RfpaRestoring|RfpaReplaced) CALL (n) { DETACH DELETE n } IN TRANSACTIONS"
        mend = f'{again}, or give it up: `rfpa query --write "{delete}"`.'
        return [Finding("restore", "warning", f"One has left {nodes:,} hidden nodes", mend)]
    if (folder := store.connection.folder) and (staging := CatalogFolder(folder).staging).exists():
        mend = f"{again}, or give it up by deleting that folder."
        return [Finding("restore", "warning", f"One has left {staging}", mend)]
    return [Finding("restore", "ok", "None is unfinished")]


def _check_indexes(store: Store, mend: bool) -> list[Finding]:
    if mend:
        store.prepare()
    states = store.index_states()
    missing, failed = ([name for name in states if states[name] == state] for state in (None, "FAILED"))
    if store.read("store/catalog")[0]["format"] < FORMAT:  # its first write makes those that are new
        missing = []
    drop = 'For each, `rfpa query --write "DROP INDEX NAME"`, or DROP CONSTRAINT; then `rfpa doctor --mend`.'
    return [
        *finding_if_any("indexes", "Missing indexes and constraints", missing, MEND),
        *finding_if_any("indexes", "Indexes that could not be built", failed, drop),
    ] or [Finding("indexes", "ok", f"All {len(states)} are there")]


def _check_sources(store: Store, mend: bool) -> list[Finding]:
    from rfpa_catalog.history.removal import delete_empty_sources  # loads shapely

    empty = store.read("doctor/empty_sources")[0]["ids"]
    if mend and empty:
        store.write(lambda transaction: delete_empty_sources(transaction, empty))
    unknown, outdated = store.read("doctor/sources")[0]
    again, found = "Ingest their files as before.", partial(finding_if_any, "sources")
    return [
        *found("Plans whose file is not remembered", unknown, again),
        *found("Files that keep an id but have no plan", () if mend else empty, MEND),
        *found("Files with plans from an earlier reading", outdated, again, status="warning"),
    ] or [Finding("sources", "ok", "Every plan has its file, and every file its plans")]
