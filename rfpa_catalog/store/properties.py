"""The properties that the catalog sets. Any other on its nodes is a user's, and is left alone."""

from typing import Any

Properties = dict[str, Any]

FORMAT = 3  # the version of the stored graph's layout; a change needs a migration
READING_RULES = 4  # raise it when a file would be read differently, so that ingest replaces its plans
CATEGORY_RULES = 5  # raise it when stored rooms would be categorised differently
MEASURED_SINCE = 5  # the first `category_rules` with which a plan has subtypes, sizes and facing labels

NO_SCALE = -1  # the `rfpa_fit_key` of a plan whose size is unknown
PREFIX = "rfpa_"  # of properties that only our own code reads

# Where a plan lies in its building: the fields of `neighbours.Position`.
POSITION = frozenset(
    {
        *("entrance_floor", "top_floor", "entered_from", "deck_access", "flats_per_core"),
        *("dwelling_above", "dwelling_below", "is_house", "neighbours_known"),
    }
)
# The measures that format 3 adds to plans and to rooms
PLAN_MEASURES = frozenset({"gia", "bedspaces", "wcs"})
ROOM_MEASURES = frozenset({"clear_width", "bedspaces", "height", "facing_point", "has_dining"})
# A plan's ids, origin, corrections and position, which stay when it is categorised again.
IDENTITY = frozenset(
    {
        *("plan_id", "project", "name", "source", "reading_rules", "changed_by", "changed_at"),
        *("rfpa_file", "rfpa_stamp", "rfpa_corrections", "rfpa_frame"),
        *("rfpa_key", "rfpa_added", "rfpa_retired", "rfpa_last_room"),
        *("rfpa_building", "rfpa_edits", "rfpa_withdrawn", *POSITION),
    }
)
PLAN = IDENTITY | {
    *("dwelling", "bedrooms", "bathrooms", "balconies", "area", "storeys", "north", "north_source"),
    *("doors_known", "windows_known", "review", "category", "category_rules", "program"),
    *("graph_signature", "door_signature", "location_signature", "quadrant_code"),
    *("rfpa_openings", "rfpa_doubts", "rfpa_reviewed", *PLAN_MEASURES),
    *("rfpa_shape", "rfpa_measures", "rfpa_type_key", "rfpa_fit_key", "rfpa_sizes", "rfpa_aspects"),
}
ROOM = frozenset(
    {
        *("room_id", "name", "type", "typed_by", "inferred", "polygon", "area", "width", "depth", "storey"),
        *("quadrant", "facing", "windows", "entrance", "has_kitchen", "source_id", "declared_area"),
        *("subtype", "rfpa_index", "rfpa_outlook", "rfpa_nominal_size", "rfpa_fittings", "rfpa_other_name"),
        *ROOM_MEASURES,
    }
)
LINK = frozenset({"kind", "width", "length", "rfpa"})
BUILDING = frozenset(
    {
        *("building_id", "project", "file_id", "name"),
        *("rfpa_layout", "rfpa_as_read", "rfpa_lines", "rfpa_edits", "rfpa_retired", "rfpa_added"),
    }
)
FLOOR = frozenset({"storey", "cores", "flats_per_core", "net_area", "gross_area", "rfpa_part"})
SHARED_SPACE = frozenset({"type", "name", "polygon", "area", "storey", "inferred", "open_air", "rfpa_part"})
BUILDING_LINK = frozenset({"length", "area", "rfpa"})
CATEGORY = frozenset({"level", "signature", "category", "description", "form", "rfpa_numbers"})


def is_measured(plan: Properties) -> bool:
    """Whether a plan has been given its measures. Until then, a property of such a name is the firm's own."""
    return bool(plan.get("category_rules", MEASURED_SINCE) >= MEASURED_SINCE)
