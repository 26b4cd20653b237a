"""Uploads, corrections and removals over HTTP, and the record of who made them."""

import io
import json
import tempfile
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from http.client import HTTPConnection
from urllib.parse import quote

import geopandas
import pytest

from rfpa_web import limits
from rfpa_web.forms import without_paths
from tests.support.files import MYSTERY, ONE_BED, STUDY, write_plans
from tests.support.plans import TWO_BED, build, door, room, two_bed
from tests.support.service import Service, answer, ended, send, upload, waiting_files

A, B = "Mill/a.geojson#A", "Mill/a.geojson#B"
COTTAGE = (room("Living", 0, 0, 3, 11), room("Bedroom", 3, 0, 9, 2.5), door(3, 1, 3, 1.9))


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """The server's folder for temporary files."""
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    return tmp_path / "scratch"


@pytest.fixture
def service(catalog, tmp_path, scratch):
    with Service(catalog, tmp_path, upload_bytes=2**20) as service:
        yield service


@pytest.fixture
def ann(service):
    return service.client("ann", "editor")


@pytest.fixture
def file(tmp_path):
    return write_plans(tmp_path / "a.geojson", {"A": TWO_BED, "B": ONE_BED + MYSTERY})


def ids(client, **query):
    return [row["plan_id"] for row in answer(client.get("api/plans", params=query))["plans"]]


def test_an_upload_is_known_by_its_project_and_name(service, ann, file, scratch):
    job = upload(ann, "Mill", {"a.geojson": file, "notes.txt": b"no plan"})
    assert (job["state"], job["user"], job["files"], job["report"]["added"]) == ("done", "ann", 2, 2)
    assert [failure["source"] for failure in job["report"]["failed"]] == ["Mill/notes.txt"]
    assert ids(ann) == [A, B]
    assert upload(ann, "Mill", {"a.geojson": file})["report"]["unchanged"] == 2
    revised = upload(ann, "Mill", {"a.geojson": write_plans(file, {"A": ONE_BED})})["report"]
    assert (revised["replaced"], revised["removed"]) == (1, 1)
    assert [each["id"] for each in answer(ann.get("api/uploads"))][2] == job["id"]
    assert not list(scratch.iterdir()) and not waiting_files(service.db.file)
    rows = [(row["source"], row["status"], row["added"]) for row in job["report"]["files"]]
    assert sorted(rows) == [("Mill/a.geojson", "added", 2), ("Mill/notes.txt", "failed", 0)]


def test_the_last_of_several_revisions_stays(ann, file):
    for north in range(5):
        answer(send(ann, "Mill", {"a.geojson": file}, north=str(north)), 202)
    upload(ann, "Mill", {"a.geojson": file}, north="5")
    assert {job["state"] for job in answer(ann.get("api/uploads"))} == {"done"}
    assert answer(ann.get("api/plan", params={"id": A}))["north"] == 5


def test_readers_see_no_error_while_the_plans_that_they_read_are_revised(service, catalog):
    revisions = [[replace(plan, plan_id=f"{i}") for i in range(20)] for plan in (two_bed(), build(*ONE_BED))]
    catalog.add(revisions[0], project="Mill")
    done = threading.Event()

    def read(client):
        while not done.is_set():
            assert answer(client.get("api/plans", params={"thumbnails": True}))["total"] == 20
            answer(client.get("api/plan", params={"id": "Mill/7"}))
            answer(client.get("api/categories"))

    with ThreadPoolExecutor(4) as threads:
        readers = [threads.submit(read, service.client(f"reader {number}")) for number in range(4)]
        try:
            for turn in range(1, 9):
                assert catalog.add(revisions[turn % 2], project="Mill").replaced == 20
        finally:
            done.set()
    for reader in readers:
        reader.result()


def test_folders_zips_and_shapefiles_keep_their_shape(ann, file, tmp_path):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.write(file, "in/a.geojson")
    report = upload(ann, "P", {"b/a.geojson": file, "b/read.me": b"?", "c.zip": archive.getvalue()})["report"]
    assert (report["added"], report["skipped"], report["failed"]) == (4, 1, [])
    assert ids(ann, q="two-bed") == ["P/b/a.geojson#A", "P/c.zip/in/a.geojson#A"]

    rooms = geopandas.read_file(file).set_crs(2056, allow_override=True)
    rooms[rooms.geom_type == "Polygon"].to_file(tmp_path / "s.shp")
    report = upload(ann, "Q", {part.name: part for part in tmp_path.glob("s.*")})["report"]
    assert (report["added"], report["failed"]) == (2, [])


def test_a_profile_is_text_and_never_a_path(ann, file, tmp_path):
    profile = tmp_path / "office.toml"
    profile.write_text('[names]\n"Qzx 7" = "bedroom"\n', encoding="utf-8")
    answer(send(ann, "Mill", {"a.geojson": file}, profile=str(profile)), 400)
    upload(ann, "Mill", {"a.geojson": file}, profile=profile.read_text(encoding="utf-8"), north="30")
    plan = answer(ann.get("api/plan", params={"id": B}))
    assert (plan["bedrooms"], plan["north"]) == (2, 30)


def test_a_name_leads_nowhere_on_the_server(service, ann, file, tmp_path):
    for name in ("../a.geojson", "b/../../a.geojson", "..\\a.geojson", str(tmp_path / "x"), "D:a", "x" * 300):
        assert "cannot" in answer(send(ann, "Mill", {name: file}), 400)["detail"]
    answer(send(ann, "Mill", {"b": file, "b/c": file}), 400)
    answer(ann.post("api/uploads", data={"project": "Mill", "files": str(file)}), 422)
    for project in ("a/b", " ", ""):
        answer(send(ann, project, {"a.geojson": file}), 422)
    assert not waiting_files(service.db.file) and not (tmp_path / "x").exists()

    # GDAL's Python binding takes what follows a "!" for the path.
    rooms = geopandas.read_file(file).set_crs(2056, allow_override=True)
    rooms.to_file(tmp_path / "private.gpkg")
    rooms[rooms["plan"] == "A"].to_file(tmp_path / "sent.gpkg")
    name = "x!/" + "/".join((tmp_path / "private.gpkg").parts[1:])
    upload(ann, "Mill", {name: tmp_path / "sent.gpkg"})
    assert not any(each.endswith("#B") for each in ids(ann))


def test_no_report_names_a_folder_of_the_server(ann, scratch):
    broken = {
        "a.parquet": b"PAR1 cut",
        "b.gpkg": b"SQLite format 3\0".ljust(68) + b"GP",
        "c.png": b"\x89PNG\r\n\x1a\n",
        "d.zip": b"PK",
        "e.dxf": b"0\nSECTION\n2\nHEADER\n",
    }
    job = upload(ann, "Mill", broken)
    assert len(job["report"]["failed"]) == len(broken)
    assert "-uploads" not in json.dumps(job) and scratch.parent.name not in json.dumps(job)
    said = [f"cannot open '{scratch / 'rfpa-x_1' / 'a'}' or '{scratch.parent / 'job' / 'b'}'"]
    assert without_paths(said, scratch.parent / "job") == ["cannot open 'a' or 'b'"]


def test_limits_hold_before_the_body_is_read_and_after_the_user_is_known(service, ann, scratch):
    def status(token, route):
        """The answer to headers alone."""
        with closing(HTTPConnection(service.address.removeprefix("http://"), timeout=30)) as connection:
            headers = {"Authorization": f"Bearer {token}", "Content-Length": str(2**40)}
            connection.request("POST", route, headers=headers)
            return connection.getresponse().status

    reader, editor = service.tokens.create("r", "reader"), service.tokens.create("e", "editor")
    assert [status(token, "/api/uploads") for token in ("none", reader, editor)] == [401, 403, 413]
    assert [status(token, "/api/corrections") for token in ("none", editor)] == [401, 413]
    assert status("none", "/sign-in") == 413

    head = b'--x\r\nContent-Disposition: form-data; name="files"; filename="a"\r\n\r\n'
    kind = {"Content-Type": "multipart/form-data; boundary=x"}
    of_unstated_length = iter([head, b"0" * 2**20])
    assert "1 MiB" in answer(ann.post("api/uploads", content=of_unstated_length, headers=kind), 413)["detail"]
    many = {f"{number}.png": b"" for number in range(limits.UPLOAD_FILES + 1)}
    assert "500" in answer(send(ann, "Mill", many), 400)["detail"]
    assert not list(scratch.iterdir())


def test_corrections_settle_the_review_queue_and_are_signed(service, ann, file):
    upload(ann, "Mill", {"a.geojson": file})
    bob = service.client("bob", "editor")
    (waiting,) = answer(bob.get("api/review"))["plans"]
    assert waiting["plan_id"] == B and "Qzx 7" in waiting["review"][0]
    assert answer(bob.get("api/facets"))["bedrooms"] == [{"value": 2, "plans": 1}]
    correction = {"rooms": {"Qzx 7": "bedroom"}, "north": 90, "fields": {"status": "built", "year": 1998}}
    assert answer(bob.post("api/corrections", json={"plans": [B], **correction})) == {"changed": 1}
    assert answer(bob.get("api/review"))["total"] == 0
    assert answer(bob.get("api/facets"))["bedrooms"] == [{"value": 2, "plans": 2}]
    plan = answer(ann.get("api/plan", params={"id": B}))
    assert (plan["bedrooms"], plan["north"], plan["changed_by"]) == (2, 90, "bob")
    assert plan["version"] != waiting["version"]
    assert ids(ann, where=["status=built", "year=1998"]) == [B]
    (change,) = answer(ann.get("api/changes", params={"id": B}))["changes"]
    assert (change["user"], change["action"], change["detail"]) == ("bob", "correct", correction)


def test_a_removal_is_recorded_and_a_refusal_is_not(ann, file):
    upload(ann, "Mill", {"a.geojson": file})
    answer(ann.post("api/corrections", json={"plans": [A], "fields": {"client": "Moss"}}))
    answer(ann.post("api/corrections", json={"plans": [A], "fields": {"bedrooms": 9}}), 409)
    answer(ann.post("api/corrections", json={"plans": [A], "rooms": {"Attic": "bedroom"}}), 404)
    answer(ann.post("api/removals", json={}), 400)
    answer(ann.post("api/removals", json={"plan": [A], "project": "Mill"}), 422)
    assert "client" in answer(ann.post("api/removals", json={"project": "Mill"}), 409)["detail"]
    assert answer(ann.post("api/removals", json={"find": "five-bed"})) == {"removed": 0}
    assert answer(ann.post("api/removals", json={"project": "Mill", "force": True})) == {"removed": 2}
    log = answer(ann.get("api/changes"))["changes"]
    assert [(each["action"], each["user"], each["plan_ids"]) for each in log] == [
        ("remove", "ann", [A, B]),
        ("correct", "ann", []),  # a removal takes its plans' details out of the log
        ("upload", "ann", []),
    ]
    answer(ann.get("api/drawing", params={"id": A}), 404)


def test_originals_are_downloaded_by_readers_and_go_with_the_last_plan(service, ann, file, catalog, cypher):
    name, first = "Plan é; 100%.geojson", file.read_bytes()
    upload(ann, "Mill", {name: file})
    upload(ann, "Mill", {name: write_plans(file, {"A": TWO_BED})})
    reader = service.client("rita", projects=["Mill"])
    kept = answer(reader.get("api/originals", params={"file": f"Mill/{name}"}))
    downloads = [reader.get(f"api/originals/{row['original_id']}") for row in kept]
    assert [each.content for each in downloads] == [file.read_bytes(), first]
    assert downloads[0].headers["content-disposition"] == f"attachment; filename*=UTF-8''{quote(name)}"
    assert [(row["by"], row["current"]) for row in kept] == [("ann", True), ("ann", False)]

    catalog.remove(f"Mill/{name}#A")
    assert reader.get(downloads[1].url).content == first, "the retired plan is still there"
    (retired,) = answer(reader.get("api/retired"))["plans"]
    answer(ann.post("api/removals", json={"plans": [retired["retired_id"]]}))
    assert [reader.get(each.url).status_code for each in downloads] == [404, 404]
    assert cypher("MATCH (n:RfpaOriginal|RfpaOriginalPart) RETURN n") == []


def test_another_building_takes_a_name_only_with_replace(ann, file, tmp_path):
    upload(ann, "Mill", {"a.geojson": file})
    other = write_plans(tmp_path / "other.geojson", {"X": COTTAGE})
    (row,) = upload(ann, "Mill", {"a.geojson": other})["report"]["files"]
    assert (row["status"], row["offers"], ids(ann)) == ("failed", {"replace": True}, [A, B])
    (row,) = upload(ann, "Mill", {"a.geojson": other}, replace="true")["report"]["files"]
    assert (row["retired"], ids(ann)) == ([A, B], ["Mill/a.geojson#X"])


def test_a_file_supersedes_one_of_another_name(ann, file, tmp_path):
    upload(ann, "Mill", {"P01.geojson": file})
    answer(ann.post("api/corrections", json={"plans": ["Mill/P01.geojson#A"], "fields": {"client": "Moss"}}))
    later = write_plans(tmp_path / "later.geojson", {"A": TWO_BED, "B": ONE_BED + STUDY})
    (row,) = upload(ann, "Mill", {"P02.geojson": later})["report"]["files"]
    assert (row["status"], row["offers"]) == ("added", {"supersedes": "Mill/P01.geojson"})
    assert upload(ann, "Mill", {"P02.geojson": later}, **row["offers"])["report"]["failed"] == []
    assert ids(ann) == ["Mill/P02.geojson#A", "Mill/P02.geojson#B"]
    assert ids(ann, where="client=Moss") == ["Mill/P02.geojson#A"]
    kept = answer(ann.get("api/originals", params={"file": "Mill/P02.geojson"}))
    assert [(each["name"], each["current"]) for each in kept] == [
        ("P02.geojson", True),
        ("P01.geojson", False),
    ]


def test_a_job_that_fails_keeps_its_files_and_holds_up_no_other(service, ann, file, cypher):
    cypher("CREATE CONSTRAINT one_each FOR (p:Plan) REQUIRE p.project IS UNIQUE")
    try:
        job = answer(send(ann, "Mill", {"a.geojson": file}, north="30"), 202)
        assert upload(ann, "Quay", {"b.geojson": write_plans(file)})["report"]["added"] == 1
    finally:
        cypher("DROP CONSTRAINT one_each")
    job = ended(ann, job)
    assert (job["state"], job["can_retry"]) == ("failed", True)
    job = ended(ann, answer(ann.post(f"api/uploads/{job['id']}/retry"), 202))
    assert (job["state"], job["error"], job["report"]["added"]) == ("done", None, 2)
    assert answer(ann.get("api/plan", params={"id": A}))["north"] == 30
    answer(ann.post(f"api/uploads/{job['id']}/retry"), 409)


def test_uploads_and_their_reports_are_lists(service, tmp_path):
    client, plan = service.client("ann", "editor"), write_plans(tmp_path / "a.geojson")
    job = upload(client, "Mill", {"a9.geojson": plan, "a10.geojson": b"{", "a1.geojson": b"{"})
    upload(client, "Quay", {"a.geojson": plan})
    route = f"api/uploads/{job['id']}/files"
    assert [row["status"] for row in answer(client.get(route))["files"]] == ["failed", "failed", "added"]
    rows = answer(client.get(route, params={"order": "source"}))["files"]
    assert [row["source"] for row in rows] == [f"Mill/a{number}.geojson" for number in (1, 9, 10)]
    second = client.get("api/uploads", params={"order": "files", "offset": 1})
    assert ([row["id"] for row in answer(second)], second.headers["Rfpa-Total"]) == ([job["id"]], "2")
