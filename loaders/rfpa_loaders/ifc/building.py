"""From an IFC file to a `Layout`."""

from __future__ import annotations

from difflib import SequenceMatcher
from pathlib import Path
from statistics import median

import numpy as np
import shapely

from rfpa_catalog import limits
from rfpa_catalog.errors import OtherFormatError, UnreadableError
from rfpa_catalog.layout import Layout, Space
from rfpa_catalog.reading.names import space_use
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.ifc import convention
from rfpa_loaders.ifc.balconies import slab_balconies
from rfpa_loaders.ifc.fabric import Fabric
from rfpa_loaders.ifc.files import companions, read_with
from rfpa_loaders.ifc.levels import Levels
from rfpa_loaders.ifc.north import north_of
from rfpa_loaders.ifc.parsing import Model, has_lost_spaces, new_log, open_model
from rfpa_loaders.ifc.spaces import read_spaces

_THINNEST_WALL = 0.06  # m: spaces that are closer, with no wall between, are open to each other
_ROOM_AREAS = (0.5, 2000.0)  # m²: outside these, the middling space shows that the unit is wrong
_EXPORT_ROOMS = (
    "export it again with its rooms as spaces: in Revit place Rooms and export them; in Archicad export Zones"
)


def read_model(path: Path, profile: Profile) -> list[Layout]:
    """The dwellings of one of our own exports; or else the model as one building."""
    if owners := read_with(path):
        raise OtherFormatError(f"it has doors and no spaces, and is read with {owners[0].name}")
    log = new_log()
    model = open_model(path, log)
    lost = has_lost_spaces(model, log)
    exported = [] if lost or not model.by_type("IfcProject") else convention.layouts(model)
    return exported or [_building(path, model, profile, lost=lost)]


def _building(path: Path, model: Model, profile: Profile, *, lost: bool) -> Layout:
    """The spaces of a model, with its own walls, doors and stairs and those of its companions."""
    _check_contents(model)
    volumes, shapeless = read_spaces(model, profile)
    if not volumes:
        raise UnreadableError(f"none of its spaces is a room with a shape; {_EXPORT_ROOMS}")
    if not _ROOM_AREAS[0] < (area := median(v.space.polygon.area for v in volumes)) < _ROOM_AREAS[1]:
        raise UnreadableError(
            f"its spaces measure about {area:.3g} m² each, so its unit of length is wrong; export it again"
        )
    others = _companion_models(path)
    models = [model, *others.values()]
    levels = Levels(volumes)
    fabric = Fabric(models, levels)
    spaces = [v.space._replace(storey=storey) for v, storey in zip(volumes, levels.of_space, strict=True)]
    uses = [volume.use for volume in volumes]
    for volume, storey in levels.stairwell_storeys(fabric.gaps):
        spaces.append(volume.space._replace(storey=storey, source_id=f"{volume.space.source_id}/{storey}"))
        uses.append(volume.use)
    spaces += slab_balconies(models, spaces, uses, fabric, levels, profile)
    north, reason = north_of(model)
    layout = Layout(
        spaces,
        fabric.gaps,
        fabric.stairs,
        fabric.walls,
        building=True,
        north=north or 0.0,
        north_source="unknown" if north is None else "file",
        open_within=_THINNEST_WALL if _shows_its_walls(spaces, fabric) else None,
        origins={"units": "the model's own", "north": reason},
    )
    if others:
        layout.origins["doors"] = ", ".join(other.name for other in others)
    if fabric.shapeless_doors:
        layout.warnings.append(f"{fabric.shapeless_doors} of its doors have no shape, and are left out")
    if lost:
        layout.doubts.append("a space that the model lists is missing from the file, and may be a bedroom")
    if any("\ufffd" in space.name for space in spaces):
        layout.warnings.append("some names are not in UTF-8 or IFC's own escapes; export it again, unedited")
    _report_shapeless(layout, shapeless, profile)
    return layout


def _check_contents(model: Model) -> None:
    if not model.by_type("IfcProject"):
        raise UnreadableError("it has no IfcProject, and so no units; export it again")
    count = len(model.by_type("IfcSpace"))
    if not count:
        raise UnreadableError(f"it has no spaces (IfcSpace); {_EXPORT_ROOMS}")
    if count > limits.SPACES:
        raise UnreadableError(
            f"it has {count:,} spaces, over the limit of {limits.SPACES:,}; export a building at a time"
        )


def _shows_its_walls(spaces: list[Space], fabric: Fabric) -> bool:
    """Whether spaces that touch, with no wall between, are open to each other.

    They are not where most neighbours touch so: then the spaces run to the middle of walls that are left out.
    """
    outlines = np.array([space.polygon for space in spaces], object)
    storeys = np.array([space.storey for space in spaces])
    neighbours = unwalled = 0
    for storey in set(storeys.tolist()):
        rooms = outlines[storeys == storey]
        grown = shapely.buffer(rooms, 0.3, join_style="mitre")
        first, second = shapely.STRtree(rooms).query(grown, predicate="intersects")
        first, second = first[first < second], second[first < second]
        touching = shapely.dwithin(rooms[first], rooms[second], _THINNEST_WALL)
        seams = shapely.intersection(grown[first[touching]], rooms[second[touching]])
        walls = shapely.STRtree([wall.shape for wall in fabric.walls if wall.storey == storey])
        walled = walls.query(shapely.point_on_surface(seams), predicate="dwithin", distance=0.2)[0]
        neighbours += len(first)
        unwalled += len(seams) - len(set(walled.tolist()))
    return unwalled <= (max(3, 0.6 * neighbours) if fabric.walls else 0.6 * neighbours)


def _companion_models(path: Path) -> dict[Path, Model]:
    """Of companions that are revisions of each other, the one named most like the model, then the last."""
    ranked = sorted(
        companions(path), key=lambda other: (SequenceMatcher(None, path.stem, other.stem).ratio(), other.name)
    )
    models: dict[Path, Model] = {}
    taken: set[str] = set()
    for other in reversed(ranked):
        try:
            model = open_model(other, new_log())
        except UnreadableError as error:
            raise UnreadableError(f"its doors are in {other.name}, where {error}") from error
        doors = {door.GlobalId for door in model.by_type("IfcDoor")}
        if taken.isdisjoint(doors):
            models[other] = model
            taken |= doors
    return models


def _report_shapeless(layout: Layout, spaces: list[Space], profile: Profile) -> None:
    """A space with no shape may be anyone's, so one that may be a bedroom puts every count in doubt."""
    for space in spaces:
        message = (
            f"the space {space.name or space.source_id!r} has no shape that can be built, and is left out"
        )
        layout.warnings.append(message)
        if space_use(space, profile) in ("bedroom", "room", None) and not layout.doubts:
            layout.doubts.append(f"{message}; it may be a bedroom")
