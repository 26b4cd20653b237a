"""Swiss Dwellings and Modified Swiss Dwellings: a CSV with a row for each area, wall, opening and fitting."""

from __future__ import annotations

import csv
import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Gap, Layout, Space, Stair
from rfpa_catalog.plan import ROOM_TYPES, OpeningKind
from rfpa_catalog.reading.profile import Profile

ORDER = 10
OPEN_WITHIN = 0.04  # m: areas nearer than this have no wall between them

_OPENINGS: dict[str, OpeningKind] = {"DOOR": "door", "ENTRANCE_DOOR": "entrance", "WINDOW": "window"}
_FITTINGS = {"TOILET": "wc", "SHOWER": "shower", "BATHTUB": "bath", "WASHING_MACHINE": "washer"}
_NOT_DWELLINGS = frozenset(["COMMERCIAL", "PUBLIC", "PLACEHOLDER"])
_BLANK = ("", "nan", "na", "null")
_REQUIRED = ("apartment_id", "entity_type", "entity_subtype")
_OPTIONAL = ("site_id", "floor_id", "elevation", "area_id", "unit_usage", "building_id")
_SHARED_USES = ("hall", "stair", "lift", "shaft", "shared")  # of the areas of no apartment that are kept
_HIGHEST_STOREY = 5.2  # m: floors that lie further apart have one between them that the file lacks
_TRAILING_ZEROS = re.compile(r"(?<=\d)[.,]0+$")


class _Row(NamedTuple):
    """An area, opening, stair or fitting. Public ones have no `dwelling`, and a building as `site`."""

    dwelling: str
    site: str
    building: str
    line: int
    entity: str
    subtype: str
    floor: str
    elevation: str
    area_id: str
    wkt: str


def recognizes(path: Path, head: bytes) -> bool:
    """Whether one of the first lines holds the data set's headings."""
    return any(_headings(line) for line in head[:8192].decode(errors="replace").splitlines()[:20])


def read(path: Path, profile: Profile) -> Iterator[Layout]:
    """A layout for each dwelling, and one for the shared spaces of each building.

    Its rows may lie anywhere in a file of gigabytes, so they are sorted in a temporary database on disk.
    """
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute(f"CREATE TABLE rows ({', '.join(_Row._fields)})")
        try:
            marks = ", ".join("?" * len(_Row._fields))
            database.executemany(f"INSERT INTO rows VALUES ({marks})", _rows(path))
            database.execute("CREATE INDEX dwellings ON rows (dwelling, site)")
        except sqlite3.OperationalError as error:
            raise UnreadableError(
                f"its rows cannot be sorted ({error}); free some temporary space"
            ) from error
        dwellings = database.execute(
            "SELECT max(building), dwelling, site FROM rows WHERE dwelling != '' "
            "GROUP BY dwelling, site ORDER BY 1, 2, 3"
        ).fetchall()
        if not dwellings:
            raise UnreadableError("none of its rows is an area of an apartment")
        sites = Counter(dwelling for _, dwelling, _ in dwellings)  # two sites may use one apartment_id

        def rows_of(dwelling: str, site: str) -> list[_Row]:
            query = "SELECT * FROM rows WHERE dwelling = ? AND site = ? ORDER BY rowid"
            return list(map(_Row._make, database.execute(query, (dwelling, site))))

        for building, its_dwellings in groupby(dwellings, itemgetter(0)):
            named = (
                (dwelling if sites[dwelling] == 1 else f"{site}-{dwelling}", rows_of(dwelling, site))
                for _, dwelling, site in its_dwellings
            )
            if building:
                yield from _building(building, list(named), rows_of("", building), profile)
            else:
                yield from (_layout(name, rows, _storeys(rows), profile) for name, rows in named)


def _building(
    building: str, dwellings: list[tuple[str, list[_Row]]], public: list[_Row], profile: Profile
) -> Iterator[Layout]:
    """A building's parts; or its dwellings alone, if elevations do not tell the order of its floors."""
    from rfpa_catalog.reading.names import read_name

    public = [
        row for row in public if row.entity != "area" or read_name(row.subtype, profile) in _SHARED_USES
    ]
    elevations = _elevations([*public, *(row for _, rows in dwellings for row in rows)])
    if len(set(elevations.values())) < len(elevations):
        yield from (_layout(name, rows, _storeys(rows), profile) for name, rows in dwellings)
        return
    floors = sorted(elevations, key=elevations.__getitem__)
    steps = (1 + (elevations[b] - elevations[a] > _HIGHEST_STOREY) for a, b in pairwise(floors))
    storeys = dict(zip(floors, accumulate(steps, initial=0), strict=True))
    for name, rows in dwellings:
        yield replace(_layout(name, rows, storeys, profile), within=building)
    if any(row.entity == "area" for row in public):
        yield replace(_layout(building, public, storeys, profile), within=building, building=True)


def _headings(line: str) -> tuple[str, list[str]] | None:
    """The delimiter and the headings, if this line has them."""
    if "subtype" not in line.lower():
        return None
    delimiter = max(",;\t|", key=line.count)
    headings = [re.sub(r"\W+", "_", cell.strip('\ufeff\xa0" \r\n').lower()) for cell in line.split(delimiter)]
    headings = ["geometry" if heading == "geom" else heading for heading in headings]
    return (delimiter, headings) if {*_REQUIRED, "geometry"} <= set(headings) else None


def _rows(path: Path) -> Iterator[tuple[Any, ...]]:
    """The areas, openings, stairs and fittings of apartments and public parts, as the fields of `_Row`."""
    csv.field_size_limit(2**31 - 1)
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        found = next(((above, each) for above, line in enumerate(file, 1) if (each := _headings(line))), None)
        if found is None:
            raise UnreadableError(f"it lacks one of the columns {', '.join(_REQUIRED)} and geometry")
        above, (delimiter, headings) = found
        names = (*_REQUIRED, "geometry", *_OPTIONAL)
        pick = itemgetter(*(headings.index(name) if name in headings else -1 for name in names))
        reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True)
        for cells in reader:
            cells += [""] * max(1, len(headings) + 1 - len(cells))  # the last stands for absent columns
            dwelling, entity, subtype, wkt, site, floor, elevation, area_id, usage, building = pick(cells)
            entity, subtype = entity.strip().lower(), subtype.strip().upper()
            if entity not in ("area", "opening") and subtype != "STAIRS" and subtype not in _FITTINGS:
                continue
            ids = dwelling, site, floor, area_id, building
            dwelling, site, floor, area_id, building = (_TRAILING_ZEROS.sub("", id.strip()) for id in ids)
            building = "" if building.lower() in _BLANK else f"{site}-{building}" if site else building
            usage = usage.strip().upper()
            row = building, above + reader.line_num, entity, subtype, floor, elevation, area_id, wkt
            if dwelling.lower() not in _BLANK and usage not in _NOT_DWELLINGS:
                yield dwelling, site, *row
            elif building and usage in ("", "PUBLIC"):
                yield "", building, *row


def _layout(name: str, rows: list[_Row], storeys: dict[str, int], profile: Profile) -> Layout:
    from rfpa_catalog.reading.fittings import with_fittings
    from rfpa_catalog.reading.names import read_name
    from rfpa_loaders.table.tables import from_wkt

    own_storeys = {storeys[row.floor] for row in rows}
    spaces, gaps, stairs, fittings = [], [], [], []
    for row, shape in zip(rows, from_wkt([row.wkt for row in rows])[0], strict=True):
        storey = storeys[row.floor]
        if row.entity not in ("area", "opening") and row.subtype in _FITTINGS:
            fittings += [(_FITTINGS[row.subtype], shape, storey)] if shape else []
            continue
        if shape is None:
            fault = f"the {row.subtype} on line {row.line} has no shape, or one that is cut off or broken"
            return Layout((), name=name, error=fault)
        if row.entity == "area":
            use = read_name(row.subtype, profile)
            room_type = use if use in ROOM_TYPES else None
            spaces.append(Space(row.subtype, shape, room_type, storey, source_id=row.area_id or None))
        elif row.entity == "opening":
            kind = _OPENINGS.get(row.subtype, "window" if "WINDOW" in row.subtype else "door")
            gaps.append(Gap(kind, shape, storey))
        elif storey + 1 in own_storeys:
            stairs.append(Stair(shape, storey, storey + 1))
    spaces = with_fittings(spaces, fittings)
    origins = {"units": "metres, as the data set says", "north": "+y, as the data set says"}
    return Layout(spaces, gaps, stairs, name=name, open_within=OPEN_WITHIN, origins=origins, research=True)


def _storeys(rows: Iterable[_Row]) -> dict[str, int]:
    """The storey of each of a dwelling's floor_ids, from 0: by elevation, else in the order of the ids."""
    from rfpa_loaders.table.tables import parse_number

    elevations = _elevations(rows)
    floors = sorted(elevations, key=lambda floor: (elevations[floor], parse_number(floor) or 0.0))
    return {floor: storey for storey, floor in enumerate(floors)}


def _elevations(rows: Iterable[_Row]) -> dict[str, float]:
    """The lowest elevation on each floor_id, in metres; 0 where none is given."""
    from rfpa_loaders.table.tables import parse_number

    written: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        written[row.floor].add(row.elevation)
    return {
        floor: min((value for value in map(parse_number, texts) if value is not None), default=0.0)
        for floor, texts in written.items()
    }
