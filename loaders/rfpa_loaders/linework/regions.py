"""The floor between the cuts, as it is joined into rooms, and the borders between its parts."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import shapely

from rfpa_loaders.linework.cuts import Cut
from rfpa_loaders.linework.lines import grown, united

NARROWEST_ROOM, WIDEST_CORRIDOR = 0.7, 2.1  # m
SMALLEST_BEDROOM, _SMALLEST_ROOM = 5.0, 1.0  # m²
_LEAST_PASSAGE = 12.0  # its m² times its doors


@dataclass(eq=False)
class Region:
    """Cells that are known to be one room, or the ground outside.

    Attributes:
        names: Indices of the names in it.
        borders: Those of its cells, some of which now lie within it.
        furnished: A bed or a sanitary fitting stands in it.
    """

    pieces: list[shapely.Geometry]
    area: float
    names: list[int] = field(default_factory=list)
    borders: list[Border] = field(default_factory=list)
    furnished: bool = False
    outside: bool = False
    joined_to: Region | None = None

    @property
    def whole(self) -> Region:
        """The region that it has since become part of."""
        region = self
        while region.joined_to:
            region = region.joined_to
        return region

    @property
    def is_claimed(self) -> bool:
        return self.outside or bool(self.names)

    def neighbours(self) -> list[tuple[Border, Region]]:
        """Each of its borders, with the region beyond."""
        self.borders = [each for each in self.borders if each.one.whole is not each.other.whole]
        return [(each, (each.other if each.one.whole is self else each.one).whole) for each in self.borders]

    @property
    def doors(self) -> set[Cut]:
        """The doors that lead to it: those that are drawn, and gaps of a door's width from named rooms."""
        return {
            cut
            for (cut, *_), beyond in self.neighbours()
            if cut.holds not in ("", "window") or (not cut.holds and cut.is_doorway and beyond.names)
        }

    def width_to(self, other: Region) -> float:
        """For how many metres it lies open to another region."""
        return sum(each.width for each, beyond in self.neighbours() if beyond is other and not each.cut.holds)

    def shape(self) -> shapely.Geometry:
        if len(self.pieces) > 1:
            self.pieces = [united(self.pieces)]
        return self.pieces[0]

    def could_be_room(self) -> bool:
        if self.is_claimed:
            return True
        return self.area >= _SMALLEST_ROOM and not grown(self.shape(), -NARROWEST_ROOM / 2).is_empty

    def is_passage(self) -> bool:
        """Whether it is a corridor to several rooms, and more than a recess in front of their doors."""
        doors = len(self.doors)
        if doors < 2 or self.area * doors < _LEAST_PASSAGE:
            return False
        return bool(grown(self.shape(), -WIDEST_CORRIDOR / 2).area < 0.05 * self.area)

    def absorb(self, other: Region, cut: Cut) -> None:
        self.pieces += [*other.pieces, cut.patch]
        self.area += other.area
        self.names += other.names
        self.borders += other.borders
        self.furnished |= other.furnished
        self.outside |= other.outside
        other.joined_to = self


class Border(NamedTuple):
    """A cut, the regions on its two sides, and for how many metres they face each other across it."""

    cut: Cut
    one: Region
    other: Region
    width: float

    @property
    def sides(self) -> tuple[Region, Region]:
        return self.one, self.other
