"""How one drawing of a building lies to another."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import shapely

from rfpa_catalog.geometry.arrays import Floats, Geometries
from rfpa_catalog.plan import Point, Room


class Motion(NamedTuple):
    """How a drawing was moved: mirrored in the x axis or not, turned anticlockwise, scaled, then shifted.

    >>> Motion(turn=90.0).bearing(0.0), Motion(turn=180.0, mirrored=True).bearing(30.0)
    (270.0, 330.0)
    >>> Motion(x=1.0, scale=2.0).point((3, 4))
    (7.0, 8.0)

    Attributes:
        turn: In degrees.
        storeys: What was added to each storey's number.
    """

    turn: float = 0.0
    mirrored: bool = False
    x: float = 0.0
    y: float = 0.0
    storeys: int = 0
    scale: float = 1.0

    @property
    def rotation(self) -> complex:
        return cmath.rect(1, math.radians(self.turn))

    def turned(self, directions: Any) -> Any:
        """Complex directions, mirrored and turned."""
        return self.rotation * (np.conj(directions) if self.mirrored else directions)

    def moved(self, points: Any) -> Any:
        """Where complex points come to lie."""
        return self.scale * self.turned(points) + complex(self.x, self.y)

    def point(self, point: Point) -> Point:
        """Where one (x, y) comes to lie."""
        moved = complex(self.moved(complex(*point)))
        return moved.real, moved.imag

    def then(self, later: Motion) -> Motion:
        """This motion followed by another."""
        turn = (later.turn + (-self.turn if later.mirrored else self.turn)) % 360
        mirrored, storeys = self.mirrored != later.mirrored, self.storeys + later.storeys
        return Motion(turn, mirrored, *later.point((self.x, self.y)), storeys, self.scale * later.scale)

    def inverse(self) -> Motion:
        """The motion that leads back."""
        turn = float(self.turn if self.mirrored else -self.turn) % 360
        back = Motion(turn, self.mirrored, storeys=-self.storeys, scale=1 / self.scale)
        x, y = back.point((self.x, self.y))
        return back._replace(x=-x, y=-y)

    def bearing(self, degrees: float) -> float:
        """What becomes of a direction that is given clockwise from +y, as north is."""
        return round((180 - degrees if self.mirrored else degrees) - self.turn, 4) % 360

    def shapes(self, shapes: Any) -> Any:
        """A shapely geometry, or a sequence of them, moved."""

        def move(corners: Floats) -> Floats:
            points = self.moved(corners[:, 0] + 1j * corners[:, 1])
            return np.column_stack([points.real, points.imag])

        return shapely.transform(shapes, move)

    def outlines(self, rooms: Sequence[Room]) -> Geometries:
        """The rooms' outlines, moved."""
        return np.asarray(self.shapes([room.polygon for room in rooms]))

    def rooms(self, rooms: Sequence[Room]) -> list[Room]:
        """The rooms, with their outlines and storeys moved."""
        pairs = zip(rooms, self.outlines(rooms), strict=True)
        return [room._replace(polygon=moved, storey=room.storey + self.storeys) for room, moved in pairs]


UNMOVED = Motion()
