"""Sizes, access and England's space standard, on stored plans and on the same plans in memory."""

import csv
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from shapely import affinity, box

from rfpa_catalog import evaluate
from rfpa_catalog.errors import UsageError
from rfpa_catalog.evaluation.brief import brief_or_standard, standards
from rfpa_catalog.geometry.clearance import widest_circle
from rfpa_catalog.plan import Link, Plan, Room
from tests.conftest import emptied
from tests.support.command import Command
from tests.support.plans import build, door, doorless, room, shaped, two_bed, two_storey

DOUBLE, SINGLE = ("Bedroom", "bedroom", 3, 12), ("Bedroom", "bedroom", 2.5, 8)
BATH, SHOWER = ("Bathroom", "bathroom", 2, 4), ("Shower room", "bathroom", 2, 4)


def store(area, name="Store"):
    return name, "storage", area / 4, area


def home(gia, *rooms, height=2.4, doors=None):
    """A strip of `(name, type, width, area)`, with a living room that makes up the GIA. All open off that."""
    rooms = [("Living", "living", (rest := gia - sum(each[3] for each in rooms)) / 4, rest), *rooms]
    built, x = [], 0
    for name, kind, width, area in rooms:
        shape = box(x, 0, x + width, area / width)
        built.append(Room(name, kind, shape, width=width, depth=area / width, height=height))
        x += width
    links = [Link((doors or {}).get(index, 0), index, "door", 0.8) for index in range(1, len(built))]
    return Plan(tuple(built), tuple(sorted(links)))


def changed(plan, index, **fields):
    rooms = [each._replace(**fields) if place == index else each for place, each in enumerate(plan.rooms)]
    return replace(plan, rooms=tuple(rooms))


def pinched_hall():
    """A hall 1.5 m wide, but for a stretch of 0.7 m between its doors."""
    hall = box(0, 0, 8, 1.5) - box(3.8, 0.7, 4.2, 1.5)
    return build(
        shaped("hall", hall),
        room("living", 8, 0, 12, 5),
        room("bathroom", 0, -1.4, 3, 0),
        door(8, 0.3, 8, 1.2),
        door(1, 0, 1.65, 0),
        door(0, 0.2, 0, 1.2, kind="entrance"),
    )


TWO_B_THREE_P = DOUBLE, SINGLE, BATH, store(2)
WARDROBE = ("Wardrobe", "storage", 0.6, 0.9)
# Each plan, with the rules that it misses and those that it cannot tell
GIA, STORAGE, HEIGHT = "dwelling GIA", "storage total area", "dwelling height"
NDSS = {
    "2b3p": (home(61, *TWO_B_THREE_P), [], []),
    "2b3p-short": (home(60.9, *TWO_B_THREE_P), [GIA], []),
    "2b4p-short": (home(65, DOUBLE, DOUBLE, BATH, store(2)), [GIA], []),
    "studio": (home(39, BATH, store(1)), [], []),
    "studio-38": (home(38, BATH, store(1)), [GIA], []),
    "shower-37": (home(37, SINGLE, SHOWER, store(1)), [], []),
    "shower-36": (home(36, SINGLE, SHOWER, store(1)), [GIA], []),
    "either-38": (home(38, SINGLE, ("En-suite", "bathroom", 2, 4), store(1)), [], [GIA]),
    "either-36": (home(36, SINGLE, ("En-suite", "bathroom", 2, 4), store(1)), [GIA], []),
    "box-room": (home(65, DOUBLE, ("Bed 2", "bedroom", 2.2, 7), BATH, store(2)), ["bedroom area"], []),
    "no-double": (home(65, SINGLE, SINGLE, BATH, store(2)), ["bedroom 1 area", "bedroom 1 width"], []),
    "narrow": (home(70, *[("Bed", "bedroom", 2.6, 12)] * 2, BATH, store(2)), ["bedroom 1 width"], []),
    "second-double": (home(70, DOUBLE, ("Bed", "bedroom", 2.55, 12), BATH, store(2)), [], []),
    "no-storage": (home(50, DOUBLE, BATH), [STORAGE], []),
    "two-stores": (home(50, DOUBLE, BATH, store(0.75), store(0.75)), [], []),
    "utility": (home(50, DOUBLE, BATH, store(3, "Utility")), [], [STORAGE]),
    "fitted": (changed(home(50, DOUBLE, BATH), 1, fittings=("wardrobe",)), [], [STORAGE]),
    "wardrobe": (home(40, ("Bed", "bedroom", 2.4, 7), WARDROBE, BATH, store(0.5), doors={2: 1}), [], []),
    "only-wardrobe": (home(52, DOUBLE, WARDROBE, BATH, store(0.8), doors={2: 1}), [STORAGE], []),
    "5b10p": (home(200, *[DOUBLE] * 5, BATH, store(4)), [], [GIA]),
    "7b": (home(200, DOUBLE, *[SINGLE] * 6, BATH, store(4)), [], [STORAGE, GIA]),
    "no-heights": (home(60, *TWO_B_THREE_P, height=None), [GIA], [HEIGHT]),
    "low": (home(61, *TWO_B_THREE_P, height=2.25), [HEIGHT], []),
    "low-bedroom": (changed(home(61, *TWO_B_THREE_P), 1, height=2.1), [], []),
    "low-living": (changed(home(61, *TWO_B_THREE_P, height=None), 0, height=2.1), [HEIGHT], []),
    "one-unknown": (changed(home(61, *TWO_B_THREE_P), 1, height=None), [], []),
}
OTHERS = {
    "plain": two_bed(),
    "house": two_storey(),
    "doorless": doorless(),
    "pinched": pinched_hall(),
    "ell": build(shaped("living", box(0, 0, 4, 1.8) | box(0, 0, 1.8, 4)), door(0, 1, 0, 2, kind="entrance")),
    "wc": home(70, DOUBLE, BATH, ("=WC", "bathroom", 0.9, 1.5)),
}


@pytest.fixture(scope="module")
def library(database):
    with emptied(database) as catalog:
        catalog.add([replace(plan, plan_id=name) for name, (plan, *_) in NDSS.items()], project="Std")
        catalog.add([replace(plan, plan_id=name) for name, plan in OTHERS.items()], project="Mill")
        yield catalog


def verdicts(found):
    """For each plan's name, the titles of the rules that it misses, and of those that it cannot tell."""
    return {
        result.plan_id.split("/")[1]: tuple(
            list(dict.fromkeys(found.rules[index].title for index, _ in each)) for each in result.finding
        )
        for result in found.results
    }


def actuals(library, brief):
    return {(row["plan_id"][5:], row["actual"]) for row in library.check(brief, project="Mill")}


def test_the_standard_gives_an_architects_verdicts(library):
    found = library.check(standard="ndss", project="Std")
    assert verdicts(found) == {name: (missed, untold) for name, (_, missed, untold) in NDSS.items()}
    assert found.met == sum(not (missed or untold) for _, missed, untold in NDSS.values())
    rows = {row["plan_id"]: row for row in found}
    assert (rows["Std/no-storage"]["actual"], rows["Std/either-36"]["required"]) == (0, 37)
    assert rows["Std/2b4p-short"]["reason"] == (
        "with 2 bedrooms, 4 bedspaces, 1 storey, the GIA of the dwelling is 65.00 m², "
        "5.00 m² under the least of 70 m²"
    )
    assert "height" not in found.left_out, "the one plan without heights misses another rule"
    assert any(HEIGHT in note and "Std/no-heights" in note for note in found.notes)


def test_evaluate_agrees_with_check():
    plans = [replace(plan, plan_id=name) for name, (plan, *_) in NDSS.items()]
    (row,) = evaluate(plans, brief=brief_or_standard(None, "ndss"))
    missing = [name for name, (_, missed, _) in NDSS.items() if missed]
    untold = [name for name, (_, missed, untold) in NDSS.items() if untold and not missed]
    assert (row["steps"][3]["failed"], row["steps"][3]["untold"]) == (len(missing), len(untold))


def test_plans_stored_before_they_had_measures_are_measured_but_for_height(library):
    before = verdicts(library.check(standard="ndss")) | {"2b4p-short": ([GIA], [HEIGHT])}
    age = "MATCH (p:Plan {name: '2b4p-short'}) SET p.category_rules = p.category_rules + $by, p.gia = $gia"
    library.store.connection.write(lambda work: work.run(age, by=-9, gia="the firm's own").consume())
    try:
        assert verdicts(library.check(standard="ndss")) == before
    finally:
        library.store.connection.write(lambda work: work.run(age, by=9, gia=65.0).consume())


def test_storeys_choose_the_column(library):
    (row,) = library.check(
        {"gia": {"dwelling": [{"storeys": 2, "min": 120}, {"min": 0}]}},
        project="Mill",
    )
    assert (row["plan_id"], row["actual"]) == ("Mill/house", 112)


def test_width_is_clear_width(library):
    assert actuals(library, {"width": {"living": {"min": 3}}}) == {("ell", 1.8)}
    (row,) = evaluate([OTHERS["ell"], OTHERS["plain"]], brief={"width": {"living": {"min": 3}}})
    assert ["1.80 m" in failure["reason"] for failure in row["failures"]] == [True]


def test_subtypes_and_counts_that_depend_on_bedrooms(library):
    assert actuals(library, {"area": {"wc": {"min": 2}}}) == {("wc", 1.5)}
    assert actuals(library, {"rooms": {"wc": {"min": 1, "bedrooms": "2:"}}}) == {
        ("plain", 0),
        ("doorless", 0),
    }
    assert library.check({"rooms": {"bath": "1:"}}, project="Mill").left_out == {"fittings": 5}


def test_access(library):
    assert actuals(library, {"width": {"hall": {"min": 0.9}}}) == set()
    assert actuals(library, {"passage": {"hall": {"min": 0.9}}}) == {("pinched", 0.7)}
    assert actuals(library, {"turning_circle": {"bathroom 1": {"min": 1.5}}}) == {("pinched", 1.4)}
    found = library.check({"door_width": {"dwelling": {"min": 0.8}}}, project="Mill")
    assert [(row["plan_id"], row["room"], row["actual"]) for row in found] == [
        ("Mill/pinched", "bathroom", 0.65)
    ]
    assert found.left_out == {"doors": 1, "entrance": 1}


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(500, 4000), st.integers(0, 3000), st.floats(0, 90))
def test_a_rectangles_circle_is_its_shorter_side_however_it_is_turned(width, more, angle):
    shape = affinity.rotate(box(0, 0, width / 1000, (width + more) / 1000), angle)
    assert widest_circle(affinity.translate(shape, 530_000, 180_000)) == width / 1000


def test_the_drawing_numbers_each_miss(library):
    brief = {"gia": {"dwelling": {"min": 99}}, "door_width": {"hall": "0.8:"}, "area": {"living": "30:"}}
    drawing = library.draw_check("Mill/pinched", brief)
    for number, words in enumerate(["the area of living", "the GIA", "the door width of hall to"], 1):
        assert f'data-miss="{number}"><title>{words}' in drawing


def test_no_text_in_an_export_is_a_formula(library, tmp_path):
    found = library.check({"area": {"wc": {"min": 2}}, "height": {"dwelling": "2.3:"}}, project="Mill")
    found.save(tmp_path / "check.csv")
    with (tmp_path / "check.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 2 * len(OTHERS)
    assert [row["room"] for row in rows if row["verdict"] == "missed"] == ["'=WC"]
    found.save(tmp_path / "check.xlsx")
    book = load_workbook(tmp_path / "check.xlsx")
    assert ("Mill/plain", "cannot tell", "met", "cannot tell") in book["Plans"].values
    assert {cell.data_type for row in book["Verdicts"] for cell in row if cell.value == "=WC"} == {"s"}


@pytest.mark.parametrize("options", [{}, {"standard": "nds"}, {"standard": "ndss", "brief": {}}])
def test_one_brief_or_one_known_standard_is_needed(library, options):
    with pytest.raises(UsageError, match="ndss"):
        library.check(**options)


def test_a_printed_standard_is_a_brief(library, database, tmp_path):
    rfpa, copy = Command(database), tmp_path / "ours.toml"
    copy.write_text(rfpa("standards", "ndss").stdout, encoding="ascii")
    assert rfpa.json("check", "--brief", copy) == rfpa.json("check", "--standard", "ndss")
    assert "Open Government Licence" in standards("ndss")[0]["credit"]
    rows = rfpa.json("check", "--standard", "ndss", "--verdicts", "--project", "Mill")
    assert {row["verdict"] for row in rows if row["measure"] == "height"} == {"met", "cannot tell"}
