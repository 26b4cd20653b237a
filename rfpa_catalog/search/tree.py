"""What a search asks, as a tree of plain values. Phrases and filters make one, and it becomes Cypher.

"2 bed with a balcony that does not face north" is two conditions:

    Count(Room("bedroom"), Span(2, 2))
    Count(Room("balcony", (Not(Faces(("N",))),)))

`Not`, `AllOf`, `AnyOf`, `Measure`, `Quarter` and `Faces` are said of a plan, or within a `Room` of that room.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
STEP = 1e-4  # sizes are stored to four decimals, so "over 12" begins at 12 + STEP


class Span(NamedTuple):
    """A range of counts or sizes, from `low` to `high`, both included."""

    low: float = 0
    high: float = math.inf

    def words(self, unit: str = "", *, decimals: int = 1) -> str:
        """The range in words: `2`, `at least 2`, `60 to 75 m²`."""
        low, high = f"{round(self.low, decimals):g}", f"{round(self.high, decimals):g}"
        if self.low == self.high:
            return f"{low}{unit}"
        if self.high == math.inf:
            return f"at least {low}{unit}"
        return f"{low} to {high}{unit}" if self.low else f"at most {high}{unit}"


SOME = Span(1)
NONE = Span(0, 0)


@dataclass(frozen=True)
class Room:
    """The rooms of one kind that pass every test.

    Attributes:
        kind: A room type, a subtype, or one of:

            - `room`: any but a balcony; `habitable`: a living room, bedroom, dining room or study
            - `full_bathroom`: a bathroom that is not known to be only a WC
            - `en_suite`: a bathroom that is entered only from one bedroom
            - `kitchen_diner`: a kitchen that holds a dining space or is open to one
            - `living_dining`: a living room, with any dining room that is open to it
            - `living_kitchen`: the same with the kitchen, which must be in it or open to it
            - `lift`, `common_stair`, `common_corridor`, `shaft`: a shared space, only in a `Linked`

            The area of a space of several rooms is their sum. A `kitchen` may lie within another room.
        largest: Only the plan's largest of that kind, chosen before the tests: the master bedroom.
    """

    kind: str
    tests: tuple["Condition", ...] = ()
    largest: bool = False


@dataclass(frozen=True)
class Count:
    """The plan has this many such rooms."""

    room: Room
    span: Span = SOME


@dataclass(frozen=True)
class Every:
    """The plan has such a room, and each of them passes the tests."""

    room: Room
    tests: tuple["Condition", ...]


@dataclass(frozen=True)
class Total:
    """The areas of such rooms add up to this many m². With no such room, that is 0."""

    room: Room
    span: Span


@dataclass(frozen=True)
class Measure:
    """A figure lies in a range. Lengths are metres and areas m².

    Of a plan: `area`, `gia`, `storeys`, `bedspaces`, `entrance_floor` (the ground floor is 0, and a basement
    -1), `aspects` (how many, 60° or more apart) and `flats_per_core`.

    Of a room: `area`, `clear_width`, `width` and `depth` (the shorter and the longer side of the rectangle
    round it), `height`, `bedspaces` and `windows`. A room that has a balcony door has a window.
    """

    name: str
    span: Span


@dataclass(frozen=True)
class Quarter:
    """The area is in the library's largest quarter, or its smallest: of plans, or of rooms of that kind.

    Where the search also counts bedrooms, a plan is compared only with those that have so many.
    """

    largest: bool


@dataclass(frozen=True)
class Faces:
    """A room's longest exposure, or any of a plan's aspects, is towards one of these `POINTS`.

    N, E, S and W each take in 45° to either side, as `facing` does. The four between them take in 22.5°.
    """

    points: tuple[str, ...]


@dataclass(frozen=True)
class Lies:
    """A room is in one of these quadrants: N, E, S or W."""

    sides: tuple[str, ...]


@dataclass(frozen=True)
class Linked:
    """A room is linked to another.

    Attributes:
        by: `door`: one can walk between them, and an en-suite may lie beyond a dressing room. `open`: no wall
            parts them, or the one holds the other. `wall`: they are side by side, with a door or without.
            `party_wall`: the other is a neighbour's room, or a shared space.
        count: How many such rooms it is linked to.
    """

    by: Literal["door", "open", "wall", "party_wall"]
    room: Room
    count: Span = SOME


@dataclass(frozen=True)
class Feature:
    """The plan matches the named query of this name, or is one of these:

    - `studio`: it has a living room and no bedroom
    - `house`, `top_floor`: its property `is_house` or `top_floor` is true
    - `through`, `corner`: it has two opposite aspects; two at about a right angle
    """

    name: str


@dataclass(frozen=True)
class Field:
    """A property of the plan, such as an own field, has this value, or is a number in this range.

    A range with no lower end begins at minus infinity.
    """

    key: str
    value: str | float | bool | Span


@dataclass(frozen=True)
class Between:
    """A property's text or ISO date lies in this range, both ends included. An empty end is open.

    The high end takes in all that begins with it, so "2021-06" takes in the whole of June.
    """

    key: str
    low: str = ""
    high: str = ""


@dataclass(frozen=True)
class Named:
    """The plan's project, file or own name is exactly this; or its category, as in `1-2-1-1-1/3`."""

    what: Literal["project", "file", "plan", "category"]
    name: str


@dataclass(frozen=True)
class Not:
    """The opposite. A plan that cannot tell matches neither."""

    condition: "Condition"


@dataclass(frozen=True)
class AllOf:
    """Each of these holds."""

    conditions: tuple["Condition", ...]


@dataclass(frozen=True)
class AnyOf:
    """At least one of these holds."""

    conditions: tuple["Condition", ...]


Condition: TypeAlias = (
    Count
    | Every
    | Total
    | Measure
    | Quarter
    | Faces
    | Lies
    | Linked
    | Feature
    | Field
    | Between
    | Named
    | Not
    | AllOf
    | AnyOf
)


class Order(NamedTuple):
    """How the plans are sorted: by `area`, `gia`, `bedrooms` or an own field."""

    by: str
    descending: bool = False


class Reading(NamedTuple):
    """How a phrase was understood.

    Attributes:
        conditions: All of these must hold.
        notes: The conventions that it was read by, each a clause: "the ground floor is 0".
        alternatives: Whole phrases for its other natural readings.
    """

    conditions: tuple[Condition, ...] = ()
    order: Order | None = None
    notes: tuple[str, ...] = ()
    alternatives: tuple[str, ...] = ()


class Names(NamedTuple):
    """What the catalog holds and the viewer may see, so that a phrase can name it.

    Attributes:
        plans: It is enough to give the files' and plans' names that occur in the phrase.
        fields: Each own field, with its text and truth values.
    """

    projects: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    plans: tuple[str, ...] = ()
    fields: tuple[tuple[str, tuple[str | bool, ...]], ...] = ()
