"""Carrying a plan's rooms, corrections and accepted reasons over to its next revision."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import shapely

from rfpa_catalog.geometry.motion import UNMOVED, Motion
from rfpa_catalog.ingest.matching.frames import Frame
from rfpa_catalog.ingest.matching.pairing import Pair
from rfpa_catalog.ingest.matching.rooms import match_rooms
from rfpa_catalog.ingest.revision import Revision
from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.reasons import Reason
from rfpa_catalog.store.corrections import Corrections
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.record import Record, plan_of, record_of
from rfpa_catalog.store.stored import Node, StoredPlan
from rfpa_catalog.store.writing import PlanUpdate

_SAME_NORTH = 1.0  # degrees
_MOST_CANDIDATES = 3  # that a review names
_NOWHERE = Motion(storeys=10_000)  # for a room whose place in its plan is no longer known


def added(record: Record, revision: Revision, candidates: Sequence[str]) -> tuple[Record, Properties]:
    """A new plan with its file's north, and the properties that store that.

    Args:
        candidates: The ids of the retired plans that it may be.
    """
    if not (revision.north or candidates):
        return record, {}
    plan = plan_of(record)
    doubts = [Reason("unsure_match", other=each) for each in candidates[:_MOST_CANDIDATES]]
    corrections = _turned(revision.north or Corrections(), revision.compass, plan, revision.same_content)
    plan, stored = corrections.laid_over(
        replace(plan, doubts=(*plan.doubts, *doubts)), [None] * len(plan.rooms)
    )
    return record_of(plan), stored


def revised(
    stored: StoredPlan, record: Record, pair: Pair, revision: Revision, identity: Properties
) -> PlanUpdate:
    """The update that makes a stored plan its new record, with all that people added."""
    before, plan = stored.plan(), plan_of(record)
    frames = Frame.read(stored.node.properties.get("rfpa_frame")).aside
    placed = {node.element: frames.get(str(node.number), UNMOVED) for node in stored.aside}
    aside = aside_rooms(stored)
    old_nodes = [*stored.rooms, *stored.aside]
    pairs = match_rooms(
        [*before.rooms, *aside],
        plan.rooms,
        pair.motions,
        aside=len(aside),
        same_content=revision.same_content,
    )
    nodes = [old_nodes[pairs[index]] if index in pairs else None for index in range(len(plan.rooms))]
    motion = pair.motions[0] if len(set(pair.motions)) == 1 else _NOWHERE
    left = [
        node
        for node in old_nodes
        if node not in nodes and (node in stored.aside or stored.room_additions(node))
    ]
    moved = {str(node.number): placed.get(node.element, UNMOVED).then(motion) for node in left}
    frame = revision.frame._replace(aside={number: each for number, each in moved.items() if each != UNMOVED})
    identity = {**identity, "rfpa_frame": frame.text(), "rfpa_edits": record.properties.get("rfpa_edits")}

    corrections = _turned(stored.corrections, pair.compass, plan, revision.same_content)
    if corrections.north is None and stored.retired and revision.north:
        north = _turned(revision.north, revision.compass, plan, revision.same_content)
        corrections = north._replace(rooms=corrections.rooms)
    unsure = [each for each in _reworded(before.doubts, stored, identity) if each.code == "unsure_match"]
    reviewed = [
        each for each in _reworded(before.reviewed, stored, identity) if each.code != "dropped_from_file"
    ]
    if corrections or reviewed or unsure:
        doubts = (*plan.doubts, *unsure, *_correction_doubts(plan, nodes, corrections))
        plan = replace(
            plan,
            doubts=tuple(dict.fromkeys(doubts)),
            reviewed=tuple(dict.fromkeys((*plan.reviewed, *reviewed))),
        )
        plan, corrected = corrections.laid_over(plan, [node.number if node else None for node in nodes])
        record, identity = record_of(plan), identity | corrected
    return PlanUpdate(stored, record, nodes, identity, stored.withdrawn)


def aside_rooms(stored: StoredPlan) -> list[Room]:
    """A plan's set-aside rooms, where they would lie in its present drawing."""
    frames = Frame.read(stored.node.properties.get("rfpa_frame")).aside
    return [frames.get(str(node.number), UNMOVED).rooms([_room(node)])[0] for node in stored.aside]


def lasting_doubts(doubts: Iterable[str]) -> list[str]:
    """Those of a plan's doubts that come of its revisions, and that its building therefore cannot give."""
    return [each for each in doubts if Reason.read(each).code in ("unsure_match", "renamed_after_correction")]


def renamed(stored: StoredPlan, identity: Properties, *, retired: bool) -> PlanUpdate:
    """The update that gives a plan another id, or retires it, and leaves its rooms as they are."""
    properties = stored.node.properties
    reasons = (*properties.get("rfpa_doubts", ()), *properties.get("rfpa_reviewed", ()))
    if all(Reason.read(each).code != "unsure_match" for each in reasons):
        return PlanUpdate(stored, None, (), identity, retired)
    plan = stored.plan()
    doubts, reviewed = (tuple(_reworded(each, stored, identity)) for each in (plan.doubts, plan.reviewed))
    return PlanUpdate(
        stored, record_of(replace(plan, doubts=doubts, reviewed=reviewed)), stored.rooms, identity, retired
    )


def turned_north(north: float, compass: Iterable[Motion]) -> float | None:
    """A north after the drawing has moved; None unless all of these motions agree on it."""
    norths = [motion.bearing(north) for motion in compass]
    return norths[0] if norths and all(_agree(norths[0], each) for each in norths) else None


def _turned(
    corrections: Corrections, compass: Sequence[Motion], read: Plan, same_content: bool
) -> Corrections:
    """Corrections whose north has turned with the drawing, and is disputed if the file states a new one."""
    if corrections.north is None:
        return corrections
    north = turned_north(corrections.north, compass)
    if north is None:
        return corrections if same_content else corrections._replace(north_disputed=True)
    disputed = corrections.north_disputed
    if read.north_source == "file":
        stated, source = corrections.as_read.get("north", (read.north, "file"))
        is_new = source != "file" or not _agree(stated, read.north) or not _agree(north, corrections.north)
        disputed = not _agree(north, read.north) and (disputed or (is_new and not same_content))
    return corrections._replace(north=north, north_disputed=disputed)


def _agree(a: float, b: float) -> bool:
    return abs((a - b + 180) % 360 - 180) <= _SAME_NORTH


def _reworded(sentences: Iterable[str], stored: StoredPlan, identity: Properties) -> list[Reason]:
    """Reasons, with any plan that they name under its file's new id. The old may be of another project."""
    before, after = stored.node.properties["rfpa_file"], identity["rfpa_file"]
    return [
        Reason("unsure_match", other=after + reason.values["other"].removeprefix(before))
        if reason.code == "unsure_match" and reason.values["other"].startswith(before)
        else reason
        for reason in map(Reason.read, sentences)
    ]


def _room(node: Node) -> Room:
    room = node.properties
    outline = shapely.from_wkt(room["polygon"])
    return Room(room["name"], room["type"], outline, room["storey"], source_id=room.get("source_id"))


def _correction_doubts(plan: Plan, nodes: Sequence[Node | None], corrections: Corrections) -> list[str]:
    """A doubt for each corrected room that the file has since renamed to another type."""
    return [
        Reason("renamed_after_correction", name=node.properties["name"], type=corrected, other=room.name)
        for room, node in zip(plan.rooms, nodes, strict=True)
        if node
        and (corrected := corrections.rooms.get(str(node.number), room.type)) != room.type
        and room.typed_by in ("name", "source")
        and room.name != node.properties["name"]
    ]
