"""Storeys that a drawing shows side by side, laid over each other."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, product
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.geometry.wall_direction import mean_direction
from rfpa_catalog.layout import Gap, Layout, Space, Stair, Wall
from rfpa_catalog.plan import Point
from rfpa_catalog.reasons import Reason
from rfpa_loaders.storey_titles import TYPICAL

_HALF_WALL = 0.15  # m
_FLIGHT = 1.2  # m wide
_MOST_CORNERS = 400
_ENOUGH_STAIR_OVERLAP = 0.5  # of the smaller stair: so much outweighs any fit of the outlines
_ASKEW = 3.0  # degrees between the walls of two storeys that are drawn at different angles
_BETTER_TURNED = 0.25  # by how much more of their outlines two storeys must share for one to be turned


@dataclass
class Storey:
    """One storey, where the drawing puts it.

    Attributes:
        stairs: The outlines of the stairs drawn on it.
        stairwells: The stairwells, which are the rooms named as stairs.
        doubts: Why its rooms may be wrong. Their places move with it.
        motion: The 3 × 2 transform by which it has been moved from where it is drawn.
        datum: A point that is the same spot on every storey, where the drawing gives one.
    """

    spaces: list[Space]
    gaps: list[Gap] = field(default_factory=list)
    walls: list[Wall] = field(default_factory=list)
    stairs: list[BaseGeometry] = field(default_factory=list)
    stairwells: list[BaseGeometry] = field(default_factory=list)
    doubts: list[Reason] = field(default_factory=list)
    motion: Any = field(default_factory=lambda: np.eye(3, 2))
    level: int = 0
    datum: Point | None = None

    @cached_property
    def outline(self) -> BaseGeometry:
        """The outline of its rooms together, with the walls between them."""
        rooms = shapely.make_valid([space.polygon for space in self.spaces])
        return shapely.union_all(shapely.buffer(rooms, _HALF_WALL, join_style="mitre"))

    @property
    def turn(self) -> float:
        """The degrees anticlockwise by which it has been turned."""
        return math.degrees(math.atan2(self.motion[0, 1], self.motion[0, 0]))

    def moved(self, shift: Any = (0.0, 0.0), degrees: float = 0.0, level: int = 0) -> Storey:
        """The storey turned anticlockwise about the origin, then shifted, with all of it on one level."""
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        turn = np.array([(cos, sin), (-sin, cos)])

        def move(shape: BaseGeometry) -> BaseGeometry:
            return shapely.transform(shape, lambda xy: xy @ turn + shift) if degrees or any(shift) else shape

        def placed(doubt: Reason) -> Reason:
            if not doubt.place:
                return doubt
            x, y = doubt.place[:2] @ turn + shift
            return doubt.at(x, y, level)

        return replace(
            self,
            spaces=[space._replace(polygon=move(space.polygon), storey=level) for space in self.spaces],
            gaps=[Gap(gap.kind, move(gap.shape), level) for gap in self.gaps],
            walls=[Wall(move(wall.shape), level) for wall in self.walls],
            stairs=list(map(move, self.stairs)),
            stairwells=list(map(move, self.stairwells)),
            doubts=[placed(doubt) for doubt in self.doubts],
            motion=self.motion @ turn + [(0, 0), (0, 0), shift],
            level=level,
            datum=self.datum and tuple(self.datum @ turn + shift),
        )


def stack(floors: Sequence[Storey]) -> Layout:
    """One layout of floors on different levels. The lowest stays where it is, and the others move over it."""
    return layout_of(laid_over(sorted(floors, key=lambda floor: floor.level)))


def laid_over(floors: Sequence[Storey], *, may_turn: bool = False) -> list[Storey]:
    """Floors, given from the lowest up, each moved over the one before and with its storey's number."""
    laid: list[Storey] = []
    for floor in floors:
        level = floor.level if floor.level < TYPICAL else laid[-1].level + 1 if laid else 0
        turned = turned_to(laid[-1], floor) if laid and may_turn else floor
        laid.append(turned.moved(align(laid[-1], turned)[0] if laid else (0.0, 0.0), level=level))
    return laid


def layout_of(laid: Sequence[Storey]) -> Layout:
    """The layout of floors that lie over each other."""
    stairs = [
        Stair(shape, lower.level, upper.level)
        for lower, upper in pairwise(laid)
        for shape in _connecting_stairs(lower.stairs, upper.stairs)
    ]
    return Layout(
        [space for floor in laid for space in floor.spaces],
        [gap for floor in laid for gap in floor.gaps],
        stairs,
        [wall for floor in laid for wall in floor.walls],
        north_source="unknown",
        doubts=[doubt for floor in laid for doubt in floor.doubts],
    )


def turned_to(lower: Storey, upper: Storey) -> Storey:
    """`upper`, turned if its walls run another way than those of `lower`, or if it then fits far better."""
    askew = (_wall_direction(lower) - _wall_direction(upper) + 45) % 90 - 45
    as_drawn = align(lower, upper)[1]
    areas = sorted([lower.outline.area, upper.outline.area])
    margin = _BETTER_TURNED if abs(askew) < _ASKEW else _BETTER_TURNED / 5
    if as_drawn + margin > areas[0] / areas[1]:  # no turn could do better
        return upper
    turns = [upper.moved(degrees=askew + quarter) for quarter in (0, 90, 180, 270)]
    fits = [_alignment(lower, turned) for turned in turns]
    best = max(range(len(turns)), key=lambda index: fits[index][1])
    return turns[best] if fits[best][2] > as_drawn + margin else upper


def align(lower: Storey, upper: Storey) -> tuple[Any, float]:
    """The shift that lays `upper` over `lower`, and the overlap of their outlines then, from 0 to 1.

    The stairs must meet, where both have any. A stair is seldom drawn alike on two storeys, so among the
    shifts that bring them together, that of the best fitting outlines is taken.
    """
    if lower.datum and upper.datum:
        return np.subtract(lower.datum, upper.datum), 1.0
    shift, _, overlap = _alignment(lower, upper)
    return shift, overlap


def _alignment(lower: Storey, upper: Storey) -> tuple[Any, float, float]:
    """The best shift, its score, and the overlap of the outlines."""
    below, above = lower.stairs or lower.stairwells, upper.stairs or upper.stairwells
    if lower.stairwells and upper.stairwells:
        below, above = lower.stairwells, upper.stairwells
    pairs = [(lower.outline, upper.outline), *product(below[:6], above[:6])]
    anchored = [_anchors(a) - _anchors(b) for a, b in pairs]
    shifts = np.unique(np.concatenate([*anchored, _corner_shifts(lower, upper)]).round(6), axis=0)
    stairs_below, stairs_above = shapely.union_all(below), shapely.union_all(above)
    well_below = stairs_below.buffer(_FLIGHT, join_style="mitre")  # each storey may show another flight
    smaller = min(stairs_below.area, stairs_above.area)

    def score(shift: Any) -> tuple[float, float]:
        shared = (lower.outline & _moved(upper.outline, shift)).area
        overlap = shared / (lower.outline.area + upper.outline.area - shared)
        moved = _moved(stairs_above, shift)
        met, near = ((each & moved).area / smaller if smaller else 0.0 for each in (stairs_below, well_below))
        return 2 * min(near, _ENOUGH_STAIR_OVERLAP) + 0.1 * met + overlap, overlap

    best = max(shifts, key=score)
    return best, *score(best)


def _wall_direction(floor: Storey) -> float:
    """The degrees, from -45 to 45, in which most of its rooms' sides run."""
    rings = shapely.get_rings(shapely.get_parts([space.polygon for space in floor.spaces]))
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    sides = (np.diff(corners, axis=0) @ (1, 1j))[np.diff(ring) == 0]
    return mean_direction(np.angle(sides, deg=True), np.abs(sides))


def _corner_shifts(lower: Storey, upper: Storey) -> Any:
    """The few shifts that bring most corners of one storey's rooms onto the other's."""
    below, above = (
        np.unique(shapely.get_coordinates([space.polygon for space in each.spaces]), axis=0)[:_MOST_CORNERS]
        for each in (lower, upper)
    )
    shifts = (below[:, None] - above).reshape(-1, 2)
    cells = np.round(shifts / _HALF_WALL) @ (1, 1j)
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    return shifts[firsts[np.argsort(-counts, kind="stable")[:3]]]


def _connecting_stairs(below: list[BaseGeometry], above: list[BaseGeometry]) -> list[BaseGeometry]:
    """The stairs between two storeys: those that both show, or failing that, those that either shows."""
    met = [stair for stair in below if any(stair.intersects(other) for other in above)]
    return met or below or above


def _anchors(shape: BaseGeometry) -> Any:
    """The middle and the corners of a shape's box."""
    x0, y0, x1, y1 = shape.bounds
    return np.array([((x0 + x1) / 2, (y0 + y1) / 2), *product((x0, x1), (y0, y1))])


def _moved(shape: BaseGeometry, shift: Any) -> BaseGeometry:
    return shapely.transform(shape, lambda points: points + shift) if shift.any() else shape
