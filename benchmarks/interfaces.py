"""Every feature through Python, HTTP and the command line, beside the Cypher that reads what it must."""

import argparse
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

import httpx

from benchmarks import catalogs, synthetic
from benchmarks.command import rfpa
from benchmarks.http import serving
from benchmarks.timing import duration, seconds
from rfpa_catalog import Catalog, draw, server
from rfpa_catalog.search.named import named_queries

PHRASE = "two-bed plans with south balcony"
BRIEF = "[rooms]\nbathroom = { min = 1 }\n[area]\nbedroom = { min = 7.5 }\n"
SOME = 100  # plans that are exported and corrected
SLOW = 1.5  # seconds past which a job is timed only once
AWKWARD_PLANS = 300


class Feature(NamedTuple):
    """One job four ways. HTTP is a route with its query, or with `json` for a body."""

    name: str
    floor: Callable[[], object]
    python: Callable[[], object]
    route: str
    request: dict[str, Any]
    arguments: list[object]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plans", type=int, nargs="*", default=[100, 10_000, 100_000])
    parser.add_argument("--styles", nargs="*", default=get_args(synthetic.Style)[1:])
    arguments = parser.parse_args()
    for n, style in [
        *((n, "flat") for n in arguments.plans),
        *((AWKWARD_PLANS, s) for s in arguments.styles),
    ]:
        print(f"\n{n:,} plans, {style}\n\n| Feature | Floor | Python | HTTP | Command | Its memory |")
        print("|---|---|---|---|---|---|")
        folder = catalogs.filled(n, style=style)
        _table(folder)
        if style != "flat":
            server.stop(folder)


def _table(folder: Path) -> None:
    with (
        Catalog.open(folder) as catalog,
        serving(folder) as (port, token),
        tempfile.TemporaryDirectory() as scratch,
    ):
        headers = {"Authorization": f"Bearer {token}"}
        with httpx.Client(
            base_url=f"http://127.0.0.1:{port}/api", headers=headers, timeout=600, trust_env=False
        ) as web:
            for feature in _features(catalog, Path(scratch)):
                method = "POST" if "json" in feature.request else "GET"
                request = feature.request if method == "POST" else {"params": feature.request}

                def served(route: str = feature.route, method: str = method, request: Any = request) -> None:
                    catalog.store.connection.run("MATCH (c:RfpaCatalog) SET c.revision = c.revision + 1")
                    web.request(method, route, **request).raise_for_status()

                times = [_warm(job) for job in (feature.floor, feature.python, served)]
                run = rfpa(*feature.arguments, catalog=folder, repeat=1 if times[1] > SLOW / 3 else 2)
                cells = [feature.name, *map(duration, (*times, run.seconds)), f"{run.megabytes:,.0f} MB"]
                print("| " + " | ".join(cells) + " |", flush=True)


def _warm(job: Callable[[], object]) -> float:
    first = seconds(job, 1)
    return first if first > 4 * SLOW else seconds(job, 1 if first > SLOW else 3)


def _features(catalog: Catalog, scratch: Path) -> list[Feature]:
    store = catalog.store
    project = catalog.select(project="scheme-0")
    some, (a, b) = project[:SOME], project[:2]
    brief, drawing, sheet = scratch / "brief.toml", scratch / "a.svg", scratch / "some.geojson"
    brief.write_text(BRIEF, encoding="utf-8")
    side = 1.5 * max(room.depth for room in catalog.plan(a).rooms) + 4

    def cypher(text: str) -> Callable[[], object]:
        return partial(store.connection.read, text)

    def plans(ids: list[str]) -> Callable[[], object]:
        return partial(store.read, "store/plans", ids=ids)

    page = cypher(f"{catalog.cypher(PHRASE)} LIMIT 20")
    named = named_queries()["unit_mix"].cypher
    keys = cypher("MATCH (p:RfpaPlan) RETURN collect([p.plan_id, p.rfpa_type_key])")
    touch = partial(
        store.connection.run, "MATCH (p:RfpaPlan) WHERE p.plan_id IN $ids SET p.north = 0.0", ids=some
    )
    in_project = {"brief": BRIEF, "project": "scheme-0"}
    return [
        Feature(
            "`find`",
            page,
            lambda: catalog.find(PHRASE, limit=20),
            "plans",
            {"q": PHRASE, "limit": 20},
            ["find", PHRASE],
        ),
        Feature(
            "`query unit_mix`",
            cypher(named),
            lambda: catalog.query_rows("unit_mix"),
            "queries/unit_mix",
            {},
            ["query", "unit_mix"],
        ),
        Feature(
            "`categorize`",
            partial(store.read, "store/category_tree"),
            catalog.categorize,
            "categories",
            {},
            ["categorize"],
        ),
        Feature(
            "`show`, drawn",
            plans([a]),
            lambda: draw(catalog.plan(a)),
            "drawing",
            {"id": a},
            ["show", a, "-o", drawing],
        ),
        Feature(
            "`compare`",
            plans([a, b]),
            lambda: catalog.compare(a, b),
            "compare",
            {"a": a, "b": b},
            ["compare", a, b],
        ),
        Feature(
            "`similar`", plans(some[:11]), lambda: catalog.similar(a), "similar", {"id": a}, ["similar", a]
        ),
        Feature("`types`", keys, lambda: catalog.types(limit=20), "types", {"limit": 20}, ["types"]),
        Feature(
            "`fit`",
            plans(some[:20]),
            lambda: catalog.fit((side, side)),
            "fit",
            {"width": side, "depth": side},
            ["fit", f"{side}x{side}"],
        ),
        Feature(
            f"`check`, {len(project):,} plans",
            plans(project),
            lambda: catalog.check(brief, project="scheme-0"),
            "check",
            {"json": in_project},
            ["check", "--brief", brief, "--project", "scheme-0"],
        ),
        Feature(
            f"`evaluate`, {len(project):,} plans",
            plans(project),
            lambda: catalog.evaluate("scheme-0", brief=brief),
            "evaluate",
            {"json": {"brief": BRIEF, "projects": ["scheme-0"]}},
            ["evaluate", "--brief", brief, "--project", "scheme-0"],
        ),
        Feature(
            f"`export`, {SOME} plans",
            plans(some),
            lambda: catalog.export(some, sheet),
            "export",
            {"format": "geojson", "id": some},
            ["export", *some, "-o", sheet],
        ),
        Feature(
            f"`set`, {SOME} plans",
            touch,
            lambda: catalog.set(some, north=0),
            "corrections",
            {"json": {"plans": some, "north": 0}},
            ["set", *some, "--north", 0],
        ),
    ]


if __name__ == "__main__":
    main()
