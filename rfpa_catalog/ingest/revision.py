"""What a reading of a file means for its stored plans: which it revises, adds and retires, and their ids."""

from __future__ import annotations

import pickle
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.ingest.files import Reading, free_suffixes
from rfpa_catalog.ingest.identity import KnownSource
from rfpa_catalog.ingest.matching.dwellings import Matches, match_dwellings
from rfpa_catalog.ingest.matching.frames import FIRST, Frame
from rfpa_catalog.ingest.matching.pairing import Known, Pair
from rfpa_catalog.store.corrections import Corrections, file_north
from rfpa_catalog.store.record import plans_of
from rfpa_catalog.store.store import BATCH, Transaction, batches, run
from rfpa_catalog.store.stored import StoredPlan, stored_nodes

if TYPE_CHECKING:
    from rfpa_catalog.plan import Plan

_ROWS_OF_TEXT = (".csv", ".tsv", ".txt")  # formats that are still valid when they are cut off


class Earlier(NamedTuple):
    """A stored plan, with no more than matching needs, for a file may have very many."""

    element: str
    file_id: str
    plan: Plan
    retired: bool
    frame: Frame
    corrections: Corrections
    added_to: bool
    withdrawn: bool = False
    edits: str | None = None

    @classmethod
    def of(cls, stored: StoredPlan) -> Earlier:
        properties = stored.node.properties
        placed = stored.node.element, properties["rfpa_file"], stored.plan(), stored.retired
        frame, edited = (
            Frame.read(properties.get("rfpa_frame")),
            (stored.withdrawn, properties.get("rfpa_edits")),
        )
        return cls(*placed, frame, stored.corrections, bool(stored.additions()), *edited)

    @property
    def suffix(self) -> str:
        """What follows the file's id in its own."""
        return self.plan.plan_id.removeprefix(self.file_id)


class Step(NamedTuple):
    """What becomes of the dwelling with this index in the reading.

    Attributes:
        earlier: The stored plan that it is, and `pair` how that has moved.
        candidates: The suffixes of the retired plans that it may be.
    """

    dwelling: int
    suffix: str
    earlier: Earlier | None = None
    pair: Pair | None = None
    candidates: Sequence[str] = ()


@dataclass
class Revision:
    """A file's new reading against its stored plans.

    Attributes:
        retired: The plans that it no longer holds. `staying` are those that are left as they are.
        held_back: The dwellings of an incomplete reading that are not stored, as they may be only parts.
        compass: How the drawing as a whole may have turned; empty if nothing tells.
        north: The north that was set for the whole file, before that.
        same_content: Whether only the way in which the file is read has changed.
    """

    steps: list[Step]
    frame: Frame = FIRST
    retired: list[Earlier] = field(default_factory=list)
    staying: list[Earlier] = field(default_factory=list)
    held_back: list[int] = field(default_factory=list)
    compass: Sequence[Motion] = ()
    north: Corrections | None = None
    same_content: bool = False


def earlier_plans(transaction: Transaction, file_ids: Iterable[str]) -> dict[str, list[Earlier]]:
    """The plans of these files, retired ones too, by file id."""
    found: defaultdict[str, list[Earlier]] = defaultdict(list)
    wanted = list(set(file_ids))
    elements = run(transaction, "ingest/file_plans", file_ids=wanted)[0][0] if wanted else ()
    for some in batches(elements, 2 * BATCH):
        for each in map(Earlier.of, stored_nodes(transaction, some)):
            found[each.file_id].append(each)
    return found


def first_revision(reading: Reading[bytes]) -> Revision:
    """For a file that has no plans yet."""
    return Revision([Step(*each) for each in enumerate(reading.suffixes())])


class Comparison:
    """A reading, matched to the plans of a stored file.

    Args:
        earlier: That file's plans, then any that were stored apart and now join them.
    """

    def __init__(self, reading: Reading[bytes], known: KnownSource, earlier: Sequence[Earlier]) -> None:
        self._reading, self._earlier = reading, earlier
        records = map(pickle.loads, reading.plans)
        rows = ((record.properties, record.rooms, record.links) for record in records)
        self._new = [plan for some in batches(rows, BATCH) for plan in plans_of(some)]
        self._frame, self._same_content = Frame.read(known.frame), known.digest == reading.digest
        self._drawings: defaultdict[tuple[str, str], list[Earlier]] = defaultdict(list)
        for each in earlier:
            self._drawings[each.file_id, each.frame.drawing].append(each)
        self._latest = self._drawings.pop((known.file_id, self._frame.drawing), [])
        self._matches = self._matched(self._latest, self._frame, self._same_content)

    @property
    def same_building(self) -> bool:
        """Whether it is the building that the file held."""
        return self._matches.same_building

    @property
    def fits(self) -> bool:
        """Whether it is that building beyond doubt."""
        return self.same_building and bool(self._matches.pairs)

    def seems_cut_off(self, name: str) -> bool:
        """Whether a text table ends part way through a dwelling, and lacks others."""
        last = self._matches.pairs.get(len(self._new) - 1)
        lacks_some = sum(not each.retired for each in self._latest) > len(self._new)
        if not (last and lacks_some and name.lower().endswith(_ROWS_OF_TEXT)):
            return False
        old, new = self._latest[last.old].plan, self._new[-1]
        was, now = ({room.polygon for room in plan.rooms} for plan in (old, new))
        return now < was or (now == was and len(new.openings) < len(old.openings))

    def revision(self, stamp: str, *, same_plan: bool = False) -> Revision:
        """What is to be done.

        Args:
            stamp: Of the reading.
            same_plan: The user says that its one plan is the stored one.
        """
        pairs = dict(self._pairs)
        live = [each for each in self._earlier if not each.retired]
        if same_plan and live and not pairs:
            pairs[0] = live[0], Pair(0)
        paired = {each.element for each, _ in pairs.values()}
        candidates = {
            index: [self._latest[old].suffix for old in olds if self._latest[old].element not in paired]
            for index, olds in self._matches.candidates.items()
            if index not in pairs
        }
        revision = Revision([], same_content=self._same_content)
        if self._reading.incomplete or self._reading.failures:
            revision.held_back = [index for index, olds in candidates.items() if olds]
            for index, (each, _) in list(pairs.items()) if self._reading.incomplete else ():
                if len(self._new[index].rooms) < len(each.plan.rooms) and not self._same_content:
                    revision.held_back.append(index)
                    paired.remove(pairs.pop(index)[0].element)
        else:
            revision.retired = [each for each in live if each.element not in paired]
        gone = paired | {each.element for each in revision.retired}
        revision.staying = [each for each in self._earlier if each.element not in gone]
        suffixes = self._suffixes({index: each for index, (each, _) in pairs.items()}, revision)
        for index, suffix in sorted(suffixes.items()):
            step = Step(index, suffix, candidates=candidates.get(index, ()))
            revision.steps.append(Step(index, suffix, *pairs[index]) if index in pairs else step)
        motion = self._matches.drawing
        revision.frame = (
            Frame(self._frame.drawing, self._frame.motion.then(motion)) if motion else Frame(stamp)
        )
        revision.compass = (
            [motion]
            if motion
            else [turn for each, pair in pairs.values() if not each.retired for turn in pair.compass]
        )
        if self.same_building:
            revision.north = self._file_north()
        return revision

    @cached_property
    def _pairs(self) -> dict[int, tuple[Earlier, Pair]]:
        """The pairs in the latest drawing, and for what is left those in a drawing that comes back."""
        pairs = {index: (self._latest[pair.old], pair) for index, pair in self._matches.pairs.items()}
        for plans in reversed(self._drawings.values()):
            if len(pairs) == len(self._new) and all(each.retired for each in plans):
                continue
            matches = self._matched(plans, plans[0].frame, False)
            for index, pair in matches.pairs.items() if matches.same_building else ():
                twin = plans[pair.old]  # where a file was stored twice, people may have added to either
                if index not in pairs or (
                    twin.added_to and not twin.retired and not pairs[index][0].added_to
                ):
                    pairs[index] = twin, pair
        return pairs

    def _matched(self, plans: Sequence[Earlier], frame: Frame, same_content: bool) -> Matches:
        known = [
            Known(each.plan, each.retired and not each.withdrawn, each.frame.motion_to(frame))
            for each in plans
        ]
        return match_dwellings(known, self._new, same_content=same_content)

    def _suffixes(self, earlier: dict[int, Earlier], revision: Revision) -> dict[int, str]:
        """Each dwelling's name if that is free, else what it had, else a number that no plan has had."""
        indexes = sorted(set(range(len(self._new))).difference(revision.held_back))
        taken = {each.suffix for each in revision.staying if not each.retired}
        several = self._reading.several
        names = {n: f"#{name}" for n in indexes if (name := self._reading.dwellings[n]) is not None}
        had = sorted(earlier.items(), key=lambda item: item[1].retired)
        wishes = [*names.items(), *((n, each.suffix) for n, each in had if each.suffix)]
        found: dict[int, str] = {}
        for index, suffix in wishes if several else [(0, "")] * len(indexes):
            if index not in found and suffix not in taken:
                found[index] = suffix
                taken.add(suffix)
        numbers = free_suffixes(taken | {each.suffix for each in self._earlier})
        return {index: found[index] if index in found else next(numbers) for index in indexes}

    def _file_north(self) -> Corrections | None:
        live = [each.corrections for each in self._latest if not each.retired]
        north = file_north(live)
        return next(
            (each._replace(rooms={}) for each in live if north is not None and each.north == north), None
        )
