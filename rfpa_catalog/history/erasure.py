"""Finding a plan's rooms in each state of its building by their outlines, and erasing them there."""

import json
from collections.abc import Iterator, Mapping, Sequence

from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.values import Edit, read_edits, write_edits
from rfpa_catalog.building.erasing import Erasure
from rfpa_catalog.building.packing import pack
from rfpa_catalog.store.building_record import outline_key, outline_keys
from rfpa_catalog.store.buildings import (
    BuildingState,
    add_packed,
    as_read,
    packed_key,
)
from rfpa_catalog.store.floors import building_nodes
from rfpa_catalog.store.store import Transaction, node_change, run, run_for


def erase(transaction: Transaction, now: BuildingState, gone: set[bytes]) -> None:
    """Take the rooms that have these outlines out of all states of a building."""
    others = _rooms_in(transaction, now.building_id)
    kept = run(transaction, "buildings/kept_states", id=now.building_id)
    earlier = {element: BuildingState.read(text) for element, text in kept}
    erasures, keys, packed = {}, {}, {}
    for key, latest in {state.as_read: state for state in (*earlier.values(), now)}.items():
        erasures[key] = _Reading(transaction, latest).erasure(gone, others)
        data, _ = pack(erasures[key].building())
        keys[key] = packed_key(now.building_id, data)
        packed[keys[key]] = data

    def erased(state: BuildingState) -> BuildingState:
        edits = erasures[state.as_read].edits(_edits(state))
        return state._replace(as_read=keys[state.as_read], edits=json.dumps(write_edits(edits)))

    whole = building_nodes(transaction, [now.building_id])[now.building_id][0]
    changes = [node_change(element, {"state": erased(state).text()}) for element, state in earlier.items()]
    changes.append(node_change(whole.element, erased(now).properties()))
    run(transaction, "store/change_nodes", changes=changes)
    run_for(transaction, "buildings/delete_packed", keys=list(keys.keys() - packed.keys()))
    add_packed(transaction, packed)


def named_by_edits(
    transaction: Transaction, state: BuildingState, plans: Mapping[str, Sequence[set[bytes]]]
) -> Iterator[str]:
    """Those plans whose rooms an edit names. Each is given with its rooms' outlines now, and then earlier."""
    reading, rooms = _Reading(transaction, state), _rooms_in(transaction, state.building_id)
    edits = tuple(edit for edit in _edits(state) if not edit.undone)
    for plan, (now, *earlier) in plans.items():
        if reading.erasure(now.union(*earlier), rooms - now).edits(edits) != edits:
            yield plan


def _edits(state: BuildingState) -> tuple[Edit, ...]:
    return read_edits(json.loads(state.edits))


def _rooms_in(transaction: Transaction, building_id: str) -> set[bytes]:
    """The `outline_key` of each room of a building's plans, live or retired."""
    return {outline_key(*room) for room in run(transaction, "buildings/outlines", id=building_id)[0][0]}


class _Reading:
    """A building as it was read in one state, with that state's edits, in which rooms can be looked for."""

    def __init__(self, transaction: Transaction, state: BuildingState) -> None:
        self._edited = EditedBuilding(as_read(transaction, state), _edits(state))
        self._keys_read, self._keys_edited = (
            outline_keys([each.storey for each in spaces], [each.polygon for each in spaces])
            for spaces in (self._edited.as_read.spaces, self._edited.draft.spaces)
        )

    def erasure(self, gone: set[bytes], others: set[bytes]) -> Erasure:
        """The rooms that have one of the `gone` outlines, unless they are now shared or another plan's."""
        draft = self._edited.draft
        needed = {index for index, key in enumerate(self._keys_edited) if key in others}
        found = {
            i for keys in (self._keys_read, self._keys_edited) for i, key in enumerate(keys) if key in gone
        }
        owned = draft.gone.union(*(dwelling.spaces for dwelling in draft.dwellings))
        rooms = [index for index in found - needed if index in owned or draft.spaces[index].dropped]
        return Erasure(self._edited, rooms, needed)
