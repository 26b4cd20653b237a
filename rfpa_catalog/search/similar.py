"""The plans nearest to one plan: by room difference, RFP-GED, location, RFP-IoU and then id.

The result is the same as from ranking every plan. Categories settle the first three keys. Among plans that
tie on those, stored room sizes give an upper bound on RFP-IoU, and only plans that could still win are read.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import shapely

from rfpa_catalog.errors import UsageError
from rfpa_catalog.metrics.comparison import assumptions
from rfpa_catalog.metrics.forms import signature
from rfpa_catalog.metrics.graph import room_graph
from rfpa_catalog.metrics.iou import Shapes
from rfpa_catalog.metrics.iou_bounds import iou_ceilings
from rfpa_catalog.metrics.location import quadrants
from rfpa_catalog.metrics.orientation import Orientation, orientations
from rfpa_catalog.metrics.program import program
from rfpa_catalog.metrics.sizes import sizes_text
from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.search.differences import NO_DIFFERENCE, differences
from rfpa_catalog.search.filters import Search
from rfpa_catalog.search.find import COLUMNS, Found, left_out
from rfpa_catalog.search.nearest_categories import TiedCategories, nearest_categories
from rfpa_catalog.search.types import Types
from rfpa_catalog.store.record import plans_of
from rfpa_catalog.store.store import BATCH, Store, batches

_IOU_ROUNDING = 1e-8  # scores this close are a tie
_NARROW_SEARCH = 1000  # a search that allows fewer plans is narrow
_SPARE = 14  # plans read beyond those wanted, which usually saves a second read


class Neighbours(Found):
    """Rows, nearest first. `reference` is the plan that was asked about, and `plans` has each row's plan."""

    reference: Plan
    plans: list[Plan]

    @property
    def notes(self) -> list[str]:
        """Sentences on the plans that were left out, and on what the reference's source lacks."""
        return [*super().notes, *(f"This plan {caution}." for caution in assumptions(self.reference))]


class _Reference:
    """The plan that was asked about: as it stands or, with `any_orientation`, in all eight."""

    def __init__(self, plan: Plan, any_orientation: bool) -> None:
        graph = room_graph(plan)
        self.any_orientation = any_orientation
        self.turned = orientations(plan) if any_orientation else {Orientation(): plan}
        self._quadrants = {orientation: quadrants(each) for orientation, each in self.turned.items()}
        self._types = [room.type for room in plan.rooms]
        self.locations = [signature(graph.location_form(sides)) for sides in self._quadrants.values()]
        self.graph_form = graph.form()
        self.sizes = sizes_text(plan)

    def most_like(self, plan: Plan, tied: Sequence[Orientation]) -> Orientation:
        """Of orientations that tie on RFP-IoU, the one with the most rooms in `plan`'s quadrants."""
        if len(tied) == 1:
            return tied[0]
        theirs = Counter(zip([room.type for room in plan.rooms], quadrants(plan), strict=True))
        return min(
            tied,
            key=lambda each: (theirs - Counter(zip(self._types, self._quadrants[each], strict=True))).total(),
        )


class _Scored(NamedTuple):
    plan_id: str
    rfp_iou: float
    orientations: list[Orientation]  # all that give this score


def similar(
    store: Store,
    plan: str | Plan,
    search: Search,
    *,
    k: int = 10,
    any_orientation: bool = False,
    one_per_type: bool = False,
) -> Neighbours:
    """The `k` nearest of the plans that a search allows, leaving out the plan itself.

    With `any_orientation`, each plan's location and RFP-IoU come from the best of the eight orientations.
    With `one_per_type`, a plan is left out if a nearer one is its copy, and each row has the number of its
    type's `instances`, and `is_copy` if the plan asked about is among them.
    """
    if not isinstance(k, int | np.integer) or k < 1:
        raise UsageError(f"k is how many plans to find, so it is a whole number from 1 up, not {k!r}.")
    plan = plan if isinstance(plan, Plan) else store.plans([plan])[0]
    others = search.narrowed("p.plan_id <> $itself", itself=plan.plan_id)
    reference = _Reference(plan, any_orientation)

    nearest: dict[str, tuple[TiedCategories, _Scored]] = {}
    met: set[str] = set()
    types = Types(store)
    graphs = _allowed_graphs(store, others) if search.conditions or search.projects is not None else None
    wanted = k if graphs is None else min(k, len(graphs))
    for tied in nearest_categories(store, program(plan), reference.graph_form, set(reference.locations)):
        if graphs is not None and not tied.same_location and set(graphs).isdisjoint(tied.signatures):
            continue
        members = _plans_in(store, tied, others)
        while len(nearest) < k and (members := [member for member in members if member[0] not in met]):
            best = _best(store, reference, members, k - len(nearest))
            for each in best:
                if each.plan_id not in met:
                    nearest[each.plan_id] = tied, each
                    met.update(types.of(each.plan_id) if one_per_type else [each.plan_id])
            members = members if best else []  # they were removed meanwhile
        if len(nearest) >= wanted:
            break

    stored = [(*row,) for row in store.rows(nearest)]
    plans = plans_of(stored)
    rows = [
        _row(properties, other, reference, *nearest[other.plan_id])
        for (properties, *_), other in zip(stored, plans, strict=True)
    ]
    for row in rows if one_per_type else ():
        copies = types.of(row["plan_id"])
        row.update(instances=len(copies), is_copy=plan.plan_id in copies)
    found = Neighbours(rows, reading=search, left_out=left_out(store, others))
    found.reference, found.plans = plan, plans
    return found


def _allowed_graphs(store: Store, search: Search) -> list[str] | None:
    """The graph signature of each plan that a narrow search allows; None if the search is not narrow."""
    cypher = (
        f"MATCH (p:RfpaPlan) WHERE {search.where()} WITH p LIMIT {_NARROW_SEARCH} "
        "RETURN collect(p.graph_signature)"
    )
    graphs = list(store.connection.read(cypher, **search.parameters)[0][0])
    return graphs if len(graphs) < _NARROW_SEARCH else None


def _plans_in(store: Store, tied: TiedCategories, search: Search) -> Sequence[Sequence[str]]:
    """The id and room sizes of each plan in the categories. The subquery makes Neo4j use the index."""
    key = "location_signature" if tied.same_location else "graph_signature"
    cypher = (
        f"CALL () {{ UNWIND $signatures AS signature MATCH (p:Plan {{{key}: signature}}) RETURN p }}\n"
        f"WITH p WHERE p:RfpaPlan AND {search.where()}\n"
        "RETURN collect([p.plan_id, p.rfpa_sizes])"
    )
    return list(store.connection.read(cypher, signatures=tied.signatures, **search.parameters)[0][0])


def _best(store: Store, reference: _Reference, members: Sequence[Sequence[str]], count: int) -> list[_Scored]:
    """The `count` best of these plans, by RFP-IoU and then by id."""
    sizes = [member[1] for member in members]
    bounds = iou_ceilings(reference.sizes, sizes, any_orientation=reference.any_orientation)
    remaining = np.argsort(-bounds)
    best: list[_Scored] = []
    step = count + _SPARE
    while len(remaining):
        for ids in batches([members[index][0] for index in remaining[:step].tolist()], BATCH):
            best += _scored(store, reference, ids)
        best = sorted(best, key=lambda each: (-each.rfp_iou, each.plan_id))[:count]
        remaining, step = remaining[step:], 4 * step
        if len(best) == count:
            remaining = remaining[bounds[remaining] >= best[-1].rfp_iou]
    return best


def _scored(store: Store, reference: _Reference, ids: list[str]) -> Iterable[_Scored]:
    """Each plan's RFP-IoU in its best orientation, preferring any that gives the same location."""
    rows = store.read("similar/outlines", ids=ids)[0]["plans"]
    turned = reference.turned
    same = np.array([[location == row[1] for location in reference.locations] for row in rows], bool)
    same = same.reshape(len(rows), len(turned))
    theirs, ours = np.nonzero(same | ~same.any(axis=1, keepdims=True))
    scores = np.full(same.shape, -1.0)
    scores[theirs, ours] = Shapes([*turned.values(), *_bare_plans(rows)]).rfp_iou(ours, len(turned) + theirs)
    best = scores.max(axis=1, keepdims=True)
    tied = [list(compress(turned, equal)) for equal in (scores >= best - _IOU_ROUNDING).tolist()]
    return map(_Scored, [row[0] for row in rows], best.ravel().tolist(), tied)


def _bare_plans(rows: Sequence[Sequence[Any]]) -> list[Plan]:
    """Plans with only what RFP-IoU needs: room types, polygons and north."""
    in_order = [sorted(rooms) for *_, rooms in rows]
    polygons = iter(shapely.from_wkt([text for rooms in in_order for *_, text in rooms]))
    return [
        Plan(tuple([Room("", room[1], next(polygons)) for room in rooms]), north=row[2])
        for row, rooms in zip(rows, in_order, strict=True)
    ]


def _row(
    properties: dict[str, Any], plan: Plan, reference: _Reference, tied: TiedCategories, scored: _Scored
) -> dict[str, Any]:
    orientation = reference.most_like(plan, scored.orientations)
    words = differences(reference.turned[orientation], plan)
    words = [f"it is {orientation.words}", *words] if orientation.words else words
    return {
        "plan_id": scored.plan_id,
        "room_difference": tied.room_difference,
        "rfp_ged": tied.rfp_ged,
        "rfp_ged_exact": properties["graph_signature"] not in tied.inexact,
        "same_location": tied.same_location,
        "rfp_iou": scored.rfp_iou,
        **(orientation._asdict() if reference.any_orientation else {}),
        "difference": "; ".join(words) or NO_DIFFERENCE,
        **{column: properties.get(column) for column in COLUMNS},
    }
