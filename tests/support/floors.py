"""Flats and houses in a row, as parts for `plans.layout`. Each is 8 m by 7, and is entered from the south."""

import json

from shapely.geometry import mapping

from rfpa_catalog.layout import Space
from tests.support.plans import door, room


def flat(x, storey=0, *, living="Living", bedroom="Bedroom", kitchen="Kitchen"):
    """A one-bed with its living room in the west, its bedroom in the east, and windows to the north."""
    rooms = [
        (kitchen, 0, 0, 3, 3),
        ("Hall", 3, 0, 5.5, 3),
        ("Bathroom", 5.5, 0, 8, 3),
        (living, 0, 3, 4.2, 7),
        (bedroom, 4.2, 3, 8, 7),
    ]
    doors = [(3, 1, 3, 1.9), (5.5, 1, 5.5, 1.8), (3.1, 3, 4, 3), (4.4, 3, 5.3, 3)]
    return [
        *(room(name, x + x0, y0, x + x1, y1, storey) for name, x0, y0, x1, y1 in rooms),
        *(door(x + x0, y0, x + x1, y1, storey) for x0, y0, x1, y1 in doors),
        door(x + 3.8, 0, x + 4.8, 0, storey, "entrance"),
        *(door(x + left, 7, x + left + 2, 7, storey, "window") for left in (1, 5)),
    ]


def row_of_flats(count, storey=0, *, corridor="Corridor", **names):
    """Flats along one side of a corridor, with a stair at its west end."""
    return [
        *(part for place in range(count) for part in flat(8 * place, storey, **names)),
        room(corridor, 0, -2, 8 * count, 0, storey),
        room("Stair", -3, -2, 0, 3, storey),
        door(0, -1.5, 0, -0.5, storey),
    ]


def house(x):
    """A terraced house of two storeys."""
    return [
        room("Living", x, 0, x + 6, 4),
        room("Kitchen", x, 4, x + 6, 7),
        room("Bedroom", x, 0, x + 6, 4, 1),
        room("Bathroom", x, 4, x + 6, 7, 1),
        *(room("Stair", x + 6, 0, x + 8, 7, storey) for storey in (0, 1)),
        *(door(x + 6, y, x + 6, y + 0.9, storey) for storey in (0, 1) for y in (1, 5)),
        door(x + 6.5, 0, x + 7.5, 0, kind="entrance"),
        *(door(x + 1, y, x + 3, y, storey, "window") for storey in (0, 1) for y in (0, 7)),
    ]


def write_floors(path, parts):
    """Spaces and gaps as a GeoJSON file of whole floors."""
    features = [
        {
            "type": "Feature",
            "properties": {"name": part[0], "storey": part.storey},
            "geometry": mapping(part.polygon if isinstance(part, Space) else part.shape),
        }
        for part in parts
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), encoding="utf-8")
    return path
