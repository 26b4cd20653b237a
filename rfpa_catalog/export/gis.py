"""GeoJSON and GeoPackage, in the columns that the table loader reads."""

from __future__ import annotations

import json
import shutil
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import shapely

from rfpa_catalog.errors import RefusedError
from rfpa_catalog.export.measures import plan_measures, room_measures
from rfpa_catalog.export.placing import stairs_of
from rfpa_catalog.plan import Plan
from rfpa_catalog.reading.convention import PlanFacts
from rfpa_catalog.store.store import BATCH, batches

Row = dict[str, Any]

_JSON = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_SHARED_COLUMNS = {"plan": "str", "type": "str", "storey": "int64", "scaled": "bool"}
_LAYERS = {
    "rooms": {
        **_SHARED_COLUMNS,
        **dict.fromkeys(("name", "facing", "typed_by", "source_id", "north_source"), "str"),
        **dict.fromkeys(("area", "width", "depth", "declared_area", "north"), "float64"),
        **dict.fromkeys(("doors_known", "windows_known"), "bool"),
        **dict.fromkeys(("doubts", "reviewed", "memo"), "str"),
        **dict.fromkeys(("subtype", "facing_point", "fittings", "use"), "str"),
        **dict.fromkeys(("clear_width", "bedspaces", "height"), "float64"),
        **dict.fromkeys(("plan_gia", "plan_bedspaces", "plan_wcs"), "float64"),
    },
    "openings": _SHARED_COLUMNS,
    "stairs": {**_SHARED_COLUMNS, "to_storey": "int64"},
}


def write(plans: Iterable[Plan], path: Path) -> None:
    """A feature for each room, opening and stair, in the plan's own metres."""
    if path.suffix == ".geojson":
        _write_geojson(plans, path)
        return
    with TemporaryDirectory() as folder:  # pyogrio would take a folder such as "Urgent!" for an archive
        draft = Path(folder, "plans.gpkg")
        _write_geopackage(plans, draft)
        shutil.copyfile(draft, path)


def _write_geojson(plans: Iterable[Plan], path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write('{"type":"FeatureCollection","features":[')
        comma = "\n"
        for plan in plans:
            _, shapes, rows = zip(*_features(plan), strict=True)
            for geometry, row in zip(shapely.to_geojson(shapely.orient_polygons(shapes)), rows, strict=True):
                known = {key: value for key, value in row.items() if value is not None}
                properties = _JSON.encode(known)
                file.write(f'{comma}{{"type":"Feature","properties":{properties},"geometry":{geometry}}}')
                comma = ",\n"
        file.write("\n]}\n")


def _write_geopackage(plans: Iterable[Plan], path: Path) -> None:
    import numpy as np
    from pyogrio import raw
    from pyogrio.errors import DataLayerError, DataSourceError

    begun = set()
    for batch in batches(plans, 4 * BATCH):
        features = [feature for plan in batch for feature in _features(plan)]
        for layer in dict.fromkeys(layer for layer, _, _ in features):
            _, shapes, rows = zip(*(each for each in features if each[0] == layer), strict=True)
            columns = {
                name: np.array([row.get(name) for row in rows], object if kind == "str" else kind)
                for name, kind in _LAYERS[layer].items()
            }
            try:
                with warnings.catch_warnings():
                    warnings.filterwarnings("ignore", "'crs' was not provided")
                    options = {"layer": layer, "geometry_type": shapes[0].geom_type, "append": layer in begun}
                    raw.write(path, shapely.to_wkb(shapes), list(columns.values()), list(columns), **options)
            except (DataSourceError, DataLayerError) as error:
                raise RefusedError(f"The GeoPackage cannot be written: {error}") from error
            begun.add(layer)


def _features(plan: Plan) -> Iterator[tuple[str, shapely.Geometry, Row]]:
    """Each shape with its layer and its cells. The long texts stand only on the plan's first row."""
    facts = PlanFacts.of(plan).model_dump(exclude={"name"})
    long_texts = {key: facts.pop(key) or None for key in ("doubts", "reviewed", "memo")}
    north = None if plan.north_source == "unknown" else plan.north
    shared = {"plan": plan.plan_id, "scaled": plan.scaled}  # `scaled` marks a layer as an export
    totals = {f"plan_{key}": value for key, value in plan_measures(plan).items()}
    for room, measures in zip(plan.rooms, room_measures(plan), strict=True):
        row = {**shared, "type": room.type, "storey": room.storey, "name": room.name}
        if plan.scaled:
            row |= {key: round(getattr(room, key), 4) for key in ("area", "width", "depth")}
        row |= {key: getattr(room, key) for key in ("typed_by", "source_id", "declared_area")}
        row |= {**measures, **totals, "fittings": ",".join(room.fittings) or None, "use": room.other_name}
        facing = ",".join(plan.facing(room) or ()) or None
        yield "rooms", room.polygon, {**row, "facing": facing, "north": north, **facts, **long_texts}
        long_texts = {}
    for opening in plan.openings:
        row = {**shared, "type": opening.kind, "storey": opening.storey}
        yield "openings", shapely.LineString([opening.start, opening.end]), row
    for line, lower, upper in stairs_of(plan):
        yield "stairs", line, {**shared, "type": "stair", "storey": lower, "to_storey": upper}
