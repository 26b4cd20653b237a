"""Pairing dwellings, once the old drawing has been laid on the new one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.matching.alignment import motions_between
from rfpa_catalog.ingest.matching.landmarks import (
    DWELLING,
    FAR,
    ROOM,
    SAME_PLACE,
    Landmarks,
    room_distances,
    shared_areas,
    staying,
    tree_of,
)
from rfpa_catalog.ingest.matching.ranking import STILL_THERE, Indexes, settle
from rfpa_catalog.plan import Plan

_NEIGHBOURS = 6  # the nearest old dwellings, with which a new one is compared
_MOST_COPIES = 3  # old dwellings elsewhere with its rooms, that a new one is said to be perhaps
_SAME_NAME = 0.5  # what it adds to a rank, in which an overlap counts from 0 to 0.5
_SAME_OUTLINE = 0.85  # intersection over union, at which two dwellings are one though no room stays
_SAME_SITE = 0.7  # the same, in a building that is known to be the same
_SAME_ARRANGEMENT = 0.8  # the share of its rooms that a dwelling keeps, though all its walls may move
_EXTENDED = 0.9  # the share of a dwelling that lies in a larger one, if it was only extended or cut back
_TOUCHED = 0.25  # the share of a dwelling that another must cover, to be its rival
_HEAPED = 0.3  # of a dwelling's width: no neighbour's centre is so near to its own


class Known(NamedTuple):
    """A stored dwelling. `frame` leads from its own coordinates to those of its file's latest revision."""

    plan: Plan
    retired: bool = False
    frame: Motion = UNMOVED


class Pair(NamedTuple):
    """The stored dwelling that a new one is.

    Attributes:
        motions: From its own coordinates to the new ones. There are several if it is symmetric.
        compass: The motions that its north may follow. A flat that is handed in its place keeps its north.
            There is none if nothing shows how it has turned.
    """

    old: int
    motions: Sequence[Motion] = (UNMOVED,)
    compass: Sequence[Motion] = (UNMOVED,)


class _Overlap(NamedTuple):
    """How an old and a new dwelling lie on one another, as shares of their areas.

    Attributes:
        union: Intersection over union, and `smaller` over the smaller's area.
        kept: The rooms that are in place, over the larger's area.
        resized: The share of the rooms that lie mostly on an old one of their name.
    """

    union: float
    smaller: float
    kept: float
    resized: float


class Pairing:
    """The pairs, given one motion of the drawing.

    Attributes:
        pairs: The old index for each new one.
        namesakes: The pairs that have one name, and `near` those and the pairs that lie near each other.
        heaped: Whether the dwellings lie on one another, so that their places tell nothing.
        in_place: The new dwellings that have all their old rooms in their old places.
        anchored: Whether enough dwellings are on their sites to show that the drawing did make this motion.
        physical: The new dwellings whose pairing shows by itself that the building is the same.
    """

    def __init__(
        self,
        old: Sequence[Known],
        new: Sequence[Plan],
        was: Sequence[Landmarks],
        now: Sequence[Landmarks],
        motion: Motion,
        same_content: bool,
    ) -> None:
        self.old, self.new, self.motion = old, new, motion
        self.was, self.now = [marks.moved(motion) for marks in was], now
        self.overlap, self.own_motions = cache(self._overlap), cache(self._own_motions)
        self.outlines = cache(lambda o: old[o].frame.then(motion).outlines(old[o].plan.rooms))
        self.pairs: dict[int, int] = {}
        live = [marks for marks, each in zip(self.was, old, strict=True) if not each.retired]
        self.heaped = _is_heap(live) or _is_heap(now)
        self.namesakes = self._by_name()
        self.near = sorted({*_nearest(self.was, now, _site), *self.namesakes})

        keyed = self._by_global_id()
        self._settle(keyed, self._rank_if_alike)
        self._settle(self.near, self._rank_if_identical)
        self.in_place = {
            n for n, o in self.pairs.items() if not self.heaped and self._misfit(n, o) is not None
        }
        self._settle_overlaps(self.near, self._has_same_rooms)
        self.anchored = bool(self.in_place) and (motion == UNMOVED or len(self.pairs) > 1)
        # In a building that is in place, a retired flat's number may well have gone to another of its type.
        moved = [(n, o) for n, o in self.namesakes if not (old[o].retired and self.anchored)]
        self._settle(moved, self._rank_if_alike)
        self.physical = set(self.pairs)
        sites = self.namesakes if self.heaped else self.near
        self._settle_overlaps(sites, self._is_redesigned)
        self.physical |= {
            n for n, o in self.pairs.items() if n not in self.physical and self._keeps_part(n, o)
        }
        self._settle(keyed, self._rank)
        self.physical |= {n for n, o in keyed if self.pairs.get(n) == o}
        if same_content:
            self._settle_overlaps(sites, lambda n, o: self.overlap(n, o).smaller > 0.5)
            self._settle([(0, 0)] if len(old) == len(new) == 1 else self.namesakes, self._rank)

    def pair(self, n: int) -> Pair:
        """All that is known of a new dwelling's pair."""
        o = self.pairs[n]
        drawing = self.old[o].frame.then(self.motion)
        if self._misfit(n, o) is not None:
            return Pair(o, [drawing], [drawing])
        own = [drawing.then(each) for each in self.own_motions(n, o)]
        if self.overlap(n, o).smaller > 0.5 and (self.anchored or not own):
            return Pair(o, own or [drawing], [drawing])
        return Pair(o, own or [drawing], [drawing, *own] if self.anchored else own)

    def possible(self, n_free: Sequence[int], o_free: Sequence[int]) -> dict[Indexes, bool]:
        """Pairs of these that may be the same dwelling, each with whether their rooms say so."""
        new, old = set(n_free), set(o_free)
        found = {(n, o): True for n, o in self.pairs.items() if n in new and o in old}
        for n, o in self.near:
            if n in new and o in old and (n, o) not in found:
                overlap = self.overlap(n, o)
                if self.named_alike(n, o) or (
                    overlap.kept > 0.5 if self.heaped else overlap.smaller > _TOUCHED
                ):
                    found[n, o] = overlap.kept > _TOUCHED
        alike = _nearest(
            [self.was[o] for o in o_free], [self.now[n] for n in n_free], _room_sizes, SAME_PLACE
        )
        copies = Counter[int]()
        for n, o in ((n_free[n], o_free[o]) for n, o in alike):
            if copies[n] < _MOST_COPIES and self.own_motions(n, o):
                found[n, o], copies[n] = True, copies[n] + 1
        return found

    def _settle(self, pairs: Iterable[Indexes], rank: Callable[[int, int], float]) -> None:
        """Settle those of the free pairs that have a rank."""
        settle(self.pairs, {pair: found for pair in self._free(pairs) if (found := rank(*pair))})

    def _settle_overlaps(self, pairs: Iterable[Indexes], is_enough: Callable[[int, int], bool]) -> None:
        """Settle those of the free pairs that lie on one another, and have enough in common."""
        overlaps = {pair: self.overlap(*pair) for pair in self._free(pairs)}
        ranks = {
            pair: self._rank(*pair) + overlap.union / 2 + overlap.kept * self.heaped
            for pair, overlap in overlaps.items()
            if overlap.smaller > _TOUCHED
        }
        settle(self.pairs, ranks, is_enough)

    def _free(self, pairs: Iterable[Indexes]) -> list[Indexes]:
        taken = set(self.pairs.values())
        return [(n, o) for n, o in pairs if n not in self.pairs and o not in taken]

    def _rank(self, n: int, o: int) -> float:
        return 1 + _SAME_NAME * self.named_alike(n, o) + STILL_THERE * (not self.old[o].retired)

    def _rank_if_alike(self, n: int, o: int) -> float:
        return self._rank(n, o) if self.own_motions(n, o) else 0

    def _rank_if_identical(self, n: int, o: int) -> float:
        misfit = self._misfit(n, o)
        return 0 if misfit is None else self._rank(n, o) + 1 - min(misfit, 1)

    def named_alike(self, n: int, o: int) -> bool:
        return self.new[n].dwelling is not None and self.new[n].dwelling == self.old[o].plan.dwelling

    def _has_same_rooms(self, n: int, o: int) -> bool:
        """Whether most rooms stay, in place or, as when a flat is handed, moved together within its site."""
        overlap = self.overlap(n, o)
        stay = overlap.kept > 0.6
        return stay or (overlap.union > _SAME_SITE and bool(self.own_motions(n, o)))

    def _is_redesigned(self, n: int, o: int) -> bool:
        overlap = self.overlap(n, o)
        return overlap.union > _SAME_SITE or overlap.smaller > (0.5 if self.named_alike(n, o) else _EXTENDED)

    def _keeps_part(self, n: int, o: int) -> bool:
        """Whether it keeps its outline or some rooms, or else its name and its arrangement."""
        overlap = self.overlap(n, o)
        stretched = overlap.resized > _SAME_ARRANGEMENT and self.new[n].dwelling == self.old[o].plan.dwelling
        return overlap.union > _SAME_OUTLINE or overlap.kept > _TOUCHED or stretched

    def _misfit(self, n: int, o: int) -> float | None:
        """The metres by which a dwelling's rooms are off in all; None unless every one is in place."""
        distances = room_distances(self.now[n], self.was[o])
        if distances.shape[0] != distances.shape[1] or distances.min(axis=1).max() > SAME_PLACE:
            return None
        return float(distances.min(axis=1).sum()) if distances.min(axis=0).max() <= SAME_PLACE else None

    def _overlap(self, n: int, o: int) -> _Overlap:
        now, was = (marks.rows(marks.kind == ROOM) for marks in (self.now[n], self.was[o]))
        outlines = np.array([room.polygon for room in self.new[n].rooms], object)
        shared = shared_areas(outlines, now.storey, self.outlines(o), was.storey)
        resized = (shared > np.maximum(now.size[:, None], was.size) ** 2 / 2) & (
            now.name[:, None] == was.name
        )
        small, large = sorted(float((each.size**2).sum()) for each in (now, was))
        stays = staying(now.features() - was.features()[room_distances(now, was).argmin(axis=1)])
        kept = (now.size[stays] ** 2).sum() if stays.sum() >= min(2, len(stays), len(was.kind)) else 0
        both = min(shared.sum(), small)
        return _Overlap(
            both / (small + large - both), both / small, kept / large, resized.sum() / max(resized.shape)
        )

    def _own_motions(self, n: int, o: int) -> list[Motion]:
        """How one dwelling moved within the drawing, if it has most of its rooms still."""
        if self._misfit(n, o) is not None:
            return [UNMOVED]
        return motions_between(self.was[o], self.now[n])

    def _by_name(self) -> list[Indexes]:
        named = defaultdict(list)
        for o, each in enumerate(self.old):
            named[each.plan.dwelling].append(o)
        return [(n, o) for n, plan in enumerate(self.new) if plan.dwelling for o in named[plan.dwelling]]

    def _by_global_id(self) -> list[Indexes]:
        """The pairs in which more than half of each one's rooms have the same GlobalIds."""
        owners = defaultdict(list)
        for o, marks in enumerate(self.was):
            for key in marks.key[marks.key != 0].tolist():
                owners[key].append(o)
        keys = ((n, key) for n, marks in enumerate(self.now) for key in marks.key[marks.key != 0].tolist())
        shared = Counter((n, o) for n, key in keys if len(owners[key]) <= _NEIGHBOURS for o in owners[key])
        return [
            (n, o)
            for (n, o), rooms in shared.items()
            if 2 * rooms > max(len(self.new[n].rooms), len(self.old[o].plan.rooms))
        ]


def _nearest(
    was: Sequence[Landmarks],
    now: Sequence[Landmarks],
    point: Callable[[Landmarks], Sequence[float]],
    within: float = FAR / 2,
) -> list[Indexes]:
    """Each new dwelling with the old ones whose points are nearest to its own."""
    tree = tree_of([point(marks) for marks in was])
    found = tree.query([point(marks) for marks in now], k=_NEIGHBOURS, distance_upper_bound=within)[1]
    return [(n, o) for n, row in enumerate(found.tolist()) for o in row if o < len(was)]


def _site(marks: Landmarks) -> Sequence[float]:
    """Where a dwelling is, and how large."""
    own = int(np.argmax(marks.kind == DWELLING))
    return marks.centre[own].real, marks.centre[own].imag, marks.size[own], FAR / 4 * marks.storey[own]


def _room_sizes(marks: Landmarks) -> Sequence[float]:
    """The sizes of a dwelling's six largest rooms."""
    return [*sorted(marks.size[marks.kind == ROOM], reverse=True), *[0.0] * 5][:6]


def _is_heap(dwellings: Sequence[Landmarks]) -> bool:
    """Whether dwellings lie on one another, as in a table that draws each at the origin."""
    if len(dwellings) < 2:
        return False
    sites = np.array([_site(marks) for marks in dwellings])
    apart = tree_of(places := sites[:, [0, 1, 3]]).query(places, k=2)[0][:, 1]
    return bool(np.mean(apart < _HEAPED * sites[:, 2]) > 0.5)
