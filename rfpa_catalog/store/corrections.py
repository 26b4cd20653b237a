"""What people have put right in a plan. It is laid over each reading, and can be withdrawn again."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple, Self

from rfpa_catalog.plan import ROOM_TYPES, Plan, Room
from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import NO_PROFILE
from rfpa_catalog.reading.room_types import settle_types
from rfpa_catalog.reasons import Reason
from rfpa_catalog.store.properties import Properties


class Corrections(NamedTuple):
    """A person's north, and room types by room number.

    Attributes:
        north_disputed: A revision has since stated another north, so none holds until a person chooses.
        as_read: What the corrections cover up in the stored plan: under `north` the file's north and its
            source, and under a room's index its type and `typed_by`. Format 1 did not keep this.
    """

    north: float | None = None
    rooms: Mapping[str, str] = MappingProxyType({})
    north_disputed: bool = False
    as_read: Mapping[str, Any] = MappingProxyType({})

    @classmethod
    def read(cls, properties: Properties) -> Self:
        """The corrections among a stored plan's properties."""
        return cls(**json.loads(properties.get("rfpa_corrections") or "{}"))

    def __bool__(self) -> bool:
        return self.north is not None or bool(self.rooms)

    def with_types(self, types: Mapping[int, str | None]) -> Self:
        """The same with these types, by room number. None withdraws one."""
        rooms = {**self.rooms, **{str(number): kind for number, kind in types.items()}}
        return self._replace(rooms={number: kind for number, kind in rooms.items() if kind})

    def laid_over(
        self, plan: Plan, numbers: Sequence[int | None], *, north_lost: bool = False
    ) -> tuple[Plan, Properties]:
        """The corrected plan, and the property that stores the corrections with it.

        Args:
            plan: As it was read.
            numbers: Each room's number, or None for a new room.
            north_lost: The plan's north is itself a correction of format 1, and not the file's.
        """
        as_read: dict[str, Any] = {}
        if self.north is not None:
            as_read |= {} if north_lost else {"north": [plan.north, plan.north_source]}
            plan = replace(plan, north=self.north, north_source="user")
            if self.north_disputed:
                plan = replace(plan, north=0.0, north_source="unknown")
        types = [self.rooms.get(str(number)) for number in numbers]
        if any(types):
            rooms = settle_types(
                room._replace(type=room_type, typed_by="user") if room_type else room
                for room, room_type in zip(plan.rooms, types, strict=True)
            )
            for index, (read, room) in enumerate(zip(plan.rooms, rooms, strict=True)):
                if (read.type, read.typed_by) != (room.type, room.typed_by) and read.typed_by != "user":
                    as_read[str(index)] = [read.type, read.typed_by]
            plan = replace(plan, rooms=rooms)
        stored = {**self._asdict(), "rooms": dict(self.rooms), "as_read": as_read}
        return plan, {"rfpa_corrections": json.dumps(stored, sort_keys=True) if self else None}

    def in_place_of(
        self, earlier: Self, plan: Plan, numbers: Sequence[int], in_file: Plan | None = None
    ) -> tuple[Plan, Properties]:
        """As `laid_over`, for a stored plan that has the `earlier` corrections.

        Format 1 did not keep what a correction covers up. That is taken from `in_file`, the plan as its file
        gives it. Failing that, north is unknown and a room goes by its name, until the file is read again.
        """
        kept = {
            room.name for room, number in zip(plan.rooms, numbers, strict=True) if str(number) in self.rooms
        }
        doubts = [doubt for doubt in plan.doubts if _is_relevant(Reason.read(doubt), kept)]
        plan = replace(earlier.lifted_from(plan), doubts=tuple(doubts))
        north_lost = earlier.north is not None and "north" not in earlier.as_read
        if north_lost and (in_file or self.north is None):
            north, source = (in_file.north, in_file.north_source) if in_file else (0.0, "unknown")
            plan, north_lost = replace(plan, north=north, north_source=source), False
        rooms = [
            _as_in(in_file, room)
            if room.typed_by == "user"
            and str(number) in earlier.rooms
            and (in_file or str(number) not in self.rooms)
            else room
            for room, number in zip(plan.rooms, numbers, strict=True)
        ]
        if rooms != list(plan.rooms):
            plan = replace(plan, rooms=settle_types(rooms))
        return self.laid_over(plan, numbers, north_lost=north_lost)

    def lifted_from(self, plan: Plan) -> Plan:
        """A stored plan as it was read. What format 1 did not keep stays as it was corrected."""
        if "north" in self.as_read:
            north, north_source = self.as_read["north"]
            plan = replace(plan, north=north, north_source=north_source)
        rooms = [
            room._replace(type=read[0], typed_by=read[1]) if (read := self.as_read.get(str(index))) else room
            for index, room in enumerate(plan.rooms)
        ]
        return replace(plan, rooms=tuple(rooms))


def file_north(corrections: Iterable[Corrections]) -> float | None:
    """The north that was set for a whole file, given the corrections of all its plans that are not retired.

    Every plan must have one. Where some were then set apart, it is the one that more than half share.

    >>> file_north([Corrections(25), Corrections(25), Corrections(90)])
    25
    >>> print(file_north([Corrections(25), Corrections()]))
    None
    """
    norths = Counter(each.north for each in corrections)
    if not norths or None in norths:
        return None
    north, plans = norths.most_common(1)[0]
    return north if 2 * plans > norths.total() else None


def _is_relevant(doubt: Reason, corrected: Collection[str]) -> bool:
    """A doubt about a room's correction goes when that is withdrawn. `corrected` are the rooms' names."""
    return doubt.code != "renamed_after_correction" or doubt.values["other"] in corrected


def _as_in(in_file: Plan | None, room: Room) -> Room:
    """A room with the type that it has in its file or, failing that, by its name."""
    inside = room.polygon.point_on_surface()
    for read in in_file.rooms if in_file else ():
        if read.storey == room.storey and read.name == room.name and read.polygon.contains(inside):
            return room._replace(type=read.type, typed_by=read.typed_by)
    use = read_name(room.name, NO_PROFILE)
    if use in ROOM_TYPES:
        return room._replace(type=str(use), typed_by="name")
    return room._replace(type="other", typed_by="generic" if use == "room" else "unknown")
