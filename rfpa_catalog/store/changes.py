"""Writing the log. Every change has a number, and its entry is written in the transaction that makes it.

A change has an `RfpaChange` node for each project that it touches, so that a viewer can be shown their own
projects' part alone. What it replaces is kept in `RfpaRevision` nodes, which no link joins to the plans.

A new kind of change needs an `Action`, and does its work in `Change.write` through `store.writing`. The log,
a plan's history and undo then know it.
"""

import getpass
import json
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from rfpa_catalog.store import originals
from rfpa_catalog.store.store import Store, Transaction, run, run_for

if TYPE_CHECKING:
    from neo4j import Record as Row

T = TypeVar("T")
Action = Literal["ingest", "correct", "edit", "bring_back", "remove", "undo"]
Effect = Literal["added", "changed", "renamed", "retired", "returned", "moved_in", "moved_out", "removed"]
MOST_LISTED = 100  # plan ids, and files, that the log names for one project


@dataclass
class Revision:
    """What one transaction replaced of one plan.

    Attributes:
        aspects: What differs afterwards; see `states.aspects`.
        state: The plan before, packed; None if only its own fields changed.
        fields: The value before and after of each own field that changed, as JSON holds them.
        former_id: The id that it gives up, with that id's project.
    """

    aspects: set[str] = field(default_factory=set)
    state: bytes | None = None
    fields: dict[str, list[Any]] = field(default_factory=dict)
    former_id: tuple[str, str] | None = None


@dataclass
class _Part:
    plans: dict[str, str] = field(default_factory=dict)
    files: dict[str, None] = field(default_factory=dict)
    effects: Counter[str] = field(default_factory=Counter)


class Entry:
    """One transaction of a change, and what it has done so far. If that is nothing, it is not logged.

    Attributes:
        number: The change's number.
        revisions: By the element id of each plan that is changed.
        sources: For each path, the id of its file and its source's properties before, if it had a source.
        moved_files: The new id of each file whose plans have taken one.
    """

    def __init__(self, transaction: Transaction, number: int) -> None:
        self.transaction = transaction
        self.number = number
        self.revisions: defaultdict[str, Revision] = defaultdict(Revision)
        self.sources: dict[str, tuple[str, dict[str, Any] | None]] = {}
        self.moved_files: dict[str, str] = {}
        self.parts: defaultdict[str, _Part] = defaultdict(_Part)

    def note_plan(self, project: str, plan_id: str, element: str | None, effects: Iterable[Effect]) -> None:
        """Log what became of a plan. It counts once, by its node's element id, which a new plan lacks."""
        part, key = self.parts[project], element or plan_id
        if key not in part.plans:
            part.plans[key] = plan_id
            part.effects.update(effects)

    def note_file(self, project: str, file_id: str) -> None:
        """Log that a file was stored."""
        self.parts[project].files[file_id] = None


class Change:
    """One ingest, correction, edit, removal or undo, which may take several transactions.

    Attributes:
        detail: What was asked for, as JSON holds it. All who see any part of the change see this.
        project_details: More of that, by the project whose viewers may see it.
        undoes: The number of the change that it takes back.
        number: None until something has been stored.
        id: Names it to those who may not see numbers, which would tell of other projects' changes.
    """

    def __init__(
        self, store: Store, action: Action, detail: Mapping[str, Any] | None = None, undoes: int | None = None
    ) -> None:
        self.store, self.action, self.undoes = store, action, undoes
        self.detail = dict(detail or {})
        self.project_details: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        self.number: int | None = None
        self.id = f"c{uuid.uuid4().hex[:15]}"
        self.signature = store.change_signature()

    @property
    def shown(self) -> int | str | None:
        """What its maker knows it by; None if nothing was stored."""
        return None if self.number is None else shown_change(self.number, self.id, self.store.projects)

    def write(self, work: Callable[[Entry], T]) -> T:
        """Run `work` as `Store.write` does, and log what it did in the same transaction."""

        def logged(transaction: Transaction, catalog: "Row") -> tuple[T, int | None]:
            entry = Entry(transaction, self.number or catalog["changes"] + 1)
            result = work(entry)
            if not (entry.parts or entry.revisions):
                return result, self.number
            self._log(entry, catalog["revision"])
            return result, entry.number

        result, self.number = self.store.write_locked(logged)
        return result

    def _log(self, entry: Entry, write_count: int) -> None:
        header = {"number": entry.number, "id": self.id, "action": self.action, "undoes": self.undoes}
        header |= {"at": self.signature["changed_at"], "by": self.store.user or _login_name()}
        listed = None if self.action == "remove" else MOST_LISTED  # nothing else can tell who removed a plan
        parts = [
            {
                "key": f"{self.id} {project}",
                "project": project,
                "detail": json.dumps(self.detail | self.project_details.get(project, {})),
                "plan_ids": list(dict.fromkeys(part.plans.values()))[:listed],
                "files": list(part.files)[:MOST_LISTED],
                "counts": {"plans": len(part.plans), **part.effects},
            }
            for project, part in entry.parts.items()
        ]
        most = listed or 2**31 - 1
        run(entry.transaction, "history/log_change", header=header, parts=parts, most=most)
        place = {"change": entry.number, "order": write_count}
        revisions = [
            {
                "node": element,
                "former_id": revision.former_id,
                "properties": {
                    **place,
                    "aspects": sorted(revision.aspects),
                    "state": revision.state,
                    "fields": json.dumps(revision.fields) if revision.fields else None,
                },
            }
            for element, revision in entry.revisions.items()
        ]
        run_for(entry.transaction, "history/keep_revisions", revisions=revisions)
        sources = [
            {**place, "path": path, "file_id": file_id, "state": json.dumps(was)}
            for path, (file_id, was) in entry.sources.items()
        ]
        run_for(entry.transaction, "history/keep_sources", sources=sources)
        moves = [{"before": before, "after": after} for before, after in entry.moved_files.items()]
        originals.move(entry.transaction, moves)


def shown_change(number: int, opaque_id: str, projects: list[str] | None) -> int | str:
    """A change as a viewer knows it: by its number, or by its opaque id if they see only some projects."""
    return number if projects is None else opaque_id


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "unknown"
