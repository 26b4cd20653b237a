"""Who changed what over HTTP. A removed plan cannot say who removed it, so this is kept outside the graph."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal

from pydantic import BaseModel, Field

from rfpa_catalog.errors import NotFoundError, RefusedError, UsageError
from rfpa_web.ledger import Ledger, now
from rfpa_web.users import User

Action = Literal["upload", "correct", "remove"]
IDS_SHOWN = 100
_VISIBLE = """
    FROM changes
    WHERE (:projects IS NULL OR project IN (SELECT value FROM json_each(:projects)))
      AND (:plan IS NULL OR :plan IN (SELECT value FROM json_each(plan_ids)))"""


class Change(BaseModel):
    """What one request did to one project."""

    at: str
    user: str
    action: Action
    project: str
    detail: dict[str, Any] = Field(description="What was set; for an upload, its id and first files.")
    plans: int = Field(description="How many plans were corrected or removed.")
    plan_ids: list[str] = Field(description=f"The first {IDS_SHOWN} of them.")


class Changes(BaseModel):
    """A page of the log, the latest first."""

    total: int
    changes: list[Change]


class ChangeLog:
    """An entry is written before its change, so that no crash leaves a change without one."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def record(
        self, user: User, action: Action, plans: Mapping[str, Sequence[str]], detail: Mapping[str, Any]
    ) -> list[int | None]:
        """Write an entry for each project and its plans' ids. Returns the entries' rows."""
        with self._ledger.transaction() as ledger:
            return [
                ledger.execute(
                    "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)",
                    (now(), user.name, action, project, json.dumps(detail), json.dumps(ids)),
                ).lastrowid
                for project, ids in plans.items()
            ]

    @contextmanager
    def recording(
        self, user: User, action: Action, projects: Mapping[str, str], detail: Mapping[str, Any]
    ) -> Iterator[None]:
        """Record what the block does to plans, given the project of each, unless the catalog refuses it."""
        plans = defaultdict(list)
        for plan_id, project in projects.items():
            plans[project].append(plan_id)
        rows = self.record(user, action, plans, detail)
        try:
            yield
        except (UsageError, NotFoundError, RefusedError):
            with self._ledger.transaction() as ledger:
                ledger.executemany("DELETE FROM changes WHERE rowid = ?", [(row,) for row in rows])
            raise

    def page(self, user: User, *, plan: str | None, limit: int, offset: int) -> Changes:
        """The entries in a user's projects, or only those that name one plan."""
        projects = None if user.projects is None else json.dumps(user.projects)
        values = {"projects": projects, "plan": plan, "limit": limit, "offset": offset}
        with self._ledger.transaction() as ledger:
            (total,) = ledger.execute(f"SELECT count(*) {_VISIBLE}", values).fetchone()
            rows = ledger.execute(
                f"SELECT * {_VISIBLE} ORDER BY rowid DESC LIMIT :limit OFFSET :offset", values
            ).fetchall()
        return Changes(total=total, changes=[_change(*row) for row in rows])


def _change(at: str, user: str, action: Action, project: str, detail: str, plan_ids: str) -> Change:
    ids = json.loads(plan_ids)
    return Change(
        at=at,
        user=user,
        action=action,
        project=project,
        detail=json.loads(detail),
        plans=len(ids),
        plan_ids=ids[:IDS_SHOWN],
    )
