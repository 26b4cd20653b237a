"""Searches on a stored library, against the same question asked of the plans in Python."""

from dataclasses import replace

import pytest

from benchmarks import synthetic
from rfpa_catalog import categorize
from rfpa_catalog.errors import NotFoundError, UsageError
from tests.conftest import emptied


def varied(number, plan):
    """Some lack a north, a trusted bedroom count or a scale."""
    return replace(
        plan,
        plan_id=f"{number:03}",
        north=0.0 if number % 7 == 0 else number * 37.0 % 360,
        north_source="unknown" if number % 7 == 0 else "user",
        doubts=("unsure",) * (number % 11 == 0),
        scaled=number % 13 != 0,
    )


@pytest.fixture(scope="module")
def library(database):
    plans = [varied(*each) for each in enumerate(synthetic.plans(300, 3))]
    with emptied(database) as catalog:
        catalog.add(plans[:200], project="Mill Lane")
        catalog.add(plans[200:], project="Quay")
        yield catalog, catalog.plans(catalog.find().ids)


def beds(plan):
    return None if plan.doubts else plan.count("bedroom")


def sides(plan, room_type):
    quadrants = zip(plan.rooms, categorize(plan).quadrants, strict=True)
    return {side for room, side in quadrants if room.type == room_type}


def oriented(plan):
    return plan.north_source != "unknown"


QUESTIONS = {
    "two-bed plans with south balcony": lambda p: beds(p) == 2 and oriented(p) and "S" in sides(p, "balcony"),
    "at least three bedrooms, 2 bath": lambda p: (beds(p) or 0) >= 3 and p.count("bathroom") - p.wcs == 2,
    "1 or 3 bed without study": lambda p: beds(p) in (1, 3) and not p.count("study"),
    "without north kitchen": lambda p: (
        "N" not in sides(p, "kitchen") if oriented(p) else not p.count("kitchen")
    ),
    "with storage or a dining room": lambda p: p.count("storage") or p.count("dining"),
    "east or west balcony": lambda p: oriented(p) and sides(p, "balcony") & {"E", "W"},
    "west-facing balcony": lambda p: (
        oriented(p) and any(p.facing(r)[:1] == ["W"] for r in p.rooms if r.type == "balcony")
    ),
    "600-800 sq ft": lambda p: p.scaled and 55.741824 <= p.area <= 74.322432,
    "living room over 30 m² in Quay": lambda p: (
        p.scaled
        and p.plan_id.startswith("Quay/")
        and any(r.type == "living" and r.area > 30 for r in p.rooms)
    ),
}


@pytest.mark.parametrize(("phrase", "matches"), QUESTIONS.items(), ids=QUESTIONS)
def test_a_phrase_finds_exactly_the_plans_that_match(library, phrase, matches):
    catalog, plans = library
    expected = [plan.plan_id for plan in plans if matches(plan)]
    assert expected
    assert catalog.find(phrase).ids == catalog.query_rows(catalog.cypher(phrase)).ids == expected


def test_what_cannot_be_told_is_counted(library):
    catalog, plans = library
    found = catalog.find("2 bed, south balcony")
    maybe = [p for p in plans if ("S" in sides(p, "balcony") if oriented(p) else p.count("balcony"))]
    assert found.left_out == {
        "bedrooms": sum(beds(p) is None for p in maybe),
        "north": sum(not oriented(p) and beds(p) in (2, None) for p in maybe),
    }
    assert "rfpa set PLAN --north" in found.notes[1]
    assert catalog.find("2 bath").left_out == {}


def test_options_equal_phrases(library):
    catalog, _ = library
    assert (
        catalog.find(bedrooms=2, area="60:75", project="Quay")
        == catalog.find("2 bed, 60-75 m², in Quay")
        != []
    )
    assert (
        catalog.find(bedrooms=(3, None), balconies=":1") == catalog.find("3+ bed, at most one balcony") != []
    )
    for row in catalog.categorize()[:3]:
        assert catalog.find(category=row["category"]).total == row["plans"]


def test_pages(library):
    catalog, _ = library
    everything = catalog.find("over 50 m²", order="area")
    page = catalog.find("over 50 m²", order="area", offset=10, limit=5)
    assert (page, page.total) == (everything[10:15], len(everything))
    assert [row["area"] for row in everything] == sorted(row["area"] for row in everything)


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"area": "big"}, UsageError),
        ({"bedrooms": "-1"}, UsageError),
        ({"beds": 2}, UsageError),
        ({"project": "Key"}, NotFoundError),
    ],
)
def test_bad_options(library, options, error):
    with pytest.raises(error):
        library[0].find(**options)
