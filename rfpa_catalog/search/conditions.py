"""A tree of conditions as a test of a plan `p` in Cypher. Users' text goes only into its parameters."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search import logic
from rfpa_catalog.search.logic import NO, YES, Test, all_of, any_of, both, certain, either, given, knows
from rfpa_catalog.search.named_queries import NamedQuery, named_queries
from rfpa_catalog.search.names import files_called
from rfpa_catalog.search.room_conditions import RoomTests
from rfpa_catalog.search.tree import (
    POINTS,
    AllOf,
    AnyOf,
    Between,
    Condition,
    Count,
    Every,
    Faces,
    Feature,
    Field,
    Measure,
    Named,
    Not,
    Quarter,
    Room,
    Span,
    Total,
)
from rfpa_catalog.store.disclosure import SIGNATURE_LENGTH, SIGNATURES, check_askable
from rfpa_catalog.store.properties import MEASURED_SINCE, PLAN
from rfpa_catalog.store.store import Store

# The prerequisites of each figure of a plan.
MEASURES = {
    "area": ("area",),
    "gia": ("area", "measured"),
    "bedspaces": ("bedrooms", "area", "measured"),
    "storeys": (),
    "entrance_floor": ("building", "floor"),
    "flats_per_core": ("building", "landing"),
}
_FLAGS = {"house": ("p.is_house", "house"), "top_floor": ("p.top_floor", "top_floor")}
_ASPECT_PAIRS = {"through": Span(149.95, 180), "corner": Span(59.95, 120.05)}  # degrees between two aspects
_ASPECTS_APART = 59.95  # degrees, as in the query `dual_aspect`; bearings are stored to a tenth
_ASPECTS = "coalesce(p.rfpa_aspects, [])"


class PlanTests:
    """Makes the tests of one search, for what one viewer may see.

    Attributes:
        parameters: The values that its tests name.
        conventions: What the library has made of a word, such as the m² of a big balcony.
    """

    def __init__(self, store: Store, asked: Sequence[Condition] = ()) -> None:
        """A big plan is big among those with the number of bedrooms that is `asked`."""
        self.parameters: dict[str, Any] = {}
        self.conventions: list[str] = []
        self._store, self._peers = store, tuple(filter(_counts_bedrooms, asked))
        self._measured, self._quarter = cache(self._find_measured), cache(self._find_quarter)
        self._rooms = RoomTests(self._measured, self._quarter)

    def test(self, condition: Condition) -> Test:
        """The test that a plan `p` meets a condition."""
        match condition:
            case Not(inner):
                return logic.negated(self.test(inner))
            case AllOf(parts):
                return all_of(*map(self.test, parts))
            case AnyOf(parts):
                return any_of(*map(self.test, parts))
            case Count() | Every() | Total():
                return self._rooms.test(condition)
            case Measure("aspects", span):
                return given(knows("windows"), logic.counting(span, _has_aspects))
            case Measure(name, span) if name in MEASURES:
                return self._measure(name, span)
            case Quarter(largest):
                return self._measure("area", self._quarter("", largest))
            case Faces(points):
                towards = given(knows("north"), certain(_looks_towards(points)))
                return given(knows("windows"), all_of(certain("p.rfpa_aspects IS NOT NULL"), towards))
            case Feature(name):
                return _feature(name)
            case Field() | Between():
                return self._field(condition)
            case Named(what, name):
                return certain(self._named(what, name))
        raise UsageError(f"{condition} cannot be asked of a whole plan.")

    def _measure(self, name: str, span: Span) -> Test:
        known = all_of(*(self._measured() if need == "measured" else knows(need) for need in MEASURES[name]))
        test = logic.within(f"p.{name}", span, signed=name == "entrance_floor")
        if name == "flats_per_core":  # a dwelling that is entered from outside has no core
            test = both("p.flats_per_core IS NOT NULL", test)
        return given(known, certain(test))

    def _field(self, condition: Field | Between) -> Test:
        """A plan without an own field does not have any given value in it, but cannot tell about a range."""
        check_askable(self._store, None, [condition.key])
        built_in = condition.key in PLAN
        value = f"p.{condition.key}" if built_in else f"p[{self._parameter(condition.key)}]"
        if isinstance(condition, Between):
            value = f"toLower(toStringOrNull({value}))"
            low, high = (end and self._parameter(end.lower()) for end in (condition.low, condition.high))
            up_to = f"({value} <= {high} OR {value} STARTS WITH {high})" if high else "true"
            test = both(f"{value} >= {low}" if low else "true", up_to)
        elif isinstance(condition.value, Span):  # a date is compared by its year
            text = f"toStringOrNull({value})"
            year = f"CASE WHEN {text} =~ '[0-9]{{4}}-[0-9]{{2}}(-.*)?' THEN toInteger(left({text}, 4)) END"
            value = f"coalesce(toFloatOrNull({value}), {year})"
            test = logic.within(value, condition.value, signed=True)
        else:
            wanted: Any = condition.value
            if built_in or isinstance(wanted, tuple):
                test = f"{value} = {self._parameter(list(wanted) if isinstance(wanted, tuple) else wanted)}"
            else:  # it may be one of a list, or a date that was set in Cypher
                wanted = self._parameter(wanted)
                test = f"any(item IN [] + {value} WHERE item = {wanted} OR toStringOrNull(item) = {wanted})"
            if not built_in:
                return certain(f"coalesce({test}, false)")
        return given(Test(f"{value} IS NOT NULL", "true", {"field": f"{value} IS NULL"}), certain(test))

    def _named(self, what: str, name: str) -> str:
        if what == "project":
            return f"p.project = {self._parameter(name)}"
        if what == "file":
            return f"p.rfpa_file IN {self._parameter(files_called(self._store, name))}"
        if what == "plan":
            return f"{self._parameter(name)} IN [coalesce(p.dwelling, p.name), p.name, p.plan_id]"
        check_askable(self._store, name, ())
        program, *numbers = name.strip("/").split("/")
        if 0 < len(numbers) <= 2 and all(len(each) >= SIGNATURE_LENGTH for each in numbers):
            signatures = zip(SIGNATURES, [program, *numbers], strict=False)
            return both("p:Plan", *(f"p.{key} = {self._parameter(value)}" for key, value in signatures))
        if len(numbers) > 2 or not all(number.isascii() and number.isdigit() for number in numbers):
            raise UsageError(
                f"{name!r} is no category. They look like 1-2-1-1-1, 1-2-1-1-1/3 or 1-2-1-1-1/3/2."
            )
        labels = "".join(map(":{}_{}".format, ("Graph", "Location"), numbers))
        return f"p:Plan{labels} AND p.program = {self._parameter(program)}"

    def _parameter(self, value: Any) -> str:
        name = f"value{len(self.parameters) + 1}"
        self.parameters[name] = value
        return f"${name}"

    def _find_measured(self) -> Test:
        """Most libraries have no plan that is not measured, and are then asked by label and by index."""
        return knows("measured") if self._store.read("search/unmeasured", since=MEASURED_SINCE) else YES

    def _find_quarter(self, kind: str, largest: bool) -> Span:
        """The areas in the largest or smallest quarter of the rooms of a kind or, for "", of the plans."""
        peers = () if kind else self._peers
        seen = "true" if self._store.projects is None else "p.project IN $projects"
        among = both(seen, *(self.test(each).sure for each in peers))
        areas = self._rooms.areas(kind) if kind else "WITH p.area AS area"
        cypher = f"MATCH (p:RfpaPlan) WHERE {among}\n{areas}\nRETURN percentileCont(area, $share)"
        share = 0.75 if largest else 0.25
        ((limit,),) = self._store.connection.read(cypher, projects=self._store.projects, share=share)
        if limit is not None:
            size, reach = ("big", "more") if largest else ("small", "less")
            noun = kind.replace("full_", "").replace("_", " ") or "plan"
            others = "those with so many bedrooms" if peers else "the library's"
            self.conventions.append(
                f"a {size} {noun} has {limit:.1f} m² or {reach}, as a quarter of {others} do"
            )
        limit = round(limit or 0, 6)
        return Span(limit, math.inf) if largest else Span(0, limit)


def _counts_bedrooms(condition: Condition) -> bool:
    match condition:
        case AnyOf(parts):
            return all(map(_counts_bedrooms, parts))
        case Count(Room("bedroom", (), False)) | Feature("studio"):
            return True
    return False


def query_test(query: NamedQuery) -> Test:
    """The test that a plan is among those that a named query answers for, or that it finds."""
    if not query.words:
        return knows(*query.needs)
    known = any_of(knows(*query.needs), certain(query.settled))
    return given(known, certain(f"({query.condition})"))


def _feature(name: str) -> Test:
    if name == "studio":
        return Test("p:Studio", "(p:Studio OR p:NeedsReview)", logic.lacking("bedrooms"))
    if name in _FLAGS:
        return given(knows("building", _FLAGS[name][1]), certain(_FLAGS[name][0]))
    if name in _ASPECT_PAIRS:
        apart = logic.within("180 - abs(180 - abs(one - two))", _ASPECT_PAIRS[name])
        return given(
            knows("windows"), certain(f"any(one IN {_ASPECTS} WHERE any(two IN {_ASPECTS} WHERE {apart}))")
        )
    if name not in named_queries():
        raise UsageError(f"There is no query called {name!r}.")
    return query_test(named_queries()[name])


def _has_aspects(number: int) -> Test:
    """So many aspects are each well apart from the next, all round the compass. They are stored in order."""
    if number * _ASPECTS_APART > 360:
        return NO
    test = f"way1 + 360 - way{number} >= {_ASPECTS_APART}"
    for each in range(number, 1, -1):
        test = (
            f"any(way{each} IN p.rfpa_aspects WHERE way{each} - way{each - 1} >= {_ASPECTS_APART} AND {test})"
        )
    return certain(f"any(way1 IN {_ASPECTS} WHERE {test})")


def _looks_towards(points: Sequence[str]) -> str:
    """An aspect is towards one of the points. One on a diagonal goes to north or south, as `facing` does."""
    tests = []
    for point in points:
        off = f"abs(round(way - p.north + {900 - 45 * POINTS.index(point)}, 6) % 360 - 180)"
        tests.append(
            f"{off} <= 22.5" if len(point) == 2 else f"{off} <= 45" if point in "NS" else f"{off} < 45"
        )
    return f"any(way IN p.rfpa_aspects WHERE {either(*tests)})"
