"""Tests in Cypher that have three answers: yes, no, and "the plan cannot tell".

A test is two expressions, neither of which is ever null. They join as in Kleene's logic: "2 bed or with a
study" surely holds for a plan with a study, even if its bedrooms are in doubt.
"""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from rfpa_catalog.search.prerequisites import PREREQUISITES
from rfpa_catalog.search.tree import Span

UNBOUNDED = "1000000000"  # stands for the most that an unknown size can be


class Test(NamedTuple):
    """A test of a plan `p`, or of one of its rooms.

    Attributes:
        sure: It holds, whatever the source leaves out.
        possible: It holds or may hold.
        lacks: For each prerequisite, a test that `p` lacks it. Where it lacks none, the two above agree.
        rooms: Where `sure` only asks that some room exists, the MATCH of those rooms. Neo4j can start from
            it, while it would try an EXISTS on every plan.
    """

    sure: str
    possible: str
    lacks: Mapping[str, str] = MappingProxyType({})
    rooms: str = ""


def certain(cypher: str) -> Test:
    """A test that every plan can answer."""
    return Test(cypher, cypher)


YES, NO = certain("true"), certain("false")


def knows(*needs: str) -> Test:
    """Yes for a plan that has these prerequisites. Any other cannot tell."""
    known = both(*(PREREQUISITES[need].known for need in needs))
    return Test(known, "true", lacking(*needs))


def lacking(*needs: str) -> dict[str, str]:
    """A test's `lacks` for these prerequisites."""
    return {need: PREREQUISITES[need].unknown for need in needs}


def given(known: Test, test: Test) -> Test:
    """A test whose answer counts only where `known` surely holds. It may be null elsewhere."""
    sure, possible = both(known.sure, test.sure), either(opposite(known.sure), test.possible)
    return Test(sure, possible, merged([known, test]))


def all_of(*tests: Test) -> Test:
    """Each holds."""
    return Test(both(*(t.sure for t in tests)), both(*(t.possible for t in tests)), merged(tests))


def any_of(*tests: Test) -> Test:
    """At least one holds."""
    return Test(either(*(t.sure for t in tests)), either(*(t.possible for t in tests)), merged(tests))


def negated(test: Test) -> Test:
    """The opposite. A plan that cannot tell still cannot."""
    return Test(opposite(test.possible), opposite(test.sure), test.lacks)


def merged(tests: Iterable[Test]) -> dict[str, str]:
    """The `lacks` of several tests together."""
    found: dict[str, list[str]] = {}
    for test in tests:
        for need, cypher in test.lacks.items():
            found.setdefault(need, []).append(cypher)
    return {need: either(*found[need]) for need in PREREQUISITES if need in found}


def counting(span: Span, at_least: Callable[[int], Test]) -> Test:
    """A count lies in a range, given the test that it is at least some number above 0."""
    enough = at_least(math.ceil(span.low)) if span.low > 0 else YES
    too_many = NO if span.high == math.inf else at_least(math.floor(span.high) + 1) if span.high >= 0 else YES
    return all_of(enough, negated(too_many))


def bounded(least: str, most: str, span: Span, lacks: Mapping[str, str]) -> Test:
    """A size lies in a range, where all that is known is that it is from `least` to `most`."""
    if least == most:
        return certain(within(least, span))
    low, high = Span(span.low), Span(0, span.high)
    sure = both(within(least, low), within(most, high))
    return Test(sure, both(within(most, low), within(least, high)), lacks)


def within(value: str, span: Span, *, signed: bool = False) -> str:
    """Cypher for: the expression lies in the range. Unless `signed`, it is known not to be negative."""
    low, high = (f"{end:.9f}".rstrip("0").rstrip(".") for end in span)
    has_low, has_high = span.low > (-math.inf if signed else 0), span.high < math.inf
    if span.low == span.high:
        return f"{value} = {low}"
    if has_low:
        return f"{low} <= {value} <= {high}" if has_high else f"{value} >= {low}"
    return f"{value} <= {high}" if has_high else "true"


def both(*expressions: str) -> str:
    """The expressions joined by AND."""
    return _joined(expressions, "AND", idle="true", decisive="false")


def either(*expressions: str) -> str:
    """The expressions joined by OR, in brackets."""
    return _joined(expressions, "OR", idle="false", decisive="true")


def opposite(expression: str) -> str:
    """NOT the expression."""
    if expression in ("true", "false"):
        return "false" if expression == "true" else "true"
    if _is_compound(expression):
        return f"NOT ({expression})"
    return expression.removeprefix("NOT ") if expression.startswith("NOT ") else f"NOT {expression}"


def _joined(expressions: Iterable[str], operator: str, *, idle: str, decisive: str) -> str:
    parts = [each for each in dict.fromkeys(expressions) if each != idle]
    if decisive in parts or len(parts) < 2:
        return decisive if decisive in parts else parts[0] if parts else idle
    return " AND ".join(parts) if operator == "AND" else f"({' OR '.join(parts)})"


def _is_compound(expression: str) -> bool:
    """Whether it has an AND or an OR outside all brackets."""
    depth = 0
    for token in re.findall(r"[][(){}]|\b(?:AND|OR)\b", expression):
        depth += (token in "([{") - (token in ")]}")
        if depth == 0 and token.isalpha():
            return True
    return False
