"""The checks that a dwelling passes before it is trusted."""

import random
from dataclasses import replace

import pytest
import shapely

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.checks import piece_doubts
from rfpa_catalog.building.labels import label_doubts
from rfpa_catalog.building.rating import rate
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.layout import Gap, Layout, Space, Wall
from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.reasons import Place, Reason
from rfpa_catalog.store.record import plan_of, record_of
from tests.support.sketches import bedrooms, sketch

FLAT = "Bed1 Bed2 Bed3 / Hall Hall Hall / Bath Kitchen Living"
WAYS = "Hall-Bed1 Hall-Bed2 Hall-Bed3 Hall-Bath Hall-Kitchen Hall-Living Hall-."


def codes(layout):
    return [[reason.code for reason in review_reasons(plan)] for plan in assemble(layout).plans]


def changed(layout, name, /, **changes):
    return replace(layout, spaces=[s._replace(**changes) if s.name == name else s for s in layout.spaces])


def without(layout, *names):
    return replace(layout, spaces=[space for space in layout.spaces if space.name not in names])


def enlarged(layout, factor):
    def scale(shape):
        return shapely.transform(shape, lambda points: points * factor)

    spaces = [space._replace(polygon=scale(space.polygon)) for space in layout.spaces]
    return replace(layout, spaces=spaces, gaps=[gap._replace(shape=scale(gap.shape)) for gap in layout.gaps])


@pytest.fixture
def flat():
    return sketch(FLAT, ways=WAYS)


def test_a_whole_flat_is_trusted(flat):
    assert codes(flat) == [[]]


@pytest.mark.parametrize(
    ("factor", "code"),
    [(1 / 0.3048, "size_unlike_home"), (2, "doors_unlike_home"), (0.6, "size_unlike_home")],
)
def test_a_wrong_unit_is_a_reason(flat, factor, code):
    assert code in codes(enlarged(flat, factor))[0]


def test_rooms_must_agree_with_their_stamps_but_for_an_open_living_room(flat):
    def stamped(factor):
        return replace(flat, spaces=[s._replace(declared_area=factor * s.polygon.area) for s in flat.spaces])

    assert codes(stamped(1.25)) == codes(changed(stamped(1), "Living", declared_area=30)) == [[]]
    assert (
        codes(stamped(1.6)) == codes(changed(stamped(1), "Bed2", declared_area=3.5)) == [["size_disagrees"]]
    )


@pytest.mark.parametrize("walled", [True, False])
def test_a_door_into_a_missing_room_is_a_reason_that_points_there(flat, walled):
    if walled:
        rooms = shapely.union_all([space.polygon for space in flat.spaces])
        flat.walls = [Wall(rooms.buffer(0.2, join_style="mitre") - rooms)]
    flat.gaps[-1] = Gap("door", shapely.LineString([(0, -2), (0, -1)]))
    ((reason,),) = map(review_reasons, assemble(without(flat, "Bed2")).plans)
    assert reason.code == "door_into_hole"
    assert flat.spaces[1].polygon.contains(shapely.Point(reason.place[:2]))


def test_a_bedroom_needs_a_way_in_where_doors_are_known(flat):
    assert codes(replace(flat, gaps=flat.gaps[1:])) == [["no_door_to_rooms"]]
    assert codes(replace(flat, gaps=[])) == [[]]


def test_a_home_needs_a_bathroom_and_a_place_for_a_kitchen(flat):
    assert codes(changed(flat, "Bath", name="Store")) == [["no_bathroom"]]
    no_kitchen = changed(flat, "Kitchen", name="Store")
    assert codes(no_kitchen) == [[]]
    assert codes(changed(no_kitchen, "Living", polygon=shapely.box(6.1, -5, 8.9, -3.1))) == [["no_kitchen"]]


def test_one_floor_of_a_house_is_not_the_house_but_a_bungalow_may_have_a_stair():
    upper = sketch(
        "Bed1 Bed2 Lounge / Hall Hall Hall / Bath Stair .", ways="Hall-Bed1 Hall-Bed2 Hall-Bath Hall=Stair"
    )
    assert "storey_not_drawn" in codes(upper)[0]
    ground = sketch(FLAT.replace("Bed3", "Stair"), ways=WAYS.replace("-Bed3", "=Stair"))
    assert codes(ground) == [[]]
    assert codes(changed(ground, "Bed2", name="Study")) == [["storey_not_drawn"]]


def test_a_named_plan_need_only_lie_in_one_piece_with_a_stair_between_storeys():
    def named(*storeys, **options):
        return replace(sketch(*storeys, **options), building=False, name="A")

    assert codes(named("Living Bed . . . Garage")) == [[]]
    assert codes(named("Living Bed1 . . . Bed2")) == [["in_pieces"]]
    assert codes(named("Living Hall", "Bed Landing")) == [["no_door_to_rooms"]]
    assert codes(named("Living Hall", "Bed Landing", stairs="Hall^Landing")) == [[]]
    assert codes(replace(named("Living Bed1 . . . Bed2"), research=True)) == [[]]
    assert not list(
        piece_doubts(Plan((Room("Lounge", "living", shapely.box(0, 0, 4, 4)),)), needs_stairs=True)
    )


def test_a_doubt_with_a_place_holds_only_for_the_dwelling_there():
    ways = " ".join(f"Living{n}-Bed{n} Living{n}-Kitchen{n} Bed{n}-Bath{n}" for n in "12")
    layout = sketch("Living1 Bed1 . . Living2 Bed2 / Kitchen1 Bath1 . . Kitchen2 Bath2", ways=ways)
    doubt = Reason("unread_content", name="furniture.dwg")
    assert codes(replace(layout, doubts=[doubt.at(20, 1)])) == [[], ["unread_content"]]
    assert codes(replace(layout, doubts=[doubt.at(9, 1)])) == codes(replace(layout, doubts=[doubt]))


def test_each_name_of_a_main_room_needs_a_room_and_a_bedroom_needs_its_own():
    spaces = [Space("Living", shapely.box(0, 0, 8, 4)), Space("BED", shapely.box(0, 4, 8, 8))]

    def found(*labels):
        return [doubt.code for doubt in label_doubts([(name, Place(x, y)) for name, x, y in labels], spaces)]

    assert (
        found(("Living", 2, 2), ("Kitchen", 6, 2), ("BED", 2, 6), ("Schlafen", 2, 5.6), ("WC", 20, 2)) == []
    )
    assert found(("BED", 2, 6), ("BED", 6, 6)) == ["several_names"]
    assert found(("Kitchen", 20, 2)) == ["name_outside_rooms"]


def test_the_reading_that_passes_best_is_rated_highest(flat):
    assert rate(flat) > rate(without(flat, "Bed1")) > rate(Layout([])) == 0
    assert rate(flat) > rate(enlarged(flat, 3))


def test_a_nameless_room_open_to_the_living_room_is_the_kitchen_of_a_flat_with_none():
    layout = sketch(FLAT, ways=WAYS.replace("Hall-Kitchen", ""))
    layout.gaps.append(Gap("opening", shapely.LineString([(6, -5.8), (6, -3.2)])))
    (plan,) = assemble(changed(layout, "Kitchen", name="")).plans
    assert [room.inferred for room in plan.rooms if room.type == "kitchen"] == [True]
    assert review_reasons(plan) == []
    assert codes(changed(sketch(FLAT, ways=WAYS), "Kitchen", name="")) == [["no_name"]]


def test_a_room_that_leads_to_the_others_is_no_bedroom_whatever_its_name(flat):
    assert codes(changed(flat, "Hall", name="Xyzzy")) == [[]]


def test_a_nameless_storey_with_no_way_in_is_a_roof_void(flat):
    flat.gaps.append(Gap("window", shapely.LineString([(1, 3), (2, 3)])))
    flat.spaces.append(Space("Xyzzy", shapely.box(0, -6, 9, 3), storey=1))
    (plan,) = assemble(flat).plans
    assert (plan.storeys, review_reasons(plan)) == ((0,), [])


def test_a_garage_a_porch_and_a_ledge_are_no_part_of_the_area_and_no_balconies():
    layout = sketch("Garage Living Covered_porch / . Bed Balcony", ways="Living-Bed Bed-Balcony")
    layout = changed(replace(layout, building=False), "Balcony", polygon=shapely.box(6.1, -2.9, 6.5, -0.1))
    (plan,) = assemble(layout).plans
    assert (plan.area, plan.count("balcony"), len(plan.rooms)) == (pytest.approx(2 * 2.8**2), 0, 4)
    assert [room.subtype for room in plan_of(record_of(plan)).rooms] == ["garage", None, "porch", None]


def test_a_stored_plan_loses_its_ledge_and_porch_when_it_is_categorised_again():
    rooms = [
        Room("Living", "living", shapely.box(0, 0, 4, 5), typed_by="name", width=4),
        Room("Balkon", "balcony", shapely.box(4, 0, 4.4, 2), typed_by="name", width=0.4),
        Room("Rear Porch", "balcony", shapely.box(0, 5, 4, 7), typed_by="name", width=2),
    ]
    properties = record_of(Plan(tuple(rooms))).properties
    assert (properties["area"], properties["balconies"]) == (20, 0)
    fixed = Plan(tuple(room._replace(typed_by="source") for room in rooms))
    assert record_of(fixed).properties["balconies"] == 2


def row_of_flats(count):
    """Traced two-bedroom flats along a corridor."""
    numbers = range(count)
    rows = ["Hall{} Kitchen{}", "Living{} Bath{}", "Bed1_{} Bed2_{}"]
    plan = [" ".join(row.replace("{}", str(n)) for n in numbers) for row in rows]
    ways = "Corridor-Hall{} Hall{}-Kitchen{} Hall{}=Living{} Living{}-Bath{} Living{}-Bed1_{} Bed1_{}-Bed2_{}"
    all_ways = " ".join(ways.replace("{}", str(n)) for n in numbers)
    return replace(sketch(" / ".join(["Corridor " * 2 * count, *plan]), ways=all_ways), traced=True)


def test_a_front_door_that_was_traced_as_an_opening_does_not_join_a_flat_to_the_corridor():
    layout = row_of_flats(3)
    layout.gaps = [gap._replace(kind="opening") for gap in layout.gaps]
    assert bedrooms(layout) == [2, 2, 2]


@pytest.mark.parametrize("seed", range(40))
def test_missed_doors_never_give_a_wrong_count_that_is_trusted(seed):
    dice = random.Random(seed)
    count = dice.randint(1, 4)
    layout = row_of_flats(count)
    layout.gaps = dice.sample(layout.gaps, len(layout.gaps) - dice.randint(1, 2))
    found = bedrooms(layout)
    assert set(found) <= {2, "?"}
    assert len(found) == count or "?" in found


def test_two_traced_wings_with_one_kitchen_are_one_dwelling():
    ways = "Hall1-Salon Hall1-Kitchen Hall1-WC Hall2-Lounge Hall2-Bed Hall2-Bath Hall1-. Hall2-."
    layout = sketch("Salon Kitchen Lounge Bed / Hall1 Hall1 Hall2 Hall2 / WC . . Bath", ways=ways)
    assert bedrooms(replace(layout, traced=True)) == [1]


@pytest.mark.parametrize("beside", ["Stair", "."])
@pytest.mark.parametrize("entered", ["Hall", "Living"])
def test_a_bedroom_and_bathroom_are_never_silently_a_neighbours_wing(beside, entered):
    other = {"Hall": "Living", "Living": "Dining"}[entered]
    plan = f". Bed1 {beside} . / Bath1 {entered} Landing Bed2 / Kitchen {other} . Bath2"
    ways = f"{entered}-Bed1 {entered}-Bath1 {entered}-{other} {other}-Kitchen Landing-{entered}"
    ways += " Landing-Bed2 Bed2-Bath2"
    assert "?" in bedrooms(sketch(plan, ways=ways + " Landing-Stair" * (beside == "Stair")))


def test_a_dwelling_with_no_bedroom_is_trusted_only_as_a_studio():
    assert codes(sketch("Living Kitchen / Bath .", ways="Living-Kitchen Living-Bath")) == [[]]
    offices = sketch(
        "Office1 Lounge Kitchen / Office2 Lounge WC",
        ways="Lounge-Kitchen Lounge-WC Lounge-Office1 Lounge-Office2",
    )
    assert codes(offices) == [["no_bedroom"]]


def test_a_traced_dwelling_may_have_gained_a_yard_or_lost_a_room_to_a_balcony(flat):
    flat.traced = True
    yard = changed(flat, "Hall", name="", type="hall", typed_by="contents")
    assert codes(yard) == [[]]
    assert "mostly_nameless" in codes(without(yard, "Bed1", "Bed3"))[0]
    assert "balcony_walked_through" in codes(changed(flat, "Hall", name="Terrace"))[0]


def test_a_traced_lift_lobby_is_no_part_of_a_flat_that_lacks_a_room():
    layout = row_of_flats(3)
    layout.spaces.append(Space("Lift", shapely.box(0.1, 3.1, 2.9, 5.9)))
    layout.gaps.append(Gap("door", shapely.LineString([(1, 3), (2, 3)])))
    building = assemble(changed(layout, "Bath0", name="Store"))
    assert {room.name for room in building.shared} == {"Corridor", "Lift"}


def test_a_maids_room_may_or_may_not_count(flat):
    assert codes(changed(flat, "Bed3", name="MAID'S RM")) == [["bedroom_of_staff"]]


@pytest.mark.parametrize(("more", "shared"), [("", ["Stair"]), ("Living-.", [])])
def test_a_stair_that_is_a_lone_flats_only_way_in_is_common(more, shared):
    ways = f"Stair-Hall Hall-Bed Bed-Bath Hall-Living Living-Kitchen {more}"
    building = assemble(sketch("Bed Hall Stair / Bath Living Kitchen", ways=ways))
    assert [room.name for room in building.shared] == shared


def test_a_traced_storey_with_several_flats_in_doubt_has_none_that_is_trusted():
    layout, doubt = row_of_flats(4), Reason("room_not_closed", name="Bed")
    assert bedrooms(replace(layout, doubts=[doubt.at(1, -7)])) == [2, 2, 2, "?"]
    assert bedrooms(replace(layout, doubts=[doubt.at(1, -7), doubt.at(7, -7)])) == ["?"] * 4


def test_a_traced_kitchen_that_dwarfs_the_living_room_has_taken_in_a_yard(flat):
    leaking = changed(flat, "Kitchen", polygon=shapely.box(3.1, -18, 5.9, -3.1))
    assert (codes(leaking), codes(replace(leaking, traced=True))) == ([[]], [["size_unlike_home"]])


def test_a_nameless_landing_is_common_though_a_flats_door_to_it_was_missed():
    layout = changed(row_of_flats(2), "Corridor", name="", type="hall", typed_by="contents")
    layout.gaps = layout.gaps[1:]
    assert [len(plan.rooms) for plan in assemble(layout).plans] == [6, 6]


def test_a_wardrobes_tag_does_not_make_a_store_of_a_traced_bedroom(flat):
    tagged = changed(flat, "Bed1", name="WD", polygon=shapely.box(0.1, 0.1, 2.9, 4.9))
    assert codes(replace(tagged, traced=True)) == [["may_be_bedroom"]]


@pytest.mark.parametrize(("door", "bathrooms"), [("Bath-Shower", 1), ("Living-Shower", 2)])
def test_a_traced_shower_stall_is_no_second_bathroom(door, bathrooms):
    layout = sketch("Kitchen Living / Bath Shower", ways=f"Living-Kitchen Kitchen-Bath {door}")
    stall = shapely.box(3.1, -2.1, 5.1, -0.1) - shapely.box(3.6, -2.1, 5.1, -0.6)
    (plan,) = assemble(replace(changed(layout, "Shower", polygon=stall), traced=True)).plans
    assert plan.count("bathroom") == bathrooms


def test_a_traced_terrace_that_lies_among_rooms_and_leads_to_one_is_a_hall():
    def balconies(rows):
        layout = sketch(rows, ways="Living-Kitchen Living-Terrace Terrace-Bed Kitchen-Bath")
        return assemble(replace(layout, traced=True)).plans[0].count("balcony")

    assert balconies("Kitchen Living Living / Bath Terrace Bed / Bath Store Bed") == 0
    assert balconies("Kitchen Living Living / Bath Terrace Bed") == 1
