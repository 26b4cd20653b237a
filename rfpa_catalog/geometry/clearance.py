"""The room that a wheelchair has: the largest circle that fits in a room, or travels between its doors."""

from bisect import bisect_left
from collections.abc import Sequence

import shapely

from rfpa_catalog.plan import Opening

_SLACK = 2e-4  # m: a circle that just touches the walls still fits
_DOORSTEP = 0.1  # m from a wall's face, within which a circle has reached the door in it
_ARC_SEGMENTS = 32  # in a quarter circle


def widest_circle(room: shapely.Polygon, doors: Sequence[Opening] = ()) -> float:
    """The diameter, in metres to a millimetre, of the largest circle that can roll to each of the doors.

    With no doors, it is the largest that fits anywhere in the room.

    >>> widest_circle(shapely.box(0, 0, 1.5, 4))
    1.5
    """
    floor = shapely.make_valid(room)
    lines = [shapely.LineString([door.start, door.end]) for door in doors]
    middles = shapely.centroid(lines)
    reaches = [
        floor.distance(middle) + _DOORSTEP + line.length / 4
        for middle, line in zip(middles, lines, strict=True)
    ]

    def is_too_wide(millimetres: int) -> bool:
        radius = millimetres / 2000
        centres = floor.buffer(_SLACK - radius, quad_segs=_ARC_SEGMENTS)
        if centres.is_empty or not doors:
            return bool(centres.is_empty)
        swept = shapely.buffer(shapely.get_parts(centres), radius, join_style="mitre")
        return not any(shapely.dwithin(part, middles, reaches).all() for part in swept)

    west, south, east, north = room.bounds
    diameters = range(1, round(1000 * min(east - west, north - south)) + 2)
    return bisect_left(diameters, True, key=is_too_wide) / 1000
