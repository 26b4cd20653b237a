"""The library as an app of its own, behind our tokens."""

from importlib.metadata import version
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.security import HTTPBearer
from jinja2 import Environment, FileSystemLoader
from pydantic import BaseModel

from rfpa_catalog import Catalog
from rfpa_web import limits
from rfpa_web.failures import Problem, answer_to
from rfpa_web.gate import TEMPLATES, Gate, admitted, sign_in_router
from rfpa_web.guarding import GuardedRoute, hardened
from rfpa_web.ledger import Ledger
from rfpa_web.router import ledger_of, library_router
from rfpa_web.tokens import Tokens
from rfpa_web.users import User


class Health(BaseModel):
    """The server and its database both answer."""

    status: Literal["ok"]


def create_app(
    catalog: Catalog,
    *,
    ledger: Ledger | None = None,
    free_cypher: bool = False,
    upload_bytes: int = limits.UPLOAD_BYTES,
) -> FastAPI:
    """What `rfpa serve` runs. The options are those of `library_router`."""
    ledger = ledger or ledger_of(catalog)
    tokens = Tokens(ledger)
    # FastAPI's own docs page loads its scripts from another site.
    app = FastAPI(title="RFP-A catalog", version=version("rfpa-catalog"), openapi_url=None)
    own = APIRouter(route_class=GuardedRoute)

    @own.get("/health", tags=["Access"], responses={503: {"model": Problem}})
    def health() -> Health:
        """Whether the server can reach its database. It needs no token."""
        catalog.store.revision()
        return Health(status="ok")

    @own.get("/openapi.json", include_in_schema=False)
    def spec() -> Response:
        return JSONResponse(app.openapi())

    @own.get("/docs", include_in_schema=False)
    def docs() -> Response:
        pages = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True)
        return HTMLResponse(pages.get_template("docs.html").render(spec=app.openapi()))

    app.include_router(own)
    app.include_router(sign_in_router(tokens))
    app.include_router(
        library_router(
            catalog, user=_user, ledger=ledger.file, free_cypher=free_cypher, upload_bytes=upload_bytes
        )
    )
    app.add_middleware(Gate, tokens=tokens)
    app.add_exception_handler(Exception, lambda _, error: hardened(answer_to(error)))
    return app


async def _user(request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]) -> User:
    """The bearer scheme is named only so that the spec shows it."""
    return await admitted(request)
