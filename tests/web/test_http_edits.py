"""The floor, the source's lines and edits over HTTP."""

import ezdxf
import pytest

from rfpa_catalog.layout import Space
from tests.support.files import ONE_BED, write_plans
from tests.support.joined_flats import FIRST, ROOMS_OF_B, SECOND, bedrooms, ingest
from tests.support.service import Service, answer

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def service(catalog, tmp_path):
    ingest(catalog, tmp_path)
    with Service(catalog, tmp_path) as service:
        yield service


def test_two_flats_are_parted_by_places_on_the_floor(service, catalog):
    ann = service.client("ann", "editor", ["p"])
    floor = answer(ann.get("api/floor", params={"id": FIRST}))
    (flat,) = floor["dwellings"]
    assert (flat["bedrooms"], flat["needs_review"], len(flat["spaces"])) == (3, True, 11)
    assert [each["kind"] for each in floor["openings"]].count("entrance") >= 1
    rooms = [space["at"] for space in floor["spaces"] if space["name"] in ROOMS_OF_B]
    fixes = [fix["edits"] for reason in flat["reasons"] for fix in reason["fixes"]]
    for edits in ([{"kind": "split", "rooms": rooms}], fixes[0]):
        edited = answer(ann.post("api/edits", json={"id": floor["id"], "edits": edits}))
        assert sorted((each["bedrooms"], each["reasons"]) for each in edited["floor"]["dwellings"]) == [
            (1, []),
            (2, []),
        ]
        assert {row["plan_id"] for row in edited["plans"]} == {FIRST, SECOND}
        (row,) = answer(ann.get("api/changes", params={"limit": 1}))["changes"]
        assert (row["change"], row["action"], row["user"]) == (edited["change"], "edit", "ann")
        answer(ann.post("api/undo", json={"change": edited["change"]}))
        assert bedrooms(catalog) == {FIRST: None}


def test_only_those_who_see_a_project_see_its_floors_and_only_editors_edit(service, catalog, tmp_path):
    catalog.ingest(write_plans(tmp_path / "q" / "b.geojson", {"A": ONE_BED}))
    building, own = catalog.floor(FIRST)["id"], "q/b.geojson#A"
    drop = [{"kind": "drop", "rooms": [[1, 3, 0]]}]
    answer(service.client("rob").post("api/edits", json={"id": FIRST, "edits": drop}), 403)
    answer(service.client().get("api/floor/lines", params={"id": FIRST}), 401)
    bob = service.client("bob", "editor", ["q"])

    def answers():
        sent = [{"id": name, "edits": drop} for name in (FIRST, building)]
        sent += [{"id": own, "edits": [{"kind": kind, "plan": FIRST}]} for kind in ("same_as", "merge")]
        sent += [{"id": own, "edits": [{"kind": "drop", "rooms": [f"{FIRST}:1"]}]}]
        found = [bob.post("api/edits", json=body) for body in sent]
        found += [
            bob.get(f"api/{route}", params={"id": name})
            for route in ("floor", "floor/lines")
            for name in (FIRST, building)
        ]
        return [(each.status_code, each.json()) for each in found]

    hidden = answers()
    catalog.remove(project="p")
    assert hidden == answers()
    assert {status for status, _ in hidden} <= {400, 404}


def test_a_request_that_cannot_be_read_is_refused_with_the_cause(service):
    ann = service.client("ann", "editor")
    for edit in (
        {"kind": ["drop"]},
        {"kind": "drop", "rooms": "Hall A"},
        {"kind": "drop", "rooms": [[1e300, 0, 0]]},
        {"kind": "drop", "rooms": [{"x": 1}]},
        {"kind": "drop", "rooms": [[1, 3, 0]], "undone": True},
        {"kind": "type", "room": [1, 3, 0], "type": "ballroom"},
        {"kind": "type", "room": [1, 3, 0], "type": {"a": 1}},
        {"kind": "type", "type": "study"},
        {"kind": "merge", "rooms": [[1, 3, 0]]},
        {"kind": "same_as", "plan": 7},
        {"kind": "scale", "line": [[0, 0], [0, 0]], "metres": 1},
    ):
        assert answer(ann.post("api/edits", json={"id": FIRST, "edits": [edit]}), 400)["detail"], edit


def test_the_lines_of_a_drawing_are_kept_by_the_browser_until_they_change(service, catalog, tmp_path):
    drawing = ezdxf.new(units=ezdxf.units.M)
    for part in (part for part in ONE_BED if isinstance(part, Space)):
        drawing.modelspace().add_lwpolyline(part.polygon.exterior.coords[:-1], close=True)
        drawing.modelspace().add_text(part.name, height=0.2).set_placement(part.polygon.centroid.coords[0])
    drawing.modelspace().add_text(MARKUP, height=0.1).set_placement((0.2, 0.2))
    drawing.saveas(tmp_path / "p" / "d.dxf")
    catalog.ingest(tmp_path / "p" / "d.dxf")
    ann = service.client("ann", "editor")
    floor = answer(ann.get("api/floor", params={"id": "p/d.dxf"}))
    asked = {"id": floor["id"], "storey": floor["storey"], "v": floor["lines"]}
    got = ann.get("api/floor/lines", params=asked)
    assert MARKUP in [text for text, *_ in answer(got)["texts"]]
    assert (got.headers["content-type"], got.headers["content-encoding"]) == ("application/json", "gzip")
    assert got.headers["cache-control"] == "private, max-age=31536000, immutable"
    assert (
        ann.get("api/floor/lines", params=asked, headers={"If-None-Match": got.headers["etag"]}).status_code
        == 304
    )
    answer(
        ann.post(
            "api/edits",
            json={"id": floor["id"], "edits": [{"kind": "scale", "line": [[0, 0], [1, 0]], "metres": 2}]},
        )
    )
    scaled = ann.get("api/floor/lines", params=asked)
    assert scaled.headers["cache-control"] == "private, no-cache"
    assert max(map(max, scaled.json()["lines"])) == pytest.approx(
        2 * max(map(max, got.json()["lines"])), abs=0.01
    )
