"""An IFC4 model in metres: storeys, spaces, doors, windows, stairs, a zone for each dwelling, and north."""

from __future__ import annotations

import math
import uuid
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import ifcopenshell
import ifcopenshell.guid
import shapely

from rfpa_catalog.export.measures import Measures, plan_measures, room_measures
from rfpa_catalog.export.placing import bounds, moved, shifts, stairs_of
from rfpa_catalog.plan import Opening, Plan, Point, Room
from rfpa_catalog.reading.convention import (
    DWELLING_SET,
    ENTRANCE,
    LABEL_LENGTH,
    ROOM_SET,
    STOREY_HEIGHT,
    PlanFacts,
    RoomFacts,
)

Entity = Any

# Nominal heights: of a room whose source gives none, and an opening's sill and height.
_ROOM_HEIGHT = 2.5
_SILLS_AND_HEIGHTS = {"door": (0.0, 2.1), "entrance": (0.0, 2.1), "opening": (0.0, 2.1), "window": (0.9, 1.2)}
_THINNEST_DOOR = 0.06  # m: the body of a door between rooms that touch
_VALUE_TYPES = {bool: "IfcBoolean", int: "IfcInteger", float: "IfcReal", str: "IfcText"}


def write(plans: Sequence[Plan], path: Path) -> None:
    """Write one model. It can have only one north, so plans are turned to the commonest among them."""
    norths = Counter(plan.north for plan in plans if plan.north_source != "unknown")
    north = max(norths, key=norths.__getitem__, default=None)
    if north is not None:
        plans = [p if p.north_source == "unknown" else moved(p, turn=north - p.north) for p in plans]
    model = _Model(north, plans[0].plan_id)
    for plan, shift in zip(plans, shifts([bounds(plan) for plan in plans]), strict=True):
        model.add(moved(plan, shift))
    path.write_text(model.to_text(), encoding="utf-8")


class _Model:
    """A model being built. GlobalIds follow from plan ids, so that a second export revises the first."""

    def __init__(self, north: float | None, key: str) -> None:
        self._file = ifcopenshell.file(schema="IFC4")
        self._new = self._file.create_entity
        self._seed, self._counts = key, Counter[tuple[str, str]]()
        self._origin = self._new("IfcAxis2Placement3D", self._point(0, 0, 0))
        self._up = self._new("IfcDirection", (0.0, 0.0, 1.0))
        context = self._new("IfcGeometricRepresentationContext", None, "Model", 3, 1e-5, self._origin)
        if north is not None:
            angle = math.radians(north)
            context.TrueNorth = self._new("IfcDirection", (math.sin(angle), math.cos(angle)))
        self._contexts = {
            name: self._new(
                "IfcGeometricRepresentationSubContext",
                ContextIdentifier=name,
                ContextType="Model",
                ParentContext=context,
                TargetView=view,
            )
            for name, view in (("Body", "MODEL_VIEW"), ("Axis", "GRAPH_VIEW"))
        }
        units = {"LENGTHUNIT": "METRE", "AREAUNIT": "SQUARE_METRE", "PLANEANGLEUNIT": "RADIAN"}
        assigned = [self._new("IfcSIUnit", UnitType=kind, Name=name) for kind, name in units.items()]
        project = self._root(
            "IfcProject",
            Name="Floor plans",
            RepresentationContexts=[context],
            UnitsInContext=self._new("IfcUnitAssignment", assigned),
        )
        site = self._root("IfcSite", Name="Site", ObjectPlacement=self._placed(None))
        self._building = self._root("IfcBuilding", Name="Plans", ObjectPlacement=self._placed(site))
        self._parts: dict[Entity, list[Entity]] = defaultdict(list, {project: [site], site: [self._building]})
        self._contents: dict[Entity, list[Entity]] = defaultdict(list)
        self._storeys: dict[int, Entity] = {}

    def add(self, plan: Plan) -> None:
        """Add a plan's spaces in a zone, and its openings and stairs."""
        self._seed = plan.plan_id
        rooms = enumerate(zip(plan.rooms, room_measures(plan), strict=True), 1)
        spaces = [self._space(room, number, own, scaled=plan.scaled) for number, (room, own) in rooms]
        zone = self._root("IfcZone", Name=plan.plan_id[:LABEL_LENGTH], ObjectType="Dwelling")
        self._root("IfcRelAssignsToGroup", RelatedObjects=spaces, RelatingGroup=zone)
        self._add_properties(zone, DWELLING_SET, PlanFacts.of(plan).model_dump() | plan_measures(plan))
        for opening in plan.openings:
            self._opening(opening)
        for line, lower, upper in stairs_of(plan):
            foot, head = line.coords
            ends = [self._point(*foot, 0), self._point(*head, (upper - lower) * STOREY_HEIGHT)]
            shape = self._shape("Axis", "Curve3D", self._new("IfcPolyline", ends))
            self._element("IfcStair", lower, None, Name="Stair", Representation=shape)

    def to_text(self) -> str:
        """The text of the model."""
        for whole, parts in self._parts.items():
            self._seed = whole.GlobalId
            self._root("IfcRelAggregates", RelatingObject=whole, RelatedObjects=parts)
        for storey, elements in self._contents.items():
            self._seed = storey.GlobalId
            self._root(
                "IfcRelContainedInSpatialStructure", RelatedElements=elements, RelatingStructure=storey
            )
        self._file.header.file_name.originating_system = "rfpa-catalog"
        return str(self._file.to_string())

    def _space(self, room: Room, number: int, measures: Measures, *, scaled: bool) -> Entity:
        storey = self._storey(room.storey)
        space = self._root(
            "IfcSpace",
            Name=str(number),
            LongName=room.name[:LABEL_LENGTH],
            ObjectType=room.type,
            ObjectPlacement=self._placed(storey),
            Representation=self._prism(room.polygon, room.height or _ROOM_HEIGHT),
            CompositionType="ELEMENT",
            PredefinedType="EXTERNAL" if room.type == "balcony" else "INTERNAL",
        )
        self._parts[storey].append(space)
        self._add_properties(space, ROOM_SET, RoomFacts.of(room).model_dump() | measures)
        if scaled:
            sizes = [self._new("IfcQuantityArea", Name="NetFloorArea", AreaValue=round(room.area, 4))]
            if room.height:
                sizes += [self._new("IfcQuantityLength", Name="FinishCeilingHeight", LengthValue=room.height)]
            quantities = self._root("IfcElementQuantity", Name="Qto_SpaceBaseQuantities", Quantities=sizes)
            self._define(space, quantities)
        return space

    def _opening(self, opening: Opening) -> None:
        """Add an opening, with its origin at its start on the wall's centre line and its x axis along it."""
        (x0, y0), (x1, y1) = opening.start, opening.end
        width, half = math.dist(opening.start, opening.end), max(opening.thickness, _THINNEST_DOOR) / 2
        sill, height = _SILLS_AND_HEIGHTS[opening.kind]
        along = self._new("IfcDirection", ((x1 - x0) / width, (y1 - y0) / width, 0.0))
        axes = self._new("IfcAxis2Placement3D", self._point(x0, y0, sill), self._up, along)
        if opening.kind == "opening":
            line = self._new("IfcPolyline", [self._point(0, 0, 0), self._point(width, 0, 0)])
            shape = self._shape("Axis", "Curve3D", line)
            self._element("IfcVirtualElement", opening.storey, axes, Name="Opening", Representation=shape)
            return
        self._element(
            "IfcWindow" if opening.kind == "window" else "IfcDoor",
            opening.storey,
            axes,
            Name=opening.kind.capitalize(),
            ObjectType=ENTRANCE if opening.kind == "entrance" else None,
            Representation=self._prism(shapely.box(0, -half, width, half), height),
            OverallHeight=height,
            OverallWidth=width,
        )

    def _element(self, kind: str, level: int, axes: Entity | None, **attributes: Any) -> None:
        storey = self._storey(level)
        element = self._root(kind, ObjectPlacement=self._placed(storey, axes), **attributes)
        self._contents[storey].append(element)

    def _storey(self, level: int) -> Entity:
        if level not in self._storeys:
            height = level * STOREY_HEIGHT
            axes = self._new("IfcAxis2Placement3D", self._point(0, 0, height))
            placement = self._placed(self._building, axes)
            self._storeys[level] = self._root(
                "IfcBuildingStorey", Name=f"Storey {level}", ObjectPlacement=placement, Elevation=height
            )
            self._parts[self._building].append(self._storeys[level])
        return self._storeys[level]

    def _add_properties(self, owner: Entity, name: str, facts: Mapping[str, Any]) -> None:
        properties = [
            self._new("IfcPropertySingleValue", key, None, self._new(_VALUE_TYPES[type(value)], value))
            for key, value in facts.items()
            if value not in (None, "")
        ]
        self._define(owner, self._root("IfcPropertySet", Name=name, HasProperties=properties))

    def _define(self, owner: Entity, definition: Entity) -> None:
        self._root("IfcRelDefinesByProperties", RelatedObjects=[owner], RelatingPropertyDefinition=definition)

    def _prism(self, polygon: shapely.Polygon, height: float) -> Entity:
        rings = shapely.get_rings(shapely.orient_polygons(shapely.remove_repeated_points(polygon)))
        outer, *holes = [self._loop(shapely.get_coordinates(ring).tolist()) for ring in rings]
        if holes:
            profile = self._new("IfcArbitraryProfileDefWithVoids", "AREA", None, outer, holes)
        else:
            profile = self._new("IfcArbitraryClosedProfileDef", "AREA", None, outer)
        solid = self._new("IfcExtrudedAreaSolid", profile, self._origin, self._up, height)
        return self._shape("Body", "SweptSolid", solid)

    def _loop(self, corners: list[Point]) -> Entity:
        points = [self._point(*corner) for corner in corners[:-1]]
        return self._new("IfcPolyline", [*points, points[0]])

    def _shape(self, name: str, kind: str, item: Entity) -> Entity:
        shown = self._new("IfcShapeRepresentation", self._contexts[name], name, kind, [item])
        return self._new("IfcProductDefinitionShape", None, None, [shown])

    def _placed(self, within: Entity | None, axes: Entity | None = None) -> Entity:
        parent = None if within is None else within.ObjectPlacement
        return self._new("IfcLocalPlacement", parent, self._origin if axes is None else axes)

    def _point(self, *coordinates: float) -> Entity:
        return self._new("IfcCartesianPoint", tuple(map(float, coordinates)))

    def _root(self, kind: str, **attributes: Any) -> Entity:
        """A new entity with a GlobalId (an IfcRoot), which is the same in every export of its plan."""
        self._counts[self._seed, kind] += 1
        name = f"rfpa-catalog:{self._seed}:{kind}:{self._counts[self._seed, kind]}"
        guid = ifcopenshell.guid.compress(uuid.uuid5(uuid.NAMESPACE_URL, name).hex)
        return self._new(kind, guid, **attributes)
