"""Matching a revision of a block of flats that was turned, mirrored and renumbered, at two sizes.

python -m benchmarks.matching [--flats 200]
"""

import argparse
import time
from dataclasses import replace

from benchmarks import synthetic
from benchmarks.timing import within
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.ingest.matching.dwellings import match_dwellings
from rfpa_catalog.ingest.matching.pairing import Known
from rfpa_catalog.ingest.matching.rooms import match_rooms
from rfpa_catalog.plan import Plan
from rfpa_catalog.text import counted

STOREYS, PITCH = 5, 25.0  # m from one flat to the next
LINEAR = 12  # times as long, for ten times the flats


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--flats", type=int, default=200)
    n = parser.parse_args().flats
    for types in (1, 8):
        few, some, many = (min(_cpu_seconds(size, types) for _ in range(2)) for size in (n // 10, n, 10 * n))
        within(f"Matching {n:,} flats of {counted(types, 'type')}", some, f"{n // 10:,} flats", few, LINEAR)
        within(f"Matching {10 * n:,} flats of {counted(types, 'type')}", many, f"{n:,} flats", some, LINEAR)


def _cpu_seconds(flats: int, types: int) -> float:
    """Every flat and room must be matched rightly."""
    kinds = list(synthetic.plans(types))
    sites = (divmod(index, STOREYS) for index in range(flats))
    old = [
        _moved(kinds[x % types], Motion(x=PITCH * x, storeys=storey), f"{storey}.{x}") for x, storey in sites
    ]
    new = [_moved(plan, Motion(31.0, True, 500.0, 80.0), f"flat {plan.dwelling}") for plan in old]
    start = time.process_time()
    pairs = match_dwellings([Known(plan) for plan in old], new).pairs
    for index, plan in enumerate(new):
        rooms = match_rooms(old[index].rooms, plan.rooms, pairs[index].motions)
        assert (pairs[index].old, sorted(rooms.items())) == (index, [(n, n) for n in range(len(plan.rooms))])
    return time.process_time() - start


def _moved(plan: Plan, motion: Motion, name: str) -> Plan:
    openings = []
    for each in plan.openings:
        start, end = (motion.moved(complex(*point)) for point in (each.start, each.end))
        ends = {"start": (start.real, start.imag), "end": (end.real, end.imag)}
        openings.append(each._replace(**ends, storey=each.storey + motion.storeys))
    return replace(plan, rooms=tuple(motion.rooms(plan.rooms)), openings=tuple(openings), dwelling=name)


if __name__ == "__main__":
    main()
