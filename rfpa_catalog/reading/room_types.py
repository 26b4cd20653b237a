"""Typing the rooms whose names are not enough: by their size, and by the rest of their dwelling."""

from __future__ import annotations

from collections.abc import Iterable
from functools import lru_cache

from rfpa_catalog.plan import Room
from rfpa_catalog.reading.names import has_kitchen, is_habitable, unnumbered
from rfpa_catalog.reading.words import without_sizes

JULIET_DEPTH = 0.6  # m: a shallower balcony is a ledge outside a window
NARROWEST_LIVING_ROOM = 2.4  # m
_ROOM_SHAPED = 0.7  # the share of the rectangle round it that a room fills, and a branching passage does not
_HALL_TO_BEDROOM = 0.8  # a hall that is lived in has at least this share of the largest bedroom's area


def settle_types(rooms: Iterable[Room]) -> tuple[Room, ...]:
    """Type the rooms whose names depend on the rest of their dwelling.

    Rooms called only "room" are bedrooms if they are habitable, except that the largest is the living room
    of a dwelling with none. A "studio" beside a living room is a study, as in Italian. As in South Asia and
    the Gulf, a large "hall" is the living room, and a "pantry" the kitchen, of a dwelling with no other.
    """
    settled = list(rooms)
    living = [i for i, room in enumerate(settled) if room.type == "living" and room.typed_by != "generic"]
    if len(living) > 1:
        studios = [index for index in living if _is_called(settled[index], "studio")]
        for index in studios if len(studios) < len(living) else ():
            settled[index] = settled[index]._replace(type="study")
    generic = [
        index for index, room in enumerate(settled) if room.typed_by == "generic" and room.type != "stair"
    ]
    if not living and generic and all(_plain(settled[index].name) == "room" for index in generic):
        slept_in = [room._replace(type="bedroom") if i in generic else room for i, room in enumerate(settled)]
        living = [] if (hall := _living_hall(slept_in)) is None else [hall]
    largest = None if living else max(generic, key=lambda index: round(settled[index].area, 6), default=None)
    for index in generic:
        room_type = "living" if index == largest else "bedroom"
        settled[index] = settled[index]._replace(type=room_type if is_habitable(settled[index]) else "other")
    types = {room.type for room in settled}
    if "living" not in types and (hall := _living_hall(settled)) is not None:
        settled[hall] = settled[hall]._replace(type="living")
    if "kitchen" not in types and (pantry := _kitchen_pantry(settled)) is not None:
        settled[pantry] = settled[pantry]._replace(type="kitchen")
    return tuple(settled)


def is_ledge(name: str, depth: float, *, doors_known: bool) -> bool:
    """Whether a balcony `depth` metres deep is a ledge outside a door. With no doors, its name says so."""
    return 0 < depth < JULIET_DEPTH and (doors_known or "juliet" in name.lower())


def is_pantry(name: str) -> bool:
    """Whether a room is called just "pantry", which in the Gulf is a small kitchen."""
    return _plain(name) == "pantry"


def is_studio(name: str) -> bool:
    """Whether a room is called just "studio", and so is only presumed to have a place to cook."""
    return _plain(name) == "studio"


def _living_hall(rooms: list[Room]) -> int | None:
    """The largest room called "hall" or "lobby", if it has the size and shape of a living room."""
    halls = [i for i, room in enumerate(rooms) if room.type == "hall" and _is_called(room, "hall", "lobby")]
    if not halls:
        return None
    largest = max(halls, key=lambda index: rooms[index].area)
    hall = rooms[largest]
    bedroom = max((room.area for room in rooms if room.type == "bedroom"), default=float("inf"))
    roomy = hall.width >= NARROWEST_LIVING_ROOM and hall.area >= _ROOM_SHAPED * hall.width * hall.depth
    return largest if roomy and hall.area >= _HALL_TO_BEDROOM * bedroom else None


def _kitchen_pantry(rooms: list[Room]) -> int | None:
    """The first room called "pantry", if no living room is named as having a kitchen."""
    pantries = (i for i, room in enumerate(rooms) if room.type == "storage" and _is_called(room, "pantry"))
    if (pantry := next(pantries, None)) is None:
        return None
    cooks = any(has_kitchen(room.name) and not is_studio(room.name) for room in rooms)
    return None if cooks else pantry


def _is_called(room: Room, *names: str) -> bool:
    return room.typed_by == "name" and _plain(room.name) in names


@lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    return unnumbered(without_sizes(name))
