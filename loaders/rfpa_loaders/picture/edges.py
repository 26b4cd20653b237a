"""Take each fill out to its true edge, and make that edge straight."""

from __future__ import annotations

import numpy as np
from numba import njit
from numpy.typing import NDArray

from rfpa_loaders.picture.fills import NONE, Flags, Raster

PLATEAU = 0.8  # the share of a line's greatest darkness that still counts as its middle


@njit(cache=True, nogil=True)
def grow(
    pixels: NDArray[np.uint8], owners: Raster, tints: Raster, growing: Flags, span: int, ink: float
) -> Raster:
    """Extend the `growing` fills over the unclaimed pixels round them.

    A fill reaches to the middle of its outline or, where it has none, to where its colour has half faded.

    Args:
        tints: Each fill's colour, and last the background's.
        span: How far to look for what lies on the other side.
        ink: How much darker than both sides an outline is.
    """
    height, width = owners.shape
    grown = np.full((height, width), NONE, np.int16)
    darkness, fade = np.empty(span + 1), np.empty(span + 1)
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            fill = owners[y, x]
            if fill == NONE or not growing[fill]:
                continue
            grown[y, x] = fill
            if min(owners[y, x - 1], owners[y, x + 1], owners[y - 1, x], owners[y + 1, x]) != NONE:
                continue
            for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                free, v, u = 0, y + dy, x + dx
                while free < span and 0 < v < height - 1 and 0 < u < width - 1 and owners[v, u] == NONE:
                    free, v, u = free + 1, v + dy, u + dx
                other = owners[v, u]
                if free and other != fill:
                    for step in range(free + 1):
                        v, u = y + (step + 1) * dy, x + (step + 1) * dx
                        darkness[step], fade[step] = _measure(pixels, v, u, tints, fill, other)
                    free = min(free, _own_pixels(darkness, fade, free + 1, ink))
                for step in range(1, free + 1):
                    if grown[y + step * dy, x + step * dx] == NONE:
                        grown[y + step * dy, x + step * dx] = fill
    return grown


@njit(cache=True, nogil=True)
def straighten(
    grown: Raster, hidden: Flags, boxes: NDArray[np.int64], snap: int, shortest: int
) -> NDArray[np.int32]:
    """Redraw each fill on the lattice of its own main edges, numbered from 1 with 0 for nothing.

    A cell of the lattice is the fill's if most of what shows of it is. That squares the corners, drops
    what noise has added or bitten off, and carries a room on beneath the doors.

    Args:
        hidden: The pixels that doors cover.
        boxes: For each fill, its number and a box (top, left, bottom, right) with a margin round it.
        snap: Edges this close are one.
        shortest: The least length of a main edge.
    """
    straight = np.zeros(grown.shape, np.int32)
    for index in range(len(boxes)):
        fill, top, left, bottom, right = boxes[index]
        size = max(bottom - top, right - left) + 1
        lengths = np.zeros((2, 2, 2, size), np.int64)  # by axis, side, whether a door makes it, and position
        for y in range(top + 1, bottom - 1):
            for x in range(left + 1, right - 1):
                if grown[y, x] == fill and not hidden[y, x]:
                    for side in range(2):
                        v, u = y + 2 * side - 1, x + 2 * side - 1
                        if grown[v, x] != fill or hidden[v, x]:
                            lengths[0, side, int(hidden[v, x]), y - top + side] += 1
                        if grown[y, u] != fill or hidden[y, u]:
                            lengths[1, side, int(hidden[y, u]), x - left + side] += 1
        ys = _main_edges(lengths[0], top, snap, shortest)
        xs = _main_edges(lengths[1], left, snap, shortest)
        votes = np.zeros((len(ys) + 1, len(xs) + 1))  # above 0 for the fill's cells; a spare cell all round
        for row in range(1, len(ys)):
            for column in range(1, len(xs)):
                shown = own = 0
                for y in range(ys[row - 1], ys[row]):
                    for x in range(xs[column - 1], xs[column]):
                        shown += not hidden[y, x]
                        own += grown[y, x] == fill and not hidden[y, x]
                area = (ys[row] - ys[row - 1]) * (xs[column] - xs[column - 1])
                votes[row, column] = np.nan if 8 * shown < area else 2 * own - shown
        for row in range(1, len(ys)):
            for column in range(1, len(xs)):
                if _belongs(votes, row, column):
                    for y in range(ys[row - 1], ys[row]):
                        for x in range(xs[column - 1], xs[column]):
                            if straight[y, x] == 0:
                                straight[y, x] = index + 1
    return straight


@njit(cache=True, nogil=True)
def crossings(owners: Raster, hidden: Flags, first: int, second: int, span: int) -> tuple[int, int]:
    """How many rows and columns lead from one fill to another within `span`: over a door, and not."""
    height, width = owners.shape
    doored = walled = 0
    for y in range(height):
        for x in range(width):
            if owners[y, x] != first:
                continue
            for dy, dx in ((0, 1), (0, -1), (1, 0), (-1, 0)):
                door = False
                for step in range(1, span + 1):
                    v, u = y + step * dy, x + step * dx
                    if not (0 <= v < height and 0 <= u < width) or owners[v, u] == first:
                        break
                    if owners[v, u] == second:
                        doored, walled = doored + door, walled + (not door)
                        break
                    door |= hidden[v, u]
    return doored, walled


@njit(cache=True, nogil=True, inline="always")
def _measure(
    pixels: NDArray[np.uint8], y: int, x: int, tints: Raster, fill: int, other: int
) -> tuple[float, float]:
    """How far a pixel is darker than the fills on both sides, and how far it is from the first's colour."""
    darkness = squares = brightest = first = second = 0.0
    for c in range(3):
        value, own, theirs = float(pixels[y, x, c]), float(tints[fill, c]), float(tints[other, c])
        darkness, squares = max(darkness, min(own, theirs) - value), squares + (own - value) ** 2
        brightest, first, second = max(brightest, value), max(first, own), max(second, theirs)
    return max(darkness, min(first, second) - brightest), np.sqrt(squares)


@njit(cache=True, nogil=True)
def _own_pixels(darkness: NDArray[np.float64], fade: NDArray[np.float64], count: int, ink: float) -> int:
    """How many of the `count` pixels beyond a fill are still its room's."""
    darkest = farthest = 0.0
    for step in range(count):
        if darkest > ink and darkness[step] < PLATEAU * darkest:
            break
        darkest = max(darkest, darkness[step])
    start = 0
    if darkest > ink:
        while darkness[start] < PLATEAU * darkest:
            start += 1
        end = start
        while end < count and darkness[end] >= PLATEAU * darkest:
            end += 1
        return start + min((end - start + 1) // 2, 2)
    for step in range(count):
        if fade[step] < PLATEAU * farthest:
            break
        farthest = max(farthest, fade[step])
    while fade[start] < farthest / 2:
        start += 1
    return start


@njit(cache=True, nogil=True)
def _main_edges(lengths: NDArray[np.int64], offset: int, snap: int, shortest: int) -> list[int]:
    """The positions of a fill's main edges along one axis. A door's edge stands in where it hides one."""
    size = lengths.shape[2]
    chosen = np.zeros(size, np.bool_)
    for side in range(2):
        by_door = lengths[side, 1]
        for kind in range(2):
            along = lengths[side, kind]
            while True:
                best = 0
                for position in range(size):
                    if along[position] > along[best]:
                        best = position
                if along[best] == 0:
                    break
                total = 0
                for position in range(max(best - snap, 0), min(best + snap + 1, size)):
                    total, along[position] = total + along[position], 0
                if total >= shortest:
                    chosen[best] = True
                    for position in range(max(best - 4 * snap, 0), min(best + 4 * snap + 1, size)):
                        by_door[position] = 0
    return [position + offset for position in range(size) if chosen[position]]


@njit(cache=True, nogil=True, inline="always")
def _belongs(votes: NDArray[np.float64], row: int, column: int) -> bool:
    """Whether a cell is the fill's. One that a door hides is, if the fill lies on two of its sides."""
    if not np.isnan(votes[row, column]):
        return bool(votes[row, column] > 0)
    beside = int(votes[row, column - 1] > 0) + int(votes[row, column + 1] > 0)
    return beside + int(votes[row - 1, column] > 0) + int(votes[row + 1, column] > 0) >= 2
