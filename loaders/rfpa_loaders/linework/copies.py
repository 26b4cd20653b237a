"""Which views are plans of their own, and not sections, details, or a plan that is drawn once more."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import combinations, islice, product

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.reasons import Reason
from rfpa_loaders.linework.captions import Caption
from rfpa_loaders.linework.clusters import commonest
from rfpa_loaders.linework.labels import ROOM_USES, SLEEPING
from rfpa_loaders.linework.room_names import PRIVATE
from rfpa_loaders.linework.titles import is_roof, is_second_plan, is_superseded, shows_no_plan, variant
from rfpa_loaders.linework.views import View

_CEILINGS = 2.2, 3.9  # m: the height of a room
_SAME_SIZE, _SAME_PROPORTIONS = 0.92, 0.85
_SAME_ROOM = 0.03  # of its area
_MOVED = 1.5  # m: how far a name may be moved within its room, to make way for furniture or wiring
_MOSTLY = 0.75  # of a copy's names are where they are in the other view
_FEWEST_NAMES = 3  # that show one view to be another
_MOST_TRIES = 400  # ways to lay one view over another
_NEXT_DOOR = 6.0  # m: mirror images that stand nearer to each other are a pair of dwellings

_Marks = tuple[list[str | None], np.ndarray]  # the uses of some rooms, and their places as complex numbers


def plans_once(views: Sequence[View], rating: Callable[[View], float], warnings: list[str]) -> list[View]:
    """The views that are plans, each once. Of a plan's copies, the one with the best rating is kept.

    Views that look alike are twins, and both count, if their titles name different storeys or buildings, or
    if someone has outlined the rooms of each.
    """
    plans = [view for view in views if not (_is_section(view, views) or _is_bare_roof(view))] or list(views)
    kept: list[View] = []
    for view in sorted(plans, key=lambda view: (is_second_plan(view.title), -len(view.captions))):
        original = next((other for other in kept if _is_copy(view, other)), None)
        if original is None:
            kept.append(view)
            continue
        other, best = sorted((view, original), key=lambda each: (not is_superseded(each.title), rating(each)))
        if best.level is None and other.level is not None:
            best.title, best.level = other.title, other.level
        best.storey.doubts += _doubts_of_copy(best, other)
        best.copies += [other, *other.copies]
        kept[kept.index(original)] = best
    warnings += [
        f"the view {view.called!r} is left out, as a section, detail or copy"
        for view in views
        if view not in kept
    ]
    return [view for view in views if view in kept]


def _doubts_of_copy(kept: View, copy: View) -> list[Reason]:
    """A doubt if a copy has other bedrooms, or is mirrored or stretched, and so may be no copy."""
    if is_superseded(copy.title) and not is_superseded(kept.title):
        return []
    as_full = len(copy.captions) >= len(kept.captions)
    if _bedrooms(copy) > _bedrooms(kept) or (as_full and _bedrooms(copy) < _bedrooms(kept)):
        return [Reason("copies_differ")]
    if not as_full or is_second_plan(kept.title) or is_second_plan(copy.title):
        return []
    mirrored = not (_lies_over(copy, kept) or _lies_over(kept, copy))
    return [Reason("copy_may_be_twin")] if mirrored or _is_stretched(copy, kept) else []


def _is_stretched(copy: View, kept: View) -> bool:
    """Whether two views that were read alike, and with no doubt, have other proportions."""
    if copy.names != kept.names or copy.storey.doubts or kept.storey.doubts:
        return False
    proportions = []
    for view in (copy, kept):
        if len(rooms := _private_rooms(view)) < _FEWEST_NAMES:
            return False
        corners = shapely.get_coordinates(shapely.oriented_envelope(shapely.geometrycollections(rooms)))
        sides = np.hypot(*np.diff(corners[:3], axis=0).T)
        proportions.append(sides.max() / sides.min())
    return bool(min(proportions) < _SAME_PROPORTIONS * max(proportions))


def _is_bare_roof(view: View) -> bool:
    """Whether a view shows a roof with no room to live in: at most a terrace and the head of the stair."""
    return not view.lived_in and (is_roof(view.title) or view.uses - {None} == {"balcony", "stair"})


def _bedrooms(view: View) -> int:
    return sum(caption.use in SLEEPING for caption in view.captions)


def _is_section(view: View, views: Sequence[View]) -> bool:
    """Whether a view is titled as no plan, or looks like a section: no doors, and rooms all of one height.

    Unless the signs are plain, it is none if it has a room to live in that no plan has.
    """
    plans = [
        other for other in views if other is not view and (other.has_doors or not shows_no_plan(other.title))
    ]
    if view.has_doors and not view.uses.isdisjoint(SLEEPING):
        return False
    repeats = all(
        any(use in other.uses for other in plans) for use in view.uses & {"living", "kitchen", *SLEEPING}
    )
    if shows_no_plan(view.title) and repeats:
        return True
    boxes = shapely.bounds([space.polygon for space in view.storey.spaces if space.name]).reshape(-1, 4)
    height, alike = commonest(boxes[:, 3] - boxes[:, 1], 0.04)
    if view.has_doors or len(alike) < max(2, 2 / 3 * len(boxes)) or not _CEILINGS[0] < height < _CEILINGS[1]:
        return False
    if plans and len(alike) == len(boxes) > _FEWEST_NAMES and not view.storey.gaps:
        return True
    if any(other.has_doors for other in plans):
        return repeats or shows_no_plan(view.title) or len(alike) == len(boxes)
    return repeats and view.level is None and any(len(other.captions) > len(view.captions) for other in plans)


def _is_copy(view: View, original: View) -> bool:
    """Whether a view shows all or a part of another once more."""
    if None not in (view.level, original.level) and view.level != original.level:
        return False
    if is_second_plan(view.title) and not is_second_plan(original.title) and view.uses <= original.uses:
        return True
    named = [{caption.name for caption in each.captions if caption.use} for each in (view, original)]
    only_repeats = named[0] <= named[1] and not (view.has_stair or original.has_stair)
    if "kitchen" in original.uses - view.uses and not view.uses.isdisjoint(SLEEPING) and not only_repeats:
        return False  # an upper floor, whose walls stand on those below
    sizes = sorted(each.box.area for each in (view, original))
    if (
        view.kitchens == original.kitchens
        and _bedrooms(view) != _bedrooms(original)
        and sizes[0] < _SAME_SIZE * sizes[1]
        and "bathroom" in view.uses
    ):
        return False  # another type of flat, planned in the same way
    if (view.reading.outlined and original.reading.outlined) or _are_numbered_apart(view, original):
        return False
    if _lies_over(view, original):
        return True
    slight = view.level is None and 0 < len(view.captions) < len(original.captions) / 2
    if slight and only_repeats and "bathroom" not in view.uses and "kitchen" in original.uses:
        return True  # a scrap of it
    alike = len(named[0]) > _FEWEST_NAMES and named[0] == named[1] and _have_like_rooms(view, original)
    return view.distance(original) > _NEXT_DOOR and (alike or _lies_over(view, original, mirrored=True))


def _private_rooms(view: View) -> list[BaseGeometry]:
    """The bedrooms and bathrooms that are named, from the smallest. Having walls, they are traced surely."""
    names = {caption.name for caption in view.captions if caption.use in PRIVATE}
    return sorted((space.polygon for space in view.storey.spaces if space.name in names), key=shapely.area)


def _have_like_rooms(one: View, other: View) -> bool:
    """Whether two views have as many bedrooms and bathrooms, of the same sizes."""
    ours, theirs = (np.array([room.area for room in _private_rooms(view)]) for view in (one, other))
    return len(ours) == len(theirs) > 1 and bool(np.allclose(ours, theirs, rtol=_SAME_ROOM))


def _lies_over(view: View, other: View, *, mirrored: bool = False) -> bool:
    """Whether most of a view's names, or of its rooms' middles, can be laid on like ones of another view."""
    pairs = (_names(view.captions), _names(other.captions)), (_middles(view), _middles(other))
    return any(_coincide((uses, spots.conj() if mirrored else spots), its) for (uses, spots), its in pairs)


def _are_numbered_apart(one: View, other: View) -> bool:
    """Whether two views' titles, or the flat numbers in them, name different dwellings."""
    names = [{variant(view.title)} - {""} for view in (one, other)]
    if not all(names):
        names = [{group for space in view.storey.spaces for group in space.groups} for view in (one, other)]
    return all(names) and names[0].isdisjoint(names[1])


def names_coincide(names: Sequence[Caption], others: Sequence[Caption]) -> bool:
    """Whether some names can be moved, turned and scaled so that most of them fall on others."""
    return _coincide(_names(names), _names(others))


def _coincide(marks: _Marks, others: _Marks) -> bool:
    (uses, spots), (other_uses, other_spots) = marks, others
    if len(uses) < _FEWEST_NAMES or (Counter(uses) & Counter(other_uses)).total() < _MOSTLY * len(uses):
        return False
    alike = np.equal.outer(np.array(uses, object), np.array(other_uses, object))
    options = [np.flatnonzero(row) for row in alike]
    rarest = sorted((i for i in range(len(uses)) if len(options[i])), key=lambda i: len(options[i]))[:6]
    anchors = sorted(combinations(rarest, 2), key=lambda pair: -abs(spots[pair[0]] - spots[pair[1]]))
    tries = ((a, b, c, d) for a, b in anchors for c, d in product(options[a], options[b]) if c != d)
    for a, b, c, d in islice(tries, _MOST_TRIES):
        turn = (other_spots[d] - other_spots[c]) / (spots[b] - spots[a] or 1)
        laid = other_spots[c] + (spots - spots[a]) * turn
        met = ((np.abs(laid[:, None] - other_spots) < _MOVED) & alike).any(axis=1).sum()
        if met >= max(_MOSTLY * len(uses), _FEWEST_NAMES) and (
            met > _FEWEST_NAMES + 1 or 0.8 < abs(turn) < 1.25
        ):
            return True
    return False


def _names(captions: Sequence[Caption]) -> _Marks:
    names = [caption for caption in captions if caption.use in ROOM_USES]
    return [name.use for name in names], np.array([complex(*name.centre) for name in names])


def _middles(view: View) -> _Marks:
    """The rooms that are named; or where hardly any are, all of them, with what their contents show."""
    named = {caption.name: caption.use for caption in view.captions if caption.use in ROOM_USES}
    spaces = [space for space in view.storey.spaces if space.name in named or len(named) < _FEWEST_NAMES]
    middles = shapely.get_coordinates(shapely.centroid([space.polygon for space in spaces]))
    return [named.get(space.name, space.type) for space in spaces], middles @ (1, 1j)
