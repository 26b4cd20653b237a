"""Reading files in other processes, so that all cores work and a crash or a hang costs one file."""

from __future__ import annotations

import atexit
import faulthandler
import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from functools import cache
from pathlib import Path
from queue import LifoQueue
from typing import Any, Generic, NamedTuple, Protocol, TextIO, TypeVar

from rfpa_catalog.errors import OtherFormatError, UnreadableError, UsageError, cause_of

Result = TypeVar("Result")
Tag = TypeVar("Tag")

SECONDS_A_FILE = 120.0
SECONDS_A_MEGABYTE = 5.0
IDLE_SECONDS = 20
CHUNK_FILES = 100
CHUNK_BYTES = 2**20


class Task(NamedTuple, Generic[Tag]):
    """A file to read with some argument. The tag stays behind, and comes back with the result."""

    file: str
    argument: Any
    tag: Tag


class Job(NamedTuple):
    """What a worker is told of one file."""

    file: str
    argument: Any
    seconds: float


class WorkerLostError(Exception):
    """The process that was reading has died."""


class Workers(Protocol):
    """Processes, here or on a cluster, that take a chunk of jobs each."""

    count: int

    def run(self, read: Callable[[Path, Any], Any], jobs: list[Job]) -> list[Any]:
        """Wait for `work(read, jobs)` on one of them. Raises `WorkerLostError`."""

    def close(self) -> None:
        """Give up whatever is still being read."""


def read_each(
    read: Callable[[Path, Any], Result],
    tasks: Iterable[Task[Tag]],
    *,
    scheduler: str | None = None,
    timeout: float | None = None,
) -> Iterator[tuple[Tag, Result | UnreadableError]]:
    """`read(file, argument)` for each task, in order, with a bounded amount of work in flight.

    Args:
        read: A module-level function. Whatever it raises comes back as that file's result.
        scheduler: The address of a Dask cluster to use in place of this machine's cores.
        timeout: The seconds that one file may take. The default grows with its size.
    """
    workers = _workers(scheduler)
    flying: deque[tuple[list[Tag], Future[list[Any]]]] = deque()
    with ThreadPoolExecutor(workers.count) as threads, closing(workers):
        try:
            for tags, jobs in _chunks(tasks, timeout):
                flying.append((tags, threads.submit(_run, workers, read, jobs)))
                while flying and (len(flying) > 8 * workers.count or flying[0][1].done()):
                    tags, future = flying.popleft()
                    yield from zip(tags, future.result(), strict=True)
            while flying:
                tags, future = flying.popleft()
                yield from zip(tags, future.result(), strict=True)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


def work(read: Callable[[Path, Any], Any], jobs: list[Job]) -> list[Any]:
    """Read files inside a worker. A watchdog thread ends the process even if native code never returns."""
    results = []
    deadline = 0.0
    for job in jobs:
        if time.monotonic() + job.seconds > deadline:  # setting it starts a thread: not for every small file
            deadline = time.monotonic() + job.seconds + 1
            faulthandler.dump_traceback_later(job.seconds + 1, exit=True, file=_nowhere())
        results.append(_result(read, job))
    faulthandler.cancel_dump_traceback_later()
    return results


class _LocalWorkers:
    """A process a core, each with an executor of its own, so that a death is laid to the right file."""

    def __init__(self) -> None:
        from loky import cpu_count

        self.count: int = cpu_count()
        self._busy: set[Any] = set()
        self._closed = False

    def run(self, read: Callable[[Path, Any], Any], jobs: list[Job]) -> list[Any]:
        from loky import BrokenProcessPool, ProcessPoolExecutor

        idle = _idle_executors(self.count)
        executor = idle.get() or ProcessPoolExecutor(
            1, timeout=IDLE_SECONDS, initializer=_prepare_worker, env={"OPENBLAS_NUM_THREADS": "1"}
        )
        self._busy.add(executor)
        healthy = None
        try:
            results: list[Any] = [] if self._closed else executor.submit(work, read, jobs).result()
            healthy = None if self._closed else executor
            return results
        except BrokenProcessPool as error:
            raise WorkerLostError from error
        finally:
            self._busy.discard(executor)
            idle.put(healthy)

    def close(self) -> None:
        self._closed = True
        for executor in list(self._busy):
            executor.shutdown(wait=False, kill_workers=True)


@cache
def _idle_executors(count: int) -> LifoQueue[Any]:
    """Kept from call to call, since a worker takes a second to start. None stands for one not yet made."""
    idle: LifoQueue[Any] = LifoQueue()
    for _ in range(count):
        idle.put(None)
    atexit.register(idle.queue.clear)  # while loky can still see them off
    return idle


def _workers(scheduler: str | None) -> Workers:
    if scheduler is None:
        return _LocalWorkers()
    try:
        from rfpa_catalog.reading.cluster import ClusterWorkers
    except ImportError as error:
        raise UsageError("A scheduler needs Dask. Install this package with its `dask` extra.") from error
    return ClusterWorkers(scheduler)


def _chunks(tasks: Iterable[Task[Tag]], timeout: float | None) -> Iterator[tuple[list[Tag], list[Job]]]:
    """Files one at a time at first, and then small ones many at a time."""
    tags: list[Tag] = []
    jobs: list[Job] = []
    total = 0
    for count, task in enumerate(tasks):
        try:
            size = os.stat(task.file).st_size  # noqa: PTH116, a Path costs more than the call
        except OSError:
            size = 0
        tags.append(task.tag)
        jobs.append(
            Job(task.file, task.argument, timeout or SECONDS_A_FILE + SECONDS_A_MEGABYTE * size / 1e6)
        )
        total += size
        if len(jobs) >= min(count // 8, CHUNK_FILES) or total >= CHUNK_BYTES:
            yield tags, jobs
            tags, jobs, total = [], [], 0
    if jobs:
        yield tags, jobs


def _run(workers: Workers, read: Callable[[Path, Any], Any], jobs: list[Job], tries: int = 2) -> list[Any]:
    started = time.monotonic()
    try:
        return workers.run(read, jobs)
    except WorkerLostError:
        if len(jobs) > 1:
            return [result for job in jobs for result in _run(workers, read, [job])]
        if time.monotonic() - started >= jobs[0].seconds:
            cause = f"reading it was stopped after {jobs[0].seconds:.0f} s; --timeout allows longer"
        elif tries > 1:  # the worker may have been killed through no fault of this file
            return _run(workers, read, jobs, tries - 1)
        else:
            cause = "it crashed its reader or used up the memory; it may be damaged, so export it again"
        return [UnreadableError(cause)]


def _result(read: Callable[[Path, Any], Any], job: Job) -> Any:
    try:
        return read(Path(job.file), job.argument)
    except OtherFormatError as error:
        return OtherFormatError(str(error))
    except Exception as error:
        return UnreadableError(cause_of(error))


def _prepare_worker() -> None:
    """Ctrl-C is the parent's to handle, and stdout is for its data alone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(_nowhere().fileno(), 1)
    faulthandler.enable(_nowhere())


@cache
def _nowhere() -> TextIO:
    return Path(os.devnull).open("w", encoding="utf-8")
