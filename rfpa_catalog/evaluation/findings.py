"""Holding one plan to a brief's rules, with the best choice of a room for each numbered one."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from rfpa_catalog.evaluation.rules import Miss, Rule, count_rooms
from rfpa_catalog.evaluation.schedule import Assignment, RoomRef, Schedule

MOST_TRIES = 200_000  # choices of a room for a numbered one, such as `bedroom 1`, in one plan
_STEP_WEIGHT = 1_000  # how many misses of the next step one miss outweighs


class Finding(NamedTuple):
    """What a plan misses, and what it cannot tell, each with the index of its rule."""

    missed: list[tuple[int, Miss]]
    untold: list[tuple[int, Miss]]

    @property
    def misses(self) -> list[Miss]:
        """The misses, each once even if two rules give it."""
        return list(dict.fromkeys([miss for _, miss in self.missed]))

    @property
    def lacks(self) -> set[str]:
        """What keeps rules from being checked, as keys of `UNTOLD`."""
        return {miss.lacks for _, miss in self.untold if miss.lacks}


def apply_rules(schedule: Schedule, rules: Sequence[Rule], earlier: Sequence[Rule] = ()) -> Finding:
    """Check a plan against `rules`, taking `bedroom 1` to be whichever bedroom gives the fewest misses.

    That choice must also keep to the `earlier` rules, which the plan has already met. A rule that cannot be
    checked leaves the others to be.
    """
    finding, checkable, numbered = Finding([], []), {}, []
    doubted = bool(schedule.lacks or schedule.measures.subtypes)
    for index, rule in enumerate(rules):
        if doubted and (lacks := _lacks(schedule, rule)):
            finding.untold.extend((index, rule.untold(need)) for need in lacks)
            continue
        checkable[index] = rule
        for ref in rule.subjects:
            if ref.number:
                numbered.append(index)
    assigned: Assignment | None = {}
    if numbered:
        kept = [rule for rule in earlier if not _lacks(schedule, rule)]
        assigned = _AssignmentSearch(schedule, [*kept, *checkable.values()]).best()
    if assigned is None:
        finding.untold.extend((index, checkable.pop(index).untold("match")) for index in sorted({*numbered}))
        assigned = {}
    for index, rule in checkable.items():
        for miss in rule.misses(schedule, assigned):
            (finding.untold if miss.lacks else finding.missed).append((index, miss))
    return finding


def _lacks(schedule: Schedule, rule: Rule) -> list[str]:
    """The prerequisites of a rule that a plan lacks."""
    lacks = sorted(schedule.lacks & rule.needs)
    for ref in rule.subjects:
        if schedule.perhaps(ref.type):
            return [*lacks, "fittings"]
    return lacks


class _AssignmentSearch:
    """Branch and bound for the best assignment. A rule is costed once its last numbered room is assigned."""

    def __init__(self, schedule: Schedule, rules: Sequence[Rule]) -> None:
        self._schedule = schedule
        steps = list(dict.fromkeys(rule.step for rule in reversed(rules)))
        self._weights = {step: _STEP_WEIGHT**rank for rank, step in enumerate(steps)}
        named = dict.fromkeys(ref for rule in rules for ref in rule.subjects)
        self._slots = [ref for ref in named if 0 < ref.number <= count_rooms(schedule, ref.type)[0]]
        alone: list[list[Rule]] = [[] for _ in self._slots]
        self._joint: list[list[Rule]] = [[] for _ in self._slots]
        for rule in rules:
            if slots := [slot for slot, ref in enumerate(self._slots) if ref in rule.subjects]:
                (self._joint if slots[1:] else alone)[slots[-1]].append(rule)
        self._options = [
            sorted((self._cost(own, {ref: room}), room) for room in RoomRef(ref.type).rooms(schedule, {}))
            for ref, own in zip(self._slots, alone, strict=True)
        ]
        least = [options[0][0] for options in self._options]
        self._lower_bounds = [sum(least[slot:]) for slot in range(len(least) + 1)]
        self._tries = MOST_TRIES
        self._best_cost = math.inf
        self._best: Assignment = {}

    def best(self) -> Assignment | None:
        """The cheapest assignment; None if the tries ran out while one with no miss was still possible."""
        self._choose({}, 0.0)
        return None if self._tries <= 0 and self._best_cost > self._lower_bounds[0] == 0 else self._best

    def _choose(self, assigned: dict[RoomRef, int], cost: float) -> None:
        slot = len(assigned)
        if slot == len(self._slots):
            self._best_cost, self._best = cost, assigned
            return
        kind = self._slots[slot].type  # `bathroom 1` may also be `wc 1`
        taken = [room for ref, room in assigned.items() if ref.type == kind]
        for own, room in self._options[slot]:
            self._tries -= 1
            bound = cost + own + self._lower_bounds[slot + 1]
            if self._tries <= 0 or bound >= self._best_cost * (1 - 1e-12):
                return
            if room not in taken:
                more = {**assigned, self._slots[slot]: room}
                joint = self._cost(self._joint[slot], more)
                if bound + joint < self._best_cost:
                    self._choose(more, cost + own + joint)

    def _cost(self, rules: Sequence[Rule], assigned: Assignment) -> float:
        """A miss costs its step's weight, and a little more the further it is. Being untold costs half."""
        return sum(
            self._weights[rule.step] * (0.5 if miss.lacks else 1 + (miss.by or 0) / _STEP_WEIGHT)
            for rule in rules
            for miss in rule.misses(self._schedule, assigned)
        )
