"""Reading and writing one catalog on behalf of one user."""

from __future__ import annotations

import os
import re
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from rfpa_catalog.errors import DatabaseError, NotFoundError, RefusedError
from rfpa_catalog.garbage_collection import collector_paused
from rfpa_catalog.metrics.program import room_counts
from rfpa_catalog.server.folder import CatalogFolder
from rfpa_catalog.store import migration
from rfpa_catalog.store.disclosure import disclose
from rfpa_catalog.store.properties import FORMAT, Properties
from rfpa_catalog.text import suggestion
from rfpa_cypher import statement, statements

if TYPE_CHECKING:
    from neo4j import ManagedTransaction
    from neo4j import Record as Row

    from rfpa_catalog.plan import Plan
    from rfpa_catalog.store.connection import Connection

T = TypeVar("T")
Transaction: TypeAlias = "ManagedTransaction"  # quoted, so that processes that only read files load no driver
BATCH = 500  # plans in one transaction
_REREAD_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6)  # seconds


@dataclass
class Store:
    """A catalog's plans, limited to some projects. Writers take turns, a transaction at a time.

    Attributes:
        projects: The only projects that it sees; None for all.
        user: Recorded on the plans that it changes.
    """

    connection: Connection
    projects: list[str] | None = None
    user: str | None = None
    _has_schema: bool = field(default=False, init=False)

    def write_count(self) -> int:
        """The write counter, which grows with every write. Raises if the catalog cannot be used."""
        rows = self.read("store/catalog")
        for row in rows:
            _check_usable(row)
        return int(rows[0]["revision"]) if rows else 0

    def read(self, name: str, /, **parameters: Any) -> list[Row]:
        """The rows of a `.cypher` file, which gets `$projects` too."""
        return self.connection.read(statement(name), **{"projects": self.projects, **parameters})

    def write(self, work: Callable[[Transaction], T]) -> T:
        """Run `work` in one transaction while other writers wait. It may be run more than once."""
        return self.write_locked(lambda transaction, _: work(transaction))

    def write_locked(self, work: Callable[[Transaction, Row], T]) -> T:
        """As `write`, but `work` also gets the catalog's counters: `revision` of writes, and `changes`."""
        self.prepare()

        def locked(transaction: Transaction) -> tuple[T, bool]:
            _check_usable(catalog := run(transaction, "store/lock", format=FORMAT)[0])
            if outdated := catalog["format"] < FORMAT:
                migration.migrate(transaction, catalog["format"], access_file(self.connection.folder))
                catalog = run(transaction, "store/lock", format=FORMAT)[0]
            return work(transaction, catalog), outdated

        result, migrated = self.connection.write(locked)
        if migrated:
            migration.drop_log(access_file(self.connection.folder))
        return result

    def import_log(self, file: Path | None) -> None:
        """Move format 1's log from the web server's file into the catalog, if it is still there."""
        if migration.has_log(file):
            self.write(lambda transaction: migration.copy_log(transaction, file))
            migration.drop_log(file)

    def prepare(self) -> None:
        """Make the indexes and constraints that are missing, and wait until they can be used."""
        if not self._has_schema:
            if any(state != "ONLINE" for state in self.index_states().values()):
                self.connection.write(_make_schema)
                building = [name for name, state in self.index_states().items() if state == "POPULATING"]
                self.connection.read(statement("store/await_indexes"), names=building)
            self._has_schema = True

    def index_states(self) -> dict[str, str | None]:
        """The state of each of our indexes and constraints, such as `ONLINE`; None if it is missing."""
        states = {row["name"]: row["state"] for row in self.read("store/indexes")}
        names = re.findall(r"^CREATE \w+ (\w+)", statement("schema"), re.MULTILINE)
        return {name: states.get(name) for name in names}

    def sees(self, project: str | None) -> bool:
        """Whether a project is among those of this store."""
        return self.projects is None or project in self.projects

    def check_writable(self, project: str | None) -> None:
        """Refuse to put plans in a project that this store does not see."""
        if self.projects is not None and not self.sees(project):
            raise RefusedError(f"Plans can go only into these projects: {', '.join(self.projects)}.")

    def change_signature(self) -> Properties:
        """`changed_by` and `changed_at` for a change that this user makes now."""
        return {"changed_by": self.user, "changed_at": datetime.now(UTC).isoformat(timespec="seconds")}

    def rows(self, ids: Iterable[str]) -> Iterator[Row]:
        """The `properties`, `rooms` and `links` of these plans, in order, as the user may see them."""
        for batch in batches(ids, 4 * BATCH):
            found = {row["properties"]["plan_id"]: row for row in self.consistent_rows(batch)}
            for row in found.values():
                disclose(self, row["properties"])
            for plan_id in batch:
                yield found.get(plan_id) or next(self.rows(self.checked_ids([plan_id])))

    def consistent_rows(self, ids: list[str]) -> list[Row]:
        """The rows of those plans that exist, in no order and with nothing hidden.

        Neo4j lets a read see part of a transaction that is committing. So a plan whose properties, rooms and
        links disagree is read again, for up to a second.
        """
        done: list[Row] = []
        rows = self.read("store/plans", ids=ids)
        for pause in _REREAD_PAUSES:
            inconsistent: list[Row] = []
            for row in rows:
                (done if _is_consistent(row) else inconsistent).append(row)
            if not inconsistent:
                return done
            time.sleep(pause)
            again = [row["properties"]["plan_id"] for row in inconsistent if "plan_id" in row["properties"]]
            rows = self.read("store/plans", ids=again)
        return done + rows

    @collector_paused()
    def plans(self, ids: Iterable[str]) -> list[Plan]:
        """The plans with these ids, in the same order."""
        from rfpa_catalog.store.record import plans_of  # loads shapely

        rows = ((*row,) for row in self.rows(ids))
        return [plan for batch in batches(rows, BATCH) for plan in plans_of(batch)]

    def checked_ids(self, ids: Iterable[str]) -> list[str]:
        """The present ids of these plans, each once. Raises `NotFoundError` for one that is no plan."""
        wanted = list(ids)
        current = self.current_ids(wanted)
        for plan_id in wanted:
            if plan_id not in current:
                raise self.no_such_plan(plan_id)
        return list(dict.fromkeys(current[plan_id] for plan_id in wanted))

    def current_ids(self, ids: Sequence[str]) -> dict[str, str]:
        """For each id that finds a plan, that plan's id now. A former id still finds it."""
        current = {plan_id: plan_id for plan_id in self.read("store/existing_ids", ids=list(ids))[0]["ids"]}
        if others := [plan_id for plan_id in ids if plan_id not in current]:
            current |= {row["id"]: row["plan_id"] for row in self.read("history/former_ids", ids=others)}
        return current

    def plan_ids(self, project: str | None = None) -> list[str]:
        """The ids of a project's plans, or of all."""
        return list(self.read("store/plan_ids", projects=self.scope(project))[0]["ids"])

    def project_sizes(self) -> dict[str, int]:
        """The number of plans in each project."""
        return {row["project"]: row["plans"] for row in self.read("store/projects")}

    def scope(self, project: str | None) -> list[str] | None:
        """`$projects` for one project, which must exist, or for all that this store sees."""
        if project is None:
            return self.projects
        if not self.read("store/has_project", project=project):
            hint = suggestion(project, self.project_sizes())
            raise NotFoundError(f"There is no project called {project!r}.{hint}")
        return [project]

    def no_such_plan(self, plan_id: str) -> NotFoundError:
        """The error for an id that finds no plan, with what may have been meant."""
        if self.read("history/retired_named", name=plan_id):
            return NotFoundError(
                f"The plan {plan_id!r} is retired. `rfpa history` says why, and `rfpa retired` "
                "can bring it back."
            )
        project, _, name = plan_id.rpartition("/")
        similar = self.read("store/ids_like", tail=name.lower(), head=project or plan_id)[0]["ids"]
        same_name = [each for each in similar if each.lower().endswith(f"/{name.lower()}")]
        hint = f" Did you mean {same_name[0]!r}?" if same_name else suggestion(plan_id, similar)
        return NotFoundError(f"There is no plan {plan_id!r}.{hint or ' `rfpa find` lists the ids.'}")


def access_file(folder: Path | None) -> Path | None:
    """The web server's token file: RFPA_ACCESS_FILE, or else the one in a private database's folder."""
    if named := os.environ.get("RFPA_ACCESS_FILE"):
        return Path(named)
    return CatalogFolder(folder).access_file if folder else None


def run(transaction: Transaction, name: str, /, **parameters: Any) -> list[Row]:
    """The rows of a `.cypher` file, within a transaction."""
    lists = {key: _QuietList(value) for key, value in parameters.items() if isinstance(value, list)}
    rows = list(transaction.run(statement(name), parameters | lists))
    for sent in lists.values():
        sent.clear()  # the driver keeps it in a reference cycle, which slows the garbage collector
    return rows


def run_for(transaction: Transaction, name: str, /, **rows: Sequence[Any]) -> None:
    """Run a statement that unwinds one list of rows, unless the list is empty."""
    if any(rows.values()):
        run(transaction, name, **rows)


def node_change(
    element: str, properties: Properties, *, add: Iterable[str] = (), drop: Iterable[str] = ()
) -> dict[str, Any]:
    """A row for `store/change_nodes`: the properties to set on a node, and the labels to add and drop."""
    return {"node": element, "properties": properties, "drop": list(drop), "add": list(add)}


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """The items in lists of at most `size`."""
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch


class _QuietList(list[Any]):
    """A list with a short repr. The driver formats every parameter for its log, even when that is off."""

    def __repr__(self) -> str:
        return f"<{len(self)} rows>"


def _make_schema(transaction: Transaction) -> None:
    for text in statements("schema"):
        transaction.run(text).consume()


def _check_usable(catalog: Row) -> None:
    if catalog["restoring"] is not None:
        raise DatabaseError(
            "A restore of this catalog is under way or was interrupted. "
            "Wait for it, or run `rfpa db restore` again."
        )
    if (stored := catalog["format"]) > FORMAT:
        raise DatabaseError(
            f"This catalog is in format {stored}, and this release of rfpa-catalog knows formats up to "
            f"{FORMAT}. Upgrade rfpa-catalog to open it; nothing has been changed."
        )


def _is_consistent(row: Row) -> bool:
    plan, rooms, links = row
    indexes = set(range(len(rooms)))
    return (
        "program" in plan
        and Counter(room.get("type") for room in rooms) == Counter(room_counts(plan["program"]))
        and {room.get("rfpa_index") for room in rooms if "polygon" in room} == indexes
        and all(a in indexes and b in indexes and length is not None for a, b, _, length in links)
    )
