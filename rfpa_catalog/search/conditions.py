"""What a search can ask of a plan `p`, each in words and in Cypher."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import COMPASS, ROOM_TYPES
from rfpa_catalog.search.named import NamedQuery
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
_COUNTED = {"bedroom": "bedrooms", "bathroom": "bathrooms", "balcony": "balconies"}
_KITCHEN = (
    "EXISTS { (p)-[:HAS_ROOM]->(cook:RfpaRoom) "
    "WHERE cook.has_kitchen OR (cook:Kitchen AND EXISTS { (cook)-[:DOOR {rfpa: true}]-() }) }"
)
_HALL = "EXISTS { (p)-[:HAS_ROOM]->(:Hall:RfpaRoom) }"


class Need(NamedTuple):
    """Something that a plan may not know, and is then neither a match nor a miss."""

    known: str
    unknown: str
    reason: str


NEEDS = {
    "bedrooms": Need(
        "NOT p:NeedsReview",
        "p:NeedsReview",
        'bedroom count needs review; list them with `rfpa find "needs review"`, and settle each with '
        "`rfpa set PLAN --room NAME=TYPE` or `--reviewed`",
    ),
    "north": Need(
        "NOT p:NorthUnknown",
        "p:NorthUnknown",
        'north is unknown; set it with `rfpa set PLAN --north DEG` or `rfpa set --project P --find "north '
        'unknown" --north DEG`',
    ),
    # No index finds a missing area, but one finds this key.
    "area": Need("p.area IS NOT NULL", f"p.rfpa_fit_key = {NO_SCALE}", "source has no scale"),
    "doors": Need("p.doors_known", "NOT p.doors_known", "source draws no doors"),
    "windows": Need("p.windows_known", "NOT p.windows_known", "source draws no windows"),
    "entrance": Need(
        "EXISTS { (p)-[:HAS_ROOM]->(:RfpaRoom {entrance: true}) }",
        "NOT EXISTS { (p)-[:HAS_ROOM]->(:RfpaRoom {entrance: true}) }",
        "source shows no entrance",
    ),
    "kitchen": Need(
        _KITCHEN, f"(p.doors_known AND NOT {_KITCHEN})", "source shows no kitchen, or no way into it"
    ),
    "hall": Need(_HALL, f"NOT {_HALL}", "source shows no hall, so that its hallway lies within other rooms"),
}


class Span(NamedTuple):
    """From `low` to `high`, both included."""

    low: float = 0
    high: float = math.inf

    def words(self, unit: str = "", *, decimals: int = 1) -> str:
        """`2`, `at least 2`, `60 to 75 m²`."""
        low, high = f"{round(self.low, decimals):g}", f"{round(self.high, decimals):g}"
        if self.low == self.high:
            return f"{low}{unit}"
        if self.high == math.inf:
            return f"at least {low}{unit}"
        return f"{low} to {high}{unit}" if self.low else f"at most {high}{unit}"

    def cypher(self, value: str) -> str:
        """The test that a value lies in it."""
        low, high = f"{self.low:.10g}", f"{self.high:.10g}"
        if self.low == self.high:
            return f"{value} = {low}"
        if self.high == math.inf:
            return f"{value} >= {low}"
        return f"{low} <= {value} <= {high}" if self.low else f"{value} <= {high}"


SOME = Span(1)
NONE = Span(0, 0)


@dataclass(frozen=True)
class Condition:
    """One thing asked of a plan.

    Attributes:
        needs: The keys of `NEEDS` without which it cannot be told.
        bounds: What it implies of counts and sizes, by which two conditions are seen to contradict.
    """

    words: str
    cypher: str
    needs: frozenset[str] = frozenset()
    bounds: Mapping[Hashable, Span] = field(default_factory=dict)
    parameters: Mapping[str, Any] = field(default_factory=dict)


def rooms(
    room_type: str,
    count: Span = SOME,
    *,
    quadrants: Sequence[str] = (),
    facing: Sequence[str] = (),
    area: Span | None = None,
) -> Condition:
    """So many rooms of a type, perhaps only those in some quadrants, facing some ways or of some size."""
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
    if not tests and room_type in ROOM_TYPES[5:]:  # a program spells these types out, if it has them
        exists = f"p.program CONTAINS '-{room_type}'"
    if room_type == "balcony" and len(quadrants) == len(tests) == 1:
        exists = f"p:{BALCONY_LABELS[quadrants[0]]}"
    if (
        not tests
        and room_type == "bedroom"
        and count.low == count.high
        and 0 < count.low < len(BEDROOM_LABELS)
    ):
        cypher = f"p:{BEDROOM_LABELS[int(count.low)]}"
    elif not tests and room_type in _COUNTED:
        cypher = count.cypher(f"p.{_COUNTED[room_type]}")
    else:
        cypher = {SOME: exists, NONE: f"NOT {exists}"}.get(count) or count.cypher(f"COUNT {pattern}")
    bounds: dict[Hashable, Span] = {
        room_type: Span(count.low),
        (room_type, where) if tests else room_type: count,
    }
    return Condition(words, cypher, frozenset(needs), bounds)


def studio() -> Condition:
    """A living room and no bedroom."""
    return Condition("a studio", "p:Studio", frozenset({"bedrooms"}), {"bedroom": NONE, "living": SOME})


def area(span: Span) -> Condition:
    """The plan's m², without balconies."""
    return Condition(span.words(" m²"), span.cypher("p.area"), frozenset({"area"}), {"area": span})


def storeys(span: Span) -> Condition:
    """How many storeys the dwelling has."""
    words = f"{span.words()} storey{'s' * (span.high != 1)}"
    return Condition(words, span.cypher("p.storeys"), bounds={"storeys": span})


def in_projects(names: Sequence[str]) -> Condition:
    """In any of some projects."""
    key = _parameter("projects", names)
    return Condition(f"in {' or '.join(names)}", f"p.project IN ${key}", parameters={key: list(names)})


def in_category(path: str) -> Condition:
    """In a category of any level, such as `1-2-1-1-1/3`. Signatures may stand for the numbers."""
    program, *numbers = path.strip("/").split("/")
    if 0 < len(numbers) <= 2 and all(len(each) >= SIGNATURE_LENGTH for each in numbers):
        signed = dict(zip(SIGNATURES, [program, *numbers], strict=False))
        keys = {name: _parameter(name, value) for name, value in signed.items()}
        tests = " AND ".join(f"p.{name} = ${key}" for name, key in keys.items())
        parameters = {keys[name]: value for name, value in signed.items()}
        return Condition(f"in category {path}", f"p:Plan AND {tests}", parameters=parameters)
    if len(numbers) > 2 or not all(number.isascii() and number.isdigit() for number in numbers):
        raise UsageError(f"{path!r} is no category. They look like 1-2-1-1-1, 1-2-1-1-1/3 or 1-2-1-1-1/3/2.")
    labels = "".join(
        f":{level}_{number}" for level, number in zip(("Graph", "Location"), numbers, strict=False)
    )
    key = _parameter("program", program)
    return Condition(
        f"in category {path}", f"p:Plan{labels} AND p.program = ${key}", parameters={key: program}
    )


def with_field(name: str, value: Any) -> Condition:
    """A property, such as one of the firm's own, has a value."""
    key, wanted = _parameter("field", name), _parameter("value", value)
    return Condition(f"{name} = {value}", f"p[${key}] = ${wanted}", parameters={key: name, wanted: value})


def feature(query: NamedQuery) -> Condition:
    """What a named query looks for."""
    bounds: dict[Hashable, Span] = {query.name: SOME, **dict.fromkeys(query.excludes, NONE)}
    return Condition(query.words[0], f"({query.condition})", frozenset(query.needs), bounds)


def negated(condition: Condition) -> Condition:
    """The opposite, for plans that can tell."""
    some = [subject for subject, span in condition.bounds.items() if span == SOME]
    bounds = {some[0]: NONE} if len(some) == 1 and condition.cypher.startswith("(") else {}
    words, cypher = f"not {condition.words}", f"NOT ({condition.cypher})"
    return Condition(words, cypher, condition.needs, bounds, condition.parameters)


def either(a: Condition, b: Condition) -> Condition:
    """One or the other."""
    bounds = {
        subject: Span(min(span.low, b.bounds[subject].low), max(span.high, b.bounds[subject].high))
        for subject, span in a.bounds.items()
        if subject in b.bounds
    }
    words, cypher = f"{a.words} or {b.words}", f"({a.cypher} OR {b.cypher})"
    return Condition(words, cypher, a.needs | b.needs, bounds, {**a.parameters, **b.parameters})


def check_possible(conditions: Sequence[Condition]) -> None:
    """Refuse conditions that no plan can meet together."""
    for index, a in enumerate(conditions):
        for b in conditions[index + 1 :]:
            for subject in a.bounds.keys() & b.bounds.keys():
                ours, theirs = a.bounds[subject], b.bounds[subject]
                if max(ours.low, theirs.low) > min(ours.high, theirs.high):
                    raise UsageError(
                        f"The search contradicts itself: no plan has both “{a.words}” and “{b.words}”. "
                        "Leave one out, or join them with “or”."
                    )


def _parameter(kind: str, value: Any) -> str:
    """A name that two conditions share only if they share the value."""
    return f"{kind}_{hashlib.sha256(repr(value).encode()).hexdigest()[:8]}"
