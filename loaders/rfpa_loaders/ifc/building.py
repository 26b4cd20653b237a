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
from rfpa_catalog.reading.fittings import with_fittings
from rfpa_catalog.reading.names import HABITABLE_AREA, space_use
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.reasons import Reason
from rfpa_loaders.ifc import convention
from rfpa_loaders.ifc.balconies import slab_balconies
from rfpa_loaders.ifc.elements import Elements
from rfpa_loaders.ifc.enclosures import enclosed_spaces, floors_of
from rfpa_loaders.ifc.files import companions, read_with
from rfpa_loaders.ifc.fittings import furnish, read_fittings
from rfpa_loaders.ifc.north import north_of
from rfpa_loaders.ifc.parsing import Model, has_lost_spaces, new_log, open_model
from rfpa_loaders.ifc.spaces import ModelSpace, read_spaces
from rfpa_loaders.ifc.storeys import Storeys, walled_elevations

_THINNEST_WALL = 0.06  # m: spaces that are closer, with no wall between, are open to each other
_ROOM_AREAS = (0.5, 2000.0)  # m²: a median space outside these shows that the unit is wrong
_MOST_UNWALLED = 0.6  # of the pairs of neighbouring spaces: more than any open plan explains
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
    others = _companion_models(path)
    models = [model, *others.values()]
    found, shapeless = read_spaces(model, profile)
    if found:
        spaces, elements = _modelled_rooms(found, models, profile)
    else:
        elements, shapeless = Elements(models, floors_of(model)), []
        spaces = enclosed_spaces(model, elements, read_fittings(models, elements.storeys))
        if not spaces:
            raise UnreadableError(
                f"it has no spaces (IfcSpace), and its walls enclose no room; {_EXPORT_ROOMS}"
            )
    spaces += slab_balconies(models, spaces, elements, profile)
    north, reason = north_of(model)
    layout = Layout(
        spaces,
        elements.gaps,
        elements.stairs,
        elements.walls,
        building=True,
        traced=not found,
        ground_known=elements.storeys.ground_known,
        north=north or 0.0,
        north_source="unknown" if north is None else "file",
        open_within=_THINNEST_WALL if found and _walls_are_modelled(spaces, elements) else None,
        origins={"units": "the model's own", "north": reason},
    )
    if not found:
        # With a wall missing, two rooms may be read as one.
        layout.doubts += [Reason("unread_content", name=name) for name in elements.shapeless_walls[:1]]
        layout.warnings.append(
            "it has no spaces, so its rooms are found from its walls, and typed by what is in them"
        )
    if others:
        layout.origins["doors"] = ", ".join(other.name for other in others)
    if elements.shapeless_doors:
        layout.warnings.append(f"{elements.shapeless_doors} of its doors have no shape, and are left out")
    if lost:
        layout.doubts.append(Reason("space_missing"))
    if any("\ufffd" in space.name for space in spaces):
        layout.warnings.append("some names are not in UTF-8 or IFC's own escapes; export it again, unedited")
    _report_shapeless(layout, shapeless, profile)
    return layout


def _modelled_rooms(
    found: list[ModelSpace], models: list[Model], profile: Profile
) -> tuple[list[Space], Elements]:
    """A model's own spaces on their storeys, and its elements. Fittings type those whose names do not."""
    if not _ROOM_AREAS[0] < (area := median(each.space.polygon.area for each in found)) < _ROOM_AREAS[1]:
        raise UnreadableError(
            f"its spaces measure about {area:.3g} m² each, so its unit of length is wrong; export it again"
        )
    storeys = Storeys(found, walled_elevations(models[0]))
    elements = Elements(models, storeys)
    spaces = [
        each.space._replace(storey=storey) for each, storey in zip(found, storeys.of_space, strict=True)
    ]
    for each, storey in storeys.stairwell_storeys(elements.gaps):
        source_id = each.space.source_id and f"{each.space.source_id}/{storey}"
        spaces.append(each.space._replace(storey=storey, source_id=source_id))
    uses = {each.use for each in found}
    untyped = any(each.use is None and each.space.polygon.area >= HABITABLE_AREA for each in found)
    if untyped or not {"living", "kitchen", "bathroom"} <= uses:  # building every fitting's shape is slow
        spaces = furnish(spaces, read_fittings(models, storeys), profile)
    else:
        sanitary = read_fittings(models, storeys, only=("wc", "bath", "shower", "washer"))
        spaces = with_fittings(
            spaces, ((f.kind, f.shape, storey) for storey, own in sanitary.items() for f in own)
        )
    return _without_roof_voids(spaces, elements, profile), elements


def _without_roof_voids(spaces: list[Space], elements: Elements, profile: Profile) -> list[Space]:
    """The spaces, less a top storey that has no known room and no door, window or stair."""
    top = max(space.storey for space in spaces)
    lower = [space for space in spaces if space.storey < top]
    reached = {gap.storey for gap in elements.gaps} | {stair.upper for stair in elements.stairs}
    named = (space_use(space, profile) for space in spaces if space.storey == top)
    return lower if top - 1 in reached and top not in reached and not any(named) else spaces


def _check_contents(model: Model) -> None:
    if not model.by_type("IfcProject"):
        raise UnreadableError("it has no IfcProject, and so no units; export it again")
    count = len(model.by_type("IfcSpace"))
    if count > limits.SPACES:
        raise UnreadableError(
            f"it has {count:,} spaces, over the limit of {limits.SPACES:,}; export a building at a time"
        )


def _walls_are_modelled(spaces: list[Space], elements: Elements) -> bool:
    """Whether the model has its walls, so that touching spaces with none between are open to each other.

    If most neighbours touch with no wall, the spaces run to the middle of walls that were left out.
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
        walls = shapely.STRtree([wall.shape for wall in elements.walls if wall.storey == storey])
        walled = walls.query(shapely.point_on_surface(seams), predicate="dwithin", distance=0.2)[0]
        neighbours += len(first)
        unwalled += len(seams) - len(set(walled.tolist()))
    return unwalled <= max(3 if elements.walls else 0, _MOST_UNWALLED * neighbours)


def _companion_models(path: Path) -> dict[Path, Model]:
    """The companion files, opened. Of several with the same doors, the one named most like the model."""
    likeness = {other: SequenceMatcher(None, path.stem, other.stem).ratio() for other in companions(path)}
    models: dict[Path, Model] = {}
    taken: set[str] = set()
    for other in sorted(likeness, key=lambda other: (likeness[other], other.name), reverse=True):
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
    """Warn of spaces with no shape. One that may be a bedroom puts every dwelling's count in doubt."""
    for space in spaces:
        name = space.name or space.source_id
        layout.warnings.append(f"the space {name!r} has no shape that can be built, and is left out")
        if space_use(space, profile) in ("bedroom", "room", None) and not layout.doubts:
            layout.doubts.append(Reason("space_without_shape", name=name))
