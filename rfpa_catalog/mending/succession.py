"""Which stored plan each edited dwelling is, and which stored room each of its rooms is.

An edit leaves rooms where they are, so their outlines decide. The flat that rooms are taken from, or added
to, stays the plan that it was.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from rfpa_catalog.building.edits.values import AddRooms, Edit, Mark, Split
from rfpa_catalog.geometry.arrays import Floats
from rfpa_catalog.ingest.matching.landmarks import shared_areas
from rfpa_catalog.plan import Room

_SAME_ROOMS = 0.9  # intersection over union, at which a dwelling is a retired plan before any other's claim
_SAME_SITE = 0.5  # the same, for a dwelling that no other plan takes
_DECISIVE = 1e4  # how much more a room counts that an edit says is to stay, and how much less one that leaves


class Claim(NamedTuple):
    """A stored plan's rooms, where they lie after the edit. `present` is whether it had a dwelling before."""

    rooms: Sequence[Room]
    present: bool


def match_plans(
    claims: Sequence[Claim], new: Sequence[Sequence[Room]], edits: Iterable[Edit]
) -> dict[int, int]:
    """The index of the claim that each new dwelling is, where it is one.

    Args:
        edits: Those that are being made, or taken back.
    """
    staying, leaving = _marks(edits)
    sizes = [sum(room.area for room in rooms) for rooms in new]
    kept, returning = {}, {}
    for o, (rooms, present) in enumerate(claims):
        weights = np.array([_DECISIVE ** (_has(room, staying) - _has(room, leaving)) for room in rooms])
        for n, others in enumerate(new):
            shared = _shared(others, rooms).sum(axis=0)
            if present and shared.any():
                kept[n, o] = float(shared @ weights)
            elif shared.any():
                returning[n, o] = shared.sum() / (sizes[n] + sum(room.area for room in rooms) - shared.sum())
    pairs: dict[int, int] = {}
    gained = len(new) - sum(claim.present for claim in claims)
    _take_best(pairs, returning, least=_SAME_ROOMS, most_pairs=gained)
    _take_best(pairs, kept, least=0.0, most_pairs=len(new))
    _take_best(pairs, returning, least=_SAME_SITE, most_pairs=len(new))
    return pairs


def same_rooms(old: Sequence[Room], new: Sequence[Room]) -> dict[int, int]:
    """The old index of each new room. Of a room that was divided, or of two that were joined, the larger."""
    shared = _shared(new, old)
    ranks = {
        (n, o): shared[n, o] / (new[n].area + old[o].area - shared[n, o])
        + 1e-3 * (new[n].name == old[o].name)
        for n, o in np.argwhere(shared).tolist()
        if 2 * shared[n, o] > min(new[n].area, old[o].area)
    }
    pairs: dict[int, int] = {}
    _take_best(pairs, ranks, least=0.0, most_pairs=len(new))
    return pairs


def _take_best(
    pairs: dict[int, int], ranks: dict[tuple[int, int], float], *, least: float, most_pairs: int
) -> None:
    """Add the best pairs whose two sides are both free. Of equals, the first is taken."""
    for (n, o), rank in sorted(ranks.items(), key=lambda item: -round(item[1], 9)):
        if rank > least and len(pairs) < most_pairs and n not in pairs and o not in pairs.values():
            pairs[n] = o


def _shared(new: Sequence[Room], old: Sequence[Room]) -> Floats:
    if not (new and old):
        return np.zeros((len(new), len(old)))
    (a, a_storeys), (b, b_storeys) = (
        (np.array([room.polygon for room in rooms], object), np.array([room.storey for room in rooms]))
        for rooms in (new, old)
    )
    return shared_areas(a, a_storeys, b, b_storeys)


def _marks(edits: Iterable[Edit]) -> tuple[list[Mark], list[Mark]]:
    """The rooms that some edits say are to stay in their flat, and those that are to leave theirs."""
    staying: list[Mark] = []
    leaving: list[Mark] = []
    for edit in edits:
        if isinstance(edit, AddRooms | Split):
            staying += [edit.to] if isinstance(edit, AddRooms) else []
            leaving += edit.rooms
    return staying, leaving


def _has(room: Room, marks: Iterable[Mark]) -> int:
    return any(
        mark.storey == room.storey and shapely.intersects_xy(room.polygon, mark.x, mark.y) for mark in marks
    )
