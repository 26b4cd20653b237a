"""Changes, revisions, retired plans and originals in the browser."""

# ruff: noqa: F811
import pytest
from playwright.sync_api import expect

from tests.support.files import ONE_BED, STUDY, write_plans
from tests.support.plans import TWO_BED, door, room
from tests.support.visiting import browser, visit  # noqa: F401

A, B = "Mill/a.geojson#A", "Mill/a.geojson#B"


@pytest.fixture
def revise(catalog, tmp_path):
    def ingest(**plans):
        file = write_plans(tmp_path / "a.geojson", plans)
        assert not catalog.acting_as("ann").ingest(file, project="Mill", uploaded=True).failed
        return file.read_bytes()

    return ingest


def agree(visitor, name):
    visitor.page.get_by_role("dialog").get_by_role("button", name=name).click()
    expect(visitor.page.get_by_role("dialog")).to_have_count(0)
    return visitor.settled()


def send(editor, file=None):
    """Upload through the form, and give the row of the one file."""
    if file:
        editor.open("upload").locator("input[multiple]").set_input_files(file)
        editor.page.get_by_label("Project").fill("Mill")
    editor.press("Upload").get_by_role("heading", name="Done").wait_for()
    return editor.page.locator(".files tbody tr")


@pytest.mark.parametrize("projects", [None, ["Mill"]])
def test_a_change_is_undone_and_the_undo_too(visit, service, catalog, revise, projects):
    revise(A=TWO_BED)
    for north in (10, 20):
        catalog.set(A, north=north)
    editor = visit(service, "editor", projects=projects)
    editor.refusals = {409}
    page = editor.follow("Changes")
    page.locator("tbody tr").nth(1).get_by_role("button", name="Undo").click()
    expect(agree(editor, "Undo").get_by_role("alert")).to_be_visible()
    for north in (10, 20):
        page.locator("tbody tr").first.get_by_role("button", name="Undo").click()
        agree(editor, "Undo")
        assert catalog.plan(A).north == north
    assert visit(service).open("changes").get_by_role("button", name="Undo").count() == 0


def test_revisions_are_compared_and_their_originals_downloaded(visit, service, catalog, revise):
    first = revise(A=TWO_BED, B=ONE_BED)
    revise(A=TWO_BED, B=ONE_BED + STUDY)
    catalog.set(B, fields={"status": "tender"})
    reader = visit(service)
    reader.open("plan", id=B)
    page = reader.follow("Revisions")
    expect(page.locator(".points")).not_to_contain_text("study", ignore_case=True)
    page.get_by_label("From revision").select_option("1")
    expect(page.locator(".points")).to_contain_text("study", ignore_case=True)
    expect(page.locator(".overlay > svg")).to_contain_text("Study")

    reader.follow("See the plan")
    reader.follow("Mill/a.geojson")
    page.get_by_label("From revision").select_option("1")
    expect(page.locator("table").first).to_contain_text("study", ignore_case=True)
    with page.expect_download() as download:
        page.get_by_role("link", name="a.geojson", exact=True).last.click()
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("a.geojson", first)


def test_a_retired_plan_is_seen_and_brought_back(visit, service, catalog, revise):
    revise(A=TWO_BED, B=ONE_BED)
    catalog.set(B, fields={"client": "Moss"})
    revise(A=TWO_BED)
    editor = visit(service, "editor")
    editor.follow("Changes")
    page = editor.follow("Retired plans")
    expect(page.locator("tbody tr")).to_contain_text("client")
    expect(editor.follow(B).locator(".overlay > svg")).to_be_visible()
    page.go_back()
    editor.press("Bring back")
    expect(page.locator("h1")).to_have_text("a.geojson#B")
    assert "Moss" in editor.text()


def test_a_report_offers_to_replace_and_to_supersede(visit, service, catalog, revise, tmp_path):
    revise(A=TWO_BED, B=ONE_BED)
    editor = visit(service, "editor")
    later = write_plans(tmp_path / "P02.geojson", {"A": TWO_BED, "B": ONE_BED + STUDY})
    expect(send(editor, later)).to_contain_text("2 added")
    editor.follow("It supersedes Mill/a.geojson…")
    expect(send(editor)).to_contain_text(f"{A} is now Mill/P02.geojson#A")
    assert catalog.find().ids == ["Mill/P02.geojson#A", "Mill/P02.geojson#B"]

    write_plans(
        later, {"X": (room("Living", 0, 0, 3, 11), room("Bedroom", 3, 0, 9, 2.5), door(3, 1, 3, 1.9))}
    )
    expect(send(editor, later)).to_contain_text("Failed")
    editor.follow("Replace the stored file…")
    expect(send(editor)).to_contain_text("Mill/P02.geojson#A is retired")
    assert catalog.find().ids == ["Mill/P02.geojson#X"]
