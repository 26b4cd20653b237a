"""Stored plans as files for other programs. Each format has a module whose `write` takes them and a path."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.output_files import check_output, refusal_to_replace, writing
from rfpa_catalog.text import suggestion

if TYPE_CHECKING:
    from rfpa_catalog.store.store import Store

Progress = Callable[[int], None]

MOST_DRAWN = 5_000  # plans in one drawing or model, which is built in memory and must open in other programs

_WRITERS = {
    ".geojson": "gis",
    ".gpkg": "gis",
    ".dxf": "dxf",
    ".ifc": "ifc",
    ".svg": "svg",
    ".csv": "schedules",
    ".xlsx": "schedules",
}
SUFFIXES = tuple(_WRITERS)


def export(
    store: Store, ids: Iterable[str], path: Path, *, force: bool = False, progress: Progress = lambda _: None
) -> None:
    """Write plans in the format of the path's suffix. An existing file is replaced only by a complete one.

    Args:
        force: Also replace a file that we did not write, or that has since been changed or ingested.
        progress: Called now and then with the number of plans read so far.
    """
    from rfpa_catalog.ingest.sources import portable_name
    from rfpa_catalog.search.names import own_fields

    check_target(path, force=force)
    source = portable_name(str(path.resolve()))
    if not force and path.exists() and store.read("export/is_source", path=source):
        raise refusal_to_replace(path, "has been ingested")
    suffix, ids = path.suffix.lower(), store.checked_ids(ids)
    kind = _WRITERS[suffix]
    if not ids:
        raise NotFoundError("No plan matches, so nothing was written.")
    plans: Iterable[object] = _read(store, ids, progress, as_schedules=kind == "schedules")
    if kind not in ("gis", "schedules"):
        if len(ids) > MOST_DRAWN:
            raise UsageError(
                f"{len(ids):,} plans are too many for one {suffix} file; the limit is {MOST_DRAWN:,}. "
                "Narrow the search, or export to .gpkg or .geojson, which take any number."
            )
        plans = list(plans)
    options = {"fields": own_fields(store, ids)} if kind == "schedules" else {}
    with writing(path, force=force) as draft:
        import_module(f"{__name__}.{kind}").write(plans, draft, **options)


def check_target(path: Path, *, force: bool = False) -> None:
    """Refuse a path that no export can be written to, or whose file is not to be replaced."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file, such as {path / 'plans.geojson'}.")
    if path.suffix.lower() not in SUFFIXES:
        hint = suggestion(path.suffix, SUFFIXES)
        raise UsageError(f"The name {path.name!r} must end in one of {', '.join(SUFFIXES)}.{hint}")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to write {path.name} in.")
    check_output(path, force=force)


def _read(store: Store, ids: list[str], progress: Progress, *, as_schedules: bool) -> Iterator[object]:
    """The plans or their schedules, read from the store a batch at a time."""
    from rfpa_catalog.store.schedule import schedule
    from rfpa_catalog.store.store import BATCH, batches

    for number, batch in enumerate(batches(ids, BATCH)):
        yield from (schedule(*row) for row in store.rows(batch)) if as_schedules else store.plans(batch)
        progress(number * BATCH + len(batch))
