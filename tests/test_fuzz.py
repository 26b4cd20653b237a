"""Seeded damage to each kind of text and file that we parse ourselves. Only our own errors may come out."""

import json
import os
import pickle
import random
import re
import tracemalloc
import zipfile
from contextlib import suppress

import pytest
import shapely

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.errors import RfpaError
from rfpa_catalog.evaluation.brief import parse_brief
from rfpa_catalog.reading import loaders
from rfpa_catalog.reading.profile import Profile, parse_profile
from rfpa_catalog.search.phrases import read_phrase
from rfpa_loaders.ifc.files import companions, read_with
from tests.support.block_of_flats import block_of_flats
from tests.support.ifc_authoring import write_ifc

ROUNDS = int(os.environ.get("RFPA_FUZZ_ROUNDS", "150"))
TOKEN = re.compile(rb'"[^"\s]{0,20}"|-?[\d.]+|\w+|.', re.DOTALL)
ODD = b'0 -1 1e999 1e300 nan inf 0.5 99999999999999999999 "" "x" [] [[]] [1] {} null true , ; ( ) " \xff \0'.split()

PHRASE = "at least two-bed south-facing plans with 1 balcony, without a study, 60.5 to 75 m² or 800 sq ft"
PROFILE = """unit = "mm"
north = 30
[names]
"Flex" = "study"
storage = ["Eaves*", "Cubby"]
[layers]
rooms = ["A-AREA*"]
[palettes.ours]
"EE4D4D" = "living"
"""
BRIEF = """exact = false
[rooms]
living = 1
bedroom = { min = 1, max = 2 }
[doors]
living = ["bedroom", "kitchen"]
[quadrants]
"bedroom 1" = ["south", "east"]
[area]
dwelling = { min = 61 }
[width]
bedroom = { min = 2.5 }
"""
BOXES = [(40, 40, 120, 120), (124, 40, 190, 120), (119, 70, 125, 84)]  # a living room, a bedroom, a door


def damaged(data):
    """Copies in which a word, a number or a byte is replaced, left out or repeated, or the end is lost."""
    rng = random.Random(0)
    tokens = TOKEN.findall(data)
    values = [index for index, token in enumerate(tokens) if len(token) > 1 or token.isalnum()]
    for _ in range(ROUNDS):
        copy = list(tokens)
        for _ in range(rng.choice([1, 1, 2, 5])):
            at = rng.choice(values if rng.random() < 0.8 else range(len(copy)))
            copy[at] = rng.choice(
                [*rng.sample(ODD, 4), rng.choice(tokens), b"", copy[at] * 2, rng.randbytes(1)]
            )
        yield b"".join(copy[: rng.randrange(len(copy))] if rng.random() < 0.05 else copy)


def rings():
    return [shapely.box(*box).exterior.coords for box in BOXES]


def svg_points():
    return [" ".join(f"{x},{y}" for x, y in ring) for ring in rings()]


def table():
    names = ["Living", "Bedroom", "door"]
    shapes = (shapely.box(*(side / 16 for side in box)) for box in BOXES)
    rows = (f'A,{name},0,30,"{shape}"\n' for name, shape in zip(names, shapes, strict=True))
    return ("plan,name,storey,north,wkt\n" + "".join(rows)).encode()


def housegan_svg():
    living, bedroom, door = svg_points()
    return f"""<svg xmlns="http://www.w3.org/2000/svg" width="256" height="256" viewBox="0 0 256 256">
    <g transform="translate(1 2)"><polygon points="{living}" fill="#EE4D4D"/>
    <path d="M {bedroom} Z" style="fill:#FFD274"/><polygon points="{door}" fill="#D3A2C7"/></g></svg>""".encode()


def cubicasa_svg():
    living, bedroom, door = svg_points()
    return f"""<svg xmlns="http://www.w3.org/2000/svg"><g class="Floorplan Floor-1" transform="scale(5)">
    <g class="Space LivingRoom"><polygon points="{living}"/></g>
    <g class="Space Bedroom"><polygon points="{bedroom}"/></g>
    <g class="Wall"><polygon points="120,40 124,40 124,120 120,120"/>
    <g class="Door"><polygon points="{door}"/></g></g></g></svg>""".encode()


def housegan_json():
    codes = [1, 3, 17]
    edges = [
        [*ring[side], *ring[side + 1], code, 0]
        for ring, code in zip(rings(), codes, strict=True)
        for side in range(4)
    ]
    owners = [[index // 4] for index in range(len(edges))]
    return json.dumps({"room_type": codes, "boxes": BOXES, "edges": edges, "ed_rm": owners}).encode()


def resplan():
    shapes = dict(zip(["living", "bedroom", "door"], (shapely.box(*box) for box in BOXES), strict=True))
    return pickle.dumps([{**shapes, "inner": shapely.box(40, 40, 190, 120), "area": 48.0, "id": 1}], 4)


def plans_in(path, data):
    path.write_bytes(data)
    _, layouts = loaders.layouts(path, Profile())
    return [plan for layout in layouts for plan in assemble(layout).plans]


@pytest.mark.parametrize(
    ("parse", "text"),
    [(read_phrase, PHRASE), (parse_profile, PROFILE), (parse_brief, BRIEF)],
    ids=["phrase", "profile", "brief"],
)
def test_damaged_text(parse, text):
    assert parse(text)
    for data in damaged(text.encode()):
        with suppress(RfpaError):
            parse(data.decode(errors="replace"))


@pytest.mark.parametrize(
    ("suffix", "sample"),
    [
        (".csv", table),
        (".svg", housegan_svg),
        (".svg", cubicasa_svg),
        (".json", housegan_json),
        (".pkl", resplan),
    ],
)
def test_damaged_files(tmp_path, suffix, sample):
    path = tmp_path / f"plan{suffix}"
    (plan,) = plans_in(path, sample())
    assert plan.count("bedroom") == 1
    for data in damaged(sample()):
        with suppress(RfpaError):
            plans_in(path, data)


@pytest.mark.parametrize("suffix", [".ifc", ".ifczip"])
def test_the_scan_for_a_models_other_half_passes_over_damage(tmp_path, suffix):
    whole = tmp_path / "whole.ifc"
    write_ifc(block_of_flats(1), whole)
    sample = b"".join(re.findall(rb".*IFC(?:PROJECT|SPACE)\(.*\n", whole.read_bytes()))
    if suffix == ".ifczip":
        with zipfile.ZipFile(tmp_path / "sample.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr(zipfile.ZipInfo("model.ifc"), sample[:300], zipfile.ZIP_DEFLATED)
        sample = (tmp_path / "sample.zip").read_bytes()
    for index, data in enumerate(damaged(sample)):
        path = tmp_path / f"{index}{suffix}"
        path.write_bytes(data)
        assert companions(path) == read_with(path) == []
        path.unlink()


def test_a_damaged_index_in_a_pickle_takes_no_memory(tmp_path):
    index = pickle.LONG_BINPUT + (2**24).to_bytes(4, "little")
    data = pickle.dumps("bedroom", 3).removesuffix(pickle.STOP) + index + pickle.STOP
    tracemalloc.start()
    try:
        with pytest.raises(RfpaError, match="not of ResPlan's plans"):
            plans_in(tmp_path / "plan.pkl", data)
        assert tracemalloc.get_traced_memory()[1] < 2**26
    finally:
        tracemalloc.stop()
