"""One file, read into dwellings. This is what runs in a worker process."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import count, groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, Self, TypeVar

from rfpa_catalog.errors import RepeatedPlansError, UnreadableError, cause_of
from rfpa_catalog.ingest.same_dwellings import RoomList, repeated
from rfpa_catalog.reading import loaders, surroundings
from rfpa_catalog.reading.options import Options
from rfpa_catalog.reading.surroundings import Surroundings

if TYPE_CHECKING:
    from rfpa_catalog.building.building import Building
    from rfpa_catalog.layout import Layout
    from rfpa_catalog.plan import Plan
    from rfpa_catalog.reading.profile import Profile

T = TypeVar("T")


class ReadBuilding(NamedTuple):
    """A layout that holds whole floors, ready to be stored.

    Attributes:
        layout: The source's name for it.
        as_read: The building, and `lines` its source's lines, as `packing.pack` gives them.
        plans: The indexes of its plans in the reading.
        floors: Its `BuildingRecord` before any edits, pickled.
        edits: As JSON; None keeps those that are stored.
        building_id: None until it is known which stored building it is, if any.
    """

    layout: str | None
    as_read: bytes
    lines: bytes | None
    plans: Sequence[int] = ()
    floors: bytes | None = None
    edits: str | None = None
    building_id: str | None = None


KeepBuilding = Callable[["Layout", "Building"], ReadBuilding]


@dataclass
class Reading(Generic[T]):
    """What one file gave.

    Attributes:
        digest: A hash of the file and its `companions`.
        several: Whether its format can hold several dwellings, so that their ids end in `#dwelling`.
        dwellings: The source's name for each dwelling, where it has one.
        plans: What was kept of each dwelling.
        failures: The name and the cause for each dwelling that could not be read.
        origins: Where `units` and `north` came from.
        incomplete: Whether part of the file could not be read, so that what seems gone may still be there.
        no_dwelling: Why it has buildings and no plan, if it is a drawing that is kept to be traced.
    """

    loader: str
    digest: str
    companions: list[str] = field(default_factory=list)
    several: bool = False
    dwellings: list[str | None] = field(default_factory=list)
    plans: list[T] = field(default_factory=list)
    failures: list[tuple[str | None, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    unknown_names: list[str] = field(default_factory=list)
    origins: dict[str, str] = field(default_factory=dict)
    incomplete: bool = False
    buildings: list[ReadBuilding] = field(default_factory=list)
    no_dwelling: str | None = None

    def with_only(self, indexes: Iterable[int]) -> Self:
        """The reading with just these of its dwellings."""
        places = {index: place for place, index in enumerate(indexes)}
        return replace(
            self,
            dwellings=[self.dwellings[index] for index in places],
            plans=[self.plans[index] for index in places],
            buildings=[
                each._replace(plans=[places[index] for index in each.plans if index in places])
                for each in self.buildings
            ],
        )

    def suffixes(self) -> list[str]:
        """What follows the file's name in each plan's id, the first time that the file is met."""
        numbers = free_suffixes({f"#{name}" for name in self.dwellings})
        if not self.several:
            return [""] * len(self.dwellings)
        return [next(numbers) if name is None else f"#{name}" for name in self.dwellings]


def read_file(
    path: Path,
    options: Options,
    keep: Callable[[Plan], T],
    inspect: Callable[[Building | Layout], None] | None = None,
    keep_building: KeepBuilding | None = None,
) -> Reading[T]:
    """Read a file, holding on only to what `keep` makes of each plan, so that a large one fits in memory.

    `inspect` is shown each building that gave plans, and each layout that gave none. `keep_building` makes
    the reading's `buildings`, of the layouts that hold whole floors.

    Raises:
        UnreadableError: It gives no dwelling.
        RepeatedPlansError: It gives none but those of a file that its surroundings prefer.
    """
    around = surroundings.current.get()
    if not (around.preferred or around.shared_xrefs):
        return _read_alone(path, options, keep, inspect, keep_building)
    reading = _read_alone(path, options, lambda plan: (keep(plan), RoomList.of(plan)), inspect, keep_building)
    own = [rooms for _, rooms in reading.plans]
    left = list(range(len(own)))
    for other in (*around.shared_xrefs, *around.preferred):
        is_xref = other in around.shared_xrefs
        others = _room_lists(Path(other), options._replace(loader=None))
        same = repeated([own[index] for index in left], others, parts=not is_xref)
        name = os.path.relpath(other, path.parent)
        if len(same) == len(left):
            raise RepeatedPlansError(f"its plans are those of {name}")
        if same and not is_xref:  # a floor that inserts an xref of one flat four times has four flats
            reading.warnings.append(f"{len(same)} of its dwellings are left out, being those of {name}")
            left = [index for place, index in enumerate(left) if place not in same]
    reading = reading.with_only(left)
    kept: dict[str, Any] = {"plans": [plan for plan, _ in reading.plans]}
    return Reading(**vars(reading) | kept)


def read_file_plans(path: Path, options: Options) -> Reading[Plan]:
    """A file's plans."""
    return read_file(path, options, lambda plan: plan)


def free_suffixes(taken: Collection[str]) -> Iterator[str]:
    """`#1`, `#2` and so on for dwellings that have no name, less those that are taken."""
    return (f"#{number}" for number in count(1) if f"#{number}" not in taken)


def _room_lists(path: Path, options: Options) -> list[RoomList]:
    """Those of another file of this ingest. It has none if it fails, which is reported in its own turn."""
    with suppress(Exception), surroundings.within(Surroundings(surroundings.current.get().folder)):
        return _read_alone(path, options, RoomList.of, None, None).plans
    return []


def _read_alone(
    path: Path,
    options: Options,
    keep: Callable[[Plan], T],
    inspect: Callable[[Building | Layout], None] | None,
    keep_building: KeepBuilding | None,
) -> Reading[T]:
    profile = options.full_profile()
    before = path.stat().st_mtime_ns
    loader, layouts = loaders.layouts(path, profile, options.loader)
    reading: Reading[T] = Reading(loader, *loaders.fingerprint(path, surroundings.current.get()))
    names_met: Counter[str] = Counter()
    broken = False
    for layout, assembled in _assembled(layouts, profile):
        reading.several |= layout.building or layout.name is not None
        reading.incomplete |= layout.incomplete
        try:
            if isinstance(assembled, Exception):
                raise assembled
            building = _with_distinct_names(assembled, names_met)
            kept = [keep(plan) for plan in building.plans]
            if keep_building and layout.building:
                indexes = range(len(reading.plans), len(reading.plans) + len(kept))
                reading.buildings.append(keep_building(layout, building)._replace(plans=indexes))
        except Exception as error:  # one dwelling, whatever is wrong with it, does not cost the others
            reading.failures.append((layout.name, cause_of(error)))
            broken |= bool(layout.error) or not isinstance(error, UnreadableError)
            if inspect:
                inspect(layout)
            continue
        reading.plans += kept
        reading.dwellings += [dwelling.name for dwelling in building.dwellings]
        reading.warnings += [f"{layout.name}: {each}" if layout.name else each for each in building.warnings]
        reading.unknown_names += building.unknown_names
        reading.origins |= layout.origins
        if inspect:
            inspect(building)
    if path.stat().st_mtime_ns != before:
        raise UnreadableError("it was saved again while it was being read; run this again")
    if not reading.plans:
        cause = _no_plan(reading.failures)
        raise UnreadableError(cause) if broken else loaders.no_plan_error(loader, cause)
    reading.several |= len(reading.plans) > 1
    reading.unknown_names = list(dict.fromkeys(reading.unknown_names))
    return reading


def _assembled(layouts: Iterable[Layout], profile: Profile) -> Iterator[tuple[Layout, Building | Exception]]:
    """Each layout with its building, or why it gives none. The parts of one building are joined."""
    from rfpa_catalog.building.assembly import assemble  # imports numba
    from rfpa_catalog.building.joining import joined

    for within, group in groupby(layouts, attrgetter("within")):
        parts: list[tuple[Layout, Building]] = []
        for layout in group:
            try:
                building = assemble(layout, profile, may_be_empty=bool(within) and layout.building)
            except Exception as error:
                yield layout, error
                continue
            if within:
                parts.append((layout, building))
            else:
                yield layout, building
        if parts and (whole := joined([building for _, building in parts])):
            yield replace(parts[0][0], name=within, building=True), whole
        else:
            yield from ((layout, building) for layout, building in parts if building.dwellings)


def _with_distinct_names(building: Building, names_met: Counter[str]) -> Building:
    """The building, with a file's second dwelling called `A` renamed `A (2)`."""
    dwellings = list(building.dwellings)
    for index, dwelling in enumerate(dwellings):
        if (given := dwelling.name) is not None:
            name = given
            while names_met[name]:
                names_met[given] += 1
                name = f"{given} ({names_met[given]})"
            dwellings[index] = dwelling._replace(name=name)
            names_met[name] += 1
    return (
        building if tuple(dwellings) == building.dwellings else replace(building, dwellings=tuple(dwellings))
    )


def _no_plan(failures: Sequence[tuple[str | None, str]]) -> str:
    causes = [f"{name}: {cause}" if name else cause for name, cause in failures[:3]]
    more = [f"and {len(failures) - 3:,} more"] if len(failures) > 3 else []
    return "; ".join(causes + more) or "it holds no rooms"
