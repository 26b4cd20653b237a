"""The facts that a search may need and a source may not give, each as Cypher on a plan `p`."""

from typing import NamedTuple

from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.store.properties import MEASURED_SINCE, NO_SCALE

_KITCHEN = (
    "EXISTS { (p)-[:HAS_ROOM]->(cook:RfpaRoom) "
    "WHERE cook.has_kitchen OR (cook:Kitchen AND EXISTS { (cook)-[:DOOR {rfpa: true}]-() }) }"
)
_ENTRANCE = "EXISTS { (p)-[:HAS_ROOM]->(:RfpaRoom {entrance: true}) }"
_HALL = "EXISTS { (p)-[:HAS_ROOM]->(:Hall:RfpaRoom) }"

_IN_BUILDING = "p.neighbours_known IS NOT NULL"  # every plan on a floor has that property


class Prerequisite(NamedTuple):
    """A fact that some sources do not give, such as north. A search that turns on it leaves the plan out."""

    known: str  # a Cypher test that the plan has the fact
    unknown: str  # and one that it lacks it
    reason: str  # ends the sentence "Left out 3 plans whose ..."


def _in_building(known: str, reason: str) -> Prerequisite:
    """A fact about what is round a plan. A plan with no building is counted once, under `building`."""
    known = f"coalesce({known}, false)"
    return Prerequisite(known, f"({_IN_BUILDING} AND NOT {known})", reason)


def _no_room(lacking: str, reason: str) -> Prerequisite:
    """A fact about each room. A plan lacks it if one of its rooms, `own`, passes the test `lacking`."""
    unknown = f"EXISTS {{ (p)-[:HAS_ROOM]->(own:RfpaRoom) WHERE {lacking} }}"
    return Prerequisite(f"NOT {unknown}", unknown, reason)


# The plans that lack these are found by a label or an index. A missing area is in none, but its fit key is.
SEEKS = {
    "bedrooms": "MATCH (p:RfpaPlan:NeedsReview)",
    "north": "MATCH (p:RfpaPlan:NorthUnknown)",
    "area": f"MATCH (p:RfpaPlan) WHERE p.rfpa_fit_key = {NO_SCALE}",
    "measured": f"MATCH (p:RfpaPlan) WHERE p.category_rules < {MEASURED_SINCE}",
}
PREREQUISITES = {
    "bedrooms": Prerequisite(
        "NOT p:NeedsReview",
        "p:NeedsReview",
        'bedroom count needs review; list them with `rfpa find "needs review"`, and settle each with '
        "`rfpa set PLAN --room NAME=TYPE` or `--reviewed`",
    ),
    "north": Prerequisite(
        "NOT p:NorthUnknown",
        "p:NorthUnknown",
        'north is unknown; set it with `rfpa set PLAN --north DEG` or `rfpa set --project P --find "north '
        'unknown" --north DEG`',
    ),
    "area": Prerequisite("p.area IS NOT NULL", "p.area IS NULL", "source has no scale"),
    "measured": Prerequisite(
        f"p.category_rules >= {MEASURED_SINCE}",
        f"p.category_rules < {MEASURED_SINCE}",
        "rooms were stored before such things were measured; `rfpa categorize --refresh` measures them",
    ),
    "doors": Prerequisite("p.doors_known", "NOT p.doors_known", "source draws no doors"),
    "windows": Prerequisite("p.windows_known", "NOT p.windows_known", "source draws no windows"),
    "entrance": Prerequisite(_ENTRANCE, f"NOT {_ENTRANCE}", "source shows no entrance"),
    "kitchen": Prerequisite(
        _KITCHEN, f"(p.doors_known AND NOT {_KITCHEN})", "source shows no kitchen, or no way into it"
    ),
    "hall": Prerequisite(
        _HALL, f"NOT {_HALL}", "source shows no hall, so that its hallway lies within other rooms"
    ),
    "height": _no_room("own.height IS NULL", "source does not give the rooms' heights"),
    "fittings": _no_room(
        "own:Bathroom AND own.subtype IS NULL", "source does not say which bathrooms have a bath or a shower"
    ),
    "kitchen_size": _no_room(
        "own.has_kitchen", "kitchen lies within another room, and has no size or place of its own"
    ),
    # A condition on a field brings its own tests.
    "field": Prerequisite("true", "false", "field has no value that can be compared"),
    "building": Prerequisite(
        _IN_BUILDING,
        "p.neighbours_known IS NULL",
        "building is not stored; a file of whole floors gives it when it is next ingested",
    ),
    "core": _in_building(
        "p.is_house OR EXISTS { (p)-[:ON_FLOOR]->(level:RfpaFloor) WHERE level.cores > 0 }",
        "floor shows no common stair or lift",
    ),
    "landing": _in_building(
        "p.flats_per_core IS NOT NULL OR p.entered_from = 'outside'",
        "source shows no way from the front door to a stair or lift",
    ),
    "deck": _in_building(
        "p.deck_access IS NOT NULL", "source does not show whether the front door opens onto a deck"
    ),
    "floor": _in_building(
        "p.entrance_floor IS NOT NULL", "source does not tell which floor it is entered on"
    ),
    "top_floor": _in_building("p.top_floor IS NOT NULL", "source does not tell which floor is the top one"),
    "house": _in_building("p.is_house IS NOT NULL", "source does not tell whether it is a house"),
    "beside": _in_building("p.neighbours_known", "source does not show all that lies beside it"),
    "below": _in_building("p.dwelling_below IS NOT NULL", "source does not show the floor below"),
    "neighbours": _in_building(
        # One living room beside a bedroom settles the question, whatever the source leaves out.
        "(p.neighbours_known AND p.dwelling_above IS NOT NULL AND p.dwelling_below IS NOT NULL) OR "
        + named_queries()["bedroom_beside_living"].condition,
        "source does not show all that lies beside, over and under",
    ),
}
