"""Which stored building each building of a file is, and storing it once its plans are there."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rfpa_catalog.ingest.decisions import Decision
from rfpa_catalog.ingest.files import ReadBuilding
from rfpa_catalog.ingest.revision import Step
from rfpa_catalog.store.buildings import (
    NO_EDITS,
    BuildingState,
    BuildingUpdate,
    add_packed,
    building_states,
    new_ids,
    packed_key,
    write_buildings,
)
from rfpa_catalog.store.changes import Entry
from rfpa_catalog.store.store import run


class BuildingChanges:
    """What one transaction does to the buildings of some files.

    Attributes:
        decisions: Those that it was given, with a `building_id` on each building of their readings.
    """

    def __init__(self, entry: Entry, decisions: Sequence[Decision]) -> None:
        self._entry = entry
        self._updates: dict[str, BuildingUpdate] = {}
        self._packed: dict[str, bytes] = {}
        self._by_file = defaultdict[str, list[BuildingState]](list)
        revised = (each.file_id for file, found, _ in decisions if not file.begun for each in found.revised)
        for state in building_states(entry.transaction, file_ids=revised):
            self._by_file[state.file_id].append(state)
        self.decisions = [each if each.file.begun else self._identified(each) for each in decisions]

    def write(self, written: Sequence[tuple[Decision, Sequence[Step], Sequence[Step]]]) -> None:
        """Store the buildings whose last plans have just been written.

        Each decision comes with the steps that this transaction took, and those that are to come.
        """
        due = [
            (each[0], building)
            for each in written
            if each[0].file.reading.buildings
            for building in _due(*each)
        ]
        stored = building_states(self._entry.transaction, ids=(str(each.building_id) for _, each in due))
        edits = {state.building_id: state.edits for state in stored}
        for decision, building in due:
            self._add(decision, building, building.edits or edits.get(str(building.building_id), NO_EDITS))
        add_packed(self._entry.transaction, self._packed)
        write_buildings(self._entry, list(self._updates.values()))

    def _identified(self, decision: Decision) -> Decision:
        """Give a file's buildings their ids. Its stored ones follow it, and are retired if it lacks them."""
        file, found, _ = decision
        reading, source = file.reading, found.source
        stored = [state for each in found.revised for state in self._by_file[each.file_id]]
        if not (stored or reading.buildings):
            return decision
        ids = {index: each.building_id for index, each in enumerate(reading.buildings) if each.building_id}
        free = {state.building_id for state in stored}.difference(ids.values())
        for index, building_id in self._likely_pairs(decision, stored) if free else ():
            if index not in ids and building_id in free:
                ids[index] = building_id
                free.remove(building_id)
        new = [index for index in range(len(reading.buildings)) if index not in ids]
        names = [f"{source.file_id} {index}" for index in new]
        ids |= zip(new, new_ids(self._entry.transaction, names), strict=True)
        was_read = bool(reading.plans or reading.buildings)
        read_whole = was_read and not (reading.incomplete or reading.failures)
        for state in stored:
            lacking = state.building_id in free
            retired = state.retired or (lacking and read_whole)
            moved = state._replace(project=source.project, file_id=source.file_id, retired=retired)
            self._updates[state.building_id] = BuildingUpdate(
                moved, storeys=None if lacking and was_read else ()
            )
        named = [each._replace(building_id=ids[index]) for index, each in enumerate(reading.buildings)]
        return decision._replace(file=file._replace(reading=replace(reading, buildings=named)))

    def _likely_pairs(self, decision: Decision, stored: Sequence[BuildingState]) -> Iterator[tuple[int, str]]:
        """Indexes of a file's buildings with stored ids: by the plans that they share, and then by name."""
        buildings = decision.file.reading.buildings
        earlier = {step.dwelling: step.earlier.element for step in decision.revision.steps if step.earlier}
        came_from = dict(
            run(self._entry.transaction, "buildings/of_plans", elements=list(earlier.values()))[0][0]
        )
        shared = Counter(
            (index, came_from[earlier[plan]])
            for index, building in enumerate(buildings)
            for plan in building.plans
            if earlier.get(plan) in came_from
        )
        yield from (pair for pair, _ in shared.most_common())
        # A file that shares no plan with those it had holds another building, whatever that is called.
        if (
            earlier
            or not (decision.revision.retired or decision.revision.staying)
            or decision.file.reading.no_dwelling
        ):
            by_name = {state.layout: state.building_id for state in sorted(stored, key=lambda s: -s.retired)}
            yield from (
                (i, by_name[each.layout]) for i, each in enumerate(buildings) if each.layout in by_name
            )

    def _add(self, decision: Decision, building: ReadBuilding, edits: str) -> None:
        building_id, source = str(building.building_id), decision.assignment.source

        def kept(packed: bytes) -> str:
            self._packed[key := packed_key(building_id, packed)] = packed
            return key

        keys = kept(building.as_read), kept(building.lines) if building.lines else None
        state = BuildingState(building_id, source.project, source.file_id, building.layout, *keys, edits)
        record = pickle.loads(building.floors) if building.floors and edits == NO_EDITS else None
        self._updates[building_id] = BuildingUpdate(state, record=record)


def _due(decision: Decision, taken: Sequence[Step], to_come: Sequence[Step]) -> Iterator[ReadBuilding]:
    """The buildings that the steps taken have completed. One that has no step goes with the first."""
    now, later = ({step.dwelling for step in steps} for steps in (taken, to_come))
    for building in decision.file.reading.buildings:
        if later.isdisjoint(building.plans) and not (decision.file.begun and now.isdisjoint(building.plans)):
            yield building
