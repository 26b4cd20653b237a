"""The DXF loader, on real drawings."""

import pytest

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.cad import dxf
from tests.support.shared import DATA, needs_shared


def sample(name):
    (layout,) = dxf.read(DATA / "dxf" / f"{name}.dxf", Profile())
    return layout, assemble(layout)


@needs_shared
def test_swiss_five_flats():
    layout, found = sample("swiss-five-flats")
    assert sorted(plan.count("bedroom") for plan in found.plans) == [1, 2, 3, 3, 3]
    rooms = [room for plan in found.plans for room in plan.rooms]
    assert len(rooms) == 47
    assert max(abs(room.area - room.declared_area) for room in rooms) < 0.3
    assert not found.unpaired_doors
    assert not any(map(review_reasons, found.plans))
    assert layout.north == pytest.approx(80, abs=1)


@needs_shared
def test_swiss_two_flats():
    layout, found = sample("swiss-two-flats")
    assert sorted(plan.count("bedroom") for plan in found.plans) == [2, 4]
    assert [plan.count("kitchen") for plan in found.plans] == [1, 1]
    assert sorted(room.name for room in found.shared) == ["Lift", "Stair"]
    assert not any(map(review_reasons, found.plans))
    assert layout.north == pytest.approx(315, abs=1)


@needs_shared
def test_types_in_layer_names():
    layout, found = sample("types-in-layer-names")
    (plan,) = found.plans
    assert {"HALLWAY", "UTILITY", "PANTRY"} < {room.name for room in plan.rooms}
    assert layout.origins["units"].startswith("millimetres")
    assert review_reasons(plan)  # it is only the ground floor


@needs_shared
def test_simple_rooms():
    assert [(len(plan.rooms), plan.count("bedroom")) for plan in sample("simple-rooms")[1].plans] == [(13, 3)]


@needs_shared
def test_walls_and_labels():
    layout, found = sample("walls-and-labels")
    (plan,) = found.plans
    assert (plan.count("bedroom"), plan.count("bathroom"), review_reasons(plan)) == (3, 3, [])
    assert layout.origins["units"].startswith("inches")


@needs_shared
@pytest.mark.parametrize("name", ["walls-only", "plumbing"])
def test_drawings_with_no_rooms(name):
    with pytest.raises(UnreadableError, match=r"no (room )?outlines.*draw each room"):
        sample(name)
