"""The names of rooms in DXF drawings."""

import pytest

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.metrics.program import program
from tests.support.dxf_authoring import FLAT, Draft, assert_the_flat, net


def test_names_in_formatted_text_with_stamps(tmp_path):
    draft = Draft().rooms().doors()
    for name, box in FLAT:
        text = rf"{{\fArial|b1;\L{name}\l}}\P\H0.8x;{net(box).area:.1f} m\S2^ ;\PParquet"
        attributes = {"insert": net(box).centroid.coords[0], "char_height": 0.2, "attachment_point": 5}
        draft.space.add_mtext(text, attributes)
    plans = draft.plans(tmp_path)
    assert_the_flat(plans)
    assert all(abs(room.declared_area - room.area) < 0.06 for room in plans[0].rooms)


def test_names_in_attributes(tmp_path):
    draft = Draft().rooms().doors()
    draft.doc.blocks.new("Tag").add_lwpolyline([(-1, -0.5), (1, -0.5), (1, 0.5), (-1, 0.5)], close=True)
    for name, box in FLAT:
        x, y = net(box).centroid.coords[0]
        tag = draft.space.add_blockref("Tag", (x, y))
        values = {"NAME": name, "AREA": f"{net(box).area:.2f}", "FLAT_NO": "7", "FLOOR_FINISH": "Bath tiles"}
        for row, (key, value) in enumerate(values.items()):
            tag.add_attrib(key, value, (x - 0.8, y + 0.2 - 0.2 * row), {"height": 0.15})
    (layout,) = draft.layouts(tmp_path)
    assert {space.groups for space in layout.spaces} == {("7",)}
    assert all(space.declared_area for space in layout.spaces)
    assert_the_flat(draft.plans(tmp_path))


def test_names_in_layers(tmp_path):
    draft = Draft().doors()
    for name, box in FLAT:
        draft.outline(net(box), f"site$0$Room - {name}")
    assert_the_flat(draft.plans(tmp_path))


@pytest.mark.parametrize(
    ("lines", "name"),
    [
        (["Wohnen /", "Essen"], "Wohnen / Essen"),
        (["%%uMASTER", "%%uBEDROOM", "13'8 x 14'"], "MASTER BEDROOM"),
        (["Bedroom 2", "Wardrobe"], "Bedroom 2 / Wardrobe"),
        (["Küche 12,5 m²"], "Küche"),
        (["Flat 3 - Kitchen"], "Kitchen"),
    ],
)
def test_a_name_of_several_texts(tmp_path, lines, name):
    draft = Draft().rooms(FLAT[:1])
    for row, line in enumerate(lines):
        draft.text(line, (1, 3 - 0.33 * row))
    assert [space.name for space in draft.layouts(tmp_path)[0].spaces] == [name]


def test_a_long_name_that_runs_over_a_wall(tmp_path):
    draft = Draft().rooms().doors().names(FLAT[:4]).names(FLAT[5:])
    draft.text("Bedroom 2", (6.3, 9))
    assert_the_flat(draft.plans(tmp_path))


def test_an_unnamed_room_is_told_by_its_fittings_or_else_doubted(tmp_path):
    draft = Draft().rooms().doors().windows().names([FLAT[0], FLAT[1], FLAT[3]])
    for y in (7, 8, 9):
        draft.space.add_circle((8, y), 0.2, {"layer": "Sanitary"})
    (plan,) = draft.plans(tmp_path)
    assert program(plan) == "1-1-1-1-0-hall1-other1"
    assert "may be a bedroom" in review_reasons(plan)[0]


def test_two_bedrooms_in_one_outline_are_doubted(tmp_path):
    draft = Draft().rooms([*FLAT[:3], ("", (0, 5.6, 6.8, 9.6)), FLAT[5]]).names().doors()
    assert "one outline holds" in review_reasons(draft.plans(tmp_path)[0])[0]


def test_a_note_about_bedrooms_in_the_hall_is_doubted(tmp_path):
    draft = Draft().flat()
    draft.text("Bedrooms", (1, 4.5))
    assert "one outline holds" in review_reasons(draft.plans(tmp_path)[0])[0]


@pytest.mark.parametrize(("layer", "height"), [("Rooms", 0.7), ("Rooms", 2.5), ("0", 2.5)])
def test_names_in_letters_too_large_for_their_rooms(tmp_path, layer, height):
    draft = Draft().rooms(layer=layer).doors()
    for name, box in FLAT:
        draft.text(name, net(box).centroid.coords[0], height=height)
    assert_the_flat(draft.plans(tmp_path))


def test_names_on_the_layer_of_dimensions(tmp_path):
    assert_the_flat(Draft().rooms().doors().names(layer="Dimensions").plans(tmp_path))
