"""Every benchmark but the million and the paper's, on a fresh seed: `python -m benchmarks`."""

import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from rfpa_catalog import server

RUNS = (
    *(
        "metrics",
        "reading",
        "measures",
        "pictures",
        "ifc",
        "dxf",
        "sheets",
        "linework",
        "tables --flats 45000",
    ),
    *("drawing", "evaluation", "copies"),
    *("ingest --plans 10000", "ingest --plans 80000", "find --plans 100000", "queries --plans 100000"),
    *("similar --plans 100000", "types", "fit", "http", "pages", "interfaces", "upkeep", "history"),
    *("matching", "editing", "floor_editor"),
)


def main() -> None:
    seed = os.environ.get("RFPA_BENCH_SEED") or str(random.randrange(2, 1_000_000))
    print(f"RFPA_BENCH_SEED={seed}")
    failed = []
    with tempfile.TemporaryDirectory(prefix="rfpa-benchmark-") as scratch:
        environment = {"RFPA_BENCH_FOLDER": scratch, **os.environ, "RFPA_BENCH_SEED": seed}
        try:
            for run in RUNS:
                print(f"\n## {run}\n", flush=True)
                line = [sys.executable, "-m", *f"benchmarks.{run}".split()]
                if subprocess.run(line, env=environment, check=False).returncode:
                    failed.append(run)
        finally:
            for folder in Path(scratch).iterdir():
                server.stop(folder)
    sys.exit(f"These failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
