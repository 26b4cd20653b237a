"""Every list is sorted, paged and exported as a whole."""

import csv
import io

import openpyxl
import pytest

from rfpa_catalog.demo import write_block, write_library
from tests.conftest import emptied
from tests.support.files import write_plans
from tests.support.service import Service, answer

PLAN, FORMULA = "demo/alder-court.geojson#1.01", "=1+1"
LISTS = [
    ("plans", {}, "plans", "area"),
    ("types", {}, "plans", "area"),
    ("instances", {"id": PLAN}, "plans", "name"),
    ("similar", {"id": PLAN, "k": 12}, "plans", "area"),
    ("fit", {"width": 12, "depth": 12}, "plans", "width"),
    ("categories", {}, "categories", "plans"),
    ("buildings", {}, "buildings", "plans"),
    ("changes", {}, "changes", "change"),
    ("retired", {}, "plans", "plan_id"),
]


@pytest.fixture(scope="module")
def client(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    with emptied(database) as catalog:
        catalog.ingest(*write_library(folder), project="demo")
        catalog.ingest(write_plans(folder / "a.geojson"), project=FORMULA)
        for name in ("Weir", "Quay", "Lock"):
            catalog.ingest(write_block(folder / f"{name}.geojson"), project=name)
        gone = [write_plans(folder / f"{name}.geojson") for name in "bcd"]
        catalog.undo(catalog.ingest(*gone, project="Gone").change)
        with Service(catalog, tmp_path_factory.mktemp("service")) as service:
            yield service.client("ann", "editor")


def table(response):
    return list(csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


@pytest.mark.parametrize(("route", "asked", "key", "column"), LISTS)
def test_the_order_and_the_file_cover_the_whole_list(client, route, asked, key, column):
    def get(**more):
        return client.get(f"api/{route}", params=asked | more)

    whole = answer(get(limit=500))
    expected = sorted((row[column] for row in whole[key]), reverse=True)
    assert whole["total"] == len(expected) > 2
    pages = [answer(get(order=f"-{column}", limit=size, offset=at)) for at, size in ((0, 2), (2, 500))]
    assert [row[column] for page in pages for row in page[key]] == expected
    assert {page["total"] for page in pages} == {len(expected)}
    saved = table(get(order=f"-{column}", limit=1, offset=1, table="csv"))
    assert [row[column] for row in saved] == list(map(str, expected))
    assert "'zzz'" in answer(get(order="zzz"), 400)["detail"]


def test_missing_values_come_last_either_way(client):
    for order in ("undone_by", "-undone_by"):
        rows = answer(client.get("api/changes", params={"order": order}))["changes"]
        missing = [row["undone_by"] is None for row in rows]
        assert missing == sorted(missing) and len(set(missing)) == 2


def test_all_the_plans_of_a_list_can_be_saved(client):
    saved = client.get("api/instances", params={"id": PLAN, "limit": 1, "format": "csv"})
    listed = answer(client.get("api/instances", params={"id": PLAN}))["plans"]
    assert {row["plan_id"] for row in table(saved)} == {row["plan_id"] for row in listed} and len(listed) > 1


def test_text_never_becomes_a_formula(client):
    rows = table(client.get("api/changes", params={"table": "csv", "project": FORMULA}))
    assert [row["project"] for row in rows] == [f"'{FORMULA}"]
    book = openpyxl.load_workbook(io.BytesIO(client.get("api/plans", params={"table": "xlsx"}).content))
    cells = [cell for row in book.active for cell in row]
    assert FORMULA in [cell.value for cell in cells] and not any(cell.data_type == "f" for cell in cells)
