"""Checking flats against a standard or a brief, in the browser."""

# ruff: noqa: F811
import csv
from dataclasses import replace
from io import BytesIO

import pytest
from openpyxl import load_workbook
from playwright.sync_api import expect

from tests.conftest import emptied
from tests.support.plans import two_bed, two_storey
from tests.support.service import Service
from tests.support.visiting import PHONE, browser, visit  # noqa: F401

FLATS = 50
BRIEF = "[area]\nbathroom = { min = 6 }  # m², “roomy”\n[door_width]\nbathroom = { min = 0.8 }\n"


@pytest.fixture(scope="module")
def service(database, tmp_path_factory):
    with emptied(database) as catalog:
        catalog.add([replace(two_bed(), plan_id=f"{number:02}") for number in range(FLATS)], project="Mill")
        catalog.add([replace(two_storey(), plan_id="<i>house")], project="=Lane")
        with Service(catalog, tmp_path_factory.mktemp("service")) as started:
            yield started


def figures(reader):
    return reader.settled().locator(".figures dd").all_inner_texts()


def test_a_standard_is_checked_paged_and_marked_by_keyboard(visit, service):
    reader = visit(service)
    page = reader.open("check")
    reader.tab_to(page.locator("#check"))
    page.keyboard.press("Enter")
    expect(page.locator(".opener")).to_have_count(48)
    assert figures(reader) == ["0", str(FLATS + 1), "0"]
    assert "Open Government Licence" in reader.text()
    reader.follow("Next")
    flat = page.get_by_role("button", name="Mill/49")
    reader.tab_to(flat)
    page.keyboard.press("Enter")
    for _ in range(2):  # the address keeps all of it
        expect(page.locator(".details [data-miss]")).to_have_count(2)
        marks = page.locator(".details [data-miss] title").all_text_contents()
        listed = page.locator(".details ol li").all_inner_texts()
        assert [words.lower() for words in listed] == [f"{words.lower()}." for words in marks]
        assert "ceiling heights" in page.locator(".details ul").inner_text()
        page.reload()
    cells = page.locator("tr", has=flat).locator("td")
    expect(cells).to_contain_text(["met", "missed0, not 2", "missed69.75, not 70", "cannot tell"])


def test_a_brief_is_pasted_or_opened_and_stays_through_a_search(visit, service, tmp_path):
    reader = visit(service)
    reader.refusals.add(400)
    page = reader.open("check")
    reader.press("Edit a copy")
    assert "[gia]" in page.locator("#brief").input_value()
    page.locator("#brief").fill("[area]\nbathrom = { min = 6 }")
    reader.press("Check")
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'bathroom'")
    (tmp_path / "ours.toml").write_text(BRIEF, encoding="utf-8")
    page.locator("#file").set_input_files(tmp_path / "ours.toml")
    expect(page.locator(".figures dd")).to_have_text(["1", str(FLATS), "0"])
    page.locator("[name=q]").fill("one bedroom")
    reader.press("Check")
    expect(page.locator(".opener")).to_have_text(["=Lane/<i>house"])
    page.reload()
    assert figures(reader) == ["1", "0", "0"] and page.locator("#brief").input_value() == BRIEF
    reader.open("check", brief="eJw")
    assert "cut off" in reader.text()


def test_the_export_holds_every_flat_and_no_formula(visit, service):
    reader = visit(service)
    page = reader.open("check", standard="ndss")
    sheet = load_workbook(BytesIO(reader.download("Export").read_bytes()))["Plans"]
    assert (sheet.max_row, sheet["A2"].value, sheet["A2"].data_type) == (FLATS + 2, "=Lane/<i>house", "s")
    page.get_by_label("Format").select_option(label=".csv")
    with reader.download("Export").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert (len(rows), rows[0]["plan_id"]) == (7 * (FLATS + 1), "'=Lane/<i>house")


def test_it_fits_a_phone(visit, service):
    page = visit(service, device=PHONE).open("check", standard="ndss", plan="Mill/01")
    expect(page.locator(".details svg")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(".table").evaluate("table => table.scrollWidth <= table.clientWidth")
