"""Which stored dwelling and room each one of a revision is, so that notes stay where they were put."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from rfpa_catalog.store.properties import Properties

SAME_SIZE = 0.05  # m: a drawing whose extent is this near its old one may simply have been moved
SHARE = 0.5  # of the smaller of two rooms or dwellings, which must lie in the other

Rooms = Sequence[Properties]


class Dwelling(NamedTuple):
    """The source's name for a dwelling, if it has one, and the properties of its rooms."""

    name: str | None
    rooms: Rooms


def match_dwellings(old: Sequence[Dwelling], new: Sequence[Dwelling]) -> dict[int, int]:
    """The old dwelling of each new one that has one: by name, then by its rooms' source ids, then by overlap.

    Two dwellings with different names are never the same, for in a table of plans all overlap.
    """
    pairs = _by_key([each.name for each in old], [each.name for each in new])
    if len(pairs) in (len(old), len(new)) or all(each.name is not None for each in (*old, *new)):
        return pairs
    old_rooms = [room for each in old for room in each.rooms]
    new_rooms = [room for each in new for room in each.rooms]
    old_home = [index for index, each in enumerate(old) for _ in each.rooms]
    new_home = [index for index, each in enumerate(new) for _ in each.rooms]

    def allowed(scores: Mapping[tuple[int, int], float]) -> dict[tuple[int, int], float]:
        return {(n, o): score for (n, o), score in scores.items() if None in (new[n].name, old[o].name)}

    same_id = _by_key(_values(old_rooms, "source_id"), _values(new_rooms, "source_id"))
    shared = Counter((new_home[n], old_home[o]) for n, o in same_id.items())
    _take(pairs, allowed({(n, o): count for (n, o), count in shared.items()}))
    overlaps, old_areas, new_areas = _overlaps(old_rooms, new_rooms)
    between: defaultdict[tuple[int, int], float] = defaultdict(float)
    for (n, o), area in overlaps.items():
        between[new_home[n], old_home[o]] += area
    _take(
        pairs, allowed(_likeness(between, np.bincount(old_home, old_areas), np.bincount(new_home, new_areas)))
    )
    return pairs


def match_rooms(old: Rooms, new: Rooms) -> dict[int, int]:
    """The old room of each new one that has one: by source id, then by overlap, then by a name used once."""
    pairs = _by_key(_values(old, "source_id"), _values(new, "source_id"))
    drawn = [[(room["polygon"], room["storey"]) for room in rooms] for rooms in (old, new)]
    _take(pairs, dict.fromkeys(_by_key(*drawn).items(), 1.0))
    if len(pairs) < min(len(old), len(new)):
        scores = _likeness(*_overlaps(old, new))
        _take(pairs, {(n, o): score + (new[n]["name"] == old[o]["name"]) for (n, o), score in scores.items()})
        _take(pairs, dict.fromkeys(_by_key(_values(old, "name"), _values(new, "name")).items(), 1.0))
    return pairs


def _values(rooms: Rooms, key: str) -> list[Hashable]:
    return [room.get(key) for room in rooms]


def _by_key(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    """Pair the keys that stand once on each side."""
    was = _single(old)
    return {index: was[key] for key, index in _single(new).items() if key in was}


def _single(keys: Sequence[Hashable]) -> dict[Hashable, int]:
    counts = Counter(keys)
    return {key: index for index, key in enumerate(keys) if key is not None and counts[key] == 1}


def _take(pairs: dict[int, int], scores: Mapping[tuple[int, int], float]) -> None:
    """Add the best scoring pairs of those that are still free."""
    taken = set(pairs.values())
    for new, old in sorted(scores, key=scores.__getitem__, reverse=True):
        if new not in pairs and old not in taken:
            pairs[new] = old
            taken.add(old)


def _likeness(
    overlaps: Mapping[tuple[int, int], float], old: Iterable[float], new: Iterable[float]
) -> dict[tuple[int, int], float]:
    """Intersection over union, for the pairs that overlap enough."""
    was, now = list(old), list(new)
    return {
        (n, o): area / (was[o] + now[n] - area)
        for (n, o), area in overlaps.items()
        if area > SHARE * min(was[o], now[n])
    }


def _overlaps(old: Rooms, new: Rooms) -> tuple[dict[tuple[int, int], float], list[float], list[float]]:
    """The m² that rooms on one storey share, and the rooms' own areas.

    A drawing that kept its extent but not its place is also tried where it was, and the better fit counts.
    Where the storeys kept their number but not their numbering, they are counted from the lowest.
    """
    was, now = (shapely.from_wkt(_values(rooms, "polygon")) for rooms in (old, new))
    old_storey, new_storey = (np.array(_values(rooms, "storey")) for rooms in (old, new))
    if len(set(old_storey)) == len(set(new_storey)):
        new_storey = new_storey - new_storey.min() + old_storey.min()
    moved = shapely.total_bounds(was) - shapely.total_bounds(now)
    tries = [now]
    if np.abs(moved[:2] - moved[2:]).max() < SAME_SIZE < np.abs(moved).max():
        tries.append(shapely.transform(now, lambda points: points + moved[:2]))
    tree, fits = shapely.STRtree(was), []
    for placed in tries:
        n, o = tree.query(placed)
        level = new_storey[n] == old_storey[o]
        n, o = n[level], o[level]
        areas = shapely.area(shapely.intersection(placed[n], was[o], grid_size=1e-4))
        fits.append(dict(zip(zip(n.tolist(), o.tolist(), strict=True), areas.tolist(), strict=True)))
    return (
        max(fits, key=lambda fit: sum(fit.values())),
        shapely.area(was).tolist(),
        shapely.area(now).tolist(),
    )
