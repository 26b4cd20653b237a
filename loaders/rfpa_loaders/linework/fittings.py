"""The fittings of a view that its blocks and layers name, and its flights of stairs."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import shapely

from rfpa_catalog.reading.fittings import read_fitting
from rfpa_loaders.linework.drawing import NO_BLOCK, SourceDrawing
from rfpa_loaders.linework.lines import Lines, Repeats, grown, united

# Lengths are in metres, and each pair is the least and the most.
_LARGEST_FITTING = 7.0  # across; a larger block is a part of the plan
_TREAD, _FLIGHT_WIDTH = (0.2, 0.34), (0.65, 2.5)


class Fitting(NamedTuple):
    """One of `reading.fittings.FITTINGS`, where it stands. One known only `by_shape` counts for less."""

    kind: str
    shape: shapely.Geometry
    by_shape: bool = False


def named_fittings(view: SourceDrawing) -> list[Fitting]:
    """The blocks whose names say what they are, and what lies on a layer that is named for one fitting."""
    kinds = [read_fitting(each.name) for each in view.instances]
    named = np.full(len(kinds) + 1, NO_BLOCK)  # the outermost block with such a name that holds each
    for index, instance in enumerate(view.instances):
        outer = named[instance.parent]
        named[index] = index if outer == NO_BLOCK and kinds[index] else outer
    strokes = view.strokes.take(named[view.strokes.instance] != NO_BLOCK)
    blocks, block = np.unique(named[strokes.instance][strokes.owners], return_inverse=True)
    order = np.argsort(block, kind="stable")
    hulls = (
        shapely.convex_hull(shapely.linestrings(strokes.points[order], indices=block[order]))
        if len(blocks)
        else []
    )
    found = [Fitting(str(kinds[each]), hull) for each, hull in zip(blocks, hulls, strict=True)]
    for style in np.unique(view.strokes.style):
        if (kind := read_fitting(view.styles[style].layer)) and kind != "stair":
            boxes = shapely.box(
                *(view.strokes.take(view.strokes.style == style).bounds() + np.array([-1, -1, 1, 1]) * 0.05).T
            )
            found += [Fitting(kind, part, True) for part in shapely.get_parts(united(boxes))]
    return [each for each in found if shapely.minimum_bounding_radius(each.shape) < _LARGEST_FITTING / 2]


def flights(lines: Lines, repeats: Repeats) -> list[shapely.Polygon]:
    """The footprints of stairs: treads at an even step, with no joints across them as tiles have."""
    right, left = repeats.right, repeats.left
    step = lines.offset[left] - lines.offset[right]
    treads = within(step, _TREAD) & within(lines.overlap(right, left), _FLIGHT_WIDTH)
    found = []
    for series in np.unique(repeats.series[treads]):
        own = treads & (repeats.series == series)
        if own.sum() >= 4:
            flight = shapely.convex_hull(shapely.multipolygons(lines.strips(right[own], left[own])))
            inside = lines.tree.query(grown(flight, -0.1), "intersects")
            across = np.abs(lines.direction[inside] @ lines.direction[right[own][0]]) < 0.1
            if (
                across & repeats.inner[inside] & (lines.style[inside] == lines.style[right[own][0]])
            ).sum() < 2:
                found.append(grown(flight, 0.2))
    return list(shapely.get_parts(grown(united(found), -0.2))) if found else []


def within(values: np.ndarray, span: tuple[float, float]) -> np.ndarray:
    """Which values lie from the least to the most of a span."""
    return (values >= span[0]) & (values <= span[1])
