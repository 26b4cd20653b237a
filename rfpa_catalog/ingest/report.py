"""What became of each file of a batch.

A report may be stored, and read by someone who sees fewer projects than its maker. An upload looks at no
file outside its own project, so only two things in its report tell of others: the number of the change, and
the repeats. Both are kept as data until they are shown.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, Self

from rfpa_catalog.errors import NoPlanError, OtherFormatError, RepeatedPlansError, UnreadableError
from rfpa_catalog.ingest.repeats import Repeat, repeat_warnings
from rfpa_catalog.text import first_few

if TYPE_CHECKING:
    from rfpa_catalog.ingest.files import Reading
    from rfpa_catalog.ingest.sources import Source

MOST_NEW_LISTED = 20_000
COUNTS = ("added", "replaced", "unchanged", "removed")
_NEEDS_EXPORT = {".rvt": "Revit", ".pln": "Archicad"}
_ADVICE = "export the plans as IFC, DWG, DXF or PDF"
_ABOUT_THE_LIBRARY = ("which the library has", "`rfpa types` lists")  # in reports stored as sentences


@dataclass(slots=True)
class FileOutcome:
    """What became of one file. The four figures count its plans.

    Attributes:
        retired: The id that each retired plan had, and `renamed` the old and new id of each renamed one.
        reason: Why it, or the first of its dwellings that did, failed or was skipped.
        replace_helps: Whether it was refused for want of `replace`.
        may_supersede: The id of a stored file that looks like the same building.
        untraced: The ids of its buildings, if it is a drawing that gave no dwelling and is kept to be traced.
    """

    file_id: str | None = None
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    retired: list[str] = field(default_factory=list)
    renamed: list[tuple[str, str]] = field(default_factory=list)
    skipped: bool = False
    reason: str | None = None
    replace_helps: bool = False
    may_supersede: str | None = None
    untraced: list[str] = field(default_factory=list)

    @property
    def status(self) -> str:
        """One word for the file. One that gave any plan has not `failed`."""
        if self.replaced or self.removed:
            return "replaced"
        if self.added:
            return "added"
        if self.unchanged:
            return "moved" if self.renamed else "unchanged"
        return "skipped" if self.skipped else "failed" if self.reason else "unchanged"

    def row(self, source: str) -> dict[str, Any]:
        """Its row of `Report.files`."""
        offers = {"replace": self.replace_helps, "supersedes": self.may_supersede}
        return {
            "source": source,
            "file_id": self.file_id,
            "status": self.status,
            **{key: getattr(self, key) for key in COUNTS},
            "retired": list(self.retired),
            "renamed": [{"from": before, "to": after} for before, after in self.renamed],
            "reason": self.reason,
            "untraced": list(self.untraced),
            "offers": {key: value for key, value in offers.items() if value},
        }


@dataclass
class Report:
    """The outcome of an ingest. The first four figures count plans, and `removed` those that were retired.

    Attributes:
        change: What `undo` takes, to take this ingest back. None if it changed nothing.
        opaque_change: The same, as a user who is limited to some projects knows it.
        skipped_kinds: The files that were passed over, counted by suffix.
        failed: A `source` and a `reason` for each file or dwelling that gave no plan.
        new: The source of each plan that was added, by its id, up to `MOST_NEW_LISTED` of them.
    """

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    change: int | str | None = None
    opaque_change: str | None = field(default=None, repr=False)
    skipped_kinds: Counter[str] = field(default_factory=Counter)
    failed: list[dict[str, str]] = field(default_factory=list)
    new: dict[str, str] = field(default_factory=dict, repr=False)
    repeats: list[Repeat] = field(default_factory=list, repr=False)
    outcomes: dict[str, FileOutcome] = field(default_factory=dict, repr=False)
    _warnings: list[dict[str, str]] = field(default_factory=list, repr=False)
    _unread: list[tuple[Source, UnreadableError]] = field(default_factory=list, repr=False)
    _companions: set[PurePath] = field(default_factory=set, repr=False)

    @property
    def skipped(self) -> int:
        """How many files were passed over."""
        return self.skipped_kinds.total()

    @property
    def warnings(self) -> list[dict[str, str]]:
        """A `source` and a `message` for all else that the user should hear."""
        return self._warnings + repeat_warnings(self.repeats)

    @cached_property
    def files(self) -> list[dict[str, Any]]:
        """A row for each file, once the ingest has ended. A million rows are made only if they are wanted."""
        return [outcome.row(source) for source, outcome in self.outcomes.items()]

    def to_dict(self) -> dict[str, Any]:
        """As `--format json` prints it."""
        return {
            **{key: getattr(self, key) for key in (*COUNTS, "skipped")},
            "skipped_kinds": dict(self.skipped_kinds),
            "failed": self.failed,
            "warnings": self.warnings,
            "change": self.change,
            "files": self.files,
        }

    def stored(self, *, files: bool = True) -> dict[str, Any]:
        """The report as data for JSON, which `from_stored` reads. It is not for showing."""
        return {
            **{key: getattr(self, key) for key in (*COUNTS, "change", "opaque_change", "failed", "repeats")},
            "skipped_kinds": dict(self.skipped_kinds),
            "warnings": self._warnings,
            "files": [outcome.row(source) for source, outcome in self.outcomes.items()] if files else [],
        }

    @classmethod
    def from_stored(cls, data: Mapping[str, Any], *, projects: Collection[str] | None) -> Self:
        """An upload's report from `stored`, as it would be if the catalog had only these projects.

        A report that 0.2.0 stored has its repeats as sentences, which only one who sees all projects gets.
        """
        report = cls(**{key: data[key] for key in (*COUNTS, "change", "opaque_change") if key in data})
        report.skipped_kinds = Counter(data.get("skipped_kinds", {}))
        report.failed = list(data.get("failed", ()))
        report.repeats = [Repeat(*each).within(projects) for each in data.get("repeats", ())]
        if projects is not None:
            report.change = report.opaque_change
        report.files = list(data.get("files", ()))
        all_visible = projects is None or "repeats" in data
        report._warnings = [
            warning
            for warning in data.get("warnings", ())
            if all_visible or not any(words in warning["message"] for words in _ABOUT_THE_LIBRARY)
        ]
        return report

    def outcome(self, source: Source) -> FileOutcome:
        """What has become of a file so far."""
        shown = source.shown
        return self.outcomes.get(shown) or self.outcomes.setdefault(shown, FileOutcome())

    def count(self, source: Source, key: str, plans: int = 1) -> None:
        """Add to one of `COUNTS`, for plans that are stored under the id of `source`."""
        outcome = self.outcome(source)
        outcome.file_id = source.file_id
        setattr(outcome, key, getattr(outcome, key) + plans)
        setattr(self, key, getattr(self, key) + plans)

    def fail(self, source: Source, reason: str, dwelling: str | None = None) -> None:
        """Record that a file, or one of its dwellings, gave no plan."""
        self.failed.append({"source": source.shown + (f"#{dwelling}" if dwelling else ""), "reason": reason})
        outcome = self.outcome(source)
        outcome.reason = outcome.reason or (f"{dwelling}: {reason}" if dwelling else reason)

    def refuse(self, source: Source, reason: str) -> None:
        """Record that a file failed, and that `replace` would let it in."""
        self.fail(source, reason)
        self.outcome(source).replace_helps = True

    def keep_to_trace(self, source: Source, cause: str, building_ids: list[str]) -> None:
        """Record that a drawing gave no dwelling, and is kept as these buildings."""
        kept = f"it is kept as {first_few(building_ids)}, to be traced under Review in `rfpa serve`"
        self.fail(source, f"{cause}; {kept}")
        outcome = self.outcome(source)
        outcome.file_id, outcome.untraced = source.file_id, building_ids

    def skip(self, source: Source, reason: str) -> None:
        """Record that a file was passed over."""
        self.skipped_kinds[PurePath(source.name).suffix.lower()] += 1
        outcome = self.outcome(source)
        outcome.skipped, outcome.reason = True, reason

    def warn(self, source: Source, message: str) -> None:
        """Record a warning about a file."""
        self._warnings.append({"source": source.shown, "message": message})

    def unread(self, source: Source, error: UnreadableError) -> None:
        """Record that no loader read a file. `close` decides whether that is a failure."""
        self._unread.append((source, error))

    def read(self, source: Source, reading: Reading[Any]) -> None:
        """Record the failures and warnings of a file that was read."""
        self.add_companions(source, reading.companions)
        for dwelling, reason in reading.failures:
            self.fail(source, reason, dwelling)
        for message in reading.warnings:
            self.warn(source, message)
        if names := reading.unknown_names:
            listed = first_few(names, repr, most=20)
            self.warn(source, f"room names that are not recognised: {listed}; map them in a profile")

    def add_companions(self, source: Source, names: Iterable[str]) -> None:
        """Record that files, by their paths from this one's folder, were read as part of it."""
        self._companions.update(
            PurePath(os.path.normpath(PurePath(source.file).parent / name)) for name in names
        )

    def merge(self, other: Self) -> None:
        """Add the outcome of one transaction."""
        for key in COUNTS:
            setattr(self, key, getattr(self, key) + getattr(other, key))
        self.new |= other.new if self.added <= MOST_NEW_LISTED else {}
        self.skipped_kinds += other.skipped_kinds
        self.failed += other.failed
        self._warnings += other._warnings
        for source, outcome in other.outcomes.items():
            if earlier := self.outcomes.get(source):
                for key in FileOutcome.__slots__:
                    old, new = getattr(earlier, key), getattr(outcome, key)
                    setattr(outcome, key, old + new if key in (*COUNTS, "retired", "renamed") else old or new)
            self.outcomes[source] = outcome

    def close(self) -> None:
        """Sort the files that were not read into failed, skipped, and those that are part of another."""
        to_export: dict[str, Source] = {}
        for source, error in self._unread:
            suffix = PurePath(source.name).suffix.lower()
            other_format = isinstance(error, OtherFormatError)
            if isinstance(error, RepeatedPlansError):
                self.skip(source, str(error))
            elif PurePath(source.file) in self._companions:
                continue
            elif (other_format or isinstance(error, NoPlanError)) and not source.given:
                self.skip(source, str(error))
                if suffix in _NEEDS_EXPORT:
                    to_export.setdefault(suffix, source)
            elif other_format and suffix in _NEEDS_EXPORT:
                self.fail(source, f"{_NEEDS_EXPORT[suffix]} files cannot be read; {_ADVICE}")
            else:
                advice = "; `rfpa ingest --help` lists the formats that are read" if other_format else ""
                self.fail(source, f"{error}{advice}")
        for suffix, first in to_export.items():
            files = f"{self.skipped_kinds[suffix]:,} {_NEEDS_EXPORT[suffix]} ({suffix})"
            self.warn(first, f"{files} skipped, this one included, for that format cannot be read; {_ADVICE}")
        self._unread.clear()
