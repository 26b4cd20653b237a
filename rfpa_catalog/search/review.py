"""What someone who settles doubtful plans looks for beside the plans themselves."""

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
