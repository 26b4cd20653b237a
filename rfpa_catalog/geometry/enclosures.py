"""The room that a drawing's lines enclose round a point, and outlines that a person traces over them."""

import math
from collections.abc import Sequence
from itertools import islice, pairwise, product

import numpy as np
import shapely
from shapely import Polygon
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.geometry.arrays import Flags, Floats
from rfpa_catalog.geometry.rectangles import walled_rectangle
from rfpa_catalog.geometry.wall_direction import mean_direction
from rfpa_catalog.plan import Point

SMALLEST_ROOM = 0.3  # m²
DOORWAYS = 0.6, 1.3  # m: a narrower break in a wall is no way through, and a wider one has no door

_REACHES = 6.0, 14.0  # m from the point, within which its walls are looked for
_BRIDGES = 1.1, 0.7, 1.6, 2.5  # m: the widest break that is bridged, in the order in which they are tried
_WALL_THICKNESSES = 0.06, 0.55  # m
_SHORTEST_LINE = 0.3  # m: a shorter one that runs askew is a piece of a curve, a letter or a hatch
_MOST_LINES = 1_000  # the longest are kept
_PARALLEL = math.sin(math.radians(2))
_ON_LINE = 0.04  # m
_SNAP = 0.15  # m
_DOOR_LEAF = 0.13  # m: a thinner thing that juts into a room is no wall
_MOST_OF = (
    0.9  # a flooded floor that takes in this share of a rectangle, and is that much larger, is the room
)


def segments_near(lines: BaseGeometry, area: BaseGeometry) -> Floats:
    """The straight pieces of some lines that come into the box round an area: a pair of ends each."""
    points, owners = shapely.get_coordinates(shapely.get_parts(lines), return_index=True)
    ends = np.stack([points[:-1], points[1:]], axis=1)[owners[:-1] == owners[1:]]
    west, south, east, north = area.bounds
    near = (ends.max(axis=1) >= (west, south)).all(axis=1) & (ends.min(axis=1) <= (east, north)).all(axis=1)
    return np.asarray(ends[near & (_lengths(ends) > 0)])


def enclosure(
    lines: BaseGeometry, point: Point, taken: Sequence[Polygon], names: Sequence[Point]
) -> Polygon | None:
    """The room round a point, with its doorways bridged; None if the lines do not close.

    Most rooms are rectangles, and the best walled rectangle takes no notice of furniture. Any other room is
    flooded: between double lines first, since most furniture has single ones, and then between all.

    Args:
        taken: The rooms that are known, which bound it as walls do.
        names: Where other rooms are named. An outline that holds one has leaked, and is the last resort.
    """
    here, leaked = shapely.Point(point), []
    for reach in _REACHES:
        window = here.buffer(reach, cap_style="square")
        ends = _straight(segments_near(lines, window))
        known = [room for room in taken if room.intersects(window)]
        box = walled_rectangle(ends, point, known, names)
        tries = product((ends[_is_double(ends)], ends), _BRIDGES)
        for walls, bridge in islice(tries, 1 if box else None):
            room = _flooded(window, here, walls, known, bridge / 2)
            if room and any(shapely.contains_xy(room, *name) for name in names):
                leaked.append(room)
            elif room and not (box and (box & room).area < _MOST_OF * box.area):
                return room if not box or box.area < _MOST_OF * room.area else box
        if box or leaked:
            return box or min(leaked, key=lambda room: room.area)
    return None


def snapped(corners: Sequence[Point], ends: Floats) -> list[Point]:
    """A traced outline, with each side laid on the nearest line that runs along it, if one does.

    >>> walls = np.array([[(0, 0), (4, 0)], [(4, 0), (4, 3)], [(4, 3), (0, 3)], [(0, 3), (0, 0)]], float)
    >>> snapped([(0.1, 0.05), (3.9, -0.1), (4.05, 2.9), (-0.1, 3.1)], walls)
    [(0.0, 0.0), (4.0, 0.0), (4.0, 3.0), (0.0, 3.0)]
    """
    ring = np.array(corners)
    sides = [_along_line(side, ends) for side in np.stack([ring, np.roll(ring, -1, axis=0)], axis=1)]
    result = []
    for corner, (a, b), (c, d) in zip(ring, [sides[-1], *sides[:-1]], sides, strict=True):
        turn = _cross(b - a, d - c)
        met = a + (b - a) * _cross(c - a, d - c) / turn if abs(turn) > 1e-9 else c
        x, y = (met if math.dist(met, corner) <= 3 * _SNAP else (b + c) / 2).round(4).tolist()
        result.append((x + 0.0, y + 0.0))
    return result


def breaks(room: Polygon, ends: Floats) -> tuple[float, list[tuple[Point, Point]]]:
    """The share of a room's outline that is drawn, and the ends of each piece wide enough to walk through."""
    ring = shapely.get_coordinates(room.exterior)
    bare, found = 0.0, []
    for start, end in pairwise(ring):
        length = math.dist(start, end)
        for low, high in _undrawn(start, end, ends) if length else ():
            bare += high - low
            if high - low >= DOORWAYS[0]:
                (x0, y0), (x1, y1) = (
                    (start + (end - start) * t / length).round(4).tolist() for t in (low, high)
                )
                found.append(((x0, y0), (x1, y1)))
    return min(max(1 - bare / room.exterior.length, 0.0), 1.0), found


def _flooded(
    window: Polygon, here: shapely.Point, walls: Floats, known: list[Polygon], radius: float
) -> Polygon | None:
    """The floor that a square of side 2 × `radius` can sweep from near a point; None if it gets out."""
    if not len(walls) and not known:
        return None
    lines = shapely.linestrings(walls)
    grown = shapely.buffer([*lines, *known], radius, cap_style="square", join_style="mitre")
    parts = shapely.get_parts(window - shapely.union_all(grown))
    for part in sorted(parts[shapely.dwithin(parts, here, 1.5 * radius)], key=here.distance):
        if part.distance(window.exterior) < _ON_LINE:
            return None
        floor = Polygon(part.exterior).simplify(0.005).buffer(radius, join_style="mitre", mitre_limit=2)
        if floor.contains(here):
            whole = floor.buffer(_DOOR_LEAF / 2, join_style="mitre").buffer(
                -_DOOR_LEAF / 2, join_style="mitre"
            )
            return Polygon(whole.exterior).simplify(0.02)
    return None


def _straight(ends: Floats) -> Floats:
    """The segments that may be walls: long ones, and short ones that run square to those."""
    lengths, (dx, dy) = _lengths(ends), (ends[:, 1] - ends[:, 0]).T
    if not len(ends):
        return ends
    degrees = np.degrees(np.arctan2(dy, dx)) % 90
    square = np.abs((degrees - mean_direction(degrees, lengths) + 45) % 90 - 45) < 1.5
    kept = np.flatnonzero(np.where(square, lengths >= _WALL_THICKNESSES[0], lengths >= 2 * _SHORTEST_LINE))
    return np.asarray(ends[kept[np.argsort(-lengths[kept], kind="stable")[:_MOST_LINES]]])


def _is_double(ends: Floats) -> Flags:
    """Which segments have others beside them, a wall's thickness away, for most of their length."""
    lengths = _lengths(ends)
    along = (ends[:, 1] - ends[:, 0]) / lengths[:, None]
    across = along[:, ::-1] * (1, -1)
    first, second = np.nonzero(np.abs(across @ along.T) < _PARALLEL)
    relative = ends[second] - ends[first, :1]
    apart = np.abs((relative[:, 0] * across[first]).sum(axis=1))
    span = np.clip((relative * along[first, None]).sum(axis=2), 0, lengths[first, None])
    beside = (apart >= _WALL_THICKNESSES[0]) & (apart <= _WALL_THICKNESSES[1])
    shared = np.bincount(first[beside], np.abs(span[beside, 1] - span[beside, 0]), len(ends))
    return np.asarray(shared >= 0.6 * lengths)


def _in_frame(start: Floats, end: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """For both ends of each segment, the metres along a side from its start, and out from it."""
    along, relative = (end - start) / math.dist(start, end), ends - start
    return relative @ along, relative @ (along[::-1] * (1, -1))


def _undrawn(start: Floats, end: Floats, ends: Floats) -> list[tuple[float, float]]:
    """The stretches of a side that no line follows, in metres from its start."""
    along, out = _in_frame(start, end, ends)
    length, done, bare = math.dist(start, end), 0.0, []
    for low, high in sorted(np.sort(along[(np.abs(out) <= _ON_LINE).all(axis=1)]).tolist()):
        if done < min(low, length):
            bare.append((done, min(low, length)))
        done = max(done, high)
    return [*bare, (done, length)] if done < length else bare


def _along_line(side: Floats, ends: Floats) -> Floats:
    """A side, moved onto the nearest line that runs along a third of it or more."""
    length = math.dist(*side)
    if not length:
        return side
    along, out = _in_frame(side[0], side[1], ends)
    inside, run = np.clip(along, 0, length), along[:, 1] - along[:, 0]
    long = np.flatnonzero(np.abs(inside[:, 1] - inside[:, 0]) >= length / 3)
    slope = (out[long, 1] - out[long, 0]) / run[long]
    offsets = out[long, :1] + slope[:, None] * ((0, length) - along[long, :1])  # at the side's two ends
    worst = np.abs(offsets).max(axis=1)
    if not len(long) or worst.min() > _SNAP:
        return side
    return np.asarray(side + offsets[worst.argmin(), :, None] * (side[1] - side[0])[::-1] * (1, -1) / length)


def _lengths(ends: Floats) -> Floats:
    return np.asarray(np.hypot(*(ends[:, 1] - ends[:, 0]).T))


def _cross(a: Floats, b: Floats) -> float:
    return float(a[0] * b[1] - a[1] * b[0])
