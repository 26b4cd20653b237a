"""The demo's schemes, written as tables of shapes."""

import json
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Any

import shapely
from shapely.geometry import mapping

from rfpa_catalog.demo.design import Design

PLOT = 25.0  # metres from one dwelling to the next, so that a file can be looked at in a GIS
PLOTS_IN_A_ROW = 4


def write_library(folder: str | Path) -> list[Path]:
    """Write one GeoJSON file for each scheme, with the same bytes every time, and return their paths."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    designs, paths = read_data("designs"), []
    for scheme, dwellings in read_data("schemes").items():
        rows = [
            json.dumps(feature)
            for plot, (name, dwelling) in enumerate(dwellings.items())
            for feature in _features(name, designs[dwelling["design"]], dwelling, plot)
        ]
        text = '{"type": "FeatureCollection", "features": [\n' + ",\n".join(rows) + "\n]}\n"
        paths.append(folder / f"{scheme}.geojson")
        paths[-1].write_text(text, encoding="utf-8", newline="\n")
    return paths


def read_data(name: str) -> dict[str, Any]:
    """The demo's `designs` or its `schemes`."""
    return tomllib.loads((files(__package__) / f"{name}.toml").read_text(encoding="utf-8"))


def _features(plan: str, design: dict[str, Any], dwelling: dict[str, Any], plot: int) -> list[dict[str, Any]]:
    hand = -1 if dwelling.get("mirrored") else 1
    row, column = divmod(plot, PLOTS_IN_A_ROW)
    corner = PLOT * column + (PLOT / 2 if hand < 0 else 0), PLOT * row
    features = []
    for part in Design(design, stretch=dwelling.get("stretch", (1, 1))).parts():
        shape = shapely.transform(part.shape, lambda points: (points * (hand, 1) + corner).round(3))
        properties = {"plan": plan, "name": part.name, "type": part.type, "storey": part.storey}
        features.append(
            {
                "type": "Feature",
                "properties": properties | {"north": dwelling.get("north", 0)},
                "geometry": mapping(shapely.normalize(shape)),
            }
        )
    return features
