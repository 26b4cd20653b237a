"""The whole library as one router, for our own app or a firm's."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request

from rfpa_catalog import Catalog
from rfpa_catalog.access import access_file_of
from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_web import limits, pages
from rfpa_web.access_db import AccessDatabase
from rfpa_web.context import Reader, RequestContext, SharedState
from rfpa_web.database_watch import watch_over
from rfpa_web.downloads import Format
from rfpa_web.error_responses import PROBLEMS
from rfpa_web.response_models import Me
from rfpa_web.routes import (
    briefs,
    buildings,
    corrections,
    edits,
    export,
    history,
    plans,
    precedents,
    queries,
    review,
    search,
    uploads,
)
from rfpa_web.security import SecureRoute
from rfpa_web.users import User


def library_router(
    catalog: Catalog,
    *,
    user: Callable[..., Any],
    ledger: Path | None = None,
    free_cypher: bool = False,
    upload_bytes: int = limits.UPLOAD_BYTES,
) -> APIRouter:
    """The API under `/api`, and the pages at `/`.

    Args:
        user: A FastAPI dependency that returns a `User`, or raises `HTTPException`.
        ledger: The SQLite file for upload jobs, beside which their files wait. The default is `rfpa serve`'s.
        free_cypher: Let users who are not limited to projects run Cypher that reads the whole database.
    """
    db = AccessDatabase(ledger) if ledger else access_db_of(catalog)
    shared = SharedState(catalog, db, free_cypher=free_cypher, upload_bytes=upload_bytes)

    async def set_context(request: Request, current: Annotated[User | None, Depends(user)]) -> None:
        if current is None:
            raise HTTPException(401, "Sign in first.")
        request.state.rfpa_context = RequestContext(shared, current)
        watch_over(request, shared.watch)

    router = APIRouter(route_class=SecureRoute, dependencies=[Depends(set_context)], responses=PROBLEMS)
    router.add_api_route("/api/me", me, tags=["Access"])
    for module in (
        search,
        plans,
        buildings,
        precedents,
        briefs,
        queries,
        export,
        corrections,
        edits,
        review,
        history,
        uploads,
    ):
        router.include_router(module.router, prefix="/api")
    router.include_router(pages.router, include_in_schema=False)
    return router


def access_db_of(catalog: Catalog) -> AccessDatabase:
    """The access database that goes with a catalog."""
    file = access_file_of(catalog)
    if file is None:
        raise UsageError("A catalog on your own driver needs `ledger`, a file for upload jobs.")
    return AccessDatabase(file)


async def me(context: Reader, request: Request) -> Me:
    """Who is asking, and what they may do."""
    user = context.user
    return Me(
        name=user.name,
        role=user.role,
        projects=None if user.projects is None else list(user.projects),
        can_sign_out=hasattr(request.state, "rfpa_user"),
        free_cypher=context.shared.free_cypher and user.projects is None,
        upload_bytes=context.shared.upload_bytes,
        upload_files=limits.UPLOAD_FILES,
        room_types=list(ROOM_TYPES),
        export_formats=list(Format),
    )
