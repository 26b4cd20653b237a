"""Rooms from walls and names alone.

Every wall is run on, as a ray, to the next one. That cuts the floor at each doorway, and in many places
besides. The pieces are then joined again across the rays, widest first, but never two that have different
names, and never across a wall, a door or a window.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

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
_GRID = 1e-4
_OUTSIDE = -1


def enclosed_rooms(walls: Points, fillings: Points, names: Sequence[Label]) -> list[Outline]:
    """The spaces that walls enclose, with the names in them.

    Args:
        walls: The walls' straight pieces, in metres.
        fillings: Doors, windows and railings, which also bound a room.
    """
    if len(walls) < 3:
        return []
    solid = np.concatenate([_lengthened(walls, _OVERSHOOT), _lengthened(fillings, 0.15)])
    barriers = shapely.STRtree(shapely.linestrings(solid))
    cuts = np.concatenate([solid, _rays(walls[lengths(walls) > 0.25], solid, barriers)])
    noded = shapely.get_parts(shapely.union_all(shapely.linestrings(cuts), grid_size=_GRID))
    faces = shapely.STRtree(shapely.get_parts(shapely.polygonize(noded)))
    named = dict(faces.query(points(names), predicate="within").T.tolist())

    rooms = DisjointSet([_OUTSIDE, *range(len(faces.geometries))])
    captions: dict[int, set[int]] = {_OUTSIDE: {_OUTSIDE}}
    for name, face in named.items():
        captions.setdefault(face, set()).add(_caption_of(name, names))
    for (a, b), _ in _ways_between(noded, barriers, faces).most_common():
        here, there = captions.get(rooms[a], set()), captions.get(rooms[b], set())
        if not (here and there) or here & there:
            rooms.merge(a, b)
            captions[rooms[a]] = here | there

    found = []
    for room in (room for room in rooms.subsets() if _OUTSIDE not in room):
        if floor := _floor_of(faces.geometries[sorted(room)]):
            found.append(Outline(floor, names=[names[name] for name, face in named.items() if face in room]))
    return found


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


def _ways_between(
    edges: Shapes, barriers: shapely.STRtree, faces: shapely.STRtree
) -> Counter[tuple[int, int]]:
    """For each two faces that a ray parts, the length of it between them."""
    pieces = np.stack([shapely.get_coordinates(shapely.get_point(edges, end)) for end in (0, -1)], axis=1)
    solid = barriers.query(shapely.points(pieces.mean(axis=1)), predicate="dwithin", distance=5 * _GRID)[0]
    pieces = np.delete(pieces, solid, axis=0)
    step = directions(pieces)[:, ::-1] * (2 * _GRID, -2 * _GRID)
    left, right = (
        dict(faces.query(shapely.points(pieces.mean(axis=1) + side), predicate="within").T.tolist())
        for side in (step, -step)
    )
    ways: Counter[tuple[int, int]] = Counter()
    for index, length in enumerate(lengths(pieces).tolist()):
        a, b = sorted((left.get(index, _OUTSIDE), right.get(index, _OUTSIDE)))
        if a != b:
            ways[a, b] += length
    return ways


def _caption_of(name: int, names: Sequence[Label]) -> int:
    """The first line of the caption that a name is a line of, so that a ray between lines parts no room."""
    above = next((index for index, line in enumerate(names) if names[name].continues(line)), None)
    return name if above is None else above


def _floor_of(faces: Shapes) -> Polygon | None:
    """Faces as one room, without what is only the inside of a wall or a hole left by a fitting."""
    whole = shapely.union_all(faces)
    core = whole.buffer(-_THICKEST / 2, join_style="mitre")
    if core.is_empty:
        return None
    opened = max(shapely.get_parts(core.buffer(_THICKEST / 2, join_style="mitre") & whole), key=shapely.area)
    holes = [ring for ring in opened.interiors if Polygon(ring).area > 0.5]
    return Polygon(opened.exterior, holes).simplify(10 * _GRID)
