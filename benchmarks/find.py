"""`rfpa find`, the whole command, beside a bare driver script that runs the same Cypher."""

import argparse
import sys
from functools import partial

from benchmarks import catalogs
from benchmarks.command import command, rfpa
from benchmarks.timing import by_turns, within
from rfpa_catalog import server

PHRASE = "two-bed plans with south balcony"
BARE = """
import json, os, neo4j
with neo4j.GraphDatabase.driver(os.environ["URI"], auth=("neo4j", os.environ["PASSWORD"])) as driver:
    print(json.dumps([row.data() for row in driver.execute_query(os.environ["CYPHER"]).records]))
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=10_000)
    n = parser.parse_args().plans
    folder = catalogs.filled(n)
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
