"""The revisions of a plan or of a file, and what changed between any two of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise
from typing import Any, NamedTuple, Self

from rfpa_catalog.drawing.revisions import Panel, draw_revisions
from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.history.differences import Difference, field_sentences
from rfpa_catalog.history.log import Header, entries, headers
from rfpa_catalog.history.retired import elements_named
from rfpa_catalog.history.timeline import Version, timelines
from rfpa_catalog.search.find import Found
from rfpa_catalog.store.store import Store
from rfpa_catalog.text import counted

_MOST_DRAWN = 24
_NOTHING_TO_SEE = "read again, with no difference to speak of"


class _Span(NamedTuple):
    """One plan between two revisions: its version at the first, if it had one, and those that follow."""

    first: Version | None
    later: Sequence[Version]

    @property
    def last(self) -> Version:
        return self.later[-1]

    def sentences(self) -> list[str]:
        if self.first is None:
            return [] if self.last.state.retired else ["added"]
        fields: dict[str, list[Any]] = {}
        for version in self.later:
            for key, (before, after) in (version.fields or {}).items():
                fields[key] = [fields.get(key, [before])[0], after]
        same = self.first.state is self.last.state
        return ([] if same else Difference(self.first.state, self.last.state).sentences()) + field_sentences(
            fields
        )


@dataclass
class History:
    """The revisions of one plan or file, as one user may see them. They are numbered from 1.

    Attributes:
        plans: The versions of the plan, or of each of the file's plans.
        changes: The number of the change that made each revision.
        edits: For each of those that is an edit, what was asked for in words.
    """

    name: str
    is_file: bool
    plans: list[list[Version]]
    changes: list[int]
    headers: dict[int, Header]
    edits: dict[int, list[str]]

    @classmethod
    def of(cls, store: Store, name: str) -> Self:
        """The history of the plan that has or had this id, or else of the file with this id or path."""
        try:
            elements, is_file = list(elements_named(store, [name])), False
        except NotFoundError:
            by_path = store.user is None  # the web server's users know no paths
            rows = store.read("history/plans_of_file", name=name, by_path=by_path)
            if not rows:
                raise
            elements, is_file, name = [row["element"] for row in rows], True, rows[0]["file_id"]
        found = store.connection.reading(lambda transaction: timelines(transaction, elements))
        plans = [versions for each in found if (versions := each.versions_for(store))]
        if not plans:
            raise store.no_such_plan(name)
        numbers = [version.change for versions in plans for version in versions]
        changes = sorted(set(numbers)) if is_file else list(dict.fromkeys(numbers))
        name = name if is_file else plans[0][-1].state.properties["plan_id"]
        made = headers(store, changes)
        edited = [number for number in made if made[number].action == "edit"]
        logged = {row["change"]: row["detail"] for row in (entries(store, numbers=edited) if edited else ())}
        edits = {number: logged.get(made[number].change, {}).get("edits", []) for number in edited}
        return cls(name, is_file, plans, changes, made, edits)

    def rows(self) -> Found:
        """A row for each revision, oldest first, with its `differences` from the one before."""
        rows = []
        for revision, change in enumerate(self.changes, 1):
            spans = self._spans(revision - 1, revision)
            if self.is_file:
                whose = {"file": self.name}
                words = _grouped([(_flat(span.last), span.sentences()) for span in spans])
                if revision == 1:
                    words = [f"{counted(len(spans), 'plan')} added"]
            else:
                whose, words = {"plan_id": spans[0].last.state.properties["plan_id"]}, spans[0].sentences()
            header = self.headers.get(change, Header())._asdict()
            differences = self.edits.get(change, []) + ([] if revision == 1 and not self.is_file else words)
            differences = differences or [_NOTHING_TO_SEE] * (revision > 1)
            rows.append({"revision": revision, **header, **whose, "differences": differences})
        return Found(rows)

    def differences(self, since: int | str | None, until: int | str | None) -> Found:
        """A row for each plan that differs between two revisions; by default the first and the last."""
        first, last = self._between(1 if since is None else since, until)
        rows = [
            {"plan_id": span.last.state.properties["plan_id"], "differences": sentences}
            for span in self._spans(first, last)
            if (sentences := span.sentences())
        ]
        return Found(rows, reading=f"revision {last} against revision {first}")

    def drawing(self, since: int | str | None, until: int | str | None) -> str:
        """An SVG of each plan that differs, over its earlier self; by default at the last new drawing."""
        if since is None and until is None:
            redrawn = [
                now.change
                for versions in self.plans
                for _, now in pairwise(versions)
                if "drawing" in now.aspects
            ]
            until = max(map(self.changes.index, redrawn), default=len(self.changes) - 1) + 1
        first, last = self._between(since, until)
        spans = self._spans(first, last)
        worded = [(span, sentences) for span in spans if (sentences := span.sentences()) or not self.is_file]
        panels = [_panel(*each) for each in worded[:_MOST_DRAWN]]
        if not panels and not self.is_file:
            panels = [_panel(_Span(None, self._until(self.plans[0], last)), [])]
        title = f"{self.name}: revision {last}" + f" over revision {first}" * (0 < first != last)
        more = len(worded) - _MOST_DRAWN
        note = (
            f"{counted(more, 'more plan')} changed too." if more > 0 else "" if panels else "No plan differs."
        )
        return draw_revisions(panels, title=title, note=note)

    def _between(self, since: int | str | None, until: int | str | None) -> tuple[int, int]:
        last = len(self.changes) if until is None else self._revision(until)
        first = last - 1 if since is None else self._revision(since)
        if first > last:
            raise UsageError(f"Give the earlier revision first: {since} comes after {until}.")
        return first, last

    def _revision(self, given: int | str) -> int:
        """A revision by its number, or the last one by the end of a day, in UTC."""
        text, count = str(given).strip(), len(self.changes)
        if text.isdecimal() and len(text) < 8:
            if not 1 <= int(text) <= count:
                raise NotFoundError(
                    f"{self.name} has {counted(count, 'revision')}, and none is number {text}."
                )
            return int(text)
        try:
            day = date.fromisoformat(text).isoformat()
        except ValueError:
            raise UsageError(
                f"{text!r} is neither a revision's number nor a date such as 2026-03-31."
            ) from None
        times = [self.headers.get(change, Header()).at or "" for change in self.changes]
        if times[0][:10] > day:
            raise NotFoundError(f"{self.name} was first stored on {times[0][:10]}, after {day}.")
        return max(revision for revision, at in enumerate(times, 1) if at[:10] <= day)

    def _spans(self, first: int, last: int) -> list[_Span]:
        """The plans that changed after revision `first`, up to `last`, in the order of their ids."""
        spans = []
        for versions in self.plans:
            earlier, all_so_far = self._until(versions, first), self._until(versions, last)
            if later := all_so_far[len(earlier) :]:
                spans.append(_Span(earlier[-1] if earlier else None, later))
        return sorted(spans, key=lambda span: span.last.state.properties["plan_id"])

    def _until(self, versions: list[Version], revision: int) -> list[Version]:
        made = set(self.changes[:revision])
        return versions[
            : max((index for index, each in enumerate(versions, 1) if each.change in made), default=0)
        ]


def _flat(version: Version) -> str:
    """What a plan is called within its file."""
    properties = version.state.properties
    return str(properties["plan_id"].removeprefix(properties["rfpa_file"]) or properties["name"])


def _grouped(plans: Sequence[tuple[str, list[str]]]) -> list[str]:
    """Each sentence once, after the plans that it holds for, as in `#A, #B: Study added`."""
    flats: dict[str, list[str]] = {}
    for flat, sentences in plans:
        for sentence in sentences:
            flats.setdefault(sentence, []).append(flat)
    return [f"{', '.join(names)}: {sentence}" for sentence, names in flats.items()]


def _panel(span: _Span, sentences: list[str]) -> Panel:
    state = span.last.state
    if span.first is None:
        return Panel(state.plan(), [], [], sentences)
    difference = Difference(span.first.state, state)
    same = difference.pairs.items() - difference.redrawn.items()
    old, new = {pair[0] for pair in same}, {pair[1] for pair in same}
    earlier = [room for index, room in enumerate(difference.laid.rooms) if index not in old]
    changed = [index for index in range(len(state.rooms)) if index not in new]
    return Panel(difference.new, changed, earlier, sentences, difference.laid.openings)
