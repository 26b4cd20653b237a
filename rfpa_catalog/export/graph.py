"""Stored rooms as a networkx graph."""

from __future__ import annotations

from collections.abc import Iterable

import networkx as nx
import shapely

from rfpa_catalog.plan import Link
from rfpa_catalog.store.schedule import schedule
from rfpa_catalog.store.store import Store


def room_graph(store: Store, ids: Iterable[str]) -> nx.Graph[str]:
    """A node for each room, keyed by its `room_id`, and an edge for each link. Plans are not joined.

    A node has its `plan_id` and the room's properties. An edge has `type`, `kind`, `length` and the paper's
    `weight`. What is unknown is left out.
    """
    graph: nx.Graph[str] = nx.Graph()
    for row in store.rows(ids):
        plan = schedule(*row)
        keys = [room.pop("room_id") for room in plan["rooms"]]
        for key, room in zip(keys, plan["rooms"], strict=True):
            known = {name: value for name, value in room.items() if value is not None}
            known |= {"plan_id": plan["plan_id"], "polygon": shapely.from_wkt(room["polygon"])}
            graph.add_nodes_from([(key, known)])
        for each in plan["links"]:
            link = Link(each["a"], each["b"], each["kind"], each["length"])
            size = {} if plan["area"] is None else {"length": link.length}
            graph.add_edge(
                keys[link.a], keys[link.b], type=each["type"], kind=link.kind, weight=link.weight, **size
            )
    return graph
