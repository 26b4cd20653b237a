"""The conditions that a search can put on a plan `p`, each in words and in Cypher."""

import hashlib
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any, NamedTuple

from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import COMPASS, ROOM_TYPES
from rfpa_catalog.search.named_queries import NamedQuery, named_queries
from rfpa_catalog.search.tree import NONE, SOME, Span
from rfpa_catalog.store.disclosure import SIGNATURE_LENGTH, SIGNATURES
from rfpa_catalog.store.labels import BALCONY_LABELS, BEDROOM_LABELS, ROOM_LABELS
from rfpa_catalog.store.properties import NO_SCALE

_NOUNS = {
    "living": ("living room", "living rooms"),
    "balcony": ("balcony", "balconies"),
    "dining": ("dining room", "dining rooms"),
    "study": ("study", "studies"),
    "storage": ("storage room", "storage rooms"),
}
_COUNT_PROPERTIES = {"bedroom": "bedrooms", "bathroom": "bathrooms", "balcony": "balconies"}
_KITCHEN = (
    "EXISTS { (p)-[:HAS_ROOM]->(cook:RfpaRoom) "
    "WHERE cook.has_kitchen OR (cook:Kitchen AND EXISTS { (cook)-[:DOOR {rfpa: true}]-() }) }"
)
_ENTRANCE = "EXISTS { (p)-[:HAS_ROOM]->(:RfpaRoom {entrance: true}) }"
_HALL = "EXISTS { (p)-[:HAS_ROOM]->(:Hall:RfpaRoom) }"

_IN_BUILDING = "p.neighbours_known IS NOT NULL"  # every plan on a floor has that property


class Prerequisite(NamedTuple):
    """A fact that some sources do not give, such as north. A plan without it is left out of a search."""

    known: str  # a Cypher test that the plan has the fact
    unknown: str  # and one that it lacks it
    reason: str  # ends the sentence "Left out 3 plans whose ..."


def _in_building(known: str, reason: str) -> Prerequisite:
    """A fact about what is round a plan. A plan with no building is counted once, under `building`."""
    known = f"coalesce({known}, false)"
    return Prerequisite(known, f"({_IN_BUILDING} AND NOT {known})", reason)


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
    # A missing area is in no index, so plans without a scale are found by their indexed fit key.
    "area": Prerequisite("p.area IS NOT NULL", f"p.rfpa_fit_key = {NO_SCALE}", "source has no scale"),
    "doors": Prerequisite("p.doors_known", "NOT p.doors_known", "source draws no doors"),
    "windows": Prerequisite("p.windows_known", "NOT p.windows_known", "source draws no windows"),
    "entrance": Prerequisite(_ENTRANCE, f"NOT {_ENTRANCE}", "source shows no entrance"),
    "kitchen": Prerequisite(
        _KITCHEN, f"(p.doors_known AND NOT {_KITCHEN})", "source shows no kitchen, or no way into it"
    ),
    "hall": Prerequisite(
        _HALL, f"NOT {_HALL}", "source shows no hall, so that its hallway lies within other rooms"
    ),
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
    "below": _in_building("p.dwelling_below IS NOT NULL", "source does not show the floor below"),
    "neighbours": _in_building(
        # One living room beside a bedroom settles the question, whatever the source leaves out.
        "(p.neighbours_known AND p.dwelling_above IS NOT NULL AND p.dwelling_below IS NOT NULL) OR "
        + named_queries()["bedroom_beside_living"].condition,
        "source does not show all that lies beside, over and under",
    ),
}


@dataclass(frozen=True)
class Condition:
    """One test of a plan, such as "at least 2 bedrooms"."""

    words: str
    cypher: str
    needs: frozenset[str] = frozenset()  # keys of PREREQUISITES
    bounds: Mapping[Hashable, Span] = field(default_factory=dict)  # implied ranges, for `check_possible`
    parameters: Mapping[str, Any] = field(default_factory=dict)


def rooms(
    room_type: str,
    count: Span = SOME,
    *,
    quadrants: Sequence[str] = (),
    facing: Sequence[str] = (),
    area: Span | None = None,
) -> Condition:
    """The plan has `count` rooms of a type, counting only those with the given quadrant, facing or m²."""
    one, many = _NOUNS.get(room_type, (room_type, f"{room_type}s"))
    words = f"a {one}" if count == SOME else f"no {one}" if count == NONE else f"{count.words()} {many}"
    words = words.replace(many, one) if count.high == 1 else words
    needs = {"bedrooms"} if room_type == "bedroom" else set()
    tests = []
    if quadrants:
        words += f" in the {' or '.join(COMPASS[side] for side in quadrants)}"
        tests.append(f"room.quadrant IN {list(quadrants)}")
    if facing:
        words += f" facing {' or '.join(COMPASS[side] for side in facing)}"
        tests.append(f"room.facing[0] IN {list(facing)}")
    if quadrants or facing:
        needs.add("north")
    if area:
        words += f" of {area.words(' m²')}"
        tests.append(area.cypher("room.area"))
        needs.add("area")

    where = f" WHERE {' AND '.join(tests)}" if tests else ""
    pattern = f"{{ (p)-[:HAS_ROOM]->(room:{ROOM_LABELS[room_type]}:RfpaRoom){where} }}"
    exists = f"EXISTS {pattern}"
    if not tests and room_type in ROOM_TYPES[5:]:  # the program names these types where a plan has them
        exists = f"p.program CONTAINS '-{room_type}'"
    if room_type == "balcony" and len(quadrants) == len(tests) == 1:
        exists = f"p:{BALCONY_LABELS[quadrants[0]]}"
    has_label = room_type == "bedroom" and 0 < count.low == count.high < len(BEDROOM_LABELS)
    if not tests and has_label:
        cypher = f"p:{BEDROOM_LABELS[int(count.low)]}"
    elif not tests and room_type in _COUNT_PROPERTIES:
        cypher = count.cypher(f"p.{_COUNT_PROPERTIES[room_type]}")
    else:
        cypher = {SOME: exists, NONE: f"NOT {exists}"}.get(count) or count.cypher(f"COUNT {pattern}")
    subject = (room_type, where) if tests else room_type
    bounds: dict[Hashable, Span] = {room_type: Span(count.low), subject: count}
    return Condition(words, cypher, frozenset(needs), bounds)


def studio() -> Condition:
    """The plan has a living room and no bedroom."""
    return Condition("a studio", "p:Studio", frozenset({"bedrooms"}), {"bedroom": NONE, "living": SOME})


def area(span: Span) -> Condition:
    """The plan's area in m², without balconies, is in a range."""
    return Condition(span.words(" m²"), span.cypher("p.area"), frozenset({"area"}), {"area": span})


def storeys(span: Span) -> Condition:
    """The plan's number of storeys is in a range."""
    words = f"{span.words()} storey{'s' * (span.high != 1)}"
    return Condition(words, span.cypher("p.storeys"), bounds={"storeys": span})


def in_projects(names: Sequence[str]) -> Condition:
    """The plan belongs to one of these projects."""
    key = _parameter("projects", names)
    return Condition(f"in {' or '.join(names)}", f"p.project IN ${key}", parameters={key: list(names)})


def in_category(path: str) -> Condition:
    """The plan is in a category of any level, such as `1-2-1-1-1/3`. Signatures may replace the numbers."""
    words = f"in category {path}"
    program, *numbers = path.strip("/").split("/")
    if 0 < len(numbers) <= 2 and all(len(each) >= SIGNATURE_LENGTH for each in numbers):
        signatures = dict(zip(SIGNATURES, [program, *numbers], strict=False))
        keys = {name: _parameter(name, value) for name, value in signatures.items()}
        tests = " AND ".join(f"p.{name} = ${key}" for name, key in keys.items())
        parameters = {keys[name]: value for name, value in signatures.items()}
        return Condition(words, f"p:Plan AND {tests}", parameters=parameters)
    if len(numbers) > 2 or not all(number.isascii() and number.isdigit() for number in numbers):
        raise UsageError(f"{path!r} is no category. They look like 1-2-1-1-1, 1-2-1-1-1/3 or 1-2-1-1-1/3/2.")
    labels = "".join(map(":{}_{}".format, ("Graph", "Location"), numbers))
    key = _parameter("program", program)
    return Condition(words, f"p:Plan{labels} AND p.program = ${key}", parameters={key: program})


def with_field(name: str, value: Any) -> Condition:
    """A property of the plan, such as an own field, has this value."""
    key, wanted = _parameter("field", name), _parameter("value", value)
    return Condition(f"{name} = {value}", f"p[${key}] = ${wanted}", parameters={key: name, wanted: value})


def feature(query: NamedQuery) -> Condition:
    """The plan matches a named query, such as `en_suite`."""
    bounds: dict[Hashable, Span] = {query.name: SOME, **dict.fromkeys(query.excludes, NONE)}
    return Condition(query.words[0], f"({query.condition})", frozenset(query.needs), bounds)


def negated(condition: Condition) -> Condition:
    """The opposite condition. A plan that lacks a prerequisite matches neither."""
    some = [subject for subject, span in condition.bounds.items() if span == SOME]
    bounds = {some[0]: NONE} if len(some) == 1 and condition.cypher.startswith("(") else {}
    words, cypher = f"not {condition.words}", f"NOT ({condition.cypher})"
    return Condition(words, cypher, condition.needs, bounds, condition.parameters)


def either(a: Condition, b: Condition) -> Condition:
    """The plan meets one condition or the other."""
    bounds = {
        subject: Span(min(span.low, b.bounds[subject].low), max(span.high, b.bounds[subject].high))
        for subject, span in a.bounds.items()
        if subject in b.bounds
    }
    words, cypher = f"{a.words} or {b.words}", f"({a.cypher} OR {b.cypher})"
    return Condition(words, cypher, a.needs | b.needs, bounds, {**a.parameters, **b.parameters})


def check_possible(conditions: Sequence[Condition]) -> None:
    """Raise `UsageError` if two conditions contradict each other, as "studio" and "2 bed" do."""
    for a, b in combinations(conditions, 2):
        for subject in a.bounds.keys() & b.bounds.keys():
            first, second = a.bounds[subject], b.bounds[subject]
            if max(first.low, second.low) > min(first.high, second.high):
                raise UsageError(
                    f"The search contradicts itself: no plan has both “{a.words}” and “{b.words}”. "
                    "Leave one out, or join them with “or”."
                )


def _parameter(kind: str, value: Any) -> str:
    """A name for a Cypher parameter. Two conditions get the same name only for the same value."""
    return f"{kind}_{hashlib.sha256(repr(value).encode()).hexdigest()[:8]}"
