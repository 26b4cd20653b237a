"""A library of invented dwellings, from studios to a house, to try the catalog on."""

import json
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

import shapely
from shapely.geometry import mapping

from rfpa_catalog.demo.block import block_features
from rfpa_catalog.demo.design import Design, Feature

PLOT_WIDTH = 25.0  # metres from one dwelling to the next, so that a file can be looked at in a GIS
PLOTS_IN_A_ROW = 4


def write_library(folder: str | Path) -> list[Path]:
    """Write one GeoJSON file for each of the five schemes, and return their paths. The bytes never vary.

    >>> paths = write_library("flats")
    >>> len(paths), paths[0].suffix
    (5, '.geojson')
    """
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    designs, paths = read_data("designs"), []
    for scheme, dwellings in read_data("schemes").items():
        features = [
            feature
            for plot, (name, dwelling) in enumerate(dwellings.items())
            for feature in _features(name, designs[dwelling["design"]], dwelling, plot)
        ]
        paths.append(_write(folder / f"{scheme}.geojson", features))
    return paths


def write_block(path: str | Path) -> Path:
    """Write a block of twelve flats on three floors, with a deck, a stair and a lift, as one GeoJSON file.

    >>> write_block("weir-walk.geojson").exists()
    True
    """
    features = block_features(read_data("designs"))
    return _write(Path(path), [_as_json(feature, north=0) for feature in features])


def read_data(name: str) -> dict[str, Any]:
    """The tables of `designs.toml` or `schemes.toml`."""
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


def _features(plan: str, design: dict[str, Any], dwelling: dict[str, Any], plot: int) -> list[dict[str, Any]]:
    x_sign, north = -1 if dwelling.get("mirrored") else 1, dwelling.get("north", 0)
    row, column = divmod(plot, PLOTS_IN_A_ROW)
    corner = PLOT_WIDTH * column + (PLOT_WIDTH / 2 if x_sign < 0 else 0), PLOT_WIDTH * row
    features = []
    for feature in Design(design, stretch=dwelling.get("stretch", (1, 1))).features():
        placed = shapely.transform(feature.shape, lambda points: points * (x_sign, 1) + corner)
        features.append(_as_json(feature._replace(shape=placed), north=north, plan=plan))
    return features


def _as_json(feature: Feature, *, north: float, **first: str) -> dict[str, Any]:
    name, kind, storey, shape = feature
    properties = {**first, "name": name, "type": kind, "storey": storey, "north": north}
    geometry = mapping(shapely.normalize(shapely.transform(shape, lambda points: points.round(3))))
    return {"type": "Feature", "properties": properties, "geometry": geometry}


def _write(path: Path, features: list[dict[str, Any]]) -> Path:
    rows = ",\n".join(map(json.dumps, features))
    path.write_text(
        f'{{"type": "FeatureCollection", "features": [\n{rows}\n]}}\n', encoding="utf-8", newline="\n"
    )
    return path
