"""What someone for whom a service acts is shown of a plan.

They are never shown a path on the server. One who is limited to projects is not shown category numbers
either, for `1-2-1-1-1/3` tells that two other graphs exist somewhere. Their categories are spelt in
signatures, which say nothing of the rest of the catalog.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from rfpa_catalog.errors import UsageError
from rfpa_catalog.store.properties import PREFIX, Properties

if TYPE_CHECKING:
    from rfpa_catalog.store.store import Store

SIGNATURES = ("program", "graph_signature", "location_signature")
SIGNATURE_LENGTH = 16
"""No signature of a graph or location is shorter, and no number so long."""


def disclose(store: Store, plan: Properties) -> None:
    """Change a plan's properties, in place, to those that the store's user may see."""
    if store.user is not None and "source" in plan:
        plan["source"] = plan["rfpa_file"]
    if store.projects is not None:
        plan["category"] = "/".join(plan[key] for key in SIGNATURES)


def check_askable(store: Store, category: str | None, fields: Iterable[str]) -> None:
    """Refuse a search whose answer would tell what `disclose` hides."""
    for field in fields if store.user is not None else ():
        if field in ("source", "category") or field.startswith(PREFIX):
            raise UsageError(f"Plans cannot be searched by the field {field!r}.")
    parts = (category or "").strip("/").split("/")[1:]
    if store.projects is not None and any(len(part) < SIGNATURE_LENGTH for part in parts):
        raise UsageError(
            "Category numbers belong to the whole catalog. Give the category as your own results spell it."
        )
