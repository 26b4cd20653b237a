"""The named queries on plans with known answers, by name and by phrase."""

from dataclasses import replace

import pytest

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search.named_queries import named_queries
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


def test_a_query_takes_parameters_and_a_search_and_is_sorted_and_paged(library):
    own = library.acting_as("tester", projects=["dual_aspect", "mix"])
    assert names(own.query_rows("dual_aspect", {"angle": 150})) == {"through", "balcony door"}
    assert names(own.query_rows("dual_aspect", phrase="1 bed", project="dual_aspect")) == {"through"}
    rows = own.query_rows("least_hallway", order="-hall_share")
    assert names(rows[:1]) == {"doubted"}
    page = own.query_rows("least_hallway", order="-hall_share", offset=1, limit=1)
    assert (page, page.total) == (rows[1:2], 3)
    (row,) = own.query_rows("unit_mix", project="mix", bedrooms=1, order="-plans")
    assert (row["plans"], row["share"]) == (3, 1)
    assert own.query_rows("unit_mix", project="mix", bedrooms=1).left_out == {"bedrooms": 1}


@pytest.mark.parametrize("name", named_queries())
def test_a_querys_columns_and_defaults_are_those_of_its_file(library, name):
    query = named_queries()[name]
    defaults = {key: each.default for key, each in query.parameters.items()}
    assert library.query_rows(name, defaults) == library.query_rows(query.cypher)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("dual_aspect", {"parameters": {"angel": 90}}, "Did you mean 'angle'"),
        ("dual_aspect", {"parameters": {"angle": "1 OR true"}}, "a number"),
        ("dual_aspect", {"order": "cost"}, "Use plan_id, bedrooms, area"),
        ("MATCH (p:Plan) RETURN p", {"phrase": "2 bed"}, "Only a named query"),
    ],
)
def test_a_query_refuses_what_it_cannot_take(library, text, options, message):
    with pytest.raises(UsageError, match=message):
        library.query_rows(text, **options)


@pytest.mark.parametrize(
    ("phrase", "message"),
    [
        ("open kitchen and separate kitchen", "contradicts itself"),
        ("en-suite without ensuite", "contradicts itself"),
        ("single aspect, dual aspect", "contradicts itself"),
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
