"""Running a user's own Cypher, or a named query."""

import re
from collections.abc import Mapping
from typing import Any

from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.plan import Plan
from rfpa_catalog.search.conditions import query_test
from rfpa_catalog.search.filters import Search
from rfpa_catalog.search.find import Found, check_page, left_out, read_order
from rfpa_catalog.search.named_queries import NamedQuery, named_queries
from rfpa_catalog.store.guard import run_query
from rfpa_catalog.store.store import BATCH, Store, batches
from rfpa_catalog.text import suggestion

_ALL_PLANS = "\nMATCH (p:RfpaPlan)\n"


def query(
    store: Store,
    text: str,
    parameters: Mapping[str, Any] | None,
    search: Search,
    *,
    write: bool = False,
    timeout: float | None = None,
    order: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> Found:
    """The rows of a Cypher statement or of a query's name. Cypher may only read, unless `write` is set.

    A named query is asked of the plans that `search` finds, and can be sorted by any of its columns.
    """
    check_page(limit, offset)
    if re.fullmatch(r"[\w.-]+", text.strip()):
        named = named_queries().get(text.strip().removesuffix(".cypher").replace("-", "_"))
        if named is None:
            hint = suggestion(text, named_queries())
            raise NotFoundError(f"There is no query called {text!r}.{hint} `rfpa query --list` lists them.")
        return _named(store, named, parameters or {}, search, timeout, order, limit, offset)
    if store.projects is not None:
        raise RefusedError("Free Cypher sees every project, so it is closed to a user limited to some.")
    if search.conditions or search.said.order or order or offset:
        raise UsageError(
            "Only a named query takes a search, an order or an offset. Write them in your Cypher."
        )
    rows = run_query(store.connection, text, parameters, write=write, timeout=timeout, limit=limit)
    if write:
        store.write(lambda _: None)  # moves the revision on, so that nothing cached outlives the change
    return Found(rows)


def _named(
    store: Store,
    named: NamedQuery,
    values: Mapping[str, Any],
    search: Search,
    timeout: float | None,
    order: str | None,
    limit: int | None,
    offset: int,
) -> Found:
    named, columns = named.with_values(values), named.columns
    before, after = named.cypher.split(_ALL_PLANS)
    among = "" if search.where() == "true" else f"WHERE {search.where()}\nWITH p\n"
    sorting, search = "", search._replace(is_sorted=not order)
    if chosen := read_order(order) if order else search.said.order:
        if chosen.by not in columns:
            raise UsageError(f"{named.name} cannot be sorted by {chosen.by!r}. Use {', '.join(columns)}.")
        first = f"{chosen.by} IS NULL, {chosen.by} DESC" if chosen.descending else chosen.by
        sorting = f"WITH * ORDER BY {', '.join([first, *(each for each in columns if each != chosen.by)])}\n"
    cypher = (
        f"CALL () {{\n{before}{_ALL_PLANS}{among}{after}\n}}\n{sorting}"
        f"WITH collect([{', '.join(columns)}]) AS rows\n"
        f"RETURN size(rows) AS total, rows[$offset..{'$offset + $limit' * (limit is not None)}] AS rows"
    )
    given = {**search.parameters, "offset": offset, "limit": limit}
    (page,) = run_query(store.connection, cypher, given, timeout=timeout)
    rows = (dict(zip(columns, row, strict=True)) for row in page["rows"])
    found = Found(
        rows,
        total=page["total"],
        reading=search,
        left_out=left_out(store, search.narrowed(query_test(named))),
    )
    changed = ", ".join(f"{key} = {value:g}" for key, value in values.items())
    found.reading = (
        named.answers
        + f" With {changed}." * bool(changed)
        + f" Among: {search.reading}" * bool(search.conditions)
    )
    found.order = chosen and "-" * chosen.descending + chosen.by
    return found


def add_rfp_iou(store: Store, rows: list[dict[str, Any]], plan: Plan) -> None:
    """Add the `rfp_iou` with `plan` to each row that has a `plan_id`; None for an id that is not stored."""
    from rfpa_catalog.metrics.iou import Shapes  # loads numba

    keyed = [(row, key) for row in rows for key in [_id_column(row)] if key]
    if rows and not keyed:
        raise UsageError("No row has a plan_id to compare. Add `p.plan_id AS plan_id` to what is returned.")
    scores: dict[str, float] = {}
    for batch in batches({row[key] for row, key in keyed}, 4 * BATCH):
        ids = store.read("store/existing_ids", ids=batch)[0]["ids"]
        shapes = Shapes([plan, *store.plans(ids)])
        scores.update(zip(ids, shapes.rfp_iou(0, range(1, len(shapes))).tolist(), strict=True))
    for row, key in keyed:
        row["rfp_iou"] = scores.get(row[key])


def _id_column(row: Mapping[str, Any]) -> str | None:
    """The row's column of plan ids: `plan_id`, or an unaliased one such as `p.plan_id`."""
    keys = [key for key in row if key.rpartition(".")[2] == "plan_id" and isinstance(row[key], str)]
    return min(keys, key=len, default=None)
