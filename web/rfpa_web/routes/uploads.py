"""Sending files, following their jobs, and fetching the originals."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field

from rfpa_catalog import Report
from rfpa_catalog.reading.profile import parse_profile
from rfpa_web.context import Editor, Reader, RequestContext
from rfpa_web.database_watch import watch_over
from rfpa_web.forms import flush_to_disk, form_spec, read_form, save_files
from rfpa_web.request_models import FileId, Limit, Parameters, UploadOptions
from rfpa_web.response_models import ChangeId, Download
from rfpa_web.security import SecureRoute
from rfpa_web.uploads import Job, State

router = APIRouter(route_class=SecureRoute, tags=["Uploads"])


class Failure(BaseModel):
    """A file or dwelling that gave no plan."""

    source: str
    reason: str


class Caution(BaseModel):
    """Something else worth hearing about a file."""

    source: str
    message: str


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
    reason: str | None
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
    error: str | None = Field(description="Why it waits, or could not go on.")
    can_retry: bool = Field(description="Whether it failed, and its files are still kept.")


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


@router.get("/uploads")
def uploads(context: Editor, limit: Annotated[Limit, Query()] = 20) -> list[Upload]:
    """The latest uploads."""
    return [_shown(context, job) for job in context.shared.uploads.latest(context.user, limit)]


@router.get("/uploads/{upload_id}")
def upload_state(context: Editor, upload_id: str) -> Upload:
    """How far an upload has come, and its report so far."""
    return _shown(context, context.shared.uploads.job(context.user, upload_id))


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


def _shown(context: RequestContext, job: Job) -> Upload:
    """A job, with its report worded for the user."""
    report = Report.from_stored(job.report, projects=context.user.projects)
    shown = {**dict(job), "report": report.to_dict(), "can_retry": context.shared.uploads.can_retry(job)}
    return Upload.model_validate(shown)
