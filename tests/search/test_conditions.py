"""Random trees of conditions in Cypher, against a slow, obvious oracle in Python."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from rfpa_catalog.errors import UsageError
from rfpa_catalog.search.conditions import PlanTests
from rfpa_catalog.search.contradictions import check_possible
from rfpa_catalog.search.filters import Clause, Search
from rfpa_catalog.search.find import find
from tests.conftest import emptied
from tests.support.asking import Oracle, every, random_condition, random_flat


@pytest.fixture(scope="module")
def library(database):
    """Flats that each lack some facts. One project also has some that were stored before they were measured."""
    random = Random(16)
    with emptied(database) as catalog:
        for project in ("new", "old"):
            catalog.add([replace(random_flat(random), plan_id=f"{n:02}") for n in range(60)], project=project)
        for plan_id in catalog.find().ids:
            facts = {"cost": random.choice((None, 100, 200, 240.5))}
            if random.random() < 0.7:
                facts |= {"neighbours_known": True, "entrance_floor": random.choice((None, -1, 0, 1, 2))}
                facts |= {"is_house": random.choice((None, True, False))}
            if plan_id.startswith("old") and random.random() < 0.3:
                facts |= {"category_rules": 4}
            catalog.store.connection.run(
                "MATCH (p:Plan {plan_id: $id}) SET p += $facts", id=plan_id, facts=facts
            )
        yield catalog


@pytest.mark.parametrize("seed", range(24))
def test_a_plan_matches_misses_or_is_left_out_as_the_oracle_says(library, seed):
    random = Random(seed)
    viewer = library.acting_as("ann", projects=[random.choice(("new", "old"))])
    conditions = [random_condition(random) for _ in range(random.choice((1, 1, 2)))]
    answers = {
        row["properties"]["plan_id"]: every(map(Oracle(*row).answer, conditions))
        for row in viewer.store.rows(viewer.store.plan_ids())
    }
    tests = PlanTests(viewer.store)
    search = Search(
        [Clause("", tests.test(each)) for each in conditions], viewer.store.projects, tests.parameters
    )
    cypher = f"{search.candidates()} RETURN p.plan_id, gaps"
    gaps = dict(viewer.store.connection.read(cypher, **search.parameters))
    assert {key: key in gaps and (None if gaps[key] else True) for key in answers} == answers, conditions

    if seed % 2 == 0:
        found = find(viewer.store, search, limit=3)
        assert (found.ids, found.total) == (
            sorted(filter(answers.get, answers))[:3],
            [*answers.values()].count(True),
        )
        assert found.left_out == Counter(need for each in gaps.values() for need in set(each.split()))
        assert sum(found.left_out.values()) >= [*answers.values()].count(None)


def test_what_is_refused_as_a_contradiction_no_plan_matches(library):
    random, refused = Random(5), 0
    oracles = [Oracle(*row) for row in library.store.rows(library.store.plan_ids())]
    for _ in range(5000):
        conditions = [random_condition(random, 1) for _ in range(3)]
        try:
            check_possible(conditions, str)
        except UsageError:
            refused += 1
            assert not any(every(map(oracle.answer, conditions)) for oracle in oracles), conditions
    assert refused > 20
