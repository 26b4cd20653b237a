"""Laying a building's edits over a revision of its file."""

from __future__ import annotations

import cmath
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import KDTree

from rfpa_catalog.building.building import Building
from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.values import SetScale, changed, moved
from rfpa_catalog.errors import UnreadableError, UsageError
from rfpa_catalog.geometry.arrays import Ints
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.reading.profile import NO_PROFILE, Profile

_IN_PLACE = 0.1  # of a usual room's width: a landmark that is no further from its old place has stayed there
_SAME_BUILDING = 0.3  # the share of its landmarks that a motion must bring to their old places
_FEWEST_LANDMARKS = 3  # any two can be laid over any other two
_SAME_SCALE = 0.03
_ANCHORS, _COUNTERPARTS, _SAMPLE, _FINALISTS = 8, 400, 30, 60  # how many of each are tried


class _Landmarks(NamedTuple):
    """Rooms, doors and texts: where each is, as a complex number, and a number for its name or kind."""

    points: NDArray[np.complex128]
    storeys: Ints
    kinds: Ints


def lay_over(
    edited: EditedBuilding, revised: Building, motion: Motion | None = None, profile: Profile = NO_PROFILE
) -> EditedBuilding:
    """A revision, as it was read, with the edits of the building before it.

    Each edit is moved as the drawing was, and finds its rooms by their outlines. One that the revision has
    itself carried out changes nothing. One that no longer fits is marked `misfit`, and is tried again at the
    next revision. Both buildings need their source lines.

    Args:
        motion: From the old building as it was read to the new. Without it, `motion_between` finds it.
    """
    motion = motion or motion_between(edited.as_read, revised)
    # A scale has no outline to be checked by, so it holds only where the drawing is known again.
    known = motion is not None or math.isclose(_span(edited.as_read), _span(revised), rel_tol=_SAME_SCALE)
    edits = [changed(moved(edit, motion or UNMOVED), misfit=False) for edit in edited.edits]
    laid = None
    with suppress(UsageError, UnreadableError):  # only a scale can be refused here
        laid = EditedBuilding(revised, edits, revised_by=profile) if known else None
    if laid is None:
        edits = [changed(edit, misfit=isinstance(edit, SetScale)) for edit in edits]
        laid = EditedBuilding(revised, edits, revised_by=profile)
    return EditedBuilding(revised, laid.edits)  # as the stored edits give it, to the last digit


def motion_between(old: Building, new: Building) -> Motion | None:
    """The motion, with any change of scale, that lays most of a building's landmarks on a revision's.

    Of several that do as well, it is the least. It is None where too few are found again.
    """
    kinds: dict[Hashable, int] = {}
    before, after = _landmarks(old, kinds), _landmarks(new, kinds)
    if min(len(before.points), len(after.points)) < _FEWEST_LANDMARKS:
        return None
    widths = [math.sqrt(space.polygon.area) for space in new.spaces] or [_span(new) / 10]
    near = _IN_PLACE * float(np.median(widths)) or 1.0

    def rows(points: NDArray[np.complex128], storeys: Ints, kinds: Ints) -> NDArray[np.float64]:
        return np.stack(
            np.broadcast_arrays(points.real / near, points.imag / near, 2 * storeys, 2 * kinds), -1
        )

    tree = KDTree(rows(*after))

    def matches(motions: list[Motion], step: int = 1) -> tuple[NDArray[np.float64], Ints]:
        """For each motion and old landmark, how near it comes to a new one, from 0 to 1, and to which."""
        points = np.array([motion.moved(before.points[::step]) for motion in motions])
        storeys = before.storeys[::step] + np.array([[motion.storeys] for motion in motions])
        distances, indexes = tree.query(rows(points, storeys, before.kinds[::step]), distance_upper_bound=1)
        return np.maximum(1 - distances, 0), np.asarray(indexes)

    if len(before.points) == len(after.points) and matches([UNMOVED])[0].min() > 0.99:
        return UNMOVED
    guesses = sorted([UNMOVED, *_guesses(before, after)], key=_size)
    rough = matches(guesses, max(1, len(before.points) // _SAMPLE))[0].sum(axis=1).round(1)
    finalists = [guesses[index] for index in sorted(np.argsort(-rough, kind="stable")[:_FINALISTS])]
    nearness, counterparts = matches(finalists)
    best = int(nearness.sum(axis=1).round(1).argmax())
    found = nearness[best] > 0
    if found.sum() < max(_FEWEST_LANDMARKS, _SAME_BUILDING * min(len(before.points), len(after.points))):
        return None
    motion = finalists[best]
    return (
        motion
        if motion == UNMOVED
        else _fitted(motion, before.points[found], after.points[counterparts[best, found]])
    )


def _landmarks(building: Building, kinds: dict[Hashable, int]) -> _Landmarks:
    """A building's landmarks. A room is there twice, by its use and by its name, since either may change."""
    middles = shapely.get_coordinates(shapely.centroid([space.polygon for space in building.spaces]))
    found: list[tuple[complex, int, Hashable]] = []
    for space, (x, y) in zip(building.spaces, middles.tolist(), strict=True):
        found += [(complex(x, y), space.storey, kind) for kind in (("use", space.use), ("name", space.name))]
    for opening, _ in building.openings:
        found.append(((complex(*opening.start) + complex(*opening.end)) / 2, opening.storey, opening.kind))
    for underlay in building.underlays:
        found += [
            (complex(each.x, each.y), underlay.storey, ("text", each.text)) for each in underlay.captions
        ]
    return _Landmarks(
        np.array([point for point, _, _ in found], complex),
        np.array([storey for _, storey, _ in found], np.int64),
        np.array([kinds.setdefault(kind, len(kinds)) for _, _, kind in found], np.int64),
    )


def _guesses(before: _Landmarks, after: _Landmarks) -> Iterator[Motion]:
    """The motions that take two neighbouring landmarks of rare kinds to two of the same kinds."""
    counts = Counter(after.kinds.tolist())
    by_rarity = sorted(
        (i for i, kind in enumerate(before.kinds) if counts[kind]), key=lambda i: counts[before.kinds[i]]
    )
    rare = np.array(by_rarity[: _ANCHORS * _SAMPLE], np.int64)
    for first in by_rarity[: 3 * _ANCHORS : 3]:
        apart = np.abs(before.points[rare] - before.points[first])
        others = np.flatnonzero((before.storeys[rare] == before.storeys[first]) & (apart > 1e-6))
        if not len(others):
            continue
        second = rare[others[np.argsort(apart[others])[min(len(others) - 1, _ANCHORS)]]]
        start, end = complex(before.points[first]), complex(before.points[second])
        for here in np.flatnonzero(after.kinds == before.kinds[first])[:_COUNTERPARTS].tolist():
            ends = after.points[
                (after.kinds == before.kinds[second]) & (after.storeys == after.storeys[here])
            ]
            new_start, storeys = complex(after.points[here]), int(after.storeys[here] - before.storeys[first])
            for new_end in sorted(ends.tolist(), key=lambda point: abs(point - new_start))[:3]:
                for mirrored in (False, True) if new_end != new_start else ():
                    a, b = (start.conjugate(), end.conjugate()) if mirrored else (start, end)
                    factor = (new_end - new_start) / (b - a)
                    yield _motion(factor, new_start - factor * a, mirrored, storeys)


def _fitted(rough: Motion, old: NDArray[np.complex128], new: NDArray[np.complex128]) -> Motion:
    """The motion that fits matched points best, leaving out those that the revision has itself moved."""
    old = old.conj() if rough.mirrored else old
    factor, kept = rough.scale * rough.rotation, np.ones(len(old), bool)
    for _ in range(4):
        a, b = old[kept] - old[kept].mean(), new[kept] - new[kept].mean()
        factor = complex(np.vdot(a, b) / np.vdot(a, a)) if np.abs(a).max() > 1e-6 else factor
        factor /= abs(factor) if abs(abs(factor) - 1) < _SAME_SCALE / 3 else 1
        shift = complex((new[kept] - factor * old[kept]).mean())
        misses = np.abs(factor * old + shift - new)
        kept = misses <= 1.5 * np.median(misses) + 1e-6
    return _motion(factor, shift, rough.mirrored, rough.storeys)


def _motion(factor: complex, shift: complex, mirrored: bool, storeys: int) -> Motion:
    turn = round(math.degrees(cmath.phase(factor)), 9) % 360
    return Motion(turn, mirrored, shift.real, shift.imag, storeys, round(abs(factor), 12))


def _size(motion: Motion) -> tuple[float, ...]:
    """A key by which the motion that changes least comes first."""
    turn = round(min(motion.turn, 360 - motion.turn))
    return motion != UNMOVED, motion.mirrored, turn, abs(motion.storeys), math.hypot(motion.x, motion.y)


def _span(building: Building) -> float:
    """The diagonal of all that a building shows, in its metres."""
    shapes = [*(space.polygon for space in building.spaces), *(each.lines for each in building.underlays)]
    west, south, east, north = np.nan_to_num(shapely.total_bounds(shapes or [shapely.Point()]))
    return math.hypot(east - west, north - south)
