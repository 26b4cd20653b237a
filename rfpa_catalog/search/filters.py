"""A search: a phrase and its options, read into conditions and joined into Cypher."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import cache
from types import MappingProxyType
from typing import Any, NamedTuple, Self, Unpack

from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import COMPASS
from rfpa_catalog.search import logic, phrases
from rfpa_catalog.search.conditions import PlanTests
from rfpa_catalog.search.contradictions import check_possible
from rfpa_catalog.search.logic import Test
from rfpa_catalog.search.names import names_for
from rfpa_catalog.search.options import Filters as Filters
from rfpa_catalog.search.options import read_options
from rfpa_catalog.search.prerequisites import SEEKS
from rfpa_catalog.search.room_conditions import type_of
from rfpa_catalog.search.tree import Faces, Lies, Reading, Room
from rfpa_catalog.store.store import Store

_CLOSING_NOTE = re.compile(r" ?\[note: .*\]\s*$")


class Clause(NamedTuple):
    """One condition of a search, in words and as a test."""

    words: str
    test: Test


class Search(NamedTuple):
    """Conditions on a plan `p`, within the projects that the user may see.

    Attributes:
        values: Those of the tests' parameters.
        said: How its phrases were read. The other options are not in it.
        other_way: The phrases with each quadrant for an outlook and the other way round, where they have one.
        is_sorted: The rows are in the order that the phrase asks for. Those of `similar` and `fit` are not.
    """

    conditions: Sequence[Clause]
    projects: list[str] | None = None
    values: Mapping[str, Any] = MappingProxyType({})
    said: Reading = Reading()
    other_way: Clause | None = None
    is_sorted: bool = False

    @property
    def reading(self) -> str:
        """How the search was understood, in words. It can be asked as a phrase."""
        words = [each.words for each in self.conditions if each.words]
        notes = [*self.said.notes, *(f"for another reading, ask “{each}”" for each in self.said.alternatives)]
        if self.said.order:
            order = phrases.reading_words(Reading(order=self.said.order))
            words, notes = (
                ([*words, order], notes) if self.is_sorted else (words, [*notes, f"not sorted as “{order}”"])
            )
        return ("; ".join(words) or "all plans") + f" [note: {'; '.join(notes)}]" * bool(notes)

    @property
    def parameters(self) -> dict[str, Any]:
        """The values of the Cypher parameters in `where` and `candidates`."""
        return dict(self.values) if self.projects is None else {**self.values, "projects": self.projects}

    def narrowed(self, test: Test | str, words: str = "", **values: Any) -> Self:
        """The search with one more condition: a test, or Cypher that every plan can answer."""
        clause = Clause(words, logic.certain(test) if isinstance(test, str) else test)
        return self._replace(conditions=[*self.conditions, clause], values={**self.values, **values})

    def where(self) -> str:
        """A Cypher test that `p` surely matches."""
        return self._all_of([each.test.sure for each in self.conditions])

    @property
    def lacks(self) -> dict[str, str]:
        """For each prerequisite of its conditions, a test that `p` lacks it."""
        return logic.merged(each.test for each in self.conditions)

    def matches(self) -> str:
        """Cypher that gives each plan `p` that surely matches. Neo4j may start from one condition's rooms."""
        tests = [each.test for each in self.conditions]
        joined = max(
            (test for test in tests if test.rooms), key=lambda test: ".subtype IN" in test.rooms, default=None
        )
        plans = (
            f"MATCH (p:RfpaPlan)\nWHERE {self._all_of([test.sure for test in tests if test is not joined])}"
        )
        return f"{plans}\n{joined.rooms}\nWITH DISTINCT p" if joined else plans

    def undecided(self) -> str:
        """As `candidates`, but only of the plans that lack a prerequisite."""
        if self.lacks.keys() <= SEEKS.keys():
            seeks = " UNION ".join(f"{SEEKS[need]} RETURN p" for need in self.lacks)
            return self.candidates(f"CALL () {{ {seeks} }} WITH p SKIP 0")
        return self.narrowed(logic.either(*self.lacks.values())).candidates()

    def candidates(self, plans: str = "MATCH (p:RfpaPlan)") -> str:
        """Cypher that gives each plan `p` that matches or may, with the prerequisites that it lacks.

        Those are in `gaps`, each followed by a space. A plan that surely matches has none.
        """
        gaps = []
        for _, test in self.conditions:
            if test.sure != test.possible:
                named = [
                    f"CASE WHEN {lacks} THEN '{need} ' ELSE '' END" for need, lacks in test.lacks.items()
                ]
                which = " + ".join(named) if len(named) > 1 else f"'{next(iter(test.lacks))} '"
                complete = logic.opposite(logic.either(*test.lacks.values()))
                gaps.append(f"CASE WHEN {complete} THEN '' WHEN {test.sure} THEN '' ELSE {which} END")
        possible = self._all_of([each.test.possible for each in self.conditions])
        return f"{plans}\nWHERE {possible}\nWITH p, {' + '.join(gaps) or repr('')} AS gaps"

    def with_values(self, cypher: str) -> str:
        """Cypher with its parameters written in, to paste into Neo4j Browser. Cypher reads JSON literals."""
        values = self.parameters
        return re.sub(r"\$(\w+)", lambda name: json.dumps(values[name[1]], ensure_ascii=False), cypher)

    def _all_of(self, tests: list[str]) -> str:
        scope = [] if self.projects is None else ["p.project IN $projects"]
        return "\n  AND ".join(each for each in [*scope, *tests] if each != "true") or "true"


def search_for(store: Store, phrase: str = "", **filters: Unpack[Filters]) -> Search:
    """Read a phrase and its options. Raises `UsageError` for what is unknown or contradicts itself."""
    more = filters.get("conditions") or ()
    said = _joined(
        [read_phrase(store, each) for each in (phrase, *([more] if isinstance(more, str) else more))]
    )
    notes = list(said.notes)
    asked = list(dict.fromkeys([*said.conditions, *read_options(store, filters, notes)]))
    check_possible(asked, phrases.words_of)
    tests = PlanTests(store, asked)
    clauses = [Clause(phrases.words_of(each), tests.test(each)) for each in asked]
    turned, other_way = tuple(map(_other_way, said.conditions)), None
    if changed := [each for each in turned if each not in said.conditions]:
        words = phrases.reading_words(Reading(turned, said.order))
        other_way = Clause(words, logic.all_of(*map(tests.test, changed)))
    said = said._replace(notes=tuple(dict.fromkeys([*notes, *tests.conventions])))
    return Search(clauses, store.projects, tests.parameters, said, other_way)


def completions(store: Store, text: str) -> list[str]:
    """Whole phrases that finish a half-typed one."""
    return phrases.completions(text, cache(lambda: names_for(store, text)))


def read_phrase(store: Store, phrase: str) -> Reading:
    """A phrase's reading. Before it is refused, the names are fetched again: another tool may add one."""
    phrase = _CLOSING_NOTE.sub("", phrase[:10_000]) + phrase[10_000:]
    names = cache(lambda: names_for(store, phrase))
    try:
        return phrases.read_phrase(phrase, names)
    except UsageError:
        if not names.cache_info().currsize or (fresh := names_for(store, phrase, afresh=True)) == names():
            raise
    return phrases.read_phrase(phrase, lambda: fresh)


def _joined(readings: Sequence[Reading]) -> Reading:
    """Several phrases' readings as one. Each alternative becomes a phrase for the whole."""
    alternatives = [
        "; ".join(other if each is reading else phrases.reading_words(each) for each in readings if any(each))
        for reading in readings
        for other in reading.alternatives
    ]
    return Reading(
        tuple(dict.fromkeys(condition for each in readings for condition in each.conditions)),
        next((each.order for each in readings if each.order), None),
        tuple(note for each in readings for note in each.notes),
        tuple(alternatives),
    )


def _other_way(node: Any, *, in_room: bool = False) -> Any:
    """A condition with "lies south" for "faces south", and the reverse. A living room lies in no quadrant."""
    if isinstance(node, Lies):
        return Faces(node.sides) if in_room else node
    if isinstance(node, Faces):
        return Lies(node.points) if in_room and COMPASS.keys() >= set(node.points) else node
    if type(node) is tuple:
        return tuple(_other_way(each, in_room=in_room) for each in node)
    if not is_dataclass(node) or isinstance(node, type):
        return node
    room = getattr(node, "room", node)
    in_room = type_of(room.kind) != "living" if isinstance(room, Room) else in_room
    parts = {each.name: _other_way(getattr(node, each.name), in_room=in_room) for each in fields(node)}
    return replace(node, **parts)
