"""One building from its parts, for a format that hands over each dwelling and the shared spaces apart."""

from collections.abc import Sequence
from dataclasses import replace

import shapely

from rfpa_catalog.building.building import Building, Dwelling, TypedSpace
from rfpa_catalog.geometry.doorsteps import doorstep
from rfpa_catalog.layout import Gap
from rfpa_catalog.plan import Link, Opening

_DOORSTEP = 0.4  # m from the face of the wall, which is inside the narrowest landing
_SAME_FLOOR_AREA = 2.0  # m²: dwellings whose rooms overlap by more are not drawn in one frame


def joined(parts: Sequence[Building]) -> Building | None:
    """The parts as one building, in which each keeps its links and a front door leads to the space beyond.

    None if there is no dwelling, or if two lie over one another on a storey.
    """
    spaces: list[TypedSpace] = []
    dwellings: list[Dwelling] = []
    links: list[Link] = []
    openings: list[tuple[Opening, Gap]] = []
    for part in parts:
        first = len(spaces)
        spaces += part.spaces
        dwellings += [
            each._replace(spaces=_shifted(each.spaces, first), doubts=(*part.doubts, *each.doubts))
            for each in part.dwellings
        ]
        links += [link._replace(a=link.a + first, b=link.b + first) for link in part.links]
        openings += [(each._replace(rooms=_shifted(each.rooms, first)), gap) for each, gap in part.openings]
    owners = {space: index for index, dwelling in enumerate(dwellings) for space in dwelling.spaces}
    if not dwellings or _dwellings_overlap(spaces, owners):
        return None
    return replace(
        parts[0],
        spaces=tuple(spaces),
        dwellings=tuple(dwellings),
        links=tuple(links),
        openings=_with_front_doors(openings, spaces, owners),
        unpaired_gaps=tuple(gap for part in parts for gap in part.unpaired_gaps),
        walls=tuple(wall for part in parts for wall in part.walls),
        stairs=tuple(stair for part in parts for stair in part.stairs),
        windows_known=any(part.windows_known for part in parts),
        doubts=(),
        warnings=tuple(warning for part in parts for warning in part.warnings),
        whole_floors=True,
    )


def _shifted(spaces: Sequence[int], first: int) -> tuple[int, ...]:
    return tuple(space + first for space in spaces)


def _dwellings_overlap(spaces: Sequence[TypedSpace], owners: dict[int, int]) -> bool:
    """Whether rooms of two dwellings cover the same floor. A balcony may be drawn in both."""
    rooms = [index for index in owners if spaces[index].use != "balcony"]
    polygons = [spaces[index].polygon for index in rooms]
    return any(
        owners[rooms[a]] < owners[rooms[b]]
        and spaces[rooms[a]].storey == spaces[rooms[b]].storey
        and polygons[a].intersection(polygons[b]).area > _SAME_FLOOR_AREA
        for a, b in (shapely.STRtree(polygons).query(polygons).T.tolist() if rooms else ())
    )


def _with_front_doors(
    openings: Sequence[tuple[Opening, Gap]], spaces: Sequence[TypedSpace], owners: dict[int, int]
) -> tuple[tuple[Opening, Gap], ...]:
    """The openings, with each door out of a dwelling paired with the shared space that it opens onto."""
    shared = [index for index in range(len(spaces)) if index not in owners]
    tree = shapely.STRtree([spaces[index].polygon for index in shared])
    paired = []
    for opening, gap in openings:
        if opening.kind != "window" and len(opening.rooms) == 1 and (room := opening.rooms[0]) in owners:
            step = shapely.Point(doorstep(opening, spaces[room].polygon, _DOORSTEP))
            around = (shared[found] for found in tree.query(step, "within").tolist())
            beyond = [index for index in around if spaces[index].storey == opening.storey][:1]
            opening = opening._replace(rooms=tuple(sorted([room, *beyond])))
        paired.append((opening, gap))
    return tuple(paired)
