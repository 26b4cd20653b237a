"""The edits that add or remove a door or a wall-less opening, or set the entrance."""

from __future__ import annotations

from collections.abc import Iterable

import shapely
from shapely import LineString

from rfpa_catalog.building.edits import answers
from rfpa_catalog.building.edits.draft import Draft, Way, reachable
from rfpa_catalog.building.edits.dwellings import dwelling_of
from rfpa_catalog.building.edits.marks import find_all, recorded
from rfpa_catalog.building.edits.values import AddDoor, RemoveDoor, SetEntrance, changed
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.survey import THICKEST_WALL
from rfpa_catalog.geometry.walls import WallStretch, wall_stretches
from rfpa_catalog.layout import Gap
from rfpa_catalog.plan import OpeningKind, Point
from rfpa_catalog.reasons import Reason

DOOR_WIDTH = 0.8  # m
SHORTEST_WALL = 0.45  # m: a shorter one has no room for a door
_SAME_DOOR = 0.3  # m: a point this near to a door means that door
_FARTHEST_FROM_WALL = 1.5  # m, for a point that means it


def add_door(draft: Draft, edit: AddDoor, *, new: bool) -> AddDoor:
    """Put a door in a wall. Where there is a wall-less opening, the door takes its place, and the reverse."""
    rooms = _built(draft, find_all(draft, edit.rooms, least=min(len(edit.rooms), 2) or 1, most=2))
    ways = _between(draft, rooms)
    ways = _at(ways, edit.at, _SAME_DOOR) if len(rooms) == 1 or (new and edit.at) else ways
    if any((way.opening.kind == "opening") == (edit.kind == "opening") for way in ways):
        if new:
            raise UsageError(
                f"there is {'a door' if edit.kind == 'door' else 'an opening'} {_where(draft, rooms)} already"
            )
        at = edit.at
    else:
        walls = walls_of(draft, rooms[0], rooms[1:] or [None])
        if not walls:
            raise UsageError(f"there is no wall {_where(draft, rooms)} that a door could lead through")
        remove_ways(draft, ways)
        at = open_wall(draft, rooms[0], walls, edit.kind, edit.at, edit.width)
        if not _between(draft, rooms):
            raise UsageError(f"the wall {_where(draft, rooms)} has no room for a door there")
    draft.parted.discard(frozenset(rooms))
    draft.mend(*rooms)
    if len(rooms) == 2 and len(draft.owners(*rooms)) == 1 and all(map(draft.owners, rooms)):
        _settle_reached(draft, rooms)
    return changed(edit, rooms=recorded(draft, rooms), at=at)


def remove_door(draft: Draft, edit: RemoveDoor, *, new: bool) -> RemoveDoor:
    """Wall up the ways between two rooms, or out of one's dwelling."""
    rooms = find_all(draft, edit.rooms, least=min(len(edit.rooms), 2) or 1, most=2)
    ways = _between(draft, rooms)
    if edit.at:
        # A revision may have moved the only door along its wall.
        ways = _at(ways, edit.at, _FARTHEST_FROM_WALL) or (ways if len(rooms) == 2 and len(ways) == 1 else [])
    stairs = [link for link in draft.stair_links if set(link[:2]) == set(rooms)]
    if new and not (ways or stairs):
        raise UsageError(f"there is no door {_where(draft, rooms)}")
    at = _middle(ways[0]) if edit.at and ways else edit.at
    draft.walled_up.update(rooms if any(way.number not in draft.added for way in ways) and rooms[1:] else ())
    draft.stair_links = [link for link in draft.stair_links if link not in stairs]
    draft.parted.update(frozenset(link[:2]) for link in stairs)
    remove_ways(draft, ways)
    draft.mend(*rooms)
    return changed(edit, rooms=recorded(draft, rooms), at=at)


def set_entrance(draft: Draft, edit: SetEntrance, *, new: bool) -> SetEntrance:
    """Make a room's door its dwelling's only entrance."""
    (room,) = find_all(draft, edit.rooms, most=1)
    owner = dwelling_of(draft, room)
    own = draft.dwellings[owner].spaces
    ways = _between(draft, [room])
    if edit.at:
        ways = _at(ways, edit.at, _SAME_DOOR if new else _FARTHEST_FROM_WALL)
    if not ways:
        space = draft.spaces[room]
        near = [
            other
            for other in draft.built_near(space.storey, space.polygon, THICKEST_WALL)
            if other not in own
        ]
        common = [other for other in near if not draft.owners(other) and draft.spaces[other].use != "shaft"]
        walls = walls_of(draft, room, [*near, None] if edit.at else common) or walls_of(draft, room, [None])
        if not walls:
            raise UsageError(f"{draft.called(room)} has no wall on the edge of its dwelling")
        at = open_wall(draft, room, walls, "entrance", edit.at, None)
        ways = _at(_between(draft, [room]), at, _SAME_DOOR)
    if not ways:
        raise UsageError(f"the wall of {draft.called(room)} has no room for a door there")
    # A door to shared space is likelier than one to the open air, and that than one into a neighbour.
    way = min(ways, key=lambda way: (len(draft.owners(*way.opening.rooms)), -len(way.opening.rooms)))
    draft.parted.add(frozenset(way.opening.rooms))
    draft.set_dwelling(owner, draft.dwellings[owner]._replace(entrance=way.gap, mended=True))
    return changed(edit, rooms=recorded(draft, [room]), at=_middle(way))


def walls_of(draft: Draft, room: int, others: Iterable[int | None]) -> list[WallStretch]:
    """A room's walls that are long enough for a door, towards some other spaces or, for None, the outside."""
    space, wanted = draft.spaces[room], set(others)
    near = [room, *(i for i in draft.built_near(space.storey, space.polygon, THICKEST_WALL) if i != room)]
    own = (wall for wall in wall_stretches(list(draft.polygons(near))) if wall.a == 0)
    named = (wall._replace(a=room, b=None if wall.b is None else near[wall.b]) for wall in own)
    return [wall for wall in named if wall.b in wanted and wall.length >= SHORTEST_WALL]


def open_wall(
    draft: Draft,
    room: int,
    walls: list[WallStretch],
    kind: OpeningKind,
    at: Point | None,
    width: float | None,
) -> Point:
    """Put a gap in the wall that is nearest to a point, or else the longest, and return the gap's middle."""
    lines = [LineString([wall.start, wall.end]) for wall in walls]
    point = shapely.Point(at) if at else max(lines, key=lambda line: round(line.length, 3)).centroid
    line = min(lines, key=point.distance)
    if line.distance(point) > _FARTHEST_FROM_WALL:
        raise UsageError(f"({point.x:.2f}, {point.y:.2f}) is not by that wall of {draft.called(room)}")
    half = min(width or (line.length if kind == "opening" else DOOR_WIDTH), line.length) / 2
    middle = min(max(line.project(point), half), line.length - half)
    gap = LineString(shapely.get_coordinates(line.interpolate([middle - half, middle + half])).round(6))
    storey = draft.spaces[room].storey
    draft.change_gaps(storey, add=[Gap(kind, gap, storey)])
    return gap.centroid.x, gap.centroid.y


def remove_ways(draft: Draft, ways: list[Way]) -> None:
    """Remove some openings. Where one shape makes several, the others stay, each as a line of its own."""
    for way in ways:
        storey = way.gap.storey
        if way.number in draft.gaps(storey):
            around = draft.ways_of(*draft.built_near(storey, way.gap.shape, THICKEST_WALL))
            gone = [each.opening for each in ways]
            others = [
                each.opening for each in around if each.number == way.number and each.opening not in gone
            ]
            lines = [way.gap._replace(shape=LineString([each.start, each.end])) for each in others]
            draft.change_gaps(storey, remove=[way.number], add=lines, drawn=way.number not in draft.added)


def _between(draft: Draft, rooms: list[int]) -> list[Way]:
    """The ways between two rooms; or for one, those that lead out of its dwelling."""
    ways = draft.ways_of(rooms[0])
    if len(rooms) == 2:
        return [way for way in ways if rooms[1] in way.opening.rooms]
    own = {room for owner in draft.owners(*rooms) for room in draft.dwellings[owner].spaces} - {*rooms}
    return [way for way in ways if own.isdisjoint(way.opening.rooms)]


def _at(ways: list[Way], at: Point | None, metres: float) -> list[Way]:
    """The way that is nearest to a point, if it is within some metres of it. With no point, all."""
    if at is None:
        return ways
    far = {
        LineString(way.opening[1:3]).distance(shapely.Point(at)) - way.opening.thickness / 2: way
        for way in ways
    }
    return [far[min(far)]] if far and min(far) <= metres else []


def _middle(way: Way) -> Point:
    (x0, y0), (x1, y1) = way.opening.start, way.opening.end
    return (x0 + x1) / 2, (y0 + y1) / 2


def _built(draft: Draft, rooms: list[int]) -> list[int]:
    for room in rooms:
        if draft.spaces[room].dropped:
            raise UsageError(f"{draft.called(room)} is dropped, so it can have no door")
    if len({draft.spaces[room].storey for room in rooms}) > 1:
        raise UsageError("those rooms are on different storeys, so no door can join them")
    return rooms


def _where(draft: Draft, rooms: list[int]) -> str:
    names = [draft.called(room) for room in rooms]
    return f"between {names[0]} and {names[1]}" if rooms[1:] else f"from {names[0]} to the outside"


def _settle_reached(draft: Draft, rooms: list[int]) -> None:
    """Settle the doubts about rooms with no door, where the new door leads to them from other rooms."""
    own = draft.dwellings[draft.owners(*rooms)[0]]
    if not any(Reason.read(doubt).code in answers.WHOSE_BY_DOORS for doubt in own.doubts):
        return
    pairs = [way.opening.rooms for way in draft.ways_of(*own.spaces)] + [
        link[:2] for link in draft.stair_links
    ]
    reached = reachable(rooms, [pair for pair in pairs if set(pair) <= set(own.spaces)])
    if any(draft.spaces[room].use in ("living", "kitchen", "hall") for room in reached):
        answers.settle_whose(draft, answers.WHOSE_BY_DOORS, reached)
