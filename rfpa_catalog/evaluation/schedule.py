"""A plan as a brief sees it: a schedule of its rooms, and the brief's names for them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from rfpa_catalog.plan import SUBTYPES, Plan, Room, count_bedspaces

DWELLING = "dwelling"
ENTRANCE = "entrance"
_DEEPEST_WARDROBE = 0.9  # m: a deeper one is walked into, and is a room


class Measures(NamedTuple):
    """What only some briefs ask of a plan. Each sequence has an item for each room; a size may be None."""

    subtypes: Sequence[str | None]
    bedspaces: Sequence[int | None]
    heights: Sequence[float | None]
    storeys: Sequence[int]
    perhaps_storage: Sequence[bool]  # as a room is whose name nobody recognises
    fitted: Sequence[bool]  # whether a wardrobe is drawn in it as furniture
    gia: float | None
    stored: Mapping[int, float] = {}  # the m² that count as storage, of a room that counts only in part


class ClearWidths(dict[int, float]):
    """The clear widths of some rooms by their index, each measured when it is first asked for."""

    def __init__(self, rooms: Sequence[Room], areas: Sequence[float]) -> None:
        self._rooms, self._areas = rooms, areas

    def __missing__(self, index: int) -> float:
        room = self._rooms[index]
        rectangular = abs(room.width * room.depth - self._areas[index]) < 1e-9
        return self.setdefault(index, room.width if rectangular else room.clear_width)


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
    clear_widths: Sequence[float] | ClearWidths = ()
    measures: Measures = Measures((), (), (), (), (), (), None)
    plan: Plan | None = None  # for the rules that look at outlines and doorways

    def perhaps(self, kind: str) -> list[int]:
        """The bathrooms that may be a `bath` or a `shower`, for all that the plan shows.

        An "En-suite" with no fittings may be either. A "Bathroom" is not taken for a shower room.
        """
        if kind not in ("bath", "shower"):
            return []
        rooms = enumerate(zip(self.types, self.measures.subtypes, self.names, strict=True))
        return [
            room
            for room, (room_type, subtype, name) in rooms
            if room_type == "bathroom" and not subtype and (kind == "bath" or "bath" not in name.lower())
        ]


class RoomRef(NamedTuple):
    """A brief's name for rooms: every room of a type or subtype (`bedroom`), or one of them (`bedroom 1`)."""

    type: str
    number: int = 0

    def __str__(self) -> str:
        return f"{self.type} {self.number}" if self.number else self.type

    @property
    def noun(self) -> str:
        """Its name in a sentence: `bedroom`, `living room`."""
        adjectives = ("living", "dining", "storage", "other", "shower", "utility", "plant", "guest", "staff")
        return f"{self} room" if str(self) in adjectives else str(self)

    def rooms(self, schedule: Schedule, assigned: Assignment) -> list[int]:
        """The indexes of the plan's rooms that it names."""
        if self.number:
            return [assigned[self]] if self in assigned else []
        kinds = schedule.measures.subtypes if self.type in SUBTYPES else schedule.types
        return [room for room, kind in enumerate(kinds) if kind == self.type]


Assignment: TypeAlias = Mapping[RoomRef, int]  # the room that each numbered one is taken to be


class Measuring(NamedTuple):
    """How a brief counts storage.

    Attributes:
        wardrobes: If given, a built-in wardrobe adds to its bedroom's area, and is storage only past so many
            m²: the first in a single bedroom, the second in a double.
        perhaps_storage: The subtypes that may or may not count as storage.
    """

    wardrobes: tuple[float, float] | None = None
    perhaps_storage: tuple[str, ...] = ()

    def applied(self, schedule: Schedule) -> Schedule:
        """The schedule, measured this way."""
        if self == Measuring() or "area" in schedule.lacks:
            return schedule
        measures = schedule.measures
        perhaps = [
            unknown or subtype in self.perhaps_storage
            for unknown, subtype in zip(measures.perhaps_storage, measures.subtypes, strict=True)
        ]
        measures = measures._replace(perhaps_storage=perhaps)
        if self.wardrobes and (bedrooms := _built_in_wardrobes(schedule)):
            areas = list(schedule.areas)
            for wardrobe, bedroom in bedrooms.items():
                areas[bedroom] += areas[wardrobe]
                areas[wardrobe] = 0.0
            widths = [schedule.clear_widths[room] for room in range(len(areas))]
            sleeps = count_bedspaces(schedule.types, areas, widths)
            kept = {bedroom: self.wardrobes[sleeps[bedroom] == 2] for bedroom in bedrooms.values()}
            stored = {}
            for wardrobe, bedroom in bedrooms.items():
                stored[wardrobe] = max(schedule.areas[wardrobe] - kept[bedroom], 0.0)
                kept[bedroom] = max(kept[bedroom] - schedule.areas[wardrobe], 0.0)
            schedule = schedule._replace(areas=areas)
            measures = measures._replace(bedspaces=sleeps, stored=stored)
        return schedule._replace(measures=measures)


def with_measures(schedule: Schedule, plan: Plan) -> Schedule:
    """The schedule with the plan, and with the measures and subtypes that its outlines and names give."""
    from rfpa_catalog.reading.subtypes import with_subtypes  # the vocabulary is slow to load

    plan = with_subtypes(plan)
    rooms, sizes = plan.rooms, plan.sizes
    measures = Measures(
        subtypes=[room.subtype for room in rooms],
        bedspaces=sizes.bedspaces if sizes else [None] * len(rooms),
        heights=[room.height for room in rooms],
        storeys=[room.storey for room in rooms],
        perhaps_storage=[room.typed_by == "unknown" for room in rooms],
        fitted=["wardrobe" in room.fittings for room in rooms],
        gia=plan.gia,
    )
    types, outdoors = [room.type for room in rooms], [not room.indoors for room in rooms]
    widths = sizes.clear_widths if sizes else ()
    return schedule._replace(
        types=types, outdoors=outdoors, clear_widths=widths, measures=measures, plan=plan
    )


def room_label(names: Sequence[str], room: int) -> str:
    """A room's name in a message, with its number in `rfpa show` if another room has the same name."""
    return names[room] if names.count(names[room]) == 1 else f"{names[room]} #{room + 1}"


def _built_in_wardrobes(schedule: Schedule) -> dict[int, int]:
    """Each shallow wardrobe that opens only into a bedroom, with that bedroom."""
    bedrooms = {}
    for room in RoomRef("wardrobe").rooms(schedule, {}):
        beyond = [a + b - room for a, b in schedule.doors if room in (a, b)]
        shallow = schedule.clear_widths[room] <= _DEEPEST_WARDROBE
        if shallow and [schedule.types[each] for each in beyond] == ["bedroom"]:
            bedrooms[room] = beyond[0]
    return bedrooms
