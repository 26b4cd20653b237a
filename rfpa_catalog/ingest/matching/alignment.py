"""How a drawing was moved, turned or mirrored between two revisions.

Each of a few new rooms is laid on every old room of its form, in eight orientations. The motions that bring
a sample of landmarks into place are then fitted to all of them, so the time is about linear.
"""

from collections.abc import Callable
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from rfpa_catalog.geometry.arrays import Floats, Ints
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.matching.landmarks import (
    DWELLING,
    FAR,
    ROOM,
    SAME_PLACE,
    UNALTERED,
    Landmarks,
    staying,
    tree_of,
)

_ANCHORS = 6  # new rooms that are laid on old ones
_MOST_ALIKE = 2000  # old rooms that one of them is laid on
_SAMPLES = ((6, 400), (64, 12))  # in each round, how many landmarks are tried and how many motions go on
_ASKEW = 0.01  # radians by which one room may misjudge a turn
_SQUARE = 0.5  # degrees within which a turn is taken for a whole number of quarter turns
_ONE_OFF = 0.5  # landmarks: two figures that differ by less are equal
_NEARLY_ALL = 0.98  # of the landmarks: with so many in place under their names, no motion is looked for
_LEAST_EXPLAINED = 0.5  # of the smaller drawing's area, before it is believed to have moved


class _Fit(NamedTuple):
    """How well a motion lays the old landmarks on the new ones. The figures count new landmarks, weighted so
    that each dwelling counts the same.

    Attributes:
        misfit: 1 for each that nothing lands on, and less for one that is only a little off.
        noise: How much of that is from those that are only a little off.
        named: Those that one of an equally named dwelling lands on; `labelled` an equally named room, and
            `keyed` a room with their GlobalId.
        explained: The share of the smaller drawing's area that is in place.
        whole: The new dwellings that have all their rooms in place, and `touched` those that have any.
    """

    motion: Motion
    misfit: float
    noise: float
    placed: float
    named: float
    labelled: float
    keyed: float
    explained: float
    whole: frozenset[int]
    touched: frozenset[int]

    @property
    def is_credible(self) -> bool:
        """Whether it fits better than chance would. Any flat can be laid on another of its type."""
        return self.explained >= _LEAST_EXPLAINED or bool(self.whole and (self.still or self.named))

    @property
    def still(self) -> bool:
        """Whether nothing moved, though storeys may have other numbers."""
        return self.motion._replace(storeys=0) == UNMOVED


def motions_between(old: Landmarks, new: Landmarks) -> list[Motion]:
    """The motion from the old drawing to the new one; none if they have too little in common.

    There are several where the evidence cannot choose, as for a symmetric building with no names that was
    turned. Shapes choose first. Of equally good motions, staying in place beats names, and names beat the
    rest: two like flats whose numbers change places have been renumbered, not mirrored.
    """
    trees = _Trees(old, new)
    unmoved, keys = trees.fit(UNMOVED), trees.total(new.key != 0)
    if unmoved.named > _NEARLY_ALL * len(new.kind) and 2 * unmoved.keyed >= keys:
        return [UNMOVED]
    distinct: list[Motion] = []
    for motion in map(trees.refined, (UNMOVED, *_proposals(old, new, trees))):
        if not any(_same_effect(motion, other, old) for other in distinct):
            distinct.append(motion)
    fits = [fit for fit in map(trees.fit, distinct) if fit.is_credible]
    if 2 * max((fit.keyed for fit in fits), default=0) > keys:
        fits = _leaders(fits, lambda fit: fit.keyed)
    return [fit.motion for fit in _likeliest(fits, len(new.kind))] if fits else []


def _likeliest(fits: list[_Fit], landmarks: int) -> list[_Fit]:
    best = min(fits, key=lambda fit: fit.misfit)
    good_enough = best.misfit + _ONE_OFF + best.noise**0.5
    equal = [fit for fit in fits if fit.misfit <= good_enough]
    named = max(fit.named for fit in equal)
    # An unmoved drawing may fit worse, as when a row loses its first flat and gains a last. Names make up for
    # that, and so does a flat in its old place that the best motion cannot account for.
    if still := [
        fit
        for fit in fits
        if (fit.still and fit.misfit - max(fit.named - named, 0) <= good_enough)
        or (fit.motion == UNMOVED and fit.whole - best.touched and not best.still)
    ]:
        still = _leaders(still, lambda fit: fit.named * (2 * fit.named > fit.placed))
        return [min(still, key=lambda fit: (bool(fit.motion.storeys), fit.misfit))]
    if 2 * named > best.placed:
        equal = _leaders(equal, lambda fit: fit.named)
    elif rivals := [fit for fit in fits if fit.whole == fit.touched and 2 * fit.named > landmarks]:
        return [*equal, *rivals]
    if len({fit.touched for fit in equal}) > 1:
        return equal
    equal = _leaders(equal, lambda fit: fit.labelled)  # what is left is a symmetry
    return [fit for fit in equal if not (fit.motion.turn or fit.motion.mirrored)] or equal


def _leaders(fits: list[_Fit], score: Callable[[_Fit], float]) -> list[_Fit]:
    most = max(map(score, fits))
    return [fit for fit in fits if score(fit) > most - _ONE_OFF]


class _Trees:
    """The new landmarks, and the old ones indexed so that those at a place are quickly found."""

    def __init__(self, old: Landmarks, new: Landmarks) -> None:
        self.old, self.new = old, new
        each = np.bincount(new.plan)
        self._weights = each.mean() / each[new.plan]
        self._indexes = {by: self._index(by) for by in (None, "dwelling", "name", "key")}

    def total(self, values: Any) -> float:
        """The sum of a value for each new landmark, in which each dwelling counts the same."""
        return float(self._weights @ values)

    def nearest(self, landmarks: Landmarks, within: float, by: str | None = None) -> tuple[Floats, Ints]:
        """The distance to the nearest old landmark, or infinity, and its index. `by` must be equal too."""
        tree, rows, values = self._indexes[by]
        distance, found = tree.query(_features(landmarks, by, values), distance_upper_bound=within)
        return distance, rows[np.minimum(found, len(rows) - 1)]

    def refined(self, motion: Motion) -> Motion:
        """The motion that best fits the rooms which this one brings near their places."""
        rooms, before = self.new.rows(self.new.kind == ROOM), 0
        for within in (2 * SAME_PLACE, SAME_PLACE, SAME_PLACE / 2, SAME_PLACE / 20):
            distance, found = self.nearest(rooms.moved(motion.inverse()), within)
            near = np.isfinite(distance)
            if near.sum() < max(2, before / 2):
                break
            motion, before = (
                _least_squares(motion, self.old.centre[found[near]], rooms.centre[near]),
                near.sum(),
            )
        still = Motion(storeys=motion.storeys)
        return still if _same_effect(motion, still, self.old) else motion

    def fit(self, motion: Motion) -> _Fit:
        """How well a motion fits."""
        new = self.new.moved(motion.inverse())
        distance, found = self.nearest(new, SAME_PLACE)
        placed = np.isfinite(distance)
        offset = np.mean(new.centre[placed] - self.old.centre[found[placed]]) if placed.any() else 0
        distance = np.minimum(
            self.nearest(new._replace(centre=new.centre - offset), SAME_PLACE)[0], SAME_PLACE
        )
        named, labelled, keyed = (
            self.total(np.isfinite(self.nearest(new, SAME_PLACE, by)[0]) & (getattr(new, by) != 0))
            for by in ("dwelling", "name", "key")
        )
        is_room, is_dwelling = new.kind == ROOM, new.kind == DWELLING
        rooms, in_place = np.bincount(new.plan, is_room), np.bincount(new.plan, is_room & placed)
        stays = placed & is_room
        stays[is_room] &= staying((new.features() - self.old.features()[found])[is_room])
        # One room is found in any drawing. A dwelling that keeps its outline needs little else in place.
        several = np.bincount(new.plan, stays) >= np.minimum(rooms, 2)
        areas = np.bincount(new.plan, new.size**2 * stays) * several
        outlined = (distance[is_dwelling] < 2 * UNALTERED) & (np.bincount(new.plan, distance < UNALTERED) > 2)
        areas = np.where(outlined, new.size[is_dwelling] ** 2, areas)
        smaller = min((each.size[each.kind == ROOM] ** 2).sum() for each in (self.old, new))
        return _Fit(
            motion,
            misfit=self.total(distance) / SAME_PLACE,
            noise=self.total(distance * placed) / SAME_PLACE,
            placed=self.total(placed),
            named=named,
            labelled=labelled,
            keyed=keyed,
            explained=areas.sum() / smaller,
            whole=frozenset(np.flatnonzero(in_place == rooms).tolist()),
            touched=frozenset(np.flatnonzero(in_place).tolist()),
        )

    def _index(self, by: str | None) -> tuple[Any, Ints, Ints]:
        values = np.unique(np.concatenate([getattr(each, by or "kind") for each in (self.old, self.new)]))
        # A table may draw one flat thousands of times at the origin, and a tree cannot part equal points.
        features, rows = np.unique(_features(self.old, by, values).round(3), axis=0, return_index=True)
        return tree_of(features), rows, values


def _features(landmarks: Landmarks, by: str | None, values: Ints) -> Floats:
    if by is None:
        return landmarks.features()
    return np.column_stack([landmarks.features(), FAR * np.searchsorted(values, getattr(landmarks, by))])


def _proposals(old: Landmarks, new: Landmarks, trees: _Trees) -> list[Motion]:
    """The most promising motions that lay a new room or dwelling on an old one of the same form."""
    pairs = np.array(_anchor_pairs(old, new), int).reshape(-1, 2)
    orientations = np.array(list(product((False, True), range(4))))
    n, o = np.repeat(pairs, len(orientations), axis=0).T
    mirrored, quarters = np.tile(orientations, (len(pairs), 1)).T

    def flipped(points: Any, rows: Any = slice(None)) -> Any:
        return np.where(mirrored[rows, None], np.conj(points), points)

    # These lead back, from the new drawing to the old.
    rotation = old.walls[o] / flipped(new.walls[n, None])[:, 0] * 1j**quarters
    shift = old.centre[o] - rotation * flipped(new.centre[n, None])[:, 0]
    storeys = old.storey[o] - new.storey[n]
    namesake = _namesakes(old.rows(o), new.rows(n))
    rows = np.arange(len(n))
    for size, kept in _SAMPLES:
        sample = new.rows(_outermost_first(new, size))
        turn = rotation[rows, None]
        laid = sample._replace(
            centre=turn * flipped(sample.centre, rows) + shift[rows, None],
            storey=sample.storey + storeys[rows, None],
            elongation=turn**2 * flipped(sample.elongation, rows),
        )
        within = SAME_PLACE + _ASKEW * abs(sample.centre - new.centre[n[rows], None])
        misfit = np.minimum(trees.nearest(laid, within.max(initial=0))[0] / within, 1).sum(axis=1)
        rows = rows[np.argsort(misfit, kind="stable")]
        middle = rotation[rows] * flipped(new.centre.mean(), rows)[:, 0] + shift[rows]
        effects = np.column_stack(
            [middle.real, middle.imag, 8 * rotation[rows].real, 8 * rotation[rows].imag]
        )
        effects = np.column_stack([np.rint(effects + 0.123), mirrored[rows], storeys[rows]])
        by_name = rows[namesake[rows]]
        unlike = [
            some[np.sort(np.unique(effect, axis=0, return_index=True)[1])][:kept]
            for some, effect in ((rows, effects), (by_name, effects[namesake[rows]]))
        ]
        rows = np.array(list(dict.fromkeys(np.concatenate(unlike).tolist())), int)
    turns = np.degrees(np.angle(rotation))
    return [
        Motion(turns[row], bool(mirrored[row]), shift[row].real, shift[row].imag, int(storeys[row])).inverse()
        for row in rows
    ]


def _anchor_pairs(old: Landmarks, new: Landmarks) -> list[tuple[int, int]]:
    """Pairs of a new and an old landmark of one form, for a few new ones from all over the drawing."""
    forms, tree = new.forms(), tree_of(old.forms())
    is_known = (new.kind <= DWELLING) & np.isfinite(tree.query(forms, distance_upper_bound=SAME_PLACE)[0])
    known = np.flatnonzero(is_known)
    spread = known[np.linspace(0, len(known) - 1, min(len(known), 2 * _ANCHORS)).astype(int)]
    pairs = []
    for anchor in spread[np.argsort(-new.size[spread], kind="stable")][::2]:
        alike = np.array(tree.query_ball_point(forms[anchor], SAME_PLACE))
        alike = alike[np.argsort(~_namesakes(old.rows(alike), new.rows(anchor)), kind="stable")]
        pairs += [(anchor, each) for each in alike[:_MOST_ALIKE]]
    return pairs


def _namesakes(old: Landmarks, new: Landmarks) -> Any:
    """Row by row, whether they have one GlobalId, or are in dwellings of one name."""
    return (old.key == new.key) & (old.key != 0) | (old.dwelling == new.dwelling) & (old.dwelling != 0)


def _outermost_first(landmarks: Landmarks, count: int) -> Ints:
    """A sample that begins with the drawing's ends, as they tell it from itself shifted by one flat."""
    rooms = np.flatnonzero(landmarks.kind == ROOM)
    centre, storey = landmarks.centre[rooms], landmarks.storey[rooms]
    reach = (centre.real + storey, centre.imag - storey, centre.real + centre.imag + FAR * storey)
    ends = [rooms[end(each)] for each in reach for end in (np.argmin, np.argmax)]
    others = np.random.default_rng(0).permutation(len(landmarks.kind))[:count]
    return np.array(list(dict.fromkeys([*ends, *others]))[:count])


def _least_squares(motion: Motion, old: Any, new: Any) -> Motion:
    """The turn and shift that lay these old points nearest to the new ones."""
    old = np.conj(old) if motion.mirrored else old
    turn = float(np.degrees(np.angle(np.vdot(old - old.mean(), new - new.mean())))) % 360
    square = round(turn / 90) * 90.0
    reach = abs(old - old.mean()).max()
    if abs(turn - square) < _SQUARE and np.radians(abs(turn - square)) * reach < SAME_PLACE / 4:
        turn = square % 360
    shift = new.mean() - Motion(turn).turned(old.mean())
    return motion._replace(turn=turn, x=float(shift.real), y=float(shift.imag))


def _same_effect(a: Motion, b: Motion, landmarks: Landmarks) -> bool:
    alike = (a.mirrored, a.storeys) == (b.mirrored, b.storeys) and abs(a.rotation - b.rotation) < 0.1
    return alike and bool(abs(a.moved(landmarks.centre) - b.moved(landmarks.centre)).max() < SAME_PLACE / 2)
