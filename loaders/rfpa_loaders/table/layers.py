"""GeoJSON, GeoPackage, Shapefile and GeoParquet: layers of features, perhaps with a coordinate system."""

from __future__ import annotations

import json
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from shapely.errors import ShapelyError
from shapely.geometry import shape

from rfpa_catalog.errors import OtherFormatError, UnreadableError
from rfpa_catalog.reading.zips import Unpacking
from rfpa_loaders.table.sheet import Sheet, column_headings, from_wkt, is_wkt, make_sheet

VALUE_BYTES = 16  # what a Parquet value comes to at the least, however few bits a run of them takes
BATCH_ROWS = 65_536


def read_geojson(path: Path) -> list[Sheet]:
    """A feature collection. Each shape is made as it is parsed, so that a broken one fails only its plan."""
    try:
        document = json.loads(path.read_bytes(), object_hook=_geometry)
    except UnicodeDecodeError as error:
        raise UnreadableError("its text is not UTF-8, as GeoJSON must be; save it as UTF-8") from error
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"its JSON is cut off or broken at line {error.lineno}, column {error.colno} ({error.msg}); "
            "export it again"
        ) from error
    except RecursionError as error:
        raise UnreadableError("its JSON is nested too deeply to be GeoJSON") from error
    if isinstance(document, shapely.Geometry):
        document = {"type": "Feature", "geometry": document}
    features = _member(document, "features") or [document]
    if not isinstance(features, list) or _member(document, "type") not in ("Feature", "FeatureCollection"):
        raise OtherFormatError("it is not a GeoJSON FeatureCollection; export it as one")
    rows = [row if isinstance(row := _member(each, "properties"), dict) else {} for each in features]
    cells = {key: [row.get(key) for row in rows] for key in dict.fromkeys(key for row in rows for key in row)}
    shapes = np.fromiter((_member(feature, "geometry") for feature in features), object, len(features))
    shapes[~shapely.is_geometry(shapes)] = None
    crs = _member(_member(_member(document, "crs"), "properties"), "name")
    return [make_sheet(path.stem, cells, shapes, crs=crs)]


def read_shapefile(path: Path) -> list[Sheet]:
    """A Shapefile, whose index and attributes lie beside it."""
    for suffix in (".shx", ".dbf"):
        if not any(path.with_suffix(each).is_file() for each in (suffix, suffix.upper())):
            raise UnreadableError(f"{path.stem}{suffix} is missing; keep a Shapefile's files together")
    return read_layers(path)


def read_layers(path: Path) -> list[Sheet]:
    """Every layer that has shapes, through GDAL."""
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    # pyogrio reads a "!" or a ";" as part of an address, unless the name is already GDAL's own.
    name = f"/vsisubfile/0,{path}" if {"!", ";"} & set(str(path)) else str(path)
    sheets = []
    try:
        with warnings.catch_warnings(action="ignore"):
            for layer, geometry_type in pyogrio.list_layers(name):
                if geometry_type is None:
                    continue
                about, _, wkb, fields = pyogrio.raw.read(name, layer=layer, force_2d=True)
                cells = {key: field.tolist() for key, field in zip(about["fields"], fields, strict=True)}
                sheets.append(
                    make_sheet(layer, cells, shapely.from_wkb(wkb, on_invalid="fix"), crs=about["crs"])
                )
    except (DataSourceError, DataLayerError, UnicodeDecodeError) as error:
        cause = str(error).replace(name, path.name)
        raise UnreadableError(f"it is cut off or damaged ({cause}); export it again") from error
    return sheets


def read_parquet(path: Path) -> list[Sheet]:
    """GeoParquet, or plain Parquet with a column of well-known text."""
    import pyarrow
    from pyarrow import parquet

    try:
        with parquet.ParquetFile(path) as file:
            schema = file.schema_arrow
            geo = json.loads((schema.metadata or {}).get(b"geo", "null"))
            column = geo["primary_column"] if geo else _wkt_column(path, file)
            cells: dict[str, list[Any]] = {
                key: [] for key in (column, *column_headings(schema.names).values())
            }
            for batch in _batches(path, file, list(cells), BATCH_ROWS):
                for heading, values in batch.items():
                    cells[heading] += values
        if not geo:
            shapes, crs = from_wkt(cells.pop(column))
        elif geo["columns"][column]["encoding"] == "WKB":
            shapes = shapely.from_wkb(np.array(cells.pop(column), dtype=object), on_invalid="fix")
            crs = geo["columns"][column].get("crs")
        else:
            import geopandas

            series = geopandas.read_parquet(path, columns=[column]).geometry
            shapes, crs = series.to_numpy(), series.crs
    except (pyarrow.ArrowException, OSError, KeyError, ValueError) as error:
        raise UnreadableError(f"the Parquet file is cut off or damaged ({error}); export it again") from error
    return [make_sheet(path.stem, dict.fromkeys(schema.names, ()) | cells, shapes, crs=crs)]


def _wkt_column(path: Path, file: Any) -> str:
    from pyarrow import types

    for field in file.schema_arrow:
        if not (types.is_primitive(field.type) or types.is_nested(field.type)):
            top = next(_batches(path, file, [field.name], 20), {})
            if any(map(is_wkt, top.get(field.name, ()))):
                return str(field.name)
    raise OtherFormatError("it is a Parquet table with no shapes")


def _batches(path: Path, file: Any, headings: list[str], rows: int) -> Iterator[dict[str, list[Any]]]:
    """Some columns of a Parquet file, at most so many rows at a time, within the limit on unpacking.

    The sizes that it declares leave out repeats of a value, so the batches are measured too. No value is
    larger than its chunk, which gives the number of rows that are safe to unpack at once.
    """
    declared, measured = (Unpacking(path, "split it, or save it as GeoPackage") for _ in range(2))
    widest = 1
    for group in map(file.metadata.row_group, range(file.num_row_groups)):
        chunks = map(group.column, range(group.num_columns))
        wanted = [each for each in chunks if each.path_in_schema.partition(".")[0] in headings]
        sizes = sum(each.total_uncompressed_size for each in wanted)
        declared.count(sizes + VALUE_BYTES * sum(each.num_values for each in wanted))
        widest = max(widest, sizes)
    for batch in file.iter_batches(min(rows, max(1, measured.most // widest // 4)), columns=headings):
        plain = [each.dictionary_decode() if hasattr(each, "indices") else each for each in batch.columns]
        measured.count(sum(each.nbytes for each in plain))
        yield {heading: each.to_pylist() for heading, each in zip(batch.schema.names, plain, strict=True)}


def _geometry(member: dict[str, Any]) -> Any:
    if "type" not in member or not ("coordinates" in member or "geometries" in member):
        return member
    try:
        return shapely.geometrycollections(member["geometries"]) if "geometries" in member else shape(member)
    except (ShapelyError, ValueError, TypeError, LookupError, AttributeError):
        return member


def _member(parent: object, key: str) -> Any:
    return parent.get(key) if isinstance(parent, dict) else None
