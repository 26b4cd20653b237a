"""Clear widths, bedspaces and gross internal areas, against slow and obvious ways of finding them."""

import math
import random

import numpy as np
import pytest
import shapely
from shapely import Point, Polygon, affinity, box

from rfpa_catalog.geometry.enclosure import enclosed
from rfpa_catalog.geometry.sizes import clear_width
from rfpa_catalog.plan import Link, Opening, Plan, Room

ELL = box(0, 0, 4, 1.8) | box(0, 0, 1.8, 4)


def spread(shape, side):
    """All that is within a square's reach of a shape: the shape, and each of its edges swept by the square."""
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * side / 2
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(shape)))
    ends = np.concatenate([np.stack([ring[:-1], ring[1:]], 1) for ring in rings])
    swept = (ends[:, :, None] + corners).reshape(-1, 8, 2)
    return shapely.union_all(shapely.convex_hull(shapely.multipoints(swept)), grid_size=1e-7)


def swept_by(room, side, turn):
    turned = affinity.rotate(room, -turn, (0, 0))
    middles = (turned - spread(turned, side)).buffer(0)
    return affinity.rotate(middles | spread(middles, side), turn, (0, 0)) if middles else middles


def slow_clear_width(room):
    """Bisect on the side of a square that is set along each wall in turn."""
    steps = np.concatenate([np.diff(ring.coords, axis=0) for ring in shapely.get_rings(room)])
    turns = {round(math.degrees(math.atan2(dy, dx)), 5) % 90 for dx, dy in steps}
    low, high = 0, math.sqrt(room.area) + 0.01
    while high - low > 0.001:
        side = (low + high) / 2
        swept = shapely.union_all([swept_by(room, side, turn) for turn in turns], grid_size=1e-6)
        low, high = (side, high) if swept.area >= 0.75 * room.area else (low, side)
    return low


def random_box(rng, reach=4):
    x, y = rng.uniform(0, reach), rng.uniform(0, reach)
    return box(*(round(value, 2) for value in (x, y, x + rng.uniform(1, 4), y + rng.uniform(1, 4))))


def largest_part(shape):
    return max(shapely.get_parts(shape), key=shapely.area)


def plan_of(*shapes, **more):
    rooms = (each if isinstance(each, Room) else Room("Room", "bedroom", each) for each in shapes)
    return Plan(tuple(rooms), **more)


@pytest.mark.parametrize(
    ("room", "width"),
    [
        (box(0, 0, 3, 5), 3),
        (ELL, 1.8),
        (box(0, 0, 4, 4) | box(4, 0, 6, 1), 4),  # the way in does not count
        (box(0, 0, 3, 3) | box(3, 0, 6, 1), 3),  # just three quarters
        (box(0, 0, 3, 3) | box(3, 0, 6.1, 1), 1),
        (box(0, 0, 5, 5) - box(2.3, 2.3, 2.7, 2.7), 2.3),  # a column
        (box(0, 0, 3, 5) - box(0, 2, 0.3, 2.5), 2.7),  # a pier
    ],
)
@pytest.mark.parametrize("turn", [0, 17, 45, 90])
def test_square_walls_give_an_exact_clear_width_at_any_angle_and_place(room, width, turn):
    assert clear_width(affinity.translate(affinity.rotate(room, turn), 2_600_000, 1_200_000)) == width


def test_a_square_turns_round_a_bend_and_in_a_round_room():
    bent = shapely.LineString([(0, 0), (5, 0), (9, 3)]).buffer(0.6, cap_style="flat", join_style="mitre")
    assert clear_width(bent) == 1.2
    assert clear_width(Point(0, 0).buffer(2)) == pytest.approx(2 * math.sqrt(2), abs=0.04)
    curved = (Point(0, 0).buffer(6, 32) - Point(0, 0).buffer(5, 32)) & box(0, 0, 9, 9)
    assert clear_width(curved) == pytest.approx(0.97, abs=0.05)


@pytest.mark.parametrize("seed", range(8))
def test_clear_width_of_square_rooms_with_columns_is_the_oracles(seed):
    rng = random.Random(seed)
    room = largest_part(shapely.union_all([random_box(rng) for _ in range(4)]) - box(3, 3, 3.3, 3.3))
    assert clear_width(room) == pytest.approx(slow_clear_width(room), abs=0.002)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_clear_width_of_oblique_rooms_is_near_the_oracles(seed):
    rng = random.Random(seed)
    if seed % 2:
        room = largest_part(random_box(rng, 1) | affinity.rotate(random_box(rng, 2), rng.uniform(5, 85)))
    else:
        room = Polygon(
            [(x + rng.uniform(-1, 1), y + rng.uniform(-1, 1)) for x, y in box(0, 0, 5, 3).exterior.coords[:4]]
        )
    assert clear_width(room) == pytest.approx(slow_clear_width(room), abs=0.03)


def test_a_room_with_thousands_of_corners_is_measured():
    assert clear_width(Point(0, 0).buffer(3, 2400)) == pytest.approx(3 * math.sqrt(2), abs=0.05)
    assert clear_width(shapely.segmentize(ELL, 0.002)) == 1.8
    columns = shapely.MultiPolygon(
        [box(x, y, x + 0.2, y + 0.2) for x in range(2, 24, 2) for y in range(2, 24, 2)]
    )
    assert clear_width(box(0, 0, 24, 24) - columns) == pytest.approx(1.8, abs=0.2)


@pytest.mark.parametrize(
    ("sizes", "sleeps"),
    [
        ([(2.75, 4.2), (2.55, 4.6), (2.15, 3.5)], [2, 2, 1]),
        ([(2.6, 4.6), (2.55, 4.6)], [1, 1]),  # neither is wide enough to be the first double
        ([(3, 3.8), (2.5, 5), (2.1, 6), (2.7, 2.7)], [1, 1, 0, 0]),
    ],
)
def test_bedspaces_follow_the_space_standard(sizes, sleeps):
    bedrooms = [box(10 * n, 0, 10 * n + width, depth) for n, (width, depth) in enumerate(sizes)]
    plan = plan_of(*bedrooms, Room("Living", "living", box(0, -9, 5, -1)))
    assert [plan.bedspaces_in(room) for room in plan.rooms] == [*sleeps, None]
    assert plan.bedspaces == sum(sleeps)


def test_an_unscaled_plan_has_no_sizes():
    plan = plan_of(box(0, 0, 4, 4), scaled=False)
    assert (plan.gia, plan.bedspaces, plan.bedspaces_in(plan.rooms[0])) == (None, None, None)


@pytest.mark.parametrize("turn", [0, 30])
def test_gia_has_partitions_and_no_outdoor_space(turn):
    rooms = [
        Room("Living", "living", box(0, 0, 4, 6)),
        Room("Bed", "bedroom", box(4.1, 0, 8, 3)),
        Room("Bath", "bathroom", box(4.6, 3.2, 8, 6)),
        Room("Balcony", "balcony", box(0, -2, 8, -0.3)),
        Room("Garage", "other", box(8.2, 0, 11, 6), subtype="garage"),
    ]
    assert plan_of(*(r._replace(polygon=affinity.rotate(r.polygon, turn, (0, 0))) for r in rooms)).gia == 48


def test_gia_of_oblique_rooms():
    whole = Polygon([(0, 0), (8, 0), (8, 5), (0, 7)])
    parts = shapely.get_parts(whole - box(4, -1, 4.2, 9))
    assert plan_of(*parts).gia == pytest.approx(whole.area, abs=0.02)


@pytest.mark.parametrize("seed", range(25))
def test_gia_is_the_area_of_the_rooms_grown_together_and_shrunk_again(seed):
    rng = random.Random(seed)
    rooms = [random_box(rng, 6) for _ in range(6)]
    assert plan_of(*rooms).gia == pytest.approx(enclosed(rooms, 0.6001, holes=5).area, abs=0.01)


def ring_of_rooms(side):
    far = 3 + side
    return box(0, 0, 3, 10), box(far, 0, 10, 10), box(3.1, 0, far - 0.1, 3), box(3.1, far, far - 0.1, 10)


def test_a_shaft_counts_but_no_courtyard_light_well_core_or_patio():
    assert plan_of(*ring_of_rooms(2)).gia == 100
    assert plan_of(*ring_of_rooms(4)).gia == 84
    for kind in ("window", "entrance"):
        assert (
            plan_of(*ring_of_rooms(2), openings=(Opening(kind, (3.1, 3.5), (3.1, 4.5), (0,), 0.2),)).gia == 96
        )
    assert plan_of(*ring_of_rooms(2), Room("Patio", "balcony", box(3.2, 3.2, 4.8, 4.8))).gia == 96


def test_a_stair_counts_on_both_its_storeys():
    upper = Room("Landing", "hall", box(1.1, 0, 6, 4), 1)
    lower = Room("Stair", "stair", box(0, 0, 1, 4)), Room("Living", "living", box(1.1, 0, 6, 4))
    assert plan_of(*lower, upper, links=(Link(0, 2, "stair"),)).gia == 48
    assert plan_of(*lower, upper, doors_known=False).gia == 48


def test_a_stairwell_counts_though_it_is_no_room_but_a_double_height_space_does_not():
    def gia(void):
        rooms = Room("Living", "living", box(0, 0, 8, 8)), Room("Landing", "hall", box(0, 0, 8, 8) - void, 1)
        return plan_of(*rooms, links=(Link(0, 1, "stair"),)).gia

    assert gia(box(0, 2, 1, 5)) == gia(box(2, 2, 4.5, 5)) == 128
    assert gia(box(2, 2, 6, 6)) == 112
