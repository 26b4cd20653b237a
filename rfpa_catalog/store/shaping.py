"""The properties that `store.shapes` describes, made from a plan."""

from __future__ import annotations

import math

import numpy as np
import shapely
from numba import njit
from numpy.typing import NDArray

from rfpa_catalog.plan import Plan
from rfpa_catalog.store import shapes
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.shapes import BALCONY, DOOR, KINDS, PART, STOREY, Floats, Ints

Singles = NDArray[np.float32]

_KIND = {kind: number for number, kind in enumerate(KINDS)}
_MOST_STOREYS = PART // STOREY - 1
_MAIN = math.radians(2)  # walls this near to the commonest direction are the main walls
_QUARTER = math.pi / 2


def shape_properties(plan: Plan, program: str, door_signature: str | None) -> Properties:
    """A plan's shape, its rooms' measures and its two keys."""
    rooms = plan.rooms
    levels = {storey: STOREY * min(level, _MOST_STOREYS) for level, storey in enumerate(plan.storeys)}
    polygons = np.array([room.polygon for room in rooms], object)
    points, owners = shapely.get_coordinates(polygons, return_index=True)
    parts: list[float] = [_KIND[room.type] + levels[room.storey] for room in rooms]
    for kind, (x0, y0), (x1, y1), sides, _, storey in plan.openings:
        if kind != "opening":
            parts += (x0 + x1) / 2, (y0 + y1) / 2, _KIND[kind] + levels.get(storey, 0), sides[0]
    rows, measures = np.empty((len(points) + len(plan.openings), 3), "<f4"), np.empty(2 * len(rooms), "<f4")
    count, width, depth, cover, angle, x, y, notch = _shape(
        points, owners, np.array(parts, float), rows, measures
    )
    if len(levels) > 1:
        cover = shapely.union_all([room.polygon for room in rooms if room.type != "balcony"]).area
    cover = round(cover, 4)
    short, long = sorted((int(100 * width), int(100 * depth)))
    fit_key = shapes.fit_key(shapes.band_of(cover), short, long, math.ceil(100 * notch / shapes.NOTCH_STEP))
    return {
        "rfpa_shape": shapes.FRAME.pack(width, depth, cover, angle, x, y) + rows[:count].tobytes(),
        "rfpa_measures": measures.tobytes(),
        "rfpa_type_key": shapes.type_key(f"{program} {door_signature} {plan.scaled}", measures.tolist()),
        "rfpa_fit_key": fit_key if plan.scaled else shapes.NO_SCALE,
    }


@njit(cache=True, nogil=True, error_model="numpy")
def _shape(
    points: Floats, owners: Ints, parts: Floats, rows: Singles, measures: Singles
) -> tuple[int, float, float, float, float, float, float, float]:
    """Fill `rows` and `measures`. Returns the number of rows, the frame and the notch.

    Args:
        parts: Each room's tag, then x, y, tag and room for each opening.
    """
    rooms = len(measures) // 2
    corners, first, moments = _shells(points, owners, rooms)
    _measure(moments, parts, measures)
    angle = _main_direction(corners, first)
    cos, sin = math.cos(angle), math.sin(angle)
    west = south = np.inf
    east = north = -np.inf
    cover = 0.0
    for room in range(rooms):
        indoors = parts[room] % STOREY != BALCONY
        cover += moments[room, 0] * indoors
        for i in range(first[room], first[room + 1]):
            x, y = corners[i, 0] * cos + corners[i, 1] * sin, corners[i, 1] * cos - corners[i, 0] * sin
            corners[i, 0], corners[i, 1] = x, y
            if indoors:
                west, south, east, north = min(west, x), min(south, y), max(east, x), max(north, y)
    if west > east:
        west = south = east = north = 0.0
    sw = se = nw = ne = min(east - west, north - south)
    for room in range(rooms):
        for i in range(first[room], first[room + 1]):
            x, y = corners[i, 0], corners[i, 1]
            rows[i, 0], rows[i, 1], rows[i, 2] = x - west, y - south, parts[room] + PART * room
            if parts[room] % STOREY != BALCONY:
                sw, se = min(sw, max(x - west, y - south)), min(se, max(east - x, y - south))
                nw, ne = min(nw, max(x - west, north - y)), min(ne, max(east - x, north - y))
    count = first[rooms]
    for i in range(rooms, len(parts), 4):
        dx, dy, room = parts[i] - points[0, 0], parts[i + 1] - points[0, 1], int(parts[i + 3])
        x, y = dx * cos + dy * sin, dy * cos - dx * sin
        side = 0 if parts[i + 2] % STOREY == DOOR else _side(corners, first[room], first[room + 1], x, y)
        rows[count, 0], rows[count, 1], rows[count, 2] = x - west, y - south, parts[i + 2] + PART * side
        count += 1
    x, y = points[0, 0] + west * cos - south * sin, points[0, 1] + west * sin + south * cos
    return count, east - west, north - south, cover, angle, x, y, max(sw, se, nw, ne)


@njit(cache=True, nogil=True, error_model="numpy")
def _shells(points: Floats, owners: Ints, rooms: int) -> tuple[Floats, Ints, Floats]:
    """Each room's outer corners from the plan's first, where they begin, and its area and centroid."""
    corners, first, moments = np.empty((len(points), 2)), np.empty(rooms + 1, np.int64), np.empty((rooms, 3))
    i = made = first[0] = 0
    for room in range(rooms):
        total = total_x = total_y = 0.0
        while i < len(points) and owners[i] == room:
            start, area, sum_x, sum_y, left = i, 0.0, 0.0, 0.0, False
            while i + 1 < len(points) and owners[i + 1] == room:
                x0, y0 = points[i, 0] - points[0, 0], points[i, 1] - points[0, 1]
                x1, y1 = points[i + 1, 0] - points[0, 0], points[i + 1, 1] - points[0, 1]
                cross = (x0 * y1 - x1 * y0) / 2
                area, sum_x, sum_y = area + cross, sum_x + cross * (x0 + x1), sum_y + cross * (y0 + y1)
                i += 1
                home = points[i, 0] == points[start, 0] and points[i, 1] == points[start, 1]
                if home and left:
                    break
                left = left or not home
            shell = made == first[room]
            for step in range(i - start if shell else 0):
                corner = start + step if area > 0 else i - step
                corners[made, 0] = points[corner, 0] - points[0, 0]
                corners[made, 1] = points[corner, 1] - points[0, 1]
                made += 1
            sign = 1 if (area > 0) == shell else -1
            total, total_x, total_y = total + sign * area, total_x + sign * sum_x, total_y + sign * sum_y
            i += 1
        first[room + 1] = made
        moments[room, 0], moments[room, 1], moments[room, 2] = total, total_x / total / 3, total_y / total / 3
    return corners, first, moments


@njit(cache=True, nogil=True, error_model="numpy")
def _measure(moments: Floats, parts: Floats, measures: Singles) -> None:
    """Each room's distance from the mean of the centroids, then the root of its area, by type and size."""
    rooms = len(moments)
    x = y = 0.0
    for room in range(rooms):
        x, y = x + moments[room, 1] / rooms, y + moments[room, 2] / rooms
    for room in range(rooms):
        moments[room, 1] = math.hypot(moments[room, 1] - x, moments[room, 2] - y)
        moments[room, 2] = math.sqrt(moments[room, 0])
    for column in range(1, 3):
        for room in range(rooms):
            kind, value, place = parts[room] % STOREY, moments[room, column], 0
            for other in range(rooms):
                same, rival = parts[other] % STOREY == kind, moments[other, column]
                place += (
                    (rival > value or (rival == value and other < room))
                    if same
                    else parts[other] % STOREY < kind
                )
            measures[(column - 1) * rooms + place] = value


@njit(cache=True, nogil=True, error_model="numpy")
def _main_direction(corners: Floats, first: Ints) -> float:
    """The median direction, modulo a quarter turn, of the walls near the commonest whole degree."""
    walls, lengths = np.empty((first[-1], 2)), np.zeros(90)
    for room in range(len(first) - 1):
        for i in range(first[room], first[room + 1]):
            j = i + 1 if i + 1 < first[room + 1] else first[room]
            dx, dy = corners[j, 0] - corners[i, 0], corners[j, 1] - corners[i, 1]
            walls[i, 0], walls[i, 1] = math.atan2(dy, dx), math.sqrt(dx * dx + dy * dy)
            degree = int(math.degrees(walls[i, 0]) + 360.5)
            for near in range(-1, 2):
                lengths[(degree + near) % 90] += walls[i, 1] * (2 - abs(near))
    commonest = 0
    for degree in range(90):
        commonest = degree if lengths[degree] > lengths[commonest] else commonest
    for i in range(len(walls)):
        off = walls[i, 0] - math.radians(commonest)
        walls[i, 0] = off - _QUARTER * math.floor(off / _QUARTER + 0.5)
    median, low, high = 0.0, -_MAIN, _MAIN
    while low < high:  # bisect, shrinking each end to a wall's own direction
        middle, balance, below, above = (low + high) / 2, 0.0, low, high
        for i in range(len(walls)):
            if -_MAIN <= walls[i, 0] <= middle:
                balance, below = balance + walls[i, 1], max(below, walls[i, 0])
            elif middle < walls[i, 0] <= _MAIN:
                balance, above = balance - walls[i, 1], min(above, walls[i, 0])
        median = below if balance >= 0 else above
        low, high = (low, below) if balance >= 0 else (above, high)
        if high - low < 1e-9:
            break
    return math.radians(commonest) + median


@njit(cache=True, nogil=True, error_model="numpy")
def _side(corners: Floats, begin: int, end: int, x: float, y: float) -> int:
    """The way that a room's wall faces where it is nearest to a point."""
    side, least = 0, np.inf
    for i in range(begin, end):
        j = i + 1 if i + 1 < end else begin
        dx, dy = corners[j, 0] - corners[i, 0], corners[j, 1] - corners[i, 1]
        px, py = x - corners[i, 0], y - corners[i, 1]
        along = min(max((px * dx + py * dy) / (dx * dx + dy * dy + 1e-18), 0.0), 1.0)
        apart = (px - along * dx) ** 2 + (py - along * dy) ** 2
        if apart < least and dx * dx + dy * dy > 1e-12:
            least, side = apart, (0 if dy > 0 else 2) if abs(dy) > abs(dx) else (3 if dx > 0 else 1)
    return side
