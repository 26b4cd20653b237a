"""The rectangle round a point that a drawing's lines wall best, whatever furniture stands in it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from shapely import Polygon

from rfpa_catalog.geometry.arrays import Floats, Ints
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.geometry.wall_direction import mean_direction
from rfpa_catalog.plan import Point

_REACH = 8.0  # m from the point
_STEP = 0.05  # m along a line
_SAME_LINE = 0.015  # m
_WALL_THICKNESSES = 0.06, 0.42  # m
_NARROWEST_ROOM = 0.75  # m
_FACES = 14  # that are tried on each side of the point
_DOORWAY = 1.25  # m of a side that may be undrawn,
_LEAST_WALLED = 0.55  # but this share of the whole outline must be a wall's face
_PARTITION = 0.7  # a wall inside that runs across this share of a rectangle makes it two rooms
_LARGER = 0.06  # what a rectangle gains, in the share that is walled, by being e times as large


class _Faces(NamedTuple):
    """The lines that run one way, in order. Each array has a row of running metres for each.

    Attributes:
        walled: Where a second line lies a wall's thickness beyond it, seen from the point.
    """

    offsets: Floats
    drawn: Floats
    walled: Floats


def walled_rectangle(
    ends: Floats, point: Point, taken: Sequence[Polygon], names: Sequence[Point]
) -> Polygon | None:
    """The likeliest rectangular room round a point; None if none is drawn on all sides but for doorways.

    Args:
        ends: The two ends of each straight line.
        taken: The rooms that are known. With `names`, where other rooms are named, they stay outside it.
    """
    if len(ends) < 4:
        return None
    dx, dy = (ends[:, 1] - ends[:, 0]).T
    outward = Motion(
        turn=mean_direction(np.degrees(np.arctan2(dy, dx)) % 90, np.hypot(dx, dy)), x=point[0], y=point[1]
    )
    inward = outward.inverse()
    local = inward.moved(ends[..., 0] + 1j * ends[..., 1])
    upright, level = _faces(local.real, local.imag), _faces(local.imag, local.real)
    west, east, south, north = np.meshgrid(*_nearest(upright), *_nearest(level), indexing="ij", sparse=True)
    x0, x1, y0, y1 = upright.offsets[west], upright.offsets[east], level.offsets[south], level.offsets[north]
    possible, walled = (x1 - x0 >= _NARROWEST_ROOM) & (y1 - y0 >= _NARROWEST_ROOM), np.zeros(1)
    if not possible.any():
        return None
    for faces, first, last, low, high in ((upright, west, east, y0, y1), (level, south, north, x0, x1)):
        for side in (first, last):
            drawn = _between(faces.drawn, side, low, high)
            possible = possible & (high - low - drawn <= np.maximum(_DOORWAY, 0.25 * (high - low)))
            walled = walled + (drawn + 2 * _between(faces.walled, side, low, high)) / 3
        for face in np.flatnonzero(faces.walled[:, -1] >= _PARTITION * _NARROWEST_ROOM).tolist():
            across = _between(faces.walled, face, low, high) >= _PARTITION * (high - low)
            possible = possible & ~(across & (first < face) & (face < last))
    for x, y in map(inward.point, names):
        possible = possible & ~((x0 < x) & (x < x1) & (y0 < y) & (y < y1))
    width, depth = np.maximum(x1 - x0, _STEP), np.maximum(y1 - y0, _STEP)
    share = walled / (2 * (width + depth))
    scores = np.where(
        possible & (share >= _LEAST_WALLED), share + _LARGER * np.log(width * depth), -np.inf
    ).ravel()
    corners = [each.ravel() for each in np.broadcast_arrays(x0, y0, x1, y1)]
    for best in np.argsort(-scores)[:50]:
        box: Polygon = outward.shapes(shapely.box(*(each[best] for each in corners)))
        if np.isfinite(scores[best]) and all((box & room).area < 0.05 * box.area for room in taken):
            return box
    return None


def _faces(across: Floats, along: Floats) -> _Faces:
    """The faces that segments make, given both ends of each as metres across and along from the point."""
    square = (np.ptp(across, axis=1) <= 0.02 * np.ptp(along, axis=1)) & (np.abs(across[:, 0]) < _REACH)
    middles, spans = across[square].mean(axis=1), _steps(np.sort(along[square]))
    _, first, face = np.unique(np.rint(middles / _SAME_LINE), return_index=True, return_inverse=True)
    offsets, starts = middles[first], np.zeros((len(first), round(2 * _REACH / _STEP) + 1))
    np.add.at(starts, (face, spans[:, 0]), 1)
    np.add.at(starts, (face, spans[:, 1]), -1)
    beyond = (offsets[None] - offsets[:, None]) * np.sign(offsets)[:, None]
    exactly = starts.cumsum(axis=1) > 0
    drawn = ((beyond > -_SAME_LINE) & (beyond < _WALL_THICKNESSES[0] / 2)) @ exactly
    walled = drawn & (((beyond >= _WALL_THICKNESSES[0]) & (beyond <= _WALL_THICKNESSES[1])) @ exactly)
    return _Faces(offsets, *(_STEP * (each.cumsum(axis=1) - each) for each in (drawn, walled)))


def _nearest(faces: _Faces) -> list[Ints]:
    """For each side of the point, the faces that have most wall beside it for their distance."""
    near = _between(
        faces.drawn + 2 * faces.walled, np.arange(len(faces.offsets)), np.array(-2.0), np.array(2.0)
    )
    ranked = np.argsort(-near / (2 + np.abs(faces.offsets)), kind="stable")
    return [ranked[side * faces.offsets[ranked] > 0][:_FACES] for side in (-1, 1)]


def _between(running: Floats, faces: Ints | int, low: Floats, high: Floats) -> Floats:
    return np.asarray(running[faces, _steps(high)] - running[faces, _steps(low)])


def _steps(metres: Floats) -> Ints:
    return np.asarray(np.rint((np.clip(metres, -_REACH, _REACH) + _REACH) / _STEP), np.int64)
