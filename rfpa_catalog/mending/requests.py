"""Edits as Python and HTTP take them: a `kind`, and rooms by a place, a `room_id` or a name.

`Requests.value` turns one into the value that a building takes, and `request_for` turns that back.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rfpa_catalog.building.edits.marks import mark_of
from rfpa_catalog.building.edits.values import Edit, Mark, read_edits, write_edits
from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.mending.subject import Subject
from rfpa_catalog.store.store import Store
from rfpa_catalog.store.stored import StoredPlan, stored_plans
from rfpa_catalog.text import first_few, room_name_key, suggestion

Request = Mapping[str, Any]

_ACTIONS = {
    **{kind: kind for kind in ("split", "share", "drop", "divide", "join", "add_room")},
    **{kind: f"set_{kind}" for kind in ("entrance", "type", "scale", "storey")},
    **{"merge": "add_rooms", "door": "add_door", "no_door": "remove_door", "copy": "mere_copy"},
}
_OF_PLANS = ("accept", "retire", "same_as")  # they leave the building as it is
KINDS = (*_ACTIONS, *_OF_PLANS)
WITHIN_A_DWELLING = ("share", "drop", "door", "no_door", "entrance", "type", "divide", "join", *_OF_PLANS)
_ONE_ROOM = ("entrance", "type", "divide", "storey", "copy")


def kind_of(request: Any) -> str:
    """A request's kind. Raises `UsageError` if it has none that exists."""
    kind = request.get("kind") if isinstance(request, Mapping) else None
    if not isinstance(kind, str) or kind not in KINDS:
        hint = suggestion(str(kind), KINDS)
        raise UsageError(f"An edit needs a `kind`.{hint} The kinds are {', '.join(KINDS)}.")
    return kind


@dataclass
class Requests:
    """Reads a user's requests against one subject."""

    store: Store
    subject: Subject

    def value(self, request: Request) -> Edit:
        """The edit of the building that a request asks for."""
        kind, fields = kind_of(request), {key: value for key, value in request.items() if value is not None}
        self._check_possible(fields.pop("kind"))
        if own := fields.keys() & {"action", "to", "change", "undone", "misfit"}:
            raise UsageError(f"An edit has no field {min(own)!r}.")
        rooms = fields.pop("rooms", [])
        if not isinstance(rooms, list | tuple):
            raise UsageError("An edit's `rooms` must be a list.")
        rooms = [*rooms, *([fields.pop("room")] if "room" in fields else [])]
        marks = [self.mark(room) for room in rooms]
        if kind == "merge" and "plan" in fields:
            marks = [_inside(self.subject.named_plan()), _inside(self._to_merge(fields.pop("plan")))]
        if kind == "merge" and "into" not in fields:
            fields["to"], marks = self._whole_flats(marks)
        if (target := fields.pop("into", fields.pop("of", None))) is not None and kind != "copy":
            fields["to"] = self.mark(target)
        if "as" in fields:
            fields["kind"] = fields.pop("as")
        if isinstance(at := fields.get("at"), list | tuple) and len(at) == 3:
            fields |= {"at": at[:2], "storey": at[2]} if kind == "add_room" else {"at": at[:2]}
        if kind == "add_room" and fields.get("outline"):
            fields.pop("at", None)
        return read_edits([{**fields, "action": _ACTIONS[kind], "rooms": marks}])[0]

    def mark(self, room: Any) -> Mark:
        """A room, given as `[x, y, storey]`, as its `room_id`, or by a name that one room has."""
        if isinstance(room, str):
            return self._named(room)
        if not isinstance(room, list | tuple) or not 2 <= len(room) <= 4:
            raise UsageError("A room is given as [x, y, storey], by its room_id, or by its name.")
        given = dict(zip(("x", "y", "storey", "name"), room, strict=False))
        return read_edits([{"action": "drop", "rooms": [given]}])[0].rooms[0]

    def plan(self, request: Request) -> StoredPlan:
        """The plan that has the request's `room`, or else the one that was named."""
        if request.get("room") is None:
            found = stored_plans(self.subject.transaction, [self.subject.named_plan().plan_id])
        else:
            found = [plan for plan, _ in self.subject.rooms_at(self.mark(request["room"]))]
        if len(found) != 1:
            raise UsageError("That room is in no plan, or in two. Give a room that only this flat has.")
        return found[0]

    def _check_possible(self, kind: str) -> None:
        if not self.subject.state and kind not in WITHIN_A_DWELLING:
            raise UsageError(
                f"{self.subject.name} is stored without its building, which `{kind}` needs. If its file "
                "holds whole floors, ingest that again; otherwise mend the file itself."
            )

    def _whole_flats(self, marks: list[Mark]) -> tuple[Mark, list[Mark]]:
        """The first of some rooms, and all the rooms of the flats that have the others."""
        if len(marks) < 2:
            raise UsageError("To merge, give a room of each flat, or rooms and the flat to put them `into`.")
        building, (first, *others) = self.subject.edited.building, map(self.subject.space_at, marks)
        flats = [each.spaces for each in building.dwellings if first not in each.spaces]
        spaces = set(others).union(*(spaces for spaces in flats if set(spaces) & set(others)))
        return marks[0], [mark_of(building.spaces[space]) for space in sorted(spaces)]

    def _to_merge(self, name: Any) -> StoredPlan:
        own = self.subject.named_plan()
        found = stored_plans(self.subject.transaction, self.store.checked_ids([str(name)]))
        if found and found[0].plan_id == own.plan_id:
            raise UsageError("A plan cannot be merged with itself.")
        if not (found and self._is_here(found[0])):
            raise UsageError(
                f"{name} is not in the building of {own.plan_id}, so they cannot be merged. "
                "If they are one flat drawn twice, use --same-as."
            )
        return found[0]

    def _is_here(self, plan: StoredPlan) -> bool:
        if not self.subject.state:
            return plan.plan_id == self.subject.name
        is_in_building = plan.node.properties.get("rfpa_building") == self.subject.name
        return is_in_building and bool(self.subject.placed([plan]))

    def _named(self, name: str) -> Mark:
        plan_id, _, number = name.rpartition(":")
        if number.isdecimal():
            plan_id = self.store.current_ids([plan_id]).get(plan_id, plan_id)
            for plan in stored_plans(self.subject.transaction, [plan_id], self.store.projects):
                for node, room in zip(plan.rooms, plan.plan().rooms, strict=True):
                    if str(node.number) == number:
                        if not self._is_here(plan):
                            raise UsageError(f"The room {name} is in another building.")
                        return mark_of(room)
        if not (own := self.subject.plan):
            spaces = self.subject.edited.building.spaces
            marks = [mark_of(space) for space in spaces if room_name_key(space.name) == room_name_key(name)]
            alike = [(mark, str(place_of(mark)[:3])) for mark in marks]
            return _the_one(name, alike, [space.name for space in spaces])
        rooms = own.plan().rooms
        alike = [
            (mark_of(room), node.properties["room_id"])
            for node, room in zip(own.rooms, rooms, strict=True)
            if room_name_key(room.name) == room_name_key(name)
        ]
        return _the_one(name, alike, [room.name for room in rooms])


def request_for(edit: Edit) -> dict[str, Any]:
    """The request that asks for an edit, as JSON holds it."""
    (fields,) = write_edits([edit])
    action = fields.pop("action")
    kind = next(key for key in _ACTIONS if _ACTIONS[key] == action)
    rooms = [place_of(mark) for mark in edit.rooms]
    for evidence in ("rooms", "beside", "captions", "drawn", "doorways", "change"):
        fields.pop(evidence, None)
    if "kind" in fields:
        fields["as"] = fields.pop("kind")
    if fields.pop("to", None):
        fields["of" if kind == "storey" else "into"] = place_of(edit.to)  # type: ignore[attr-defined]
    named = {"room": rooms[0]} if kind in _ONE_ROOM and len(rooms) == 1 else {"rooms": rooms}
    return {"kind": kind, **named, **fields}


def place_of(mark: Mark) -> list[Any]:
    """A mark as `[x, y, storey]`, and then the room's name if it has that, for rooms may overlap."""
    return [round(mark.x, 4), round(mark.y, 4), mark.storey, *filter(None, [mark.name])]


def _inside(plan: StoredPlan) -> Mark:
    """A room that only this plan has, as it may share a balcony."""
    return mark_of(max(plan.plan().rooms, key=lambda room: (room.type != "balcony", room.area)))


def _the_one(name: str, alike: list[tuple[Mark, str]], names: list[str]) -> Mark:
    """The only room of a name, among some that are each given with what tells it apart."""
    if len(alike) > 1:
        which = first_few([told for _, told in alike], most=6)
        raise UsageError(f"{len(alike)} rooms are called {name!r}: {which}. Give the room_id of one.")
    if not alike:
        known = list(dict.fromkeys(names))
        hint = suggestion(name, known) or f" The rooms are called {first_few(known, repr, most=20)}."
        raise NotFoundError(f"No room is called {name!r}.{hint}")
    return alike[0][0]
