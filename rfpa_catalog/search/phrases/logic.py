"""Joining conditions in one plain form, so that two ways to say a thing give equal trees."""

from collections.abc import Iterable, Sequence

from rfpa_catalog.search.tree import (
    NONE,
    SOME,
    AllOf,
    AnyOf,
    Condition,
    Count,
    Linked,
    Measure,
    Not,
    Quarter,
    Span,
)

BEDSPACES = {"single": Measure("bedspaces", Span(1, 1)), "double": Measure("bedspaces", Span(2, 2))}


def any_of(conditions: Iterable[Condition]) -> Condition:
    """One or another of some conditions, with no choice nested in the choice."""
    flat = [each for one in conditions for each in (one.conditions if isinstance(one, AnyOf) else [one])]
    unique = tuple(dict.fromkeys(flat))
    return unique[0] if len(unique) == 1 else AnyOf(unique)


def all_of(conditions: Iterable[Condition]) -> Condition:
    """All of some conditions, as one."""
    unique = tuple(dict.fromkeys(each for one in conditions for each in parts_of(one)))
    return unique[0] if len(unique) == 1 else AllOf(unique)


def parts_of(condition: Condition) -> tuple[Condition, ...]:
    """The conditions that must all hold for this one to."""
    return condition.conditions if isinstance(condition, AllOf) else (condition,)


def negated(condition: Condition) -> Condition:
    """The opposite, in its plainest form: that of "a balcony" is "no balcony"."""
    match condition:
        case Not(opposite):
            return opposite
        case Count(room, span) if span in (SOME, NONE):
            return Count(room, NONE if span == SOME else SOME)
        case Measure("windows", span) if span in (SOME, NONE):
            return Measure("windows", NONE if span == SOME else SOME)
    return Not(condition)


def in_order(tests: Sequence[Condition]) -> tuple[Condition, ...]:
    """Tests of a room, with those first that are worded before its name, and its links last."""

    def rank(test: Condition) -> int:
        return 0 if isinstance(test, Quarter) else 1 if test in BEDSPACES.values() else 2 + has_link(test)

    return tuple(sorted(dict.fromkeys(each for test in tests for each in parts_of(test)), key=rank))


def has_link(test: Condition) -> bool:
    """Whether a test of a room speaks of another room."""
    if isinstance(test, AllOf | AnyOf):
        return any(map(has_link, test.conditions))
    return has_link(test.condition) if isinstance(test, Not) else isinstance(test, Linked)
