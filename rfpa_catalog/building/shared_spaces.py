"""What the spaces of no dwelling are: stairs, lifts, corridors, shafts, or something else."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from typing import Literal, NamedTuple

import shapely

from rfpa_catalog.building.building import Building, TypedSpace
from rfpa_catalog.plan import Link
from rfpa_catalog.reading.names import LONGEST_NAME, unnumbered
from rfpa_catalog.reading.vocabulary import fold
from rfpa_catalog.reading.words import read_terms

SharedType = Literal["stair", "lift", "corridor", "shaft", "other"]
CIRCULATION = ("stair", "lift", "corridor")
UNBUILT = ("gross", "ignore", "roof", "outside")  # uses of outlines that are no part of a floor

NARROWEST_LIFT, DEEPEST_LIFT = 1.35, 3.2  # m inside the shaft: from four people to a stretcher
_RECTANGULAR = 0.9  # the share of the rectangle round it that a lift's shaft fills
_STAIR_IN_SPACE = 0.3  # a stair stands in the spaces that cover this share of it
_BY_USE: dict[str | None, SharedType] = {
    "stair": "stair",
    "lift": "lift",
    "hall": "corridor",
    "shaft": "shaft",
}

# The vocabulary calls all of these `shared`, or a balcony. These parts of their names tell them apart.
_STAIR = re.compile(fold("stair|fire escape|treppe|escal|trap\\b|porras|merdiven|portiek|подъезд"))
_DECK = re.compile(
    fold(
        "deck|galler|galerij|walkway|access balcony|breezeway|(open|external) corridor|laubengang|coursive"
        "|ballatoio|pavlač|altangang|svale?gang|loftgång|luhtikäytävä|外廊下|连廊"
    )
)
_CORRIDOR = re.compile(
    fold(
        "lobby|(lift|elevator|hiss) ?hal|^h[ao]ll? |landing|corridor|passage|flur|gang|vorraum|vorplatz|holü"
        "|girişi|chodba|hodnik|portal|palier|androne|circulação|холл|коридор|厅|廳|前室|走道|走廊|ホール"
    )
)
_PLAIN_SHAFTS = ("", "shaft", "void", "schacht", "luftraum", "gaine", "vide")  # names that give no purpose


class SharedSpace(NamedTuple):
    """A space of no dwelling.

    Attributes:
        space: Its index in the building. A stair that is drawn in no space has a negative one of its own.
        inferred: Whether it is taken for a lift by its size and place, and not by its name.
        open_air: Whether a corridor is an open deck or gallery; None where the source does not tell.
    """

    type: SharedType
    name: str
    polygon: shapely.Polygon
    storey: int
    space: int
    inferred: bool = False
    open_air: bool | None = None


def shared_spaces(
    building: Building,
    storey: int,
    spaces: Sequence[int],
    owned: Collection[int],
    links: Sequence[Link],
    entered: Mapping[int, Collection[int]],
) -> list[SharedSpace]:
    """The shared spaces of one storey. A void, or a balcony that no passage leads to, is none.

    Args:
        spaces: All that are built on the storey; those in `owned` belong to a dwelling.
        links: The links between them.
        entered: For a space, the dwellings whose front doors open onto it.
    """
    common = {index: building.spaces[index] for index in spaces if index not in owned}
    beside = defaultdict[int, dict[int, Link]](dict)
    for link in links:
        if link.a in common or link.b in common:
            beside[link.a][link.b] = beside[link.b][link.a] = link
    types: dict[int, SharedType | None] = {index: named_type(space) for index, space in common.items()}
    passages = {index for index, kind in types.items() if kind in CIRCULATION}
    for index, space in common.items():
        reached = any(other in passages and link.kind != "wall" for other, link in beside[index].items())
        flats = len(entered.get(index, ()))
        if space.typed_by == "user":
            continue
        if types[index] == "other" and (flats > 1 or (flats and reached)):
            types[index] = "corridor"
        elif types[index] == "lift" and flats and space.polygon.area > DEEPEST_LIFT**2:
            types[index] = "corridor"  # a lift's lobby, which the lift's name was written in
        elif space.use == "void" or (space.use == "balcony" and not reached):
            types[index] = None
    landings = {index for index, kind in types.items() if kind in ("stair", "corridor")}
    found = []
    for index, space in common.items():
        entered_from_flat = any(each in owned and link.kind != "wall" for each, link in beside[index].items())
        ways = [link.kind for other, link in beside[index].items() if other in landings]
        lift = "lift" not in types.values() and not entered_from_flat and _is_lift(building, index, ways)
        if kind := "lift" if lift else types[index]:
            open_air = True if kind == "corridor" and _is_named_deck(space) else None
            found.append(SharedSpace(kind, space.name.strip(), space.polygon, storey, index, lift, open_air))
    return found + _stairs_in_no_space(building, storey, spaces)


def named_type(space: TypedSpace) -> SharedType:
    """What a space of no dwelling is by its use and name alone."""
    if space.use != "shared" or space.typed_by == "user":
        return _BY_USE.get(space.use, "other")
    name = space.name[:LONGEST_NAME]
    meanings = {term.meaning for term in read_terms(name)}
    if "stair" in meanings or _STAIR.search(fold(name)):
        return "stair"
    passage = "hall" in meanings or _DECK.search(fold(name)) or _CORRIDOR.search(unnumbered(name))
    return "corridor" if passage else "other"


def _is_named_deck(space: TypedSpace) -> bool:
    return space.use == "balcony" or _DECK.search(fold(space.name[:LONGEST_NAME])) is not None


def _is_lift(building: Building, index: int, ways: Sequence[str]) -> bool:
    """Whether a shaft or void is a lift: of a lift's size, beside a landing, and with no window onto it.

    One that is named for its purpose, as a riser or a light well is, is none. `ways` are the kinds of its
    links to landings.
    """
    space = building.spaces[index]
    if not (ways and building.scaled and space.use in ("shaft", "void")) or space.typed_by == "user":
        return False
    sized = space.width >= NARROWEST_LIFT and space.depth <= DEEPEST_LIFT
    if not sized or space.polygon.area < _RECTANGULAR * space.width * space.depth:
        return False
    windows = (gap for each, gap in building.openings if each.kind == "window" and gap.storey == space.storey)
    lit = any(gap.shape.dwithin(space.polygon, 0.3) for gap in windows)
    return unnumbered(space.name) in _PLAIN_SHAFTS and not lit


def _stairs_in_no_space(building: Building, storey: int, spaces: Sequence[int]) -> list[SharedSpace]:
    """The stairs of a block that are drawn with no room round them, and join no dwelling's storeys."""
    flights = [each.shape for each in building.stairs if storey in each[1:] and each.shape.area]
    place = sorted({number for each in building.stairs for number in each[1:]} | {storey}).index(storey)
    if not flights or len(building.dwellings) < 2:
        return []
    rooms = shapely.STRtree([building.spaces[i].polygon for i in spaces if building.spaces[i].use != "void"])
    private = shapely.STRtree(
        [building.spaces[end].polygon for link in building.links if link.kind == "stair" for end in link[:2]]
    )
    found: list[SharedSpace] = []
    for well in shapely.get_parts(shapely.union_all(shapely.convex_hull(flights))):
        covered = shapely.area(shapely.intersection(rooms.geometries[rooms.query(well)], well)).sum()
        within = shapely.area(shapely.intersection(private.geometries[private.query(well)], well)).sum()
        if max(covered, within) < _STAIR_IN_SPACE * well.area:
            found.append(
                SharedSpace("stair", "Stair", well, storey, -1 - place * len(building.stairs) - len(found))
            )
    return found
