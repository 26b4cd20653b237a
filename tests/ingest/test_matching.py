"""Which dwelling and which room is which, from the drawings alone."""

import os
from dataclasses import replace
from random import Random

import pytest
from shapely import affinity

from benchmarks import synthetic
from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.carrying import turned_north
from rfpa_catalog.ingest.matching.dwellings import match_dwellings
from rfpa_catalog.ingest.matching.pairing import Known
from rfpa_catalog.ingest.matching.rooms import match_rooms
from rfpa_catalog.layout import Space
from tests.support.files import ONE_BED, STUDY, shifted, turned
from tests.support.plans import TWO_BED, build, door, moved, room
from tests.support.revised_block import CORNER_FLAT, Block, tag_at

TWIN_BEDROOMS = (  # symmetric about x = 5
    room("Bed 1", 0, 0, 3, 4),
    room("Living", 3, 0, 7, 6),
    room("Bed 2", 7, 0, 10, 4),
    door(3, 1, 3, 2),
    door(7, 1, 7, 2),
)


def mirrored(parts, about=0):
    return moved(parts, lambda shape: affinity.scale(shape, -1, 1, origin=(about, 0)))


def upstairs(parts, storey):
    return [part._replace(storey=storey) for part in parts]


def with_global_ids(parts, flat):
    return [
        part._replace(source_id=f"0{flat}{index:020}") if isinstance(part, Space) else part
        for index, part in enumerate(parts)
    ]


def plans(flats):
    """From parts by name, or from a list of parts."""
    named = flats.items() if isinstance(flats, dict) else ((None, parts) for parts in flats)
    return [replace(build(*parts), dwelling=name) for name, parts in named]


def matched(old, new, **options):
    return match_dwellings([Known(plan) for plan in plans(old)], plans(new), **options)


def olds(old, new, **options):
    """The old index of each new dwelling."""
    pairs = matched(old, new, **options).pairs
    return [pairs[index].old if index in pairs else None for index in range(len(new))]


def row(names, first=0, parts=ONE_BED):
    return {name: shifted(parts, 10 * site) for site, name in enumerate(names, first)}


def each(flats, change):
    return {name: change(parts) for name, parts in flats.items()}


def read_otherwise(plan, random):
    """As another reader might: rooms net of their walls, with corners a little off."""

    def outline(polygon):
        net = polygon.buffer(-0.06, join_style="mitre")
        return type(net)(
            [(x + random.gauss(0, 0.015), y + random.gauss(0, 0.015)) for x, y in net.exterior.coords[:-1]]
        )

    rooms = tuple(room._replace(polygon=outline(room.polygon), source_id=None) for room in plan.rooms)
    return replace(plan, rooms=rooms, openings=tuple(each for each in plan.openings if random.random() < 0.9))


def test_motions_compose_and_turn_north():
    random = Random(1)
    for _ in range(50):
        a, b = (Motion(random.uniform(0, 360), random.random() < 0.5, 3, random.random()) for _ in "ab")
        assert a.then(b).moved(1 + 2j) == pytest.approx(b.moved(a.moved(1 + 2j)))
        assert a.inverse().moved(a.moved(1 + 2j)) == pytest.approx(1 + 2j)
        assert Motion(-a.bearing(40)).turned(1j) == pytest.approx(a.turned(Motion(-40).turned(1j)), abs=1e-5)


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        (row("XYZ"), [0, 1, 2]),
        (row("BAC"), [0, 1, 2]),
        (row("BCD"), [0, 1, 2]),
        (row("AB", first=1), [1, 2]),
        (row("BCD", first=1), [1, 2, None]),
        (row("ABC", first=1), [0, 1, 2]),
        (each(row("CBA"), lambda parts: turned(shifted(parts, 5, 9), 33)), [0, 1, 2]),
        (each(row("BAC"), mirrored), [0, 1, 2]),
        (row("BCD", first=30), [None, None, None]),
    ],
    ids=["renamed", "swapped", "counted on", "dropped", "slid", "moved", "turned", "mirrored", "unsure"],
)
def test_identical_flats_side_by_side(new, expected):
    assert olds(row("ABC"), new) == expected


def test_identical_flats_on_stacked_floors():
    def stack(names, first=0):
        return {name: upstairs(ONE_BED, storey) for storey, name in enumerate(names, first)}

    assert olds(stack("ABCD"), stack("BACD")) == [0, 1, 2, 3]
    assert olds(stack("ABCD"), stack("BCD", first=1)) == [1, 2, 3]
    assert olds(stack("ABCD"), stack("BCD")) == [1, 2, 3]  # storeys counted from the lowest that is left
    assert olds(stack("ABCD"), stack("WXYZ", first=1)) == [0, 1, 2, 3]


def test_a_symmetric_building():
    left, right = mirrored(ONE_BED, -1), ONE_BED
    pair = {"A": left, "B": right}
    assert olds(pair, {"B": left, "A": right}) == [0, 1]
    assert olds(pair, each(pair, lambda parts: mirrored(parts, 40))) == [0, 1]
    assert olds(pair, each(pair, lambda parts: turned(parts, 90))) == [0, 1]
    unsure = matched([left, right], [turned(left, 90), turned(right, 90)])
    assert (unsure.pairs, unsure.candidates, unsure.same_building) == ({}, {0: [0, 1], 1: [0, 1]}, True)


def test_global_ids_settle_what_shapes_cannot():
    old = [with_global_ids(mirrored(ONE_BED, -1), "A"), with_global_ids(ONE_BED, "B")]
    assert olds(old, [mirrored(parts, -1) for parts in old]) == [0, 1]
    assert olds(old, [turned(parts, 90) for parts in reversed(old)]) == [1, 0]
    redrawn = matched(old[:1], [with_global_ids(shifted(CORNER_FLAT, 50), "A")])
    assert (redrawn.same_building, redrawn.pairs[0].compass) == (True, [])


def test_in_a_table_whose_plans_all_lie_at_the_origin_a_place_shows_nothing():
    old = {"A": TWO_BED, "B": ONE_BED, "C": ONE_BED}
    assert olds(old, {"B": TWO_BED, "C": ONE_BED, "A": ONE_BED}) == [0, 2, 1]
    assert olds(old, {"A": TWO_BED, "B": ONE_BED + STUDY, "Z": CORNER_FLAT}) == [0, 1, None]
    assert olds(old, {"A": turned(TWO_BED, 90), "B": shifted(ONE_BED, 50), "C": ONE_BED}) == [0, 1, 2]


def test_a_flat_that_is_redesigned_in_its_outline_is_the_same_flat():
    redesigned = [room("Living", 0, 0, 8.5, 3.2), room("Bed", 0, 3.2, 6, 7), room("Bath", 6, 3.2, 8.5, 7)]
    assert olds([ONE_BED + STUDY], [redesigned]) == [0]
    assert olds([ONE_BED], [moved(ONE_BED, lambda shape: affinity.scale(shape, 1.25, origin=(0, 0)))]) == [0]
    assert olds(row("AB", parts=ONE_BED + STUDY), {"X": redesigned, "A": shifted(ONE_BED + STUDY, 10)}) == [
        0,
        1,
    ]


def test_flats_that_are_merged_are_unsure_unless_a_name_stays():
    old = {"A": ONE_BED, "B": shifted(ONE_BED, 8.5), "C": shifted(TWO_BED, 30)}
    both = [*old["A"], *old["B"]]
    assert matched(old, {"X": both, "C": old["C"]}).candidates == {0: [0, 1]}
    assert olds(old, {"B": both, "C": old["C"]}) == [1, 2]


def test_a_flat_that_is_handed_in_its_place_keeps_its_north():
    old = {"A": CORNER_FLAT, "B": shifted(TWO_BED, 14), "C": shifted(ONE_BED, 28)}
    pair = matched(old, old | {"B": mirrored(old["B"], 18.5)}).pairs[1]
    assert ([motion.mirrored for motion in pair.motions], pair.compass) == ([True], [UNMOVED])
    del old["C"]
    new = each(old | {"B": mirrored(old["B"], 18.5)}, lambda parts: turned(parts, 90))
    assert turned_north(25, matched(old, new).pairs[1].compass) in (295, None)


@pytest.mark.parametrize("name", ["A", None])
def test_other_flats_in_the_same_place_are_another_building(name):
    flats = [replace(plan, dwelling=name) for plan in synthetic.plans(60)]
    found = [
        match_dwellings([Known(a)], [b]).same_building for a, b in zip(flats[::2], flats[1::2], strict=True)
    ]
    assert sum(found) <= 1
    assert not matched({name: TWO_BED}, {name: ONE_BED}).same_building


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (lambda parts: mirrored(parts, 50), {0: 0, 1: 1, 2: 2}),
        (lambda parts: turned(parts, 90), {0: 0, 1: 1, 2: 2}),
        (lambda parts: mirrored(parts, 5), {0: 2, 1: 1, 2: 0}),  # only the names have changed places
        (lambda parts: [part._replace(name="Room") for part in turned(parts[:3], 90)], {1: 1}),
    ],
)
def test_the_rooms_of_a_symmetric_flat(change, expected):
    (old,), (new,) = plans([TWIN_BEDROOMS]), plans([change(TWIN_BEDROOMS)])
    motions = match_dwellings([Known(old)], [new]).pairs[0].motions
    assert match_rooms(old.rooms, new.rooms, motions) == expected


def test_a_storey_that_is_laid_otherwise_on_the_one_below():
    below, above = (plan.rooms for plan in plans([ONE_BED, upstairs(TWO_BED, 1)]))
    new = [*below, *Motion(x=3.0, y=4.0).rooms(above)]
    assert match_rooms([*below, *above], new, [UNMOVED]) == {index: index for index in range(len(new))}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("RFPA_SEEDS", "12"))))
def test_any_revision_is_matched_though_the_reader_has_changed(seed):
    random = Random(seed)
    block = Block(random, flats=random.randint(2, 12), storeys=random.randint(1, 3))
    old, tags, named = block.plans(), block.rooms(), random.random() < 0.5
    for edit in random.choices(Block.EDITS, k=seed % 5):
        getattr(block, edit)()
    new, new_tags = [read_otherwise(plan, random) for plan in block.plans(named=named)], block.rooms()
    matches = match_dwellings([Known(plan) for plan in old], new)
    for index, plan in enumerate(new):
        pair = matches.pairs.get(index)
        found = match_rooms(old[pair.old].rooms, plan.rooms, pair.motions) if pair else {}
        for number, now in enumerate(plan.rooms):
            tag = tag_at(new_tags, now.storey, now.polygon)
            was = old[pair.old].rooms[found[number]] if number in found else None
            assert (was and tag_at(tags, was.storey, was.polygon)) == (tag if tag in tags else None)
