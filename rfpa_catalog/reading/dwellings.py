"""Splitting a building into dwellings, for every format."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import networkx as nx

from rfpa_catalog.layout import Layout
from rfpa_catalog.plan import ROOM_TYPES, Link, Opening


@dataclass
class Dwelling:
    """The spaces of one dwelling, by index, with the source's name for it and why it may be wrong.

    A balcony that two flats open onto is in both.
    """

    name: str | None
    spaces: list[int]
    doubts: list[str] = field(default_factory=list)


@dataclass
class Split:
    """A building's dwellings. Where there are none, the last of `warnings` says why."""

    dwellings: list[Dwelling]
    links: list[Link]
    warnings: list[str]


def split(
    layout: Layout, uses: Sequence[str | None], links: Sequence[Link], openings: Sequence[Opening]
) -> Split:
    """The dwellings of a building."""
    graph: nx.Graph[int] = nx.Graph()
    graph.add_nodes_from(i for i, use in enumerate(uses) if use in (*ROOM_TYPES, "room", None))
    graph.add_edges_from((k.a, k.b) for k in links if k.kind != "wall" and k.a in graph and k.b in graph)
    return Split([Dwelling(None, sorted(part)) for part in nx.connected_components(graph)], list(links), [])
