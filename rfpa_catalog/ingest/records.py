"""One file, read into what an ingest stores. This runs in a worker process.

Records are pickled until they are written, which takes a fifth of the memory. No pickle is stored.
"""

from __future__ import annotations

import pickle
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import shapely

from rfpa_catalog.building.packing import pack
from rfpa_catalog.errors import RepeatedPlansError, UnreadableError
from rfpa_catalog.ingest.files import ReadBuilding, Reading, read_file
from rfpa_catalog.layout import Layout, Underlay
from rfpa_catalog.reading import loaders, surroundings
from rfpa_catalog.reading.options import Options
from rfpa_catalog.store.building_record import building_record
from rfpa_catalog.store.record import record_of

if TYPE_CHECKING:
    from rfpa_catalog.building.building import Building


def read_records(path: Path, request: tuple[Options, bool]) -> Reading[bytes]:
    """A file's plans and buildings.

    Args:
        request: How to read it, and whether the user named it. A named drawing that gives no dwelling raises
            no error, but is a reading with `no_dwelling`.
    """
    options, named = request
    failed: list[Layout] = []

    def inspect(found: Building | Layout) -> None:
        if named and isinstance(found, Layout) and not found.error:
            failed.append(found)

    try:
        return read_file(path, options, lambda plan: pickle.dumps(record_of(plan)), inspect, _building)
    except RepeatedPlansError:
        raise
    except UnreadableError as error:
        if not (named and (buildings := _to_trace([*failed, *error.layouts], options))):
            raise
        fingerprint = loaders.fingerprint(path, surroundings.current.get())
        return Reading(options.loader or "", *fingerprint, buildings=buildings, no_dwelling=str(error))


def _building(layout: Layout, building: Building) -> ReadBuilding:
    building = replace(building, underlays=_source_lines(layout))
    return ReadBuilding(layout.name, *pack(building), floors=pickle.dumps(building_record(building)))


def _to_trace(layouts: list[Layout], options: Options) -> list[ReadBuilding]:
    """A building with no dwellings for each of these layouts that shows any lines."""
    from rfpa_catalog.building.assembly import assemble  # imports numba

    buildings = []
    for layout in layouts:
        if any(not underlay.lines.is_empty for underlay in _source_lines(layout)):
            with suppress(UnreadableError):
                buildings.append(
                    _building(layout, assemble(layout, options.full_profile(), may_be_empty=True))
                )
    return buildings


def _source_lines(layout: Layout) -> tuple[Underlay, ...]:
    """What a person checks and traces rooms over: a drawing's own lines, or the faces of a model's walls."""
    if layout.underlays:
        return tuple(layout.underlays)
    underlays = []
    for storey in sorted({wall.storey for wall in layout.walls} & {space.storey for space in layout.spaces}):
        parts = shapely.get_parts([wall.shape for wall in layout.walls if wall.storey == storey])
        faces = [*shapely.get_rings(parts), *parts[shapely.get_dimensions(parts) == 1]]
        underlays.append(
            Underlay(shapely.multilinestrings(faces) or shapely.MultiLineString(), storey=storey)
        )
    return tuple(underlays)
