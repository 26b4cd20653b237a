"""RFP-A's four steps: the plans that reach and pass each, and the categories that they fall into."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from rfpa_catalog.evaluation.brief import Brief
from rfpa_catalog.evaluation.estimates import Estimate, mean_of_pairs, share
from rfpa_catalog.evaluation.findings import apply_rules
from rfpa_catalog.evaluation.rules import STEPS, UNTOLD
from rfpa_catalog.evaluation.schedule import ClearWidths, Schedule, with_measures
from rfpa_catalog.evaluation.sets import Sample
from rfpa_catalog.geometry.arrays import Ints
from rfpa_catalog.metrics.category import Category, categorize
from rfpa_catalog.metrics.iou import Shapes
from rfpa_catalog.metrics.validity import Validity, validity
from rfpa_catalog.plan import Link, Plan

LEVELS = {1: "program", 2: "graph_signature", 3: "location_signature"}
WHY_UNCHECKED = {need: f"the plan's {words}" for need, words in UNTOLD.items()} | {
    "doors": "no doors are drawn, so the door graph cannot be checked",
    "north": "north is unknown, so quadrants cannot be checked; give it with --north",
    "area": "there is no scale, so areas and widths cannot be checked",
    "match": "the brief numbers too many rooms to match them to the plan's",
}

PAIRS_IN_MEMORY = 2**17  # at a time, in step 4

Links: TypeAlias = Literal["walls", "doors", "adjacency"]
"""Which links a graph has: doors and shared walls; doors alone; or both, with a door as a wall."""


class Verdict(NamedTuple):
    """A plan's result at one step. It is `untold` if it misses nothing, but lacks what a rule needs.

    Such a plan `goes_on` to the next step only if its whole set lacks the same, as pictures lack a scale.
    """

    outcome: Literal["passed", "failed", "untold"]
    reasons: tuple[str, ...] = ()
    goes_on: bool = False


PASSED = Verdict("passed", goes_on=True)


@dataclass
class Entry:
    """A sample with its category (None if it was not read) and its verdict at each step that it reached."""

    sample: Sample
    category: Category | None
    validity: Validity
    verdicts: dict[int, Verdict] = field(default_factory=dict)

    def key(self, step: int) -> str:
        """Its program, graph or location, for step 1, 2 or 3; empty if it was not read."""
        return getattr(self.category, LEVELS[step], "")

    @property
    def stopped_at(self) -> int | None:
        """The first step that it did not get past."""
        return next((step for step, verdict in self.verdicts.items() if not verdict.goes_on), None)


Judge: TypeAlias = Callable[[str, Plan, Category, int, Sequence[int]], Verdict]
"""Gives a verdict from a plan's name, the plan, its category, the step, and the steps that it has passed."""


class Diversity(NamedTuple):
    """Step 4's figures: the mean RFP-IoU of all pairs within groups, of the valid ones, and by group."""

    pairs: int = 0
    mean: Estimate = Estimate()
    valid: Estimate = Estimate()
    means: Mapping[str, float] = {}


class Step(NamedTuple):
    """The result of one step. Only step 4 has a `diversity`."""

    number: int
    reached: list[Entry]
    passing: list[Entry]
    all_categories: int | None
    diversity: Diversity | None

    def categories(self, *, valid: bool = False) -> Counter[str]:
        """How many of the passing plans, or of the `valid` ones among them, are in each category."""
        chosen = [entry.category for entry in self.passing if not (valid and entry.validity.invalid)]
        return Counter(map(attrgetter(LEVELS[self.number]), chosen))

    def to_dict(self) -> dict[str, Any]:
        """The step as the JSON's `steps` has it. There is no accuracy if any plan went on unchecked."""
        outcomes = Counter(entry.verdicts[self.number].outcome for entry in self.reached)
        checked = outcomes["passed"] == len(self.passing)
        figures = {
            "step": self.number,
            "name": STEPS[self.number],
            "reached": len(self.reached),
            **{outcome: outcomes[outcome] for outcome in ("passed", "failed", "untold")},
            **(share(outcomes["passed"], len(self.reached)) if checked else Estimate()).named("accuracy"),
            "categories": None if self.diversity else len(self.categories()),
            "reached_categories": None if self.diversity else _category_count(self.reached, self.number),
            "all_categories": self.all_categories,
        }
        if self.diversity:
            figures |= {"pairs": self.diversity.pairs, **self.diversity.mean.named("mean_rfp_iou")}
        return figures


def categorized(samples: Sequence[Sample], *, doors_only: bool) -> list[Entry]:
    """Each sample with its category and validity. One that was not read is not valid or reachable."""
    checked = iter(validity([sample.plan for sample in samples if sample.plan]))
    return [
        Entry(sample, categorize(with_links(sample.plan, "doors" if doors_only else "walls")), next(checked))
        if sample.plan
        else Entry(sample, None, Validity("no plan can be read", "no plan can be read"))
        for sample in samples
    ]


def run_steps(entries: list[Entry], judges: Mapping[int, Judge], *, parallel: bool) -> list[Step]:
    """Take each judge's step in turn, on the plans that got past the one before, or in parallel on all."""
    done: list[Step] = []
    for number, judge in judges.items():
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
            done.append(Step(number, reached, passing, _category_count(entries, number), None))
        else:
            groups = {key: group for key, group in grouped(passing, 3).items() if group[1:]}
            plans = {
                key: [plan for each in group if (plan := each.sample.plan)] for key, group in groups.items()
            }
            valid = {key: [not each.validity.invalid for each in group] for key, group in groups.items()}
            done.append(Step(number, reached, passing, None, diversity(plans, valid)))
    return done


def judge_by_brief(brief: Brief, plans: Sequence[Plan]) -> Judge:
    """A judge that checks plans against a brief. A prerequisite that all of them lack stops none."""
    rules = {step: brief.rules(step) for step in STEPS}
    waived = frozenset.intersection(*map(_lacks, plans)) if plans else frozenset()
    if brief.reads and not any(room.height for plan in plans for room in plan.rooms):
        waived |= {"height"}
    reads = {step: any(rule.reads for rule in rules[step]) for step in STEPS}
    reads[4] = bool(brief.reads)

    def judge(_: str, plan: Plan, category: Category, step: int, earlier: Sequence[int]) -> Verdict:
        if not rules[step]:
            return PASSED
        in_full = reads[step] or any(reads[each] for each in earlier)
        schedule = _schedule(plan, category, measured=in_full or step == 4 or 4 in earlier)
        if in_full:
            schedule = brief.measuring.applied(with_measures(schedule, plan))
        finding = apply_rules(schedule, rules[step], [rule for each in earlier for rule in rules[each]])
        if finding.missed:
            return Verdict("failed", tuple(dict.fromkeys(miss.reason for miss in finding.misses)))
        lacks = finding.lacks
        reasons = tuple(WHY_UNCHECKED[need] for need in sorted(lacks))
        return Verdict("untold", reasons, lacks <= waived) if lacks else PASSED

    return judge


def diversity(
    groups: Mapping[str, Sequence[Plan]], valid: Mapping[str, Sequence[bool]] | None = None
) -> Diversity:
    """The RFP-IoU of every pair within each group, on all cores. Memory grows with plans, not with pairs.

    `valid` says which of each group's plans are; by default all.
    """
    paired = {key: plans for key, plans in groups.items() if len(plans) > 1}
    if not paired:
        return Diversity()
    sizes = np.array([len(plans) for plans in paired.values()], np.int64)
    group_of = np.repeat(np.arange(len(sizes)), sizes)
    is_valid = np.concatenate([valid[key] for key in paired]) if valid else np.ones(len(group_of), np.bool_)
    shapes = Shapes([plan for plans in paired.values() for plan in plans])
    sums, valid_sums = np.zeros((2, len(group_of)))  # of each plan's pairs
    for first, second in _pairs(sizes):
        scores = shapes.rfp_iou(first, second)
        valid_scores = scores * (is_valid[first] & is_valid[second])
        for side in first, second:
            sums += np.bincount(side, scores, len(sums))
            valid_sums += np.bincount(side, valid_scores, len(sums))
    counts, valid_sizes = sizes * (sizes - 1) // 2, np.bincount(group_of[is_valid], minlength=len(sizes))
    return Diversity(
        int(counts.sum()),
        mean_of_pairs(sums, sizes[group_of] - 1),
        mean_of_pairs(valid_sums, is_valid * (valid_sizes[group_of] - 1)),
        dict(zip(paired, (np.bincount(group_of, sums) / 2 / counts).tolist(), strict=True)),
    )


def grouped(entries: Iterable[Entry], step: int) -> dict[str, list[Entry]]:
    """The plans by their category at a step, the fullest first."""
    groups = defaultdict(list)
    for entry in entries:
        if entry.category:
            groups[entry.key(step)].append(entry)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def with_links(plan: Plan, links: Links) -> Plan:
    """A plan with only some of what its links say. `doors` is the paper's "red line" scenario."""
    if links == "doors":
        return replace(plan, links=tuple([link for link in plan.links if link.kind != "wall"]))
    if links == "adjacency":
        return replace(plan, links=tuple([Link(link.a, link.b, "wall") for link in plan.links]))
    return plan


def _category_count(entries: Iterable[Entry], step: int) -> int:
    return len(set(map(attrgetter(LEVELS[step]), filter(None, [entry.category for entry in entries]))))


def _lacks(plan: Plan) -> frozenset[str]:
    facts = {"doors": plan.doors_known, "north": plan.north_source != "unknown", "area": plan.scaled}
    return frozenset([need for need, known in facts.items() if not known])


def _schedule(plan: Plan, category: Category, *, measured: bool) -> Schedule:
    areas = [room.area for room in plan.rooms] if measured else ()
    return Schedule(
        names=[room.name for room in plan.rooms],
        types=[room.type for room in plan.rooms],
        areas=areas,
        sizes=[(room.width, room.depth) for room in plan.rooms] if measured else (),
        quadrants=category.quadrants,
        doors=[(a, b) for a, b, kind, _ in plan.links if kind != "wall"],
        lacks=_lacks(plan),
        outdoors=[not room.indoors for room in plan.rooms] if measured else (),
        clear_widths=ClearWidths(plan.rooms, areas) if measured else (),
    )


def _pairs(sizes: Ints) -> Iterator[tuple[Ints, Ints]]:
    """The index pairs within groups of these sizes, numbered one group after another, in blocks."""
    group_ends = np.repeat(sizes.cumsum(), sizes)
    pair_ends = (group_ends - np.arange(len(group_ends)) - 1).cumsum()
    for start in range(0, pair_ends[-1], PAIRS_IN_MEMORY):
        numbers = np.arange(start, min(start + PAIRS_IN_MEMORY, pair_ends[-1]))
        first = np.searchsorted(pair_ends, numbers, side="right")
        yield first, group_ends[first] - (pair_ends[first] - numbers)
