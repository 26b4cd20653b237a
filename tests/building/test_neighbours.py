"""What lies beside, over and under the dwellings of a building."""

from collections import Counter
from dataclasses import replace

import pytest
from shapely import affinity, box

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.building import Building
from rfpa_catalog.building.neighbours import Adjacencies, Position, find_neighbours
from rfpa_catalog.layout import Stair, Wall
from tests.support.block_of_flats import block_of_flats
from tests.support.floors import flat, house, row_of_flats
from tests.support.plans import door, layout, moved, room


def read(*parts, **options):
    return assemble(layout(*parts, **{"building": True, "ground_known": True} | options))


def block(*arguments, **options):
    return assemble(replace(block_of_flats(*arguments, **options).layout(), ground_known=True))


def named(building, links):
    return Counter((building.spaces[a].name, building.spaces[b].name) for a, b, *_ in links)


def of_each(building, field):
    return [getattr(position, field) for position in find_neighbours(building).positions.values()]


def shifted(parts, x, y=0):
    return moved(parts, lambda shape: affinity.translate(shape, x, y))


def test_a_block():
    building = block(12)
    found = find_neighbours(building)
    assert Counter(space.type for space in found.shared) == {"corridor": 3, "stair": 3, "lift": 3}
    assert [floor[:3] for floor in found.floors] == [(0, 1, 4), (1, 1, 4), (2, 1, 4)]
    assert found.floors[0].net_area == pytest.approx(4 * 10.8 * 7.2)
    assert found.floors[0].gross_area == pytest.approx(21.8 * 16.6 + 5 * 4.8 + 2 * 2)
    assert named(building, found.opens_onto) == {("Hall", "Corridor"): 12}
    walls = named(building, found.party_walls)
    assert (walls["Kitchen", "Lift"], walls["Bedroom 1", "Living Room"], walls["Hall", "Kitchen"]) == (
        3,
        3,
        0,
    )
    assert all(a == b and a != "Balcony" for a, b in named(building, found.above))
    assert all(area == pytest.approx(building.spaces[a].polygon.area) for a, _, area in found.above)
    assert found.positions[0] == Position(0, False, "corridor", False, 4, True, False, False, True)
    assert found.positions[11] == Position(2, True, "corridor", False, 4, False, True, False, True)


@pytest.mark.parametrize("angle", [17, 90, 212])
def test_a_turned_block_gives_the_same(angle):
    parts = [*row_of_flats(3), *row_of_flats(3, storey=1)]
    upright = find_neighbours(read(*parts))
    turned = find_neighbours(read(*moved(parts, lambda shape: affinity.rotate(shape, angle, origin=(9, 9)))))
    assert turned._replace(shared=()) == upright._replace(shared=())


def test_some_storeys_give_their_part_of_the_whole():
    building = block(20, maisonette=True)
    whole, part = find_neighbours(building), find_neighbours(building, {2})
    assert part.floors == (whole.floors[2],)
    assert part.positions == {flat: whole.positions[flat] for flat in range(8, 12)}
    for links in ("opens_onto", "party_walls", "above"):
        on = [link for link in getattr(whole, links) if 2 in {building.spaces[i].storey for i in link[:2]}]
        assert list(getattr(part, links)) == on


def test_an_empty_building():
    assert find_neighbours(Building((), ())) == Adjacencies((), (), {}, (), (), ())


@pytest.mark.parametrize(("thickness", "length"), [(0, 4), (0.8, 4), (1.0, 4), (1.4, None)])
def test_a_party_wall_may_be_thicker_than_a_partition(thickness, length):
    building = read(*flat(0), *flat(8 + thickness))
    walls = find_neighbours(building).party_walls
    assert next((wall[2] for wall in walls if building.spaces[wall[0]].name == "Bedroom"), None) == length


@pytest.mark.parametrize(
    ("name", "width", "expected"),
    [
        ("Aufzug", 2, ("lift", False)),
        ("Shaft", 2, ("lift", True)),
        ("Void 2", 2, ("lift", True)),
        ("Shaft", 0.8, ("shaft", False)),
        ("Riser", 2, ("shaft", False)),
        ("Lightwell", 2, None),
        ("Fire Stair", 2, ("stair", False)),
        ("Lift Lobby", 2, ("corridor", False)),
        ("Bin Store", 2, ("other", False)),
    ],
)
def test_the_type_of_a_shared_space(name, width, expected):
    found = find_neighbours(read(*row_of_flats(2), room(name, 16, -2, 16 + width, 0)))
    assert next(((each.type, each.inferred) for each in found.shared if each.name == name), None) == expected


def test_a_shaft_is_no_lift_where_lifts_are_named():
    found = find_neighbours(read(*row_of_flats(2), room("Shaft", 16, -2, 18, 0), room("Lift", 2, -4, 4, -2)))
    assert [each.type for each in found.shared if each.name == "Shaft"] == ["shaft"]


def test_a_lift_that_is_too_large_and_has_front_doors_is_its_lobby():
    found = find_neighbours(read(*row_of_flats(2, corridor="Elevator")))
    assert [each.type for each in found.shared] == ["corridor", "stair"]


def test_a_door_to_a_common_terrace_is_no_front_door():
    building = read(*row_of_flats(2), room("Communal Terrace", 0, 7, 4, 12), door(3.1, 7, 4, 7))
    found = find_neighbours(building)
    assert named(building, found.opens_onto) == {("Hall", "Corridor"): 2}
    assert found.shared[-1].type == "other"


def test_a_stair_that_is_drawn_in_no_space_is_a_core():
    parts = [part for storey in (0, 1) for part in row_of_flats(2, storey)[:-2]]
    found = find_neighbours(read(*parts, Stair(box(-3, -2, -0.2, 3), 0, 1)))
    assert len({each.space for each in found.shared if each.type == "stair"}) == 2
    assert [floor.flats_per_core for floor in found.floors] == [2, 2]


def test_a_corridor_with_a_stair_at_each_end_has_two_cores():
    second = room("Stair", 48, -2, 51, 3), door(48, -1.5, 48, -0.5)
    assert find_neighbours(read(*row_of_flats(6), *second)).floors[0][1:3] == (2, 3)


def test_each_core_counts_its_own_flats():
    building = read(*row_of_flats(2), *shifted(row_of_flats(3), 19))
    assert find_neighbours(building).floors[0][1:3] == (2, 3)
    assert of_each(building, "flats_per_core") == [2, 2, 3, 3, 3]


@pytest.mark.parametrize(
    ("name", "more", "expected"),
    [
        ("Access Deck", [], True),
        ("Laubengang", [], True),
        ("Deck", [], True),
        ("Gallery", [], True),
        ("Corridor", [], None),
        ("Corridor", [door(1, 0, 2, 0, kind="window")], True),
        ("Corridor", [door(1, -2, 5, -2, kind="window")], False),
    ],
)
def test_whether_a_corridor_is_a_deck(name, more, expected):
    assert of_each(read(*row_of_flats(3, corridor=name), *more), "deck_access") == [expected] * 3


def test_a_corridor_with_no_outer_wall_is_a_deck():
    walls = [Wall(box(0, 0, 24, 7).exterior.buffer(0.1))]
    assert of_each(read(*row_of_flats(3), walls=walls), "entered_from") == ["deck"] * 3


@pytest.mark.parametrize(("storey", "x"), [(2, 0), (1, 40), (1, 3.5)])
def test_nothing_is_above_across_a_missing_storey_or_another_origin(storey, x):
    building = read(*row_of_flats(3), *shifted(row_of_flats(3, storey=storey), x))
    assert find_neighbours(building).above == ()
    assert of_each(building, "dwelling_above")[:3] == of_each(building, "dwelling_below")[3:] == [None] * 3


def test_a_sliver_is_not_above():
    building = read(*row_of_flats(2), *shifted(row_of_flats(2, storey=1), 0.2))
    assert all(a == b for a, b in named(building, find_neighbours(building).above))
    assert len(find_neighbours(building).above) == 10


def test_one_floor_tells_nothing_of_the_others():
    found = find_neighbours(read(*row_of_flats(2), ground_known=False))
    assert found.positions[0] == Position(None, None, "corridor", None, 2, None, None, False, True)


def test_flats_whose_landing_is_not_drawn_have_no_gross_area():
    found = find_neighbours(read(*flat(0), *flat(8)))
    assert (found.floors[0].net_area, found.floors[0].gross_area) == (112, None)
    assert found.positions[0].entered_from is None and found.positions[0].is_house is None


def test_houses():
    assert of_each(read(*house(0), *house(8)), "is_house") == [True, True]
    assert of_each(read(*house(0), *house(8), ground_known=False), "is_house") == [None, None]
    windows = [door(*ends, kind="window") for ends in ((1, 0, 2, 0), (0, 4, 0, 5), (8, 4, 8, 5))]
    assert of_each(read(*flat(0), *windows), "is_house") == [True]
    assert of_each(read(*flat(0)), "is_house") == [None]
    assert of_each(read(*flat(0), *windows, *flat(0, storey=1)), "is_house") == [False, False]


def test_a_maisonette_that_is_drawn_alone_may_have_flats_over_it():
    parts = [part for part in house(0) if part[0] != "window"]
    assert find_neighbours(read(*parts)).positions[0][:2] == (0, None)


def test_a_retired_flat_still_stands():
    building = block(8)
    found = find_neighbours(
        replace(building, dwellings=building.dwellings[:-1], retired=building.dwellings[-1].spaces)
    )
    assert len(found.shared) == 6 and len(found.positions) == 7 and found.positions[3].dwelling_above
    assert set(building.dwellings[-1].spaces).isdisjoint(end for link in found.above for end in link[:2])


def test_sizes_that_are_nominal_are_not_given():
    found = find_neighbours(read(*row_of_flats(2), scaled=False))
    assert found.floors[0].net_area is None and {wall[2] for wall in found.party_walls} == {None}
