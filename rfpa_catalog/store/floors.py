"""Making the graph show buildings as their records do. Only the nodes and links that differ are written.

A dwelling's plan is the live one, among those that came from its building, whose rooms have its outlines.
What a building no longer has is deleted. If people have added to it, it is set aside instead: a node gives up
the labels that queries use, and a link's type gains `HAD_`. Either is taken back when it is wanted again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import shapely

from rfpa_catalog.building.building import Building
from rfpa_catalog.store import labels
from rfpa_catalog.store.building_record import WHOLE, BuildingRecord, End, dwelling_keys, outline_key
from rfpa_catalog.store.properties import BUILDING, BUILDING_LINK, FLOOR, POSITION, SHARED_SPACE, Properties
from rfpa_catalog.store.store import Transaction, node_change, run, run_for
from rfpa_catalog.store.stored import Node, node_additions

_PART = FLOOR | SHARED_SPACE
_MOSTLY = 0.5  # a redrawn shared space is still the one that covered more than this share of it


class PlacedPlan(NamedTuple):
    """A live plan. `rooms` has the element id and the `room_id` of each, in the order of its dwelling's."""

    element: str
    plan_id: str
    rooms: list[tuple[str, str]]


class Floors(NamedTuple):
    """What the graph is to show of one building.

    Attributes:
        plans: The plan of each of the record's dwellings.
        storeys: Those that the record covers; None for all.
        shown: False for a building that no query is to find.
    """

    building_id: str
    record: BuildingRecord
    plans: Sequence[PlacedPlan]
    storeys: Collection[int] | None
    shown: bool


class LivePlans:
    """The live plans that came from some buildings, to be found by their rooms' outlines."""

    def __init__(self, transaction: Transaction, building_ids: Iterable[str]) -> None:
        self._rows = dict(map(tuple, run(transaction, "buildings/plans", ids=list(building_ids))))

    def any_in(self, building_id: str) -> bool:
        return building_id in self._rows

    def of(self, building_id: str, dwellings: Sequence[Sequence[bytes]]) -> list[PlacedPlan | None]:
        """The plan of each dwelling, which is given as its rooms' `outline_key`s; None where it has none."""
        by_outlines = defaultdict(list)
        for element, plan_id, rooms in self._rows.get(building_id, ()):
            keyed = sorted((outline_key(*room[2:]), room[0], room[1]) for room in rooms)
            by_outlines[tuple(key for key, *_ in keyed)].append((element, plan_id, keyed))
        found: list[PlacedPlan | None] = []
        for keys in dwellings:
            if alike := by_outlines.get(tuple(sorted(keys))):
                element, plan_id, keyed = alike.pop(0)
                in_order = sorted(zip(sorted(range(len(keys)), key=keys.__getitem__), keyed, strict=True))
                found.append(PlacedPlan(element, plan_id, [room[1:] for _, room in in_order]))
            else:
                found.append(None)
        return found


def placed_plans(transaction: Transaction, building_id: str, building: Building) -> list[PlacedPlan | None]:
    """The live plan of each of a stored building's dwellings; None where it has none."""
    return LivePlans(transaction, [building_id]).of(building_id, dwelling_keys(building))


def building_nodes(transaction: Transaction, building_ids: Iterable[str]) -> dict[str, list[Node]]:
    """Each building's own node, then those of its floors and shared spaces, be they set aside or not."""
    rows = run(transaction, "buildings/nodes", ids=list(building_ids))
    return {building_id: [Node(*node) for node in nodes] for building_id, nodes in rows}


def additions_to(node: Node) -> list[str]:
    """What people have added to the node of a building, a floor or a shared space."""
    ours = BUILDING if labels.STORED_BUILDING in node.labels else _PART
    return node_additions(node, ours, labels.OUR_BUILDING_LABELS)


@dataclass
class Differences:
    """What must be written for the graph to show some buildings.

    An end of a new link is an element id, or the index of one of `new_nodes`.
    """

    new_nodes: list[Any] = field(default_factory=list)
    new_links: list[tuple[str, str | int, str | int, Properties]] = field(default_factory=list)
    changed_nodes: list[Any] = field(default_factory=list)
    changed_links: list[Any] = field(default_factory=list)
    retyped_links: list[Any] = field(default_factory=list)
    gone_nodes: list[str] = field(default_factory=list)
    gone_links: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def write(self, transaction: Transaction) -> None:
        made = run(transaction, "backup/create_nodes", rows=self.new_nodes)[0][0] if self.new_nodes else []
        links = [
            [kind, made[a] if isinstance(a, int) else a, made[b] if isinstance(b, int) else b, properties]
            for kind, a, b, properties in self.new_links
        ]
        run_for(transaction, "buildings/add_links", links=links)
        run_for(transaction, "store/change_nodes", changes=self.changed_nodes)
        run_for(transaction, "store/change_links", changes=self.changed_links)
        run_for(transaction, "store/retype_links", links=self.retyped_links)
        run_for(transaction, "store/delete_links", links=self.gone_links)
        run_for(transaction, "store/delete_nodes", nodes=self.gone_nodes)


def differences(transaction: Transaction, wanted: Sequence[Floors]) -> Differences:
    """How the graph differs from what it is to show of these buildings."""
    found = Differences()
    nodes = building_nodes(transaction, (each.building_id for each in wanted))
    scopes = [
        {"id": each.building_id, "storeys": None if each.storeys is None else list(each.storeys)}
        for each in wanted
    ]
    links = {}
    for floors in wanted:
        ends = _compare_nodes(found, floors, nodes[floors.building_id])
        for dwelling, plan in enumerate(floors.plans):
            ends[dwelling] = plan.element
            ends.update(((dwelling, room), element) for room, (element, _) in enumerate(plan.rooms))
        for kind, a, b, properties in floors.record.links:
            links[_link_key(kind, ends[a], ends[b])] = kind, ends[a], ends[b], properties
    stored = run(transaction, "buildings/links", buildings=scopes)[0][0]
    were_placed = set()
    for element, stored_type, a, b, properties in stored:
        kind = stored_type.removeprefix("HAD_")
        if link := links.pop(_link_key(kind, a, b), None):
            if changed := _changed(properties, link[3], BUILDING_LINK - {"rfpa"}):
                found.changed_links.append({"link": element, "properties": changed})
        elif properties.keys() <= BUILDING_LINK:
            found.gone_links.append(element)
        else:
            kind = f"HAD_{kind}"
        if kind != stored_type:
            found.retyped_links.append({"link": element, "type": kind})
        if stored_type == "ON_FLOOR":
            were_placed.add(a)
    found.new_links += links.values()
    _compare_positions(transaction, found, wanted, were_placed)
    return found


def _link_key(kind: str, a: str | int, b: str | int) -> tuple[Any, ...]:
    """A party wall is the same in either direction."""
    return (kind, frozenset((a, b))) if kind == "PARTY_WALL" else (kind, a, b)


def _compare_nodes(found: Differences, floors: Floors, nodes: Sequence[Node]) -> dict[End, str | int]:
    """Note how a building's nodes differ, and return the end that each is by its key."""
    (whole, *parts), storeys = nodes, floors.storeys
    parts = [node for node in parts if storeys is None or node.properties.get("storey") in storeys]
    _compare_node(found, whole, {}, [labels.STORED_BUILDING, *labels.ON_EVERY_BUILDING * floors.shown])
    wanted = {
        key: {**properties, "rfpa_part": floors.building_id + key}
        for key, properties in floors.record.parts.items()
    }
    kept = dict(_counterparts(wanted, parts))
    ends: dict[End, str | int] = {WHOLE: whole.element}
    for key, properties in wanted.items():
        kind = labels.ON_EVERY_SHARED_SPACE if "polygon" in properties else labels.ON_EVERY_FLOOR
        if node := kept.get(key):
            ends[key] = node.element
            changed = _changed(
                node.properties, properties, SHARED_SPACE if "polygon" in properties else FLOOR
            )
            _compare_node(found, node, changed, [labels.BUILDING_PART, *kind])
        else:
            ends[key] = len(found.new_nodes)
            found.new_nodes.append([[labels.BUILDING_PART, *kind], properties])
    staying = set(ends.values())
    for node in (node for node in parts if node.element not in staying):
        if additions_to(node):
            _compare_node(found, node, {}, [labels.BUILDING_PART])
        else:
            found.gone_nodes.append(node.element)
    return ends


def _compare_node(found: Differences, node: Node, changed: Properties, wanted: Collection[str]) -> None:
    ours = labels.OUR_BUILDING_LABELS.intersection(node.labels)
    if changed or ours != set(wanted):
        found.changed_nodes.append(
            node_change(node.element, changed, add=set(wanted) - ours, drop=ours.difference(wanted))
        )


def _counterparts(wanted: dict[str, Properties], nodes: Sequence[Node]) -> Iterator[tuple[str, Node]]:
    """The stored node that each floor or shared space keeps, where there is one.

    A space that has moved or been redrawn is looked for only if people have added to it. It is the only one
    on its storey of its name and size or, failing that, the only one that it mostly covered.
    """
    by_key, left = {node.properties["rfpa_part"]: node for node in nodes}, {}
    for key, properties in wanted.items():
        if node := by_key.pop(properties["rfpa_part"], None):
            yield key, node
        elif "polygon" in properties:
            left[key] = properties
    for node in by_key.values():
        if "polygon" in node.properties and additions_to(node):
            was = node.properties
            beside = {key: now for key, now in left.items() if now["storey"] == was.get("storey")}
            for is_same in (_is_alike, _mostly_covers):
                if len(keys := [key for key, now in beside.items() if is_same(was, now)]) == 1:
                    del left[keys[0]]
                    yield keys[0], node
                    break


def _is_alike(was: Properties, now: Properties) -> bool:
    a, b = shapely.area(shapely.from_wkt([was["polygon"], now["polygon"]]))
    return (was.get("name"), was.get("type")) == (now["name"], now["type"]) and round(a - b, 2) == 0


def _mostly_covers(was: Properties, now: Properties) -> bool:
    a, b = shapely.from_wkt([was["polygon"], now["polygon"]])
    return bool(was.get("type") == now["type"] and a.intersection(b).area > _MOSTLY * b.area)


def _compare_positions(
    transaction: Transaction, found: Differences, wanted: Sequence[Floors], were_placed: set[str]
) -> None:
    """Note how plans' positions differ. One that is on no floor any more has none."""
    positions = {
        floors.plans[dwelling].element: position
        for floors in wanted
        for dwelling, position in floors.record.positions.items()
    }
    unplaced = were_placed.difference(plan.element for floors in wanted for plan in floors.plans)
    keys, elements = sorted(POSITION), [*positions, *unplaced]
    for element, values in run(transaction, "buildings/positions", elements=elements, keys=keys)[0][0]:
        if changed := _changed(dict(zip(keys, values, strict=True)), positions.get(element, {}), keys):
            found.changed_nodes.append(node_change(element, changed))


def _changed(stored: Properties, wanted: Properties, keys: Iterable[str]) -> Properties:
    return {key: wanted.get(key) for key in keys if wanted.get(key) != stored.get(key)}
