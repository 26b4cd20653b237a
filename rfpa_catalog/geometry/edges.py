"""Shapes as flat arrays of edges, which is the form that the kernels work on."""

import math
from typing import NamedTuple

import numpy as np
import shapely
from numba import njit

from rfpa_catalog.geometry.arrays import Floats, Geometries, Ints


class Edges(NamedTuple):
    """The edges of some shapes, and which shapes lie near each other.

    Attributes:
        ends: A row (x0, y0, x1, y1) an edge. A polygon's inside is on the left of its edges.
        first: The edges of shape `i` are `ends[first[i]:first[i + 1]]`.
        boxes: A row (west, south, east, north) a shape.
        near: The shapes near shape `i`, itself among them, are `near[near_first[i]:near_first[i + 1]]`.
    """

    ends: Floats
    first: Ints
    boxes: Floats
    near: Ints
    near_first: Ints


def edges_of(shapes: Geometries, storeys: Ints, *, reach: float) -> Edges:
    """The edges of polygons and lines. Shapes on one storey are near if their boxes come within `reach`."""
    points, owners = shapely.get_coordinates(shapes, return_index=True)
    ends, first, boxes = join_points(points, owners, len(shapes))
    order = np.lexsort((boxes[:, 0], storeys))
    return Edges(ends, first, boxes, *_neighbours(boxes, storeys, order, reach))


@njit(cache=True, nogil=True, error_model="numpy")
def widths_and_depths(ends: Floats, first: Ints, count: int) -> Floats:
    """The (width, depth) of the smallest rectangle round each of the first `count` polygons.

    That rectangle has a side on the convex hull, so this walks round the hull and tries each side.
    """
    result = np.zeros((count, 2))
    for shape in range(count):
        begin, end = first[shape], first[shape + 1]
        start = begin
        for i in range(begin, end):
            if ends[i, 0] < ends[start, 0] or (ends[i, 0] == ends[start, 0] and ends[i, 1] < ends[start, 1]):
                start = i
        least, x, y = np.inf, ends[start, 0], ends[start, 1]
        for _ in range(begin, end):
            following, ux, uy = start, 0.0, 0.0
            for i in range(begin, end):
                dx, dy = ends[i, 0] - x, ends[i, 1] - y
                turn = ux * dy - uy * dx
                if turn < -1e-12 or (turn <= 1e-12 and dx * dx + dy * dy > ux * ux + uy * uy):
                    following, ux, uy = i, dx, dy
            low = high = top = bottom = 0.0
            for i in range(begin, end):
                dx, dy = ends[i, 0] - x, ends[i, 1] - y
                along, across = ux * dx + uy * dy, ux * dy - uy * dx
                low, high = min(low, along), max(high, along)
                bottom, top = min(bottom, across), max(top, across)
            side = math.sqrt(ux * ux + uy * uy)
            a, b = (high - low) / side, (top - bottom) / side
            if a * b < least - 1e-9:
                least, result[shape, 0], result[shape, 1] = a * b, min(a, b), max(a, b)
            x, y = ends[following, 0], ends[following, 1]
            if x == ends[start, 0] and y == ends[start, 1]:
                break
    return result


@njit(cache=True, nogil=True)
def join_points(points: Floats, owners: Ints, count: int) -> tuple[Floats, Ints, Floats]:
    """Join points into edges. A ring ends where it comes back to its start; the first is the shell."""
    ends, first, boxes = np.empty((len(points), 4)), np.zeros(count + 1, np.int64), np.empty((count, 4))
    i = made = 0
    for shape in range(count):
        west = south = np.inf
        east = north = -np.inf
        while i < len(points) and owners[i] == shape:
            ring, area, x, y = made, 0.0, points[i, 0], points[i, 1]
            west, south, east, north = min(west, x), min(south, y), max(east, x), max(north, y)
            i += 1
            while i < len(points) and owners[i] == shape:
                x0, y0, x1, y1 = points[i - 1, 0], points[i - 1, 1], points[i, 0], points[i, 1]
                i += 1
                if x0 == x1 and y0 == y1:
                    continue
                west, south, east, north = min(west, x1), min(south, y1), max(east, x1), max(north, y1)
                ends[made, 0], ends[made, 1], ends[made, 2], ends[made, 3] = x0, y0, x1, y1
                area += (x0 - x) * (y1 - y) - (x1 - x) * (y0 - y)
                made += 1
                if x1 == x and y1 == y:
                    break
            if (area > 0) != (ring == first[shape]):  # reverse it: a shell runs anticlockwise, a hole not
                for low in range(ring, (ring + made + 1) // 2):
                    high = ring + made - 1 - low
                    for axis in range(2):
                        start, end = ends[high, axis], ends[high, axis + 2]
                        ends[high, axis], ends[high, axis + 2] = ends[low, axis + 2], ends[low, axis]
                        ends[low, axis], ends[low, axis + 2] = end, start
        first[shape + 1] = made
        boxes[shape, 0], boxes[shape, 1], boxes[shape, 2], boxes[shape, 3] = west, south, east, north
    return ends, first, boxes


@njit(cache=True, nogil=True)
def _neighbours(boxes: Floats, storeys: Ints, order: Ints, reach: float) -> tuple[Ints, Ints]:
    """Sweep each storey from west to east, once to count each shape's neighbours and once to list them."""
    count = len(boxes)
    first, near = np.zeros(count + 1, np.int64), np.zeros(0, np.int64)
    for listing in range(2):
        found = np.zeros(count, np.int64)
        for i in range(count):
            for j in range(i, count):
                a, b = order[i], order[j]
                if storeys[a] != storeys[b] or boxes[b, 0] > boxes[a, 2] + reach:
                    break
                if boxes[b, 1] <= boxes[a, 3] + reach and boxes[a, 1] <= boxes[b, 3] + reach:
                    if listing:
                        near[first[a] + found[a]], near[first[b] + found[b]] = b, a
                    found[a] += 1
                    found[b] += a != b
        if not listing:
            for i in range(count):
                first[i + 1] = first[i] + found[i]
            near = np.zeros(first[count], np.int64)
    return near, first
