"""The backup file: a zip of JSON lines, which does not depend on the version or the edition of Neo4j.

`nodes.jsonl` and `links.jsonl` hold a batch of rows a line, `manifest.json` what is true of the whole, and
`access.sqlite` the web server's hashed tokens.
"""

import base64
import json
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import UTC
from pathlib import Path
from typing import Any

import pytz
from neo4j import spatial, time

from rfpa_catalog.errors import RefusedError, UsageError
from rfpa_catalog.store.store import batches

NODES = "nodes.jsonl"  # rows of [key, labels, properties]
LINKS = "links.jsonl"  # rows of [start key, end key, type, properties]
TOKENS = "access.sqlite"
_MANIFEST = "manifest.json"

_VERSION = 1
_ROWS_A_LINE = 5_000
_BYTES_A_LINE = 2**29

_TIMES: dict[str, Any] = {"Date": time.Date, "Time": time.Time, "DateTime": time.DateTime}
_POINTS = {
    4326: spatial.WGS84Point,
    4979: spatial.WGS84Point,
    7203: spatial.CartesianPoint,
    9157: spatial.CartesianPoint,
}
_PLAIN = frozenset([str, int, float, bool])


@dataclass(frozen=True)
class Manifest:
    """What a backup holds."""

    catalog_format: int | None  # None for a database that holds no catalog yet
    schema: list[str]  # the statements that make users' own indexes and constraints
    version: int = _VERSION


def write_manifest(archive: zipfile.ZipFile, manifest: Manifest) -> None:
    archive.writestr(_MANIFEST, json.dumps(asdict(manifest), indent=1))


def read_manifest(archive: zipfile.ZipFile) -> Manifest:
    with _reading(archive.filename):
        fields = json.loads(archive.read(_MANIFEST))
        if fields["version"] > _VERSION:
            raise UsageError(
                f"{archive.filename} was written by a newer rfpa-catalog. Upgrade to restore it."
            )
        return Manifest(**fields)


def write_rows(archive: zipfile.ZipFile, member: str, rows: Iterable[Iterable[Any]]) -> Iterator[int]:
    """Write rows that end in a dict of properties, yielding how many after each batch."""
    encoded = ([*head, {key: _encode(value) for key, value in last.items()}] for *head, last in rows)
    with archive.open(member, "w", force_zip64=True) as file:
        for batch in batches(encoded, _ROWS_A_LINE):
            file.write(json.dumps(batch, separators=(",", ":")).encode() + b"\n")
            yield len(batch)


def read_rows(archive: zipfile.ZipFile, member: str) -> Iterator[list[list[Any]]]:
    """The batches that `write_rows` wrote. Damage may show only after the last one."""
    with _reading(archive.filename), archive.open(member) as file:
        while line := file.readline(_BYTES_A_LINE):
            batch = json.loads(line)
            for row in batch:
                row[-1] = {key: _decode(value) for key, value in row[-1].items()}
            yield batch


def open_backup(file: Path) -> zipfile.ZipFile:
    """Open a backup, having checked all of it against its checksums."""
    if not file.is_file():
        raise UsageError(f"There is no file {file}. Name one that `rfpa db backup` wrote.")
    with _reading(file):
        with zipfile.ZipFile(file) as archive:
            read_manifest(archive)
            if damaged := archive.testzip():
                raise ValueError(f"{damaged} fails its checksum")
        return zipfile.ZipFile(file)


@contextmanager
def _reading(file: Path | str | None) -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        OSError,
        LookupError,
        TypeError,
        ValueError,
        RuntimeError,
    ) as error:
        raise UsageError(
            f"{file} is damaged, or was not written by `rfpa db backup` ({error}). Nothing was changed."
        ) from error


def _encode(value: Any) -> Any:
    """A property as JSON. No property is a map, so maps stand for the types that JSON lacks."""
    if type(value) in _PLAIN:
        return value
    match value:
        case list():
            return [_encode(item) for item in value]
        case bytes() | bytearray():
            return {"type": "Bytes", "value": base64.b64encode(value).decode()}
        case spatial.Point():
            return {"type": "Point", "value": list(value), "srid": value.srid}
        case time.Duration():
            return {"type": "Duration", "value": list(value)}
        case time.Date() | time.Time() | time.DateTime():
            zone = getattr(getattr(value, "tzinfo", None), "zone", None)
            return {"type": type(value).__name__, "value": value.iso_format(), "zone": zone}
    raise RefusedError(
        f"A backup cannot hold a property of the type {type(value).__name__}. Use neo4j-admin."
    )


def _decode(value: Any) -> Any:
    if type(value) in _PLAIN:
        return value
    match value:
        case list():
            return [_decode(item) for item in value]
        case {"type": "Bytes", "value": text}:
            return base64.b64decode(text)
        case {"type": "Point", "value": coordinates, "srid": srid}:
            return _POINTS[srid](coordinates)
        case {"type": "Duration", "value": [months, days, seconds, nanoseconds]}:
            return time.Duration(months=months, days=days, seconds=seconds, nanoseconds=nanoseconds)
    moment = _TIMES[value["type"]].from_iso_format(value["value"])
    if value["zone"] is None or isinstance(moment, time.Time):
        return moment
    if value["zone"] == "UTC":  # the driver's name for the offset Z, which Cypher tells from the zone UTC
        return moment.replace(tzinfo=UTC)
    return moment.astimezone(pytz.timezone(value["zone"]))
