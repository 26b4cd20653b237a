"""Storeys, from the heights of the spaces' floors.

A model's own storeys will not do: it has datums with no rooms, and files a door on one and its rooms on another.
"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import median

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_loaders.ifc.spaces import Volume

_STEPS = 1.1  # m: floors that differ by less are one storey, with a few steps between
_BESIDE = 0.7  # m: how far a door or a wall can be from the spaces that it serves


class Levels:
    """The storeys of a model. The ground floor is 0.

    Attributes:
        of_space: The storey of each space.
        floors: The height of each storey's floor.
    """

    def __init__(self, volumes: Sequence[Volume]) -> None:
        self._floors = np.array([volume.floor for volume in volumes])
        outlines = [volume.space.polygon for volume in volumes]
        self._tree = shapely.STRtree(outlines)
        heights = np.array(sorted(_main_floors(self._floors, shapely.area(outlines))))
        levels = np.abs(self._floors[:, None] - heights).argmin(axis=1)
        stated = [
            median(
                [
                    v.elevation
                    for v, on in zip(volumes, levels == level, strict=True)
                    if on and v.elevation is not None
                ]
                or [height]
            )
            for level, height in enumerate(heights.tolist())
        ]
        ground = int(np.abs(stated).argmin())
        self.of_space: list[int] = (levels - ground).tolist()
        self.floors: dict[int, float] = dict(enumerate(heights.tolist(), -ground))

    def floors_beside(self, shape: BaseGeometry, bottom: float, top: float) -> dict[int, float]:
        """The storeys with a floor between two heights next to a shape, and the height of that floor there."""
        near = self._tree.query(shapely.box(*np.add(shape.bounds, np.array([-1, -1, 1, 1]) * _BESIDE)))
        near = near[(self._floors[near] >= bottom) & (self._floors[near] <= top)]
        return {
            self.of_space[space]: float(self._floors[space]) for space in near[self._floors[near].argsort()]
        }

    def under(self, shape: BaseGeometry, height: float) -> tuple[int, float] | None:
        """The storey and floor from which something at this height is seen, if any."""
        floors = self.floors_beside(shape, height - 3.0, height)
        floors = floors or {storey: floor for storey, floor in self.floors.items() if floor <= height}
        return max(floors.items(), default=None)


def _main_floors(floors: np.ndarray, areas: np.ndarray) -> list[float]:
    """The height with the most floor area, then the same of the floors that are not near one already taken."""
    heights, which = np.unique(floors.round(2), return_inverse=True)
    taken: list[float] = []
    for height in heights[np.argsort(-np.bincount(which, areas), kind="stable")].tolist():
        if all(abs(height - other) > _STEPS for other in taken):
            taken.append(height)
    return taken
