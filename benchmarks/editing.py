"""Opening a floor of 20 flats, and editing it, over HTTP in a block of 200.

python -m benchmarks.editing [--storeys 10] [--per-floor 20] [--rounds 9]
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

import httpx

from benchmarks import catalogs
from benchmarks.service import serving
from benchmarks.timing import within
from rfpa_catalog import Catalog
from tests.support.block_of_flats import block_of_flats
from tests.support.files import write_plans

OPENING, EDIT = 1.0, 0.3  # seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--storeys", type=int, default=10)
    parser.add_argument("--per-floor", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    layout = block_of_flats(options.storeys * options.per_floor, per_floor=options.per_floor).layout()
    folder = catalogs.database("editing")
    catalogs.discard(folder)
    with tempfile.TemporaryDirectory() as scratch, Catalog.open(folder) as catalog:
        for name in ("other", "block"):
            catalog.ingest(
                write_plans(Path(scratch, name, "a.geojson"), {None: [*layout.spaces, *layout.gaps]})
            )
        assert catalog.projects()["block"] == options.storeys * options.per_floor
    with serving(folder) as service:
        _round(
            service.api, "other/a.geojson", 0, {}
        )  # the server loads its libraries, and Neo4j plans its queries
        times: dict[str, list[float]] = {}
        _open(service.api, "block/a.geojson", options.storeys // 2, times, "Open a floor for the first time")
        for number in range(options.rounds):
            _round(service.api, "block/a.geojson", number % options.storeys, times)
    for job, taken in times.items():
        within(job, statistics.median(taken), "the aim", OPENING if job.startswith("Open") else EDIT, 1)


def _open(api: httpx.Client, name: str, storey: int, times: dict[str, list[float]], job: str) -> Any:
    """The floor, timed together with the source's lines."""
    start = time.perf_counter()
    floor = api.get("floor", params={"id": name, "storey": storey}).raise_for_status().json()
    api.get("floor/lines", params={"id": floor["id"], "storey": storey}).raise_for_status()
    times.setdefault(job, []).append(time.perf_counter() - start)
    return floor


def _round(api: httpx.Client, name: str, storey: int, times: dict[str, list[float]]) -> None:
    """Time each kind of edit on one storey until its floor is back, and then the undo of each."""
    floor = _open(api, name, storey, times, "Open a floor")
    first, second, third = (
        [floor["spaces"][index] for index in each["spaces"]] for each in floor["dwellings"][:5:2]
    )
    neighbour = [floor["spaces"][index]["at"] for index in floor["dwellings"][1]["spaces"]]
    wall = next(
        each
        for each in floor["walls"]
        if each["kind"] == "wall"
        and len(each["spaces"]) == 2
        and set(each["spaces"]) <= {space["index"] for space in third}
    )
    bedroom = next(space["at"] for space in second if space["type"] == "bedroom")
    edits = {
        "Merge two flats": {"kind": "merge", "rooms": neighbour, "into": first[0]["at"]},
        "Split a flat": {"kind": "split", "rooms": neighbour},
        "Add a door": {"kind": "door", "rooms": [floor["spaces"][index]["at"] for index in wall["spaces"]]},
        "Set a type": {"kind": "type", "room": bedroom, "type": "study"},
        "Drop a room": {"kind": "drop", "rooms": [bedroom]},
    }
    changes = []
    for job, edit in edits.items():
        start = time.perf_counter()
        edited = api.post("edits", json={"id": floor["id"], "storey": storey, "edits": [edit]})
        changes.append(edited.raise_for_status().json()["change"])
        times.setdefault(job, []).append(time.perf_counter() - start)
    for change in reversed(changes):
        start = time.perf_counter()
        api.post("undo", json={"change": change}).raise_for_status()
        api.get("floor", params={"id": floor["id"], "storey": storey}).raise_for_status()
        times.setdefault("Undo, and show the floor", []).append(time.perf_counter() - start)


if __name__ == "__main__":
    main()
