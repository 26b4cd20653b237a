"""Finding the rooms and views that an edit names, and recording the evidence for finding them again."""

from __future__ import annotations

from collections.abc import Iterable

import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from rfpa_catalog import limits
from rfpa_catalog.building.building import TypedSpace
from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.building.edits.values import Mark, ViewMark
from rfpa_catalog.errors import UsageError
from rfpa_catalog.layout import SpareView
from rfpa_catalog.plan import Point, Room
from rfpa_catalog.reading.names import LONGEST_NAME
from rfpa_catalog.text import counted

# Intersection over union of a room and the outline that was recorded for it:
_SAME_ROOM = 0.7
_SAME_NAMED_ROOM = 0.4  # where it has kept its name
_MOSTLY = 0.75  # the share of a space that must lie within some outlines to be one of them
_SAME_VIEW = 0.7  # the least ratio of a view's size to the recorded one


def mark_of(room: TypedSpace | Room) -> Mark:
    """What names a space or a room in a new edit."""
    point = room.polygon.point_on_surface()
    return Mark(x=point.x, y=point.y, storey=room.storey, name=room.name[:LONGEST_NAME])


def view_mark(view: SpareView) -> ViewMark:
    """What names a spare view in an edit."""
    area = sum(space.polygon.area for space in view.spaces)
    return ViewMark(title=view.title[:LONGEST_NAME], area=area, length=view.underlay.lines.length)


def recorded(draft: Draft, spaces: Iterable[int]) -> tuple[Mark, ...]:
    """The marks of some spaces, with their outlines as evidence."""
    typed = (draft.spaces[space] for space in spaces)
    return tuple(mark_of(each).model_copy(update={"outline": corners_of(each.polygon)}) for each in typed)


def corners_of(polygon: Polygon) -> tuple[Point, ...]:
    """A polygon's outer corners, simplified if they are more than an edit may hold."""
    ring, tolerance = polygon.exterior, polygon.length / 1e5
    while len(ring.coords) > limits.EDIT_POINTS:
        ring, tolerance = ring.simplify(tolerance), 2 * tolerance
    return tuple((round(x, 6), round(y, 6)) for x, y in shapely.get_coordinates(ring)[:-1].tolist())


def outline_of(corners: tuple[Point, ...]) -> BaseGeometry:
    """The area within some corners; or where they cross, their convex hull."""
    drawn = Polygon(corners if len(corners) > 2 else ())
    return drawn if drawn.is_valid else drawn.convex_hull


def likeness(a: BaseGeometry, b: BaseGeometry) -> float:
    """The intersection over union of two areas."""
    shared = a.intersection(b).area
    return float(shared / (a.area + b.area - shared)) if shared else 0.0


def match(draft: Draft, mark: Mark) -> int | None:
    """The space that a mark names, if there is one: by its outline if it has one, and else by its point."""
    spaces, point = draft.spaces, shapely.Point(mark.x, mark.y)

    def is_named(space: int) -> bool:
        return spaces[space].name[:LONGEST_NAME] == mark.name

    if not mark.outline:
        around = [
            space for space in draft.near(mark.storey, point) if spaces[space].polygon.intersects(point)
        ]
        return min(
            around, key=lambda i: (not is_named(i), spaces[i].dropped, spaces[i].polygon.area), default=None
        )
    outline = outline_of(mark.outline)
    near = draft.near(mark.storey, outline)
    for space in near:
        if is_named(space) and corners_of(spaces[space].polygon) == mark.outline:
            return space
    fits = {space: likeness(Polygon(spaces[space].polygon.exterior), outline) for space in near}
    likely = [i for i in near if fits[i] >= (_SAME_NAMED_ROOM if mark.name and is_named(i) else _SAME_ROOM)]
    return max(likely, key=lambda space: (round(fits[space], 1), is_named(space), fits[space]), default=None)


def find(draft: Draft, mark: Mark) -> int:
    """As `match`, but raises `UsageError` where there is no such space."""
    if (space := match(draft, mark)) is None:
        raise UsageError(f"there is no room at ({mark.x:.2f}, {mark.y:.2f}) on storey {mark.storey}")
    return space


def find_all(draft: Draft, marks: Iterable[Mark], *, least: int = 1, most: int | None = None) -> list[int]:
    """The spaces that some marks name, each once.

    Raises:
        UsageError: One is not found, or they are too few or too many.
    """
    spaces = list(dict.fromkeys(find(draft, mark) for mark in marks))
    if len(spaces) < least:
        raise UsageError("name a room" if least == 1 else "name two different rooms")
    if most is not None and len(spaces) > most:
        raise UsageError(f"name no more than {counted(most, 'room')}")
    return spaces


def find_region(draft: Draft, marks: tuple[Mark, ...]) -> list[int]:
    """As `find_all`; but where a revision has moved walls among the rooms, those that fill their place."""
    if not marks or not all(mark.outline for mark in marks):
        return find_all(draft, marks)
    spaces = []
    for storey in sorted({mark.storey for mark in marks}):
        here = [mark for mark in marks if mark.storey == storey]
        matched = [match(draft, mark) for mark in here]
        found = {space for space in matched if space is not None}
        outlines = [outline_of(mark.outline) for mark in here]
        same_area = abs(shapely.area(draft.polygons(found)).sum() - shapely.area(outlines).sum()) < 0.01
        if not same_area:
            region = shapely.union_all(outlines)
            found.update(within(draft, storey, region))
            filled = shapely.union_all(draft.polygons(found))
            for mark, space, outline in zip(here, matched, outlines, strict=True):
                if space is None and (outline & filled).area < _MOSTLY * outline.area:
                    find(draft, mark)
        spaces += sorted(found)
    return spaces or find_all(draft, marks)


def within(draft: Draft, storey: int, area: BaseGeometry) -> list[int]:
    """The built spaces that lie mostly in an area."""
    near = draft.built_near(storey, area)
    return [
        i for i in near if (draft.spaces[i].polygon & area).area >= _MOSTLY * draft.spaces[i].polygon.area
    ]


def find_view(draft: Draft, mark: ViewMark) -> SpareView:
    """The spare view that a mark names. Its lines count only where they are loaded.

    Raises:
        UsageError: There is none.
    """

    def fit(view: SpareView) -> float:
        own = view_mark(view)
        sizes = [(own.area, mark.area), (own.length or mark.length, mark.length)]
        return min(min(pair) / max(pair) if any(pair) else 1.0 for pair in sizes) * (own.title == mark.title)

    view = max(draft.spare_views, key=fit, default=None)
    if view is None or fit(view) < _SAME_VIEW:
        raise UsageError(f"the drawing has no spare view {mark.title!r} of that size")
    return view
