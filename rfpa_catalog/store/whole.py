"""Reading plans while they are revised. Neo4j lets a read see part of a transaction that is committing."""

from __future__ import annotations

import time
from collections import Counter
from typing import TYPE_CHECKING

from rfpa_catalog.metrics.program import room_counts

if TYPE_CHECKING:
    from neo4j import Record as Row

    from rfpa_catalog.store.store import Store

_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)


def whole_plans(store: Store, ids: list[str]) -> list[Row]:
    """The rows of `store/plans`, in no order. One whose parts disagree is read again, for a second."""
    done: list[Row] = []
    rows = store.read("store/plans", ids=ids)
    for pause in _PAUSES:
        torn: list[Row] = []
        for row in rows:
            (done if _is_whole(row) else torn).append(row)
        if not torn:
            return done
        time.sleep(pause)
        again = [row["properties"]["plan_id"] for row in torn if "plan_id" in row["properties"]]
        rows = store.read("store/plans", ids=again)
    return done + rows


def _is_whole(row: Row) -> bool:
    plan, rooms, links = row
    indexes = set(range(len(rooms)))
    return (
        "program" in plan
        and Counter(room.get("type") for room in rooms) == Counter(room_counts(plan["program"]))
        and {room.get("rfpa_index") for room in rooms if "polygon" in room} == indexes
        and all(a in indexes and b in indexes and length is not None for a, b, _, length in links)
    )
