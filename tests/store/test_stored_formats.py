"""Catalogs as earlier releases stored them must open whole. The files in `stored` are never rewritten.

When the format changes, `python -m tests.store.test_stored_formats FOLDER` writes the new one's, through a new
private database in FOLDER.
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest

from rfpa_catalog import Catalog, draw, examine, server
from rfpa_catalog.errors import RefusedError
from rfpa_catalog.store.backup import back_up
from rfpa_catalog.store.properties import CATEGORY_RULES, FORMAT
from rfpa_catalog.store.restore import restore
from tests.support import corridor_block
from tests.support.files import MYSTERY, ONE_BED, STUDY, turned, write_plans
from tests.support.plans import AWKWARD, TWO_BED, door, two_bed
from tests.support.revised_block import CORNER_FLAT
from tests.support.revisions import TENDER, last_change

STORED = Path(__file__).parents[1] / "stored"
FLATS = {
    "A": (*TWO_BED, door(0, 1, 0, 3, kind="window")),
    "B": ONE_BED + MYSTERY,
    "C": turned(ONE_BED + MYSTERY, 30),
}


def fill(catalog, folder):
    """A little of all that a catalog can hold."""
    file = folder / "flats.geojson"
    first = {**FLATS, "B": FLATS["B"] + STUDY, "D": ONE_BED}
    catalog.ingest(write_plans(file, first, north_source="unknown"), project="Mill Lane", uploaded=True)
    catalog.set("Mill Lane/flats.geojson#D", fields={"client": "Ng"})
    catalog.query_rows("MATCH (r:Study) SET r.finish = 'oak', r:Quiet", write=True)
    catalog.ingest(write_plans(file, FLATS, north_source="unknown"), project="Mill Lane", uploaded=True)
    catalog.set("Mill Lane/flats.geojson#A", north=90, fields={"year": 2020})
    catalog.set("Mill Lane/flats.geojson#B", rooms={"Qzx 7": "bedroom"})
    catalog.set("Mill Lane/flats.geojson#C", reviewed=True)
    plans = {name: make() for name, make in AWKWARD.items()} | {"nominal": replace(two_bed(), scaled=False)}
    catalog.add((replace(plan, plan_id=name) for name, plan in plans.items()), project="Studies")
    catalog.remove("Studies/mirrored")
    block = folder / "block.geojson"
    for flats in ({"1": ONE_BED + STUDY}, {"101": TENDER}):
        catalog.ingest(write_plans(block, flats), project="Tender", uploaded=True)
    catalog.set("Tender/block.geojson#1", north=10, fields={"stage": "built"})
    catalog.undo(last_change(catalog))
    for parts in (corridor_block.block(2, 2), corridor_block.block(2, 3)):
        catalog.ingest(
            corridor_block.write_block(folder / "tower.geojson", parts), project="Tower", uploaded=True
        )
    catalog.edit(corridor_block.plan_with(catalog, "Kitchen 10"), drop="Kitchen 10")
    catalog.query_rows("MATCH (s:SharedSpace {type: 'stair'}) SET s.fire_rating = 60", write=True)
    catalog.ingest(corridor_block.write_sketch(folder / "sketch.dxf"), project="Tower", uploaded=True)


def contents(catalog):
    """What users can see of every plan and category."""
    ids = catalog.find().ids
    labels = catalog.query_rows("MATCH (p:RfpaPlan) RETURN p.plan_id AS id, labels(p) AS labels")
    return {
        "plans": [catalog.show(plan_id) for plan_id in ids],
        "labels": {row["id"]: sorted(row["labels"]) for row in labels},
        "openings": {plan.plan_id: json.loads(json.dumps(plan.openings)) for plan in catalog.plans(ids)},
        "categories": [[row["category"], row["signature"], row["plans"]] for row in catalog.categorize()],
    }


def past(catalog):
    """What users can see of the log, the revisions, the retired plans and the originals, less the wording."""
    of_change = ("change", "at", "by", "action", "detail", "plan_ids", "files", "undoes", "undone_by")
    retired = [row["retired_id"] for row in catalog.retired()]
    return {
        "log": [[row[key] for key in of_change] for row in catalog.log()],
        "revisions": {
            plan: [[row["change"], row["plan_id"]] for row in catalog.history(plan)]
            for plan in (*catalog.find().ids, *retired)
        },
        "originals": {
            file: [
                len(b"".join(catalog.read_original(row["original_id"]).content))
                for row in catalog.originals(file)
            ]
            for file in catalog.files()
        },
    }


def holding(found, expected):
    """What was found, less the keys and labels that later releases have added to a plan or a room."""

    def only(now, then):
        return {key: now.get(key) for key in then}

    plans = [
        {
            **only(plan, then),
            "rooms": [only(*pair) for pair in zip(plan["rooms"], then["rooms"], strict=True)],
        }
        for plan, then in zip(found["plans"], expected["plans"], strict=True)
    ]
    labels = {
        key: [each for each in own if "Facing" not in each or each in expected["labels"][key]]
        for key, own in found["labels"].items()
    }
    return {**found, "plans": plans, "labels": labels}


@pytest.mark.parametrize("format", range(1, FORMAT + 1))
def test_a_stored_catalog_opens_whole(catalog, database, tmp_path, format):
    status = server.status(database)
    with Catalog.open(status.uri, auth=("neo4j", status.password)) as opened:
        restore(STORED / f"format-{format}.rfpa", opened.store.connection)
        expected = json.loads((STORED / f"format-{format}.json").read_text(encoding="utf-8"))
        assert holding(contents(opened), expected) == expected
        opened.categorize(refresh=True)
        for plan in expected["plans"]:
            plan["category_rules"] = CATEGORY_RULES
        assert holding(contents(opened), expected) == expected
    assert [finding for finding in examine(database) if finding.status == "fault"] == []
    assert all("<svg" in draw(plan) for plan in catalog.plans(catalog.find().ids))
    assert catalog.query_rows("MATCH (:Plan)-[:HAD_ROOM]->(r:Quiet) RETURN r.finish AS finish") == [
        {"finish": "oak"}
    ]
    assert [(row["plan_id"], row["rfp_iou"]) for row in catalog.similar(two_bed(), k=1)] == [
        ("Studies/nominal", 1)
    ]
    with pytest.raises(RefusedError, match="client"):
        catalog.remove("Mill Lane/flats.geojson#D")

    revised = write_plans(tmp_path / "flats.geojson", {**FLATS, "E": CORNER_FLAT}, north_source="unknown")
    report = catalog.ingest(revised, project="Mill Lane", uploaded=True)
    assert (report.added, report.replaced, report.failed) == (1, 3, [])
    assert [row["bedrooms"] for row in catalog.find(project="Mill Lane")] == [2, 2, 1, 1]
    assert catalog.find("east balcony", where={"year": 2020}).ids == ["Mill Lane/flats.geojson#A"]


@pytest.mark.parametrize("format", range(2, FORMAT + 1))
def test_a_stored_history_opens_whole_and_can_be_undone(catalog, database, format):
    status = server.status(database)
    with Catalog.open(status.uri, auth=("neo4j", status.password)) as opened:
        restore(STORED / f"format-{format}.rfpa", opened.store.connection)
    assert past(catalog) == json.loads((STORED / f"format-{format}-past.json").read_text(encoding="utf-8"))
    assert catalog.show(catalog.bring_back("Mill Lane/flats.geojson#D"))["fields"] == {"client": "Ng"}
    catalog.set("Mill Lane/flats.geojson#A", north="file")
    catalog.set("Mill Lane/flats.geojson#B", rooms={"Qzx 7": None})
    assert catalog.plan("Mill Lane/flats.geojson#A").north_source == "unknown"
    assert catalog.show("Mill Lane/flats.geojson#B")["bedrooms"] is None
    _, revision, *_ = catalog.history("Tender/block.geojson#1")
    assert "Study removed (7.0 m²)" in revision["differences"]
    catalog.undo(revision["change"])
    assert [(row["plan_id"], row["area"]) for row in catalog.find(project="Tender")] == [
        ("Tender/block.geojson#1", 59.5)
    ]


def assert_buildings_are_whole(catalog):
    floor = catalog.floor("Tower/tower.geojson", 1)
    assert [space["name"] for space in floor["spaces"] if space["state"] == "dropped"] == ["Kitchen 10"]
    assert [text for text, *_ in catalog.floor_lines("Tower/sketch.dxf", 0)["texts"]] == ["Kitchen"]
    edit, revision, _ = (row["change"] for row in catalog.log(project="Tower")[1:])
    catalog.undo(edit)
    catalog.undo(revision)
    assert catalog.query_rows(
        "MATCH (:Plan)-[:ON_FLOOR]->()-[:HAS_SPACE]->(s {fire_rating: 60}) RETURN count(*) AS plans"
    ) == [{"plans": 4}]


def test_buildings_are_filled_in(catalog, tmp_path):
    fill(catalog, tmp_path)
    assert_buildings_are_whole(catalog)


@pytest.mark.parametrize("format", range(3, FORMAT + 1))
def test_stored_buildings_open_whole_and_can_be_undone(catalog, database, format):
    status = server.status(database)
    with Catalog.open(status.uri, auth=("neo4j", status.password)) as opened:
        restore(STORED / f"format-{format}.rfpa", opened.store.connection)
    assert_buildings_are_whole(catalog)


if __name__ == "__main__":
    with Catalog.open(sys.argv[1]) as new, tempfile.TemporaryDirectory() as scratch:
        fill(new, Path(scratch))
        back_up(STORED / f"format-{FORMAT}.rfpa", new.store.connection)
        for name, seen in ((f"format-{FORMAT}", contents(new)), (f"format-{FORMAT}-past", past(new))):
            (STORED / f"{name}.json").write_text(json.dumps(seen) + "\n", encoding="utf-8")
    server.stop(sys.argv[1])
