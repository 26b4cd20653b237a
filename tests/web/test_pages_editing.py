"""What an editor does in the browser: uploading, reviewing, correcting and removing."""

# ruff: noqa: F811
import math

import pytest
from playwright.sync_api import expect

from tests.support.browser import is_firefox
from tests.support.files import MYSTERY, ONE_BED, turned, write_plans
from tests.support.plans import TWO_BED, door, room
from tests.support.visiting import TABLET, browser, visit  # noqa: F401

PLAN = "Mill/a.geojson#A"
HOSTILE = """<img src=x onerror=alert(1)> "a" 'b' &amp; =1+1 %41 ?view=x#y"""


def middle(locator):
    box = locator.bounding_box()
    return complex(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def test_dropped_files_are_read_and_reported(visit, service, catalog, tmp_path):
    editor = visit(service, "editor")
    editor.open()
    page = editor.follow("Upload the first plans")
    page.get_by_label("Project").fill("Mill")
    editor.press("Upload")
    expect(page.get_by_role("alert")).to_contain_text("some files first")
    files = {
        "a.geojson": write_plans(tmp_path / "a.geojson").read_text("utf-8"),
        "torn.geojson": '{"type": "Feat',
    }
    transfer = page.evaluate_handle(
        """(files) => {
          const transfer = new DataTransfer();
          for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
          return transfer;
        }""",
        files,
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": transfer})
    expect(page.locator(".drop")).to_contain_text("a.geojson, torn.geojson")
    page.get_by_label("North").fill("90")
    editor.press("Upload")
    page.get_by_role("heading", name="Done, 1 failed").wait_for()
    assert catalog.plan(PLAN).north == 90
    page.reload()
    expect(page.locator(".report tbody")).to_contain_text("torn.geojson")
    expect(page.locator(".figures div", has_text="added").locator("dd")).to_have_text("1")
    editor.follow("See the plans")
    assert editor.names() == ["a.geojson#A"]
    editor.follow("Upload")
    assert "Done, 1 failed" in editor.text()


def test_a_dropped_folder_keeps_its_files_apart(browser, visit, service, catalog, tmp_path):
    if is_firefox(browser):
        pytest.skip("Playwright cannot hand Firefox a folder")
    for block in ("east", "west"):
        write_plans(tmp_path / "site" / block / "a.geojson")
    editor = visit(service, "editor")
    page = editor.open("upload")
    at, devtools = middle(page.locator(".drop")), page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(tmp_path / "site")], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": kind, "x": at.real, "y": at.imag, "data": data})
    expect(page.locator(".drop")).to_contain_text("2 files")
    page.get_by_label("Project").fill("Mill")
    editor.press("Upload")
    page.get_by_role("heading", name="Done", exact=True).wait_for()
    assert catalog.find().ids == ["Mill/site/east/a.geojson#A", "Mill/site/west/a.geojson#A"]


def test_the_queue_is_worked_through_by_typing_a_room_and_by_accepting(visit, service, catalog, ingest):
    twins = (*ONE_BED, *MYSTERY, room("Qzx 7", 12, 0, 15, 5), door(12, 1, 12, 1.9))
    ingest({"A": ONE_BED + MYSTERY, "B": twins})
    editor = visit(service, "editor", device=TABLET)
    page = editor.open("review")
    page.get_by_text("Schedule and north").click()
    page.get_by_label("Type of Qzx 7").select_option("bedroom")
    editor.press("Save room types")
    assert catalog.show(PLAN)["bedrooms"] == 2 and "2 bedrooms" in editor.text()
    assert editor.names() == ["a.geojson#B"]
    editor.press("Next")
    page.get_by_label("Type of Qzx 7").last.select_option("study")
    editor.press("Save room types")
    editor.press("Accept 1 bedroom")
    settled = catalog.show("Mill/a.geojson#B")
    assert [each["type"] for each in settled["rooms"][-2:]] == ["other", "study"]
    assert (settled["bedrooms"], settled["changed_by"]) == (1, editor.name)
    assert "No plan's bedroom count is in doubt" in editor.text()


@pytest.mark.parametrize(("turn", "north"), [(30, "unknown"), (-117.5, 200)])
def test_north_dragged_towards_the_balcony_is_stored_so(visit, service, catalog, ingest, turn, north):
    """The drawing stands square to the page, however the plan lies in its source."""
    ingest({"A": turned(TWO_BED, turn)}, north=north)
    editor = visit(service, "editor")
    page = editor.open("review", id=PLAN, lack="north")
    living, balcony = (middle(page.locator(f".sheet [data-room='{index}']")) for index in (0, 5))
    centre = middle(page.get_by_role("slider"))
    end = centre + 60 * (balcony - living) / abs(balcony - living)
    page.mouse.move(centre.real + 30, centre.imag - 30)
    page.mouse.down()
    page.mouse.move(end.real + 1, end.imag + 1, steps=3)
    page.mouse.up()
    editor.press("Save north")
    assert catalog.plan(PLAN).north == pytest.approx(180 - turn, abs=0.01)
    assert catalog.find("north balcony").ids == [PLAN]
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", "0")


def test_north_by_keyboard_for_a_whole_file(visit, service, catalog, ingest):
    ingest({"A": turned(TWO_BED, 30), "B": ONE_BED}, north="unknown")
    ingest(None, "b.geojson", north="unknown")
    editor = visit(service, "editor")
    page = editor.open("review", lack="north")
    expect(page.locator(".needle")).to_be_hidden()
    editor.press("Save north")
    assert len(catalog.find("north unknown")) == 3, "an arrow that was never turned is not saved"
    editor.open("review", lack="north")
    editor.tab_to(page.get_by_role("slider"))
    for key in ("Shift+ArrowRight", "PageUp", "ArrowLeft"):
        page.keyboard.press(key)
    editor.tab_to(page.get_by_role("button", name="Save for the whole file"))
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Set north for 2 plans?")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert editor.names() == ["b.geojson#A"]
    assert all(
        math.isclose(each.north, 104 - 30, abs_tol=0.01) for each in catalog.plans([PLAN, PLAN[:-1] + "B"])
    )


def test_saving_one_form_keeps_what_is_typed_in_another_and_both_can_be_withdrawn(
    visit, service, catalog, ingest
):
    ingest({"A": ONE_BED + MYSTERY})
    editor = visit(service, "editor")
    page = editor.open("review")
    page.get_by_text("Schedule and north").click()
    page.get_by_label("Type of Qzx 7").select_option("bedroom")
    page.get_by_label("Degrees clockwise").fill("45")
    editor.press("Save north")
    expect(page.get_by_label("Type of Qzx 7")).to_have_value("bedroom")
    page.get_by_role("slider").press("PageUp")
    editor.press("Save room types")
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuenow", "60")
    assert (catalog.show(PLAN)["bedrooms"], catalog.plan(PLAN).north) == (2, 45)

    editor.press("Withdraw the correction")
    expect(page.get_by_label("Degrees clockwise")).to_have_value("0")
    editor.press("Withdraw the correction of Qzx 7")
    assert (catalog.show(PLAN)["bedrooms"], catalog.plan(PLAN).north) == (None, 0)
    assert "Withdraw" not in editor.text()


def test_own_fields_and_removal(visit, service, catalog, ingest):
    ingest({"A": TWO_BED, "B": ONE_BED})
    editor = visit(service, "editor")
    editor.refusals = {409}
    page = editor.open("plan", id=PLAN)
    for name, value in {"year": "2021", "job": "007", "bedrooms": "9", "note": "x"}.items():
        page.get_by_label("Field").fill(name)
        page.get_by_label("Value").fill(value)
        editor.press("Set")
        assert page.get_by_role("alert").count() == (name == "bedrooms")
    editor.press("Clear note")
    assert catalog.show(PLAN)["fields"] == {"year": 2021, "job": "007"}
    assert "year set to 2021" in editor.text()
    editor.follow("007")
    assert editor.names() == ["a.geojson#A"]

    editor.open("plan", id=PLAN)
    catalog.set(PLAN, north=45, rooms={"Kitchen": "study"})
    for last in ("Cancel", "Remove"):
        page.get_by_role("button", name="Remove").click()
        for lost in ("year", "job", "north", "Kitchen", "earlier revisions"):
            expect(page.get_by_role("dialog")).to_contain_text(lost, ignore_case=True)
        assert PLAN in catalog
        page.get_by_role("dialog").get_by_role("button", name=last).click()
        expect(page.get_by_role("dialog")).to_have_count(0)
    page.get_by_text(f"Removed {PLAN}").wait_for()
    assert editor.names() == ["a.geojson#B"] and PLAN not in catalog


def test_escape_removes_nothing(visit, service, catalog, ingest):
    ingest(None)
    editor = visit(service, "editor")
    page = editor.open("plan", id=PLAN)
    for key in ("Escape", "Enter"):
        page.get_by_role("button", name="Remove").click()
        page.get_by_role("dialog").wait_for()
        page.keyboard.press(key)
        expect(editor.settled().get_by_role("dialog")).to_have_count(0)
    assert PLAN in catalog


def test_hostile_names_stay_text_in_every_view(visit, service, catalog, ingest):
    marked = (*ONE_BED, room(f"</title></svg>{HOSTILE}", 8.5, 0, 12, 5), MYSTERY[1])
    ingest({HOSTILE: marked, "B": TWO_BED}, project=HOSTILE)
    (plan,), (other,) = catalog.find("needs review").ids, catalog.find("two bed").ids
    catalog.set([plan], fields={HOSTILE: HOSTILE})
    editor = visit(service, "editor")
    editor.refusals = {400, 404}
    for view, parameters in [
        ("search", {"project": HOSTILE}),
        ("search", {"q": HOSTILE}),
        ("types", {}),
        ("plan", {"id": plan}),
        ("plan", {"id": HOSTILE}),
        ("similar", {"id": other}),
        ("compare", {"a": plan, "b": other}),
        ("fit", {"width": 20, "depth": 20}),
        ("queries", {"name": "needs_review"}),
        ("changes", {}),
        ("history", {"id": plan}),
        ("file", {"id": f"{HOSTILE}/a.geojson"}),
        ("review", {}),
    ]:
        page = editor.open(view, **parameters)
        assert page.locator("main img, main [onerror]").count() == 0, view
        assert HOSTILE in editor.text() or parameters.get("q") or parameters.get("id") == HOSTILE, view
    page.get_by_text("Schedule and north").click()
    page.locator("td select").last.select_option("bedroom")
    editor.press("Save room types")
    editor.follow(plan)
    assert (
        page.locator("h1").inner_text().startswith("a.geojson#<img") and catalog.show(plan)["bedrooms"] == 2
    )
