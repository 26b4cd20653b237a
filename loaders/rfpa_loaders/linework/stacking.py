"""Which views are the storeys of one building, and which only stand side by side."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
import shapely

from rfpa_catalog.reading.names import space_use
from rfpa_catalog.reading.profile import USES, Profile
from rfpa_catalog.reasons import Reason
from rfpa_loaders.linework.clusters import cheapest_pairs
from rfpa_loaders.linework.copies import names_coincide
from rfpa_loaders.linework.labels import SLEEPING
from rfpa_loaders.linework.titles import variant
from rfpa_loaders.linework.views import View
from rfpa_loaders.storey_titles import ROOF
from rfpa_loaders.storeys import align, turned_to

_SAME_OUTLINE = 0.6  # the overlap at which two storeys with no stair are one over the other
_OUTBUILDING = 5.0  # m: rooms that are further from a dwelling, and not lived in, are none of it
_SMALLEST_BEDROOM = 5.0  # m²
_KITCHENS_OF_A_HOUSE = 2
_COMMON_USES = "stair", "lift", "shared", "shaft"
_OTHER_BUILDING = 1e6  # m: how far apart two views count as whose titles name different buildings


def buildings(views: Sequence[View], titled: set[int], profile: Profile) -> list[list[View]]:
    """The views of each building, each with its storey's level set.

    Titles decide what is stacked. Without them, only a view with no kitchen is laid over another.

    Args:
        titled: The storeys that the file's titles name, whether or not their views were read.
    """
    counts = Counter(view.level for view in views)
    for view in views:
        cooked_beside = any(other.level == view.level and "kitchen" in other.uses for other in views)
        if counts[view.level] > 1 and (not view.lived_in or (cooked_beside and "kitchen" not in view.uses)):
            view.level = None  # a shed by another view's title, or an upper floor whose title was copied
    levels: dict[int, list[View]] = defaultdict(list)
    for view in views:
        if view.level is not None:
            levels[view.level].append(view)
    stacks = _by_titles([levels[level] for level in sorted(levels)])
    untitled = [view for view in views if view.level is None]
    for view in (view for view in untitled if "kitchen" in view.uses):
        _place_ground_floor(view, stacks)
    for view in sorted(untitled, key=lambda view: "living" not in view.uses):
        if "kitchen" not in view.uses:
            _place_untitled(view, stacks)
    whole = [stack for stack in stacks if not _is_fragment(stack, profile)]
    if any({"kitchen", "bedroom"} <= _uses(stack) for stack in whole):
        stacks = whole
    for stack in stacks:
        for view in stack:
            view.storey.level = view.level or 0
        others = len(titled - {-1, ROOF}) > 1 or sum(view.lived_in for own in stacks for view in own) > 1
        if len(stack) == 1:
            stack[0].storey.doubts += _stairs_to_nowhere(stack[0], profile, others=others)
        _drop_service_spaces(stack, profile)
    _doubt_lone_storeys(stacks)
    return stacks


def _by_titles(levels: list[list[View]]) -> list[list[View]]:
    """Stacks of titled views. Where a level is drawn several times, each goes on the nearest stack."""
    stacks: list[list[View]] = []
    for views in levels:
        apart = np.array([[_apart(view, stack[-1]) for stack in stacks] for view in views])
        below = dict(cheapest_pairs(apart**2)) if stacks else {}
        for index, view in enumerate(views):
            if index in below:
                stacks[below[index]].append(view)
            else:
                stacks.append([view])
    if len({len(views) for views in levels}) > 1:
        for stack in stacks:
            stack[0].storey.doubts.append(Reason("storeys_uneven"))
    return stacks


def _apart(view: View, other: View) -> float:
    if variant(view.title) != variant(other.title):
        return _OTHER_BUILDING
    return view.distance(other) if view.page != other.page else view.box.centroid.distance(other.box.centroid)


def _uses(stack: Sequence[View]) -> set[str | None]:
    return {use for view in stack for use in view.uses}


def _is_fragment(stack: Sequence[View], profile: Profile) -> bool:
    """Whether some views are too little for a home, as a kitchen's detail or the cells of a table are."""
    lost_a_room = any(doubt.code == "name_outside_rooms" for view in stack for doubt in view.storey.doubts)
    if lost_a_room or any(view.reading.outlined for view in stack):
        return False
    spaces = [space for view in stack for space in view.storey.spaces]
    slept_in = [space for space in spaces if space_use(space, profile) in (*SLEEPING, None)]
    studio = {"living", "bathroom"} <= _uses(stack)
    return not studio and all(space.polygon.area < _SMALLEST_BEDROOM for space in slept_in)


def _place_ground_floor(view: View, stacks: list[list[View]]) -> None:
    """Put a view with a kitchen and no title under the upper floors that lack one, or else by itself."""
    upper = [stack for stack in stacks if "kitchen" not in _uses(stack) and (stack[0].level or 0) > 0]
    if len(upper) == 1 and _uses(upper[0]) & {*SLEEPING} and _fits_over(view, upper[0][0]):
        view.level = 0
        upper[0].insert(0, view)
    else:
        stacks.append([view])


def _fits_over(below: View, above: View) -> bool:
    """Whether two views have stairs to join them, or else the same outline."""
    if below.has_stair and above.has_stair:
        return True
    return align(below.storey, turned_to(below.storey, above.storey))[1] > _SAME_OUTLINE


def _drop_service_spaces(stack: Sequence[View], profile: Profile) -> None:
    """Leave out the bays and yards of a cellar, and all but the core of a block's storey with no home."""
    block = any(view.kitchens > 1 for view in stack)
    for view in stack:
        if not (view.lived_in or view.reading.outlined) and (block or view.storey.level < 0):
            kept = _COMMON_USES if block else USES
            known = [space for space in view.storey.spaces if space_use(space, profile) in kept]
            view.storey.spaces = known or view.storey.spaces[:1]


def _doubt_lone_storeys(stacks: Sequence[list[View]]) -> None:
    """Bedrooms that are drawn with no kitchen, and lie over nothing, may be the upper floor of any house."""
    if any("kitchen" not in _uses(stack) and "bedroom" in _uses(stack) for stack in stacks):
        for stack in stacks:
            kitchens = sum(view.kitchens for view in stack)
            if 0 < kitchens <= _KITCHENS_OF_A_HOUSE and not stack[0].reading.outlined:
                stack[0].storey.doubts.append(Reason("views_unclear"))


def _place_untitled(view: View, stacks: list[list[View]]) -> None:
    """Put a view with no kitchen and no title over the dwelling that it completes, or beside the nearest."""

    def apart(stack: list[View]) -> float:
        return min(view.distance(other) for other in stack)

    nearest = sorted(stacks, key=apart)
    for stack in nearest[:2]:
        below, uses = stack[-1], _uses(stack)
        second_flat = "living" in view.uses & uses and "kitchen" not in uses
        climbs = view.has_stair and below.has_stair
        if not second_flat and (view.lived_in or climbs or view.reading.outlined) and _fits_over(below, view):
            levels = [other.level or 0 for other in stack]
            lived_in = not view.uses.isdisjoint(("living", *SLEEPING))
            view.level = max(levels) + 1 if lived_in else min(levels) - 1
            rivals = [o for o in stack if o.uses & {*SLEEPING} and not o.uses & {"kitchen", "living"}]
            unlike = climbs and not view.names <= below.names
            if not unlike and names_coincide(view.captions, below.captions):  # it may as well be a copy
                rivals.append(below)
            if lived_in and (rivals or any(apart(o) < 2 * apart(stack) for o in nearest if o is not stack)):
                view.storey.doubts.append(Reason("views_unclear"))
            stack.append(view)
            return
    if "living" in view.uses or not nearest or {"room", "bathroom"} <= view.uses:
        stacks.append([view])
        return
    host = min(nearest[0], key=view.distance)
    if not view.uses.isdisjoint(SLEEPING):
        host.storey.doubts.append(Reason("bedrooms_drawn_apart"))
    if host.distance(view) < _OUTBUILDING or (host.page == view.page and view.reading.outlined):
        host.take_in(view)


def _stairs_to_nowhere(view: View, profile: Profile, *, others: bool) -> list[Reason]:
    """A doubt if a building's only view has a stair and no bedroom, and one for each stair within a dwelling.

    Many a whole bungalow has a stair to its roof, so that is no doubt unless the file shows `others`: more
    plans, or the titles of more storeys.
    """
    storey, doubt = view.storey, Reason("storey_not_drawn")
    if view.has_stair and view.uses.isdisjoint(SLEEPING):
        return [doubt]
    uses = [space_use(space, profile) for space in storey.spaces]
    whole = sum(use in SLEEPING for use in uses) > 1 and {"kitchen", "living"} <= view.uses
    if whole and not (others or view.reading.outlined):
        return []
    wells = shapely.union_all(storey.stairwells)
    one_home = uses.count("kitchen") < 2 and uses.count("living") < 2  # else a hall may be everyone's
    private = [
        space.polygon
        for space, use in zip(storey.spaces, uses, strict=True)
        if use in ("living", "dining", "kitchen") or (use == "hall" and one_home)
    ]
    return [
        doubt.at(*stair.centroid.coords[0])
        for stair in storey.stairs
        if not stair.intersects(wells) and (shapely.area(shapely.intersection(stair, private)) > 1).any()
    ]
