"""One storey as the editor shows it, and the source's lines under it, as plain values for JSON."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import shapely

from rfpa_catalog.building.building import Building, TypedSpace
from rfpa_catalog.building.edits.fixes import doubts_of
from rfpa_catalog.building.edits.marks import mark_of, view_mark
from rfpa_catalog.building.edits.values import MereCopy, SetScale, SetStorey
from rfpa_catalog.building.edits.wording import in_words
from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.geometry.walls import wall_stretches
from rfpa_catalog.layout import Underlay
from rfpa_catalog.mending.requests import KINDS, WITHIN_A_DWELLING, place_of, request_for
from rfpa_catalog.mending.subject import Subject, identify, outline_of_node, outlines
from rfpa_catalog.mending.views import other_buildings
from rfpa_catalog.plan import Plan
from rfpa_catalog.store.store import Store, Transaction
from rfpa_catalog.store.stored import Node, StoredPlan

_DIGITS = 3  # of a coordinate in metres


def floor_of(store: Store, name: str, storey: int | None) -> dict[str, Any]:
    """A storey of the building that has this id or this plan. One that it lacks gives way to the nearest."""
    name = identify(store, name)

    def read(transaction: Transaction) -> dict[str, Any]:
        subject = Subject.load(transaction, store, name)
        return _Floor(subject, _storey(subject, storey)).values()

    return store.connection.reading(read)


def lines_of(store: Store, name: str, storey: int | None, view: int | None) -> dict[str, Any]:
    """The source's `lines` and `texts` on a storey, or in one of the spare views, and their `version`."""
    name = identify(store, name)
    subject = store.connection.reading(lambda transaction: Subject.load(transaction, store, name))
    building, shown = subject.edited.building, _storey(subject, storey)
    underlays = [each for each in building.underlays if each.storey == shown]
    if view is not None:
        if not 0 <= view < len(building.spare_views):
            raise NotFoundError(f"{name} has no spare view {view}.")
        underlays = [building.spare_views[view].underlay]
    texts = [
        [text, *(round(float(value), _DIGITS) for value in values)]
        for each in underlays
        for text, *values in each.captions
    ]
    parts = shapely.get_parts(shapely.get_parts([each.lines for each in underlays]))
    corners, owners = shapely.get_coordinates(parts, return_index=True)
    flat, ends = corners.round(_DIGITS).ravel().tolist(), 2 * np.cumsum(np.bincount(owners))
    lines = [flat[start:end] for start, end in zip([0, *ends], ends, strict=False) if end > start]
    return {"lines": lines, "texts": texts, "version": _lines_version(subject) or "none"}


class _Floor:
    """One storey of a subject, with its stored plans, which have people's corrections."""

    def __init__(self, subject: Subject, storey: int) -> None:
        self.subject, self.building, self.storey = subject, subject.edited.building, storey
        here = [index for index, space in enumerate(self.building.spaces) if space.storey == storey]
        self.number = {space: number for number, space in enumerate(here)}
        self.spaces = [self.building.spaces[index] for index in here]
        placed = sorted(subject.placed(subject.plans_on([storey])).items())
        self.plans = {
            index: (stored, stored.plan())
            for index, stored in placed
            if any(space in self.number for space in self.building.dwellings[index].spaces)
        }

    def values(self) -> dict[str, Any]:
        subject, building, state = self.subject, self.building, self.subject.state
        underlays = [each for each in building.underlays if each.storey == self.storey]
        stored = [each.node.properties for each, _ in self.plans.values()]
        norths = {each.get("north") for each in stored} or {
            None if building.north_source == "unknown" else building.north
        }
        return {
            "id": subject.name,
            "whole": state is not None,
            "project": subject.project,
            "file": subject.file_id,
            "version": _hashed(state, [sorted(each.items()) for each in stored]),
            "storey": self.storey,
            "storeys": _storeys(building),
            "scaled": building.scaled,
            "north": norths.pop() if len(norths) == 1 else None,
            "bounds": _bounds([space.polygon for space in self.spaces] or [each.lines for each in underlays]),
            "kinds": list(KINDS if state else WITHIN_A_DWELLING),
            "lines": _lines_version(subject),
            "spaces": self._spaces(),
            "dwellings": [self._dwelling(index, *plans) for index, plans in self.plans.items()],
            "walls": self._walls(),
            "openings": self._openings(),
            "misfits": [in_words(edit) for edit in subject.edited.edits if edit.misfit and not edit.undone],
            "views": [
                {
                    "view": view_mark(view).model_dump(),
                    "title": view.title,
                    "bounds": _bounds([view.underlay.lines]),
                }
                for view in building.spare_views
            ],
            "others": [{"id": each.building_id, "name": each.name} for each in other_buildings(subject)],
        }

    def _spaces(self) -> list[dict[str, Any]]:
        rooms = defaultdict(list)
        for stored, _ in self.plans.values():
            for node in stored.rooms:
                rooms[outline_of_node(node)].append((stored.plan_id, node))
        pairs = zip(self.spaces, outlines(self.spaces), strict=True)
        return [_space(index, space, rooms[outline]) for index, (space, outline) in enumerate(pairs)]

    def _dwelling(self, index: int, stored: StoredPlan, plan: Plan) -> dict[str, Any]:
        spaces = [self.number[each] for each in self.building.dwellings[index].spaces if each in self.number]
        main = max((self.spaces[each] for each in spaces), key=lambda s: (s.use != "balcony", s.polygon.area))
        at, review = place_of(mark_of(main)), stored.node.properties.get("review", [])
        return {
            "plan_id": stored.plan_id,
            "name": plan.dwelling,
            "retired": stored.retired,
            "bedrooms": plan.count("bedroom"),
            "bathrooms": plan.count("bathroom"),
            "balconies": plan.count("balcony"),
            "area": stored.node.properties.get("area"),
            "storeys": list(plan.storeys),
            "spaces": spaces,
            "at": at,
            "needs_review": bool(review),
            "accepted": list(plan.reviewed),
            "reasons": self._reasons(index, plan, at) if review else [],
        }

    def _reasons(self, index: int, plan: Plan, at: list[Any]) -> list[dict[str, Any]]:
        found = []
        for reason, place, fixes in doubts_of(self.subject.edited, index, plan):
            offered: list[dict[str, Any]] = [
                {"label": fix.label, "edits": list(map(request_for, fix.edits))} for fix in fixes
            ]
            if reason.code == "unsure_match":
                same = {"kind": "same_as", "room": at, "plan": reason.values["other"]}
                offered = [{"label": f"It is {reason.values['other']}", "edits": [same]}]
            if not self.subject.state:
                offered = [
                    fix for fix in offered if all(edit["kind"] in WITHIN_A_DWELLING for edit in fix["edits"])
                ]
            found.append(
                {"code": reason.code, "text": str(reason), "place": place and list(place), "fixes": offered}
            )
        return found

    def _walls(self) -> list[dict[str, Any]]:
        built = [number for number, space in enumerate(self.spaces) if space.use not in ("ignore", "gross")]
        kinds = {
            frozenset((self.number[a], self.number[b])): kind
            for a, b, kind, _ in self.building.links
            if a in self.number and b in self.number and kind in ("door", "open")
        }
        walls = []
        for wall in wall_stretches([self.spaces[number].polygon for number in built]):
            spaces = [built[each] for each in (wall.a, wall.b) if each is not None]
            line = _points([wall.start, wall.end])
            walls.append({"spaces": spaces, "line": line, "kind": kinds.get(frozenset(spaces), "wall")})
        return walls

    def _openings(self) -> list[dict[str, Any]]:
        entrances = [
            _points([each.start, each.end])
            for _, plan in self.plans.values()
            for each in plan.openings
            if each.kind == "entrance" and each.storey == self.storey
        ]
        found = []
        for opening, _ in self.building.openings:
            if opening.storey == self.storey:
                line = _points([opening.start, opening.end])
                is_entrance = any(
                    np.allclose(line, each, rtol=0, atol=0.01)
                    for each in entrances
                    if abs(each[0][0] - line[0][0]) < 0.01
                )
                kind = "entrance" if is_entrance else "door" if opening.kind == "entrance" else opening.kind
                spaces = [self.number[room] for room in opening.rooms if room in self.number]
                found.append({"kind": kind, "line": line, "spaces": spaces})
        return found


def _space(index: int, space: TypedSpace, rooms: Sequence[tuple[str, Node]]) -> dict[str, Any]:
    """A space, with the name and type that it has in its plan, if it is in one."""
    room: Mapping[str, Any] = rooms[0][1].properties if rooms else {}
    use = "other" if space.use in (None, "room", "ignore", "gross") else space.use
    return {
        "index": index,
        "at": place_of(mark_of(space)),
        "name": room.get("name", space.name),
        "type": room.get("type", use),
        "subtype": room.get("subtype"),
        "typed_by": room.get("typed_by", space.typed_by),
        "area": round(space.polygon.area, 2),
        "polygon": [_points(shapely.get_coordinates(ring)) for ring in shapely.get_rings(space.polygon)],
        "state": "room" if rooms else "dropped" if space.use in ("ignore", "gross") else "shared",
        "plans": [plan_id for plan_id, _ in rooms],
        "room_id": room.get("room_id"),
    }


def _storeys(building: Building) -> list[int]:
    drawn: Iterable[TypedSpace | Underlay] = (*building.spaces, *building.underlays)
    return sorted({int(each.storey) for each in drawn}) or [0]


def _storey(subject: Subject, wanted: int | None) -> int:
    """The storey nearest to the one that is wanted: by default the plan's lowest, or any plan's."""
    building = subject.edited.building
    if wanted is None and subject.plan:
        wanted = min(room.properties["storey"] for room in subject.plan.rooms)
    if wanted is None:
        wanted = min(
            (building.spaces[i].storey for each in building.dwellings for i in each.spaces), default=0
        )
    return min(_storeys(building), key=lambda storey: abs(storey - wanted))


def _lines_version(subject: Subject) -> str | None:
    """It changes with the source's lines, and with the edits that move them."""
    if not (subject.state and subject.state.lines):
        return None
    moving = [edit for edit in subject.edited.edits if isinstance(edit, SetScale | SetStorey | MereCopy)]
    return _hashed(subject.state.lines, [edit for edit in moving if not edit.undone])


def _hashed(*values: Any) -> str:
    return hashlib.blake2b(repr(values).encode(errors="replace"), digest_size=8).hexdigest()


def _points(points: Any) -> list[list[float]]:
    return [[round(float(x), _DIGITS), round(float(y), _DIGITS)] for x, y in points]


def _bounds(shapes: Sequence[Any]) -> list[float]:
    drawn = [shape for shape in shapes if not shape.is_empty]
    return list(shapely.total_bounds(drawn).round(_DIGITS).tolist()) if drawn else [0.0, 0.0, 10.0, 10.0]
