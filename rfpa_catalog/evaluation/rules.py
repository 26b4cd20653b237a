"""What a brief can require of a plan, and how a plan misses it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from rfpa_catalog.plan import COMPASS
from rfpa_catalog.search.conditions import Span

STEPS = {1: "program", 2: "graph", 3: "location", 4: "geometry"}
DWELLING = "dwelling"
SIDES = COMPASS | {"C": "centre"}
UNITS = {"area": " m²", "width": " m", "proportion": ""}
DECIMALS = 4  # of a size, as a catalog stores it


class Schedule(NamedTuple):
    """All that a brief asks of a plan. Each sequence has an item a room.

    Attributes:
        sizes: Each room's width and depth.
        doors: The pairs of rooms that one can walk between.
        lacks: What the plan does not know, of `bedrooms`, `doors`, `north` and `area`.
    """

    names: Sequence[str]
    types: Sequence[str]
    areas: Sequence[float]
    sizes: Sequence[Sequence[float]]
    quadrants: Sequence[str]
    doors: Sequence[Sequence[int]]
    lacks: frozenset[str]


class Which(NamedTuple):
    """Every room of a type or, with a number, one of them."""

    type: str
    number: int = 0

    def __str__(self) -> str:
        return f"{self.type} {self.number}" if self.number else self.type

    @property
    def noun(self) -> str:
        """What a sentence calls it."""
        return f"{self} room" if str(self) in ("living", "dining", "storage", "other") else str(self)

    def rooms(self, schedule: Schedule, chosen: Chosen) -> list[int]:
        """The rooms of a plan that it stands for."""
        if self.number:
            return [chosen[self]] if self in chosen else []
        return [room for room, room_type in enumerate(schedule.types) if room_type == self.type]


Chosen: TypeAlias = Mapping[Which, int]
"""The room that each numbered one is taken to be."""


class Miss(NamedTuple):
    """One way in which a plan falls short.

    Attributes:
        subject: The brief's name for what misses, such as `bedroom 1`.
        room: The plan's room, where it is one room that misses.
        by: How far `actual` is from `required`, where they are numbers.
    """

    measure: str
    subject: str
    room: int | None
    reason: str
    required: float | str | None = None
    actual: float | str | None = None
    by: float | None = None


@dataclass(frozen=True)
class Count:
    """So many rooms of a type."""

    type: str
    limits: Span
    step: ClassVar = 1
    subjects: ClassVar[tuple[Which, ...]] = ()

    @property
    def need(self) -> str | None:
        """What a plan must know to be held to it."""
        return "bedrooms" if self.type == "bedroom" else None

    def __str__(self) -> str:
        return f"{self.limits.words()} {self.type}"

    def misses(self, schedule: Schedule, chosen: Chosen) -> Iterator[Miss]:
        """How a plan misses it."""
        count = schedule.types.count(self.type)
        if (wanted := int(_nearest(self.limits, count))) != count:
            reason = f"its {self.type} count is {count}, not {self.limits.words()}"
            yield Miss("count", self.type, None, reason, wanted, count, abs(wanted - count))


@dataclass(frozen=True)
class Door:
    """Each room on either side has a door to some room on the other."""

    subjects: tuple[Which, Which]
    step: ClassVar = 2
    need: ClassVar = "doors"

    def __str__(self) -> str:
        return "{}–{} door".format(*self.subjects)

    def misses(self, schedule: Schedule, chosen: Chosen) -> Iterator[Miss]:
        """How a plan misses it. A door that is missing is told once, from the side that has more to tell."""
        sides = [which.rooms(schedule, chosen) for which in self.subjects]
        if not all(sides):
            yield _absent("door", self.subjects[sides.index([])])
            return
        reached = {room for door in self.doors(schedule, chosen) for room in door}
        shut = [[room for room in side if room not in reached] for side in sides]
        here = int(len(shut[1]) >= len(shut[0]))
        ours, theirs = self.subjects[here], self.subjects[1 - here]
        for room in shut[here]:
            other = label(schedule.names, sides[1 - here][0]) if theirs.number else f"any {theirs.noun}"
            reason = f"{label(schedule.names, room)} has no door to {other}"
            yield Miss("door", str(ours), room, reason, str(theirs))

    def doors(self, schedule: Schedule, chosen: Chosen) -> list[tuple[int, int]]:
        """The doors of a plan that it asks for."""
        ours, theirs = (which.rooms(schedule, chosen) for which in self.subjects)
        return [
            (a, b) for a, b in schedule.doors if (a in ours and b in theirs) or (b in ours and a in theirs)
        ]


@dataclass(frozen=True)
class NoOtherDoors:
    """The doors that are asked for are all that there are between rooms."""

    asked: tuple[Door, ...]
    step: ClassVar = 2
    need: ClassVar = "doors"

    @property
    def subjects(self) -> tuple[Which, ...]:
        """The rooms that it depends on."""
        return tuple(which for door in self.asked for which in door.subjects)

    def __str__(self) -> str:
        return "no other doors"

    def misses(self, schedule: Schedule, chosen: Chosen) -> Iterator[Miss]:
        """How a plan misses it."""
        asked = {door for rule in self.asked for door in rule.doors(schedule, chosen)}
        for a, b in schedule.doors:
            if (a, b) not in asked:
                ours, theirs = label(schedule.names, b), label(schedule.names, a)
                reason = f"{ours} has a door to {theirs}, which is not asked for"
                yield Miss("door", schedule.types[b], b, reason, actual=schedule.types[a])


@dataclass(frozen=True)
class Quadrant:
    """A room lies in one of some quadrants."""

    subjects: tuple[Which]
    sides: tuple[str, ...]
    step: ClassVar = 3
    need: ClassVar = "north"

    def __str__(self) -> str:
        return f"{self.subjects[0]} in the {self._wanted}"

    def misses(self, schedule: Schedule, chosen: Chosen) -> Iterator[Miss]:
        """How a plan misses it."""
        (which,) = self.subjects
        rooms = which.rooms(schedule, chosen)
        if not rooms:
            yield _absent("quadrant", which)
        for room in rooms:
            if (side := schedule.quadrants[room]) not in self.sides:
                reason = f"{label(schedule.names, room)} lies in the {SIDES[side]}, not the {self._wanted}"
                yield Miss("quadrant", str(which), room, reason, self._wanted, SIDES[side])

    @property
    def _wanted(self) -> str:
        return " or ".join(SIDES[side] for side in self.sides)


@dataclass(frozen=True)
class Size:
    """The area, width or proportion of whichever of these rooms a plan has, or the area of the dwelling."""

    subjects: tuple[Which]
    measure: str
    limits: Span
    step: ClassVar = 4

    @property
    def need(self) -> str | None:
        """What a plan must know to be held to it. A proportion needs no scale."""
        return None if self.measure == "proportion" else "area"

    def __str__(self) -> str:
        limits = self.limits.words(UNITS[self.measure], decimals=DECIMALS)
        return f"{self.subjects[0]} {self.measure} {limits}"

    def misses(self, schedule: Schedule, chosen: Chosen) -> Iterator[Miss]:
        """How a plan misses it."""
        (which,) = self.subjects
        for room in [None] if which.type == DWELLING else which.rooms(schedule, chosen):
            size = round(self._size(schedule, room), DECIMALS)
            if (wanted := _nearest(self.limits, size)) != size:
                by, unit = round(abs(wanted - size), DECIMALS), UNITS[self.measure]
                digits = 2 if by >= 0.01 else DECIMALS
                name = "the dwelling" if room is None else label(schedule.names, room)
                reason = (
                    f"the {self.measure} of {name} is {size:.{digits}f}{unit}, {by:.{digits}f}{unit} "
                    f"{'under the least' if size < wanted else 'over the most'} of {wanted:g}{unit}"
                )
                yield Miss(self.measure, str(which), room, reason, wanted, size, by)

    def _size(self, schedule: Schedule, room: int | None) -> float:
        if room is None:
            rooms = zip(schedule.areas, schedule.types, strict=True)
            return sum(area for area, room_type in rooms if room_type != "balcony")
        if self.measure == "area":
            return schedule.areas[room]
        width, depth = schedule.sizes[room]
        return width if self.measure == "width" else depth / max(width, 10**-DECIMALS)


Rule: TypeAlias = Count | Door | NoOtherDoors | Quadrant | Size


def label(names: Sequence[str], room: int) -> str:
    """A room's name, with the number that `rfpa show` gives it where another room has the same name."""
    return names[room] if names.count(names[room]) == 1 else f"{names[room]} #{room + 1}"


def _absent(measure: str, which: Which) -> Miss:
    return Miss(measure, str(which), None, f"it has no {which.noun}")


def _nearest(limits: Span, value: float) -> float:
    """The value itself where it is within the limits, and otherwise the limit that it passes."""
    return min(max(value, limits.low), limits.high)
