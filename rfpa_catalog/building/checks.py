"""The checks that a dwelling passes before it is trusted, whatever its format.

Each gives a reason, with its place, for what it finds. Two more are in `holes` and `labels`.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Literal

import shapely

from rfpa_catalog.building.review import pointing_at, too_many_nameless
from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.reading.lettering import text_kind
from rfpa_catalog.reading.names import unnumbered
from rfpa_catalog.reasons import Reason
from rfpa_catalog.text import first_few

Checks = Literal["traced", "home", "one piece", "none"]  # each has all those of the next

LARGEST = {"bedroom": 70.0, "kitchen": 70.0, "bathroom": 35.0}  # m²
LARGEST_ROOM = 150.0  # m², of any other type
SMALLEST = {"living": 4.0, "dining": 2.0, "kitchen": 0.8}  # m², of a dwelling's largest room of the type
LARGEST_STUDIO = 65.0  # m²
LARGEST_SERVICE_ROOM = 30.0  # m²: a larger kitchen or store that dwarfs the living room has taken in a yard
LARGEST_CUPBOARD = 9.0  # m²: "WD" or "CL" in a larger room tags its wardrobe, and is not its name
DOOR_WIDTHS = 0.5, 1.9  # m: the least and the most for the middle one of a dwelling's inner doors
STAMP_ERROR = 1.4  # the factor by which rooms may differ from the areas that the source states for them
WIDEST_MISSING_HALL = 3.0  # m: rooms that are further apart are not one piece
SMALLEST_KITCHEN = 3.0  # m²
SMALLEST_LIVING_KITCHEN = 15.0  # m²: a living room this large is a place for a kitchen, whatever the bedrooms

_MAIN_ROOMS = ("living", "bedroom", "kitchen")
_FEWEST_DOORS = 3  # to show a usual width
_BALCONY_SHARE = 0.15  # of a dwelling's area: a smaller balcony that is really indoors changes it little
_SERVICE_TO_LIVING = 1.5  # times the living room
_MISREAD_SHARE = 1 / 3  # of the dwellings on a traced storey: with so many in doubt, all are
_AS_LARGE = 0.75  # of a room's area
_BEDROOM_ENSUITE = re.compile(r"bed ?(room)?[\W\d]*en.?suite", re.IGNORECASE)
_SAME_AREA = 0.5  # m²


def piece_doubts(plan: Plan, *, needs_stairs: bool) -> Iterator[Reason]:
    """Doubts for main rooms that lie apart from the rest, and for storeys that no stair joins.

    Without `needs_stairs`, a storey need only lie over or near the others. An outbuilding may lie anywhere.

    >>> from shapely import box
    >>> rooms = Room("Lounge", "living", box(0, 0, 4, 5)), Room("Bed", "bedroom", box(50, 0, 53, 4))
    >>> print(*piece_doubts(Plan(rooms), needs_stairs=True))
    it is in 2 pieces, and 'Bed' may be part of another dwelling
    """
    pieces = _pieces(plan, needs_stairs=needs_stairs)
    lived_in = [piece for piece in pieces if any(room.type in _MAIN_ROOMS for room in piece)]
    if len(lived_in) > 1:
        smallest = min(reversed(lived_in), key=len)
        apart = [room for room in smallest if room.type in _MAIN_ROOMS]
        names = first_few([room.name for room in apart], repr)
        if needs_stairs and len(_pieces(plan, needs_stairs=False)) < len(pieces):
            yield pointing_at(apart[0], Reason("no_door_to_rooms", rooms=names))
        else:
            yield pointing_at(apart[0], Reason("in_pieces", count=len(lived_in), rooms=names))


def home_doubts(plan: Plan, *, cooks: bool) -> Iterator[Reason]:
    """Doubts where a dwelling has not the sizes or the rooms of a home, or lacks a way into a bedroom.

    `cooks` says that its source shows a kitchen, be it only a hob in the living room.
    """
    if plan.scaled and (unlike := _size_doubt(plan) or _door_doubt(plan) or _stamp_doubt(plan)):
        yield unlike
    unnamed = [
        room for room in plan.rooms if room.typed_by in ("unknown", "generic") and room.type == "other"
    ]
    largest = max(plan.rooms, key=lambda room: room.area)
    if not (cooks or _has_place_for_kitchen(plan, unnamed)):
        yield pointing_at(largest, Reason("no_kitchen"))
    if not (plan.count("bathroom") or unnamed):
        yield pointing_at(largest, Reason("no_bathroom"))
    stair = next((room for room in plan.rooms if room.type == "stair"), None)
    # Many a whole bungalow has a stair to its roof or cellar.
    whole = cooks and plan.count("living") and plan.count("bedroom") > 1
    if stair and len(plan.storeys) == 1 and not whole and (not cooks or _is_inner(plan, stair)):
        yield pointing_at(stair, Reason("storey_not_drawn"))
    day_rooms = sum(map(plan.count, ("living", "dining", "study")))
    if not plan.count("bedroom") and day_rooms and (day_rooms > 2 or (plan.area or 0) > LARGEST_STUDIO):
        yield pointing_at(largest, Reason("no_bedroom"))
    yield from _closed_bedrooms(plan)


def tracing_doubts(plan: Plan) -> Iterator[Reason]:
    """Doubts where a traced dwelling may have gained a yard, or lost a room to a balcony."""
    indoors = [room for room in plan.rooms if room.indoors]
    area = sum(room.area for room in indoors)
    if nameless := too_many_nameless(plan):
        unsure = sum(room.area for room in nameless)
        yield pointing_at(max(nameless, key=lambda room: room.area), Reason("mostly_nameless", area=unsure))
    living = max((room.area for room in indoors if room.type == "living"), default=math.inf)
    for index, room in enumerate(plan.rooms):
        serves = room.indoors and room.type in ("kitchen", "bathroom", "storage", "other")
        if serves and room.area > max(LARGEST_SERVICE_ROOM, _SERVICE_TO_LIVING * living):
            yield pointing_at(room, Reason("size_unlike_home", name=room.name, area=room.area))
        if room.area >= LARGEST_CUPBOARD and _may_be_misnamed(room, plan):
            yield pointing_at(room, Reason("may_be_bedroom", name=room.name, type=room.type))
        if room.type == "balcony" and room.area > _BALCONY_SHARE * area and _parts_main_rooms(plan, index):
            yield pointing_at(room, Reason("balcony_walked_through", name=room.name))


def with_storey_doubts(plans: Sequence[Plan]) -> list[Plan]:
    """Traced dwellings, with a doubt for each that has none on a storey where several have one."""
    total = Counter(plan.storeys[0] for plan in plans)
    doubted = Counter(plan.storeys[0] for plan in plans if plan.doubts)
    misread = {storey for storey, count in doubted.items() if count >= max(2, _MISREAD_SHARE * total[storey])}
    doubts = (Reason("neighbours_in_doubt"),)
    return [
        replace(plan, doubts=plan.doubts or doubts) if plan.storeys[0] in misread else plan for plan in plans
    ]


def _pieces(plan: Plan, *, needs_stairs: bool) -> list[list[Room]]:
    """The sets of rooms that links join, or that are no further apart than a hall that is not drawn."""
    rooms, pairs = plan.rooms, [link[:2] for link in plan.links]
    if len(pieces := _joined(len(rooms), pairs)) > 1:
        polygons = [room.polygon for room in rooms]
        for a, b in shapely.STRtree(polygons).query(polygons, "dwithin", WIDEST_MISSING_HALL).T.tolist():
            stacked = not needs_stairs or rooms[a].type == rooms[b].type == "stair"
            if stacked or rooms[a].storey == rooms[b].storey:
                pairs.append((a, b))
        pieces = _joined(len(rooms), pairs)
    return [[rooms[index] for index in sorted(piece)] for piece in pieces]


def _joined(count: int, pairs: Iterable[tuple[int, int]]) -> list[set[int]]:
    """The sets into which some pairs join the numbers below `count`."""
    piece_of = [{index} for index in range(count)]
    for a, b in pairs:
        if piece_of[a] is not piece_of[b]:
            piece_of[a] |= piece_of[b]
            for index in piece_of[b]:
                piece_of[index] = piece_of[a]
    return list({id(piece): piece for piece in piece_of}.values())


def _size_doubt(plan: Plan) -> Reason | None:
    """A doubt for the first room whose size no home has, as where the unit is wrong or a wall is missing."""
    largest = {room.type: room.area for room in sorted(plan.rooms, key=lambda room: room.area)}
    if "living" in largest and "dining" in largest:  # in an open plan, where the one ends is anyone's guess
        largest["living"] = largest["dining"] = largest["living"] + largest["dining"]
    for room in plan.rooms:
        cramped = largest[room.type] < SMALLEST.get(room.type, 0.0)
        if cramped or (room.indoors and room.area > LARGEST.get(room.type, LARGEST_ROOM)):
            return pointing_at(room, Reason("size_unlike_home", name=room.name, area=room.area))
    return None


def _door_doubt(plan: Plan) -> Reason | None:
    doors = [each for each in plan.openings if each.kind == "door" and len(each.rooms) == 2]
    widths = [math.dist(door.start, door.end) for door in doors]
    if len(doors) < _FEWEST_DOORS or DOOR_WIDTHS[0] <= median(widths) <= DOOR_WIDTHS[1]:
        return None
    return Reason("doors_unlike_home", width=median(widths)).at(*doors[0].start, doors[0].storey)


def _stamp_doubt(plan: Plan) -> Reason | None:
    """A doubt where most rooms, or any bedroom that may be two, differ from the areas that are stated.

    Where a living room ends and a hall begins is anyone's guess, so one such room proves nothing.
    """
    stamped = [(room.area / room.declared_area, room) for room in plan.rooms if room.declared_area]
    wrong = [room for ratio, room in stamped if not 1 / STAMP_ERROR <= ratio <= STAMP_ERROR]
    doubled = [room for ratio, room in stamped if room.type == "bedroom" and ratio > STAMP_ERROR**2]
    if rooms := wrong if len(wrong) > max(1, len(stamped) / 2) else doubled:
        return pointing_at(rooms[0], Reason("size_disagrees", name=rooms[0].name, area=rooms[0].area))
    return None


def _has_place_for_kitchen(plan: Plan, unnamed: list[Room]) -> bool:
    """Whether a dwelling has a dining room, a room with no name, or a living room that is no small lounge."""
    if plan.count("dining") or any(room.area >= SMALLEST_KITCHEN for room in unnamed):
        return True
    bedroom = max((room.area for room in plan.rooms if room.type == "bedroom"), default=0.0)
    least = min(bedroom - _SAME_AREA, SMALLEST_LIVING_KITCHEN)
    return any(room.type == "living" and room.area >= least for room in plan.rooms)


def _is_inner(plan: Plan, room: Room) -> bool:
    """Whether a stair is the dwelling's own, and not the common one that leads to its front door."""
    stair = plan.rooms.index(room)
    ways = [each for each in plan.openings if stair in each.rooms and each.kind != "window"]
    if any(each.kind == "opening" and len(each.rooms) == 2 for each in ways):
        return True
    return any(each.kind == "entrance" and stair not in each.rooms for each in plan.openings)


def _may_be_misnamed(room: Room, plan: Plan) -> bool:
    """Whether a room of another type may be a bedroom.

    So may a store with only a tag for a name, a "bedroom ensuite", and the "room" that is taken for the
    living room where it is hardly larger than the others.
    """
    if room.type == "living" and room.typed_by == "generic" and unnumbered(room.name) == "room":
        return any(each.type == "bedroom" and each.area > _AS_LARGE * room.area for each in plan.rooms)
    if room.type == "bathroom":
        return _BEDROOM_ENSUITE.search(room.name) is not None
    return room.type == "storage" and text_kind(room.name) == "short"


def _parts_main_rooms(plan: Plan, balcony: int) -> bool:
    """Whether a balcony is the only way between some of the living rooms, bedrooms and kitchens."""
    ways = [link for link in plan.links if link.kind != "wall"]
    pieces = _joined(len(plan.rooms), (link[:2] for link in ways if balcony not in link[:2]))
    beyond = {link.a + link.b - balcony for link in ways if balcony in link[:2]}
    lived_in = (piece for piece in pieces if any(plan.rooms[room].type in _MAIN_ROOMS for room in piece))
    return sum(not beyond.isdisjoint(piece) for piece in lived_in) > 1


def _closed_bedrooms(plan: Plan) -> Iterator[Reason]:
    """A doubt for the bedrooms that no door, opening or stair leads into, in a plan whose doors are known."""
    entered = {room for each in plan.openings if each.kind != "window" for room in each.rooms}
    entered.update(room for link in plan.links if link.kind != "wall" for room in link[:2])
    closed = [
        room for index, room in enumerate(plan.rooms) if room.type == "bedroom" and index not in entered
    ]
    if closed and plan.doors_known:
        names = first_few([room.name for room in closed], repr)
        yield pointing_at(closed[0], Reason("no_door_to_rooms", rooms=names))
