"""A model's IfcSpaces: their outlines, names, zones and declared areas."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from ifcopenshell.util.placement import get_local_placement
from ifcopenshell.util.unit import calculate_unit_scale

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Space
from rfpa_catalog.plan import ROOM_TYPES
from rfpa_catalog.reading.names import read_name, space_use
from rfpa_catalog.reading.profile import NOT_ROOMS, Profile
from rfpa_loaders.ifc.bodies import GRID, Body, bodies, drawn_outlines
from rfpa_loaders.ifc.parsing import Entity, Model

_USUAL_HEIGHT = 2.5  # m, for a space that is only an outline
_SAME_FLOOR = 1.0  # m: spaces whose floors differ by less may lie over each other
_INSIDE_SHARE = 0.8  # the share of a space that must lie in another to be inside it
_AREA_NAMES = ("netfloorarea", "netarea", "netfootprintarea", "area", "grossfloorarea")  # best first
# Quantities of a space's clear height, best first. `Height` may reach to the slab, over a false ceiling.
_HEIGHT_NAMES = ("clearheight", "finishceilingheight", "netheight")
_ROOM_HEIGHTS = 1.0, 12.0  # m
_LEVEL_CEILING = 0.05  # m by which a ceiling may rise and be level
_MAC_ROMAN = re.compile(r"[\x00-\xff]*[\x80-\x9f][\x00-\xff]*")  # Latin-1 has no letters at 80 to 9F
# What offices call the property that holds a room's flat number.
_FLAT_NUMBER = re.compile(
    r"(apartment|apt|flat|unit|dwelling|wohnung|wohneinheit|whg|we|top|logement|appartement|woning|bouwnummer"
    r"|vivienda|alloggio|lägenhet|leilighet|lejlighed|huoneisto|asunto|mieszkanie|квартира)"
    r"s?[\W_]*(number|nummer|nr|no|num|id|name)?\W*|(номер|№)\W*квартиры|(numéro|n°)\W*(de\W*)?logement",
    re.IGNORECASE,
)


class ModelSpace(NamedTuple):
    """A space, not yet on a storey, with its floor's and ceiling's heights.

    Attributes:
        storey_id: The id of its IfcBuildingStorey, whose stated height is `elevation`.
    """

    space: Space
    use: str | None
    floor: float
    ceiling: float
    storey_id: int | None
    elevation: float | None


def read_spaces(model: Model, profile: Profile) -> tuple[list[ModelSpace], list[Space]]:
    """The spaces that have a shape, each place once, and those that have none."""
    entities = model.by_type("IfcSpace")
    solids = bodies(model, entities, cut=True)
    shapes = {key: (body.footprint, body.bottom, body.top) for key, body in solids.items() if body.footprint}
    unbuilt = [each for each in entities if each.Representation and each.id() not in shapes]
    drawn = drawn_outlines(model, unbuilt)
    shapes |= {key: (outline, z, z + _USUAL_HEIGHT) for key, (outline, z) in drawn.items()}
    metres, square_metres = calculate_unit_scale(model), calculate_unit_scale(model, "AREAUNIT")
    zones = _zones(model)
    spaces, shapeless = [], []
    for entity in entities:
        outline, floor, ceiling = shapes.get(entity.id(), (shapely.Polygon(), 0.0, 0.0))
        outline = shapely.set_precision(outline, GRID, mode="pointwise").simplify(2 * GRID)
        name, other_names = _names(entity, profile)
        area, numbers = _properties(entity)
        # Some exporters state no unit of area, and mean the square of their unit of length.
        areas = [area * unit for unit in (square_metres, metres**2)] if area else []
        area = next((area for area in areas if outline.area / 10 < area < outline.area * 10), None)
        space = Space(name, outline, other_names=other_names, source_id=entity.GlobalId, declared_area=area)
        height = _height(entity, solids.get(entity.id()), metres)
        space = space._replace(groups=(*zones[entity.id()], *numbers), height=height)
        if outline:
            use = "gross" if getattr(entity, "PredefinedType", None) == "GFA" else space_use(space, profile)
            if use not in (None, "room") or not _is_external(entity):
                spaces.append(ModelSpace(space, use, floor, ceiling, *_storey(entity, metres)))
        elif not entity.IsDecomposedBy:
            shapeless.append(space)
    built = {each.space.source_id for each in spaces}
    return _without_shared_ids(_without_overlays(spaces)), [s for s in shapeless if s.source_id not in built]


def elevation_of(storey: Entity) -> float:
    """An IfcBuildingStorey's height in metres: as it states, or else that of its placement."""
    stated = storey.Elevation
    height = stated if isinstance(stated, float) else get_local_placement(storey.ObjectPlacement)[2, 3]
    return float(height * calculate_unit_scale(storey.file))


def _is_external(entity: Entity) -> bool:
    """Whether a space is declared to be out of doors."""
    kinds = (getattr(entity, name, None) for name in ("PredefinedType", "InteriorOrExteriorSpace"))
    return "EXTERNAL" in kinds


def _without_shared_ids(spaces: list[ModelSpace]) -> list[ModelSpace]:
    """The spaces, with no `source_id` on those that share a GlobalId, since it does not tell them apart."""
    counts = Counter(each.space.source_id for each in spaces)
    return [
        each
        if counts[each.space.source_id] == 1
        else each._replace(space=each.space._replace(source_id=None))
        for each in spaces
    ]


def _names(entity: Entity, profile: Profile) -> tuple[str, tuple[str, ...]]:
    """The name to show, and the others. LongName is the name and Name the number, but not in every model."""
    texts = (text.strip() for text in (entity.LongName, entity.Name) if isinstance(text, str))
    names = [_decoded(text) for text in texts if text]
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


def _decoded(name: str) -> str:
    """A name whose `\\X\\` escapes hold Mac Roman, as ArchiCAD once wrote them, in its true letters."""
    return name.encode("latin-1").decode("mac-roman") if _MAC_ROMAN.fullmatch(name) else name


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
    areas, numbers = {}, []
    for item in _definitions(entity):
        name = str(item[0]).replace(" ", "").lower()
        if item.is_a("IfcQuantityArea"):
            if name in _AREA_NAMES or not re.search("wall|ceiling|door|window|surface", name):
                areas[name] = item.AreaValue
        elif (name in _AREA_NAMES or _FLAT_NUMBER.fullmatch(name)) and getattr(item, "NominalValue", None):
            value = item.NominalValue.wrappedValue
            if name in _AREA_NAMES:
                areas.setdefault(name, value)
            elif type(value) in (str, int) and str(value).strip():
                numbers.append(str(value).strip())
    values = (areas.get(name) for name in (*_AREA_NAMES, *areas))
    return next((value for value in values if isinstance(value, float) and value > 0), None), numbers


def _height(entity: Entity, body: Body | None, metres: float) -> float | None:
    """A space's clear height in metres: as its quantities state it, or else as its body has it.

    Under a sloping ceiling the quantities give the ridge or more, so there the body decides.
    """
    headroom = body.headroom if body else None
    sloping = body and headroom and headroom < body.top - body.bottom - _LEVEL_CEILING
    lengths = (item for item in _definitions(entity) if item.is_a("IfcQuantityLength"))
    stated = {str(item[0]).replace(" ", "").lower(): item.LengthValue for item in lengths}
    stated = {name: value * metres for name, value in stated.items() if isinstance(value, float)}
    heights = [headroom] if sloping else [*map(stated.get, _HEIGHT_NAMES), headroom or stated.get("height")]
    return next((round(h, 3) for h in heights if h and _ROOM_HEIGHTS[0] <= h <= _ROOM_HEIGHTS[1]), None)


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


def _without_overlays(spaces: list[ModelSpace]) -> list[ModelSpace]:
    """Drop second copies of a room, and areas laid over several rooms, whose names become `groups`.

    Revit exports its rooms, its engineers' spaces and its area plans all as IfcSpace.
    """
    outlines = np.array([each.space.polygon for each in spaces], object)
    floors = np.array([each.floor for each in spaces])
    areas = shapely.area(outlines)
    inner, outer = shapely.STRtree(outlines).query(shapely.point_on_surface(outlines), predicate="within")
    level = (outer != inner) & (np.abs(floors[outer] - floors[inner]) < _SAME_FLOOR)
    outer, inner = outer[level], inner[level]
    shared = shapely.area(shapely.intersection(outlines[outer], outlines[inner]))
    covered = shared >= _INSIDE_SHARE * areas[inner]
    contents = defaultdict(list)
    for whole, part in zip(outer[covered].tolist(), inner[covered].tolist(), strict=True):
        contents[whole].append(part)

    _refuse_merged_storeys([(spaces[whole], spaces[part]) for whole in contents for part in contents[whole]])

    dropped = {index for index, each in enumerate(spaces) if each.use == "gross"}
    groups = defaultdict(list)
    for whole in sorted(contents, key=lambda index: (_vagueness(spaces[index].use), index), reverse=True):
        parts = [part for part in contents[whole] if part not in dropped]
        least_share = _INSIDE_SHARE if len(parts) == 1 or spaces[whole].use else 0.6
        full = areas[parts].sum() >= least_share * areas[whole]
        if whole in dropped or (full and (len(parts) > 1 or whole in contents.get(parts[0], ()))):
            dropped.add(whole)
            for part in parts if len(parts) > 1 else ():
                groups[part].append(spaces[whole].space.name)
    return [
        each._replace(space=each.space._replace(groups=(*each.space.groups, *groups[index])))
        for index, each in enumerate(spaces)
        if index not in dropped
    ]


def _refuse_merged_storeys(overlaid: list[tuple[ModelSpace, ModelSpace]]) -> None:
    """Refuse a model with two storeys' rooms at one height, whose doors cannot be told apart."""
    clashes = [
        first
        for first, second in overlaid
        if {first.use, second.use} <= {*ROOM_TYPES, "room"}
        and len({first.storey_id, second.storey_id} - {None}) == 2
        and (first.use != second.use or _are_floors_apart(first.elevation, second.elevation))
    ]
    if len(clashes) > 2:
        raise UnreadableError("the rooms of two of its storeys lie at the same height; export it again")


def _are_floors_apart(first: float | None, second: float | None) -> bool:
    return first is None or second is None or abs(first - second) > 2 * _SAME_FLOOR


def _vagueness(use: str | None) -> int:
    """How little a use says, from 0 to 3. Of two spaces in one place, the vaguer is the copy."""
    return 3 if use in NOT_ROOMS else 2 if use is None else 1 if use == "room" else 0
