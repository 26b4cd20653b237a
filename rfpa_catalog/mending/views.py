"""A drawing's view that was read as a building of its own, and that a person says is part of another."""

import math
from collections.abc import Sequence

from rfpa_catalog.building.edits.marks import find_view
from rfpa_catalog.building.edits.values import Edit, MereCopy, SetStorey
from rfpa_catalog.mending.subject import Subject
from rfpa_catalog.store.buildings import BuildingState, as_read, building_states
from rfpa_catalog.store.stored import StoredPlan

_SAME_AREA = 0.02  # the share by which a room's area may differ, where its view is laid over another
_SAME_VIEW = 0.8  # the share of their rooms that a view and a building must have in common


def other_buildings(subject: Subject) -> list[BuildingState]:
    """The other buildings that a subject's file holds."""
    states = building_states(subject.transaction, file_ids=[subject.file_id]) if subject.state else []
    return [state for state in states if state.building_id != subject.name and not state.retired]


def read_apart(subject: Subject, edit: Edit) -> list[list[StoredPlan]]:
    """The live plans of each other building that may be the spare view that an edit takes in or dismisses."""
    if not (isinstance(edit, SetStorey | MereCopy) and edit.view):
        return []
    view, scale = find_view(subject.edited.draft, edit.view), subject.edited.scale
    areas = [space.polygon.area / scale**2 for space in view.spaces]
    found = []
    for state in other_buildings(subject) if areas else ():
        spaces = as_read(subject.transaction, state).spaces
        if _are_alike(areas, [space.polygon.area for space in spaces]):
            other = Subject(subject.transaction, subject.edited, state)
            found.append(
                [plan for plan in other.plans_on({each.storey for each in spaces}) if not plan.retired]
            )
    return [plans for plans in found if plans]


def _are_alike(areas: Sequence[float], others: Sequence[float]) -> bool:
    left = list(others)
    for area in areas:
        if same := [other for other in left if math.isclose(area, other, rel_tol=_SAME_AREA)]:
            left.remove(same[0])
    return len(others) - len(left) >= _SAME_VIEW * max(len(areas), len(others))
