"""A search: its phrase and options as conditions, and the Cypher that they make."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search import conditions, wording
from rfpa_catalog.search.conditions import NEEDS, Condition, Span
from rfpa_catalog.search.phrase import read_phrase
from rfpa_catalog.store.disclosure import check_askable
from rfpa_catalog.store.store import Store

Range: TypeAlias = float | str | tuple[float | None, float | None]
"""A number, a pair, or text such as `2`, `60:75` or `3:`."""


class Filters(TypedDict, total=False):
    """The options that narrow a search, beside its phrase. `where` holds properties and their values."""

    bedrooms: Range | None
    bathrooms: Range | None
    balconies: Range | None
    area: Range | None
    project: str | None
    category: str | None
    where: Mapping[str, Any] | None


class Search(NamedTuple):
    """Conditions on a plan `p`, within the projects that the user may see."""

    conditions: Sequence[Condition]
    projects: list[str] | None = None

    @property
    def reading(self) -> str:
        """How it was understood, in words."""
        return "; ".join(each.words for each in self.conditions) or "all plans"

    @property
    def needs(self) -> list[str]:
        """What a plan must know to be told."""
        return [need for need in NEEDS if any(need in each.needs for each in self.conditions)]

    @property
    def parameters(self) -> dict[str, Any]:
        """The users' text that `where` and `left_out` refer to."""
        given = {key: value for each in self.conditions for key, value in each.parameters.items()}
        return given if self.projects is None else {**given, "projects": self.projects}

    def where(self) -> str:
        """The test that `p` matches."""
        return self._all(
            [*(each.cypher for each in self.conditions), *(NEEDS[need].known for need in self.needs)]
        )

    def left_out(self, need: str) -> str:
        """The test that `p` lacks something, and meets every condition that it can be held to."""
        tests = [
            " OR ".join([f"({each.cypher})", *(NEEDS[other].unknown for other in sorted(each.needs))])
            for each in self.conditions
            if need not in each.needs
        ]
        return self._all([NEEDS[need].unknown, *(f"({test})" for test in tests)])

    def spelt_out(self, cypher: str) -> str:
        """Cypher with the parameters written in, to paste into Neo4j Browser."""
        values = self.parameters
        return re.sub(r"\$(\w+)", lambda name: _literal(values[name[1]]), cypher)

    def _all(self, tests: list[str]) -> str:
        scope = [] if self.projects is None else ["p.project IN $projects"]
        return "\n  AND ".join([*scope, *tests]) or "true"


def search_for(store: Store, phrase: str = "", **filters: Unpack[Filters]) -> Search:
    """Read a phrase and its options. Raises `UsageError` for what is unknown or contradicts itself."""
    if unknown := filters.keys() - Filters.__annotations__.keys():
        raise UsageError(
            f"There is no filter {unknown.pop()!r}. There are {', '.join(Filters.__annotations__)}."
        )
    check_askable(store, filters.get("category"), filters.get("where") or ())
    asked = read_phrase(phrase, store.project_sizes)
    counts = {
        "bedroom": filters.get("bedrooms"),
        "bathroom": filters.get("bathrooms"),
        "balcony": filters.get("balconies"),
    }
    asked += [
        conditions.rooms(kind, _span(each, whole=True)) for kind, each in counts.items() if each is not None
    ]
    if (area := filters.get("area")) is not None:
        asked.append(conditions.area(_span(area, whole=False)))
    if (project := filters.get("project")) is not None:
        asked.append(conditions.in_projects(store.scope(project) or ()))
    if category := filters.get("category"):
        asked.append(conditions.in_category(category))
    asked += [conditions.with_field(*field) for field in (filters.get("where") or {}).items()]
    conditions.check_possible(asked)
    return Search(asked, store.projects)


def _span(given: Range, *, whole: bool) -> Span:
    ends: Sequence[Any] = re.split(r":|(?<=\d)-", given) if isinstance(given, str) else [given]
    ends = given if isinstance(given, tuple | list) else ends
    try:
        numbers = [float(end) for end in ends if end not in (None, "")]
    except ValueError:
        numbers = []
    if len(ends) > 2 or not numbers or not all(0 <= number < math.inf for number in numbers):
        raise UsageError(f"{given!r} is no number or range. Write 2, 60:75, 3: or :80.")
    comparison = "" if len(numbers) == len(ends) else "at most" if ends[0] in (None, "") else "at least"
    return wording.span(comparison, numbers, whole=whole)


def _literal(value: Any) -> str:
    """JSON's spelling of text, numbers and lists is Cypher's too."""
    return json.dumps(value, ensure_ascii=False)
