"""Rooms from walls and names alone.

Every wall is run on, as a ray, to the next one. That cuts the floor at each doorway, and in many places
besides. The pieces are then joined again across the rays, widest first, but never two that have different
names, and never across a wall, a door or a window.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy.cluster.hierarchy import DisjointSet
from shapely import Polygon

from rfpa_loaders.dxf.labels import Label, points
from rfpa_loaders.dxf.outlines import Outline
from rfpa_loaders.dxf.strokes import Points, Shapes, directions, lengths

_REACH = 3.0  # m: the widest gap in a wall that is closed
_OVERSHOOT = 0.02  # m: lines that stop this short of each other still meet
_THICKEST = 0.44  # m: what is narrower than this is wall
_DOORWAY = 1.3  # m: the widest
_GRID = 1e-4
_OUTSIDE = -1


class _Edge(NamedTuple):
    """A stretch of wall, filling or ray between the faces `a` and `b`."""

    a: int
    b: int
    length: float
    wall: bool
    solid: bool


def enclosed_rooms(walls: Points, fillings: Points, names: Sequence[Label]) -> list[Outline]:
    """The spaces that walls enclose, with the names in them.

    Args:
        walls: The walls' straight pieces, in metres.
        fillings: Doors, windows and railings, which also bound a room.
        names: Room names, and words that are written as they are but not recognised.
    """
    if len(walls) < 3:
        return []
    solid = np.concatenate([_lengthened(walls, _OVERSHOOT), _lengthened(fillings, 0.15)])
    barriers = shapely.STRtree(shapely.linestrings(solid))
    cuts = np.concatenate([solid, _rays(walls[lengths(walls) > 0.25], solid, barriers)])
    noded = shapely.get_parts(shapely.union_all(shapely.linestrings(cuts), grid_size=_GRID))
    faces = shapely.STRtree(shapely.get_parts(shapely.polygonize(noded)))
    named = dict(faces.query(points(names), predicate="within").T.tolist())
    edges = _edges(noded, barriers, len(walls), faces)
    rooms = _joined(len(faces.geometries), edges, named, names)

    unwalled: dict[int, float] = defaultdict(float)  # of each face's share of its room's boundary
    unbounded: dict[int, float] = defaultdict(float)
    for edge in (edge for edge in edges if not edge.wall and not rooms.connected(edge.a, edge.b)):
        for face in (edge.a, edge.b):
            unwalled[face] += edge.length
            unbounded[rooms[face]] += 0 if edge.solid else edge.length
    rounds = shapely.length(faces.geometries)
    thin = shapely.is_empty(shapely.buffer(faces.geometries, -_THICKEST / 2))
    found = []
    for room in (room for room in rooms.subsets() if _OUTSIDE not in room):
        # A doorway is a thin face with no wall along one side. It lies in the wall, and in neither room.
        own = [face for face in sorted(room) if not (thin[face] and unwalled[face] > 0.2 * rounds[face])]
        within = [names[name] for name, face in named.items() if face in room]
        floor = _floor_of(faces.geometries[own])
        if floor and (any(name.use for name in within) or unbounded[rooms[own[0]]] < 0.3 * floor.length):
            found.append(Outline(floor, names=within, doorway=any(unwalled[face] > 0.5 for face in room)))
    return found


def _joined(count: int, edges: list[_Edge], named: dict[int, int], names: Sequence[Label]) -> DisjointSet:
    """The faces of each room, and those that are outside. `named` gives the face that each name is in."""
    rooms = DisjointSet([_OUTSIDE, *range(count)])
    captions: dict[int, set[int]] = defaultdict(set, {_OUTSIDE: {_OUTSIDE}})
    above = _lines_above(names)
    for name, face in named.items():
        captions[face].add(above.get(name, name))
    ways: dict[tuple[int, int], float] = defaultdict(float)
    for edge in (edge for edge in edges if not edge.solid):
        ways[edge.a, edge.b] += edge.length
    for (a, b), width in sorted(ways.items(), key=lambda way: -round(way[1], 3)):
        here, there = captions[rooms[a]], captions[rooms[b]]
        if _OUTSIDE in here | there:  # what is narrow leads along the inside of a wall
            joined = width >= _THICKEST and here | there == {_OUTSIDE}
        else:  # an unknown word is taken for a name only behind a doorway
            noted = width > _DOORWAY and not all(any(names[i].use for i in side) for side in (here, there))
            joined = noted or not (here and there) or bool(here & there)
        if joined:
            rooms.merge(a, b)
            captions[rooms[a]] = here | there
    return rooms


def _lengthened(pieces: Points, by: float) -> Points:
    along = directions(pieces)
    return np.asarray(pieces + by * np.stack([-along, along], axis=1))


def _rays(walls: Points, solid: Points, barriers: shapely.STRtree) -> Points:
    """From each end of each wall straight on to the first barrier, where there is one within reach."""
    both_ways = np.concatenate([walls, walls[:, ::-1]])
    ends, along = both_ways[:, 1], directions(both_ways)
    reach = np.stack([ends + 2 * _OVERSHOOT * along, ends + _REACH * along], axis=1)
    ray, barrier = barriers.query(shapely.linestrings(reach), predicate="dwithin", distance=_OVERSHOOT / 2)
    offsets = solid[barrier] - ends[ray, None]
    ahead = (offsets * along[ray, None]).sum(axis=2)
    aside = (offsets * (along[ray, None, ::-1] * (1, -1))).sum(axis=2)
    slant = aside[:, 0] - aside[:, 1]
    crosses = np.abs(slant) > _OVERSHOOT
    share = np.clip(aside[:, 0] / np.where(crosses, slant, 1), 0, 1)
    hit = np.where(crosses, ahead[:, 0] + share * (ahead[:, 1] - ahead[:, 0]), ahead.min(axis=1))
    nearest = np.full(len(ends), np.inf)
    np.minimum.at(nearest, ray, hit)
    kept = (nearest > _OVERSHOOT) & np.isfinite(nearest)
    return np.stack([ends[kept], ends[kept] + (nearest[kept, None] + 2 * _OVERSHOOT) * along[kept]], axis=1)


def _edges(noded: Shapes, barriers: shapely.STRtree, walls: int, faces: shapely.STRtree) -> list[_Edge]:
    """The lines that part two faces. The first `walls` of the barriers are walls."""
    pieces = np.stack([shapely.get_coordinates(shapely.get_point(noded, end)) for end in (0, -1)], axis=1)
    middles = pieces.mean(axis=1)
    piece, barrier = barriers.query(shapely.points(middles), predicate="dwithin", distance=5 * _GRID)
    solid, walled = set(piece.tolist()), set(piece[barrier < walls].tolist())
    step = directions(pieces)[:, ::-1] * (2 * _GRID, -2 * _GRID)
    left, right = (
        dict(faces.query(shapely.points(middles + side), predicate="within").T.tolist())
        for side in (step, -step)
    )
    sides = (sorted((left.get(i, _OUTSIDE), right.get(i, _OUTSIDE))) for i in range(len(pieces)))
    return [
        _Edge(a, b, length, i in walled, i in solid)
        for i, ((a, b), length) in enumerate(zip(sides, lengths(pieces).tolist(), strict=True))
        if a != b
    ]


def _lines_above(names: Sequence[Label]) -> dict[int, int]:
    """For a name that continues another, that other: a ray between the lines of a caption parts no room."""
    spots = points(names)
    near = shapely.STRtree(spots).query(
        spots, predicate="dwithin", distance=[10 * name.height for name in names]
    )
    alike = ((a, b) for a, b in near.T.tolist() if bool(names[a].use) == bool(names[b].use))
    return {a: b for a, b in alike if names[a].continues(names[b])}


def _floor_of(faces: Shapes) -> Polygon | None:
    """Faces as one room, without what is only the inside of a wall or a hole left by a fitting."""
    whole = shapely.union_all(faces)
    core = whole.buffer(-_THICKEST / 2, join_style="mitre")
    if core.is_empty:
        return None
    opened = max(shapely.get_parts(core.buffer(_THICKEST / 2, join_style="mitre") & whole), key=shapely.area)
    holes = [ring for ring in opened.interiors if Polygon(ring).area > 0.5]
    return Polygon(opened.exterior, holes).simplify(10 * _GRID)
