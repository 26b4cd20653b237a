"""The straight pieces of wall between the spaces of one storey, and round them."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from shapely import Polygon

from rfpa_catalog.geometry.edges import edges_of
from rfpa_catalog.geometry.facing import BLOCKED, OUTSIDE, find_stretches
from rfpa_catalog.geometry.survey import THICKEST_WALL
from rfpa_catalog.plan import Point

_OUTER_WALL = 0.2  # m: the thickness that an outer wall is taken to have


class WallStretch(NamedTuple):
    """A piece of a wall's centre line, with space `a` on its left, and on its right `b` or the outside."""

    a: int
    b: int | None
    start: Point
    end: Point
    thickness: float

    @property
    def length(self) -> float:
        """In metres."""
        return math.dist(self.start, self.end)


def wall_stretches(polygons: Sequence[Polygon]) -> list[WallStretch]:
    """The walls that a door could lead through. One between two spaces is given once, with `a` < `b`.

    >>> from shapely import box
    >>> [wall for wall in wall_stretches([box(0, 0, 4, 3), box(4.5, 0, 7, 2)]) if wall.b is not None]
    [WallStretch(a=0, b=1, start=(4.25, 0.0), end=(4.25, 2.0), thickness=0.5)]
    """
    shapes = np.fromiter(polygons, object, len(polygons))
    edges = edges_of(shapes, np.zeros(len(shapes), np.int64), reach=THICKEST_WALL)
    walls = []
    for a, b, x0, y0, x1, y1, distance in find_stretches(*edges, len(shapes), THICKEST_WALL)[0].tolist():
        if b != BLOCKED and (b == OUTSIDE or a < b):
            thickness = _OUTER_WALL if b == OUTSIDE else distance
            out = thickness / 2 / math.hypot(x1 - x0, y1 - y0)
            dx, dy = out * (y1 - y0), out * (x0 - x1)
            other = None if b == OUTSIDE else int(b)
            walls.append(WallStretch(int(a), other, (x0 + dx, y0 + dy), (x1 + dx, y1 + dy), thickness))
    return walls
