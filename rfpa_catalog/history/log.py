"""The changes, as one user may see them. One who is limited to projects sees only those projects' parts."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Self

from rfpa_catalog.errors import NotFoundError
from rfpa_catalog.search.find import Found, check_page
from rfpa_catalog.store.changes import MOST_LISTED, shown_change
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.store import Store
from rfpa_catalog.text import counted, first_few, suggestion

_EFFECTS = {
    "added": "added",
    "changed": "revised",
    "renamed": "renamed",
    "moved": "moved to another project",
    "returned": "brought back",
    "retired": "retired",
}


class Header(NamedTuple):
    """Who made a change and when. `change` is what the user knows it by; all is None if it is not known."""

    change: int | str | None = None
    at: str | None = None
    by: str | None = None
    action: str | None = None


class Undos(NamedTuple):
    """The number of the change that each undo takes back, by the undo's own number."""

    undoes: Mapping[int, int]

    @classmethod
    def among(cls, rows: Iterable[Sequence[int]]) -> Self:
        """From the rows of `history/undos`."""
        return cls({row[0]: row[1] for row in rows})

    def standing(self, numbers: Iterable[int]) -> list[int]:
        """Those of these changes that stand, in order: an undo and the change that it takes back cancel out.

        >>> Undos({3: 2, 4: 3, 6: 5}).standing([2, 3, 4, 5, 6])
        [2]
        """
        left = dict.fromkeys(numbers)
        for number in sorted(left, reverse=True):
            if number in left and (undone := self.undoes.get(number, 0)) in left:
                del left[number], left[undone]
        return list(left)

    def undone_by(self) -> dict[int, int]:
        """For each change that is taken back now, the undo that does so."""
        undone: dict[int, int] = {}
        for number in sorted(self.undoes, reverse=True):
            if number not in undone:
                undone.setdefault(self.undoes[number], number)
        return undone


def entries(
    store: Store,
    *,
    project: str | None = None,
    numbers: Sequence[int] | None = None,
    plan_ids: Sequence[str] = (),
    limit: int | None = None,
    offset: int = 0,
    by_project: bool = False,
) -> Found:
    """The log, newest first: a row for each change or, with `by_project`, for each project of each change.

    Args:
        numbers: Only these changes, and those that have no revisions and name one of `plan_ids`.
    """
    check_page(limit, offset)
    projects = known_scope(store, project)
    page = {"offset": offset, "end": 2**31 - 1 if limit is None else min(offset + limit, 2**31 - 1)}
    only = {"projects": projects, "numbers": numbers, "plan_ids": list(plan_ids), "by_project": by_project}
    ((total, changes),) = store.read("history/log", **only, **page)
    undos = Undos.among(store.read("history/undos"))
    undone_by = undos.undone_by()
    numbers = [parts[0]["number"] for parts in changes]
    named = headers(store, [each.get(number) for number in numbers for each in (undos.undoes, undone_by)])
    rows = []
    for parts in changes:
        first = parts[0]
        undoes, undo = (
            named.get(each.get(first["number"], 0), Header()).change for each in (undos.undoes, undone_by)
        )
        detail = _detail(parts)
        row = {
            **_header(store, first)._asdict(),
            **({"project": first["project"]} if by_project else {}),
            "projects": [part["project"] for part in parts],
            "summary": _summary(parts, detail, undoes),
            "detail": detail,
            "plans": sum(part["plans"] for part in parts) - _moved(parts),
            "plan_ids": [plan_id for part in parts for plan_id in part["plan_ids"]][:MOST_LISTED],
            "files": [file for part in parts for file in part["files"]][:MOST_LISTED],
            "undoes": undoes,
            "undone_by": undo,
            "undoable": undo is None and why_final(first) is None,
        }
        rows.append(row)
    return Found(rows, total=total)


def headers(store: Store, numbers: Iterable[int | None]) -> dict[int, Header]:
    """The header of each of these changes that the user sees a part of."""
    wanted = list({number for number in numbers if number})
    rows = store.read("history/headers", numbers=wanted) if wanted else ()
    return {row["number"]: _header(store, row.data()) for row in rows}


def parts_of(store: Store, change: int | str) -> list[Properties]:
    """All parts of a change, seen or not. Raises `NotFoundError` unless the user sees one of them."""
    text = str(change).strip()
    number = int(text) if text.isdecimal() and len(text) < 18 and store.projects is None else None
    parts = [row[0] for row in store.read("history/change", number=number, key=f"{text} ")]
    if not any(store.sees(part["project"]) for part in parts):
        raise NotFoundError(f"There is no change {text}. `rfpa log` lists them.")
    return parts


def why_final(part: Properties) -> str | None:
    """Why a change of this kind can never be undone; None if it can."""
    if part["action"] == "remove":
        return "it removed plans for good. Ingest their files again, or restore a backup"
    return "it was made before the catalog kept history" if part.get("imported") else None


def known_scope(store: Store, project: str | None) -> list[str] | None:
    """As `Store.scope`, but a project that once had plans is known too."""
    if project is None:
        return store.projects
    if not (store.sees(project) and store.read("history/knows_project", project=project)[0]["known"]):
        hint = suggestion(project, store.project_sizes())
        raise NotFoundError(f"There is no project called {project!r}.{hint}")
    return [project]


def _header(store: Store, part: Properties) -> Header:
    change = shown_change(part["number"], part["id"], store.projects)
    return Header(change, part["at"], part["by"], part["action"])


def _detail(parts: Sequence[Properties]) -> dict[str, Any]:
    detail: dict[str, Any] = {}
    for each in (json.loads(part["detail"]) for part in parts):
        rooms = detail.get("rooms", {}) | each.get("rooms", {})
        detail |= each | ({"rooms": rooms} if rooms else {})
    return detail


def _moved(parts: Sequence[Properties]) -> int:
    """How many plans went from one of these parts to another."""
    return int(min(sum(part.get(way, 0) for part in parts) for way in ("moved_in", "moved_out")))


def _summary(parts: Sequence[Properties], detail: Mapping[str, Any], undoes: int | str | None) -> str:
    """A change in words, such as `Ingested Mill Lane/a.ifc: 3 plans revised, 1 plan retired`."""
    ids = [plan_id for part in parts for plan_id in part["plan_ids"]]
    count = sum(part["plans"] for part in parts)
    plans = ids[0] if count == len(ids) == 1 else counted(count, "plan")
    match parts[0]["action"]:
        case "correct":
            done, what = f"Corrected {plans}", _settings(detail)
        case "edit":
            file = next((file for part in parts for file in part["files"]), "a building")
            edited = first_few(ids, most=2) if ids else file if not count else plans
            done, what = f"Edited {edited}", [first_few(detail["edits"])] if detail.get("edits") else []
        case "remove":
            done, what = f"Removed {plans}", []
        case "bring_back":
            done, what = f"Brought back {plans}", []
        case "undo":
            done, what = f"Undid change {undoes}", _effects(parts)
        case _:
            files = [file for part in parts for file in part["files"]]
            many = any(len(part["files"]) >= MOST_LISTED for part in parts)
            named = f"{files[0]} and many more" if many else first_few(files, most=2) or "files"
            done, what = f"{'Uploaded' if 'upload' in detail else 'Ingested'} {named}", _effects(parts)
    return f"{done}: {', '.join(what)}" if what else done


def _effects(parts: Sequence[Properties]) -> list[str]:
    """A plan that comes from a project out of sight counts as added, and one that goes to such as moved."""
    counts = Counter(
        {key: sum(part.get(key, 0) for part in parts) for key in (*_EFFECTS, "moved_in", "moved_out")}
    )
    counts["added"] += counts["moved_in"] - _moved(parts)
    counts["moved"] = counts["moved_out"]
    return [f"{counted(counts[key], 'plan')} {words}" for key, words in _EFFECTS.items() if counts[key]]


def _settings(detail: Mapping[str, Any]) -> list[str]:
    north = detail.get("north")
    return [
        *(() if north is None else ["north as in the file" if north == "file" else f"north {north:g}°"]),
        *(f"{room} as {kind or 'in the file'}" for room, kind in detail.get("rooms", {}).items()),
        *(["review accepted"] if detail.get("reviewed") else ()),
        *(
            f"{key} removed" if value is None else f"{key} = {value}"
            for key, value in detail.get("fields", {}).items()
        ),
    ]
