"""Buildings in the browser: the list, a building's floors, and where a plan lies."""

# ruff: noqa: F811
import csv

import pytest
from playwright.sync_api import expect

from rfpa_catalog.demo import write_block
from tests.conftest import emptied
from tests.support.service import Service
from tests.support.visiting import browser, visit  # noqa: F401


@pytest.fixture(scope="module")
def service(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("block")
    with emptied(database) as catalog:
        catalog.ingest(write_block(folder / "<b>weir.geojson"), project="Weir Walk")
        with Service(catalog, folder) as started:
            yield started


def test_from_the_list_to_a_flat_and_back_to_its_building(visit, service):
    reader = visit(service)
    page = reader.open("buildings")
    expect(page.locator("tbody tr")).to_contain_text("7 × 1-bed, 5 × 2-bed")
    reader.follow("<b>weir.geojson")
    expect(page.locator(".key-plan")).to_have_count(3)
    assert "view=floor" in page.get_by_role("link", name="Open the floor").nth(1).get_attribute("href")
    flat = page.locator(".key-plan").nth(1).locator("[data-plan]").first
    plan_id = flat.get_attribute("data-plan")
    flat.click()
    expect(page.locator("h1")).to_have_text(plan_id.partition("/")[2])
    place = page.locator("section", has_text="In its building")
    expect(place.locator("[data-plan]")).to_have_count(4)
    expect(place).to_contain_text("Floor 1")
    expect(place).to_contain_text("An open deck")
    place.get_by_role("link").click()
    expect(page.locator("h1")).to_have_text("<b>weir.geojson")


def test_a_reader_of_another_project_sees_none(visit, service):
    page = visit(service, projects=["Mill Lane"]).open("buildings")
    expect(page.locator("main")).to_contain_text("There is no building yet.")


def test_a_table_is_sorted_by_its_headings_and_saved_whole(visit, service):
    reader = visit(service)
    page = reader.open("changes")
    for _ in range(2):
        reader.follow("Who")
    expect(page.locator("th[aria-sort=descending]")).to_have_text("Who")
    expect(page.get_by_label("Order")).to_have_value("-user")
    page.get_by_label("Format").select_option(label=".csv")
    with reader.download("Export").open(encoding="utf-8-sig", newline="") as file:
        assert [row["project"] for row in csv.DictReader(file)] == ["Weir Walk"]
