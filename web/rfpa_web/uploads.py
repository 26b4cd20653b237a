"""Uploads as background jobs, read one after another.

A job is accepted only once its files and its row are on disk, beside the tokens. They stay there until the
catalog has the plans and the originals, so a job goes on by itself after the database or the server stops.
"""

import json
import logging
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal

from fastapi import HTTPException
from filelock import FileLock, Timeout
from pydantic import BaseModel

from rfpa_catalog import Catalog, Report
from rfpa_catalog.access import create_private
from rfpa_catalog.errors import DatabaseError, NotFoundError, RfpaError
from rfpa_catalog.reading.profile import parse_profile
from rfpa_web import limits
from rfpa_web.access_db import AccessDatabase, now
from rfpa_web.error_responses import status_and_message
from rfpa_web.forms import without_paths
from rfpa_web.request_models import UploadOptions
from rfpa_web.users import User

State = Literal["waiting", "running", "done", "failed"]
_LOG = logging.getLogger("rfpa_web")
_SECONDS_BETWEEN_SAVES = 0.2
_SECONDS_BETWEEN_TRIES = 1
_TRIES = 3  # while the database answers; a job that fails so often must not hold up the others
_NAMES_LOGGED = 100
_QUEUE = "queue"  # the name of the lock that a reader holds
_UNFINISHED = "state IN ('waiting', 'running')"
_VISIBLE = "(:projects IS NULL OR project IN (SELECT value FROM json_each(:projects)))"
_DATABASE_AWAY = "The database is not answering. The files are kept, and will be read when it is back."
_FILES_GONE = "Its files are no longer on the server. Upload them again."
_OPTIONS_UNKNOWN = (
    "An earlier release was stopped during this upload, and kept no north or profile for it. "
    "Try it again if it needs neither; otherwise upload the files again."
)


class Job(BaseModel):
    """One upload, as it is stored.

    Attributes:
        report: `Report.stored`, which is worded only for a viewer.
        projects: Those that its sender sees; None for all.
        options: None if release 0.2.0 stored the job.
    """

    id: str
    user: str
    project: str
    at: str
    files: int
    state: State = "waiting"
    report: dict[str, Any] = {}
    error: str | None = None
    projects: list[str] | None = None
    options: UploadOptions | None = None


class Uploads:
    """The jobs of one catalog. Several processes may share them: whichever holds the lock reads."""

    def __init__(self, catalog: Catalog, db: AccessDatabase) -> None:
        self._catalog, self._db = catalog, db
        self._folder = db.file.resolve().with_name(f"{db.file.name}-uploads")
        self._receiving: set[str] = set()
        self._reader: threading.Thread | None = None
        create_private(self._folder, folder=True)
        self._take_over_old_jobs()
        self._start_reading()

    @contextmanager
    def receiving(self) -> Iterator[tuple[str, Path]]:
        """A new job's id, and an empty folder for its files, which is deleted unless the job is accepted.

        The id is random, so that it tells nothing of other jobs.
        """
        if len(self._receiving) + len(self._jobs(_UNFINISHED)) >= limits.UPLOADS_AT_ONCE:
            waiting = f"{limits.UPLOADS_AT_ONCE} uploads are under way. Try again when one has finished."
            raise HTTPException(429, waiting, headers={"Retry-After": "10"})
        job_id = secrets.token_hex(8)
        self._receiving.add(job_id)
        try:
            with self._lock(job_id):
                (self._folder / job_id).mkdir()
                yield job_id, self._folder / job_id
        finally:
            self._receiving.remove(job_id)
            self._delete_if_unused(job_id)

    def accept(self, job_id: str, user: User, options: UploadOptions, files: int) -> Job:
        """Queue the files that were saved within `receiving`."""
        job = Job(id=job_id, user=user.name, project=options.project, at=now(), files=files, options=options)
        return self._queue(job, user)

    def retry(self, user: User, job_id: str) -> Job:
        """Queue a job that failed once more, after all the others."""
        job = self.job(user, job_id)
        if not self.can_retry(job):
            why = _FILES_GONE if job.state == "failed" else "Only an upload that failed can be tried again."
            raise HTTPException(409, why)
        options = job.options or UploadOptions(project=job.project)
        return self._queue(job.model_copy(update={"user": user.name, "at": now(), "options": options}), user)

    def can_retry(self, job: Job) -> bool:
        """Whether a job failed, and still has its files."""
        return job.state == "failed" and (self._folder / job.id).is_dir()

    def latest(self, user: User, limit: int) -> list[Job]:
        """The jobs in a user's projects, the latest first."""
        return self._visible(user, "ORDER BY rowid DESC LIMIT :limit", limit=limit)

    def count(self, user: User) -> int:
        """How many jobs there are in a user's projects."""
        projects = None if user.projects is None else json.dumps(user.projects)
        ((count,),) = self._db.execute(f"SELECT count(*) FROM uploads WHERE {_VISIBLE}", projects=projects)
        return int(count)

    def job(self, user: User, job_id: str) -> Job:
        """One job in a user's projects."""
        for job in self._visible(user, "AND id = :id", id=job_id):
            return job
        raise NotFoundError(f"There is no upload {job_id!r}.")

    def _visible(self, user: User, rest: str, **values: object) -> list[Job]:
        projects = None if user.projects is None else json.dumps(user.projects)
        jobs = self._jobs(f"{_VISIBLE} {rest}", projects=projects, **values)
        reading = self._reader and self._reader.is_alive()
        if not reading and any(job.state in ("waiting", "running") for job in jobs):
            self._start_reading()  # in case the process that accepted it has died
        return jobs

    def _jobs(self, condition: str, **values: object) -> list[Job]:
        rows = self._db.execute(f"SELECT job FROM uploads WHERE {condition}", **values)
        return [Job.model_validate_json(job) for (job,) in rows]

    def _queue(self, job: Job, user: User) -> Job:
        job.state, job.error = "waiting", None
        job.projects = None if user.projects is None else list(user.projects)
        row = job.id, job.project, job.state, str(self._folder / job.id), job.model_dump_json()
        self._db.execute("REPLACE INTO uploads VALUES (?, ?, ?, ?, ?)", *row)
        self._start_reading()
        return job

    def _save(self, job: Job) -> None:
        row = job.state, job.model_dump_json(), job.id
        self._db.execute("UPDATE uploads SET state = ?, job = ? WHERE id = ?", *row)

    def _lock(self, name: str, *, timeout: float = -1) -> FileLock:
        return FileLock(self._folder / f"{name}.lock", timeout=timeout, thread_local=False)

    def _start_reading(self) -> None:
        self._reader = threading.Thread(target=self._read_all, daemon=True)
        self._reader.start()

    def _read_all(self) -> None:
        """Read the jobs in order: of two revisions of a file, the later upload must be the one that stays."""
        with self._lock(_QUEUE):
            for entry in {entry.stem for entry in self._folder.iterdir()} - {_QUEUE} - self._receiving:
                self._delete_if_unused(entry)
            try:
                while jobs := self._jobs(f"{_UNFINISHED} ORDER BY rowid LIMIT 1"):
                    self._read(jobs[0])
            except RfpaError as error:  # such as that the catalog was closed, as the server stops
                _LOG.warning("Uploads are left for later: %s", error)

    def _read(self, job: Job) -> None:
        """Take a job to its end. While the database is away, this waits."""
        failures = 0
        while job.state != "done" and failures < _TRIES:
            try:
                self._ingest(job)
            except Exception as error:
                _LOG.warning("Upload %s was interrupted", job.id, exc_info=True)
                if not self._wait_for_database(job):
                    refused = isinstance(error, RfpaError) and not isinstance(error, DatabaseError)
                    failures += _TRIES if refused else 1
                    job.error = without_paths(status_and_message(error)[1], self._folder / job.id)
                    time.sleep(0 if refused else _SECONDS_BETWEEN_TRIES)
        job.state = "failed" if failures >= _TRIES else "done"
        self._save(job)

    def _ingest(self, job: Job) -> None:
        folder, saved = self._folder / job.id, 0.0
        if job.options is None or not folder.is_dir():
            raise NotFoundError(_OPTIONS_UNKNOWN if folder.is_dir() else _FILES_GONE)

        def progress(report: Report) -> None:
            nonlocal saved
            if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                job.report = without_paths(report.stored(files=False), folder)
                self._save(job)
                saved = time.monotonic()

        job.state, job.error = "running", None
        self._save(job)
        names = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
        # A file sent by itself fails if it holds no plan. One in a folder is skipped.
        inputs = [folder] if any("/" in name for name in names) else [folder / name for name in names]
        report = self._catalog.acting_as(job.user, projects=job.projects).ingest(
            *inputs,
            **job.options.model_dump(exclude={"profile"}),
            profile=parse_profile(job.options.profile) if job.options.profile else None,
            uploaded=True,
            detail={"upload": job.id, "files": names[:_NAMES_LOGGED]},
            progress=progress,
        )
        job.state, job.report = "done", without_paths(report.stored(), folder)
        self._save(job)
        shutil.rmtree(folder, ignore_errors=True)

    def _wait_for_database(self, job: Job) -> bool:
        """Wait until the database answers. Returns whether it was away."""
        away = False
        while True:
            with suppress(DatabaseError):
                self._catalog.write_count()
                return away
            if not away:
                away, job.state, job.error = True, "waiting", _DATABASE_AWAY
                self._save(job)
            time.sleep(_SECONDS_BETWEEN_TRIES)

    def _delete_if_unused(self, job_id: str) -> None:
        """Delete a folder of files that nobody is sending, and that no job needs."""
        failed_since = (datetime.now(UTC) - timedelta(days=limits.FAILED_UPLOAD_DAYS)).isoformat()
        needed = f"id = :id AND ({_UNFINISHED} OR state = 'failed' AND json_extract(job, '$.at') > :since)"
        with suppress(Timeout, OSError):
            with self._lock(job_id, timeout=0):
                if not self._jobs(needed, id=job_id, since=failed_since):
                    shutil.rmtree(self._folder / job_id, ignore_errors=True)
            (self._folder / f"{job_id}.lock").unlink(missing_ok=True)

    def _take_over_old_jobs(self) -> None:
        """Fetch the files of the jobs that release 0.2.0 left unfinished, which lie in temporary folders."""
        for job_id, folder in self._db.execute(f"SELECT id, folder FROM uploads WHERE {_UNFINISHED}"):
            if Path(folder).name.startswith("rfpa-upload-"):
                with suppress(OSError):
                    shutil.move(Path(folder, "files"), self._folder / job_id)
                    shutil.rmtree(folder)
