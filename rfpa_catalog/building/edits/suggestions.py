"""The edits that may answer each reason for review, thought of but not yet tried."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from statistics import median
from typing import NamedTuple

import shapely

from rfpa_catalog.building.edits import answers
from rfpa_catalog.building.edits.doors import SHORTEST_WALL
from rfpa_catalog.building.edits.draft import Draft, reachable
from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.marks import mark_of, view_mark
from rfpa_catalog.building.edits.source import names_in
from rfpa_catalog.building.edits.values import (
    AddDoor,
    AddRoom,
    AddRooms,
    Divide,
    Drop,
    Edit,
    Join,
    Mark,
    MereCopy,
    RemoveDoor,
    SetEntrance,
    SetScale,
    SetStorey,
    SetType,
    Share,
    Split,
)
from rfpa_catalog.building.review import SUPPLIED_BY
from rfpa_catalog.plan import Link, Plan
from rfpa_catalog.reading.names import has_kitchen
from rfpa_catalog.reading.profile import NO_PROFILE, NOT_ROOMS
from rfpa_catalog.reasons import Reason

_WAYS_IN = ("hall", "living", "dining", "stair", "kitchen")  # where a missed door leads, likeliest first
_UNNAMED = ("unknown_name", "unknown_name_unscaled", "no_name", "no_name_unscaled", "mostly_nameless")
_WRONG_SIZE = ("size_unlike_home", "size_disagrees", "doors_unlike_home", "unit_unclear")
_TWO_ROOMS = (
    "several_names",
    "bedroom_may_be_two",
    "also_named_bedroom",
    "size_disagrees",
    "size_unlike_home",
)
_VIEWS = (*answers.COPY, *answers.MISSING_STOREY, "view_unread", "stair_and_no_bedroom", "no_bedroom")
_TYPES = {
    **dict.fromkeys(_UNNAMED, ("bedroom", "hall", "storage", "living")),
    "may_be_bedroom": ("bedroom",),
    "also_named_bedroom": ("bedroom",),
    "bedroom_too_small": ("storage",),
    "bedroom_too_large": ("living",),
    "bedroom_too_narrow": ("hall",),
    "bedroom_in_basement": ("storage",),
    "bedroom_other_use": ("study", "other"),
    "bedroom_of_staff": ("other",),
    "bedroom_part": ("storage",),
    "bedroom_part_of": ("storage",),
    "balcony_walked_through": ("hall",),
    "no_main_room": ("living", "bedroom"),
}
_UNITS = {"millimetres": 0.001, "centimetres": 0.01, "inches": 0.0254, "feet": 0.3048, "metres": 1.0}
_USUAL_ROOMS = 3.0, 30.0  # m²: the least and the most for the middle one of a dwelling's rooms
_USUAL_DOOR = 0.85  # m


class Fix(NamedTuple):
    """Edits that may answer a reason, and the words for the button that makes them."""

    label: str
    edits: tuple[Edit, ...]


class FlatInDoubt:
    """A dwelling in doubt, for thinking of fixes. Rooms are spaces of the edited building."""

    def __init__(self, edited: EditedBuilding, owner: int, plan: Plan) -> None:
        self.building = building = edited.building
        self.draft, self.owner, self.spaces = Draft(building), owner, building.spaces
        self.rooms = sorted(building.dwellings[owner].spaces)
        same = len(plan.rooms) == len(self.rooms)
        self.types = (
            {room: each.type for room, each in zip(self.rooms, plan.rooms, strict=True)} if same else {}
        )
        self.largest = max(self.rooms, key=self.area)
        self.storeys = sorted(building.storeys_of_dwellings[owner])
        self.links = [link for link in building.links if self.spaces[link.a].storey in self.storeys]

    def fixes(self, reason: Reason, room: int | None) -> Iterator[Fix]:
        """The edits that may answer a reason about a room, or about the whole dwelling."""
        code = reason.code
        if code in (*answers.SEVERAL_DWELLINGS, "rooms_may_be_dwelling", "in_pieces"):
            yield from self._parting()
        if code in (*answers.MISSING_ROOM, "door_into_hole") and reason.place:
            x, y, storey = reason.place
            name = f" {reason.values['name']!r}" if code == "name_outside_rooms" else ""
            yield _fix(f"Add the missing room{name}", AddRoom(storey=storey, at=(x, y)))
        if code == "door_into_hole" and room is not None:
            yield _fix(
                "That door is the entrance",
                SetEntrance(rooms=self.marks(room), at=self._door_to(room, reason)),
            )
        if code == "door_to_other_dwelling":
            yield from self._walling_up()
        if code in _WRONG_SIZE:
            yield from self._scaling(reason)
        if code in _VIEWS:
            yield from self._stacking(code)
        if code in (*SUPPLIED_BY, "door_to_other_dwelling", "only_generic_names", "no_known_name"):
            yield from self._completing(code)
        if room is not None:
            yield from self._of_room(reason, room)
        if code in (*SUPPLIED_BY, "no_main_room", "no_known_name", "repeated_name", "only_generic_names"):
            yield _fix("This is no dwelling: drop it", Drop(rooms=self.marks(*self.rooms)))

    def room_of(self, reason: Reason) -> int | None:
        """The room that a reason is about: the one at its place, or else the dwelling's own that it names."""
        if reason.place and reason.code != "door_into_hole":
            return next(iter(answers.named_rooms(self.draft, reason)), None)
        if reason.code == "several_kitchens":
            return max(filter(self._cooks, self.rooms), default=None)
        named = (room for room in self.rooms if repr(self.spaces[room].name.strip()) in reason)
        return next(named, self.largest if reason.code == "no_main_room" else None)

    def mark(self, room: int) -> Mark:
        return mark_of(self.spaces[room])

    def marks(self, *rooms: int) -> tuple[Mark, ...]:
        return tuple(map(self.mark, rooms))

    def area(self, room: int) -> float:
        return float(self.spaces[room].polygon.area)

    def type(self, room: int) -> str | None:
        return self.types.get(room, self.spaces[room].use)

    def _of_room(self, reason: Reason, room: int) -> Iterator[Fix]:
        code, space, called = reason.code, self.spaces[room], self.draft.called(room)
        marks, beside = self.marks(room), self._beside([room])
        apart = (
            len(self.rooms) > 1 and room in self.rooms and not any(other in self.rooms for other in beside)
        )
        frames = any(
            space.polygon.contains(self.spaces[other].polygon) for other in self.rooms if other != room
        )
        if space.use is None and (apart or frames):
            yield _fix("Drop this title block", Drop(rooms=marks))
        if code in _TWO_ROOMS:
            yield from self._dividing(room)
        if code == "room_not_closed":
            yield _fix(f"Find the walls of {called} again", AddRoom(rooms=marks, at=(marks[0].x, marks[0].y)))
        if code in (*answers.WHOSE, "in_pieces"):
            yield from self._housing(answers.named_rooms(self.draft, reason) or [room])
        if code in (*answers.OVERLAP, "bedroom_part", "bedroom_part_of"):
            others = [i for i in self.rooms if i != room and repr(self.spaces[i].name.strip()) in reason]
            for other in others[:1] or [i for i in beside if self.type(i) == "bedroom"][:1]:
                yield _fix(f"Join it to {self.draft.called(other)}", Join(rooms=self.marks(room, other)))
                if code in answers.OVERLAP:
                    yield _fix(f"Drop {self.draft.called(other)}", Drop(rooms=self.marks(other)))
        if code in _TYPES:
            keeps = () if code in (*_UNNAMED, "no_main_room") else (self.type(room) or "other",)
            for use in dict.fromkeys([*_TYPES[code], *keeps]):
                yield _fix(f"Type it as {use}", SetType(rooms=marks, type=use))
        if code == "storey_not_drawn" and self.type(room) == "stair":
            yield _fix("The stair is a shared one", Share(rooms=marks, kind="stair"))
        if code in (
            *_UNNAMED,
            *answers.OVERLAP,
            *answers.OUTLINE,
            *answers.WHOSE,
            "size_unlike_home",
            "in_pieces",
        ):
            yield _fix(f"Drop {called}", Drop(rooms=marks))

    def _parting(self) -> Iterator[Fix]:
        """Part it at the one door, or the one hall, that leaves two homes."""
        inner = [link for link in self.links if link.a in self.rooms and link.b in self.rooms]
        ways = [link[:2] for link in inner if link.kind != "wall"]
        halls = [room for room in self.rooms if self.type(room) in ("hall", "stair")]
        cuts: list[tuple[list[int], list[tuple[int, int]]]] = [([], ways)]
        cuts += [([], [other for other in ways if other != way]) for way in ways]
        cuts += [([hall], [way for way in ways if hall not in way]) for hall in halls]
        seeds = {room for room in self.rooms if self._cooks(room) or self.type(room) == "living"}
        options = []
        for shared, pairs in cuts:
            left = set(seeds)
            while left:
                part = sorted(reachable([min(left)], pairs))
                rest = sorted(set(self.rooms).difference(part, shared))
                left.difference_update(part)
                homes = sorted(map(self._like_home, (part, rest)))
                options.append(((homes[0], homes[1], -len(shared), part[0]), part, shared))
        if options and (best := max(options))[0][0] >= 2:
            _, part, shared = best
            sharing = [Share(rooms=self.marks(*shared), kind="corridor")] if shared else []
            yield _fix("Part into two flats here", Split(rooms=self.marks(*part)), *sharing)

    def _like_home(self, rooms: list[int]) -> float:
        """A point each for a kitchen, a bathroom, a living room and a bedroom, and half for a hall."""
        types = {self.type(room) for room in rooms}
        return (
            any(map(self._cooks, rooms))
            + len(types & {"bathroom", "living", "bedroom"})
            + ("hall" in types) / 2
        )

    def _cooks(self, room: int) -> bool:
        return self.type(room) == "kitchen" or has_kitchen(self.spaces[room].name)

    def _housing(self, rooms: list[int]) -> Iterator[Fix]:
        """Give rooms a door, or give them to a dwelling beside them, or to none."""
        called, beside = self.draft.called(rooms[0]), self._beside(rooms)
        own = [other for other in beside if other in self.rooms]
        ways_in = sorted(
            (i for i in own if self.type(i) in _WAYS_IN), key=lambda i: _WAYS_IN.index(self.type(i) or "")
        )
        if rooms[0] in self.rooms:
            for other in (other for other in ways_in if beside[other].kind == "wall"):
                room = beside[other].a + beside[other].b - other
                yield _fix(f"Add a door to the {self.type(other)}", AddDoor(rooms=self.marks(room, other)))
        else:
            whole = [i for owner in self.draft.owners(*rooms) for i in self.building.dwellings[owner].spaces]
            group = whole or self._loose_with(rooms)
            yield _fix(
                f"Add {called} to this flat", AddRooms(rooms=self.marks(*group), to=self.mark(self.largest))
            )
        for other in (other for other in beside if other not in self.rooms and self.draft.owners(other)):
            if rooms[0] in self.rooms and self.spaces[other].use != "balcony":
                yield _fix(
                    f"Give {called} to the flat next door",
                    AddRooms(rooms=self.marks(*rooms), to=self.mark(other)),
                )
                break
        yield _fix(f"Make {called} shared", Share(rooms=self.marks(*rooms), kind="other"))

    def _completing(self, code: str) -> Iterator[Fix]:
        """Supply what it lacks: from a room of its own, from a room of nobody's, or from a neighbour."""
        wanted, beside = sorted(SUPPLIED_BY.get(code, ())), self._beside(self.rooms)
        unknown = [room for room in self.rooms if self.spaces[room].use in (None, "room")]
        for room in sorted(unknown, key=self.area, reverse=code != "no_bathroom")[:1] if wanted else ():
            yield _fix(
                f"Type {self.draft.called(room)} as {wanted[-1]}",
                SetType(rooms=self.marks(room), type=wanted[-1]),
            )
        here = self.mark(self.largest)
        for other in beside:
            if self.spaces[other].use in wanted and not self.draft.owners(other):
                yield _fix(
                    f"Add {self.draft.called(other)} to this flat", AddRooms(rooms=self.marks(other), to=here)
                )
        neighbours = (i for i in beside if self.draft.owners(i) and self.spaces[i].use != "balcony")
        ranked = sorted(neighbours, key=lambda other: (beside[other].kind == "wall", -beside[other].length))
        for other in ranked[:1] if "bedroom" not in wanted or not any(map(self._cooks, self.rooms)) else ():
            merging = AddRooms(rooms=self.marks(*self.rooms), to=self.mark(other))
            yield _fix(f"Merge with the flat that has {self.draft.called(other)}", merging)

    def _walling_up(self) -> Iterator[Fix]:
        for other, link in self._beside(self.rooms).items():
            if link.kind != "wall" and self.draft.owners(other):
                yield _fix(
                    f"Remove the door to {self.draft.called(other)}", RemoveDoor(rooms=self.marks(*link[:2]))
                )

    def _dividing(self, room: int) -> Iterator[Fix]:
        """Divide a room halfway between the two names in it that are furthest apart."""
        space = self.spaces[room]
        names = [complex(*name.at) for name in names_in(self.draft, space.storey, space.polygon, NO_PROFILE)]
        ring = [complex(*point) for point in shapely.oriented_envelope(space.polygon).exterior.coords]
        for a, b in sorted(combinations(names[:20], 2), key=lambda pair: -abs(pair[0] - pair[1]))[:1]:
            sides = [(ring[i + 1] - ring[i]) / abs(ring[i + 1] - ring[i]) for i in (0, 1)]
            along = min(sides, key=lambda side: abs(((b - a) / side).real))
            line = tuple((point.real, point.imag) for point in ((a + b) / 2 - along, (a + b) / 2 + along))
            yield _fix("Divide it between its names", Divide(rooms=self.marks(room), line=line))

    def _scaling(self, reason: Reason) -> Iterator[Fix]:
        """Scale it to the areas that are written in its rooms, to its doors, or to the other unit."""
        spaces = [self.spaces[room] for room in self.rooms]
        ratios = sorted(
            (each.declared_area / each.polygon.area) ** 0.5 for each in spaces if each.declared_area
        )
        factors = {}
        if len(ratios) > 1 and abs(median(ratios) - 1) > 0.1:
            factors["Scale it to the areas that are written"] = median(ratios)
        if reason.code == "doors_unlike_home" and reason.values["width"]:
            factors["Scale it to doors of the usual width"] = _USUAL_DOOR / reason.values["width"]
        usual = median(self.area(room) for room in self.rooms)
        for unit, metres in _UNITS.items() if not _USUAL_ROOMS[0] < usual < _USUAL_ROOMS[1] else ():
            if _USUAL_ROOMS[0] < usual * metres**2 < _USUAL_ROOMS[1]:
                factors[f"It is drawn in {unit}"] = metres
        if reason.code == "unit_unclear" and {reason.values["name"], reason.values["other"]} <= _UNITS.keys():
            for unit in (reason.values["name"], reason.values["other"]):
                factors[f"It is drawn in {unit}"] = _UNITS[unit] / _UNITS[reason.values["name"]]
        for label, factor in factors.items():
            yield _fix(label, SetScale(line=((0, 0), (1, 0)), metres=min(factor, 1e4)))

    def _stacking(self, code: str) -> Iterator[Fix]:
        """Make a storey of each spare view that shows rooms, or take it for a copy."""
        here, top = self.mark(self.largest), self.storeys[-1]
        views = sorted(
            self.building.spare_views, key=lambda view: (not view.spaces, view.copy_of is not None)
        )
        for view in [each for each in views if each.spaces or code not in SUPPLIED_BY][:2]:
            called, mark = repr(view.title) if view.title else "the other view", view_mark(view)
            yield _fix(f"Make {called} the storey above", SetStorey(view=mark, storey=top + 1, to=here))
            if code in (*answers.COPY, "view_unread"):
                yield _fix(f"Take {called} for a copy", MereCopy(view=mark))
        if len(self.storeys) > 1 and code in answers.COPY:
            upstairs = next(room for room in self.rooms if self.spaces[room].storey == top)
            yield _fix(f"Storey {top} is only a copy", MereCopy(rooms=self.marks(upstairs)))

    def _door_to(self, room: int, reason: Reason) -> tuple[float, float] | None:
        """The middle of a room's outer door that is nearest to a reason's place."""
        doors = (way.opening for way in self.draft.ways_of(room) if len(way.opening.rooms) == 1)
        middles = [(complex(*door.start) + complex(*door.end)) / 2 for door in doors]
        place = complex(*reason.place[:2]) if reason.place else 0j
        nearest = min(middles, key=lambda middle: abs(middle - place), default=None)
        return None if nearest is None else (nearest.real, nearest.imag)

    def _beside(self, rooms: list[int]) -> dict[int, Link]:
        """The spaces round some rooms, each with its best link to them: a door, or else the longest wall."""
        links = sorted(self.links, key=lambda link: (link.weight, link.length))
        outward = (each for each in links if (each.a in rooms) != (each.b in rooms))
        return {
            link.b if link.a in rooms else link.a: link
            for link in outward
            if link.kind != "wall" or link.length >= SHORTEST_WALL
        }

    def _loose_with(self, rooms: list[int]) -> list[int]:
        """Some rooms of no dwelling, with the others that doors join to them, but for passages."""
        loose = {
            i
            for link in self.links
            for i in link[:2]
            if self.spaces[i].use not in (*NOT_ROOMS, "hall", "stair")
        }
        loose -= {room for dwelling in self.building.dwellings for room in dwelling.spaces}
        return sorted(
            reachable(
                rooms, [each[:2] for each in self.links if each.kind != "wall" and {*each[:2]} <= loose]
            )
        )


def _fix(label: str, *edits: Edit) -> Fix:
    return Fix(label, edits)
