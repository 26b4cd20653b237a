"""A plan's state as history keeps it: all that is needed to put it back, and nothing that is derived."""

import json
import zlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from rfpa_catalog.plan import Plan
from rfpa_catalog.store.corrections import Corrections
from rfpa_catalog.store.properties import PLAN, PLAN_MEASURES, POSITION, ROOM, Properties
from rfpa_catalog.store.record import LinkRow, plans_of

IDS = ("plan_id", "project", "name", "rfpa_file")
# What says how and when it was read. A revision that changes only these leaves the plan as it was.
ORIGIN = ("source", "reading_rules", "rfpa_stamp", "rfpa_building")
_KEPT_OF_PLAN = PLAN - {
    *("bedrooms", "bathrooms", "balconies", "storeys", "review", "category", "category_rules", "program"),
    *("graph_signature", "door_signature", "location_signature", "quadrant_code"),
    *("rfpa_shape", "rfpa_measures", "rfpa_type_key", "rfpa_fit_key", "rfpa_sizes", "rfpa_aspects"),
    *("changed_by", "changed_at", "rfpa_key", "rfpa_added", "rfpa_retired", "rfpa_last_room", *POSITION),
    *PLAN_MEASURES,
}
_KEPT_OF_ROOM = ROOM - {
    *("room_id", "area", "quadrant", "facing", "windows", "entrance", "has_kitchen", "inferred"),
    *("clear_width", "bedspaces", "facing_point", "has_dining"),
}
_FRAME = ("rfpa_frame", "rfpa_building")
_NOT_DRAWN = {
    *(*IDS, *ORIGIN, "rfpa_frame", "area", "rfpa_corrections", "rfpa_reviewed", "rfpa_openings"),
    *("rfpa_withdrawn", "rfpa_edits"),
}


class State(NamedTuple):
    """A plan at one time. `numbers` has the number that ends each room's id."""

    properties: Properties
    rooms: list[Properties]
    numbers: list[int]
    links: list[LinkRow]
    retired: bool

    @classmethod
    def of(
        cls,
        properties: Properties,
        rooms: Sequence[Properties],
        numbers: Sequence[int],
        links: Sequence[LinkRow],
        retired: bool,
    ) -> Self:
        """The state of a plan whose nodes have these properties."""
        kept_rooms = [_only(room, _KEPT_OF_ROOM) for room in rooms]
        return cls(_only(properties, _KEPT_OF_PLAN), kept_rooms, list(numbers), list(links), retired)

    @classmethod
    def unpacked(cls, packed: bytes) -> Self:
        """The state that `packed` gave."""
        return cls(*json.loads(zlib.decompress(packed)))

    def packed(self) -> bytes:
        """Compressed JSON: under 1 kB for a flat."""
        return zlib.compress(json.dumps(self, separators=(",", ":")).encode())

    @property
    def corrections(self) -> Corrections:
        return Corrections.read(self.properties)

    @property
    def is_whole(self) -> bool:
        """Whether all rooms that it refers to are there. Cypher may have deleted one."""
        named = [room["rfpa_index"] for room in self.rooms] + [end for link in self.links for end in link[:2]]
        named += [room for opening in self.plan().openings for room in opening.rooms]
        return bool(self.rooms) and max(named) < len(self.rooms)

    def plan(self) -> Plan:
        """The plan that it describes, with its corrections."""
        return plans_of([(self.properties, self.rooms, self.links)])[0]


def aspects(before: State, after: State) -> set[str]:
    """In what two states differ: `id`, `retired`, `drawing`, `frame`, `north`, `reviewed`, `room 3`….

    `drawing` is all that was read from the file, `frame` its building and how that drawing has moved since.
    `north` and `room 3` are corrections, and `withdrawn` is whether a person has retired it.
    An own field's aspect is such as `field status`.

    Undo puts back just the aspects that a change touched.
    """
    old, new = before.corrections, after.corrections
    differs = {
        "id": any(before.properties.get(key) != after.properties.get(key) for key in IDS),
        "retired": before.retired != after.retired,
        "withdrawn": before.properties.get("rfpa_withdrawn") != after.properties.get("rfpa_withdrawn"),
        "drawing": _drawing(before) != _drawing(after),
        "frame": any(before.properties.get(key) != after.properties.get(key) for key in _FRAME),
        "north": (old.north, old.north_disputed) != (new.north, new.north_disputed),
        "reviewed": before.properties.get("rfpa_reviewed") != after.properties.get("rfpa_reviewed"),
        **{f"room {key}": old.rooms.get(key) != new.rooms.get(key) for key in {*old.rooms, *new.rooms}},
    }
    return {aspect for aspect, changed in differs.items() if changed}


def _drawing(state: State) -> tuple[Any, ...]:
    """What was read, whatever the order of the rooms and their source ids, which each export shuffles."""
    as_read, numbers = state.corrections.as_read, state.numbers
    plan = {key: value for key, value in state.properties.items() if key not in _NOT_DRAWN}
    if state.corrections.north is not None:
        plan["north"], plan["north_source"] = as_read.get("north", (None, None))
    plan["north"] = plan.get("north") or 0.0
    rooms = {}
    for index, (number, room) in enumerate(zip(numbers, state.rooms, strict=True)):
        kind, typed_by = as_read.get(str(index)) or (room.get("type"), room.get("typed_by"))
        rooms[number] = {
            **room,
            "type": None if typed_by == "user" else kind,
            "typed_by": typed_by,
            "subtype": None,
            "rfpa_index": None,
            "source_id": None,
        }
    at = defaultdict(int, zip((room["rfpa_index"] for room in state.rooms), numbers, strict=True))
    links = {frozenset((at[a], at[b])): (kind, length) for a, b, kind, length in state.links}
    openings = {
        (*row[:7], *sorted(at[index] for index in row[7:]))
        for row in json.loads(state.properties["rfpa_openings"])
    }
    return plan, rooms, links, openings


def _only(properties: Properties, keys: frozenset[str]) -> Properties:
    return {key: value for key, value in properties.items() if key in keys and value is not None}
