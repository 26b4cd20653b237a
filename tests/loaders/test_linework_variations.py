"""A reading does not change with the way in which a plan is saved, placed, framed or plotted."""

from dataclasses import replace
from functools import cache
from random import Random

import pytest

from rfpa_catalog import read_plans
from rfpa_catalog.reading.units import NAMES
from tests.support import sheets
from tests.support.office_drawings import drawn
from tests.support.sheets import plans_of, summary

SEEDS = range(4)


@cache
def sample(seed):
    """A drawing, and its dwellings' areas as they are read from it."""
    known = drawn(
        seed,
        layers="named",
        walls=("double", "filled")[seed % 2],
        doors="arcs",
        plot_wall=False,
        unnamed="",
        sloppy=False,
        built_in=False,
        sunshades=False,
    )
    plans = plans_of(known.drawing)
    counts = [known.count(kind) for kind in ("bedroom", "bathroom", "balcony")]
    assert summary(plans) == [[*counts, []]] * known.dwellings
    return known.drawing, plans


def assert_alike(plans, original):
    assert summary(plans) == summary(original)
    assert sorted(plan.area for plan in plans) == pytest.approx(
        sorted(plan.area for plan in original), rel=0.04
    )


def turned(drawing, chance):
    return sheets.placed(drawing, degrees=chance.uniform(0, 360), at=(chance.uniform(0, 1e6), 5e6))


def in_a_false_unit(drawing, chance):
    true, declared = chance.sample(sorted(NAMES), 2)
    return replace(sheets.placed(drawing, scale=1 / true), unit=declared)


def rescaled(drawing, chance):
    return sheets.placed(sheets.dimensioned(drawing), scale=chance.uniform(0.02, 500))


VARIATIONS = {
    "flattened": lambda drawing, _: sheets.flattened(drawing),
    "exploded": lambda drawing, _: sheets.exploded(drawing),
    "mirrored": lambda drawing, _: sheets.placed(drawing, mirror=-1),
    "framed": lambda drawing, _: sheets.framed(drawing),
    "turned": turned,
    "in a false unit": in_a_false_unit,
    "rescaled": rescaled,
}


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("variation", VARIATIONS)
def test_a_variation_reads_alike(variation, seed):
    drawing, original = sample(seed)
    assert_alike(plans_of(VARIATIONS[variation](drawing, Random(seed))), original)


@pytest.mark.parametrize("seed", SEEDS)
def test_all_variations_together_read_alike(seed):
    (drawing, original), chance = sample(seed), Random(seed)
    for variation in ("framed", "exploded", "flattened", "mirrored", "turned", "in a false unit"):
        drawing = VARIATIONS[variation](drawing, chance)
    assert_alike(plans_of(drawing), original)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_plot_reads_alike(tmp_path, seed):
    drawing, original = sample(seed)
    path = sheets.plot(sheets.framed(drawing), tmp_path / "plot.pdf", scale=Random(seed).uniform(100, 140))
    assert_alike(read_plans(path), original)


def test_a_plot_with_no_cue_has_its_rooms_and_no_scale(tmp_path):
    drawing, original = sample(0)
    plans = read_plans(sheets.plot(drawing, tmp_path / "plot.pdf", scale=87, stated=False))
    assert summary(plans) == summary(original)
    assert not any(plan.scaled for plan in plans)
