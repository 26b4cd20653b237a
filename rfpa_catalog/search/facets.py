"""Counts of a search's plans by bedrooms, area, project and so on, and by category."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from rfpa_catalog.metrics.descriptions import describe_location
from rfpa_catalog.plan import COMPASS
from rfpa_catalog.search.filters import Search
from rfpa_catalog.search.find import Found
from rfpa_catalog.search.options import check_key
from rfpa_catalog.store.categories import LEVELS
from rfpa_catalog.store.disclosure import SIGNATURES
from rfpa_catalog.store.guard import plain
from rfpa_catalog.store.labels import BALCONY_LABELS
from rfpa_catalog.store.store import Store

AREA_BAND = 20  # m² in each band of the `area` facet
FIELD_VALUES = 50  # the most values of an own field that are counted, the commonest first
_BY_VALUE = {
    "bedrooms": "p.bedrooms",
    "bathrooms": "p.bathrooms",
    "balconies": "p.balconies",
    "storeys": "p.storeys",
    "area": f"toInteger(p.area / {AREA_BAND}) * {AREA_BAND}",
    "project": "p.project",
}
_BY_LABEL = {
    **{("balcony_side", COMPASS[side]): label for side, label in BALCONY_LABELS.items()},
    ("state", "needs review"): "NeedsReview",
    ("state", "north unknown"): "NorthUnknown",
}


class Count(NamedTuple):
    """How many plans have one value."""

    value: bool | int | float | str
    plans: int


def facets(store: Store, search: Search, fields: Sequence[str] = ()) -> dict[str, list[Count]]:
    """For each facet, the values that the matching plans have, in order. An unknown value is not counted.

    The facets are `bedrooms`, `bathrooms`, `balconies`, `storeys`, `area` (the low end of a band),
    `project`, `balcony_side`, `state`, and `field:KEY` for each of `fields`.
    """
    values = ", ".join(f"{value} AS {name}" for name, value in _BY_VALUE.items())
    labels = ", ".join(f"count(CASE WHEN p:{label} THEN 1 END) AS {label}" for label in _BY_LABEL.values())
    cypher = (
        f"MATCH (p:RfpaPlan)\nWHERE {search.where()}\nWITH {values}, count(*) AS plans, {labels}\n"
        f"RETURN collect([plans, [{', '.join(_BY_VALUE)}], [{', '.join(_BY_LABEL.values())}]])"
    )
    counts: dict[str, Counter[Any]] = {name: Counter() for name in (*_BY_VALUE, *dict(_BY_LABEL.keys()))}
    for plans, group, labelled in store.connection.read(cypher, **search.parameters)[0][0]:
        for name, value in zip(_BY_VALUE, group, strict=True):
            if value is not None:
                counts[name][value] += plans
        for (name, value), count in zip(_BY_LABEL, labelled, strict=True):
            counts[name][value] += count
    usual = {name: [Count(*each) for each in sorted((+found).items())] for name, found in counts.items()}
    return usual | {f"field:{key}": _field_facet(store, search, key) for key in fields}


def _field_facet(store: Store, search: Search, key: str) -> list[Count]:
    """The commonest values of a field. A plan counts for each item of a list."""
    check_key(store, key)
    cypher = f"""
        MATCH (p:RfpaPlan)
        WHERE {search.where()}
        UNWIND p[$key] AS value
        WITH value, count(DISTINCT p) AS plans ORDER BY plans DESC, value LIMIT {FIELD_VALUES}
        RETURN value, plans ORDER BY value"""
    return [
        Count(plain(value), plans)
        for value, plans in store.connection.read(cypher, key=key, **search.parameters)
    ]


def branches(store: Store, search: Search, *, parent: str | None, limit: int, offset: int = 0) -> Found:
    """A page of the categories directly within `parent`, the fullest first; without one, the programs.

    `search` must already be narrowed to `parent`. Rows have `category`, `level`, `plans`, `description`,
    `signature`, and the `plan_id` of an example.
    """
    depth = len(parent.strip("/").split("/")) if parent else 0
    if depth >= len(LEVELS):
        return Found([], reading=search)
    path = ", ".join(f"p.{key}" for key in SIGNATURES[: depth + 1])
    cypher = f"""
        MATCH (p:RfpaPlan)
        WHERE {search.where()}
        WITH p.{SIGNATURES[depth]} AS signature, count(*) AS plans, count(p.north) AS oriented,
          min(p.plan_id) AS example
        ORDER BY plans DESC, signature
        WITH collect([signature, plans, oriented, example]) AS groups
        RETURN size(groups), COLLECT {{
          UNWIND groups[$offset..$offset + $limit] AS row
          MATCH (c:RfpaCategory {{signature: row[0]}}), (p:RfpaPlan {{plan_id: row[3]}})
          RETURN row + [c.category, [{path}], c.description, c.form] ORDER BY row[1] DESC, row[0]
        }}"""
    total, page = store.connection.read(cypher, offset=offset, limit=limit, **search.parameters)[0]
    rows = []
    for signature, plans, oriented, example, numbered, signatures, description, form in page:
        if LEVELS[depth] == "location" and not oriented:
            description = describe_location(form, compass=False)
        rows.append(
            {
                "category": numbered if store.projects is None else "/".join(signatures),
                "level": LEVELS[depth],
                "plans": plans,
                "description": description,
                "signature": signature,
                "plan_id": example,
            }
        )
    return Found(rows, total=total, reading=search)
