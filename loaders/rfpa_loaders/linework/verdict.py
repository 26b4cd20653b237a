"""How well a tracing went: a score to compare it with others, and the places where it may be wrong."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
import shapely

from rfpa_loaders.linework.cuts import WIDEST_DOOR
from rfpa_loaders.linework.furniture import DOUBLE_BED
from rfpa_loaders.linework.railings import leak_of
from rfpa_loaders.linework.regions import Border, Region
from rfpa_loaders.linework.room_names import INDOORS, OPEN_AIR, PRIVATE, RoomName, size_fit
from rfpa_loaders.linework.tracing import Tracing

_FEWEST_ROOMS = 4  # of a home
_OPEN_SHARE = 0.3  # of the way round a room: more than one side of it
_BED_TO_DOOR = 2.6  # m
_LEAST_LOSS, _LOST_SHARE = 3.0, 0.1  # m², and of the rooms' floor
_WRAPPED = 0.5  # a bedroom that fills less of its convex hull has run on round other rooms
_DAYLIT = ("bedroom", "room", "living")
_WAYS_IN = 2 / 3  # the share of the bedrooms and bathrooms that have one, where the doors are drawn
_DOORS_AMONG_SWINGS = 0.8  # the others are a cupboard's, a casement's or a wire's
# What a room's score is multiplied by, or loses.
_NO_WAY_IN, _NO_WINDOW, _NO_SWING_HUNG, _DOUBTED = 0.7, 0.92, 0.85, 0.5
_FURNITURE = 0.5  # for each share of the walls that stands inside rooms
_PRIVATE_ROOM_OPEN, _OTHER_ROOM_OPEN = 3.0, 0.2  # for each share of its outline that has no wall


class Doubt(NamedTuple):
    """A place where the reading may be wrong, and the name of the room there.

    Attributes:
        kind: `leak` for a room that its walls do not close, `no_room` for a name with no room round it,
            `shared_room` for a bedroom with no wall against another, or against a bathroom, and `no_owner`
            for floor among the rooms that is in none of them.
    """

    kind: Literal["leak", "no_room", "shared_room", "no_owner"]
    x: float
    y: float
    name: str = ""


def doubts_of(tracing: Tracing) -> Iterator[Doubt]:
    housed = {each for room in tracing.spaces for each in room.names}
    for index, name in enumerate(tracing.evidence.names):
        if index not in housed and name.use != "outside":
            yield Doubt("no_room", *name[:3])
    for room, space in tracing.spaces.items():
        use, wall_less = tracing.uses[room], _wall_less(room, tracing)
        at = space.polygon.representative_point()
        private = {name.name: name for name in tracing.names_in(room) if name.use in PRIVATE}
        sleepers = [
            each for each in wall_less if {tracing.uses.get(side) for side in each.sides} == {"bedroom"}
        ]
        if sleepers or (len(private) > 1 and any(name.use != "bathroom" for name in private.values())):
            yield Doubt("shared_room", at.x, at.y, space.name)
        leak = None if use in (*OPEN_AIR, None) else leak_of(room, tracing.borders)
        unmarked = [each for each in wall_less if not each.cut.is_marked]
        if use in ("bedroom", "bathroom") and _share(unmarked, space.polygon) > _OPEN_SHARE:
            leak = unmarked[0].cut
        if use in PRIVATE and space.polygon.area < _WRAPPED * space.polygon.convex_hull.area:
            yield Doubt("leak", at.x, at.y, space.name)
        elif leak:
            yield Doubt("leak", leak.middle[0], leak.middle[1], space.name)


def unowned_doubts(tracing: Tracing) -> Iterator[Doubt]:
    """A doubt where a bed stands in no room, or so much floor is in none that the area may be wrong."""
    rooms = [space.polygon for space in tracing.spaces.values()]
    doors = [
        way.border.cut.shape
        for way in tracing.ways
        if way.border.cut.leaf and any(side not in tracing.spaces for side in way.border.sides)
    ]
    for bed in (each.shape for each in tracing.evidence.fittings if each.kind == "bed"):
        double = bed.area > DOUBLE_BED and not shapely.intersects(rooms, bed).any()
        if (
            double
            and shapely.dwithin(doors, bed, _BED_TO_DOOR).any()
            and not tracing.walls.contains(bed.centroid)
        ):
            yield Doubt("no_owner", *bed.centroid.coords[0])
    lost = tracing.unowned
    if lost.area > max(_LEAST_LOSS, _LOST_SHARE * shapely.area(rooms).sum()):
        at = max(shapely.get_parts(lost), key=shapely.area).representative_point()
        yield Doubt("no_owner", at.x, at.y)


def doors_are_known(tracing: Tracing) -> bool:
    private = [room for room, use in tracing.uses.items() if use in PRIVATE]
    return len(_entered(tracing).intersection(private)) >= _WAYS_IN * len(private)


def score_of(tracing: Tracing) -> float:
    """From 0 to 1, how well size, shape and doors suit a room, on average over the names or spaces."""
    names, swings, spaces = tracing.evidence.names, tracing.evidence.swings, tracing.spaces
    if not spaces:
        return 0.0
    entered, lit = _entered(tracing), _lit(tracing)
    total = -_DOUBTED * sum(doubt.kind != "no_room" for doubt in doubts_of(tracing))
    for room, space in spaces.items():
        if own := tracing.names_in(room) if names else [RoomName(0, 0, "", space.type)]:
            sized = size_fit(own, np.array([space.polygon.area])).sum()
            dark = tracing.uses[room] in _DAYLIT and room not in lit
            served = (1 if room in entered else _NO_WAY_IN) * (_NO_WINDOW if dark else 1)
            total += sized * _shape_fit(room, tracing) * served
    rooms = sum(name.use != "outside" for name in names) or max(len(spaces), _FEWEST_ROOMS)
    leaves = len({way.border.cut for way in tracing.ways if way.border.cut.leaf})
    hung = min(1, leaves / min(len(swings), rooms) / _DOORS_AMONG_SWINGS) if swings else 1
    floors = [each.polygon for each in spaces.values()]
    total *= (
        1 - _FURNITURE * shapely.area(shapely.intersection(floors, tracing.walls)).sum() / tracing.walls.area
    )
    total *= 1 - min(_DOUBTED, tracing.unowned.area / shapely.area(floors).sum())
    return min(1.0, max(0.0, total / rooms)) * (_NO_SWING_HUNG + (1 - _NO_SWING_HUNG) * hung)


def _shape_fit(room: Region, tracing: Tracing) -> float:
    """From 0 to 1, how plain a room's outline is, and how much of it has walls."""
    outline, use = tracing.spaces[room].polygon, tracing.uses[room]
    box = shapely.oriented_envelope(outline)
    power, cost = (0.6, _PRIVATE_ROOM_OPEN) if use in PRIVATE else (0.3, _OTHER_ROOM_OPEN)
    plain = min(1.0, box.length / outline.length) * (outline.area / box.area) ** power
    railed = [
        each
        for each in tracing.borders
        if room in each.sides and each.cut.origin == "line" and each.cut.lines
    ]
    unwalled = cost * _share(_wall_less(room, tracing), outline) + (use in INDOORS) * _share(railed, outline)
    return float(plain * max(1 - _DOUBTED, 1 - unwalled))


def _lit(tracing: Tracing) -> set[Region]:
    """The rooms that have a window, or a way onto a balcony."""
    return {
        side
        for kind, border in tracing.ways
        if kind == "window" or any(tracing.uses.get(side) == "balcony" for side in border.sides)
        for side in border.sides
    }


def unparted(tracing: Tracing) -> Iterator[shapely.LineString]:
    """A line from the name of each room that needs walls to each name that no wall parts it from."""
    for room in tracing.spaces:
        near = {room, *(side for border in _wall_less(room, tracing) for side in border.sides)}
        for one, other in combinations([name for each in near for name in tracing.names_in(each)], 2):
            if {one.use, other.use} & {*PRIVATE, "lift", "shaft"} or one.use == other.use == "balcony":
                yield shapely.LineString([one[:2], other[:2]])


def _entered(tracing: Tracing) -> set[Region]:
    return {side for kind, border in tracing.ways if kind != "window" for side in border.sides}


def _wall_less(room: Region, tracing: Tracing) -> list[Border]:
    """A room's openings that are wider than a door."""
    openings = (border for kind, border in tracing.ways if kind == "opening" and border.width > WIDEST_DOOR)
    return [border for border in openings if room in border.sides]


def _share(borders: list[Border], outline: shapely.Polygon) -> float:
    return float(sum(border.width for border in borders) / outline.envelope.length)
