"""One dwelling: its rooms, the links between them, its openings and its north.

Lengths are metres, x runs right and y up. Angles are degrees clockwise from +y.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

if TYPE_CHECKING:
    from networkx import Graph
    from py2neo import Subgraph
    from shapely import Polygon

ROOM_TYPES = (
    *("living", "bedroom", "bathroom", "kitchen", "balcony"),  # the paper's five, in its order
    *("dining", "study", "hall", "stair", "storage", "other"),
)
COMPASS = {"N": "north", "E": "east", "S": "south", "W": "west"}
COMPASS_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_SOUTH_FIRST = ("S", "SE", "SW", "N", "NE", "NW", "E", "W")  # of equal exposures, as in `Plan.facing`

_SERVICE = ("storage", "other")
SUBTYPES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("staff", "guest"), ("bedroom", "other")),
    **dict.fromkeys(("wc", "shower", "bath"), ("bathroom",)),
    **dict.fromkeys(("scullery", "kitchenette"), ("kitchen",)),
    **dict.fromkeys(("roof_terrace", "loggia", "veranda", "patio", "terrace"), ("balcony",)),
    "winter_garden": ("balcony", "other"),
    "juliet": ("other",),
    **dict.fromkeys(("garage", "porch"), ("other", "hall")),
    "mudroom": ("hall",),
    **dict.fromkeys(("plant", "utility", "linen", "pantry", "wardrobe", "cellar"), _SERVICE),
    **dict.fromkeys(("prayer", "gym", "sauna", "playroom", "cinema", "workshop", "conservatory"), ("other",)),
}
"""Each subtype, with the types of room that may have it. Of several in one name, the first wins."""
OUTSIDE_AREA = ("garage", "porch", "juliet")  # the subtypes that are no part of a dwelling's area

# England's nationally described space standard: the least m², and the least clear width in metres
SINGLE_BEDROOM = (7.5, 2.15)
DOUBLE_BEDROOM = (11.5, 2.55)
MAIN_DOUBLE_WIDTH = 2.75  # of at least one double in a home

LinkKind = Literal["wall", "door", "open", "stair"]
OpeningKind = Literal["door", "opening", "entrance", "window"]
NorthSource = Literal["file", "user", "convention", "unknown"]
TypedBy = Literal["source", "name", "contents", "generic", "unknown", "user"]
Point = tuple[float, float]


class Room(NamedTuple):
    """A room of a dwelling.

    Attributes:
        name: As the source writes it.
        type: One of `ROOM_TYPES`.
        typed_by: `source` where the format fixes the type, `name` where the name says it, `contents` where
            what is in the room does, `generic` for a room called only "room", `unknown` for a name that
            nobody recognises, `user` for a correction.
        width: The shorter side of the smallest rectangle round the room; `depth` is the longer.
        outlook: A (bearing, length) for each way that the room looks out. Bearings are clockwise from +y,
            so they hold whatever north is; `Plan.facing` turns them into compass directions.
        source_id: The source's own key, such as an IFC GlobalId.
        declared_area: The m² that the source states, beside the measured `area`.
        subtype: One of `SUBTYPES`, where its names or fittings tell. It is derived from the other fields.
        height: Its clear height in metres, where the source gives one.
        fittings: Those in it that bear on a subtype: `bath`, `shower`, `wc`, `washer`, `wardrobe`, `car`.
        other_name: What else the source calls it, such as its class or layer, where that tells a subtype.
    """

    name: str
    type: str
    polygon: Polygon
    storey: int = 0
    typed_by: TypedBy = "source"
    width: float = 0.0
    depth: float = 0.0
    outlook: tuple[tuple[float, float], ...] = ()
    source_id: str | None = None
    declared_area: float | None = None
    subtype: str | None = None
    height: float | None = None
    fittings: tuple[str, ...] = ()
    other_name: str | None = None

    @property
    def area(self) -> float:
        """The measured area in m²."""
        return float(self.polygon.area)

    @property
    def clear_width(self) -> float:
        """The side, in metres, of the largest square that can sweep over three quarters of it."""
        from rfpa_catalog.geometry.sizes import clear_width

        return clear_width(self.polygon)

    @property
    def indoors(self) -> bool:
        """Whether it counts towards the dwelling's area: a balcony, a garage or a porch does not."""
        return self.type != "balcony" and self.subtype not in OUTSIDE_AREA

    @property
    def inferred(self) -> bool:
        """Whether it is typed by what is in it, or is the living room only as the largest "room"."""
        return self.typed_by == "contents" or (self.typed_by == "generic" and self.type == "living")


class Link(NamedTuple):
    """The one link between rooms `a` < `b`: a WALL of some length, or a DOOR of some width."""

    a: int
    b: int
    kind: LinkKind
    length: float = 0.0

    @property
    def weight(self) -> int:
        """The paper's cost: 1 for a wall, 2 where one can walk through."""
        return 1 if self.kind == "wall" else 2


class Opening(NamedTuple):
    """A door, wall-less opening, entrance or window: a stretch of the wall's centre line.

    Attributes:
        rooms: The two rooms that it joins, or the one room that it opens from.
        thickness: The distance across it, from room to room.
    """

    kind: OpeningKind
    start: Point
    end: Point
    rooms: tuple[int, ...]
    thickness: float = 0.0
    storey: int = 0


class Sizes(NamedTuple):
    """Each room's area, clear width and bedspaces, in the order of `Plan.rooms`; and the plan's GIA."""

    areas: list[float]
    clear_widths: list[float]
    bedspaces: list[int | None]
    gia: float


@dataclass(frozen=True, repr=False)
class Plan:
    """A dwelling. It never changes; `dataclasses.replace` makes a corrected copy.

    >>> from shapely import box
    >>> living = Room("Lounge", "living", box(0, 0, 4, 5), outlook=((180.0, 4.0),))
    >>> plan = Plan((living, Room("Terrace", "balcony", box(0, -2, 4, 0))), north=90)
    >>> plan.area, plan.count("balcony"), plan.facing(living)
    (20.0, 1, ['E'])
    >>> plan.gia, living.clear_width, plan.bedspaces, plan.wcs
    (20.0, 4.0, 0, 0)

    Attributes:
        north: Where `north_source` is `unknown` this is 0, so that up stands in for north.
        doors_known: False for a plan drawn with no doors, whose links are all walls.
        windows_known: False where the source draws no windows.
        scaled: False where the scale is nominal, as in a generator's picture. Sizes are then never shown.
        dwelling: The source's own name for it (a zone, a flat number), if it has one.
        doubts: The reasons for review that arose in reading it. `building.review` adds those of its names.
        reviewed: Reasons for review that a user has looked at and accepted.
        plan_id: `project/name` once stored; for a plan read from a file, the name alone.
    """

    rooms: tuple[Room, ...]
    links: tuple[Link, ...] = ()
    openings: tuple[Opening, ...] = ()
    north: float = 0.0
    north_source: NorthSource = "convention"
    doors_known: bool = True
    windows_known: bool = False
    scaled: bool = True
    dwelling: str | None = None
    doubts: tuple[str, ...] = ()
    reviewed: tuple[str, ...] = ()
    plan_id: str = ""

    @property
    def area(self) -> float | None:
        """The m² of all rooms but balconies, garages and porches; None where the scale is nominal."""
        return sum(room.area for room in self.rooms if room.indoors) if self.scaled else None

    @cached_property
    def sizes(self) -> Sizes | None:
        """All that is measured from the rooms' outlines, at once; None where the scale is nominal."""
        from rfpa_catalog.geometry.sizes import sizes_of

        return sizes_of(self) if self.scaled else None

    @property
    def gia(self) -> float | None:
        """The gross internal area: `area` with partitions, stairs and shafts. None if there is no scale."""
        return self.sizes.gia if self.sizes else None

    @property
    def bedspaces(self) -> int | None:
        """How many its bedrooms sleep, by England's space standard; None where the scale is nominal."""
        return sum(filter(None, self.sizes.bedspaces)) if self.sizes else None

    def bedspaces_in(self, room: Room) -> int | None:
        """2 for a double bedroom, 1 for a single and 0 for less; None for another room, or with no scale."""
        return self.sizes.bedspaces[self.rooms.index(room)] if self.sizes else None

    @property
    def wcs(self) -> int:
        """How many of its bathrooms are known to have no bath or shower."""
        return [room.subtype for room in self.rooms].count("wc")

    @property
    def storeys(self) -> tuple[int, ...]:
        """The storeys that it has rooms on, lowest first."""
        return tuple(sorted({room.storey for room in self.rooms}))

    def count(self, room_type: str) -> int:
        """How many rooms it has of one type."""
        return sum(room.type == room_type for room in self.rooms)

    def facing(self, room: Room) -> list[str] | None:
        """The directions in which a room looks out, longest exposure first; None where north is unknown."""
        if self.north_source == "unknown":
            return None
        exposure: dict[str, float] = {}
        for bearing, length in room.outlook:
            turn = round(bearing - self.north, 6) % 360  # a diagonal goes to N or S, as for quadrants
            side = "E" if 45 < turn < 135 else "S" if 135 <= turn <= 225 else "W" if 225 < turn < 315 else "N"
            exposure[side] = exposure.get(side, 0.0) + length
        return sorted(exposure, key=lambda side: (-round(exposure[side], 6), "SNEW".index(side)))

    def facing_point(self, room: Room) -> str | None:
        """Which of `COMPASS_POINTS` a room's longest exposure faces; None where that is unknown."""
        if self.north_source == "unknown" or not room.outlook:
            return None
        exposure: dict[str, float] = {}
        for bearing, length in room.outlook:
            point = COMPASS_POINTS[int((bearing - self.north + 22.500001) // 45) % 8]
            exposure[point] = exposure.get(point, 0.0) + length
        if len(exposure) == 1:
            return point
        longest = max(exposure.values()) - 1e-6
        return next(point for point in _SOUTH_FIRST if exposure.get(point, -1.0) >= longest)

    def to_networkx(self) -> Graph[int]:
        """The room graph: a node a room, numbered as `rooms`, and an edge a link with its `weight`."""
        import networkx as nx

        graph: Graph[int] = nx.Graph(plan_id=self.plan_id, north=self.north)
        for index, room in enumerate(self.rooms):
            area = room.area if self.scaled else None
            graph.add_node(
                index, name=room.name, type=room.type, area=area, storey=room.storey, polygon=room.polygon
            )
        for link in self.links:
            graph.add_edge(link.a, link.b, kind=link.kind, weight=link.weight)
        return graph

    def to_py2neo(self) -> Subgraph:
        """The Plan and Room nodes with their relationships, for py2neo's `Graph.create`."""
        from rfpa_catalog.store.subgraph import subgraph

        return subgraph(self)

    def _repr_svg_(self) -> str:
        from rfpa_catalog.drawing import draw

        return draw(self)

    def __repr__(self) -> str:
        return f"<Plan {self.plan_id or self.dwelling or 'unnamed'}: {len(self.rooms)} rooms>"


def count_bedspaces(
    types: Sequence[str], areas: Sequence[float], widths: Sequence[float]
) -> list[int | None]:
    """2 for a double bedroom, 1 for a single, 0 for a smaller one, and None for any other room.

    A home's first double must be wider than the rest, so where none is, they are all singles.
    """
    sleeps: list[int | None] = [None] * len(types)
    has_main_double = False
    for index, room_type in enumerate(types):
        if room_type == "bedroom":
            area, width = round(areas[index], 4), widths[index]
            double = area >= DOUBLE_BEDROOM[0] and width >= DOUBLE_BEDROOM[1]
            sleeps[index] = 2 if double else int(area >= SINGLE_BEDROOM[0] and width >= SINGLE_BEDROOM[1])
            has_main_double |= double and width >= MAIN_DOUBLE_WIDTH
    return sleeps if has_main_double else [each and 1 for each in sleeps]
