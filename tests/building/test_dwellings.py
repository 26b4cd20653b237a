"""Splitting sketched flats and houses into dwellings."""

from dataclasses import replace

import pytest
import shapely

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Stair
from tests.support.plans import layout as layout_of
from tests.support.plans import room
from tests.support.sketches import bedrooms, flats, sketch


def shared(layout):
    return {room.name for room in assemble(layout).shared}


PAIR = "Bed1 Bed3 Stair Bed2 Bath2 / Bath1 Hall1 Corridor Hall2 Kitchen2 / Kitchen1 Living1 . Living2 ."
FIRST = "Hall1-Bed3 Bed3-Bed1 Hall1-Bath1 Hall1-Living1 Living1-Kitchen1"
SECOND = "Hall2-Bed2 Bed2-Bath2 Hall2-Kitchen2 Hall2-Living2"
PAIR_WAYS = f"{FIRST} {SECOND} Corridor-Hall1 Corridor-Hall2 Corridor-Stair"
GROUND, GROUND_WAYS = "Living Hall WC / Living Kitchen .", "Hall-Living Hall-WC Hall-Kitchen Hall-."
UPPER, UPPER_WAYS = "Bed1 Landing Bath / Bed1 Bed2 .", "Landing-Bed1 Landing-Bed2 Landing-Bath"


def test_a_corridor_between_two_flats_is_neither_ones():
    layout = sketch(PAIR, ways=PAIR_WAYS)
    assert bedrooms(layout) == [1, 2]
    assert shared(layout) == {"Corridor", "Stair"}


@pytest.mark.parametrize("room", ["WC", "Office", "Store", "Room", "Xyzzy"])
def test_a_room_off_the_common_stair_does_not_make_it_a_dwelling(room):
    layout = sketch(PAIR.replace("Living1 .", f"Living1 {room}"), ways=f"{PAIR_WAYS} Corridor-{room}")
    assert bedrooms(layout) == [1, 2]
    assert shared(layout) == {"Corridor", "Stair", room}


def test_a_lounge_and_kitchen_off_the_corridor_are_common():
    plan = PAIR.replace("Living1 .", "Living1 Corridor")
    layout = sketch(
        f"{plan} / . Lounge Corridor Kitchen . / . . WC . .",
        ways=f"{PAIR_WAYS} Corridor-Lounge Corridor-Kitchen Corridor-WC",
    )
    assert bedrooms(layout) == [1, 2]


def test_flats_that_share_a_balcony_stay_apart_and_both_have_it():
    layout = sketch(
        PAIR.replace("Living1 .", "Living1 Balcony"), ways=f"{PAIR_WAYS} Living1-Balcony Living2-Balcony"
    )
    assert bedrooms(layout) == [1, 2]
    assert [plan.count("balcony") for plan in assemble(layout).plans] == [1, 1]


def test_a_store_off_a_balcony_is_its_flats():
    plan = PAIR.replace("Living1 .", "Living1 Balcony") + " / . . Store Store ."
    layout = sketch(plan, ways=f"{PAIR_WAYS} Living1-Balcony Balcony-Store")
    assert [(plan.count("balcony"), plan.count("storage")) for plan in assemble(layout).plans] == [
        (1, 1),
        (0, 0),
    ]


def test_an_office_with_its_own_street_door_is_no_flats():
    layout = sketch(f"{PAIR} / WC Office . . .", ways=f"{PAIR_WAYS} Office-WC Office-.")
    assert (bedrooms(layout), shared(layout)) == ([1, 2], {"Corridor", "Stair", "Office", "WC"})


def test_an_access_balcony_is_common():
    layout = sketch(PAIR.replace("Corridor", "Balcony"), ways=PAIR_WAYS.replace("Corridor", "Balcony"))
    assert bedrooms(layout) == [1, 2]
    assert "Balcony" in shared(layout)


def test_a_flat_with_a_day_hall_and_a_night_hall_is_one():
    layout = sketch(
        "Bed1 Hall3 Bath1 . . / Living1 Hall1 Stair Hall2 Bath2 / Kitchen1 WC1 . Living2 Kitchen2",
        ways="Hall3-Bed1 Hall3-Bath1 Hall1-Hall3 Hall1-Living1 Living1-Kitchen1 Hall1-WC1 Stair-Hall1 "
        "Stair-Hall2 Hall2-Bath2 Hall2-Living2 Living2-Kitchen2",
    )
    assert bedrooms(layout) == [0, 1]
    assert shared(layout) == {"Stair"}


def test_the_hall_of_a_flat_whose_rooms_all_open_off_the_living_room_is_its_own():
    ways = PAIR_WAYS.replace("Hall1-Bed3 Bed3-Bed1 Hall1-Bath1", "Bed3-Bed1 Bath1-Bed1 Kitchen1-Bath1")
    assert shared(sketch(PAIR, ways=ways)) == {"Corridor", "Stair"}


def test_a_doorless_bedroom_is_in_doubt_and_so_is_a_second_flat_beside_it():
    assert bedrooms(sketch(PAIR, ways=PAIR_WAYS.replace("Bed3-Bed1", ""))) == [1, "?"]
    assert bedrooms(sketch(PAIR.replace("Living1 .", "Living1 Bed4"), ways=PAIR_WAYS)) == ["?", "?"]


@pytest.mark.parametrize("stairs", ["Hall^Landing", ""])
@pytest.mark.parametrize("ways", [f"{GROUND_WAYS} {UPPER_WAYS}", ""])
def test_a_house_is_whole_with_or_without_its_stair_and_doors(stairs, ways):
    assert bedrooms(sketch(GROUND, UPPER, ways=ways, stairs=stairs)) == [2]


def test_room_numbers_by_floor_do_not_split_a_house_with_a_second_kitchen():
    layout = sketch(
        GROUND,
        UPPER.replace(".", "Kitchenette"),
        ways=f"{GROUND_WAYS} {UPPER_WAYS} Bed2-Kitchenette",
        stairs="Hall^Landing",
    )
    numbered = [
        space._replace(other_names=(f"{space.storey}.{i:02}",)) for i, space in enumerate(layout.spaces)
    ]
    assert flats(replace(layout, spaces=numbered)) == {None: 2}


def test_a_house_with_a_family_room_upstairs_is_one():
    ways = f"{GROUND_WAYS} {UPPER_WAYS} Bed2-Family_room"
    assert bedrooms(sketch(GROUND, UPPER.replace(".", "Family_room"), ways=ways, stairs="Hall^Landing")) == [
        2
    ]


def test_a_house_with_two_of_everything_behind_one_door_is_in_doubt():
    upper = "Bed1 Landing Bath / Bed1 Living2 Kitchen2"
    ways = f"{GROUND_WAYS} Landing-Bed1 Landing-Bath Landing-Living2 Living2-Kitchen2"
    assert bedrooms(sketch(GROUND, upper, ways=ways, stairs="Hall^Landing")) == ["?"]


def test_a_stair_behind_doors_joins_the_floors_of_a_house():
    ground, upper = "Living Hall Stair1 / Kitchen WC .", "Bed1 Landing Stair2 / Bed1 Bath ."
    ways = "Hall-Living Living-Kitchen Hall-WC Hall-Stair1 Landing-Stair2 Landing-Bed1 Landing-Bath"
    layout = sketch(ground, upper, ways=ways)
    assert (bedrooms(layout), shared(layout)) == ([1], set())


def test_a_stair_room_on_one_storey_leads_to_the_landing_over_it():
    layout = sketch(
        GROUND.replace("Hall", "Stair"), UPPER, ways=f"{GROUND_WAYS.replace('Hall', 'Stair')} {UPPER_WAYS}"
    )
    (plan,) = assemble(layout).plans
    climbs = [
        {plan.rooms[link.a].name, plan.rooms[link.b].name} for link in plan.links if link.kind == "stair"
    ]
    assert climbs == [{"Stair", "Landing"}]


def test_a_stair_room_leads_to_the_landing_beside_its_well():
    layout = sketch(
        "Living Hall Stair / Kitchen WC .",
        "Bed Landing . / Bed Bath .",
        ways="Hall-Living Living-Kitchen Hall-WC Hall=Stair Landing-Bed Landing-Bath",
    )
    layout.spaces[2] = layout.spaces[2]._replace(
        polygon=layout.spaces[2].polygon.buffer(0.1, join_style="mitre")
    )
    (plan,) = assemble(layout).plans
    assert sum(link.kind == "stair" for link in plan.links) == 1


@pytest.mark.parametrize("stairs", ["", "Hall1^Landing1"])
def test_terraced_houses_with_no_stairs_keep_their_own_upper_floors(stairs):
    layout = sketch(
        "Living1 Hall1 Living2 Hall2 / Kitchen1 WC1 Kitchen2 WC2",
        "Bed1 Landing1 Bed2 Landing2 / Bed3 Bath1 Bed2 Bath2",
        ways=" ".join(
            f"Hall{n}-Living{n} Living{n}-Kitchen{n} Hall{n}-WC{n} Hall{n}-. "
            f"Landing{n}-Bed{n} Landing{n}-Bath{n}"
            for n in (1, 2)
        )
        + " Bed1-Bed3 Bath1-. Bed2-.",
        stairs=stairs,
    )
    assert bedrooms(layout) == [1, 2]


def test_a_garage_with_no_inner_door_belongs_to_the_only_house():
    layout = sketch(GROUND.replace(".", "Garage"), UPPER, ways=f"{GROUND_WAYS} {UPPER_WAYS} Garage-.")
    assert (bedrooms(layout), shared(layout)) == ([2], set())


def test_a_detached_bedroom_puts_the_house_in_doubt():
    assert bedrooms(sketch(GROUND + " . Bed3", UPPER, ways=f"{GROUND_WAYS} {UPPER_WAYS} Bed3-.")) == ["?"]


def test_suites_round_one_kitchen_are_one_dwelling():
    rows = [f"Bath{n} Bed{n} Corridor" for n in range(12)]
    ways = " ".join(f"Bath{n}-Bed{n} Bed{n}-Corridor" for n in range(12))
    layout = sketch(" / ".join([*rows, ". Kitchen Living"]), ways=f"{ways} Kitchen-Living Living-Corridor")
    assert bedrooms(layout) == [12]


@pytest.mark.parametrize("room", ["Studio", "Living_room", "Wohnen_und_Kochen"])
def test_studios_on_a_corridor_are_each_a_dwelling(room):
    rows = [f"Bath{n} {room}{n} Corridor" for n in range(4)]
    ways = " ".join(f"Bath{n}-{room}{n} {room}{n}-Corridor" for n in range(4))
    assert bedrooms(sketch(" / ".join(rows), ways=ways)) == [0] * 4


def test_a_door_called_an_entrance_keeps_the_landing_out_of_a_lone_flat():
    layout = sketch(
        "Bed Hall Stair / Bath Living Kitchen", ways="Stair-Hall Hall-Bed Bed-Bath Hall-Living Living-Kitchen"
    )
    layout.gaps[0] = layout.gaps[0]._replace(kind="entrance")
    assert shared(layout) == {"Stair"}


def test_a_cellar_is_no_dwelling():
    with pytest.raises(UnreadableError, match="none of them is a living room, a bedroom or a kitchen"):
        assemble(sketch("Store Corridor Laundry", ways="Store-Corridor Corridor-Laundry"))


def test_small_rooms_whose_names_are_all_unknown_are_kept_for_review():
    rooms = [room(f"Qzx {number}", 3 * number, 0, 3 * number + 2, 3) for number in range(3)]
    (plan,) = assemble(layout_of(*rooms, building=True)).plans
    assert len(plan.rooms) == 3
    assert "none of its rooms' names is recognised" in review_reasons(plan)


@pytest.mark.parametrize("second", ["Bath2", "Bed4"])
def test_a_flat_with_no_hall_and_no_named_kitchen_does_not_take_the_corridor(second):
    plan = f"Bed1 Bed3 . Bed2 . / Bath1 Hall1 Corridor Living2 {second} / Kitchen1 Living1 . . ."
    ways = f"{FIRST} Corridor-Hall1 Corridor-Living2 Living2-Bed2 Living2-{second}"
    layout = sketch(plan, ways=ways)
    assert bedrooms(layout) == ([1, 2] if second == "Bath2" else [2, "?"])  # that has no bathroom
    assert shared(layout) == {"Corridor"}


def test_two_suites_that_share_a_kitchen_are_one_house():
    plan = "Bed1 Living Hall Lounge Bed2 / Bath1 . Kitchen . Bath2"
    ways = "Hall-Living Hall-Lounge Hall-Kitchen Living-Bed1 Bed1-Bath1 Lounge-Bed2 Bed2-Bath2"
    assert bedrooms(sketch(plan, ways=ways)) == [2]


def test_a_maisonette_with_no_landing_does_not_climb_to_the_corridor():
    ground = "Corridor0 " * 5 + "/ Hall1 Kitchen1 . Hall2 Kitchen2 / Living1 WC1 . Living2 WC2"
    upper = "Corridor1 " * 5 + "/ . Bed1 . . Bed2 / Bed3 Bath1 . Bed4 Bath2"
    ways = " ".join(
        f"Corridor0-Hall{n} Hall{n}-Kitchen{n} Hall{n}-Living{n} Living{n}-WC{n} Bed{n}-Bath{n}" for n in "12"
    )
    layout = sketch(ground, upper, ways=ways)
    layout.stairs = [Stair(shapely.box(x + 1, -3, x + 2, -0.1), 0, 1) for x in (0, 9)]
    assert [plan.count("bedroom") for plan in assemble(layout).plans] == [2, 2]


def test_a_flat_with_no_named_kitchen_is_not_the_upper_floor_of_the_one_below():
    ground, upper = "Living1 Bed1 / Kitchen Bath1", "Living2 Bed2 / . Bath2"
    ways = "Living1-Kitchen " + " ".join(f"Living{n}-. Living{n}-Bed{n} Bed{n}-Bath{n}" for n in "12")
    assert bedrooms(sketch(ground, upper, ways=ways)) == ["?", "?"]
    assert bedrooms(sketch("Living1 Bed1 . Living2 Bed2 / Kitchen Bath1 . . Bath2", ways=ways)) == [1, 1]


@pytest.mark.parametrize("beside", ["Stair", "Lift", "Communal_stair", "."])
@pytest.mark.parametrize("first", ["Hall2", "Bed4"])
def test_a_bedroom_and_bathroom_across_the_landing_from_a_flat_may_be_a_dwelling(beside, first):
    plan = f"Bed1 Bed3 {beside} Bed2 . / Bath1 Hall1 Landing {first} Bath2 / Kitchen1 Living1 . . ."
    ways = f"{FIRST} Landing-Hall1 Landing-{first} {first}-Bed2 {first}-Bath2 Landing-{beside}"
    assert "?" in bedrooms(sketch(plan, ways=ways))


@pytest.mark.parametrize("front_door", ["Hall1-.", "Passage-."])
def test_a_wing_behind_the_front_door_is_the_dwellings(front_door):
    plan = "Bed1 Bed3 . . . / Bath1 Hall1 Passage Bed2 Bath2 / Living1 Hall1 . . . / Kitchen1 . . . ."
    layout = sketch(plan, ways=f"{FIRST} Passage-Hall1 Passage-Bed2 Bed2-Bath2 {front_door}")
    layout.gaps[-1] = layout.gaps[-1]._replace(kind="entrance" if "Passage" in front_door else "door")
    assert bedrooms(layout) == [3]


def test_a_day_hall_and_a_night_hall_off_one_entrance_are_one_flat():
    plan = "WC . . Bed1 . / Kitchen Hall1 Foyer Hall2 Bath / . Living . Bed2 ."
    ways = "Foyer-Hall1 Foyer-Hall2 Hall1-Kitchen Kitchen-WC Hall1-Living Hall2-Bed1 Hall2-Bed2 Hall2-Bath"
    assert bedrooms(sketch(plan, ways=ways)) == [2]


def test_a_studio_and_a_lone_suite_off_a_passage_with_no_stair_are_doubted():
    ways = "Corridor-. Corridor-Living Living-Kitchen Living-Bath1 Corridor-Bed Bed-Bath2"
    (plan,) = assemble(sketch("Kitchen Living Corridor Bed / . Bath1 . Bath2", ways=ways)).plans
    assert [reason.code for reason in review_reasons(plan)] == ["rooms_may_be_dwelling"]
