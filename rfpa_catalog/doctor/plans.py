"""Whether each stored plan is whole, and says of itself what its rooms and links show."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

from neo4j import ManagedTransaction

from rfpa_catalog.doctor.findings import MEND, Finding, about
from rfpa_catalog.metrics.program import room_counts
from rfpa_catalog.store import labels
from rfpa_catalog.store import properties as ours
from rfpa_catalog.store.editing import refresh
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.record import Record, record_of
from rfpa_catalog.store.store import BATCH, Store, batches, run
from rfpa_catalog.store.stored import StoredPlan, stored_plans

_SIGNATURES = ("program", "graph_signature", "door_signature", "location_signature")
_ROUNDING = 2e-4
_READ_AGAIN = "`rfpa remove --force ID` and ingest its file as before, or restore a backup, which keeps notes"
# What the code that reads a plan raises when a property is missing or of the wrong kind.
_MALFORMED = (LookupError, TypeError, ValueError, AttributeError, ArithmeticError)


def check_plans(store: Store, *, mend: bool, progress: Callable[[str], None]) -> list[Finding]:
    """Categorise every plan afresh and compare. To mend is to revise those whose rooms are not in doubt."""
    ids = store.plan_ids()
    faults: defaultdict[str, list[str]] = defaultdict(list)
    for done, batch in enumerate(batches(ids, BATCH)):
        for plan_id, fault in store.connection.reading(partial(_faults, batch)).items():
            faults[fault].append(plan_id)
        progress(f"{done * BATCH + len(batch):,} of {len(ids):,} plans")
    in_doubt = {*faults["partial"], *faults["signatures"]}
    misfiled = set(store.read("doctor/misfiled")[0]["ids"]) - in_doubt
    if mend:
        for batch in batches({*misfiled, *faults.pop("labels", ()), *faults.pop("rules", ())}, BATCH):
            store.write(partial(_unfile, batch))
            refresh(store, batch, lambda _: None)
        misfiled = set(store.read("doctor/misfiled")[0]["ids"]) - in_doubt
    strays = "MATCH (r:RfpaRoom) WHERE NOT EXISTS { (:RfpaPlan)-[:HAS_ROOM|HAD_ROOM]->(r) } DETACH DELETE r"
    return [
        *about(
            "plans", "Plans that lack rooms or properties", faults["partial"], f"For each, {_READ_AGAIN}."
        ),
        *about(
            "plans",
            "Rooms of no plan",
            store.read("doctor/stray_rooms")[0]["ids"],
            f'Delete them: `rfpa query --write "{strays}"`.',
        ),
        *about(
            "plans",
            "Plans whose signatures are not those of their rooms and links",
            faults["signatures"],
            f"If those were edited on purpose, run `rfpa categorize --refresh`. Otherwise {_READ_AGAIN}.",
        ),
        *about("plans", "Plans with labels or properties that their rooms belie", faults["labels"], MEND),
        *about("plans", "Plans sorted by another release's rules", faults["rules"], MEND, status="warning"),
        *about("plans", "Plans outside their category", misfiled, MEND),
    ] or [Finding("plans", "ok", f"{len(ids):,} whole, with the signatures and labels that their rooms give")]


def _unfile(ids: list[str], transaction: ManagedTransaction) -> None:
    run(transaction, "doctor/unfile", ids=ids)


def _faults(ids: list[str], transaction: ManagedTransaction) -> dict[str, str]:
    try:
        plans = stored_plans(transaction, ids)
    except _MALFORMED:
        if len(ids) == 1:
            return {ids[0]: "partial"}
        return {key: fault for each in ids for key, fault in _faults([each], transaction).items()}
    return {plan.plan_id: fault for plan in plans if (fault := _fault(plan))}


def _fault(stored: StoredPlan) -> str | None:
    from shapely.errors import ShapelyError

    properties = stored.node.properties
    with suppress(*_MALFORMED, ShapelyError):
        if _is_whole(stored):
            record = record_of(stored.plan())
            if properties.get("category_rules") != ours.CATEGORY_RULES:
                return "rules"
            if _differ(properties, record.properties, _SIGNATURES):
                return "signatures"
            return None if _agrees(stored, record) else "labels"
    return "partial"


def _is_whole(stored: StoredPlan) -> bool:
    """Settled before any kernel sees the plan, for they trust its indexes."""
    properties, indexes = stored.node.properties, range(len(stored.rooms))
    named = [index for link in stored.links for index in (link.a, link.b)]
    named += [index for opening in stored.plan().openings for index in opening.rooms]
    return (
        properties.keys() >= {"project", "name", "rfpa_file"}
        and [room.properties["rfpa_index"] for room in stored.rooms] == list(indexes)
        and all(room.number > 0 for room in stored.rooms)
        and all(index in indexes for index in named)
        and len(indexes) >= max(sum(room_counts(properties["program"]).values()), 1)
    )


def _agrees(stored: StoredPlan, record: Record) -> bool:
    node = stored.node
    path = node.properties.get("category")
    if path is None or _differ(node.properties, record.properties, ours.PLAN - ours.IDENTITY - {"category"}):
        return False
    wanted = {*labels.PLAN_MARKS, *record.labels, *labels.category_labels(path)}
    return labels.our_plan_labels(node.labels) == wanted and all(
        labels.our_room_labels(room.labels) == {*labels.ROOM_MARKS, labels.ROOM_LABELS[fresh["type"]]}
        and not _differ(room.properties, fresh, ours.ROOM - {"room_id"})
        for room, fresh in zip(stored.rooms, record.rooms, strict=True)
    )


def _differ(stored: Properties, fresh: Properties, keys: Iterable[str]) -> bool:
    return not all(_alike(key, stored.get(key), fresh.get(key)) for key in keys)


def _alike(key: str, stored: object, fresh: object) -> bool:
    """Stored corners are rounded, so a figure may differ in its last digit, and a packed one in any way."""
    if key.startswith(ours.PREFIX):
        return isinstance(stored, type(fresh))
    if isinstance(stored, float) and isinstance(fresh, float):
        return abs(stored - fresh) <= _ROUNDING
    return stored == fresh
