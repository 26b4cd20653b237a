"""What a DXF or a DWG hands to the reader of linework: all that shows, in its place, and nothing else."""

import math
import random
import struct

import ezdwg
import ezdxf
import numpy as np
import pytest
import shapely
from ezdxf import disassemble, xclip
from ezdxf.enums import TextEntityAlignment
from ezdxf.math import Vec2
from ezdxf.render import mleader

from rfpa_catalog import limits, read_plans
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.reading.outline import outline_of
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.cad import dwg, dwg_records, dxf
from rfpa_loaders.cad.blocks import Block, Look
from rfpa_loaders.cad.dxf_entities import add_proxy
from rfpa_loaders.cad.opening import drawings
from tests.support.dxf_authoring import Draft, assert_the_flat
from tests.support.plots import save_dwg

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


@pytest.fixture
def doc():
    return ezdxf.new("R2010", setup=["linetypes"])


@pytest.fixture
def shown(doc, tmp_path):
    def read(profile=None):
        doc.saveas(tmp_path / "a.dxf")
        (drawing,) = drawings(tmp_path / "a.dxf", profile)
        return drawing

    return read


def words(texts):
    return [text.text for text in texts]


@pytest.mark.parametrize("seed", range(8))
def test_nested_and_mirrored_blocks_lie_where_ezdxf_explodes_them(doc, shown, seed):
    rng = random.Random(seed)

    def spot():
        return rng.uniform(-9, 9), rng.uniform(-9, 9)

    def extrusion():
        return {"extrusion": (0, 0, rng.choice([1, -1]))}

    inner = doc.blocks.new("b0", base_point=spot())
    inner.add_line(spot(), spot())
    inner.add_arc(spot(), 2, 20, 130, dxfattribs=extrusion())
    inner.add_lwpolyline([(*spot(), 0.4), (*spot(), -0.7), (*spot(), 0)], "xyb", dxfattribs=extrusion())
    inner.add_ellipse(spot(), (2, 1), 0.5, 0.3, 2, dxfattribs=extrusion())
    for level, holder in enumerate([doc.blocks.new("b1", base_point=spot()), doc.modelspace()]):
        for _ in range(2):
            size = rng.uniform(0.5, 2)
            placing = {
                "xscale": size * rng.choice([1, -1]),
                "yscale": size,
                "zscale": size,
                "rotation": rng.uniform(0, 360),
            }
            holder.add_blockref(f"b{level}", spot(), dxfattribs=placing | extrusion())
    drawing = shown()
    exploded = disassemble.to_primitives(disassemble.recursive_decompose(doc.modelspace()))
    expected = shapely.MultiLineString([[point.vec2 for point in each.vertices()] for each in exploded])
    assert shapely.hausdorff_distance(shapely.multilinestrings(drawing.strokes.lines()), expected) < 0.1
    arcs = drawing.arcs
    assert len(arcs) == 12
    for share in (0, 0.3, 1):
        angles = arcs.start + share * arcs.sweep
        points = arcs.centre + arcs.radius[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        assert (
            shapely.distance(shapely.points(points), drawing.strokes.lines()[arcs.stroke])
            < 2e-3 * arcs.radius
        ).all()
    assert [(each.name, each.parent) for each in drawing.instances[3:]] == [("b1", -1), ("b0", 3), ("b0", 3)]


def test_a_class_is_inherited_from_layer_and_block(doc, shown):
    doc.layers.add("Doors", color=1, lineweight=35, linetype="DASHED")
    block = doc.blocks.new("door")
    block.add_line((0, 0), (1, 0))
    block.add_line((0, 0), (0, 1), dxfattribs={"layer": "Leaf", "color": 0})
    doc.modelspace().add_blockref("door", (0, 0), dxfattribs={"layer": "Doors", "color": 5})
    drawing = shown()
    assert [tuple(drawing.styles[style]) for style in drawing.strokes.style] == [
        ("Doors", 0xFF0000, 0.35, "DASHED", "", True),
        ("Leaf", 0x0000FF, 0, "", "", True),
    ]


def test_a_grid_of_blocks_and_its_attributes(doc, shown):
    doc.blocks.new("stamp").add_line((0, 0), (1, 0))
    insert = doc.modelspace().add_blockref("stamp", (0, 0), dxfattribs={"rotation": 90}).grid((1, 3), (0, 10))
    insert.add_attrib("NAME", "Bed", (0, 0))
    insert.add_attrib("USE", "sleep", (0, 0)).is_invisible = True
    drawing = shown()
    assert np.allclose([path[0] for path in drawing.strokes], [(0, 0), (0, 10), (0, 20)])
    assert [(text.text, text.tag, text.instance) for text in drawing.texts] == [
        ("Bed", "NAME", n) for n in range(3)
    ]
    assert words(drawing.hidden_texts) == ["sleep"] * 3
    assert drawing.instances[0].attributes == {"NAME": "Bed", "USE": "sleep"}


@pytest.mark.parametrize(
    "hide", [lambda layer: layer.off(), lambda layer: layer.freeze(), lambda layer: layer.dxf.set("plot", 0)]
)
def test_of_a_hidden_layer_only_outlines_and_texts_are_kept_apart(doc, shown, hide):
    hide(doc.layers.add("Areas"))
    space, hidden = doc.modelspace(), {"layer": "Areas"}
    for y in range(3):
        space.add_line((0, y), (1, y))
    space.add_line((0, 0), (9, 9), dxfattribs=hidden)
    space.add_lwpolyline(SQUARE, close=True, dxfattribs=hidden)
    space.add_text("Old bedroom", dxfattribs=hidden)
    drawing = shown()
    assert (len(drawing.strokes), drawing.texts) == (3, [])
    assert (len(drawing.hidden_outlines), words(drawing.hidden_texts)) == (1, ["Old bedroom"])
    assert len(shown(Profile(layers={"rooms": ["area*"]})).strokes) == 5


def test_a_frozen_layer_hides_all_of_a_block_and_one_that_is_off_only_its_own(doc, shown):
    doc.layers.add("Frozen").freeze()
    doc.layers.add("Off").off()
    block = doc.blocks.new("bed")
    block.add_line((0, 0), (1, 0))
    block.add_line((0, 0), (0, 1), dxfattribs={"layer": "Pillows"})
    for layer in ("Frozen", "Off"):
        doc.modelspace().add_blockref("bed", (0, 0), dxfattribs={"layer": layer})
    drawing = shown()
    assert [drawing.styles[style].layer for style in drawing.strokes.style] == ["Pillows"]
    assert [instance.layer for instance in drawing.instances] == ["Off"]


def test_a_plan_drawn_on_a_layer_that_is_not_plotted_still_shows(doc, shown):
    doc.modelspace().add_lwpolyline(SQUARE, dxfattribs={"layer": "Defpoints"})
    assert len(shown().strokes) == 1


@pytest.mark.parametrize(
    ("inverted", "name", "length", "area"), [(False, "LEFT", 3, 12), (True, "RIGHT", 7, 4)]
)
def test_a_clip_cuts_strokes_and_fills_and_hides_texts(doc, shown, inverted, name, length, area):
    block = doc.blocks.new("floor")
    block.add_line((0, 1), (10, 1))
    block.add_hatch().paths.add_polyline_path(SQUARE)
    for x, label in ((1, "LEFT"), (8, "RIGHT")):
        block.add_text(label, height=0.2).set_placement((x, 2))
    clip = xclip.XClip(
        doc.modelspace().add_blockref("floor", (50, 0), dxfattribs={"rotation": 30, "xscale": -1})
    )
    clip.set_block_clipping_path([(-1, -1), (3, 5)])
    if inverted:
        clip.invert_clipping_path([(-5, -5), (20, 20)], ignore_acad_compatibility=True)
    drawing = shown()
    assert words(drawing.texts) == [name]
    assert shapely.length(drawing.strokes.lines()).sum() == pytest.approx(length)
    assert shapely.area(drawing.fills.areas()[0]).sum() == pytest.approx(area)


@pytest.mark.parametrize(
    ("raw", "lines"),
    [
        (r"{\fArial|b1;\C1;\LBED} ROOM\P12.5 m{\H0.7x;\S2^;}", ["BED ROOM", "12.5 m2"]),
        (r"\pxqc;K\U+00FCche\~1\P\P\M+5D6F7\M+5CED4", ["Küche 1", "主卧"]),
        (r"10'-6\S1#2;%%d", ["10'-6 1/2°"]),
    ],
)
def test_the_codes_of_multi_line_text(doc, shown, raw, lines):
    doc.modelspace().add_mtext(raw)
    texts = shown().texts
    assert words(texts) == lines
    assert len({text.paragraph for text in texts}) == 1
    assert [text.y for text in texts] == sorted((text.y for text in texts), reverse=True)


def test_a_text_lies_where_its_alignment_puts_it(doc, shown):
    space = doc.modelspace()
    space.add_text("%%uHALL", height=1, rotation=90).set_placement(
        (5, 5), align=TextEntityAlignment.MIDDLE_CENTER
    )
    space.add_text("HALL", height=1).set_placement((0, 0), (8, 0), align=TextEntityAlignment.FIT)
    space.add_mtext(r"\pxqc;HALL", dxfattribs={"insert": (0, 0), "width": 20, "char_height": 1})
    space.add_mtext(r"\H2x;HALL", dxfattribs={"insert": (3, 3), "attachment_point": 5, "char_height": 1})
    texts = shown().texts
    assert words(texts) == ["HALL"] * 4
    assert np.allclose(
        [(text.x, text.y, text.height) for text in texts], [(5, 5, 1), (4, 0.5, 1), (10, -0.5, 1), (3, 3, 2)]
    )
    assert texts[0].angle == pytest.approx(math.pi / 2)


def test_a_leader_aims_its_text_and_is_no_stroke(doc, shown):
    space = doc.modelspace()
    builder = space.add_multileader_mtext()
    builder.set_content("Bath", char_height=0.2)
    builder.add_leader_line(mleader.ConnectionSide.left, [Vec2(1, 2)])
    builder.build(Vec2(9, 9))
    space.add_leader([(3, 4), (20, 20)])
    space.add_text("Store", height=0.2).set_placement((20.2, 20))
    space.add_text("Note", height=0.2).set_placement((30, 20))
    drawing = shown()
    assert {text.text: text.target for text in drawing.texts} == {
        "Bath": (1, 2),
        "Store": (3, 4),
        "Note": None,
    }
    assert not len(drawing.strokes)


def test_a_dimension_gives_its_text_and_length(doc, shown):
    doc.modelspace().add_linear_dim((0, 2), (0, 0), (360, 40), text="3.60").render()
    drawing = shown()
    assert [(each.text, each.length) for each in drawing.dimensions] == [("3.60", 360)]
    assert not drawing.texts


@pytest.mark.parametrize("saved_as", ["cp1251", "utf-8", "utf-8-sig"])
def test_code_pages_and_escapes_in_texts_and_layer_names(tmp_path, saved_as):
    doc = ezdxf.new("R2000")
    doc.encoding = "cp1251"
    doc.modelspace().add_text("Кухня", dxfattribs={"layer": "Łazienka"})
    doc.saveas(path := tmp_path / "a.dxf")
    path.write_bytes(path.read_bytes().decode("cp1251").encode(saved_as))
    assert dxf.recognizes(path, path.read_bytes())
    (drawing,) = drawings(path)
    assert [(text.text, drawing.styles[text.style].layer) for text in drawing.texts] == [
        ("Кухня", "Łazienka")
    ]


@pytest.mark.parametrize("ending", [b"\r", b"\r\n"])
def test_any_line_ending_and_a_comment_first(doc, tmp_path, ending):
    doc.modelspace().add_text("Hall\0")
    doc.saveas(path := tmp_path / "a.dxf")
    path.write_bytes(ending.join([b"999", b"", b"999", b"by a plotter", *path.read_bytes().splitlines()]))
    assert dxf.recognizes(path, path.read_bytes())
    assert words(drawings(path)[0].texts) == ["Hall"]


def test_a_plan_that_is_only_in_paper_space(tmp_path):
    draft = Draft()
    draft.space = draft.doc.layouts.new("Sheet 2")
    assert_the_flat(draft.flat().plans(tmp_path))


def test_names_that_are_lettered_on_a_sheet_fall_where_its_viewport_shows(doc, shown):
    doc.modelspace().add_lwpolyline(SQUARE)
    sheet = doc.paperspace()
    viewport = sheet.add_viewport((100, 100), (80, 80), (2, 1), 8, dxfattribs={"view_twist_angle": 30})
    spot = viewport.get_transformation_matrix().transform((3, 2, 0))
    for label, place in (("Hall", spot), ("Drawn by", (200, 10))):
        sheet.add_text(label, height=2).set_placement(place, align=TextEntityAlignment.MIDDLE_CENTER)
    (text,) = shown().texts
    assert (text.text, text.x, text.y, text.height) == ("Hall", *map(pytest.approx, (3, 2, 0.2)))


def test_a_title_block_in_paper_space_is_left_out(doc, shown):
    doc.modelspace().add_text("Hall")
    doc.paperspace().add_lwpolyline(SQUARE)
    assert words(shown().texts) == ["Hall"]


def test_what_cannot_be_read_is_noted(doc, tmp_path):
    doc.modelspace().add_image(doc.add_image_def(r"C:\scans\old.png", (10, 10)), (1, 1), (5, 5))
    doc.modelspace().add_point((0, 0))
    doc.saveas(path := tmp_path / "a.dxf")
    path.write_text(path.read_text().replace("\nPOINT\n", "\nAEC_WALL\n"))
    unread = [each[:3] for each in drawings(path)[0].unread]
    assert unread == [("image", "old.png", (1, 1, 6, 6)), ("proxy", "AEC_WALL", None)]


def test_a_drawing_that_had_to_be_mended_needs_review_and_is_incomplete(tmp_path):
    Draft().flat().doc.saveas(path := tmp_path / "a.dxf")
    path.write_text(path.read_text().replace("\n0.9\n", "\n0.9#\n", 1))
    (layout,) = dxf.read(path, Profile())
    assert layout.incomplete
    assert "a damaged part" in " ".join(layout.doubts)


def test_a_proxy_is_read_by_its_picture():
    polyline = struct.pack("<3L6d", 60, 6, 2, 0, 0, 0, 3, 4, 0)
    add_proxy(block := Block(""), Look(), "AEC_WALL", struct.pack("<2L", 68, 1) + polyline)
    assert (block.content.strokes[0].tolist(), block.unread) == ([[0, 0], [3, 4]], [])


@pytest.mark.parametrize(("limit", "cause"), [("DXF_BYTES", "larger than"), ("STROKE_POINTS", "points")])
def test_a_drawing_past_a_limit_is_refused(doc, shown, monkeypatch, limit, cause):
    doc.modelspace().add_circle((0, 0), 1)
    monkeypatch.setattr(limits, limit, 10)
    with pytest.raises(UnreadableError, match=cause):
        shown()


def test_a_huge_grid_of_blocks_is_refused_before_it_is_made(doc, shown):
    doc.blocks.new("tile").add_line((0, 0), (1, 0))
    doc.modelspace().add_blockref("tile", (0, 0)).grid((30_000, 30_000), (1, 1))
    with pytest.raises(UnreadableError, match="entities"):
        shown()


def test_a_dwg_reads_as_its_dxf_does(tmp_path):
    assert_the_flat(read_plans(save_dwg(Draft().flat(), tmp_path / "flat.dwg")))


def test_the_blocks_and_attributes_of_a_dwg(tmp_path):
    made = ezdwg.new()
    made.blocks.new("door", base_point=(1, 0, 0)).add_arc((1, 0, 0), 0.9, 0, 90)
    insert = made.modelspace().add_blockref("door", (10, 0, 0), scale=(-1, 1, 1))
    made.modelspace().add_attrib(insert, "NAME", "Küche", (3, 3, 0))
    made.modelspace().add_mtext(r"{\C1;Bed}\P1", (0, 0, 0))
    made.save(tmp_path / "a.dwg")
    (drawing,) = drawings(tmp_path / "a.dwg")
    assert np.allclose(drawing.strokes[0][[0, -1]], [(9.1, 0), (10, 0.9)])
    assert words(drawing.texts) == ["Bed", "1", "Küche"]
    assert (drawing.instances[0].name, drawing.instances[0].attributes) == ("door", {"NAME": "Küche"})


def test_an_outline_to_fit_from_a_dwg(tmp_path):
    draft = Draft()
    draft.outline(shapely.box(0, 0, 8, 10), "0")
    assert outline_of(save_dwg(draft, tmp_path / "site.dwg"), unit="m").area == 80


@pytest.mark.parametrize(
    ("damage", "cause"), [(lambda b: b[:900], "damaged"), (lambda b: b"AC1009" + b[6:], "R12")]
)
def test_a_dwg_that_cannot_be_read_says_why(tmp_path, damage, cause):
    path = save_dwg(Draft().flat(), tmp_path / "flat.dwg")
    path.write_bytes(damage(path.read_bytes()))
    assert dwg.recognizes(path, path.read_bytes())
    with pytest.raises(UnreadableError, match=cause):
        dwg.read(path, Profile())


def bits(content):
    return "".join(f"{byte:08b}" for byte in content)


def short(number):
    return "01" + bits([number])


def doubles(*numbers):
    return "".join("00" + bits(struct.pack("<d", number)) for number in numbers)


def r2000_record(handle, body, owner=0):
    """An object as the specification lays it out. ezdwg's writer makes no clips, xrefs or proxies."""

    def reference(code, number):
        return bits([code << 4 | 2, *number.to_bytes(2)])

    data = reference(0, handle) + "10" + body
    whole = short(99) + bits(struct.pack("<L", 42 + len(data))) + data + reference(4, owner)
    content = int(whole + "0" * (-len(whole) % 8), 2).to_bytes(math.ceil(len(whole) / 8))
    return struct.pack("<H", len(content)) + content + b"\0\0"


def test_the_records_that_ezdwg_leaves_undecoded(monkeypatch):
    corners = short(2) + bits(struct.pack("<4d", 0, 0, 3, 4))
    shifted = doubles(1, 0, 0, 10, 0, 1, 0, 20, 0, 0, 1, 0)
    name, path = (short(len(each)) + bits(each) for each in (b"wing", b"..\\wing.dwg"))
    records = {
        0x301: r2000_record(
            0x301, "10" + corners + doubles(0, 0, 1, 0, 0, 0) + short(1) + "1010" + shifted, 0x302
        ),
        0x302: r2000_record(0x302, "10", 0x303),
        0x303: r2000_record(0x303, "10", 0x304),
        0x305: r2000_record(0x305, "10" + name + "1" + "10" + "000" + "11" + "0" + doubles(0, 0, 0) + path),
        0x306: r2000_record(0x306, "1" + bits(struct.pack("<L", 3) + b"abc")),
    }
    monkeypatch.setattr(dwg_records.raw, "detect_version", lambda path: "AC1015")
    monkeypatch.setattr(
        dwg_records.raw, "read_object_records_by_handle", lambda _, own: [(records[h],) for h in own]
    )
    file = dwg_records.Records("a.dwg")
    assert {key: each.bounds for key, each in file.windows([0x301]).items()} == {0x304: (10, 20, 13, 24)}
    assert file.xrefs([0x305]) == {0x305: ("..\\wing.dwg", True)}
    assert file.pictures([0x306]) == {0x306: b"abc"}
