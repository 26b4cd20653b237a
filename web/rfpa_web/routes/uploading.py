"""Sending files, and following their jobs."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import Field, FiniteFloat
from starlette.datastructures import UploadFile

from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.reading.options import Options
from rfpa_catalog.reading.profile import parse_profile
from rfpa_web.asking import Asked, Limit
from rfpa_web.changes import IDS_SHOWN
from rfpa_web.guarding import GuardedRoute
from rfpa_web.receiving import form, form_spec, keep
from rfpa_web.uploads import Upload, new_upload
from rfpa_web.visit import Editor

router = APIRouter(route_class=GuardedRoute, tags=["Uploads"])


class Reading(Asked):
    """Where files go, and how they are read."""

    project: str = Field(max_length=200, pattern=r"^[^/\x00-\x1f]*[^/\s\x00-\x1f][^/\x00-\x1f]*$")
    north: FiniteFloat | None = Field(None, description="Degrees clockwise from +y, in place of the files'.")
    profile: str | None = Field(None, description="The text of a profile, in TOML.")
    loader: str | None = None
    replace: bool = Field(False, description="Let a file take an id that a file on the server holds.")


@router.post("/uploads", status_code=202, openapi_extra=form_spec(Reading, "files"))
async def upload(visit: Editor, request: Request) -> Upload:
    """Send files, zips or a folder's files to be read. A file of the same project and name is revised."""
    uploads = visit.library.uploads

    def start(asked: Reading, files: list[UploadFile]) -> Upload:
        visit.catalog.store.check_writable(asked.project)
        options = Options.checked(
            asked.north, parse_profile(asked.profile) if asked.profile else None, asked.loader
        )
        names = keep(files, folder)
        job = new_upload(visit.user, asked.project, len(names))
        detail = {"upload": job.id, "files": names[:IDS_SHOWN]}
        visit.library.changes.record(visit.user, "upload", {asked.project: []}, detail)
        uploads.start(visit.catalog, job, folder, release, replace=asked.replace, **options._asdict())
        return job

    with uploads.staging() as (folder, release):
        async with form(request, Reading, size=visit.library.upload_bytes) as received:
            return await run_in_threadpool(start, *received)


@router.get("/uploads")
def uploads(visit: Editor, limit: Annotated[Limit, Query()] = 20) -> list[Upload]:
    """The latest uploads."""
    return visit.library.uploads.latest(visit.user, limit=limit)


@router.get("/uploads/{upload_id}")
def upload_state(visit: Editor, upload_id: str) -> Upload:
    """How far an upload has come, and its report so far."""
    for job in visit.library.uploads.latest(visit.user, limit=1, upload_id=upload_id):
        return job
    raise NotFoundError(f"There is no upload {upload_id!r}.")
