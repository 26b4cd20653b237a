"""Deciding what to do with files that have been read: which stored file each revises, and how.

It is done inside the transaction, under the catalog's lock, so that two ingests at once give the same result
as one after the other.
"""

import json
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from rfpa_catalog.ingest.carrying import turned_north
from rfpa_catalog.ingest.files import Reading
from rfpa_catalog.ingest.identity import Assignment, KnownSource, Rules, SourceRegister, stamp
from rfpa_catalog.ingest.matching.frames import Frame
from rfpa_catalog.ingest.overlay import Overlay
from rfpa_catalog.ingest.report import Report
from rfpa_catalog.ingest.revision import Comparison, Earlier, Revision, earlier_plans, first_revision
from rfpa_catalog.ingest.sources import Source
from rfpa_catalog.reading.options import merged
from rfpa_catalog.store.store import Transaction, run

_CONFLICT = "another ingest changed its plans meanwhile; run this again"
_CUT_OFF = (
    "it seems to be cut off, for its last dwelling ends early and others are missing; "
    "save it again, or use --replace if that is meant"
)


class Request(NamedTuple):
    """A file, and how it is to be read.

    Attributes:
        options: As text. They are those that the user gave, over those of the file's last revision.
        given: The text of those that the user gave; None once `options` are final.
    """

    source: Source
    options: str
    given: str | None = None


class ReadFile(NamedTuple):
    """A file that waits to be written.

    Attributes:
        reading: Its plans are pickled records. It has none if only the file's path or project changed,
            or if it is a drawing with `no_dwelling`.
        begun: Of a large file whose first plans are stored, its id and the steps that are left.
    """

    request: Request
    reading: Reading[bytes]
    begun: tuple[Assignment, Revision] | None = None

    @property
    def source(self) -> Source:
        return self.request.source

    @property
    def stamp(self) -> str:
        return stamp(self.reading.digest, self.request.options, self.reading.loader)


class Decision(NamedTuple):
    """A file with its id, and what becomes of its plans."""

    file: ReadFile
    assignment: Assignment
    revision: Revision


class Decisions:
    """What one transaction is to do with some files. Those that fail or are skipped go to the report.

    Attributes:
        later: The files that are put off, because they share a path or an id with another.
        to_read_again: The files that turn out to need other options.
    """

    def __init__(
        self, transaction: Transaction, files: Sequence[ReadFile], rules: Rules, report: Report
    ) -> None:
        self.later: list[ReadFile] = []
        self.to_read_again: list[Request] = []
        self._rules, self._report = rules, report
        self._claimed: set[str] = set()
        digests = {file.source.path: file.reading.digest for file in files}
        self.register = SourceRegister(
            [file.source for file in files], partial(run, transaction), rules, digests
        )
        assigned = [(file, found) for file in files if (found := self._assigned(file))]
        fresh = [found for file, found in assigned if not file.begun]
        file_ids = [each.file_id for found in fresh for each in (*found.revised, *found.namesakes)]
        self._earlier = earlier_plans(transaction, file_ids + [found.source.file_id for found in fresh])
        self._overlay = Overlay(
            transaction,
            file_ids + [each.source.file_id for each in fresh if self._earlier.get(each.source.file_id)],
            rules,
        )
        self.made = [decision for each in assigned if (decision := self._decided(*each))]

    def _assigned(self, file: ReadFile) -> Assignment | None:
        """A file's id, if it can be written now."""
        found = self.register.assign(file.source, file.reading.digest)
        if not self._claim(
            file, {file.source.path, found.source.file_id, *(each.file_id for each in found.revised)}
        ):
            return None
        if found.passed_over:
            self._report.skip(file.source, found.passed_over)
        elif found.refusal:
            self._report.refuse(file.source, found.refusal)
        elif (file.begun or not (file.reading.plans or file.reading.no_dwelling)) and (
            found.known and found.known.stamp
        ) != file.stamp:
            self._report.fail(file.source, _CONFLICT)
        else:
            return found
        return None

    def _claim(self, file: ReadFile, names: set[str]) -> bool:
        """Whether no other file has these paths and ids in this transaction. If one has, this is put off."""
        if not (is_free := self._claimed.isdisjoint(names)):
            self.later.append(file)
        self._claimed |= names
        return is_free

    def _decided(self, file: ReadFile, found: Assignment) -> Decision | None:
        """None if it is refused, put off, or must be read again."""
        if file.begun:
            return Decision(file, *file.begun)
        fitting = [
            each
            for each in found.namesakes
            if file.reading.plans and Comparison(file.reading, each, self._earlier[each.file_id]).fits
        ]
        if len(fitting) == 1:
            found = self.register.revising(file.source, fitting[0])
            if not self._claim(file, {fitting[0].file_id, found.source.file_id} - {file.source.file_id}):
                return None
        elif not found.known and (plans := self._earlier.get(found.source.file_id)):
            found = found._replace(known=_lost_source(file, found, plans))
        if not found.known:
            return Decision(file, found, first_revision(file.reading))
        earlier = [plan for each in found.revised for plan in self._earlier[each.file_id]]
        file = file._replace(
            reading=self._overlay.laid_over(file.reading, file.request.options, found, earlier)
        )
        if not file.reading.plans:
            if file.reading.no_dwelling and not all(each.retired for each in earlier):
                self._report.fail(file.source, file.reading.no_dwelling)
                return None
            return Decision(file, found, Revision([], Frame.read(found.known.frame), staying=earlier))
        revision = self._revision(file, found.known, earlier)
        return Decision(file, found, revision) if revision else None

    def _revision(self, file: ReadFile, known: KnownSource, earlier: Sequence[Earlier]) -> Revision | None:
        request = file.request
        if (
            request.given is not None
            and (options := merged(known.options, request.given)[1]) != request.options
        ):
            self.to_read_again.append(request._replace(options=options))
            return None
        comparison = Comparison(file.reading, known, earlier)
        if not (self._rules.replace or self._rules.supersedes):
            if not comparison.same_building and not all(each.retired for each in earlier):
                advice = "use --replace to retire that one's plans, or another name or project to keep both"
                self._report.refuse(
                    file.source, f"it holds another building than {known.file_id} did; {advice}"
                )
                return None
            if comparison.seems_cut_off(file.source.name):
                self._report.refuse(file.source, _CUT_OFF)
                return None
        revision = comparison.revision(file.stamp, same_plan=not file.source.file)
        return None if self._turns_north(request, revision) else revision

    def _turns_north(self, request: Request, revision: Revision) -> bool:
        """Have a file read again if its drawing has turned since its `--north` was given."""
        if request.given is None or "north" in json.loads(request.given) or revision.same_content:
            return False
        if (before := merged("{}", request.options)[0].north) is None:
            return False
        north = turned_north(before, revision.compass)
        if north == round(before, 4):
            return False
        if north is None:
            self._report.warn(
                request.source, "its earlier --north may not hold for this drawing; give it again"
            )
        self.to_read_again.append(
            Request(request.source, merged(request.options, json.dumps({"north": north}))[1])
        )
        return True


def _lost_source(file: ReadFile, found: Assignment, plans: Sequence[Earlier]) -> KnownSource:
    """What stands in for a source whose node someone has deleted, though its plans are there."""
    frame = min(plans, key=lambda each: each.retired).frame._replace(aside={})
    ids = found.path, found.source.file_id, found.source.project
    return KnownSource(*ids, "", file.request.options, "", "", len(plans), frame.text(), None)
