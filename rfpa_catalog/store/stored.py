"""A plan as it stands in the database, with what others have added to it."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from rfpa_catalog.store import properties as ours
from rfpa_catalog.store.labels import SET_ASIDE, our_plan_labels, our_room_labels
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.record import plans_of
from rfpa_catalog.store.store import run

if TYPE_CHECKING:
    from neo4j import ManagedTransaction

    from rfpa_catalog.plan import Plan


class Node(NamedTuple):
    """A plan's or a room's node. `ties` are the types of the relationships that others gave it."""

    element: str
    properties: Properties
    labels: list[str]
    ties: list[str]

    @property
    def number(self) -> int:
        """The number that ends a room's id."""
        return int(self.properties["room_id"].rpartition(":")[2])


class StoredLink(NamedTuple):
    """A DOOR or WALL of ours, between the rooms at two indexes."""

    element: str
    a: int
    b: int
    type: str
    properties: Properties


class StoredPlan(NamedTuple):
    """A plan's nodes and links. `aside` are rooms that its file dropped but someone had added to."""

    node: Node
    rooms: list[Node]
    aside: list[Node]
    links: list[StoredLink]

    @property
    def plan_id(self) -> str:
        """Its id."""
        return str(self.node.properties["plan_id"])

    def plan(self) -> Plan:
        """The plan that it describes."""
        links = [
            (link.a, link.b, "wall", link.properties["length"])
            if link.type == "WALL"
            else (link.a, link.b, link.properties["kind"], link.properties["width"])
            for link in self.links
        ]
        return plans_of([(self.node.properties, [room.properties for room in self.rooms], links)])[0]

    def additions(self) -> list[str]:
        """What others have added to it, its rooms and their links, in words."""
        found = _additions(self.node, ours.PLAN, our_plan_labels(self.node.labels))
        for room in (*self.rooms, *self.aside):
            found += [f"{addition} on {room.properties['name']}" for addition in room_additions(room)]
        for link in self.links:
            found += [
                f"the property {key} on a {link.type}" for key in link.properties if key not in ours.LINK
            ]
        return found


def stored_plans(transaction: ManagedTransaction, ids: Iterable[str]) -> list[StoredPlan]:
    """Those of the plans that exist."""
    ids = list(ids)
    found = []
    for plan, rooms, links in run(transaction, "store/stored_plans", ids=ids) if ids else ():
        nodes = [Node(*room) for room in rooms]
        held = [room for room in nodes if SET_ASIDE not in room.labels]
        held.sort(key=lambda room: room.properties["rfpa_index"])
        aside = [room for room in nodes if SET_ASIDE in room.labels]
        found.append(StoredPlan(Node(*plan), held, aside, [StoredLink(*link) for link in links]))
    return found


def room_additions(room: Node) -> list[str]:
    """What others have added to a room, in words."""
    return _additions(room, ours.ROOM, our_room_labels(room.labels))


def _additions(node: Node, properties: frozenset[str], labels: set[str]) -> list[str]:
    return [
        *(f"the property {key}" for key in sorted(node.properties) if key not in properties),
        *(f"the label {label}" for label in node.labels if label not in labels),
        *(f"a {tie} relationship" for tie in dict.fromkeys(node.ties)),
    ]
