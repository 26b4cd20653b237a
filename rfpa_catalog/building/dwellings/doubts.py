"""The doubts that a finished split shows: a dwelling that may be only a part of one, or several."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

import shapely

from rfpa_catalog import limits
from rfpa_catalog.building.dwellings.room_groups import LIVED_IN, MAIN_ROOMS, PASSAGES, Grouping, RoomGroup
from rfpa_catalog.building.nameless import KITCHEN_AREAS
from rfpa_catalog.building.spaces import overlap_doubts
from rfpa_catalog.reading.names import is_back_kitchen
from rfpa_catalog.reasons import Reason

_WET_ROOMS_OF_TWO = 4  # two dwellings have two kitchens and two bathrooms
_SMALLEST_DAY_ROOM = 9.0  # m²


def doubt_nearest(grouping: Grouping, dwellings: list[RoomGroup]) -> None:
    """For each bedroom that is in no dwelling, put the nearest dwelling in doubt."""
    in_dwellings = set(dwellings)
    bedrooms = ("bedroom", "room") if len(dwellings) == 1 else ("bedroom",)
    left = [g for g in grouping.groups if g not in in_dwellings and not g.common and g.has(*bedrooms)]
    rooms = [room for dwelling in dwellings for room in dwelling.spaces] if left else []
    tree = shapely.STRtree([grouping.spaces[room].polygon for room in rooms])
    for group in left:
        for nearest in tree.query_nearest(grouping.spaces[group.spaces[0]].polygon).tolist():
            doubt = grouping.doubt("bedroom_apart", group)
            grouping.group_of[rooms[nearest]].doubts.append(doubt)


def doubt_beside_parts(grouping: Grouping, dwellings: list[RoomGroup]) -> None:
    """Where doors may be missed, put in doubt each dwelling that is only a part, and those beside any part.

    A bedroom, living room or kitchen of no dwelling is a part too: one of its neighbours lacks it.
    """
    kitchens = sum(dwelling.has("cooking") for dwelling in dwellings)
    parts = [
        group for group in grouping.groups if group not in dwellings and group.has(*MAIN_ROOMS, "kitchen")
    ]
    for dwelling in (each for each in dwellings if not each.name):
        if not _has_day_room(grouping, dwelling):
            dwelling.doubts.append(Reason("no_living_room"))
        elif kitchens and not (dwelling.has("cooking") or dwelling.has("bedroom", "room")):
            dwelling.doubts.append(Reason("no_kitchen"))
        elif dwelling.has("bathroom", "nameless", "unknown"):
            continue
        parts.append(dwelling)
    for part in parts:
        all_count = not part.common or part.has("bedroom")
        rooms = [room for room in part.spaces if all_count or grouping.uses[room] in LIVED_IN]
        beside = (other for room in rooms for other in (*grouping.walkable[room], *grouping.walls[room]))
        for dwelling in dict.fromkeys(grouping.group_of.get(other, part) for other in beside):
            if dwelling is not part and dwelling in dwellings and not dwelling.name:
                dwelling.doubts.append(grouping.doubt("rooms_beside", part))


def own_doubts(grouping: Grouping, dwelling: RoomGroup, *, alone: bool) -> Iterator[Reason]:
    """The doubts that a dwelling's own rooms raise. It is `alone` if the building has no other."""
    if not dwelling.name:
        yield from _less_than_one(grouping, dwelling, alone=alone)
        yield from _suite_off_landing(grouping, dwelling)
    yield from _more_than_one(grouping, dwelling)
    sleeps = dwelling.has("bedroom", "room", "unknown")
    if dwelling.has("stair") and dwelling.has("living") and not sleeps and grouping.on_one_storey(dwelling):
        yield Reason("stair_and_no_bedroom")
    yield from overlap_doubts(
        [grouping.spaces[room] for room in dwelling.spaces if grouping.roles[room][0] in MAIN_ROOMS]
    )


def _has_day_room(grouping: Grouping, dwelling: RoomGroup) -> bool:
    """Whether a dwelling has a living or dining room, or a hall or kitchen large enough to be one."""
    others = (room for room in dwelling.spaces if grouping.uses[room] in ("hall", "kitchen"))
    large = any(grouping.spaces[room].polygon.area >= _SMALLEST_DAY_ROOM for room in others)
    return large or dwelling.has("living", "dining", "room", "unknown")


def _less_than_one(grouping: Grouping, dwelling: RoomGroup, *, alone: bool) -> Iterator[Reason]:
    """Doubts for a door into another dwelling, and for a missing kitchen, living room or bathroom."""
    ways = ((room, other) for room in dwelling.spaces for other in grouping.walkable[room])
    # A traced door from a bathroom or a store into the next dwelling is a misread shaft or window.
    ignored = {"bathroom", "storage"} if grouping.layout.traced else set()
    reached = (
        other for room, other in ways if ignored.isdisjoint([grouping.uses[room], grouping.uses[other]])
    )
    beyond = (grouping.group_of.get(other, dwelling) for other in reached)
    if any(other is not dwelling and other.like_dwelling and not other.common for other in beyond):
        yield Reason("door_to_other_dwelling")
    if not dwelling.has(*MAIN_ROOMS) or (dwelling.complete and dwelling.has("bathroom", "bedroom", "room")):
        return
    if dwelling.has("living") and dwelling.has("bedroom") and _is_off_common_passage(grouping, dwelling):
        return
    if not dwelling.has("cooking", "living", "unknown", "nameless"):
        yield Reason("no_kitchen_or_living")
    elif not alone and not dwelling.has("bathroom"):
        yield Reason("no_bathroom")
    elif not (alone or dwelling.has("cooking") or _needs_no_kitchen(grouping, dwelling)):
        yield Reason("no_kitchen")


def _more_than_one(grouping: Grouping, dwelling: RoomGroup) -> Iterator[Reason]:
    """Doubts for too many kitchens. A house with one living room may have two."""
    kitchens, living = _count_kitchens(grouping, dwelling), dwelling.roles["living"]
    wet_rooms = kitchens + dwelling.roles["bathroom"] + dwelling.roles["nameless"]
    if kitchens > 2 or (kitchens == 2 and living != 1):
        yield Reason("several_kitchens", count=kitchens)
    elif (
        living > 1
        and _has_unknown_kitchen(grouping, dwelling)
        and wet_rooms >= _WET_ROOMS_OF_TWO
        and not dwelling.name
    ):
        yield Reason("two_living_rooms")


def _has_unknown_kitchen(grouping: Grouping, dwelling: RoomGroup) -> bool:
    """Whether a small room with no known name may be the kitchen of a living room that lacks one."""
    short = Counter[int]()  # by storey, how many more living rooms there are than kitchens
    for room in dwelling.spaces:
        roles = grouping.roles[room]
        short[grouping.spaces[room].storey] += ("living" in roles) - ("cooking" in roles)
    return any(
        short[grouping.spaces[room].storey] > 0
        and grouping.spaces[room].polygon.area >= KITCHEN_AREAS[0]
        and {"bedroom", "study"}.isdisjoint(grouping.uses[other] for other in grouping.walkable[room])
        for room in dwelling.spaces
        if grouping.roles[room] == ("nameless",)
    )


def _suite_off_landing(grouping: Grouping, dwelling: RoomGroup) -> Iterator[Reason]:
    """A doubt where a passage leads only to a complete dwelling and to bedrooms with their own bathrooms.

    Each of those may be a dwelling across the landing, unless a front door shows that the passage is indoors.
    """
    if dwelling.roles["bathroom"] < 2 or not dwelling.has("cooking") or len(dwelling.spaces) > limits.ROOMS:
        return
    entered = {room for pair in grouping.entrances for room in pair}
    entered.update(door.rooms[0] for door in grouping.outer_doors if grouping.uses[door.rooms[0]] in PASSAGES)
    for landing in (room for room in dwelling.spaces if grouping.uses[room] in PASSAGES):
        walkable = grouping.walkable[landing]
        climbs = not {"stair", "lift"}.isdisjoint(grouping.uses[room] for room in (landing, *walkable))
        # With a stair beside it, a stated entrance may be the street door.
        if any(landing in pair and not (climbs and len(pair) == 1) for pair in grouping.entrances):
            continue
        outside = (grouping.group_of.get(room, dwelling) for room in walkable)
        if any(group.common and len(group.neighbours) > 1 for group in outside):  # it is behind a front door
            continue
        beyond = set(dwelling.spaces) - {landing}
        branches = {
            door: grouping.new_group(grouping.take_reachable(door, beyond.copy()))
            for door in walkable
            if door in dwelling.spaces
        }
        doors = sorted(
            (door for door in branches if branches[door].lived_in), key=lambda d: branches[d].complete
        )
        if len(doors) < 2 or any(walkable[door].kind != "door" for door in doors):
            continue
        *suites, main = (branches[door] for door in doors)
        en_suite = all(suite.has("bathroom") and suite.has("bedroom", "room") for suite in suites)
        if not (en_suite and main.complete) or any(suite.has("cooking") for suite in suites):
            continue
        # Many a flat has a day side with a WC, and a night side with all its bedrooms. A house's own stair
        # leads to its other rooms.
        level = grouping.on_one_storey(
            grouping.new_group(room for each in (*suites, main) for room in each.spaces)
        )
        sleeps, has_own_hall = main.has("bedroom", "room"), grouping.uses[doors[-1]] == "hall"
        apart = sleeps and (has_own_hall or (level and landing not in entered))
        studio_and_room = (
            not sleeps and sum(each.roles["bedroom"] + each.roles["room"] for each in suites) == 1
        )
        if entered.isdisjoint(main.spaces) and (apart or (level and (climbs or studio_and_room))):
            yield grouping.doubt("rooms_may_be_dwelling", suites[0])
            return


def _needs_no_kitchen(grouping: Grouping, dwelling: RoomGroup) -> bool:
    """Whether a dwelling is off a common passage, or has a front door and a neighbour on its storey."""
    if not dwelling.like_dwelling:
        return False
    if _is_off_common_passage(grouping, dwelling):
        return True
    storeys = {grouping.spaces[room].storey for room in dwelling.spaces}
    return grouping.is_self_contained(dwelling) and any(
        "cooking" in roles and grouping.spaces[room].storey in storeys and grouping.group_of[room].complete
        for room, roles in grouping.roles.items()
    )


def _is_off_common_passage(grouping: Grouping, dwelling: RoomGroup) -> bool:
    """Whether a dwelling is entered from passages that cannot be the stair between two floors of a house."""
    common = (other for other in dwelling.neighbours if other.common)
    return grouping.is_public(dwelling) or any(
        len(way.neighbours) > 2 or grouping.on_one_storey(way) for way in common
    )


def _count_kitchens(grouping: Grouping, dwelling: RoomGroup) -> int:
    """How many kitchens a dwelling has. A back kitchen, off the main one or named as one, is not counted."""
    rooms = {room for room in dwelling.spaces if "cooking" in grouping.roles[room]}
    rooms = {room for room in rooms if not is_back_kitchen(grouping.spaces[room].name)} or rooms
    return sum(not any(other < room for other in rooms & grouping.walkable[room].keys()) for room in rooms)
