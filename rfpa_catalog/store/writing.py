"""Making, revising and deleting plans. A revision changes only what differs, and only what is ours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple

from rfpa_catalog.store import properties as ours
from rfpa_catalog.store.categories import file_under, retire_empty
from rfpa_catalog.store.labels import (
    PLAN_MARKS,
    ROOM_LABELS,
    ROOM_MARKS,
    SET_ASIDE,
    category_labels,
    our_plan_labels,
    our_room_labels,
)
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.record import LinkRow, Record
from rfpa_catalog.store.store import run, run_for
from rfpa_catalog.store.stored import Node, StoredPlan, room_additions

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

# Each statement of a revision with its parameter, in the order in which they must run.
_STEPS = {
    "delete_links": "links",
    "delete_nodes": "nodes",
    "hold_rooms": "rooms",
    "change_nodes": "changes",
    "change_links": "changes",
    "add_rooms": "rooms",
    "add_links": "links",
    "refile_plans": "plans",
}
_Steps = defaultdict[str, list[Any]]


class Revision(NamedTuple):
    """What a stored plan is to become.

    Attributes:
        rooms: For each room of the record, the node that it keeps, or None for a new room.
        identity: Properties of `properties.IDENTITY` that change.
    """

    stored: StoredPlan
    record: Record
    rooms: Sequence[Node | None]
    identity: Properties


def create_plans(transaction: ManagedTransaction, plans: Sequence[tuple[Properties, Record]]) -> None:
    """Store new plans, each given as its identity and its record."""
    if plans:
        paths = file_under(transaction, [record for _, record in plans])
        rows = [
            plan_row(identity, record, path) for (identity, record), path in zip(plans, paths, strict=True)
        ]
        run(transaction, "store/create_plans", plans=rows, room_labels=ROOM_LABELS)


def plan_row(identity: Properties, record: Record, path: str) -> dict[str, Any]:
    """A new plan as `create_plans.cypher` takes it."""
    plan_id = identity["plan_id"]
    return {
        "properties": {**record.properties, **identity, "category": path},
        "labels": record.labels + category_labels(path),
        "rooms": [{**room, "room_id": f"{plan_id}:{number}"} for number, room in enumerate(record.rooms, 1)],
        "doors": [link for link in record.links if link[2] != "wall"],
        "walls": [link for link in record.links if link[2] == "wall"],
    }


def revise_plans(transaction: ManagedTransaction, revisions: Sequence[Revision]) -> int:
    """Bring stored plans up to their records. Returns how many of them changed category."""
    steps: _Steps = defaultdict(list)
    vacated = []
    paths = file_under(transaction, [revision.record for revision in revisions])
    for revision, path in zip(revisions, paths, strict=True):
        node, record = revision.stored.node, revision.record
        kept = {key: node.properties.get(key) for key in ours.IDENTITY}
        properties = {**kept, **record.properties, **revision.identity, "category": path}
        labels = [*PLAN_MARKS, *record.labels, *category_labels(path)]
        _change(steps, node, properties, ours.PLAN, labels, our_plan_labels(node.labels))
        if node.properties.get("category") != path:
            steps["refile_plans"].append(node.element)
            vacated.append(node.properties.get("location_signature", ""))
        _revise_rooms(steps, revision)
        _revise_links(steps, revision)
    for name, parameter in _STEPS.items():
        run_for(transaction, f"store/{name}", **{parameter: steps[name]})
    retire_empty(transaction, vacated)
    return len(vacated)


def delete_plans(transaction: ManagedTransaction, plans: Sequence[StoredPlan]) -> None:
    """Delete plans with their rooms, whatever has been added to them."""
    nodes = [node.element for plan in plans for node in (plan.node, *plan.rooms, *plan.aside)]
    run_for(transaction, "store/delete_nodes", nodes=nodes)
    retire_empty(transaction, (plan.node.properties["location_signature"] for plan in plans))


def link_properties(link: LinkRow) -> tuple[str, Properties]:
    """A link's relationship type and properties."""
    _, _, kind, length = link
    return ("WALL", {"length": length}) if kind == "wall" else ("DOOR", {"kind": kind, "width": length})


def _revise_rooms(steps: _Steps, revision: Revision) -> None:
    stored = revision.stored
    numbers = count(max((room.number for room in (*stored.rooms, *stored.aside)), default=0) + 1)
    for room, node in zip(revision.record.rooms, revision.rooms, strict=True):
        properties = {**room, "room_id": f"{stored.plan_id}:{node.number if node else next(numbers)}"}
        labels = [*ROOM_MARKS, ROOM_LABELS[room["type"]]]
        if node is None:
            steps["add_rooms"].append(
                {"plan": stored.node.element, "properties": properties, "labels": labels}
            )
            continue
        _change(steps, node, properties, ours.ROOM, labels, our_room_labels(node.labels))
        if SET_ASIDE in node.labels:
            steps["hold_rooms"].append({"room": node.element, "type": "HAS_ROOM"})
    staying = {node.element for node in revision.rooms if node}
    for node in stored.rooms:
        if node.element in staying:
            continue
        if room_additions(node):
            steps["hold_rooms"].append({"room": node.element, "type": "HAD_ROOM"})
            place = ("quadrant", "facing", "rfpa_index")
            _change(steps, node, {}, place, [*ROOM_MARKS, SET_ASIDE], our_room_labels(node.labels))
        else:
            steps["delete_nodes"].append(node.element)


def _revise_links(steps: _Steps, revision: Revision) -> None:
    now = {node.properties.get("rfpa_index"): index for index, node in enumerate(revision.rooms) if node}
    wanted = {frozenset(link[:2]): link for link in revision.record.links}
    for stored in revision.stored.links:
        pair = frozenset((now.get(stored.a, -1), now.get(stored.b, -1)))
        kind, properties = link_properties(wanted[pair]) if pair in wanted else (None, {})
        if kind != stored.type:
            steps["delete_links"].append(stored.element)
            continue
        del wanted[pair]
        if not properties.items() <= stored.properties.items():
            steps["change_links"].append({"link": stored.element, "properties": properties})
    for link in wanted.values():
        kind, properties = link_properties(link)
        row = {"plan": revision.stored.node.element, "a": link[0], "b": link[1], "type": kind}
        steps["add_links"].append({**row, "properties": {**properties, "rfpa": True}})


def _change(
    steps: _Steps,
    node: Node,
    properties: Properties,
    keys: Iterable[str],
    labels: Collection[str],
    our_labels: set[str],
) -> None:
    """Make a node's `keys` equal to `properties`, and our labels on it equal to `labels`."""
    changed = {key: properties.get(key) for key in keys if properties.get(key) != node.properties.get(key)}
    drop, add = list(our_labels.difference(labels)), [label for label in labels if label not in our_labels]
    if changed or drop or add:
        steps["change_nodes"].append({"node": node.element, "properties": changed, "drop": drop, "add": add})
