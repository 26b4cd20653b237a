"""An ingest from end to end: pass over what is unchanged, read the rest on all cores, and write meanwhile."""

import hashlib
import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from rfpa_catalog.errors import UnreadableError, UsageError, cause_of
from rfpa_catalog.ingest.batch import openable
from rfpa_catalog.ingest.decisions import Request
from rfpa_catalog.ingest.files import Reading
from rfpa_catalog.ingest.identity import Rules, SourceRegister, stamp, superseded_id, too_long
from rfpa_catalog.ingest.lookalikes import warn_of_lookalikes
from rfpa_catalog.ingest.records import read_records
from rfpa_catalog.ingest.repeats import find_repeats
from rfpa_catalog.ingest.report import MOST_NEW_LISTED, Report
from rfpa_catalog.ingest.sources import Source
from rfpa_catalog.ingest.workers.pool import Task, read_each
from rfpa_catalog.ingest.writer import PlanWriter
from rfpa_catalog.plan import Plan
from rfpa_catalog.reading.loaders import fingerprint
from rfpa_catalog.reading.options import Options, merged
from rfpa_catalog.store.record import record_of
from rfpa_catalog.store.store import Store, batches

_FILES_A_LOOKUP = 2000


def ingest(
    store: Store,
    found: Iterable[Source],
    options: Options,
    *,
    project_given: bool,
    replace: bool,
    supersedes: str | None = None,
    detail: Mapping[str, Any] | None = None,
    scheduler: str | None,
    timeout: float | None,
    progress: Callable[[Report], None],
) -> Report:
    """Bring the catalog up to date with some files. All that `progress` is told of has been committed.

    Args:
        detail: What the log keeps of how the ingest was asked for.
    """
    report = Report()
    store.prepare()
    lookups = batches(_nameable(openable(found, report, timeout), report), _FILES_A_LOOKUP)
    first = next(lookups, [])
    one_file = len({os.path.splitext(source.path)[0] for source in first}) == 1  # noqa: PTH122, it may be no path
    rules = Rules(project_given, replace, store.projects, one_file)
    if supersedes is not None and first:
        if not one_file:
            raise UsageError("--supersedes goes with one file.")
        rules = rules._replace(supersedes=superseded_id(store.read, rules, first[0], supersedes))
    writer = PlanWriter(store, report, rules, detail)
    given = options.text()

    def changed() -> Iterator[Task[Request]]:
        for batch in chain([first], lookups):
            register = SourceRegister(batch, store.read, rules)
            for source in map(register.as_seen, batch):
                if not register.knows(source):
                    yield _task(Request(source, given, given), options)
                elif request := _if_changed(source, register, given, writer, report):
                    yield _task(request)
            progress(report)

    tasks: Iterable[Task[Request]] = changed()
    while tasks:
        for request, reading in read_each(read_records, tasks, scheduler=scheduler, timeout=timeout):
            if isinstance(reading, UnreadableError):
                report.unread(request.source, reading)
            else:
                report.add_companions(request.source, reading.companions)
                writer.add(request, reading)
                progress(report)
        writer.flush()
        tasks = [_task(each) for each in writer.to_read_again]
        writer.to_read_again.clear()
    report.close()
    warn_of_lookalikes(store, rules, writer.new_buildings, report)
    if report.added <= MOST_NEW_LISTED:
        report.repeats = find_repeats(store, report.new)
    return report


def add(store: Store, plans: Iterable[Plan], project: str) -> Report:
    """Store plans that are in memory, each as though it were an uploaded file named by its `plan_id`."""
    report = Report()
    writer = PlanWriter(store, report, Rules(project_given=True, replace=True, projects=store.projects))
    for plan in plans:
        record = record_of(_checked(plan))
        digest = hashlib.sha256(repr(record).encode()).hexdigest()[:32]
        named = Source("", project, plan.plan_id or f"plan-{digest[:12]}", "").uploaded()
        for source in _nameable([named], report):
            writer.add(
                Request(source, "{}"), Reading("", digest, dwellings=[None], plans=[pickle.dumps(record)])
            )
    writer.flush()
    return report


def _task(request: Request, options: Options | None = None) -> Task[Request]:
    source = request.source
    argument = options or merged("{}", request.options)[0], source.given
    return Task(source.file, argument, request, source.surroundings)


def _checked(plan: Plan) -> Plan:
    """A plan made in Python, in doubt if it is in pieces. Rooms from a file have widths, and were checked."""
    from rfpa_catalog.building.checks import piece_doubts  # imports shapely

    if any(room.width for room in plan.rooms):
        return plan
    return replace(plan, doubts=tuple(dict.fromkeys([*plan.doubts, *piece_doubts(plan, needs_stairs=True)])))


def _nameable(found: Iterable[Source], report: Report) -> Iterator[Source]:
    """The sources whose names fit in an id. The others are reported as failed."""
    for source in found:
        if reason := too_long(source):
            report.fail(source._replace(path=f"{source.shown[:100]}…{source.shown[-100:]}"), reason)
        else:
            yield source


def _if_changed(
    source: Source, register: SourceRegister, given: str, writer: PlanWriter, report: Report
) -> Request | None:
    """How to read a known file again. None if its hash shows that there is no need, or that it is refused."""
    try:
        digest, companions = fingerprint(Path(source.file), source.surroundings)
    except Exception as error:  # a loader is asked for the companions
        report.fail(source, cause_of(error))
        return None
    found = register.assign(source, digest)
    options = merged(found.known.options if found.known else "{}", given)[1]
    known = found.known
    if not (found.refusal or found.passed_over) and (
        not known
        or found.absorbed
        or known.stamp != stamp(digest, options, known.loader)
        or known.stored != known.plans
    ):
        return Request(source, options, given)
    report.add_companions(source, companions)
    if found.refusal:
        report.refuse(source, found.refusal)
    elif not known:
        report.skip(source, str(found.passed_over))
    elif (known.path, known.file_id) == (found.path, found.source.file_id):
        report.count(found.source, "unchanged", known.plans - known.withdrawn)
    else:
        writer.add(Request(source, options), Reading(known.loader, digest))
    return None
