"""A building as the properties of its floors and shared spaces, and the links across its dwellings' edges."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple, Self

import shapely

from rfpa_catalog.building.building import Building
from rfpa_catalog.store.properties import FLOOR, SHARED_SPACE, Properties
from rfpa_catalog.store.record import outline_texts

# What a link joins: the key of a floor or shared space, a dwelling's index, or that with a room's index.
End = str | int | tuple[int, int]
WHOLE = ""  # the key of the building itself


class BuildingRecord(NamedTuple):
    """What the graph shows of a building, or of some of its storeys.

    Attributes:
        dwellings: The `outline_key` of each room of each dwelling, on whichever storey.
        positions: By a dwelling's index, the properties that tell where its plan lies.
        parts: The properties of each floor and shared space, by a key that holds while its outline does.
        links: The type, the two ends and the properties of each.
    """

    dwellings: list[list[bytes]]
    positions: dict[int, Properties]
    parts: dict[str, Properties]
    links: list[tuple[str, End, End, Properties]]

    @classmethod
    def empty(cls) -> Self:
        return cls([], {}, {}, [])


def building_record(building: Building, storeys: Collection[int] | None = None) -> BuildingRecord:
    """The record of a building. With `storeys`, of their floors and the links that have an end on them."""
    from rfpa_catalog.building.neighbours import find_neighbours  # imports numba

    found = find_neighbours(building, storeys)
    positions = {dwelling: position._asdict() for dwelling, position in found.positions.items()}
    parts, links = {}, list[tuple[str, End, End, Properties]]()
    for floor in found.floors:
        parts[f" {floor.storey}"] = _known(floor._asdict(), FLOOR)
        links.append(("HAS_FLOOR", WHOLE, f" {floor.storey}", {}))
    ends: dict[int, End] = {}  # by a space's index
    for dwelling, each in enumerate(building.dwellings):
        ends |= {index: (dwelling, room) for room, index in enumerate(sorted(each.spaces))}
        floors = dict.fromkeys(f" {building.spaces[index].storey}" for index in each.spaces)
        links += [("ON_FLOOR", dwelling, key, {}) for key in floors if key in parts]
    met = Counter[bytes]()
    for space, text in zip(found.shared, outline_texts([each.polygon for each in found.shared]), strict=True):
        outline = outline_key(space.storey, text)
        met[outline] += 1
        ends[space.space] = key = f" {space.storey} {outline.hex()} {met[outline]}"
        area = round(space.polygon.area, 4) if building.scaled else None
        shown = {"polygon": text, "area": area, "inferred": space.inferred or None}
        parts[key] = _known(space._asdict() | shown, SHARED_SPACE)
        links.append(("HAS_SPACE", f" {space.storey}", key, {}))
    links += [("OPENS_ONTO", ends[a], ends[b], {}) for a, b in found.opens_onto]
    for kind, measure, sized in (("PARTY_WALL", "length", found.party_walls), ("ABOVE", "area", found.above)):
        links += [(kind, ends[a], ends[b], {} if size is None else {measure: size}) for a, b, size in sized]
    return BuildingRecord(dwelling_keys(building), positions, parts, links)


def dwelling_keys(building: Building) -> list[list[bytes]]:
    """The `outline_key` of each room of each dwelling, in the order of its plan's rooms."""
    spaces = [building.spaces[index] for each in building.dwellings for index in sorted(each.spaces)]
    keys = iter(outline_keys([space.storey for space in spaces], [space.polygon for space in spaces]))
    return [list(islice(keys, len(dwelling.spaces))) for dwelling in building.dwellings]


def outline_keys(storeys: Iterable[int], polygons: Sequence[shapely.Polygon]) -> list[bytes]:
    """The `outline_key` that each of these would have as a stored room."""
    return list(map(outline_key, storeys, outline_texts(polygons)))


def outline_key(storey: int, polygon: str) -> bytes:
    """A hash of a room's stored storey and polygon, by which its space in a building is known."""
    return hashlib.blake2b(f"{storey} {polygon}".encode(), digest_size=8).digest()


def with_only(building: Building, dwellings: Collection[int]) -> Building:
    """The building with just these dwellings. The others' spaces are retired, and do not become shared."""
    kept = tuple(each for index, each in enumerate(building.dwellings) if index in dwellings)
    absent = {space for each in building.dwellings for space in each.spaces}
    absent.difference_update(*(each.spaces for each in kept))
    return replace(building, dwellings=kept, retired=(*building.retired, *sorted(absent)))


def _known(values: Properties, keys: Collection[str]) -> Properties:
    return {key: value for key, value in values.items() if key in keys and value is not None}
