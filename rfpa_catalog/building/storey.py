"""One storey of a building, and what its shapes show: party walls, front doors, decks, cores and areas."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.building.building import Building
from rfpa_catalog.building.shared_spaces import CIRCULATION, SharedSpace, shared_spaces
from rfpa_catalog.geometry import facing
from rfpa_catalog.geometry.arrays import Floats, Geometries
from rfpa_catalog.geometry.edges import edges_of
from rfpa_catalog.geometry.enclosure import enclosed
from rfpa_catalog.geometry.facing import DISTANCE, OTHER, OUTSIDE, ROOM, WALL_LENGTH, WALL_THICKNESS, X0, Y1
from rfpa_catalog.plan import Link
from rfpa_catalog.reading.names import garage_or_porch

THICKEST_PARTY_WALL = 1.0  # m: two leaves and a cavity, or a lift's wall with a lining
_LARGEST_SHAFT = 10.0  # m²: a larger hole in a floor is a courtyard or a light well
_CORE_SPREAD = 6.0  # m: stairs and lifts with no more than this between them are one core
_DECK_SIDE = 0.25  # a deck is open along at least this share of its outline, which is half of a long side
_SHORTEST_DECK = 6.0  # m of open side: less is the end of a corridor, or a landing's window
_WALLED = 0.9  # the share of the flats' outer edges that have a wall, where the source draws them all


class FrontDoor(NamedTuple):
    """A door from a dwelling's room to a space of no dwelling. Both are indexes of spaces."""

    dwelling: int
    room: int
    beyond: int


class Circulation(NamedTuple):
    """Shared spaces that one can walk between, with their cores and the dwellings that open onto them."""

    spaces: set[int]
    cores: int
    dwellings: set[int]


@dataclass
class Storey:
    """The spaces of one storey. Each finding is made when it is first asked for.

    Attributes:
        spaces: The building's index of each that is built.
        owners: For the whole building, the dwelling that has each space.
    """

    building: Building
    number: int
    owners: Mapping[int, int]
    spaces: list[int] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    front_doors: list[FrontDoor] = field(default_factory=list)

    @cached_property
    def rooms(self) -> list[int]:
        """The dwellings' spaces, without their balconies."""
        spaces = self.building.spaces
        return [index for index in self.spaces if index in self.owners and spaces[index].use != "balcony"]

    @cached_property
    def dwellings(self) -> set[int]:
        """Those that have any of `rooms`."""
        return {self.owners[index] for index in self.rooms}

    @cached_property
    def polygons(self) -> Geometries:
        """The outline of each of `rooms`."""
        return np.fromiter((self.building.spaces[index].polygon for index in self.rooms), object)

    @cached_property
    def shared(self) -> list[SharedSpace]:
        """Its shared spaces."""
        return [
            space._replace(open_air=self._is_open(len(self.rooms) + index, space))
            if space.type == "corridor" and space.open_air is None
            else space
            for index, space in enumerate(self._typed)
        ]

    @cached_property
    def walls(self) -> dict[tuple[int, int], float]:
        """The metres of wall between any two of `rooms` and `shared`. A room comes before a shared space."""
        faces = defaultdict[tuple[int, int], float](float)
        near = self._stretches[:, DISTANCE] <= THICKEST_PARTY_WALL + 1e-6
        near &= (self._stretches[:, OTHER] >= 0) & (self._stretches[:, OTHER] < self._count)
        stretches = self._stretches[near]
        pairs = stretches[:, [ROOM, OTHER]].astype(int).tolist()
        for (one, other), length in zip(pairs, _lengths(stretches).tolist(), strict=True):
            faces[one, other] += length
        walls: dict[tuple[int, int], float] = {}
        for (one, other), length in faces.items():
            if length >= WALL_LENGTH - 1e-6:
                pair = min(one, other), max(one, other)
                walls[pair] = max(length, walls.get(pair, 0.0))
        index = [*self.rooms, *(space.space for space in self._typed)]
        return {(index[one], index[other]): length for (one, other), length in sorted(walls.items())}

    @cached_property
    def circulations(self) -> list[Circulation]:
        """Its stairs, lifts and corridors, gathered by the doors between them.

        One that has no door to another, and no front door, goes with the one that it has most wall with.
        """
        spaces = {space.space: space for space in self.shared if space.type in CIRCULATION}
        pairs = [(a, b) for a, b, kind, _ in self.links if kind != "wall" and a in spaces and b in spaces]
        joined = {index for pair in pairs for index in pair} | {door.beyond for door in self.front_doors}
        for index in spaces.keys() - joined:
            walls = [pair for pair in self.walls if index in pair and pair[0] in spaces and pair[1] in spaces]
            walls.sort(key=lambda pair: (not joined.isdisjoint(pair), self.walls[pair]))
            pairs += walls[-1:]
        found = []
        for group in _groups(list(spaces), pairs):
            flats = {door.dwelling for door in self.front_doors if door.beyond in group}
            found.append(Circulation(set(group), _cores([spaces[index] for index in group]), flats))
        return found

    @cached_property
    def outline(self) -> BaseGeometry:
        """All that lies within the inner face of the outer walls. Decks and balconies lie outside."""
        spaces = self.building.spaces
        indoors = (
            each.polygon
            for each in self.shared
            if not each.open_air and (each.space < 0 or spaces[each.space].use != "balcony")
        )
        return enclosed([*self.polygons, *indoors], THICKEST_PARTY_WALL, holes=_LARGEST_SHAFT)

    @cached_property
    def net_area(self) -> float:
        """The m² of the dwellings, each with its partitions, but not its balconies, garage or porch."""
        flats = defaultdict(list)
        for index in self.rooms:
            if not garage_or_porch((space := self.building.spaces[index]).name):
                flats[self.owners[index]].append(space.polygon)
        return float(sum(enclosed(rooms, WALL_THICKNESS).area for rooms in flats.values()))

    @cached_property
    def _typed(self) -> list[SharedSpace]:
        entered = defaultdict(set)
        for door in self.front_doors:
            entered[door.beyond].add(door.dwelling)
        return shared_spaces(self.building, self.number, self.spaces, self.owners, self.links, entered)

    @property
    def _count(self) -> int:
        return len(self.rooms) + len(self._typed)

    @cached_property
    def _stretches(self) -> Floats:
        """What the outlines of `rooms` and `shared` face. Voids and balconies come last, and only hide."""
        listed = {space.space for space in self._typed}
        rest = (self.building.spaces[index] for index in self.spaces if index not in listed)
        hiding = [space.polygon for space in rest if space.use in ("balcony", "void")]
        shapes = np.fromiter([*self.polygons, *(space.polygon for space in self._typed), *hiding], object)
        if not len(shapes):
            return np.empty((0, DISTANCE + 1))
        edges = edges_of(shapes, np.zeros(len(shapes), np.int64), reach=THICKEST_PARTY_WALL)
        stretches: Floats = facing.find_stretches(*edges, len(shapes), THICKEST_PARTY_WALL)[0]
        return stretches[stretches[:, ROOM] < self._count]

    def _is_open(self, index: int, corridor: SharedSpace) -> bool | None:
        """Whether a corridor whose name does not tell is an open deck.

        It is not if rooms line it, or it has windows of its own. It is if flats have windows onto it, or it
        has no outer wall where the flats have theirs.
        """
        outer = self._stretches[self._stretches[:, OTHER] == OUTSIDE]
        outer = outer[_lengths(outer) > THICKEST_PARTY_WALL]
        side = outer[outer[:, ROOM] == index]
        if _lengths(side).sum() < max(_SHORTEST_DECK, _DECK_SIDE * corridor.polygon.length):
            return False
        openings = (each for each, _ in self.building.openings if each.storey == self.number)
        windows = [each for each in openings if each.kind == "window"]
        middles = shapely.points([np.add(each.start, each.end) / 2 for each in windows] or np.empty((0, 2)))
        if shapely.dwithin(middles, shapely.multilinestrings(_lines(side)), WALL_THICKNESS / 2 + 0.1).any():
            return False
        onto = shapely.dwithin(middles, corridor.polygon, WALL_THICKNESS / 2)
        if any(near and window.rooms[0] in self.owners for window, near in zip(windows, onto, strict=True)):
            return True
        drawn = [wall.shape for wall in self.building.walls if wall.storey == self.number]
        drawn += [gap.shape for _, gap in self.building.openings if gap.storey == self.number]
        flats = outer[outer[:, ROOM] < len(self.rooms)]
        if self.building.walls and _walled_share(flats, drawn) >= _WALLED > 3 * _walled_share(side, drawn):
            return True
        return None


def _lengths(stretches: Floats) -> Floats:
    x0, y0, x1, y1 = stretches[:, X0 : Y1 + 1].T
    return np.asarray(np.hypot(x1 - x0, y1 - y0))


def _lines(stretches: Floats) -> Geometries:
    return np.asarray(shapely.linestrings(stretches[:, X0 : Y1 + 1].reshape(-1, 2, 2)))


def _walled_share(stretches: Floats, walls: Sequence[BaseGeometry]) -> float:
    """The share of some stretches' length that has a wall at its middle."""
    if not len(stretches):
        return 0.0
    middles = shapely.centroid(_lines(stretches))
    walled = np.unique(shapely.STRtree(walls).query(middles, predicate="dwithin", distance=0.2)[0])
    return float(_lengths(stretches[walled]).sum() / _lengths(stretches).sum())


def _groups(members: Sequence[int], pairs: Sequence[tuple[int, int]]) -> list[list[int]]:
    """The members, gathered into the groups that the pairs join."""
    group_of = {member: [member] for member in members}
    for one, other in pairs:
        if group_of[one] is not group_of[other]:
            joined = group_of[one] + group_of[other]
            group_of.update(dict.fromkeys(joined, joined))
    return list({id(group): group for group in group_of.values()}.values())


def _cores(spaces: Sequence[SharedSpace]) -> int:
    """How many groups of stairs, with any lifts beside them, there are. With no stair, lifts count."""
    vertical = [space for space in spaces if space.type != "corridor"]
    polygons = np.fromiter((space.polygon for space in vertical), object)
    near = np.argwhere(shapely.dwithin(polygons[:, None], polygons, _CORE_SPREAD)).tolist()
    groups = _groups(range(len(vertical)), [(one, other) for one, other in near])
    return sum(any(vertical[i].type == "stair" for i in group) for group in groups) or len(groups)
