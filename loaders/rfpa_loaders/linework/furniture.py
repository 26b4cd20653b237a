"""Beds, lavatories and hobs that are known only by their shapes, in a view whose walls run along the axes."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

import numpy as np
import shapely
from scipy.spatial import KDTree

from rfpa_catalog.geometry.arrays import Flags, Floats, Ints
from rfpa_loaders.linework.fittings import Fitting, within
from rfpa_loaders.linework.lines import Lines, components, cross, expand_ranges, left_of
from rfpa_loaders.linework.swings import Curves

# Lengths are in metres, and each pair is the least and the most.
_BURNER = 0.04, 0.14  # radius
_BURNERS_APART = 0.15, 0.45
_OUT_OF_ROUND = 0.04
_BOWL = 0.07, 0.35  # the mean radius of a curve that may be part of one
_HALF_WIDTHS = 0.13, 0.155, 0.18, 0.205  # of a bowl
_NOSES = 1.0, 1.25, 1.5, 1.8  # how many of those its nose is long
_ON_LINE, _CLEAR = 0.016, 0.07  # from a bowl's rim: to its line, and to any other curve
_LONGEST_CHORD = 0.3
_BUSIEST_BOWL = 500  # dots of ink within it; a plant has more
_BED_LENGTH, _BED_WIDTH = (1.6, 2.35), (0.75, 2.15)
DOUBLE_BED = 2.3  # m², the least: a smaller shape may be a bath
_WIDEST_TABLE = 1.25
_CORNER = 0.16  # that is rounded off a bed
_SHORTEST_SIDE = 0.9  # of a bed, before a pillow or a blanket hides it
_PILLOWS, _LONGEST_PILLOW = 0.65, 0.9  # the first from a bed's head
_AXES = np.array([(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)])


def shaped_fittings(segments: Floats, styles: Ints, lines: Lines, curves: Curves) -> list[Fitting]:
    """Hobs by their burners, lavatories by the noses of their bowls, and beds by their pillows."""
    beds = list(_beds(segments, styles, lines))
    double = [bed.shape for bed in beds if bed.shape.area > DOUBLE_BED]
    bowls = [each for each in _lavatories(segments, curves) if not shapely.contains(double, each.shape).any()]
    return [*bowls, *_hobs(curves), *beds]


def _hobs(curves: Curves) -> Iterator[Fitting]:
    rings = (curves.sweep > np.radians(250)) & within(curves.radius, _BURNER)
    centres = curves.centre[rings & (curves.out_of_round < _OUT_OF_ROUND)]
    same = KDTree(centres).query_pairs(_BURNERS_APART[0], output_type="ndarray")
    centres = centres[np.unique(components(len(centres), *same.T), return_index=True)[1]]
    hob = components(len(centres), *KDTree(centres).query_pairs(_BURNERS_APART[1], output_type="ndarray").T)
    for each in np.flatnonzero(within(np.bincount(hob), (3, 6))):
        burners = shapely.multipoints(centres[hob == each]).convex_hull
        if 0.015 < burners.area < 0.3:  # in m²: they do not stand in a row
            yield Fitting("hob", burners, True)


def _lavatories(segments: Floats, curves: Curves) -> Iterator[Fitting]:
    """Half an oval of a bowl's width, with nothing drawn close in front. A whole circle is a lamp."""
    circles = (curves.sweep > np.radians(300)) & (curves.out_of_round < _OUT_OF_ROUND / 2)
    tips = curves.extremes[within(curves.radius, _BOWL) & ~circles]
    if not len(tips):
        return
    steps = segments[:, 1] - segments[:, 0]
    lengths = np.hypot(*steps.T)
    near = KDTree(tips.reshape(-1, 2)).query(segments[:, 0], distance_upper_bound=2 * _LONGEST_CHORD)[0]
    short = np.flatnonzero((lengths < _LONGEST_CHORD) & np.isfinite(near))
    counts = (lengths[short] / _ON_LINE).astype(int) + 1
    own, at = expand_ranges(np.zeros_like(counts), counts)
    ink = KDTree(segments[short[own], 0] + steps[short[own]] * ((at + 0.5) / counts[own])[:, None])

    def inked(points: Floats, reach: float) -> Flags:
        return np.asarray(np.isfinite(ink.query(points, distance_upper_bound=reach)[0]))

    turns = np.radians([85, -85, 45, -45, 65, -65, 25, -25])
    found, rings = [], []
    for (axis, ahead), half, nose in product(enumerate(_AXES), _HALF_WIDTHS, _NOSES):
        centres = tips[:, axis] - ahead * half * nose
        rim = (np.outer(np.cos(turns) * nose, ahead) + np.outer(np.sin(turns), left_of(ahead))) * half
        for point in rim:
            centres = centres[inked(centres + point, _ON_LINE)]
        if nose == 1:
            rings += list(centres[inked(centres[:, None] - rim, 2 * _ON_LINE).all(axis=1)])
        in_front = centres[:, None] + rim[2:] * (1 + 2 * _CLEAR / half)
        centres = centres[inked(in_front, _CLEAR / 2).mean(axis=1) < 0.4]
        found += list(centres[ink.query_ball_point(centres, half, return_length=True) < _BUSIEST_BOWL])
    for centre in np.unique(np.round(np.reshape(found, (-1, 2)), 1), axis=0):
        if (np.hypot(*(np.reshape(rings, (-1, 2)) - centre).T) > _HALF_WIDTHS[-1]).all():
            yield Fitting("wc", shapely.Point(centre), True)


def _beds(segments: Floats, styles: Ints, lines: Lines) -> Iterator[Fitting]:
    """A rectangle of a bed's size that has pillows or a turned sheet at one end, and little at the other."""
    feet = list(_feet(lines))
    middles = KDTree(segments.mean(axis=1)) if feet else None
    for foot, axes in feet:
        origin, half = lines.segments[foot].mean(axis=0), lines.length[foot] / 2
        heads = lines.tree.query(shapely.LineString(origin + np.outer(_BED_LENGTH, axes[1])), "intersects")
        heads = heads[(np.abs(lines.direction[heads] @ axes[0]) > 0.99) & (lines.length[heads] > 1.4 * half)]
        if middles is None or not len(heads):
            continue
        length = ((lines.segments[heads, 0] - origin) @ axes[1]).max()
        near = np.array(middles.query_ball_point(origin + axes[1] * length / 2, length), int)
        own = (segments[near[styles[near] == lines.style[foot]]] - origin) @ axes.T
        if _has_pillows(own, half, length):
            corners = np.array([(-half, 0), (half, 0), (half, length), (-half, length)])
            yield Fitting("bed", shapely.Polygon(origin + corners @ axes), True)


def _feet(lines: Lines) -> Iterator[tuple[int, Floats]]:
    """Each line of a bed's width that has a side at both ends, with the directions along it and up those."""
    feet = np.flatnonzero(within(lines.length, _BED_WIDTH))
    sides = lines.take(within(lines.length, (_SHORTEST_SIDE, _BED_LENGTH[1])))
    corner, end = shapely.STRtree(shapely.points(sides.segments.reshape(-1, 2))).query(
        shapely.points(lines.segments[feet].reshape(-1, 2)), "dwithin", _CORNER
    )
    foot, side = feet[corner // 2], end // 2
    turn = cross(lines.direction[foot], sides.direction[side]) * np.where(end % 2, -1, 1)
    square = (np.abs(turn) > 0.998) & (lines.style[foot] == sides.style[side])
    corners = np.unique(np.column_stack([foot, np.sign(turn), corner % 2])[square].astype(int), axis=0)
    found, counts = np.unique(corners[:, :2], axis=0, return_counts=True)
    for line, sign in found[counts == 2]:
        yield line, np.array([lines.direction[line], left_of(lines.direction[line]) * sign])


def _has_pillows(segments: Floats, half: float, length: float) -> bool:
    """Whether much is drawn across the head of a bed, and little at its foot, which is at the origin."""
    aside, up = segments.transpose(2, 0, 1)
    inside = (np.abs(aside).max(axis=1) < half + _CORNER / 2) & (np.abs(aside.mean(axis=1)) < half - 0.03)
    spans = np.abs(segments[:, 1] - segments[:, 0])
    inside &= (spans.min(axis=1) > 0.01) | (spans.max(axis=1) < _LONGEST_PILLOW)
    drawn, up = np.hypot(*spans.T) * inside, up.mean(axis=1)
    at_head = within(up, (length - _PILLOWS, length - 0.03)) & inside
    across = at_head.any() and np.ptp(aside[at_head]) > 1.3 * half
    at_foot = within(up, (-_PILLOWS if 2 * half < _WIDEST_TABLE else 0.1, _PILLOWS))  # a table has a chair
    return bool(across and drawn[at_head].sum() > 1.6 * half + 2 * drawn[at_foot].sum())
