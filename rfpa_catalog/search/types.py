"""Types: the dwellings that a library holds more than once, however each copy is placed, turned or mirrored.

Types are worked out from the plans that a user may see, each time they are asked for. Nothing is stored that
a revision could leave stale, or that could tell of another project.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

from rfpa_catalog.errors import UsageError
from rfpa_catalog.garbage_collection import collector_paused
from rfpa_catalog.search.filters import Search
from rfpa_catalog.search.find import Found, left_out, rows_of
from rfpa_catalog.store.store import Store, batches
from rfpa_cypher import statement

_BATCH = 20_000
_SEEK_COST = 4  # seeking a new plan's copies costs about as much as scanning this many plans

_Rows = list[Sequence[Any]]  # of plan_id, rfpa_type_key and rfpa_measures


class Types:
    """Finds plans' types as they are asked for, working once on all plans with the same rooms and doors."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._ids: dict[str, list[str]] = {}

    def of(self, plan_id: str) -> list[str]:
        """The ids of a plan's type, itself included."""
        if plan_id not in self._ids:
            rows = sorted(self._store.read("types/same_rooms_and_doors", id=plan_id)[0][0])
            self._ids |= {each: group for group in _types_among(self._store, rows) for each in group}
        return self._ids.get(plan_id, [plan_id])


@collector_paused()
def types(store: Store, search: Search, *, limit: int | None = None, offset: int = 0) -> Found:
    """A row for each type among the plans that match, most used first.

    It is find's row for the type's first plan, with the number of `instances` and all their `plan_ids`.
    """
    if offset < 0 or (limit or 0) < 0:
        raise UsageError("A limit or an offset cannot be negative.")
    groups = sorted(_types_among(store, _matching_rows(store, search)), key=len, reverse=True)
    page = {group[0]: group for group in groups[offset:][:limit]}
    rows = [
        {"plan_id": row["plan_id"], "instances": len(ids), **row, "plan_ids": ids}
        for row in rows_of(store, list(page))
        for ids in [page[row["plan_id"]]]
    ]
    return Found(rows, total=len(groups), reading=search, left_out=left_out(store, search))


def instances(store: Store, plan_id: str) -> Found:
    """Find's row for each plan of this plan's type, itself included."""
    (plan_id,) = store.checked_ids([plan_id])
    return Found(rows_of(store, Types(store).of(plan_id)), reading=f"copies of {plan_id}")


@collector_paused()
def one_per_type(store: Store, search: Search) -> Search:
    """The search, less each plan that repeats an earlier match."""
    repeats = [each for group in _types_among(store, _matching_rows(store, search)) for each in group[1:]]
    return search.narrowed("NOT p.plan_id IN $repeats", "one plan a type", repeats=repeats)


def earlier_copies(store: Store, added: Collection[str]) -> list[tuple[list[str], dict[str, str]]]:
    """For each type that both new and other plans have: the new ids, and each project's first other id."""
    size = store.read("types/plan_count")[0][0] if added else 0
    if size <= len(added):
        return []
    scan = size < _SEEK_COST * len(added)
    rows = _matching_rows(store, Search([], store.projects)) if scan else _possible_copies(store, added)
    rows.sort(key=lambda row: (row[0] in added, row[0]))
    repeated = [
        (new, group[: -len(new)])
        for group in (_types_among(store, rows) if rows and rows[0][0] not in added else ())
        if group[0] not in added and (new := [each for each in group if each in added])
    ]
    others = (each for _, old in repeated for each in old)
    project = dict(_read_in_batches(store, "types/projects_by_id", "ids", others))
    return [
        (new, {project[each]: each for each in reversed(old) if each in project}) for new, old in repeated
    ]


def _types_among(store: Store, rows: _Rows) -> list[list[str]]:
    """The ids of each type's plans. Types and their plans keep the order of the rows."""
    from rfpa_catalog.footprint.copies import Measured, first_copies

    plans = Measured.of(rows)
    firsts = first_copies(plans, lambda ids: dict(_read_in_batches(store, "types/footprints", "ids", ids)))
    groups: dict[int, list[str]] = {}
    for plan_id, first in zip(plans.ids, firsts.tolist(), strict=True):
        groups.setdefault(first, []).append(plan_id)
    return list(groups.values())


def _matching_rows(store: Store, search: Search) -> _Rows:
    cypher = statement("types/measures").replace("WHERE $matches", f"WHERE {search.where()}")
    return sorted(store.connection.read(cypher, **search.parameters)[0][0])


def _possible_copies(store: Store, added: Collection[str]) -> _Rows:
    """These plans' rows, and those of all plans whose type keys allow them to be their copies."""
    from rfpa_catalog.footprint.copies import Measured, key_ranges

    new = _read_in_batches(store, "types/measures_by_id", "ids", added)
    ranges = key_ranges(Measured.of(new)) if new else []
    return _read_in_batches(store, "types/measures_by_key", "ranges", ranges)


def _read_in_batches(store: Store, name: str, parameter: str, values: Iterable[Any]) -> list[Any]:
    return [row for some in batches(values, _BATCH) for row in store.read(name, **{parameter: some})[0][0]]
