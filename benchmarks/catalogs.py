"""Catalogs and files to measure on. With RFPA_BENCH_FOLDER set they are made once and kept there."""

import atexit
import os
import shutil
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks import synthetic
from rfpa_catalog import Catalog, server

PROJECT_SIZE = 10_000
SEED = int(os.environ.get("RFPA_BENCH_SEED", "1"))


def filled(n: int, *, seed: int = SEED, style: synthetic.Style = "flat") -> Path:
    """The folder of a private database with `n` plans as varied as RPLAN's, in projects of 10,000."""
    folder = database(f"{'catalog' if style == 'flat' else style}-{n}-{seed}")
    with Catalog.open(folder) as catalog:
        sizes = catalog.projects()
        for number, start in enumerate(range(0, n, PROJECT_SIZE)):
            size, project = min(PROJECT_SIZE, n - start), f"scheme-{number}"
            if sizes.get(project) != size:
                plans = synthetic.plans(size, 1000 * seed + number, style=style)
                catalog.add(
                    (replace(plan, plan_id=f"{i:05}") for i, plan in enumerate(plans)), project=project
                )
    return folder


def pngs(n: int, *, seed: int = SEED) -> Path:
    """A folder of `n` plans in RPLAN's format."""
    folder = _home() / f"pngs-{n}-{seed}"
    if not folder.is_dir() or sum(1 for _ in folder.iterdir()) != n:
        folder.mkdir(exist_ok=True)
        synthetic.write_pngs(folder, n, seed)
        if hasattr(os, "sync"):
            os.sync()  # or the database's commits would wait for them to be written
    return folder


def database(name: str) -> Path:
    """The folder for a private database, which is stopped at exit unless it is to be kept."""
    folder = _home() / name
    if not os.environ.get("RFPA_BENCH_FOLDER"):
        atexit.register(server.stop, folder)
    return folder


def discard(folder: Path) -> None:
    """Stop a private database and delete it."""
    server.stop(folder)
    shutil.rmtree(folder, ignore_errors=True)


@cache
def _home() -> Path:
    if kept := os.environ.get("RFPA_BENCH_FOLDER"):
        Path(kept).mkdir(parents=True, exist_ok=True)
        return Path(kept)
    folder = tempfile.mkdtemp(prefix="rfpa-benchmark-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
