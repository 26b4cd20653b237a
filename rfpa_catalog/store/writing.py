"""Creating, updating and retiring plans. An update writes only what differs, and keeps what it replaces.

Whatever people have added to stays on its node or link. A room that a revision drops is then set aside, as
`HAD_ROOM`, and a link as `HAD_DOOR` or `HAD_WALL`. A retired plan gives up our labels and link types, so that
no query for plans, rooms or doors finds it.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import count
from typing import Any, NamedTuple

from rfpa_catalog.store import labels
from rfpa_catalog.store.categories import assign_categories, hide_empty_categories
from rfpa_catalog.store.changes import Effect, Entry
from rfpa_catalog.store.properties import IDENTITY, PLAN, ROOM, Properties
from rfpa_catalog.store.record import LinkRow, Record, record_of
from rfpa_catalog.store.states import State, aspects
from rfpa_catalog.store.store import Transaction, node_change, run, run_for
from rfpa_catalog.store.stored import Node, StoredPlan

# Each statement of an update with the name of its parameter, in the order in which they must run.
_STEPS = {
    "free_ids": "plans",
    "delete_links": "links",
    "delete_nodes": "nodes",
    "relink_rooms": "rooms",
    "change_nodes": "changes",
    "change_links": "changes",
    "retype_links": "links",
    "add_rooms": "rooms",
    "add_links": "links",
    "relink_plans": "plans",
}
_Steps = defaultdict[str, list[Any]]


class PlanUpdate(NamedTuple):
    """What a stored plan is to become.

    Attributes:
        record: None leaves its rooms as they are.
        rooms: For each room of the record, the node that it keeps, or else None for a new room, or the number
            of a room that is made again.
        identity: Properties of `properties.IDENTITY` that change. With another `plan_id` it is renamed, and
            may take an id that another update of the same call gives up.
        retired: Whether it is retired afterwards. A retired plan comes back unless this is set.
    """

    stored: StoredPlan
    record: Record | None
    rooms: Sequence[Node | int | None]
    identity: Properties
    retired: bool = False


def create_plans(entry: Entry, plans: Sequence[tuple[Properties, Record]]) -> None:
    """Store new plans, each given as its identity and its record."""
    if plans:
        paths = assign_categories(entry.transaction, [record for _, record in plans])
        rows = [plan_row(*plan, path) for plan, path in zip(plans, paths, strict=True)]
        for row in rows:
            properties = row["properties"]
            properties["rfpa_added"] = entry.number
            entry.note_plan(properties["project"], properties["plan_id"], None, ["added"])
        run(entry.transaction, "store/create_plans", plans=rows, room_labels=labels.ROOM_LABELS)


def plan_row(identity: Properties, record: Record, path: str) -> dict[str, Any]:
    """A new plan as `create_plans.cypher` takes it."""
    plan_id = identity["plan_id"]
    return {
        "properties": {**record.properties, **identity, "category": path},
        "labels": record.labels + labels.category_labels(path),
        "rooms": [{**room, "room_id": f"{plan_id}:{number}"} for number, room in enumerate(record.rooms, 1)],
        "doors": [link for link in record.links if link[2] != "wall"],
        "walls": [link for link in record.links if link[2] == "wall"],
    }


def update_plans(entry: Entry, updates: Sequence[PlanUpdate]) -> list[set[str]]:
    """Revise, rename, retire and bring back plans, keeping the state of each that changes.

    Returns the `states.aspects` in which each differs afterwards: none if it is as it was.
    """
    targets = [_Target.of(update) for update in updates]
    for target in targets:
        retired_in = target.stored.retired_in or entry.number
        target.properties["rfpa_retired"] = retired_in if target.retired else None
    changed = [_keep_state(entry, target) for target in targets]
    _write(entry.transaction, targets)
    return changed


def recategorize(transaction: Transaction, plans: Sequence[StoredPlan]) -> int:
    """Derive all that follows from plans' rooms again, unlogged. Returns how many changed category."""
    updates = [PlanUpdate(plan, record_of(plan.plan()), plan.rooms, {}) for plan in plans]
    return _write(transaction, [_Target.of(update) for update in updates])


def link_properties(link: LinkRow) -> tuple[str, Properties]:
    """A link's relationship type and properties."""
    _, _, kind, length = link
    return ("WALL", {"length": length}) if kind == "wall" else ("DOOR", {"kind": kind, "width": length})


class _Target(NamedTuple):
    """An update spelled out: the plan's properties, and each room's properties, node and number."""

    stored: StoredPlan
    record: Record | None
    properties: Properties
    rooms: Sequence[Properties]
    nodes: Sequence[Node | None]
    numbers: list[int]
    links: list[LinkRow]
    retired: bool

    @classmethod
    def of(cls, update: PlanUpdate) -> "_Target":
        stored, record, given, identity, retired = update
        before = stored.node.properties
        if record is None:
            given = stored.rooms
            if stored.retired and not retired:
                record = record_of(stored.plan())
        used = [before.get("rfpa_last_room", 0), *(room.number for room in (*stored.rooms, *stored.aside))]
        unused = count(max(used) + 1)
        numbers = [room.number if isinstance(room, Node) else room or next(unused) for room in given]
        nodes = [room if isinstance(room, Node) else None for room in given]
        kept = {key: before.get(key) for key in IDENTITY}
        if max(used) > max(numbers, default=0):  # so that a deleted room's number is never given out again
            kept["rfpa_last_room"] = max(used)
        properties = {**kept, **(record.properties if record else before), **identity}
        properties["rfpa_last_room"] = kept["rfpa_last_room"]
        rooms = record.rooms if record else [room.properties for room in stored.rooms]
        links = record.links if record else stored.link_rows()
        return cls(stored, record, properties, rooms, nodes, numbers, links, retired)

    @property
    def prefix(self) -> str:
        """What the types of its links begin with."""
        return "RETIRED_" if self.retired else ""

    def room_id(self, number: int) -> str:
        return f"{self.properties['plan_id']}:{number}"


def _keep_state(entry: Entry, target: _Target) -> set[str]:
    """Note in the log how a plan changes, and keep the state that it had."""
    before = target.stored.state()
    after = State.of(target.properties, target.rooms, target.numbers, target.links, target.retired)
    changed = aspects(before, after)
    if not changed:
        return changed
    element = target.stored.node.element
    revision = entry.revisions[element]
    revision.aspects |= changed
    revision.state = revision.state or before.packed()
    if changed == {"frame"}:
        return changed
    if (old_file := before.properties["rfpa_file"]) != after.properties["rfpa_file"]:
        entry.moved_files[old_file] = after.properties["rfpa_file"]
    (old_id, old_project), (plan_id, project) = (
        (state.properties["plan_id"], state.properties["project"]) for state in (before, after)
    )
    if old_id != plan_id and not before.retired:
        revision.former_id = (old_id, old_project)
    effects: dict[Effect, bool] = {
        "retired": after.retired and not before.retired,
        "returned": before.retired and not after.retired,
        "moved_in": project != old_project,
        "renamed": project == old_project and plan_id != old_id,
        "changed": "retired" not in changed and bool(changed - {"id", "frame"}) and project == old_project,
    }
    entry.note_plan(project, plan_id, element, [effect for effect, had in effects.items() if had])
    if project != old_project:
        entry.note_plan(old_project, old_id, element, ["moved_out"])
    return changed


def _write(transaction: Transaction, targets: Sequence[_Target]) -> int:
    """Make stored plans equal to their targets. Returns how many changed category."""
    steps: _Steps = defaultdict(list)
    vacated = []
    records = [target.record for target in targets if target.record and not target.retired]
    paths = iter(assign_categories(transaction, records))
    for target in targets:
        node = target.stored.node
        path, wanted = node.properties.get("category"), [*labels.our_plan_labels(node.labels)]
        if target.retired:
            path, wanted = None, [labels.RETIRED_PLAN]
        elif target.record:
            path = next(paths)
            wanted = [*labels.ON_EVERY_PLAN, *target.record.labels, *labels.category_labels(path)]
        if node.properties.get("category") != path:
            steps["relink_plans"].append(node.element)
            vacated.append(node.properties.get("location_signature", ""))
        if target.properties["plan_id"] != target.stored.plan_id or target.retired > target.stored.retired:
            steps["free_ids"].append(node.element)
            node = node._replace(properties={**node.properties, "plan_id": None})
        properties = {**target.properties, "category": path}
        _update_node(steps, node, properties, PLAN, labels.our_plan_labels(node.labels), wanted)
        _update_rooms(steps, target)
        _update_links(steps, target)
    for name, parameter in _STEPS.items():
        run_for(transaction, f"store/{name}", **{parameter: steps[name]})
    hide_empty_categories(transaction, vacated)
    return len(vacated)


def _update_rooms(steps: _Steps, target: _Target) -> None:
    """Update and add rooms. One that is gone is deleted, or set aside if people have added to it."""
    stored = target.stored
    on_every_room = [labels.RETIRED_ROOM] if target.retired else labels.ON_EVERY_ROOM
    held_by = "RETIRED_ROOM" if target.retired else "HAS_ROOM"
    for room, node, number in zip(target.rooms, target.nodes, target.numbers, strict=True):
        properties = {**room, "room_id": target.room_id(number)}
        wanted = on_every_room if target.retired else [*on_every_room, labels.ROOM_LABELS[room["type"]]]
        if node is None:
            row = {"plan": stored.node.element, "type": held_by, "properties": properties, "labels": wanted}
            steps["add_rooms"].append(row)
            continue
        _update_node(steps, node, properties, ROOM, labels.our_room_labels(node.labels), wanted)
        if labels.SET_ASIDE in node.labels or stored.retired != target.retired:
            steps["relink_rooms"].append({"room": node.element, "type": held_by})
    staying = {node.element for node in target.nodes if node}
    for node in (*stored.rooms, *stored.aside):
        if node.element in staying:
            continue
        if labels.SET_ASIDE not in node.labels:
            if not stored.room_additions(node):
                steps["delete_nodes"].append(node.element)
                continue
            steps["relink_rooms"].append({"room": node.element, "type": "HAD_ROOM"})
        keys = "room_id", "quadrant", "facing", "facing_point", "rfpa_index"
        wanted = [*on_every_room, labels.SET_ASIDE]
        ours = labels.our_room_labels(node.labels)
        _update_node(steps, node, {"room_id": target.room_id(node.number)}, keys, ours, wanted)


def _update_links(steps: _Steps, target: _Target) -> None:
    """Keep each link whose two rooms and type stay. Delete any other, or set it aside if it has additions."""
    stored = target.stored
    index_of = {node.element: index for index, node in enumerate(target.nodes) if node}
    wanted = {frozenset(link[:2]): link for link in target.links}
    for link in (*stored.links, *stored.aside_links):
        pair = frozenset(index_of.get(room, -1) for room in link.rooms)
        kind, properties = link_properties(wanted[pair]) if pair in wanted else (None, {})
        if kind == link.type:
            del wanted[pair]
            stored_type = target.prefix + link.type
            if not properties.items() <= link.properties.items():
                steps["change_links"].append({"link": link.element, "properties": properties})
        elif link.additions():
            stored_type = f"HAD_{link.type}"
        else:
            steps["delete_links"].append(link.element)
            continue
        if stored_type != link.stored_type:
            steps["retype_links"].append({"link": link.element, "type": stored_type})
    for row in wanted.values():
        kind, properties = link_properties(row)
        ends = {"plan": stored.node.element, "a": row[0], "b": row[1], "type": target.prefix + kind}
        steps["add_links"].append({**ends, "properties": {**properties, "rfpa": True}})


def _update_node(
    steps: _Steps,
    node: Node,
    properties: Mapping[str, Any],
    keys: Iterable[str],
    ours: set[str],
    wanted: Collection[str],
) -> None:
    """Make a node's `keys` equal to `properties`, and `ours` of its labels equal to `wanted`."""
    changed = {key: properties.get(key) for key in keys if properties.get(key) != node.properties.get(key)}
    drop, add = ours.difference(wanted), [label for label in wanted if label not in ours]
    if changed or drop or add:
        steps["change_nodes"].append(node_change(node.element, changed, add=add, drop=drop))
