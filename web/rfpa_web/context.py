"""What a route works with: the state that all requests share, and the user of this request."""

import threading
from collections.abc import Callable, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from typing import Annotated, Any, TypeVar

from cachetools import TTLCache, cached
from fastapi import Depends, HTTPException, Request

from rfpa_catalog import Catalog, Found
from rfpa_catalog.errors import DatabaseError
from rfpa_catalog.search.tree import AllOf, AnyOf, Between, Condition, Field, Not
from rfpa_catalog.versions import DrawingCache, with_versions
from rfpa_web import limits
from rfpa_web.access_db import AccessDatabase
from rfpa_web.database_watch import DatabaseWatch
from rfpa_web.request_models import Parameters, SearchQuery
from rfpa_web.response_models import explanation
from rfpa_web.uploads import Uploads
from rfpa_web.users import User

T = TypeVar("T")


class SharedState:
    """The state that all requests share: settings, upload jobs and caches."""

    def __init__(self, catalog: Catalog, db: AccessDatabase, *, free_cypher: bool, upload_bytes: int) -> None:
        self.free_cypher, self.upload_bytes = free_cypher, upload_bytes
        # Release 0.2.0 kept its log beside the tokens. If this fails now, `/changes` tries again.
        self.import_old_log = cache(lambda: catalog.import_log(db.file))
        with suppress(DatabaseError):
            self.import_old_log()
        self.uploads, self.drawings = Uploads(catalog, db), DrawingCache()
        self.watch = DatabaseWatch(catalog)
        self.catalog_for = lru_cache(256)(lambda user: catalog.acting_as(user.name, projects=user.projects))
        # Requests for a key that is being computed wait for that result.
        caching = cached(TTLCache(256, ttl=600), key=lambda key, _: key, condition=threading.Condition())
        self.cached: Callable[[Hashable, Callable[[], Any]], Any] = caching(lambda _, compute: compute())


@dataclass
class RequestContext:
    """One request. It reaches the catalog only as its user."""

    shared: SharedState
    user: User

    @property
    def catalog(self) -> Catalog:
        """The catalog, limited to the user's projects."""
        self.shared.watch.check()
        return self.shared.catalog_for(self.user)

    def cached(self, route: str, params: Parameters, compute: Callable[[], T]) -> T:
        """The result of `compute`, cached until the catalog is next written to.

        Own fields can be set in Cypher, which the revision does not show, so a search by one is not cached.
        """
        if isinstance(params, SearchQuery) and self._asks_for_fields(params):
            return compute()
        key = self.user.projects, self.catalog.write_count(), route, params.model_dump_json()
        result: T = self.shared.cached(key, compute)
        return result

    def cached_pages(
        self, route: str, params: Parameters, fetch: Callable[..., Found]
    ) -> Callable[..., Found]:
        """`fetch`, with its pages cached. A whole list, as for sorting, is too large to keep."""

        def fetch_page(*, limit: int, offset: int) -> Found:
            compute = partial(fetch, limit=limit, offset=offset)
            return self.cached(route, params, compute) if limit <= limits.PAGE_ROWS else compute()

        return fetch_page

    def listing(self, found: Found, *, thumbnails: bool = False) -> dict[str, Any]:
        """The body of a `Listing` response."""
        return {**explanation(found), "plans": self.versioned(found, thumbnails=thumbnails)}

    def versioned(self, rows: Iterable[dict[str, Any]], *, thumbnails: bool = False) -> list[dict[str, Any]]:
        """The rows with their plans' `version` and `thumbnail`. A plan that was just removed is left out."""
        rows = with_versions(self.catalog, rows)
        drawn = self.shared.drawings.draw(self.catalog, rows, thumbnail=True) if thumbnails else {}
        return [{**row, "thumbnail": drawn.get(row["plan_id"])} for row in rows]

    def _asks_for_fields(self, params: SearchQuery) -> bool:
        readings = (self.catalog.read_phrase(each) for each in (params.q, *params.conditions) if each)
        return bool(params.where) or any(_is_of_a_field(AllOf(each.conditions)) for each in readings)


def _is_of_a_field(condition: Condition) -> bool:
    match condition:
        case Not(inner):
            return _is_of_a_field(inner)
        case AllOf(parts) | AnyOf(parts):
            return any(map(_is_of_a_field, parts))
    return isinstance(condition, Field | Between)


async def _context(request: Request) -> RequestContext:
    context: RequestContext = request.state.rfpa_context
    return context


async def _editor(request: Request) -> RequestContext:
    context = await _context(request)
    if context.user.role != "editor":
        raise HTTPException(403, "Only an editor may do this.")
    return context


Reader = Annotated[RequestContext, Depends(_context)]
Editor = Annotated[RequestContext, Depends(_editor)]
