"""Buildings in the graph: what is stored, and that it stays right through revisions, moves and undo."""

import shutil

import pytest

from rfpa_catalog import Catalog, server
from rfpa_catalog.building.neighbours import Position
from rfpa_catalog.doctor import check_catalog
from rfpa_catalog.errors import NotFoundError, RefusedError
from rfpa_catalog.ingest import writer
from rfpa_catalog.store import buildings, floors
from rfpa_catalog.store.backup import back_up
from rfpa_catalog.store.changes import Change
from rfpa_catalog.store.properties import POSITION
from rfpa_catalog.store.restore import restore
from tests.support.corridor_block import block, flat, plan_with, write_block, write_sketch
from tests.support.dxf_authoring import Draft
from tests.support.files import counts, shifted, write_plans
from tests.support.snapshots import all_text, building_snapshot, snapshot


@pytest.fixture
def file(catalog, tmp_path):
    """A block of two storeys of three flats, which the catalog has."""
    path = write_block(tmp_path / "p" / "block.geojson")
    assert counts(catalog.ingest(path)) == {"added": 6}
    return path


@pytest.fixture
def column(cypher):
    """The sorted values of a query's one column."""
    return lambda text, **values: sorted(next(iter(row.values())) for row in cypher(text, **values))


def state_of(catalog, name):
    ids = [buildings.building_id_of(catalog.store, name)]
    return catalog.store.connection.reading(lambda each: buildings.building_states(each, ids=ids))[0]


def test_floors_shared_spaces_and_neighbours(catalog, file, cypher, column):
    assert cypher(
        "MATCH (b:Building)-[:HAS_FLOOR]->(f:Floor) RETURN b.project AS project, b.name AS name, "
        "f.storey AS storey, COUNT { (f)<-[:ON_FLOOR]-(:Plan) } AS plans ORDER BY storey"
    ) == [{"project": "p", "name": "block.geojson", "storey": storey, "plans": 3} for storey in (0, 1)]
    assert column("MATCH (:Floor {storey: 1})-[:HAS_SPACE]->(s:SharedSpace) RETURN [s.type, s.area]") == [
        ["corridor", 48],
        ["stair", 18],
    ]
    assert column("MATCH (r:Room {storey: 0})-[:OPENS_ONTO]->({type: 'corridor'}) RETURN r.name") == [
        f"Living 0{place}" for place in range(3)
    ]
    assert column("MATCH (:Room {name: 'Bedroom 00'})-[w:PARTY_WALL]-(r) RETURN [r.name, w.length]") == [
        ["Kitchen 01", pytest.approx(1.5, abs=0.1)],
        ["Living 01", pytest.approx(2.5, abs=0.1)],
    ]
    assert column("MATCH (r:Room)-[a:ABOVE]->({name: 'Bedroom 02'}) RETURN [r.name, a.area]") == [
        ["Bedroom 12", 12]
    ]
    assert cypher("MATCH (n:SharedSpace) WHERE n:Room OR (n)-[:DOOR|WALL]-() RETURN n") == []
    assert catalog.show(plan_with(catalog, "Living 00"))["fields"] == {}
    assert [row["additions"] for row in catalog.losses(project="p")] == [[]] * 6
    assert set(Position._fields) == POSITION


def test_bare_dwellings_make_no_building(catalog, tmp_path, cypher):
    catalog.ingest(write_plans(tmp_path / "flats.geojson"))
    assert cypher("MATCH (n:RfpaStoredBuilding|RfpaBuildingPart|RfpaPacked) RETURN n") == []


def test_the_building_is_read_back_with_its_plans(catalog, file):
    state = state_of(catalog, "p/block.geojson")
    assert state == state_of(catalog, state.building_id) == state_of(catalog, plan_with(catalog, "Living 11"))

    def read(transaction):
        building = buildings.edited(transaction, state)
        return building, floors.placed_plans(transaction, state.building_id, building)

    building, placed = catalog.store.connection.reading(read)
    for plan, found in zip(building.plans, placed, strict=True):
        names = {room["room_id"]: room["name"] for room in catalog.show(found.plan_id)["rooms"]}
        assert [names[room_id] for _, room_id in found.rooms] == [room.name for room in plan.rooms]
    with pytest.raises(NotFoundError):
        buildings.building_id_of(catalog.acting_as("eve", projects=["q"]).store, state.building_id)


def test_a_revision_writes_only_what_differs_and_is_undone(catalog, file, column):
    ids = "MATCH (a)-[r:PARTY_WALL|HAS_SPACE]-() WHERE a.storey = 0 RETURN elementId(r) + elementId(a)"
    before, ground = (snapshot(catalog), building_snapshot(catalog)), column(ids)
    assert column("MATCH (r:RfpaBuildingRevision) RETURN r.change") == []
    write_block(file, [*block(without=[(1, 1), (1, 2)]), *flat(1, 1, bedroom_depth=5)])
    change = catalog.ingest(file).change
    assert column(ids) == ground
    assert column("MATCH (r)-[:ABOVE|PARTY_WALL|OPENS_ONTO]-() WHERE r.name ENDS WITH '12' RETURN 1") == []
    assert column("MATCH (p)-[:ON_FLOOR]->({storey: 1}) RETURN p:Plan") == [True, True]
    after = snapshot(catalog), building_snapshot(catalog)
    undone = catalog.undo(change)["change"]
    assert (snapshot(catalog), building_snapshot(catalog)) == before
    catalog.undo(undone)
    assert (snapshot(catalog), building_snapshot(catalog)) == after


def test_undoing_a_first_ingest_hides_the_building_until_a_plan_is_back(catalog, file, column):
    before, plan_id = building_snapshot(catalog), plan_with(catalog, "Living 00")
    catalog.undo(1)
    assert building_snapshot(catalog) == ([], [])
    assert column("MATCH (p) WHERE p.neighbours_known IS NOT NULL RETURN p.plan_id") == []
    catalog.bring_back(plan_id)
    assert column("MATCH (:Building)-[:HAS_FLOOR]->()<-[:ON_FLOOR]-(p) RETURN p.plan_id") == [plan_id]
    assert set(column("MATCH (s:SharedSpace) RETURN s.type")) == {"corridor", "stair"}
    catalog.undo(3)
    assert building_snapshot(catalog) == ([], [])
    catalog.ingest(file)
    assert building_snapshot(catalog) == before


def test_the_id_follows_the_file(catalog, file, tmp_path, column):
    building_id, links = state_of(catalog, "p/block.geojson").building_id, building_snapshot(catalog)[1]
    moved = shutil.move(file, file.with_name("renamed.geojson"))
    catalog.ingest(moved)
    change = catalog.ingest(moved, project="q").change
    named = "MATCH (b:Building) RETURN [b.building_id, b.project, b.name]"
    assert column(named) == [[building_id, "q", "renamed.geojson"]]
    assert len(building_snapshot(catalog)[1]) == len(links)
    catalog.undo(change)
    assert column(named) == [[building_id, "p", "renamed.geojson"]]
    catalog.ingest(write_block(file, block(1, 2)))  # another, under the name that it first had
    assert len(set(column("MATCH (b:Building) RETURN b.building_id"))) == 2


def test_what_people_add_stays_on_its_space_or_link(catalog, file, cypher, column):
    cypher("MATCH (s:SharedSpace {type: 'stair', storey: 1}) SET s.fire_rating = 60")
    cypher("MATCH ({name: 'Bedroom 11'})-[w:PARTY_WALL]-({name: 'Living 12'}) SET w.decibels = 52")
    rated = "MATCH (s:SharedSpace {fire_rating: 60}) RETURN [s.type, s.storey]"
    tested = "MATCH ()-[w:PARTY_WALL {decibels: 52}]->() RETURN w.decibels"
    catalog.ingest(write_block(file, shifted(block(), 40, 9)))
    assert (column(rated), column(tested)) == ([["stair", 1]], [52])
    change = catalog.ingest(write_block(file, shifted(block(1), 40, 9))).change
    assert (column(rated), column(tested), column("MATCH (f:Floor) RETURN f.storey")) == ([], [], [0])
    catalog.undo(change)
    assert (column(rated), column(tested)) == ([["stair", 1]], [52])


def test_a_file_that_takes_several_transactions(catalog, file, monkeypatch):
    whole = building_snapshot(catalog)
    catalog.remove(project="p")
    monkeypatch.setattr(writer, "BATCH", 2)
    catalog.ingest(file)
    assert building_snapshot(catalog) == whole


def test_only_some_storeys_are_written(catalog, tmp_path, cypher, column):
    catalog.ingest(write_block(tmp_path / "p" / "tower.geojson", block(4, 2)))
    whole, state = building_snapshot(catalog), state_of(catalog, "p/tower.geojson")
    cypher("MATCH ()-[door:OPENS_ONTO]->() DELETE door")

    def write(*storeys):
        update = buildings.BuildingUpdate(state, storeys=storeys)
        Change(catalog.store, "correct").write(lambda entry: buildings.write_buildings(entry, [update]))

    write(0)
    assert column("MATCH ()-[:OPENS_ONTO]->(s) RETURN DISTINCT s.storey") == [0, 1]
    write(3)
    assert building_snapshot(catalog) == whole


def troubles(catalog, **options):
    findings = check_catalog(catalog.store.connection, **options)
    return [(finding.check, finding.status) for finding in findings if finding.status != "ok"]


def test_remove_takes_a_plan_from_every_state_and_the_building_with_the_last(catalog, file, cypher, column):
    change = catalog.ingest(write_block(file, shifted(block(), 40, 9))).change
    assert "Bedroom 11" in all_text(catalog)
    catalog.remove(plan_with(catalog, "Bedroom 11"))
    assert "Bedroom 11" not in all_text(catalog)
    assert troubles(catalog) == []
    catalog.undo(change)
    assert column("MATCH (:Plan)-[:ON_FLOOR]->(f) RETURN f.storey") == [0, 0, 0, 1, 1]
    assert column("MATCH (s:SharedSpace {storey: 1}) RETURN s.type") == ["corridor", "stair"]
    assert catalog.ingest(file).added == 1
    assert len(column("MATCH (:Plan)-[:ON_FLOOR]->(f) RETURN f.storey")) == 6
    assert catalog.remove(project="p") == 6
    assert column("MATCH (n) WHERE NOT n:RfpaCategory RETURN DISTINCT labels(n)") == [
        ["RfpaCatalog"],
        ["RfpaChange"],
    ]


@pytest.mark.parametrize(
    "addition",
    [
        "MATCH (b:Building) SET b.architect = 'Ng'",
        "MATCH (f:Floor {storey: 0}) CREATE (f)<-[:SURVEYED]-(:Visit)",
        "MATCH (s:SharedSpace) SET s:Sprinklered",
        "MATCH ()-[a:ABOVE]->() SET a.decibels = 52",
        "MATCH ()-[on:ON_FLOOR]->() SET on.lease = 3",
        """MATCH (b:Building) SET b.rfpa_edits = '[{"action": "drop", "rooms": [{"x": -1, "y": 1}]}]'""",
    ],
)
def test_what_people_added_to_a_building_is_not_removed_unasked(catalog, file, cypher, addition):
    cypher(addition)
    assert any(row["additions"] for row in catalog.losses(project="p"))
    with pytest.raises(RefusedError, match="--force"):
        catalog.remove(project="p")
    assert catalog.remove(project="p", force=True) == 6


def test_a_firms_own_buildings_are_left_alone(catalog, tmp_path, cypher, column):
    cypher("CREATE (:Building {building_id: 'x', project: 'p'})-[:HAS_FLOOR]->(:Floor {storey: 0})")
    catalog.ingest(file := write_block(tmp_path / "p" / "block.geojson"))
    cypher("MATCH (f:Floor), (p:Plan) WHERE NOT f:RfpaFloor CREATE (p)-[:ON_FLOOR]->(f)")
    catalog.undo(catalog.ingest(write_block(file, block(1))).change)
    assert troubles(catalog, mend=True) == []
    assert column("MATCH ({building_id: 'x'})-->(f) RETURN COUNT { (f)<-[:ON_FLOOR]-() }") == [6]
    with pytest.raises(RefusedError, match="ON_FLOOR"):
        catalog.remove(project="p")
    catalog.remove(project="p", force=True)
    assert column("MATCH (b:Building)-[:HAS_FLOOR]->(:Floor) RETURN b.building_id") == ["x"]


def test_a_backup_holds_buildings_and_others_links_to_them_stay(
    catalog, file, database, cypher, column, tmp_path
):
    change = catalog.ingest(write_block(file, block(1))).change
    before, status = building_snapshot(catalog), server.status(database)
    with Catalog.open(status.uri, auth=("neo4j", status.password)) as opened:
        assert back_up(tmp_path / "backup", opened.store.connection).nodes_left_out == 0
        cypher("MATCH (n:Building|Floor|SharedSpace) CREATE (:Visit)-[:SAW]->(n)")
        restore(tmp_path / "backup", opened.store.connection, force=True)
    assert building_snapshot(catalog) == before
    assert column("MATCH (:Visit)-[:SAW]->(n:Building|Floor|SharedSpace) RETURN count(n)") == [4]
    catalog.undo(change)
    assert column("MATCH (f:Floor) RETURN f.storey") == [0, 1]


@pytest.mark.parametrize(
    ("damage", "mended_alone"),
    [
        ("MATCH ()-[link:ABOVE]->() DELETE link", True),
        ("MATCH (f:Floor {storey: 1}) DETACH DELETE f", True),
        ("MATCH (s:SharedSpace) SET s.type = 'lift' REMOVE s:SharedSpace", True),
        ("MATCH (p:Plan) REMOVE p.neighbours_known", True),
        ("MATCH (p:RfpaPacked) DELETE p", False),
        ("MATCH (p:RfpaPacked) SET p.data = 'x'", False),
        ("MATCH (b:Building) DETACH DELETE b", False),
    ],
)
def test_doctor_finds_and_mends_damage(catalog, file, cypher, damage, mended_alone):
    before = building_snapshot(catalog)
    cypher(damage)
    assert ("buildings", "fault") in troubles(catalog)
    assert (troubles(catalog, mend=True) == []) == mended_alone
    catalog.ingest(file)
    assert troubles(catalog) == []
    assert building_snapshot(catalog) == before


def test_a_plan_of_format_2_gains_its_building_and_keeps_all_else(catalog, file, cypher, column):
    before, plan_id = building_snapshot(catalog), plan_with(catalog, "Living 00")
    catalog.set(plan_id, north=30, fields={"own_top_floor": 1})
    cypher("MATCH (n:RfpaStoredBuilding|RfpaBuildingPart|RfpaPacked) DETACH DELETE n")
    cypher("MATCH ()-[link:PARTY_WALL|ABOVE]->() DELETE link")
    earlier = {
        **dict.fromkeys([*POSITION, "rfpa_building", "gia", "bedspaces", "wcs"]),
        "rfpa_stamp": "2",
        "top_floor": "penthouse",
    }
    cypher(
        "MATCH (p:Plan), (s:RfpaSource), (c:RfpaCatalog) SET p += $was, s.stamp = '2', c.format = 2",
        was=earlier,
    )
    change = catalog.ingest(file).change
    assert building_snapshot(catalog) == before
    shown = catalog.show(plan_id)
    assert (shown["north"], shown["fields"]) == (30, {"own_top_floor": 1, "own_own_top_floor": "penthouse"})
    catalog.undo(change)
    assert building_snapshot(catalog) == ([], [])
    assert (len(catalog.find().ids), troubles(catalog)) == (6, [])


@pytest.fixture
def sketch(tmp_path):
    return write_sketch(tmp_path / "p" / "sketch.dxf")


def test_a_named_drawing_with_no_dwelling_is_kept_to_be_traced(catalog, sketch, column):
    catalog.ingest(sketch.parent)
    assert column("MATCH (b:Building) RETURN b.name") == []
    for report in (catalog.ingest(sketch), catalog.ingest(sketch)):
        state = state_of(catalog, "p/sketch.dxf")
        assert (report.files[0]["status"], report.files[0]["untraced"]) == ("failed", [state.building_id])
        assert f"kept as {state.building_id}" in report.failed[0]["reason"]
    assert report.change is None
    building = catalog.store.connection.reading(lambda each: buildings.as_read(each, state, lines=True))
    assert (building.dwellings, [text.text for text in building.underlays[0].captions]) == ((), ["Kitchen"])
    assert troubles(catalog, mend=True) == []
    undone = catalog.undo(1)["change"]
    assert column("MATCH (b:Building) RETURN b.name") == []
    catalog.undo(undone)
    assert column("MATCH (b:Building) RETURN b.name") == ["sketch.dxf"]


@pytest.mark.parametrize("named", [{"plans": "p/sketch.dxf"}, {"project": "p"}])
def test_such_a_drawing_can_be_removed(catalog, sketch, column, named):
    catalog.ingest(sketch, project="p", uploaded=True)
    assert [row["originals"] for row in catalog.losses(**named)] == [1]
    with pytest.raises(NotFoundError):
        catalog.acting_as("eve", projects=["q"]).remove(**named)
    assert catalog.remove(**named) == 1
    assert column("MATCH (n) RETURN DISTINCT labels(n)") == [["RfpaCatalog"], ["RfpaChange"]]
    assert "sketch" not in repr(list(catalog.log()))


def test_a_kept_drawing_keeps_its_id_when_it_is_redrawn_and_never_replaces_plans(catalog, sketch, column):
    (building_id,) = catalog.ingest(sketch).files[0]["untraced"]
    Draft().flat().doc.saveas(sketch)
    assert counts(catalog.ingest(sketch)) == {"added": 1}
    placed = "MATCH (b:Building)-[:HAS_FLOOR]->()<-[:ON_FLOOR]-(:Plan) RETURN b.building_id"
    assert column(placed) == [building_id]
    report = catalog.ingest(write_sketch(sketch))
    assert (counts(report), report.change, column(placed)) == ({"failed": 1}, None, [building_id])
