"""Every feature through Python, HTTP and the command line, beside the bare Cypher that it cannot beat."""

import argparse
import os
import tempfile
from pathlib import Path
from typing import get_args

from benchmarks import catalogs, synthetic
from benchmarks.command import rfpa, watching
from benchmarks.features import Feature, Features, Job
from benchmarks.service import serving
from benchmarks.timing import duration, seconds
from rfpa_catalog import Catalog, server

ENOUGH = 3.0  # seconds after which a job is not run again
MOST_RUNS = 8
AWKWARD_PLANS = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, nargs="*", default=[100, 10_000, 100_000])
    parser.add_argument("--styles", nargs="*", default=get_args(synthetic.Style)[1:])
    arguments = parser.parse_args()
    for n, style in [
        *((n, "flat") for n in arguments.plans),
        *((AWKWARD_PLANS, style) for style in arguments.styles),
    ]:
        print(
            f"\n{n:,} plans, {style}\n\n| Feature | Floor | Python | HTTP | Command |\n|---|---|---|---|---|"
        )
        folder = catalogs.filled(n, style=style)
        with (
            Catalog.open(folder) as catalog,
            serving(folder) as service,
            tempfile.TemporaryDirectory() as scratch,
        ):
            features = Features(catalog, service, Path(scratch))
            for feature in (*features.searching(), *features.reading(), *features.writing()):
                _row(feature, folder, service.pid)
        server.stop(folder)


def _row(feature: Feature, folder: Path, service: int) -> None:
    cells = [feature.name, duration(_best(feature, feature.floor))]
    for job, pid in (feature.python, os.getpid()), (feature.http, service):
        with watching(pid) as megabytes:
            taken = _best(feature, job)
        cells.append(f"{duration(taken)}, {max(megabytes):,.0f} MB")
    runs = []
    for _ in range(2):
        feature.before()
        runs.append(rfpa(*feature.arguments, catalog=folder))
    cells.append(f"{duration(min(runs).seconds)}, {min(runs).megabytes:,.0f} MB")
    print("| " + " | ".join(cells) + " |", flush=True)


def _best(feature: Feature, job: Job) -> float:
    """The shortest of at least two runs."""
    times: list[float] = []
    while len(times) < 2 or (sum(times) < ENOUGH and len(times) < MOST_RUNS):
        feature.before()
        times.append(seconds(job, 1))
    return min(times)


if __name__ == "__main__":
    main()
