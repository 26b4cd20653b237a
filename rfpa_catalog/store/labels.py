"""The labels that we give, and telling them from those that others add."""

from __future__ import annotations

import re
from collections.abc import Iterable

from rfpa_catalog.plan import COMPASS, ROOM_TYPES

_NUMBERS = "One Two Three Four Five Six Seven Eight Nine Ten Eleven Twelve"
BEDROOM_LABELS = {0: "Studio"} | {count: f"{word}Bed" for count, word in enumerate(_NUMBERS.split(), 1)}
BALCONY_LABELS = {side: f"{word.title()}Balcony" for side, word in COMPASS.items()}
ROOM_LABELS = {room_type: room_type.title() for room_type in ROOM_TYPES}
PLAN_MARKS = ["Plan", "RfpaPlan"]
ROOM_MARKS = ["Room", "RfpaRoom"]
SET_ASIDE = "SetAside"

_PLAN_WORDS = {*PLAN_MARKS, *BEDROOM_LABELS.values(), *BALCONY_LABELS.values(), "NeedsReview", "NorthUnknown"}
_ROOM_WORDS = {*ROOM_MARKS, *ROOM_LABELS.values(), SET_ASIDE}
_CATEGORY = re.compile(r"Program(_\d+){5}(_[a-z]+\d+)*|Graph_\d+|Location_\d+")


def category_labels(path: str) -> list[str]:
    """`1-2-1-1-1/3/2` as `Program_1_2_1_1_1`, `Graph_3` and `Location_2`."""
    program, graph, location = path.split("/")
    return [f"Program_{program.replace('-', '_')}", f"Graph_{graph}", f"Location_{location}"]


def our_plan_labels(labels: Iterable[str]) -> set[str]:
    """Those of a plan's labels that are ours to give and take."""
    return {label for label in labels if label in _PLAN_WORDS or _CATEGORY.fullmatch(label)}


def our_room_labels(labels: Iterable[str]) -> set[str]:
    """Those of a room's labels that are ours to give and take."""
    return _ROOM_WORDS.intersection(labels)
