"""The stored buildings, each with its floors, unit mix, flats a core and net to gross."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.search.find import Found, check_page
from rfpa_catalog.store.properties import POSITION
from rfpa_catalog.store.store import Store

_PLAN_COLUMNS = ("plan_id", "name", "dwelling", "bedrooms", "area", *sorted(POSITION - {"neighbours_known"}))


def buildings(
    store: Store, *, project: str | None = None, limit: int | None = None, offset: int = 0
) -> Found:
    """A row for each building, or for one page, by project and name."""
    check_page(limit, offset)
    total, stored = _read(store, None, store.projects if project is None else [project], limit, offset)
    if project is not None and not (total and store.sees(project)):
        store.scope(project)  # raises unless it has plans; one with drawings still to trace has none
    return Found(map(_row, stored), total=total)


def building(store: Store, building_id: str) -> dict[str, Any]:
    """A building's row, in which `floors`, `plans` and `shared_spaces` are lists of rows."""
    for stored in _read(store, [building_id], store.projects, 1, 0)[1]:
        for plans, shared in store.read("browsing/building_parts", id=building_id, keys=_PLAN_COLUMNS):
            return _row(stored) | {
                "floors": [_floor_row(each) for each in sorted(stored["floors"], key=lambda f: f["storey"])],
                "plans": [dict(zip(_PLAN_COLUMNS, values, strict=True), storeys=on) for values, on in plans],
                "shared_spaces": shared,
            }
    raise NotFoundError(f"There is no building {building_id!r}. `rfpa buildings` lists them.")


def size_name(bedrooms: int) -> str:
    """A bedroom count as a unit mix names it.

    >>> size_name(0), size_name(2)
    ('studio', '2-bed')
    """
    return f"{bedrooms}-bed" if bedrooms else "studio"


def _read(
    store: Store, ids: list[str] | None, projects: list[str] | None, limit: int | None, offset: int
) -> tuple[int, list[dict[str, Any]]]:
    (row,) = store.read("browsing/buildings", ids=ids, projects=projects, limit=limit, offset=offset)
    return row["total"], row["buildings"]


def _row(stored: dict[str, Any]) -> dict[str, Any]:
    floors = stored["floors"]
    plans = dict(plan for floor in floors for plan in floor["plans"])  # a maisonette is on two
    return {
        **{key: stored[key] for key in ("building_id", "project", "name", "file_id")},
        "floors": len(floors),
        **_mix(plans.values()),
        "flats_per_core": max((floor["flats_per_core"] or 0 for floor in floors), default=0) or None,
        **_areas([floor for floor in floors if floor["plans"]]),
        "untraced": not plans,
    }


def _floor_row(floor: dict[str, Any]) -> dict[str, Any]:
    return {
        "storey": floor["storey"],
        **_mix(bedrooms for _, bedrooms in floor["plans"]),
        "cores": floor["cores"],
        "flats_per_core": floor["flats_per_core"],
        **_areas([floor]),
    }


def _mix(bedrooms: Iterable[int | None]) -> dict[str, Any]:
    """How many plans there are, and of each size. One that needs review has no bedroom count, so no size."""
    counts = Counter(bedrooms)
    mix = {size_name(size): counts[size] for size in sorted(size for size in counts if size is not None)}
    return {"plans": counts.total(), "unit_mix": mix, "needs_review": counts[None]}


def _areas(floors: Sequence[dict[str, Any]]) -> dict[str, float | None]:
    """The net and gross m² of some floors together, and their ratio; None unless all floors give it."""
    net, gross = (
        round(sum(areas), 2) if (areas := [floor[key] for floor in floors]) and None not in areas else None
        for key in ("net_area", "gross_area")
    )
    return {
        "net_area": net,
        "gross_area": gross,
        "net_to_gross": round(net / gross, 3) if net and gross else None,
    }
