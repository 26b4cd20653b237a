"""Refusing a search that no plan could meet, such as "studio, 2 bed"."""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import reduce
from itertools import combinations, pairwise

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.search.room_conditions import type_of
from rfpa_catalog.search.tree import (
    NONE,
    SOME,
    STEP,
    AllOf,
    AnyOf,
    Condition,
    Count,
    Every,
    Feature,
    Field,
    Linked,
    Measure,
    Not,
    Room,
    Span,
    Total,
)

# For each thing that a condition speaks of, such as the area or the number of bedrooms, the values it allows.
_Allowed = dict[Hashable, list[Span]]
_IMPLIED: dict[str, tuple[Condition, ...]] = {
    "studio": (Count(Room("bedroom"), NONE), Count(Room("living"))),
    "en_suite": (Count(Room("en_suite")), Count(Room("bedroom"))),
    "second_wc": (Count(Room("bathroom"), Span(2)),),
    "single_aspect": (Measure("aspects", Span(1, 1)),),
    **dict.fromkeys(("dual_aspect", "through", "corner"), (Measure("aspects", Span(2)),)),
}


def check_possible(conditions: Sequence[Condition], words: Callable[[Condition], str]) -> None:
    """Raise `UsageError` if a condition contradicts itself or another. `words` names one in the message."""
    allowed = [(each, _allowed(each)) for each in conditions]
    for condition, values in allowed:
        if not all(values.values()):
            raise UsageError(f"The search contradicts itself: no plan has “{words(condition)}”.")
    for (a, first), (b, second) in combinations(allowed, 2):
        if not all(_common(first, second).values()):
            raise UsageError(
                f"The search contradicts itself: no plan has both “{words(a)}” and “{words(b)}”. "
                "Leave one out, or join them with “or”."
            )


def _allowed(condition: Condition) -> _Allowed:
    """What follows from a condition. Each one speaks at least of whether it holds itself."""
    found: _Allowed = {}
    if isinstance(condition, AllOf):
        found = reduce(_common, map(_allowed, condition.conditions), found)
    elif isinstance(condition, AnyOf):
        options = list(map(_allowed, condition.conditions))
        options = [each for each in options if all(each.values())] or options[:1]
        shared = [subject for each in options[:1] for subject in each if all(subject in o for o in options)]
        found = {subject: [span for each in options for span in each[subject]] for subject in shared}
    elif isinstance(condition, Not):
        found = _allowed_without(condition.condition)
    else:
        ranges = [{subject: [span]} for subject, span in filter(None, [_range(condition)])]
        found = reduce(_common, [*ranges, *_consequences(condition)], found)
    return _common(found, {condition: [SOME]})


def _allowed_without(condition: Condition) -> _Allowed:
    found: _Allowed = {condition: [NONE]}
    if isinstance(condition, Not):
        return _allowed(condition.condition)
    if isinstance(condition, AnyOf):
        return reduce(_common, map(_allowed_without, condition.conditions), found)
    if stated := _range(condition):
        subject, (low, high) = stated
        step = 1 if isinstance(subject, Room) else STEP / 2
        ends = [-math.inf, low - step, high + step, math.inf]
        outside = [Span(*pair) for pair in list(pairwise(ends))[::2] if pair[0] < pair[1]]
        found[subject] = outside
    return found


def _range(condition: Condition) -> tuple[Hashable, Span] | None:
    """The figure that a condition is about, and its range, where the condition says nothing else."""
    match condition:
        case Count(room, span):
            return room, span
        case Total(room, span):
            return ("total", room), span
        case Measure(name, span):
            return name, span
        case Field(key, Span() as span):
            return ("field", key), span
        case Linked(by, room, span):
            return (by, room), span
    return None


def _consequences(condition: Condition) -> Iterator[_Allowed]:
    match condition:
        case Feature(name):
            yield from map(_allowed, _IMPLIED.get(name, ()))
            if query := named_queries().get(name):
                yield {Feature(other): [NONE] for other in query.excludes}
        case Every(room, tests):
            yield _allowed(Count(Room(room.kind, (*room.tests, *tests), room.largest)))
        case Count(room, span) if span.low > 0:
            if not all(_allowed(AllOf(room.tests)).values()):
                yield {room: []}
            kinds = {room.kind, type_of(room.kind) or room.kind}
            yield {Room(kind): [Span(span.low)] for kind in kinds}


def _common(first: _Allowed, second: _Allowed) -> _Allowed:
    """What both allow."""
    found = first | second
    for subject in first.keys() & second.keys():
        overlaps = (
            Span(max(a.low, b.low), min(a.high, b.high)) for a in first[subject] for b in second[subject]
        )
        found[subject] = list({span for span in overlaps if span.low <= span.high})
    return found
