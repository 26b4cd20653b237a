"""Working through the queues for review, in the browser and over HTTP."""

# ruff: noqa: F811
import re

import ezdxf
import pytest
from playwright.sync_api import expect

from rfpa_web.routes.review import PAGE_SIZE
from tests.support.corridor_block import block, write_block
from tests.support.files import MYSTERY, ONE_BED, write_plans
from tests.support.plans import TWO_BED, door, room
from tests.support.service import answer, upload
from tests.support.visiting import browser, visit  # noqa: F401

A, B, C = (f"Mill/a.geojson#{name}" for name in "ABC")
DOUBTFUL = ONE_BED + MYSTERY


@pytest.fixture
def sketch(tmp_path):
    """A drawing in which no room closes."""
    drawing = ezdxf.new(units=6)
    for x in range(0, 12, 3):
        drawing.modelspace().add_line((x, 0), (x + 1, 8))
    drawing.saveas(tmp_path / "sketch.dxf")
    return tmp_path / "sketch.dxf"


def named(name):
    """A flat with a room of this name."""
    return (*ONE_BED, room(name, 8.5, 0, 12, 5), MYSTERY[1])


def test_the_queue_goes_on_over_its_pages_and_past_what_is_settled(service, catalog, ingest):
    ingest({f"{number:02}": DOUBTFUL for number in range(PAGE_SIZE + 2)})
    ingest({"A": DOUBTFUL}, project="Other", north="unknown")
    ids, client = catalog.find(project="Mill").ids, service.client("ann")

    def place(**params):
        found = answer(client.get("api/review/queue", params={"project": "Mill", **params}))
        shown = [row["plan_id"] for row in found["plans"]]
        return found["id"], found["position"], found["previous"], found["next"], shown

    assert place() == (ids[0], 1, ids[-1], ids[1], ids[:PAGE_SIZE])
    assert place(page=2) == place(page=9) == (ids[-2], PAGE_SIZE + 1, ids[-3], ids[-1], ids[-2:])
    catalog.set(ids[-2:], reviewed=True)
    assert place(id=ids[-2]) == (ids[-2], None, ids[-3], ids[0], ids[:PAGE_SIZE])
    assert place(lack="north") == (None, None, None, None, [])
    assert place(project="Other")[1:4] == (1, None, None)
    assert answer(client.get("api/review/queue"))["counts"].items() >= {("bedrooms", 13), ("north", 1)}


def test_a_room_name_finds_only_plans_whose_type_rests_on_it(catalog, ingest):
    ingest({"A": DOUBTFUL, "B": named("QZX  7"), "C": DOUBTFUL, "D": TWO_BED, "E": named("Room")})
    ingest({"A": DOUBTFUL}, project="Other")
    catalog.set(C, rooms={"Qzx 7": "study"})
    assert catalog.plans_with_room("qzx 7", project="Mill") == [A, B]
    assert (
        catalog.plans_with_room("Room", project="Mill") == catalog.plans_with_room("", project="Mill") == []
    )
    assert catalog.acting_as("bo", projects=["Other"]).plans_with_room("Qzx 7", project="Mill") == []


def test_a_key_goes_to_the_next_and_accepting_says_the_count_and_is_undone(visit, service, catalog, ingest):
    ingest({"A": DOUBTFUL, "B": DOUBTFUL, "C": DOUBTFUL})
    editor = visit(service, "editor")
    page = editor.open("review")
    in_hand = page.locator(".tally").first
    for key, plan, place in [
        ("n", B, "2 of 3"),
        ("n", C, "3 of 3"),
        ("n", A, "1 of 3"),
        ("Shift+N", C, "3 of 3"),
    ]:
        page.keyboard.press(key)
        expect(in_hand).to_contain_text(f"{plan}{place}")
        editor.settled()
    editor.press("Accept 1 bedroom")
    expect(in_hand).to_contain_text("Settled · 2 left")
    assert (catalog.show(C)["bedrooms"], catalog.show(C)["changed_by"]) == (1, editor.name)
    editor.press("Undo")
    expect(in_hand).to_contain_text("3 of 3")
    assert catalog.show(C)["bedrooms"] is None
    page.go_back()
    expect(in_hand).to_contain_text(A)


def test_a_key_that_is_typed_ahead_accepts_nothing(visit, service, catalog, ingest):
    ingest({"A": DOUBTFUL, "B": DOUBTFUL})
    editor, held = visit(service, "editor"), []
    page = editor.open("review")
    page.route("**/api/review/queue*", lambda route: held.append(route), times=1)
    with page.expect_request("**/api/review/queue*"):
        page.keyboard.type("na")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator(".tally").first).to_contain_text(B)
    editor.settled().keyboard.press("a")
    expect(page.locator(".tally").first).to_contain_text("Settled")
    assert catalog.find("needs review").ids == [A]


def test_one_click_mends_a_flat_and_another_its_copies(visit, service, catalog, tmp_path):
    joined = [door(8, 3, 8, 3.9, storey) for storey in range(3)]
    catalog.ingest(write_block(tmp_path / "block.geojson", [*block(3), *joined]), project="Mill")
    doubtful = catalog.find("needs review").ids
    editor = visit(service, "editor")
    page = editor.open("review")
    page.locator(".doubt .buttons button").first.click()
    expect(page.locator(".tally").first).to_contain_text("Settled")
    editor.press("Do the same to 2 copies")
    expect(page.locator("main")).to_contain_text("No plan's bedroom count is in doubt")
    assert len(catalog.find("one bed")) == 9
    for _ in range(2):
        editor.press("Undo")
    expect(page.locator(".queue .card")).to_have_count(len(doubtful))
    assert catalog.find("needs review").ids == doubtful


def test_a_rooms_type_offers_itself_to_the_project_as_one_change(visit, service, catalog, ingest):
    ingest({"A": DOUBTFUL, "B": DOUBTFUL, "C": DOUBTFUL, "D": TWO_BED})
    editor = visit(service, "editor")
    page = editor.open("review")
    editor.press("Type it as bedroom")
    for undo in ("Undo", "Undo that"):  # the offer is made beside the floor, and under the schedule
        editor.press("Read ‘Qzx 7’ as bedroom in 2 more plans of Mill")
        expect(page.locator("main")).to_contain_text("No plan's bedroom count is in doubt")
        assert len(catalog.find("two bed")) == 4
        editor.press(undo)
        expect(page.locator(".queue .card")).to_have_count(2)
        assert catalog.find("needs review").ids == [B, C]
        page.get_by_text("Schedule and north").click()


def test_a_drawing_waits_until_it_is_traced_and_again_if_that_is_undone(catalog, sketch, tmp_path):
    catalog.ingest(sketch, write_block(tmp_path / "block.geojson", block(1, 1)), project="Mill")
    catalog.edit(catalog.find().ids[0], retire=True)
    (kept,) = catalog.untraced()
    assert kept["name"] == "sketch.dxf"
    tracing = {"kind": "add_room", "at": [2, 2, 0], "outline": [[0, 0], [4, 0], [4, 4], [0, 4]]}
    change = catalog.edit(kept["building_id"], edits=[tracing]).change
    assert catalog.untraced() == []
    catalog.undo(change)
    assert catalog.untraced() == [kept]


def test_an_uploads_report_leads_to_the_queue_and_to_tracing(visit, service, catalog, sketch, tmp_path):
    files = {"sketch.dxf": sketch, "a.geojson": write_plans(tmp_path / "a", {"A": DOUBTFUL})}
    job = upload(service.client("bo", "editor"), "Mill", files)
    assert [row["name"] for row in catalog.untraced()] == ["sketch.dxf"]
    assert catalog.untraced(project="Other") == catalog.acting_as("cy", projects=["Other"]).untraced() == []

    reader = visit(service)
    for lack in ("bedrooms", "dwellings"):
        page = reader.open("review", lack=lack)
        expect(page.locator(".floor-editor")).to_be_visible()
        assert not re.search(
            "Accept|Remove|Undo|Add room", " ".join(page.locator("button").all_inner_texts())
        )

    editor = visit(service, "editor")
    editor.open("upload", job=job["id"])
    expect(editor.follow("Review 1 bedroom count").locator(".tally").first).to_contain_text(A)
    editor.open("changes")
    editor.follow("sketch.dxf")
    assert "It has no plan yet" in editor.text()
    expect(editor.follow("Trace it").locator(".floor-editor")).to_be_visible()
    editor.open("upload", job=job["id"])
    page = editor.follow("Trace it")
    expect(page.locator(".tally").first).to_contain_text("Mill/sketch.dxf1 of 1")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.locator("main")).to_contain_text("No drawing is waiting")
    assert catalog.untraced() == []


def test_what_is_typed_for_one_plan_is_not_carried_to_the_next(visit, service, ingest):
    ingest({"A": ONE_BED, "B": TWO_BED}, north="unknown")
    editor = visit(service, "editor")
    page = editor.open("review", lack="north")
    page.get_by_label("Degrees clockwise").fill("45")
    page.keyboard.press("n")
    expect(page.locator(".tally").first).to_contain_text(B)
    expect(page.get_by_label("Degrees clockwise")).to_have_value("")
