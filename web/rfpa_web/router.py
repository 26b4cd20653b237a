"""The whole library as one router, for our own app or a firm's."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request

from rfpa_catalog import Catalog
from rfpa_catalog.errors import UsageError
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_web import limits, pages
from rfpa_web.answers import Me
from rfpa_web.failures import PROBLEMS
from rfpa_web.guarding import GuardedRoute
from rfpa_web.ledger import Ledger
from rfpa_web.routes import briefs, editing, exporting, looking, precedents, querying, searching, uploading
from rfpa_web.users import User
from rfpa_web.visit import Library, Reader, Visit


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
        ledger: The SQLite file for uploads and the change log. The default is the one `rfpa serve` uses.
        free_cypher: Let users who are not limited to projects run Cypher that reads the whole database.
    """
    kept = Ledger(ledger) if ledger else ledger_of(catalog)
    library = Library(catalog, kept, free_cypher=free_cypher, upload_bytes=upload_bytes)

    async def enter(request: Request, known: Annotated[User | None, Depends(user)]) -> None:
        if known is None:
            raise HTTPException(401, "Sign in first.")
        request.state.rfpa_visit = Visit(library, known)

    router = APIRouter(route_class=GuardedRoute, dependencies=[Depends(enter)], responses=PROBLEMS)
    router.add_api_route("/api/me", me, tags=["Access"])
    for module in (searching, looking, precedents, briefs, querying, exporting, editing, uploading):
        router.include_router(module.router, prefix="/api")
    router.include_router(pages.router, include_in_schema=False)
    return router


def ledger_of(catalog: Catalog) -> Ledger:
    """The ledger that goes with a catalog."""
    connection = catalog.store.connection
    place = connection.folder or connection.uri
    if place is None:
        raise UsageError(
            "A catalog on your own driver needs `ledger`, a file for uploads and the change log."
        )
    return Ledger.beside(place, connection.database)


async def me(visit: Reader, request: Request) -> Me:
    """Who is asking, and what they may do."""
    user = visit.user
    return Me(
        name=user.name,
        role=user.role,
        projects=None if user.projects is None else list(user.projects),
        can_sign_out=hasattr(request.state, "rfpa_user"),
        free_cypher=visit.library.free_cypher and user.projects is None,
        upload_bytes=visit.library.upload_bytes,
        upload_files=limits.UPLOAD_FILES,
        room_types=list(ROOM_TYPES),
        export_formats=list(exporting.Format),
    )
