"""What a user has put right in a plan. It is stored with the plan, and laid over each revision of it."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from rfpa_catalog.plan import Plan
from rfpa_catalog.reading.names import settle_types
from rfpa_catalog.store.stored import Node, StoredPlan


class Corrections(NamedTuple):
    """A north, and room types by the number that ends a room's id."""

    north: float | None
    rooms: dict[str, str]

    @classmethod
    def of(cls, stored: StoredPlan) -> Corrections:
        """Those that a plan has so far."""
        found = json.loads(stored.node.properties.get("rfpa_corrections", "{}"))
        return cls(found.get("north"), found.get("rooms", {}))

    def text(self) -> str | None:
        """As stored; None where there are none."""
        return json.dumps(self._asdict()) if self.north is not None or self.rooms else None

    def only_for(self, rooms: Sequence[Node]) -> Corrections:
        """Without those of rooms that are gone, whose numbers may be given again."""
        numbers = {str(room.number) for room in rooms}
        return self._replace(rooms={key: value for key, value in self.rooms.items() if key in numbers})

    def applied(self, plan: Plan, nodes: Sequence[Node | None]) -> Plan:
        """The plan put right, given the node of each of its rooms."""
        if self.north is not None:
            plan = replace(plan, north=self.north, north_source="user")
        types = [self.rooms.get(str(node.number)) if node else None for node in nodes]
        if not any(types):
            return plan
        rooms = tuple(
            room._replace(type=room_type, typed_by="user") if room_type else room
            for room, room_type in zip(plan.rooms, types, strict=True)
        )
        return replace(plan, rooms=settle_types(rooms))
