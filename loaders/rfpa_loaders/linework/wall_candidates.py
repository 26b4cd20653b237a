"""What each class of strokes and fills would give, if it were the class that the walls are drawn in."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import cv2
import numpy as np
import shapely

from rfpa_catalog import limits
from rfpa_catalog.geometry.arrays import Flags, Floats, Geometries, Ints
from rfpa_loaders.linework.drawing import Paths
from rfpa_loaders.linework.lines import Lines, Repeats, expand_ranges, grown, joined_spans, rectangles, united
from rfpa_loaders.linework.swings import Swing

# Lengths are in metres.
THINNEST_WALL, _THICKEST_LEAF = 0.048, 0.065
_COMMON_WALL, _THICK_WALL, _THICKEST_FILL = 0.31, 0.56, 0.9
_SHORTEST_WALL, _SMALLEST_PIER = 0.25, 0.18
_LEAST_WALLS = 1.5  # in one class
_SHORTEST_SINGLE_LINE, _SINGLE_LINE = 0.45, 0.04  # the thickness that a wall of one line is given
_WIDEST_HATCH = 0.16
_OUTRUN = 1.3  # how many times longer a wall is than what stands against it
_COMMONER = 2.5  # or how many times more of its thickness there is
_MOST_RIVALS = 20  # walls that one face is tried against
_RARE_THICKNESS = 0.06  # of the length that the commonest thickness has
_MOST_FILLS = 4000  # in one class; more are a stipple or lettering
_FEWEST_DENSE = 1500  # strokes in one class
_PIXEL = 0.015
ALL_STYLES = -1


class Candidate(NamedTuple):
    """The footprints that one class gives when it is read in one way. They may overlap."""

    style: int
    drawn_as: Literal["pairs", "fills", "hatching", "wide strokes", "single lines"]
    shapes: Geometries


def paired_lines(lines: Lines) -> Iterator[Candidate]:
    """Walls drawn as their two faces: of common thickness, and again with the thick ones."""
    right, left = lines.side_by_side(_THICK_WALL)
    thickness = lines.offset[left] - lines.offset[right]
    for style in np.unique(lines.style[right]):
        own = np.flatnonzero((lines.style[right] == style) & (thickness >= THINNEST_WALL))
        usage = _usage(thickness[own], lines.overlap(right[own], left[own]))
        own, usage = own[usage >= _RARE_THICKNESS], usage[usage >= _RARE_THICKNESS]
        own = own[~_against_wall(lines, right[own], left[own], usage)]
        common = own[thickness[own] <= _COMMON_WALL]
        for pairs in (common, own) if len(own) > len(common) else (own,):
            if lines.overlap(right[pairs], left[pairs]).sum() >= _LEAST_WALLS:
                yield Candidate(int(style), "pairs", _between(lines, right[pairs], left[pairs]))


def hatching(lines: Lines, repeats: Repeats) -> Iterator[Candidate]:
    """Walls drawn as close, short, parallel strokes."""
    right, left = repeats.right, repeats.left
    close = lines.offset[left] - lines.offset[right] <= _WIDEST_HATCH
    slanting = np.abs(lines.direction[right]).min(axis=1) > 0.2
    steps = np.flatnonzero(close & slanting & (lines.length[right] <= _THICKEST_FILL))
    for style in np.unique(lines.style[right[steps]]):
        own = steps[lines.style[right[steps]] == style]
        corners = np.hstack([lines.segments[right[own]], lines.segments[left[own], ::-1]])
        _, series = np.unique(repeats.series[own], return_inverse=True)
        order = np.argsort(series, kind="stable")
        points = shapely.multipoints(corners[order].reshape(-1, 2), indices=np.repeat(series[order], 4))
        hulls = shapely.convex_hull(points)
        straight = shapely.area(hulls) < 1.5 * np.bincount(series, shapely.area(shapely.polygons(corners)))
        shapes = np.concatenate([hulls[straight], shapely.polygons(corners[~straight[series]])])
        if shapely.length(shapes).sum() >= 2 * _LEAST_WALLS:
            yield Candidate(int(style), "hatching", shapes)


def thin_fills(fills: Paths, names: Floats) -> Iterator[Candidate]:
    """Walls drawn as filled areas. A floor's tint is wider than any wall, or has a name in it."""
    boxes = fills.bounds()
    fills = fills.take((boxes[:, 2:] - boxes[:, :2]).max(axis=1, initial=0) >= _SHORTEST_WALL / 2)
    for style, count in zip(*np.unique(fills.style, return_counts=True), strict=True):
        if count > _MOST_FILLS:
            continue
        parts = shapely.get_parts(united(fills.take(fills.style == style).areas()[0]))
        parts = parts[(shapely.area(parts) > 0.01) & (shapely.length(parts) > 2 * _SHORTEST_WALL)]
        parts = shapely.simplify(parts, 0.01)
        wide = grown(grown(parts, -_THICKEST_FILL / 2), _THICKEST_FILL / 2)
        thin = parts[shapely.area(wide) < 0.4 * shapely.area(parts)]
        thin = thin[2 * shapely.area(thin) > _SINGLE_LINE * shapely.length(thin)]
        floors = shapely.area(thin) > 0.5 * shapely.area(shapely.convex_hull(thin))
        floors &= shapely.intersects(shapely.convex_hull(thin), shapely.multipoints(names))
        thin = thin[~(floors & (2 * shapely.area(thin) > _COMMON_WALL * shapely.length(thin)))]
        if shapely.length(thin).sum() >= 2 * _LEAST_WALLS:
            yield Candidate(int(style), "fills", thin)


def wide_strokes(strokes: Paths) -> Iterator[Candidate]:
    """Walls drawn as one stroke of their own thickness."""
    wide = strokes.take((strokes.width >= THINNEST_WALL) & (strokes.width <= _THICK_WALL))
    segments, path = wide.segments()
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    for style in np.unique(wide.style):
        own = (wide.style[path] == style) & (lengths >= _SHORTEST_WALL)
        if lengths[own].sum() >= _LEAST_WALLS:
            shapes = shapely.buffer(
                shapely.linestrings(segments[own]), wide.width[path[own]] / 2, cap_style="square"
            )
            yield Candidate(int(style), "wide strokes", shapes)


def single_lines(lines: Lines, pairs: Sequence[Candidate]) -> Iterator[Candidate]:
    """Walls drawn as one thin line each, with those of the same class that are drawn as `pairs`."""
    lines = lines.take(lines.length >= _SHORTEST_SINGLE_LINE)
    half = _SINGLE_LINE / 2
    for style in np.flatnonzero(np.bincount(lines.style, lines.length) >= 10 * _LEAST_WALLS):
        own = lines.take(lines.style == style)
        sides = own.start - half, own.end + half, own.offset - half, own.offset + half
        paired = [each.shapes for each in pairs if each.style == style][:1]
        yield Candidate(
            int(style), "single lines", np.concatenate([rectangles(own.direction, *sides), *paired])
        )


def without_leaves_and_fittings(
    candidates: Sequence[Candidate], swings: Sequence[Swing], fittings: Sequence[shapely.Polygon]
) -> Iterator[Candidate]:
    """The candidates without what lies within a stair or a bed, or is as thin as a leaf and on a swing."""
    radii = shapely.linestrings(
        np.reshape([(each.hinge, tip) for each in swings for tip in each.tips], (-1, 2, 2))
    )
    leaves, grounds = (
        shapely.STRtree(shapely.buffer(radii, 0.1, quad_segs=2)),
        shapely.STRtree(grown(fittings, 0.06)),
    )
    for candidate in candidates:
        shapes, kept = candidate.shapes, np.ones(len(candidate.shapes), bool)
        on_swing = leaves.query(shapes, "within")[0]
        kept[on_swing] = 2 * shapely.area(shapes[on_swing]) > _THICKEST_LEAF * shapely.length(
            shapes[on_swing]
        )
        kept[grounds.query(shapes, "within")[0]] = False
        if kept.any():
            yield candidate._replace(shapes=shapes[kept])


def dense_strokes(segments: Floats, styles: Ints) -> Iterator[Candidate]:
    """Walls that a plotter has filled with strokes so close that they look solid."""
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    for style in np.flatnonzero(np.bincount(styles) >= _FEWEST_DENSE):
        own = segments[(styles == style) & (lengths > _SINGLE_LINE)]
        if len(own) < _FEWEST_DENSE or np.ptp(own, axis=(0, 1)).prod() > limits.WALL_PIXELS * _PIXEL**2:
            continue
        corner = own.min(axis=(0, 1)) - _PIXEL
        pixels = np.rint((own - corner) / _PIXEL).astype(np.int32)
        ink = np.zeros(pixels.max(axis=(0, 1))[::-1] + 2, np.uint8)
        cv2.polylines(ink, list(pixels), False, 1)
        solid = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        for step in cv2.MORPH_CLOSE, cv2.MORPH_OPEN:  # which leaves the corners square
            solid = cv2.morphologyEx(solid, step, np.ones((5, 5), np.uint8))
        rings, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
        rings = [np.vstack([ring[:, 0], ring[0]]) * _PIXEL + corner for ring in rings if len(ring) > 3]
        areas = shapely.get_parts(Paths.of(rings, entity=0).areas()[0])
        areas = shapely.simplify(areas[shapely.length(areas) > 4 * _SHORTEST_WALL], _PIXEL)
        if shapely.length(areas).sum() >= 10 * _LEAST_WALLS:
            yield Candidate(int(style), "hatching", areas)


def piers(lines: Lines, outlines: Paths) -> Geometries:
    """The small rectangles that may be columns. They are so where a wall ends at them."""
    sides = lines.take((lines.length >= _SMALLEST_PIER) & (lines.length <= _THICKEST_FILL))
    right, left = sides.side_by_side(_THICKEST_FILL)
    alike = np.abs(sides.start[right] - sides.start[left]) + np.abs(sides.end[right] - sides.end[left]) < 0.03
    alike &= sides.offset[left] - sides.offset[right] >= _SMALLEST_PIER
    shapes = sides.strips(right[alike], left[alike])
    places = np.rint(shapely.bounds(shapes) / 0.03)
    _, first, count = np.unique(places, axis=0, return_index=True, return_counts=True)
    boxes = outlines.take(outlines.closed & (outlines.sizes == 5)).bounds()
    sizes = boxes[:, 2:] - boxes[:, :2]
    boxes = boxes[(sizes.min(axis=1) >= _SMALLEST_PIER) & (sizes.max(axis=1) <= _THICKEST_FILL)]
    return np.concatenate([shapes[first[count > 1]], shapely.box(*boxes.T)])  # each found from both its pairs


def _usage(thickness: Floats, length: Floats) -> Floats:
    """How much wall has each pair's thickness, as a share of the commonest. A building has few of them."""
    centimetres = np.rint(thickness * 100).astype(int)
    totals = np.convolve(
        np.bincount(centimetres, length * np.clip(length - 0.4, 0, 1.5), minlength=3), np.ones(3), "same"
    )
    return np.asarray(totals[centimetres] / totals.max() if totals.any() else np.ones(len(length)))


def _against_wall(lines: Lines, right: Ints, left: Ints, usage: Floats) -> Flags:
    """Which pairs have a wall's face as one line, and a sill, a counter or a bed's edge as the other.

    The wall is a pair on the far side of that face which is much longer, or of a much commoner thickness.
    """
    starts, ends = (
        np.maximum(lines.start[right], lines.start[left]),
        np.minimum(lines.end[right], lines.end[left]),
    )
    common = np.flatnonzero(lines.offset[left] - lines.offset[right] <= _COMMON_WALL)
    against = np.zeros(len(right), bool)
    for face, other in (right, left), (left, right):
        walls = common[np.argsort(other[common], kind="stable")]
        firsts, lasts = (np.searchsorted(other[walls], face, side) for side in ("left", "right"))
        pair, wall = expand_ranges(firsts, np.minimum(lasts - firsts, _MOST_RIVALS))
        wall = walls[wall]
        beside = (starts[wall] < starts[pair] + 0.1) & (ends[wall] > ends[pair] - 0.1)
        longer = (ends - starts)[wall] > _OUTRUN * lines.length[other[pair]]
        against[pair[beside & (longer | (usage[wall] > _COMMONER * usage[pair]))]] = True
    return against


def _between(lines: Lines, right: Ints, left: Ints) -> Geometries:
    """The wall between each pair of faces, carried on into corners and across the walls that meet it."""
    starts, ends = (np.sort([at[right], at[left]], axis=0) for at in (lines.start, lines.end))
    thickness = lines.offset[left] - lines.offset[right]
    corner = np.maximum(_COMMON_WALL, 1.1 * thickness)  # by which the outer face outruns the inner
    start = np.where(starts[1] - starts[0] <= corner, starts[0], starts[1])
    end = np.where(ends[1] - ends[0] <= corner, ends[1], ends[0])
    _, wall = np.unique(lines.row[right] * (lines.row.max() + 1) + lines.row[left], return_inverse=True)
    first, start, end = joined_spans(wall, start, end, _COMMON_WALL)
    long = end - start >= np.maximum(_SHORTEST_WALL, 0.9 * thickness[first])
    right, left = right[first[long]], left[first[long]]
    return rectangles(lines.direction[right], start[long], end[long], lines.offset[right], lines.offset[left])
