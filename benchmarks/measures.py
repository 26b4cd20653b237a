"""What subtypes, sizes and facing add to reading a plan and making its record, in CPU time."""

import argparse
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from benchmarks import synthetic
from benchmarks.timing import within
from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.plan import Plan
from rfpa_catalog.reading.loaders import layouts
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.store.record import record_of


def main() -> None:
    """Time reading, and then the measures alone on the same plans."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=500)
    parser.add_argument("files", type=Path, nargs="*", help="files to read in place of synthetic RPLAN ones")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        paths = options.files or synthetic.write_pngs(Path(scratch), options.plans)
        plans = _read(paths)
        times = [(_cpu(lambda: _read(paths)), _cpu(lambda: _measure(plans))) for _ in range(5)]
    whole, measures = (min(each) / len(plans) for each in zip(*times, strict=True))
    within("A file to a record, with its measures", whole, "without them", whole - measures, 1.05)


def _read(paths: list[Path]) -> list[Plan]:
    plans = [
        plan for path in paths for layout in layouts(path, Profile())[1] for plan in assemble(layout).plans
    ]
    for plan in plans:
        record_of(plan)
    return plans


def _measure(plans: list[Plan]) -> list[object]:
    return [(replace(plan).sizes, [plan.facing_point(room) for room in plan.rooms]) for plan in plans]


def _cpu(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


if __name__ == "__main__":
    main()
