"""Recording what an ingest has made of each file: its path, content, options and id."""

from collections.abc import Iterable, Sequence
from functools import partial

from rfpa_catalog.ingest.decisions import Decision
from rfpa_catalog.ingest.identity import Rules, SourceRegister, file_name, is_upload, markers
from rfpa_catalog.ingest.sources import Source
from rfpa_catalog.store.changes import Entry
from rfpa_catalog.store.properties import Properties
from rfpa_catalog.store.sources import create_sources, write_sources
from rfpa_catalog.store.store import run


def record_sources(
    entry: Entry, files: Iterable[tuple[Decision, Sequence[int]]], register: SourceRegister, rules: Rules
) -> None:
    """Store the state of files, each given with its `room_sizes`, and forget the paths that they have left.

    A superseded file keeps its path, as a marker, so that ingesting its folder does not add it again.
    """
    new: list[Properties] = []
    put: list[Properties] = []
    drop: list[str] = []
    moves: dict[str, Source] = {}
    for decision, sizes in files:
        file, found, _ = decision
        (put if found.known or register.knows(file.source) else new).append(_state(decision, sizes))
        for each in found.revised:
            if each.file_id != found.source.file_id:
                moves[each.file_id] = found.source
            if each.path == found.path:
                continue
            if each.file_id == rules.supersedes and each.file_id in moves:
                put.append(_belonging(each.path, found.source) | {"superseded": each.file_id})
            else:
                drop.append(each.path)
    following = markers(partial(run, entry.transaction), list(moves))
    put[:0] = [_belonging(each.path, moves[each.file_id]) for each in following]
    strays = set(filter(None, map(_stray_path, put)))
    create_sources(entry, new)
    write_sources(entry, [each for each in put if each["path"] not in strays], [*drop, *strays])


def _state(decision: Decision, sizes: Sequence[int]) -> Properties:
    file, found, revision = decision
    reading = file.reading
    return {
        **_belonging(found.path, found.source),
        "name_key": file_name(found.source.name),
        "superseded": None,
        "digest": reading.digest,
        "options": file.request.options,
        "loader": reading.loader,
        "stamp": file.stamp,
        "plans": len(reading.plans) + len(reading.failures) or (found.known.plans if found.known else 1),
        "room_sizes": sizes or None,
        "frame": revision.frame.text(),
    }


def _belonging(path: str, source: Source) -> Properties:
    return {"path": path, "file_id": source.file_id, "project": source.project}


def _stray_path(state: Properties) -> str | None:
    """An upload's path that would lead to another project's file, of which its uploaders must not learn."""
    path = str(state["path"])
    return path if is_upload(path) and not path.startswith(f"upload:{state['project']}/") else None
