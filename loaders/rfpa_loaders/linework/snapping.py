"""A room's outline from the floor that it has grown over: along its walls, with few corners."""

from __future__ import annotations

import shapely

from rfpa_loaders.linework.lines import grown, united

# Lengths are in metres.
_WIDEST_SLIT, _NARROWEST_NICHE = 0.4, 0.3  # that an outline passes over, and that it goes into
_HAIRLINE, _OUT_OF_LINE = 0.015, 0.03
_LARGEST_NICHE, _LARGEST_FURNITURE = 1.5, 8.0  # m²


def outline_of(floor: shapely.Geometry, floors: shapely.STRtree) -> shapely.Polygon:
    """The outline of one of `floors`. It passes over what stands in the room, but over no other floor.

    >>> floor = shapely.box(0, 0, 4, 3) - shapely.box(1, 0, 3, 0.6)
    >>> round(outline_of(floor, shapely.STRtree([floor])).area, 6)
    12.0
    """
    closed = grown(grown(floor, _WIDEST_SLIT / 2), -_WIDEST_SLIT / 2)
    opened = _without_slivers(closed, _NARROWEST_NICHE)
    room = _largest(opened if opened.area else floor)
    if opened.area - room.area > _LARGEST_NICHE:  # a strip is all that joins two parts of it
        room = _largest(closed)
    if room.area < 0.99 * room.envelope.area:
        notches = shapely.get_parts(
            _without_slivers(room.envelope - shapely.Polygon(room.exterior), _WIDEST_SLIT)
        )
        others = [each for each in floors.geometries[floors.query(room)] if each is not floor]
        stood_on = [
            part
            for part in [*notches, *map(shapely.Polygon, room.interiors)]
            if 0 < part.area < _LARGEST_FURNITURE and not shapely.dwithin(others, part, _OUT_OF_LINE).any()
        ]
        room = _largest(grown(united(grown([room, *stood_on], _HAIRLINE)), -_HAIRLINE)) if stood_on else room
    return shapely.simplify(room, _OUT_OF_LINE)


def _without_slivers(shape: shapely.Geometry, width: float) -> shapely.Geometry:
    return grown(grown(shape, -width / 2), width / 2) & shape


def _largest(shape: shapely.Geometry) -> shapely.Polygon:
    return max(shapely.get_parts(shape), key=shapely.area)
