"""The rules that a brief can set on sizes: of rooms, of the whole dwelling, and of the way through it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rfpa_catalog.evaluation.rules import Miss, Reads, Rule, clamped
from rfpa_catalog.evaluation.schedule import DWELLING, ENTRANCE, Assignment, RoomRef, Schedule, room_label
from rfpa_catalog.search.tree import Span

DECIMALS = 4  # of a size, as a catalog stores it


class Measure(NamedTuple):
    """Something that a brief can limit.

    Attributes:
        words: Its name in a sentence.
        plausible: The limits that a brief may give; `wanted` tells how to write one.
        needs: Its prerequisites.
    """

    words: str
    unit: str
    plausible: Span
    wanted: str
    reads: Reads = Reads.MEASURES
    needs: frozenset[str] = frozenset({"area"})


_AREA = " m²", Span(0, 10_000), "in square metres"
_LENGTH = " m", Span(0, 100), "in metres"
_WHOLE = "", Span(0, 1_000), "a whole number"
_RATIO = "", Span(1, 1_000), "the longer side over the shorter, so 1 or more"
MEASURES = {
    "area": Measure("area", *_AREA, Reads.SCHEDULE),
    "width": Measure("width", *_LENGTH, Reads.SCHEDULE),
    "proportion": Measure("proportion", *_RATIO, Reads.SCHEDULE, frozenset()),
    "total": Measure("total area", *_AREA),
    "gia": Measure("GIA", *_AREA),
    "bedspaces": Measure("bedspace count", *_WHOLE, needs=frozenset({"area", "bedrooms"})),
    "storeys": Measure("storey count", *_WHOLE, needs=frozenset()),
    "height": Measure("height", *_LENGTH),
    "door_width": Measure("door width", *_LENGTH, Reads.OUTLINES, frozenset({"area", "doors"})),
    "passage": Measure("narrowest passage", *_LENGTH, Reads.OUTLINES, frozenset({"area", "doors"})),
    "turning_circle": Measure("turning circle", *_LENGTH, Reads.OUTLINES),
}


@dataclass(frozen=True)
class Limit(Rule):
    """A measure of one subject is within limits."""

    subjects: tuple[RoomRef]
    measure: str
    limits: Span
    step = 4

    @cached_property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        return MEASURES[self.measure].needs

    @property
    def reads(self) -> Reads:
        return max(super().reads, MEASURES[self.measure].reads)

    @property
    def title(self) -> str:
        return f"{self.subject} {MEASURES[self.measure].words}"

    def __str__(self) -> str:
        return f"{self.title} {self.limits.words(MEASURES[self.measure].unit, decimals=DECIMALS)}"

    def _miss(self, size: float, name: str, room: int | None = None, note: str = "") -> Miss:
        """The miss of a size that is out of its limits. `name` says whose it is."""
        words, unit, _, wanted_form, *_ = MEASURES[self.measure]
        wanted = clamped(self.limits, size)
        by = round(abs(wanted - size), DECIMALS)
        digits = 0 if wanted_form == _WHOLE[2] else 2 if by >= 0.01 else DECIMALS
        reason = (
            f"the {words} of {name} is {size:.{digits}f}{unit}, {by:.{digits}f}{unit} "
            f"{'under the least' if size < wanted else 'over the most'} of {wanted:g}{unit}{note}"
        )
        return Miss(self.measure, self.subject, room, reason, wanted, size, by)


@dataclass(frozen=True)
class Size(Limit):
    """A measure of each such room, if there are any, is within limits."""

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        size_of, (low, high) = _OF_ROOM[self.measure], self.limits
        for room in self.subjects[0].rooms(schedule, assigned):
            if (size := size_of(schedule, room)) is None:
                yield self.untold("height" if self.measure == "height" else "doorways", room)
            elif not low <= (size := round(size, DECIMALS)) <= high:
                yield self._miss(size, room_label(schedule.names, room), room)


@dataclass(frozen=True)
class Whole(Limit):
    """A measure of the dwelling, or the area of all its rooms of one kind, is within limits.

    A dwelling's height is that which a `share` of its floor has.
    """

    share: float = 1.0

    def __str__(self) -> str:
        return super().__str__() + f" over {self.share:.0%} of the floor" * (self.share < 1)

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        least, most = self._range(schedule)
        least, most, (low, high) = round(least, DECIMALS), round(most, DECIMALS), self.limits
        if most < low or least > high:
            yield self._miss(most if most < low else least, self._name, note=self._note)
        elif least < low or most > high:
            yield self.untold("height" if self.measure == "height" else "storage")

    @property
    def _name(self) -> str:
        if self.measure == "total":
            return f"its {self.subject}" + (self.subject != "storage") * " rooms"
        return f"{self.share:.0%} of the floor" if self.share < 1 else "the dwelling"

    @property
    def _note(self) -> str:
        return " (cupboards count only where they are drawn as rooms)" * (self.subject == "storage")

    def _range(self, schedule: Schedule) -> tuple[float, float]:
        """The least and the most that the measure may be, for all that the plan shows."""
        if self.measure == "total":
            return _total(schedule, self.subjects[0])
        if self.measure == "height":
            return _height(schedule, self.share, 0.0), _height(schedule, self.share, math.inf)
        value = OF_DWELLING[self.measure](schedule)
        return value, value


@dataclass(frozen=True)
class DoorWidth(Limit):
    """The widest way between each such room and each of its neighbours is within limits.

    The subject `entrance` is the widest front door, and `dwelling` is that and every door between rooms.
    """

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        assert schedule.plan
        (ref,), names = self.subjects, schedule.names
        rooms = range(len(names)) if ref.type == DWELLING else ref.rooms(schedule, assigned)
        ways: list[tuple[tuple[int, ...], float, str]] = [
            ((a, b), width, f"{room_label(names, a)} to {room_label(names, b)}")
            for a, b, kind, width in schedule.plan.links
            if kind in ("door", "open") and (a in rooms or b in rooms)
        ]
        if ref.type in (DWELLING, ENTRANCE):
            doors = [each for each in schedule.plan.openings if each.kind == "entrance"]
            if doors:
                width, into = max((math.dist(each.start, each.end), each.rooms[:1]) for each in doors)
                ways.append((into, width, "the entrance"))
            else:
                yield self.untold("entrance")
        for door, width, name in ways:
            room = next((each for each in door if each in rooms and ref.type != DWELLING), door[-1])
            if not width:
                yield self.untold("doorways", room)
            elif not self.limits.low <= (width := round(width, 3)) <= self.limits.high:
                yield self._miss(width, name, room)._replace(door=door)


def _proportion(schedule: Schedule, room: int) -> float:
    width, depth = schedule.sizes[room]
    return depth / max(width, 10**-DECIMALS)


def _turning_circle(schedule: Schedule, room: int) -> float:
    from rfpa_catalog.geometry.clearance import widest_circle  # loads shapely

    assert schedule.plan
    return widest_circle(schedule.plan.rooms[room].polygon)


def _passage(schedule: Schedule, room: int) -> float | None:
    """The width of the tightest place on the way between a room's doors; None if one is not placed.

    Nobody passes through a cupboard's door.
    """
    from rfpa_catalog.geometry.clearance import widest_circle  # loads shapely

    assert schedule.plan
    cupboards = set(RoomRef("storage").rooms(schedule, {})) - {room}
    ways = (each for each in schedule.plan.openings if each.kind != "window" and room in each.rooms)
    by_width = sorted(ways, key=lambda each: math.dist(each.start, each.end))
    widest = {tuple(sorted(each.rooms)): each for each in by_width if cupboards.isdisjoint(each.rooms)}
    for a, b, kind, _ in schedule.plan.links:
        if kind in ("door", "open") and room in (a, b) and not ({a, b} & cupboards or (a, b) in widest):
            return None
    return widest_circle(schedule.plan.rooms[room].polygon, [*widest.values()])


def _indoors(schedule: Schedule) -> list[int]:
    return [room for room, outdoors in enumerate(schedule.outdoors) if not outdoors]


def _total(schedule: Schedule, ref: RoomRef) -> tuple[float, float]:
    """The least and the most m² that the rooms of a kind may have between them.

    A fitted wardrobe that is not drawn as a room may hold any amount of storage.
    """
    measures, rooms = schedule.measures, ref.rooms(schedule, {})
    if ref.type != "storage":
        area = sum(schedule.areas[room] for room in rooms)
        return area, area
    perhaps = [room for room in _indoors(schedule) if measures.perhaps_storage[room]]
    sure = sum(measures.stored.get(room, schedule.areas[room]) for room in rooms if room not in perhaps)
    if any(fitted and room not in rooms for room, fitted in enumerate(measures.fitted)):
        return sure, math.inf
    return sure, sure + sum(schedule.areas[room] for room in perhaps)


def _height(schedule: Schedule, share: float, unknown: float) -> float:
    """The height that a share of the indoor floor reaches, taking rooms that give none to be `unknown`."""
    heights = schedule.measures.heights
    rooms = sorted((heights[room] or unknown, schedule.areas[room]) for room in _indoors(schedule))
    lower = (1 - share) * sum(area for _, area in rooms) + 10**-DECIMALS  # the m² that may be lower
    for height, area in rooms:
        if (lower := lower - area) < 0:
            return height
    return unknown


_OF_ROOM: dict[str, Callable[[Schedule, int], float | None]] = {
    "area": lambda schedule, room: schedule.areas[room],
    "width": lambda schedule, room: schedule.clear_widths[room],
    "proportion": _proportion,
    "bedspaces": lambda schedule, room: schedule.measures.bedspaces[room] or 0,
    "height": lambda schedule, room: schedule.measures.heights[room],
    "passage": _passage,
    "turning_circle": _turning_circle,
}
OF_DWELLING: dict[str, Callable[[Schedule], float]] = {
    "area": lambda schedule: sum([schedule.areas[room] for room in _indoors(schedule)]),
    "gia": lambda schedule: schedule.measures.gia or 0.0,
    "bedspaces": lambda schedule: sum(filter(None, schedule.measures.bedspaces)),
    "storeys": lambda schedule: len({schedule.measures.storeys[room] for room in _indoors(schedule)}),
}
