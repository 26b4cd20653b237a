"""The plans that a search finds, and those that it had to leave out."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from rfpa_catalog.errors import UsageError
from rfpa_catalog.garbage_collection import collector_paused
from rfpa_catalog.search import phrases
from rfpa_catalog.search.filters import Search
from rfpa_catalog.search.options import check_key
from rfpa_catalog.search.prerequisites import PREREQUISITES, SEEKS
from rfpa_catalog.search.tree import Order, Reading
from rfpa_catalog.store.disclosure import SIGNATURES
from rfpa_catalog.store.properties import PLAN
from rfpa_catalog.store.store import Store
from rfpa_catalog.text import counted

COLUMNS = (
    *("plan_id", "project", "name", "bedrooms", "bathrooms", "balconies", "area", "storeys"),
    *("north", "category", "review"),
)


class Alternative(NamedTuple):
    """Another natural reading of a search.

    Attributes:
        phrase: What to ask in place of the phrase and of `conditions`.
        differing: Where it swaps a room's quadrant and its outlook, how many matches it would not find.
    """

    phrase: str
    differing: int | None = None


class Found(list[dict[str, Any]]):
    """A search's result: a list of rows, each with a `plan_id`.

    Attributes:
        total: How many there are in all, where the rows are one page.
        reading: How the search was understood, with its conventions and other readings in a closing note.
        left_out: How many plans could not be checked, by the fact that they lack, such as `north`.
        conditions: The words of each condition of its phrases. Each can be asked by itself.
        conventions: What it took words to mean, such as "the ground floor is 0".
        alternatives: Its other natural readings.
        order: What the rows are sorted by, as `find` takes it.
    """

    def __init__(
        self,
        rows: Iterable[dict[str, Any]],
        *,
        total: int | None = None,
        reading: str | Search = "",
        left_out: dict[str, int] | None = None,
    ) -> None:
        super().__init__(rows)
        said = reading.said if isinstance(reading, Search) else Reading()
        self.total = len(self) if total is None else total
        self.reading = reading.reading if isinstance(reading, Search) else reading
        self.left_out = left_out or {}
        self.conditions = list(map(phrases.words_of, said.conditions))
        self.conventions = list(said.notes)
        self.alternatives = list(map(Alternative, said.alternatives))
        self.order: str | None = None

    @property
    def ids(self) -> list[str]:
        """The `plan_id` of each row."""
        return [row["plan_id"] for row in self]

    @property
    def notes(self) -> list[str]:
        """A sentence for each kind of plan that was left out; then one where quadrant and outlook differ."""
        return [
            *(
                f"Left out {counted(n, 'plan')} whose {PREREQUISITES[need].reason}."
                for need, n in self.left_out.items()
            ),
            *(
                f"Where a room lies and which way it faces differ for {counted(differing, 'plan')} of these. "
                f"For the other, ask “{phrase}”."
                for phrase, differing in self.alternatives
                if differing
            ),
        ]


def check_page(limit: int | None, offset: int) -> None:
    """Refuse a page that cannot exist."""
    if offset < 0 or (limit or 0) < 0:
        raise UsageError("A limit or an offset cannot be negative.")


def read_order(order: str) -> Order:
    """`area`, or `-area` for the largest first."""
    return Order(order.removeprefix("-"), order.startswith("-"))


@collector_paused()
def find(
    store: Store,
    search: Search,
    *,
    order: str | None = None,
    limit: int | None = None,
    offset: int = 0,
    also: Sequence[str] = (),
) -> Found:
    """A row of `COLUMNS` and the properties in `also` for each plan that matches, or for one page.

    The pass that counts the matches also sorts the page, unless they are so many that reading the id index in
    order fills it sooner.
    """
    check_page(limit, offset)
    order, sorting, search = _sorting(store, search, order)
    values = ", ".join(_column(search, column) for column in COLUMNS)
    in_order = f"WITH p ORDER BY {sorting}"
    page = f"{in_order} SKIP $offset{' LIMIT $limit' * (limit is not None)}"
    page += f" RETURN [{values}] + [key IN $also | p[key]]"
    given = {"offset": offset, "limit": limit, "also": list(also), **search.parameters}
    by_index = bool(limit) and sorting.removesuffix(" DESC") == "p.plan_id"
    # Plans that lack a fact are counted apart if an index finds them, or if the search visits rooms anyway.
    apart = search.lacks.keys() <= SEEKS.keys() or "HAS_ROOM" in search.where()
    if by_index and search.where() == "true":  # with no WHERE, Neo4j reads a stored count
        groups: list[Any] = [("", store.read("types/plan_count")[0][0], 0, None)]
    else:
        plans, gaps = (search.matches(), "'' AS gaps") if apart else (search.candidates(), "gaps")
        other = search.other_way
        unlike = f"count(CASE WHEN {other.test.sure} THEN null ELSE 1 END)" if other else "0"
        few = " AND size(found) ^ 2 <= ($offset + $limit) * everything" * by_index
        cypher = f"""{plans}
            WITH {"gaps, " * (not apart)}collect(p) AS found, {unlike} AS differing
            CALL () {{ MATCH (p:RfpaPlan) RETURN count(p) AS everything }}
            WITH {gaps}, found, differing, everything
            RETURN gaps, size(found), differing,
              CASE WHEN gaps = ''{few} THEN COLLECT {{ UNWIND found AS p {page} }} END"""
        groups = store.connection.read(cypher, **given)
    _, total, differing, rows = next((group for group in groups if not group[0]), ("", 0, 0, []))
    if rows is None:  # SKIP keeps Neo4j from finding all matches first
        walk = "MATCH (p:RfpaPlan) USING INDEX p:RfpaPlan(plan_id) WHERE p.plan_id IS NOT NULL"
        rest = page.replace(in_order, "WITH p")
        cypher = f"RETURN COLLECT {{ {walk} {in_order} SKIP 0 WHERE {search.where()}\n{rest} }}"
        rows = store.connection.read(cypher, **given)[0][0]
    missed = left_out(store, search) if apart else _by_prerequisite(groups)
    if also:
        from rfpa_catalog.store.guard import plain  # imports the driver

        rows = [[*row[: len(COLUMNS)], *map(plain, row[len(COLUMNS) :])] for row in rows]
    named = (dict(zip((*COLUMNS, *also), row, strict=True)) for row in rows)
    found = Found(named, total=total, reading=search, left_out=missed)
    found.order = order
    if differing and search.other_way:
        found.alternatives.append(Alternative(search.other_way.words, differing))
    return found


def find_ids(store: Store, search: Search) -> list[str]:
    """Only the ids of the plans that match, in the phrase's order or else by id."""
    _, sorting, search = _sorting(store, search, None)
    cypher = f"{search.matches()}\nWITH p ORDER BY {sorting}\nRETURN collect(p.plan_id)"
    return list(store.connection.read(cypher, **search.parameters)[0][0])


def left_out(store: Store, search: Search) -> dict[str, int]:
    """How many plans the search cannot check, by the prerequisite that they lack."""
    if not search.lacks:
        return {}
    cypher = f"{search.undecided()}\nRETURN gaps, count(*)"
    return _by_prerequisite(store.connection.read(cypher, **search.parameters))


def cypher_of(store: Store, search: Search, *, order: str | None = None) -> str:
    """The query behind a search, as a user would write it."""
    _, sorting, search = _sorting(store, search, order)
    values = ", ".join(f"{_column(search, column)} AS {column}" for column in COLUMNS)
    return search.with_values(
        f"MATCH (p:RfpaPlan)\nWHERE {search.where()}\nWITH p ORDER BY {sorting}\nRETURN {values}"
    )


def rows_of(store: Store, ids: Sequence[str]) -> list[dict[str, Any]]:
    """A row for each id, in their order. A plan that has been removed meanwhile has none."""
    chosen = Search([], store.projects).narrowed("p.plan_id IN $ids", ids=list(ids))
    found = {row["plan_id"]: row for row in find(store, chosen)} if ids else {}
    return [found[plan_id] for plan_id in ids if plan_id in found]


def _sorting(store: Store, search: Search, order: str | None) -> tuple[str, str, Search]:
    """The order that applies, its ORDER BY, and the search with the parameter that this may need."""
    by, descending = read_order(order) if order else search.said.order or Order("id")
    order, way = "-" * descending + by, " DESC" * descending
    search = search._replace(is_sorted=search.said.order == (by, descending))
    if by in ("id", "plan_id"):
        return order, f"p.plan_id{way}", search
    if by not in COLUMNS:
        try:
            check_key(store, by)
        except UsageError as error:
            raise UsageError(f"Plans cannot be sorted by {by!r}. {error}") from None
    keys = [_column(search, by) if by in PLAN else "p[$sorted_by]", *["p.area"] * (by == "bedrooms")]
    # Neo4j takes a missing value for the largest, and it is to come last either way.
    sorting = ", ".join(f"{key} IS NULL, {key} DESC" if descending else key for key in keys)
    return order, f"{sorting}, p.plan_id", search._replace(values={**search.values, "sorted_by": by})


def _column(search: Search, key: str) -> str:
    """A property in Cypher. Category numbers tell of other projects, so a limited viewer gets signatures."""
    if key == "category" and search.projects is not None:
        return " + '/' + ".join(f"p.{signature}" for signature in SIGNATURES)
    return f"p.{key}"


def _by_prerequisite(groups: Iterable[Sequence[Any]]) -> dict[str, int]:
    """The plans that lack each prerequisite, from rows of `gaps` and a count."""
    counts: Counter[str] = Counter()
    for gaps, plans, *_ in groups:
        counts.update(dict.fromkeys(gaps.split(), plans))
    return {need: counts[need] for need in PREREQUISITES if counts[need]}
