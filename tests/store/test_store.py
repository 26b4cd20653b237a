"""The stored graph, its categories, and corrections."""

from dataclasses import replace

import pytest
import shapely

from benchmarks import synthetic
from rfpa_catalog import categorize, server
from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.store import properties
from tests.support.files import MYSTERY, ONE_BED, STUDY, shifted, turned, write_plans
from tests.support.plans import AWKWARD, TWO_BED, build, mirrored, room, two_bed

A = "p/a.geojson#A"


def named(plan, name):
    return replace(plan, plan_id=name)


def labels(cypher, plan_id):
    (row,) = cypher("MATCH (p:Plan {plan_id: $id}) RETURN labels(p) AS labels", id=plan_id)
    return set(row["labels"]) - {"Plan", "RfpaPlan"}


def test_the_graph_of_a_two_bed(catalog, cypher):
    catalog.add([named(two_bed(), "a")], project="p")
    assert labels(cypher, "p/a") == {
        "TwoBed",
        "SouthBalcony",
        "SouthFacingBalcony",
        "Program_1_2_1_1_1",
        "Graph_1",
        "Location_1",
    }
    assert cypher("""
        MATCH (p:Plan {bedrooms: 2})-[:HAS_ROOM]->(b:Room:Balcony {quadrant: 'S'})-[d:DOOR]-(:Living)
        RETURN p.area AS area, p.category AS category, b.facing[0] AS facing, [b.width, b.depth] AS size, d.kind AS kind, d.width AS width
    """) == [
        {
            "area": 69.75,
            "category": "1-2-1-1-1/1/1",
            "facing": "S",
            "size": [1.5, 4],
            "kind": "door",
            "width": 2,
        }
    ]
    assert cypher("MATCH (:Bedroom)-[w:WALL]->(:Bedroom) RETURN w.length AS length") == [{"length": 3}]
    assert cypher(
        "MATCH (:Plan)-[:IN_CATEGORY|WITHIN*]->(c:PlanCategory) RETURN c.level AS level, c.category AS path ORDER BY path"
    ) == [
        {"level": "program", "path": "1-2-1-1-1"},
        {"level": "graph", "path": "1-2-1-1-1/1"},
        {"level": "location", "path": "1-2-1-1-1/1/1"},
    ]
    indexed = cypher(
        "SHOW INDEXES YIELD labelsOrTypes AS on, properties WHERE on = ['Plan'] RETURN properties[0] AS key"
    )
    signatures = {"graph_signature", "door_signature", "location_signature"}
    assert {row["key"] for row in indexed} >= {"plan_id", "program", "quadrant_code", *signatures}


def test_stored_plans_are_whole_and_have_only_declared_properties(catalog, cypher):
    plans = [make() for make in AWKWARD.values()] + [replace(two_bed(), scaled=False, doubts=("why",))]
    plans += [
        plan
        for style in ("flat", "oblique", "curved", "house", "coliving")
        for plan in synthetic.plans(3, 2, style=style)
    ]
    catalog.add((named(plan, f"{number:02}") for number, plan in enumerate(plans)), project="p")
    for given, back in zip(plans, catalog.plans(catalog.find().ids), strict=True):
        assert categorize(back) == categorize(given)
        assert [link[:3] for link in back.links] == sorted(link[:3] for link in given.links)
        assert replace(back, rooms=(), links=(), openings=(), plan_id="") == replace(
            given, rooms=(), links=(), openings=(), plan_id=""
        )
        for ours, theirs in zip(back.openings, given.openings, strict=True):
            assert (ours.kind, ours.rooms, ours.storey) == (theirs.kind, theirs.rooms, theirs.storey)
            assert (*ours.start, *ours.end) == pytest.approx((*theirs.start, *theirs.end), abs=1e-6)
        for ours, theirs in zip(back.rooms, given.rooms, strict=True):
            assert shapely.equals_exact(ours.polygon, theirs.polygon, 1e-8)
            assert (ours.name, ours.type, ours.storey, back.facing(ours)) == (
                theirs.name,
                theirs.type,
                theirs.storey,
                given.facing(theirs),
            )
    for label, ours in (
        ("Plan", properties.PLAN),
        ("Room", properties.ROOM),
        ("PlanCategory", properties.CATEGORY),
    ):
        assert {
            row["key"] for row in cypher(f"MATCH (n:{label}) UNWIND keys(n) AS key RETURN DISTINCT key")
        } <= ours
    assert catalog.remove(project="p") == len(plans)


def test_a_plan_claims_only_what_it_knows(catalog, cypher):
    plans = {
        "lost": build(*TWO_BED, north_source="unknown"),
        "doubtful": build(*ONE_BED, *MYSTERY),
        "nominal": build(*TWO_BED, scaled=False),
        "doorless": AWKWARD["doorless"](),
        "studio": AWKWARD["one_room"](),
    }
    catalog.add((named(plan, name) for name, plan in plans.items()), project="p")
    lost, doubtful, nominal, doorless, _ = (catalog.show(f"p/{name}") for name in plans)
    assert "NorthUnknown" in labels(cypher, "p/lost") - {"SouthBalcony"} == labels(cypher, "p/lost")
    assert (lost["north"], lost["category"]) == (None, nominal["category"])
    assert [room["facing"] for room in lost["rooms"]] == [None] * 6
    assert {"NeedsReview", "OneBed", "TwoBed"} & labels(cypher, "p/doubtful") == {"NeedsReview"}
    assert doubtful["bedrooms"] is None
    assert "Qzx 7" in doubtful["review"][0]
    assert {nominal["area"], *(room["area"] for room in nominal["rooms"])} == {None}
    assert (doorless["doors_known"], "door_signature" in doorless) == (False, False)
    assert "Studio" in labels(cypher, "p/studio")


def test_numbers_are_never_changed_or_reused(catalog, cypher):
    catalog.add([named(two_bed(), "first")], project="p")
    catalog.remove("p/first")
    assert cypher("MATCH (c:PlanCategory) RETURN c") == []
    catalog.add([named(mirrored(), "second"), named(two_bed(), "first again")], project="p")
    assert [row["category"] for row in catalog.find()] == ["1-2-1-1-1/1/1", "1-2-1-1-1/1/2"]
    assert cypher("MATCH (c:PlanCategory) RETURN count(c) AS n") == [{"n": 4}]
    assert [(row["category"], row["plans"]) for row in catalog.categorize()] == [
        ("1-2-1-1-1", 2),
        ("1-2-1-1-1/1", 2),
        ("1-2-1-1-1/1/1", 1),
        ("1-2-1-1-1/1/2", 1),
    ]


def test_refresh_recomputes_from_the_stored_rooms(catalog, cypher):
    catalog.add([named(two_bed(), "a")], project="p")
    before = catalog.show("p/a")
    cypher("MATCH (p:Plan) SET p.bedrooms = 7, p.graph_signature = 'x', p:ThreeBed REMOVE p:SouthBalcony")
    catalog.categorize(refresh=True)
    assert catalog.show("p/a") == before
    assert {"ThreeBed", "SouthBalcony"} & labels(cypher, "p/a") == {"SouthBalcony"}
    cypher("MATCH (r:Kitchen) SET r.type = 'study'")
    assert catalog.categorize(refresh=True)[0]["category"] == "1-2-1-0-1-study1"
    assert "Program_1_2_1_0_1_study1" in labels(cypher, "p/a")


def test_corrections_settle_doubts_and_survive_revisions(catalog, tmp_path):
    file = write_plans(
        tmp_path / "p" / "a.geojson", {"A": ONE_BED + MYSTERY, "B": TWO_BED}, north_source="unknown"
    )
    catalog.ingest(file)
    found = catalog.find("2 bed, south balcony")
    assert (found, found.left_out) == ([], {"north": 1})  # the plan with no balcony surely misses
    catalog.set(A, rooms={"qzx  7": "Bedroom"})
    catalog.set(project="p", north=-270)
    for _ in range(2):
        assert len(catalog.find("2 bed")) == 2
        assert (
            catalog.find("east-facing balcony").ids == catalog.find("east balcony").ids == ["p/a.geojson#B"]
        )
        assert (catalog.plan(A).north, catalog.plan(A).north_source) == (90, "user")
        revised = {"A": shifted(STUDY + MYSTERY + ONE_BED, 0.3), "B": TWO_BED}
        catalog.ingest(write_plans(file, revised, north_source="unknown"))
        catalog.categorize(refresh=True)


def test_reviewed_holds_until_there_is_a_new_reason(catalog, tmp_path):
    file = write_plans(tmp_path / "p" / "a.geojson", {"A": ONE_BED + MYSTERY})
    catalog.ingest(file)
    catalog.set(A, reviewed=True)
    catalog.ingest(write_plans(file, {"A": turned(ONE_BED + MYSTERY + STUDY, 1)}))
    assert catalog.find("1 bed").ids == [A]
    catalog.ingest(write_plans(file, {"A": (*ONE_BED, *MYSTERY, room("Wvk", 0, -4, 4, 0))}))
    assert ["Wvk" in reason for reason in catalog.show(A)["review"]] == [True]


def test_a_corrected_room_that_is_plainly_renamed_needs_review(catalog, tmp_path):
    file = write_plans(tmp_path / "p" / "a.geojson", {"A": ONE_BED + MYSTERY})
    catalog.ingest(file)
    catalog.set(A, rooms={f"{A}:5": "bedroom"})
    catalog.ingest(write_plans(file, {"A": (*ONE_BED, MYSTERY[0]._replace(name="Dining"), MYSTERY[1])}))
    assert catalog.show(A)["review"] == ["'Qzx 7' was corrected to bedroom, and is now named 'Dining'"]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"fields": {"bedrooms": 3}}, RefusedError, "--room"),
        ({"fields": {"Graph_Signature": "x"}}, RefusedError, "computed"),
        ({"fields": {"rfpa_later": 1}}, RefusedError, "computed"),
        ({"fields": {"notes": {"a": 1}}}, UsageError, "must be text"),
        ({"rooms": {"kitchen": "bedrom"}, "fields": {"a": 1}}, UsageError, "Did you mean 'bedroom'"),
        ({"rooms": {"kitchn": "study"}, "north": 5}, NotFoundError, "Did you mean 'kitchen'"),
        ({"north": float("nan")}, UsageError, "degrees"),
        ({}, UsageError, "Nothing to set"),
    ],
)
def test_a_refused_set_changes_nothing(catalog, arguments, error, message):
    catalog.add([named(two_bed(), "a")], project="p")
    before = catalog.show("p/a")
    with pytest.raises(error, match=message):
        catalog.set("p/a", **arguments)
    assert catalog.show("p/a") == before


def test_fields_are_set_and_cleared_whatever_they_hold(catalog):
    text = "x'}) DETACH DELETE p // \\u0027 ` \" $a <b>"
    catalog.add([named(two_bed(), text)], project=text)
    catalog.set(project=text, fields={text: text, "year": 2020})
    assert catalog.find(where={text: text}, project=text).ids == [f"{text}/{text}"]
    assert len(catalog.query_rows(catalog.cypher(where={text: text}, project=text))) == 1
    catalog.set(project=text, fields={text: None})
    assert catalog.show(f"{text}/{text}")["fields"] == {"year": 2020}


def test_an_unknown_id_gets_the_nearest(catalog):
    catalog.add([named(two_bed(), "block-a.ifc")], project="Mill Lane")
    for typed in ("Mill Lane/blok-a.ifc", "block-a.ifc", "Mil Lane/block-a.ifc"):
        with pytest.raises(NotFoundError, match=r"Did you mean 'Mill Lane/block-a\.ifc'"):
            catalog.plan(typed)
    with pytest.raises(UsageError, match="Say which plans"):
        catalog.remove()


def test_rows_with_shapes_are_geodataframes(catalog):
    catalog.add([named(two_bed(), "a"), named(mirrored(), "b"), named(build(*ONE_BED), "c")], project="p")
    assert catalog.rooms(["p/a", "p/b"]).geometry.area.sum() == 2 * 75.75
    assert catalog.query("MATCH (r:Balcony) RETURN r.polygon AS shape").geometry.area.tolist() == [6, 6]
    scores = catalog.query("MATCH (p:Plan) RETURN p.plan_id ORDER BY p.plan_id", iou_to="p/a")["rfp_iou"]
    assert scores[0] == scores[1] == 1 > scores[2]


def test_py2neo_reads_the_catalog_and_writes_a_plan(catalog, cypher, database):
    py2neo = pytest.importorskip("py2neo")
    catalog.add([named(two_bed(), "a")], project="p")
    status = server.status(database)
    graph = py2neo.Graph(status.uri, auth=("neo4j", status.password))
    assert graph.run("MATCH (p:Plan:TwoBed:SouthBalcony) RETURN p.plan_id").evaluate() == "p/a"
    graph.create(catalog.plan("p/a").to_py2neo())
    graph.service.connector.close()
    copies = cypher("MATCH (p:Plan:TwoBed) RETURN COUNT { (p)-[:HAS_ROOM]->(:Room)-[:DOOR]->() } AS doors")
    assert copies == [{"doors": 5}] * 2
    assert len(catalog.find()) == 1


def test_a_field_alone_is_signed_and_changes_nothing_else(catalog):
    catalog.add([named(two_bed(), "a"), named(two_bed(), "b")], project="p")
    before = catalog.show("p/a")
    catalog.acting_as("editor").set("p/a", fields={"status": "built"})
    after = catalog.show("p/a")
    assert {key for key in after if after[key] != before.get(key)} - {"changed_at"} == {
        "changed_by",
        "fields",
    }
    assert (after["changed_by"], after["fields"]) == ("editor", {"status": "built"})
    assert catalog.show("p/b")["fields"] == {}
