"""What is shown and edited: a stored building or, where a plan has none, that one plan."""

import json
import threading
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import shapely
from cachetools import LRUCache

from rfpa_catalog.building.building import TypedSpace
from rfpa_catalog.building.edits.edited import EditedBuilding, building_of
from rfpa_catalog.building.edits.values import Mark, read_edits
from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.plan import Room
from rfpa_catalog.store.buildings import BuildingState, as_read, building_states, buildings_named
from rfpa_catalog.store.store import Store, Transaction, run
from rfpa_catalog.store.stored import Node, StoredPlan, stored_nodes, stored_plans
from rfpa_catalog.text import first_few

Outline = tuple[int, str]  # a room's storey, and its polygon as it is stored

# A state names its content by a hash, so one cache serves every catalog and user of a process.
_RECENT: LRUCache[tuple[str, str | None, str], EditedBuilding] = LRUCache(16)
_LOCK = threading.Lock()


@dataclass
class Subject:
    """A building as one transaction sees it.

    Attributes:
        state: None for a plan that has no stored building. `edited` is then made of its rooms.
        plan: The plan that the user named, if they named one.
    """

    transaction: Transaction
    edited: EditedBuilding
    state: BuildingState | None
    plan: StoredPlan | None = None

    @classmethod
    def load(cls, transaction: Transaction, store: Store, name: str) -> Self:
        """The subject with this `plan_id` or `building_id`, as `identify` gives it."""
        plan = next(iter(stored_plans(transaction, [name], store.projects)), None)
        building_id = plan.node.properties.get("rfpa_building") if plan else name
        for state in building_states(transaction, ids=filter(None, [building_id]), projects=store.projects):
            if not state.retired:
                subject = cls(transaction, edited_building(transaction, state), state, plan)
                if not plan or subject.placed([plan]):
                    return subject
        if not plan:
            raise NotFoundError(f"There is no plan or building {name!r} any more.")
        alone = building_of(plan.corrections.lifted_from(plan.plan()))
        return cls(transaction, EditedBuilding(alone), None, plan)

    @property
    def name(self) -> str:
        """The id by which it is loaded again."""
        return self.state.building_id if self.state else self.named_plan().plan_id

    @property
    def file_id(self) -> str:
        return self.state.file_id if self.state else str(self.named_plan().node.properties["rfpa_file"])

    @property
    def project(self) -> str:
        return self.state.project if self.state else str(self.named_plan().node.properties["project"])

    def named_plan(self) -> StoredPlan:
        """The plan that the user named. Raises `UsageError` if they named a building."""
        if not self.plan:
            raise UsageError("This edit is made to a plan. Give a plan's id, or a `room` of it.")
        return self.plan

    def plans_on(self, storeys: Iterable[int]) -> list[StoredPlan]:
        """Its plans that have or had a room on these storeys, retired ones too, the oldest first."""
        if not self.state:
            return stored_nodes(self.transaction, [self.named_plan().node.element])
        where = {"building_id": self.state.building_id, "file_id": self.state.file_id}
        elements = run(self.transaction, "mending/plans_on", storeys=list(storeys), **where)[0][0]
        plans = stored_nodes(self.transaction, elements)
        return sorted(plans, key=lambda plan: (plan.node.properties.get("rfpa_added", 0), plan.plan_id))

    def placed(self, plans: Iterable[StoredPlan]) -> dict[int, StoredPlan]:
        """Those of some plans that are its dwellings, by index. One that an edit retired still is."""
        standing = [plan for plan in plans if plan.withdrawn or not plan.retired]
        if not self.state:
            return dict(enumerate(standing))
        standing.sort(key=lambda plan: not plan.retired)
        by_rooms = {frozenset(map(outline_of_node, plan.rooms)): plan for plan in standing}
        storeys = {storey for rooms in by_rooms for storey, _ in rooms}
        building, found = self.edited.building, {}
        for index, dwelling in enumerate(building.dwellings):
            spaces = [building.spaces[space] for space in dwelling.spaces]
            if spaces[0].storey in storeys and (plan := by_rooms.get(frozenset(outlines(spaces)))):
                found[index] = plan
        return found

    def space_at(self, mark: Mark) -> int:
        """The index of the smallest space at a mark. Raises `UsageError` if there is none."""
        spaces = self.edited.building.spaces
        here = [
            index
            for index, space in enumerate(spaces)
            if space.storey == mark.storey and shapely.intersects_xy(space.polygon, mark.x, mark.y)
        ]
        if not here:
            raise UsageError(f"There is no room at ({mark.x:.2f}, {mark.y:.2f}) on storey {mark.storey}.")
        return min(
            here,
            key=lambda i: (spaces[i].name != mark.name, spaces[i].use == "ignore", spaces[i].polygon.area),
        )

    def rooms_at(self, mark: Mark) -> list[tuple[StoredPlan, Node]]:
        """The room at a mark with its live plan: two for a balcony of two flats, none for a shared space."""
        (outline,) = outlines([self.edited.building.spaces[self.space_at(mark)]])
        if self.state:
            where = {"building_id": self.state.building_id, "rooms": [list(outline)]}
            ids = run(self.transaction, "mending/plans_with_rooms", **where)[0][0]
        else:
            ids = [self.name]
        plans = stored_plans(self.transaction, ids)
        return [(plan, room) for plan in plans for room in plan.rooms if outline_of_node(room) == outline]


def identify(store: Store, name: str) -> str:
    """The present id of the plan or building that a user names. A file's id serves for its one building."""
    if plan_id := store.current_ids([name]).get(name):
        return plan_id
    ids = buildings_named(store, name)
    if len(ids) > 1:
        raise UsageError(f"{name!r} holds {len(ids):,} buildings: {first_few(ids)}. Name one, or a plan.")
    if not ids:
        raise store.no_such_plan(name)
    return ids[0]


def edited_building(transaction: Transaction, state: BuildingState) -> EditedBuilding:
    """A stored building with its edits and its source's lines. The last few are kept in memory."""
    with _LOCK:
        same = [each for key, each in _RECENT.items() if key[:2] == (state.as_read, state.lines)]
        found = _RECENT.get((state.as_read, state.lines, state.edits))
    if found is None:
        read = same[0].as_read if same else as_read(transaction, state, lines=True)
        found = EditedBuilding(read, read_edits(json.loads(state.edits)))
        remember(state, found)
    return found


def remember(state: BuildingState, edited: EditedBuilding) -> None:
    """Keep a building in memory, so that the next edit need not apply the earlier ones again."""
    with _LOCK:
        _RECENT[state.as_read, state.lines, state.edits] = edited


def outlines(rooms: Sequence[Room | TypedSpace]) -> list[Outline]:
    """Rooms' storeys and polygons, as their nodes hold them."""
    texts = shapely.to_wkt([room.polygon for room in rooms], rounding_precision=9).tolist()
    return [(int(room.storey), text) for room, text in zip(rooms, texts, strict=True)]


def outline_of_node(room: Node) -> Outline:
    """A stored room's storey and polygon."""
    return room.properties["storey"], room.properties["polygon"]
