"""The measures that drawings, models and layers carry for other programs, under their stored names."""

from rfpa_catalog.building.review import review_reasons
from rfpa_catalog.plan import Plan

Measures = dict[str, str | float | None]


def plan_measures(plan: Plan) -> Measures:
    """`gia`, `bedspaces` and `wcs`. A plan that needs review has no bedspaces, as it has no bedroom count."""
    return {"gia": plan.gia, "bedspaces": None if review_reasons(plan) else plan.bedspaces, "wcs": plan.wcs}


def room_measures(plan: Plan) -> list[Measures]:
    """Each room's `subtype` and `facing_point`; and with a scale, `clear_width`, `bedspaces` and `height`."""
    rooms: list[Measures] = [{"subtype": r.subtype, "facing_point": plan.facing_point(r)} for r in plan.rooms]
    if sizes := plan.sizes:
        for index, room in enumerate(plan.rooms):
            width, bedspaces = sizes.clear_widths[index], sizes.bedspaces[index]
            rooms[index].update(clear_width=width, bedspaces=bedspaces, height=room.height)
    return rooms
