"""The edits that change rooms' outlines: divide one, join some, and add one that was missed."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import shapely
import shapely.ops
from shapely import LineString, Polygon
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.building.building import TypedSpace
from rfpa_catalog.building.edits import answers
from rfpa_catalog.building.edits.doors import open_wall, remove_ways, walls_of
from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.building.edits.dwellings import dwelling_of, give, house
from rfpa_catalog.building.edits.marks import find, find_all, likeness, outline_of, recorded, within
from rfpa_catalog.building.edits.values import AddRoom, Divide, Join, RoomName, changed
from rfpa_catalog.building.labels import label_doubts
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.enclosures import DOORWAYS, SMALLEST_ROOM
from rfpa_catalog.geometry.outlines import single_parts
from rfpa_catalog.layout import Gap, Space
from rfpa_catalog.plan import ROOM_TYPES, Link, Point, TypedBy
from rfpa_catalog.reading.profile import NOT_ROOMS
from rfpa_catalog.reasons import Place, Reason

_PRIVATE = ("bedroom", "bathroom", "room")
_LIVED_IN = ("bedroom", "room", "living", "kitchen")
_SAME_ROOM = 0.7  # intersection over union, for a room that a revision has itself drawn
_SQUARE_WITHIN = math.radians(6)  # a line this near to a wall's direction is meant to have it
_WIDEST_WALL = 0.6  # m: two doorways this near to each other are the two faces of one
_FREE_SHARE = 0.5  # of a new room, which no other may have


def divide(draft: Draft, edit: Divide, *, new: bool) -> Divide:
    """Cut a room in two. The larger part is still that room."""
    if not new and _is_divided(draft, edit):
        return edit
    (room,) = find_all(draft, edit.rooms, most=1)
    whole, marks = draft.spaces[room], recorded(draft, [room])
    if whole.dropped:
        raise UsageError(f"{draft.called(room)} is dropped, so it cannot be divided")
    large, small = _cut(whole.polygon, edit.line)
    answers.settle_in(draft, answers.OUTLINE, [room])
    whole = draft.spaces[room]._replace(declared_area=None, fittings=())  # either part may have them
    names = [_inside(edit.captions, part) for part in (large, small)]
    unnamed = TypedSpace("", None, small, whole.storey, "unknown", groups=whole.groups, height=whole.height)
    keeps_name = not edit.captions or any(each.name == whole.name for each in names[0])
    first = (
        whole
        if keeps_name or not any(names)
        else _named(unnamed, names[0])._replace(source_id=whole.source_id)
    )
    draft.put(room, first._replace(polygon=large))
    other = draft.add(_named(unnamed, names[1]))
    for owner in draft.owners(room):
        dwelling = draft.dwellings[owner]
        draft.set_dwelling(owner, dwelling._replace(spaces=(*dwelling.spaces, other)))
    give(draft, [part for part in (room, other) if draft.spaces[part].use in NOT_ROOMS], None)
    _keep_stairs(draft, room, other)
    _part(draft, room, other, edit.between)
    _doubt_names(draft, [room, other], edit.captions)
    return changed(edit, rooms=marks)


def join(draft: Draft, edit: Join, *, new: bool) -> Join:
    """Make one room of several, with the floor under the walls between them."""
    if not new and _is_joined(draft, edit):
        return edit
    rooms = find_all(draft, edit.rooms, least=2)
    marks, spaces = recorded(draft, rooms), [draft.spaces[room] for room in rooms]
    if len({space.storey for space in spaces}) > 1:
        raise UsageError("those rooms are on different storeys, so they cannot be one room")
    walls = [wall for room in rooms for wall in walls_of(draft, room, rooms)]
    under = [LineString(wall[2:4]).buffer(wall.thickness / 2 + 1e-4, cap_style="flat") for wall in walls]
    floor = shapely.union_all([*draft.polygons(rooms), *under]).simplify(1e-3)
    if not isinstance(floor, Polygon):
        raise UsageError("those rooms share no wall, so they cannot be one room")
    floor = Polygon(floor.exterior, [ring for ring in floor.interiors if Polygon(ring).area >= SMALLEST_ROOM])
    rooms.sort(key=lambda room: _claim_to_name(draft.spaces[room]))
    kept, *others = rooms
    owners = draft.owners(kept) or draft.owners(*rooms)[:1]
    remove_ways(draft, [w for w in draft.ways_of(*rooms) if len(set(w.opening.rooms) & set(rooms)) == 2])
    answers.settle_in(draft, answers.OUTLINE, rooms)
    answers.settle_whose(draft, answers.WHOSE, others)
    give(draft, others, None)
    draft.gone.update(others)
    fittings = tuple(sorted({kind for space in spaces for kind in space.fittings}))
    height = min((space.height for space in spaces if space.height), default=None)
    joined = draft.spaces[kept]._replace(polygon=floor, declared_area=None, height=height, fittings=fittings)
    draft.put(kept, joined)
    if owners and not draft.owners(kept):
        give(draft, [kept], owners[0])
    for other in others:
        _move_stairs(draft, other, kept)
    answers.settle_overlaps(draft, rooms)
    return changed(edit, rooms=marks)


def _claim_to_name(space: TypedSpace) -> tuple[bool, bool, float]:
    """Least for the part that a joined room is called after: named before guessed, and then the largest."""
    return space.use in (None, *NOT_ROOMS), space.typed_by == "contents", -round(space.polygon.area, 3)


def add_room(draft: Draft, edit: AddRoom, *, new: bool) -> AddRoom:
    """Add a room whose outline `source.with_source` has found, or draw one again."""
    outline = outline_of(edit.outline)
    old = [] if not edit.rooms else find_all(draft, edit.rooms, most=1)
    marks, storey = recorded(draft, old), draft.spaces[old[0]].storey if old else edit.storey
    taken = [room for room in draft.built_near(storey, outline) if room not in old]
    if not new and any(likeness(draft.spaces[room].polygon, outline) >= _SAME_ROOM for room in taken):
        return edit
    floor = max(
        single_parts(outline - shapely.union_all(draft.polygons(taken))),
        key=lambda part: part.area,
        default=outline,
    )
    if floor.area < max(SMALLEST_ROOM, _FREE_SHARE * outline.area):
        raise UsageError("most of that outline is in other rooms already; divide, join or drop those first")
    names, first_there = _inside(edit.captions, floor), not draft.owners(*draft.on(storey))
    if old:
        (room,) = old
        answers.settle_in(draft, answers.OUTLINE, old)
        space = draft.spaces[room]._replace(polygon=floor, declared_area=None)
        draft.put(room, _as_stated(space if space.use else _named(space, names), edit))
        answers.settle_overlaps(draft, old)
    else:
        room = draft.add(_as_stated(_named(TypedSpace("", None, floor, storey, "unknown"), names), edit))
    _add_doorways(draft, storey, edit.doorways)
    anchor = find(draft, edit.to) if edit.to else None
    if draft.spaces[room].use in NOT_ROOMS:
        give(draft, [room], None)
    elif anchor is not None:
        give(draft, [room], dwelling_of(draft, anchor))
    elif not old:
        house(draft, room)
    unread = _settle_missing(draft, room, first_there=first_there)
    # Where nothing was read, every name that has no room yet is a doubt.
    as_read = any(storey in own for own in draft.base.storeys_of_dwellings)
    _doubt_names(draft, [room], edit.captions if unread or not as_read else names)
    return changed(edit, rooms=marks, to=None if anchor is None else recorded(draft, [anchor])[0])


def _cut(polygon: Polygon, points: Sequence[Point]) -> tuple[Polygon, Polygon]:
    """The larger and the smaller part into which a line cuts a room."""
    path = [complex(*point) for point in dict.fromkeys(points)]
    if len(path) < 2:
        raise UsageError("a dividing line needs two different points")
    drawn = LineString(points)
    if len(path) == 2:
        path = _squared(path[0], path[1], polygon)
    reach = polygon.length
    for end, before in ((0, 1), (-1, -2)):
        path[end] += reach * (path[end] - path[before]) / abs(path[end] - path[before])
    line = LineString([(point.real, point.imag) for point in path])
    if not line.is_simple and not drawn.is_simple:
        raise UsageError("the dividing line crosses itself")
    chords = single_parts(shapely.line_merge(line & polygon))
    # Carried on, it may cross another arm of the room too. Round a column, it needs all its pieces.
    chords.sort(key=lambda chord: -(drawn & chord.buffer(0.3)).length)
    for knife in (*(_lengthened(chord) for chord in chords[:1] if chord.length), line):
        parts = sorted(shapely.ops.split(polygon, knife).geoms, key=lambda part: -round(part.area, 3))
        if len(parts) == 2 and parts[1].area >= SMALLEST_ROOM and drawn.distance(polygon) < _WIDEST_WALL:
            return parts[0], parts[1]
    raise UsageError("that line does not cut the room into two rooms; draw it from wall to wall")


def _squared(start: complex, end: complex, polygon: Polygon) -> list[complex]:
    """A line that is nearly square to a room's longest wall, turned about its middle to be so."""
    ring = [complex(*point) for point in polygon.exterior.coords]
    wall = max((b - a for a, b in pairwise(ring)), key=abs)
    half, middle = (end - start) / 2, (start + end) / 2
    for axis in (wall / abs(wall), 1j * wall / abs(wall)):
        if abs((half / axis).imag) <= abs(half) * math.sin(_SQUARE_WITHIN):
            half = axis * (half / axis).real
    return [middle - half, middle + half]


def _lengthened(chord: LineString) -> LineString:
    """A chord that surely crosses the outline that it ends on."""
    path = [complex(*point) for point in chord.coords]
    for end, before in ((0, 1), (-1, -2)):
        path[end] += 1e-4 * (path[end] - path[before]) / abs(path[end] - path[before])
    return LineString([(point.real, point.imag) for point in path])


def _part(draft: Draft, room: int, other: int, between: str | None) -> None:
    """Put a door or an opening between the two parts of a room, unless a wall is to part them."""
    if between is None:
        entered = {each for way in draft.ways_of(room, other) for each in way.opening.rooms}
        private = any(draft.spaces[part].use in _PRIVATE for part in (room, other))
        between = "wall" if private and ({room, other} <= entered or not entered) else "opening"
    walls = walls_of(draft, room, [other])
    if between == "door" and walls:
        open_wall(draft, room, walls, "door", None, None)
    for wall in walls if between == "opening" else ():
        open_wall(draft, room, [wall], "opening", None, None)


def _keep_stairs(draft: Draft, room: int, other: int) -> None:
    """Let the stairs of a room that is divided arrive in the part that lies over or under their other end."""
    ends = [link.a + link.b - room for link in draft.stair_links if room in link[:2]]
    if ends:
        wells = [
            stair.shape for stair in draft.stairs if stair.shape.intersects(draft.spaces[ends[0]].polygon)
        ]
        well = shapely.union_all(shapely.buffer(wells or draft.polygons(ends), 0.3))
        if (well & draft.spaces[other].polygon).area > (well & draft.spaces[room].polygon).area:
            _move_stairs(draft, room, other)


def _move_stairs(draft: Draft, old: int, new: int) -> None:
    pairs = (sorted(new if end == old else end for end in link[:2]) for link in draft.stair_links)
    draft.stair_links = list(dict.fromkeys(Link(a, b, "stair") for a, b in pairs))


def _is_divided(draft: Draft, edit: Divide) -> bool:
    """Whether a revision has itself drawn two rooms in the place of the one."""
    for mark in edit.rooms[:1]:
        outline = outline_of(mark.outline)
        rooms = draft.polygons(within(draft, mark.storey, outline))
        if len(rooms) > 1 and isinstance(outline, Polygon):
            parts = _cut(outline, edit.line)
            return all(any(likeness(part, room) >= _SAME_ROOM for room in rooms) for part in parts)
    return False


def _is_joined(draft: Draft, edit: Join) -> bool:
    """Whether a revision has itself drawn one room in the place of the several."""
    outlines = [outline_of(mark.outline) for mark in edit.rooms]
    whole = shapely.union_all(outlines)
    return bool(outlines) and any(
        likeness(room, whole) >= _SAME_ROOM
        and all((room & each).area >= _SAME_ROOM * each.area for each in outlines)
        for room in draft.polygons(draft.built_near(edit.rooms[0].storey, whole))
        if not any(likeness(room, each) > 0.99 for each in outlines)
    )


def _inside(names: Sequence[RoomName], area: BaseGeometry) -> list[RoomName]:
    return [name for name in names if shapely.intersects_xy(area, *name.at)]


def _named(space: TypedSpace, names: Sequence[RoomName]) -> TypedSpace:
    """A space with the name, of those written in it, whose use comes first in the paper's order."""
    order = (*ROOM_TYPES[:6], "room", *ROOM_TYPES[6:], *NOT_ROOMS, None)
    if not names:
        return space
    best = min(names, key=lambda name: order.index(name.use))
    typed_by: TypedBy = "unknown" if best.use is None else "generic" if best.use == "room" else "name"
    others = tuple(name.name for name in names if name is not best and name.use)
    return space._replace(name=best.name, use=best.use, typed_by=typed_by, other_names=others)


def _as_stated(space: TypedSpace, edit: AddRoom) -> TypedSpace:
    """A space with the name and the type that an edit gives it, if any."""
    if edit.name:
        space = _named(space, [name for name in edit.captions if name.name == edit.name][:1])._replace(
            name=edit.name
        )
    if edit.type:
        space = space._replace(use=edit.type, typed_by="generic" if edit.type == "room" else "user")
    return space


def _add_doorways(draft: Draft, storey: int, doorways: Sequence[tuple[Point, Point]]) -> None:
    """Add a gap for each break in a new room's walls that has none."""
    drawn = [gap.shape for gap in draft.gaps(storey).values()]
    lines = (LineString(ends) for ends in doorways)
    bare = [line for line in lines if not shapely.dwithin(drawn, line.centroid, _WIDEST_WALL).any()]
    gaps = [Gap("door" if line.length <= DOORWAYS[1] else "opening", line, storey) for line in bare]
    draft.change_gaps(storey, add=gaps)


def _settle_missing(draft: Draft, room: int, *, first_there: bool) -> bool:
    """Settle the doubts that a room is missing which may be this one, and say whether a whole view was."""
    space = draft.spaces[room]

    def is_this(doubt: Reason, holder: object) -> bool:
        if doubt.code == "name_outside_rooms" and doubt.place:
            return answers.is_in(draft, doubt.place, [room]) or (
                doubt.values["name"] == space.name
                and space.polygon.distance(shapely.Point(doubt.place[:2])) < 2
            )
        nameless = doubt.code == "space_missing" or "a room with no name" in doubt
        return nameless or repr(space.name.strip()).casefold() in doubt.casefold()

    unread = answers.settle(draft, ["view_unread"], is_this)
    answers.settle(draft, answers.MISSING_ROOM, is_this)
    if first_there and len(draft.storeys) > 1:
        answers.settle(draft, answers.MISSING_STOREY)
    return unread


def _doubt_names(draft: Draft, rooms: list[int], names: Sequence[RoomName]) -> None:
    """Raise the doubts that reading would, for names that share one of some rooms or are in none."""
    storey = draft.spaces[rooms[0]].storey
    others = [
        room
        for room in draft.built_near(storey, shapely.MultiPoint([each.at for each in names]))
        if room not in rooms
    ]
    places = [(each.name, Place(*each.at, storey)) for each in names if each.use in _LIVED_IN]
    labels = [(name, place) for name, place in places if not answers.is_in(draft, place, others)]
    spaces = [Space("", polygon, storey=storey) for polygon in draft.polygons(rooms)]
    known = {doubt.place for doubt in draft.doubts if isinstance(doubt, Reason)}
    draft.doubts += [doubt for doubt in label_doubts(labels, spaces) if doubt.place not in known]
