"""When a room passes to another plan, what people added to it and to its doors and walls goes with it."""

from collections.abc import Mapping, Sequence

from rfpa_catalog.store.labels import SET_ASIDE, our_room_labels
from rfpa_catalog.store.properties import LINK, ROOM
from rfpa_catalog.store.store import Transaction, node_change, run_for
from rfpa_catalog.store.stored import StoredPlan, stored_nodes, stored_plans


def pass_on(
    transaction: Transaction, givers: Sequence[StoredPlan], rooms: Mapping[str, tuple[str, int]]
) -> None:
    """Move own fields, labels and relationships from rooms' earlier nodes to their present ones.

    A link whose two rooms are now in different plans stays set aside, until they are in one again.

    Args:
        givers: The plans that had the rooms, as they were before they were written.
        rooms: The id of each room's plan and its number now, by the element id of its earlier node.
    """
    if not rooms:
        return
    takers = stored_plans(transaction, {plan_id for plan_id, _ in rooms.values()})
    nodes = {(plan.plan_id, room.number): room.element for plan in takers for room in plan.rooms}
    new = {old: nodes[place] for old, place in rooms.items() if place in nodes}
    links = {(link.type, frozenset(link.rooms)): link for plan in takers for link in plan.links}
    node_changes, link_changes = [], []
    for plan in stored_nodes(transaction, (each.node.element for each in givers)):
        for room in (each for each in (*plan.rooms, *plan.aside) if each.element in new):
            fields = {key: value for key, value in room.properties.items() if key not in ROOM}
            labels = set(room.labels) - our_room_labels(room.labels)
            node_changes += [
                node_change(new[room.element], fields, add=labels),
                node_change(room.element, dict.fromkeys(fields), drop=labels),
            ]
        for link in (*plan.links, *plan.aside_links):
            fields = {key: value for key, value in link.properties.items() if key not in LINK}
            if fields and (heir := links.get((link.type, frozenset(new.get(end, "") for end in link.rooms)))):
                link_changes += [
                    {"link": heir.element, "properties": fields},
                    {"link": link.element, "properties": dict.fromkeys(fields)},
                ]
    run_for(transaction, "store/change_nodes", changes=node_changes)
    run_for(transaction, "store/change_links", changes=link_changes)
    run_for(transaction, "mending/move_user_links", rooms=[{"old": a, "new": b} for a, b in new.items()])
    emptied = [
        room.element
        for plan in stored_nodes(transaction, (each.node.element for each in givers))
        for room in plan.aside
        if room.element in new and SET_ASIDE in room.labels and not plan.room_additions(room)
    ]
    run_for(transaction, "store/delete_nodes", nodes=emptied)
