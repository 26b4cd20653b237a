"""Joining cells into rooms across the cuts that part nothing.

The widest borders go first, as water that rises from each name would cross them, so two names' rooms meet at
the narrowest place between them. A floor with no name stays a room of its own where it is wide enough for
one, and lies behind a doorway, is a corridor, or would spoil the size and shape of the room beside it.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import shapely

from rfpa_loaders.linework.cuts import WIDEST_DOOR, Cut
from rfpa_loaders.linework.regions import SMALLEST_BEDROOM, WIDEST_CORRIDOR, Border, Region
from rfpa_loaders.linework.room_names import RoomName, has_several_homes, least_area, size_fit

_HUBS = ("hall", "living", "dining", "shared", "stair")  # the uses that other rooms open off
_OVER_STAMP = 1.2  # the ratio by which a room may outgrow its written size
_LARGEST_RECESS = 3.0  # m²
# The share of a room's fit that is left when it takes in a floor:
_WORSE, _SPOILT, _SPOILT_HUB = 0.9, 0.5, 0.12
_ROUNDS = 4


def join_cells(borders: Sequence[Border], names: Sequence[RoomName]) -> None:
    """Join the regions across every border that parts no two rooms."""
    ranked = sorted(borders, key=lambda border: (border.cut.is_marked, -_openness(border)))
    for turn in range(_ROUNDS):
        for border in ranked:
            one, other = sorted((border.one.whole, border.other.whole), key=lambda each: -each.area)
            if one is other or _wait(border.cut, one, other, names) > turn:
                continue
            if not _parts_rooms(border.cut, one, other, names):
                one.absorb(other, border.cut)


def _wait(cut: Cut, one: Region, other: Region, names: Sequence[RoomName]) -> int:
    """For how many rounds a room leaves a nameless floor to others.

    A hall has the first claim to a passage, then a living room, then a room that leads nowhere. The outside
    has the last to what lies behind a window.
    """
    room, floor = (one, other) if one.is_claimed else (other, one)
    if floor.is_claimed or not room.is_claimed or cut.holds:
        return 0
    if room.outside:
        return 3 if cut.is_marked else 0
    own = [names[each] for each in room.names]
    if any(room.area < least_area(name) for name in own):
        return 0
    uses = {name.use for name in own}
    outgrown = sum(name.area or np.inf for name in own) * _OVER_STAMP < room.area + floor.area
    if not uses.isdisjoint(_HUBS):
        return int(outgrown or ("hall" not in uses and floor.width_to(room) <= WIDEST_CORRIDOR))
    return 2 * (outgrown or bool(floor.doors) or _gain(room, floor, own) < _WORSE)


def _gain(room: Region, floor: Region, own: Sequence[RoomName]) -> float:
    """How many times better a room's size and shape suit its names, once it has taken in a floor."""
    areas = np.array([room.area, room.area + floor.area])
    hulls = [
        shapely.geometrycollections(each).convex_hull for each in (room.pieces, room.pieces + floor.pieces)
    ]
    fits = size_fit(own, areas[:, None]).mean(axis=1) * np.minimum(areas / shapely.area(hulls), 1) ** 2
    return float(fits[1] / (fits[0] + 1e-9))


def _openness(border: Border) -> float:
    """How unlike a room's boundary a border is: its width, for less where jambs, lines or a door mark it."""
    cut = border.cut
    marked = 0.05 if cut.holds else 0.15 if cut.lines > 1 else 0.6 if cut.lines else 1
    return (border.width + cut.length) / 2 * marked * (0.5 if cut.origin == "jambs" else 1)


def _parts_rooms(cut: Cut, one: Region, other: Region, names: Sequence[RoomName]) -> bool:
    """Whether a cut is the boundary between two regions, as far as they have grown. `one` is the larger."""
    if one.is_claimed and other.is_claimed:
        if one.outside or other.outside:
            return not (one.outside and other.outside)
        alike = {names[each].name for each in one.names} == {names[each].name for each in other.names}
        if all(names[each].use == "bathroom" for each in one.names + other.names) and not cut.holds:
            return bool(cut.lines > 1 or (cut.origin == "jambs" and cut.length <= WIDEST_DOOR))
        alike &= names[one.names[0]].use != "balcony" or not has_several_homes(names)
        return not alike or cut.length <= WIDEST_DOOR or bool(cut.holds or cut.lines)
    if cut.holds or (cut.origin == "line" and cut.lines):
        return True
    claimed, nameless = (other, one) if other.is_claimed else (one, other)
    if claimed.outside:
        marked = cut.is_marked or (cut.lines and cut.origin != "corner")
        return (
            bool(marked or (cut.origin == "end" and cut.length <= WIDEST_DOOR)) and nameless.could_be_room()
        )
    own = [names[each] for each in claimed.names]
    if any(claimed.area < least_area(name) for name in own) and not (cut.origin == "jambs" and cut.lines > 1):
        return False
    if not (one.could_be_room() and other.could_be_room()):
        return False
    uses = {name.use for name in own}
    neck = nameless.width_to(claimed)
    if nameless.area >= SMALLEST_BEDROOM and neck <= WIDEST_DOOR:
        door = any(each.cut.leaf and beyond is claimed for each, beyond in nameless.neighbours())
        if door or not uses.isdisjoint(("living", "dining")):
            return True
    if own and "hall" not in uses and (cut.lines or neck <= WIDEST_CORRIDOR):
        spoilt = _SPOILT if uses.isdisjoint(_HUBS) else _SPOILT_HUB
        if nameless.is_passage() or (
            nameless.area >= _LARGEST_RECESS and _gain(claimed, nameless, own) < spoilt
        ):
            return True
    return _closes_off(cut, nameless, uses)


def _closes_off(cut: Cut, nameless: Region, uses: set[str | None]) -> bool:
    """Whether a nameless region behind a cut is no mere part of the room in front, which has these `uses`."""
    if nameless.furnished and "bathroom" in uses and nameless.area < _LARGEST_RECESS:
        return False  # the lavatory's own corner
    if cut.origin == "jambs" and "bedroom" in uses and cut.length > WIDEST_DOOR:
        return True
    if cut.lines > 2 and nameless.area >= _LARGEST_RECESS:
        return True
    if cut.lines > 1:
        return cut.origin == "jambs" or (cut.origin == "end" and bool(nameless.doors or nameless.furnished))
    if cut.length > WIDEST_DOOR:
        return False
    if nameless.furnished and "bathroom" not in uses:
        return True
    if nameless.doors and nameless.area < _LARGEST_RECESS and "bedroom" in uses:
        return False  # the bedroom's own door opens into it
    return cut.origin == "jambs" or (cut.origin != "corner" and nameless.area >= _LARGEST_RECESS)
