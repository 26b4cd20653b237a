"""Where rooms run into each other with no wall between."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely

from rfpa_catalog.geometry.edges import Floats
from rfpa_catalog.geometry.facing import DISTANCE, OTHER, ROOM, X0, X1, Y0, Y1
from rfpa_catalog.layout import Gap, Wall

PASSAGE = 0.5  # the narrowest way through
_THINNEST_WALL = 0.005


def open_gaps(
    table: Floats, storeys: Sequence[int], barriers: Sequence[Wall | Gap], within: float
) -> list[Gap]:
    """An `opening` wherever rooms face each other across less than `within` with no barrier between.

    Args:
        table: The rooms' stretches.
        storeys: The storey of each room.
        barriers: Walls, and the doors and windows that fill holes in them.
    """
    close = table[(table[:, OTHER] >= 0) & (table[:, DISTANCE] < within)]
    if not len(close):
        return []
    ends = close[:, [X0, Y0, X1, Y1]].reshape(-1, 2, 2)
    outward = (ends[:, 1] - ends[:, 0])[:, ::-1] * (1, -1)
    outward *= (close[:, DISTANCE] / 2 / np.hypot(*outward.T))[:, None]
    lines = shapely.linestrings(ends + outward[:, None])
    rooms = close[:, [ROOM, OTHER]].astype(int).tolist()
    on_storey, faces = defaultdict(list), defaultdict(list)
    for barrier in barriers:
        if barrier.shape and not (isinstance(barrier, Wall) and _is_token(barrier.shape)):
            on_storey[barrier.storey].append(barrier.shape)
    trees = {storey: shapely.STRtree(shapes) for storey, shapes in on_storey.items()}
    for line, distance, (room, other) in zip(lines, close[:, DISTANCE], rooms, strict=True):
        if tree := trees.get(storeys[room]):
            margin = distance / 2 + 0.01
            near = tree.geometries[tree.query(line, predicate="dwithin", distance=margin)]
            for barrier in shapely.buffer(shapely.make_valid(near), margin, quad_segs=1):
                line -= barrier
        faces[room, other].append(line)
    gaps = []
    for (room, other), parts in faces.items():
        if room > other and (other, room) in faces:
            continue
        # Pieces of one curved or jogged boundary are joined by drawing them a little wide.
        for passage in shapely.get_parts(shapely.union_all(shapely.buffer(parts, 0.02, quad_segs=1))):
            if passage.length / 2 >= PASSAGE + 0.05:
                gaps.append(Gap("opening", passage, storeys[room]))
    return gaps


def _is_token(wall: shapely.Geometry) -> bool:
    """Modellers part open rooms with walls a millimetre thick. A wall drawn as a line is a real one."""
    return bool(0 < 2 * wall.area < _THINNEST_WALL * wall.length)
