"""What removing plans does to their buildings.

A plan's spaces and edits are taken out of every state of its building. The source's lines stay, since they
show the other plans too, until the building goes with its last plan.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

from rfpa_catalog.history.timeline import Timeline
from rfpa_catalog.store.building_record import outline_key
from rfpa_catalog.store.buildings import (
    BuildingState,
    building_states,
    buildings_named,
    is_building_id,
    relink,
)
from rfpa_catalog.store.floors import additions_to, building_nodes
from rfpa_catalog.store.states import State
from rfpa_catalog.store.store import Store, Transaction, run, run_for


def without_plans(store: Store, *, project: str | None = None, name: str | None = None) -> dict[str, str]:
    """The buildings of a project or of a name that have no live plan, as `remove` takes them.

    That is, the id of each and of its retired plans, by their element ids.
    """
    ids = buildings_named(store, name) if name else []
    found: dict[str, str] = {}
    for element, building_id, retired in store.read("buildings/without_plans", project=project, ids=ids):
        found |= dict(retired) or {element: building_id}
    return found


def buildings_lost(transaction: Transaction, elements: Mapping[str, str]) -> dict[str, list[BuildingState]]:
    """The buildings that go with these plans and buildings, each under the element id of one of those."""
    owners = dict(map(tuple, run(transaction, "buildings/last_plans", elements=list(elements))))
    owners |= {name: element for element, name in elements.items() if is_building_id(name)}
    lost = defaultdict(list)
    for state in building_states(transaction, ids=owners):
        lost[owners[state.building_id]].append(state)
    return lost


def building_additions(transaction: Transaction, states: Sequence[BuildingState]) -> list[str]:
    """What people have edited in these buildings, or added to them, their floors and their shared spaces."""
    if not states:
        return []
    found = ["an edit to its building"] * any(map(_has_edits, states))
    for whole, *parts in building_nodes(transaction, (state.building_id for state in states)).values():
        found += [f"{each} on its building" for each in additions_to(whole)]
        for part in parts:
            kind = "shared space" if "polygon" in part.properties else "floor"
            found += [f"{each} on a {kind}" for each in additions_to(part)]
    return list(dict.fromkeys(found))


def edited_plans(transaction: Transaction, plans: Sequence[Timeline]) -> set[str]:
    """The element ids of those of these plans whose rooms are named by an edit of their building."""
    by_building = defaultdict(list)
    for timeline in plans:
        by_building[timeline.stored.node.properties.get("rfpa_building")].append(timeline)
    found: set[str] = set()
    for state in filter(_has_edits, building_states(transaction, ids=filter(None, by_building))):
        from rfpa_catalog.history.erasure import named_by_edits  # imports numba

        outlines = {
            each.stored.node.element: [keys for _, keys in _states(each)]
            for each in by_building[state.building_id]
        }
        found.update(named_by_edits(transaction, state, outlines))
    return found


def take_out(transaction: Transaction, removed: Iterable[Timeline], lost: Collection[str]) -> None:
    """Delete the `lost` buildings, and take plans that have just been deleted out of any other."""
    run_for(transaction, "buildings/delete", ids=list(lost))
    gone = defaultdict[str, set[bytes]](set)
    for timeline in removed:
        for building_id, rooms in _states(timeline):
            if building_id and building_id not in lost:
                gone[building_id] |= rooms
    for state in building_states(transaction, ids=gone):
        from rfpa_catalog.history.erasure import erase  # imports numba

        erase(transaction, state, gone[state.building_id])
    relink(transaction, gone)


def _has_edits(state: BuildingState) -> bool:
    return not all(edit.get("undone") for edit in json.loads(state.edits))


def _states(timeline: Timeline) -> Iterator[tuple[str | None, set[bytes]]]:
    """A plan's building and its rooms' `outline_key`s: now, and before each change."""
    now = timeline.stored.node.properties, [room.properties for room in timeline.stored.rooms]
    for plan, rooms in (now, *(State.unpacked(step.state)[:2] for step in timeline.steps if step.state)):
        yield (
            plan.get("rfpa_building"),
            {outline_key(room.get("storey", 0), room.get("polygon", "")) for room in rooms},
        )
