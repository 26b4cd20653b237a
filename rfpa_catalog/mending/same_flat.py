"""Retiring a plan by hand, and saying that two plans are one flat. Neither needs a building."""

from dataclasses import replace

from rfpa_catalog.errors import UsageError
from rfpa_catalog.geometry.motion import UNMOVED
from rfpa_catalog.ingest.carrying import revised
from rfpa_catalog.ingest.matching.alignment import motions_between
from rfpa_catalog.ingest.matching.frames import Frame
from rfpa_catalog.ingest.matching.landmarks import landmarks_of
from rfpa_catalog.ingest.matching.pairing import Pair
from rfpa_catalog.ingest.revision import Revision
from rfpa_catalog.plan import Plan
from rfpa_catalog.reasons import Reason
from rfpa_catalog.store.changes import Entry
from rfpa_catalog.store.editing import corrected, note_fields
from rfpa_catalog.store.labels import our_plan_labels, our_room_labels
from rfpa_catalog.store.properties import PLAN, ROOM, Properties
from rfpa_catalog.store.record import record_of
from rfpa_catalog.store.states import IDS, ORIGIN
from rfpa_catalog.store.store import node_change, run
from rfpa_catalog.store.stored import StoredPlan, stored_nodes
from rfpa_catalog.store.writing import PlanUpdate, update_plans
from rfpa_catalog.text import first_few

_OF_A_DRAWING = (*IDS, *ORIGIN, "rfpa_frame", "rfpa_building", "rfpa_edits")


def withdraw(entry: Entry, plan: StoredPlan, signature: Properties) -> None:
    """Retire a plan so that revisions leave it retired."""
    update_plans(entry, [PlanUpdate(plan, None, (), {**signature, "rfpa_withdrawn": True}, retired=True)])


def take_over(entry: Entry, plan: StoredPlan, other: StoredPlan, signature: Properties) -> list[str]:
    """Make `plan` the next revision of `other`, which is live or retired. Returns warnings.

    The flat has the id and the drawing of `plan`, and what was added to either. So that labels and
    relationships need not move, the two nodes swap their drawings, and the one left with the other's retires.
    """
    if plan.node.element == other.node.element:
        raise UsageError("A plan cannot be the same flat as itself. Name another.")
    new, old = _as_read(plan), _as_read(other)
    new = replace(new, doubts=tuple(each for each in new.doubts if Reason.read(each).code != "unsure_match"))
    if not other.retired and not other.additions():
        withdraw(entry, other, signature)
        record, identity = _with_corrections(plan, new)
        update_plans(entry, [PlanUpdate(plan, record_of(record), plan.rooms, identity | signature)])
        return []
    motions = motions_between(*landmarks_of([old, new]))
    frame = Frame.read(plan.node.properties.get("rfpa_frame"))._replace(aside={})
    same_drawing = all(
        plan.node.properties.get(key) == other.node.properties.get(key) for key in ("rfpa_file", "rfpa_frame")
    )
    pair = (
        Pair(0)
        if same_drawing and (UNMOVED in motions or not motions)
        else Pair(0, motions or [UNMOVED], motions)
    )
    heir = revised(other, record_of(new), pair, Revision([], frame), _drawing_of(plan) | signature)
    heir.identity.update(rfpa_withdrawn=None, rfpa_edits=plan.node.properties.get("rfpa_edits"))
    left = _drawing_of(other) | {**signature, "rfpa_withdrawn": other.withdrawn or not other.retired or None}
    twin = PlanUpdate(plan, record_of(old), [None] * len(old.rooms), left | {"rfpa_corrections": None}, True)
    update_plans(entry, [heir._replace(retired=False), twin])
    entry.moved_files.clear()  # the files are as they were
    (flat,) = stored_nodes(entry.transaction, [other.node.element])
    _inherit(entry, flat, plan)
    if left_behind := _not_inherited(plan):
        return [f"{other.plan_id} is retired, and keeps {first_few(left_behind, most=5)} from {plan.plan_id}"]
    return []


def _as_read(plan: StoredPlan) -> Plan:
    return plan.corrections.lifted_from(plan.plan())


def _with_corrections(stored: StoredPlan, plan: Plan) -> tuple[Plan, Properties]:
    return stored.corrections.laid_over(plan, [room.number for room in stored.rooms])


def _drawing_of(plan: StoredPlan) -> Properties:
    return {key: plan.node.properties.get(key) for key in _OF_A_DRAWING}


def _inherit(entry: Entry, flat: StoredPlan, plan: StoredPlan) -> None:
    """Give `flat`, which now has the drawing of `plan`, that one's corrections and own fields."""
    given = plan.corrections
    pairs = zip(flat.rooms, plan.rooms, strict=True)
    types = {room.number: kind for room, was in pairs if (kind := given.rooms.get(str(was.number)))}
    corrections = flat.corrections.with_types(types)
    if given.north is not None:
        corrections = corrections._replace(north=given.north, north_disputed=given.north_disputed)
    update_plans(entry, [corrected(flat, corrections)])
    if fields := {key: value for key, value in plan.node.properties.items() if key not in PLAN}:
        note_fields(entry, flat.node.element, flat.node.properties, fields)
        run(entry.transaction, "store/change_nodes", changes=[node_change(flat.node.element, fields)])


def _not_inherited(plan: StoredPlan) -> list[str]:
    """What was added to a plan in Cypher, other than its own fields."""
    found = [f"the label {label}" for label in plan.node.labels if label not in our_plan_labels([label])]
    found += [f"a {kind} relationship" for kind in plan.node.user_relationships]
    for room in plan.rooms:
        if (
            room.user_relationships
            or room.properties.keys() - ROOM
            or set(room.labels) - our_room_labels(room.labels)
        ):
            found.append(f"what was added to {room.properties['name']}")
    return found + [each for link in plan.links for each in link.additions()]
