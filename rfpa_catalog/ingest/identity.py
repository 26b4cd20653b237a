"""Which stored file a file is, if any, and so which id its plans get.

The catalog knows a file at one path. A copy elsewhere is only compared with it, and a file whose path is gone
is looked for by its content and its name.
"""

import hashlib
import os
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from rfpa_catalog.errors import NotFoundError, UsageError
from rfpa_catalog.ingest.sources import Source, portable_name
from rfpa_catalog.reading import loaders
from rfpa_catalog.store.properties import CATEGORY_RULES, READING_RULES
from rfpa_catalog.text import first_few

ID_BYTES = 8000  # of an id or a path in UTF-8: Neo4j indexes little more
_MOST_NAMESAKES = 8  # stored files of one name that are compared with a file; of more, none is

_Read = Callable[..., Sequence[Any]]


class Rules(NamedTuple):
    """What the user asked of an ingest.

    Attributes:
        project_given: Whether they named the project, rather than leaving it to the folder.
        replace: Whether a file may take an id from another.
        projects: The only ones that they see; None for all.
        one_file: Whether they gave one file, with its companions.
        supersedes: The id of the stored file that it revises, whatever its name.
    """

    project_given: bool
    replace: bool
    projects: list[str] | None = None
    one_file: bool = False
    supersedes: str | None = None

    def reaches(self, source: Source, project: str) -> bool:
        """Whether a project's files may bear on this one. Others read an upload's report, so it sees one."""
        if is_upload(source.path):
            return project == source.project
        return self.projects is None or project in self.projects


class KnownSource(NamedTuple):
    """What the catalog has stored about a file.

    Attributes:
        stamp: The `stamp` of its latest reading, which each plan from that reading carries too.
        plans: How many dwellings that reading had, and `stored` how many of them are in the catalog.
        frame: Where its drawing lies; see `matching.frames.Frame`.
        superseded: The id that it had until another file took its plans. `file_id` is then that file's.
        live: How many plans it has in all, but for retired ones.
        withdrawn: How many of `stored` a person has retired.
    """

    path: str
    file_id: str
    project: str
    digest: str
    options: str
    loader: str
    stamp: str
    plans: int
    frame: str | None
    superseded: str | None
    stored: int = 0
    live: int = 0
    withdrawn: int = 0

    @property
    def name(self) -> str:
        """Its id without the project."""
        return self.file_id[len(self.project) + 1 :]


class Assignment(NamedTuple):
    """The id that a file gets, or why it gets none.

    Attributes:
        source: The file, with the project and name that its plans take.
        path: Where the catalog is to know it.
        known: The stored file whose plans it revises. If that has another id, they move to the new one.
        absorbed: What the catalog had at this path, where `known` is another file. Their plans join.
        namesakes: Where none is `known`: stored files, one of which it revises if only that one fits.
        refusal: Why it fails, and `passed_over` why it is skipped.
    """

    source: Source
    path: str
    known: KnownSource | None = None
    absorbed: KnownSource | None = None
    namesakes: Sequence[KnownSource] = ()
    refusal: str | None = None
    passed_over: str | None = None

    @property
    def revised(self) -> list[KnownSource]:
        """The stored files whose plans become its own."""
        return [each for each in (self.known, self.absorbed) if each]


class SourceRegister:
    """The stored sources for a batch of files, and the rules that give each file its id.

    Args:
        read: Runs a `.cypher` file, inside a transaction or not.
        digests: The content of each file by its path, once it has been read. Moves are found only then.
    """

    def __init__(
        self, sources: Sequence[Source], read: _Read, rules: Rules, digests: Mapping[str, str] | None = None
    ) -> None:
        self._rules, self._read = rules, read
        self._by_path = {
            each.path: each for each in _look_up(read, paths=[source.path for source in sources])
        }
        wanted = [source.file_id for source in sources if not self._keeps_id(source)]
        self._by_id = _by_id(_look_up(read, file_ids=[*wanted, *filter(None, [rules.supersedes])]))
        unknown = [source for source in sources if source.file and digests and not self.knows(source)]
        self._by_digest, self._by_name = defaultdict(list), defaultdict(list)
        self._markers = defaultdict(list)
        contents = [digests[source.path] for source in unknown] if digests else []
        is_gone = cache(_is_gone)
        for each in _similar(read, contents, [file_name(source.name) for source in unknown]):
            if each.superseded:
                self._markers[each.digest].append(each)
            elif rules.one_file or is_gone(each.path):
                self._by_digest[each.digest].append(each)
                self._by_name[file_name(each.name)].append(each)
        self._is_gone = is_gone

    def knows(self, source: Source) -> bool:
        """Whether the catalog knows its path or its id."""
        return source.path in self._by_path or source.file_id in self._by_id

    def as_seen(self, source: Source) -> Source:
        """The file, known by another path if a project that the user cannot see has it at this one."""
        at_path = self._by_path.get(source.path)
        if at_path is None or is_upload(source.path) or self._rules.reaches(source, at_path.project):
            return source
        return source.uploaded()

    def assign(self, source: Source, digest: str) -> Assignment:
        """The id for a file with this content hash."""
        own = self._by_path.get(source.path)
        if own and not self._rules.reaches(source, own.project):
            return _taken(source)
        target = self._by_id.get(self._rules.supersedes or "")
        if own and own.superseded:
            if own.digest == digest and not target:
                return _superseded(source, own)
            own = None
        if own and self._keeps_id(source):
            found = Assignment(source._replace(project=own.project, name=own.name), source.path, own)
        elif holder := self._by_id.get(source.file_id):
            found = self._claiming(source, digest, holder, own, named=holder is target)
        else:
            found = Assignment(source, source.path, own)
        if target and not found.refusal and target.file_id != (found.known and found.known.file_id):
            successor = found.source if found.known else self._in_place_of(source, target, same_project=True)
            return Assignment(successor, found.path, target, found.known)
        return found if found.known or found.refusal else self._newcomer(source, digest)

    def revising(self, source: Source, known: KnownSource) -> Assignment:
        """A file as the revision of one that is stored under another id."""
        if self._is_gone(known.path):
            return Assignment(self._in_place_of(source, known), source.path, known)
        kept = source._replace(name=known.name)  # its folder may be uploaded again
        return Assignment(kept, kept.uploaded().path, known)

    def _claiming(
        self, source: Source, digest: str, holder: KnownSource, own: KnownSource | None, *, named: bool
    ) -> Assignment:
        """A file whose id is that of a file at another path."""
        if holder.project != source.project:
            return _taken(source)
        insisted = self._rules.replace or named
        if insisted or (not own and (self._is_gone(holder.path) or not holder.live)):
            return Assignment(source, source.path, holder, own)
        if holder.digest == digest:
            return Assignment(source, holder.path, holder)
        return Assignment(source, source.path, holder) if is_upload(source.path) else _taken(source)

    def _newcomer(self, source: Source, digest: str) -> Assignment:
        """A file whose path and id are new. It may have moved, or be one file of an uploaded folder."""
        sent_alone = self._rules.one_file and is_upload(source.path)

        def likeliest(stored: Iterable[KnownSource]) -> list[KnownSource]:
            """Those whose paths end most like this file's."""
            scored = [(_shared_ending(each.path, source.path), each) for each in stored]
            most = max((score for score, _ in scored), default=0)
            return [each for score, each in scored if score == most]

        copies = likeliest(
            each
            for each in self._by_digest.get(digest, ())
            if self._rules.reaches(source, each.project)
            and (self._is_gone(each.path) or (sent_alone and file_name(each.name) == file_name(source.name)))
        )
        if len(copies) == 1:
            found = self.revising(source, copies[0])
            return found if self._is_gone(copies[0].path) else found._replace(path=copies[0].path)
        for each in self._markers.get(digest, ()):  # copied with its folder, or put away
            is_it = each.superseded == source.file_id or self._is_gone(each.path)
            if is_it and self._rules.reaches(source, each.project):
                return _superseded(source, each)
        namesakes = likeliest(
            each
            for each in self._by_name.get(file_name(source.name), ())
            if self._rules.reaches(source, each.project)
            and (sent_alone or self._is_gone(each.path))
            and (each.project == source.project or self._name_below(source, each))
        )
        return Assignment(
            source, source.path, namesakes=namesakes if len(namesakes) <= _MOST_NAMESAKES else ()
        )

    def _in_place_of(self, source: Source, known: KnownSource, *, same_project: bool = False) -> Source:
        """A file that takes over from another. It stays in that project, unless their folder was renamed."""
        if self._rules.project_given or is_upload(source.path):
            return source
        name = self._name_below(source, known)
        named_by_folder = PurePath(_project_folder(known) or "").name == known.project
        if not name and named_by_folder and not same_project:
            return source
        moved = source._replace(project=known.project, name=name or source.name)
        is_free = moved.file_id in (source.file_id, known.file_id) or not _look_up(
            self._read, file_ids=[moved.file_id]
        )
        return moved if is_free and not too_long(moved) else source

    def _name_below(self, source: Source, known: KnownSource) -> str | None:
        """A file's name in a stored file's project, if it lies in that project's folder."""
        folder = None if self._rules.project_given else _project_folder(known)
        if folder and PurePath(source.path).is_relative_to(folder):
            return PurePath(source.path).relative_to(folder).as_posix()
        return None

    def _keeps_id(self, source: Source) -> bool:
        own = self._by_path.get(source.path)
        if own is None or own.superseded:
            return False
        return not self._rules.project_given or own.project == source.project


def superseded_id(read: _Read, rules: Rules, source: Source, reference: str) -> str:
    """The id of the stored file that a user names by its id, its path or the end of its id.

    For a file that has been superseded, that is its successor's id.
    """
    path = reference if is_upload(source.path) else os.path.realpath(Path(reference).expanduser())
    stored = [
        (each.superseded or each.file_id, each)
        for each in _similar(
            read, [], [name for name in {file_name(reference), PurePath(path).name} if _fits(name)]
        )
        if rules.reaches(source, each.project)
    ]
    by_ending = [
        each for old_id, each in stored if old_id.endswith(f"/{reference}") and each.path != source.path
    ]
    found = (
        [each for old_id, each in stored if old_id == reference and not each.superseded]
        or [each for old_id, each in stored if old_id == reference or each.path == path]
        or [each for each in by_ending if each.project == source.project]
        or by_ending
    )
    ids = sorted({each.file_id for each in found})
    if not ids:
        raise NotFoundError(f"There is no file {reference!r} to supersede. Give its plans' id up to the #.")
    if len(ids) > 1:
        raise UsageError(
            f"{reference!r} may be {first_few(ids)}. Give the whole id of the file to supersede."
        )
    return ids[0]


def markers(read: _Read, file_ids: list[str]) -> list[KnownSource]:
    """The files that these have superseded."""
    return [each for each in _look_up(read, file_ids=file_ids) if each.superseded]


def stamp(digest: str, options: str, loader: str) -> str:
    """A hash of a file's content, options and rules. While it stays the same, so would the file's plans."""
    version = getattr(loaders.installed().get(loader), "VERSION", 1)
    text = f"{digest} {options} {loader} {version} {READING_RULES} {CATEGORY_RULES}"
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()


def too_long(source: Source, dwelling: str | None = None) -> str | None:
    """Why a file, or a dwelling of it, can have no id; None if it can."""
    if _fits(f"{source.file_id}#{dwelling or ''}") and _fits(source.path):
        return None
    names = "its name" if dwelling else "its name or its project's"
    return f"{names} is too long for an id, which has at most {ID_BYTES:,} bytes; shorten it"


def file_name(name: str) -> str:
    """A name without its folders."""
    return name.rpartition("/")[2]


def is_upload(path: str) -> bool:
    """Whether a source's path stands for an upload or a table in memory, which lies in no folder."""
    return path.startswith("upload:")


def _fits(text: str) -> bool:
    return 4 * len(text) <= ID_BYTES or len(text.encode(errors="replace")) <= ID_BYTES


def _superseded(source: Source, marker: KnownSource) -> Assignment:
    reason = f"{marker.file_id} supersedes it; to go back, ingest it with --supersedes {marker.file_id!r}"
    return Assignment(source, source.path, passed_over=reason)


def _taken(source: Source) -> Assignment:
    refusal = (
        f"the id {source.file_id} is taken by another file with other content; "
        "use --replace if this one revises it, or --project to keep both"
    )
    return Assignment(source, source.path, refusal=refusal)


def _is_gone(path: str) -> bool:
    """Whether there is certainly no file at a stored path, in which a zip is a folder."""
    if is_upload(path) or not os.path.isabs(path):  # noqa: PTH117, it may be another system's path
        return False
    file = Path(path)
    try:
        found = next(each for each in (file, *file.parents) if each.exists())
        if found == file or found.is_dir():
            # Stored paths are in one Unicode form, and a disk may have the other.
            missing = file.relative_to(found).parts[:1]
            return bool(missing) and (missing[0].isascii() or missing[0] not in _portable_names(found))
        member = file.relative_to(found).as_posix()
        with zipfile.ZipFile(found) as archive:
            return member.isascii() and not any(
                f"{member}/".startswith(f"{name}/") for name in archive.namelist()
            )
    except (OSError, StopIteration, zipfile.BadZipFile):
        return False


def _portable_names(folder: Path) -> set[str]:
    return {portable_name(entry.name) for entry in folder.iterdir()}


def _project_folder(known: KnownSource) -> str | None:
    """The folder below which a stored file's name was taken."""
    ending = os.sep + known.name.replace("/", os.sep)
    return (
        known.path.removesuffix(ending) if known.path.endswith(ending) and not is_upload(known.path) else None
    )


def _shared_ending(a: str, b: str) -> int:
    """How many of their last names two paths share."""
    pairs = zip(*(reversed(path.replace(os.sep, "/").split("/")) for path in (a, b)), strict=False)
    return sum(1 for _ in takewhile(lambda names: names[0] == names[1], pairs))


def _by_id(sources: Iterable[KnownSource]) -> dict[str, KnownSource]:
    return {each.file_id: each for each in sources if not each.superseded}


def _look_up(read: _Read, *, paths: Sequence[str] = (), file_ids: Sequence[str] = ()) -> list[KnownSource]:
    rows = (
        read("ingest/sources", paths=list(paths), file_ids=list(file_ids))[0][0] if paths or file_ids else ()
    )
    return [KnownSource(*row) for row in rows]


def _similar(read: _Read, digests: list[str], names: list[str]) -> list[KnownSource]:
    rows = read("ingest/similar_sources", digests=digests, names=list(set(names)))[0][0] if names else ()
    return [KnownSource(*row) for row in rows]
