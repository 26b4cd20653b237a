"""Joining rooms that no door leads to, because a door, a stair or a hall is not drawn.

Each goes to the dwelling that the surest kind of clue points to: a stair, doors that face each other, a
shared balcony, a shared wall, and last a room above or below. Where clues of that kind point to another
dwelling as well, and the room may be a bedroom, both dwellings are in doubt.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import shapely

from rfpa_catalog.building.dwellings.room_groups import MAIN_ROOMS, PASSAGES, Grouping, RoomGroup
from rfpa_catalog.geometry.doorsteps import doorstep
from rfpa_catalog.plan import Link

_MAY_BE_BEDROOM = (*MAIN_ROOMS, "unknown")
_IN_SIGHT = 5.0  # m: doors that see each other from further off need not share a hall
_DOORSTEP = 0.2  # m, from the face of the wall
_DOOR_WIDTH = 0.7  # m
_STACKED = 0.2  # the share of the smaller of two rooms that must lie over the other
# By how many of its two rooms are halls: a room likely opens off a hall, and two halls are likely apart.
_WALL_WEIGHTS = (1, 4, 0.5)


class Clue(NamedTuple):
    """A sign, short of a door, that two rooms belong together. The weight ranks it within its kind."""

    a: int
    b: int
    weight: float


def join_doorless_rooms(grouping: Grouping) -> list[Link]:
    """Join the groups that doors have left out to dwellings, and return the stair links that this implies."""
    if all(group.common or (group.complete and not group.has("stair")) for group in grouping.groups):
        return []
    return _Joining(grouping).run()


class _Joining:
    """Follows the kinds of clue in turn, the surest first."""

    def __init__(self, grouping: Grouping) -> None:
        self.grouping = grouping
        self.over_balconies = list(_shared_balconies(grouping))
        self.with_outer_door = {door.rooms[0] for door in grouping.outer_doors}
        self.with_outer_door.update(room for clue in self.over_balconies for room in (clue.a, clue.b))
        links = (link for walkable in grouping.walkable.values() for link in walkable.values())
        self.no_doors = not any(link.kind == "door" for link in links)
        roles = grouping.new_group(grouping.roles).roles
        second_kitchen = roles["cooking"] == 2 and roles["living"] == 1 and not roles["room"]
        self.living_rooms = roles["living"]
        self.block = any(group.common for group in grouping.groups)
        one_household = roles["cooking"] <= 1 or roles["bathroom"] == 1 or second_kitchen
        self.one_dwelling = one_household and not self.block
        self.block |= "lift" in grouping.uses or "shared" in grouping.uses
        self.claims: list[tuple[RoomGroup, list[int]]] = []  # loose groups, and the rooms that clues point to

    def run(self) -> list[Link]:
        grouping = self.grouping
        stacks, walls = list(_stacked_rooms(grouping)), list(_shared_walls(grouping))
        if self.no_doors and not self.one_dwelling:
            self._mark_corridors()
        links = self._infer_stairs([*stacks, *_stairwells(grouping)])
        self._follow(_facing_doors(grouping), doors=True)
        self._follow(self.over_balconies, doors=True)
        if grouping.layout.traced and not self.no_doors:
            self._follow(_missed_doors(grouping, walls))
        self._follow(walls)
        self._follow(stacks, storeys=True)
        for loose, rooms in self.claims:
            owners = dict.fromkeys([grouping.current(loose), *(grouping.group_of[room] for room in rooms)])
            dwellings = [owner for owner in owners if owner.lived_in and not owner.common]
            for dwelling in dwellings if len(dwellings) > 1 else ():
                dwelling.doubts.append(grouping.doubt("owner_unclear_by_doors", loose))
        self._doubt_neighbours(walls + stacks)
        return links

    def _mark_corridors(self) -> None:
        """With no doors drawn, mark a passage as common if more halls adjoin it than adjoin any of them."""
        grouping = self.grouping
        beside = {
            room: [other for other in grouping.walls[room] if grouping.uses[other] == "hall"]
            for room in grouping.roles
            if grouping.uses[room] in PASSAGES
        }
        for room, halls in beside.items():
            if len(halls) > 1 and all(len(beside[hall]) < len(halls) for hall in halls):
                grouping.group_of[room].common = not grouping.group_of[room].lived_in

    def _infer_stairs(self, clues: list[Clue]) -> list[Link]:
        """Link a dwelling's own stair, drawn on one storey only, to a hall or room on the next."""
        grouping, links = self.grouping, []
        for a, b, _ in sorted(clues, key=lambda clue: (not self._both_passages(clue), -clue.weight)):
            for stair, landing in ((a, b), (b, a)):
                dwelling, floor = grouping.group_of[stair], grouping.group_of[landing]
                if grouping.uses[stair] != "stair" or dwelling is floor or dwelling.common or floor.common:
                    continue
                private = dwelling.lived_in or self.one_dwelling
                if private and not self._are_two(dwelling, floor) and not self._leads_to(stair, landing):
                    grouping.join(dwelling, floor)
                    links.append(Link(min(a, b), max(a, b), "stair"))
                    grouping.walkable[a][b] = grouping.walkable[b][a] = links[-1]
        return links

    def _are_two(self, first: RoomGroup, second: RoomGroup) -> bool:
        """Whether two floors are two dwellings: each has a kitchen, and both or neither has a front door."""
        kitchens = first.has("cooking") and second.has("cooking")
        return kitchens and (self.no_doors or self._has_front_door(first) == self._has_front_door(second))

    def _both_passages(self, clue: Clue) -> bool:
        return all(self.grouping.uses[room] in PASSAGES for room in (clue.a, clue.b))

    def _leads_to(self, stair: int, landing: int) -> bool:
        """Whether a stair already has a way to the storey of a room."""
        spaces = self.grouping.spaces
        return any(spaces[other].storey == spaces[landing].storey for other in self.grouping.walkable[stair])

    def _follow(self, clues: Iterable[Clue], *, doors: bool = False, storeys: bool = False) -> None:
        """Join groups along clues of one kind, the heaviest first, and two kitchens only as a last resort.

        With `doors`, the heaviest clue between two groups counts, and otherwise their sum. With `storeys`,
        the clues are between storeys.
        """
        grouping = self.grouping
        weights: dict[tuple[RoomGroup, RoomGroup], float] = defaultdict(float)
        targets: dict[RoomGroup, list[int]] = defaultdict(list)
        for a, b, weight in clues:
            first, second = grouping.group_of[a], grouping.group_of[b]
            terraced = not storeys and (self._is_next_door(first, b) or self._is_next_door(second, a))
            if not (first is second or first.common or second.common or terraced):
                pair = (first, second) if first.spaces[0] < second.spaces[0] else (second, first)
                weights[pair] = max(weights[pair], weight) if doors else weights[pair] + weight
                targets[first].append(b)
                targets[second].append(a)
        loose = {group for group in targets if self._needs_dwelling(group, storeys=storeys)}
        optional = {group for group in targets if self._may_be_common(group, doors=doors)}
        self.claims += [
            (grouping.new_group(group.spaces), rooms)
            for group, rooms in targets.items()
            if group in loose and group not in optional and (self.no_doors or group.has(*_MAY_BE_BEDROOM))
        ]
        for group in loose if storeys and not self.one_dwelling else ():
            if group.has("bedroom", "room") and not group.is_wing:
                group.doubts.append(grouping.doubt("no_door_to_rooms", group))
        pairs = sorted(
            (pair for pair in weights if not loose.isdisjoint(pair)), key=lambda pair: -weights[pair]
        )
        for last_resort in (False, True):
            for pair in pairs:
                first, second = map(grouping.current, pair)
                rivals = all(
                    self._stands_alone(each) if last_resort else each.has("cooking")
                    for each in (first, second)
                )
                if optional.isdisjoint(pair) and (self.one_dwelling or not rivals):
                    grouping.join(first, second)
        for pair in pairs:
            for group, other in (pair, pair[::-1]):
                dwelling = grouping.current(other)
                unowned = group in optional and not grouping.current(group).lived_in and dwelling.lived_in
                if unowned and self._is_private(group, dwelling, targets[group], doors, storeys):
                    grouping.join(dwelling, group)

    def _is_private(
        self, group: RoomGroup, owner: RoomGroup, rooms: list[int], doors: bool, storeys: bool
    ) -> bool:
        """Whether a store, attic or stair whose clues point to `rooms` is used by no dwelling but `owner`."""
        users = (self.grouping.group_of[room] for room in rooms)
        alone = all(user is owner or not user.lived_in for user in users)
        closed = self.with_outer_door.isdisjoint(group.spaces)
        if storeys:  # a block's cellar is everyone's, but a terraced house has its own
            return alone and closed and not self.block
        return not group.has("stair") and (alone if doors else closed)

    def _is_next_door(self, group: RoomGroup, room: int) -> bool:
        """Whether a group is an upper floor in a terrace, and a room beside it is on the neighbour's."""
        grouping = self.grouping
        other = grouping.group_of[room]
        if self.one_dwelling or not group.is_wing or other is group:
            return False
        kitchens = {
            grouping.spaces[each].storey for each in other.spaces if "cooking" in grouping.roles[each]
        }
        return grouping.spaces[room].storey not in kitchens if kitchens else other.is_wing

    def _needs_dwelling(self, group: RoomGroup, *, storeys: bool) -> bool:
        """Whether a group is no dwelling by itself. One with its own hall and front door is taken for one."""
        if group.complete:
            return False
        if storeys and self.block and self.grouping.layout.traced and not group.has(*MAIN_ROOMS):
            return False  # a guard's kitchen belongs to no flat above it
        if storeys and self.one_dwelling and not self.grouping.layout.traced:
            return group.roles["living"] == self.living_rooms or not self.grouping.is_self_contained(group)
        if self.grouping.layout.traced and self.one_dwelling and (storeys or not self.block):
            return True  # with one kitchen and no common stair, a door or a stair was missed
        if group.like_dwelling:
            return not self._stands_alone(group)
        return not (group.lived_in and len(group.spaces) > 2 and self._has_front_door(group))

    def _stands_alone(self, group: RoomGroup) -> bool:
        """Whether a group can be left as a dwelling of its own."""
        return group.like_dwelling and (
            group.has("bathroom") or group.complete or self._has_front_door(group)
        )

    def _may_be_common(self, group: RoomGroup, *, doors: bool) -> bool:
        """Whether a group need be in no dwelling. With no doors drawn, a hall holds a dwelling together."""
        needed = group.has("bathroom", "study", "unknown") or (self.no_doors and group.has("hall"))
        if self.with_outer_door.isdisjoint(group.spaces):
            return not (self.one_dwelling or group.lived_in or needed)
        return not (self.one_dwelling or group.lived_in or (doors and group.roles.keys() == {"bathroom"}))

    def _has_front_door(self, group: RoomGroup) -> bool:
        """Whether a group has a door to common passages, or one from a hall to the outside."""
        roles = self.grouping.roles
        halls = (room for room in group.spaces if roles[room][0] in (*PASSAGES, "unknown", "nameless"))
        return self.grouping.is_off_common_space(group) or not self.with_outer_door.isdisjoint(halls)

    def _doubt_neighbours(self, clues: list[Clue]) -> None:
        """Put a dwelling in doubt where a bedroom or living room beside it is left over."""
        grouping = self.grouping
        pairs = {(grouping.group_of[a], grouping.group_of[b]): None for a, b, _ in clues}
        for left, dwelling in (*pairs, *(pair[::-1] for pair in pairs)):
            if left.common or left.complete or not left.has(*MAIN_ROOMS) or not dwelling.complete:
                continue
            if left.has("cooking"):
                doubtful = not left.has("bathroom") and dwelling.roles["bathroom"] > 1
            else:
                doubtful = not (grouping.is_off_common_space(left) and dwelling.has("bedroom", "room"))
            if doubtful:
                dwelling.doubts.append(grouping.doubt("rooms_beside", left))


def _facing_doors(grouping: Grouping) -> Iterator[Clue]:
    """Rooms whose doors lead to no space and see each other, as across a hall that is not drawn."""
    doors = defaultdict(list)
    for door in grouping.outer_doors:
        if door.rooms[0] in grouping.roles:
            doors[door.storey].append(door)
    obstacles = defaultdict(list)
    for space in grouping.roles:
        obstacles[grouping.spaces[space].storey].append(grouping.spaces[space].polygon)
    for wall in grouping.layout.walls:
        obstacles[wall.storey].append(wall.shape)
    for storey, outer in doors.items():
        steps = np.array(
            [doorstep(door, grouping.spaces[door.rooms[0]].polygon, _DOORSTEP) for door in outer]
        )
        points = shapely.points(steps)
        pairs = shapely.STRtree(points).query(points, predicate="dwithin", distance=_IN_SIGHT).T
        pairs = pairs[pairs[:, 0] < pairs[:, 1]]
        lines = shapely.linestrings(steps[pairs])
        hidden = set(shapely.STRtree(obstacles[storey]).query(lines, predicate="intersects")[0].tolist())
        for index, (first, second) in enumerate(pairs.tolist()):
            if index not in hidden:
                yield Clue(outer[first].rooms[0], outer[second].rooms[0], 1 / (1 + lines[index].length))


def _shared_balconies(grouping: Grouping) -> Iterator[Clue]:
    """Rooms that open onto the same balcony."""
    for balcony, use in enumerate(grouping.uses):
        if use == "balcony":
            rooms = [room for room in grouping.walkable[balcony] if room in grouping.roles]
            yield from (Clue(a, b, 1.0) for a, b in combinations(rooms, 2))


def _shared_walls(grouping: Grouping) -> Iterator[Clue]:
    """Rooms side by side, by the length of their wall."""
    for space, roles in grouping.roles.items():
        for other, link in grouping.walls[space].items():
            if other > space and other in grouping.roles:
                halls = (roles[0], grouping.roles[other][0]).count("hall")
                yield Clue(space, other, link.length * _WALL_WEIGHTS[halls])


def _missed_doors(grouping: Grouping, walls: list[Clue]) -> Iterator[Clue]:
    """The walls in which a door may have been missed: those of a door's length, to a hall or a day room."""
    for clue in walls:
        ways_in = (grouping.uses[room] in ("hall", "living", "dining") for room in clue[:2])
        if grouping.walls[clue.a][clue.b].length >= _DOOR_WIDTH and any(ways_in):
            yield clue


def _stacked_rooms(grouping: Grouping) -> Iterator[Clue]:
    """Each room, and one over it on the next storey, by the area that they share."""
    on_storey = defaultdict(list)
    for space in grouping.roles:
        on_storey[grouping.spaces[space].storey].append(space)
    outlines = np.fromiter((space.polygon for space in grouping.spaces), object, len(grouping.spaces))
    areas = shapely.area(outlines)
    for storey, lower in on_storey.items():
        if upper := on_storey.get(storey + 1):
            pairs = shapely.STRtree(outlines[upper]).query(outlines[lower], predicate="intersects")
            below, above = np.array(lower)[pairs[0]], np.array(upper)[pairs[1]]
            shared = shapely.area(shapely.intersection(outlines[below], outlines[above]))
            enough = shared >= _STACKED * np.minimum(areas[below], areas[above])
            yield from map(Clue, below[enough].tolist(), above[enough].tolist(), shared[enough].tolist())


def _stairwells(grouping: Grouping) -> Iterator[Clue]:
    """Each stair, and the halls round its well on the storeys above and below."""
    halls = [room for room in grouping.roles if grouping.uses[room] == "hall"]
    tree = shapely.STRtree([grouping.spaces[hall].polygon for hall in halls])
    for stair in (room for room in grouping.roles if grouping.uses[room] == "stair"):
        if not grouping.group_of[stair].common:
            well = grouping.spaces[stair].polygon.buffer(_DOORSTEP, join_style="mitre")
            for hall in (halls[index] for index in tree.query(well, predicate="intersects")):
                if abs(grouping.spaces[hall].storey - grouping.spaces[stair].storey) == 1:
                    yield Clue(stair, hall, (well & grouping.spaces[hall].polygon).area)
