"""Balconies that a model has as slabs, with no space on them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.layout import Space
from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.ifc.bodies import bodies
from rfpa_loaders.ifc.fabric import Fabric
from rfpa_loaders.ifc.levels import Levels
from rfpa_loaders.ifc.parsing import Model

_STEP = 0.5  # m: the most that a balcony lies above or below its room
_SLIVER = 0.2  # m: half the width of a ledge, or of a wall that the model lacks
_LEDGE = 0.1  # m: half the depth of the shallowest French balcony
_AREAS = (1.0, 80.0)  # m²: less is a sill, and more is a roof
_REACH = 0.25  # m: from a door to the floor outside it


def slab_balconies(
    models: list[Model],
    spaces: Sequence[Space],
    uses: Sequence[str | None],
    fabric: Fabric,
    levels: Levels,
    profile: Profile,
) -> list[Space]:
    """The open-air floors above ground to which a room's door leads.

    A floor that only halls open onto is an access gallery, and one that walls enclose is a landing. One
    too narrow to stand on counts only where its slab is named as a balcony.
    """
    on_storey = defaultdict(list)
    for space, use in zip(spaces, uses, strict=True):
        on_storey[space.storey].append((space.polygon, use))
    doors = {storey: _outer_doors(storey, rooms, fabric) for storey, rooms in on_storey.items() if storey > 0}
    if not any(doors.values()):
        return []
    slabs = []
    named: set[str] = set()
    for model in models:
        entities = model.by_type("IfcSlab")
        solids = bodies(model, entities)
        slabs += [(entity.GlobalId, solids[entity.id()]) for entity in entities if entity.id() in solids]
        named.update(each.GlobalId for each in entities if read_name(str(each.Name), profile) == "balcony")

    balconies = []
    for storey, outer in doors.items():
        level = [
            (key, body) for key, body in slabs if outer and abs(body.top - levels.floors[storey]) <= _STEP
        ]
        if not level:
            continue
        walls = [wall.shape for wall in fabric.walls if wall.storey == storey]
        indoors = _enclosed([*walls, *(polygon for polygon, _ in on_storey[storey])])
        keys = shapely.STRtree([body.footprint for _, body in level])
        reached = shapely.STRtree(outer)
        taken = set()
        outdoors = shapely.union_all(keys.geometries, grid_size=1e-4) - indoors
        floors = _floors(outdoors, _SLIVER, _AREAS[0])
        called = shapely.union_all([body.footprint for key, body in level if key in named], grid_size=1e-4)
        ledges = _floors(called - indoors, _LEDGE, 0) if named else []
        floors += [ledge for ledge in ledges if not shapely.intersects(ledge, floors).any()]
        for floor in floors:
            if len(reached.query(floor, predicate="dwithin", distance=_REACH)):
                key = min(
                    (
                        level[slab][0]
                        for slab in keys.query(floor.buffer(-_LEDGE / 2), predicate="intersects")
                    ),
                    default=None,
                )
                source_id = None if key in taken else key
                balconies.append(Space("Balcony", floor, "balcony", storey, source_id=source_id))
                taken.add(key)
    return balconies


def _outer_doors(
    storey: int, rooms: list[tuple[BaseGeometry, str | None]], fabric: Fabric
) -> list[BaseGeometry]:
    """The doors with one space beside them, unless that is a hall or a stair."""
    tree = shapely.STRtree([polygon for polygon, _ in rooms])
    doors = []
    for gap in fabric.gaps:
        if gap.storey == storey and gap.kind == "door":
            beside = tree.query(gap.shape.centroid, predicate="dwithin", distance=0.45)
            if len(beside) == 1 and rooms[beside[0]][1] not in ("hall", "stair", "shared", "lift"):
                doors.append(gap.shape)
    return doors


def _enclosed(shapes: list[BaseGeometry]) -> BaseGeometry:
    """All that walls and spaces cover or surround."""
    built = shapely.union_all(shapely.buffer(shapes, 0.05, join_style="mitre"))
    filled = shapely.union_all(shapely.polygons(shapely.get_exterior_ring(shapely.get_parts(built))))
    return filled.buffer(-0.05, join_style="mitre")


def _floors(area: BaseGeometry, half_width: float, smallest: float) -> list[BaseGeometry]:
    """The parts of an area that are wide enough, and of a balcony's size."""
    roomy = area.buffer(-half_width, join_style="mitre").buffer(half_width, join_style="mitre")
    return [part.simplify(0.001) for part in shapely.get_parts(roomy) if smallest < part.area <= _AREAS[1]]
