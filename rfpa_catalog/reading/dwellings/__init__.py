"""Splitting a building into dwellings, for every format.

The doors come first (`walking`), then the rooms that no door leads to (`strays`). Zones and flat numbers
are checked against the outcome, and overrule it where they prove to mean dwellings (`numbers`).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import shapely

from rfpa_catalog.layout import Layout
from rfpa_catalog.plan import Link, Opening
from rfpa_catalog.reading.dwellings.numbers import follow_numbers
from rfpa_catalog.reading.dwellings.parts import HOME_ROOMS, MAIN_ROOMS, PASSAGES, Building, Part
from rfpa_catalog.reading.dwellings.strays import adopt_strays
from rfpa_catalog.reading.dwellings.walking import walk

_MOST_DOUBTS = 3


@dataclass
class Dwelling:
    """The spaces of one dwelling, by index, with the source's name for it and why it may be wrong.

    A balcony that two flats open onto is in both.
    """

    name: str | None
    spaces: list[int]
    doubts: list[str] = field(default_factory=list)


@dataclass
class Split:
    """A building's dwellings. Where there are none, `warnings` says why."""

    dwellings: list[Dwelling]
    links: list[Link]
    warnings: list[str]


def split(
    layout: Layout, uses: Sequence[str | None], links: Sequence[Link], openings: Sequence[Opening]
) -> Split:
    """The dwellings of a building, in the order of their first rooms.

    Args:
        uses: What each of the layout's spaces is for; see `names.space_use`.
        links: Between spaces, by index, as are the rooms of `openings`. The result adds any stairs inferred.
    """
    building = Building(layout, uses, links, openings)
    walk(building)
    stairs = adopt_strays(building)
    follow_numbers(building)
    homes = _homes(building)
    if not homes:
        return Split([], list(links), ["none of them is a living room, a bedroom or a kitchen"])
    _doubt_nearest(building, homes)
    balconies = _balconies(building, set(homes))
    dwellings = []
    for home in homes:
        doubts = dict.fromkeys([*home.doubts, *_doubts(building, home, alone=len(homes) == 1)])
        dwellings.append(Dwelling(home.name, sorted(home.spaces + balconies[home]), [*doubts][:_MOST_DOUBTS]))
    return Split(dwellings, [*links, *stairs], _left_out(building, homes))


def _homes(building: Building) -> list[Part]:
    """The parts that are dwellings. With none, those that may be are given, for someone to review."""
    parts = [part for part in building.parts if not part.common]
    homes = [part for part in parts if part.name or _is_home(building, part)]
    return homes or [part for part in parts if part.has(*HOME_ROOMS, "unknown")]


def _is_home(building: Building, part: Part) -> bool:
    """A lone room is none, nor is an office with a kitchen, nor are nameless outlines with no doors."""
    if part.has(*MAIN_ROOMS):
        return part.has("bathroom", "cooking") or len(part.spaces) > 2
    doors = any(link.kind == "door" for room in part.spaces for link in building.ways[room].values())
    return part.lived_in and part.has("unknown") and doors


def _balconies(building: Building, homes: set[Part]) -> dict[Part, list[int]]:
    """A balcony is theirs who can walk onto it, unless it is the way to their front doors."""
    owned: dict[Part, list[int]] = defaultdict(list)
    for joined in _joined_balconies(building):
        for balcony in joined:
            rooms = _beside(building, [balcony]) or _beside(building, joined)
            users = list(dict.fromkeys(building.part_of.get(room) for room in rooms))
            gallery = len(users) > 1 and any(building.uses[room] in PASSAGES for room in rooms)
            public = gallery or any(user is None or user.common for user in users)
            for home in () if public else users or _nearest_home(building, balcony, homes):
                if home is not None and home in homes:
                    owned[home].append(balcony)
    return owned


def _joined_balconies(building: Building) -> Iterator[list[int]]:
    """Each set of balconies that lead onto one another."""
    seen: set[int] = set()
    for start, use in enumerate(building.uses):
        if use == "balcony" and start not in seen:
            joined = [start]
            seen.add(start)
            for balcony in joined:
                more = [o for o in building.ways[balcony] if building.uses[o] == "balcony" and o not in seen]
                joined += more
                seen.update(more)
            yield joined


def _beside(building: Building, balconies: list[int]) -> list[int]:
    """The rooms and common spaces that open onto balconies, but for stores that are reached from them."""
    rooms = [room for balcony in balconies for room in building.ways[balcony]]
    return [room for room in rooms if room in building.roles or building.uses[room] in ("shared", "lift")]


def _nearest_home(building: Building, balcony: int, homes: set[Part]) -> list[Part]:
    """For a balcony with no door, the home that has the most wall along it."""
    lengths: dict[Part, float] = defaultdict(float)
    for room, link in building.walls[balcony].items():
        if room in building.part_of and building.part_of[room] in homes:
            lengths[building.part_of[room]] += link.length
    return [max(lengths, key=lengths.__getitem__)] if lengths else list(homes) if len(homes) == 1 else []


def _doubt_nearest(building: Building, homes: list[Part]) -> None:
    """A bedroom that stands apart from every dwelling may be the nearest one's."""
    housed = set(homes)
    bedrooms = ("bedroom", "room") if len(homes) == 1 else ("bedroom",)
    left = [part for part in building.parts if part not in housed and not part.common and part.has(*bedrooms)]
    rooms = [room for home in homes for room in home.spaces] if left else []
    tree = shapely.STRtree([building.spaces[room].polygon for room in rooms])
    for part in left:
        for nearest in tree.query_nearest(building.spaces[part.spaces[0]].polygon).tolist():
            building.part_of[rooms[nearest]].doubts.append(f"{building.called(part)} may be part of it")


def _doubts(building: Building, home: Part, *, alone: bool) -> Iterator[str]:
    """What a dwelling's own rooms show: that it is less than one, or more."""
    roles = home.roles
    bare = not home.has("bathroom", "bedroom", "room")
    if not home.name and (bare or not home.whole) and home.has(*MAIN_ROOMS):
        if not home.has("cooking", "living", "unknown", "nameless"):
            yield "it has no kitchen and no living room, so it may be part of a larger dwelling"
        elif not alone and not home.has("bathroom"):
            yield "it has no bathroom, so it may be part of another dwelling"
        elif (
            not alone
            and not home.has("cooking")
            and not (home.homelike and _is_off_common_way(building, home))
        ):
            yield "it has no kitchen, so it may be part of another dwelling"
    for room in () if home.name else home.spaces:
        beyond = (building.part_of.get(other, home) for other in building.ways[room])
        if any(other is not home and other.homelike for other in beyond):
            yield "a door joins it to another dwelling, so a room may be in the wrong one"
    kitchens = _kitchens(building, home)
    serviced = kitchens + roles["bathroom"] + roles["nameless"]
    twice = roles["living"] > 1 or (roles["bathroom"] > 1 and not roles["living"])
    if kitchens > 2 or (kitchens == 2 and twice and not home.name):
        yield f"it has {kitchens} kitchens, so it may be more than one dwelling"
    elif roles["living"] > 1 and home.has("nameless") and serviced > 3 and not home.name:
        yield "it has two living rooms and an unknown room that may be a kitchen, so it may be two dwellings"
    one_storey = building.on_one_storey(home)
    if one_storey and home.has("stair") and home.has("living") and not home.has("bedroom", "room", "unknown"):
        yield "it has a stair and no bedroom, so a storey may be missing"


def _is_off_common_way(building: Building, home: Part) -> bool:
    """Whether a home is entered from passages that cannot be the stair between two floors of one house."""
    ways = [other for other in home.doors if other.common]
    return building.is_public(home) or any(len(way.doors) > 2 or building.on_one_storey(way) for way in ways)


def _kitchens(building: Building, home: Part) -> int:
    """A back kitchen, off the main one, is not a second."""
    rooms = {room for room in home.spaces if "cooking" in building.roles[room]}
    return sum(not any(other < room and other in rooms for other in building.ways[room]) for room in rooms)


def _left_out(building: Building, homes: list[Part]) -> list[str]:
    """Warnings for the rooms of no dwelling that may be someone's."""
    housed = set(homes)
    return [
        f"no dwelling has {building.called(part)}"
        for part in building.parts
        if part not in housed
        and (part.has(*MAIN_ROOMS, "kitchen") or (part.has("unknown") and not part.common))
    ]
