"""A model's storeys, found from the heights of its floors."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from statistics import median

import numpy as np
import shapely
from ifcopenshell.util.element import get_container
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.layout import Gap
from rfpa_loaders.ifc.parsing import Model
from rfpa_loaders.ifc.spaces import ModelSpace, elevation_of

_SPLIT_LEVEL = 1.1  # m: floors that differ by less are one storey, with a few steps between
_HEADROOM = 1.8  # m: a stairwell serves a storey only if it rises this far above that floor
_STOREY_HEIGHT = 3.0  # m: how far down to look for the floor under a door or a window
_NEARBY = 0.7  # m: how far a door or a wall can be from the spaces that it serves
LOWEST_STOREY = 2.0  # m: the least from one floor to the next


class Storeys:
    """The storeys of a model, found from the heights of its spaces' floors. The ground floor is 0.

    Its own IfcBuildingStoreys will not do: some hold no rooms, and doors are often filed on the wrong one.

    Attributes:
        of_space: The storey of each space.
        floors: The height of each storey's floor.
        ground_known: Whether a floor lies at the model's zero. Otherwise storey 0 is only the nearest to it.
    """

    def __init__(self, spaces: Sequence[ModelSpace], walled: Sequence[float] = ()) -> None:
        """`walled` are the elevations of the storeys that have walls, whether or not they have spaces."""
        self._spaces = spaces
        floors = np.array([each.floor for each in spaces])
        outlines = np.array([each.space.polygon for each in spaces], object)
        heights = np.array(storey_heights(floors, shapely.area(outlines), _SPLIT_LEVEL))
        levels = np.abs(floors[:, None] - heights).argmin(axis=1)
        on_level = [np.flatnonzero(levels == level) for level in range(len(heights))]
        self._heights = heights
        self._trees = [(members, shapely.STRtree(outlines[members])) for members in on_level]
        stated = [[spaces[space].elevation for space in members.tolist()] for members in on_level]
        elevations = [
            median([each for each in known if each is not None] or [height])
            for known, height in zip(stated, heights.tolist(), strict=True)
        ]
        ground = _ground_level(elevations, walled)
        self.ground_known = ground < 0 or abs(elevations[ground]) <= _SPLIT_LEVEL
        self.of_space: list[int] = (levels - ground).tolist()
        self.floors: dict[int, float] = dict(enumerate(heights.tolist(), -ground))

    def stairwell_storeys(self, gaps: Sequence[Gap]) -> Iterator[tuple[ModelSpace, int]]:
        """Each stairwell or lift that is one tall space, with each further storey where it has a door."""
        for each, own in zip(self._spaces, self.of_space, strict=True):
            if each.use in ("stair", "shared", "lift"):
                outline = each.space.polygon
                passed = self.floors_beside(outline, each.floor, each.ceiling - _HEADROOM)
                free = {storey for storey in passed if storey != own and not self._has_space(storey, outline)}
                doors = [gap for gap in gaps if gap.storey in free and gap.kind == "door"] if free else []
                beside = [door for door in doors if outline.distance(door.shape.centroid) < _NEARBY / 2]
                yield from ((each, storey) for storey in sorted({door.storey for door in beside}))

    def floors_beside(self, shape: BaseGeometry, bottom: float, top: float) -> dict[int, float]:
        """The storeys with a floor between two heights next to a shape, and that floor's height there."""
        west, south, east, north = shape.bounds
        around = shapely.box(west - _NEARBY, south - _NEARBY, east + _NEARBY, north + _NEARBY)
        margin = _SPLIT_LEVEL + 0.01
        first, last = np.searchsorted(self._heights, (bottom - margin, top + margin)).tolist()
        near = [
            (floor, self.of_space[space])
            for members, tree in self._trees[first:last]
            for space in members[tree.query(around)].tolist()
            if bottom <= (floor := self._spaces[space].floor) <= top
        ]
        return {storey: floor for floor, storey in sorted(near)}

    def floor_below(self, shape: BaseGeometry, height: float) -> tuple[int, float] | None:
        """The storey that something at this height belongs to, and its floor's height; None if below all."""
        floors = self.floors_beside(shape, height - _STOREY_HEIGHT, height)
        floors = floors or {storey: floor for storey, floor in self.floors.items() if floor <= height}
        return max(floors.items(), default=None)

    def _has_space(self, storey: int, outline: BaseGeometry) -> bool:
        """Whether a storey has a space in the middle of an outline."""
        _, tree = self._trees[storey - min(self.floors)]
        return len(tree.query(outline.representative_point(), predicate="within")) > 0


def storey_heights(floors: np.ndarray, areas: np.ndarray, apart: float) -> list[float]:
    """Each storey's floor height, lowest first: the heights with the most floor area, so far `apart`."""
    heights, which = np.unique(floors.round(2), return_inverse=True)
    taken: list[float] = []
    for height in heights[np.argsort(-np.bincount(which, areas), kind="stable")].tolist():
        if all(abs(height - other) > apart for other in taken):
            taken.append(height)
    return sorted(taken)


def walled_elevations(model: Model) -> list[float]:
    """The elevation of each IfcBuildingStorey that holds walls, in metres."""
    holders = {get_container(wall, ifc_class="IfcBuildingStorey") for wall in model.by_type("IfcWall")}
    return [elevation_of(storey) for storey in holders if storey]


def _ground_level(elevations: list[float], walled: Sequence[float]) -> int:
    """The index of the elevation nearest zero; negative where the ground floor has walls but no spaces."""
    ground = int(np.abs(elevations).argmin())
    if not any(abs(each) <= _SPLIT_LEVEL and each <= elevations[0] - LOWEST_STOREY for each in walled):
        return ground
    floor = elevations[0]
    for each in sorted(walled, reverse=True):
        if -_SPLIT_LEVEL <= each <= floor - LOWEST_STOREY:
            ground, floor = ground - 1, each
    return ground
