"""The rules that a brief can set, and how a plan is checked against them.

Each rule has the RFP-A `step` that it belongs to, the rooms that it names (`subjects`), the prerequisite that
a plan needs for it to be checked (`need`), and a method `misses` that yields each way a plan fails it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple, TypeAlias

from rfpa_catalog.plan import COMPASS
from rfpa_catalog.search.tree import Span

STEPS = {1: "program", 2: "graph", 3: "location", 4: "geometry"}
DWELLING = "dwelling"
SIDES = COMPASS | {"C": "centre"}
UNITS = {"area": " m²", "width": " m", "proportion": ""}
DECIMALS = 4  # of a size, as a catalog stores it

MOST_TRIES = 200_000  # choices of a room for a numbered one, such as `bedroom 1`, in one plan
UNMATCHED = "match"  # stands among a finding's `lacks` when those tries ran out
_STEP_WEIGHT = 1_000  # how many misses of the next step one miss outweighs


class Schedule(NamedTuple):
    """A plan's room schedule: all that rules look at. Each sequence but `doors` has an item for each room."""

    names: Sequence[str]
    types: Sequence[str]
    areas: Sequence[float]
    sizes: Sequence[Sequence[float]]  # width and depth
    quadrants: Sequence[str]
    doors: Sequence[Sequence[int]]  # the pairs of rooms that one can walk between
    lacks: frozenset[str]  # prerequisites, among `bedrooms`, `doors`, `north` and `area`
    outdoors: Sequence[bool]  # whether it is left out of the dwelling's area, as a balcony or a garage is


class RoomRef(NamedTuple):
    """A brief's name for rooms: every room of a type (`bedroom`), or one of them (`bedroom 1`)."""

    type: str
    number: int = 0

    def __str__(self) -> str:
        return f"{self.type} {self.number}" if self.number else self.type

    @property
    def noun(self) -> str:
        """Its name in a sentence: `bedroom`, `living room`."""
        return f"{self} room" if str(self) in ("living", "dining", "storage", "other") else str(self)

    def rooms(self, schedule: Schedule, assigned: Assignment) -> list[int]:
        """The indexes of the plan's rooms that it names."""
        if self.number:
            return [assigned[self]] if self in assigned else []
        return [room for room, room_type in enumerate(schedule.types) if room_type == self.type]


Assignment: TypeAlias = Mapping[RoomRef, int]  # the room that each numbered one is taken to be


class Miss(NamedTuple):
    """One way in which a plan fails a rule."""

    measure: str
    subject: str  # as the brief names it, such as `bedroom 1`
    room: int | None  # its index, if the miss is one room's
    reason: str
    required: float | str | None = None
    actual: float | str | None = None
    by: float | None = None  # how far `actual` is from `required`, if they are numbers


@dataclass(frozen=True)
class Count:
    """The plan has a certain number of rooms of a type."""

    type: str
    limits: Span
    step: ClassVar = 1
    subjects: ClassVar[tuple[RoomRef, ...]] = ()

    @property
    def need(self) -> str | None:
        return "bedrooms" if self.type == "bedroom" else None

    def __str__(self) -> str:
        return f"{self.limits.words()} {self.type}"

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        count = schedule.types.count(self.type)
        if (wanted := int(_clamped(self.limits, count))) != count:
            reason = f"its {self.type} count is {count}, not {self.limits.words()}"
            yield Miss("count", self.type, None, reason, wanted, count, abs(wanted - count))


@dataclass(frozen=True)
class Door:
    """Every room that one subject names has a door to some room of the other, and the other way round."""

    subjects: tuple[RoomRef, RoomRef]
    step: ClassVar = 2
    need: ClassVar = "doors"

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
class NoOtherDoors:
    """The plan has no door between rooms but those that the brief asks for."""

    asked: tuple[Door, ...]
    step: ClassVar = 2
    need: ClassVar = "doors"

    @property
    def subjects(self) -> tuple[RoomRef, ...]:
        return tuple(ref for door in self.asked for ref in door.subjects)

    def __str__(self) -> str:
        return "no other doors"

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        asked = {door for rule in self.asked for door in rule.doors(schedule, assigned)}
        for a, b in schedule.doors:
            if (a, b) not in asked:
                ours, theirs = room_label(schedule.names, b), room_label(schedule.names, a)
                reason = f"{ours} has a door to {theirs}, which is not asked for"
                yield Miss("door", schedule.types[b], b, reason, actual=schedule.types[a])


@dataclass(frozen=True)
class Quadrant:
    """The rooms lie in one of the given quadrants."""

    subjects: tuple[RoomRef]
    sides: tuple[str, ...]
    step: ClassVar = 3
    need: ClassVar = "north"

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


@dataclass(frozen=True)
class Size:
    """The area, width or proportion of any such rooms, or the dwelling's area, is within limits."""

    subjects: tuple[RoomRef]
    measure: str
    limits: Span
    step: ClassVar = 4

    @property
    def need(self) -> str | None:
        """A proportion can be checked without a scale."""
        return None if self.measure == "proportion" else "area"

    def __str__(self) -> str:
        limits = self.limits.words(UNITS[self.measure], decimals=DECIMALS)
        return f"{self.subjects[0]} {self.measure} {limits}"

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        (ref,) = self.subjects
        for room in [None] if ref.type == DWELLING else ref.rooms(schedule, assigned):
            size = round(self._size(schedule, room), DECIMALS)
            if (wanted := _clamped(self.limits, size)) != size:
                by, unit = round(abs(wanted - size), DECIMALS), UNITS[self.measure]
                digits = 2 if by >= 0.01 else DECIMALS
                name = "the dwelling" if room is None else room_label(schedule.names, room)
                reason = (
                    f"the {self.measure} of {name} is {size:.{digits}f}{unit}, {by:.{digits}f}{unit} "
                    f"{'under the least' if size < wanted else 'over the most'} of {wanted:g}{unit}"
                )
                yield Miss(self.measure, str(ref), room, reason, wanted, size, by)

    def _size(self, schedule: Schedule, room: int | None) -> float:
        if room is None:
            rooms = zip(schedule.areas, schedule.outdoors, strict=True)
            return sum(area for area, outdoors in rooms if not outdoors)
        if self.measure == "area":
            return schedule.areas[room]
        width, depth = schedule.sizes[room]
        return width if self.measure == "width" else depth / max(width, 10**-DECIMALS)


Rule: TypeAlias = Count | Door | NoOtherDoors | Quadrant | Size


class Finding(NamedTuple):
    """The rules that a plan misses, and the prerequisites that it lacks for the others to be checked."""

    misses: list[Miss]
    lacks: frozenset[str] = frozenset()


def apply_rules(schedule: Schedule, rules: Sequence[Rule], earlier: Sequence[Rule] = ()) -> Finding:
    """Check a plan against `rules`, taking `bedroom 1` to be whichever bedroom gives the fewest misses.

    That choice must also keep to the `earlier` rules, which the plan has already met.
    """
    lacks = schedule.lacks.intersection([rule.need for rule in rules])
    checkable = [rule for rule in rules if rule.need not in lacks]
    assigned: Assignment | None = {}
    if any(ref.number for rule in checkable for ref in rule.subjects):
        kept = [rule for rule in earlier if rule.need not in schedule.lacks]
        assigned = _AssignmentSearch(schedule, [*kept, *checkable]).best()
    if assigned is None:
        return Finding([], lacks | {UNMATCHED})
    misses = dict.fromkeys(miss for rule in checkable for miss in rule.misses(schedule, assigned))
    return Finding(list(misses), lacks)


class _AssignmentSearch:
    """Branch and bound for the best assignment. A rule is costed once its last numbered room is assigned."""

    def __init__(self, schedule: Schedule, rules: Sequence[Rule]) -> None:
        self._schedule = schedule
        steps = list(dict.fromkeys(rule.step for rule in reversed(rules)))
        self._weights = {step: _STEP_WEIGHT**rank for rank, step in enumerate(steps)}
        named = dict.fromkeys(ref for rule in rules for ref in rule.subjects)
        self._slots = [ref for ref in named if 0 < ref.number <= schedule.types.count(ref.type)]
        alone: list[list[Rule]] = [[] for _ in self._slots]
        self._joint: list[list[Rule]] = [[] for _ in self._slots]
        for rule in rules:
            if slots := [slot for slot, ref in enumerate(self._slots) if ref in rule.subjects]:
                (self._joint if slots[1:] else alone)[slots[-1]].append(rule)
        self._options = [
            sorted((self._cost(own, {ref: room}), room) for room in RoomRef(ref.type).rooms(schedule, {}))
            for ref, own in zip(self._slots, alone, strict=True)
        ]
        least = [options[0][0] for options in self._options]
        self._lower_bounds = [sum(least[slot:]) for slot in range(len(least) + 1)]
        self._tries = MOST_TRIES
        self._best_cost = math.inf
        self._best: Assignment = {}

    def best(self) -> Assignment | None:
        """The cheapest assignment; None if the tries ran out while one with no miss was still possible."""
        self._choose({}, 0.0)
        return None if self._tries <= 0 and self._best_cost > self._lower_bounds[0] == 0 else self._best

    def _choose(self, assigned: dict[RoomRef, int], cost: float) -> None:
        slot = len(assigned)
        if slot == len(self._slots):
            self._best_cost, self._best = cost, assigned
            return
        for own, room in self._options[slot]:
            self._tries -= 1
            bound = cost + own + self._lower_bounds[slot + 1]
            if self._tries <= 0 or bound >= self._best_cost * (1 - 1e-12):
                return
            if room not in assigned.values():
                more = {**assigned, self._slots[slot]: room}
                joint = self._cost(self._joint[slot], more)
                if bound + joint < self._best_cost:
                    self._choose(more, cost + own + joint)

    def _cost(self, rules: Sequence[Rule], assigned: Assignment) -> float:
        """A miss costs its step's weight, and a little more the further it is from the limit."""
        return sum(
            self._weights[rule.step] * (1 + (miss.by or 0) / _STEP_WEIGHT)
            for rule in rules
            for miss in rule.misses(self._schedule, assigned)
        )


def room_label(names: Sequence[str], room: int) -> str:
    """A room's name in a message, with its number in `rfpa show` if another room has the same name."""
    return names[room] if names.count(names[room]) == 1 else f"{names[room]} #{room + 1}"


def _absent(measure: str, ref: RoomRef) -> Miss:
    return Miss(measure, str(ref), None, f"it has no {ref.noun}")


def _clamped(limits: Span, value: float) -> float:
    """The value itself where it is within the limits, and otherwise the limit that it passes."""
    return min(max(value, limits.low), limits.high)
