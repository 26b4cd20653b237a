"""Asking in the browser: chips, completions, refusals, other readings, own fields and named queries."""

# ruff: noqa: F811
import pytest
from playwright.sync_api import expect

from rfpa_catalog.demo import write_library
from tests.conftest import emptied
from tests.support.service import Service
from tests.support.visiting import browser, visit  # noqa: F401


@pytest.fixture(scope="module")
def library(database, tmp_path_factory):
    with emptied(database) as catalog:
        catalog.ingest(*write_library(tmp_path_factory.mktemp("plans")), project="demo")
        catalog.set(find="2 bed", fields={"status": "built"})
        catalog.set(find="studio", fields={"status": "sold"})
        yield catalog


@pytest.fixture(scope="module")
def service(library, tmp_path_factory):
    with Service(library, tmp_path_factory.mktemp("service")) as started:
        yield started


def total(reader):
    return int(reader.settled().locator(".tally b").inner_text().split()[0])


def test_a_filter_is_a_condition_of_its_own_and_each_condition_is_a_chip(visit, service, library):
    reader = visit(service)
    page = reader.open(q="50 to 200 m², without study", facet="status")
    for choice in ("#storeys-1", "#balcony_side-south", "[id='where-status%3Dbuilt']"):
        page.locator(choice).click()
        reader.settled()
    rest = "1 storey; south balcony; status built"
    assert total(reader) == library.find(f"50 to 200 m²; no study; {rest}").total > 0
    expect(page.locator(".chips a")).to_have_count(5)
    page.locator(".chips a").first.click()
    assert total(reader) == library.find(f"no study; {rest}").total
    reader.follow("Take off status: built")
    page.reload()
    assert total(reader) == library.find("no study; 1 storey; south balcony").total


def test_a_completion_is_chosen_by_keyboard_and_a_refusal_is_mended_by_a_click(visit, service, library):
    reader = visit(service)
    reader.refusals = {400}
    page = reader.open("types")
    box = page.get_by_role("combobox", name="Search")
    box.fill("2 bed with balc")
    expect(box).to_have_attribute("aria-expanded", "true")
    box.press("Escape")
    expect(page.get_by_role("listbox")).to_be_hidden()
    box.press("ArrowDown")
    expect(box).to_have_attribute("aria-expanded", "true")
    box.press("ArrowDown")
    chosen = page.locator(f"#{box.get_attribute('aria-activedescendant')}").inner_text()
    box.press("Enter")
    assert total(reader) == library.types(chosen).total
    expect(box).to_have_value(chosen)

    reader.open(q="2 bed with stdy")
    expect(page.get_by_role("alert").locator("mark")).to_have_text("stdy")
    page.get_by_role("alert").get_by_role("link").first.click()
    assert total(reader) == library.find("2 bed with study").total


def test_another_reading_is_one_click_away(visit, service, library):
    reader = visit(service)
    for phrase, place in (("without balcony and study", ".reading"), ("south balcony", ".note")):
        other = library.find(phrase).alternatives[0].phrase
        reader.open(q=phrase).locator(place).get_by_role("link").first.click()
        assert total(reader) == library.find(other).total
        expect(reader.page.locator("#q")).to_have_value(other)


def test_a_named_query_takes_parameters_and_a_search(visit, service, library):
    reader = visit(service)
    page = reader.open("queries", name="second_wc")
    page.locator("[name=count]").press("ArrowDown")
    page.get_by_role("combobox", name="Among").fill("2 bed")
    page.keyboard.press("Enter")  # a click on Ask could meet the completions as they open over it
    page.get_by_text("Read as: 2 bedrooms").wait_for()
    reader.settled()
    reader.follow("Area")
    page.reload()
    expected = library.query_rows("second_wc", {"count": 1}, phrase="2 bed", order="area")
    assert expected.total != library.query_rows("second_wc", phrase="2 bed").total
    assert reader.settled().locator("tbody a").all_inner_texts() == expected.ids
