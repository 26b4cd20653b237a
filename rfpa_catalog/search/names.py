"""The names that a phrase may use: of the projects, files, plans and own fields that a viewer may see."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property
from posixpath import splitext
from weakref import WeakKeyDictionary

from rfpa_catalog.search.tree import Names
from rfpa_catalog.store.properties import PLAN, PREFIX
from rfpa_catalog.store.store import Store

_FEW = 500  # names of one kind. So few are all given, to complete a phrase or to mend a slip from.
_MOST_VIEWERS = 16  # whose names are remembered at once


class _Spellings:
    """Many names, to be found by their letters and digits."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = tuple(sorted(set(names)))
        self._by_letters: dict[str, list[str]] = {}
        for name in self._names if len(self._names) > _FEW else ():
            self._by_letters.setdefault("".join(_runs(name)), []).append(name)

    def among(self, letters: Iterable[str]) -> tuple[str, ...]:
        if not self._by_letters:
            return self._names
        return tuple(sorted(name for each in letters for name in self._by_letters.get(each, ())))


class _Holdings:
    """The names as they were after one write. Finding them reads every plan, so they are remembered."""

    def __init__(self, store: Store, write_count: int) -> None:
        self.write_count = write_count
        self.projects = tuple(store.project_sizes())
        self._file_ids, dwellings = store.read("search/names")[0]
        self.plans = _Spellings(dwellings)
        keys = own_fields(store)
        values = {row[0]: row[1] for row in store.read("search/field_values", keys=keys)} if keys else {}
        self.texts = {key: _Spellings(v for v in values.get(key, ()) if isinstance(v, str)) for key in keys}
        self.truths = {key: tuple(v for v in values.get(key, ()) if isinstance(v, bool)) for key in keys}

    @cached_property
    def file_ids(self) -> dict[str, list[str]]:
        """The files that each name may mean: an id, a path, or a name with or without its suffix."""
        found: dict[str, list[str]] = {}
        for file_id in self._file_ids:
            name = file_id.rpartition("/")[2]
            for each in {file_id, file_id.partition("/")[2], name, splitext(name)[0]}:
                found.setdefault(each, []).append(file_id)
        return found

    @cached_property
    def files(self) -> _Spellings:
        return _Spellings(self.file_ids)


_remembered: WeakKeyDictionary[object, dict[tuple[str, ...] | None, _Holdings]] = WeakKeyDictionary()


def own_fields(store: Store, ids: list[str] | None = None) -> list[str]:
    """The keys of the firm's own fields, in order: on these plans, or on all."""
    keys = store.read("search/field_keys" if ids is None else "search/field_keys_by_id", ids=ids)[0][0]
    return sorted(key for key in keys if key not in PLAN and not key.startswith(PREFIX))


def names_for(store: Store, phrase: str, *, afresh: bool = False) -> Names:
    """The names that a phrase may hold. `afresh` also finds the fields that another tool has just set."""
    held, runs = _holdings(store, afresh=afresh), _runs(phrase)
    letters = {"".join(runs[start:end]) for end in range(len(runs) + 1) for start in range(end)}
    fields = tuple((key, held.texts[key].among(letters) + held.truths[key]) for key in held.texts)
    ids = [word.strip("\"'") for word in re.findall(r'"[^"]*#[^"]*"|\S+#[^\s,;]+', phrase)]
    plans = held.plans.among(letters) + tuple(
        store.read("store/existing_ids", ids=ids)[0]["ids"] if ids else ()
    )
    return Names(held.projects, held.files.among(letters), plans, fields)


def files_called(store: Store, name: str) -> list[str]:
    """The ids of the files that have this name, with or without its folders and suffix."""
    return _holdings(store).file_ids.get(name, [])


def _holdings(store: Store, *, afresh: bool = False) -> _Holdings:
    viewers = _remembered.setdefault(store.connection, {})
    viewer, write_count = None if store.projects is None else tuple(store.projects), store.write_count()
    held = viewers.get(viewer)
    if afresh or held is None or held.write_count != write_count:
        if len(viewers) >= _MOST_VIEWERS:
            viewers.clear()
        held = viewers[viewer] = _Holdings(store, write_count)
    return held


def _runs(text: str) -> list[str]:
    """The runs of letters and of digits, in lower case and without accents."""
    bare = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return re.findall(r"[^\W\d_]+|\d+", bare.casefold())
