"""Whether the categories form one tree, in which no number is or can be given twice."""

from collections import Counter
from typing import Any, NamedTuple

from neo4j import ManagedTransaction

from rfpa_catalog.doctor.findings import MEND, Finding, about
from rfpa_catalog.store import properties as ours
from rfpa_catalog.store.store import Store, run, run_for


class _Category(NamedTuple):
    element: str
    path: str
    numbers: int
    parents: list[str]
    shown: bool
    holds_plans: bool

    @property
    def above(self) -> str:
        """The path of its parent; empty for a program."""
        return self.path.rpartition("/")[0]


class _Tree:
    """The categories, sorted by what is wrong with them.

    Attributes:
        sound: By path, those that keep their number. The others are `lost`.
        highest: The highest number in use within each path.
    """

    def __init__(self, transaction: ManagedTransaction) -> None:
        every = [_Category(row[0], row[1] or "", *row[2:]) for row in run(transaction, "doctor/categories")]
        uses = Counter(each.path for each in every)
        self.sound: dict[str, _Category] = {}
        self.lost: list[_Category] = []
        self.highest: Counter[str] = Counter()
        for each in sorted(every, key=lambda each: len(each.path)):
            number = each.path.rpartition("/")[2]
            placed = not each.above or (number.isdecimal() and each.above in self.sound)
            if placed and each.above:
                self.highest[each.above] = max(self.highest[each.above], int(number))
            if placed and each.path and uses[each.path] == 1:
                self.sound[each.path] = each
            else:
                self.lost.append(each)
        full = [each for each in self.sound.values() if each.holds_plans]
        in_use = {each.path.rsplit("/", depth)[0] for each in full for depth in range(3)}
        self.hidden = [self.sound[path] for path in in_use if not self.sound[path].shown]
        self.behind = [each for each in self.sound.values() if each.numbers < self.highest[each.path]]
        self.unlinked = [each for each in self.sound.values() if each.parents != self.parents(each)]

    def parents(self, category: _Category) -> list[str]:
        """The nodes that it should be within."""
        return [self.sound[category.above].element] if category.above else []


def check_categories(store: Store, *, mend: bool) -> list[Finding]:
    """Mending keeps every number that it can. The plans of a lost category are left to be filed afresh."""
    tree = store.connection.reading(_Tree)
    if mend and (tree.lost or tree.hidden or tree.behind or tree.unlinked):
        store.write(_mend)
        tree = store.connection.reading(_Tree)
    faults = {
        "Categories that share a number or have lost the one above": tree.lost,
        "Categories that are not linked to the one above": tree.unlinked,
        "Categories that would give a number out again": tree.behind,
        "Categories that hold plans but lack the label PlanCategory": tree.hidden,
    }
    return [
        finding
        for detail, categories in faults.items()
        for finding in about("categories", detail, (each.path for each in categories), MEND)
    ] or [Finding("categories", "ok", f"{len(tree.sound):,}, each with a number of its own")]


def _mend(transaction: ManagedTransaction) -> None:
    tree = _Tree(transaction)
    lost = [each.element for each in tree.lost]
    run(transaction, "doctor/disown_categories", nodes=lost, properties=list(ours.CATEGORY))
    links = [[each.element, *tree.parents(each)] for each in tree.unlinked]
    run_for(transaction, "doctor/relink_categories", links=links)
    changes = [_change(each, {"rfpa_numbers": tree.highest[each.path]}, []) for each in tree.behind]
    changes += [_change(each, {}, ["PlanCategory"]) for each in tree.hidden]
    run_for(transaction, "store/change_nodes", changes=changes)


def _change(category: _Category, properties: ours.Properties, labels: list[str]) -> dict[str, Any]:
    return {"node": category.element, "properties": properties, "drop": [], "add": labels}
