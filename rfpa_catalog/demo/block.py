"""A block of the demo's flats in a row, reached from a deck along their north side."""

from typing import Any

import shapely
from shapely import LineString, affinity

from rfpa_catalog.demo.design import Design, Feature

# Each floor from west to east, with the core after the second flat. The top floor does not repeat the others.
FLOORS = (
    ("corridor-two-bed", "deck-one-bed", "corridor-one-bed", "dumbbell-two-bed"),
    ("corridor-two-bed", "deck-one-bed", "corridor-one-bed", "dumbbell-two-bed"),
    ("deck-one-bed", "corridor-two-bed", "corridor-one-bed", "deck-one-bed"),
)
PARTY_WALL, DECK, CORE = 0.2, 1.8, 4.8  # m wide; the first adds to two half partitions


def block_features(designs: dict[str, Any]) -> list[Feature]:
    """The rooms, doors and windows of every floor. The flats' north walls lie along y = 0."""
    features = []
    for storey, names in enumerate(FLOORS):
        x = 0.0
        for place, name in enumerate(names):
            if place == 2:
                features += _core(x, storey)
                x += CORE + PARTY_WALL
            design = Design(designs[name])
            _, _, width, depth = shapely.total_bounds(list(design.outlines.values()))
            features += [
                each._replace(storey=storey, shape=affinity.translate(each.shape, x, -depth))
                for each in design.features()
            ]
            x += width + PARTY_WALL
        features.append(
            Feature("Access deck", None, storey, shapely.box(0, PARTY_WALL, x - PARTY_WALL, DECK))
        )
    return features


def _core(x: float, storey: int) -> list[Feature]:
    """A stair and a lift, each with a door from the deck."""
    return [
        Feature("Common stair", None, storey, shapely.box(x, -6, x + 2.6, -0.05)),
        Feature("Lift", None, storey, shapely.box(x + 2.8, -2.4, x + CORE, -0.05)),
        Feature(
            "Bin store" if storey == 0 else "Riser", None, storey, shapely.box(x + 2.8, -6, x + CORE, -2.6)
        ),
        *(Feature(None, "door", storey, LineString([(x + at, 0), (x + at + 1, 0)])) for at in (0.8, 3.3)),
    ]
