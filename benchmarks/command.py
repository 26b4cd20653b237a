"""Timing a whole command, with the peak memory of its Python processes."""

import os
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

RFPA = Path(sys.executable).with_name("rfpa")


class Run(NamedTuple):
    seconds: float
    megabytes: float
    stdout: str


def rfpa(*arguments: object, catalog: Path | None = None, repeat: int = 1) -> Run:
    """The fastest of some runs of `rfpa`."""
    return command(RFPA, *arguments, repeat=repeat, RFPA_CATALOG=str(catalog or ""))


def command(*arguments: object, repeat: int = 1, **environment: str) -> Run:
    """The fastest of some runs of a program, which must succeed."""
    return min(_run(list(map(str, arguments)), {**os.environ, **environment}) for _ in range(repeat))


def _run(arguments: list[str], environment: dict[str, str]) -> Run:
    start = time.perf_counter()
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    process = psutil.Popen(arguments, env=environment, encoding="utf-8", **pipes)
    done, peaks = threading.Event(), [0]

    def watch() -> None:
        while not done.wait(0.15 if len(peaks) < 10 else 0.5):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peaks.append(sum(each.memory_info().rss for each in family if each.name() != "java"))

    threading.Thread(target=watch, daemon=True).start()
    stdout, stderr = process.communicate()
    elapsed = time.perf_counter() - start
    done.set()
    assert process.returncode == 0, stderr
    return Run(elapsed, max(peaks) / 1e6, stdout)
