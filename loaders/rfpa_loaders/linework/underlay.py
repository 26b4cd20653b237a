"""The simplified copy of a drawing that a layout carries, so that a reading can be shown over its source."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import shapely

from rfpa_catalog.layout import Caption, Underlay
from rfpa_loaders.linework.composition import clipped_strokes, moved_text
from rfpa_loaders.linework.drawing import Paths, Points, SourceDrawing, Text

_FINEST = 0.01  # m: what is smaller is left out, and lines stray by no more than this
_MOST_POINTS = 60_000  # the shortest lines go first
_MOST_CAPTIONS = 3_000


def underlay(drawing: SourceDrawing, transform: Points, bounds: Sequence[float], storey: int = 0) -> Underlay:
    """A drawing's lines and text within some bounds.

    Args:
        transform: 3 × 2, from the drawing's units to the layout's metres.
        bounds: In the layout's metres.
    """
    window = shapely.box(*bounds)
    corners = (shapely.get_coordinates(window) - transform[2]) @ np.linalg.inv(transform[:2])
    strokes, fills = (each.reaching(corners) for each in (drawing.strokes, drawing.fills))
    paths = Paths.joined([strokes, _untiled(fills)]).transformed(transform)
    boxes = paths.bounds()
    paths = paths.take((boxes[:, 2:] - boxes[:, :2]).max(axis=1, initial=0) > 2 * _FINEST)
    lines = shapely.simplify(clipped_strokes(paths, window)[0].lines(), _FINEST, preserve_topology=False)
    lines = lines[np.argsort(-shapely.length(lines), kind="stable")]
    lines = lines[
        (np.cumsum(shapely.get_num_coordinates(lines)) <= _MOST_POINTS) & (shapely.length(lines) > 0)
    ]
    rows = transform.tolist()
    captions = [
        _caption(text)
        for text in (moved_text(text, rows) for text in drawing.texts)
        if bounds[0] <= text.x <= bounds[2] and bounds[1] <= text.y <= bounds[3]
    ]
    together = shapely.multilinestrings(lines) if len(lines) else shapely.MultiLineString()
    return Underlay(
        shapely.transform(together, lambda xy: xy.round(3)), tuple(captions[:_MOST_CAPTIONS]), storey
    )


def _caption(text: Text) -> Caption:
    """Lettering that was read from curves has no height, since those curves show it."""
    figures = text.x, text.y, 0.0 if text.recognised else text.height, math.degrees(text.angle)
    return Caption(text.text, *(round(figure, 3) for figure in figures))


def _untiled(fills: Paths) -> Paths:
    """The edges of fills, less those that two triangles share: a plot tiles a wall with triangles."""
    triangles = fills.sizes == 4
    edges, _ = fills.take(triangles).segments()
    corners = np.sort(edges[..., 0] + 1j * edges[..., 1], axis=1)
    _, firsts, counts = np.unique(
        np.column_stack([corners.real, corners.imag]), axis=0, return_index=True, return_counts=True
    )
    return Paths.joined([fills.take(~triangles), Paths.of(list(edges[firsts[counts == 1]]))])
