"""What a space is that has no name, or only a fitting's, where the rest of its dwelling shows it."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace

import shapely

from rfpa_catalog.building.review import is_nameless, is_open_to_living
from rfpa_catalog.plan import Plan
from rfpa_catalog.reading.fittings import read_fitting

KITCHEN_AREAS = 4.0, 16.0  # m²: the least and the most for a room that is taken for the kitchen
LARGEST_STALL = 2.0  # m²
_PARTITION = 0.25  # m
_INNER = 0.8  # of its outline: no balcony has rooms behind so much
_NEEDED = ("bedroom", "bathroom", "kitchen")


def with_nameless_kitchen(plan: Plan) -> Plan:
    """A plan that has no kitchen, with its only nameless room of a kitchen's size taken for one.

    The room must be open to the living or dining room, or smaller than every bedroom.
    """
    least, most = KITCHEN_AREAS
    nameless = [i for i, room in enumerate(plan.rooms) if is_nameless(room) and room.area >= least]
    bedrooms = [room.area for room in plan.rooms if room.type == "bedroom"]
    if len(nameless) != 1 or not (plan.scaled and bedrooms and plan.count("bathroom")):
        return plan
    rooms, (index,) = list(plan.rooms), nameless
    if rooms[index].area > most or not (is_open_to_living(plan, index) or rooms[index].area < min(bedrooms)):
        return plan
    rooms[index] = rooms[index]._replace(name="Kitchen", type="kitchen", typed_by="contents")
    return replace(plan, rooms=tuple(rooms))


def with_inner_passages(plan: Plan) -> Plan:
    """A traced plan in which a "terrace" is a hall if it lies between rooms, and is the only way to one."""
    rooms, ways = list(plan.rooms), [link[:2] for link in plan.links if link.kind != "wall"]
    entries = Counter(room for way in ways for room in way)
    for index, room in enumerate(plan.rooms):
        if room.type == "balcony":
            beyond = [a + b - index for a, b in ways if index in (a, b)]
            only_way = any(entries[each] == 1 and plan.rooms[each].type in _NEEDED for each in beyond)
            others = [each.polygon for each in plan.rooms if each.indoors and each.storey == room.storey]
            if only_way and _share_beside(room.polygon, others) > _INNER:
                rooms[index] = room._replace(type="hall", typed_by="contents")
    return replace(plan, rooms=tuple(rooms))


def _share_beside(outline: shapely.Polygon, others: list[shapely.Polygon]) -> float:
    """The share of an outline that has one of the others just behind it."""
    behind = shapely.union_all(shapely.buffer(others, _PARTITION, join_style="mitre"))
    return float((outline.exterior & behind).length / outline.length)


def with_shower_stalls(plan: Plan) -> Plan:
    """A traced plan in which a "shower" that only a bathroom leads to is no second bathroom."""
    rooms = list(plan.rooms)
    for index, room in enumerate(plan.rooms):
        if room.type == "bathroom" and room.area <= LARGEST_STALL and read_fitting(room.name) == "shower":
            links = [link for link in plan.links if index in link[:2]]
            ways = [link for link in links if link.kind != "wall"]
            beside = {rooms[link.a + link.b - index].type for link in ways or links}
            if "bathroom" in beside and (not ways or beside <= {"bathroom", "storage"}):
                rooms[index] = room._replace(type="other")
    return replace(plan, rooms=tuple(rooms))
