"""Sending files, following their jobs, and fetching the originals."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from rfpa_catalog import Found, Report
from rfpa_catalog.reading.profile import parse_profile
from rfpa_web.advice import Advice
from rfpa_web.context import Editor, Reader, RequestContext
from rfpa_web.database_watch import watch_over
from rfpa_web.forms import flush_to_disk, form_spec, read_form, save_files
from rfpa_web.lists import ListQuery, columns_of, listed, whole
from rfpa_web.request_models import FileId, Limit, Parameters, UploadOptions
from rfpa_web.response_models import ChangeId, Download
from rfpa_web.security import SecureRoute
from rfpa_web.uploads import Job, State

router = APIRouter(route_class=SecureRoute, tags=["Uploads"])


class Failure(BaseModel):
    """A file or dwelling that gave no plan."""

    source: str
    reason: Advice


class Caution(BaseModel):
    """Something else worth hearing about a file."""

    source: str
    message: Advice


class Counts(BaseModel):
    """What became of plans. All that is counted is committed."""

    added: int
    replaced: int
    unchanged: int
    removed: int = Field(description="Those that were retired.")


class FileOutcome(Counts):
    """What became of one file."""

    source: str
    file_id: str | None = Field(description="The id under which it is stored, if it is.")
    status: str = Field(description="`added`, `replaced`, `unchanged`, `moved`, `failed` or `skipped`.")
    retired: list[str]
    renamed: list[dict[Literal["from", "to"], str]]
    reason: Advice | None
    untraced: list[str] = Field(default=[], description="Its buildings, if it is kept to be traced.")
    offers: dict[Literal["replace", "supersedes"], bool | str] = Field(
        description="The option with which to send it again, if it revises a stored file after all."
    )


class Outcome(Counts):
    """The report so far."""

    skipped: int
    skipped_kinds: dict[str, int]
    failed: list[Failure]
    warnings: list[Caution]
    change: ChangeId | None
    files: list[FileOutcome] = Field(description="A row a file, once the job is done.")


class Upload(BaseModel):
    """One upload. A file that fails is in the report; `failed` is the state of a job that could not go on."""

    id: str
    user: str
    project: str
    at: str
    files: int
    state: State
    report: Outcome
    error: Advice | None = Field(description="Why it waits, or could not go on.")
    can_retry: bool = Field(description="Whether it failed, and its files are still kept.")


class UploadsQuery(ListQuery):
    """One page of the uploads."""

    limit: Limit = 20


class ReportRow(BaseModel):
    """What became of one file, with all that the report says of it. Counts come once the job is done."""

    source: str
    status: str
    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    removed: int = 0
    notes: list[str] = Field(default=[], description="Its failures and warnings.")
    retired: list[str] = []
    renamed: list[dict[Literal["from", "to"], str]] = []
    file_id: str | None = None
    untraced: list[str] = []
    offers: dict[Literal["replace", "supersedes"], bool | str] = {}


class ReportRows(BaseModel):
    """One page of an upload's files."""

    total: int
    files: list[ReportRow]


class FileQuery(Parameters):
    """A stored file."""

    file: FileId


class Original(BaseModel):
    """A file as it was uploaded."""

    original_id: str
    name: str
    size: int = Field(description="In bytes.")
    by: str | None
    at: str
    current: bool = Field(description="Whether the file's plans were read from this one.")


@router.post("/uploads", status_code=202, openapi_extra=form_spec(UploadOptions, "files"))
async def upload(context: Editor, request: Request) -> Upload:
    """Send files, zips or a folder's files to be read. A new revision of a stored file revises its plans."""
    uploads = context.shared.uploads
    with uploads.receiving() as (job_id, folder):
        async with read_form(request, UploadOptions, size=context.shared.upload_bytes) as (options, files):
            await run_in_threadpool(_check, context, options)
            watch_over(request, None)  # no 503 from here on, for that must mean that nothing is queued
            names = await run_in_threadpool(save_files, files, folder)
        await run_in_threadpool(flush_to_disk, folder)
        job = await run_in_threadpool(uploads.accept, job_id, context.user, options, len(names))
    return _shown(context, job)


@router.get("/uploads", response_model=list[Upload])
def uploads(context: Editor, params: Annotated[UploadsQuery, Query()], response: Response) -> Any:
    """The uploads, the latest first. The header `Rfpa-Total` says how many there are."""
    stored = context.shared.uploads

    def fetch(*, limit: int, offset: int) -> Found:
        jobs = (_shown(context, job) for job in stored.latest(context.user, offset + limit)[offset:])
        return Found(
            ({**dict(job), "added": job.report.added} for job in jobs), total=stored.count(context.user)
        )

    def answer(page: Found) -> Found:
        response.headers["Rfpa-Total"] = str(page.total)
        return page

    return listed(
        params, "uploads", ("id", "at", "project", "user", "files", "added", "state"), fetch, answer
    )


@router.get("/uploads/{upload_id}")
def upload_state(context: Editor, upload_id: str) -> Upload:
    """How far an upload has come, and its report so far."""
    return _shown(context, context.shared.uploads.job(context.user, upload_id))


@router.get("/uploads/{upload_id}/files", response_model=ReportRows)
def upload_files(context: Editor, upload_id: str, params: Annotated[ListQuery, Query()]) -> Any:
    """An upload's report as a list: a row a file, first those that failed, then those with notes."""
    fetch = whole(row.model_dump() for row in _report_rows(upload_state(context, upload_id).report))
    return listed(
        params, "report", columns_of(ReportRow), fetch, lambda page: {"total": page.total, "files": page}
    )


@router.post("/uploads/{upload_id}/retry", status_code=202)
def retry(context: Editor, upload_id: str) -> Upload:
    """Read the files of an upload that failed once more, after all other uploads."""
    return _shown(context, context.shared.uploads.retry(context.user, upload_id))


@router.get("/originals")
def originals(context: Reader, params: Annotated[FileQuery, Query()]) -> list[Original]:
    """What was uploaded as one file, the latest first."""
    return [Original(**row) for row in context.catalog.originals(params.file)]


@router.get("/originals/{original_id}", response_class=Download)
def original(context: Reader, original_id: str) -> Response:
    """A file as it was uploaded. One that was read together with others comes as a zip of them all."""
    name, size, content = context.catalog.read_original(original_id)
    return Download(content, name=name, size=size)


def _check(context: RequestContext, options: UploadOptions) -> None:
    context.catalog.check_ingest(project=options.project, loader=options.loader)
    if options.profile:
        parse_profile(options.profile)


def _report_rows(report: Outcome) -> list[ReportRow]:
    """A note on one dwelling, whose source is `file#name`, goes in its file's row."""
    rows = {file.source: ReportRow(**dict(file)) for file in report.files}
    notes = [(each.source, each.reason, "failed") for each in report.failed]
    for source, words, status in notes + [(each.source, each.message, "") for each in report.warnings]:
        file, _, dwelling = source.rpartition("#")
        if source not in rows and file in rows:
            rows[file].notes.append(f"{dwelling}: {words}")
        else:
            rows.setdefault(source, ReportRow(source=source, status=status)).notes.append(words)
    return sorted(rows.values(), key=lambda row: (row.status != "failed", not row.notes))


def _shown(context: RequestContext, job: Job) -> Upload:
    """A job, with its report worded for the user."""
    report = Report.from_stored(job.report, projects=context.user.projects)
    shown = {**dict(job), "report": report.to_dict(), "can_retry": context.shared.uploads.can_retry(job)}
    return Upload.model_validate(shown)
