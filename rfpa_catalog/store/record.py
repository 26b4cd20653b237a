"""A plan as the properties and labels of its nodes, and back."""

import json
from collections.abc import Iterable, Sequence
from itertools import islice, repeat
from typing import Any, NamedTuple

import shapely

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.geometry.aspects import aspects
from rfpa_catalog.plan import Link, Opening, Plan, Room
from rfpa_catalog.reading.names import has_kitchen
from rfpa_catalog.reading.subtypes import has_dining, with_subtypes
from rfpa_catalog.store.labels import BALCONY_LABELS, BEDROOM_LABELS, FACING_LABELS
from rfpa_catalog.store.properties import CATEGORY_RULES, NO_SCALE, Properties, is_measured

LinkRow = tuple[int, int, str, float]  # two room indexes, the kind, and the length in metres


class Record(NamedTuple):
    """What is stored of a plan, except its ids and category numbers, which the catalog assigns."""

    properties: Properties
    labels: list[str]
    rooms: list[Properties]
    links: list[LinkRow]
    graph_form: str
    location_form: str


def record_of(plan: Plan) -> Record:
    """A plan, categorised and ready to store. What is unknown, such as an unscaled area, is left out."""
    from rfpa_catalog.footprint.measuring import footprint_properties
    from rfpa_catalog.metrics.category import categorize
    from rfpa_catalog.metrics.sizes import sizes_text

    plan = with_subtypes(plan)  # it may be corrected, made in Python, or stored without them
    category = categorize(plan)
    review = review_reasons(plan)
    oriented = plan.north_source != "unknown"
    rooms, areas = _rooms(plan, category.quadrants)
    types = [room.type for room in plan.rooms]
    bedrooms = None if review else types.count("bedroom")
    indoors = sum(area for area, room in zip(areas, plan.rooms, strict=True) if room.indoors)
    properties = {
        "dwelling": plan.dwelling,
        "bedrooms": bedrooms,
        "bathrooms": types.count("bathroom"),
        "balconies": types.count("balcony"),
        "area": round(indoors, 4) if plan.scaled else None,
        "gia": plan.gia,
        "bedspaces": None if review else plan.bedspaces,
        "wcs": plan.wcs,
        "storeys": len(plan.storeys),
        "north": float(plan.north) if oriented else None,
        "north_source": plan.north_source,
        "doors_known": plan.doors_known,
        "windows_known": plan.windows_known,
        "review": review or None,
        "program": category.program,
        "graph_signature": category.graph_signature,
        "door_signature": category.door_signature,
        "location_signature": category.location_signature,
        "quadrant_code": category.quadrant_code,
        "category_rules": CATEGORY_RULES,
        "rfpa_openings": _openings_text(plan.openings),
        "rfpa_doubts": list(plan.doubts) or None,
        "rfpa_reviewed": list(plan.reviewed) or None,
        "rfpa_aspects": aspects(plan) or None,
        "rfpa_sizes": sizes_text(plan),
        **footprint_properties(plan, category.program, category.door_signature),
    }
    if not plan.scaled:
        properties["rfpa_fit_key"] = NO_SCALE
    balconies = {side for side, kind in zip(category.quadrants, types, strict=True) if kind == "balcony"}
    labels = (
        [label for side, label in BALCONY_LABELS.items() if side in balconies]
        if oriented
        else ["NorthUnknown"]
    )
    facings = {room["facing"][0] for room in rooms if room["type"] == "balcony" and room.get("facing")}
    labels += map(FACING_LABELS.__getitem__, sorted(facings))
    if review:
        labels.append("NeedsReview")
    elif bedrooms in BEDROOM_LABELS and (bedrooms or "living" in types):
        labels.append(BEDROOM_LABELS[bedrooms])
    links = [(int(a), int(b), str(kind), round(float(length), 4)) for a, b, kind, length in plan.links]
    known = {key: value for key, value in properties.items() if value is not None}
    return Record(known, labels, rooms, links, category.graph_form, category.location_form)


def plans_of(rows: Sequence[tuple[Properties, list[Properties], Iterable[Sequence[Any]]]]) -> list[Plan]:
    """The plans that rows of a plan's properties, its rooms' properties and its links describe."""
    in_order = [sorted(rooms, key=lambda room: room["rfpa_index"]) for _, rooms, _ in rows]
    polygons = iter(shapely.from_wkt([room["polygon"] for rooms in in_order for room in rooms]))
    plans = [
        Plan(
            rooms=tuple(map(_room, rooms, islice(polygons, len(rooms)), repeat(is_measured(plan)))),
            links=tuple(sorted(Link(min(a, b), max(a, b), kind, length) for a, b, kind, length in links)),
            openings=_openings(plan["rfpa_openings"]),
            north=plan.get("north", 0.0),
            north_source=plan["north_source"],
            doors_known=plan["doors_known"],
            windows_known=plan["windows_known"],
            scaled="area" in plan,
            dwelling=plan.get("dwelling"),
            doubts=tuple(plan.get("rfpa_doubts", ())),
            reviewed=tuple(plan.get("rfpa_reviewed", ())),
            plan_id=plan.get("plan_id", ""),
        )
        for (plan, _, links), rooms in zip(rows, in_order, strict=True)
    ]
    return [
        each if is_measured(row[0]) else with_subtypes(each) for each, row in zip(plans, rows, strict=True)
    ]


def plan_of(record: Record) -> Plan:
    """The plan that a record describes."""
    return plans_of([(record.properties, record.rooms, record.links)])[0]


def outline_texts(polygons: Sequence[shapely.Polygon]) -> list[str]:
    """Outlines as they are stored: WKT, to the nanometre."""
    return list(shapely.to_wkt(polygons, rounding_precision=9)) if polygons else []


def _rooms(plan: Plan, quadrants: Sequence[str]) -> tuple[list[Properties], list[float]]:
    polygons = [room.polygon for room in plan.rooms]
    texts = outline_texts(polygons)
    sizes = plan.sizes
    areas = sizes.areas if sizes else shapely.area(polygons).tolist()
    windows = [index for opening in plan.openings if opening.kind == "window" for index in opening.rooms]
    entrances = {index for opening in plan.openings if opening.kind == "entrance" for index in opening.rooms}
    rooms = []
    for index, room in enumerate(plan.rooms):
        properties: Properties = {
            "name": room.name,
            "type": room.type,
            "typed_by": room.typed_by,
            "polygon": texts[index],
            "storey": int(room.storey),
            "quadrant": quadrants[index],
            "rfpa_index": index,
        }
        width, depth = round(float(room.width), 4), round(float(room.depth), 4)
        if sizes:
            properties.update(area=round(areas[index], 4), width=width, depth=depth)
            properties["clear_width"] = sizes.clear_widths[index]
            if room.type == "bedroom":
                properties["bedspaces"] = sizes.bedspaces[index]
            if room.height is not None:
                properties["height"] = round(float(room.height), 4)
        else:
            properties["rfpa_nominal_size"] = [width, depth]
        if (facing := plan.facing(room)) is not None:
            properties["facing"] = facing
        if facing:
            properties["facing_point"] = plan.facing_point(room)
        if room.outlook:
            properties["rfpa_outlook"] = [float(value) for pair in room.outlook for value in pair]
        if plan.windows_known:
            properties["windows"] = windows.count(index)
        if index in entrances:
            properties["entrance"] = True
        if room.type != "kitchen" and has_kitchen(room.name):
            properties["has_kitchen"] = True
        if room.type in ("living", "kitchen") and has_dining(room.name):
            properties["has_dining"] = True
        if room.subtype:
            properties["subtype"] = room.subtype
        if room.fittings:
            properties["rfpa_fittings"] = list(room.fittings)
        if room.other_name:
            properties["rfpa_other_name"] = room.other_name
        if room.inferred:
            properties["inferred"] = True
        if room.source_id is not None:
            properties["source_id"] = room.source_id
        if room.declared_area is not None:
            properties["declared_area"] = float(room.declared_area)
        rooms.append(properties)
    return rooms, areas


def _room(room: Properties, polygon: shapely.Polygon, measured: bool) -> Room:
    width, depth = room.get("rfpa_nominal_size") or (room["width"], room["depth"])
    outlook = room.get("rfpa_outlook", ())
    return Room(
        name=room["name"],
        type=room["type"],
        polygon=polygon,
        storey=room["storey"],
        typed_by=room["typed_by"],
        width=width,
        depth=depth,
        outlook=tuple(zip(outlook[::2], outlook[1::2], strict=True)),
        source_id=room.get("source_id"),
        declared_area=room.get("declared_area"),
        subtype=room.get("subtype"),
        height=room.get("height") if measured else None,
        fittings=tuple(room.get("rfpa_fittings", ())),
        other_name=room.get("rfpa_other_name"),
    )


def _openings_text(openings: Iterable[Opening]) -> str:
    """JSON rows of kind, storey, x0, y0, x1, y1, thickness and rooms. Lengths are whole micrometres."""
    rows = [
        [kind, int(storey), *[round(value * 1e6) for value in (*start, *end, thickness)], *map(int, rooms)]
        for kind, start, end, rooms, thickness, storey in openings
    ]
    return json.dumps(rows, separators=(",", ":"))


def _openings(text: str) -> tuple[Opening, ...]:
    return tuple(
        Opening(kind, (x0 / 1e6, y0 / 1e6), (x1 / 1e6, y1 / 1e6), tuple(rooms), thickness / 1e6, storey)
        for kind, storey, x0, y0, x1, y1, thickness, *rooms in json.loads(text)
    )
