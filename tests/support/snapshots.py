"""All that a catalog says of its plans, in a form that two catalogs can be compared by."""

import re
import zlib

_INCIDENTAL = ("category", "changed_at", "rfpa_key", "rfpa_added", "rfpa_last_room")


def snapshot(catalog):
    """Each plan's labels, properties, rooms and links by its id, less times and running numbers."""
    labels = dict(catalog.store.connection.read("MATCH (p:RfpaPlan) RETURN p.plan_id, labels(p)"))
    return {
        properties["plan_id"]: (
            {label for label in labels[properties["plan_id"]] if not re.match(r"(Graph|Location)_\d", label)},
            {key: value for key, value in properties.items() if key not in _INCIDENTAL},
            sorted(rooms, key=lambda room: room["rfpa_index"]),
            sorted(links),
        )
        for properties, rooms, links in catalog.store.rows(labels)
    }


def building_snapshot(catalog):
    """All that queries find of buildings: their nodes, and each link with what tells its two ends apart."""
    read = catalog.store.connection.read
    nodes = read(
        "MATCH (n:RfpaBuilding|RfpaFloor|RfpaSharedSpace) RETURN labels(n), n {.*, rfpa_edits: null}"
    )
    links = read(
        "MATCH (a)-[link:HAS_FLOOR|HAS_SPACE|ON_FLOOR|OPENS_ONTO|PARTY_WALL|ABOVE {rfpa: true}]->(b) RETURN "
        "type(link), [n IN [a, b] | coalesce(n.plan_id, n.room_id, n.rfpa_part, n.building_id)], properties(link)"
    )
    return (
        sorted(
            (sorted(labels), sorted({**properties, "rfpa_added": 0}.items())) for labels, properties in nodes
        ),
        sorted(
            (kind, sorted(ends) if kind == "PARTY_WALL" else ends, sorted(properties.items()))
            for kind, ends, properties in links
        ),
    )


def all_text(catalog, labels="%"):
    """Every property of the nodes that have these labels, with what is compressed opened."""
    rows = catalog.store.connection.read(f"MATCH (n:{labels}) RETURN properties(n)")
    values = (value for row in rows for value in row[0].values())
    return repr(
        [zlib.decompress(each) if isinstance(each, bytes) and each[:1] == b"x" else each for each in values]
    )
