"""CubiCasa5K's model.svg."""

import pytest

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.metrics.program import program
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders import cubicasa
from tests.support.shared import DATA, needs_shared


def group(kind, x0, y0, x1, y1, within=""):
    return f'<g class="{kind}"><polygon points="{x0},{y0} {x1},{y0} {x1},{y1} {x0},{y1} "/>{within}</g>'


def model(*floors):
    drawn = "".join(
        f'<g class="Floor"><g id="Floor-{k}" class="Floorplan Floor-{k}">{floor}</g></g>'
        for k, floor in enumerate(floors, 1)
    )
    return f'<svg xmlns="http://www.w3.org/2000/svg"><g class="Model v1-1">{drawn}</g></svg>'


def read(folder, text):
    path = folder / "model.svg"
    path.write_text(text, encoding="utf-8")
    assert cubicasa.recognizes(path, path.read_bytes())
    (layout,) = cubicasa.read(path, Profile())
    return assemble(layout).plans[0]


STAIR = f'<g class="Stairs">{group("Flight", 20, 20, 120, 300)}</g>'
GROUND = (
    group("Space LivingRoom", 0, 0, 500, 400)
    + group("Space Kitchen", 500, 0, 800, 400)
    + group("Space Bath Shower", 0, 410, 200, 600)
    + group("Wall", 0, 400, 800, 410, group("Door Swing Beside", 50, 400, 130, 410))
    + group("Doors", 300, 390, 400, 420)
)


def test_rooms_doors_and_open_plan(tmp_path):
    plan = read(tmp_path, model(GROUND))
    assert [(room.type, round(room.area, 1)) for room in plan.rooms] == [
        ("living", 20),
        ("kitchen", 12),
        ("bathroom", 3.8),
    ]
    assert [link[:3] for link in plan.links] == [(0, 1, "open"), (0, 2, "door")]
    assert plan.rooms[2].polygon.centroid.y < plan.rooms[0].polygon.centroid.y
    assert plan.north_source == "unknown"


def test_storeys_are_laid_over_each_other_by_their_stairs(tmp_path):
    upper = f'<g transform="matrix(1,0,0,1,1200,70)">{group("Space Bedroom", 0, 0, 400, 350)}{STAIR}</g>'
    plan = read(tmp_path, model(GROUND + STAIR, upper))
    assert plan.rooms[3].storey == 1
    assert plan.rooms[3].polygon.bounds == pytest.approx((0, -3.5, 4, 0))
    assert (0, 3, "stair") in [link[:3] for link in plan.links]


def test_a_large_undefined_room_is_doubted(tmp_path):
    assert review_reasons(read(tmp_path, model(GROUND + group("Space Undefined", 210, 410, 800, 700))))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('<!DOCTYPE svg [<!ENTITY a "b">]>' + model(GROUND), "DOCTYPE"),
        (model(GROUND)[:-40], "cut short"),
        (model(""), "no rooms"),
    ],
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(tmp_path, text)


@needs_shared
@pytest.mark.parametrize(
    ("number", "main_rooms", "storeys"),
    [(1, "1-1-3-1-1", (-1, 0)), (2, "1-0-1-0-2", (0,)), (3, "1-0-1-0-1", (0,))],
)
def test_samples(number, main_rooms, storeys):
    (layout,) = cubicasa.read(DATA / "cubicasa" / str(number) / "model.svg", Profile())
    (plan,) = assemble(layout).plans
    assert program(plan).startswith(main_rooms)
    assert plan.storeys == storeys


def test_classes_and_fittings_tell_subtypes(tmp_path):
    def fitting(kind, x, y):
        outline = group("BoundaryPolygon", 0, 0, 40, 70)
        return f'<g class="FixedFurniture {kind}" transform="translate({x},{y})">{outline}</g>'

    label = '<g id="NameLabel"><text>AT</text></g>'
    more = group("Space Bath", 210, 410, 350, 600) + group("Space Garage", 810, 0, 1100, 600, label)
    more += group("Space Outdoor Porch", 0, -200, 300, -10) + group(
        "Space Outdoor Terrace", 400, -200, 800, -10
    )
    plan = read(tmp_path, model(GROUND + more + fitting("Shower", 9, 420) + fitting("Toilet", 250, 500)))
    assert [room.subtype for room in plan.rooms[2:]] == ["shower", "wc", "garage", "porch", "terrace"]
    assert (plan.count("balcony"), plan.area) == (1, pytest.approx(38.46))
