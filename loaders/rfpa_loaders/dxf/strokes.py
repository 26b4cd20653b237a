"""A DXF entity as strokes: arrays of x, y points, with curves flattened and object coordinates resolved."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from ezdxf.entities.boundary_paths import ArcEdge, EllipseEdge, LineEdge, PolylinePath
from ezdxf.math import Z_AXIS, bulge_to_arc
from numpy.typing import NDArray

Points = NDArray[np.float64]
Shapes = NDArray[Any]  # of shapely geometries

FILLS = ("HATCH", "MPOLYGON")
CURVES = ("ARC", "CIRCLE", "ELLIPSE", "SPLINE")
DRAWN = (*FILLS, *CURVES, "LINE", "LWPOLYLINE", "POLYLINE", "MLINE", "SOLID", "TRACE", "3DFACE")

_STEP = math.radians(5)  # loses 0.13% of a circle's area
_SAG = 2e-4  # of a curve's size


def flatten(entity: Any) -> list[Points]:
    """The strokes of an entity of a kind in `DRAWN`. A closed one ends where it starts."""
    kind, dxf = entity.dxftype(), entity.dxf
    if kind == "LINE":
        return [_points([dxf.start, dxf.end])]
    if kind in ("LWPOLYLINE", "POLYLINE"):
        return [_from_object(entity, _bulged(*_corners(entity)))]
    if kind in ("ARC", "CIRCLE"):
        start, end = (dxf.start_angle, dxf.end_angle) if kind == "ARC" else (0, 360)
        return [_from_object(entity, _arc(dxf.center, dxf.radius, math.radians(start), math.radians(end)))]
    if kind == "ELLIPSE":
        return [_points(entity.flattening(dxf.major_axis.magnitude * _SAG))]
    if kind == "SPLINE":
        curve = _spline(entity.construction_tool())
        return [np.vstack([curve, curve[:1]]) if entity.closed else curve]
    if kind in FILLS:
        return [_from_object(entity, _boundary(path)) for path in entity.paths]
    if kind == "MLINE":
        return [
            line for part in entity.virtual_entities() if part.dxftype() == "LINE" for line in flatten(part)
        ]
    return [_points(entity.wcs_vertices(close=True))]


def bulges(entity: Any) -> Iterator[Points]:
    """The arcs among a polyline's segments."""
    corners, closed = _corners(entity)
    for start, end in zip(corners, [*corners[1:], *corners[:closed]], strict=False):
        if start[2]:
            yield _from_object(entity, _bulged([start, end], closed=False))


def is_closed(stroke: Points, *, slack: float = 0.01) -> bool:
    """Whether a stroke ends within `slack` of its own length from where it starts."""
    gap = math.dist(stroke[0], stroke[-1])
    return len(stroke) >= 4 and (gap == 0 or bool(gap <= slack * np.hypot(*np.diff(stroke, axis=0).T).sum()))


def segments(strokes: Sequence[Points]) -> Points:
    """The straight pieces of strokes, as an array of (start, end) pairs."""
    if not strokes:
        return np.empty((0, 2, 2))
    starts, ends = np.concatenate([s[:-1] for s in strokes]), np.concatenate([s[1:] for s in strokes])
    return np.compress((starts != ends).any(axis=1), np.stack([starts, ends], axis=1), axis=0)


def lengths(pieces: Points) -> Points:
    """The length of each (start, end) pair."""
    return np.asarray(np.hypot(*(pieces[:, 1] - pieces[:, 0]).T))


def directions(pieces: Points) -> Points:
    """The unit vector along each (start, end) pair."""
    return (pieces[:, 1] - pieces[:, 0]) / lengths(pieces)[:, None]


def lines(strokes: Sequence[Points]) -> Shapes:
    """A shapely line for each stroke."""
    if not strokes:
        return np.empty(0, dtype=object)
    owners = np.repeat(np.arange(len(strokes)), [len(stroke) for stroke in strokes])
    return np.asarray(shapely.linestrings(np.concatenate(strokes), indices=owners))


def _points(vectors: Iterable[Any]) -> Points:
    return np.array([(vector[0], vector[1]) for vector in vectors], dtype=float).reshape(-1, 2)


def _from_object(entity: Any, points: Points) -> Points:
    """World coordinates for an entity that has its own, as every mirrored one does."""
    if Z_AXIS.isclose(entity.dxf.extrusion):
        return points
    return _points(entity.ocs().points_to_wcs(points.tolist()))


def _corners(polyline: Any) -> tuple[list[Any], bool]:
    """A polyline's (x, y, bulge) corners, and whether it is closed. A mesh has none."""
    if polyline.dxftype() == "LWPOLYLINE":
        return np.reshape(polyline.lwpoints.values, (-1, 5))[:, (0, 1, 4)].tolist(), polyline.closed
    if polyline.is_poly_face_mesh or polyline.is_polygon_mesh:
        return [], False
    fitted = polyline.dxf.flags & polyline.SPLINE_FIT_VERTICES_ADDED  # then it keeps its control frame too
    drawn = [v.dxf for v in polyline.vertices if not (fitted and v.dxf.flags & v.SPLINE_FRAME_CONTROL_POINT)]
    return [(*vertex.location.vec2, vertex.get("bulge", 0)) for vertex in drawn], polyline.is_closed


def _bulged(corners: Sequence[Any], closed: bool) -> Points:
    ring = [*corners, *corners[:closed]]
    points: list[Any] = ring[:1]
    for start, end in pairwise(ring):
        if abs(start[2]) > 1e-6 and start[:2] != end[:2]:
            centre, first, last, radius = bulge_to_arc(start[:2], end[:2], start[2])
            points.extend(_arc(centre, radius, first, last)[1:-1][:: 1 if start[2] > 0 else -1])
        points.append(end)
    return _points(points)


def _arc(centre: Any, radius: float, start: float, end: float) -> Points:
    sweep = (end - start) % math.tau or math.tau
    steps = math.ceil(sweep / _STEP / 2) * 2
    angles = start + np.arange(steps + 1) * (sweep / steps)
    return np.column_stack([centre[0] + radius * np.cos(angles), centre[1] + radius * np.sin(angles)])


def _spline(curve: Any) -> Points:
    """Points on the curve itself: `ezdxf.path` would fit Béziers to it, which rounds a room's corners."""
    size = np.ptp(_points(curve.control_points), axis=0).max()
    return _points(curve.flattening(size * _SAG, segments=2) if size else [])


def _boundary(path: Any) -> Points:
    """One loop of a hatch. Its edges are in order, but each may run either way."""
    if isinstance(path, PolylinePath):
        return _bulged(path.vertices, closed=True)
    edges = [edge for edge in map(_edge, path.edges) if len(edge)]
    if not edges:
        return _points([])
    if len(edges) > 1 and _gap(edges[0][0], edges[1]) < _gap(edges[0][-1], edges[1]):
        edges[0] = edges[0][::-1]
    loop = edges[:1]
    for edge in edges[1:]:
        backward = math.dist(loop[-1][-1], edge[-1]) < math.dist(loop[-1][-1], edge[0])
        loop.append(edge[::-1] if backward else edge)
    return np.vstack([*loop, loop[0][:1]])


def _gap(point: Points, edge: Points) -> float:
    return min(math.dist(point, edge[0]), math.dist(point, edge[-1]))


def _edge(edge: Any) -> Points:
    if isinstance(edge, LineEdge):
        return _points([edge.start, edge.end])
    if isinstance(edge, ArcEdge):
        return _arc(edge.center, edge.radius, math.radians(edge.start_angle), math.radians(edge.end_angle))
    if isinstance(edge, EllipseEdge):
        return _points(edge.construction_tool().flattening(edge.major_axis.magnitude * _SAG))
    return _spline(edge.construction_tool())
