"""The rules that a brief can set on a plan's counts, doors and quadrants, and what all rules share."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from rfpa_catalog.evaluation.schedule import Assignment, RoomRef, Schedule, room_label
from rfpa_catalog.plan import COMPASS, SUBTYPES
from rfpa_catalog.search.tree import Span

STEPS = {1: "program", 2: "graph", 3: "location", 4: "geometry"}
SIDES = COMPASS | {"C": "centre"}
_MAY_LIE_WITHIN = ("kitchen", "dining")  # another room, as in an open-plan flat

UNTOLD = {
    "bedrooms": "bedroom count needs review",
    "doors": "source draws no doors",
    "north": "north is unknown",
    "area": "source has no scale",
    "height": "source gives too few ceiling heights",
    "entrance": "source shows no entrance",
    "doorways": "source does not show where a door is, or how wide",
    "fittings": "source does not tell a bath from a shower",
    "storage": "storage depends on cupboards that are not drawn as rooms, or on rooms of uncertain use",
    "table": "kind of dwelling has no row in the brief's table",
    "match": "rooms are too many to match to those that the brief numbers",
}
"""What may keep a rule from being checked, as the end of "a plan whose …"."""


class Reads(IntEnum):
    """How much of a plan a rule looks at. Each costs more to fetch than the one before."""

    SCHEDULE = 0
    MEASURES = 1
    OUTLINES = 2


class Miss(NamedTuple):
    """One way in which a plan fails a rule or, with `lacks`, cannot tell."""

    measure: str
    subject: str  # as the brief names it, such as `bedroom 1`
    room: int | None  # its index, if the miss is one room's
    reason: str
    required: float | str | None = None
    actual: float | str | None = None
    by: float | None = None  # how far `actual` is from `required`, if they are numbers
    lacks: str | None = None  # a key of `UNTOLD`
    door: tuple[int, ...] = ()  # the rooms of the door that misses: two, or one for an entrance


class Rule(ABC):
    """One line of a brief.

    Attributes:
        step: The RFP-A step that it belongs to.
        subjects: The rooms that it names.
        needs: The prerequisites without which it cannot be checked.
        measure: What its misses are called.
    """

    step: int
    subjects: tuple[RoomRef, ...]
    needs: frozenset[str]
    measure: str

    @abstractmethod
    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        """Each way in which a plan that has the prerequisites fails it, or cannot tell."""

    @property
    def subject(self) -> str:
        """What it is about, as the brief names it."""
        return str(self.subjects[0])

    @property
    def title(self) -> str:
        """A few words to head its column."""
        return str(self)

    @property
    def reads(self) -> Reads:
        """How much of a plan it looks at."""
        return Reads(any(ref.type in SUBTYPES for ref in self.subjects))

    def untold(self, lacks: str, room: int | None = None) -> Miss:
        """The finding for a plan that cannot tell it."""
        owner = "" if lacks == "north" else "its "
        return Miss(self.measure, self.subject, room, owner + UNTOLD[lacks], lacks=lacks)


@dataclass(frozen=True)
class Count(Rule):
    """The plan has a certain number of rooms of a type or subtype."""

    type: str
    limits: Span
    step = 1
    subjects = ()
    measure = "count"

    @cached_property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        return frozenset({"bedrooms"} if self.type == "bedroom" else ())

    @property
    def subject(self) -> str:
        return self.type

    @property
    def title(self) -> str:
        return f"{self.type} count"

    @property
    def reads(self) -> Reads:
        return Reads(self.type in SUBTYPES)

    def __str__(self) -> str:
        return f"{self.limits.words()} {self.type}"

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        count, most = count_rooms(schedule, self.type)
        if most < self.limits.low or count > self.limits.high:
            wanted = int(clamped(self.limits, count))
            reason = f"its {self.type} count is {count}, not {self.limits.words()}"
            if count < wanted and self.type in _MAY_LIE_WITHIN:
                reason += " (one within another room is not counted)"
            yield Miss("count", self.type, None, reason, wanted, count, abs(wanted - count))
        elif count < self.limits.low or most > self.limits.high:
            yield self.untold("fittings")


@dataclass(frozen=True)
class Door(Rule):
    """Every room that one subject names has a door to some room of the other, and the other way round."""

    subjects: tuple[RoomRef, RoomRef]
    step = 2
    measure = "door"
    needs = frozenset({"doors"})

    def __str__(self) -> str:
        return "{}–{} door".format(*self.subjects)

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        """A missing door is reported from one side only: that with more rooms unconnected."""
        sides = [ref.rooms(schedule, assigned) for ref in self.subjects]
        if not all(sides):
            yield _absent("door", self.subjects[sides.index([])])
            return
        reached = {room for door in self.doors(schedule, assigned) for room in door}
        unconnected = [[room for room in side if room not in reached] for side in sides]
        here = int(len(unconnected[1]) >= len(unconnected[0]))
        ours, theirs = self.subjects[here], self.subjects[1 - here]
        for room in unconnected[here]:
            other = room_label(schedule.names, sides[1 - here][0]) if theirs.number else f"any {theirs.noun}"
            reason = f"{room_label(schedule.names, room)} has no door to {other}"
            yield Miss("door", str(ours), room, reason, str(theirs))

    def doors(self, schedule: Schedule, assigned: Assignment) -> list[tuple[int, int]]:
        """The plan's doors that join the two subjects."""
        ours, theirs = (ref.rooms(schedule, assigned) for ref in self.subjects)
        return [
            (a, b) for a, b in schedule.doors if (a in ours and b in theirs) or (b in ours and a in theirs)
        ]


@dataclass(frozen=True)
class NoOtherDoors(Rule):
    """The plan has no door between rooms but those that the brief asks for."""

    subjects: tuple[RoomRef, ...]
    asked: tuple[Door, ...]
    step = 2
    measure = "door"
    needs = frozenset({"doors"})

    def __str__(self) -> str:
        return "no other doors"

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        asked = {door for rule in self.asked for door in rule.doors(schedule, assigned)}
        for a, b in schedule.doors:
            if (a, b) not in asked:
                ours, theirs = room_label(schedule.names, b), room_label(schedule.names, a)
                reason = f"{ours} has a door to {theirs}, which is not asked for"
                yield Miss("door", schedule.types[b], b, reason, actual=schedule.types[a], door=(a, b))


@dataclass(frozen=True)
class Quadrant(Rule):
    """The rooms lie in one of the given quadrants."""

    subjects: tuple[RoomRef]
    sides: tuple[str, ...]
    step = 3
    measure = "quadrant"
    needs = frozenset({"north"})

    def __str__(self) -> str:
        return f"{self.subjects[0]} in the {self._wanted}"

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        (ref,) = self.subjects
        rooms = ref.rooms(schedule, assigned)
        if not rooms:
            yield _absent("quadrant", ref)
        for room in rooms:
            if (side := schedule.quadrants[room]) not in self.sides:
                reason = (
                    f"{room_label(schedule.names, room)} lies in the {SIDES[side]}, not the {self._wanted}"
                )
                yield Miss("quadrant", str(ref), room, reason, self._wanted, SIDES[side])

    @property
    def _wanted(self) -> str:
        return " or ".join(SIDES[side] for side in self.sides)


def count_rooms(schedule: Schedule, kind: str) -> tuple[int, int]:
    """How many rooms of a type or subtype a plan surely has, and how many it may have."""
    if kind not in SUBTYPES:
        count = schedule.types.count(kind)
        return count, count
    count = schedule.measures.subtypes.count(kind)
    return count, count + len(schedule.perhaps(kind))


def clamped(limits: Span, value: float) -> float:
    """The value itself where it is within the limits, and otherwise the limit that it passes."""
    return min(max(value, limits.low), limits.high)


def _absent(measure: str, ref: RoomRef) -> Miss:
    separate = "separate " * (ref.type in _MAY_LIE_WITHIN)
    return Miss(measure, str(ref), None, f"it has no {separate}{ref.noun}")
