"""A plan's spaces as a visitor meets them, so that two plans compare alike however their rooms are outlined.

One office draws "Living/kitchen" where another draws a living room and a kitchen with no wall between.
"""

import re
from collections import defaultdict
from typing import NamedTuple

import shapely

from rfpa_catalog.metrics.descriptions import plural
from rfpa_catalog.plan import Plan
from rfpa_catalog.reading.names import has_kitchen
from rfpa_catalog.search.room_conditions import WIDE_OPENING

DAY_ROOMS = ("living", "kitchen", "dining")  # a space that holds several is of the first's kind

_OWN_KINDS = ("garage", "porch")  # subtypes that are not counted among the rooms of their type
_NOUNS = {"wc": "WC", "utility": "utility room"} | {
    each: each for each in (*_OWN_KINDS, "terrace", "loggia", "pantry")
}
_ORDINALS = ("", "second ", "third ", "fourth ", "fifth ")


class Space(NamedTuple):
    """A room, or several that are open to each other.

    Attributes:
        kind: A room type, `garage` or `porch`. A stair is of the kind `hall`.
        rooms: Their indexes, the one that gives the kind first.
        area: In m².
    """

    kind: str
    rooms: tuple[int, ...]
    area: float


class Spaces:
    """The spaces of one plan, with their names in a sentence and the links between them.

    Attributes:
        of_kind: The spaces of each kind, largest first.
        doors, walls: The pairs of spaces with a way between, and those with only a wall.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.of_kind = defaultdict[str, list[Space]](list)
        for space in sorted(_spaces(plan), key=lambda each: -each.area):
            self.of_kind[space.kind].append(space)
        self.space_of = {
            room: space for spaces in self.of_kind.values() for space in spaces for room in space.rooms
        }
        self.doors: set[tuple[Space, Space]] = set()
        self.walls: set[tuple[Space, Space]] = set()
        for link in plan.links:
            one, other = self.space_of.get(link.a), self.space_of.get(link.b)
            if one and other and one != other:
                (self.walls if link.kind == "wall" else self.doors).update([(one, other), (other, one)])
        self.walls -= self.doors

    def count(self, kind: str) -> int:
        """How many spaces it has of a kind."""
        return len(self.of_kind.get(kind, ()))

    @property
    def kitchen(self) -> str | None:
        """`open` to a living or dining room, even across a hall, or `separate`; None if none is marked."""
        rooms = self.plan.rooms
        if any(room.type != "kitchen" and has_kitchen(room.name) for room in rooms):
            return "open"
        reached = {index for index, room in enumerate(rooms) if room.type == "kitchen"}
        for _ in range(2):
            ends = (link[:2] for link in self.plan.links if _is_wide_open(link.kind, link.length))
            reached = reached.union(*(pair for pair in ends if not reached.isdisjoint(pair)))
        if any(rooms[index].type in ("living", "dining") for index in reached):
            return "open"
        return "separate" if reached else None

    def name(self, space: Space) -> str:
        """By its kind ("the kitchen") if that is unique, else its name, else size ("the larger bedroom")."""
        room, alike = self.plan.rooms[space.rooms[0]], self.of_kind[space.kind]
        noun, name = plural(space.kind, 1), " ".join(room.name.split())
        if space.kind == "living" and len(space.rooms) > 1:
            noun = "living area"
        if len(alike) == 1 and not (space.kind == "other" and name):
            return f"the {_NOUNS.get(room.subtype or '', noun)}"
        names = [self.plan.rooms[other.rooms[0]].name.casefold() for other in alike]
        if name and names.count(room.name.casefold()) == 1:
            if not re.search(rf"room\b|\b{noun}\b", name, re.IGNORECASE):
                return f"“{name}”"
            numbered = re.search(r"\d| \w$", name)
            return name[0].lower() + name[1:] if numbered else f"the {name.lower()}"
        areas, own = [round(other.area, 1) for other in alike], round(space.area, 1)
        larger = sum(area > own for area in areas)
        if areas.count(own) > 1 or len(_ORDINALS) <= larger < len(alike) - 1:
            return f"one {noun}"
        ending = "er" if len(alike) == 2 else "est"
        size = f"small{ending}" if larger == len(alike) - 1 else f"{_ORDINALS[larger]}larg{ending}"
        return f"the {size} {noun}" if len(alike) > 1 else f"the {noun}"


def _spaces(plan: Plan) -> list[Space]:
    """Day rooms that are open to each other make one space, as do halls and stairs."""
    kinds = [
        room.subtype if room.subtype in _OWN_KINDS else "hall" if room.type == "stair" else room.type
        for room in plan.rooms
    ]
    group = {index: {index} for index, room in enumerate(plan.rooms) if room.subtype != "juliet"}
    for a, b, kind, length in plan.links:
        pair = {kinds[a], kinds[b]}
        day = pair <= set(DAY_ROOMS) and _is_wide_open(kind, length)
        if day or (pair == {"hall"} and kind in ("open", "stair")):
            group |= dict.fromkeys(joined := group[a] | group[b], joined)
    areas = shapely.area([room.polygon for room in plan.rooms]).tolist()
    rank = [DAY_ROOMS.index(kind) if kind in DAY_ROOMS else 0 for kind in kinds]
    ordered = (tuple(sorted(rooms, key=lambda i: (rank[i], -areas[i], i))) for rooms in group.values())
    return [Space(kinds[each[0]], each, sum(areas[i] for i in each)) for each in dict.fromkeys(ordered)]


def _is_wide_open(kind: str, length: float) -> bool:
    return kind == "open" and length >= WIDE_OPENING
