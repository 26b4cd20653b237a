"""Plans as a file to download."""

from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field

from rfpa_catalog.errors import UsageError
from rfpa_web import limits
from rfpa_web.context import Reader
from rfpa_web.downloads import Format, download_plans
from rfpa_web.request_models import OnePerType, PlanId, SearchQuery
from rfpa_web.response_models import Download
from rfpa_web.security import SecureRoute

router = APIRouter(route_class=SecureRoute, tags=["Plans"])


class ExportQuery(SearchQuery):
    """Plans by their ids, or else those of a search."""

    format: Format
    one_per_type: OnePerType = False
    id: list[PlanId] = Field([], description="May be repeated.")


@router.get("/export", response_class=Download)
def export(context: Reader, params: Annotated[ExportQuery, Query()]) -> Response:
    """Plans as one file: GIS tables, CAD, IFC, drawings or a schedule of rooms."""
    filters = params.filters()
    if params.id and (params.q or any(filters.values())):
        raise UsageError("Name plans, or give a search, but not both.")
    most = limits.EXPORTED_PLANS + 1
    ids = (
        params.id
        or context.catalog.find(params.q, limit=most, one_per_type=params.one_per_type, **filters).ids
    )
    return download_plans(context.catalog, ids, params.format)
