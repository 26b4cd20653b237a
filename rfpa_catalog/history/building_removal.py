"""What removing plans does to their buildings.

A plan's spaces and edits are taken out of every state of its building. The source's lines stay, since they
show the other plans too, until the building goes with its last plan.
"""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import shapely

from rfpa_catalog.building.building import Building
from rfpa_catalog.building.packing import pack
from rfpa_catalog.history.timeline import Timeline
from rfpa_catalog.reasons import Reason
from rfpa_catalog.store.building_record import outline_key, outline_keys
from rfpa_catalog.store.buildings import (
    NO_EDITS,
    BuildingState,
    add_packed,
    as_read,
    building_states,
    buildings_named,
    is_building_id,
    packed_key,
    relink,
)
from rfpa_catalog.store.floors import additions_to, building_nodes
from rfpa_catalog.store.states import State
from rfpa_catalog.store.store import Store, Transaction, node_change, run, run_for

_Outline = tuple[int, str]  # a room's stored storey and polygon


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
    found = ["an edit to its building"] * any(state.edits != NO_EDITS for state in states)
    for whole, *parts in building_nodes(transaction, (state.building_id for state in states)).values():
        found += [f"{each} on its building" for each in additions_to(whole)]
        for part in parts:
            kind = "shared space" if "polygon" in part.properties else "floor"
            found += [f"{each} on a {kind}" for each in additions_to(part)]
    return list(dict.fromkeys(found))


def take_out(transaction: Transaction, removed: Iterable[Timeline], lost: Collection[str]) -> None:
    """Delete the `lost` buildings, and take plans that have just been deleted out of any other."""
    run_for(transaction, "buildings/delete", ids=list(lost))
    outlines = defaultdict[str, set[_Outline]](set)
    for timeline in removed:
        for properties, rooms in _states(timeline):
            if (building_id := properties.get("rfpa_building")) and building_id not in lost:
                outlines[building_id].update(
                    (room["storey"], room["polygon"]) for room in rooms if "polygon" in room
                )
    for state in building_states(transaction, ids=outlines):
        _erase(transaction, state, outlines[state.building_id])
    relink(transaction, outlines)


def _states(timeline: Timeline) -> Iterator[tuple[dict[str, Any], list[dict[str, Any]]]]:
    """The properties of a plan and of its rooms, now and before each change."""
    yield timeline.stored.node.properties, [room.properties for room in timeline.stored.rooms]
    for step in timeline.steps:
        if step.state:
            yield State.unpacked(step.state)[:2]


def _erase(transaction: Transaction, now: BuildingState, outlines: set[_Outline]) -> None:
    """Take rooms out of all states of a building, but for those that another of its plans has."""
    others = run(transaction, "buildings/outlines", id=now.building_id)[0][0]
    gone = _Rooms(outlines - set(map(tuple, others)))
    kept = run(transaction, "buildings/kept_states", id=now.building_id)
    earlier = {element: BuildingState.read(text) for element, text in kept}
    keys, packed = {}, {}
    for key, state in {state.as_read: state for state in (*earlier.values(), now)}.items():
        data, _ = pack(_without(as_read(transaction, state), gone))
        keys[key] = packed_key(now.building_id, data)
        packed[keys[key]] = data

    def erased(state: BuildingState) -> BuildingState:
        edits = json.loads(state.edits)
        left = [edit for edit in (_edit_without(edit, gone) for edit in edits) if edit]
        return state._replace(
            as_read=keys[state.as_read], edits=state.edits if left == edits else json.dumps(left)
        )

    whole = building_nodes(transaction, [now.building_id])[now.building_id][0]
    changes = [node_change(element, {"state": erased(state).text()}) for element, state in earlier.items()]
    run(
        transaction,
        "store/change_nodes",
        changes=[*changes, node_change(whole.element, erased(now).properties())],
    )
    run_for(transaction, "buildings/delete_packed", keys=list(keys.keys() - packed.keys()))
    add_packed(transaction, packed)


class _Rooms:
    """The outlines of rooms that are removed."""

    def __init__(self, outlines: Collection[_Outline]) -> None:
        self.keys = {outline_key(*outline) for outline in outlines}
        self._storeys = [storey for storey, _ in outlines]
        self._tree = shapely.STRtree(shapely.from_wkt([polygon for _, polygon in outlines]))

    def hold(self, x: float, y: float, storey: int) -> bool:
        return any(
            self._storeys[index] == storey for index in self._tree.query(shapely.Point(x, y), "within")
        )


def _without(building: Building, gone: _Rooms) -> Building:
    """The building without some spaces, and without their doors, stairs and doubts."""
    keys = outline_keys([each.storey for each in building.spaces], [each.polygon for each in building.spaces])
    staying = [index for index, key in enumerate(keys) if key not in gone.keys]
    if len(staying) == len(keys):
        return building
    number = {index: place for place, index in enumerate(staying)}
    owned = {index for dwelling in building.dwellings for index in dwelling.spaces if index in number}

    def left(spaces: Iterable[int]) -> tuple[int, ...]:
        return tuple(number[index] for index in spaces if index in number)

    return replace(
        building,
        spaces=tuple(building.spaces[index] for index in staying),
        dwellings=tuple(
            each._replace(spaces=rooms) for each in building.dwellings if (rooms := left(each.spaces))
        ),
        links=tuple(
            link._replace(a=number[link.a], b=number[link.b])
            for link in building.links
            if link.a in number and link.b in number
        ),
        openings=tuple(
            (opening._replace(rooms=left(opening.rooms)), gap)
            for opening, gap in building.openings
            if number.keys() >= set(opening.rooms) or owned.intersection(opening.rooms)
        ),
        stairs=tuple(
            stair
            for stair in building.stairs
            if not gone.hold(stair.shape.centroid.x, stair.shape.centroid.y, stair.lower)
        ),
        doubts=tuple(
            doubt
            for doubt in building.doubts
            if not (isinstance(doubt, Reason) and doubt.place and gone.hold(*doubt.place))
        ),
        warnings=(),
    )


def _edit_without(edit: dict[str, Any], gone: _Rooms) -> dict[str, Any] | None:
    """An edit, as JSON holds it, without its marks of rooms that are removed. None if it was about those."""

    def is_gone(mark: Mapping[str, Any]) -> bool:
        return gone.hold(mark["x"], mark["y"], mark.get("storey", 0))

    left = {
        key: [mark for mark in edit[key] if not is_gone(mark)] for key in ("rooms", "beside") if edit.get(key)
    }
    needed = [edit[key] for key in ("to", "original") if edit.get(key)]
    if edit["action"] == "add_room" and edit.get("outline"):
        inside = shapely.Polygon(edit["outline"]).point_on_surface()
        needed.append({"x": inside.x, "y": inside.y, "storey": edit.get("storey", 0)})
    return None if left.get("rooms") == [] or any(map(is_gone, needed)) else edit | left
