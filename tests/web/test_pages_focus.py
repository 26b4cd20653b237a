"""The keyboard's focus is never lost: after a save, a dialog or a redraw it is where the user was."""

# ruff: noqa: F811
import pytest
from playwright.sync_api import expect

from tests.support.files import ONE_BED
from tests.support.plans import TWO_BED
from tests.support.visiting import browser, visit  # noqa: F401

A = "Mill/a.geojson#A"


@pytest.fixture
def editor(visit, service, ingest):
    ingest({"A": TWO_BED, "B": ONE_BED})
    return visit(service, "editor")


def enter(visitor, name):
    """Press a button by the keyboard."""
    visitor.page.get_by_role("button", name=name, exact=True).last.press("Enter")


def holds_focus(locator):
    expect(locator.and_(locator.page.locator(":focus-within"))).to_have_count(1)


def test_a_control_that_is_drawn_again_keeps_it_and_one_that_goes_leaves_it_in_its_place(editor):
    page = editor.open("plan", id=A)
    page.get_by_label("Field").fill("status")
    page.get_by_label("Value").fill("built")
    page.keyboard.press("Enter")
    page.get_by_text("Field saved.").wait_for()
    expect(page.get_by_label("Value")).to_be_focused()
    enter(editor, "Clear status")
    page.get_by_text("Cleared status.").wait_for()
    holds_focus(page.locator("section", has_text="Own fields"))
    page.keyboard.press("Tab")
    expect(page.get_by_label("Field")).to_be_focused()


def test_it_returns_from_a_dialog_and_from_an_announcement(editor, catalog):
    page = editor.open("review", id=A, lack="north")
    whole_file = page.get_by_role("button", name="Save for the whole file…")
    page.get_by_label("Degrees clockwise").fill("45")
    for keys in (["Escape"], ["Tab", "Enter"]):
        whole_file.press("Enter")
        page.get_by_role("dialog").wait_for()
        for key in keys:
            page.keyboard.press(key)
        expect(page.locator("dialog")).to_have_count(0)
        editor.settled()
        expect(whole_file).to_be_focused()
    enter(editor, "Undo that")
    page.get_by_text("The change is undone.").wait_for()
    expect(whole_file).to_be_focused()
    assert catalog.plan(A).north == 0


def test_it_never_moves_to_the_same_button_of_another_row(editor, catalog):
    for name in "AB":
        catalog.set(f"Mill/a.geojson#{name}", north=10)
    page = editor.open("changes")
    page.get_by_role("button", name="Undo").first.press("Enter")
    page.get_by_role("dialog").get_by_role("button", name="Undo").press("Enter")
    page.get_by_text("The change is undone.").wait_for()
    holds_focus(page.locator("tbody tr").first)
    expect(page.locator("button:focus")).to_have_count(0)


def test_a_part_that_comes_late_gets_it_back(editor):
    page, held = editor.open(), []
    page.route("**/api/plans*", lambda route: held.append(route))
    page.get_by_label("One plan a type").press("Space")
    expect(page.get_by_label("One plan a type")).to_have_count(0)
    holds_focus(page.locator(".beside"))
    held[0].continue_()
    expect(page.get_by_label("One plan a type")).to_be_focused()
