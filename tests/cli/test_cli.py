"""The commands, run as a user runs them."""

import ast
import csv
import io
import socket
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

import rfpa_cli
import rfpa_web
from rfpa_catalog import server
from rfpa_cli.output import table_lines
from tests.support.command import Command
from tests.support.files import MYSTERY, ONE_BED, write_plans
from tests.support.plans import TWO_BED

A, B = "p/a.geojson#A", "p/a.geojson#B"


@pytest.fixture
def file(tmp_path):
    return write_plans(tmp_path / "p" / "a.geojson", {"A": TWO_BED, "B": ONE_BED + MYSTERY})


def test_from_ingest_to_remove(rfpa, file, tmp_path):
    (file.parent / "empty.ifc").touch()
    report = rfpa.json("ingest", file.parent, code=1)
    assert (report["added"], report["skipped"], len(report["failed"])) == (2, 0, 1)
    assert {"source", "message"} == set(report["warnings"][0])

    found = rfpa("find", "two-bed plans with south balcony", "--html", tmp_path / "found.html")
    assert A in found.stdout
    assert "Read as: 2 bedrooms; a balcony in the south" in found.stderr
    assert "<svg" in (tmp_path / "found.html").read_text(encoding="utf-8")
    assert "Left out 1 plan whose bedroom count" in rfpa("find", "--bedrooms", "2").stderr

    assert rfpa.json("set", B, "--room", "Qzx 7=bedroom", "job=007", "year=2020", "see=a/b") == {"changed": 1}
    assert rfpa.json("show", B, "-o", tmp_path / "b.svg")["fields"] == {
        "job": "007",
        "see": "a/b",
        "year": 2020,
    }
    assert ElementTree.parse(tmp_path / "b.svg").getroot().tag.endswith("svg")
    assert "computed" in rfpa("set", A, "bedrooms=5", code=1).stderr
    assert "2 plans in 2 programs" in rfpa("categorize", "--refresh").stdout

    rows = rfpa.json(
        "query",
        "MATCH (p:Plan {bedrooms: $n}) RETURN p.plan_id AS plan_id ORDER BY plan_id",
        "-p",
        "n=2",
        "--iou-to",
        A,
    )
    assert [(row["plan_id"], row["rfp_iou"] == 1) for row in rows] == [(A, True), (B, False)]
    assert "--write" in rfpa("query", "MATCH (p:Plan) SET p.x = 1", code=1).stderr

    assert "--force" in rfpa("remove", "--project", "p", code=1).stderr
    assert rfpa.json("remove", "--find", "south balcony") == {"removed": 1}
    assert rfpa.json("projects") == [{"project": "p", "plans": 1}]


def test_the_demo(catalog, database, tmp_path):
    rfpa = Command(cwd=tmp_path)
    rows = rfpa.json("demo", "--catalog", database)
    assert [row["plan_id"] for row in rows] == catalog.find("2 bed, south balcony").ids != []
    assert (
        (tmp_path / "rfpa-demo.html").read_text(encoding="utf-8").count("<svg") >= len(catalog.find()) >= 60
    )
    assert rfpa.json("demo", "--catalog", database) == rows


def test_files_need_no_database(file, tmp_path):
    rfpa = Command(tmp_path / "never made", cwd=tmp_path)
    result = rfpa.json("compare", f"{file}#A", A, "-o", "both.svg")
    assert (result["same_location"], result["rfp_ged"], result["rfp_ged_rough"], result["rfp_iou"]) == (
        True,
        0,
        0,
        1,
    )
    assert "balcony" in rfpa("show", A).stdout
    assert "There is no file" in rfpa("compare", "./gone.png", A, code=1).stderr
    assert {each.name for each in tmp_path.iterdir()} == {"p", "both.svg"}


def test_an_id_that_is_also_a_path_means_the_corrected_plan(catalog, database, file, tmp_path):
    catalog.ingest(file)
    catalog.set(A, north=90)
    rfpa = Command(database, cwd=tmp_path)
    assert (rfpa.json("show", A)["north"], rfpa.json("show", f"./{A}")["north"]) == (90, 0)


def test_text_stays_text(rfpa, catalog, file):
    project = "=SUM(1)[bold]\x1b[2J"
    catalog.ingest(file, project=project)
    row = next(csv.DictReader(io.StringIO(rfpa("find", "--format", "csv").stdout)))
    assert row["project"] == f"'{project}"
    assert "=SUM(1)[bold] [2J" in rfpa("find").stdout
    assert rfpa.json("set", f"{project}/a.geojson#A", "note==1") == {"changed": 1}


def test_wrong_usage_exits_with_2_and_failure_with_1(rfpa, file, tmp_path):
    assert "'jacuzzi'" in rfpa("find", "2 bed with jacuzzi", code=2).stderr
    assert "no plan 'p/x'" in rfpa("show", "p/x", code=1).stderr
    assert "Choose from" in rfpa("ingest", file, "--loader", "step", code=2).stderr
    assert "No such file" in rfpa("show", f"{file}#A", "-o", tmp_path / "gone" / "a.svg", code=1).stderr


def test_a_wrong_password_and_an_unreachable_server(database):
    wrong = Command(server.status(database).uri, NEO4J_PASSWORD="wrong")
    assert "NEO4J_PASSWORD" in wrong("find", code=1).stderr
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"bolt://127.0.0.1:{unheard.getsockname()[1]}"
        assert "cannot be reached" in Command()("--catalog", address, "find", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "absent"),
    [
        (["--help"], {"neo4j", "numba", "geopandas", "numpy"}),
        (["find", "2 bed"], {"numba", "geopandas", "shapely", "pandas.core"}),
        (["show", A, "-o", "a.svg"], {"numba", "geopandas"}),
        (["compare", A, A], {"scipy.linalg", "geopandas"}),
        (["similar", A], {"scipy.linalg", "geopandas"}),
        (["export", A, "-o", "a.geojson"], {"geopandas", "pandas.core"}),  # it measures clear widths
        (["export", A, "-o", "a.csv"], {"numba", "geopandas", "pandas.core"}),
        (["categorize"], {"numba", "geopandas"}),
        (["ingest", "p"], {"numba", "geopandas"}),
        (["remove", A], {"numba", "geopandas"}),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_commands_import_only_what_they_need(rfpa, catalog, file, tmp_path, arguments, absent):
    catalog.ingest(file)
    line = [sys.executable, "-X", "importtime", "-m", "rfpa_cli", *arguments]
    done = subprocess.run(
        line, env=rfpa.environment, cwd=tmp_path, input="", capture_output=True, encoding="utf-8", check=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not absent & imported


def test_the_demo_goes_where_the_catalog_option_says(catalog, database, tmp_path):
    Command(cwd=tmp_path)("--catalog", database, "demo")
    assert list(catalog.projects()) == ["demo"]


def test_help_lists_the_filters_and_gives_switches_no_value():
    text = Command()("types", "-h").stdout
    assert "--bedrooms N|LOW:HIGH" in text
    assert "<bool>" not in text


def test_a_narrow_table_breaks_no_id_or_figure():
    rows = [
        {"plan_id": "Mill Lane/block-a.ifc#A", "iou": 0.5, "why": "it has one more bedroom, off the hall"},
        {"plan_id": "寝室", "iou": 0.125, "why": ""},
    ]
    assert list(table_lines(rows, list(rows[0]), width=32)) == [
        "plan_id                     iou",
        "   why",
        "─" * 32,
        "Mill Lane/block-a.ifc#A   0.500",
        "   it has one more bedroom, off",
        "   the hall",
        "寝室                      0.125",
    ]
    assert len(list(table_lines(rows, list(rows[0])))) == 4


def test_a_north_for_many_plans_warns_of_those_whose_files_give_another(rfpa, catalog, tmp_path):
    assert "is empty" in rfpa("find").stderr
    known = write_plans(tmp_path / "p" / "known.geojson", north=80)
    catalog.ingest(known, write_plans(tmp_path / "p" / "unknown.geojson", north="unknown"))
    assert not rfpa("set", "--project", "p", "--find", "north unknown", "--north", 25).stderr
    assert sorted(row["north"] for row in catalog.find()) == [25, 80]
    assert "overrules the north of 1 plan " in rfpa("set", "--project", "p", "--north", 25).stderr


def test_the_command_and_the_web_layer_never_reach_a_catalogs_store():
    files = [file for package in (rfpa_cli, rfpa_web) for file in Path(package.__file__).parent.rglob("*.py")]
    assert files
    for file in files:
        nodes = ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        assert not any(isinstance(node, ast.Attribute) and node.attr == "store" for node in nodes), file
