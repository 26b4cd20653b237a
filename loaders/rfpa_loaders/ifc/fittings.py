"""A model's beds, WCs, hobs and other fittings, by which rooms with no name are typed."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection

import shapely
from ifcopenshell.util.element import get_predefined_type, get_type

from rfpa_catalog.layout import Space
from rfpa_catalog.reading.fittings import furnished, read_fitting
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.ifc.bodies import Body, bodies, sides_of
from rfpa_loaders.ifc.parsing import Entity, Model
from rfpa_loaders.ifc.storeys import Storeys
from rfpa_loaders.linework.fittings import Fitting

# Exporters file sanitary fittings and furniture under any of these.
_CLASSES = ("IfcFurnishingElement", "IfcFlowTerminal", "IfcBuildingElementProxy", "IfcVehicle")
_PREDEFINED = {
    **{"TOILETPAN": "wc", "WCSEAT": "wc", "BATH": "bath", "SHOWER": "shower", "WASHHANDBASIN": "basin"},
    **{"SINK": "sink", "BED": "bed", "SOFA": "sofa", "DESK": "desk", "ELECTRICCOOKER": "hob"},
    **{"REFRIGERATOR": "fridge", "FRIDGE_FREEZER": "fridge", "WASHINGMACHINE": "washer"},
}
_BED_WIDTHS, _BED_LENGTHS = (0.8, 2.2), (1.85, 2.3)  # m
_MATTRESS_HEIGHTS = (0.25, 0.68)  # m: a table is higher
_MATTRESS_SHARE = 0.75  # of a bed, seen from above. A sofa's back and arms leave its seat less.
_SUNK = 0.3  # m: the most that a fitting reaches below its floor


def read_fittings(
    models: list[Model], storeys: Storeys, only: Collection[str] | None = None
) -> dict[int, list[Fitting]]:
    """The fittings that are recognised on each storey, or `only` those of some kinds."""
    found = defaultdict(list)
    for model in models:
        elements = (each for each in model.by_type("IfcElement") if any(map(each.is_a, _CLASSES)))
        named = {element: _named_kind(element) for element in elements}
        wanted = [element for element, kind in named.items() if kind or element.is_a("IfcFurnishingElement")]
        wanted = [element for element in wanted if only is None or named[element] in only]
        solids = bodies(model, wanted)
        for element in wanted:
            body = solids.get(element.id())
            kind = body and (named[element] or ("bed" if _is_bed_shaped(body) else None))
            if body and kind and (below := storeys.floor_below(body.hull, body.bottom + _SUNK)):
                found[below[0]].append(Fitting(kind, shapely.oriented_envelope(body.hull)))
    return found


def furnish(spaces: list[Space], fittings: dict[int, list[Fitting]], profile: Profile) -> list[Space]:
    """The spaces, with what the fittings whose middles lie in each add to its name."""
    middles = {
        storey: shapely.STRtree([each.shape.centroid for each in own]) for storey, own in fittings.items()
    }
    return [
        furnished(
            space, [fittings[space.storey][i].kind for i in tree.query(space.polygon, "contains")], profile
        )
        if (tree := middles.get(space.storey))
        else space
        for space in spaces
    ]


def _is_bed_shaped(body: Body) -> bool:
    """Whether furniture has a bed's length and width, and most of its top is at a mattress's height."""
    width, length = (math.hypot(*side) for side in sides_of(body.hull))
    if not (_BED_WIDTHS[0] <= width <= _BED_WIDTHS[1] and _BED_LENGTHS[0] <= length <= _BED_LENGTHS[1]):
        return False
    heights = body.points[body.faces, 2] - body.bottom
    higher = Body(body.points, body.faces[heights.max(axis=1) > _MATTRESS_HEIGHTS[1]]).footprint
    level = Body(body.points, body.faces[heights.min(axis=1) >= _MATTRESS_HEIGHTS[0]]).footprint
    return bool((level - higher).area > _MATTRESS_SHARE * width * length)


def _named_kind(element: Entity) -> str | None:
    """The first fitting that an element's predefined type, its type's name or its own texts name."""
    if element.is_a("IfcVehicle"):
        return "car"
    family = get_type(element)
    names = (family and family.Name, element.Name, element.ObjectType, element.Description)
    named = (read_fitting(name) for name in names if isinstance(name, str))
    return _PREDEFINED.get(get_predefined_type(element) or "") or next(filter(None, named), None)
