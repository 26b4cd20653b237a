"""The commands that look after a private database, beside reading or writing all of its plans."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import catalogs
from benchmarks.command import rfpa
from benchmarks.timing import duration, seconds
from rfpa_catalog import Catalog, server
from rfpa_catalog.store.store import BATCH, batches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=10_000)
    n = parser.parse_args().plans
    folder, restored = catalogs.filled(n), catalogs.database("restored")
    with Catalog.open(folder) as catalog:
        parts = list(batches(catalog.store.plan_ids(), BATCH))
        floor = seconds(lambda: [len(catalog.store.read("store/plans", ids=ids)) for ids in parts], 2)
    print(f"| Reading all {n:,} plans in bare Cypher | {duration(floor)} | |")
    with tempfile.TemporaryDirectory() as scratch:
        backup = Path(scratch, "backup.rfpa")
        _row(folder, "doctor")
        _row(folder, "db", "backup", backup)
        _row(folder, "db", "stop")
        _row(restored, "db", "restore", backup)
        catalogs.discard(restored)
        _row(folder, "db", "start")
        server.stop(folder)


def _row(folder: Path, *arguments: object) -> None:
    run = rfpa(*arguments, catalog=folder)
    name = " ".join(each for each in arguments if isinstance(each, str))
    print(f"| `rfpa {name}` | {duration(run.seconds)} | {run.megabytes:,.0f} MB |", flush=True)


if __name__ == "__main__":
    main()
