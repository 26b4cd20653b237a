"""The plans to export, read from the store a batch at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rfpa_catalog.plan import Plan
from rfpa_catalog.store.schedule import schedule
from rfpa_catalog.store.store import BATCH, Store, batches


class Selection(NamedTuple):
    """Some plans' ids, and whom to tell how many have been read."""

    store: Store
    ids: list[str]
    progress: Callable[[int], None]

    def plans(self) -> Iterator[Plan]:
        """Whole plans."""
        for ids in self._batches():
            yield from self.store.plans(ids)

    def schedules(self) -> Iterator[dict[str, Any]]:
        """Each plan's properties, rooms and links, as plain values."""
        for ids in self._batches():
            yield from (schedule(*row) for row in self.store.rows(ids))

    def _batches(self) -> Iterator[list[str]]:
        for number, ids in enumerate(batches(self.ids, BATCH)):
            yield ids
            self.progress(number * BATCH + len(ids))
