"""A search: a phrase and its options, read into conditions and joined into a Cypher WHERE."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias, TypedDict, Unpack, cast

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search import conditions, wording
from rfpa_catalog.search.conditions import PREREQUISITES, Condition
from rfpa_catalog.search.phrase import read_phrase
from rfpa_catalog.search.tree import Span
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
        """How the search was understood, in words."""
        return "; ".join(each.words for each in self.conditions) or "all plans"

    @property
    def needs(self) -> list[str]:
        """The prerequisites of its conditions, such as `north`."""
        return [need for need in PREREQUISITES if any(need in each.needs for each in self.conditions)]

    @property
    def parameters(self) -> dict[str, Any]:
        """The values of the Cypher parameters in `where` and `left_out`."""
        given = {key: value for each in self.conditions for key, value in each.parameters.items()}
        return given if self.projects is None else {**given, "projects": self.projects}

    def where(self) -> str:
        """A Cypher test that `p` has every prerequisite and meets every condition."""
        known = [PREREQUISITES[need].known for need in self.needs]
        return self._all_of([each.cypher for each in self.conditions] + known)

    def left_out(self, need: str) -> str:
        """A Cypher test that `p` lacks one prerequisite, but fails no condition that can be checked."""
        tests = [
            " OR ".join([f"({each.cypher})", *(PREREQUISITES[other].unknown for other in sorted(each.needs))])
            for each in self.conditions
            if need not in each.needs
        ]
        return self._all_of([PREREQUISITES[need].unknown, *(f"({test})" for test in tests)])

    def with_values(self, cypher: str) -> str:
        """Cypher with its parameters written in, to paste into Neo4j Browser. Cypher reads JSON literals."""
        values = self.parameters
        return re.sub(r"\$(\w+)", lambda name: json.dumps(values[name[1]], ensure_ascii=False), cypher)

    def _all_of(self, tests: list[str]) -> str:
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
    for option, room_type in (("bedrooms", "bedroom"), ("bathrooms", "bathroom"), ("balconies", "balcony")):
        if (count := cast("Range | None", filters.get(option))) is not None:
            asked.append(conditions.rooms(room_type, _option_span(count, whole=True)))
    if (area := filters.get("area")) is not None:
        asked.append(conditions.area(_option_span(area, whole=False)))
    if (project := filters.get("project")) is not None:
        asked.append(conditions.in_projects(store.scope(project) or ()))
    if category := filters.get("category"):
        asked.append(conditions.in_category(category))
    asked += [conditions.with_field(*field) for field in (filters.get("where") or {}).items()]
    conditions.check_possible(asked)
    return Search(asked, store.projects)


def _option_span(given: Range, *, whole: bool) -> Span:
    ends: Sequence[Any] = re.split(r":|(?<=\d)-", given) if isinstance(given, str) else [given]
    ends = given if isinstance(given, tuple | list) else ends
    try:
        numbers = [float(end) for end in ends if end not in (None, "")]
    except ValueError:
        numbers = []
    if len(ends) > 2 or not numbers or not all(0 <= number < math.inf for number in numbers):
        raise UsageError(f"{given!r} is no number or range. Write 2, 60:75, 3: or :80.")
    comparison = "" if len(numbers) == len(ends) else "at most" if ends[0] in (None, "") else "at least"
    return wording.span_of(comparison, numbers, whole=whole)
