"""A plan's sizes as architects and space standards measure them: clear widths, bedspaces and GIA."""

import math
from collections.abc import Iterator

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.geometry.arrays import Floats, Geometries, Ints
from rfpa_catalog.geometry.edges import join_points
from rfpa_catalog.geometry.enclosure import enclosed
from rfpa_catalog.geometry.facing import WALL_THICKNESS
from rfpa_catalog.geometry.sweeping import clear_widths, walled_area
from rfpa_catalog.plan import Plan, Room, Sizes, count_bedspaces

_WALL = WALL_THICKNESS + 1e-4  # m: so that a wall of just that thickness counts, however it was rounded
_MANY_CORNERS = 150
_CHORD_ERROR = 0.002  # m
_LARGEST_SHAFT = 5.0  # m², with its walls
_LARGEST_STAIRWELL = 12.0  # m², with its walls
_WIDEST_STAIRWELL = 4.5  # m along the outer wall that it lies against
_NARROWEST_STAIRWELL = 0.7  # m


def sizes_of(plan: Plan) -> Sizes:
    """The sizes of a scaled plan. `Plan.sizes` keeps them."""
    polygons = np.fromiter([room.polygon for room in plan.rooms], object, len(plan.rooms))
    edges, first = _edges(polygons)
    areas, widths = shapely.area(polygons).tolist(), clear_widths(edges, first).tolist()
    storeys: dict[int, list[int]] = {}
    for index, room in enumerate(plan.rooms):
        if room.indoors:
            storeys.setdefault(room.storey, []).append(index)
    gia = math.nan
    if len(storeys) == 1:
        (indoors,) = storeys.values()
        gia = walled_area(edges, first, np.array(indoors), _WALL)
    if math.isnan(gia):
        gia = _gross_internal_area(plan, {storey: polygons[own] for storey, own in storeys.items()})
    bedspaces = count_bedspaces([room.type for room in plan.rooms], areas, widths)
    return Sizes(areas, widths, bedspaces, round(gia + 1e-7, 4))


def clear_width(polygon: shapely.Polygon) -> float:
    """The side, in metres, of the largest square that can sweep over three quarters of a room.

    >>> clear_width(shapely.box(0, 0, 4, 1.8) | shapely.box(0, 0, 1.8, 4))
    1.8
    """
    return float(clear_widths(*_edges(np.array([polygon])))[0])


def _edges(polygons: Geometries) -> tuple[Floats, Ints]:
    """The rooms' edges, and where each room's begin. A finely drawn curve gets longer chords."""
    points, owners = shapely.get_coordinates(polygons, return_index=True)
    if len(points) > _MANY_CORNERS:
        fine = shapely.get_num_coordinates(polygons) > _MANY_CORNERS
        polygons = np.where(fine, shapely.simplify(polygons, _CHORD_ERROR), polygons)
        points, owners = shapely.get_coordinates(polygons, return_index=True)
    return join_points(points, owners, len(polygons))[:2]


def _gross_internal_area(plan: Plan, storeys: dict[int, Geometries]) -> float:
    """The m² within the outer walls, given the indoor rooms of each storey, whatever their shapes."""
    total = 0.0
    below: BaseGeometry = shapely.MultiPolygon()
    for storey in sorted(storeys):
        floor = enclosed([*storeys[storey], *_stairs_to(plan, storey, storeys[storey])], _WALL)
        holes = (shapely.Polygon(ring) for part in floor.geoms for ring in part.interiors)
        shafts = (hole for hole in holes if hole.area <= _LARGEST_SHAFT)
        gaps = [*shafts, *_stairwells(plan, storey, floor, below)]
        inner = [gap for gap in gaps if not _is_outside(gap, plan, storey)]
        below = shapely.union_all([floor, *inner]) if inner else floor
        total += below.area
    return total


def _flights(plan: Plan) -> list[tuple[Room, Room]]:
    """The two rooms that each stair joins."""
    return [(plan.rooms[a], plan.rooms[b]) for a, b, kind, _ in plan.links if kind == "stair"]


def _stairs_to(plan: Plan, storey: int, floor: Geometries) -> list[shapely.Polygon]:
    """The stair rooms of other storeys that lead to this one. A stair counts on each storey that it joins."""
    if any(room.type == "stair" and room.storey == storey for room in plan.rooms):
        return []
    ends = [far for pair in _flights(plan) for near, far in (pair, pair[::-1]) if near.storey == storey]
    if not plan.doors_known:  # then it has no stair links
        ends = [room for room in plan.rooms if room.storey == storey - 1]
    stairs = (room.polygon for room in ends if room.type == "stair")
    return [stair for stair in stairs if shapely.dwithin(floor, stair, _WALL).any()]


def _stairwells(
    plan: Plan, storey: int, floor: shapely.MultiPolygon, below: BaseGeometry
) -> Iterator[shapely.Polygon]:
    """The holes and notches in an upper floor that lie over the floor below, beside where a stair arrives."""
    heads = [max(pair, key=lambda room: room.storey) for pair in _flights(plan)]
    landings = [room.polygon for room in heads if room.storey == storey and room.type != "stair"]
    if landings and below:
        gaps = (enclosed([floor], _WIDEST_STAIRWELL, holes=math.inf) & below) - floor
        core = gaps.buffer(-_NARROWEST_STAIRWELL / 2, join_style="mitre")
        for gap in shapely.get_parts(core.buffer(_NARROWEST_STAIRWELL / 2, join_style="mitre")):
            if 0 < gap.area <= _LARGEST_STAIRWELL and shapely.dwithin(landings, gap, _WALL / 2).any():
                yield gap


def _is_outside(gap: shapely.Polygon, plan: Plan, storey: int) -> bool:
    """Whether a gap between rooms is a light well, a shared core or an outdoor room, and so not a shaft.

    It is one of those if a window or an entrance opens onto it, or a balcony, garage or porch lies in it.
    """
    outdoors = (room.polygon for room in plan.rooms if room.storey == storey and not room.indoors)
    if any(gap.intersects(each.point_on_surface()) for each in outdoors):
        return True
    middles = [
        (np.add(each.start, each.end) / 2, each.thickness / 2 + 0.05)
        for each in plan.openings
        if each.storey == storey and each.kind in ("window", "entrance") and len(each.rooms) == 1
    ]
    return any(gap.distance(shapely.Point(middle)) <= reach for middle, reach in middles)
