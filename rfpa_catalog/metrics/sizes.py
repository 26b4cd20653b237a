"""A plan's room sizes as a short text, which is stored so that RFP-IoU can be bounded without its polygons.

The text is base64 of little-endian 32-bit floats: the plan's turn from north-up to square, then for each room
in order of type its type's number, its area, and its width and height once the plan is square. Where the main
walls are not plain enough for the turn to be certain, widths and heights are infinite.
"""

import math
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable

import numpy as np
import shapely
from numba import njit
from numpy.typing import NDArray

from rfpa_catalog.metrics.assignment import Floats
from rfpa_catalog.metrics.canonical import Indexes
from rfpa_catalog.metrics.graph import TYPE_NUMBERS
from rfpa_catalog.metrics.squaring import FEW_CORNERS, SAME_DIRECTION
from rfpa_catalog.plan import Plan

Sizes = NDArray[np.float32]
TYPE, AREA, WIDTH, HEIGHT = range(4)
ROOM_VALUES = 4

# With this share of all edges' length within half of SAME_DIRECTION of one edge, that edge outscores every
# direction that is further from it than MOST_STRAY. So `square_up` turns the plan by no more than that apart.
_MAIN_SHARE = 0.7
MOST_STRAY = 1.5 * SAME_DIRECTION


def sizes_text(plan: Plan) -> str:
    """The text for one plan."""
    rooms = sorted(plan.rooms, key=lambda room: TYPE_NUMBERS[room.type])
    polygons = np.fromiter([room.polygon for room in rooms], object, len(rooms))
    types = np.array([TYPE_NUMBERS[room.type] for room in rooms], np.int64)
    corners, owners = shapely.get_coordinates(polygons, return_index=True)
    values = _measure(corners, owners, types, shapely.area(polygons), float(plan.north))
    return b2a_base64(values.astype("<f4", copy=False).data, newline=False).decode("ascii")


def read_sizes(texts: Iterable[str]) -> tuple[Sizes, Indexes]:
    """The values of many plans in one array; and where each plan's begin, and the last one's end."""
    packed = list(map(a2b_base64, texts))
    starts = np.cumsum([0, *map(len, packed)]) // 4
    return np.frombuffer(b"".join(packed), "<f4"), starts


@njit(cache=True, nogil=True)
def _measure(corners: Floats, owners: Indexes, types: Indexes, areas: Floats, north: float) -> Sizes:
    direction, stray = _main_direction(corners, owners)
    turn = 45 - (direction + north + 45) % 90
    cos, sin = math.cos(math.radians(north + turn)), math.sin(math.radians(north + turn))
    values = np.zeros(1 + ROOM_VALUES * len(types), np.float32)
    values[0] = turn
    corner = 0
    for room in range(len(types)):
        west = south = np.inf
        east = top = -np.inf
        while corner < len(owners) and owners[corner] == room:
            x, y = corners[corner, 0], corners[corner, 1]
            x, y = x * cos - y * sin, x * sin + y * cos
            west, east, south, top = min(west, x), max(east, x), min(south, y), max(top, y)
            corner += 1
        at = 1 + ROOM_VALUES * room
        values[at + TYPE], values[at + AREA] = types[room], areas[room]
        values[at + WIDTH] = east - west + math.radians(stray) * (top - south)
        values[at + HEIGHT] = top - south + math.radians(stray) * (east - west)
    return values


@njit(cache=True, nogil=True)
def _main_direction(corners: Floats, owners: Indexes) -> tuple[float, float]:
    """The direction of most edges, by a majority vote, and how many degrees `square_up` may stray from it.

    Rooms with holes or curves have no vote, as their corners in a row are not the edges that it will see.
    """
    edges = np.zeros((len(owners), 2))  # from each corner: the direction, and the length that votes
    total = main = stray = 0.0
    lead = -np.inf
    first = 0
    for last in range(len(owners)):
        if last + 1 < len(owners) and owners[last + 1] == owners[last]:
            continue
        closed = corners[first, 0] == corners[last, 0] and corners[first, 1] == corners[last, 1]
        plain = closed and last - first < FEW_CORNERS
        stray = stray if plain else MOST_STRAY
        for edge in range(first, last):
            dx, dy = corners[edge + 1, 0] - corners[edge, 0], corners[edge + 1, 1] - corners[edge, 1]
            length = math.sqrt(dx * dx + dy * dy)
            total += length
            if plain:
                edges[edge, 0], edges[edge, 1] = math.degrees(math.atan2(dy, dx)), length
                lead += length if _apart(edges[edge, 0], main) <= SAME_DIRECTION / 2 else -length
                if lead < 0:
                    main, lead = edges[edge, 0], min(-lead, length)
        first = last + 1
    votes = 0.0
    for edge in range(len(edges)):
        apart = _apart(edges[edge, 0], main)
        votes += edges[edge, 1] if apart <= SAME_DIRECTION / 2 else 0.0
        if edges[edge, 1] and apart <= MOST_STRAY:
            stray = max(stray, apart)
    return main, stray if votes >= _MAIN_SHARE * total else np.inf


@njit(cache=True, nogil=True)
def _apart(a: float, b: float) -> float:
    """The degrees between two directions, modulo 90°."""
    return abs(a - b - 90 * math.floor((a - b) / 90 + 0.5))
