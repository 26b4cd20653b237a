"""What someone who settles doubtful plans looks for beside the plans themselves."""

import json

from rfpa_catalog.reading.names import read_name
from rfpa_catalog.reading.profile import NO_PROFILE
from rfpa_catalog.store.store import Store
from rfpa_catalog.text import room_name_key


def plans_with_room(store: Store, name: str, project: str) -> list[str]:
    """The ids of a project's plans that have a room of this name, and none of that name that is corrected.

    Only rooms that are typed by their name count. A blank name or a plain "room" says nothing of the next
    room that has it, so it finds none.
    """
    key = room_name_key(name)
    if not key or read_name(name, NO_PROFILE) == "room":
        return []
    rows = store.read("browsing/rooms_by_name", project=project)
    rows = [row for row in rows if room_name_key(row["name"]) == key]
    read, corrected = ({each for row in rows for each in row[column]} for column in ("read", "corrected"))
    return sorted(read - corrected)


def untraced(store: Store, project: str | None) -> list[dict[str, str]]:
    """The drawings that are kept with no plan. One that had plans counts only if their tracing was undone.

    Otherwise a person has retired or dropped its plans, and it is settled.
    """
    rows = store.read("browsing/untraced", project=project)
    return [drawing for drawing, edits, had_plans in rows if not had_plans or _all_undone(json.loads(edits))]


def _all_undone(edits: list[dict[str, object]]) -> bool:
    return bool(edits) and all(edit.get("undone") for edit in edits)
