"""Gathering what belongs together: the strokes of a stair, the rooms of a view."""

from __future__ import annotations

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rfpa_loaders.dxf.strokes import Shapes

Indexes = NDArray[Any]


def clusters(count: int, first: Indexes, second: Indexes) -> list[Indexes]:
    """The groups that `count` things fall into, when each of `first` is joined to its `second`."""
    if not count:
        return []
    joins = coo_array((np.ones(len(first)), (first, second)), shape=(count, count))
    groups = connected_components(joins, directed=False)[1]
    return np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])


def near_each_other(shapes: Shapes, distance: float) -> list[Indexes]:
    """The groups of shapes that are joined by steps of at most `distance`."""
    return clusters(
        len(shapes), *shapely.STRtree(shapes).query(shapes, predicate="dwithin", distance=distance)
    )
