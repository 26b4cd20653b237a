"""A building while edits are being made to it.

An edit changes only what a file would state: spaces, gaps, which dwelling has which room, and the doubts of
the reading. `finishing` works out the rest, once for any number of edits.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog import limits
from rfpa_catalog.building.building import Building, Dwelling, TypedSpace
from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.arrays import Floats, Geometries
from rfpa_catalog.geometry.survey import THICKEST_WALL, UNBUILT, Survey, survey
from rfpa_catalog.layout import Gap, Layout, Space
from rfpa_catalog.plan import Link, Opening
from rfpa_catalog.reasons import Reason


class Way(NamedTuple):
    """An opening, with the number of the gap that makes it."""

    number: int
    opening: Opening
    gap: Gap


class Surveyed(NamedTuple):
    """What `survey` finds among some spaces of one storey, in the draft's own numbers.

    Attributes:
        walls: The link that each pair would have with no door.
        measured: Each space, with its width, depth and outlook.
    """

    links: list[Link]
    walls: dict[tuple[int, int], Link]
    ways: list[Way]
    unpaired: list[tuple[int, Gap]]
    measured: dict[int, TypedSpace]


class Draft:
    """A changeable copy of a building. Spaces, dwellings and gaps keep their numbers throughout.

    Attributes:
        keys: For each space, a name that no edit changes. It is empty until its edit is complete.
        gone: The spaces that were joined to others.
        dwellings: One that has lost all its rooms stays, with none.
        added: The numbers of the gaps that the source does not draw as doors.
        parted: The pairs of spaces that a person has put in different dwellings, though a door joins them.
        merged: The dwellings that a person has made of several.
        walled_up: The spaces from which a person has removed a door that the source draws.
        new_storeys: Those that a person has made of a view. One with no room yet puts the building in doubt.
        misfits: For each edit that does not fit, its action, and its doubt at each of its places.
        redrawn: The storeys whose spaces or gaps are not those of `base`.
        surveys: Those of the redrawn storeys that have not changed since they were surveyed.
        touched: The storeys on which the edit in hand may change a plan.
    """

    def __init__(self, base: Building) -> None:
        self.base = base
        self.spaces = list(base.spaces)
        self.keys = [str(index) for index in range(len(base.spaces))]
        self.gone: set[int] = set()
        self.dwellings = list(base.dwellings)
        self.doubts = list(base.doubts)
        self.stair_links = [link for link in base.links if link.kind == "stair"]
        self.walls, self.stairs = base.walls, base.stairs
        self.underlays, self.spare_views = base.underlays, base.spare_views
        self.added: set[int] = set()
        self.parted: set[frozenset[int]] = set()
        self.merged: set[int] = set()
        self.walled_up: set[int] = set()
        self.new_storeys: set[int] = set()
        self.misfits: list[tuple[str, list[Reason]]] = []
        self.redrawn: set[int] = set()
        self.surveys: dict[int, Surveyed] = {}
        self.touched: set[int] = set()
        self._gaps: dict[int, dict[int, Gap]] = {}
        self._next_gap = len(base.openings) + len(base.unpaired_gaps)
        self._boxes: dict[int, tuple[list[int], Floats]] = {}

    def copy(self) -> Draft:
        """A draft that can be changed while this one stays as it is."""
        twin = copy(self)
        vars(twin).update((k, v.copy()) for k, v in vars(self).items() if isinstance(v, list | set | dict))
        return twin

    @property
    def storeys(self) -> set[int]:
        """Every storey that has a space."""
        return {space.storey for space in self.spaces}

    def on(self, storey: int) -> list[int]:
        """The spaces of a storey, dropped ones among them."""
        return self._boxes_on(storey)[0]

    def near(self, storey: int, shape: BaseGeometry, metres: float = 0.0) -> list[int]:
        """The spaces of a storey whose boxes come within some metres of a shape's."""
        spaces, boxes = self._boxes_on(storey)
        return [spaces[index] for index in _near(boxes, shape, metres)]

    def built_near(self, storey: int, shape: BaseGeometry, metres: float = 0.0) -> list[int]:
        """As `near`, without the outlines that have no walls."""
        return [space for space in self.near(storey, shape, metres) if self.spaces[space].use not in UNBUILT]

    def polygons(self, spaces: Iterable[int]) -> Geometries:
        """The outlines of some spaces."""
        return np.fromiter((self.spaces[space].polygon for space in spaces), object)

    def owners(self, *spaces: int) -> list[int]:
        """The dwellings that have any of these spaces."""
        wanted = set(spaces)
        return [owner for owner, each in enumerate(self.dwellings) if not wanted.isdisjoint(each.spaces)]

    def called(self, space: int) -> str:
        """A space as a message names it."""
        name = self.spaces[space].name.strip()
        return repr(name) if name else "the room with no name"

    def mend(self, *spaces: int) -> None:
        """Note that a person has worked on these spaces, and so on their dwellings."""
        self.touched.update(self.spaces[space].storey for space in spaces)
        for owner in self.owners(*spaces):
            self.set_dwelling(owner, self.dwellings[owner]._replace(mended=True))

    def set_dwelling(self, owner: int, dwelling: Dwelling) -> None:
        """Replace a dwelling."""
        if len(dwelling.spaces) > limits.ROOMS:
            raise UsageError(f"that would give one dwelling over {limits.ROOMS} rooms, the limit")
        self.touched.update(self.spaces[i].storey for i in (*self.dwellings[owner].spaces, *dwelling.spaces))
        self.dwellings[owner] = dwelling

    def put(self, index: int, space: TypedSpace) -> None:
        """Replace a space."""
        self._redraw(self.spaces[index].storey)
        self._redraw(space.storey)
        self.spaces[index] = space
        self.mend(index)

    def add(self, space: TypedSpace) -> int:
        """Add a space that is in no dwelling yet, and return its number."""
        self.keys.append("")
        self.spaces.append(space)
        self._redraw(space.storey)
        return len(self.spaces) - 1

    def gaps(self, storey: int) -> dict[int, Gap]:
        """The doors, openings and windows of a storey, by number. Only `change_gaps` may change them."""
        if storey not in self._gaps:
            drawn = [*(gap for _, gap in self.base.openings), *self.base.unpaired_gaps]
            here = [(number, gap) for number, gap in enumerate(drawn) if gap.storey == storey]
            shapes = shapely.to_wkb([gap.shape for _, gap in here]).tolist()
            first: dict[tuple[str, bytes], tuple[int, Gap]] = {}  # one gap may make several openings
            for shape, (number, gap) in zip(shapes, here, strict=True):
                first.setdefault((gap.kind, shape), (number, gap))
            self._gaps[storey] = dict(first.values())
        return self._gaps[storey]

    def change_gaps(
        self, storey: int, *, remove: Iterable[int] = (), add: Sequence[Gap] = (), drawn: bool = False
    ) -> None:
        """Remove gaps by their numbers, and add others, which may be `drawn` in the source."""
        gone, new = set(remove), dict(enumerate(add, self._next_gap))
        self._gaps[storey] = {
            number: gap for number, gap in self.gaps(storey).items() if number not in gone
        } | new
        self._next_gap += len(new)
        self.added.update(() if drawn else new)
        self._redraw(storey)

    def ways_of(self, *rooms: int) -> list[Way]:
        """The doors and wall-less openings of some rooms, as they are now."""
        ways = []
        for storey in sorted({self.spaces[room].storey for room in rooms}):
            here = {room for room in rooms if self.spaces[room].storey == storey}
            area = shapely.box(*shapely.total_bounds(self.polygons(here)))
            gaps = [each for each in self.gaps(storey).items() if each[1].kind != "window"]
            boxes = shapely.bounds(np.fromiter((gap.shape for _, gap in gaps), object))
            near = dict(gaps[index] for index in _near(boxes, area, THICKEST_WALL))
            found, listed = self._survey(spaces := self.near(storey, area, 2 * THICKEST_WALL), near)
            ways += [way for way in _ways(found, spaces, listed) if not here.isdisjoint(way.opening.rooms)]
        return ways

    def surveyed(self, storey: int) -> Surveyed:
        """The survey of a whole storey."""
        if storey not in self.surveys:
            found, numbers = self._survey(spaces := self.on(storey), self.gaps(storey))
            measured = {
                index: self.spaces[index]._replace(width=width, depth=depth, outlook=tuple(outlook.items()))
                for index, (width, depth), outlook in zip(spaces, found.sizes, found.outlooks, strict=True)
            }
            walls = (Link(spaces[a], spaces[b], "wall", length) for a, b, length in found.walls)
            self.surveys[storey] = Surveyed(
                [Link(spaces[a], spaces[b], kind, length) for a, b, kind, length in found.links.values()],
                {link[:2]: link for link in walls},
                _ways(found, spaces, numbers),
                [(numbers[id(gap)], gap) for gap in found.unpaired_gaps],
                measured,
            )
        return self.surveys[storey]

    def layout(self, spaces: Iterable[int], gaps: Sequence[Gap] = ()) -> Layout:
        """Some spaces as a loader would hand them over."""
        typed = (self.spaces[index] for index in spaces)
        return Layout(
            [Space(s.name, s.polygon, None, s.storey, s.other_names, s.groups) for s in typed],
            gaps,
            self.stairs,
            self.walls,
            building=self.base.whole_floors,
            doors_known=self.base.doors_known,
            windows_known=self.base.windows_known,
            traced=self.base.checks == "traced",
        )

    def _survey(self, spaces: list[int], gaps: dict[int, Gap]) -> tuple[Survey, dict[int, int]]:
        """The survey of some spaces and gaps, and each gap's number by its `id`."""
        drawn = [gap for number, gap in gaps.items() if number not in self.added]
        added = [gap for number, gap in gaps.items() if number in self.added]
        uses = [self.spaces[space].use for space in spaces]
        found = survey(self.layout(spaces, drawn), self.polygons(spaces), uses, added)
        return found, {id(gap): number for number, gap in gaps.items()}

    def _boxes_on(self, storey: int) -> tuple[list[int], Floats]:
        if storey not in self._boxes:
            spaces = [
                i for i, space in enumerate(self.spaces) if space.storey == storey and i not in self.gone
            ]
            self._boxes[storey] = spaces, shapely.bounds(self.polygons(spaces))
        return self._boxes[storey]

    def _redraw(self, storey: int) -> None:
        self.redrawn.add(storey)
        self.touched.add(storey)
        self.surveys.pop(storey, None)
        self._boxes.pop(storey, None)


def reachable(starts: Sequence[int], pairs: Sequence[Sequence[int]]) -> set[int]:
    """Some spaces, and all that one can get to from them by steps between the spaces of a pair."""
    steps = defaultdict[int, set[int]](set)
    for pair in pairs:
        for end in pair:
            steps[end].update(pair)
    reached, waiting = set(starts), list(starts)
    while waiting:
        further = steps[waiting.pop()] - reached
        reached |= further
        waiting += further
    return reached


def _near(boxes: Floats, shape: BaseGeometry, metres: float) -> list[int]:
    west, south, east, north = shape.bounds
    reaches = (boxes[:, 2:] >= (west - metres, south - metres)) & (
        boxes[:, :2] <= (east + metres, north + metres)
    )
    return list(np.flatnonzero(reaches.all(axis=1)).tolist())


def _ways(found: Survey, spaces: list[int], numbers: dict[int, int]) -> list[Way]:
    return [
        Way(numbers[id(gap)], opening._replace(rooms=tuple(spaces[room] for room in opening.rooms)), gap)
        for opening, gap in zip(found.openings, found.gaps, strict=True)
    ]
