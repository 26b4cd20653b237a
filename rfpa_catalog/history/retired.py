"""Retired plans: listing them, finding one by name, and bringing one back."""

from collections.abc import Sequence
from functools import partial

from rfpa_catalog.errors import NotFoundError, RefusedError
from rfpa_catalog.history.log import Header, headers, known_scope
from rfpa_catalog.search.find import Found, check_page
from rfpa_catalog.store.buildings import relink
from rfpa_catalog.store.changes import Change, Entry
from rfpa_catalog.store.store import Store, run
from rfpa_catalog.store.stored import StoredPlan, stored_nodes
from rfpa_catalog.store.writing import PlanUpdate, update_plans


def retired(store: Store, project: str | None, limit: int | None, offset: int) -> Found:
    """A row for each retired plan, the latest first."""
    check_page(limit, offset)
    elements = retired_elements(store, project)
    page = list(elements)[offset:][:limit]
    plans = store.connection.reading(lambda transaction: stored_nodes(transaction, page))
    changes = headers(store, (plan.retired_in for plan in plans))
    rows = []
    for plan in plans:
        change, at, by, _ = changes.get(plan.retired_in, Header())
        ids = {
            "plan_id": plan.plan_id,
            "retired_id": retired_id(plan),
            "project": plan.node.properties["project"],
        }
        rows.append({**ids, "change": change, "at": at, "by": by, "additions": plan.additions()})
    return Found(rows, total=len(elements))


def retired_elements(store: Store, project: str | None) -> dict[str, str]:
    """The ids, by element id, of a project's retired plans or of all that the user sees, the latest first."""
    projects = known_scope(store, project)
    return dict(store.read("history/retired", projects=projects)[0]["elements"])


def retired_id(plan: StoredPlan) -> str:
    """What tells a retired plan from others that have had its id."""
    return f"{plan.plan_id}@{plan.node.properties['rfpa_key']}"


def elements_named(store: Store, ids: Sequence[str]) -> dict[str, str]:
    """The ids, by element id, of the plans that these name. Raises `NotFoundError`.

    An id names the plan that has it, or else the one that last had it, be that renamed or retired since.
    """
    current = store.current_ids(ids)
    elements = dict(map(tuple, store.read("history/elements", ids=list(current.values()))[0]["elements"]))
    found = {}
    for name in ids:
        if element := elements.get(current.get(name)):
            found[element] = current[name]
        elif rows := store.read("history/retired_named", name=name):
            found[rows[0]["element"]] = rows[0]["plan_id"]
        else:
            raise store.no_such_plan(name)
    return found


def bring_back(store: Store, name: str) -> str:
    """Make a retired plan live again, under the id that it had, which is returned."""
    change = Change(store, "bring_back")
    return change.write(partial(_bring_back, change, name))


def _bring_back(change: Change, name: str, entry: Entry) -> str:
    rows = run(entry.transaction, "history/retired_named", name=name, projects=change.store.projects)
    if not rows:
        raise NotFoundError(f"There is no retired plan {name!r}. `rfpa retired` lists them.")
    (plan,) = stored_nodes(entry.transaction, [rows[0]["element"]])
    if run(entry.transaction, "store/existing_ids", ids=[plan.plan_id], projects=None)[0]["ids"]:
        raise RefusedError(
            f"Another plan has the id {plan.plan_id} now. Undo the change that retired this one, "
            "or ingest a revision of its file that holds it."
        )
    if not run(entry.transaction, "history/has_source", file_id=plan.node.properties["rfpa_file"]):
        raise RefusedError(f"The catalog no longer has the file of {plan.plan_id}. Ingest it again.")
    by = headers(change.store, [plan.retired_in]).get(plan.retired_in, Header())
    if by.action == "edit" and not plan.withdrawn:
        raise RefusedError(f"An edit has taken the rooms of {plan.plan_id}. Undo change {by.change} instead.")
    cleared = {"rfpa_withdrawn" if plan.withdrawn else "rfpa_stamp": None}
    update_plans(entry, [PlanUpdate(plan, None, (), {**change.signature, **cleared})])
    relink(entry.transaction, [plan.node.properties.get("rfpa_building")])
    return plan.plan_id
