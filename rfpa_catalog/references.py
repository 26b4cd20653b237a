"""Resolving a plan that a user names on the command line: an id, or a file that needs no database."""

from contextlib import suppress
from pathlib import Path, PurePath

from rfpa_catalog.errors import DatabaseError, NotFoundError
from rfpa_catalog.ingest.batch import read_plan, split_dwelling
from rfpa_catalog.plan import Plan
from rfpa_catalog.server.address import locate
from rfpa_catalog.server.folder import CatalogFolder


def plan_at(reference: str, catalog: str | None, *, or_building: bool = False) -> Plan | str:
    """The plan in a file or `file#dwelling`, or the reference itself if it is an id.

    `flats/a.ifc` may be both. The stored plan then wins, because it has the user's corrections;
    `./flats/a.ifc` is always the file. With `or_building`, a stored file's building wins too, as its id.
    """
    is_path = PurePath(reference).is_absolute() or reference.startswith(("./", "../", ".\\", "..\\"))
    if split_dwelling(reference) is None:
        if is_path:
            raise NotFoundError(f"There is no file {reference}.")
        return reference
    place = locate(catalog)
    may_be_id = "/" in reference and not is_path
    if may_be_id and (not isinstance(place, Path) or CatalogFolder(place).is_catalog()):
        from rfpa_catalog.catalog import Catalog
        from rfpa_catalog.store.buildings import building_id_of

        with suppress(NotFoundError, DatabaseError), Catalog.open(catalog) as opened:
            if or_building and reference not in opened:
                return building_id_of(opened.store, reference)
            return opened.select(reference)[0]
    return read_plan(reference)
