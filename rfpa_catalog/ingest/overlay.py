"""Laying people's edits over a new reading of their file, before its plans are matched to the stored ones."""

from __future__ import annotations

import json
import math
import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from rfpa_catalog.building.packing import unpack
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.files import Reading
from rfpa_catalog.ingest.identity import Assignment, Rules
from rfpa_catalog.ingest.matching.dwellings import Matches, match_dwellings
from rfpa_catalog.ingest.matching.pairing import Known
from rfpa_catalog.ingest.revision import Earlier
from rfpa_catalog.reading.options import merged
from rfpa_catalog.store.buildings import NO_EDITS, BuildingState, as_read, building_states, packed_key
from rfpa_catalog.store.record import plan_of, record_of
from rfpa_catalog.store.store import Transaction

if TYPE_CHECKING:
    from rfpa_catalog.building.edits.edited import EditedBuilding
    from rfpa_catalog.building.edits.values import Edit
    from rfpa_catalog.plan import Plan
    from rfpa_catalog.reading.profile import Profile

_RESIZED = 0.05  # the share of its area by which a dwelling may change and still show its motion


class Overlay:
    """The edits of some stored files. A file that has none costs nothing more."""

    def __init__(self, transaction: Transaction, file_ids: Iterable[str], rules: Rules) -> None:
        self._transaction, self._rules = transaction, rules
        self._states = defaultdict[str, list[BuildingState]](list)
        for state in building_states(transaction, file_ids=set(file_ids)):
            self._states[state.file_id].append(state)

    def laid_over(
        self, reading: Reading[bytes], options: str, found: Assignment, earlier: Sequence[Earlier]
    ) -> Reading[bytes]:
        """A reading whose buildings and plans have the edits of the stored file that it revises."""
        states = [state for each in found.revised for state in self._states[each.file_id]]
        alone = [each for each in earlier if each.edits]
        if not (reading.plans or reading.buildings) or not (
            alone or any(s.edits != NO_EDITS for s in states)
        ):
            return reading
        same_content = bool(found.known and found.known.digest == reading.digest)
        laying = _Laying(reading, merged("{}", options)[0].full_profile(), same_content)
        laying.of_buildings(self._transaction, states, may_be_another=self._rules.replace)
        if alone:
            laying.of_plans(earlier)
        return laying.result()


class _Laying:
    """One reading while edits are laid over it. `edited` has its buildings that take any, by index."""

    def __init__(self, reading: Reading[bytes], profile: Profile, same_content: bool) -> None:
        self.reading, self.profile, self.same_content = reading, profile, same_content
        self.records = list(reading.plans)
        self.plans = [plan_of(pickle.loads(record)) for record in reading.plans]
        self.building_of = {plan: i for i, each in enumerate(reading.buildings) for plan in each.plans}
        self.edited: dict[int, EditedBuilding] = {}
        self.ids: dict[int, str] = {}

    def of_buildings(
        self, transaction: Transaction, states: Sequence[BuildingState], *, may_be_another: bool
    ) -> None:
        """Lay each stored building's edits over the one that has most of its dwellings, or else its name."""
        from rfpa_catalog.building.edits.edited import EditedBuilding  # imports pydantic
        from rfpa_catalog.building.edits.revisions import lay_over
        from rfpa_catalog.building.edits.values import read_edits

        states = sorted(states, key=lambda state: state.retired)
        stored = [as_read(transaction, state, lines=state.edits != NO_EDITS) for state in states]
        old = [(index, plan) for index, building in enumerate(stored) for plan in building.plans]
        matches = self._matched([Known(plan, states[index].retired) for index, plan in old])
        shared = Counter(
            (old[pair.old][0], self.building_of[new])
            for new, pair in matches.pairs.items()
            if new in self.building_of
        )
        named = [
            (index, new)
            for index, state in enumerate(states)
            for new, building in enumerate(self.reading.buildings)
            if state.layout == building.layout or len(states) == len(self.reading.buildings) == 1
            if matches.same_building or not (stored[index].dwellings and (may_be_another or state.retired))
        ]
        for index, new in (*(pair for pair, _ in shared.most_common()), *named):
            state, read = states[index], self.reading.buildings[new]
            if new in self.ids or state.building_id in self.ids.values():
                continue
            self.ids[new] = state.building_id
            if state.edits == NO_EDITS:
                continue
            unchanged = packed_key(state.building_id, read.as_read) == state.as_read
            if unchanged and (stored[index].spaces or self.same_content):
                motion: Motion | None = UNMOVED
            else:
                motion = self._motion(matches, {i: plan for i, (own, plan) in enumerate(old) if own == index})
            edited = EditedBuilding(stored[index], read_edits(json.loads(state.edits)))
            self.edited[new] = lay_over(
                edited, unpack(read.as_read, read.lines), motion, profile=self.profile
            )

    def of_plans(self, earlier: Sequence[Earlier]) -> None:
        """Lay over the edits of plans that had no building. Where one has a building now, that takes them."""
        from rfpa_catalog.building.edits.edited import EditedBuilding, building_of
        from rfpa_catalog.building.edits.values import write_edits

        matches = self._matched([Known(each.plan, each.retired and not each.withdrawn) for each in earlier])
        for new, pair in matches.pairs.items():
            if not (edits := _moved(earlier[pair.old].edits, pair.motions)):
                continue
            if (index := self.building_of.get(new)) is not None:
                read, so_far = self.reading.buildings[index], self.edited.get(index)
                building = so_far.as_read if so_far else unpack(read.as_read, read.lines)
                edits[:0] = so_far.edits if so_far else ()
                self.edited[index] = EditedBuilding(building, edits, revised_by=self.profile)
                continue
            edited = EditedBuilding(building_of(self.plans[new]), edits, revised_by=self.profile)
            if len(edited.building.dwellings) == 1:
                record = record_of(edited.building.plans[0])
                record.properties["rfpa_edits"] = json.dumps(write_edits(edited.edits))
                self.records[new] = pickle.dumps(record)

    def result(self) -> Reading[bytes]:
        """The reading, with the plans of each edited building in place of those that were read."""
        from rfpa_catalog.building.edits.values import write_edits

        kept = [index for index in range(len(self.records)) if self.building_of.get(index) not in self.edited]
        reading = replace(self.reading, plans=self.records).with_only(kept)
        for index, read in enumerate(reading.buildings):
            read = read._replace(building_id=self.ids.get(index), edits=NO_EDITS)
            if edited := self.edited.get(index):
                plans, first = self._plans_of(index), len(reading.plans)
                reading.plans += [pickle.dumps(record_of(plan)) for plan in plans]
                reading.dwellings += [plan.dwelling for plan in plans]
                edits = json.dumps(write_edits(edited.edits))
                read = read._replace(plans=range(first, len(reading.plans)), edits=edits, floors=None)
            reading.buildings[index] = read
        reading.several |= bool(self.edited)
        reading.no_dwelling = None if reading.plans else reading.no_dwelling or "its edits leave no dwelling"
        return reading

    def _plans_of(self, index: int) -> list[Plan]:
        """An edited building's plans, less any that the reading left out as those of another file."""
        edited, read = self.edited[index], self.reading.buildings[index].plans
        if len(read) == len(edited.as_read.dwellings):
            return edited.building.plans
        left_out = set(map(_site, edited.as_read.plans)) - {_site(self.plans[each]) for each in read}
        return [plan for plan in edited.building.plans if _site(plan) not in left_out]

    def _motion(self, matches: Matches, own: Mapping[int, Plan]) -> Motion | None:
        """How a building has moved, as its dwellings show it. None leaves that to its rooms and text.

        Dwellings that have changed size show nothing, for the drawing's scale may have been put right.
        """
        motions = {
            motion
            for new, pair in matches.pairs.items()
            if pair.old in own
            and math.isclose(_size(own[pair.old]), _size(self.plans[new]), rel_tol=_RESIZED)
            for motion in pair.motions
        }
        return motions.pop() if len(motions) == 1 else matches.drawing if motions else None

    def _matched(self, known: Sequence[Known]) -> Matches:
        if not (known and self.plans):
            return Matches({}, {}, None, False)
        return match_dwellings(known, self.plans, same_content=self.same_content)


def _moved(edits: str | None, motions: Sequence[Motion]) -> list[Edit]:
    """A plan's edits after it has moved. If it may have moved in several ways, none of them fits."""
    from rfpa_catalog.building.edits.values import changed, moved, read_edits

    stored = read_edits(json.loads(edits or NO_EDITS))
    return [changed(moved(edit, motions[0]), misfit=len(set(motions)) > 1) for edit in stored]


def _size(plan: Plan) -> float:
    return sum(room.area for room in plan.rooms)


def _site(plan: Plan) -> frozenset[tuple[float, ...]]:
    return frozenset((room.storey, *(round(each, 3) for each in room.polygon.bounds)) for room in plan.rooms)
