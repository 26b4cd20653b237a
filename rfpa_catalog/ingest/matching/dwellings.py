"""Which stored dwelling each dwelling of a revision is, and whether it is the same building at all."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.matching.alignment import motions_between
from rfpa_catalog.ingest.matching.landmarks import Landmarks, global_id, landmarks_of
from rfpa_catalog.ingest.matching.pairing import Known, Pair, Pairing
from rfpa_catalog.ingest.matching.ranking import Indexes, by_key
from rfpa_catalog.plan import Plan

_MOST_MOTIONS = 8  # a square building has so many


class Matches(NamedTuple):
    """What became of a file's dwellings. The keys are indexes of new ones.

    Attributes:
        candidates: For a dwelling that is not paired, the unpaired ones that it may be.
        drawing: How the drawing as a whole moved; None if that is not known.
    """

    pairs: dict[int, Pair]
    candidates: dict[int, list[int]]
    drawing: Motion | None
    same_building: bool


def match_dwellings(old: Sequence[Known], new: Sequence[Plan], *, same_content: bool = False) -> Matches:
    """Match a revision's dwellings to the stored ones.

    Args:
        same_content: The file is the same, and only the way in which it is read has changed.
    """
    drawn = [_as_drawn(each.plan) if each.frame == UNMOVED else None for each in old]
    untouched = by_key(drawn, [_as_drawn(plan) for plan in new])
    if len(untouched) == len(new):
        return Matches({n: Pair(o) for n, o in untouched.items()}, {}, UNMOVED, True)
    if not old:
        return Matches({}, {}, None, False)
    pairs = zip(old, landmarks_of([each.plan for each in old]), strict=True)
    was, now = [marks.moved(each.frame) for each, marks in pairs], landmarks_of(new)
    motions = motions_between(Landmarks.joined(was), Landmarks.joined(now))
    if same_content:  # a reader may choose another origin, but turns nothing
        motions = [motion for motion in motions if not (motion.turn or motion.mirrored)]
    pairings = [
        Pairing(old, new, was, now, motion, same_content) for motion in motions[:_MOST_MOTIONS] or [UNMOVED]
    ]
    return _agreed(pairings, old, new, same_content)


def _agreed(
    pairings: Sequence[Pairing], old: Sequence[Known], new: Sequence[Plan], same_content: bool
) -> Matches:
    """What holds under every motion that the drawing may have made."""
    first = pairings[0]
    sure = {n: o for n, o in first.pairs.items() if all(each.pairs.get(n) == o for each in pairings)}
    taken = set(sure.values())
    n_free = [n for n in range(len(new)) if n not in sure]
    o_free = [o for o, each in enumerate(old) if o not in taken and not each.retired]
    possible: dict[Indexes, bool] = {}
    for pairing in pairings if n_free and o_free else ():
        for pair, by_rooms in pairing.possible(n_free, o_free).items():
            possible[pair] = by_rooms or possible.get(pair, False)

    # It is the same building if most of its dwellings show it. One with its old name or place counts twice.
    physical = first.physical & sure.keys()
    unmoved = first.in_place if first.motion == UNMOVED else set()
    certain = {n for n in physical if n in unmoved or first.named_alike(n, sure[n])}
    doubtful = {n for (n, _), by_rooms in possible.items() if by_rooms}
    fewer = min(sum(not each.retired for each in old) or len(old), len(new))
    # Any flat can be laid on another of its type, so one flat that moved shows nothing of its neighbours.
    alone = len(physical) == 1 and not certain and first.motion != UNMOVED and max(len(old), len(new)) > 1
    same_building = (
        same_content
        or len(certain) > 1
        or (2 * (len(physical) + len(certain)) > fewer and not alone)
        or (bool(doubtful) and 2 * len(physical | doubtful) > len(new))
    )
    if not same_building:
        sure, possible = {n: sure[n] for n in certain}, {}
    pairs = {}
    for n, o in sure.items():
        found = [each.pair(n) for each in pairings]
        motions = [motion for pair in found for motion in pair.motions]
        pairs[n] = Pair(o, motions, [motion for pair in found for motion in pair.compass])
    candidates = defaultdict(list)
    for n, o in sorted(possible):
        candidates[n].append(o)
    in_place = any(first.overlap(n, o).smaller > 0.5 for n, o in (*sure.items(), *possible))
    drawing = first.motion if same_building and len(pairings) == 1 and in_place else None
    return Matches(pairs, dict(candidates), drawing, same_building)


def _as_drawn(plan: Plan) -> Hashable:
    return plan.dwelling, frozenset((room.storey, room.polygon.wkb, global_id(room)) for room in plan.rooms)
