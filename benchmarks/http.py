"""`rfpa serve` on loopback: a search's first page against bare Cypher, and 50 readers during an ingest."""

import argparse
import io
import json
import statistics
import threading
import time
import zipfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from typing import Any
from urllib.parse import urlencode

from benchmarks import catalogs
from benchmarks.service import Service, serving
from benchmarks.timing import by_turns, duration, seconds, within
from rfpa_catalog import Catalog
from rfpa_catalog.search.filters import search_for

PAGE = 48
PHRASES = ("two-bed plans with south balcony", "three bedrooms over 90 m2", "all plans")


class Client:
    """One kept-alive connection, with as little work of its own as can be."""

    def __init__(self, service: Service) -> None:
        self._headers = {"Authorization": f"Bearer {service.token}"}
        self._connection = HTTPConnection("127.0.0.1", service.port, timeout=120)

    def get(self, route: str, **query: Any) -> Any:
        """The JSON or text of a route. Raises `HTTPException` for any status but 200."""
        self._connection.request("GET", f"/api/{route}?{urlencode(query)}", headers=self._headers)
        response = self._connection.getresponse()
        body = response.read()
        if response.status != 200:
            raise HTTPException(f"{route}: {response.status}")
        return json.loads(body) if "json" in response.headers["content-type"] else body

    def close(self) -> None:
        self._connection.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, default=100_000)
    parser.add_argument("--readers", type=int, default=50, help="0 leaves out the ingest, and writes nothing")
    parser.add_argument("--ingest", type=int, default=2_000, help="plans uploaded, and removed afterwards")
    arguments = parser.parse_args()
    folder = catalogs.filled(arguments.plans)
    with Catalog.open(folder) as catalog, serving(folder) as service:
        with closing(Client(service)) as client:
            for phrase in PHRASES:
                first_page(catalog, client, phrase, arguments.plans)
            browsing(client)
        if arguments.readers:
            readers_during_ingest(service, arguments.readers, arguments.ingest)


def first_page(catalog: Catalog, client: Client, phrase: str, plans: int) -> None:
    """The floor is what `rfpa find --cypher` prints, cut to a page, with a count for the total.

    It is tried as it stands and by walking the index of ids, and the faster way counts.
    """
    cypher, driver = catalog.cypher(phrase), catalog.store.connection.driver
    matching, _, columns = cypher.rpartition("\nRETURN ")
    page = f"{matching} LIMIT {PAGE}\nRETURN {columns}"
    count = f"MATCH (p:RfpaPlan) WHERE {search_for(catalog.store, phrase).where()} RETURN count(p)"
    with driver.session(database="neo4j") as session:
        walked = page.replace(
            "\nWHERE", "\nUSING INDEX p:RfpaPlan(plan_id)\nWHERE p.plan_id IS NOT NULL AND", 1
        )
        page = min(page, walked, key=lambda text: seconds(lambda: list(session.run(text))))

        def bare() -> tuple[list[str], int]:
            return [row["plan_id"] for row in session.run(page)], session.run(count).value()[0]

        def served() -> tuple[list[str], int]:
            found = client.get("plans", q=phrase, limit=PAGE)
            return [row["plan_id"] for row in found["plans"]], found["total"]

        assert served() == bare()
        ours, floor, rows_alone = by_turns(served, bare, lambda: list(session.run(page)), rounds=200)
    within(
        f"First page of “{phrase}” over HTTP, {plans:,} plans", ours, "its rows and total in Cypher", floor, 2
    )
    print(f"  Its rows alone, with no total, take {duration(rows_alone)} in Cypher.")


def browsing(client: Client) -> None:
    """What the pages ask for beside the search. These have no target."""
    offsets = iter(range(PAGE, 10**6, PAGE))
    jobs = {
        "48 thumbnails never drawn before": lambda: client.get("plans", thumbnails=1, offset=next(offsets)),
        "48 thumbnails drawn before": lambda: client.get("plans", thumbnails=1),
        "Facets never counted before": lambda: client.get("facets", area=f":{next(offsets) + 1000}"),
        "Facets counted before": lambda: client.get("facets"),
        "The programs of the tree, counted before": lambda: client.get("categories"),
    }
    for job, taken in zip(jobs, by_turns(*jobs.values(), rounds=7), strict=True):
        print(f"| {job} | {duration(taken)} |")


def readers_during_ingest(service: Service, readers: int, plans: int) -> None:
    """Each reader searches, opens a plan and fetches its drawing, without pause, until an upload is done."""
    done, errors, times = threading.Event(), Counter[str](), list[float]()

    def read(number: int) -> None:
        with closing(Client(service)) as client:
            while not done.is_set():
                start = time.perf_counter()
                try:
                    rows = client.get("plans", q=PHRASES[number % len(PHRASES)])["plans"]
                    client.get("plan", id=rows[number % len(rows)]["plan_id"])
                    client.get("drawing", id=rows[number % len(rows)]["plan_id"])
                except (HTTPException, OSError) as error:
                    errors[repr(error)] += 1
                    client.close()
                times.append((time.perf_counter() - start) / 3)

    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        for file in catalogs.pngs(plans, seed=7).iterdir():
            packed.write(file, file.name)
    with ThreadPoolExecutor(readers) as threads:
        reading = [threads.submit(read, number) for number in range(readers)]
        try:
            report = service.upload("arriving", "plans.zip", archive.getvalue(), pause=0.5)
        finally:
            done.set()
        for each in reading:
            each.result()
        service.api.post("removals", json={"project": "arriving"}).raise_for_status()
    assert report["added"] == plans, report
    target = "0 **missed**" if errors else "0"
    print(
        f"| {readers} readers during an ingest of {plans:,} plans | {3 * len(times):,} requests, median "
        f"{duration(statistics.median(times))} | | {errors.total()} errors | {target} |"
    )
    for error, count in errors.items():
        print(f"  {count} × {error}")


if __name__ == "__main__":
    main()
