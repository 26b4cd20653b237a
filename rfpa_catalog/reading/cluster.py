"""Workers on a Dask cluster. They share no disk with the client, so each file travels with its job."""

from __future__ import annotations

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker

from rfpa_catalog.errors import UnreadableError, UsageError, cause_of
from rfpa_catalog.reading.loaders import companions
from rfpa_catalog.reading.pool import Job, WorkerLostError, work

CONNECT_SECONDS = 10


class ClusterWorkers:
    """The workers of a scheduler. Dask itself hands a dead worker's chunk to another."""

    def __init__(self, scheduler: str) -> None:
        try:
            self._client: Any = Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
            self._client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"No Dask scheduler with a worker answers at {scheduler} ({error}). Start `dask scheduler` "
                "and `dask worker ADDRESS --nthreads 1`, or leave out --scheduler."
            ) from error
        self.count = 2 * len(self._client.nthreads())  # one chunk travels while another is read

    def run(self, read: Callable[[Path, Any], Any], jobs: list[Job]) -> list[Any]:
        """Wait for the results of a chunk."""
        parcels = [_parcel(Path(job.file)) for job in jobs]
        sent = [(job, files) for job, files in zip(jobs, parcels, strict=True) if isinstance(files, dict)]
        try:
            results = iter(self._client.submit(_unpack_and_work, read, _Chunk(sent), pure=False).result())
        except KilledWorker as error:
            raise WorkerLostError from error
        return [next(results) if isinstance(files, dict) else files for files in parcels]

    def close(self) -> None:
        """Leave the cluster, which drops what it was still doing for us."""
        self._client.close()


class _Chunk:
    """Jobs with their files, wrapped so that Dask does not search them for tasks of its own."""

    def __init__(self, jobs: list[tuple[Job, dict[str, bytes]]]) -> None:
        self.jobs = jobs


def _parcel(path: Path) -> dict[str, bytes] | UnreadableError:
    """A file, first, and its companions, by name."""
    try:
        return {file.name: file.read_bytes() for file in (path, *companions(path))}
    except OSError as error:
        return UnreadableError(cause_of(error))


def _unpack_and_work(read: Callable[[Path, Any], Any], chunk: _Chunk) -> list[Any]:
    with tempfile.TemporaryDirectory(prefix="rfpa-") as scratch:
        jobs = []
        for job, files in chunk.jobs:
            folder = Path(tempfile.mkdtemp(dir=scratch))
            for name, content in files.items():
                (folder / name).write_bytes(content)
            jobs.append(job._replace(file=str(folder / next(iter(files)))))
        return work(read, jobs)
