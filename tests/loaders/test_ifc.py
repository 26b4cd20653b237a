"""The IFC loader, on models that the tests author."""

import numpy as np
import pytest
import shapely

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.metrics.category import categorize
from rfpa_loaders.ifc.bodies import Body
from tests.support.block_of_flats import block_of_flats
from tests.support.ifc_authoring import PAIR, STACK, Model, graphs, load


@pytest.fixture
def saved(tmp_path):
    """Writes a model and loads it."""

    def save(model):
        model.file.write(str(tmp_path / "block.ifc"))
        return load(tmp_path / "block.ifc")

    return save


def add_property(model, space, name, value):
    make = model.file.create_entity
    single = make("IfcPropertySingleValue", name, None, make("IfcLabel", value))
    definition = model.entity("IfcPropertySet", Name="Office", HasProperties=[single])
    model.entity("IfcRelDefinesByProperties", RelatedObjects=[space], RelatingPropertyDefinition=definition)


@pytest.mark.parametrize(
    ("schema", "metres", "zones"), [("IFC2X3", 0.001, True), ("IFC4", 1, False), ("IFC4X3", 1, True)]
)
def test_a_block_reads_as_it_was_described(saved, schema, metres, zones):
    block = block_of_flats(6, maisonette=True, cellar=True)
    model = Model(block, schema=schema, metres=metres, zones=zones)
    layout = saved(model)
    assert graphs(layout) == graphs(block.layout())
    result = assemble(layout)
    assert [plan.count("bedroom") for plan in result.plans] == list(block.bedrooms.values())
    assert [plan.dwelling for plan in result.plans] == [
        f"Flat {f}" if zones else None for f in block.bedrooms
    ]
    assert not result.unpaired_doors
    rooms = {room.source_id: room for plan in result.plans for room in plan.rooms}
    for drawn in (room for room in block.rooms if room.flat):
        room = rooms[model.spaces[drawn.number].GlobalId]
        assert (room.name, room.storey, room.area) == (
            drawn.name,
            drawn.storey,
            pytest.approx(drawn.polygon.area),
        )


@pytest.mark.parametrize(
    ("north", "site_turn", "expected", "facing"),
    [
        (None, 0, None, None),
        (0, 0, None, None),
        (None, 30, None, None),
        (90, 0, 90, "E"),
        (200, 0, 200, "N"),
        (90, 90, 0, "E"),  # the same rotation written twice
        (90, -90, 90, "S"),
    ],
)
def test_north(saved, north, site_turn, expected, facing):
    plan = assemble(saved(Model(PAIR, north=north, site_turn=site_turn))).plans[0]
    assert (plan.north_source, plan.north) == (("unknown", 0) if expected is None else ("file", expected))
    bedroom = next(room for room in plan.rooms if room.type == "bedroom")
    assert plan.facing(bedroom) == (facing and [facing])


@pytest.mark.parametrize(("true_north", "expected"), [(None, 90), (91, 90), (270, None)])
def test_north_from_the_map(saved, true_north, expected):
    model = Model(PAIR, north=true_north)
    make = model.file.create_entity
    make(
        "IfcMapConversion",
        model.body.ParentContext,
        make("IfcProjectedCRS", "EPSG:2056"),
        2.6e6,
        1.2e6,
        0.0,
        0.0,
        1.0,
    )
    layout = saved(model)
    assert (layout.north if layout.north_source == "file" else None) == expected


def test_revit_turns_the_site_north_up(saved):
    model = Model(PAIR, site_turn=35)
    model.file.header.file_name.originating_system = "Autodesk Revit 2024 (DEU)"
    layout = saved(model)
    assert (layout.north_source, layout.north) == ("file", 0)


@pytest.mark.parametrize(
    ("crs", "true_north", "expected"), [("EPSG:32633", None, 87.4), ("Site grid", 87, 87)]
)
def test_grid_north_is_not_true_north(saved, crs, true_north, expected):
    """Three degrees east of its central meridian, at 60° N, a map's north lies 2.6° east of true north."""
    model = Model(PAIR, north=true_north)
    make = model.file.create_entity
    make(
        "IfcMapConversion",
        model.body.ParentContext,
        make("IfcProjectedCRS", crs),
        667_000.0,
        6_655_000.0,
        0.0,
        0.0,
        1.0,
    )
    assert saved(model).north == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("name", ["ePSet_MapConversion", "EPset_MapConversion", "EPSET_MAPCONVERSION"])
def test_the_map_conversion_of_ifc2x3_in_any_letter_case(saved, name):
    model = Model(PAIR, schema="IFC2X3")
    make = model.file.create_entity
    turn = [make("IfcPropertySingleValue", "XAxisOrdinate", None, make("IfcReal", 1.0))]
    definition = model.entity("IfcPropertySet", Name=name, HasProperties=turn)
    sites = model.file.by_type("IfcSite")
    model.entity("IfcRelDefinesByProperties", RelatedObjects=sites, RelatingPropertyDefinition=definition)
    assert saved(model).north == 90


def test_two_spaces_with_one_global_id_are_two_rooms(saved):
    model = Model(PAIR)
    model.spaces["A106"].GlobalId = model.spaces["A105"].GlobalId
    layout = saved(model)
    assert graphs(layout) == graphs(PAIR.layout())
    assert [space.source_id for space in layout.spaces].count(None) == 2


def test_an_external_space_with_no_room_s_name_is_left_out(saved):
    model = Model(PAIR)
    west, south, _, north = shapely.total_bounds([room.polygon for room in PAIR.rooms])
    garden = shapely.box(west - 5, south, west - 0.2, north)
    model.solid("IfcSpace", garden, 0, 0, 2, LongName="Umfeld 7", PredefinedType="EXTERNAL")
    assert graphs(saved(model)) == graphs(PAIR.layout())


def test_a_ground_floor_with_walls_and_no_spaces_is_still_the_ground_floor(saved):
    model = Model(STACK, balcony_slabs=True)
    for room in STACK.rooms:
        if room.storey == 0 and room.number in model.spaces:
            model.file.remove(model.spaces[room.number])
    plans = assemble(saved(model)).plans
    assert [(plan.storeys, plan.count("balcony")) for plan in plans] == [((1,), 1), ((1,), 1)]


def test_a_top_storey_with_no_way_in_and_no_known_room_is_a_roof_void(saved):
    model = Model(PAIR)
    model.solid("IfcSpace", shapely.box(*PAIR.rooms[2].box), 0, 3, 2, LongName="xq")
    layout = saved(model)
    assert {space.storey for space in layout.spaces} == {0}


def test_names_that_are_escaped_in_mac_roman(saved):
    model = Model(PAIR)
    model.spaces["A105"].LongName = "Förråd".encode("mac-roman").decode("latin-1")
    assert "Förråd" in [space.name for space in saved(model).spaces]


def test_balconies_that_are_only_slabs_are_found_above_ground(saved):
    plans = assemble(saved(Model(STACK, balcony_slabs=True))).plans
    assert [plan.count("balcony") for plan in plans] == [0, 0, 1, 1]
    assert [c.graph_signature for c in categorize(plans[2:])] == graphs(STACK.layout())[2:]


@pytest.mark.parametrize("name", ["Balkon 1", "Slab"])
def test_a_ledge_is_no_balcony_whatever_its_name(saved, name):
    model = Model(STACK, balcony_slabs=True)
    for slab in model.file.by_type("IfcSlab"):
        model.file.remove(slab)
    indoors = shapely.union_all([shapely.box(*room.box) for room in STACK.rooms if room.name != "Balcony"])
    for room in (room for room in STACK.rooms if room.name == "Balcony"):
        ledge = shapely.box(*room.box) & indoors.buffer(0.4, join_style="mitre")
        model.solid("IfcSlab", ledge, room.storey, -0.3, 0.3, Name=name)
    assert [plan.count("balcony") for plan in assemble(saved(model)).plans] == [0, 0, 0, 0]


def test_a_landing_with_no_space_is_no_balcony(saved):
    model = Model(STACK)
    for number in ("C101", "11"):
        model.file.remove(model.spaces[number])
    assert [(plan.count("balcony"), review_reasons(plan)) for plan in assemble(saved(model)).plans] == [
        (1, [])
    ] * 4


def test_a_stairwell_that_is_one_tall_space_joins_no_flats(saved):
    model = Model(STACK)
    model.file.remove(model.spaces["12"])
    model.spaces["02"].Representation.Representations[0].Items[0].Depth = 5.7
    layout = saved(model)
    assert graphs(layout) == graphs(STACK.layout())
    assert [space.storey for space in layout.spaces if space.name == "Stair"] == [0, 1]


def test_doors_with_no_hole_are_placed_by_their_own_shapes(saved):
    model = Model(PAIR)
    for link in model.file.by_type("IfcRelFillsElement"):
        model.file.remove(link)
    assert graphs(saved(model)) == graphs(PAIR.layout())


def test_empty_holes_stand_for_doors_where_a_model_has_none(saved):
    model = Model(PAIR)
    for kind in ("IfcRelFillsElement", "IfcDoor", "IfcWindow"):
        for entity in model.file.by_type(kind):
            model.file.remove(entity)
    assert graphs(saved(model)) == graphs(PAIR.layout())


@pytest.mark.parametrize(("depth", "sill", "through"), [(0.3, 0, True), (0.15, 0, False), (0.3, 1.0, False)])
def test_a_niche_or_a_hatch_is_no_way_through(saved, depth, sill, through):
    model = Model(PAIR)
    wall = model.solid("IfcWall", shapely.box(7.1, -7.4, 7.3, -2.4), 0, 0, 2.7)
    hole = model.solid("IfcOpeningElement", shapely.box(7.05, -5, 7.05 + depth, -4), 0, sill, 2.1 - sill)
    model.entity("IfcRelVoidsElement", RelatingBuildingElement=wall, RelatedOpeningElement=hole)
    assert (graphs(saved(model)) != graphs(PAIR.layout())) == through


def test_spaces_drawn_to_centre_lines_are_parted_by_the_walls(saved, monkeypatch):
    expected = graphs(PAIR.layout())
    monkeypatch.setattr(type(PAIR.rooms[0]), "polygon", property(lambda room: shapely.box(*room.box)))
    plans = assemble(saved(Model(PAIR))).plans
    assert [c.graph_signature for c in categorize(plans)] == expected


@pytest.mark.parametrize("centre_lines", [False, True])
def test_with_no_walls_only_net_spaces_are_open_where_they_touch(saved, monkeypatch, centre_lines):
    def outline(room):
        x0, y0, x1, y1 = room.box
        inset = 0 if centre_lines else 0.1
        return shapely.box(
            x0 + inset, y0 + inset - 0.2 * (room.number == "A102" and inset > 0), x1 - inset, y1 - inset
        )

    monkeypatch.setattr(type(PAIR.rooms[0]), "polygon", property(outline))
    model = Model(PAIR)
    for kind in ("IfcRelVoidsElement", "IfcRelFillsElement", "IfcOpeningElement", "IfcWall"):
        for entity in model.file.by_type(kind):
            model.file.remove(entity)
    first, _ = assemble(saved(model)).plans
    assert sum(link.kind == "open" for link in first.links) == (0 if centre_lines else 1)


def test_a_door_with_no_shape_is_placed_by_its_width(saved):
    model = Model(PAIR, metres=0.001)
    make = model.file.create_entity
    placement = make(
        "IfcLocalPlacement",
        None,
        make("IfcAxis2Placement3D", model.point(7.2, -5, 0), model.up, model.direction(0, 1, 0)),
    )
    model.entity("IfcDoor", ObjectPlacement=placement, OverallWidth=900.0, OverallHeight=2100.0)
    plan = assemble(saved(model)).plans[0]
    assert [
        link.length for link in plan.links if link.kind == "door" and plan.rooms[link.a].type == "bedroom"
    ] == [pytest.approx(0.9)]


def test_a_space_with_only_a_footprint_curve(saved):
    model = Model(STACK, metres=0.001)
    shape = model.spaces["C105"].Representation.Representations[0]
    shape.Items = [model.file.create_entity("IfcGeometricCurveSet", [shape.Items[0].SweptArea.OuterCurve])]
    shape.RepresentationIdentifier, shape.RepresentationType = "FootPrint", "GeometricCurveSet"
    assert graphs(saved(model)) == graphs(STACK.layout())


def test_a_bedroom_with_no_shape_puts_the_counts_in_doubt(saved):
    model = Model(PAIR)
    model.spaces["A105"].Representation = None
    assert all("'Bedroom 1' has no shape" in review_reasons(plan)[0] for plan in assemble(saved(model)).plans)


def test_second_copies_of_rooms_and_areas_over_them_are_no_rooms(saved):
    model = Model(PAIR)
    for room in PAIR.rooms:
        model.solid("IfcSpace", room.polygon, 0, 0, 2.4, LongName="Space" if room.flat == "A" else room.name)
    model.solid("IfcSpace", shapely.box(0, -7.4, 11, 0), 0, 0, 2.7, LongName="Apartment 7")
    model.solid("IfcSpace", shapely.box(-5, -8, 11, 10), 0, 0, 2.7, LongName="Lettable")
    layout = saved(model)
    assert sorted(graphs(layout)) == sorted(graphs(PAIR.layout()))
    assert assemble(layout).plans[0].dwelling == "Apartment 7"


@pytest.mark.parametrize("elevation_stated", [True, False])
def test_storeys_that_lie_in_one_place_are_not_taken_for_copies(saved, elevation_stated):
    model = Model(STACK)
    if not elevation_stated:
        model.storeys[1].Elevation = None
    model.storeys[1].ObjectPlacement.RelativePlacement = model.axes()
    with pytest.raises(UnreadableError, match="at the same height"):
        saved(model)


@pytest.mark.parametrize("turn", [17.3, 45, 211])
def test_a_block_turned_and_far_from_the_origin_reads_the_same(saved, turn):
    block = block_of_flats(4, per_floor=2, maisonette=True)
    model = Model(block, site_turn=turn, metres=0.001)
    model.file.by_type("IfcSite")[0].ObjectPlacement.RelativePlacement.Location = model.point(
        2.6e6, 1.2e6, 412
    )
    layout = saved(model)
    assert graphs(layout) == graphs(block.layout())
    assert {space.storey for space in layout.spaces} == {0, 1, 2}


def test_the_panes_of_a_curtain_wall_are_windows(saved):
    model = Model(PAIR, north=180)
    pane = model.solid("IfcPlate", shapely.box(10.99, -7, 11.01, -3), 0, 0, 2.5)
    model.aggregate(model.entity("IfcCurtainWall"), [pane])
    plan = assemble(saved(model)).plans[0]
    assert plan.facing(next(room for room in plan.rooms if room.name == "Bedroom 1")) == ["W", "N"]


def test_a_reference_to_the_wrong_entity_is_refused(saved):
    model = Model(PAIR)
    model.body.ParentContext.TrueNorth = model.point(1, 1)
    with pytest.raises(UnreadableError, match="breaks the IFC schema"):
        saved(model)


def test_the_name_may_be_in_any_of_a_spaces_texts(saved):
    model = Model(PAIR)
    for number, attribute in (("A105", "Name"), ("A106", "Description"), ("B105", "ObjectType")):
        model.spaces[number].LongName = None
        setattr(model.spaces[number], attribute, "Bedroom")
    assert graphs(saved(model)) == graphs(PAIR.layout())


def test_a_property_names_the_flat(saved):
    model = Model(PAIR)
    for room in (room for room in PAIR.rooms if room.flat):
        add_property(model, model.spaces[room.number], "Wohnungsnummer", f"0.{room.flat}")
    assert [plan.dwelling for plan in assemble(saved(model)).plans] == ["0.A", "0.B"]


@pytest.mark.parametrize("stated", [19.5, 19.5e6])
def test_the_declared_area_is_kept_in_square_metres(saved, stated):
    model = Model(PAIR, metres=0.001)
    area = model.file.create_entity("IfcQuantityArea", "NetFloorArea", None, None, stated)
    quantities = model.entity("IfcElementQuantity", Quantities=[area])
    model.entity(
        "IfcRelDefinesByProperties",
        RelatedObjects=[model.spaces["A105"]],
        RelatingPropertyDefinition=quantities,
    )
    assert [space.declared_area for space in saved(model).spaces if space.declared_area] == [
        pytest.approx(19.5)
    ]


def test_a_height_is_stated_or_else_the_bodys(saved):
    model = Model(PAIR, metres=0.001)
    height = model.file.create_entity("IfcQuantityLength", "FinishCeilingHeight", None, None, 2310.0)
    quantities = model.entity("IfcElementQuantity", Quantities=[height])
    space = model.spaces["A105"]
    model.entity("IfcRelDefinesByProperties", RelatedObjects=[space], RelatingPropertyDefinition=quantities)
    heights = {each.source_id: each.height for each in saved(model).spaces}
    assert heights.pop(space.GlobalId) == 2.31
    (of_bodies,) = set(heights.values())
    assert 2.4 <= of_bodies <= 3


def test_under_a_sloping_ceiling_the_height_is_what_three_quarters_have():
    floor = [(0, 0, 0), (4, 0, 0), (4, 3, 0), (0, 3, 0)]
    points = np.array([*floor, *((x, y, 1 + x / 2) for x, y, _ in floor)], float)
    faces = np.array([(0, 2, 1), (0, 3, 2), (4, 5, 6), (4, 6, 7)])
    for mesh in (faces, faces[:, ::-1]):
        assert Body(points, mesh).headroom == pytest.approx(1.5, abs=0.01)
