"""A stored plan as plain values, for people and for JSON."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from rfpa_catalog.plan import Plan
from rfpa_catalog.store.guard import plain
from rfpa_catalog.store.properties import PLAN, PLAN_MEASURES, PREFIX, Properties, is_measured

_PLAN_FIRST = (
    *("plan_id", "project", "name", "bedrooms", "bathrooms", "balconies", "area", "storeys", "north"),
    *("gia", "bedspaces", "wcs"),
)
_ROOM_FIRST = (
    *("room_id", "name", "type", "storey", "area", "width", "depth", "quadrant", "facing"),
    *("subtype", "clear_width", "bedspaces", "height", "facing_point"),
)


def schedule(plan: Properties, rooms: list[Properties], links: Iterable[Sequence[Any]]) -> dict[str, Any]:
    """A plan's public properties, with the firm's own under `fields`, its `rooms` and its `links`.

    A link's `a` and `b` are indexes into `rooms`.
    """
    public = _public(plan, _PLAN_FIRST)
    fields = {key: value for key, value in public.items() if key not in PLAN}
    if not is_measured(plan):
        fields |= {key: public[key] for key in sorted(PLAN_MEASURES) if key in plan}
        public |= dict.fromkeys(PLAN_MEASURES)
    corrections = json.loads(plan.get("rfpa_corrections", "{}"))
    in_order = sorted(rooms, key=lambda room: room["rfpa_index"])
    return {
        **{key: value for key, value in public.items() if key in PLAN},
        "review": plan.get("review", []),
        "corrected": {
            "north": corrections.get("north") is not None,
            "rooms": [
                room["room_id"] for room in in_order if room["typed_by"] == "user" and "room_id" in room
            ],
        },
        "fields": fields,
        "rooms": [_public(room, _ROOM_FIRST) for room in in_order],
        "links": [
            {"a": a, "b": b, "type": "WALL" if kind == "wall" else "DOOR", "kind": kind, "length": length}
            for a, b, kind, length in sorted(map(tuple, links))
        ],
    }


def schedule_of(plan: Plan) -> dict[str, Any]:
    """The `schedule` of a plan that is not stored."""
    from rfpa_catalog.store.record import record_of

    record = record_of(plan)
    return schedule({**record.properties, "plan_id": plan.plan_id}, record.rooms, record.links)


def _public(properties: Properties, first: Sequence[str]) -> Properties:
    keys = dict.fromkeys([*first, *sorted(properties)])
    return {key: plain(properties.get(key)) for key in keys if not key.startswith(PREFIX)}
