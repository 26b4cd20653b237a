"""The edges of the rooms that walls do not close: balconies, porches and yards with a railing or a step."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import shapely

from rfpa_catalog.geometry.arrays import Geometries
from rfpa_loaders.linework.cuts import WIDEST_DOOR, Cut, along
from rfpa_loaders.linework.lines import Lines, grown, left_of, united
from rfpa_loaders.linework.regions import Border, Region
from rfpa_loaders.linework.room_names import INDOORS, RoomName, has_several_homes, size_fit

# Lengths are in metres.
_REACH = 8.0  # from a name to the far end of its balcony
_DEEPEST_BALCONY, _STEP = 3.0, 0.4
_LARGEST_LOGGIA = (
    12.0  # m²: a larger place with no walls is a yard or a carport, unless it is named a balcony
)
_SMALLEST_BALCONY = 1.2  # m²
_RAIL = 0.05  # half the width that a drawn line is given, so that a sloppy corner still closes
_SHORTEST_RAILS = 0.3, 0.9, 1.8  # tried in turn: a short line may be the railing, or what stands inside it
_RAILED = (*INDOORS, "balcony", "hall", "stair", "storage", "other")
_LEAKING = 0.2  # the share of a room's outline that is open to the outside, with nothing drawn there


def leak_of(room: Region, borders: Sequence[Border]) -> Cut | None:
    """Where a room lies open to the outside, if much of it does."""
    bare = [
        border
        for border in borders
        if room in border.sides and (border.one.outside or border.other.outside)
        if not (border.cut.lines or border.cut.holds or border.cut.origin == "jambs")
    ]
    if sum(border.width for border in bare) <= _LEAKING * room.shape().envelope.length:
        return None
    return max(bare, key=lambda border: border.width).cut


def unenclosed(
    names: Sequence[RoomName], rooms: Sequence[Region], borders: Sequence[Border]
) -> list[RoomName]:
    """The names with no room, or whose room runs on into the grounds, or a bathroom's into a bedroom."""
    settled: set[int] = set()
    for room in (room for room in rooms if room.names):
        own = [names[each] for each in room.names]
        may_be_outdoors = all(name.use in ("balcony", "other", "storage", None) for name in own)
        too_large = room.area > _LARGEST_LOGGIA and size_fit(own, np.array([room.area])).max() < 0.9
        balconies = [
            border
            for border in borders
            if room in border.sides
            and not (border.cut.lines or border.cut.holds)
            and border.width > WIDEST_DOOR
            if all(
                names[each].use in ("balcony", "other", None) for side in border.sides for each in side.names
            )
        ]
        if not leak_of(room, borders) and not (may_be_outdoors and (too_large or balconies)):
            sleeps = any(name.use == "bedroom" for name in own)
            settled.update(each for each in room.names if not (sleeps and names[each].use == "bathroom"))
    return [name for each, name in enumerate(names) if each not in settled and name.use in _RAILED]


def beyond_outer_doors(names: Sequence[RoomName], borders: Sequence[Border]) -> Iterator[RoomName]:
    """A place outside each door that is no front door, where there may be a balcony with no name.

    Such a door is a bedroom's; a living room's where a hall has the front door; and any main room's on a
    floor of several flats.
    """
    doors = [
        (border.cut, room, {names[each].use for each in room.names})
        for border in borders
        for room, other in (border.sides, border.sides[::-1])
        if (border.cut.leaf or border.cut.slides) and other.outside
    ]
    wanted = {*INDOORS} - {"bathroom"} if has_several_homes(names) else {"bedroom", "room"}
    if any("hall" in uses for _, _, uses in doors):
        wanted |= {"living", "dining", "study"}
    for cut, room, uses in doors:
        if uses & wanted:
            places = cut.middle + np.outer([1, -1], left_of(cut.direction)) * (cut.thickness / 2 + _STEP)
            x, y = max(places, key=lambda place: room.shape().distance(shapely.Point(place)))
            yield RoomName(round(x, 1), round(y, 1), "", "other")


def railed_floor(name: RoomName, solid: shapely.Geometry, lines: Lines) -> shapely.Polygon | None:
    """The floor that drawn lines enclose round a name, beside the `solid` of walls, doors and windows.

    A balcony that has no edge drawn reaches as far beyond its name as that stands from the wall.
    """
    at = shapely.Point(name.x, name.y)
    ground = at.buffer(_REACH, cap_style="square")
    free = shapely.get_parts(ground - grown(solid & ground, _RAIL))
    free = united(free[shapely.dwithin(free, at, 3 * _RAIL)])
    near = lines.tree.query(free, "intersects")
    best, best_fit = None, 0.3
    square = np.abs(lines.direction[near]).min(axis=1) < 0.05
    for tried in (
        *(square & (lines.length[near] >= each) for each in _SHORTEST_RAILS),
        lines.length[near] > 2 * _RAIL,
    ):
        drawn = lines.tree.geometries[near[tried]]
        parts = shapely.get_parts(free - united(shapely.buffer(drawn, _RAIL, cap_style="square")))
        for part in parts[shapely.dwithin(parts, at, 3 * _RAIL)]:
            floor = shapely.simplify(grown(shapely.Polygon(part.exterior), _RAIL), _RAIL)
            fit = size_fit([name], np.array([floor.area]))[0]
            if fit > best_fit and ground.contains(floor) and shapely.dwithin(solid, part, 4 * _RAIL):
                best, best_fit = floor, fit
        if best_fit > 0.95:
            break
    if best is None or best.area < _SMALLEST_BALCONY or (not name.name and best.area > _LARGEST_LOGGIA):
        best = _paved_floor(at, free, lines.tree.geometries[near], ground) or best
    if best is None and name.use == "balcony" and 0.3 < solid.distance(at) < _DEEPEST_BALCONY:
        wall, middle = np.array(shapely.shortest_line(solid, at).coords)
        parts = shapely.get_parts(along(wall, 2 * middle - wall, _DEEPEST_BALCONY).shape & grown(free, _RAIL))
        best = min(parts, key=at.distance, default=None)
    if not isinstance(best, shapely.Polygon) or (name.use == "other" and best.area > _LARGEST_LOGGIA):
        return None
    return best


def _paved_floor(
    at: shapely.Point, free: shapely.Geometry, drawn: Geometries, ground: shapely.Polygon
) -> shapely.Polygon | None:
    """All that lies within the outermost of some lines, as tiles do on a balcony, if it is small."""
    parts = shapely.get_parts(free - united(shapely.buffer(drawn, _RAIL, cap_style="square")))
    within = free - united(parts[shapely.dwithin(parts, ground.exterior, _RAIL)])
    for floor in shapely.get_parts(grown(grown(within, -_STEP / 2), _STEP / 2)):
        if floor.contains(at) and _SMALLEST_BALCONY < floor.area < _LARGEST_LOGGIA:
            return shapely.simplify(grown(shapely.Polygon(floor.exterior), _RAIL), _RAIL)
    return None


def railings_round(floor: shapely.Polygon, solid: shapely.Geometry) -> Iterator[Cut]:
    """Cuts along the edges of a floor that are not walls."""
    for start, end in pairwise(np.array(floor.exterior.coords)):
        cut = along(start, end)
        if not shapely.dwithin(solid, shapely.points(np.linspace(start, end, 7)), 1.5 * _RAIL).all():
            yield replace(
                cut, start=start - cut.direction * 2 * _RAIL, length=cut.length + 4 * _RAIL, lines=2
            )
