"""Stored plans as files for other programs. Each format has a module whose `write` takes them and a path."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_catalog.text import suggestion

if TYPE_CHECKING:
    from rfpa_catalog.store.store import Store

MOST_DRAWN = 5_000
"""The plans in one drawing or model, which is built in memory and must open in other programs."""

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
    store: Store, ids: Iterable[str], path: Path, *, progress: Callable[[int], None] = lambda _: None
) -> None:
    """Write plans in the format of the path's suffix. A file that is there is replaced only by a whole one.

    Args:
        progress: Called now and then with the number of plans read so far.
    """
    from rfpa_catalog.export.selection import Selection

    check_target(path)
    suffix, ids = path.suffix.lower(), store.checked_ids(ids)
    kind = _WRITERS[suffix]
    if not ids:
        raise NotFoundError("No plan matches, so nothing was written.")
    selection = Selection(store, ids, progress)
    plans: Iterable[object] = selection.schedules() if kind == "schedules" else selection.plans()
    if kind not in ("gis", "schedules"):
        if len(ids) > MOST_DRAWN:
            raise UsageError(
                f"{len(ids):,} plans are too many for one {suffix} file; the limit is {MOST_DRAWN:,}. "
                "Narrow the search, or export to .gpkg or .geojson, which take any number."
            )
        plans = list(plans)
    target = path.resolve()
    try:
        with TemporaryDirectory(prefix=".rfpa-", dir=target.parent) as folder:
            draft = Path(folder, f"plans{suffix}")
            import_module(f"{__name__}.{kind}").write(plans, draft)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
    except OSError as error:
        raise RefusedError(f"{path} cannot be written: {error.strerror or error}.") from error


def check_target(path: Path) -> None:
    """Refuse a path that no export can be written to."""
    if path.is_dir():
        raise UsageError(f"{path} is a folder. Name a file, such as {path / 'plans.geojson'}.")
    if path.suffix.lower() not in SUFFIXES:
        hint = suggestion(path.suffix, SUFFIXES)
        raise UsageError(f"The name {path.name!r} must end in one of {', '.join(SUFFIXES)}.{hint}")
    if not path.parent.is_dir():
        raise UsageError(f"There is no folder {path.parent} to write {path.name} in.")
    if path.exists() and not path.is_file():
        raise RefusedError(f"{path} is no ordinary file, so it is not replaced.")
