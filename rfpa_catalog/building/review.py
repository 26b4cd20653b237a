"""Why a plan's bedroom count may not be trusted."""

from __future__ import annotations

import re
from collections import Counter

from rfpa_catalog.plan import Plan, Room
from rfpa_catalog.reading.names import has_kitchen, hints, is_habitable
from rfpa_catalog.reasons import Reason

SMALLEST_BEDROOM = 3.0  # m²: a bed, and room to reach it
NARROWEST_BEDROOM = 1.8  # m: a plain "room" that is narrower is more likely a passage
LARGEST_BEDROOM = 35.0  # m²: one that is larger may as well be a second living room
COPIED_LABELS = 4  # this many rooms of one name may be a label that was copied and never changed
OPEN_SIDE = 2.0  # m: no bedroom has so wide an opening to the living room
ROOMS_OFF_A_HALL = 3  # a room that leads to this many bedrooms, day rooms and stairs is a hall
NAMELESS_SHARE = 0.35  # of a dwelling's area, in passages and unknown spaces: more may be a yard

SUPPLIED_BY = {
    "no_bathroom": {"bathroom"},
    "no_kitchen": {"kitchen"},
    "no_living_room": {"living", "dining"},
    "no_kitchen_or_living": {"kitchen", "living"},
    "no_bedroom": {"bedroom"},
    "stair_and_no_bedroom": {"bedroom"},
}
"""For each reason that says what a dwelling lacks, the room types of which any one answers it."""

_DOUBTS_OF_A_TYPE = ("may_be_bedroom", "also_named_bedroom", "balcony_walked_through")
_DAY_ROOMS = ("living", "dining", "kitchen")
_ADDED_WORDS = re.compile(r"[\W_]+(?:[^\W\d_]{2}|.*[<>])|\s*[<>]")


def review_reasons(plan: Plan) -> list[str]:
    """The `Reason`s for which a plan needs review. With none, its bedroom count is trusted.

    They are the doubts of its reading, and what its rooms' names show. A room whose type the format fixes, or
    that the user has corrected, is never a reason, and supplies what the plan was said to lack. Nor is a
    reason that the user has accepted, even if a revision has since changed its m², or a release its wording.
    """
    named = [room for room in plan.rooms if room.typed_by not in ("source", "user")]
    reasons = dict.fromkeys([*map(Reason.read, plan.doubts), *(_name_reasons(plan, named) if named else ())])
    if not reasons:
        return []
    accepted = {Reason.read(sentence).identity for sentence in plan.reviewed}
    typed = [room for room in plan.rooms if room.typed_by == "user"]
    return [each for each in reasons if each.identity not in accepted and not _is_answered(each, typed, plan)]


def pointing_at(room: Room, reason: Reason) -> Reason:
    """A reason, with its place inside a room."""
    point = room.polygon.point_on_surface()
    return reason.at(point.x, point.y, room.storey)


def is_nameless(room: Room) -> bool:
    """Whether a room has neither a name nor a type. "Room" stands in for no name."""
    return room.typed_by == "unknown" and room.type == "other" and room.name.strip() in ("", "Room")


def too_many_nameless(plan: Plan) -> list[Room]:
    """The indoor rooms of unknown or guessed use, if they are too much of it to be trusted; else none."""
    indoors = [room for room in plan.rooms if room.indoors]
    nameless = [
        room for room in indoors if room.typed_by == "unknown" or (room.inferred and room.type == "hall")
    ]
    areas = [sum(room.area for room in rooms) for rooms in (nameless, indoors)]
    return nameless if areas[0] > NAMELESS_SHARE * areas[1] else []


def is_open_to_living(plan: Plan, index: int) -> bool:
    """Whether a room has a side with no wall towards a living room, a dining room or a kitchen."""
    return any(
        kind == "open" and length >= OPEN_SIDE and plan.rooms[a + b - index].type in _DAY_ROOMS
        for a, b, kind, length in plan.links
        if index in (a, b)
    )


def _is_answered(reason: Reason, typed: list[Room], plan: Plan) -> bool:
    """Whether the rooms that a person has `typed` answer one of the doubts of a plan's reading."""
    if not typed or reason not in plan.doubts:
        return False
    if reason.code in _DOUBTS_OF_A_TYPE:
        namesakes = [room for room in plan.rooms if room.name == reason.values["name"]]
        return bool(namesakes) and all(room.typed_by == "user" for room in namesakes)
    if reason.code == "several_kitchens":
        retyped = sum(room.type != "kitchen" and has_kitchen(room.name) for room in typed)
        return bool(retyped and reason.values["count"] - retyped < 2)
    if reason.code == "mostly_nameless":
        return not too_many_nameless(plan)
    if reason.code == "no_known_name":
        return any(room.type in ("living", "bedroom") for room in typed)
    return any(room.type in SUPPLIED_BY.get(reason.code, ()) for room in typed)


def _name_reasons(plan: Plan, named: list[Room]) -> list[Reason]:
    """What the rooms that are typed by their names show, each by itself and then all together."""
    reasons = [pointing_at(room, reason) for room in named if (reason := _room_reason(plan, room))]
    known = [room for room in named if room.typed_by not in ("unknown", "contents")]
    if implausible := _implausible_names(plan, known):
        reasons.append(implausible)
    elif not reasons and _lacks_main_room(plan):
        reasons.append(Reason("no_main_room"))
    return reasons


def _room_reason(plan: Plan, room: Room) -> Reason | None:
    """Why one room may change the bedroom count."""
    if room.typed_by == "unknown" and room.type == "other" and is_habitable(room):
        if _is_walked_through(plan, plan.rooms.index(room)):
            return None
        if is_nameless(room):
            return Reason("no_name", area=room.area) if plan.scaled else Reason("no_name_unscaled")
        if plan.scaled:
            return Reason("unknown_name", name=room.name, area=room.area)
        return Reason("unknown_name_unscaled", name=room.name)
    if room.type == "bedroom":
        return _unlike_bedroom(plan, room)
    return Reason("may_be_bedroom", name=room.name, type=room.type) if _may_be_bedroom(plan, room) else None


def _is_walked_through(plan: Plan, index: int) -> bool:
    """Whether a room is no bedroom, being open to the living rooms or the way to several others.

    A dwelling with no bedroom at all may have its bed anywhere, and a larger space may be a yard.
    """
    ways = (plan.rooms[a + b - index] for a, b, kind, _ in plan.links if kind != "wall" and index in (a, b))
    served = sum(room.type in (*_DAY_ROOMS, "bedroom", "stair") for room in ways)
    plausible = plan.count("bedroom") > 0 and plan.rooms[index].area <= LARGEST_BEDROOM
    return plausible and (served >= ROOMS_OFF_A_HALL or is_open_to_living(plan, index))


def _unlike_bedroom(plan: Plan, room: Room) -> Reason | None:
    """Why a room that counts as a bedroom may be none, or more than one."""
    if plan.scaled and room.area < SMALLEST_BEDROOM:
        return Reason("bedroom_too_small", name=room.name, area=room.area)
    hinted = hints(room.name)
    if hinted.several:
        return Reason("bedroom_may_be_two", name=room.name)
    if hinted.staff:
        return Reason("bedroom_of_staff", name=room.name)
    if hinted.not_lived_in if room.typed_by == "generic" else hinted.other_room:
        return Reason("bedroom_other_use", name=room.name)
    if room.typed_by == "generic":
        return _unlike_generic_bedroom(plan, room)
    if hinted.part and not is_habitable(room):
        return Reason("bedroom_part", name=room.name)
    whole = next((other for other in plan.rooms if _is_named_after(room, other)), None)
    return whole and Reason("bedroom_part_of", name=room.name, other=whole.name)


def _unlike_generic_bedroom(plan: Plan, room: Room) -> Reason | None:
    """Why a room called only "room" may be no bedroom."""
    if room.storey < 0 and any(other.type == "living" and other.storey >= 0 for other in plan.rooms):
        return Reason("bedroom_in_basement", name=room.name)
    if plan.scaled and room.area > LARGEST_BEDROOM:
        return Reason("bedroom_too_large", name=room.name, area=room.area)
    if plan.scaled and 0 < room.width < NARROWEST_BEDROOM:
        return Reason("bedroom_too_narrow", name=room.name)
    return None


def _is_named_after(room: Room, other: Room) -> bool:
    """Whether a name is a numbered bedroom's with words added, as "Bed 1 (low ceiling)" is."""
    return (
        room.name.startswith(other.name)
        and (other.type, other.storey) == ("bedroom", room.storey)
        and other.name[-1:].isdigit()
        and _ADDED_WORDS.match(room.name, len(other.name)) is not None
    )


def _may_be_bedroom(plan: Plan, room: Room) -> bool:
    """Whether a room of another type has a name that speaks of a bedroom, as "Study (Bed 3)" does.

    A studio's only living room does not count, nor a closet named for its bedroom, as "WIC (Bed 2)" is.
    """
    if room.type not in ("living", "dining", "study", "storage", "other") or not hints(room.name).bedroom:
        return False
    if room.type == "storage" and "(" in room.name:
        return False
    return plan.count("living") > 1 if room.type == "living" else is_habitable(room)


def _implausible_names(plan: Plan, named: list[Room]) -> Reason | None:
    """How the names, taken together, look like a program's defaults or copies of one label."""
    has_wet_room = plan.count("bathroom") + plan.count("kitchen") > 0
    generic = sum(room.typed_by == "generic" for room in named)
    if not has_wet_room and (generic >= COPIED_LABELS or generic == len(plan.rooms) > 1):
        return Reason("only_generic_names", count=generic)
    repeats = Counter((room.name.casefold(), room.type) for room in named)
    for (name, room_type), count in repeats.most_common(1):
        most = count >= COPIED_LABELS and count > len(plan.rooms) / 2
        # Many a dwelling is mostly bedrooms, or mostly cupboards, if it has the other rooms too.
        whole = (
            has_wet_room
            and plan.count("bedroom") > 0
            and room_type in ("bedroom", "storage", "balcony", "hall")
        )
        if (most and not whole) or count == len(plan.rooms) > 1:
            written = next(room.name for room in named if room.name.casefold() == name)
            return Reason("repeated_name", count=count, total=len(plan.rooms), name=written)
    return None


def _lacks_main_room(plan: Plan) -> bool:
    return not any(room.type in ("living", "bedroom") or room.typed_by == "user" for room in plan.rooms)
