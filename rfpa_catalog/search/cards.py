"""Plans as a service lists them: each with a version, by which its drawings can be kept."""

from __future__ import annotations

import hashlib
import threading
from collections.abc import Iterable, Mapping
from importlib import metadata
from typing import Any, NamedTuple

from cachetools import LRUCache

from rfpa_catalog.drawing import draw
from rfpa_catalog.store.disclosure import SIGNATURES, disclose
from rfpa_catalog.store.record import plans_of
from rfpa_catalog.store.store import Store
from rfpa_catalog.store.whole import whole_plans

_RELEASE = metadata.version("rfpa-catalog")
_STATE = ("rfpa_stamp", "rfpa_corrections", "changed_at")
CARD_PROPERTIES = (*SIGNATURES, *_STATE)


class Card(NamedTuple):
    """A plan's place, as the store's user may see it. `version` changes whenever its drawing may."""

    project: str
    category: str
    version: str


def cards(store: Store, ids: Iterable[str]) -> dict[str, Card]:
    """The card of each id that is a plan within the store's projects."""
    keys = ["plan_id", "project", "category", *CARD_PROPERTIES]
    plans = store.read("browsing/cards", ids=list(ids), keys=keys)[0]["plans"]
    return {values[0]: card_of(store, dict(zip(keys, values, strict=True))) for values in plans}


def card_of(store: Store, row: Mapping[str, Any]) -> Card:
    """The card of a row of `find` that also has `CARD_PROPERTIES`."""
    shown = dict(row)
    disclose(store, shown)
    state = repr([_RELEASE, *(row[key] for key in _STATE)])
    return Card(row["project"], shown["category"], hashlib.blake2b(state.encode(), digest_size=8).hexdigest())


class Drawings:
    """Draws stored plans, and keeps the latest drawings up to a size in characters. Threads may share one."""

    def __init__(self, *, size: int = 64 * 2**20) -> None:
        self._kept: LRUCache[tuple[Any, ...], str] = LRUCache(size, len)
        self._lock = threading.Lock()

    def of(self, store: Store, plans: Mapping[str, Card], **options: bool) -> dict[str, str]:
        """The SVG of each plan, unless it has gone since this store gave its card. Options are `draw`'s."""
        chosen = frozenset(option for option, wanted in options.items() if wanted)
        keys = {plan_id: (plan_id, card.version, chosen) for plan_id, card in plans.items()}
        with self._lock:
            drawn = {plan_id: self._kept[key] for plan_id, key in keys.items() if key in self._kept}
        missing = list(keys.keys() - drawn.keys())
        rows = [(*row,) for row in whole_plans(store, missing)] if missing else []
        fresh = {plan.plan_id: draw(plan, **options) for plan in plans_of(rows)}
        with self._lock:
            self._kept.update({keys[plan_id]: svg for plan_id, svg in fresh.items()})
        return drawn | fresh
