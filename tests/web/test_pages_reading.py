"""What a reader does in the browser, on the demo library and a few unsettled plans."""

# ruff: noqa: F811
import csv
import json
import re

import pytest
from fastapi import FastAPI
from playwright.sync_api import expect
from shapely import box
from shapely.geometry import mapping

from rfpa_catalog.demo import write_library
from rfpa_web.router import library_router
from rfpa_web.users import User
from tests.conftest import emptied
from tests.support.files import MYSTERY, ONE_BED, write_plans
from tests.support.service import Service, running
from tests.support.visiting import PHONE, TABLET, browser, visit  # noqa: F401

PLAN, OTHER = "demo/alder-court.geojson#1.01", "demo/canal-wharf.geojson#A2"
DOUBTFUL, LOST = "Odd/doubtful.geojson#A", "Odd/lost.geojson#A"
VIEWS = [
    ("search", {"bedrooms": 2}),
    ("tree", {}),
    ("types", {}),
    ("fit", {"width": 9, "depth": 12}),
    ("queries", {"name": "unit_mix"}),
    ("review", {}),
    ("review", {"lack": "north"}),
    ("plan", {"id": PLAN}),
    ("compare", {"a": PLAN, "b": OTHER}),
    ("changes", {}),
    ("history", {"id": PLAN}),
    ("upload", {}),
]


@pytest.fixture(scope="module")
def library(database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plans")
    with emptied(database) as catalog:
        catalog.ingest(*write_library(folder), project="demo")
        doubtful = write_plans(folder / "doubtful.geojson", {"A": ONE_BED + MYSTERY})
        catalog.ingest(doubtful, write_plans(folder / "lost.geojson", north="unknown"), project="Odd")
        yield catalog


@pytest.fixture(scope="module")
def service(library, tmp_path_factory):
    with Service(library, tmp_path_factory.mktemp("service")) as started:
        yield started


def names(found):
    return [row["name"] for row in found]


def test_a_search_shows_its_plans_how_it_was_read_and_what_was_left_out(visit, service, library):
    reader, phrase = visit(service), "two-bed with south balcony"
    page, found = reader.open(), library.find(phrase)
    page.get_by_role("combobox", name="Search").fill(phrase)
    reader.press("Search")
    assert reader.names() == names(found)
    assert page.locator(".thumbnail svg").count() == len(found)
    assert f"{len(found)} plans Read as: {found.reading}" in reader.text()
    assert (
        "Left out 1 plan whose north is unknown; set it under Review." in reader.text()
        and "rfpa set" not in reader.text()
    )
    page.locator(".note", has_text="north").get_by_role("link").click()
    assert reader.names() == ["lost.geojson#A"]


def test_each_kind_of_filter_gives_the_count_beside_it(visit, service):
    reader = visit(service)
    page = reader.open(project="demo")
    for name in ("bedrooms", "area", "bathrooms", "balconies", "balcony_side", "storeys"):
        link = page.locator(f".facets a[id^={name}-]").first
        count = link.locator("small").inner_text()
        link.click()
        assert reader.settled().locator(".tally b").inner_text().split()[0] == count
        assert page.locator(f".facets a[id^={name}-]").count() > 1, "its other values stay on offer"
        page.go_back()
        expect(page.locator(".chips a")).to_have_count(1)
        reader.settled()


def test_paging_and_order_have_addresses_and_back_returns_to_the_same_place(visit, service, library):
    reader, everything = visit(service), names(library.find(order="area"))
    page = reader.open()
    page.get_by_label("Order").select_option("area")
    assert reader.names() == everything[:48]
    reader.follow("Next")
    assert reader.names() == everything[48:] and page.evaluate("scrollY") == 0
    page.go_back()
    expect(page.locator(".card")).to_have_count(48)
    assert page.evaluate("scrollY") > 1000
    page.go_forward()
    page.reload()
    assert reader.names() == everything[48:]
    reader.open(page=9)
    assert "past the last page" in reader.text()


def test_back_forward_and_reload_return_to_a_part_that_loads_late(visit, service):
    reader = visit(service, device={"viewport": PHONE["viewport"]})
    page = reader.open("plan", id=PLAN)
    more = page.get_by_role("link", name="More similar plans")
    more.scroll_into_view_if_needed()
    height = page.evaluate("scrollY")
    reader.follow("More similar plans")
    page.evaluate("scrollTo(0, 900)")
    for move, expected in ((page.go_back, height), (page.go_forward, 900), (page.reload, 900)):
        move()
        expect(more if expected == height else page.locator("#every-copy")).to_be_attached()
        assert reader.settled().evaluate("scrollY") == pytest.approx(expected, abs=2)


def test_export_holds_the_plans_that_are_shown(visit, service, library):
    reader = visit(service)
    page = reader.open(bedrooms=2)
    page.get_by_label("One plan a type").click()
    once = library.find(bedrooms=2, one_per_type=True)
    assert reader.names() == names(once) and len(once) < len(library.find(bedrooms=2))
    page.get_by_label("Format").select_option("csv")
    with reader.download("Export").open(encoding="utf-8-sig", newline="") as file:
        assert {row["plan_id"] for row in csv.DictReader(file)} == set(once.ids)


def test_the_drawings_do_not_wait_for_the_counts(visit, service):
    reader, held = visit(service), []
    reader.page.route("**/api/facets*", lambda route: held.append(route))
    with reader.page.expect_request("**/api/facets*"):
        reader.page.goto(reader.home)
    assert reader.page.locator(".thumbnail svg").count() == 48
    expect(reader.page.locator(".facets")).to_contain_text("Loading")
    held[0].continue_()
    expect(reader.page.locator(".facets")).to_contain_text("Bedrooms")


@pytest.mark.parametrize("projects", [None, ["demo"]])
def test_the_tree_leads_from_a_program_to_its_plans(visit, service, projects):
    reader = visit(service, projects=projects)
    page = reader.open("tree")
    for level in ("program", "graph", "location"):
        assert re.fullmatch(rf"\d+ {level}s?", reader.settled().locator(".tally [role=status]").inner_text())
        first = page.locator(".card a").first
        count = first.locator(".headline span").inner_text()
        first.click()
    assert f"{len(reader.names())} plans" == count
    reader.follow("All programs")
    assert page.title().startswith("Categories")


def test_a_plan_shows_its_sizes(visit, service, library):
    page, plan = visit(service).open("plan", id=PLAN), library.plan(PLAN)
    assert f"{plan.gia:.1f}" in page.locator(".terms").inner_text()
    assert {"clear width, m", "sleeps"} <= {text.lower() for text in page.locator("th").all_inner_texts()}
    assert f"{plan.rooms[0].clear_width:.2f}" in page.locator("tbody tr").first.inner_text()


def test_a_plan_has_its_schedule_overlays_source_and_kin(visit, service, library):
    reader = visit(service)
    page = reader.open("plan", id=PLAN)
    assert page.locator("tbody td:first-child").all_inner_texts() == [
        r.name for r in library.plan(PLAN).rooms
    ]
    assert "demo/alder-court.geojson" in page.locator(".terms").last.inner_text()
    page.get_by_role("cell", name="Bedroom 2").hover()
    expect(page.locator(".pointed title")).to_have_text("Bedroom 2")
    copies = set(names(library.instances(PLAN))) - {"alder-court.geojson#1.01"}
    listed = {
        title: page.locator("section", has_text=title).locator(".name") for title in ("Copies of", "Similar")
    }
    assert set(listed["Copies of"].all_inner_texts()) == copies
    assert len(set(listed["Similar"].all_inner_texts()) - copies) == 6
    for overlay in ("Graph", "Quadrants"):
        page.get_by_label(overlay, exact=True).check()
    expect(page.locator(".sheet .rfpa-quadrants")).to_be_visible()
    page.reload()
    expect(page.locator(".sheet .rfpa-graph, .sheet .rfpa-quadrants")).to_have_count(2)
    reader.follow("More similar plans")
    assert reader.names() == names(library.similar(PLAN, k=24, one_per_type=True))
    page.get_by_label("Every copy").click()
    reader.settled()
    reader.follow("Next")
    assert reader.names() == names(library.similar(PLAN, k=48))[24:]


def test_what_is_not_known_is_not_shown(visit, service):
    reader = visit(service)
    page = reader.open("plan", id=DOUBTFUL)
    own = " ".join(page.locator(".masthead, .doubts, .spread .terms").all_inner_texts())
    assert "Needs review" in own and "'Qzx 7'" in own
    assert not re.search(r"\d bedroom|Studio|Program", own)
    reader.open("tree", project="Odd")
    assert "1 program" in reader.text() and "1 bedroom" not in reader.text()
    reader.open("plan", id=LOST, quadrants=True)
    assert not re.search(r"south|east|west|Faces|°|^[NESW]$", page.locator(".spread").inner_text(), re.M)


def test_two_plans_from_different_searches_are_compared(visit, service, library):
    reader = visit(service)
    reader.open(q="two bed")
    reader.press(f"Compare {PLAN}")
    reader.open(area=60)
    page = reader.press(f"Compare {OTHER}")
    assert f"{library.compare(PLAN, OTHER).rfp_iou:.3f}" in page.locator(".terms").inner_text()
    expect(page.locator("figure svg").first).to_be_visible()
    expect(page.locator("#held")).to_be_hidden()
    reader.follow("Swap")
    expect(page.get_by_role("heading", name="A: canal-wharf.geojson#A2")).to_be_visible()


def test_types_and_named_queries(visit, service, library):
    reader, types = visit(service), library.types()
    page = reader.open("types")
    assert reader.names() == names(types)[:48]
    page.locator(".more").first.click()
    assert reader.names() == names(library.instances(types.ids[0]))
    reader.follow("Queries")
    page.get_by_role("link", name="En suite").click()
    ids = library.query_rows("en_suite").ids
    assert ids and reader.settled().locator("tbody a").all_inner_texts() == ids
    reader.follow("See them drawn")
    assert len(reader.names()) == len(ids)


def test_fit_by_size_and_by_outline(visit, service, library, tmp_path):
    reader = visit(service)
    page = reader.open("fit")
    page.get_by_label("West to east").fill("9")
    page.get_by_label("North to south").fill("12")
    page.get_by_label("Entrance").select_option("N")
    for side in ("south", "west"):
        page.get_by_role("checkbox", name=side).check()
    reader.press("Fit")
    assert reader.names() == names(library.fit((9, 12), entrance="N", windows=["S", "W"], k=24)) != []
    outline = tmp_path / "site.geojson"
    feature = {"type": "Feature", "properties": {}, "geometry": mapping(box(0, 0, 8, 10))}
    outline.write_text(json.dumps({"type": "FeatureCollection", "features": [feature]}), encoding="utf-8")
    reader.follow("By outline")
    page.get_by_label("A drawing of the outline").set_input_files(outline)
    reader.press("Fit")
    assert reader.names() == names(library.fit(outline, k=24)) != []
    page.reload()
    assert "Choose site.geojson again" in reader.text()


def test_every_view_fits_a_tablet_and_offers_a_reader_no_editing(visit, service):
    reader = visit(service, device=TABLET)
    for view, parameters in VIEWS:
        page = reader.open(view, **parameters)
        assert page.evaluate("document.documentElement.scrollWidth") <= TABLET["viewport"]["width"], view
        assert page.locator(".failure, [role=slider], td select").count() == 0, view
        controls = " ".join(page.locator("button, a.button, #top a").all_inner_texts())
        assert not re.search("Upload|Remove|Correct|Save|Accept|Set", controls), view
    reader.open()
    reader.tap(page.get_by_text("Filters"))
    reader.tap(page.locator("#bedrooms-0"))
    assert set(reader.settled().locator(".headline b").all_inner_texts()) == {"Studio"}


def test_every_view_and_all_the_tabs_fit_a_phone(visit, service):
    editor, width = visit(service, "editor", device=PHONE), PHONE["viewport"]["width"]
    for view, parameters in VIEWS:
        page = editor.open(view, **parameters)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, view
    for tab in page.locator("#top nav a").all():
        expect(tab).to_be_in_viewport(ratio=0.99)
        assert tab.bounding_box()["height"] >= 44


def test_searching_and_opening_a_plan_by_keyboard_alone(visit, service, library):
    reader = visit(service)
    page = reader.open()
    reader.tab_to(page.get_by_role("combobox", name="Search"))
    page.keyboard.type("with balcony\n")
    expect(reader.settled().get_by_role("combobox", name="Search")).to_be_focused()
    reader.tab_to(page.locator("#bedrooms-3"))
    page.keyboard.press("Enter")
    expect(reader.settled().locator("#bedrooms-3")).to_be_focused()
    reader.tab_to(page.locator(".card a").first)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(library.find("with balcony", bedrooms=3)[0]["name"])
    reader.tab_to(page.get_by_label("Graph", exact=True))
    page.keyboard.press("Space")
    expect(page.locator(".sheet .rfpa-graph")).to_be_visible()


def test_a_bad_phrase_an_empty_search_and_a_wrong_address_say_so(visit, service):
    reader = visit(service)
    reader.refusals = {400, 404}
    page = reader.open(q="two bed with zeppelin")
    assert "zeppelin" in page.get_by_role("alert").inner_text()
    expect(page.get_by_role("combobox", name="Search")).to_have_value("two bed with zeppelin")
    for view, parameters, words in [
        ("search", {"q": "9 bedrooms"}, "No plan matches"),
        ("plan", {"id": "demo/gone"}, "no plan 'demo/gone'"),
        ("constructor", {}, "no such page"),
    ]:
        reader.open(view, **parameters)
        assert words in reader.text()


def test_an_outage_is_shown_and_can_be_tried_again(visit, service):
    reader = visit(service)
    reader.refusals = {503, "ERR_FAILED"}
    failures = []  # one route serves both, since Firefox can lose one that is added as another expires
    reader.page.route("**/api/plans*", lambda route: failures.pop()(route) if failures else route.continue_())
    for fail, words in [
        (
            lambda route: route.fulfill(status=503, json={"detail": "The database is not answering."}),
            "database",
        ),
        (lambda route: route.abort(), "The server is not answering"),
    ]:
        failures.append(fail)
        page = reader.open()
        assert words in page.get_by_role("alert").inner_text() and reader.names() == []
        reader.press("Try again")
        assert len(reader.names()) == 48
        expect(page.locator(".facets")).to_contain_text("Bedrooms")


def test_signing_out_and_in_again_returns_to_the_same_view(visit, service):
    reader = visit(service)
    reader.refusals = {401}
    page = reader.open(bedrooms=2)
    page.context.clear_cookies()
    page.locator(".card a").first.click()
    expect(page.get_by_role("alert")).to_contain_text("You are signed out")
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Token").fill(reader.token)
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("lost.geojson#A")
    page.get_by_role("button", name="Sign out").click()
    page.wait_for_url("**/sign-in")
    page.goto(reader.home)
    expect(page.get_by_label("Token")).to_be_visible()


def test_the_pages_work_under_a_prefix_in_a_firms_own_app(visit, library, tmp_path):
    app = FastAPI()
    router = library_router(library, user=lambda: User("ann", "reader"), ledger=tmp_path / "ledger")
    app.include_router(router, prefix="/office/plans")
    with running(app) as address:
        reader = visit(f"{address}/office/plans/")
        page = reader.open("tree")
        page.locator(".card a").first.click()
        expect(page.locator(".thumbnail img").first).not_to_have_js_property("naturalWidth", 0)
        reader.follow("Search within it")
        page.locator(".card a").first.click()
        assert "Schedule" in reader.text() and page.url.startswith(f"{reader.home}?view=plan")
        assert page.get_by_role("button", name="Sign out").count() == 0


def test_scripts_are_kept_for_good_and_only_ours_are_served(service):
    client = service.client("cache")
    script = re.search(r'src="(static/\w+/)app\.js"', client.get("/").text)[1]
    assert "immutable" in client.get(f"{script}app.js").headers["cache-control"]
    for path in (f"{script}index.html", f"{script}%2E%2E/pages.py", "static/0/app.js"):
        assert client.get(path).status_code == 404
    assert service.client().get(f"{script}app.js").status_code == 401
