"""CubiCasa5K's `model.svg`: one dwelling, in centimetres with y down, its storeys side by side."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element, ParseError, TreeBuilder, XMLParser, parse

from rfpa_catalog import limits
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Gap, Layout, Space, Wall
from rfpa_catalog.reading.profile import Profile

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry
    from svgelements import Matrix

    from rfpa_loaders.storeys import Storey

ORDER = 10

_OPEN_WITHIN = 0.04  # m: rooms with no wall between them are drawn touching
# The first word of a class decides. What is not here is left to the room's label.
_CLASSES = {
    "living": "LivingRoom Lounge",
    "bedroom": "Bedroom",
    "bathroom": "Bath",
    "kitchen": "Kitchen",
    "balcony": "Outdoor",
    "dining": "Dining EatingArea",
    "study": "Office Library Den",
    "hall": "Entry Hall HallWay DraughtLobby Landing",
    "stair": "StairWell Stairs",
    "storage": "Closet Storage DressingRoom Pantry",
    "other": "Sauna Alcove Utility Garage CarPort TechnicalRoom Garbage SwimmingPool",
}
_TYPES = {word: room_type for room_type, words in _CLASSES.items() for word in words.split()}
_FITTINGS = {
    **dict.fromkeys(("Shower", "ShowerCab", "ShowerScreen", "ShowerPlatform"), "shower"),
    **dict.fromkeys(("Bathtub", "BathtubRound", "Jacuzzi"), "bath"),
    **{"Toilet": "wc", "WashingMachine": "washer"},
}
_NO_ROOMS = {"Elevator": "lift", "OpenToBelow": "void", "Garden": "garden"}


class _NoDoctype(TreeBuilder):
    """Entities and external references can only be declared in a DOCTYPE, which CubiCasa never writes."""

    def doctype(self, name: str, pubid: str | None, system: str | None) -> None:
        raise UnreadableError("it has a DOCTYPE, whose entities we do not expand; delete that declaration")


def recognizes(path: Path, head: bytes) -> bool:
    """Whether this is an SVG with a CubiCasa floor."""
    return b"<svg" in head and re.search(rb"""class=["']Floorplan[ "']""", head) is not None


def read(path: Path, profile: Profile) -> list[Layout]:
    """The dwelling, with its storeys laid over each other."""
    from svgelements import Matrix

    from rfpa_loaders.storey_titles import storey_number
    from rfpa_loaders.storeys import stack

    try:
        root = parse(path, XMLParser(target=_NoDoctype())).getroot()
    except ParseError as error:
        raise UnreadableError(f"the SVG is damaged or cut short ({error}); copy it again") from error
    _check_nesting(root)
    scale = profile.unit or 0.01
    groups = _groups(root, Matrix.scale(scale, -scale))
    floorplans = ((group, matrix) for group, words, matrix in groups if words[0] == "Floorplan")
    drawn = {group.get("id"): _floor(group, matrix, profile) for group, matrix in floorplans}
    floors = {name: floor for name, floor in drawn.items() if floor.spaces}
    if not floors:
        raise UnreadableError("none of its floors has a Space; it holds no rooms")
    titles = dict(_titles(root))
    levels = [storey_number(titles.get(name or "", "")) for name in floors]
    titled = None not in levels and len(set(levels)) == len(levels) > 1
    for index, (floor, level) in enumerate(zip(floors.values(), levels, strict=True)):
        floor.level = (level or 0) if titled else index
        if titled and 0 not in levels and 0 < floor.level < 99:
            floor.level -= 1  # Finland's first floor is on the ground
    layout = stack(list(floors.values()))
    layout.open_within, layout.research = _OPEN_WITHIN, True
    layout.origins = {
        "units": "the profile" if profile.unit else "centimetres, as CubiCasa5K draws",
        "north": "unknown: CubiCasa5K does not record it",
    }
    return [layout]


def _check_nesting(root: Element) -> None:
    level = [root]
    for _ in range(limits.SVG_NESTING):
        level = [child for element in level for child in element]
    if level:
        raise UnreadableError(f"its elements are nested more than {limits.SVG_NESTING} deep; ungroup them")


def _floor(floorplan: Element, placed: Matrix, profile: Profile) -> Storey:
    import shapely

    from rfpa_catalog.reading.fittings import with_fittings
    from rfpa_loaders.storeys import Storey

    floor, fittings = Storey([]), []
    for group, words, matrix in _groups(floorplan, placed):
        if words[0] == "FixedFurniture":
            outline = group.find("{*}g[@class='BoundaryPolygon']")
            if words[-1] in _FITTINGS and outline is not None and (shape := _polygon(outline, matrix)):
                fittings.append((_FITTINGS[words[-1]], shape, 0))
        elif words[0] == "Stairs":
            flights = [_polygon(part, inner) for part, _, inner in _groups(group, matrix)]
            footprint = shapely.GeometryCollection([flight for flight in flights if flight]).convex_hull
            floor.stairs += [footprint] if footprint.area else []
        elif words[0] in ("Space", "Wall", "Door", "Window") and (shape := _polygon(group, matrix)):
            if words[0] == "Space":
                floor.spaces.append(_space(group, words[1:], shape, profile))
            elif words[0] == "Wall":
                floor.walls.append(Wall(shape))
            else:
                floor.gaps.append(Gap("door" if words[0] == "Door" else "window", shape))
    floor.spaces = with_fittings(floor.spaces, fittings)
    floor.stairwells = [shapely.make_valid(space.polygon) for space in floor.spaces if space.type == "stair"]
    return floor


def _space(group: Element, kind: list[str], shape: BaseGeometry, profile: Profile) -> Space:
    from rfpa_catalog.reading.names import garage_or_porch, read_name

    labels = (text.text or "" for text in group.iterfind(".//*[@id='NameLabel']/{*}text"))
    name = (" ".join(labels).strip() or " ".join(kind)).replace("UNDEFINED", "").replace("Undefined", "")
    for word in _NO_ROOMS.keys() & kind:
        return Space(_NO_ROOMS[word], shape)
    room_type = _TYPES.get(kind[0]) if kind else None
    if room_type == "kitchen" and read_name(name, profile) == "living":
        room_type = "living"  # an open kitchen that is the living room too
    if kind == ["Room"] and read_name(name, profile) is None:
        name = "Room"
    if room_type == "balcony" and any(map(garage_or_porch, (name, *kind))):
        room_type = "other"
    classes = kind[::-1] if room_type and room_type != "bathroom" else ()  # the finest first
    return Space(name, shape, room_type, other_names=tuple(classes), source_id=group.get("id"))


def _groups(parent: Element, placed: Matrix) -> Iterator[tuple[Element, list[str], Matrix]]:
    """Every group with a class below `parent`, with its class's words and its transform to metres."""
    from svgelements import Matrix

    waiting = [(group, placed) for group in reversed(parent.findall("{*}g"))]
    while waiting:
        group, matrix = waiting.pop()
        words = group.get("class", "").split()
        if words[:1] in (["Dimension"], ["SelectionControls"]):
            continue
        if transform := group.get("transform"):
            matrix = Matrix(transform) * matrix
        if words:
            yield group, words, matrix
        if words[:1] != ["FixedFurniture"]:
            waiting += [(child, matrix) for child in reversed(group.findall("{*}g"))]


def _polygon(group: Element, matrix: Matrix) -> BaseGeometry | None:
    """A group's own first polygon, in metres."""
    import shapely

    polygon = group.find("{*}polygon")
    numbers = re.findall(r"-?\d*\.?\d+(?:e[-+]?\d+)?", "" if polygon is None else polygon.get("points", ""))
    corners = [(float(x), float(y)) for x, y in zip(numbers[::2], numbers[1::2], strict=False)]
    if len(set(corners)) < 3:
        return None
    a, b, c, d, e, f = matrix.a, matrix.b, matrix.c, matrix.d, matrix.e, matrix.f
    placed = [(a * x + c * y + e, b * x + d * y + f) for x, y in corners]
    if not all(abs(x) + abs(y) < limits.COORDINATE for x, y in placed):
        raise UnreadableError("a shape has a corner that is not a number, or far off the page; copy it again")
    return shapely.Polygon(placed)


def _titles(root: Element) -> Iterator[tuple[str, str]]:
    """Each floor's id, with the title printed under it."""
    for element in root.iterfind(".//*[@class='ComposeElement']"):
        for use in element.iterfind("{*}use"):
            target = use.get("{http://www.w3.org/1999/xlink}href") or use.get("href", "")
            yield target.lstrip("#"), "".join(element.itertext())
