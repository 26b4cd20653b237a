"""The floor that a square can sweep over: a room's clear width, and the area within a storey's outer walls.

A square of some side sweeps over just the rectangles that are at least that wide, so both measures begin
with the largest rectangles that fit. They are found slab by slab, between upright lines through the corners.
That is exact where the walls are square to each other. An oblique or curved wall is cut into steps.

An edge is a row (x0, y0, x1, y1) with the floor on its left. A rectangle is a row of its shorter side, its
west, east, south and north, and the radians by which those are turned. Lengths are metres.
"""

import math

import numpy as np
from numba import njit

from rfpa_catalog.geometry.arrays import Floats, Ints

SWEPT_SHARE = 0.75  # of a room's area, which has its clear width

_NOISE = 1e-7  # m: what turning and storing do to a coordinate
_ASKEW = 0.01  # m by which a wall's end may be out of square before the square is turned to that wall
_STEP = 0.01  # m: the height of a step in an oblique wall,
_ROUGH_STEPS, _FINE_STEPS = 12.0, 150.0  # unless a room would then have more steps than this
_MOST_DIRECTIONS = 8
_MOST_EDGES = 400  # of a shape that is cut at every corner
_MOST_SLABS = 150  # into which a shape with more edges is cut
_COLUMNS = 64  # in which area is summed where walls are oblique
_MOST_ASKEW_AREA = 0.1  # m² between a storey's walls and square ones, of which steps then miss a part


@njit(cache=True, nogil=True, error_model="numpy")
def clear_widths(edges: Floats, first: Ints) -> Floats:
    """Each room's clear width, to a tenth of a millimetre. Room `i` has `edges[first[i]:first[i + 1]]`."""
    widths = np.zeros(len(first) - 1)
    for room in range(len(widths)):
        if first[room + 1] > first[room]:
            widths[room] = math.floor(_clear_width(edges[first[room] : first[room + 1]]) * 1e4 + 0.501) / 1e4
    return widths


@njit(cache=True, nogil=True, error_model="numpy")
def walled_area(edges: Floats, first: Ints, indexes: Ints, wall: float) -> float:
    """The area of some rooms with the walls between them: all that no square wider than `wall` sweeps over.

    It is NaN where the walls are not square to each other, or the rooms lie round a hole.
    """
    rooms, count = np.empty_like(edges), 0
    for room in indexes:
        for i in range(first[room], first[room + 1]):
            _put(rooms, count, edges[i, 0], edges[i, 1], edges[i, 2], edges[i, 3])
            count += 1
    if not count:
        return 0.0
    rooms = _squared(rooms[:count])
    error, west, east, south, north = 0.0, np.inf, -np.inf, np.inf, -np.inf
    outside = np.empty((len(rooms) + 2, 4))
    for i in range(len(rooms)):
        x0, y0, x1, y1 = rooms[i, 0], rooms[i, 1], rooms[i, 2], rooms[i, 3]
        error += abs((x1 - x0) * (y1 - y0)) / 2
        west, east, south, north = min(west, x0), max(east, x0), min(south, y0), max(north, y0)
        _put(outside, i, x1, y1, x0, y0)
    if error > _MOST_ASKEW_AREA or len(outside) > _MOST_EDGES:
        return np.nan
    west, east, south, north = west - 2 * wall, east + 2 * wall, south - 2 * wall, north + 2 * wall
    _put(outside, len(rooms), west, south, east, south)
    _put(outside, len(rooms) + 1, east, north, west, north)
    lines = _slab_lines(outside, _FINE_STEPS)
    free = _largest_rectangles(outside, lines, wall, np.inf, 0.0)
    if not _are_joined(free):
        return np.nan
    return float((east - west) * (north - south) - _added_areas(free, lines).sum())


@njit(cache=True, nogil=True, error_model="numpy")
def _clear_width(edges: Floats) -> float:
    """The clear width of the room that has these edges."""
    room = _squared(edges)
    area, west, east, south, north, square = 0.0, np.inf, -np.inf, np.inf, -np.inf, True
    for i in range(len(room)):
        x0, y0, x1, y1 = room[i, 0], room[i, 1], room[i, 2], room[i, 3]
        area += (x0 * y1 - x1 * y0) / 2
        west, east, south, north = min(west, x0), max(east, x0), min(south, y0), max(north, y0)
        square = square and min(abs(x1 - x0), abs(y1 - y0)) <= _ASKEW
    if area > (east - west) * (north - south) - 100 * _NOISE:  # a rectangle
        return min(east - west, north - south)
    lines = _slab_lines(room, _ROUGH_STEPS)
    columns = lines if square else west + (east - west) / _COLUMNS * np.arange(_COLUMNS + 1)
    found = _largest_rectangles(room, lines, 0.0, np.inf, 0.0)
    width = _width_that_covers(found, columns, area)
    if square:
        return width
    # Rough steps give a width that is a little low. Fine ones are then needed only for widths just over it.
    turns, reach = _turns(room), (east - west + north - south) / _ROUGH_STEPS
    for steps, band in ((_ROUGH_STEPS, np.inf), (_FINE_STEPS, reach), (_FINE_STEPS, np.inf)):
        least, found = width, found[found[:, 0] >= width]
        for turn in turns:
            turned = _turned(room, math.cos(turn), math.sin(turn), 0.0, 0.0)
            wider = _largest_rectangles(turned, _slab_lines(turned, steps), least, least + band, turn)
            found = np.concatenate((found, wider))
        width = max(least, _width_that_covers(found, columns, area))
        if steps == _FINE_STEPS and width < least + 0.8 * band:
            break
    return width


@njit(cache=True, nogil=True, error_model="numpy")
def _turns(room: Floats) -> list[float]:
    """The radians by which the square is turned: none, and then each time to the wall that is most askew."""
    turns, askew = [0.0], np.full(len(room), np.inf)
    while len(turns) < _MOST_DIRECTIONS:
        turned, worst = _turned(room, math.cos(turns[-1]), math.sin(turns[-1]), 0.0, 0.0), 0
        for i in range(len(room)):
            askew[i] = min(askew[i], abs(turned[i, 2] - turned[i, 0]), abs(turned[i, 3] - turned[i, 1]))
            worst = i if askew[i] > askew[worst] + _NOISE else worst
        if askew[worst] <= _ASKEW:
            break
        turn = math.atan2(room[worst, 3] - room[worst, 1], room[worst, 2] - room[worst, 0])
        turns.append((turn + math.pi / 4) % (math.pi / 2) - math.pi / 4)
    return turns


@njit(cache=True, nogil=True, error_model="numpy")
def _width_that_covers(rectangles: Floats, columns: Floats, area: float) -> float:
    """The greatest width for which the rectangles at least so wide cover `SWEPT_SHARE` of an area."""
    _sort_downwards(rectangles, len(rectangles))
    added, covered = _added_areas(rectangles, columns), 0.0
    for i in range(len(rectangles)):
        covered += added[i]
        if covered >= SWEPT_SHARE * area * (1 - _NOISE):
            return float(rectangles[i, 0])
    return 0.0


@njit(cache=True, nogil=True, error_model="numpy")
def _squared(edges: Floats) -> Floats:
    """The edges, moved to the origin and turned so that the longest runs along x."""
    longest, cos, sin = 0.0, 1.0, 0.0
    for i in range(len(edges)):
        dx, dy = edges[i, 2] - edges[i, 0], edges[i, 3] - edges[i, 1]
        length = math.sqrt(dx * dx + dy * dy)
        if length > longest + _NOISE:
            longest, cos, sin = length, dx / length, dy / length
    return _turned(edges, cos, sin, edges[0, 0], edges[0, 1])


@njit(cache=True, nogil=True, error_model="numpy")
def _turned(edges: Floats, cos: float, sin: float, x: float, y: float) -> Floats:
    """The edges on axes that meet at (x, y), of which the first runs along (cos, sin)."""
    turned = np.empty((len(edges), 4))
    for i in range(len(edges)):
        for at in (0, 2):
            dx, dy = edges[i, at] - x, edges[i, at + 1] - y
            turned[i, at], turned[i, at + 1] = dx * cos + dy * sin, dy * cos - dx * sin
    return turned


@njit(cache=True, nogil=True, error_model="numpy")
def _slab_lines(edges: Floats, most_steps: float) -> Floats:
    """The x of each corner, and of each step in an oblique edge, from west to east."""
    oblique = 0.0
    for i in range(len(edges)):
        oblique += min(abs(edges[i, 2] - edges[i, 0]), abs(edges[i, 3] - edges[i, 1]))
    step = max(_STEP, oblique / most_steps)
    xs, count = np.empty((len(edges) + int(oblique / step) + 1, 1)), 0
    for i in range(len(edges)):
        dx, dy = edges[i, 2] - edges[i, 0], edges[i, 3] - edges[i, 1]
        steps = max(1, math.ceil((min(abs(dx), abs(dy)) - _NOISE) / step))
        for each in range(steps):
            xs[count, 0] = edges[i, 0] + dx * each / steps
            count += 1
    _sort_downwards(xs, count)
    thinnest = (xs[0, 0] - xs[count - 1, 0]) / _MOST_SLABS if len(edges) > _MOST_EDGES else _NOISE
    lines, kept = np.empty(count), 0
    for i in range(count - 1, -1, -1):
        if kept == 0 or xs[i, 0] - lines[kept - 1] > (thinnest if i else _NOISE):
            lines[kept] = xs[i, 0]
            kept += 1
    return lines[:kept]


@njit(cache=True, nogil=True, error_model="numpy")
def _free_spans(edges: Floats, lines: Floats, least: float) -> tuple[list[tuple[float, float]], Ints]:
    """The (south, north) of each stretch, over `least` long, where the floor is as wide as its slab.

    Those of slab `i` are `spans[first[i]:first[i + 1]]`.
    """
    spans, first = [(0.0, 0.0)][:0], np.zeros(len(lines), np.int64)
    blocks = np.empty((len(edges), 3))  # an edge's north and south in a slab; and 1 if it begins the floor
    for slab in range(len(lines) - 1):
        west, east, count = lines[slab], lines[slab + 1], 0
        middle = (west + east) / 2
        for i in range(len(edges)):
            x0, y0, x1, y1 = edges[i, 0], edges[i, 1], edges[i, 2], edges[i, 3]
            if max(x0, x1) <= min(west + _NOISE, middle) or min(x0, x1) > max(east - _NOISE, middle):
                continue
            if y0 != y1 and x0 != x1:
                slope, start = (y1 - y0) / (x1 - x0), y0
                y0 = start + slope * (min(max(x0, west), east) - x0)
                y1 = start + slope * (min(max(x1, west), east) - x0)
            blocks[count, 0], blocks[count, 1] = max(y0, y1), min(y0, y1)
            blocks[count, 2] = (x0 > middle) * 1.0 - (x1 > middle) * 1.0
            count += 1
        _sort_downwards(blocks, count)
        north, floors = np.inf, 0.0
        for i in range(count):
            if floors > 0 and north - blocks[i, 0] > least:
                spans.append((blocks[i, 0], north))
            north, floors = min(north, blocks[i, 1]), floors + blocks[i, 2]
        first[slab + 1] = len(spans)
    return spans, first


@njit(cache=True, nogil=True, error_model="numpy")
def _largest_rectangles(edges: Floats, lines: Floats, least: float, most: float, turn: float) -> Floats:
    """The rectangles on the floor that cannot grow, over `least` and up to `most` wide, with `turn`."""
    least += _NOISE
    if len(edges) > _MOST_EDGES:
        least = max(least, (edges[:, 1].max() - edges[:, 1].min()) / _MOST_SLABS)
    spans, first = _free_spans(edges, lines, least)
    found, growing = [(0.0, 0.0, 0.0, 0.0)][:0], [(0, 0.0, 0.0)][:0]
    for start in range(len(lines) - 1):
        for i in range(first[start], first[start + 1]):
            growing.append((start + 1, spans[i][0], spans[i][1]))
        while growing:
            end, south, north = growing.pop()
            grows = False
            for i in range(first[max(start - 1, 0)], first[start]):
                grows |= spans[i][0] <= south + _NOISE and spans[i][1] >= north - _NOISE
            if grows:  # to the west, so it was found from there
                continue
            for i in range(first[end], first[min(end + 1, len(lines) - 1)]):
                low, high = max(south, spans[i][0]), min(north, spans[i][1])
                if high - low > least:
                    growing.append((end + 1, low, high))
                    grows |= high - low >= north - south - _NOISE
            if not grows and least < min(lines[end] - lines[start], north - south) <= most:
                found.append((lines[start], lines[end], south, north))
    rectangles = np.empty((len(found), 6))
    for i, (west, east, south, north) in enumerate(found):
        _put(rectangles, i, min(east - west, north - south), west, east, south)
        rectangles[i, 4], rectangles[i, 5] = north, turn
    return rectangles


@njit(cache=True, nogil=True, error_model="numpy")
def _added_areas(rectangles: Floats, columns: Floats) -> Floats:
    """The area that each rectangle adds to those before it, measured up the middle of each column."""
    added, covered = np.zeros(len(rectangles)), np.empty((len(rectangles), 2))
    turn, cos, sin = 0.0, 1.0, 0.0
    for column in range(len(columns) - 1):
        x, count = (columns[column] + columns[column + 1]) / 2, 0
        for i in range(len(rectangles)):
            west, east, south, north = rectangles[i, 1], rectangles[i, 2], rectangles[i, 3], rectangles[i, 4]
            if rectangles[i, 5] != turn:
                turn = rectangles[i, 5]
                cos, sin = math.cos(turn), math.sin(turn)
            if turn:
                one, other = (west - x * cos) / sin, (east - x * cos) / sin
                south = max((south + x * sin) / cos, min(one, other))
                north = min((north + x * sin) / cos, max(one, other))
            if north <= south or not (turn or west < x < east):
                continue
            before, kept = 0.0, 0
            for each in range(count):  # merge it with the stretches that it meets
                low, high = covered[each, 0], covered[each, 1]
                if low <= north and high >= south:
                    before, south, north = before + high - low, min(south, low), max(north, high)
                else:
                    covered[kept, 0], covered[kept, 1] = low, high
                    kept += 1
            covered[kept, 0], covered[kept, 1], count = south, north, kept + 1
            added[i] += (north - south - before) * (columns[column + 1] - columns[column])
    return added


@njit(cache=True, nogil=True, error_model="numpy")
def _are_joined(rectangles: Floats) -> bool:
    """Whether unturned rectangles overlap so as to make one piece."""
    order, joined, visited = np.arange(len(rectangles)), 1, 0
    while visited < joined < len(order):
        a = order[visited]
        for place in range(joined, len(order)):
            b = order[place]
            across = min(rectangles[a, 2], rectangles[b, 2]) - max(rectangles[a, 1], rectangles[b, 1])
            up = min(rectangles[a, 4], rectangles[b, 4]) - max(rectangles[a, 3], rectangles[b, 3])
            if across > _NOISE and up > _NOISE:
                order[place], order[joined] = order[joined], b
                joined += 1
        visited += 1
    return joined == len(order)


@njit(cache=True, nogil=True, error_model="numpy")
def _sort_downwards(rows: Floats, count: int) -> None:
    """Put the first `count` rows in falling order of their first values. Shell's sort allocates nothing."""
    gap = 1
    while gap < count // 3:
        gap = 3 * gap + 1
    while gap:
        for start in range(gap, count):
            at = start
            while at >= gap and rows[at - gap, 0] < rows[at, 0]:
                for value in range(rows.shape[1]):
                    rows[at, value], rows[at - gap, value] = rows[at - gap, value], rows[at, value]
                at -= gap
        gap //= 3


@njit(cache=True, nogil=True)
def _put(rows: Floats, row: int, a: float, b: float, c: float, d: float) -> None:
    rows[row, 0], rows[row, 1], rows[row, 2], rows[row, 3] = a, b, c, d
