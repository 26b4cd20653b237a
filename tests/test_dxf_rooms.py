"""Rooms, names and units of DXF drawings."""

import math
import random
from itertools import pairwise

import ezdxf
import pytest
import shapely
from ezdxf.math import Matrix44

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.metrics.program import program
from rfpa_catalog.reading.assembly import assemble
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.reading.review import review_reasons
from rfpa_loaders import dxf
from rfpa_loaders.dxf.layers import judged_role
from tests.dxf_authoring import DOORS, FLAT, PROGRAM, WINDOWS, Draft, assert_the_flat, net, ways


@pytest.mark.parametrize("version", ["R12", "R2000", "R2007", "R2018"])
@pytest.mark.parametrize("fmt", ["asc", "bin"])
def test_every_version_and_encoding(tmp_path, version, fmt):
    assert_the_flat(Draft(version=version).flat().plans(tmp_path, fmt=fmt))


@pytest.mark.parametrize("version", ["R2000", "R2018"])
def test_names_beyond_the_code_page(tmp_path, version):
    rooms = [("Küche", FLAT[1][1]), ("Спальня", FLAT[0][1])]
    (layout,) = Draft(version=version).rooms(rooms).names(rooms).layouts(tmp_path)
    assert [space.name for space in layout.spaces] == ["Küche", "Спальня"]


def spline(draft, corners):
    ring = [*corners, corners[0]]
    controls = [ring[0]]
    for a, b in pairwise(ring):
        controls += [((a[0] + b[0]) / 2, (a[1] + b[1]) / 2), b]
    knots = [0, 0, 0, 1, 1, 200, 200, 203, 203, 900, 900, 900]
    draft.space.add_open_spline(controls, degree=2, knots=knots, dxfattribs={"layer": "Rooms"}).closed = True


def hatch(draft, corners):
    draft.space.add_hatch(dxfattribs={"layer": "Fill 3"}).paths.add_polyline_path(corners)


def hatch_of_edges(draft, corners):
    path = draft.space.add_hatch(dxfattribs={"layer": "Rooms"}).paths.add_edge_path()
    for index, ends in enumerate(zip(corners, [*corners[1:], corners[0]], strict=True)):
        path.add_line(*ends[:: 1 if index % 2 else -1])


def left_open(draft, corners):
    draft.space.add_lwpolyline(corners, dxfattribs={"layer": "Rooms"})


def loose_lines(draft, corners):
    for ends in zip(corners, [*corners[1:], corners[0]], strict=True):
        draft.line(*ends, "Rooms")


def seen_from_below(draft, corners):
    attributes = {"layer": "Rooms", "extrusion": (0, 0, -1)}
    draft.space.add_lwpolyline([(-x, y) for x, y in corners], close=True, dxfattribs=attributes)


def drawn_thrice(draft, corners):
    hatch(draft, corners)
    for layer in ("0", "Net"):
        draft.space.add_lwpolyline(corners, close=True, dxfattribs={"layer": layer})


@pytest.mark.parametrize(
    "draw", [spline, hatch, hatch_of_edges, left_open, loose_lines, seen_from_below, drawn_thrice]
)
def test_ways_to_outline_a_room(tmp_path, draw):
    draft = Draft().names().doors()
    for _, box in FLAT:
        draw(draft, list(net(box).exterior.coords[:-1]))
    assert_the_flat(draft.plans(tmp_path))


@pytest.mark.parametrize("bulge", [1, -1])
def test_a_bulge_is_an_arc(tmp_path, bulge):
    draft = Draft()
    corners = [(0, 0, 0), (5, 0, bulge), (5, 4, 0), (0, 4, 0)]
    draft.space.add_lwpolyline(corners, format="xyb", close=True, dxfattribs={"layer": "Rooms"})
    draft.text("Living", (0.5, 2))
    (layout,) = draft.layouts(tmp_path)
    assert layout.spaces[0].polygon.area == pytest.approx(20 + bulge * 2 * math.pi, rel=0.002)


def test_a_hatch_keeps_its_island_and_its_clockwise_arc(tmp_path):
    draft = Draft()
    paths = draft.space.add_hatch(dxfattribs={"layer": "Rooms"}).paths
    edges = paths.add_edge_path()
    for ends in [((5, 0), (0, 0)), ((0, 0), (0, 4)), ((0, 4), (5, 4))]:
        edges.add_line(*ends)
    edges.add_arc((5, 2), 2, 270, 90, ccw=False)
    paths.add_polyline_path([(3, 1), (4, 1), (4, 2), (3, 2)])
    draft.text("Living", (0.5, 3))
    (layout,) = draft.layouts(tmp_path)
    assert layout.spaces[0].polygon.area == pytest.approx(19 + 2 * math.pi, rel=0.002)


@pytest.mark.parametrize("seed", range(6))
def test_the_plan_within_mirrored_turned_and_nested_blocks(tmp_path, seed):
    chance = random.Random(seed)
    draft = Draft(unit=0.001)
    model, draft.space = draft.space, draft.doc.blocks.new("Flat with door", base_point=(700, -300))
    draft.flat().walls().windows()
    floor = draft.doc.blocks.new("Floor")
    mirrored = {"xscale": chance.choice([1, -1]), "extrusion": (0, 0, chance.choice([1, -1]))}
    floor.add_blockref("Flat with door", (5000, 9000), {"rotation": chance.uniform(0, 360), **mirrored})
    scaled = {"xscale": 0.001, "yscale": -0.001, "rotation": chance.uniform(0, 360), "layer": "Furniture"}
    model.add_blockref("Floor", (2_683_000, 1_248_000), scaled)
    assert_the_flat(draft.plans(tmp_path))


@pytest.mark.parametrize("layer", ["Rooms", "0"])
def test_what_is_not_a_room(tmp_path, layer):
    draft = Draft().rooms(layer=layer).names().doors()
    for number, (_, box) in enumerate(FLAT):
        x, y = net(box).centroid.coords[0]
        draft.outline(shapely.box(x - 0.7, y - 0.1, x + 0.9, y + 0.3), layer)  # round the name
        draft.outline(shapely.box(x - 0.7, y - 0.6, x + 0.3, y - 0.2), layer)  # round the number
        draft.text(f"1.0{number}", (x - 0.6, y - 0.5))
    draft.outline(shapely.box(0.8, 6.8, 2.6, 8.8), "0")  # a bed, under the room's name
    draft.outline(shapely.box(1, 1, 4, 3), "Furniture")
    draft.text("Sofa bed", (1.2, 1.2), "Furniture")
    draft.outline(shapely.box(-0.1, -0.1, 9.1, 9.7), layer)  # the gross area
    draft.outline(shapely.box(-5, -5, 30, 15), "0")  # the sheet's frame
    draft.outline(shapely.box(22, -5, 30, -1), "0")
    draft.text("Mill Lane, drawn by AB", (23, -3))
    for row, (name, _) in enumerate(FLAT):  # a schedule
        draft.outline(shapely.box(20, 5 + 0.4 * row, 24, 5.4 + 0.4 * row), "0")
        draft.text(name, (20.1, 5.1 + 0.4 * row))
    assert_the_flat(draft.plans(tmp_path))


def test_a_pod_is_cut_out_of_its_studio(tmp_path):
    draft = Draft().rooms([("", (0, 0, 8, 6)), ("", (5, 3, 7.5, 5.5))])
    draft.text("Living", (1, 1))
    draft.text("Bathroom", (5.4, 4))
    (layout,) = draft.layouts(tmp_path)
    assert [round(space.polygon.area, 2) for space in layout.spaces] == [39.95, 5.29]


@pytest.mark.parametrize("hide", ["freeze", "off"])
def test_a_hidden_old_design_is_left_out(tmp_path, hide):
    old = [("Bedroom 3", (0, 0, 9, 4)), ("Bedroom 4", (9, 0, 13, 4))]
    draft = Draft().flat().rooms(old, "Rooms old").names(old, "Text old")
    for layer in ("Rooms old", "Text old"):
        getattr(draft.doc.layers.add(layer), hide)()
    assert_the_flat(draft.plans(tmp_path))


def test_room_outlines_switched_off_for_printing_still_count(tmp_path):
    draft = Draft().flat().walls()
    draft.doc.layers.add("Rooms").freeze()
    assert_the_flat(draft.plans(tmp_path))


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
    draft.text("To bedrooms", (1, 4.5))
    assert "one outline holds" in review_reasons(draft.plans(tmp_path)[0])[0]


def test_a_bedroom_with_no_outline_is_traced_or_else_doubted(tmp_path):
    draft = Draft().rooms([*FLAT[:4], FLAT[5]]).names().doors()
    assert "'Bedroom 2' is written where there is no room" in review_reasons(draft.plans(tmp_path)[0])[0]
    assert_the_flat(draft.walls().windows().plans(tmp_path))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("layered", [True, False])
def test_rooms_from_walls_and_names(tmp_path, seed, layered):
    chance = random.Random(seed)
    draft = Draft(unit=chance.choice([1, 0.01, 0.001, 0.0254]), declares=0).names()
    if layered:
        draft.walls().doors().windows()
    else:
        draft.walls(layer="0").doors(layer="0").windows(layer="0")
    for entity in draft.space:
        entity.transform(Matrix44.z_rotate(seed * 0.7))
    assert_the_flat(draft.plans(tmp_path), tolerance=0.02)


def test_doorways_with_no_door_part_traced_rooms(tmp_path):
    assert_the_flat(Draft().walls(gaps=DOORS).names().plans(tmp_path), tolerance=0.02)


def test_a_traced_room_whose_name_is_unknown_is_kept(tmp_path):
    rooms = [*FLAT[:4], ("Xyzzy", FLAT[4][1]), FLAT[5]]
    (plan,) = Draft().walls(gaps=[*DOORS, *WINDOWS]).doors().names(rooms).plans(tmp_path)
    assert "'Xyzzy'" in review_reasons(plan)[0]


@pytest.mark.parametrize("unit", [1, 0.01, 0.001, 0.0254, 0.3048])
@pytest.mark.parametrize("declares", [0, 4, 6])
def test_the_unit_by_doors(tmp_path, unit, declares):
    assert_the_flat(Draft(unit=unit, declares=declares).flat().plans(tmp_path))


@pytest.mark.parametrize("unit", [0.01, 0.05])
def test_the_unit_by_area_stamps(tmp_path, unit):
    draft = Draft(unit=unit, declares=1).rooms().names([(f"{n} {net(b).area:.2f} m2", b) for n, b in FLAT])
    (layout,) = draft.layouts(tmp_path)
    assert layout.spaces[0].polygon.area == pytest.approx(net(FLAT[0][1]).area, rel=0.002)
    assert "by its area stamps; the drawing declares inches" in layout.origins["units"]


def test_the_unit_by_sizes_alone(tmp_path):
    (layout,) = Draft(unit=0.001, declares=6).rooms().names().layouts(tmp_path)
    assert layout.origins["units"] == "millimetres, by the sizes of its rooms; the drawing declares metres"


def test_the_profile_overrides_layers_and_unit(tmp_path):
    draft = Draft(unit=0.02).rooms(layer="K7-walls").names(layer="K8").doors(layer="K9")
    draft.rooms([("", (0, 0, 9, 4))], "Rooms").names([("Bedroom", (0, 0, 2, 2))], "Room names")
    draft.doc.layers.add("K8").freeze()
    profile = Profile(layers={"rooms": ("k7*",), "names": ("K8",), "doors": ("K9",)}, unit=0.02)
    plans = draft.plans(tmp_path, profile)
    assert_the_flat(plans)
    assert draft.layouts(tmp_path, profile)[0].origins["units"] == "the profile"


def test_a_doorless_drawing_is_one_dwelling_of_walls(tmp_path):
    (plan,) = Draft().rooms(layer="0").names().plans(tmp_path)
    assert (program(plan), plan.doors_known, ways(plan)) == (PROGRAM, False, set())


@pytest.mark.parametrize(
    ("name", "role"),
    [
        ("A-AREA-IDEN", "names"),
        ("Z22_NGF-POLYGONE", "rooms"),
        ("Room - Outdoor Kitchen", "rooms"),
        ("Bedroom furniture", "furniture"),
        ("xref$0$A-WALL-FULL", "walls"),
        ("S-STEM-WALL", "annotation"),
        ("A-DOOR-IDEN", "annotation"),
        ("Innentüren", "doors"),
        ("Fenêtres", "windows"),
        ("Стены", "walls"),
        ("Struktur", ""),
        ("NorthArrow", "north"),
        ("North wing walls", "walls"),
    ],
)
def test_what_a_layer_holds(name, role):
    assert judged_role(name) == role


@pytest.mark.parametrize(("layer", "height"), [("Rooms", 0.7), ("Rooms", 2.5), ("0", 2.5)])
def test_names_in_letters_too_large_for_their_rooms(tmp_path, layer, height):
    draft = Draft().rooms(layer=layer).doors()
    for name, box in FLAT:
        draft.text(name, net(box).centroid.coords[0], height=height)
    assert_the_flat(draft.plans(tmp_path))


@pytest.mark.parametrize("thickness", [0.1, 0.2, 0.3])
def test_doors_drawn_as_rectangles_across_centre_lines(tmp_path, thickness):
    draft = Draft().names()
    for _, box in FLAT:
        draft.outline(shapely.box(*box), "Rooms")
    for ends in DOORS:
        draft.outline(shapely.LineString(ends).buffer(thickness / 2, cap_style="flat"), "Doors")
    (layout,) = draft.layouts(tmp_path)
    assert len(layout.gaps) == len(DOORS)


def test_lines_padded_with_spaces(tmp_path):
    path = tmp_path / "padded.dxf"
    Draft().flat().doc.saveas(path)
    path.write_bytes(b"".join(line + b"  \r\n" for line in path.read_bytes().splitlines()))
    (layout,) = dxf.read(path, Profile())
    assert_the_flat(assemble(layout).plans)


def test_refusals_name_the_cause(tmp_path):
    with pytest.raises(UnreadableError, match="no room outlines and no room names"):
        Draft().walls().layouts(tmp_path)
    with pytest.raises(UnreadableError, match="no outlines or walls that close"):
        Draft().names().doors().layouts(tmp_path)
    with pytest.raises(UnreadableError, match="shows no lines"):
        Draft().layouts(tmp_path)


@pytest.mark.parametrize("fmt", ["asc", "bin"])
@pytest.mark.parametrize("share", [0.002, 0.3, 0.8, 0.97])
def test_a_drawing_cut_short_is_refused(tmp_path, fmt, share):
    path = tmp_path / "cut.dxf"
    Draft().flat().doc.saveas(path, fmt=fmt)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(UnreadableError, match="cut short"):
        dxf.read(path, Profile())


@pytest.mark.parametrize(("loop", "cause"), [(True, "contains itself"), (False, "entities")])
def test_blocks_without_end_are_refused(tmp_path, loop, cause):
    doc = ezdxf.new()
    for depth in range(12):
        block = doc.blocks.new(f"B{depth}")
        for x in range(10):
            block.add_blockref(f"B{(depth + 1) % 12 if loop else depth + 1}", (x, 0))
    doc.modelspace().add_blockref("B0", (0, 0))
    doc.saveas(tmp_path / "endless.dxf")
    with pytest.raises(UnreadableError, match=cause):
        dxf.read(tmp_path / "endless.dxf", Profile())


@pytest.mark.parametrize("layer", ["Rooms", "Stamps"])
def test_boxes_round_names_do_not_stand_in_for_rooms(tmp_path, layer):
    draft = Draft().walls().doors().windows().names(layer=layer)
    for _, box in FLAT:
        x, y = net(box).centroid.coords[0]
        draft.outline(shapely.box(x - 0.8, y - 0.5, x + 0.8, y + 0.5), layer)
    assert_the_flat(draft.plans(tmp_path), tolerance=0.02)


def test_a_layer_of_other_areas_is_not_the_rooms(tmp_path):
    draft = Draft().rooms(layer="L1").names().doors()
    draft.outline(shapely.box(9.1, 0, 14, 9), "Paved areas")
    draft.outline(shapely.box(6.9, 5.7, 8.9, 8.9), "Wet areas")
    assert_the_flat(draft.plans(tmp_path))


def test_names_on_the_layer_of_dimensions(tmp_path):
    assert_the_flat(Draft().rooms().doors().names(layer="Dimensions").plans(tmp_path))


def test_rooms_drawn_as_single_line_walls(tmp_path):
    draft = Draft().names()
    for _, box in FLAT:
        draft.outline(shapely.box(*box), "Walls")
    (plan,) = draft.plans(tmp_path)
    assert (program(plan), plan.doors_known, round(plan.area, 1)) == (PROGRAM, False, 86.4)
