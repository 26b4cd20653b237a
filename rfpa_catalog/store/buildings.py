"""Stored buildings: each as it was read, with its edits and its source's lines.

A building's state is small, for it only names what is packed. So a change keeps the state that it replaces
without copying a reading, and only `remove` deletes one. Floors, shared spaces and links follow from the
state and from which plans are live, and no history is kept of them.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple, Self

from rfpa_catalog.building.building import Building
from rfpa_catalog.building.packing import unpack
from rfpa_catalog.errors import DatabaseError, NotFoundError, UsageError
from rfpa_catalog.store.building_record import BuildingRecord, building_record, dwelling_keys, with_only
from rfpa_catalog.store.changes import Entry
from rfpa_catalog.store.floors import Differences, Floors, LivePlans, differences
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.store import Store, Transaction, batches, run, run_for
from rfpa_catalog.text import first_few

NO_EDITS = "[]"
BUILDINGS_AT_ONCE = 100


class BuildingState(NamedTuple):
    """A stored building at one time.

    Attributes:
        layout: The source's name for it, where its file holds several.
        as_read: The `packed_key` of the building as it was read, and `lines` that of its source's lines.
        edits: A JSON list.
        retired: Its file no longer holds it. No query finds it then, unless one of its plans is brought back.
    """

    building_id: str
    project: str
    file_id: str
    layout: str | None
    as_read: str
    lines: str | None
    edits: str = NO_EDITS
    retired: bool = False

    @classmethod
    def read(cls, text: str) -> Self:
        """The state that `text` gave."""
        return cls(**json.loads(text))

    def text(self) -> str:
        return json.dumps(self._asdict())

    @property
    def name(self) -> str:
        """Its file's name in its project, and then any `#layout`."""
        return self.file_id[len(self.project) + 1 :] + (f"#{self.layout}" if self.layout else "")

    def properties(self) -> Properties:
        """What its node holds of it."""
        shown = {"building_id": self.building_id, "project": self.project, "file_id": self.file_id}
        own = {f"rfpa_{key}": value for key, value in self._asdict().items() if key not in shown}
        return {**shown, "name": self.name, **own}


class BuildingUpdate(NamedTuple):
    """What a building is to become.

    Attributes:
        building: With its edits, or `record` that of all its storeys, where the caller has it already.
        storeys: The only ones on which spaces or plans have changed; None for any.
    """

    state: BuildingState
    building: Building | None = None
    storeys: Collection[int] | None = None
    record: BuildingRecord | None = None


def building_states(
    transaction: Transaction,
    *,
    ids: Iterable[str] = (),
    file_ids: Iterable[str] = (),
    projects: list[str] | None = None,
) -> list[BuildingState]:
    """The buildings with these ids or of these files, retired ones too, but for any outside `projects`."""
    wanted = {"ids": list(ids), "file_ids": list(file_ids)}
    rows = (
        run(transaction, "buildings/states", projects=projects, **wanted)[0][0]
        if any(wanted.values())
        else ()
    )
    return [BuildingState(*row) for row in rows]


def is_building_id(name: str) -> bool:
    """Whether a name has the form of a `building_id`, which no plan's id has."""
    return re.fullmatch("b[0-9a-f]{11}", name) is not None


def buildings_named(store: Store, name: str) -> list[str]:
    """The ids of the buildings that a `building_id`, a file's id, `file#layout` or a plan's id means."""
    file_ids = [name[:cut] for cut, letter in enumerate(f"{name}#") if letter == "#"]
    plan_id = store.current_ids([name]).get(name)
    return [row[0] for row in store.read("buildings/named", name=name, file_ids=file_ids, plan_id=plan_id)]


def building_id_of(store: Store, name: str) -> str:
    """The one id that `buildings_named` gives. Raises `NotFoundError` for none, and `UsageError` for more."""
    ids = buildings_named(store, name)
    if len(ids) > 1:
        raise UsageError(f"{name!r} holds {len(ids):,} buildings: {first_few(ids)}. Name one of those.")
    if not ids:
        raise NotFoundError(f"There is no building {name!r}. `rfpa buildings` lists them.")
    return ids[0]


def as_read(transaction: Transaction, state: BuildingState, *, lines: bool = False) -> Building:
    """A building before its edits. Its underlays are empty unless `lines` is set."""
    packed_lines = _packed(transaction, state, state.lines) if lines and state.lines else None
    return unpack(_packed(transaction, state, state.as_read), packed_lines)


def edited(transaction: Transaction, state: BuildingState, *, lines: bool = False) -> Building:
    """A building with those of its edits that fit."""
    building = as_read(transaction, state, lines=lines)
    if state.edits == NO_EDITS:
        return building
    from rfpa_catalog.building.edits.edited import EditedBuilding  # imports pydantic
    from rfpa_catalog.building.edits.values import read_edits

    return EditedBuilding(building, read_edits(json.loads(state.edits))).building


def packed_key(building_id: str, packed: bytes) -> str:
    """The key under which a building's reading or lines are stored. Other content has another key."""
    return f"{building_id} {hashlib.blake2b(packed, digest_size=12).hexdigest()}"


def add_packed(transaction: Transaction, packed: Mapping[str, bytes]) -> None:
    """Store packed readings and lines, each under its `packed_key`, for states to name."""
    run_for(transaction, "buildings/add_packed", packed=[{"key": k, "data": v} for k, v in packed.items()])


def new_ids(transaction: Transaction, names: Sequence[str]) -> list[str]:
    """An unused `building_id` for each of some different names: a hash, which tells of no other building."""
    ids: dict[str, str] = {}
    for attempt in count():
        if not (left := [name for name in names if name not in ids]):
            break
        tried = {f"b{hashlib.sha256(f'{attempt} {name}'.encode()).hexdigest()[:11]}": name for name in left}
        taken = {state.building_id for state in building_states(transaction, ids=tried)}
        ids |= {name: each for each, name in tried.items() if each not in taken}
    return [ids[name] for name in names]


def write_buildings(entry: Entry, updates: Sequence[BuildingUpdate]) -> None:
    """Add and change buildings, keeping the states that are replaced. Their plans must be written first."""
    transaction = entry.transaction
    stored = building_states(transaction, ids=(update.state.building_id for update in updates))
    before, rows = {state.building_id: state for state in stored}, []
    for state, *_ in updates:
        if state != (was := before.get(state.building_id)):
            rows.append({"properties": state.properties(), "before": was and was.text()})
            for each in filter(None, (was, state)):
                entry.note_file(each.project, each.file_id)
    if rows:
        run(transaction, "buildings/write_states", buildings=rows, change=entry.number)
    for some in batches(
        (each for each in updates if each.storeys is None or each.storeys), BUILDINGS_AT_ONCE
    ):
        outdated(transaction, some).write(transaction)


def relink(transaction: Transaction, building_ids: Iterable[str | None]) -> None:
    """Bring buildings' floors and links up to date, after plans of theirs were retired or brought back."""
    for ids in batches(filter(None, set(building_ids)), BUILDINGS_AT_ONCE):
        if states := building_states(transaction, ids=ids):
            outdated(transaction, [BuildingUpdate(state) for state in states]).write(transaction)


def outdated(transaction: Transaction, updates: Sequence[BuildingUpdate]) -> Differences:
    """How the graph differs from what these buildings give, with the plans that are live."""
    return differences(transaction, list(_floors(transaction, updates)))


def _floors(transaction: Transaction, updates: Sequence[BuildingUpdate]) -> Iterator[Floors]:
    live = LivePlans(transaction, (update.state.building_id for update in updates))
    for state, building, changed, record in updates:
        hidden = Floors(state.building_id, BuildingRecord.empty(), [], None, shown=False)
        if state.retired and not live.any_in(state.building_id):
            yield hidden
            continue
        # What lies over and under a storey changes with it.
        storeys = None if changed is None else {storey + step for storey in changed for step in (-1, 0, 1)}
        if record is None or None in (plans := live.of(state.building_id, record.dwellings)):
            building = building or edited(transaction, state)
            plans = live.of(state.building_id, dwelling_keys(building))
            if None in plans:
                building = with_only(building, {index for index, plan in enumerate(plans) if plan})
            record = building_record(building, storeys)
        placed = [plan for plan in plans if plan]
        yield (
            hidden
            if state.retired and not placed
            else Floors(state.building_id, record, placed, storeys, True)
        )


def _packed(transaction: Transaction, state: BuildingState, key: str) -> bytes:
    for row in run(transaction, "buildings/packed", key=key):
        return bytes(row["data"])
    raise DatabaseError(
        f"What was read of {state.file_id} has been deleted from the database. Run `rfpa doctor`."
    )
