"""A plan as it stands in the database, live or retired, with people's corrections and additions."""

from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING, NamedTuple

from rfpa_catalog.plan import Plan
from rfpa_catalog.store.corrections import Corrections
from rfpa_catalog.store.labels import RETIRED_PLAN, SET_ASIDE, our_plan_labels, our_room_labels
from rfpa_catalog.store.properties import LINK, PLAN, ROOM, Properties
from rfpa_catalog.store.record import LinkRow, plans_of
from rfpa_catalog.store.states import State
from rfpa_catalog.store.store import Transaction, run

if TYPE_CHECKING:
    from neo4j import Record as Row


class Node(NamedTuple):
    """A plan's or a room's node, with its element id and the types of the relationships that users added."""

    element: str
    properties: Properties
    labels: list[str]
    user_relationships: list[str]

    @property
    def number(self) -> int:
        """The number that ends a room's id."""
        return int(self.properties["room_id"].rpartition(":")[2])


class StoredLink(NamedTuple):
    """A link between the rooms whose `rfpa_index` are `a` and `b`, and whose element ids are `rooms`.

    Attributes:
        stored_type: DOOR or WALL. It begins with `RETIRED_` in a retired plan, and with `HAD_` if the file
            has dropped the link.
    """

    element: str
    a: int
    b: int
    stored_type: str
    properties: Properties
    rooms: list[str]

    @property
    def type(self) -> str:
        """DOOR or WALL."""
        return self.stored_type.rpartition("_")[2]

    def additions(self) -> list[str]:
        """What users have added to it."""
        return [f"the property {key} on a {self.type}" for key in sorted(self.properties) if key not in LINK]


class StoredPlan(NamedTuple):
    """A plan's nodes and links. `aside` and `aside_links` are what its file dropped and users added to."""

    node: Node
    rooms: list[Node]
    aside: list[Node]
    links: list[StoredLink]
    aside_links: list[StoredLink]

    @property
    def plan_id(self) -> str:
        """Its id or, if it is retired, the id that it had, which another plan may have now."""
        return str(self.node.properties["plan_id"])

    @property
    def dwelling(self) -> str | None:
        """Its file's name for it, if it has one."""
        return self.node.properties.get("dwelling")

    @property
    def retired(self) -> bool:
        return RETIRED_PLAN in self.node.labels

    @property
    def withdrawn(self) -> bool:
        """Whether a person has retired it, so that it stays retired though its file holds it."""
        return "rfpa_withdrawn" in self.node.properties

    @property
    def retired_in(self) -> int:
        """The number of the change that retired it; 0 if it is not retired."""
        return int(self.node.properties.get("rfpa_retired", 0))

    @property
    def corrections(self) -> Corrections:
        return Corrections.read(self.node.properties)

    def link_rows(self) -> list[LinkRow]:
        """Its links, as a record has them."""
        return [
            (link.a, link.b, "wall", link.properties["length"])
            if link.type == "WALL"
            else (link.a, link.b, link.properties["kind"], link.properties["width"])
            for link in self.links
        ]

    def plan(self) -> Plan:
        """The plan that it describes, with its corrections."""
        rooms = [room.properties for room in self.rooms]
        return plans_of([(self.node.properties, rooms, self.link_rows())])[0]

    def state(self) -> State:
        """What history would keep of it."""
        rooms, numbers = [room.properties for room in self.rooms], [room.number for room in self.rooms]
        return State.of(self.node.properties, rooms, numbers, self.link_rows(), self.retired)

    def additions(self) -> list[str]:
        """What people have corrected in it or added to it, its rooms and links, such as `the label Sold`."""
        found = node_additions(self.node, PLAN, our_plan_labels(self.node.labels))
        found += ["a corrected north"] * (self.corrections.north is not None)
        found += ["an edit"] * ("rfpa_edits" in self.node.properties)
        found += ["an accepted review"] * ("rfpa_reviewed" in self.node.properties)
        for room in (*self.rooms, *self.aside):
            found += [f"{each} on {room.properties.get('name')}" for each in self._on_room(room)]
        return found + [each for link in (*self.links, *self.aside_links) for each in link.additions()]

    def room_additions(self, room: Node) -> list[str]:
        """What people have corrected in one of its rooms, or added to it or its links."""
        links = [link for link in (*self.links, *self.aside_links) if room.element in link.rooms]
        return self._on_room(room) + [each for link in links for each in link.additions()]

    def _on_room(self, room: Node) -> list[str]:
        corrected = str(room.properties.get("room_id")).rpartition(":")[2] in self.corrections.rooms
        return node_additions(room, ROOM, our_room_labels(room.labels)) + ["a corrected type"] * corrected


def stored_plans(
    transaction: Transaction, ids: Iterable[str], projects: list[str] | None = None
) -> list[StoredPlan]:
    """The plans with these ids, but for any that do not exist, are retired or are outside `projects`."""
    ids = list(ids)
    return _stored(
        run(transaction, "store/stored_plans", ids=ids, elements=[], projects=projects) if ids else ()
    )


def stored_nodes(transaction: Transaction, elements: Iterable[str]) -> list[StoredPlan]:
    """The plans, live or retired, whose nodes have these element ids."""
    wanted = list(elements)
    return _stored(
        run(transaction, "store/stored_plans", ids=[], elements=wanted, projects=None) if wanted else ()
    )


def _stored(rows: Iterable["Row"]) -> list[StoredPlan]:
    found = []
    for plan, room_rows, link_rows in rows:
        nodes, links = [Node(*room) for room in room_rows], [StoredLink(*link) for link in link_rows]
        rooms = [room for room in nodes if SET_ASIDE not in room.labels]
        rooms.sort(key=lambda room: room.properties["rfpa_index"])
        aside = [room for room in nodes if SET_ASIDE in room.labels]
        present = [link for link in links if not link.stored_type.startswith("HAD_")]
        dropped = [link for link in links if link.stored_type.startswith("HAD_")]
        found.append(StoredPlan(Node(*plan), rooms, aside, present, dropped))
    return found


def node_additions(node: Node, properties: frozenset[str], labels: Collection[str]) -> list[str]:
    """What a node has beyond our `properties`, our `labels` and our links."""
    return [
        *(f"the property {key}" for key in sorted(node.properties) if key not in properties),
        *(f"the label {label}" for label in node.labels if label not in labels),
        *(f"a {kind} relationship" for kind in dict.fromkeys(node.user_relationships)),
    ]
