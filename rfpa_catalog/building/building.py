"""A building as a value, and the plans that are derived from it.

`assembly.assemble` makes a `Building` from a loader's `Layout`. The package `edits` makes changed copies
of it, whose plans are derived again, by the path that those of a file take.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from shapely import Point, Polygon, distance

from rfpa_catalog import limits
from rfpa_catalog.building.checks import (
    LARGEST,
    Checks,
    home_doubts,
    piece_doubts,
    tracing_doubts,
    with_storey_doubts,
)
from rfpa_catalog.building.holes import hole_doubts
from rfpa_catalog.building.nameless import with_inner_passages, with_nameless_kitchen, with_shower_stalls
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Gap, SpareView, Stair, Underlay, Wall
from rfpa_catalog.plan import Link, NorthSource, Opening, Plan, Room, TypedBy
from rfpa_catalog.reading.names import has_kitchen
from rfpa_catalog.reading.profile import NOT_ROOMS
from rfpa_catalog.reading.room_types import settle_types
from rfpa_catalog.reading.subtypes import telling_name, with_subtypes
from rfpa_catalog.reasons import Place, Reason

_NO_WAY_IN = frozenset({"shaft", "void", "balcony"})  # a door from one of these is never a front door
_ENTERED_BY = ("hall", "stair", "living", "dining", "kitchen")  # where a front door leads, likeliest first
_UNBUILT = ("gross", "ignore")  # outlines that fill no part of a floor
_MOST_DOUBTS = 3  # of its split, that a plan shows at a time
_LONGEST_SLIVER = 0.45  # m: a shorter gap is no door
_AS_NEAR = 1.0  # m: a place outside two dwellings may be either's, if neither is nearer by more than this


class TypedSpace(NamedTuple):
    """A `layout.Space` with a valid outline, a use, and the measures that a `Room` has.

    Attributes:
        use: As `names.read_name` gives it: a room type, `room`, one of `NOT_ROOMS`, or None if unknown.
        doubt: Why whichever dwelling has this space needs review.
    """

    name: str
    use: str | None
    polygon: Polygon
    storey: int = 0
    typed_by: TypedBy = "source"
    width: float = 0.0
    depth: float = 0.0
    outlook: tuple[tuple[float, float], ...] = ()
    source_id: str | None = None
    declared_area: float | None = None
    other_names: tuple[str, ...] = ()
    groups: tuple[str, ...] = ()
    doubt: str | None = None
    height: float | None = None
    fittings: tuple[str, ...] = ()

    @property
    def dropped(self) -> bool:
        """Whether a person has said that it is no part of the building."""
        return self.use == "ignore" and self.typed_by == "user"

    def room(self) -> Room:
        """The space as a room, before `settle_types` has weighed it against the rest of its dwelling."""
        use = "other" if self.use is None or self.use == "room" else self.use
        name = self.name.strip() or ("Room" if use == "other" else use.capitalize())
        measured = self.polygon, self.storey, self.typed_by, self.width, self.depth, self.outlook
        other_name = telling_name(self.other_names) if self.other_names else None
        stated = self.source_id, self.declared_area, None, self.height, self.fittings, other_name
        return Room(name, "other" if use in NOT_ROOMS else use, *measured, *stated)


class Dwelling(NamedTuple):
    """A dwelling's spaces, the source's name for it, and why its split from the others may be wrong.

    Attributes:
        mended: A person has edited it. Only edits set this and the fields after it.
        doors_known: Overrules the building's.
        entrance: The gap that a person has made its only entrance.
    """

    spaces: tuple[int, ...]
    name: str | None = None
    doubts: tuple[str, ...] = ()
    mended: bool = False
    doors_known: bool | None = None
    entrance: Gap | None = None


@dataclass(frozen=True, repr=False)
class Building:
    """All that was read from one layout. Dwellings, links and openings refer to spaces by their index.

    Attributes:
        dwellings: A balcony that two dwellings open onto is in both. A space that is in none is shared.
        links: At most one for a pair of spaces, whichever dwellings they are in.
        openings: Each with the gap that the source draws for it.
        unpaired_gaps: The doors, wall-less openings and windows that lie in no space's outline.
        doors_known: None decides it for each dwelling, by whether it has a door between two rooms.
        doubts: Why its dwellings need review: all of them, or for a reason with a place the nearest.
        recorded_links: The `Layout.memo` of an export.
        checks: Which of those in `checks` its dwellings must pass.
        underlays: A simplified copy of the source's lines and text, from which nothing is derived.
        spare_views, ground_known: As in its `Layout`.
        whole_floors: Its layout may hold several dwellings and shared spaces.
        retired: The spaces of dwellings whose plans are retired. They are in no dwelling, yet not shared.
    """

    spaces: tuple[TypedSpace, ...]
    dwellings: tuple[Dwelling, ...]
    links: tuple[Link, ...] = ()
    openings: tuple[tuple[Opening, Gap], ...] = ()
    unpaired_gaps: tuple[Gap, ...] = ()
    walls: tuple[Wall, ...] = ()
    stairs: tuple[Stair, ...] = ()
    north: float = 0.0
    north_source: NorthSource = "convention"
    doors_known: bool | None = None
    windows_known: bool = False
    scaled: bool = True
    doubts: tuple[str, ...] = ()
    reviewed: tuple[str, ...] = ()
    recorded_links: str | None = None
    warnings: tuple[str, ...] = ()
    checks: Checks = "none"
    underlays: tuple[Underlay, ...] = ()
    spare_views: tuple[SpareView, ...] = ()
    ground_known: bool = False
    whole_floors: bool = False
    retired: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        for dwelling in self.dwellings:
            check_room_count(len(dwelling.spaces))

    @property
    def plans(self) -> list[Plan]:
        """The plan of each of `dwellings`."""
        return [plan for plan, _ in self._derived.values()]

    def plans_on(self, storeys: Iterable[int]) -> dict[int, Plan]:
        """The plans that have a room on any of these storeys, by index. No other floor is worked on."""
        wanted, own = set(storeys), self.storeys_of_dwellings
        asked = [index for index, each in enumerate(own) if not wanted.isdisjoint(each)]
        # A traced dwelling's doubts depend on the others that begin on its storey.
        lowest = {min(own[index]) for index in asked} if self.checks == "traced" else set()
        needed = {*asked, *(index for index, each in enumerate(own) if min(each) in lowest)}
        if not needed <= self._plans_so_far.keys():
            self._plans_so_far.update((i, plan) for i, (plan, _) in derive_plans(self, needed).items())
        return {index: self._plans_so_far[index] for index in asked}

    @cached_property
    def storeys_of_dwellings(self) -> list[set[int]]:
        """The storeys that each dwelling has rooms on."""
        return [{self.spaces[space].storey for space in dwelling.spaces} for dwelling in self.dwellings]

    @cached_property
    def _plans_so_far(self) -> dict[int, Plan]:
        return {}

    @property
    def unpaired_doors(self) -> list[Gap]:
        """The doors that neither join two spaces nor are a dwelling's entrance."""
        return [
            *filter(_is_way_through, self.unpaired_gaps),
            *(door for _, doors in self._derived.values() for door in doors),
        ]

    @property
    def shared(self) -> list[Room]:
        """The spaces of no dwelling, without those that are ignored or only outline a whole flat or floor."""
        return [space.room() for space in self._spaces(owned=False) if space.use not in ("gross", "ignore")]

    @property
    def unknown_names(self) -> list[str]:
        """The names of the dwellings' rooms that are not recognised, each once."""
        names = (space.name.strip() for space in self._spaces(owned=True) if space.use is None)
        return [name for name in dict.fromkeys(names) if name]

    def _spaces(self, *, owned: bool) -> list[TypedSpace]:
        in_dwellings = {index for dwelling in self.dwellings for index in dwelling.spaces}
        spaces = (each for each in enumerate(self.spaces) if each[0] not in self.retired)
        return [space for index, space in spaces if (index in in_dwellings) == owned]

    @cached_property
    def _derived(self) -> dict[int, tuple[Plan, list[Gap]]]:
        return derive_plans(self, range(len(self.dwellings)))


def derive_plans(building: Building, indexes: Iterable[int]) -> dict[int, tuple[Plan, list[Gap]]]:
    """The plans of some dwellings, each with its doors that lead to no space and are not its entrance.

    All that depends on which rooms share a dwelling is decided here: the types of rooms called only "room",
    the entrances, whether the doors are known, and which doubts apply.
    """
    plans, unpaired_doors = [], []
    indexes = sorted(indexes)
    holes = _doors_into_holes(building, indexes) if building.checks in ("home", "traced") else {}
    doubts_of = _doubts_of_each(building)
    for owner, (links, drawn) in zip(indexes, _divide(building, indexes), strict=True):
        dwelling, doubts = building.dwellings[owner], doubts_of[owner]
        number = {space: index for index, space in enumerate(sorted(dwelling.spaces))}
        spaces = [building.spaces[index] for index in number]
        rooms = settle_types([space.room() for space in spaces])
        openings = [opening for opening, _ in drawn]
        unpaired = [i for i, each in enumerate(openings) if each.kind == "door" and len(each.rooms) == 1]
        into_holes = {index: holes[openings[index]] for index in unpaired if openings[index] in holes}
        if len(spaces) < len(building.spaces):
            links = [Link(number[a], number[b], kind, length) for a, b, kind, length in links]
            openings = [_renumbered(opening, number, building) for opening in openings]
        if dwelling.mended:
            openings = _with_mended_entrances(openings, drawn, dwelling, building)
            unpaired = [door for door in unpaired if openings[door].kind == "door"]
            into_holes = {door: hole for door, hole in into_holes.items() if door in unpaired}
        outer = [door for door in unpaired if door not in into_holes] or unpaired
        if (front := _front_door(outer, openings, rooms)) is not None:
            openings[front] = openings[front]._replace(kind="entrance")
            unpaired.remove(front)
            if outside := into_holes.get(front):
                into_holes = {door: hole for door, hole in into_holes.items() if hole.place != outside.place}
        doors_known = building.doors_known if dwelling.doors_known is None else dwelling.doors_known
        if doors_known is None:
            doors_known = _has_doors(rooms, openings)
        stairs = [link for link in links if link.kind == "stair"]
        if not doors_known:  # then only which rooms touch is known
            links = [link._replace(kind="wall") for link in links if link.kind != "stair" and link.length]
        space_doubts = dict.fromkeys([space.doubt for space in spaces if space.doubt])
        plan = Plan(
            rooms=rooms,
            links=tuple(sorted(links)),
            openings=tuple(openings),
            north=0.0 if building.north_source == "unknown" else building.north % 360,
            north_source=building.north_source,
            doors_known=doors_known,
            windows_known=building.windows_known,
            scaled=building.scaled,
            dwelling=dwelling.name,
            doubts=(*doubts, *dwelling.doubts[:_MOST_DOUBTS], *space_doubts),
            reviewed=building.reviewed,
        )
        plan = with_subtypes(plan)
        if building.checks != "none":
            plan = _checked(plan, spaces, stairs, building.checks, into_holes.values())
            plan = with_subtypes(plan)  # a check may have typed a room anew
        if building.recorded_links:
            from rfpa_catalog.reading.recorded_links import with_recorded_links  # imports pydantic

            plan = with_recorded_links(plan, building.recorded_links)
        plans.append(plan)
        unpaired_doors.append([drawn[index][1] for index in unpaired])
    if building.checks == "traced":
        mended = [building.dwellings[index].mended for index in indexes]
        # A person has looked at a mended dwelling, so it neither casts doubt nor takes any.
        as_read = [
            replace(plan, doubts=()) if seen else plan for plan, seen in zip(plans, mended, strict=True)
        ]
        doubted = zip(plans, with_storey_doubts(as_read), mended, strict=True)
        plans = [plan if seen else in_doubt for plan, in_doubt, seen in doubted]
    return dict(zip(indexes, zip(plans, unpaired_doors, strict=True), strict=True))


def without_spaces(building: Building, indexes: Iterable[int]) -> Building:
    """The building with some spaces taken out, and with them their links and any dwelling left empty."""
    gone = set(indexes)
    kept = [index for index in range(len(building.spaces)) if index not in gone]
    number = {old: new for new, old in enumerate(kept)}

    def renumbered(spaces: Iterable[int]) -> tuple[int, ...]:
        return tuple(number[space] for space in spaces if space in number)

    dwellings = (each._replace(spaces=renumbered(each.spaces)) for each in building.dwellings)
    links = (link for link in building.links if gone.isdisjoint(link[:2]))
    openings = ((each._replace(rooms=renumbered(each.rooms)), gap) for each, gap in building.openings)
    return replace(
        building,
        spaces=tuple(building.spaces[index] for index in kept),
        dwellings=tuple(each for each in dwellings if each.spaces),
        links=tuple(Link(number[a], number[b], kind, length) for a, b, kind, length in links),
        openings=tuple((opening, gap) for opening, gap in openings if opening.rooms),
    )


def check_room_count(count: int) -> None:
    """Raise `UnreadableError` for a dwelling of more rooms than the limit."""
    if count > limits.ROOMS:
        raise UnreadableError(
            f"one dwelling has {count:,} rooms, over the limit of {limits.ROOMS}; "
            "if it is several dwellings, give each room its flat's number"
        )


def _checked(
    plan: Plan, spaces: list[TypedSpace], stairs: list[Link], checks: Checks, holes: Iterable[Reason]
) -> Plan:
    """The plan, with a doubt for each check that it fails. A missing kitchen is looked for first."""
    joined = replace(plan, links=(*plan.links, *stairs))  # a plan with no doors has no stair links
    failed = list(piece_doubts(joined, needs_stairs=checks == "one piece"))
    if checks != "one piece":
        names = (name for space in spaces for name in (space.name, *space.other_names))
        cooks = plan.count("kitchen") > 0 or any(map(has_kitchen, names))
        plan = plan if cooks else with_nameless_kitchen(plan)
        failed += [*home_doubts(plan, cooks=cooks or plan.count("kitchen") > 0), *holes]
    if checks == "traced":
        plan = with_inner_passages(with_shower_stalls(plan))
        failed += tracing_doubts(plan)
    return replace(plan, doubts=tuple(dict.fromkeys([*plan.doubts, *failed]))) if failed else plan


def _doors_into_holes(building: Building, dwellings: Iterable[int]) -> dict[Opening, Reason]:
    """The doubt of each door to where a room is missing. Between two dwellings, it is a landing."""
    doors = defaultdict(list)
    storeys = {storey for index in dwellings for storey in building.storeys_of_dwellings[index]}
    for opening, _ in building.openings:
        if opening.storey in storeys and opening.kind != "window" and len(opening.rooms) == 1:
            doors[opening.storey].append((opening, building.spaces[opening.rooms[0]].room()))
    found: dict[Opening, Reason] = {}
    for storey, outer in doors.items():
        if building.scaled and any(door.kind == "door" for door, _ in outer):
            walls = [wall.shape for wall in building.walls if wall.storey == storey]
            spaces = (each for each in building.spaces if each.storey == storey)
            built = [
                *(each.polygon for each in spaces if each.use not in _UNBUILT or _is_no_hole(each)),
                *(gap.shape for _, gap in building.openings if gap.storey == storey),
                *(
                    gap.shape
                    for gap in building.unpaired_gaps
                    if gap.storey == storey and _is_way_through(gap)
                ),
                *(stair.shape for stair in building.stairs if stair.lower <= storey <= stair.upper),
            ]
            found.update(hole_doubts(outer, [*built, *walls], walled=bool(walls)))
    owners = defaultdict[Place | None, set[tuple[int, ...]]](set)
    for door, hole in found.items():
        owners[hole.place].update(each.spaces for each in building.dwellings if door.rooms[0] in each.spaces)
    return {door: hole for door, hole in found.items() if len(owners[hole.place]) == 1}


def _is_no_hole(space: TypedSpace) -> bool:
    """Whether a person has dropped a space of a room's size, and so said that no room is missing there."""
    return space.dropped and space.polygon.area <= LARGEST["bedroom"]


def _divide(building: Building, indexes: list[int]) -> list[tuple[list[Link], list[tuple[Opening, Gap]]]]:
    """For each of some dwellings, the links inside it and the openings that touch it.

    A neighbour's door onto a balcony that they share is left out.
    """
    dwellings = building.dwellings
    if len(dwellings) == 1 and len(dwellings[0].spaces) == len(building.spaces):
        return [(list(building.links), list(building.openings)) for _ in indexes]
    owners = defaultdict[int, set[int]](set)
    for owner in indexes:
        for space in dwellings[owner].spaces:
            owners[space].add(owner)
    owned = frozenset(owners)
    links, openings = defaultdict(list), defaultdict(list)
    for link in building.links:
        for owner in owners[link.a] & owners[link.b] if link.a in owned else ():
            links[owner].append(link)
    for opening, gap in building.openings:
        if owned.isdisjoint(opening.rooms):
            continue
        indoors = (owners[space] for space in opening.rooms if building.spaces[space].use != "balcony")
        for owner in set.intersection(*(owners[space] for space in opening.rooms)).union(*indoors):
            openings[owner].append((opening, gap))
    return [(links[owner], openings[owner]) for owner in indexes]


def _doubts_of_each(building: Building) -> list[list[str]]:
    """Which of the building's doubts hold for each dwelling. One with a place holds for the nearest."""
    doubts: list[list[str]] = [[] for _ in building.dwellings]
    for doubt in building.doubts:
        place = doubt.place if isinstance(doubt, Reason) else None
        for owner in nearest_dwellings(building, place) if place else range(len(doubts)):
            if doubt not in doubts[owner]:
                doubts[owner].append(doubt)
    return doubts


def nearest_dwellings(building: Building, place: Place) -> list[int]:
    """The dwellings that a place is in; or else those nearest to it, on the nearest storey."""
    spaces = building.spaces
    apart = [min(abs(each - place.storey) for each in own) for own in building.storeys_of_dwellings]
    least, point, metres = min(apart, default=0), Point(place.x, place.y), {}
    for owner in (owner for owner, storeys in enumerate(apart) if storeys == least):
        rooms = (spaces[index] for index in building.dwellings[owner].spaces)
        metres[owner] = distance(
            [r.polygon for r in rooms if abs(r.storey - place.storey) == least], point
        ).min()
    nearest = min(metres.values(), default=0.0)
    return [owner for owner in metres if metres[owner] <= (nearest + _AS_NEAR if nearest else 0.0)]


def _with_mended_entrances(
    openings: list[Opening], drawn: list[tuple[Opening, Gap]], dwelling: Dwelling, building: Building
) -> list[Opening]:
    """A mended dwelling's openings, with the entrance that a person has set as its only one.

    With none set, a way into a neighbour is an entrance only if there is no other. An inner door never is.
    """
    entrances = [i for i, each in enumerate(openings) if each.kind == "entrance" and len(each.rooms) == 1]
    others = {space for each in building.dwellings if each is not dwelling for space in each.spaces}
    stated = [
        i for i, (_, gap) in enumerate(drawn) if gap is dwelling.entrance and len(openings[i].rooms) == 1
    ]
    kept = stated or [i for i in entrances if others.isdisjoint(drawn[i][0].rooms)]
    outer = (each for each, _ in drawn if each.kind == "door" and len(each.rooms) == 1)
    if not (kept or any(building.spaces[door.rooms[0]].use in _ENTERED_BY for door in outer)):
        kept = entrances
    kinds = ("door" if opening.kind == "entrance" else opening.kind for opening, _ in drawn)
    pairs = enumerate(zip(openings, kinds, strict=True))
    return [opening._replace(kind="entrance" if i in kept else kind) for i, (opening, kind) in pairs]


def _renumbered(opening: Opening, number: dict[int, int], building: Building) -> Opening:
    """An opening numbered by a dwelling's rooms. One that leads out of the dwelling becomes an entrance."""
    inside = tuple(number[space] for space in opening.rooms if space in number)
    uses = (building.spaces[space].use for space in opening.rooms)
    way_in = len(inside) < len(opening.rooms) and _NO_WAY_IN.isdisjoint(uses)
    return opening._replace(kind="entrance" if way_in else opening.kind, rooms=inside)


def _front_door(doors: list[int], openings: list[Opening], rooms: Sequence[Room]) -> int | None:
    """For a dwelling with no entrance yet, the likeliest of the `doors` that lead to no space.

    It is on the lowest storey, or on the next where the lowest may be a basement. A hall's door comes first.
    """
    if not doors or any(opening.kind == "entrance" for opening in openings):
        return None
    storeys = sorted({room.storey for room in rooms})
    low = storeys[:1] + [storey for storey in storeys[1:2] if storey <= 0 or len(storeys) > 2]
    likely = [
        (_ENTERED_BY.index(room_type), abs(openings[door].storey), door)
        for door in doors
        if openings[door].storey in low and (room_type := rooms[openings[door].rooms[0]].type) in _ENTERED_BY
    ]
    return min(likely)[-1] if likely else None


def _has_doors(rooms: Sequence[Room], openings: list[Opening]) -> bool:
    """Whether doors are drawn. An entrance alone does not show that, unless no storey has two rooms."""
    if any(len(each.rooms) == 2 and each.kind != "entrance" for each in openings):
        return True
    one_room_a_storey = len({room.storey for room in rooms}) == len(rooms)
    return one_room_a_storey and any(each.kind != "window" for each in openings)


def _is_way_through(gap: Gap) -> bool:
    """Whether a gap that joins nothing is worth reporting. A window or a sliver is not."""
    west, south, east, north = gap.shape.bounds
    return gap.kind != "window" and not 0 < max(east - west, north - south) < _LONGEST_SLIVER
