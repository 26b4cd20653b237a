"""A rule whose limits depend on the dwelling, as a standard's least area does on its bedrooms and storeys."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rfpa_catalog.evaluation.rules import Miss, Reads, Rule, count_rooms
from rfpa_catalog.evaluation.schedule import Assignment, Schedule
from rfpa_catalog.evaluation.size_rules import MEASURES, OF_DWELLING
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.search.tree import Span
from rfpa_catalog.text import counted

_NOUNS = {"bedroom": "bedroom", "bedspaces": "bedspace", "storeys": "storey"}  # that a reason gives

Counts = tuple[tuple[int, int], ...]  # for each of a rule's keys, what a plan surely has, and may have


class Case(NamedTuple):
    """A rule for the dwellings whose counts, of bedspaces, storeys or a kind of room, are within `when`."""

    when: tuple[tuple[str, Span], ...]
    rule: Rule

    def __str__(self) -> str:
        conditions = " and ".join(f"{limits.words()} {key}" for key, limits in self.when)
        return f"{self.rule} with {conditions}" if conditions else str(self.rule)


@dataclass(frozen=True)
class Cases(Rule):
    """The rule of the first case that fits a plan.

    A plan that fits none cannot tell if the cases are a `table`, which should have a row for every dwelling.
    Otherwise nothing is asked of it.
    """

    cases: tuple[Case, ...]
    table: bool
    _chosen: dict[Counts, list[Rule | None]] = field(default_factory=dict, compare=False, repr=False)

    def __post_init__(self) -> None:
        first = self.cases[0].rule
        needs = first.needs.union(*(MEASURES[key].needs for key in self._keys if key in OF_DWELLING))
        needs |= {"bedrooms"} if "bedroom" in self._keys else set()
        vars(self).update(step=first.step, subjects=first.subjects, measure=first.measure, needs=needs)

    @property
    def subject(self) -> str:
        return self.cases[0].rule.subject

    @property
    def title(self) -> str:
        return self.cases[0].rule.title

    @property
    def reads(self) -> Reads:
        return max(self.cases[0].rule.reads, Reads(any(key not in ROOM_TYPES for key in self._keys)))

    def __str__(self) -> str:
        return f"{self.title} by its table" if self.table else str(self.cases[0])

    def misses(self, schedule: Schedule, assigned: Assignment) -> Iterator[Miss]:
        """Where several cases may fit, a plan misses only if it misses each, and then by the mildest."""
        counts = tuple([_count(schedule, key) for key in self._keys])
        if counts not in self._chosen:
            self._chosen[counts] = self._choose(dict(zip(self._keys, counts, strict=True)))
        unlisted = [self.untold("table")] if self.table else []
        found = [[*rule.misses(schedule, assigned)] if rule else unlisted for rule in self._chosen[counts]]
        if not any(found):
            return
        if found[1:] and not all(any(not miss.lacks for miss in each) for each in found):
            yield self.untold("fittings")
            return
        kind = ", ".join(
            counted(sure, _NOUNS[key])
            for key, (sure, _) in zip(self._keys, counts, strict=True)
            if key in _NOUNS
        )
        for miss in min(found, key=lambda each: sum(miss.by or 0 for miss in each)):
            explained = kind and miss.lacks in (None, "table")
            yield miss._replace(reason=f"with {kind}, {miss.reason}") if explained else miss

    @cached_property
    def _keys(self) -> list[str]:
        return list(dict.fromkeys(key for case in self.cases for key, _ in case.when))

    def _choose(self, counts: Mapping[str, tuple[int, int]]) -> list[Rule | None]:
        """The rules of the cases that may be the first to fit. None stands for no case."""
        chosen: list[Rule | None] = []
        for when, rule in self.cases:
            ranges = [(*counts[key], *limits) for key, limits in when]
            if all(sure <= high and most >= low for sure, most, low, high in ranges):
                chosen.append(rule)
                if all(sure >= low and most <= high for sure, most, low, high in ranges):
                    return chosen
        return [*chosen, None]


def _count(schedule: Schedule, key: str) -> tuple[int, int]:
    if key not in OF_DWELLING:
        return count_rooms(schedule, key)
    count = int(OF_DWELLING[key](schedule))
    return count, count
