"""Where to part a floor that has several names and no wall between them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np
import shapely

from rfpa_catalog.geometry.arrays import Floats
from rfpa_loaders.linework.cuts import Cut, along
from rfpa_loaders.linework.lines import Lines, cross, left_of
from rfpa_loaders.linework.regions import NARROWEST_ROOM, Region
from rfpa_loaders.linework.room_names import PRIVATE, RoomName, has_several_homes, places_of

_SHORT_OF_WALL = 0.35  # m by which a line between two rooms may stop before the wall, or run on into it
_HAIR = 0.01  # m
_GUESSED = 3.0  # how many times less likely a line is that nobody drew


def partings(region: Region, names: Sequence[RoomName], lines: Lines) -> Iterator[Cut]:
    """Cuts between two of a region's names, the best first: along a line from wall to wall, or a guess."""
    options = []
    for one, other in combinations((names[each] for each in region.names), 2):
        if _are_one_room(one, other, names):
            continue
        ends = places_of([one, other])
        cuts = list(_drawn(region.shape(), ends, lines))
        if not _need_a_line(one, other):
            cuts += _guessed(region.shape(), ends)
        for cut in cuts:
            if (apart := abs(cross(cut.direction, ends[1] - ends[0]))) > NARROWEST_ROOM:
                options.append((cut.length / apart * (1 if cut.lines else _GUESSED), cut))
    return (replace(cut, lines=0) for _, cut in sorted(options, key=lambda option: option[0]))


def _drawn(floor: shapely.Geometry, ends: Floats, lines: Lines) -> Iterator[Cut]:
    """The lines that pass between two places, square to the walls and right across a floor."""
    for line in lines.tree.query(shapely.LineString(ends), "intersects"):
        square = np.abs(lines.direction[line]).min() < 0.02
        cut = _chord(floor, lines.segments[line].mean(axis=0), lines.direction[line]) if square else None
        if cut and abs(cut.length - lines.length[line]) < 2 * _SHORT_OF_WALL:
            yield replace(cut, lines=1)


def _guessed(floor: shapely.Geometry, ends: Floats) -> Iterator[Cut]:
    """A cut each way between two names. A name stands mid-room, so the one with more behind it gets more."""
    for direction in np.eye(2):
        sides, at = np.reshape(floor.bounds, (2, 2)) @ left_of(direction), ends @ left_of(direction)
        behind = np.abs(at - np.sort(sides)[np.argsort(at)]) + NARROWEST_ROOM
        middle = behind[::-1] @ ends / behind.sum()
        # Close to a corner, it would leave a strip that is too narrow to walk along.
        to_corners = (shapely.get_coordinates(floor) - middle) @ left_of(direction)
        shift = min(to_corners, key=abs)
        for aside in (shift - _HAIR, shift + _HAIR) if abs(shift) < NARROWEST_ROOM else (0,):
            if cut := _chord(floor, middle + left_of(direction) * aside, direction):
                yield cut


def _chord(floor: shapely.Geometry, through: Floats, direction: Floats) -> Cut | None:
    reach = direction * floor.length
    chords = shapely.get_parts(shapely.LineString([through - reach, through + reach]) & floor)
    chord = min(chords[shapely.length(chords) > 0], key=shapely.Point(through).distance, default=None)
    return chord and along(*np.array(chord.coords)[[0, -1]])


def _need_a_line(one: RoomName, other: RoomName) -> bool:
    """Whether only a drawn line parts two names: a dining corner from the living room, or a balcony."""
    uses = {one.use, other.use}
    if uses == {"living", "dining"}:
        return not (one.area and other.area)
    return uses == {"balcony", "kitchen"}


def _are_one_room(one: RoomName, other: RoomName, names: Sequence[RoomName]) -> bool:
    """Whether two names with no wall between them are left in one room.

    "Wardrobe" or "Shower" only marks a corner of a bedroom or bathroom. Two bedrooms so are a doubt. Each
    flat has its own stretch of a balcony.
    """
    uses = {one.use, other.use}
    if uses == {"balcony"}:
        return not has_several_homes(names)
    return len(uses) == 1 or (not uses.isdisjoint(PRIVATE) and uses <= {*PRIVATE, "storage", "other", None})
