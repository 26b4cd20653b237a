"""Sheets with no room outlines: which texts are names, which views are plans, and what gives the scale."""

from dataclasses import replace

import numpy as np
import pytest
import shapely

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import NoPlanError, UnreadableError
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.cad.opening import drawings
from rfpa_loaders.linework.composition import transformed
from rfpa_loaders.linework.drawing import Paths, SourceDrawing, Style, Unread
from rfpa_loaders.linework.measures import read_length, take_area, take_size
from rfpa_loaders.linework.reader import read_drawings
from tests.support.dxf_authoring import DOORS, DOWNSTAIRS, FLAT, UPSTAIRS, WINDOWS, Draft, net
from tests.support.sheets import added, lettering, placed, plans_of, rectangle, summary, titled, together

THE_FLAT = [2, 1, 0, []]
AREA = sum(net(box).area for _, box in FLAT)


def as_drawing(draft, folder):
    draft.doc.saveas(folder / "sheet.dxf")
    (drawing,) = drawings(folder / "sheet.dxf", Profile())
    return drawing


def names(rooms=FLAT, height=0.15):
    return [lettering(name, left + 0.4, (bottom + top) / 2, height) for name, (left, bottom, _, top) in rooms]


@pytest.fixture
def bare(tmp_path):
    """`FLAT`'s walls, doors and windows, with no text."""
    return as_drawing(Draft().walls(layer="0").doors(layer="0").windows(layer="0"), tmp_path)


@pytest.fixture
def flat(bare):
    return added(bare, texts=names())


@pytest.fixture
def storeys(tmp_path):
    """A house's two floors, each with its stair."""
    gaps = [*DOORS[:2], *WINDOWS[:2]]
    draft = Draft().walls(DOWNSTAIRS, gaps).doors(DOORS[:2]).windows(WINDOWS[:2]).stair((4, 5.9, 7, 6.9))
    shell = as_drawing(draft, tmp_path)
    return added(shell, texts=names(DOWNSTAIRS)), added(shell, texts=names(UPSTAIRS))


def on_paper(drawing, scale):
    return replace(placed(drawing, scale=1000 / scale), paper=True, unit=None)


def codes(plans):
    return {reason.code for plan in plans for reason in review_reasons(plan)}


@pytest.mark.parametrize(
    ("text", "metres"),
    [("12'-6\"", 3.81), ("12' - 6 1/2\"", 3.8227), ("9’ 3”", 2.8194), ("10'", 3.048), ("3600 mm", 3.6)],
)
def test_written_lengths(text, metres):
    assert read_length(text) == (pytest.approx(metres), True)


@pytest.mark.parametrize(
    ("text", "area"),
    [
        ("BED 10'-0\" X 12'-0\"", 11.15),
        ("12'*10'6\"", 11.71),
        ("(3.0 x 4.0 m)", 12),
        ("2 x 1.5rm cable", None),
    ],
)
def test_written_sizes(text, area):
    side, _ = take_size(text)
    assert (side and round(side.value**2, 2)) == area


@pytest.mark.parametrize(("text", "area"), [("A=12,5", 12.5), ("135 SFT", 12.54), ("2.70 m", None)])
def test_written_areas(text, area):
    assert take_area(text)[0] == (area and pytest.approx(area, abs=0.01))


def test_tags_fittings_and_notes_in_rooms_are_no_names(flat):
    tags = [lettering(f"SB{number}", 1 + number, 1, 0.08) for number in range(1, 7)]
    things = [lettering("BED", 1, 8.8), lettering("SHOWER", 7.2, 9, 0.09), lettering("TV", 2, 0.6)]
    note = lettering("PROVIDE SMOKE ALARM OUTSIDE EACH BEDROOM", 3, 5.2, 0.1)
    assert summary(plans_of(added(flat, texts=[*tags, *things, note]))) == [THE_FLAT]


def test_a_name_in_pieces_or_printed_twice_is_one(bare):
    pieces = [lettering("BED", 1, 7), lettering("ROOM", 1.42, 7), *names(FLAT[4:5])]
    assert summary(plans_of(added(bare, texts=[*names(FLAT[:3]), *pieces, *names(FLAT[4:])]))) == [THE_FLAT]


def test_a_code_gives_way_to_the_name_under_it(tmp_path):
    draft = Draft().flat().rooms([("", (0, -2, 5, 0))])
    draft.text("BA", (2, -0.8))
    draft.text("Balkon", (2, -1.13))
    assert summary(draft.plans(tmp_path)) == [[2, 1, 1, []]]


def test_a_name_outside_its_room_follows_its_leader(tmp_path):
    draft = Draft().rooms().doors().names(FLAT[:5])
    draft.text("Bathroom", (12, 8))
    draft.line((11.9, 8.1), (8, 7), "Text")
    assert summary(draft.plans(tmp_path)) == [THE_FLAT]


def test_numbered_rooms_take_their_names_and_scale_from_a_schedule(bare):
    texts = names([(f"1.0{number}", box) for number, (_, box) in enumerate(FLAT, 1)])
    for row, (name, box) in enumerate(FLAT):
        cells = f"1.0{row + 1}", name, f"{net(box).area:.2f}"
        texts += [lettering(cell, x, 8 - 0.5 * row) for cell, x in zip(cells, (12, 13, 16), strict=True)]
    (plan,) = plans_of(on_paper(added(bare, texts=texts), 73))
    assert (summary([plan]), plan.scaled) == ([THE_FLAT], True)
    assert plan.area == pytest.approx(AREA, rel=0.03)


def test_the_scale_by_sizes_in_feet(bare):
    sizes = [(right - left - 0.2, top - bottom - 0.2) for _, (left, bottom, right, top) in FLAT]
    written = [f"{width / 0.3048:.1f}' x {depth / 0.3048:.1f}'" for width, depth in sizes]
    under = [name._replace(text=size, y=name.y - 0.25) for name, size in zip(names(), written, strict=True)]
    (plan,) = plans_of(on_paper(added(bare, texts=[*names(), *under]), 131))
    assert plan.area == pytest.approx(AREA, rel=0.03)


def test_the_scale_by_dimensions_that_are_only_lines_and_figures(flat):
    spans = [(0, 3.6), (3.6, 6.8), (6.8, 9), (0, 5), (5, 9)]
    lines = [[(start, 11 + row // 3), (end, 11 + row // 3)] for row, (start, end) in enumerate(spans)]
    figures = [
        lettering(f"{(end - start) * 100:.0f}", (start + end) / 2 - 0.17, y + 0.15)
        for (start, y), (end, _) in lines
    ]
    (layout,) = read_drawings([on_paper(added(flat, lines, figures), 64)], Profile())
    assert layout.origins["units"] == "1:64, by its dimensions"


def test_the_scale_by_a_bar(flat):
    bar = [lettering(str(metres), metres, -2) for metres in (0, 1, 2, 5)]
    (layout,) = read_drawings([on_paper(added(flat, texts=bar), 64)], Profile())
    assert layout.origins["units"] == "1:64, by its scale bar"


@pytest.mark.parametrize(("true", "scaled"), [(100, True), (141, False)])
def test_a_stated_scale_holds_only_if_the_doors_bear_it_out(flat, true, scaled):
    (plan,) = plans_of(on_paper(titled(flat, "FLOOR PLAN 1:100"), true))
    assert (summary([plan]), plan.scaled) == ([THE_FLAT], scaled)


def test_a_unit_that_nothing_shows_is_doubted(tmp_path):
    draft = Draft(unit=0.0195, declares=0).rooms().names()
    assert "unit_unclear" in codes(draft.plans(tmp_path))


@pytest.mark.parametrize("title", ["", "FURNITURE LAYOUT", "GROUND FLOOR ELECTRICAL PLAN"])
@pytest.mark.parametrize("degrees", [0, 90])
def test_a_plan_that_is_redrawn_counts_once(flat, title, degrees):
    copy = titled(placed(flat, degrees=degrees, at=(26, 0)), title)
    assert summary(plans_of(together(titled(flat, "GROUND FLOOR PLAN"), copy))) == [THE_FLAT]


def test_a_plan_that_is_redrawn_on_another_page_counts_once(flat):
    pages = [titled(flat, title) for title in ("FLOOR PLAN", "REFLECTED CEILING PLAN", "")]
    assert summary(plans_of(*pages)) == [THE_FLAT]


@pytest.mark.parametrize(
    "titles", [("FIRST FLOOR", "SECOND FLOOR"), ("PLAN, BLOCK A", "PLAN, BLOCK B"), ("HOUSE A", "HOUSE B")]
)
def test_twins_are_told_from_copies_by_their_titles(flat, titles):
    twins = titled(flat, titles[0]), titled(placed(flat, at=(16, 0)), titles[1])
    assert summary(plans_of(together(*twins))) == [THE_FLAT] * 2


@pytest.mark.parametrize("title", ["SECTION A-A", ""])
def test_a_section_is_no_storey(flat, title):
    cut = [("Living room", (0, 0, 5, 3)), ("Kitchen", (5, 0, 9, 3)), ("Bedroom 1", (0, 3, 5, 6))]
    lines = [shapely.get_coordinates(net(box)) for _, box in cut] + [rectangle(-0.1, -0.1, 9.1, 6.1)]
    section = titled(placed(SourceDrawing(Paths.of(lines), texts=names(cut)), at=(18, 0)), title)
    assert summary(plans_of(together(flat, section))) == [THE_FLAT]


@pytest.mark.parametrize("titles", [("GROUND FLOOR", "FIRST FLOOR"), ("", "FIRST FLOOR"), ("", "")])
@pytest.mark.parametrize("paged", [True, False])
def test_traced_storeys_are_one_house(storeys, titles, paged):
    lower, upper = titled(storeys[0], titles[0]), titled(placed(storeys[1], at=(15, 1)), titles[1])
    (plan,) = plans_of(lower, upper) if paged else plans_of(together(lower, upper))
    assert (summary([plan]), plan.storeys) == ([[1, 1, 0, []]], (0, 1))


def test_an_upper_floor_alone_is_doubted(storeys):
    assert codes(plans_of(storeys[1]))


def test_names_whose_walls_cannot_be_read_put_the_rest_in_doubt(flat):
    scribbles = [[(30 + step / 3, 0), (31 + step / 4, 7)] for step in range(30)]
    upstairs = [text._replace(x=text.x + 30) for text in names([*UPSTAIRS, ("Bedroom 4", (5, 4, 9, 9))])]
    assert codes(plans_of(added(flat, scribbles, upstairs))) & {"view_unread", "views_unclear"}


def test_a_bedroom_that_no_walls_hold_is_doubted_at_its_place(flat):
    (plan,) = plans_of(added(flat, texts=[lettering("Bedroom 3", 10.5, 7)]))
    (reason,) = review_reasons(plan)
    assert (reason.code, round(reason.place.x), round(reason.place.y)) == ("name_outside_rooms", 11, 7)


def test_several_bedrooms_with_no_wall_between_are_never_trusted_as_one(tmp_path):
    draft = Draft().rooms([*FLAT[:3], ("", (0, 5.6, 6.8, 9.6)), FLAT[5]]).doors()
    draft.names([*FLAT[:3], ("BED", FLAT[3][1]), ("BED", FLAT[4][1]), FLAT[5]])
    assert "several_names" in codes(draft.plans(tmp_path))


@pytest.mark.parametrize(
    ("unread", "doubted"),
    [
        (Unread("xref", "wing.dwg", (0, 0, 0, 0)), True),
        (Unread("xref", "border.dwg", (-90, 0, -90, 0)), False),
        (Unread("xref", "wing.dwg", (-90, 0, -90, 0), ("wing|a-wall",)), True),
        (Unread("proxy", "AEC_WALL", (2, 2, 4, 3)), True),
        (Unread("proxy", "AEC_WALL", (20, 2, 24, 3)), False),
    ],
)
def test_what_is_unread_is_a_doubt_where_it_lies(flat, unread, doubted):
    assert codes(plans_of(replace(flat, unread=[unread]))) == ({"unread_content"} if doubted else set())


def test_a_smaller_flat_of_the_same_plan_is_no_copy(tmp_path, flat):
    rooms = [
        *FLAT[:2],
        ("Hall", (0, 4, 9, 5.6)),
        ("Bedroom 1", (0, 5.6, 6.8, 8.4)),
        ("Bathroom", (6.8, 5.6, 9, 8.4)),
    ]
    doors = [*DOORS[:3], *DOORS[4:]]
    small = added(
        as_drawing(Draft().walls(rooms, doors, "0").doors(doors, "0"), tmp_path), texts=names(rooms)
    )
    assert summary(plans_of(flat, small)) == [[1, 1, 0, []], THE_FLAT]


def test_a_tag_at_each_window_names_no_nameless_room(bare):
    tags = [lettering("WD", x, y) for x, y in ((2, -0.5), (7, -0.5), (1.5, 10.1), (5, 10.1))]
    plans = plans_of(added(bare, texts=[*names([*FLAT[:4], FLAT[5]]), *tags]))
    assert codes(plans) == {"no_name"}


def test_a_balcony_with_only_a_line_round_it(flat):
    railing = [(1, -0.1), (1, -1.5), (4, -1.5), (4, -0.1)]
    (plan,) = plans_of(added(flat, [railing], [lettering("Balcony", 2, -0.8)]))
    assert [room.area for room in plan.rooms if room.type == "balcony"] == [pytest.approx(4.2, rel=0.1)]


def test_the_word_room_well_under_a_name_is_no_second_room(bare):
    lines = [lettering("DRAWING", 1, 2), lettering("ROOM", 1.1, 1.5)]
    assert summary(plans_of(added(bare, texts=[*lines, *names(FLAT[1:])]))) == [THE_FLAT]


def test_walls_on_the_layer_of_dimensions(tmp_path):
    assert summary(Draft().walls(layer="Dim").doors().windows().names().plans(tmp_path)) == [THE_FLAT]


def test_outlines_on_a_layer_named_like_a_room_are_none_beside_a_plan_with_names(tmp_path):
    draft = Draft().walls().doors().windows().names()
    draft.at = 16, 0
    assert summary(draft.rooms(layer="Steps").plans(tmp_path)) == [THE_FLAT]


def test_a_key_plan_adds_no_dwelling(flat):
    floor = together(flat, placed(flat, mirror=-1, at=(18.4, 0)))
    (plan,) = plans_of(together(flat, placed(floor, scale=0.35, at=(14, 0))))
    assert (summary([plan]), plan.area) == ([THE_FLAT], pytest.approx(AREA, rel=0.03))


def test_headings_and_notes_beside_a_plan_raise_no_doubt(flat):
    texts = [lettering("Master bedroom", 0, 11, 0.35), lettering("Balcony over", 1, 3)]
    texts += [lettering("2 BEDROOM", 3, -1.5), lettering("KITCHEN - GRANITE", 10.5, 3)]
    assert summary(plans_of(added(flat, texts=texts))) == [THE_FLAT]


@pytest.mark.parametrize("degrees", [30, 90])
def test_a_storey_that_is_drawn_at_another_angle_is_turned(storeys, degrees):
    upper = titled(placed(storeys[1], degrees=degrees, at=(25, 0)), "FIRST FLOOR")
    (plan,) = plans_of(together(titled(storeys[0], "GROUND FLOOR"), upper))
    below, above = (room.polygon for room in plan.rooms if room.type in ("living", "bedroom"))
    assert (summary([plan]), (below ^ above).area) == ([[1, 1, 0, []]], pytest.approx(0, abs=1))


def test_a_copy_and_lines_with_no_names_are_spare_views_over_the_plan(flat, bare):
    sheet = together(flat, placed(flat, degrees=90, at=(30, 0)), placed(bare, at=(0, 30)))
    (layout,) = read_drawings([sheet], Profile())
    assert [(view.copy_of, len(view.spaces)) for view in layout.spare_views] == [(0, 6), (None, 0)]
    rooms = shapely.union_all([space.polygon for space in layout.spaces])
    assert all(view.underlay.lines.envelope.buffer(1).contains(rooms) for view in layout.spare_views)


@pytest.mark.parametrize(("titles", "known"), [(("GROUND FLOOR", "FIRST FLOOR"), True), (("", ""), False)])
def test_only_titles_tell_which_storey_is_on_the_ground(storeys, titles, known):
    (layout,) = read_drawings(list(map(titled, storeys, titles)), Profile())
    assert layout.ground_known == known


def test_a_drawing_with_no_rooms_hands_over_its_lines_in_metres():
    lines = [rectangle(0, 0, 9000, 6000), [(0, 0), (9000, 6000)]]
    drawing = SourceDrawing(Paths.of(lines), texts=[lettering("Grid 7", 100, 3000, 200)], unit=0.001)
    with pytest.raises(NoPlanError) as refused:
        read_drawings([drawing], Profile())
    (layout,) = refused.value.layouts
    ((lines, captions, _),) = layout.underlays
    assert (layout.scaled, lines.bounds, captions[0].text) == (True, (0, 0, 9, 6), "Grid 7")


@pytest.mark.parametrize(("gap", "count", "doubts"), [(3, 2, set()), (12, 1, {"copy_may_be_twin"})])
def test_a_mirror_image_is_a_twin_next_door_and_in_doubt_further_off(flat, gap, count, doubts):
    plans = plans_of(together(flat, placed(flat, mirror=-1, at=(18 + gap, 0))))
    assert (len(plans), codes(plans)) == (count, doubts)


def test_like_flats_with_their_own_numbers_are_twins(flat):
    flats = [added(flat, texts=[lettering(f"Flat {number}", 2, 1)]) for number in (1, 2)]
    assert summary(plans_of(together(flats[0], placed(flats[1], at=(20, 0))))) == [THE_FLAT] * 2


def test_the_proposed_plan_is_kept_and_not_the_existing_one(flat, bare):
    before = added(bare, texts=names([*FLAT[:4], ("Study", FLAT[4][1]), FLAT[5]]))
    pages = titled(before, "EXISTING FLOOR PLAN"), titled(flat, "PROPOSED FLOOR PLAN")
    assert summary(plans_of(*pages)) == [THE_FLAT]


def test_a_short_schedule_and_a_total_area_name_no_rooms(flat):
    rows = ("D1", "900X2100", "BED ROOM"), ("D2", "750X2100", "TOILET"), ("W1", "1200X1200", "KITCHEN")
    cells = [(11 + 1.5 * x, 8 - 0.45 * y, cell) for y, row in enumerate(rows) for x, cell in enumerate(row)]
    lines = [rectangle(x - 0.1, y - 0.2, x + 1.4, y + 0.25) for x, y, _ in cells]
    texts = [*(lettering(cell, x, y) for x, y, cell in cells), lettering("LIVING AREA = 1,250 SQ.FT", 2, -1)]
    assert summary(plans_of(added(flat, lines, texts))) == [THE_FLAT]


def test_titled_storeys_with_one_kitchen_are_one_house_though_no_stair_is_found(flat, bare):
    upper = added(bare, texts=names([FLAT[0], ("Pantry", FLAT[1][1]), *FLAT[2:]]))
    assert summary(plans_of(titled(flat, "GROUND FLOOR"), titled(upper, "FIRST FLOOR"))) == [[4, 2, 0, []]]


def test_a_floor_of_offices_is_no_dwelling(bare):
    texts = renamed("Lounge", "Pantry", "Corridor", "Office 1", "Office 2", "Toilet")
    with pytest.raises(UnreadableError, match="offices"):
        plans_of(added(bare, texts=texts))


def test_a_page_takes_the_scale_of_another_whose_doors_are_as_wide(storeys):
    bar = [lettering(str(metres), metres, -3) for metres in (0, 1, 2, 5)]
    pages = titled(added(storeys[0], texts=bar), "GROUND FLOOR"), titled(storeys[1], "FIRST FLOOR")
    (plan,) = plans_of(*(on_paper(page, 64) for page in pages))
    assert plan.area == pytest.approx(2 * sum(net(box).area for _, box in UPSTAIRS), rel=0.03)


def test_a_drawing_that_was_scaled_to_fit_its_frame_keeps_its_rooms_and_has_no_area(flat):
    (plan,) = plans_of(placed(flat, scale=9))
    assert (summary([plan]), plan.scaled) == ([THE_FLAT], False)


def test_a_stretched_copy_may_be_another_dwelling(flat):
    deeper = transformed(flat, np.array([(1, 0), (0, 1.25), (30, 0)]))
    assert codes(plans_of(together(flat, deeper))) == {"copy_may_be_twin"}


def renamed(*words):
    return names([(name, box) for name, (_, box) in zip(words, FLAT, strict=True)])


def test_bare_rooms_are_bedrooms_beside_a_hall_that_is_lived_in(bare):
    texts = renamed("HALL", "KITCHEN", "PASSAGE", "ROOM", "ROOM", "TOILET")
    assert summary(plans_of(added(bare, texts=texts))) == [THE_FLAT]


def test_the_largest_of_like_bare_rooms_may_be_a_bedroom(bare):
    texts = renamed("KITCHEN", "ROOM", "PASSAGE", "ROOM", "ROOM", "TOILET")
    assert codes(plans_of(added(bare, texts=texts))) == {"may_be_bedroom"}


@pytest.mark.parametrize(("upper", "lower", "drop"), [("WC", "Suíte", 0.25), ("MASTER", "TOILET", 0.45)])
def test_a_bathroom_that_is_named_after_its_bedroom_on_two_lines(bare, upper, lower, drop):
    lines = [lettering(upper, 7.3, 8), lettering(lower, 7.3, 8 - drop)]
    assert summary(plans_of(added(bare, texts=[*names(FLAT[:5]), *lines]))) == [THE_FLAT]


def test_a_name_on_three_lines_is_not_cut_short_at_a_word_for_a_bedroom(bare):
    lines = [lettering(word, 1, 2.5 - 0.25 * row) for row, word in enumerate(("GUEST", "RECEIVING", "AREA"))]
    assert summary(plans_of(added(bare, texts=[*lines, *names(FLAT[1:])]))) == [THE_FLAT]


def test_one_name_on_the_layer_of_doors_still_counts(tmp_path):
    draft = Draft().walls().doors().windows().names([*FLAT[:4], FLAT[5]])
    sheet = as_drawing(draft, tmp_path)
    sheet.styles.append(Style("Doors"))
    sheet.texts.append(
        sheet.texts[-1]._replace(text="Bedroom 2", x=5.2, anchor=None, style=len(sheet.styles) - 1)
    )
    assert summary(plans_of(sheet)) == [THE_FLAT]


def test_a_television_is_no_living_room(flat):
    assert summary(plans_of(added(flat, texts=[lettering("TV", 0.6, 8.6)]))) == [THE_FLAT]


def test_furniture_that_is_lettered_like_the_rooms_parts_no_bedroom(flat):
    things = [("BED", 0.5, 8.8), ("STUDY", 2.4, 6.6), ("BED", 5.8, 8.8), ("WARDROBE", 5.5, 6.2)]
    (plan,) = plans_of(added(flat, texts=[lettering(*thing) for thing in things]))
    assert (summary([plan]), plan.area) == ([THE_FLAT], pytest.approx(AREA, rel=0.03))


def test_a_scrap_of_a_plan_that_lies_beside_it_is_left_out(tmp_path, flat):
    scrap = as_drawing(Draft().walls(FLAT[3:5], DOORS[2:4], "0").doors(DOORS[2:4], "0"), tmp_path)
    assert summary(plans_of(together(flat, placed(added(scrap, texts=names(FLAT[3:5])), at=(25, 0))))) == [
        THE_FLAT
    ]


def test_an_upper_floor_whose_title_was_copied_from_the_ground_floor(storeys):
    (plan,) = plans_of(*(titled(storey, "GROUND FLOOR PLAN") for storey in storeys))
    assert (summary([plan]), plan.storeys) == ([[1, 1, 0, []]], (0, 1))
