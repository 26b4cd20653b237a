"""The rooms of a plan that outlines them. They keep their exact shapes, and gain names and doors."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from rfpa_catalog.layout import Gap, Space, Wall
from rfpa_catalog.reading.fittings import with_fittings
from rfpa_catalog.reading.names import read_name
from rfpa_loaders.linework.captions import Caption, room_names
from rfpa_loaders.linework.drawing import Geometries
from rfpa_loaders.linework.fittings import named_fittings
from rfpa_loaders.linework.floor import Floor
from rfpa_loaders.linework.labels import ROOM_USES
from rfpa_loaders.linework.layers import room_name
from rfpa_loaders.linework.outlines import Outline
from rfpa_loaders.linework.rooms import LARGEST_STAIRWELL, THICKEST_WALL, Rooms, named_rooms, stairs_on_layers
from rfpa_loaders.linework.segments import lengths, sides
from rfpa_loaders.linework.sheet import Sheet
from rfpa_loaders.linework.symbols import find_gaps
from rfpa_loaders.linework.traced_rooms import floor_of

_TOUCHING = 0.04  # m
_WIDEST_DOORWAY = 2.5  # m
_FITTINGS = {"lifts": "lift", "stairs": "stair", "kitchens": "kitchen", "sanitary": "bathroom"}
# m²: a larger room may have other uses too
_LARGEST = {"lift": 8, "stair": LARGEST_STAIRWELL, "kitchen": 16, "bathroom": 10}


def outlined_rooms(sheet: Sheet, captions: Sequence[Caption], outlines: Sequence[Outline]) -> Rooms:
    """The outlines as rooms, with those grown from the names that lie in none."""
    spaces = [
        Space(
            outline.called or _layer_suffix(outline),
            outline.polygon,
            other_names=(outline.called,) if outline.called else (),
        )
        for outline in outlines
    ]
    rooms = named_rooms(spaces, captions, sheet)
    placed = {caption.written_at or caption.point for own in rooms.captions for caption in own}
    names = room_names(captions)
    traced_floor = cache(partial(floor_of, sheet, names))
    if strays := {i for i, name in enumerate(names) if name.use in ROOM_USES and name.point not in placed}:
        floor, taken = traced_floor(), shapely.union_all(rooms.polygons)
        leaking = {doubt.name for doubt in floor.doubts if doubt.kind == "leak"}
        traced = [
            space._replace(polygon=max(shapely.get_parts(space.polygon - taken), key=shapely.area))
            for space, own in zip(floor.spaces, floor.named, strict=True)
            if own and strays >= set(own) and space.name not in leaking and not taken.covers(space.polygon)
        ]
        rooms = named_rooms([*spaces, *traced], captions, sheet)
        rooms.warnings += [f"{space.name!r} has no outline, so its walls were traced" for space in traced]
    polygons = rooms.polygons
    rooms.gaps, rooms.stairs = find_gaps(sheet, polygons), stairs_on_layers(sheet)
    rooms.swings = [gap.shape.coords[0] for gap in rooms.gaps if gap.kind == "door"]
    rooms.walls = [Wall(line) for line in sheet.drawn("walls").lines()]
    rooms.open_within = _open_within(rooms.walls, sheet.drawn("").lines(), polygons)
    rooms.outlined = any(outline.trusted for outline in outlines)
    if names and (len(rooms.swings) < len(names) / 2 or not (rooms.walls or rooms.outlined)):
        rooms.gaps += _further_gaps(traced_floor(), rooms)
    _tell_by_fittings(rooms, sheet)
    blocks = (each for each in named_fittings(sheet.drawing) if not each.by_shape)
    rooms.spaces[:] = with_fittings(rooms.spaces, ((each.kind, each.shape, 0) for each in blocks))
    return rooms


def _further_gaps(floor: Floor, rooms: Rooms) -> list[Gap]:
    """The windows that only the walls show, and the ways into rooms that have no door with a symbol."""

    def near(gaps: Sequence[Gap], shapes: Geometries) -> NDArray[np.bool_]:
        middles = shapely.multipoints(shapely.centroid([gap.shape for gap in gaps])) if gaps else None
        return np.asarray(shapely.dwithin(shapes, middles, THICKEST_WALL))

    polygons = rooms.polygons
    closed = polygons[~near([gap for gap in rooms.gaps if gap.kind == "door"], polygons)]
    return [
        gap
        for gap in (floor.gaps if floor.doors_known else ())
        if not near(rooms.gaps, np.array([gap.shape])).any()
        and (gap.kind == "window" or near([gap], closed).any())
    ]


def _layer_suffix(room: Outline) -> str:
    """The "Snug" of the layer "Room - Snug", so that a name which nobody recognises is still reported."""
    return room_name(room.layer) if room.trusted and " - " in room.layer else ""


def _tell_by_fittings(rooms: Rooms, sheet: Sheet) -> None:
    """Give the spaces with no name another, by their stair, lift, kitchen or sanitary fittings.

    One with three doors and no window, where the drawing has windows, is a hall. A living or dining room
    with kitchen fittings gets "kitchen" as a second name, which shows that its dwelling has one. A small
    dining room with them is the kitchen.
    """
    spaces, tree = rooms.spaces, shapely.STRtree(rooms.polygons)

    def count_by_room(spots: Any, reach: float) -> Counter[int]:
        return Counter(tree.query(np.array(spots, dtype=object), "dwithin", reach)[1].tolist())

    unnamed = {index for index, space in enumerate(spaces) if not space.name}
    told: dict[int, str] = {}
    for role, use in _FITTINGS.items():
        paths = sheet.drawn(role)
        middles = (paths.points[paths.starts[:-1]] + paths.points[paths.starts[:-1] + 1]) / 2
        for room, count in count_by_room(shapely.points(middles), 0).items():
            fills = room in unnamed and spaces[room].polygon.area < _LARGEST[use]
            cooks = use == "kitchen" and read_name(spaces[room].name, sheet.profile) in ("living", "dining")
            if count >= 3 and (fills or cooks):
                told.setdefault(room, use)
    doors, windows = (
        [gap.shape.centroid for gap in rooms.gaps if gap.kind == kind] for kind in ("door", "window")
    )
    lit = count_by_room(windows, 0.5)
    for room, count in count_by_room(doors, 0.2).items():
        if room in unnamed and count >= 3 and windows and not lit[room]:
            told.setdefault(room, "hall")
    for room, use in told.items():
        spaces[room] = spaces[room]._replace(other_names=(*spaces[room].other_names, use))
        if (
            read_name(spaces[room].name, sheet.profile) == "dining"
            and spaces[room].polygon.area < _LARGEST[use]
        ):
            spaces[room] = spaces[room]._replace(type=use, typed_by="contents")
    if count := len(unnamed & told.keys()):
        rooms.warnings.append(f"{count} rooms have no name, and were told by their fittings and doors")


def _open_within(walls: Sequence[Wall], other_lines: Geometries, polygons: Geometries) -> float | None:
    """How near two rooms with no wall drawn between them must be, to be open to each other.

    Where the walls are all there, any gap in them is a doorway. Otherwise only rooms that touch are
    open, and not even those if most rooms touch, for then they are drawn to their walls' centre lines.
    The walls are not all there if a side that has none is long, or has `other_lines` along it: a partition's.
    """
    edges = sides(shapely.polygons(shapely.get_exterior_ring(polygons)))
    edges = edges[lengths(edges) > 1]
    middles = shapely.points(edges.mean(axis=1))
    tree = shapely.STRtree(polygons)
    touching, facing = (
        np.bincount(tree.query(middles, predicate="dwithin", distance=reach)[0], minlength=len(edges)) > 1
        for reach in (_TOUCHING, THICKEST_WALL)
    )
    barriers = shapely.STRtree([wall.shape for wall in walls])
    cores = shapely.linestrings(0.7 * edges + 0.3 * edges[:, ::-1])
    walled = np.isin(np.arange(len(edges)), barriers.query(cores, predicate="dwithin", distance=0.25)[0])
    length = lengths(edges)
    if length[touching & ~walled].sum() > 0.5 * length[facing].sum():
        return None
    apart = facing & ~touching & ~walled
    quarters = shapely.points(0.75 * edges[apart] + 0.25 * edges[apart, ::-1])
    lined = shapely.STRtree(other_lines).query(quarters.ravel(), "dwithin", _TOUCHING)[0]
    partitioned = (np.bincount(np.unique(lined) // 2) == 2).any() or (length[apart] > _WIDEST_DOORWAY).any()
    return _TOUCHING if partitioned or not walls else THICKEST_WALL
