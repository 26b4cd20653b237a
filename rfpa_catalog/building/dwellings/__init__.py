"""Splitting a building into dwellings, for every format.

Rooms are joined first by their `doors`, and then come the `doorless_rooms`. The source's `zones` and flat
numbers are checked against the outcome, and overrule it where they prove to mean dwellings.
"""

from __future__ import annotations

from collections.abc import Sequence

from rfpa_catalog.building.building import Dwelling
from rfpa_catalog.building.dwellings.balconies import balconies_of
from rfpa_catalog.building.dwellings.doorless_rooms import join_doorless_rooms
from rfpa_catalog.building.dwellings.doors import join_by_doors, leave_common_stair
from rfpa_catalog.building.dwellings.doubts import doubt_beside_parts, doubt_nearest, own_doubts
from rfpa_catalog.building.dwellings.room_groups import LIVED_IN, MAIN_ROOMS, Grouping, RoomGroup
from rfpa_catalog.building.dwellings.zones import follow_zones
from rfpa_catalog.layout import Layout
from rfpa_catalog.plan import Link, Opening
from rfpa_catalog.reasons import Reason


def split(
    layout: Layout, uses: Sequence[str | None], links: Sequence[Link], openings: Sequence[Opening]
) -> tuple[list[Dwelling], list[Link], list[str]]:
    """A building's dwellings in the order of their first rooms, its links, and warnings for the user.

    The links are those given, with any stairs that were inferred. Where there is no dwelling, a warning says
    why. `uses` is what `names.space_use` gives for each of the layout's spaces.
    """
    if layout.traced and _is_workplace(uses):
        return [], list(links), ["they are offices, with no bedroom"]
    grouping = Grouping(layout, uses, links, openings)
    join_by_doors(grouping)
    stairs = join_doorless_rooms(grouping)
    if layout.traced:
        _join_storeys_of_house(grouping)
    follow_zones(grouping)
    dwellings = _dwellings(grouping)
    if not dwellings:
        return [], list(links), ["none of them is a living room, a bedroom or a kitchen"]
    for dwelling in dwellings:
        leave_common_stair(grouping, dwelling)
    doubt_nearest(grouping, dwellings)
    if layout.traced:
        doubt_beside_parts(grouping, dwellings)
    balconies = balconies_of(grouping, set(dwellings))
    found = []
    for dwelling in dwellings:
        doubts = dict.fromkeys([*dwelling.doubts, *own_doubts(grouping, dwelling, alone=len(dwellings) == 1)])
        spaces = tuple(sorted(dwelling.spaces + balconies[dwelling]))
        found.append(Dwelling(spaces, dwelling.name, tuple(doubts)))
    return found, _one_a_pair([*links, *stairs]), _left_out(grouping, dwellings)


def _is_workplace(uses: Sequence[str | None]) -> bool:
    """Whether a building has no bedroom, and several offices, more than its rooms to live in."""
    offices, lived_in = uses.count("study"), uses.count("living") + uses.count("room")
    return "bedroom" not in uses and offices > max(lived_in, 1)


def _join_storeys_of_house(grouping: Grouping) -> None:
    """Join the storeys that have one kitchen between them, though doors part each from their stair."""
    storeys = {grouping.spaces[room].storey for room in grouping.roles}
    house = grouping.count("cooking") == 1 and grouping.count("living") <= len(storeys) + 1
    floors = [group for group in grouping.groups if group.has(*MAIN_ROOMS) and not group.common]
    on_each = [{grouping.spaces[room].storey for room in floor.spaces} for floor in floors]
    if house and len(floors) > 1 and sum(map(len, on_each)) == len(set().union(*on_each)):
        stairs = {other: None for floor in floors for other in floor.neighbours if other.common}
        grouping.join(*floors, *stairs).common = False


def _one_a_pair(links: list[Link]) -> list[Link]:
    """One link for each pair of spaces, with `a` < `b`. One that can be walked through beats a wall."""
    ordered = (link._replace(a=link.b, b=link.a) if link.a > link.b else link for link in links)
    return list({link[:2]: link for link in sorted(ordered, key=lambda link: link.weight)}.values())


def _dwellings(grouping: Grouping) -> list[RoomGroup]:
    """The groups that are dwellings; or, with none, those that may be, for someone to review."""
    groups = [group for group in grouping.groups if not group.common]
    dwellings = [group for group in groups if group.name or _is_dwelling(grouping, group)]
    possible = [group for group in groups if group.has(*LIVED_IN, "unknown")]
    return dwellings or possible or _all_unrecognised(grouping, groups)


def _all_unrecognised(grouping: Grouping, groups: list[RoomGroup]) -> list[RoomGroup]:
    """All the groups as one dwelling in doubt, if every room has a name and none is recognised."""
    if not groups or any(grouping.uses) or not all(space.name.strip() for space in grouping.spaces):
        return []
    joined = grouping.join(*groups)
    joined.doubts.append(Reason("no_known_name"))
    return [joined]


def _is_dwelling(grouping: Grouping, group: RoomGroup) -> bool:
    """Whether a group is a dwelling. A lone room, an office, or nameless outlines with no doors are not."""
    if group.has(*MAIN_ROOMS):
        return group.has("bathroom", "cooking") or len(group.spaces) > 2
    doors = any(link.kind == "door" for room in group.spaces for link in grouping.walkable[room].values())
    return group.lived_in and group.has("unknown") and doors


def _left_out(grouping: Grouping, dwellings: list[RoomGroup]) -> list[str]:
    """Warnings for the rooms of no dwelling that may be someone's."""
    in_dwellings = set(dwellings)
    return [
        f"no dwelling has {grouping.names_in(group)}"
        for group in grouping.groups
        if group not in in_dwellings
        and (group.has(*MAIN_ROOMS, "kitchen") or (group.has("unknown") and not group.common))
    ]
