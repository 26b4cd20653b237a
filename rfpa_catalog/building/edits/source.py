"""Reading from the source's own lines and text what an edit needs of them.

That is done once, and recorded in the edit, so that edits can be applied again without the lines.
"""

from __future__ import annotations

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from rfpa_catalog import limits
from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.building.edits.marks import corners_of, find_all, likeness, match, outline_of
from rfpa_catalog.building.edits.values import AddRoom, Divide, Edit, Mark, RoomName, changed
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.enclosures import SMALLEST_ROOM, breaks, enclosure, segments_near, snapped
from rfpa_catalog.plan import Point
from rfpa_catalog.reading.lettering import text_kind
from rfpa_catalog.reading.names import LONGEST_NAME, read_name
from rfpa_catalog.reading.profile import Profile

_LARGEST_ROOM = 10_000.0  # m²
_NEXT_DOOR = 5.0  # m: a name this near to a room is probably of the same dwelling
_OWN_NAME = 1.2  # m: a name this near to the point that is picked is that room's own
_WALLED = 0.5  # the share of an outline that must be drawn, for the breaks in it to be doorways
_STILL_DRAWN = 0.8  # of the share that was drawn, in a revision that still has the room


def with_source(draft: Draft, edit: Edit, profile: Profile) -> Edit:
    """An edit with what the source shows: a room's outline, its doorways and the names in it.

    Raises:
        UsageError: The outline is no room's, or the lines round the point do not close, or a revision no
            longer draws them.
    """
    if isinstance(edit, Divide) and edit.rooms and (room := match(draft, edit.rooms[0])) is not None:
        space = draft.spaces[room]
        return changed(edit, captions=names_in(draft, space.storey, space.polygon, profile))
    if not isinstance(edit, AddRoom):
        return edit
    old = find_all(draft, edit.rooms, least=0, most=1)
    storey = draft.spaces[old[0]].storey if old else edit.storey
    lines = (
        shapely.multilinestrings(
            shapely.get_parts([underlay.lines for underlay in draft.underlays if underlay.storey == storey])
        )
        or shapely.MultiLineString()
    )
    if not (old or lines or draft.on(storey) or draft.on(storey - 1) or draft.on(storey + 1)):
        raise UsageError(f"the building has no storey {storey}")
    if edit.drawn is not None:
        outline = _still_there(draft, edit, lines, old)
    elif edit.outline:
        outline = _traced(draft, edit.outline, storey, lines)
    elif edit.at:
        outline = _pointed_at(draft, edit.at, storey, lines, old, profile)
    else:
        raise UsageError("give a point inside the new room, or its outline")
    drawn, doorways = breaks(outline, segments_near(lines, outline.buffer(0.1)))
    built = shapely.union_all(
        draft.polygons(i for i in draft.built_near(storey, outline, _NEXT_DOOR) if i not in old)
    )
    captions = names_in(draft, storey, outline | (outline.buffer(_NEXT_DOOR) - built), profile)
    if edit.name:
        point = outline.point_on_surface()
        stated = RoomName(name=edit.name, at=(point.x, point.y), use=read_name(edit.name, profile))
        captions = (stated, *(each for each in captions if not shapely.intersects_xy(outline, *each.at)))
    return changed(
        edit,
        storey=storey,
        outline=corners_of(outline),
        drawn=round(drawn, 2),
        doorways=tuple(doorways[: limits.ROOMS]) if drawn >= _WALLED else (),
        captions=captions[: limits.ROOMS],
    )


def names_in(draft: Draft, storey: int, area: BaseGeometry, profile: Profile) -> tuple[RoomName, ...]:
    """The rooms' names that the source writes in an area: whole words first, and of those the largest."""
    written = [
        each for underlay in draft.underlays if underlay.storey == storey for each in underlay.captions
    ]
    inside = shapely.intersects_xy(area, [each.x for each in written], [each.y for each in written])
    here = [each for each, is_inside in zip(written, inside, strict=True) if is_inside]
    kinds = {each: text_kind(each.text, profile) for each in here if len(each.text) <= LONGEST_NAME}
    names = sorted(
        (c for c in kinds if kinds[c] in ("room", "short")), key=lambda c: (kinds[c] != "room", -c.height)
    )
    found = (RoomName(name=c.text.strip(), at=(c.x, c.y), use=read_name(c.text, profile)) for c in names)
    return tuple(name for name in found if name.use not in ("gross", "ignore"))[: limits.ROOMS]


def _traced(draft: Draft, corners: tuple[Point, ...], storey: int, lines: BaseGeometry) -> Polygon:
    """A traced outline, snapped to the source's lines and to the rooms beside it."""
    corners = tuple(dict.fromkeys(corners))
    if len(corners) < 3 or not (drawn := Polygon(corners)).convex_hull.area:
        raise UsageError("an outline needs three corners that are not in one line")
    if not drawn.is_valid:
        raise UsageError("the outline crosses itself")
    if not SMALLEST_ROOM <= drawn.area <= _LARGEST_ROOM or drawn.length > _LARGEST_ROOM:
        raise UsageError(
            f"an outline of {drawn.area:,.1f} m² is no room's; if the scale is wrong, set it first"
        )
    rooms = shapely.get_exterior_ring(draft.polygons(draft.built_near(storey, drawn, 1.0)))
    guides = shapely.GeometryCollection([*shapely.get_parts(lines), *rooms])
    neat = Polygon(snapped(corners, segments_near(guides, drawn.buffer(0.5))))
    return neat if neat.is_valid and neat.area >= SMALLEST_ROOM else drawn


def _pointed_at(
    draft: Draft, at: Point, storey: int, lines: BaseGeometry, old: list[int], profile: Profile
) -> Polygon:
    """The room whose walls are round a point. With no lines, the other rooms and walls must enclose it."""
    point = shapely.Point(at)
    taken = [room for room in draft.built_near(storey, point, 3 * _NEXT_DOOR) if room not in old]
    for room in taken:
        if draft.spaces[room].polygon.contains(point):
            raise UsageError(f"that point is in {draft.called(room)} already; to part it, divide it")
    walls = [
        wall.shape
        for wall in draft.walls
        if wall.storey == storey and wall.shape.dwithin(point, 3 * _NEXT_DOOR)
    ]
    gaps = [gap.shape for gap in draft.gaps(storey).values() if gap.shape.dwithin(point, 3 * _NEXT_DOOR)]
    solid = [] if lines else list(shapely.make_valid([*walls, *gaps]))
    names = sorted(
        names_in(draft, storey, point.buffer(3 * _NEXT_DOOR), profile),
        key=lambda n: point.distance(shapely.Point(n.at)),
    )
    others = [
        name.at
        for name in names[1:]
        if shapely.Point(name.at).distance(shapely.Point(names[0].at)) > _OWN_NAME
    ]
    outline = enclosure(lines, at, [*draft.polygons(taken), *solid], others)
    if outline is None and (dropped := match(draft, Mark(x=at[0], y=at[1], storey=storey))) is not None:
        outline = draft.spaces[dropped].polygon if dropped not in old else None
    if outline is None:
        raise UsageError("the walls round that point do not close; trace the room, or set the scale first")
    return outline


def _still_there(draft: Draft, edit: AddRoom, lines: BaseGeometry, old: list[int]) -> Polygon:
    """The outline of a room that was added, in a revision whose lines must still show it."""
    outline = outline_of(edit.outline)
    if not isinstance(outline, Polygon) or not SMALLEST_ROOM <= outline.area <= _LARGEST_ROOM:
        raise UsageError("that outline is no room's")
    redrawn = any(
        likeness(room, outline) > 0.7 for room in draft.polygons(draft.built_near(edit.storey, outline))
    )
    if (redrawn and not old) or breaks(outline, segments_near(lines, outline.buffer(0.1)))[
        0
    ] >= _STILL_DRAWN * (edit.drawn or 0):
        return outline
    raise UsageError("the walls of that room are no longer drawn")
