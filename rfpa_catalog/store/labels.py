"""The labels that the catalog sets, and how to tell them from those that users add."""

import re
from collections.abc import Iterable

from rfpa_catalog.plan import COMPASS, ROOM_TYPES

_NUMBER_WORDS = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve"
BEDROOM_LABELS = {0: "Studio"} | {count: f"{word}Bed" for count, word in enumerate(_NUMBER_WORDS.split(), 1)}
BALCONY_LABELS = {side: f"{word.title()}Balcony" for side, word in COMPASS.items()}
FACING_LABELS = {side: f"{word.title()}FacingBalcony" for side, word in COMPASS.items()}
ROOM_LABELS = {room_type: room_type.title() for room_type in ROOM_TYPES}
ON_EVERY_PLAN = ["Plan", "RfpaPlan"]
ON_EVERY_ROOM = ["Room", "RfpaRoom"]
SET_ASIDE = "SetAside"  # a room that its file no longer has, kept for what users added to it
RETIRED_PLAN = "RfpaRetiredPlan"  # in place of all our other labels
RETIRED_ROOM = "RfpaRetiredRoom"
ON_EVERY_BUILDING = ["Building", "RfpaBuilding"]
ON_EVERY_FLOOR = ["Floor", "RfpaFloor"]
ON_EVERY_SHARED_SPACE = ["SharedSpace", "RfpaSharedSpace"]
STORED_BUILDING = "RfpaStoredBuilding"  # which a retired building keeps, when it gives up those above
BUILDING_PART = "RfpaBuildingPart"  # likewise, of a floor or a shared space
OUR_BUILDING_LABELS = frozenset(
    {*ON_EVERY_BUILDING, *ON_EVERY_FLOOR, *ON_EVERY_SHARED_SPACE, STORED_BUILDING, BUILDING_PART}
)

_FLAGS = ("NeedsReview", "NorthUnknown", RETIRED_PLAN)
_OUR_PLAN_LABELS = {
    *(*ON_EVERY_PLAN, *_FLAGS),
    *(*BEDROOM_LABELS.values(), *BALCONY_LABELS.values(), *FACING_LABELS.values()),
}
_OUR_ROOM_LABELS = {*ON_EVERY_ROOM, *ROOM_LABELS.values(), SET_ASIDE, RETIRED_ROOM}
_CATEGORY_LABEL = re.compile(r"Program(_\d+){5}(_[a-z]+\d+)*|Graph_\d+|Location_\d+")


def category_labels(path: str) -> list[str]:
    """`1-2-1-1-1/3/2` as `Program_1_2_1_1_1`, `Graph_3` and `Location_2`."""
    program, graph, location = path.split("/")
    return [f"Program_{program.replace('-', '_')}", f"Graph_{graph}", f"Location_{location}"]


def our_plan_labels(labels: Iterable[str]) -> set[str]:
    """Those of a plan's labels that the catalog sets and may remove."""
    return {label for label in labels if label in _OUR_PLAN_LABELS or _CATEGORY_LABEL.fullmatch(label)}


def our_room_labels(labels: Iterable[str]) -> set[str]:
    """Those of a room's labels that the catalog sets and may remove."""
    return _OUR_ROOM_LABELS.intersection(labels)
