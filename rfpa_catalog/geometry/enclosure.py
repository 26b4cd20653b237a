"""The outline round some rooms together."""

from collections.abc import Iterable

import shapely
from shapely.geometry.base import BaseGeometry


def enclosed(rooms: Iterable[BaseGeometry], wall: float, *, holes: float = 0) -> shapely.MultiPolygon:
    """Some rooms with the walls between them, up to `wall` thick, and any holes up to the area `holes`.

    >>> enclosed([shapely.box(0, 0, 4, 5), shapely.box(4.25, 0, 8, 5)], 0.5).area
    40.0
    """
    grown = shapely.buffer(shapely.GeometryCollection(list(rooms)), wall / 2, join_style="mitre")
    parts = shapely.get_parts(shapely.buffer(grown, -wall / 2, join_style="mitre"))
    return shapely.MultiPolygon(
        [
            shapely.Polygon(
                part.exterior, [ring for ring in part.interiors if shapely.Polygon(ring).area > holes]
            )
            for part in parts
            if not part.is_empty
        ]
    )
