"""A building's rooms, joined step by step into room groups, some of which end as dwellings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rfpa_catalog.layout import Layout
from rfpa_catalog.plan import Link, Opening
from rfpa_catalog.reading.names import HABITABLE_AREA, has_kitchen
from rfpa_catalog.reading.profile import NOT_ROOMS
from rfpa_catalog.reading.room_types import is_pantry, is_studio
from rfpa_catalog.reasons import Reason
from rfpa_catalog.text import first_few

MAIN_ROOMS = ("living", "bedroom", "room")
LIVED_IN = (*MAIN_ROOMS, "kitchen", "dining")
PASSAGES = ("hall", "stair")
_LIVING_ROOMS_A_KITCHEN = 3  # with more than this, a source is taken not to name its kitchens
_STEPS_TO_KITCHEN = 2  # doors from a pantry to its kitchen
_LIVING_ROOMS = 5  # a villa with one kitchen may have this many


@dataclass(eq=False)
class RoomGroup:
    """Rooms that are known to belong together.

    Attributes:
        roles: How many rooms it has of each role; see `Grouping`.
        neighbours: The groups that one can walk to from it, other than through a stated entrance, in order.
        common: It serves several dwellings, and belongs to none.
    """

    spaces: list[int]
    roles: Counter[str]
    neighbours: dict[RoomGroup, None] = field(default_factory=dict)
    doubts: list[Reason] = field(default_factory=list)
    common: bool = False
    name: str | None = None

    def has(self, *roles: str) -> bool:
        """Whether it has a room of any of these roles."""
        return not self.roles.keys().isdisjoint(roles)

    @property
    def lived_in(self) -> bool:
        """Whether it has a room that only a dwelling has, or several that nobody has named."""
        return self.has(*LIVED_IN) or (self.roles["unknown"] > 1 and len(self.spaces) > 2)

    @property
    def is_wing(self) -> bool:
        """Whether it has a hall, a bathroom and bedrooms but no kitchen, as a house's upper floor has."""
        rooms = self.has("hall") and self.has("bathroom") and self.has("bedroom", "room")
        return rooms and not self.has("cooking")

    @property
    def complete(self) -> bool:
        """Whether it has a kitchen, a bathroom and a room to live in. An unknown name may stand for one."""
        washes = self.has("bathroom") or (self.has("nameless", "unknown") and self.has(*MAIN_ROOMS))
        return self.has("cooking") and self.has(*MAIN_ROOMS, "dining", "unknown") and washes

    @property
    def like_dwelling(self) -> bool:
        """Whether it is complete, or would be if all its rooms were drawn and its kitchen were named."""
        if self.complete or (self.has("cooking") and self.has("bedroom", "room")):
            return True
        return self.has("living") and self.has("bathroom", "bedroom")


class Grouping:
    """Which group each room of a layout is in. At first each room is a group of its own.

    A room's role is its type, or `room` for one called only that, `unknown` for one large enough to be a
    bedroom whose name is not recognised, and `nameless` for a smaller one. A room to cook in is `cooking` as
    well. Balconies are in no group, since two dwellings can share one.

    Attributes:
        walkable, walls: For each space, its links that can be walked through, and those that cannot.
        entrances: The pairs of spaces with a door between them that the source calls an entrance.
        outer_doors: The doors with a space on one side only.
    """

    def __init__(
        self, layout: Layout, uses: Sequence[str | None], links: Sequence[Link], openings: Sequence[Opening]
    ) -> None:
        self.layout = layout
        self.spaces = layout.spaces
        self.uses = uses
        self.walkable: dict[int, dict[int, Link]] = defaultdict(dict)
        self.walls: dict[int, dict[int, Link]] = defaultdict(dict)
        for link in links:
            table = self.walls if link.kind == "wall" else self.walkable
            table[link.a][link.b] = table[link.b][link.a] = link
        if layout.traced:
            self.uses = uses = self._with_landings(uses)
        self.entrances = {tuple(sorted(each.rooms)) for each in openings if each.kind == "entrance"}
        self.outer_doors = [each for each in openings if each.kind != "window" and len(each.rooms) == 1]
        self.roles = {
            space: self._roles(space) for space, use in enumerate(uses) if use not in (*NOT_ROOMS, "balcony")
        }
        self._take_pantries_for_kitchens()
        self._assume_kitchens()
        self.group_of = {space: self.new_group([space]) for space in self.roles}
        for space, group in self.group_of.items():
            for other, link in self.walkable[space].items():
                if other in self.group_of and link[:2] not in self.entrances:
                    group.neighbours[self.group_of[other]] = None

    @property
    def groups(self) -> list[RoomGroup]:
        """The present groups, in the order of their first rooms."""
        return list(dict.fromkeys(self.group_of.values()))

    def count(self, role: str) -> int:
        """How many of the building's rooms have a role."""
        return sum(role in roles for roles in self.roles.values())

    def new_group(self, spaces: Iterable[int]) -> RoomGroup:
        """A group of these rooms. It is not entered in `group_of`."""
        spaces = list(spaces)
        return RoomGroup(spaces, Counter(role for space in spaces for role in self.roles[space]))

    def current(self, group: RoomGroup) -> RoomGroup:
        """The group that another has since been joined into."""
        return self.group_of[group.spaces[0]]

    def join(self, first: RoomGroup, *others: RoomGroup) -> RoomGroup:
        """Make one group of several. Moving the smaller into the larger keeps the cost near linear."""
        kept = self.current(first)
        for other in map(self.current, others):
            if other is kept:
                continue
            kept, gone = (kept, other) if len(kept.spaces) >= len(other.spaces) else (other, kept)
            kept.spaces += gone.spaces
            kept.roles.update(gone.roles)
            kept.doubts += gone.doubts
            self.group_of.update(dict.fromkeys(gone.spaces, kept))
            for neighbour in gone.neighbours:
                del neighbour.neighbours[gone]
                if neighbour is not kept:
                    neighbour.neighbours[kept] = kept.neighbours[neighbour] = None
        return kept

    def is_public(self, group: RoomGroup) -> bool:
        """Whether a lift, a space that is named as communal, or a stated entrance opens onto a group."""
        return any(
            self.uses[other] in ("lift", "shared") or link[:2] in self.entrances
            for space in group.spaces
            for other, link in self.walkable[space].items()
        )

    def is_off_common_space(self, group: RoomGroup) -> bool:
        """Whether a group is public, or has a door to a common group."""
        return any(other.common for other in group.neighbours) or self.is_public(group)

    def take_reachable(self, first: int, left: set[int]) -> list[int]:
        """`first`, and the spaces of `left` that one can walk to through them. They are taken out of it."""
        reached = [first]
        left.discard(first)
        for space in reached:
            more = left.intersection(self.walkable[space])
            reached += sorted(more)
            left -= more
        return reached

    def is_self_contained(self, group: RoomGroup) -> bool:
        """Whether a group has a living room, a bedroom, a bathroom, and a front door to the outside."""
        entered = (door.rooms[0] for door in self.outer_doors if self.group_of.get(door.rooms[0]) is group)
        rooms = all(group.has(role) for role in ("living", "bedroom", "bathroom"))
        return rooms and any(self.uses[room] in ("hall", "living") for room in entered)

    def on_one_storey(self, group: RoomGroup) -> bool:
        """Whether all of a group's rooms are on the same storey."""
        return len({self.spaces[space].storey for space in group.spaces}) == 1

    def names_in(self, group: RoomGroup) -> str:
        """The names of a group's first few rooms, for a message. Those that may be bedrooms come first."""
        spaces = sorted(group.spaces, key=lambda space: self.roles[space][0] not in (*MAIN_ROOMS, "unknown"))
        return first_few([self.spaces[space].name.strip() or "an unnamed room" for space in spaces], repr)

    def doubt(self, code: str, group: RoomGroup) -> Reason:
        """A reason that names a group's rooms, and points at the first that may be a bedroom."""
        space = self.spaces[min(group.spaces, key=lambda space: self.roles[space][0] not in MAIN_ROOMS)]
        point = space.polygon.point_on_surface()
        return Reason(code, rooms=self.names_in(group)).at(point.x, point.y, space.storey)

    def _roles(self, space: int) -> tuple[str, ...]:
        use, large = self.uses[space], self.spaces[space].polygon.area >= HABITABLE_AREA
        if use is None or (use == "room" and not large):
            return ("unknown" if large else "nameless",)
        names = self.spaces[space].name, *self.spaces[space].other_names
        if use == "kitchen" or (use in ("living", "dining") and any(map(has_kitchen, names))):
            return use, "cooking"
        return (use,)

    def _with_landings(self, uses: Sequence[str | None]) -> list[str | None]:
        """The uses, with `shared` for the passages among traced flats that are surely common.

        Those are a lift's lobby among three flats or more, and among two a large passage that leads nowhere.
        """
        kitchens = Counter(self.spaces[room].storey for room, use in enumerate(uses) if use == "kitchen")

        def is_landing(room: int) -> bool:
            space, ways = self.spaces[room], self.walkable[room]
            if any(uses[other] == "lift" for other in ways):
                return kitchens[space.storey] > 2
            dead_end = [link.kind for link in ways.values()] == ["door"] and not space.name.strip()
            return dead_end and kitchens[space.storey] > 1 and space.polygon.area >= HABITABLE_AREA

        return ["shared" if use in PASSAGES and is_landing(room) else use for room, use in enumerate(uses)]

    def _take_pantries_for_kitchens(self) -> None:
        """Let a "pantry" be the place to cook, as in the Gulf, if no kitchen is within a few rooms' walk.

        In a traced house with one kitchen, a pantry on another storey is only that.
        """
        storeys = {space.storey for space in self.spaces}
        if self.layout.traced and self.count("cooking") == 1 and len(storeys) > 1:
            pantries = sum(is_pantry(space.name) for space in self.spaces)
            if pantries <= len(storeys):
                return
        for space in self.roles:
            if self.uses[space] == "storage" and is_pantry(self.spaces[space].name):
                near = {space, *self.walls[space]} if not self.walkable[space] else {space}
                for _ in range(_STEPS_TO_KITCHEN):
                    near.update([other for room in near for other in self.walkable[room]])
                cooks = (room for room in near if "cooking" in self.roles.get(room, ()))
                if all(is_studio(self.spaces[room].name) for room in cooks):
                    self.roles[space] = "kitchen", "cooking"

    def _assume_kitchens(self) -> None:
        """Where a source names hardly any kitchens, take each living room to have one."""
        living = [space for space, roles in self.roles.items() if roles == ("living",)]
        kitchens = self.count("cooking")
        if _LIVING_ROOMS_A_KITCHEN * kitchens < len(living) and (
            kitchens != 1 or len(living) > _LIVING_ROOMS
        ):
            self.roles.update(dict.fromkeys(living, ("living", "cooking")))
