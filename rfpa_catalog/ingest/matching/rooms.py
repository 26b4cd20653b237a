"""Which stored room each room of a dwelling's revision is."""

import re
from collections.abc import Callable, Hashable, Iterable, Sequence

import numpy as np

from rfpa_catalog.geometry.arrays import Flags
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.matching.alignment import motions_between
from rfpa_catalog.ingest.matching.landmarks import (
    ROOM,
    SAME_PLACE,
    UNALTERED,
    global_id,
    landmarks_of,
    room_distances,
    shared_areas,
)
from rfpa_catalog.ingest.matching.ranking import STILL_THERE, Indexes, by_key, settle
from rfpa_catalog.plan import Plan, Room

_SAME_NAME = 0.3  # what it adds to a rank, in which an overlap counts from 0 to 1
_HANDLE = re.compile(r"[\dA-Fa-f/:.]+")  # a source id that is a DXF handle or a row's number


def match_rooms(
    old: Sequence[Room],
    new: Sequence[Room],
    motions: Iterable[Motion],
    *,
    aside: int = 0,
    same_content: bool = False,
) -> dict[int, int]:
    """The old index of each new room that is the same one under every motion.

    Args:
        aside: How many of the old rooms, the last, an earlier revision dropped.
    """
    first, *others = (_match_rooms(motion, old, new, aside, same_content) for motion in motions)
    return {n: o for n, o in first.items() if all(other.get(n) == o for other in others)}


def _match_rooms(
    motion: Motion, old: Sequence[Room], new: Sequence[Room], aside: int, same_content: bool
) -> dict[int, int]:
    present = len(old) - aside
    if motion == UNMOVED:
        drawn = [[(room.storey, room.polygon.wkb) for room in rooms] for rooms in (old[:present], new)]
        if len(pairs := by_key(*drawn)) == len(new):
            return pairs
    old = motion.rooms(old)
    was, now = (
        marks.rows(marks.kind == ROOM) for marks in landmarks_of([Plan(tuple(old)), Plan(tuple(new))])
    )
    outlines = [np.array([room.polygon for room in rooms], object) for rooms in (new, old)]
    shared = shared_areas(outlines[0], now.storey, outlines[1], was.storey)
    union = shared / (now.size[:, None] ** 2 + was.size**2 - shared)
    within = shared > np.minimum(now.size[:, None], was.size) ** 2 / 2
    same_name = now.name[:, None] == was.name
    ranks = union + _SAME_NAME * same_name + STILL_THERE * (np.arange(len(old)) < present)

    def ranked(allowed: Flags) -> dict[Indexes, float]:
        return {(n, o): ranks[n, o] for n, o in np.argwhere(allowed).tolist()}

    def sharing(key: Callable[[Room], Hashable]) -> dict[Indexes, float]:
        return dict.fromkeys(by_key([key(room) for room in old], [key(room) for room in new]).items(), 1.0)

    pairs = {}
    settle(pairs, ranked(within & (room_distances(now, was) <= SAME_PLACE)))
    settle(pairs, sharing(global_id))
    for storey in {room.storey for room in new} - {new[n].storey for n in pairs} if pairs else ():
        pairs |= _shifted_storey(old[:present], new, storey, set(pairs.values()))
    settle(pairs, ranked(within), lambda n, o: same_content or same_name[n, o] or union[n, o] > 0.5)
    settle(pairs, sharing(lambda room: None if _HANDLE.fullmatch(room.source_id or "0") else room.source_id))
    # A name alone moves nothing, but for a room that keeps its form too, or a file that is only read anew.
    same_form = np.linalg.norm(now.forms()[:, None] - was.forms(), axis=2) < UNALTERED
    settle(pairs, sharing(lambda room: room.name), lambda n, o: same_content or same_form[n, o])
    return pairs


def _shifted_storey(old: Sequence[Room], new: Sequence[Room], storey: int, taken: set[int]) -> dict[int, int]:
    """The pairs on a storey that has moved by itself, as when its view is laid otherwise on the one below."""
    was = [o for o, room in enumerate(old) if o not in taken]
    now = [n for n, room in enumerate(new) if room.storey == storey]
    if min(len(was), len(now)) < 2:
        return {}
    plans = Plan(tuple(old[o] for o in was)), Plan(tuple(new[n] for n in now))
    motions = motions_between(*landmarks_of(plans))
    pairs = match_rooms(plans[0].rooms, plans[1].rooms, motions) if motions else {}
    return {now[n]: was[o] for n, o in pairs.items()}
