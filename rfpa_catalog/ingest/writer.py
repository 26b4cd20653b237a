"""Writing the plans of files that have been read, many files to a transaction. Nothing is deleted here."""

import pickle
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from rfpa_catalog.ingest import carrying
from rfpa_catalog.ingest.buildings import BuildingChanges
from rfpa_catalog.ingest.decisions import Decision, Decisions, ReadFile, Request
from rfpa_catalog.ingest.files import Reading
from rfpa_catalog.ingest.identity import Assignment, Rules, too_long
from rfpa_catalog.ingest.lookalikes import room_sizes
from rfpa_catalog.ingest.report import Report
from rfpa_catalog.ingest.revision import Earlier, Step
from rfpa_catalog.ingest.source_records import record_sources
from rfpa_catalog.ingest.sources import Source
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.properties import READING_RULES, Properties
from rfpa_catalog.store.record import Record
from rfpa_catalog.store.store import BATCH, Store
from rfpa_catalog.store.stored import StoredPlan, stored_nodes
from rfpa_catalog.store.writing import PlanUpdate, create_plans, update_plans
from rfpa_catalog.text import first_few


class PlanWriter:
    """Collects files, writes them when they fill a transaction, and reports them once committed.

    Attributes:
        to_read_again: The files that turned out to need other options.
        new_buildings: The new files that can hold several dwellings.
    """

    def __init__(
        self, store: Store, report: Report, rules: Rules, detail: Mapping[str, Any] | None = None
    ) -> None:
        self.to_read_again: list[Request] = []
        self.new_buildings: list[Source] = []
        self._change = Change(store, "ingest", detail)
        self._report, self._rules = report, rules
        self._waiting: list[ReadFile] = []
        self._plans = 0

    def add(self, request: Request, reading: Reading[bytes]) -> None:
        """Store a file's plans, now or with the next ones."""
        if any(name and too_long(request.source, name) for name in reading.dwellings):
            reading = _without_long_names(request.source, reading)
            if not reading.plans:
                self._report.read(request.source, reading)
                return
        self._waiting.append(ReadFile(request, reading))
        self._plans += max(len(reading.plans), 1)
        if self._plans >= BATCH:
            self.flush()

    def flush(self) -> None:
        """Write all files that are waiting."""
        while self._waiting:
            report, decisions = self._change.write(partial(self._write, self._waiting))
            self._report.merge(report)
            self._report.change = self._change.shown
            self._report.opaque_change = self._change.id if self._change.number else None
            self.to_read_again += decisions.to_read_again
            self._waiting = []
            for file, found, revision in decisions.made:
                if rest := _split(revision.steps)[1]:
                    self._waiting.append(file._replace(begun=(found, replace(revision, steps=rest))))
                if file.reading.several and not (found.known or file.begun):
                    self.new_buildings.append(found.source)
            self._waiting += decisions.later
        self._plans = 0

    def _write(self, files: list[ReadFile], entry: Entry) -> tuple[Report, Decisions]:
        report = Report()
        decisions = Decisions(entry.transaction, files, self._rules, report)
        buildings = BuildingChanges(entry, decisions.made)
        decisions.made = buildings.decisions
        elements = [each.element for decision in decisions.made for each in _to_change(decision)]
        plans = _PlanChanges(stored_nodes(entry.transaction, elements), self._change.signature, report)
        sizes = [(decision, plans.add(decision)) for decision in decisions.made]
        record_sources(
            entry, (each for each in sizes if not each[0].file.begun), decisions.register, self._rules
        )
        update_plans(entry, plans.updated)
        create_plans(entry, plans.created)
        buildings.write([(each, *_split(each.revision.steps)) for each in decisions.made])
        return report, decisions


class _PlanChanges:
    """The plans that one transaction creates and updates, which it tells the report."""

    def __init__(self, stored: Sequence[StoredPlan], signature: Properties, report: Report) -> None:
        self.created: list[tuple[Properties, Record]] = []
        self.updated: list[PlanUpdate] = []
        self._stored = {plan.node.element: plan for plan in stored}
        self._signature, self._report = signature, report

    def add(self, decision: Decision) -> list[int]:
        """Gather a file's next plans, and all its changes of id. Returns its `room_sizes`."""
        file, found, revision = decision
        now, rest = _split(revision.steps)
        if not file.begun:
            self._report.read(found.source, file.reading)
            self._leave_behind(decision)
            for step in rest:  # ids are swapped in one transaction, or they would clash
                if step.earlier and step.earlier.element in self._stored:
                    self._rename(found, step.earlier, step.suffix, retired=step.earlier.retired)
        if not file.reading.plans:
            if cause := file.reading.no_dwelling:
                self._report.keep_to_trace(
                    found.source, cause, [str(each.building_id) for each in file.reading.buildings]
                )
            plans = (each.plan for each in revision.staying if each.suffix and each.plan.scaled)
            return room_sizes((room.width, room.depth) for plan in plans for room in plan.rooms)
        identity = {"source": found.path, "rfpa_stamp": file.stamp, "reading_rules": READING_RULES}
        identity |= self._signature
        if frame := revision.frame.text():
            identity["rfpa_frame"] = frame
        records = [pickle.loads(file.reading.plans[step.dwelling]) for step in now]
        came_from = {plan: each.building_id for each in file.reading.buildings for plan in each.plans}
        for step, record in zip(now, records, strict=True):
            own = {**_ids(found.source, step.suffix), "rfpa_building": came_from.get(step.dwelling)}
            self._store(decision, step, record, identity | own)
        rooms = (room for record in records for room in record.rooms if "width" in room)
        return room_sizes((room["width"], room["depth"]) for room in rooms) if file.reading.several else []

    def _store(self, decision: Decision, step: Step, record: Record, identity: Properties) -> None:
        """Add or revise one plan."""
        _, found, revision = decision
        source, plan_id = found.source, identity["plan_id"]
        stored = self._stored.get(step.earlier.element) if step.earlier else None
        if not (stored and step.earlier and step.pair):
            candidates = [source.file_id + each for each in step.candidates]
            record, corrected = carrying.added(record, revision, candidates)
            self.created.append((identity | corrected, record))
            self._report.count(source, "added")
            self._report.new[plan_id] = source.shown
        elif not stored.retired and all(
            stored.node.properties.get(key) == identity[key] for key in ("rfpa_stamp", "rfpa_building")
        ):
            self._rename(found, step.earlier, step.suffix, retired=False)
            self._report.count(source, "unchanged")
            return
        else:
            update = carrying.revised(stored, record, step.pair, revision, identity)
            self.updated.append(update)
            if stored.withdrawn:
                return
            self._report.count(source, "added" if stored.retired else "replaced")
            self._report_rename(source, stored, plan_id)
            record = update.record or record
            for room in stored.rooms:
                if room not in update.rooms and (additions := stored.room_additions(room)):
                    message = f"{room.properties['name']} is gone from {plan_id}, and is kept aside"
                    self._report.warn(source, f"{message} for what was added to it: {', '.join(additions)}")
        if reasons := record.properties.get("review"):
            self._report.warn(source, f"{plan_id} needs review: {'; '.join(reasons)}")

    def _leave_behind(self, decision: Decision) -> None:
        """Retire the plans that a file no longer holds, and keep those that stay under the file's id."""
        file, found, revision = decision
        source, report = found.source, self._report
        for known in found.revised:
            if known.file_id != source.file_id:
                report.warn(source, f"moved from {known.file_id} to {source.file_id}")
        for each in revision.retired:
            self._rename(found, each, each.suffix, retired=True)
            if additions := self._stored[each.element].additions():
                message = f"{each.plan.plan_id} is retired, and keeps what was added to it"
                report.warn(source, f"{message}: {first_few(additions, most=5)}")
        if revision.retired:
            report.count(source, "removed", len(revision.retired))
            report.outcome(source).retired += [each.plan.plan_id for each in revision.retired]
        for each in revision.staying:
            if each.element in self._stored:
                self._rename(found, each, each.suffix, retired=each.retired)
        live = [source.file_id + each.suffix for each in revision.staying if not each.retired]
        if not file.reading.plans:
            report.count(source, "unchanged", len(live))
        elif live:
            report.warn(
                source, f"part of it could not be read, so these stay as they were: {first_few(live)}"
            )
        for index in revision.held_back:
            report.fail(
                source, "it may be only part of a stored plan, which is kept", file.reading.dwellings[index]
            )

    def _rename(self, found: Assignment, earlier: Earlier, suffix: str, *, retired: bool) -> None:
        """Give a plan the id and path that it now has, if they are new, or retire it."""
        stored = self._stored[earlier.element]
        identity = {"source": found.path, **_ids(found.source, suffix)}
        if found.absorbed and earlier.file_id == found.absorbed.file_id:  # it was drawn apart from the others
            apart = earlier.frame._replace(drawing=found.absorbed.stamp + earlier.frame.drawing)
            identity["rfpa_frame"] = apart.text()
        if retired != stored.retired or not identity.items() <= stored.node.properties.items():
            self.updated.append(carrying.renamed(stored, identity, retired=retired))
        if not retired:
            self._report_rename(found.source, stored, identity["plan_id"])

    def _report_rename(self, source: Source, stored: StoredPlan, plan_id: str) -> None:
        if stored.plan_id != plan_id:
            self._report.outcome(source).renamed += [(stored.plan_id, plan_id)]


def _split(steps: list[Step]) -> tuple[list[Step], list[Step]]:
    """The steps for this transaction, and the rest."""
    size = BATCH if len(steps) > 2 * BATCH else len(steps)
    return steps[:size], steps[size:]


def _to_change(decision: Decision) -> list[Earlier]:
    """The stored plans that this transaction may change."""
    file, found, revision = decision
    now, rest = _split(revision.steps)
    revised = [step.earlier for step in now if step.earlier]
    if file.begun:
        return revised
    file_id = found.source.file_id
    renamed = [
        step.earlier for step in rest if step.earlier and step.earlier.plan.plan_id != file_id + step.suffix
    ]
    moved = any((each.file_id, each.path) != (file_id, found.path) for each in found.revised)
    return [*revised, *renamed, *revision.retired, *(revision.staying if moved else ())]


def _ids(source: Source, suffix: str) -> Properties:
    file_id = source.file_id
    return {
        "plan_id": file_id + suffix,
        "project": source.project,
        "name": source.name + suffix,
        "rfpa_file": file_id,
    }


def _without_long_names(source: Source, reading: Reading[bytes]) -> Reading[bytes]:
    """The reading, in which each dwelling whose name would not fit in an id has failed."""
    kept, failures = [], list(reading.failures)
    for index, name in enumerate(reading.dwellings):
        if name and (reason := too_long(source, name)):
            failures.append((f"{name[:40]}…", reason))
        else:
            kept.append(index)
    return replace(reading.with_only(kept), failures=failures)
