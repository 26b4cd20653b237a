"""Splitting buildings into dwellings, on sketches and on the block of flats."""

import random
from dataclasses import replace

import pytest
import shapely

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Stair
from rfpa_catalog.reading.assembly import assemble
from rfpa_catalog.reading.review import review_reasons
from tests.block_of_flats import block_of_flats
from tests.plans import layout as layout_of
from tests.plans import room
from tests.sketches import sketch


def bedrooms(layout):
    """Each dwelling's bedroom count, or "?" where it needs review."""
    return sorted(("?" if review_reasons(p) else p.count("bedroom") for p in assemble(layout).plans), key=str)


def shared(layout):
    return {room.name for room in assemble(layout).shared}


def flats(layout):
    return {
        plan.dwelling: plan.count("bedroom") for plan in assemble(layout).plans if not review_reasons(plan)
    }


def relabelled(block, label, **options):
    """A block's layout, with each space changed by `label(room)`."""
    layout = block.layout(**options)
    spaces = [space._replace(**label(room)) for space, room in zip(layout.spaces, block.rooms, strict=True)]
    return replace(layout, spaces=spaces)


def assert_flats_are_exact(block, layout):
    plans = assemble(layout).plans
    found = sorted(sorted(room.source_id for room in plan.rooms) for plan in plans)
    assert found == sorted(sorted(r.number for r in block.rooms if r.flat == flat) for flat in block.bedrooms)
    assert not any(map(review_reasons, plans))


PAIR = "Bed1 Bed3 Stair Bed2 Bath2 / Bath1 Hall1 Corridor Hall2 Kitchen2 / Kitchen1 Living1 . Living2 ."
FIRST = "Hall1-Bed3 Bed3-Bed1 Hall1-Bath1 Hall1-Living1 Living1-Kitchen1"
SECOND = "Hall2-Bed2 Bed2-Bath2 Hall2-Kitchen2 Hall2-Living2"
PAIR_WAYS = f"{FIRST} {SECOND} Corridor-Hall1 Corridor-Hall2 Corridor-Stair"
GROUND, GROUND_WAYS = "Living Hall WC / Living Kitchen .", "Hall-Living Hall-WC Hall-Kitchen Hall-."
UPPER, UPPER_WAYS = "Bed1 Landing Bath / Bed1 Bed2 .", "Landing-Bed1 Landing-Bed2 Landing-Bath"


@pytest.mark.parametrize("seed", range(12))
def test_any_block_gives_its_flats_whatever_the_order_of_its_spaces(seed):
    dice = random.Random(seed)
    block = block_of_flats(
        dice.randint(2, 12), per_floor=dice.randint(1, 5), maisonette=seed % 2, cellar=seed % 3 == 0
    )
    layout = block.layout(zones=seed % 4 == 1, numbers=seed % 4 == 2)
    dice.shuffle(layout.spaces)
    assert_flats_are_exact(block, layout)


@pytest.mark.parametrize(
    "missing", [{"Lift"}, {"Lift", "Stair"}, {"Corridor"}, {"Lift", "Stair", "Corridor"}]
)
def test_common_parts_need_no_space(missing):
    block = block_of_flats(6, maisonette=True)
    block.rooms = [room for room in block.rooms if room.name not in missing]
    assert_flats_are_exact(block, block.layout())


def test_a_flat_takes_the_name_of_its_zone_or_number():
    block = block_of_flats(5, maisonette=True)
    assert flats(block.layout(numbers=True)) == block.bedrooms
    assert flats(block.layout(zones=True)) == {
        f"Flat {flat}": count for flat, count in block.bedrooms.items()
    }
    assert [plan.dwelling for plan in assemble(block.layout()).plans] == [None] * 5


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("Flat {n} {name}", {"Flat 1", "Flat 2", "Flat 3"}),
        ("{name} Whg. {n}", {"Whg. 1", "Whg. 2", "Whg. 3"}),
        ("2.0{n} {name}", {"2.01", "2.02", "2.03"}),
        ("{n}.{room} {name}", {"1", "2", "3"}),
        ("{n}{room} {name}", {"1", "2", "3"}),
    ],
)
def test_flat_numbers_in_names_settle_a_drawing_with_no_doors(pattern, names):
    def label(room):
        n = room.flat and "ABC".index(room.flat) + 1
        return {"name": pattern.format(n=n, name=room.name, room=room.number[-2:]) if n else room.name}

    block = block_of_flats(3)
    layout = replace(relabelled(block, label), gaps=[])
    assert_flats_are_exact(block, layout)
    assert set(flats(layout)) == names


@pytest.mark.parametrize(
    "zone",
    [
        lambda room: "Default",
        lambda room: f"Compartment {room.storey}",
        lambda room: f"Zone {room.name}",
        lambda room: f"{room.flat} {'night' if 'Bed' in room.name else 'day'}",
        lambda room: f"{room.flat} {room.storey}",
        lambda room: "Zone 1" if room.flat in ("A", "B") else "Zone 2",
        lambda room: "House 1",
        lambda room: f"Flat {room.flat} {'night' if 'Bed' in room.name else 'day'}" if room.flat else "",
        lambda room: f"Flat {room.flat} {('upper', 'lower')[room.number[1] == '1']}" if room.flat else "",
        lambda room: "Type 2" if room.flat in ("B", "D") else f"Type {room.flat}",
    ],
)
def test_zones_that_are_not_dwellings_change_nothing(zone):
    block = block_of_flats(5, maisonette=True)
    assert_flats_are_exact(block, relabelled(block, lambda room: {"groups": (zone(room),)}))


def test_among_flat_numbers_a_flat_needs_no_kitchen():
    block = block_of_flats(8)
    block.rooms = [
        r for r in block.rooms if r.flat and (r.flat != "E" or r.name not in ("Kitchen", "Bathroom"))
    ]
    assert_flats_are_exact(block, relabelled(block, lambda room: {"groups": (room.flat,)}))


def test_rooms_counted_through_the_building_are_not_flat_numbers():
    block = block_of_flats(2)
    block.rooms = [room for room in block.rooms if room.name != "Bedroom 2"]
    number = {"A105": 2, "B105": 1}

    def label(room):
        count = number.get(room.number, 1 if room.flat == "A" else 2)
        return {"name": f"{room.name.split()[0]} {count}", "other_names": (f"{count}.{room.number[-1]}",)}

    assert_flats_are_exact(block, relabelled(block, label))


def test_a_bedroom_drawn_twice_is_in_doubt():
    layout = block_of_flats(2).layout()
    bedroom = next(space for space in layout.spaces if space.name == "Bedroom 1")
    layout.spaces.append(bedroom._replace(polygon=bedroom.polygon.buffer(-0.05)))
    assert "?" in bedrooms(layout) and 3 not in bedrooms(layout)


def test_a_name_that_every_floor_repeats_is_told_apart():
    block = block_of_flats(4, per_floor=2)
    layout = relabelled(
        block, lambda r: {"groups": (f"Flat {1 if r.flat in 'AC' else 2}",) if r.flat else ()}
    )
    assert_flats_are_exact(block, layout)
    assert len(flats(layout)) == 4


def test_a_cellar_store_with_a_flat_number_stays_out_of_the_flat():
    block = block_of_flats(2, cellar=True)
    owner = {"-14": "A", "-15": "B"}
    layout = relabelled(
        block, lambda r: {"groups": (f"Flat {f}",) if (f := owner.get(r.number, r.flat)) else ()}
    )
    assert_flats_are_exact(block, layout)


def test_zones_part_flats_with_a_door_between_their_rooms():
    block = block_of_flats(3)
    block.gaps.append(block.gaps[0]._replace(start=(11, -5), end=(11, -4)))
    assert bedrooms(block.layout()) == [1, "?", "?"]
    assert_flats_are_exact(block, block.layout(zones=True))


@pytest.mark.parametrize("seed", range(40))
def test_with_doors_or_spaces_missing_a_flat_is_right_or_in_doubt(seed):
    dice = random.Random(seed)
    block = block_of_flats(dice.randint(2, 6), per_floor=dice.randint(1, 4), maisonette=seed % 2)
    lost = dice.choice([0.05, 0.15, 0.4, 1.0])
    block.gaps = [gap for gap in block.gaps if dice.random() > lost]
    block.stairs = [stair for stair in block.stairs if dice.random() > lost]
    block.rooms = [
        r for r in block.rooms if r.name not in ("Hall", "Corridor", "Landing") or dice.random() > 0.2
    ]
    flat_of = {room.number: room.flat for room in block.rooms}
    for plan in assemble(block.layout()).plans:
        owners = {flat_of[room.source_id] for room in plan.rooms if room.type in ("living", "bedroom")}
        assert review_reasons(plan) or [block.bedrooms[flat] for flat in owners] == [plan.count("bedroom")]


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


def test_a_flat_whose_hall_has_no_space_is_whole():
    block = block_of_flats(4)
    block.rooms = [room for room in block.rooms if room.name != "Hall"]
    assert_flats_are_exact(block, replace(block.layout(), walls=block_of_flats(4).walls))


def test_a_doorless_bedroom_is_in_doubt_only_between_two_flats():
    assert bedrooms(sketch(PAIR, ways=PAIR_WAYS.replace("Bed3-Bed1", ""))) == [1, 2]
    assert bedrooms(sketch(PAIR.replace("Living1 .", "Living1 Bed4"), ways=PAIR_WAYS)) == ["?", "?"]


def test_a_flat_with_no_kitchen_is_not_swallowed_by_the_corridor():
    block = block_of_flats(4)
    block.rooms = [
        r for r in block.rooms if not (r.flat == "A" and r.name in ("Kitchen", "Living Room", "Balcony"))
    ]
    assert bedrooms(block.layout()) == [1, 1, 2, "?"]


def test_a_flat_with_no_names_is_one_in_doubt():
    block = block_of_flats(3)
    assert bedrooms(relabelled(block, lambda room: {"name": ""} if room.flat == "A" else {})) == [1, 2, "?"]
    assert bedrooms(relabelled(block, lambda room: {"name": ""})) in (["?"], ["?"] * 3)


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


def test_flats_with_no_doors_and_no_numbers_are_in_doubt():
    assert bedrooms(replace(block_of_flats(3).layout(), gaps=[])).count("?") >= 2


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
    assert bedrooms(layout) == ([1, 2] if second == "Bath2" else [2, 2])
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
