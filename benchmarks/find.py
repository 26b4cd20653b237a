"""The first page of `find`, beside the best hand-written Cypher; and the whole command, beside a bare script.

The hand-written queries give the page and the total. Ours also reads the phrase, and counts those left out.
"""

import argparse
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path

from benchmarks import catalogs, synthetic
from benchmarks.command import command, rfpa
from benchmarks.timing import by_turns, seconds, within
from rfpa_catalog import Catalog, Plan, server
from rfpa_catalog.search.find import COLUMNS
from rfpa_catalog.search.named_queries import named_queries

PAGE = 48
PROJECT_SIZE = 2_500
PHRASE = "two-bed plans with south balcony"
BARE = """
import json, os, neo4j
with neo4j.GraphDatabase.driver(os.environ["URI"], auth=("neo4j", os.environ["PASSWORD"])) as driver:
    print(json.dumps([row.data() for row in driver.execute_query(os.environ["CYPHER"]).records]))
"""
# What the generator does not draw is written straight into the graph: windows, floors and own fields.
MORE_FACTS = """
MATCH (p:RfpaPlan {project: $project}) WITH p, toInteger(p.name) AS n
SET p.windows_known = n % 10 > 0, p.rfpa_aspects = [null, [0.0], [0.0, 180.0], [90.0, 180.0], [270.0]][n % 5],
  p.neighbours_known = true, p.entrance_floor = CASE WHEN n % 50 > 0 THEN n % 7 END,
  p.status = ['built', 'planned', null][n % 3], p.cost = CASE WHEN n % 4 > 0 THEN 100 + n % 300 END
"""


def plans_where(test: str, labels: str = "") -> tuple[str, str]:
    """A hand-written way to the matches, and its test of one plan."""
    return f"MATCH (p:RfpaPlan{labels}) WHERE {test}", f"p:RfpaPlan{labels} AND {test}"


def by_room(rooms: str, test: str, labels: str = "", also: str = "true") -> list[tuple[str, str]]:
    """Both ways to the plans that have a room: from the plans, and from the rooms."""
    from_plans = plans_where(f"{also} AND EXISTS {{ MATCH (p)-[:HAS_ROOM]->{rooms} WHERE {test} }}", labels)
    joined = f"MATCH (p:RfpaPlan{labels})-[:HAS_ROOM]->{rooms} WHERE {also} AND {test} WITH DISTINCT p"
    return [from_plans, (joined, from_plans[1])]


_ROOM = "(p)-[:HAS_ROOM]->(r:Bedroom)"
_TRUSTED = "NOT p:NeedsReview"
_OPEN_TO = "[(r)-[d:DOOR {kind: 'open'}]-(o:Dining) WHERE d.width >= 1.199 | o.area]"
BY_HAND = {
    PHRASE: [plans_where("true", ":TwoBed:SouthBalcony")],
    "2 bed, 60-75 m²": [plans_where("60 <= p.area <= 75", ":TwoBed")],
    "at least 3 bed": [plans_where("p.bedrooms >= 3")],
    "smallest 2 bed": [plans_where("true", ":TwoBed")],
    "2 bed 2 bath": [plans_where("p.bathrooms - p.wcs = 2", ":TwoBed")],
    "2B4P": [plans_where("p.bedspaces = 4", ":TwoBed")],
    "south-facing balcony": [plans_where("true", ":SouthFacingBalcony")],
    "2 bed without balcony, dual aspect": [
        plans_where(f"p.balconies = 0 AND {named_queries()['dual_aspect'].condition}", ":TwoBed")
    ],
    "2 bed on 3rd floor": [plans_where("p.entrance_floor = 3", ":TwoBed")],
    "2 bed with kitchen": by_room("(r)", "(r:Kitchen OR r.has_kitchen)", ":TwoBed"),
    "with utility room": by_room("(r:RfpaRoom)", "r.subtype = 'utility'"),
    "living room over 40 m²": by_room("(r:Living)", "r.area > 40"),
    "3 bed with balcony at least 1.5 m deep": by_room("(r:Balcony)", "r.width >= 1.5", ":ThreeBed"),
    "balcony not facing north": by_room(
        "(r:Balcony)", "coalesce(r.facing[0], '') <> 'N'", also="NOT p:NorthUnknown"
    ),
    "bedroom with balcony": by_room("(:Bedroom)-[:DOOR]-(:Balcony)", "true", also=_TRUSTED),
    "living/dining over 40 m²": by_room("(r:Living)", f"reduce(m = r.area, a IN {_OPEN_TO} | m + a) > 40"),
    "master bedroom facing east": by_room(
        "(r:Bedroom)",
        "r.facing[0] = 'E' AND NOT EXISTS { (p)-[:HAS_ROOM]->(o:Bedroom) WHERE o.area > r.area "
        "OR (o.area IS NULL AND coalesce(o.facing[0], '') <> 'E') }",
        also=_TRUSTED,
    ),
    "all bedrooms over 12 m²": [
        plans_where(f"p.bedrooms > 0 AND p.area > 0 AND NOT EXISTS {{ {_ROOM} WHERE r.area <= 12 }}")
    ],
    "two double bedrooms": [plans_where("p.bedspaces = 4", ":TwoBed")],
    "2 bed with en-suite": [plans_where(named_queries()["en_suite"].condition, ":TwoBed")],
    "built 2 beds": [plans_where("p.status = 'built'", ":TwoBed")],
    "2 bed in scheme-0": [plans_where("p.project = 'scheme-0'", ":TwoBed")],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("phrases", nargs="*", help="only those that hold one of these texts")
    options = parser.parse_args()
    folder = library(options.plans)
    with Catalog.open(folder) as catalog:
        for phrase, ways in BY_HAND.items():
            if not options.phrases or any(text in phrase for text in options.phrases):
                first_page(catalog, phrase, ways, options.rounds)
    if not options.phrases:
        whole_command(folder, options.plans)


def library(n: int) -> Path:
    """The folder of a catalog of `n` plans, of which a few in a hundred lack a north, a scale or a review."""
    folder = catalogs.database(f"find-{n}-{catalogs.SEED}")
    with Catalog.open(folder) as catalog:
        stored = catalog.projects()
        missing = [name for each in range(-(-n // PROJECT_SIZE)) if (name := f"scheme-{each}") not in stored]
        made = synthetic.plans(min(n, PROJECT_SIZE), catalogs.SEED) if missing else []
        plans = [varied(*each) for each in enumerate(made)]
        for project in missing:
            catalog.add(plans, project=project)
            catalog.store.connection.run(MORE_FACTS, project=project)
    return folder


def varied(number: int, plan: Plan) -> Plan:
    names = {"storage": "Utility"} | ({"bathroom": "WC"} if number % 9 == 0 else {})
    return replace(
        plan,
        plan_id=f"{number:05}",
        rooms=tuple(room._replace(name=names.get(room.type, room.name)) for room in plan.rooms),
        north_source="unknown" if number % 23 == 0 else plan.north_source,
        doubts=("unsure",) * (number % 29 == 0),
        scaled=number % 31 != 0,
    )


def first_page(catalog: Catalog, phrase: str, ways: list[tuple[str, str]], rounds: int) -> None:
    """Time a phrase against the fastest of its hand-written queries, having checked that they agree."""
    ours = partial(catalog.find, phrase, limit=PAGE)
    found = ours()
    order = "p.plan_id" if found.order == "id" else "p.area, p.plan_id"
    page = f"WITH p ORDER BY {order} LIMIT {PAGE} RETURN [{', '.join(f'p.{each}' for each in COLUMNS)}]"
    walk = "MATCH (p:RfpaPlan) USING INDEX p:RfpaPlan(plan_id) WHERE p.plan_id IS NOT NULL"
    walk += " WITH p ORDER BY p.plan_id SKIP 0"
    queries = []
    for match, test in ways:
        queries.append(
            f"{match} WITH collect(p) AS found RETURN size(found), COLLECT {{ UNWIND found AS p {page} }}"
        )
        if found.order == "id":
            queries.append(
                f"{match} WITH count(p) AS total RETURN total, COLLECT {{ {walk} WHERE {test} {page} }}"
            )
    jobs = [partial(catalog.store.connection.read, cypher) for cypher in queries]
    for job in jobs:
        total, rows = job()[0]
        assert (total, [row[0] for row in rows]) == (found.total, found.ids), (phrase, job.args)
    best = min(jobs, key=lambda job: seconds(job, rounds))
    taken, floor = by_turns(ours, best, rounds=rounds)
    within(f"“{phrase}”, {found.total:,} found", taken, "by hand", floor, 2)


def whole_command(folder: Path, n: int) -> None:
    cypher = rfpa("find", PHRASE, "--cypher", catalog=folder).stdout
    status = server.status(folder)
    access = {"URI": status.uri, "PASSWORD": status.password}
    for output, limit in (("json", ""), ("table", " LIMIT 20")):
        ours, floor = by_turns(
            partial(rfpa, "find", PHRASE, "--format", output, catalog=folder),
            partial(command, sys.executable, "-c", BARE, CYPHER=cypher + limit, **access),
            rounds=7,
        )
        within(f"`rfpa find` as {output}, {n:,} plans", ours, "a bare driver script", floor, 1.5)


if __name__ == "__main__":
    main()
