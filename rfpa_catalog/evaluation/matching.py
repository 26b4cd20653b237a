"""A plan held to a brief's rules, with `bedroom 1` taken to be whichever bedroom serves best."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from rfpa_catalog.evaluation.rules import Chosen, Miss, Rule, Schedule, Which

TRIES = 200_000  # rooms tried for numbers, in one plan
MATCH = "match"  # what a plan lacks when those tries did not settle it
_EARLIER = 1_000  # how much more a miss weighs than one of the step after


class Finding(NamedTuple):
    """What a plan misses, and what it lacks for the other rules to be told."""

    misses: list[Miss]
    lacks: frozenset[str] = frozenset()


def hold(schedule: Schedule, rules: Sequence[Rule], earlier: Sequence[Rule] = ()) -> Finding:
    """The fewest and least misses of `rules`, for one choice of numbered rooms.

    Args:
        earlier: Rules that the plan has met. The choice must go on meeting them.
    """
    lacks = schedule.lacks.intersection([rule.need for rule in rules])
    told = [rule for rule in rules if rule.need not in lacks]
    chosen: Chosen | None = {}
    if any(which.number for rule in told for which in rule.subjects):
        kept = [rule for rule in earlier if rule.need not in schedule.lacks]
        chosen = _Search(schedule, [*kept, *told]).best()
    if chosen is None:
        return Finding([], lacks | {MATCH})
    return Finding(
        list(dict.fromkeys(miss for rule in told for miss in rule.misses(schedule, chosen))), lacks
    )


class _Search:
    """Branch and bound over the numbered rooms. A rule is weighed once its last room has been chosen."""

    def __init__(self, schedule: Schedule, rules: Sequence[Rule]) -> None:
        self._schedule = schedule
        steps = list(dict.fromkeys(rule.step for rule in reversed(rules)))
        self._weights = {step: _EARLIER**rank for rank, step in enumerate(steps)}
        named = dict.fromkeys(which for rule in rules for which in rule.subjects)
        self._slots = [which for which in named if 0 < which.number <= schedule.types.count(which.type)]
        alone: list[list[Rule]] = [[] for _ in self._slots]
        self._joint: list[list[Rule]] = [[] for _ in self._slots]
        for rule in rules:
            if slots := [slot for slot, which in enumerate(self._slots) if which in rule.subjects]:
                (self._joint if slots[1:] else alone)[slots[-1]].append(rule)
        self._options = [
            sorted((self._cost(own, {which: room}), room) for room in Which(which.type).rooms(schedule, {}))
            for which, own in zip(self._slots, alone, strict=True)
        ]
        least = [options[0][0] for options in self._options]
        self._floors = [sum(least[slot:]) for slot in range(len(least) + 1)]
        self._tries = TRIES
        self._least = math.inf
        self._best: Chosen = {}

    def best(self) -> Chosen | None:
        """None where the tries ran out while a choice with no miss might yet have been found."""
        self._choose({}, 0.0)
        return None if self._tries <= 0 and self._least > self._floors[0] == 0 else self._best

    def _choose(self, chosen: dict[Which, int], cost: float) -> None:
        slot = len(chosen)
        if slot == len(self._slots):
            self._least, self._best = cost, chosen
            return
        for own, room in self._options[slot]:
            self._tries -= 1
            floor = cost + own + self._floors[slot + 1]
            if self._tries <= 0 or floor >= self._least * (1 - 1e-12):
                return
            if room not in chosen.values():
                more = {**chosen, self._slots[slot]: room}
                joint = self._cost(self._joint[slot], more)
                if floor + joint < self._least:
                    self._choose(more, cost + own + joint)

    def _cost(self, rules: Sequence[Rule], chosen: Chosen) -> float:
        """A miss costs one, and a little more for being wide of the mark."""
        return sum(
            self._weights[rule.step] * (1 + (miss.by or 0) / _EARLIER)
            for rule in rules
            for miss in rule.misses(self._schedule, chosen)
        )
