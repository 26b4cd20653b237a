"""Whether each building is whole, and the graph shows the floors, shared spaces and links that it gives."""

import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from shapely.errors import ShapelyError

from rfpa_catalog.doctor.findings import MEND, Finding, finding_if_any
from rfpa_catalog.doctor.plans import MALFORMED
from rfpa_catalog.store.buildings import BUILDINGS_AT_ONCE, BuildingUpdate, building_states, outdated, relink
from rfpa_catalog.store.store import Store, Transaction, batches, run_for

_READ_AGAIN = "Run `rfpa doctor --mend` and then ingest the files as before, or restore a backup."


def check_buildings(store: Store, *, mend: bool, progress: Callable[[str], None]) -> list[Finding]:
    """Derive every building's graph again and compare.

    Mending writes what differs. Where what was read is lost, it has the next ingest read the file again.
    """
    ids, lacking, left = store.read("doctor/buildings")[0]
    faults = dict.fromkeys(lacking, "damaged")
    for done, batch in enumerate(batches((each for each in ids if each not in faults), BUILDINGS_AT_ONCE)):
        faults |= store.connection.reading(partial(_faults, batch))
        progress(f"{done * BUILDINGS_AT_ONCE + len(batch):,} of {len(ids):,} buildings")
    damaged, differing = (
        [each for each in faults if faults[each] == kind] for kind in ("damaged", "differs")
    )
    files = store.read("doctor/without_building", ids=damaged)[0]["file_ids"]
    if mend and (differing or left or files):
        for batch in batches(differing, BUILDINGS_AT_ONCE):
            store.write(partial(relink, building_ids=batch))
        store.write(partial(_clear_up, left, files))
        differing = left = []
    found = partial(finding_if_any, "buildings")
    return [
        *found("Files whose building is damaged or gone", files, _READ_AGAIN),
        *found("Buildings whose floors, shared spaces or links are not those they give", differing, MEND),
        *found("Deleted buildings of which something is left", left, MEND, status="warning"),
    ] or [Finding("buildings", "ok", f"{len(ids):,} whole, with the floors and links that they give")]


def _faults(ids: list[str], transaction: Transaction) -> dict[str, str]:
    """Which of these buildings are `damaged`, and which the graph `differs` from."""
    fault = "damaged"
    with suppress(*MALFORMED, ShapelyError, zlib.error):
        if not outdated(
            transaction, [BuildingUpdate(each) for each in building_states(transaction, ids=ids)]
        ):
            return {}
        fault = "differs"
    if len(ids) == 1:
        return {ids[0]: fault}
    return {key: fault for each in ids for key, fault in _faults([each], transaction).items()}


def _clear_up(deleted: list[str], file_ids: list[str], transaction: Transaction) -> None:
    run_for(transaction, "buildings/delete", ids=deleted)
    run_for(transaction, "doctor/read_again", file_ids=file_ids)
