"""The paper's funnel: the plans that reach and pass each step, and the categories that they fall into."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, TypeAlias

from rfpa_catalog import toml_files
from rfpa_catalog.errors import UsageError
from rfpa_catalog.evaluation.brief import Brief
from rfpa_catalog.evaluation.diversity import Likeness, likeness
from rfpa_catalog.evaluation.matching import MATCH, hold
from rfpa_catalog.evaluation.rules import STEPS, Schedule
from rfpa_catalog.evaluation.sets import Sample
from rfpa_catalog.metrics.category import Category, categorize
from rfpa_catalog.plan import Plan

LEVELS = {1: "program", 2: "graph_signature", 3: "location_signature"}
LACKS = {
    "doors": "no doors are drawn, so the door graph cannot be checked",
    "north": "north is unknown, so quadrants cannot be checked; give it with --north",
    "area": "there is no scale, so areas and widths cannot be checked",
    MATCH: "the brief numbers too many rooms to match them to the plan's",
}


class Verdict(NamedTuple):
    """What became of a plan at one step.

    Attributes:
        outcome: `untold` where it misses nothing, but lacks what it would take to tell.
        goes_on: Whether it counts among the passing plans. An untold one does if its whole set is as lacking.
    """

    outcome: Literal["passed", "failed", "untold"]
    reasons: tuple[str, ...] = ()
    goes_on: bool = False


PASSED = Verdict("passed", goes_on=True)


@dataclass
class Entry:
    """A sample, its category if it was read, and its verdict at each step that it reached."""

    sample: Sample
    category: Category | None
    verdicts: dict[int, Verdict] = field(default_factory=dict)

    def key(self, step: int) -> str:
        """The category that it has at one of steps 1 to 3; empty if it was not read."""
        return getattr(self.category, LEVELS[step], "")

    @property
    def stopped_at(self) -> int | None:
        """The first step that it did not get past."""
        return next((step for step, verdict in self.verdicts.items() if not verdict.goes_on), None)


Judge: TypeAlias = Callable[[str, Plan, Category, int, Sequence[int]], Verdict]
"""Gives the verdict on a name's plan and category at a step, given the steps that it has got past."""


class Step(NamedTuple):
    """The outcome of one step. `likeness` belongs to step 4."""

    number: int
    reached: list[Entry]
    passing: list[Entry]
    all_categories: int | None
    likeness: Likeness | None

    def tally(self, outcome: str) -> int:
        """How many plans had an outcome."""
        return sum(entry.verdicts[self.number].outcome == outcome for entry in self.reached)

    def to_dict(self) -> dict[str, Any]:
        """As it stands in `steps`. There is no accuracy where plans went on unchecked."""
        passed = self.tally("passed")
        figures = {
            "step": self.number,
            "name": STEPS[self.number],
            "reached": len(self.reached),
            "passed": passed,
            "failed": self.tally("failed"),
            "untold": self.tally("untold"),
            "accuracy": passed / len(self.reached) if self.reached and passed == len(self.passing) else None,
            "categories": None if self.likeness else len(grouped(self.passing, self.number)),
            "all_categories": self.all_categories,
        }
        if self.likeness:
            figures |= {"pairs": self.likeness.pairs, "mean_rfp_iou": self.likeness.mean}
        return figures


def chosen_steps(steps: str | Iterable[int | str]) -> list[int]:
    """Steps by number or name, in the order given: `3,1` or `location,program`."""
    words = steps.replace(",", " ").split() if isinstance(steps, str) else list(steps)
    numbers = {word: number for number, name in STEPS.items() for word in (str(number), name)}
    chosen = [numbers[toml_files.choose(word, numbers, "a step")] for word in words]
    if not chosen or len(set(chosen)) < len(chosen):
        raise UsageError("Name each step that is wanted once, as in 1,2,3,4 or location,program.")
    return chosen


def entries_of(samples: Iterable[Sample], *, doors_only: bool) -> list[Entry]:
    """Each sample with its category."""
    return [Entry(sample, _category(sample.plan, doors_only) if sample.plan else None) for sample in samples]


def run_steps(entries: list[Entry], judge: Judge, steps: Sequence[int], *, parallel: bool) -> list[Step]:
    """Take the steps in order, each on the plans that got past the one before, or in parallel on all."""
    done: list[Step] = []
    for number in steps:
        before = [] if parallel else done
        reached = before[-1].passing if before else entries
        earlier = [step.number for step in before]
        for entry in reached:
            name, plan, failure, *_ = entry.sample
            entry.verdicts[number] = (
                judge(name, plan, entry.category, number, earlier)
                if plan and entry.category
                else Verdict("failed", (f"no plan can be read: {failure}",))
            )
        passing = [entry for entry in reached if entry.verdicts[number].goes_on]
        if number in LEVELS:
            done.append(Step(number, reached, passing, len(grouped(entries, number)), None))
        else:
            plans = {key: _plans(group) for key, group in grouped(passing, 3).items()}
            done.append(Step(number, reached, passing, None, likeness(plans)))
    return done


def judge_by_brief(brief: Brief, plans: Sequence[Plan]) -> Judge:
    """Hold the plans of a set to a brief. What none of them can tell holds none of them back."""
    rules = {step: brief.rules(step) for step in STEPS}
    waived = frozenset.intersection(*map(_lacks, plans)) if plans else frozenset()

    def judge(_: str, plan: Plan, category: Category, step: int, earlier: Sequence[int]) -> Verdict:
        if not rules[step]:
            return PASSED
        schedule = _schedule(plan, category, measured=step == 4 or 4 in earlier)
        misses, lacks = hold(schedule, rules[step], [rule for each in earlier for rule in rules[each]])
        if misses:
            return Verdict("failed", tuple(dict.fromkeys(miss.reason for miss in misses)))
        return (
            Verdict("untold", tuple(LACKS[need] for need in sorted(lacks)), lacks <= waived)
            if lacks
            else PASSED
        )

    return judge


def grouped(entries: Iterable[Entry], step: int) -> dict[str, list[Entry]]:
    """The plans by their category at a step, the fullest first."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.category:
            groups[entry.key(step)].append(entry)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def without_walls(plan: Plan) -> Plan:
    """The paper's red line scenario."""
    return replace(plan, links=tuple(link for link in plan.links if link.kind != "wall"))


def _category(plan: Plan, doors_only: bool) -> Category:
    return categorize(without_walls(plan) if doors_only else plan)


def _plans(entries: Iterable[Entry]) -> list[Plan]:
    return [entry.sample.plan for entry in entries if entry.sample.plan]


def _lacks(plan: Plan) -> frozenset[str]:
    knows = {"doors": plan.doors_known, "north": plan.north_source != "unknown", "area": plan.scaled}
    return frozenset([need for need, known in knows.items() if not known])


def _schedule(plan: Plan, category: Category, *, measured: bool) -> Schedule:
    return Schedule(
        names=[room.name for room in plan.rooms],
        types=[room.type for room in plan.rooms],
        areas=[room.area for room in plan.rooms] if measured else (),
        sizes=[(room.width, room.depth) for room in plan.rooms] if measured else (),
        quadrants=category.quadrants,
        doors=[(a, b) for a, b, kind, _ in plan.links if kind != "wall"],
        lacks=_lacks(plan),
    )
