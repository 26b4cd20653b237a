"""Conditions in words. The words are a phrase, which is read as the same conditions."""

import math
from collections.abc import Sequence
from decimal import Decimal

from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.search.phrases.figures import SMALLEST_PLAN
from rfpa_catalog.search.phrases.logic import BEDSPACES
from rfpa_catalog.search.phrases.rooms import has_no_outlook
from rfpa_catalog.search.phrases.vocabulary import family, known_words, noun, spellings
from rfpa_catalog.search.tree import (
    NONE,
    SOME,
    STEP,
    AllOf,
    AnyOf,
    Between,
    Condition,
    Count,
    Every,
    Faces,
    Feature,
    Field,
    Lies,
    Linked,
    Measure,
    Named,
    Not,
    Order,
    Quarter,
    Reading,
    Room,
    Span,
    Total,
)

_FEATURES = {
    "studio": "a studio",
    "house": "a house",
    "top_floor": "on the top floor",
    "through": "a through flat",
    "corner": "a corner flat",
}
_COUNTED = {"storeys": "storey", "bedspaces": "bedspace", "aspects": "aspect"}
_NAMED = {
    "project": "in project “{}”",
    "file": "in file “{}”",
    "plan": "named “{}”",
    "category": "in category {}",
}
_LINKS = {
    "door": ("with a door to", "with no door to"),
    "open": ("with no wall to", "closed off from"),
    "wall": ("adjoining", "not adjoining"),
    "party_wall": ("on a party wall with", "not on a party wall with"),
}
_LENGTHS = {"clear_width": "wide", "width": "across", "depth": "long", "height": "high"}
_BY_BEDSPACES = {test: name for name, test in BEDSPACES.items()}


def reading_words(reading: Reading) -> str:
    """The conditions and the order, as one phrase."""
    words = [*map(words_of, reading.conditions), *([_order(reading.order)] if reading.order else [])]
    return "; ".join(words) or "all plans"


def words_of(condition: Condition) -> str:
    """One condition on a plan, in words: `a balcony facing south`."""
    match condition:
        case Count(room, span):
            return _count(room, span)
        case Every(room, tests):
            rooms = _described(room, plural=False)
            return f"every {f'({rooms})' if room.tests else rooms} {_tests(tests, room, plural=False)}"
        case Total(room, span):
            return f"{_described(room, plural=True)} totalling {_size(span, 'm²')}"
        case Measure(name, span):
            return _plan_measure(name, span)
        case Quarter(largest):
            return f"a {'big' if largest else 'small'} plan"
        case Faces(points):
            return f"windows facing {_sides(points)}"
        case Feature(name):
            return _FEATURES.get(name) or named_queries()[name].words[0]
        case Field() | Between():
            return _field(condition)
        case Named(what, name):
            return _NAMED[what].format(name)
        case Not(Feature("en_suite")):
            return "no en-suite"
        case Not(Field() as field) if not isinstance(field.value, Span):
            return f"{_key(field.key)} is not{_field(field).removeprefix(f'{_key(field.key)} is')}"
        case Not(opposite):
            return _not(words_of(opposite), is_bracketed=isinstance(opposite, AnyOf | Not))
        case AllOf(parts):
            return f"({'; '.join(map(words_of, parts))})"
        case AnyOf(parts):
            return " or ".join(
                words_of(part) if _is_one_term(part) else f"({words_of(part)})" for part in parts
            )
    raise TypeError(f"{condition} is said of a room, not of a plan.")


def _not(words: str, *, is_bracketed: bool = False) -> str:
    """ "Not over 70" would be read as "at most 70", so a comparison is put in brackets."""
    return f"not ({words})" if is_bracketed or words.startswith(("over", "under")) else f"not {words}"


def _is_one_term(condition: Condition) -> bool:
    """Whether its words can stand beside "or" without taking any of their neighbour's."""
    if isinstance(condition, Count):
        return not condition.room.tests and not condition.room.largest and condition.span != NONE
    if isinstance(condition, Feature):
        return condition.name in _FEATURES or len(words_of(condition).split()) < 3
    return isinstance(condition, AllOf | Named | Measure)


def _order(order: Order) -> str:
    if order.by == "area":
        return "largest first" if order.descending else "smallest first"
    by = {"gia": "GIA", "bedrooms": "bedrooms"}.get(order.by) or _key(order.by)
    return f"sorted by {by}{' descending' * order.descending}"


def _figure(value: float) -> str:
    digits = format(Decimal(str(abs(value)) if isinstance(value, int) else f"{abs(value):.15g}"), "f")
    return "minus " * (value < 0) + (digits.rstrip("0").rstrip(".") if "." in digits else digits)


def _range(span: Span, *, least: float = 0, is_whole: bool = True) -> str:
    """`2`, `2 to 4` or `at least 2`; for sizes also `over 12` and `over 60 and under 80`."""
    low, high = span
    is_over = not is_whole and math.isfinite(low) and round(low % 0.001, 6) == STEP
    is_under = not is_whole and math.isfinite(high) and round(-high % 0.001, 6) == STEP
    lower = f"over {_figure(round(low - STEP, 4))}" if is_over else f"at least {_figure(low)}"
    upper = f"under {_figure(round(high + STEP, 4))}" if is_under else f"at most {_figure(high)}"
    if high == math.inf:
        return lower
    if low == high and is_whole:
        return _figure(low)
    if low == least:
        return upper
    return f"{lower} and {upper}" if is_over or is_under else f"{_figure(low)} to {_figure(high)}"


def _size(span: Span, unit: str) -> str:
    return f"{_range(span, is_whole=False)} {unit}"


def _plan_measure(name: str, span: Span) -> str:
    if name in ("area", "gia"):
        is_tiny = (span.low if span.high == math.inf else span.high) < SMALLEST_PLAN
        return ("GIA " if name == "gia" else "area " * is_tiny) + _size(span, "m²")
    if name == "entrance_floor":
        if span == NONE:
            return "on the ground floor"
        if span.high == math.inf or span.low == -math.inf:
            return (
                f"on floor {_figure(min(span, key=abs))} or {'higher' if span.high == math.inf else 'lower'}"
            )
        return f"on floor {_range(span, least=-math.inf)}"
    if name == "flats_per_core":
        return f"{_range(span)} flats per core"
    return f"{_range(span)} {_COUNTED[name]}{'s' * (not _is_one(span))}"


def _is_one(span: Span) -> bool:
    return span.high == 1 or span in (SOME, NONE)


def _sides(points: Sequence[str]) -> str:
    names = {entry.value: entry.spelling for entry in reversed(list(spellings("SIDE")))}
    return " or ".join(names[point] for point in points)


def _key(key: str) -> str:
    is_plain = (
        key.isascii()
        and key.replace("_", "").isalpha()
        and known_words().isdisjoint(key.lower().removesuffix("s").split("_"))
    )
    return (
        key
        if is_plain
        and key.lower() not in (*known_words(), "project", "file", "named", "called", "field", "category")
        else f"field “{key}”"
    )


def _field(condition: Field | Between) -> str:
    key = _key(condition.key)
    if isinstance(condition, Between):
        if not condition.low:
            return f"{key} up to “{condition.high}”"
        return f"{key} from “{condition.low}”" + (f" to “{condition.high}”" if condition.high else "")
    value = condition.value
    if isinstance(value, Span):
        return f"{key} {_range(value, least=-math.inf, is_whole=False)}"
    if isinstance(value, bool):
        return f"{key} is {str(value).lower()}"
    return f"{key} is {_figure(value)}" if isinstance(value, int | float) else f"{key} is “{value}”"


def _name(room: Room, *, plural: bool) -> str:
    """`master bedroom` or `bathrooms or WCs`."""
    name = noun(room.kind)
    if plural:
        first, joint, rest = next(
            (name.partition(word) for word in (" of ", " or ") if word in name), (name, "", "")
        )
        name = (
            (f"{first[:-1]}ies" if first.endswith(("ny", "dy", "ry")) else f"{first}s")
            + joint
            + rest
            + "s" * (joint == " or ")
        )
    return ("master " if room.kind == "bedroom" else "main ") * room.largest + name


def _described(room: Room, *, plural: bool, is_counted: bool = False) -> str:
    """A room's name with all its tests. "2 double bedrooms" would also say that the plan has no other."""
    first = [
        test for test in room.tests if isinstance(test, Quarter) or (test in _BY_BEDSPACES and not is_counted)
    ]
    rest = [test for test in room.tests if test not in first]
    words = [
        *(_test(test, room) for test in first),
        _name(room, plural=plural),
        _tests(rest, room, plural=plural, is_counted=is_counted),
    ]
    return " ".join(filter(None, words))


def _count(room: Room, span: Span) -> str:
    if span in (SOME, NONE):
        words = _described(room, plural=False)
        return f"{'no' if span == NONE else 'an' if words[0] in 'aeio' else 'a'} {words}"
    exactly = "exactly " * (span == Span(1, 1) and room.kind == "bedroom" and bool(room.tests))
    return f"{exactly}{_range(span)} {_described(room, plural=not _is_one(span), is_counted=True)}"


def _tests(tests: Sequence[Condition], room: Room, *, plural: bool, is_counted: bool = False) -> str:
    """The tests after a room's name. "That is" keeps the first from being taken as the plan's."""
    if not tests:
        return ""
    words = " and ".join(_test(test, room) for test in tests)
    is_usual = family(room.kind) in ("bedroom", "balcony") or not (is_counted or has_no_outlook(room.kind))
    is_loose = words.startswith(("double", "single", "big", "small")) or ("facing" in words and not is_usual)
    if family(room.kind) == "room" and words.startswith("with no window"):
        return f"that {'have' if plural else 'has'}{words.removeprefix('with')}"  # not the named query
    return (
        f"that {'are' if plural else 'is'} {words}"
        if is_loose and not words.startswith(("with", "of "))
        else words
    )


def _test(test: Condition, room: Room) -> str:
    match test:
        case Quarter(largest):
            return "big" if largest else "small"
        case Lies(sides):
            return f"in the {_sides(sides)}"
        case Faces(points):
            return f"facing {_sides(points)}"
        case Measure("area", span):
            return f"of {_size(span, 'm²')}"
        case Measure("windows", span):
            count = "a" if span == SOME else "no" if span == NONE else _range(span)
            return f"with {count} window{'s' * (not _is_one(span))}"
        case Measure("bedspaces", span):
            return _BY_BEDSPACES.get(test) or f"for {_range(span)} people"
        case Measure(name, span):
            is_depth = name == "width" and family(room.kind) == "balcony"
            return f"{_size(span, 'm')} {'deep' if is_depth else _LENGTHS[name]}"
        case Linked():
            return _link(test, _LINKS[test.by][0])
        case Not(Linked() as link):
            return _link(link, _LINKS[link.by][1])
        case Not(opposite):
            return _not(_test(opposite, room))
        case AllOf(parts) | AnyOf(parts):
            joint = " or " if isinstance(test, AnyOf) else " and "
            return f"({joint.join(_test(part, room) for part in parts)})"
    raise TypeError(f"{test} is said of a plan, not of a room.")


def _link(link: Linked, words: str) -> str:
    other = _described(link.room, plural=not _is_one(link.count))
    count = ("an" if other[0] in "aeio" else "a") if link.count == SOME else _range(link.count)
    return f"{words} {count} {f'({other})' if link.room.tests else other}"
