"""Storeys, from the heights of the spaces' floors.

A model's own storeys will not do: some are datums with no rooms, and a door can be filed on another than its
rooms are.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.layout import Gap
from rfpa_loaders.ifc.spaces import Volume

_STEPS = 1.1  # m: floors that differ by less are one storey, with a few steps between
_HEADROOM = 1.8  # m
_BESIDE = 0.7  # m: how far a door or a wall can be from the spaces that it serves


class Levels:
    """The storeys of a model. The ground floor is 0.

    Attributes:
        of_space: The storey of each space.
        floors: The height of each storey's floor.
    """

    def __init__(self, volumes: Sequence[Volume]) -> None:
        self._volumes = volumes
        floors = np.array([volume.floor for volume in volumes])
        outlines = np.array([volume.space.polygon for volume in volumes], object)
        heights = np.array(sorted(_main_floors(floors, shapely.area(outlines))))
        levels = np.abs(floors[:, None] - heights).argmin(axis=1)
        on_level = [np.flatnonzero(levels == level) for level in range(len(heights))]
        self._heights = heights
        self._trees = [(spaces, shapely.STRtree(outlines[spaces])) for spaces in on_level]
        stated = [[volumes[space].elevation for space in spaces.tolist()] for spaces in on_level]
        elevations = [
            median([each for each in known if each is not None] or [height])
            for known, height in zip(stated, heights.tolist(), strict=True)
        ]
        ground = int(np.abs(elevations).argmin())
        self.of_space: list[int] = (levels - ground).tolist()
        self.floors: dict[int, float] = dict(enumerate(heights.tolist(), -ground))

    def stairwell_storeys(self, gaps: Sequence[Gap]) -> Iterator[tuple[Volume, int]]:
        """Each stairwell or lift that is one tall space, with each further storey where it has a door."""
        for volume, own in zip(self._volumes, self.of_space, strict=True):
            if volume.use in ("stair", "shared", "lift"):
                outline = volume.space.polygon
                passed = self.floors_beside(outline, volume.floor, volume.ceiling - _HEADROOM)
                free = {storey for storey in passed if storey != own and not self._covers(storey, outline)}
                doors = [gap for gap in gaps if gap.storey in free and gap.kind == "door"] if free else []
                served = {
                    door.storey for door in doors if outline.distance(door.shape.centroid) < _BESIDE / 2
                }
                yield from ((volume, storey) for storey in sorted(served))

    def floors_beside(self, shape: BaseGeometry, bottom: float, top: float) -> dict[int, float]:
        """The storeys with a floor between two heights next to a shape, and that floor's height there."""
        west, south, east, north = shape.bounds
        around = shapely.box(west - _BESIDE, south - _BESIDE, east + _BESIDE, north + _BESIDE)
        first, last = np.searchsorted(self._heights, (bottom - _STEPS - 0.01, top + _STEPS + 0.01)).tolist()
        near = [
            (floor, self.of_space[space])
            for spaces, tree in self._trees[first:last]
            for space in spaces[tree.query(around)].tolist()
            if bottom <= (floor := self._volumes[space].floor) <= top
        ]
        return {storey: floor for floor, storey in sorted(near)}

    def under(self, shape: BaseGeometry, height: float) -> tuple[int, float] | None:
        """The storey and floor from which something at this height is seen, if any."""
        floors = self.floors_beside(shape, height - 3.0, height)
        floors = floors or {storey: floor for storey, floor in self.floors.items() if floor <= height}
        return max(floors.items(), default=None)

    def _covers(self, storey: int, outline: BaseGeometry) -> bool:
        """Whether a storey has a space in the middle of an outline."""
        _, tree = self._trees[storey - min(self.floors)]
        return len(tree.query(outline.representative_point(), predicate="within")) > 0


def _main_floors(floors: np.ndarray, areas: np.ndarray) -> list[float]:
    """The height with the most floor area, then each next that is not near one already taken."""
    heights, which = np.unique(floors.round(2), return_inverse=True)
    taken: list[float] = []
    for height in heights[np.argsort(-np.bincount(which, areas), kind="stable")].tolist():
        if all(abs(height - other) > _STEPS for other in taken):
            taken.append(height)
    return taken
