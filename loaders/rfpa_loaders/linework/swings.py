"""The curves of a view that are arcs of circles, and among them the swings of doors.

Arcs are fitted to the strokes, so true arcs, Bézier curves and runs of short lines are all found alike.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from rfpa_catalog.geometry.arrays import Floats, Ints
from rfpa_loaders.linework.lines import components, cross, dot

# Lengths are in metres.
NARROWEST_LEAF, WIDEST_LEAF = 0.33, 1.3
_LEAST_SWING, _MOST_SWING = np.radians(24), np.radians(115)
_SHORTEST_CHORD, _LONGEST_CHORD = 0.004, 0.55
_TOUCHING, _LEAF = 0.002, 0.08  # between two chords, and between a leaf's line and its radius
_EVEN = 1.25  # the unevenness of the chords of one arc
_LEAST_BEND, _MOST_BEND = np.radians(0.3), np.radians(47)  # from one chord of a curve to the next
_OUT_OF_ROUND = 0.02  # of the radius


class Curves(NamedTuple):
    """Runs of short strokes that bend smoothly, each with the circle that fits it best.

    Attributes:
        sweep: The angle that it takes up, seen from the centre.
        out_of_round: How far it strays from the circle, as a share of the radius.
        ends: Its first and last points, anticlockwise.
        extremes: Its points furthest east, north, west and south.
    """

    centre: Floats
    radius: Floats
    sweep: Floats
    out_of_round: Floats
    ends: Floats
    extremes: Floats


class Swing(NamedTuple):
    """A door's arc. The leaf is shut where it points to one of the two `tips`, and open at the other."""

    hinge: Floats
    tips: Floats
    width: float


def curves_in(segments: Floats, unevenness: float = 3.0) -> Curves:
    """The curves that segments, given as (start, end) pairs in any order, make.

    Args:
        unevenness: How many times longer one chord of a curve may be than the next.
    """
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    segments = segments[(lengths > _SHORTEST_CHORD) & (lengths < _LONGEST_CHORD)]
    curve = _chains(segments, unevenness)
    kept = np.bincount(curve)[curve] >= 3
    curve = np.repeat(np.unique(curve[kept], return_inverse=True)[1], 2)
    points = segments[kept].reshape(-1, 2)
    if not len(points):
        return Curves(points, np.empty(0), np.empty(0), np.empty(0), np.empty((0, 2, 2)), np.empty((0, 4, 2)))

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(curve, values) / np.bincount(curve))

    # Kåsa's least-squares circle, about each curve's own middle.
    middle = np.stack([mean(points[:, 0]), mean(points[:, 1])], axis=1)
    x, y = (points - middle[curve]).T
    xx, xy, yy, xr, yr = map(mean, (x * x, x * y, y * y, x * (x * x + y * y), y * (x * x + y * y)))
    divisor = np.maximum(2 * (xx * yy - xy * xy), 1e-18)
    centre = middle + np.stack([xr * yy - yr * xy, yr * xx - xr * xy], axis=1) / divisor[:, None]
    spokes = points - centre[curve]
    radius = mean(np.hypot(*spokes.T))
    out_of_round = np.sqrt(mean((np.hypot(*spokes.T) / radius[curve] - 1) ** 2))
    towards = (middle - centre)[curve]
    angles = np.arctan2(cross(towards, spokes), dot(towards, spokes))
    lasts = np.cumsum(np.bincount(curve)) - 1

    def greatest(*values: Floats) -> Ints:
        return np.stack([np.lexsort((each, curve))[lasts] for each in values], axis=1)

    ends, extremes = greatest(-angles, angles), greatest(x, y, -x, -y)
    return Curves(centre, radius, np.diff(angles[ends])[:, 0], out_of_round, points[ends], points[extremes])


def swings_in(segments: Floats, curves: Curves) -> list[Swing]:
    """The arcs of the size and sweep of a door's. Only the walls can tell whether one is a door's.

    `curves` are those of the segments. One may run on into a jamb or a wire, so even chords are tried too.
    """
    swings: list[Swing] = []
    for own in curves_in(segments, _EVEN), curves:
        wide = (own.radius >= NARROWEST_LEAF) & (own.radius <= WIDEST_LEAF)
        swung = (own.sweep >= _LEAST_SWING) & (own.sweep <= _MOST_SWING)
        found = np.flatnonzero(wide & swung & (own.out_of_round <= _OUT_OF_ROUND))
        swings += [Swing(own.centre[each], own.ends[each], float(own.radius[each])) for each in found]
    starts = KDTree(segments.reshape(-1, 2))
    swings = [swing for swing in swings if _is_quarter(swing) or _has_leaf(swing, segments, starts)]
    marks = np.reshape([(*swing.hinge, *swing.tips.mean(axis=0)) for swing in swings], (-1, 4))
    same = components(len(swings), *KDTree(marks).query_pairs(0.1, output_type="ndarray").T)
    return [swings[each] for each in np.unique(same, return_index=True)[1]]


def _is_quarter(swing: Swing) -> bool:
    one, other = swing.tips - swing.hinge
    return bool(abs(one @ other) < 0.3 * swing.width**2)


def _has_leaf(swing: Swing, segments: Floats, ends: KDTree) -> bool:
    """Whether a line runs from near the hinge to a tip. `ends` holds both ends of each segment."""
    far = segments.reshape(-1, 2)[np.array(ends.query_ball_point(swing.hinge, 2.5 * _LEAF), int) ^ 1]
    return bool((np.linalg.norm(far[:, None] - swing.tips, axis=2) < _LEAF).any())


def _chains(segments: Floats, unevenness: float) -> Ints:
    """A number for each segment, shared by those that follow each other with a slight bend."""
    steps = segments[:, 1] - segments[:, 0]
    lengths = np.hypot(*steps.T)
    one, other = KDTree(segments.reshape(-1, 2)).query_pairs(_TOUCHING, output_type="ndarray").T
    onward = np.where(one % 2 != other % 2, 1, -1)
    one, other = one // 2, other // 2
    bend = np.abs(np.arctan2(cross(steps[one], steps[other]), onward * dot(steps[one], steps[other])))
    alike = np.maximum(lengths[one], lengths[other]) < unevenness * np.minimum(lengths[one], lengths[other])
    smooth = alike & (bend > _LEAST_BEND) & (bend < _MOST_BEND)
    one, other, bend = one[smooth], other[smooth], bend[smooth]
    chain = components(len(segments), one, other)
    if unevenness > _EVEN:
        return chain
    usual = (np.bincount(chain[one], bend) / np.maximum(np.bincount(chain[one]), 1))[chain[one]]
    steady = np.abs(bend - usual) < 0.35 * usual  # an arc meets a line at its end with half of its own bend
    return components(len(segments), one[steady], other[steady])
