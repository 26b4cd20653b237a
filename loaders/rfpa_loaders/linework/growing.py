"""Growing rooms from their names to the walls round them.

The cuts part the floor into cells, `open_plan` parts those that hold several names, and `joining` joins them
into rooms again.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely

from rfpa_catalog.geometry.arrays import Floats, Geometries, Ints
from rfpa_loaders.linework.cuts import Cut
from rfpa_loaders.linework.joining import join_cells
from rfpa_loaders.linework.lines import Lines, components, grown, left_of, united
from rfpa_loaders.linework.open_plan import partings
from rfpa_loaders.linework.regions import Border, Region
from rfpa_loaders.linework.room_names import INDOORS, RoomName, places_of

# Lengths are in metres.
_OVERLAP = 0.015  # by which a cut runs into the walls at its ends
_MARGIN = 12.0  # of ground round the walls
_NAME_ON_WALL = 0.5  # how far from its room the middle of a name may lie
_SLIVER = 0.2
_SMALLEST_GROUNDS = 20.0  # m²


def grow_rooms(
    walls: shapely.Geometry, cuts: list[Cut], names: Sequence[RoomName], fittings: Floats, lines: Lines
) -> tuple[list[Region], list[Border]]:
    """The rooms between the walls, and the borders that they have with each other and with the outside.

    Args:
        fittings: Where beds and sanitary fittings stand, which show that a nameless place is a room.
    """
    places = shapely.points(places_of(names))
    under = shapely.STRtree([cut.shape for cut in cuts]).query(places, "within")[1]
    cuts = [cut for index, cut in enumerate(cuts) if cut.holds or cut.origin == "line" or index not in under]
    ground = grown(shapely.geometrycollections([walls, *places]).envelope, _MARGIN)
    outside, *cells = _cells(ground - walls, cuts, places, np.flatnonzero(~shapely.contains(walls, places)))
    outside.outside, outside.names = True, []
    regions = [outside, *(part for cell in cells for part in _parted(cell, names, lines, cuts))]
    for region in regions:
        region.outside |= bool(region.names) and all(names[each].use == "outside" for each in region.names)
        region.furnished = bool(len(fittings) and shapely.contains_xy(region.pieces[0], *fittings.T).any())
    borders = _borders(regions, cuts, walls)
    for border in borders:
        for side in border.sides:
            side.borders.append(border)
    _mark_grounds(regions, borders, names)
    join_cells(borders, names)
    for cut, room in {
        (each.cut, each.one.whole): 0 for each in borders if each.one.whole is each.other.whole
    }:
        room.pieces.append(cut.patch)
    rooms = [each for each in regions if not each.joined_to and not each.outside and each.could_be_room()]
    _house_names_on_walls(rooms, walls, names)
    return rooms, _between_wholes(borders)


def _cells(floor: shapely.Geometry, cuts: Sequence[Cut], places: Geometries, names: Ints) -> list[Region]:
    """The parts into which cuts divide a floor, from west to east, each with those of `names` that it has."""
    solid = shapely.polygons(np.reshape([cut.corners(_OVERLAP) for cut in cuts], (-1, 4, 2)))
    cells = shapely.get_parts(floor - united(solid))
    cells = cells[np.argsort(shapely.bounds(cells)[:, 0], kind="stable")]
    regions = [Region([cell], area) for cell, area in zip(cells, shapely.area(cells).tolist(), strict=True)]
    wide = np.flatnonzero(2 * shapely.area(cells) > _SLIVER * shapely.length(cells))
    for name, cell in (
        shapely.STRtree(cells[wide]).query_nearest(places[names], _NAME_ON_WALL, all_matches=False).T
    ):
        regions[wide[cell]].names.append(int(names[name]))
    return regions


def _parted(region: Region, names: Sequence[RoomName], lines: Lines, cuts: list[Cut]) -> list[Region]:
    """A cell in as many parts as its names call for. The cuts that this takes are added to `cuts`."""
    for cut in partings(region, names, lines):
        parts = _cells(region.shape(), [cut], shapely.points(places_of(names)), np.array(region.names))
        if sum(bool(part.names) for part in parts) > 1:
            cuts.append(cut)
            return [each for part in parts for each in _parted(part, names, lines, cuts)]
    return [region]


def _house_names_on_walls(rooms: list[Region], walls: shapely.Geometry, names: Sequence[RoomName]) -> None:
    """Give each name that is written across a wall to the nearest room that has no other."""
    places = shapely.points(places_of(names))
    for name in np.flatnonzero(shapely.contains(walls, places)):
        distances = shapely.distance([room.shape() for room in rooms], places[name])
        if near := [each for each in np.flatnonzero(distances < _NAME_ON_WALL) if not rooms[each].names]:
            rooms[min(near, key=distances.__getitem__)].names.append(int(name))


def _borders(regions: list[Region], cuts: list[Cut], walls: shapely.Geometry) -> list[Border]:
    """Which cells face each other across each cut, found by probing along both of its sides.

    Where a bare cut runs on close beside a wall, that adds next to nothing to the border's width.
    """
    if not cuts:
        return []
    counts = np.array([max(2, int(cut.length / 0.12)) for cut in cuts])
    probes = []
    for cut, count in zip(cuts, counts, strict=True):
        axis = cut.start + cut.direction * ((np.arange(count) + 0.5) * cut.length / count)[:, None]
        near, far = cut.thickness / 2 + 0.005, cut.thickness / 2 + _SLIVER / 2
        probes.append(axis[:, None] + np.outer([near, -near, far, -far], left_of(cut.direction)))
    beside, beyond = np.split(np.concatenate(probes), 2, axis=1)
    bare = np.repeat([not cut.is_marked for cut in cuts], counts)
    grazing = bare & shapely.contains_xy(walls, beyond[..., 0], beyond[..., 1]).any(axis=1)
    points = shapely.points(beside.reshape(-1, 2))
    cell, point = shapely.STRtree(points).query([region.pieces[0] for region in regions], "contains")
    found = np.full(len(points), -1)
    found[point] = cell
    facing = np.column_stack([np.repeat(np.arange(len(cuts)), counts), found.reshape(-1, 2)])
    between = (facing >= 0).all(axis=1)
    rows, row = np.unique(facing[between], axis=0, return_inverse=True)
    met = np.bincount(row.ravel(), np.where(grazing[between], 0.05, 1))
    return [
        Border(cuts[cut], regions[one], regions[other], count * cuts[cut].length / counts[cut])
        for (cut, one, other), count in zip(rows.tolist(), met.tolist(), strict=True)
    ]


def _mark_grounds(regions: list[Region], borders: list[Border], names: Sequence[RoomName]) -> None:
    """Mark as outside the floor that runs round most of the rooms, within a plot's wall or a frame."""
    indoors = {each for each, name in enumerate(names) if name.use in INDOORS}
    places, index = (
        places_of([names[each] for each in indoors]),
        {each: at for at, each in enumerate(regions)},
    )
    unmarked = [each for each in borders if not each.cut.is_marked and each.cut.origin != "line"]
    floor = components(
        len(regions), [index[each.one] for each in unmarked], [index[each.other] for each in unmarked]
    )
    for number in np.flatnonzero(np.bincount(floor, [each.area for each in regions]) > _SMALLEST_GROUNDS):
        own = [regions[each] for each in np.flatnonzero(floor == number)]
        if number != floor[0] and not any(indoors.intersection(each.names) for each in own):
            hull = shapely.geometrycollections([each.pieces[0] for each in own]).convex_hull
            if shapely.contains_xy(hull, *places.T).sum() > 0.6 * len(indoors) > 1:
                for region in own:
                    region.outside |= not region.names


def _between_wholes(borders: list[Border]) -> list[Border]:
    widths: dict[tuple[Cut, Region, Region], float] = defaultdict(float)
    for cut, one, other, width in borders:
        if one.whole is not other.whole:
            widths[cut, one.whole, other.whole] += width
    return [Border(*key, width) for key, width in widths.items()]
