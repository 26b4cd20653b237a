"""Working out only what an edit touches gives the same as working out everything afresh."""

import random
from contextlib import suppress
from dataclasses import replace

import pytest
import shapely

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.edits import values
from rfpa_catalog.building.edits.edited import EditedBuilding
from rfpa_catalog.building.edits.marks import mark_of
from rfpa_catalog.building.edits.revisions import lay_over
from rfpa_catalog.errors import UsageError
from rfpa_catalog.layout import Layout, Space
from rfpa_catalog.reasons import Reason
from tests.support.editing import drawn, floor, merged, read, stored
from tests.support.plans import door


def any_edit(chance, building):
    link = chance.choice([each for each in building.links if each.kind != "stair"])
    a, b = (mark_of(building.spaces[end]) for end in chance.sample(link[:2], 2))
    own = [mark_of(building.spaces[space]) for space in chance.choice(building.dwellings).spaces]
    return chance.choice(
        [
            values.Split(rooms=chance.sample(own, (len(own) + 1) // 2)),
            values.AddRooms(rooms=chance.choice([[a], own]), to=b),
            values.Share(rooms=[a], kind=chance.choice([None, "stair", "shaft"])),
            values.Drop(rooms=[a]),
            values.SetType(rooms=[a], type=chance.choice(["bedroom", "balcony", "kitchen", "stair", "void"])),
            values.AddDoor(rooms=chance.choice([[a], [a, b]]), kind=chance.choice(["door", "opening"])),
            values.RemoveDoor(rooms=chance.choice([[a], [a, b]])),
            values.SetEntrance(rooms=[a]),
            values.Divide(rooms=[a], line=[(a.x, a.y), (a.x + chance.uniform(-1, 1), a.y + 1)]),
            values.Join(rooms=[a, b]),
            values.AddRoom(storey=a.storey, outline=shapely.box(a.x, 7, a.x + 3, 10).exterior.coords[:]),
        ]
    )


def surveyed_afresh(building):
    """The walls and outlooks that reading a file of these spaces and gaps would give."""
    spaces = [Space("", each.polygon, each.use, each.storey) for each in building.spaces]
    gaps = [*dict.fromkeys(gap for _, gap in building.openings), *building.unpaired_gaps]
    return assemble(Layout(spaces, gaps, building=True, windows_known=building.windows_known))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_random_edits(seed):
    chance, windows = random.Random(seed), [door(1, 7, 3, 7, storey, "window") for storey in range(3)]
    parts = [*floor(3), *floor(3, storey=1), *merged(2), *windows]
    doubts = [Reason("room_not_closed", name="Living B").at(12, 4, storey) for storey in (1, 3)]
    edited = read(parts, traced=seed % 2 == 1, doubts=doubts, underlays=[drawn(floor(3))])
    plans = edited.building.plans
    for _ in range(30):
        before = edited
        with suppress(UsageError):
            edited = before.then([any_edit(chance, before.building)])
        old, new = edited.changed_plans(before)
        plans = [plan for plan in plans if plan not in old.values()] + list(new.values())
        everything = replace(edited.building).plans
        assert len(plans) == len(everything)
        assert all(plan in everything for plan in plans)

    replayed = EditedBuilding(replace(edited.as_read, underlays=()), stored(edited))
    assert (replayed.building.plans, replayed.keys) == (everything, edited.keys)
    assert lay_over(edited, edited.as_read).building.plans == everything
    afresh = surveyed_afresh(edited.building)
    assert [each.outlook for each in afresh.spaces] == [each.outlook for each in edited.building.spaces]
    assert {each for each, _ in afresh.openings} == {each for each, _ in edited.building.openings}
    if all(each.doors_known is not False for each in edited.building.dwellings):
        on_floors = [
            {link for link in each.links if link.kind != "stair"} for each in (afresh, edited.building)
        ]
        assert on_floors[0] == on_floors[1]
