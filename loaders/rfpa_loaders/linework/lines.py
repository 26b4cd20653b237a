"""A view's straight lines, sorted by class and direction so that parallel ones are found at once."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from numpy.typing import ArrayLike
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rfpa_catalog.geometry.arrays import Flags, Floats, Geometries, Ints

# Lengths are in metres.
_SAME_DIRECTION = np.radians(2)
_DIRECTIONS = 90  # of that width in half a turn
_SAME_LINE = 0.008  # sideways between two pieces of one line
_HAIRLINE = 0.015  # lengthways between them
_SHORTEST = 0.04
_WIDEST_TILE, _THICKEST_WINDOW = 0.65, 0.45
_LONGEST_DASH, _LONGEST_BREAK = 0.7, 0.4
_FEWEST_REPEATS = 4  # lines
_APART = 1e5  # further than any view is wide, to sort by two keys in one number
_MOST_PAIRS = 2_000_000  # that are compared at once, which bounds the memory


@dataclass(frozen=True, eq=False)
class Lines:
    """Straight lines, with the pieces of each joined, in the order of their family and offset.

    A family is the lines of one class that run one way. A line runs along its `direction` from `start` to
    `end`, at `offset` to the left of the origin. The lines of one `row` continue each other.
    """

    style: Ints
    family: Ints
    row: Ints
    direction: Floats
    offset: Floats
    start: Floats
    end: Floats

    @classmethod
    def of(cls, segments: Floats, styles: Ints) -> Lines:
        """The lines that segments, given as (start, end) pairs, make."""
        steps = segments[:, 1] - segments[:, 0]
        lengths = np.hypot(*steps.T)
        kept = lengths >= _SHORTEST
        segments, styles, steps, lengths = segments[kept], styles[kept], steps[kept], lengths[kept]
        angles = (np.arctan2(steps[:, 1], steps[:, 0]) + _SAME_DIRECTION / 2) % np.pi
        bearings = np.minimum(angles // _SAME_DIRECTION, _DIRECTIONS - 1).astype(np.int64)
        _, family = np.unique(styles * _DIRECTIONS + bearings, return_inverse=True)
        direction = unit_vectors(_means(family, angles, lengths**2) - _SAME_DIRECTION / 2)[family]
        along = np.sort(np.einsum("nij,nj->ni", segments, direction), axis=1)
        offset = cross(direction, segments.mean(axis=1))
        # The odd shift keeps round coordinates away from the edges of the rows.
        _, row = np.unique(family * 1e9 + np.floor(offset / _SAME_LINE + 0.37), return_inverse=True)
        first, start, end = joined_spans(row, along[:, 0], along[:, 1], _HAIRLINE)
        offset = _means(row, offset, lengths)[row]
        return cls(styles[first], family[first], row[first], direction[first], offset[first], start, end)

    def __len__(self) -> int:
        return len(self.style)

    def take(self, which: ArrayLike) -> Lines:
        """Some of the lines, by a mask or by rising indices."""
        at = np.asarray(which)
        columns = self.direction[at], self.offset[at], self.start[at], self.end[at]
        return Lines(self.style[at], self.family[at], self.row[at], *columns)

    @property
    def length(self) -> Floats:
        return self.end - self.start

    @cached_property
    def segments(self) -> Floats:
        """Each line's two ends."""
        return np.stack([place(self.direction, at, self.offset) for at in (self.start, self.end)], axis=1)

    @cached_property
    def tree(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.linestrings(self.segments))

    def dashes(self) -> Flags:
        """Which lines are the dashes of a broken line, as a plot draws beams and grid lines."""
        gap = np.where(self.row[1:] == self.row[:-1], self.start[1:] - self.end[:-1], np.inf)
        short = (gap < _LONGEST_BREAK) & (np.minimum(self.length[1:], self.length[:-1]) < _LONGEST_DASH)
        gap = np.where(short, gap, np.nan)
        # A dash and a dot make a period, so each is compared with the next but one.
        alike = np.abs(gap[2:] - gap[:-2]) < _SAME_LINE
        alike &= short[1:-1] & (np.abs(self.length[3:] - self.length[1:-2]) < _HAIRLINE)
        dashes = np.zeros(len(self), bool)
        dashes[np.flatnonzero(alike[1:] & alike[:-1])[:, None] + np.arange(5)] = True
        return dashes

    def side_by_side(self, within: float) -> tuple[Ints, Ints]:
        """The pairs of one family that run beside each other. The second of a pair lies to the left."""
        key = self.family * _APART + self.offset
        firsts = np.searchsorted(key, key + _SAME_LINE / 2)
        counts = np.searchsorted(key, key + within) - firsts
        found = [np.empty((2, 0), np.int64)]
        for batch in np.array_split(np.arange(len(self)), counts.sum() // _MOST_PAIRS + 1):
            right, left = expand_ranges(firsts[batch], counts[batch])
            right = batch[right]
            found.append(np.stack([right, left])[:, self.overlap(right, left) >= _SHORTEST])
        right, left = np.hstack(found)
        return right, left

    def overlap(self, one: Ints, other: Ints) -> Floats:
        """How far each pair of lines of one family runs side by side."""
        return np.minimum(self.end[one], self.end[other]) - np.maximum(self.start[one], self.start[other])

    def strips(self, right: Ints, left: Ints) -> Geometries:
        """The rectangle between each pair of lines, as far as both run."""
        start, end = (
            np.maximum(self.start[right], self.start[left]),
            np.minimum(self.end[right], self.end[left]),
        )
        return rectangles(self.direction[right], start, end, self.offset[right], self.offset[left])


@dataclass(frozen=True, eq=False)
class Repeats:
    """Lines that repeat at an even step: hatching, tiles, boards and treads.

    Attributes:
        right, left: The two lines of each step.
        series: Shared by the steps that follow each other.
        inner: For each line, whether it has such a step on both sides, or other joints run on across it.
            Otherwise the first and last may be walls.
    """

    right: Ints
    left: Ints
    series: Ints
    inner: Flags

    @classmethod
    def among(cls, lines: Lines) -> Repeats:
        right, left = lines.side_by_side(_WIDEST_TILE)
        alike = lines.overlap(right, left) >= 0.4 * np.maximum(lines.length[right], lines.length[left])
        right, left = right[alike], left[alike]
        # The next joint of a floor is as long as this one, though a fitting's edge lies between them.
        unequal = np.abs(lines.start[right] - lines.start[left]) + np.abs(lines.end[right] - lines.end[left])
        order = np.argsort(unequal > 2 * _HAIRLINE, kind="stable")
        right, nearest = np.unique(right[order], return_index=True)
        left = left[order][nearest]
        step = lines.offset[left] - lines.offset[right]
        following = np.full(len(lines), -1)
        following[right] = np.arange(len(right))
        after = following[left]
        even = np.flatnonzero((after >= 0) & (np.abs(step[after] - step) <= 0.06 * step + 0.003))
        series = components(len(right), even, after[even])
        kept = np.bincount(series)[series] >= _FEWEST_REPEATS - 1
        slanting = np.abs(lines.direction[right]).min(axis=1) > 0.2
        kept &= slanting | (
            np.bincount(series, step)[series] > np.minimum(lines.length[right], _THICKEST_WINDOW)
        )
        inner = np.zeros(len(lines), bool)
        inner[left[even[kept[even]]]] = True
        outer = np.setdiff1d(np.concatenate([right[kept], left[kept]]), np.flatnonzero(inner))
        inner[outer[_crossings(lines, outer, np.flatnonzero(inner)) >= _FEWEST_REPEATS - 1]] = True
        return cls(right[kept], left[kept], series[kept], inner)


def _crossings(lines: Lines, crossed: Ints, by: Ints) -> Ints:
    """For each of some lines, how many others of its class run on across it."""
    trimmed = lines.segments[by] + lines.direction[by, None] * np.array([[_SHORTEST], [-_SHORTEST]])
    one, other = shapely.STRtree(shapely.linestrings(trimmed)).query(
        shapely.linestrings(lines.segments[crossed]), "crosses"
    )
    return np.bincount(one[lines.style[crossed[one]] == lines.style[by[other]]], minlength=len(crossed))


def components(count: int, one: ArrayLike, other: ArrayLike) -> Ints:
    """For each of `count` things, a number that it shares with all that the pairs connect it to."""
    if not count:
        return np.empty(0, np.int64)
    pairs = np.asarray(one, np.int64), np.asarray(other, np.int64)
    graph = coo_array((np.ones(len(pairs[0]), bool), pairs), shape=(count, count))
    return np.asarray(connected_components(graph, directed=False)[1], np.int64)


def joined_spans(row: Ints, start: Floats, end: Floats, within: float) -> tuple[Ints, Floats, Floats]:
    """Join the spans of each row that come `within` each other: each one's first piece, start and end."""
    if not len(row):
        return row, start, end
    order = np.lexsort((start, row))
    shift = row[order] * _APART
    reached = np.maximum.accumulate(end[order] + shift)
    firsts = np.flatnonzero(np.append(True, (start[order] + shift)[1:] > reached[:-1] + within))
    return order[firsts], start[order][firsts], np.maximum.reduceat(end[order], firsts)


def expand_ranges(firsts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every number of some ranges, after the index of the range that it is in."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (firsts - np.cumsum(counts) + counts)[owners]


def unit_vectors(angles: Floats) -> Floats:
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1)


def cross(one: Floats, other: Floats) -> Floats:
    """How far `other` reaches to the left of the unit vector `one`."""
    return one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]


def dot(one: Floats, other: Floats) -> Floats:
    """How far `other` reaches along the unit vector `one`."""
    return one[..., 0] * other[..., 0] + one[..., 1] * other[..., 1]


def left_of(direction: Floats) -> Floats:
    return np.asarray(direction[..., ::-1] * (-1, 1))


def place(direction: Floats, along: Floats, offset: Floats) -> Floats:
    """The points that lie `along` each direction from the origin, and `offset` to its left."""
    return direction * along[..., None] + left_of(direction) * offset[..., None]


def rectangles(direction: Floats, start: Floats, end: Floats, right: Floats, left: Floats) -> Geometries:
    """Polygons that run along each direction from `start` to `end`, between two offsets."""
    corners = (start, right), (end, right), (end, left), (start, left)
    return np.asarray(shapely.polygons(np.stack([place(direction, *each) for each in corners], axis=1)))


def edges_of(shapes: ArrayLike | shapely.Geometry) -> tuple[Floats, Ints]:
    """The edges of some areas as (start, end) pairs, and the index of the area that each belongs to."""
    parts, owners = shapely.get_parts(shapes, return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    joined = ring[:-1] == ring[1:]
    return np.stack([points[:-1], points[1:]], axis=1)[joined], owners[part[ring[:-1][joined]]]


def grown(shape: shapely.Geometry, distance: float) -> shapely.Geometry:
    """A shape with its edges moved out, or in for a negative distance, and its corners kept."""
    with np.errstate(all="ignore"):  # a mitre at a needle's point divides by nothing
        moved = np.array(shapely.buffer(shape, distance, join_style="mitre", mitre_limit=2), object)
    broken = ~shapely.is_valid(moved)
    moved[broken] = shapely.make_valid(moved[broken], method="structure", keep_collapsed=False)
    return moved[()]


def united(shapes: ArrayLike) -> shapely.Geometry:
    """The union of some areas. Where nearly coincident edges defeat that, they are rounded to 0.1 mm."""
    try:
        return shapely.union_all(shapes)
    except shapely.errors.GEOSException:
        return shapely.union_all(shapely.make_valid(shapes), grid_size=1e-4)


def _means(groups: Ints, values: Floats, weights: Floats) -> Floats:
    return np.asarray(np.bincount(groups, values * weights) / np.bincount(groups, weights))
