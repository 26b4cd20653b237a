"""A model's IfcSpaces: their outlines, names, zones and declared areas."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from ifcopenshell.util.unit import calculate_unit_scale

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Space
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.reading.names import NOT_ROOMS, read_name, space_use
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.ifc.bodies import GRID, bodies, drawn_outlines
from rfpa_loaders.ifc.parsing import Entity, Model

_USUAL_HEIGHT = 2.5  # m, for a space that is only an outline
_SAME_FLOOR = 1.0  # m
_COVERS = 0.8  # the share of a space that must lie in another to be inside it
_AREAS = ("netfloorarea", "netarea", "netfootprintarea", "area", "grossfloorarea")  # best first
# What offices call the property that holds a room's flat number.
_FLAT_PROPERTY = re.compile(
    r"(apartment|apt|flat|unit|dwelling|wohnung|wohneinheit|whg|we|top|logement|appartement|woning|bouwnummer"
    r"|vivienda|alloggio|lägenhet|leilighet|lejlighed|huoneisto|asunto|mieszkanie|квартира)"
    r"s?[\W_]*(number|nummer|nr|no|num|id|name)?\W*|(номер|№)\W*квартиры|(numéro|n°)\W*(de\W*)?logement",
    re.IGNORECASE,
)


class Volume(NamedTuple):
    """A space, not yet on a storey, with its floor's and ceiling's heights.

    Attributes:
        filed_on: The id of its IfcBuildingStorey, whose stated height is `elevation`.
    """

    space: Space
    use: str | None
    floor: float
    ceiling: float
    filed_on: int | None
    elevation: float | None


def read_spaces(model: Model, profile: Profile) -> tuple[list[Volume], list[Space]]:
    """The spaces that have a shape, each place once, and those that have none."""
    entities = list({entity.GlobalId: entity for entity in model.by_type("IfcSpace")}.values())
    solids = bodies(model, entities, cut=True)
    shapes = {key: (body.footprint, body.bottom, body.top) for key, body in solids.items() if body.footprint}
    drawn = drawn_outlines(
        model, [each for each in entities if each.Representation and each.id() not in shapes]
    )
    shapes |= {key: (outline, z, z + _USUAL_HEIGHT) for key, (outline, z) in drawn.items()}
    metres, square_metres = calculate_unit_scale(model), calculate_unit_scale(model, "AREAUNIT")
    zones = _zones(model)
    volumes, shapeless = [], []
    for entity in entities:
        outline, floor, ceiling = shapes.get(entity.id(), (shapely.Polygon(), 0.0, 0.0))
        outline = shapely.set_precision(outline, GRID, mode="pointwise").simplify(2 * GRID)
        name, other_names = _names(entity, profile)
        area, flats = _properties(entity)
        areas = [area * unit for unit in (square_metres, metres**2)] if area else []
        space = Space(
            name,
            outline,
            other_names=other_names,
            groups=(*zones[entity.id()], *flats),
            source_id=entity.GlobalId,
            # Some exporters state no unit of area, and mean the square of their unit of length.
            declared_area=next(
                (area for area in areas if outline.area / 10 < area < outline.area * 10), None
            ),
        )
        if outline:
            use = "gross" if getattr(entity, "PredefinedType", None) == "GFA" else space_use(space, profile)
            volumes.append(Volume(space, use, floor, ceiling, *_storey(entity, metres)))
        elif not entity.IsDecomposedBy:
            shapeless.append(space)
    return _without_overlays(volumes), shapeless


def _names(entity: Entity, profile: Profile) -> tuple[str, tuple[str, ...]]:
    """The name to show, and the others. LongName is the name and Name the number, but not in every model."""
    names = [
        text.strip() for text in (entity.LongName, entity.Name) if isinstance(text, str) and text.strip()
    ]
    if len(names) == 2 and read_name(names[1], profile) in (*ROOM_TYPES, "room"):
        is_number = not re.search(r"[^\W\d_]{2}", names[0]) and not read_name(names[0], profile)
        if is_number or read_name(names[0], profile) == "gross":
            names.reverse()
    # A description or a type may be any remark, so it counts only where there are no words for a name.
    if not any(re.search(r"[^\W\d_]{3}", name) for name in names):
        remarks = (text for text in (entity.Description, entity.ObjectType) if isinstance(text, str))
        if not any(read_name(name, profile) for name in names):
            names = [text for text in remarks if read_name(text, profile)][:1] + names
    return names[0] if names else "", tuple(names[1:])


def _zones(model: Model) -> dict[int, list[str]]:
    """The names of the zones, and of the larger spaces, that each space is part of."""
    parts: dict[Entity, list[Entity]] = defaultdict(list)
    for link in model.by_type("IfcRelAssignsToGroup"):
        if link.RelatingGroup and link.RelatingGroup.is_a() in ("IfcZone", "IfcGroup"):
            parts[link.RelatingGroup] += link.RelatedObjects or ()
    for link in model.by_type("IfcRelReferencedInSpatialStructure"):
        if link.RelatingStructure and link.RelatingStructure.is_a() == "IfcSpatialZone":
            parts[link.RelatingStructure] += link.RelatedElements or ()
    for link in model.by_type("IfcRelAggregates"):
        if link.RelatingObject and link.RelatingObject.is_a() == "IfcSpace":
            parts[link.RelatingObject] += link.RelatedObjects or ()
    zones = defaultdict(list)
    for zone, members in parts.items():
        name = (zone.Name or getattr(zone, "LongName", None) or "").strip()
        inside = [*members, *(each for member in members for each in parts.get(member, ()))]
        for member in inside if name else ():
            zones[member.id()].append(name)
    return zones


def _properties(entity: Entity) -> tuple[float | None, list[str]]:
    """The floor area that a space declares, in the model's unit, and its flat numbers."""
    areas, flats = {}, []
    for item in _definitions(entity):
        name = str(item[0]).replace(" ", "").lower()
        if item.is_a("IfcQuantityArea"):
            if name in _AREAS or not re.search("wall|ceiling|door|window|surface", name):
                areas[name] = item.AreaValue
        elif (name in _AREAS or _FLAT_PROPERTY.fullmatch(name)) and getattr(item, "NominalValue", None):
            value = item.NominalValue.wrappedValue
            if name in _AREAS:
                areas.setdefault(name, value)
            elif type(value) in (str, int) and str(value).strip():
                flats.append(str(value).strip())
    values = (areas.get(name) for name in (*_AREAS, *areas))
    return next((value for value in values if isinstance(value, float) and value > 0), None), flats


def _definitions(entity: Entity) -> Iterator[Entity]:
    for link in entity.IsDefinedBy:
        definition = getattr(link, "RelatingPropertyDefinition", None)
        yield from getattr(definition, "HasProperties", None) or getattr(definition, "Quantities", None) or ()


def _storey(entity: Entity, metres: float) -> tuple[int | None, float | None]:
    for link in entity.Decomposes:
        if link.RelatingObject and link.RelatingObject.is_a("IfcBuildingStorey"):
            elevation = link.RelatingObject.Elevation
            return link.RelatingObject.id(), elevation * metres if isinstance(elevation, float) else None
    return None, None


def _without_overlays(volumes: list[Volume]) -> list[Volume]:
    """Leaves out second copies of a room, and areas laid over several, whose names those keep as groups.

    Revit exports its rooms, its engineers' spaces and its area plans all as IfcSpace.
    """
    outlines = np.array([volume.space.polygon for volume in volumes], object)
    floors = np.array([volume.floor for volume in volumes])
    areas = shapely.area(outlines)
    outer, inner = shapely.STRtree(outlines).query(shapely.point_on_surface(outlines), predicate="within")[
        ::-1
    ]
    level = (outer != inner) & (np.abs(floors[outer] - floors[inner]) < _SAME_FLOOR)
    outer, inner = outer[level], inner[level]
    covered = shapely.area(shapely.intersection(outlines[outer], outlines[inner])) >= _COVERS * areas[inner]
    contents = defaultdict(list)
    for whole, part in zip(outer[covered].tolist(), inner[covered].tolist(), strict=True):
        contents[whole].append(part)

    _check_storeys([(volumes[whole], volumes[part]) for whole in contents for part in contents[whole]])

    dropped = {index for index, volume in enumerate(volumes) if volume.use == "gross"}
    groups = defaultdict(list)
    for whole in sorted(contents, key=lambda index: (_vagueness(volumes[index].use), index), reverse=True):
        parts = [part for part in contents[whole] if part not in dropped]
        full = (
            areas[parts].sum() >= (_COVERS if len(parts) == 1 or volumes[whole].use else 0.6) * areas[whole]
        )
        if whole in dropped or (full and (len(parts) > 1 or whole in contents.get(parts[0], ()))):
            dropped.add(whole)
            for part in parts if len(parts) > 1 else ():
                groups[part].append(volumes[whole].space.name)
    return [
        volume._replace(space=volume.space._replace(groups=(*volume.space.groups, *groups[index])))
        for index, volume in enumerate(volumes)
        if index not in dropped
    ]


def _check_storeys(overlaid: list[tuple[Volume, Volume]]) -> None:
    """Rooms of different storeys in one place are no copies, and their doors cannot be told apart."""
    clashes = [
        first
        for first, second in overlaid
        if {first.use, second.use} <= {*ROOM_TYPES, "room"}
        and len({first.filed_on, second.filed_on} - {None}) == 2
        and (first.use != second.use or _are_floors_apart(first.elevation, second.elevation))
    ]
    if len(clashes) > 2:
        raise UnreadableError("the rooms of two of its storeys lie at the same height; export it again")


def _are_floors_apart(first: float | None, second: float | None) -> bool:
    return first is None or second is None or abs(first - second) > 2 * _SAME_FLOOR


def _vagueness(use: str | None) -> int:
    """Of two spaces in one place, the one whose name says less is the copy."""
    return 3 if use in NOT_ROOMS else 2 if use is None else 1 if use == "room" else 0
