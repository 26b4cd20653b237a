"""`similar` against a scan of every plan with the batch kernels, against `find`, and as the catalog grows.

The scan is timed twice: with all shapes and graphs already in memory, and with reading them from the
database. Both are timed on one thread and a sample, and scaled, as each plan takes the same time.
"""

import argparse
import statistics
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from benchmarks import catalogs, synthetic
from benchmarks.command import rfpa
from benchmarks.timing import by_turns, duration, faster, seconds, within
from rfpa_catalog import Catalog, Plan
from rfpa_catalog.metrics.ged import Graphs
from rfpa_catalog.metrics.iou import Shapes

QUERIES = 20
SCANNED = 5000


def main() -> None:
    """Print a row for each target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=10_000, help="The target is for 100000.")
    size = parser.parse_args().plans
    folder = catalogs.filled(size)
    with Catalog.open(folder) as catalog, Catalog.open(catalogs.filled(size // 10)) as tenth:
        ids = catalog.select(project="scheme-0")[:SCANNED]
        scale = size / len(ids)
        reading = scale * seconds(lambda: _kernels(catalog.plans(ids)), repeat=1)
        graphs, shapes = _kernels(catalog.plans(ids))
        cases: dict[str, tuple[Sequence[str | Plan], bool]] = {
            "a typical plan": (ids[:QUERIES], False),
            "a rare program": (_rare(), False),
            "any orientation": (ids[:QUERIES], True),
        }
        for case, (plans, turning) in cases.items():
            times = [_warm(catalog, plan, turning) for plan in plans]
            ours, job = statistics.mean(times), f"similar -k 10 in {size:,} plans, {case}"
            scan = scale * seconds(partial(_scan, graphs, shapes, turning))
            faster(f"{job} (slowest {duration(max(times))})", ours, "a scan in memory", scan, 100)
            faster(job, ours, "a scan from the database", reading + scan, 100)
            smaller = statistics.mean(_warm(tenth, plan, turning) for plan in plans)
            within(job, ours, "a tenth of the plans", smaller, 3)
        find = partial(rfpa, "find", "two-bed plans with south balcony", catalog=folder)
        for options in ([], ["--any-orientation"]):
            ours, floor = by_turns(partial(rfpa, "similar", ids[0], *options, catalog=folder), find, rounds=5)
            within(" ".join(["rfpa similar", *options]), ours, "rfpa find", floor, 3)


def _rare() -> list[Plan]:
    """Flats with a balcony made a stair, so that no stored plan has their program."""
    flats = [plan for plan in synthetic.plans(2 * QUERIES, 99) if plan.rooms[-1].type == "balcony"]
    return [
        replace(plan, rooms=(*plan.rooms[:-1], plan.rooms[-1]._replace(type="stair")))
        for plan in flats[:QUERIES]
    ]


def _warm(catalog: Catalog, plan: str | Plan, any_orientation: bool) -> float:
    return seconds(lambda: catalog.similar(plan, any_orientation=any_orientation), repeat=5)


def _kernels(plans: list[Plan]) -> tuple[Graphs, Shapes]:
    return Graphs.from_plans(plans), Shapes(plans)


def _scan(graphs: Graphs, shapes: Shapes, any_orientation: bool) -> None:
    everyone = np.arange(len(graphs))
    distances = graphs.rfp_ged(0, everyone, threads=1).upper
    np.lexsort([-shapes.rfp_iou(0, everyone, any_orientation=any_orientation, threads=1), distances])


if __name__ == "__main__":
    main()
