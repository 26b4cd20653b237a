"""Which stored plans miss a brief, where and by how much, and which cannot tell."""

from __future__ import annotations

import os
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, Unpack

from rfpa_catalog.evaluation.brief import Brief
from rfpa_catalog.evaluation.findings import Finding, apply_rules
from rfpa_catalog.evaluation.rules import STEPS, UNTOLD, Miss, Reads, Rule
from rfpa_catalog.evaluation.schedule import Measures, Schedule, with_measures
from rfpa_catalog.garbage_collection import collector_paused
from rfpa_catalog.search.filters import Filters, search_for
from rfpa_catalog.search.find import Found, find_ids, left_out
from rfpa_catalog.store.properties import MEASURED_SINCE
from rfpa_catalog.store.store import BATCH, Store, batches
from rfpa_catalog.text import counted, first_few

MET, MISSED, CANNOT_TELL = "met", "missed", "cannot tell"
Row = dict[str, Any]
_SEARCH_WORDS = ("bedrooms", "doors", "north", "area")  # the lacks that a search words, with its advice


class Result(NamedTuple):
    """One plan, held to a brief."""

    plan_id: str
    room_ids: Sequence[str]
    names: Sequence[str]
    finding: Finding

    @property
    def verdict(self) -> str:
        """`missed` if it misses any rule, else `cannot tell` if it cannot tell one, else `met`."""
        return MISSED if self.finding.missed else CANNOT_TELL if self.finding.untold else MET

    @property
    def missed(self) -> set[int]:
        """The indexes of the rules that it misses."""
        return {index for index, _ in self.finding.missed}

    @property
    def untold(self) -> set[int]:
        """The indexes of the other rules that it cannot tell."""
        return {index for index, _ in self.finding.untold} - self.missed

    def row(self, miss: Miss) -> Row:
        """A miss, or something that it cannot tell, as a row."""
        return {
            "plan_id": self.plan_id,
            "room": None if miss.room is None else self.names[miss.room],
            "room_id": None if miss.room is None else self.room_ids[miss.room],
            "subject": miss.subject,
            "measure": miss.measure,
            "required": miss.required,
            "actual": miss.actual,
            "by": miss.by,
            "reason": miss.reason,
        }

    def cells(self, rules: Sequence[Rule]) -> list[Row]:
        """For each of the brief's rules, its `verdict` and the `findings` behind that, as rows."""
        cells: list[Row] = [{"verdict": MET, "findings": []} for _ in rules]
        for verdict, found in (MISSED, self.finding.missed), (CANNOT_TELL, self.finding.untold):
            for index, miss in found:
                cell = cells[index]
                cell["verdict"] = cell["verdict"] if cell["findings"] else verdict
                cell["findings"].append({**self.row(miss), "verdict": verdict})
        return cells


class Checked(Found):
    """A row for each miss. `left_out` includes plans that miss nothing, but cannot be checked in full.

    Attributes:
        met: How many plans meet the whole brief.
        brief: What they were held to, and `rules` are its rules in order.
        results: The `Result` of each plan.
        searched: How the search was read, and what it alone left out. It has no rows.
    """

    def __init__(self, brief: Brief, results: list[Result], searched: Found) -> None:
        rows: list[Row] = []
        unchecked = Counter(searched.left_out)
        self.brief, self.rules, self.results, self.met = brief, _rules(brief), results, 0
        self.searched = searched
        for result in results:
            if result.finding.missed:
                rows += map(result.row, result.finding.misses)
            elif result.finding.untold:
                unchecked.update(sorted(result.finding.lacks))
            else:
                self.met += 1
        super().__init__(rows)
        vars(self).update(vars(searched), total=len(rows), left_out=dict(unchecked))

    @property
    def ids(self) -> list[str]:
        """The plans that miss, each once."""
        return list(dict.fromkeys(super().ids))

    @cached_property
    def untold(self) -> list[Row]:
        """A row for each rule that a plan cannot tell, whether or not it misses another."""
        return [result.row(miss) for result in self.results for _, miss in result.finding.untold]

    @property
    def notes(self) -> list[str]:
        """Sentences on the plans that were left out, and on each rule that some plans cannot tell."""
        advised = {need: count for need, count in self.left_out.items() if need in _SEARCH_WORDS}
        return [*Found([], left_out=self.searched.left_out | advised).notes, *self.untold_notes()]

    def verdicts(self) -> Iterator[Row]:
        """A row with a `rule` and a `verdict` for each plan and rule, or several where several rooms miss."""
        for result in self.results:
            for rule, cell in zip(self.rules, result.cells(self.rules), strict=True):
                met = {**result.row(Miss(rule.measure, rule.subject, None, "")), "verdict": MET}
                for row in cell["findings"] or [met]:
                    yield {"plan_id": result.plan_id, "rule": str(rule), "verdict": row["verdict"], **row}

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the `verdicts` as `.csv`; or as `.xlsx`, with a table of plans against rules too."""
        from rfpa_catalog.evaluation.check_files import save

        save(self.brief, self.rules, self._table(), self.verdicts(), path, force=force)

    def untold_notes(self) -> Iterator[str]:
        """A sentence for each cause that keeps rules from being told, with those rules and plans."""
        plans: dict[tuple[str, int], dict[str, None]] = defaultdict(dict)
        for result in self.results:
            for index, miss in result.finding.untold:
                plans[miss.lacks or "", index][result.plan_id] = None
        rules: dict[tuple[str, tuple[str, ...]], list[str]] = defaultdict(list)
        for (need, index), ids in plans.items():
            rules[need, tuple(ids)].append(f"“{self.rules[index].title}”")
        for (need, named), titles in rules.items():
            whose = f"{counted(len(named), 'plan')} whose {UNTOLD[need]}"
            yield f"Cannot tell {first_few(titles, most=8)} for {whose}: {first_few(named)}."

    def _table(self) -> Iterator[list[str]]:
        for result in self.results:
            cells = result.cells(self.rules)
            yield [result.plan_id, result.verdict, *(cell["verdict"] for cell in cells)]


def check(store: Store, brief: Brief, phrase: str = "", **filters: Unpack[Filters]) -> Checked:
    """Check the plans that a search finds against every rule of a brief."""
    search = search_for(store, phrase, **filters)
    searched = Found([], reading=search, left_out=left_out(store, search))
    return _checked(store, brief, find_ids(store, search), searched)


def draw_check(store: Store, brief: Brief, plan_id: str) -> str:
    """A plan as SVG, with its misses marked and numbered in the order of the rules."""
    from rfpa_catalog.drawing.misses import Mark, draw_misses

    (plan,) = store.plans([plan_id])
    results = _checked(store, brief, [plan.plan_id], Found([])).results
    missed = (miss for result in results for _, miss in result.finding.missed)
    return draw_misses(plan, [Mark(miss.reason, miss.room, miss.door) for miss in missed])


@collector_paused()
def _checked(store: Store, brief: Brief, ids: list[str], searched: Found) -> Checked:
    rules = _rules(brief)
    results = [
        Result(plan_id, room_ids, schedule.names, apply_rules(schedule, rules))
        for batch in batches(ids, 8 * BATCH)
        for plan_id, room_ids, schedule in _schedules(store, brief, batch)
    ]
    return Checked(brief, results, searched)


def _rules(brief: Brief) -> list[Rule]:
    return [rule for step in STEPS for rule in brief.rules(step)]


def _schedules(store: Store, brief: Brief, ids: list[str]) -> Iterator[tuple[str, Sequence[str], Schedule]]:
    """Each plan's id, its rooms' ids and its schedule, with as much in it as the brief looks at.

    A plan that was stored before it had measures is measured now.
    """
    reads = brief.reads
    widths = bool(reads) or any(rule.measure == "width" for rule in brief.asked)
    (rows,) = store.read(
        "evaluation/schedules",
        ids=ids,
        doors=bool(brief.rules(2) or brief.measuring.wardrobes),
        widths=widths,
        measures=reads == Reads.MEASURES,
        measured_since=MEASURED_SINCE,
    )[0]
    plans = {}
    unmeasured = {row[0] for row in rows if reads == Reads.OUTLINES or not row[1]} if widths else ()
    if unmeasured:
        from rfpa_catalog.store.record import plans_of  # loads shapely

        stored = plans_of([(*row,) for row in store.consistent_rows([*unmeasured])])
        plans = {plan.plan_id: plan for plan in stored}
    for plan_id, _, facts, rooms, links, measures in rows:
        _, room_ids, names, types, areas, sizes, quadrants, outdoors, clear = zip(*sorted(rooms), strict=True)
        lacks = frozenset([need for need, known in facts.items() if not known])
        schedule = Schedule(names, types, areas, sizes, quadrants, sorted(links), lacks, outdoors, clear)
        if plan_id in plans:
            schedule = with_measures(schedule, plans[plan_id])
        elif plan_id in unmeasured:  # it has just been removed
            continue
        elif measures:
            gia, of_rooms = measures
            _, *columns = zip(*sorted(of_rooms), strict=True)
            schedule = schedule._replace(measures=Measures._make([*columns, gia, {}]))
        yield plan_id, room_ids, brief.measuring.applied(schedule) if reads else schedule
