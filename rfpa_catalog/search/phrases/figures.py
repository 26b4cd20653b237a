"""The ranges that a phrase's counts, sizes and directions mean."""

import math
from typing import NamedTuple

from rfpa_catalog.search.phrases.grammar import Node
from rfpa_catalog.search.phrases.logic import all_of, any_of
from rfpa_catalog.search.phrases.words import Choices, UnreadError
from rfpa_catalog.search.tree import (
    STEP,
    Condition,
    Count,
    Every,
    Faces,
    Measure,
    Room,
    Span,
)

SIZE_TOLERANCE = 0.05  # "70 m²" is within this share of 70, and "about 70 m²" within twice that
SMALLEST_PLAN = 15  # m²
_EXACT_TOLERANCE = 0.005
_LARGEST_NUMBER = 1e6
_LARGEST_BARE_AREA = 300  # m²; with no unit, a larger figure is more likely square feet
_LONGEST_ROOM = 50  # metres
_DECIMALS = {"AREA": 2, "LENGTH": 3}


class Size(NamedTuple):
    """A size as it was said. `name` is `area`, `gia`, or a word such as `wide`; it is any of the spans."""

    name: str
    spans: list[Span]


def counts(node: Node, *after: Node, least: float = 0, halves: bool = False) -> list[Span]:
    """The ranges of whole numbers that a node's figures mean. A node in `after` may hold its "or more"."""
    numbers = node.words("NUMBER", "ORDINAL")
    if fraction := next(
        (word for word in numbers if math.isfinite(word.value) and word.value % (0.5 if halves else 1)), None
    ):
        raise UnreadError(f"No plan has {fraction.text} of those. Give a whole number, such as 2.", fraction)
    return spans(node, *after, step=1, least=least)


def spans(
    node: Node,
    *after: Node,
    step: float = STEP,
    least: float = 0,
    largest: float = _LARGEST_NUMBER,
    tolerance: float = 0,
) -> list[Span]:
    """The ranges that a node's figures mean, in metres or m². "Over 2" begins at 2 + `step`.

    A figure with no comparison stands for all within `tolerance`, a share, of it.
    """
    words = [*node.words(), *(word for each in after for word in each.own("AFTER"))]
    groups: list[tuple[list[str], list[float]]] = []  # each comparison, with its figure or its two ends
    is_range = False
    for at, word in enumerate(words):
        before = words[at - 1] if at else word
        if word.kind in ("NUMBER", "ORDINAL"):
            unit = next((each for each in words[at:] if each.kind in _DECIMALS), None)
            value = (
                round(word.value * unit.value, _DECIMALS[unit.kind])
                if unit and unit.value != 1
                else word.value
            )
            if word.kind == "NUMBER" and not least <= value <= largest:
                raise node.refuse(
                    "That is too large." if value > 0 else "A count or a size cannot be negative."
                )
            if before.kind == "TO" and groups:
                groups[-1][1].append(value)
            else:
                compared = next((each for each in words[max(at - 2, 0) : at] if each.kind == "CMP"), None)
                is_own = compared and before.kind in ("CMP", "FLOOR")
                is_range |= bool(is_own and groups)
                groups.append(([compared.value] if compared and is_own else [], [value]))
        elif word.kind == "AFTER":
            groups[-1][0].append(word.value)
    found = [_span(node, *group, step=step, least=least, tolerance=tolerance) for group in groups]
    if is_range:  # "over 60 and under 80"
        found = [Span(max(span.low for span in found), min(span.high for span in found))]
    elif len(groups) > 1 and groups[0][0]:
        raise node.refuse("Give one figure after a word such as “over”.")
    if any(span.low > span.high for span in found):
        raise node.refuse("No plan can have that.")
    return found


def _span(
    node: Node, comparisons: list[str], ends: list[float], *, step: float, least: float, tolerance: float
) -> Span:
    low, high = ends[0], ends[-1]
    if low > high:
        raise node.refuse(f"The range runs backwards. Did you mean {high:g} to {low:g}?")
    if len(set(comparisons)) > 1 or len(ends) > 2:
        raise node.refuse("Give one comparison, or a range such as “60 to 75”.")
    match comparisons[:1]:
        case ["at_least"]:
            return Span(low)
        case ["over"]:
            return Span(round(low + step, 4))
        case ["at_most"]:
            return Span(least, high)
        case ["under"]:
            return Span(least, round(high - step, 4))
        case ["about"] if tolerance:
            tolerance = 2 * SIZE_TOLERANCE
        case ["exactly"] if tolerance:
            tolerance = _EXACT_TOLERANCE
    if len(ends) > 1 or not tolerance:
        return Span(low, high)
    decimals = 1 if low >= SMALLEST_PLAN else 3
    return Span(round(low * (1 - tolerance), decimals), round(high * (1 + tolerance), decimals))


def sizes(node: Node, choices: Choices) -> list[Size]:
    """What a node of the rule `size` says. "3 x 4 m" says two things."""
    (form,) = node.nodes()
    named = form.words("EXTENT", "DIMENSION")
    name = named[0].value if named else "area"
    numbers, is_plain = form.words("NUMBER"), not form.words("CMP", "AFTER", "TO", "OR")
    if form.rule == "unitless":
        units = {word.value for word in form.words("LENGTH")}
        if units and (units != {1} or min(word.value for word in numbers) < SMALLEST_PLAN):
            raise node.refuse("Say “m²” for an area, or “wide”, “deep” or “high” for a length.")
        choices.notes += ["“m” is taken as m²"] * bool(units)
        if form.words("DIMENSION") or max(word.value for word in numbers) > _LARGEST_BARE_AREA:
            raise node.refuse("Give its unit: m, ft, m² or sq ft.")
    if form.rule in ("area", "unitless"):
        return [Size(name, spans(form, tolerance=SIZE_TOLERANCE))]
    if form.rule == "length":
        said = [Size(name, spans(form, tolerance=SIZE_TOLERANCE))]
    else:
        rest = [*form.words("CMP"), *form.words("LENGTH")[-1:], *form.words("AFTER")]
        at = len(form.words("CMP"))
        sides = [
            Node("length", [*rest[:at], word, *rest[at:]])
            for word in sorted(numbers, key=lambda word: word.value)
        ]
        said = [
            Size(way, spans(side, tolerance=SIZE_TOLERANCE))
            for way, side in zip(("across", "long"), sides, strict=True)
        ]
    if any(span.low > _LONGEST_ROOM for size in said for span in size.spans):
        raise node.refuse("No room is that long. Check the unit.")
    if is_plain and choices.either(True):  # who asks for a balcony 1.5 m deep will take a deeper one
        return [Size(size.name, [Span(round(sum(size.spans[0]) / 2, 3))]) for size in said]
    return said


def plan_size(node: Node, size: Size) -> Condition:
    """A size that is said of the whole plan. A ceiling's height is that of each habitable room."""
    if size.name == "high":
        return Every(Room("habitable"), (any_of(Measure("height", span) for span in size.spans),))
    if size.name not in ("area", "gia"):
        raise node.refuse("Say which room is that long or wide. For a whole plan's outline, use `fit`.")
    if not node.words("EXTENT") and any(
        0 < (span.low if span.high == math.inf else span.high) < SMALLEST_PLAN for span in size.spans
    ):
        raise node.refuse("No dwelling is that small. Put the room before it: “balcony over 6 m²”.")
    return any_of(Measure(size.name, span) for span in size.spans)


def sides_of(node: Node) -> list[tuple[str, ...]]:
    """The sides that a direction asks for: one of each group. "East and west" is two groups."""
    groups: list[list[str]] = [[]]
    for word in node.words("SIDE", "AND"):
        if word.kind == "AND":
            groups.append([])
        else:
            groups[-1].append(word.value)
    return [tuple(dict.fromkeys(group)) for group in groups]


def plan_facing(node: Node) -> Condition:
    """A plan faces the way that its living room does; one that faces two ways has those aspects."""
    groups = sides_of(node)
    return Count(Room("living", (Faces(groups[0]),))) if len(groups) == 1 else all_of(map(Faces, groups))
