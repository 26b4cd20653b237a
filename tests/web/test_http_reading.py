"""Searching, drawings, precedents, queries and downloads over HTTP."""

import csv
import io
from collections import Counter
from dataclasses import replace
from xml.etree import ElementTree

import openpyxl
import pytest

from benchmarks import synthetic
from rfpa_catalog import draw
from rfpa_catalog.versions import DrawingCache, with_versions
from tests.conftest import emptied
from tests.support.files import ONE_BED, write_plans
from tests.support.plans import TWO_BED, room, two_bed
from tests.support.service import Service, answer

PROJECT = "=1+1 \"q\" 'r' <b>&amp; ?#%2F é"
ROOM = '=HYPERLINK("x")</text><script>alert(1)</script>\'`$p'
HOSTILE = f"{PROJECT}/a;b\r\nSet-Cookie: x=1"
A, B = "Mill/a.geojson#A", "Mill/a.geojson#B"


@pytest.fixture(scope="module")
def library(database, tmp_path_factory):
    file = tmp_path_factory.mktemp("plans") / "a.geojson"
    with emptied(database) as catalog:
        catalog.ingest(write_plans(file, {"A": TWO_BED, "B": ONE_BED, "C": ONE_BED}), project="Mill")
        plans = synthetic.plans(40, seed=3)
        catalog.add((replace(plan, plan_id=f"{i:02}") for i, plan in enumerate(plans)), project="Made")
        plan = two_bed()
        rooms = (plan.rooms[0]._replace(name=ROOM), *plan.rooms[1:])
        named = replace(plan, rooms=rooms, plan_id=HOSTILE.partition("/")[2], north_source="unknown")
        catalog.add([named], project=PROJECT)
        yield catalog


@pytest.fixture(scope="module")
def service(library, tmp_path_factory):
    with Service(library, tmp_path_factory.mktemp("service"), free_cypher=True) as service:
        yield service


@pytest.fixture(scope="module")
def client(service):
    return service.client("rita")


@pytest.fixture
def get(client):
    return lambda route, status=200, **query: answer(client.get(f"api/{route}", params=query), status)


def ids(listing):
    return [row["plan_id"] for row in listing["plans"]]


def test_pages_add_up_to_the_librarys_search(get, library):
    phrase = "plans with south balcony"
    expected = library.find(phrase, order="area")
    pages = [get("plans", q=phrase, order="area", limit=7, offset=start) for start in range(0, 49, 7)]
    assert len(expected) > 7 and [each for page in pages for each in ids(page)] == expected.ids
    assert {page["total"] for page in pages} == {len(expected)}
    assert (pages[0]["reading"], pages[0]["left_out"]) == (expected.reading, {"north": 1})
    assert ids(get("plans", project="Mill", bedrooms="1", area="")) == [B, "Mill/a.geojson#C"]
    assert ids(get("plans", project="Mill", one_per_type=True)) == [A, B]


def test_a_slip_is_refused_by_name(get):
    assert "bedroom" in get("plans", 422, bedroom=2)["detail"]
    assert "xylophone" in get("plans", 400, q="two-bed with xylophone")["detail"]
    assert "Did you mean 'Mill'" in get("plans", 404, project="Mil")["detail"]
    assert "500" in get("plans", 422, limit=501)["detail"]


def test_each_facet_counts_what_its_filter_finds(get, library):
    facets = get("facets", q="with a kitchen")
    rows = library.find("with a kitchen")
    for name in ("bedrooms", "bathrooms", "balconies", "storeys", "project"):
        counted = Counter(row[name] for row in rows if row[name] is not None)
        assert [(each["value"], each["plans"]) for each in facets[name]] == sorted(counted.items())
    bands = Counter(row["area"] // 20 * 20 for row in rows if row["area"] is not None)
    assert {each["value"]: each["plans"] for each in facets["area"]} == bands
    assert facets["balcony_side"] and facets["state"]
    for name, phrase in (("balcony_side", "{} balcony"), ("state", "{}")):
        for each in facets[name]:
            assert get("plans", q=f"with a kitchen, {phrase.format(each['value'])}")["total"] == each["plans"]


def test_the_tree_level_by_level_is_the_whole_tree(get, library):
    def walk(parent):
        for branch in get("categories", category=parent, limit=500)["categories"]:
            yield branch["category"], branch["plans"], branch["description"], branch["example"]["plan_id"]
            yield from walk(branch["category"])

    whole = [
        (row["category"], row["plans"], row["description"], row["example"]) for row in library.categorize()
    ]
    assert sorted(walk("")) == sorted(whole)
    programs, page = get("categories"), get("categories", limit=2, offset=1)
    assert page["categories"] == programs["categories"][1:3] and page["total"] == len(programs["categories"])


def test_a_drawing_is_kept_for_good_only_under_its_present_version(client, get, library):
    def drawing(**headers):
        return client.get("api/drawing", params={"id": B, "v": version}, headers=headers)

    version = get("plan", id=B)["version"]
    first = drawing()
    assert first.text == draw(library.plan(B)) and first.headers["content-type"] == "image/svg+xml"
    assert first.headers["cache-control"] == "private, max-age=31536000, immutable"
    assert drawing(**{"If-None-Match": first.headers["etag"]}).status_code == 304
    library.set(B, north=45)
    turned = drawing(**{"If-None-Match": first.headers["etag"]})
    library.set(B, north=0)
    assert turned.status_code == 200 and turned.text != first.text
    assert turned.headers["cache-control"] == "private, no-cache"
    overlaid = client.get("api/drawing", params={"id": A, "graph": True, "quadrants": True})
    assert overlaid.text == draw(library.plan(A), graph=True, quadrants=True)


def test_thumbnails_come_with_the_rows_whatever_the_cache_can_hold(get, library):
    rows = get("plans", thumbnails=True)["plans"]
    expected = {row["plan_id"]: draw(library.plan(row["plan_id"]), thumbnail=True) for row in rows}
    assert {row["plan_id"]: row["thumbnail"] for row in rows} == expected
    small = DrawingCache(size=30_000)
    for _ in range(2):
        assert small.draw(library, with_versions(library, rows), thumbnail=True) == expected


def test_precedents_are_the_librarys(client, get, library, tmp_path):
    assert ids(get("similar", id=A, k=5)) == library.similar(A, k=5).ids
    assert [(row["plan_id"], row["instances"]) for row in get("types", project="Mill")["plans"]] == [
        (B, 2),
        (A, 1),
    ]
    second = get("instances", id=B, offset=1)
    assert (second["total"], ids(second)) == (2, ["Mill/a.geojson#C"])
    compared = get("compare", a=A, b=B)
    assert compared.pop("differences") and compared == library.compare(A, B).to_dict()

    fitting = get("fit", width=9, depth=8, thumbnails=True)
    assert B in ids(fitting) and ids(fitting) == library.fit((9, 8)).ids
    assert "rfpa-outline" in fitting["plans"][0]["thumbnail"]
    site = write_plans(tmp_path / "site.geojson", {None: [room("Outline", 0, 0, 9, 8)]})
    assert ids(answer(client.post("api/fit", files={"outline": ("s.geojson", site.read_bytes())}))) == ids(
        fitting
    )
    refusal = answer(client.post("api/fit", files={"outline": ("s.dxf", b"no drawing")}), 400)
    assert refusal["detail"].startswith("s.dxf gives no outline")
    answer(client.post("api/fit", data={"outline": str(site)}), 422)


def test_a_brief_is_text_and_never_a_path(client, tmp_path):
    brief = "[rooms]\nbedroom = 2"
    checked = answer(client.post("api/check", json={"brief": brief, "project": "Mill", "limit": 1}))
    assert (checked["met"], checked["total"], [miss["plan_id"] for miss in checked["misses"]]) == (1, 2, [B])
    (score,) = answer(client.post("api/evaluate", json={"brief": brief, "projects": ["Mill"]}))
    assert (score["name"], score["plans"], score["accuracy"]) == ("Mill", 3, pytest.approx(1 / 3, abs=1e-3))
    (tmp_path / "brief.toml").write_text(brief, encoding="utf-8")
    answer(client.post("api/check", json={"brief": str(tmp_path / "brief.toml")}), 400)


def test_free_cypher_only_reads_and_only_where_it_is_on(service, client, get, library, tmp_path):
    def ask(client, cypher, status=200, **more):
        return answer(client.post("api/cypher", json={"cypher": cypher, **more}), status)

    table = ask(client, "UNWIND range(1, $n) AS i RETURN i", parameters={"n": 5}, limit=2)
    assert (table["rows"], table["truncated"]) == ([{"i": 1}, {"i": 2}], True)
    for cypher in ("MATCH (p:Plan) DETACH DELETE p", "SHOW SETTINGS", "CALL dbms.listConfig()"):
        ask(client, cypher, 403)
    assert "line 1" in ask(client, "MATCH (", 400)["detail"]
    ask(service.client("guest", projects=["Mill"]), "RETURN 1", 403)
    with Service(library, tmp_path) as by_default:
        editor = by_default.client("ann", "editor")
        assert "--free-cypher" in ask(editor, "RETURN 1", 403)["detail"]
        answer(editor.get("api/queries/RETURN 1"), 422)
    assert "north_unknown" in [query["name"] for query in get("queries")]
    assert get("queries/north_unknown")["rows"]


def test_hostile_names_stay_text(client, get):
    assert ids(get("plans", project=PROJECT)) == [HOSTILE]
    assert get("plan", id=HOSTILE)["rooms"][0]["name"] == ROOM
    assert PROJECT in [each["value"] for each in get("projects")]
    assert repr(ROOM) in get("plan", 404, id=ROOM)["detail"]

    asked = {"drawing": {"id": HOSTILE}, "compare/drawing": {"a": HOSTILE, "b": A}}
    asked |= {"export": {"id": HOSTILE, "format": "svg"}}
    for route, query in asked.items():
        response = client.get(f"api/{route}", params=query)
        drawing = ElementTree.fromstring(response.content)
        assert not [part for part in drawing.iter() if part.tag.endswith(("script", "}b"))]
        assert PROJECT in "".join(drawing.itertext())
        assert (
            "set-cookie" not in response.headers and response.headers["x-content-type-options"] == "nosniff"
        )
        assert "default-src 'none'" in response.headers["content-security-policy"]

    table = client.get("api/export", params={"project": PROJECT, "format": "csv"})
    assert table.headers["content-disposition"] == 'attachment; filename="plans.csv"'
    cells = [cell for row in csv.reader(io.StringIO(table.text, newline="")) for cell in row]
    assert f"'{ROOM}" in cells and not any(cell.startswith("=") for cell in cells)
    workbook = client.get("api/export", params={"id": HOSTILE, "format": "xlsx"}).content
    cells = [cell for sheet in openpyxl.load_workbook(io.BytesIO(workbook)) for row in sheet for cell in row]
    assert ROOM in [cell.value for cell in cells] and not any(cell.data_type == "f" for cell in cells)


def test_half_a_surrogate_pair_is_no_fault_of_the_server(service):
    editor = service.client("ann", "editor")
    logged = answer(editor.get("api/changes"))["total"]
    bodies = [
        r'{"plans": ["\ud800"], "north": 1}',
        r'{"project": "Mill", "fields": {"note": "\ud800"}}',
        r'{"project": "Mill", "rooms": {"\ud800": "study"}}',
        '{"project": "Mill", "north": NaN}',
        '{"project": "Mill", "fields": {"note": Infinity}}',
        "[" * 100_000,
    ]
    for body in bodies:
        response = editor.post("api/corrections", content=body, headers={"Content-Type": "application/json"})
        assert response.status_code in (400, 422), body[:80]
    assert answer(editor.get("api/changes"))["total"] == logged


def test_conditions_are_read_apart_and_a_refusal_points_at_its_word(get, library):
    found = get("plans", q="without balcony", conditions=["1 storey"], where="area=20:200")
    assert ids(found) == library.find("no balcony; 1 storey; 20 to 200 m²").ids != []
    parts = get("phrase", q="largest 2 bed without balcony")
    assert [part["words"] for part in parts] == ["2 bedrooms", "no balcony", "largest first"]
    assert [part["words"] for part in get("phrase", q=parts[1]["without"])] == ["2 bedrooms", "largest first"]
    assert get("phrase", q="studio")[0]["without"] == ""
    refusal = get("plans", 400, q="2 bed with stdy")
    assert (refusal["start"], refusal["end"], refusal["nearest"]) == (11, 15, ["2 bed with study"])
    assert "2 bed with balcony" in get("completions", q="2 bed with balc")


def test_a_search_by_an_own_field_is_never_stale(get, library):
    library.set([A, B], fields={"stage": "built"})
    assert get("fields") == ["stage"] and "stage" in get("plans", 400, where="stgae=built")["detail"]
    assert get("facets", fields="stage")["fields"] == {"stage": [{"value": "built", "plans": 2}]}
    assert get("types", q="stage built")["total"] == 2
    library.store.connection.run("MATCH (p:Plan {plan_id: $id}) REMOVE p.stage", id=A)
    assert get("types", q="stage built")["total"] == 1
    library.set(B, fields={"stage": None})


def test_a_named_query_takes_parameters_a_search_and_a_page(client, get, library):
    asked = {"parameter": "count=1", "q": "2 bed", "order": "-area"}
    expected = library.query_rows("second_wc", {"count": 1}, phrase="2 bed", order="-area")
    page = get("queries/second_wc", limit=2, offset=1, **asked)
    assert (page["rows"], page["total"], page["truncated"]) == (expected[1:3], len(expected), True)
    saved = client.get("api/queries/second_wc", params={**asked, "table": "csv"}).content.decode("utf-8-sig")
    assert len(list(csv.DictReader(io.StringIO(saved, newline="")))) == len(expected)
    assert "count" in get("queries/second_wc", 400, parameter="cuont=1")["detail"]
