"""A building as it was read, with a person's edits laid over it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import cached_property

import shapely

from rfpa_catalog import limits
from rfpa_catalog.building.building import Building, Dwelling, TypedSpace, nearest_dwellings
from rfpa_catalog.building.edits import answers, doors, dwellings, rooms, views
from rfpa_catalog.building.edits.draft import Draft
from rfpa_catalog.building.edits.finishing import finish
from rfpa_catalog.building.edits.marks import outline_of
from rfpa_catalog.building.edits.source import with_source
from rfpa_catalog.building.edits.values import AddRoom, Edit, SetScale, changed, moved, write_edits
from rfpa_catalog.building.edits.wording import in_words
from rfpa_catalog.errors import UnreadableError, UsageError
from rfpa_catalog.geometry.motion import Motion
from rfpa_catalog.layout import Gap
from rfpa_catalog.plan import Plan
from rfpa_catalog.reading.profile import NO_PROFILE, Profile
from rfpa_catalog.reasons import Place, Reason

# Each changes a draft, and returns its edit with the evidence. Only a `new` one is refused for doing nothing.
_ACTIONS: dict[str, Callable[..., Edit]] = {
    "split": dwellings.split,
    "add_rooms": dwellings.add_rooms,
    "share": dwellings.share,
    "drop": dwellings.drop,
    "set_type": dwellings.set_type,
    "add_door": doors.add_door,
    "remove_door": doors.remove_door,
    "set_entrance": doors.set_entrance,
    "divide": rooms.divide,
    "join": rooms.join,
    "add_room": rooms.add_room,
    "set_storey": views.set_storey,
    "mere_copy": views.mere_copy,
}


class EditedBuilding:
    """A building as it was read, and its edits in order. It never changes; `then` gives one with more.

    The last scale that was set is applied first, wherever it stands among the edits. So every stored edit is
    in the metres that were read, and stays good when another is undone. Only new edits need the source
    lines.

    >>> from rfpa_catalog.building.assembly import assemble
    >>> from rfpa_catalog.building.edits.values import Drop, Mark
    >>> from rfpa_catalog.layout import Layout, Space
    >>> layout = Layout([Space("Lounge", shapely.box(0, 0, 4, 5)), Space("Bed 1", shapely.box(4, 0, 7, 5))])
    >>> edited = EditedBuilding(assemble(layout)).then([Drop(rooms=(Mark(x=5, y=1),))])
    >>> edited.building.plans[0].count("bedroom"), in_words(edited.edits[0])
    (0, "drop 'Bed 1'")

    Args:
        revised_by: Given for a revision, with the profile that it was read by. Each edit is then held against
            its source lines, and takes its evidence from it.

    Attributes:
        edits: What is to be stored. One that does not fit has `misfit` set.
        scale: What the lengths that were read are multiplied by.
    """

    def __init__(
        self, as_read: Building, edits: Iterable[Edit] = (), *, revised_by: Profile | None = None
    ) -> None:
        self.as_read, stored = as_read, tuple(edits)
        scales = [edit for edit in stored if isinstance(edit, SetScale) and not (edit.undone or edit.misfit)]
        self.scale = views.scale_of(scales[-1]) if scales else 1.0
        self.draft = Draft(views.scaled(as_read, self.scale) if scales else as_read)
        self.edits: tuple[Edit, ...] = ()
        self._touched: tuple[frozenset[int], ...] = ()
        for edit in stored:
            self._replay(edit, revised_by)

    @cached_property
    def building(self) -> Building:
        """The building with the edits made."""
        return finish(self.draft) if any(not edit.undone for edit in self.edits) else self.as_read

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """For each space of `building`, a name that stays whichever other edits are made or undone."""
        return tuple(key for index, key in enumerate(self.draft.keys) if index not in self.draft.gone)

    def then(self, edits: Sequence[Edit], profile: Profile = NO_PROFILE) -> EditedBuilding:
        """This building after some new edits, whose points are in its present metres.

        Raises:
            UsageError: One makes no sense, or a limit is passed.
        """
        if len(edits) > limits.EDITS_AT_ONCE:
            raise UsageError(
                f"those are {len(edits):,} edits, over the limit of {limits.EDITS_AT_ONCE} at once"
            )
        if len(edits) + len(self.edits) > limits.EDITS:
            raise UsageError(f"a building can have at most {limits.EDITS:,} edits; mend its file instead")
        after = copy(self)
        after.draft = self.draft.copy()
        for derived in ("building", "keys"):
            vars(after).pop(derived, None)
        for edit in (changed(edit, misfit=False, undone=False) for edit in edits):
            try:
                if isinstance(edit, SetScale):
                    after = EditedBuilding(self.as_read, (*after.edits, after._as_read(edit)))
                else:
                    # It is tried on a copy, and then applied as stored, just as it will be ever after.
                    trial = after.draft.copy()
                    done = _ACTIONS[edit.action](trial, with_source(trial, edit, profile), new=True)
                    after._replay(after._as_read(done), None)
            except UnreadableError as error:
                raise UsageError(str(error)) from None
        return after

    def changed_storeys(self, before: EditedBuilding) -> set[int]:
        """The storeys on which anything may differ from another state of the same building."""
        pairs = enumerate(zip(self.edits, before.edits, strict=False))
        first = next(
            (i for i, (a, b) in pairs if a is not b and a != b), min(len(self.edits), len(before.edits))
        )
        storeys = set[int]().union(*self._touched[first:], *before._touched[first:])
        both, lived_on = (self.building, before.building), set[int]()
        for building in both:
            lived_on.update(*building.storeys_of_dwellings)
        placed = [{(str(d), getattr(d, "place", None)) for d in building.doubts} for building in both]
        everywhere = self.scale != before.scale or (len(both[0].dwellings) == 1) != (
            len(both[1].dwellings) == 1
        )
        if everywhere or self.building.scaled != before.building.scaled:
            return storeys | self.draft.storeys | before.draft.storeys
        for building, own, other in zip(both, placed, placed[::-1], strict=True):
            for doubt in own:
                place = doubt[1]
                if place and (
                    doubt not in other
                    or not any(place.storey in each for each in building.storeys_of_dwellings)
                ):
                    storeys.update(
                        *(building.storeys_of_dwellings[i] for i in nearest_dwellings(building, place))
                    )
                elif doubt not in other:
                    storeys |= lived_on
        if self.building.checks == "traced":  # a dwelling's doubts bear on those that begin on its storey
            storeys.update([min(own) for each in both for own in each.storeys_of_dwellings if own & storeys])
        return storeys

    def changed_plans(self, before: EditedBuilding) -> tuple[dict[int, Plan], dict[int, Plan]]:
        """The plans that only an earlier state has, and those that only this one has, by index."""
        storeys = self.changed_storeys(before)
        old, new = before.building.plans_on(storeys), self.building.plans_on(storeys)

        def only(these: dict[int, Plan], those: dict[int, Plan]) -> dict[int, Plan]:
            by_place = {plan.rooms[0].polygon.bounds + plan.storeys: plan for plan in those.values()}
            return {
                i: p for i, p in these.items() if by_place.get(p.rooms[0].polygon.bounds + p.storeys) != p
            }

        return only(old, new), only(new, old)

    def _replay(self, edit: Edit, revised_by: Profile | None) -> None:
        """Apply a stored edit. One that does not fit changes nothing, but puts its place in doubt."""
        self.draft.touched = set()
        if edit.undone or (isinstance(edit, SetScale) and not edit.misfit):
            if not edit.undone:
                self.draft.misfits = [each for each in self.draft.misfits if each[0] != edit.action]
            return self._record(edit)
        here, before = edit if self.scale == 1 else moved(edit, Motion(scale=self.scale)), self.draft.copy()
        try:
            if edit.misfit:
                raise UsageError(in_words(edit))
            done = self._apply(with_source(self.draft, here, revised_by) if revised_by else here)
            return self._record(self._as_read(done) if revised_by else edit)
        except (UsageError, UnreadableError):
            self.draft = before
        doubt, places = Reason("edit_does_not_fit", edit=in_words(edit)), _places(here)
        before.misfits.append((edit.action, [doubt.at(*place) for place in places] or [doubt]))
        return self._record(changed(edit, misfit=True) if revised_by else edit)

    def _apply(self, edit: Edit) -> Edit:
        """Apply an edit in the present metres. It answers a misfit of its own kind in the same dwelling."""
        done = _ACTIONS[edit.action](self.draft, edit, new=False)
        if any(action == edit.action for action, _ in self.draft.misfits):
            draft, places = self.draft, _places(done)
            near = [room for place in places for room in answers.rooms_at(draft, place)]
            own = [*near, *(room for owner in draft.owners(*near) for room in draft.dwellings[owner].spaces)]
            draft.misfits = [
                (action, doubts)
                for action, doubts in draft.misfits
                if action != edit.action
                or not any(not each.place or answers.is_in(draft, each.place, own) for each in doubts)
            ]
        return done

    def _record(self, edit: Edit) -> None:
        """Put an edit on the list, and name the spaces that it has added after it."""
        keys = self.draft.keys
        if keys and not keys[-1]:
            (value,) = write_edits([changed(edit, change="")])
            name, first = hashlib.sha256(repr(value).encode()).hexdigest()[:10], keys.index("")
            keys[first:] = [f"{name}.{count}" for count in range(len(keys) - first)]
        self.edits += (edit,)
        self._touched += (frozenset(self.draft.touched),)

    def _as_read(self, edit: Edit) -> Edit:
        return edit if self.scale == 1 else moved(edit, Motion(scale=1 / self.scale))


def building_of(plan: Plan) -> Building:
    """A building of one plan alone, for editing a plan that is stored with none."""
    spaces = tuple(
        TypedSpace(room.name, None if room.typed_by == "unknown" else room.type, *room[2:10])._replace(
            other_names=(room.other_name,) if room.other_name else (),
            height=room.height,
            fittings=room.fittings,
        )
        for room in plan.rooms
    )
    drawn = ((each, shapely.LineString([each.start, each.end])) for each in plan.openings)
    return Building(
        spaces,
        (Dwelling(tuple(range(len(spaces))), plan.dwelling, plan.doubts),),
        plan.links,
        tuple((each, Gap(each.kind, line, each.storey)) for each, line in drawn),
        north=plan.north,
        north_source=plan.north_source,
        doors_known=plan.doors_known,
        windows_known=plan.windows_known,
        scaled=plan.scaled,
        reviewed=plan.reviewed,
    )


def _places(edit: Edit) -> list[Place]:
    """Where an edit is: in each room that it names or adds."""
    marks = [*edit.rooms, *filter(None, [getattr(edit, "to", None)])]
    places = [Place(mark.x, mark.y, mark.storey) for mark in marks]
    if isinstance(edit, AddRoom) and (outline := outline_of(edit.outline)):
        point = outline.point_on_surface()
        places.append(Place(point.x, point.y, edit.storey))
    return places
