"""What lies beside, over and under each dwelling of a building, as plain values.

Spaces and dwellings are given by their index in the `Building`.
None stands wherever the source does not tell. So does every length and area of a plan that is not to scale.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Literal, NamedTuple

import shapely

from rfpa_catalog.building.building import Building
from rfpa_catalog.building.shared_spaces import CIRCULATION, UNBUILT, SharedSpace, named_type
from rfpa_catalog.building.stacking import in_one_frame, overlaps
from rfpa_catalog.building.storey import FrontDoor, Storey
from rfpa_catalog.geometry.doorsteps import doorstep
from rfpa_catalog.plan import Opening

Access = Literal["outside", "deck", "corridor", "stair"]

_DOORSTEP = 1.0  # m in front of a door
_WIDEST_LANDING = 4.0  # m: front doors that face each other across less share a landing that is not drawn
_SAME_SIDE = 30.0  # degrees between two bearings


class Floor(NamedTuple):
    """One storey of a building.

    Attributes:
        cores: Its groups of common stairs and lifts; where some serve dwellings, only those.
        flats_per_core: The most dwellings that one core serves on it.
        net_area: The m² of its dwellings, with their partitions.
        gross_area: The m² within its outer walls. None where the way to its flats is not drawn.
    """

    storey: int
    cores: int
    flats_per_core: float | None
    net_area: float | None
    gross_area: float | None


class Position(NamedTuple):
    """Where a dwelling lies in its building. Each field is a property of its `Plan` node.

    Attributes:
        entrance_floor: The floor of its front door, with the ground floor as 0.
        top_floor: Whether it has a room on the building's highest floor of dwellings.
        entered_from: What its front door opens onto. A `corridor` may be a deck, if `deck_access` is None.
        flats_per_core: The dwellings that share its corridor or landing, over the cores that serve it.
        dwelling_above: Whether another dwelling lies over any of its rooms.
        is_house: Whether it has its own front door to the outside, and no dwelling over or under it.
        neighbours_known: Whether the source draws what is round it: another dwelling or a common passage.
    """

    entrance_floor: int | None = None
    top_floor: bool | None = None
    entered_from: Access | None = None
    deck_access: bool | None = None
    flats_per_core: float | None = None
    dwelling_above: bool | None = None
    dwelling_below: bool | None = None
    is_house: bool | None = None
    neighbours_known: bool = False


class Adjacencies(NamedTuple):
    """A building's floors and shared spaces, and the links that cross the edges of its dwellings.

    Attributes:
        positions: By the dwelling's index.
        opens_onto: Each room with a front door, and the shared space beyond it.
        party_walls: A room, another dwelling's room or a shared space, and the metres of wall between.
        above: A room, another dwelling's room on the storey below, and the m² by which they overlap.
    """

    floors: tuple[Floor, ...]
    shared: tuple[SharedSpace, ...]
    positions: dict[int, Position]
    opens_onto: tuple[tuple[int, int], ...]
    party_walls: tuple[tuple[int, int, float | None], ...]
    above: tuple[tuple[int, int, float | None], ...]


def find_neighbours(building: Building, storeys: Collection[int] | None = None) -> Adjacencies:
    """The floors of a building, and what lies next to each of its dwellings.

    With `storeys`, only those are worked on: their floors, the links with an end on them, and the positions
    of the dwellings that have a room on them. An edit to one storey can change those over and under it too.
    """
    block = _Block(building)
    chosen = [each for number, each in block.storeys.items() if storeys is None or number in storeys]
    lower = sorted({each.number - step for each in chosen for step in (0, 1)})

    def size(measure: float) -> float | None:
        return round(measure, 3) if building.scaled else None

    flats = {flat for each in chosen for flat in each.dwellings if flat < len(building.dwellings)}
    doors = dict.fromkeys(door for each in chosen for door in _opens_onto(each))
    walls = (wall for each in chosen for wall in _party_walls(each))
    above = (pair for number in lower for pair in block.overlaps(number, number + 1) or ())
    retired = set(building.retired)
    return Adjacencies(
        floors=tuple(block.floor(each) for each in chosen),
        shared=tuple(space for each in chosen for space in each.shared),
        positions={flat: block.position(flat) for flat in sorted(flats)},
        opens_onto=tuple(door for door in doors if retired.isdisjoint(door)),
        party_walls=tuple((a, b, size(length)) for a, b, length in walls if retired.isdisjoint((a, b))),
        above=tuple((a, b, size(area)) for a, b, area in above if retired.isdisjoint((a, b))),
    )


def _opens_onto(storey: Storey) -> Iterator[tuple[int, int]]:
    shared = {space.space for space in storey.shared if space.type != "shaft"}
    return ((door.room, door.beyond) for door in storey.front_doors if door.beyond in shared)


def _party_walls(storey: Storey) -> Iterator[tuple[int, int, float]]:
    owners = storey.owners
    for (one, other), length in storey.walls.items():
        if one in owners and owners[one] != owners.get(other):
            yield one, other, length


class _WayIn(NamedTuple):
    """How a dwelling is reached, on which storey, and from which shared space."""

    access: Access
    storey: int
    space: SharedSpace | None = None


class _Block:
    """A building's storeys, and what follows from several of them together."""

    def __init__(self, building: Building) -> None:
        self.building, spaces = building, building.spaces
        self.flats = [each.spaces for each in building.dwellings]
        self.flats += [building.retired] if building.retired else []  # they still stand, as one more dwelling
        self.owners = {space: flat for flat, own in enumerate(self.flats) for space in own}
        built = [i for i, space in enumerate(spaces) if space.use not in UNBUILT or i in self.owners]
        numbers = sorted({spaces[index].storey for index in built})
        self.storeys = {number: Storey(building, number, self.owners) for number in numbers}
        for index in built:
            self.storeys[spaces[index].storey].spaces.append(index)
        for link in building.links:
            if link.kind != "stair" and (storey := self.storeys.get(spaces[link.a].storey)):
                storey.links.append(link)
        self.outer_doors = defaultdict[int, list[Opening]](list)  # by dwelling: those with no space beyond
        self.front_doors = defaultdict[int, list[FrontDoor]](list)
        self._find_doors()
        self._overlaps: dict[tuple[int, int], list[tuple[int, int, float]] | None] = {}
        self._frames: dict[int, bool] = {}
        self._ways_in: dict[int, _WayIn | None] = {}

    def floor(self, storey: Storey) -> Floor:
        """The figures of one storey."""
        serving = [each for each in storey.circulations if each.cores and each.dwellings]
        scaled = self.building.scaled
        return Floor(
            storey.number,
            cores=sum(each.cores for each in serving or storey.circulations),
            flats_per_core=max((len(each.dwellings) / each.cores for each in serving), default=None),
            net_area=round(storey.net_area, 2) if scaled else None,
            gross_area=round(storey.outline.area, 2) if scaled and self._is_whole(storey) else None,
        )

    def position(self, flat: int) -> Position:
        """Where one dwelling lies."""
        own, way = self._storeys_of(flat), self._way_in(flat)
        access, space = (way.access, way.space) if way else (None, None)
        stated = {door.storey for door in self.outer_doors[flat] if door.kind == "entrance"}
        entrances = {way.storey} if way else stated or own
        loads = [
            len(each.dwellings) / each.cores
            for each in (self.storeys[space.storey].circulations if space else ())
            if space and each.cores and space.space in each.spaces
        ]
        above, below = self._has_neighbour(flat, up=True), self._has_neighbour(flat, up=False)
        no_house = above or below or access not in (None, "outside")
        on = [self.storeys[number] for number in own]
        highest = not any(each.dwellings for number, each in self.storeys.items() if number > own[-1])
        return Position(
            entrance_floor=min(entrances) if self.building.ground_known and len(entrances) == 1 else None,
            top_floor=(self._shows_top or None) if highest else False,
            entered_from=access,
            deck_access=space.open_air if space and space.type == "corridor" else False if access else None,
            flats_per_core=loads[0] if loads else None,
            dwelling_above=above,
            dwelling_below=below,
            is_house=False if no_house else True if access and above is below is False else None,
            neighbours_known=any(each.circulations or each.dwellings - {flat} for each in on)
            or (access == "outside" and self._sides([flat]) == 4),
        )

    def overlaps(self, lower: int, upper: int) -> list[tuple[int, int, float]] | None:
        """The rooms of one storey over those of a lower one; None unless all between are in one frame."""
        if (lower, upper) not in self._overlaps:
            framed = all(map(self._lies_under_next, range(lower, upper)))
            self._overlaps[lower, upper] = (
                overlaps(self.storeys[lower], self.storeys[upper]) if framed else None
            )
        return self._overlaps[lower, upper]

    def _lies_under_next(self, number: int) -> bool:
        if number not in self._frames:
            lower, upper = self.storeys.get(number), self.storeys.get(number + 1)
            self._frames[number] = bool(lower and upper and in_one_frame(lower, upper))
        return self._frames[number]

    def _storeys_of(self, flat: int) -> list[int]:
        return sorted({self.building.spaces[index].storey for index in self.flats[flat]})

    def _is_whole(self, storey: Storey) -> bool:
        """Whether the way to a storey's dwellings is drawn, so that its outline is the whole floor's."""
        return bool(storey.circulations) or all(map(self._way_in, storey.dwellings))

    def _find_doors(self) -> None:
        """Sort the doors that lead out of the dwellings.

        One to a space that is no corridor, stair or lift, such as a common terrace, is a front door only if
        it is drawn as an entrance, leads from a hall, or is the only way out.
        """
        spaces, other_doors = self.building.spaces, []
        chosen = {flat: each.entrance for flat, each in enumerate(self.building.dwellings) if each.entrance}
        for opening, gap in self.building.openings:
            inside = [index for index in opening.rooms if index in self.owners]
            if opening.kind == "window" or len(inside) != 1 or spaces[room := inside[0]].use == "balcony":
                continue
            if chosen.get(self.owners[room], gap) != gap:  # a person has named another as the only entrance
                continue
            if len(opening.rooms) == 1:
                self.outer_doors[self.owners[room]].append(opening)
                continue
            door = FrontDoor(self.owners[room], room, sum(opening.rooms) - room)
            passage = named_type(spaces[door.beyond]) in CIRCULATION or spaces[room].use == "hall"
            if passage or opening.kind == "entrance":
                self.front_doors[door.dwelling].append(door)
            else:
                other_doors.append(door)
        entered = self.front_doors.keys() | self.outer_doors.keys()
        for door in other_doors:
            if door.dwelling not in entered:
                self.front_doors[door.dwelling].append(door)
        for doors in self.front_doors.values():
            for door in doors:
                self.storeys[spaces[door.room].storey].front_doors.append(door)

    def _way_in(self, flat: int) -> _WayIn | None:
        """How a dwelling is reached. A common way comes first, since an outer door may be a garden's."""
        if flat not in self._ways_in:
            ways = [
                _WayIn(
                    "stair" if space.type != "corridor" else "deck" if space.open_air else "corridor",
                    space.storey,
                    space,
                )
                for door in self.front_doors[flat]
                for space in self.storeys[self.building.spaces[door.room].storey].shared
                if space.space == door.beyond and space.type in CIRCULATION
            ]
            ways.sort(key=lambda way: (("deck", "corridor", "stair").index(way.access), abs(way.storey)))
            outside = (
                _WayIn("outside", door.storey) for door in self._entrances(flat) if self._leads_outside(door)
            )
            self._ways_in[flat] = ways[0] if ways else next(outside, None)
        return self._ways_in[flat]

    def _entrances(self, flat: int) -> list[Opening]:
        """Of a dwelling's outer doors, those drawn as its entrance; else those from a hall; else any."""
        doors = self.outer_doors[flat]
        from_hall = [door for door in doors if self.building.spaces[door.rooms[0]].use in ("hall", "stair")]
        return [door for door in doors if door.kind == "entrance"] or from_hall or doors

    def _leads_outside(self, door: Opening) -> bool:
        """Whether a door with no space beyond it leads outside, and not to a landing that is not drawn.

        It must be on the ground floor, and face no other front door. Then a garden before it, a window in
        the same side of the dwelling, or windows all round show it.
        """
        flat, ground_known = self.owners[door.rooms[0]], self.building.ground_known
        if door.storey != self._ground:
            return False
        step, bearing = self._doorstep(door)
        for other, other_step, other_bearing in self._ground_doorsteps:
            near = other != flat and math.dist(step, other_step) < _WIDEST_LANDING
            if near and not _same_side(bearing, other_bearing):
                return False
        if self._sides([flat]) == 4 or len(self._gardens.query(shapely.Point(step), predicate="within")):
            return True
        return ground_known and any(_same_side(bearing, each) for each in self._window_bearings([flat]))

    @cached_property
    def _ground(self) -> int:
        """The storey that is the ground floor, or is likeliest to be."""
        return 0 if self.building.ground_known or 0 in self.storeys else min(self.storeys)

    @cached_property
    def _ground_doorsteps(self) -> list[tuple[int, tuple[float, float], float]]:
        """The dwelling and the `_doorstep` of each outer entrance on the ground floor."""
        doors = ((flat, door) for flat in range(len(self.flats)) for door in self._entrances(flat))
        return [(flat, *self._doorstep(door)) for flat, door in doors if door.storey == self._ground]

    @cached_property
    def _gardens(self) -> shapely.STRtree:
        return shapely.STRtree([each.polygon for each in self.building.spaces if each.use == "outside"])

    def _doorstep(self, door: Opening) -> tuple[tuple[float, float], float]:
        """Where one stands before a door, and the bearing that the door faces."""
        x, y = doorstep(door, self.building.spaces[door.rooms[0]].polygon, _DOORSTEP)
        (x0, y0), (x1, y1) = door.start, door.end
        return (x, y), math.degrees(math.atan2(x - (x0 + x1) / 2, y - (y0 + y1) / 2))

    def _has_neighbour(self, flat: int, *, up: bool) -> bool | None:
        """Whether another dwelling lies over a dwelling, or under it, however many storeys away."""
        own, known = self._storeys_of(flat), True
        for other in sorted(self.storeys, key=lambda number: abs(number - own[0])):
            for number in own:
                if (number < other if up else number > other) and self.storeys[other].dwellings - {flat}:
                    found = self.overlaps(min(number, other), max(number, other))
                    if any(self.owners[under if up else over] == flat for over, under, _ in found or ()):
                        return True
                    known &= found is not None
        return False if known and (self._shows_top if up else self._shows_bottom(flat)) else None

    def _shows_bottom(self, flat: int) -> bool:
        """Whether the source has every storey from the ground up to a dwelling."""
        if self.building.ground_known:
            return all(number in self.storeys for number in range(self._storeys_of(flat)[0]))
        way = self._way_in(flat)
        return way is not None and way.access == "outside"

    @cached_property
    def _shows_top(self) -> bool:
        """Whether the highest dwellings that the source draws are the building's highest.

        A source with several storeys, none missing from the ground up, is taken to draw them all, unless it
        has just a maisonette with no way in. Otherwise it must show houses: front doors outside, windows on
        three sides, and no stair to a missing storey.
        """
        highest, flats = max(self.storeys), range(len(self.flats))
        if any(stair.upper > highest for stair in self.building.stairs):
            return False
        if highest > 0 and self.building.ground_known and (len(flats) > 1 or self._way_in(0)):
            return all(number in self.storeys for number in range(highest))
        stairs = any(space.use in ("stair", "lift") for space in self.building.spaces)
        if (stairs and highest <= 0) or self._sides(flats) < 3:
            return False
        return all((way := self._way_in(flat)) and way.access == "outside" for flat in flats)

    def _window_bearings(self, flats: Iterable[int]) -> list[float]:
        """The bearings that some dwellings' windows face; none where windows are not drawn."""
        building = self.building
        spaces = (building.spaces[index] for flat in flats for index in self.flats[flat])
        rooms = (space for space in spaces if space.use != "balcony" and building.windows_known)
        return [bearing for room in rooms for bearing, _ in room.outlook]

    def _sides(self, flats: Iterable[int]) -> int:
        """On how many of four sides some dwellings have windows."""
        bearings = self._window_bearings(flats)
        return len({round((bearing - bearings[0]) / 90) % 4 for bearing in bearings})


def _same_side(one: float, other: float) -> bool:
    return abs((one - other + 180) % 360 - 180) <= _SAME_SIDE
