import json
import zlib
from dataclasses import replace

import pytest
from shapely import MultiLineString

from rfpa_catalog.building.assembly import assemble
from rfpa_catalog.building.packing import pack, unpack
from rfpa_catalog.layout import Caption, SpareView, Underlay
from rfpa_catalog.reasons import Reason
from tests.support.corridor_block import block
from tests.support.plans import layout

LINES = Underlay(MultiLineString([[(0, 0), (0.1, 3)]]), (Caption("Küche <b>\n\ud800", 1, 2, 0.2, 90),), 1)


@pytest.fixture(scope="module")
def building():
    doubts = [Reason("no_kitchen").at(1, 2, 1), "a firm's own sentence"]
    spare = [SpareView("Section", LINES._replace(storey=0), copy_of=1)]
    return assemble(layout(*block(), building=True, doubts=doubts, underlays=[LINES], spare_views=spare))


def test_it_comes_back_equal_with_the_places_of_its_doubts(building):
    again = unpack(*pack(building))
    assert again == building
    assert again.plans == building.plans
    assert again.doubts[0].place == (1, 2, 1)
    assert pack(again) == pack(building)


def test_the_source_lines_are_apart(building):
    packed, _ = pack(building)
    assert b"<b>" not in zlib.decompress(packed)
    (underlay,) = unpack(packed).underlays
    assert (underlay.lines.is_empty, underlay.captions, underlay.storey) == (True, (), 1)
    assert pack(replace(building, underlays=(), spare_views=()))[1] is None


def test_a_field_that_was_not_stored_takes_its_default(building):
    text, _, shapes = zlib.decompress(pack(replace(building, scaled=False))[0]).partition(b"\n")
    name, fields = json.loads(text)
    del fields["scaled"]
    assert unpack(zlib.compress(json.dumps([name, fields]).encode() + b"\n" + shapes)).scaled


def test_nothing_but_the_model_is_made():
    with pytest.raises(KeyError):
        unpack(zlib.compress(json.dumps(["print", {"end": ["plain", ["x"]]}]).encode()))
