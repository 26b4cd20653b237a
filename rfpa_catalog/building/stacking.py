"""What lies over what: whether two storeys are drawn in one frame, and which rooms overlap in plan."""

from __future__ import annotations

import numpy as np
import shapely

from rfpa_catalog.building.storey import Storey
from rfpa_catalog.geometry.arrays import Floats, Geometries

NARROWEST_OVERLAP = 0.4  # m: a narrower strip comes from walls of different thickness
SMALLEST_OVERLAP = 0.5  # m²
_WELLS_MEET = {"lift": 0.7, "stair": 0.5}  # of the smaller; a stair is seldom drawn alike on two storeys
_STANDS_ON = 0.6  # the share of the smaller storey that lies over or under the larger
_CORNERS_MEET = 0.25  # the share of a storey's outer corners that have a corner of the other storey,
_SAME_CORNER = 0.4  # within this many metres


def in_one_frame(lower: Storey, upper: Storey) -> bool:
    """Whether two storeys are drawn over each other as they are built, and not each from its own origin.

    Their lifts must meet, or else their common stairs. With neither, their outlines and corners must.
    """
    for kind, share in _WELLS_MEET.items():
        below, above = (
            shapely.union_all([space.polygon for space in storey.shared if space.type == kind])
            for storey in (lower, upper)
        )
        if below.area and above.area:
            return bool((below & above).area >= share * min(below.area, above.area))
    smaller, larger = sorted((lower, upper), key=lambda storey: storey.outline.area)
    if (
        not smaller.outline.area
        or (smaller.outline & larger.outline).area < _STANDS_ON * smaller.outline.area
    ):
        return False
    corners = shapely.points(shapely.get_coordinates(smaller.outline.simplify(_SAME_CORNER / 2)))
    others = shapely.multipoints(shapely.get_coordinates([larger.outline, *larger.polygons]))
    return bool(shapely.dwithin(corners, others, _SAME_CORNER).mean() >= _CORNERS_MEET)


def overlaps(lower: Storey, upper: Storey) -> list[tuple[int, int, float]]:
    """Each room of `upper` that lies over another dwelling's room of `lower`, that room, and the m²."""
    if not (lower.rooms and upper.rooms):
        return []
    above, below = shapely.STRtree(lower.polygons).query(upper.polygons)
    over, under = (np.array([storey.owners[room] for room in storey.rooms]) for storey in (upper, lower))
    apart = over[above] != under[below]
    above, below = above[apart], below[apart]
    areas = _shared_areas(upper.polygons[above], lower.polygons[below])
    found = zip(above.tolist(), below.tolist(), areas.tolist(), strict=True)
    return [(upper.rooms[one], lower.rooms[other], area) for one, other, area in sorted(found) if area]


def _shared_areas(first: Geometries, second: Geometries) -> Floats:
    """The m² that each pair of rooms has in common, or 0 for a sliver."""
    areas = shapely.area(first)
    differ = ~shapely.equals_exact(first, second, 1e-6)  # most floors repeat the one below
    common = shapely.intersection(first[differ], second[differ])
    thin = shapely.is_empty(shapely.buffer(common, -NARROWEST_OVERLAP / 2, join_style="mitre"))
    areas[differ] = np.where(thin, 0.0, shapely.area(common))
    return np.where(areas < SMALLEST_OVERLAP, 0.0, areas)
