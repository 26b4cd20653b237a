"""Mending a reading in the floor editor, with a mouse, a finger or the keyboard."""

# ruff: noqa: F811
import re
from pathlib import Path

import ifcopenshell.api.root
import pytest
from playwright.sync_api import expect

from tests.support.block_of_flats import block_of_flats
from tests.support.browser import is_firefox
from tests.support.dxf_authoring import FLAT, Draft
from tests.support.files import MYSTERY, ONE_BED, STUDY, shifted, write_plans
from tests.support.ifc_authoring import Model
from tests.support.mending import Mender
from tests.support.plans import TWO_BED, door, room
from tests.support.service import Service
from tests.support.visiting import PHONE, TABLET, browser, visit  # noqa: F401

BUILDINGS = """MATCH (b:Building) OPTIONAL MATCH (b)-->(:Floor)<-[:ON_FLOOR]-(p:Plan)
RETURN b.building_id AS id, sum(p.area) AS area ORDER BY area DESC"""
HOSTILE = "<img src=x onerror=alert(1)> &amp;"
STRAY_DOOR = 0, 4.6


def two_flats(storey=0):
    """A one-bed left of x = 0 and a two-bed right of it, with a stray door between their halls."""
    parts = [door(0, 4.15, 0, 5.05, storey), door(-8, 4.15, -8, 5.05, storey, kind="entrance")]
    for side, flat in ((-1, "A"), (1, "B")):
        rooms = [("Hall", 0, 4, 8, 5.2), ("Living", 0, 0, 4.6, 4), ("Bedroom", 4.6, 0, 8, 4)]
        rooms += [("Bathroom", 0, 5.2, 2.6, 8), ("Kitchen", 2.6, 5.2, 5, 8)]
        rooms += [("Store" if flat == "A" else "Bedroom 2", 5, 5.2, 8, 8)]
        for name, x0, y0, x1, y1 in rooms:
            left, right = sorted((side * x0, side * x1))
            parts.append(room(f"{name} {flat}", left, y0, right, y1, storey))
            if name != "Hall":
                wall = 4 if y0 == 0 else 5.2
                parts.append(door(left + 0.3, wall, left + 1.2, wall, storey))
    return parts


@pytest.fixture
def service(catalog, tmp_path):
    with Service(catalog, tmp_path) as started:
        yield started


@pytest.fixture
def mend(visit, service, catalog, tmp_path):
    """`mend(parts, draft or file)` stores a floor, and opens the editor on it."""

    def start(drawn, role="editor", *, device=None):
        if isinstance(drawn, Draft):
            drawn.doc.saveas(path := tmp_path / "floor.dxf")
        elif isinstance(drawn, Path):
            path = drawn
        else:
            path = write_plans(tmp_path / "floor.geojson", {None: drawn})
        catalog.ingest(path, project="Mill")
        building = catalog.query_rows(BUILDINGS)[0]
        visitor = visit(service, role, **({"device": device} if device else {}))
        return Mender(visitor, touch=bool(device)).open(building["id"])

    return start


@pytest.fixture
def stored(catalog):
    """The trusted bedroom count of each stored plan, or "?"."""

    def counts():
        rows = catalog.query_rows("MATCH (p:Plan) RETURN p.bedrooms AS bedrooms")
        return sorted(("?" if row["bedrooms"] is None else row["bedrooms"] for row in rows), key=str)

    return counts


def has_focus(page):
    return page.evaluate("document.querySelector('.floor-editor').contains(document.activeElement)")


def rooms_shown(mender):
    return mender.page.locator(".space.room").count()


def test_two_merged_flats_are_parted_at_their_door_and_it_is_undone(mend, stored):
    mender = mend(two_flats())
    assert stored() == ["?"]
    expect(mender.page.locator(".doubt").first).to_contain_text("2 kitchens")
    assert mender.page.locator(".doubt-mark").count() > 0
    assert mender.click(*STRAY_DOOR).picked() == 6
    mender.press("Make a flat")
    assert (stored(), mender.counts(), mender.actions) == ([1, 2], ["1 bedroom", "2 bedrooms"], 2)
    assert mender.page.locator(".doubt, .doubt-mark").count() == 0
    assert has_focus(mender.page)
    mender.press("Undo")
    assert (stored(), mender.counts()) == (["?"], ["3 bedrooms"])
    mender.keys("Control+Shift+Z")
    assert stored() == [1, 2]


def test_the_keyboard_alone_parts_them(mend, stored):
    mender = mend(two_flats())
    mender.visitor.tab_to(mender.page.get_by_role("application"))
    mender.keys("b", *["ArrowUp"] * 12, "Enter", *["ArrowRight"] * 20, *["ArrowDown"] * 24, "Enter")
    assert mender.picked() == 6
    mender.keys("f")
    assert stored() == [1, 2]
    mender.keys("ArrowUp")
    expect(mender.page.locator(".says")).not_to_be_empty()
    assert mender.keys("Enter").picked() > 0
    assert mender.keys("Escape").picked() == 0
    mender.keys("Control+z")
    assert stored() == ["?"]


def test_the_keyboard_alone_divides_traces_and_toggles_a_door(mend):
    mender = mend(ONE_BED)
    mender.keys("x", "ArrowLeft", "Enter", *["ArrowDown"] * 3, "Enter")
    assert (rooms_shown(mender), mender.picked()) == (5, 1)
    mender.keys("t", "7", *["ArrowUp"] * 9, *["ArrowRight"] * 5, "Enter")
    for arrow in ("ArrowRight", "ArrowUp", "ArrowLeft"):
        mender.keys(*[arrow] * 4, "Enter")
    assert rooms_shown(mender.keys("Shift+Enter")) == 6
    mender.keys("d", "ArrowLeft")
    expect(mender.page.locator(".says")).to_contain_text(re.compile("door|entrance"))
    assert re.search("Saved: .*(door|entrance)", mender.keys("Enter").outcome())


def test_a_double_click_on_a_fix_takes_only_that_one(mend, stored):
    mender = mend([*ONE_BED, *MYSTERY, room("Qzx 8", 12, 0, 15, 5), door(12, 1, 12, 1.9)])
    box = mender.page.locator(".doubt .buttons button").first.bounding_box()
    mender.page.mouse.move(box["x"] + 9, box["y"] + 9)
    for count in (1, 2):
        mender.page.mouse.down(click_count=count)
        mender.page.mouse.up(click_count=count)
        mender.visitor.settled()
    assert (stored(), mender.counts()) == (["?"], ["2 bedrooms"])


@pytest.mark.parametrize("device", [TABLET, PHONE], ids=["tablet", "phone"])
def test_a_finger_parts_them(mend, stored, browser, device):
    if is_firefox(browser):
        pytest.skip("Playwright cannot make Firefox a touch screen")
    mender = mend(two_flats(), device=device)
    mender.press("Box").click(0.5, -0.5).click(8.5, 8.5).press("Make a flat")
    assert stored() == [1, 2]
    assert mender.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert mender.page.locator(".toolbar").evaluate("bar => bar.scrollWidth <= bar.clientWidth")


def test_a_fix_is_one_click_and_offers_itself_to_the_copies(mend, stored):
    mender = mend([*two_flats(0), *two_flats(1)])
    mender.page.get_by_role("button", name="Part into two flats").hover()
    assert mender.page.locator(".pointed-at").count() == 6
    mender.press(re.compile("Part into two flats"))
    assert stored() == [1, 2, "?"]
    mender.press("Do the same to 1 copy")
    assert stored() == [1, 1, 2, 2]
    mender.keys("]")
    expect(mender.page.get_by_label("Storey", exact=True)).to_have_value("1")
    assert (mender.counts(), "storey=1" in mender.page.url) == (["1 bedroom", "2 bedrooms"], True)


def test_rooms_are_moved_shared_and_dropped(mend):
    mender = mend(two_flats())
    mender.drag((0.5, -0.5), (8.5, 8.5), shift=True).keys("f")
    assert mender.double_click(-2, 2).picked() == 6
    assert mender.click(-2, 3).picked() == 5
    mender.keys("Escape").click(6.5, 7).press("Add to a flat…").click(-2, 2)
    assert mender.counts() == ["1 bedroom", "2 bedrooms"]
    mender.click(6.5, 7.4).press("Make shared")
    assert (mender.counts(), mender.page.locator(".space.shared").count()) == (["1 bedroom"] * 2, 1)
    mender.click(-6.5, 7).keys("Delete")
    assert (rooms_shown(mender), mender.page.locator(".space.dropped").count()) == (10, 1)
    assert mender.keys(*["Control+z"] * 4).counts() == ["3 bedrooms"]
    assert rooms_shown(mender.keys(*["Control+y"] * 4)) == 10


def test_a_type_settles_a_doubt_and_a_count_is_accepted(mend, stored):
    mender = mend([*ONE_BED, *MYSTERY])
    mender.press("Accept 1 bedroom")
    assert stored() == [1]
    assert has_focus(mender.page)
    mender.press("Undo")
    assert stored() == ["?"]
    mender.click(10, 3).press("Bedroom")
    assert (stored(), mender.counts()) == ([2], ["2 bedrooms"])


def test_doors_and_the_entrance_are_toggled(mend, catalog):
    def doors():
        return len(catalog.query_rows("MATCH (:Room)-[d:DOOR]->(:Room) RETURN d.length"))

    mender = mend(ONE_BED).press("Door")
    before = doors()
    mender.click(2.5, 6)
    assert doors() == before + 1
    mender.click(2.5, 6)
    assert doors() == before
    mender.click(3.7, 7)
    (entered,) = catalog.query_rows("MATCH (r:Room {entrance: true}) RETURN r.name AS name")
    assert entered["name"] == "Kitchen"


def test_a_room_is_divided_and_joined_again(mend):
    mender = mend(ONE_BED).press("Divide").drag((5.2, 2), (8.3, 2.05))
    assert (rooms_shown(mender), mender.picked()) == (5, 1)
    mender.click(7, 4).press("Join into one room")
    assert (rooms_shown(mender), mender.counts()) == (4, ["1 bedroom"])


def test_a_room_is_redrawn_up_to_its_neighbours(mend, catalog):
    mend(ONE_BED).click(7, 4).press("Redraw…").drag((4.5, 0), (9.5, 5))
    (bedroom,) = catalog.query_rows("MATCH (r:Room {type: 'bedroom'}) RETURN r.area AS area")
    assert bedroom["area"] == pytest.approx(4.5 * 5, rel=0.02)


def test_a_refusal_says_its_cause_and_keeps_what_was_picked(mend):
    mender = mend(two_flats())
    mender.visitor.refusals.add(400)
    mender.click(-6, 2).click(6, 7).press("Join into one room")
    expect(mender.page.get_by_role("alert")).to_contain_text("Those rooms share no wall")
    assert (mender.picked(), rooms_shown(mender)) == (2, 12)
    assert has_focus(mender.page)


def test_a_drawing_with_no_dwelling_is_traced(mend, stored):
    draft = Draft().walls(gaps=())
    mender = mend(draft).press("Add room")
    assert stored() == []
    new_type = mender.page.get_by_label("Type of the new room")
    new_type.select_option("living")
    mender.click(2.5, 2)
    new_type.select_option("bedroom")
    mender.drag((0.1, 5.7), (3.5, 9.5))
    mender.press("Trace")
    for corner in ((3.7, 5.7), (6.7, 5.7), (6.7, 9.5), (3.7, 9.5), (3.7, 5.7)):
        mender.click(*corner)
    assert (rooms_shown(mender), len(stored())) == (3, 1)
    mender.press("Accept 2 bedrooms")
    assert stored() == [2]


def test_the_scale_is_set_from_one_length(mend, catalog):
    def area():
        return catalog.query_rows("MATCH (p:Plan) RETURN p.area AS area")[0]["area"]

    mender = mend(ONE_BED).press("Scale")
    before = area()
    mender.drag((0, 3), (5, 3)).keys("Escape")
    expect(mender.page.get_by_role("application")).to_be_focused()
    mender.drag((0, 3), (5, 3))
    mender.page.get_by_label("True length").fill("6000 mm")
    mender.keys("Enter")
    expect(mender.page.locator(".stored")).to_be_visible()
    assert area() == pytest.approx(before * 1.2**2, rel=0.02)
    assert has_focus(mender.page)


def test_lengths_are_read_as_architects_write_them(mend):
    lengths = {"3.6": 3.6, "3,6 m": 3.6, "360cm": 3.6, "3600 MM": 3.6, "10'": 3.048, "10'-6\"": 3.2004}
    lengths |= {
        "10 ft 6 in": 3.2004,
        '30"': 0.762,
        "3600": 0,
        "3,600 mm": 0,
        "": 0,
        "far": 0,
        "-2": 0,
        "3 6": 0,
    }
    read = mend(ONE_BED).page.evaluate(
        """async (lengths) => {
          const app = document.querySelector("script[type=module]").src;
          return lengths.map((await import(new URL("editor/length.js", app))).parseLength);
        }""",
        list(lengths),
    )
    assert read == pytest.approx(list(lengths.values()))


def test_a_view_becomes_a_storey_or_a_mere_copy(mend, stored, catalog):
    mender = mend([*TWO_BED, *shifted(ONE_BED, 20)])
    assert mender.counts() == ["1 bedroom", "2 bedrooms"]
    mender.click(22, 2).press("A mere copy")
    assert mender.counts() == ["2 bedrooms"]
    mender.press("Undo").press("Show the whole drawing")
    mender.click(22, 2).press("The storey above…").click(5, 4)
    assert mender.counts() == ["3 bedrooms"]
    assert catalog.query_rows("MATCH (p:Plan) RETURN p.storeys AS storeys") == [{"storeys": 2}]


def test_a_view_that_was_read_as_a_dwelling_becomes_a_storey(mend, stored):
    smaller = [each for each in FLAT if each[0] != "Bedroom 2"]
    draft = Draft().flat()
    draft.at = 20, 0
    mender = mend(draft.rooms(smaller).names(smaller).doors())
    assert len(stored()) == 2
    mender.page.get_by_text("1 other view in the drawing").click()
    expect(mender.page.get_by_role("img", name="The view's lines")).to_be_visible()
    mender.press("The storey above…").click(2, 2)
    assert (mender.counts(), len(stored())) == (["3 bedrooms"], 1)
    mender.press("Undo")
    assert len(stored()) == 2


def test_a_whole_flat_is_retired(mend, stored):
    mender = mend([*TWO_BED, *shifted(ONE_BED, 20)])
    mender.double_click(22, 2).press("Retire this plan")
    assert stored() == [2]
    expect(mender.page.locator(".state", has_text="Retired")).to_be_visible()


def test_a_space_that_a_model_lacks_is_added_inside_its_walls(mend, tmp_path):
    model = Model(block_of_flats(2, per_floor=2))
    ifcopenshell.api.root.remove_product(
        model.file, next(s for s in model.file.by_type("IfcSpace") if s.LongName == "Bedroom 2")
    )
    model.file.write(path := tmp_path / "block.ifc")
    mender = mend(path)
    assert mender.counts() == ["1 bedroom"] * 2
    mender.keys("r", "2").click(5.6, -5)
    assert mender.counts() == ["1 bedroom", "2 bedrooms"]


def test_a_type_is_offered_to_the_project_only_for_a_name_that_may_be_misread(mend, catalog, tmp_path):
    catalog.ingest(write_plans(tmp_path / "other.geojson", {"A": [*ONE_BED, *MYSTERY]}), project="Mill")
    mender = mend([*ONE_BED, *STUDY, *MYSTERY])
    assert "Read" not in mender.click(7, 3).press("Bathroom").outcome()
    assert "Read ‘Qzx 7’ as bedroom in 1 more plan" in mender.click(10, 3).press("Bedroom").outcome()


def test_a_finger_draws_and_two_pinch(mend, browser):
    if is_firefox(browser):
        pytest.skip("Playwright cannot make Firefox a touch screen")
    mender = mend(ONE_BED, device=TABLET).press("Divide")

    def width():
        return mender.pixel(5, 0)[0] - mender.pixel(0, 0)[0]

    before = width()
    mender.swipe(((1, 3), (2, 3)), ((7, 3), (6, 3)))
    assert (width(), rooms_shown(mender)) == (pytest.approx(before * 4 / 6, rel=0.05), 4)
    mender.swipe(((5.2, 2), (8.3, 2)))
    assert (rooms_shown(mender), mender.picked()) == (5, 1)
    left = mender.pixel(0, 0)[0]
    mender.swipe(((2, 2), (4, 2)))
    assert mender.pixel(0, 0)[0] > left + width() / 5


def test_a_reader_sees_the_source_as_text_and_has_no_tools(mend):
    draft = Draft().flat().walls()
    draft.text(HOSTILE, (1, 3))
    mender = mend(draft, "reader")
    page = mender.page
    expect(page.locator(".source-texts text", has_text="onerror")).to_have_text(HOSTILE)
    assert page.locator(".floor-editor img, .toolbar button").count() == 0
    assert page.locator(".layers canvas").evaluate(
        "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
    )
    assert mender.click(2, 2).keys("Delete").picked() == 1
    assert rooms_shown(mender) == 6


def test_the_drawing_pans_and_zooms(mend):
    mender = mend(ONE_BED)

    def width():
        return mender.pixel(5, 0)[0] - mender.pixel(0, 0)[0]

    before, left = width(), mender.pixel(0, 0)[0]
    mender.drag((2, 2), (3, 2))
    assert (mender.pixel(0, 0)[0], mender.picked()) == (pytest.approx(left + before / 5, abs=3), 0)
    mender.press("Zoom out")
    assert width() == pytest.approx(before / 2, abs=1)
