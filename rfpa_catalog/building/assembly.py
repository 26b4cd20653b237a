"""From a loader's `Layout` to a `Building`: the one place where shapes are typed, linked and split."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rfpa_catalog.building.building import Building, Dwelling, TypedSpace
from rfpa_catalog.building.checks import Checks
from rfpa_catalog.building.dwellings import split
from rfpa_catalog.building.spaces import CheckedSpaces, check_spaces
from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.geometry.stairs import Stairwells
from rfpa_catalog.geometry.survey import Survey, single_gaps, survey
from rfpa_catalog.layout import Layout, Space
from rfpa_catalog.plan import Link, TypedBy
from rfpa_catalog.reading.profile import NO_PROFILE, NOT_ROOMS, Profile
from rfpa_catalog.reading.room_types import is_ledge
from rfpa_catalog.reading.subtypes import TELLING_FITTINGS


def assemble(layout: Layout, profile: Profile = NO_PROFILE, *, may_be_empty: bool = False) -> Building:
    """Type a layout's spaces, link them, and find which dwelling has each.

    >>> from shapely import box
    >>> building = assemble(Layout([Space("Lounge", box(0, 0, 4, 5)), Space("Bed 1", box(4, 0, 7, 5))]))
    >>> [room.type for room in building.plans[0].rooms], building.links
    (['living', 'bedroom'], (Link(a=0, b=1, kind='wall', length=5.0),))

    With `may_be_empty`, a layout with no dwelling, or with no space at all, gives a building for a person to
    trace or mend.

    Raises:
        UnreadableError: It gives no dwelling, or passes a limit, or its one dwelling has a broken outline.
    """
    if layout.error:
        raise UnreadableError(layout.error)
    checked = check_spaces(layout, profile) if layout.spaces or not may_be_empty else None
    warnings, checks = [*layout.warnings, *(checked.warnings if checked else ())], _checks_for(layout)
    if checked and checked.spaces:
        layout = replace(layout, spaces=checked.spaces)
        stair_links = _stair_links(layout, checked)
        found = survey(layout, checked.polygons, checked.uses)
        spaces, links = _typed_spaces(checked, found), [*found.links.values(), *stair_links]
        if layout.building:
            dwellings, links, left_out = split(layout, checked.uses, links, found.openings)
            warnings += left_out
        else:
            rooms = tuple([space for space, use in enumerate(checked.uses) if use not in NOT_ROOMS])
            dwellings = [Dwelling(rooms, layout.name)] if rooms else []
        if checks != "none":
            dwellings = only_rooms(dwellings, spaces, links, found)
    else:
        spaces, dwellings, links = (), [], []
        found = Survey({}, [], [], single_gaps(layout.gaps), [], [], False, [])
    if not (dwellings or may_be_empty):
        raise UnreadableError(_no_dwelling(layout.spaces, warnings))
    return Building(
        spaces=spaces,
        dwellings=tuple(dwellings),
        links=tuple(links),
        openings=tuple(zip(found.openings, found.gaps, strict=True)),
        unpaired_gaps=tuple(found.unpaired_gaps),
        walls=tuple(layout.walls),
        stairs=tuple(layout.stairs),
        north=layout.north if profile.north is None else profile.north,
        north_source=layout.north_source if profile.north is None else "user",
        doors_known=layout.doors_known,
        windows_known=found.windows_known,
        scaled=layout.scaled,
        doubts=tuple(layout.doubts),
        reviewed=tuple(layout.reviewed),
        recorded_links=layout.memo,
        warnings=tuple(warnings),
        checks=checks,
        underlays=tuple(layout.underlays),
        spare_views=tuple(layout.spare_views),
        ground_known=layout.ground_known,
        whole_floors=layout.building,
    )


def _checks_for(layout: Layout) -> Checks:
    """Research data, generators' pictures and our exports, which carry their doubts, are not checked."""
    if layout.research or layout.memo is not None or not (layout.scaled or layout.building):
        return "none"
    return "one piece" if not layout.building else "traced" if layout.traced else "home"


def only_rooms(
    dwellings: list[Dwelling], spaces: Sequence[TypedSpace], links: list[Link], found: Survey
) -> list[Dwelling]:
    """The dwellings without their Juliet balconies and roof voids.

    A roof void has a storey to itself, a name that gives no use, and no stair, door or window.
    """
    doors_known = any(link.kind != "wall" for link in links)
    reached = {space for link in links for space in link[:2]}.union(*(each.rooms for each in found.openings))
    top = max(space.storey for space in spaces)
    alone = found.windows_known and sum(space.storey == top for space in spaces) == 1
    no_rooms = {
        index
        for index, space in enumerate(spaces)
        if (space.use == "balcony" and is_ledge(space.name, space.width, doors_known=doors_known))
        or (space.use is None and space.storey == top and alone and index not in reached)
    }
    kept = [tuple(space for space in dwelling.spaces if space not in no_rooms) for dwelling in dwellings]
    return [each._replace(spaces=rooms or each.spaces) for each, rooms in zip(dwellings, kept, strict=True)]


def _stair_links(layout: Layout, checked: CheckedSpaces) -> list[Link]:
    """The links between storeys. Each room that a stair fills becomes a `stair` in `checked.uses`."""
    storeys, uses = [space.storey for space in layout.spaces], checked.uses
    if not layout.stairs and min(storeys) == max(storeys):
        return []
    wells = Stairwells(checked.polygons, storeys, layout.stairs)
    for space in wells.filled():
        if uses[space] not in NOT_ROOMS:
            uses[space] = "stair"
    return list(dict.fromkeys(wells.links(uses, one_dwelling=not layout.building)))


def _typed_spaces(checked: CheckedSpaces, found: Survey) -> tuple[TypedSpace, ...]:
    typed = []
    for index, (space, use) in enumerate(zip(checked.spaces, checked.uses, strict=True)):
        typed_by: TypedBy = (space.typed_by or "source") if use == space.type else "name"
        if use is None or use == "room":
            typed_by = "generic" if use else "unknown"
        (width, depth), outlook = found.sizes[index], tuple(found.outlooks[index].items())
        measured = space.polygon, space.storey, typed_by, width, depth, outlook
        stated = space.source_id, space.declared_area, space.other_names, space.groups
        fittings = tuple(sorted(TELLING_FITTINGS.intersection(space.fittings))) if space.fittings else ()
        doubt = checked.doubts.get(index)
        typed.append(TypedSpace(space.name, use, *measured, *stated, doubt, space.height, fittings))
    return tuple(typed)


def _no_dwelling(spaces: Sequence[Space], warnings: list[str]) -> str:
    names = list(dict.fromkeys(space.name for space in spaces if space.name))
    listed = f" ({', '.join(names[:8])}{', …' if len(names) > 8 else ''})" if names else ""
    advice = "if these are a dwelling's rooms, map their names in a profile"
    return "; ".join([f"its {len(spaces)} spaces{listed} make no dwelling", *warnings[:3], advice])
