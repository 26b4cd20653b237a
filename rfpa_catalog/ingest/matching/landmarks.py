"""A drawing as landmarks: its rooms, openings and dwellings, each reduced to a place, a size and a shape.

Points are complex numbers, x + iy in metres, so that a turn is a product and a mirroring a conjugate.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from rfpa_catalog.geometry.arrays import Flags, Floats, Geometries, Ints
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.plan import Plan, Room

if TYPE_CHECKING:
    from scipy.spatial import KDTree

Points = NDArray[np.complex128]

ROOM, DWELLING, DOOR, WINDOW = range(4)
SAME_PLACE = 0.4  # m between the features of one room in two readings: about two walls' thickness
UNALTERED = 0.1  # m, once the readings' difference in the thickness of walls is allowed for
FAR = 100.0  # m between the features of landmarks that cannot be the same
_SIZE = 2  # the column of `features` that holds it
_SIZE_WEIGHT = np.array([1.0, 3.0, 0.25, 0.25])  # by kind: many dwellings are of about one size,
_SHAPE_WEIGHT = np.array([1.2, 8.0, 0.0, 0.0])  # and readers differ on the width of an opening
_GLOBAL_ID = re.compile(r"[0-3][\w$]{21}(/.*)?|[\da-fA-F]{8}(-[\da-fA-F]{4}){3}-[\da-fA-F]{12}.*")


class Landmarks(NamedTuple):
    """Arrays with a row for each landmark. A plan's rooms come first, then the plan, then its openings.

    Attributes:
        size: The square root of its area, or an opening's width.
        elongation: 0 for a square and nearly 1 for a strip, at twice the angle of its long axis.
        walls: A unit vector along its main walls, which is known up to a quarter turn.
        plan: The index of its plan.
        dwelling: A hash of its plan's name, and `name` of its own. `key` is of its GlobalId. 0 is for none.
    """

    kind: Ints
    centre: Points
    storey: Ints
    size: Floats
    elongation: Points
    walls: Points
    plan: Ints
    dwelling: Ints
    name: Ints
    key: Ints

    @classmethod
    def joined(cls, parts: Sequence[Landmarks]) -> Landmarks:
        """The landmarks of several plans, which are numbered in this order."""
        whole = cls._make(map(np.concatenate, zip(*parts, strict=True)))
        return whole._replace(plan=np.repeat(np.arange(len(parts)), [len(part.kind) for part in parts]))

    def rows(self, which: Any) -> Landmarks:
        """Some of them, by indexes or a mask."""
        return Landmarks._make(column[which] for column in self)

    def moved(self, motion: Motion) -> Landmarks:
        """The same after a motion."""
        if motion == UNMOVED:
            return self
        return self._replace(
            centre=motion.moved(self.centre),
            storey=self.storey + motion.storeys,
            elongation=motion.rotation * motion.turned(self.elongation),
            walls=motion.turned(self.walls),
        )

    def features(self) -> Floats:
        """A point for each, such that two within `SAME_PLACE` are the same thing in the same place."""
        shape = self.elongation * _SHAPE_WEIGHT[self.kind]
        size = self.size * _SIZE_WEIGHT[self.kind]
        columns = self.centre.real, self.centre.imag, size, shape.real, shape.imag
        return np.stack(np.broadcast_arrays(*columns, FAR * self.storey, FAR * self.kind), axis=-1)

    def forms(self) -> Floats:
        """As `features`, but for what no motion changes."""
        size, shape = self.size * _SIZE_WEIGHT[self.kind], abs(self.elongation) * _SHAPE_WEIGHT[self.kind]
        return np.column_stack([size, shape, FAR * self.kind])


def staying(differences: Floats) -> Flags:
    """Which rooms have stayed as they were, given how each one's features differ from the nearest old room's.

    Any two flats have some rooms that are roughly alike. So a room stays only if it is unaltered, unless
    nearly all are roughly in place, as when another reader has traced them.
    """
    roughly = np.linalg.norm(differences, axis=1) <= SAME_PLACE
    if not roughly.any() or roughly.mean() > 0.85:
        return np.asarray(roughly)
    walls = np.zeros(differences.shape[1])
    walls[_SIZE] = np.median(differences[roughly, _SIZE])
    exactly, but_for_walls = (
        np.linalg.norm(each, axis=1) <= UNALTERED for each in (differences, differences - walls)
    )
    return np.asarray(exactly | (but_for_walls & (but_for_walls.sum() > 2)))


def room_distances(now: Landmarks, was: Landmarks) -> Floats:
    """Between the features of each new room, by row, and each old one."""
    a, b = (marks.features()[marks.kind == ROOM] for marks in (now, was))
    return np.asarray(np.linalg.norm(a[:, None] - b, axis=2))


def shared_areas(new: Geometries, new_storeys: Ints, old: Geometries, old_storeys: Ints) -> Floats:
    """The m² that each new room, by row, shares with each old one."""
    a, b = shapely.bounds(new)[:, None], shapely.bounds(old)
    meet = (a[..., :2] < b[:, 2:]).all(axis=2) & (b[:, :2] < a[..., 2:]).all(axis=2)
    n, o = np.nonzero(meet & (new_storeys[:, None] == old_storeys))
    areas = np.zeros(meet.shape)
    areas[n, o] = shapely.area(shapely.intersection(new[n], old[o], grid_size=1e-4))
    return areas


def tree_of(points: Any) -> KDTree:
    """An index of points, in which those near a place are quickly found."""
    from scipy.spatial import KDTree  # a first ingest matches nothing, and need not load it

    return KDTree(points)


def global_id(room: Room) -> str | None:
    """A room's GlobalId or UUID, which its authoring tool keeps through revisions."""
    return room.source_id if room.source_id and _GLOBAL_ID.fullmatch(room.source_id) else None


def landmarks_of(plans: Sequence[Plan]) -> list[Landmarks]:
    """The landmarks of each plan."""
    polygons = np.array([room.polygon for plan in plans for room in plan.rooms], object)
    ends = np.cumsum([len(plan.rooms) for plan in plans])[:-1]
    columns = (np.split(column, ends) for column in _moments(polygons))
    return [_landmarks(plan, *moments) for plan, *moments in zip(plans, *columns, strict=False)]


def _landmarks(
    plan: Plan, area: Floats, centre: Points, stretch: Points, spread: Floats, walls: Points
) -> Landmarks:
    """From the `_moments` of its rooms."""
    middle = np.average(centre, weights=area)
    stretch = np.append(stretch, stretch.sum() + area @ (centre - middle) ** 2)
    spread = np.append(spread, spread.sum() + area @ abs(centre - middle) ** 2)
    spans = [(complex(*each.start), complex(*each.end)) for each in plan.openings]
    starts, ends = np.array(spans, np.complex128).reshape(-1, 2).T
    storeys = [room.storey for room in plan.rooms]
    kinds = (
        [ROOM] * len(area)
        + [DWELLING]
        + [WINDOW if each.kind == "window" else DOOR for each in plan.openings]
    )
    nothing = [0] * len(starts)
    return Landmarks(
        kind=np.array(kinds),
        centre=np.concatenate([centre, [middle], (starts + ends) / 2]),
        storey=np.array([*storeys, min(storeys), *(each.storey for each in plan.openings)]),
        size=np.concatenate([area**0.5, [area.sum() ** 0.5], abs(ends - starts)]),
        elongation=np.concatenate([stretch / spread, nothing]),
        walls=np.exp(0.25j * np.angle(np.concatenate([walls, [walls.sum()], nothing]))),
        plan=np.zeros(len(kinds), int),
        dwelling=np.full(len(kinds), _hashed(plan.dwelling)),
        name=np.array([*(_hashed(room.name) for room in plan.rooms), 0, *nothing]),
        key=np.array([*(_hashed(global_id(room)) for room in plan.rooms), 0, *nothing]),
    )


def _moments(polygons: Geometries) -> tuple[Floats, Points, Points, Floats, Points]:
    """Each outline's area, its centroid, ∫z² and ∫|z|² about that, and its edges' sum at 4 × their angle."""
    corners, owner = shapely.get_coordinates(shapely.get_exterior_ring(polygons), return_index=True)
    centre = shapely.get_coordinates(shapely.centroid(polygons)) @ np.array([1, 1j])
    points = corners @ np.array([1, 1j]) - centre[owner]
    is_edge = owner[1:] == owner[:-1]
    a, b, owner = points[:-1][is_edge], points[1:][is_edge], owner[1:][is_edge]

    def total(values: Any) -> Points:
        return np.bincount(owner, values.real, len(centre)) + 1j * np.bincount(
            owner, values.imag, len(centre)
        )

    fan = (a.conj() * b).imag / 12  # a sixth of the area of the triangle from the centroid to each edge
    fan *= np.sign(total(fan).real)[owner]
    stretch = total(fan * (a * a + a * b + b * b))
    spread = total(fan * (abs(a) ** 2 + (a * b.conj()).real + abs(b) ** 2)).real
    walls = total(abs(b - a) ** 2 * np.exp(4j * np.angle(b - a)))
    return shapely.area(polygons), centre, stretch, spread, walls


def _hashed(text: str | None) -> int:
    return hash(text) if text else 0
