"""How every list is sorted, paged and exported. Sorting and export cover the whole list, never one page."""

import copy
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal, Protocol, Self

from pydantic import BaseModel, Field

from rfpa_catalog import Found
from rfpa_catalog.errors import UsageError
from rfpa_catalog.export.schedules import write_table
from rfpa_catalog.text import suggestion
from rfpa_web import limits
from rfpa_web.context import RequestContext
from rfpa_web.downloads import Format, download, download_plans
from rfpa_web.request_models import PageQuery, Text

_EVERY_ROW = 10**9
_NO_COLUMN = {"version", "thumbnail", "example", "detail"}  # what a row holds only for a program


class Fetch(Protocol):
    """Gives some rows of a list, in the list's own order, with its `total`."""

    def __call__(self, *, limit: int, offset: int) -> Found: ...


class ListQuery(PageQuery):
    """One page of a list in some order, or all of it as a file."""

    order: Text | None = Field(None, description="A column. With `-` before it, the greatest comes first.")
    table: Literal["csv", "xlsx"] | None = Field(None, description="Download all the rows, not one page.")

    def unpaged(self) -> Self:
        """What all the pages and orders of the list have in common, as a key for a cache."""
        return self.model_copy(update={"limit": 0, "offset": 0, "order": None, "table": None})


class PlanListQuery(ListQuery):
    """The same for a list of plans."""

    format: Format | None = Field(None, description="Download all its plans, as `/export` writes them.")
    thumbnails: bool = Field(False, description="Put each plan's small SVG drawing in its row.")


def listed(
    params: ListQuery,
    name: str,
    columns: Sequence[str],
    fetch: Fetch,
    answer: Callable[[Found], Any],
    *,
    ordered: bool = False,
) -> Any:
    """What `answer` makes of the page that is asked for, or else the whole list as a download.

    Args:
        name: The stem of the file.
        columns: The keys of a row that can be sorted by, and that the file holds. Empty means all.
        ordered: `fetch` applies `params.order` itself.
    """
    if params.table is None:
        return answer(_rows(params, columns, fetch, params.limit, params.offset, ordered=ordered))
    rows = _rows(params, columns, fetch, limits.EXPORTED_ROWS + 1, 0, ordered=ordered)
    if len(rows) > limits.EXPORTED_ROWS:
        raise UsageError(f"A download holds at most {limits.EXPORTED_ROWS:,} rows. Narrow the list.")
    headings = columns or list(rows[0] if rows else ())
    cells = ([row.get(key) for key in headings] for row in rows)
    return download(f"{name}.{params.table}", lambda path: write_table(headings, cells, path))


def listed_plans(
    context: RequestContext,
    params: PlanListQuery,
    name: str,
    columns: Sequence[str],
    fetch: Fetch,
    answer: Callable[[Found], Any] | None = None,
    *,
    ordered: bool = False,
) -> Any:
    """As `listed`, for rows that are plans. The default `answer` is a `Listing`."""
    if params.format is None:
        answer = answer or (lambda page: context.listing(page, thumbnails=params.thumbnails))
        return listed(params, name, columns, fetch, answer, ordered=ordered)
    if params.table:
        raise UsageError("Ask for `table` or for `format`, but not both.")
    rows = _rows(params, columns, fetch, limits.EXPORTED_PLANS + 1, 0, ordered=ordered)
    return download_plans(context.catalog, rows.ids, params.format)


def columns_of(row: type[BaseModel]) -> list[str]:
    """The columns of a list whose rows follow this model."""
    return [name for name in row.model_fields if name not in _NO_COLUMN]


def whole(rows: Iterable[dict[str, Any]]) -> Fetch:
    """The `Fetch` of a list that is all at hand. What a `Found` says of itself stays with each page."""
    found = rows if isinstance(rows, Found) else Found(rows)

    def fetch(*, limit: int, offset: int) -> Found:
        page = with_rows(found, found[offset:][:limit])
        page.total = len(found)
        return page

    return fetch


def with_rows(found: Found, rows: Iterable[dict[str, Any]]) -> Found:
    """A copy of a result, with other rows."""
    other = copy.copy(found)
    other[:] = rows
    return other


def _rows(
    params: ListQuery, columns: Sequence[str], fetch: Fetch, limit: int, offset: int, *, ordered: bool
) -> Found:
    """Some rows, in the order that is asked for. Those with no value come last, and ties keep their order."""
    if ordered or not params.order:
        return fetch(limit=limit, offset=offset)
    column = params.order.removeprefix("-")
    if column not in columns:
        hint = suggestion(column, columns)
        raise UsageError(f"This list cannot be sorted by {column!r}.{hint} It has {', '.join(columns)}.")
    found = fetch(limit=_EVERY_ROW, offset=0)
    known = [row for row in found if row.get(column) is not None]
    known.sort(key=lambda row: _sort_key(row[column]), reverse=params.order != column)
    rows = known + [row for row in found if row.get(column) is None]
    return with_rows(found, rows[offset:][:limit])


def _sort_key(value: Any) -> tuple[bool, Any]:
    """Numbers come before text. Text is sorted without regard to case, and "Flat 9" before "Flat 10"."""
    if isinstance(value, int | float):
        return False, value
    return True, re.sub(r"\d+", lambda digits: digits[0].zfill(12), str(value).casefold())
