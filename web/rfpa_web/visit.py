"""What a route works with: the library that is served, as one user sees it."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated, Any

from fastapi import Depends, HTTPException, Request

from rfpa_catalog import Catalog
from rfpa_catalog.search.cards import Drawings, cards
from rfpa_catalog.search.find import Found
from rfpa_web.changes import ChangeLog
from rfpa_web.ledger import Ledger
from rfpa_web.uploads import Uploads
from rfpa_web.users import User


class Library:
    """What all requests share."""

    def __init__(self, catalog: Catalog, ledger: Ledger, *, free_cypher: bool, upload_bytes: int) -> None:
        self.free_cypher, self.upload_bytes = free_cypher, upload_bytes
        self.changes, self.uploads, self.drawings = ChangeLog(ledger), Uploads(ledger), Drawings()
        self.catalog_for = lru_cache(256)(lambda user: catalog.acting_as(user.name, projects=user.projects))


@dataclass
class Visit:
    """One request. It reaches the catalog only as its user."""

    library: Library
    user: User

    @property
    def catalog(self) -> Catalog:
        """The user's projects, and no others."""
        return self.library.catalog_for(self.user)

    def listing(self, found: Found, *, thumbnails: bool = False) -> dict[str, Any]:
        """A search's answer, as `answers.Listing` has it."""
        about = {"total": found.total, "reading": found.reading, "left_out": found.left_out}
        return {**about, "notes": found.notes, "plans": self.carded(found, thumbnails=thumbnails)}

    def carded(self, rows: Iterable[dict[str, Any]], *, thumbnails: bool = False) -> list[dict[str, Any]]:
        """Rows with the card of their `plan_id`, and its thumbnail. A plan removed meanwhile drops out."""
        store, rows = self.catalog.store, list(rows)
        found = cards(store, (row["plan_id"] for row in rows)) if rows else {}
        drawn = self.library.drawings.of(store, found, thumbnail=True) if thumbnails else {}
        return [
            {**row, **found[row["plan_id"]]._asdict(), "thumbnail": drawn.get(row["plan_id"])}
            for row in rows
            if row["plan_id"] in found
        ]


async def _visit(request: Request) -> Visit:
    visit: Visit = request.state.rfpa_visit
    return visit


async def _editor(request: Request) -> Visit:
    visit = await _visit(request)
    if visit.user.role != "editor":
        raise HTTPException(403, "Only an editor may do this.")
    return visit


Reader = Annotated[Visit, Depends(_visit)]
Editor = Annotated[Visit, Depends(_editor)]
