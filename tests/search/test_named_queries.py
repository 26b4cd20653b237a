"""The named queries on plans with known answers, by name and by phrase."""

from dataclasses import replace

import pytest

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search.named_queries import named_queries
from rfpa_catalog.search.phrase import read_phrase
from tests.conftest import emptied
from tests.support.command import Command
from tests.support.query_plans import CASES, row

MIX = {
    "studio": row("living", "bathroom"),
    "small": row("hall", "living", "bedroom"),
    "large": row("hall", "living", "bedroom", "kitchen", "bathroom"),
    "doubted": replace(row("hall", "hall", "living"), doubts=("a room may be missing",)),
    "unscaled": row("hall", "living", "bedroom", scaled=False),
}


@pytest.fixture(scope="module")
def library(database):
    """A project for each query, in a database where others have rooms and doors of their own."""
    with emptied(database) as catalog:
        for name, groups in {**CASES, "mix": [MIX]}.items():
            catalog.add(
                [replace(plan, plan_id=key) for group in groups for key, plan in group.items()], project=name
            )
        catalog.store.connection.run(
            """MATCH (p:RfpaPlan) CREATE (p)-[:HAS_ROOM]->(theirs:Room:Living:Bedroom:Kitchen:Hall {entrance: true, area: 9, storey: 0})
            WITH p, theirs MATCH (p)-[:HAS_ROOM]->(a:RfpaRoom)
            CREATE (a)-[:DOOR {kind: 'open', width: 3}]->(theirs)
            WITH p, a MATCH (p)-[:HAS_ROOM]->(b:RfpaRoom) WHERE a.rfpa_index < b.rfpa_index
            CREATE (a)-[:DOOR {kind: 'open', width: 3}]->(b), (a)-[:WALL]->(b)"""
        )
        yield catalog


def names(rows):
    return {each["plan_id"].partition("/")[2] for each in rows}


@pytest.mark.parametrize("name", CASES)
def test_a_query_tells_matches_from_near_misses_and_counts_the_rest(library, name):
    matches, misses, unknown = CASES[name]
    own, phrase = library.acting_as("tester", projects=[name]), named_queries()[name].words[0]
    for found, expected in (
        (own.query_rows(name), matches),
        (own.find(phrase), matches),
        (own.find(f"without {phrase}"), misses),
    ):
        assert names(found) == set(expected)
        assert found.left_out == dict.fromkeys(unknown, 1)


def test_least_hallway_ranks_the_plans_that_show_their_halls(library):
    found = library.acting_as("tester", projects=["mix"]).query_rows("least-hallway")
    assert [(each["plan_id"], each["hall_share"]) for each in found] == [
        ("mix/large", 0.2),
        ("mix/small", 0.3333),
        ("mix/doubted", 0.6667),
    ]
    assert found.left_out == {"area": 1, "hall": 1}


def test_the_unit_mix_keeps_doubted_counts_apart(library):
    found = [each for each in library.query_rows("unit_mix") if each["project"] == "mix"]
    assert [(each["bedrooms"], each["plans"], each["share"], each["median_area"]) for each in found] == [
        (0, 1, 0.2, 24),
        (1, 3, 0.6, 48),
        (None, 1, 0.2, 36),
    ]
    assert {each["project_median_area"] for each in found} == {36}


@pytest.mark.parametrize("name", named_queries())
def test_a_query_runs_as_pasted_and_scans_no_more_than_plans(library, name):
    cypher = f"PROFILE {named_queries()[name].cypher}"
    profile = library.store.connection.write(lambda transaction: transaction.run(cypher).consume().profile)
    steps = [profile]
    for step in steps:
        steps += step.get("children", [])
    scans = [
        (step["operatorType"], step["args"]["Details"]) for step in steps if "Scan" in step["operatorType"]
    ]
    if "building" in named_queries()[name].needs:  # it may start from the links that only buildings have
        scans = [(kind, details) for kind, details in scans if "RelationshipType" not in kind]
    else:
        assert scans
    assert all(
        details.startswith(("p:", "RANGE INDEX p:")) and "AllNodes" not in kind for kind, details in scans
    ), scans


@pytest.mark.parametrize(
    ("phrase", "reading"),
    [
        ("2 bed with en-suite", "2 bedrooms; en-suite"),
        (
            "two-bed flats with an ensuite bathroom and a south balcony",
            "2 bedrooms; en-suite; a balcony in the south",
        ),
        (
            "dual-aspect 3 bed over 80 m² with a second WC",
            "dual aspect; 3 bedrooms; at least 80 m²; second WC",
        ),
        ("open plan studio", "open kitchen; a studio"),
        ("1 bed without en suite or open-plan kitchen", "1 bedroom; not en-suite; not open kitchen"),
        ("en-suite or 2nd toilet", "en-suite or second WC"),
        ("no windowless rooms, not single aspect", "not habitable room with no window; not single aspect"),
        ("habitable rooms with no windows", "habitable room with no window"),
        ("2 bed, only north facing", "2 bedrooms; only north-facing"),
        ("2 bed north-facing only", "2 bedrooms; only north-facing"),
        ("a WC opening onto the kitchen or the living room", "WC opening onto a kitchen or living room"),
        ("maisonettes with a bedroom at entrance level", "maisonette with a bedroom at entrance level"),
        (
            "separate kitchen with kitchen and bathroom sharing a wall",
            "closed kitchen; kitchen and bathroom sharing a wall",
        ),
    ],
)
def test_phrases_mix_with_the_rest_of_the_grammar(phrase, reading):
    assert "; ".join(each.words for each in read_phrase(phrase)) == reading


def test_every_phrase_reaches_its_own_query():
    for query in named_queries().values():
        for words in query.words:
            assert [each.words for each in read_phrase(f"2 bed with {words}")] == [
                "2 bedrooms",
                query.words[0],
            ]


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("open kitchen and separate kitchen", "contradicts itself"),
        ("en-suite without ensuite", "contradicts itself"),
        ("single aspect, dual aspect", "contradicts itself"),
        ("2 en-suites", "cannot be counted"),
        ("dual aspect living room", "whole plan"),
        ("2 bed with ensuit", "Did you mean 'ensuite'"),
    ],
)
def test_a_phrase_that_cannot_be_met_says_why(library, phrase, message):
    with pytest.raises(UsageError, match=message):
        library.find(phrase)


def test_the_command_lists_and_runs_them(library, database):
    rfpa = Command(database)
    assert {each["name"] for each in rfpa.json("query", "--list")} >= {*CASES, "least_hallway", "unit_mix"}
    done = rfpa("query", "en_suite", "--format", "csv")
    assert "en_suite/dressing room" in done.stdout
    assert "source draws no doors" in done.stderr
