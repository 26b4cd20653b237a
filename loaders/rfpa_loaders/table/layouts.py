"""From a table's rows to a layout for each plan."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any, cast, get_args
from unicodedata import normalize

import numpy as np
import shapely

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Gap, Layout, Space, Stair, Wall
from rfpa_catalog.plan import ROOM_TYPES, NorthSource, OpeningKind, TypedBy
from rfpa_catalog.reading.fittings import read_fitting
from rfpa_catalog.reading.profile import NOT_ROOMS, Profile
from rfpa_catalog.reasons import Reason
from rfpa_catalog.text import first_few
from rfpa_loaders.table.coordinates import METRES, Measured, to_metres
from rfpa_loaders.table.repeats import dwellings_numbered_alike, whole_storeys
from rfpa_loaders.table.rows import Label, Rows, join_tables, rooms_overlap
from rfpa_loaders.table.tables import Table, parse_number, parse_storey

THICKEST_DOOR = 0.7  # m: an "entrance" that is wider than this each way is a hall
TOUCHING_DISTANCE = 0.35  # m: a row with no plan that is this near a room may belong to its plan
LARGEST_ROOM = 10_000.0  # m²: a larger room shows that the plans are in different units

_ROOM_HEIGHTS = 1.0, 6.5  # m: a greater number may be feet, or a level above the ground
_TOTAL = re.compile(r"\b((sub)?total[es]?|sum|summe|gesamt|totaal|итого)\b|合计|合計", re.IGNORECASE)
_BOOLEANS = dict.fromkeys(["true", "yes", "y", "t", "1", "1.0", "wahr", "vrai", "ja", "oui"], True)
_BOOLEANS |= dict.fromkeys(["false", "no", "n", "f", "0", "0.0", "falsch", "faux", "nein", "non"], False)


def layouts(tables: list[Table], profile: Profile) -> Iterator[Layout]:
    """The layouts of a file's tables, in the order in which their plans first appear."""
    rows = join_tables(tables, profile)
    plans = rows.columns["plan"]
    exported = any(rows.columns["scaled"])  # only our exports have it; their names and metres are exact
    by_plan: dict[str, list[int]] = {}
    present = (~shapely.is_missing(rows.shapes)).tolist()
    for row, (plan, label) in enumerate(zip(plans, rows.labels, strict=True)):
        if present[row] or _needs_shape(label, plan):
            by_plan.setdefault(plan if exported else normalize("NFKC", plan).casefold(), []).append(row)
    groups = np.zeros(len(plans), np.intp)
    for group, own in enumerate(by_plan.values()):
        groups[own] = group
    as_drawn = exported and rows.crs is None
    measured = Measured(rows.shapes, METRES) if as_drawn else _measure(rows, groups, profile)
    measured_rows = _MeasuredRows(rows, measured)
    unassigned = by_plan.pop("", []) if any(by_plan) else []
    doubts = measured_rows.assign_to_plans(unassigned, by_plan) if unassigned else {}
    warnings = [*rows.warnings, *filter(None, [measured.warning])]
    for key, suffix, own in _dwellings(by_plan, measured_rows, as_named=exported):
        name = plans[by_plan[key][0]] + suffix or None
        try:
            layout = measured_rows.layout(own, int(groups[own[0]]))
        except UnreadableError as error:
            layout = Layout((), error=str(error))
        layout.name, layout.building = name, name is None
        layout.doubts += doubts.get(key, [])
        if (
            name
            and not exported
            and "storey" in measured_rows.filled
            and (count := whole_storeys(rows, own)) > 1
        ):
            layout.doubts.append(Reason("several_kitchens", count=count))
        layout.warnings += warnings
        warnings = []
        yield layout


def _dwellings(
    by_plan: dict[str, list[int]], rows: _MeasuredRows, *, as_named: bool
) -> Iterator[tuple[str, str, list[int]]]:
    """Each dwelling's key in `by_plan`, what its name gains if others share it, and its rows."""
    for key, own in by_plan.items():
        parts = {"": own} if as_named or not key else dwellings_numbered_alike(rows.rows, own, rows.kinds)
        yield from ((key, suffix, held) for suffix, held in parts.items())


def _needs_shape(label: Label, plan: str) -> bool:
    """Whether a row is a room or opening that has lost its shape, and not a blank, heading, total or note."""
    if label.use in NOT_ROOMS or _TOTAL.search(label.name) or _TOTAL.fullmatch(plan):
        return False
    return bool(label.use or label.part or (plan and label.name))


def _measure(rows: Rows, groups: Any, profile: Profile) -> Measured:
    areas = shapely.area(rows.shapes)
    is_room = np.array([not label.part and label.use not in NOT_ROOMS for label in rows.labels]) & (areas > 0)
    doors = rows.shapes[np.array([label.part == "door" for label in rows.labels])][:1000]
    lengths = 2 * shapely.minimum_bounding_radius(doors[~shapely.is_missing(doors)])
    area = float(np.median(areas[is_room])) if is_room.any() else 0.0
    width = float(np.median(lengths)) if len(lengths) else 0.0
    return to_metres(rows.shapes, groups, crs=rows.crs, room_area=area, door_width=width, unit=profile.unit)


class _MeasuredRows:
    """Rows in metres, each sorted into a kind: room, stair, wall, furniture or a kind of opening."""

    def __init__(self, rows: Rows, measured: Measured) -> None:
        self.rows, self.measured, self.cells = rows, measured, rows.columns
        self.filled = {column for column, cells in rows.columns.items() if any(cells)}
        self.shapes = measured.shapes.copy()
        is_part = np.array([label.part is not None for label in rows.labels])
        outlines = (shapely.get_type_id(self.shapes) == 1) & shapely.is_closed(self.shapes)
        outlines &= shapely.get_num_points(self.shapes) > 3
        self.shapes[outlines] = [shapely.Polygon(line.coords) for line in self.shapes[outlines]]
        self.dimensions = shapely.get_dimensions(self.shapes).tolist()
        self.areas = shapely.area(self.shapes).tolist()
        self.multipart = (shapely.get_type_id(self.shapes) > 3).tolist()
        either = is_part & np.array([label.use is not None for label in rows.labels])
        either &= ~shapely.is_missing(self.shapes)
        is_part[either] = shapely.is_empty(shapely.buffer(self.shapes[either], -THICKEST_DOOR / 2))
        self.kinds = [
            "stair" if top else label.part if part else "room"
            for label, part, top in zip(rows.labels, is_part.tolist(), self.cells["to_storey"], strict=True)
        ]

    def assign_to_plans(self, unassigned: list[int], by_plan: dict[str, list[int]]) -> dict[str, list[str]]:
        """Add each opening with no plan to the plans that it touches, and return the doubts by plan.

        A room with no plan is left out. Its neighbours get a doubt, unless it is a hall, a stair or no room.
        """
        owner = {row: key for key, own in by_plan.items() for row in own if self.kinds[row] == "room"}
        rooms = np.array(list(owner), np.intp)
        tree = shapely.STRtree(self.shapes[rooms])
        levels = [parse_storey(cell) for cell in self.cells["storey"]]
        doubts: dict[str, list[str]] = {}
        left_out = []
        for row in unassigned:
            near: dict[str, list[int]] = {}
            for room in rooms[tree.query(self.shapes[row], "dwithin", TOUCHING_DISTANCE)].tolist():
                if levels[row] in (None, levels[room]):
                    near.setdefault(owner[room], []).append(room)
            if self.kinds[row] == "room":
                left_out.append(row)
                unsure = self.rows.labels[row].use not in ("hall", "stair", *NOT_ROOMS)
            else:
                pairs = combinations(near.values(), 2)
                unsure = any(rooms_overlap(self.shapes[a], self.shapes[b]) for a, b in pairs)
            for key in near:
                if unsure:
                    doubt = Reason("row_without_plan", row=self.rows.describe(row))
                    doubts.setdefault(key, []).append(doubt)
                elif self.kinds[row] != "room":
                    by_plan[key].append(row)
        self.rows.warnings += self._left_out(left_out, "with no plan")
        return doubts

    def layout(self, own: list[int], group: int) -> Layout:
        """The layout of some rows. Raises `UnreadableError`, naming the row, where one is at fault."""
        levels = self._storeys(own)
        spaces, gaps, stairs, walls, annotations, rooms = [], [], [], [], [], []
        for row, level in zip(own, levels, strict=True):
            kind, shape, label = self.kinds[row], self.shapes[row], self.rows.labels[row]
            if shape is None:
                raise self._fault(row, "has no shape, or one that is cut off, broken or made of arcs")
            if kind == "room" and self.dimensions[row] == 2:
                spaces.append(self._space(row, level))
                rooms.append((row, level))
            elif kind == "room":
                if label.use in ROOM_TYPES and not self._lies_in_room(row, own):
                    raise self._fault(row, "is a point or an open line; draw the room as a polygon")
                annotations.append(row)
            elif kind == "stair":
                other = self._storey(row, "to_storey")
                rising = shape if level < other else shape.reverse()
                stairs.append(Stair(rising, min(level, other), max(level, other)))
            elif kind == "wall":
                walls.append(Wall(shape, level))
            elif kind != "furniture":
                gaps += [Gap(cast(OpeningKind, kind), part, level) for part in self._opening(row)]
        self._refuse_drawn_twice(rooms)
        layout = Layout(spaces, gaps, stairs, walls, warnings=self._left_out(annotations, "with no area"))
        self._set_plan_facts(layout, own, group)
        return layout

    def _space(self, row: int, level: int) -> Space:
        label, cells = self.rows.labels[row], self.cells
        if self.areas[row] > LARGEST_ROOM and label.use not in NOT_ROOMS:
            raise self._fault(row, f"measures {self.areas[row]:,.0f} m²; draw all plans in one unit")
        finer_type = cells["type"][row] if label.type and cells["type"][row].lower() not in ROOM_TYPES else ""
        space = Space(
            label.name,
            self.shapes[row],
            label.type,
            level,
            other_names=tuple(filter(None, (cells["use"][row], finer_type))),
            groups=(cells["dwelling"][row],) if cells["dwelling"][row] else (),
            source_id=cells["source_id"][row] or None,
            declared_area=self._number(row, "declared_area") if cells["declared_area"][row] else None,
            height=_height(cells["height"][row]) if cells["height"][row] else None,
            fittings=_fittings(cells["fittings"][row]) if cells["fittings"][row] else (),
        )
        if cells["typed_by"][row] and cells["type"][row].lower() in ROOM_TYPES:
            typed_by = self._choice(row, "typed_by", get_args(TypedBy))
            return space._replace(type=cells["type"][row].lower(), typed_by=typed_by)
        return space

    def _opening(self, row: int) -> Sequence[Any]:
        shape = self.shapes[row]
        thickness = parse_number(self.cells["thickness"][row]) if self.cells["thickness"][row] else None
        # Only a polygon longer than it is thick still shows which way its wall runs.
        if thickness and self.dimensions[row] == 1 and 0 < thickness < shape.length:
            shape = shape.buffer(thickness / 2, cap_style="flat")
        return list(shapely.get_parts(shape)) if self.multipart[row] else [shape]

    def _lies_in_room(self, row: int, own: list[int]) -> bool:
        """Whether a point or line is only a label or a piece of furniture, in a room that has a name."""
        named = [r for r in own if self.dimensions[r] == 2 and self.rows.labels[r].name]
        return bool(shapely.contains_properly(self.shapes[named], self.shapes[row]).any())

    def _storeys(self, own: list[int]) -> list[int]:
        if "storey" not in self.filled:
            return [0] * len(own)
        cells = self.cells["storey"]
        of_rooms = {cells[row] for row in own if self.kinds[row] == "room"}
        if len(of_rooms) == 1 and {cells[row] for row in own} <= of_rooms | {""}:
            return [parse_storey(of_rooms.pop()) or 0] * len(own)
        if all(parse_storey(cells[row] or "0") == 0 for row in own):
            return [0] * len(own)
        return [self._storey(row, "storey") for row in own]

    def _refuse_drawn_twice(self, rooms: list[tuple[int, int]]) -> None:
        """Refuse a plan that is drawn twice: in two tables, or under names that differ in letter case."""
        sources: dict[tuple[int, int, str], list[int]] = {}
        for row, level in rooms:
            table = self.rows.table_of(row) if len(self.rows.tables) > 1 else 0
            if self.rows.labels[row].use not in NOT_ROOMS:
                sources.setdefault((level, table, self.cells["plan"][row]), []).append(row)
        for (first, a), (second, b) in combinations(sources.items(), 2):
            if first[0] == second[0] and rooms_overlap(self.shapes[a], self.shapes[b]):
                fault = f"begins rooms that lie over those from {self.rows.describe(a[0])}"
                raise self._fault(b[0], f"{fault}; name the plans apart")

    def _set_plan_facts(self, layout: Layout, own: list[int], group: int) -> None:
        """Set what holds for the whole plan: its north, its scale, and what is known of its openings."""
        layout.scaled = self.measured.scaled and self._boolean(own, "scaled") is not False
        layout.ground_known = any(parse_storey(self.cells["storey"][row]) is not None for row in own)
        layout.doors_known = self._boolean(own, "doors_known")
        layout.windows_known = self._boolean(own, "windows_known")
        for row in self._distinct(own, "doubts"):
            layout.doubts += map(Reason.read, filter(None, self.cells["doubts"][row].splitlines()))
        if "scaled" in self.filled:  # in anyone else's table, these headings mean something else
            for row in self._distinct(own, "reviewed"):
                layout.reviewed += self.cells["reviewed"][row].splitlines()
            layout.memo = next((self.cells["memo"][row] for row in self._distinct(own, "memo")), None)
        layout.origins = {"units": self.measured.units, "north": "+y, as the format says"}
        norths = self._distinct(own, "north")
        if any(self.cells["north"][row].lower() == "unknown" for row in norths):
            layout.north_source, layout.origins["north"] = "unknown", "the north column"
        elif norths:
            if len({round(self._number(row, "north") % 360, 6) for row in norths}) > 1:
                raise self._fault(norths[-1], f"has another north than {self.rows.describe(norths[0])}")
            layout.north, layout.north_source = self._number(norths[0], "north"), "file"
            layout.origins["north"] = "the north column"
        elif self.measured.norths:
            layout.north, layout.north_source = self.measured.norths[group], "file"
            layout.origins["north"] = self.measured.units
        for row in self._distinct(own, "north_source"):
            layout.north_source = self._choice(row, "north_source", get_args(NorthSource))

    def _distinct(self, own: list[int], column: str) -> list[int]:
        """A row for each value that a column has among some rows."""
        cells = self.cells[column]
        return list({cells[row]: row for row in own if cells[row]}.values()) if column in self.filled else []

    def _boolean(self, own: list[int], column: str) -> bool | None:
        values = []
        for row in self._distinct(own, column):
            cell = self.cells[column][row]
            if cell.lower() not in _BOOLEANS:
                raise self._fault(row, f"has {column} {cell!r}; write true or false")
            values.append(_BOOLEANS[cell.lower()])
        return all(values) if values else None

    def _choice(self, row: int, column: str, choices: Sequence[str]) -> Any:
        cell = self.cells[column][row]
        if cell.lower() not in choices:
            raise self._fault(row, f"has {column} {cell!r}; write one of: {', '.join(choices)}")
        return cell.lower()

    def _number(self, row: int, column: str) -> float:
        value = parse_number(self.cells[column][row])
        if value is None:
            raise self._fault(row, f"has {column} {self.cells[column][row]!r}; write a plain number")
        return value

    def _storey(self, row: int, column: str) -> int:
        cell = self.cells[column][row]
        level = parse_storey(cell)
        if level is None:
            raise self._fault(row, f"has {f'{column} {cell!r}' if cell else 'no storey'}; number the storeys")
        return level

    def _fault(self, row: int, fault: str) -> UnreadableError:
        return UnreadableError(f"{self.rows.describe(row)} {fault}")

    def _left_out(self, rows: list[int], why: str) -> list[str]:
        return [f"rows {why} are left out: {first_few(rows, self.rows.describe)}"] if rows else []


def _height(cell: str) -> float | None:
    """The metres of a room's height in m, cm or mm, which its size tells apart; None for anything else."""
    number = parse_number(cell.lower().removesuffix("m").rstrip("cm ")) or 0
    heights = (number / unit for unit in (1, 100, 1000))
    return next((height for height in heights if _ROOM_HEIGHTS[0] <= height <= _ROOM_HEIGHTS[1]), None)


def _fittings(cell: str) -> tuple[str, ...]:
    """The fittings that are recognised in a list such as "WC, basin, shower"."""
    return tuple(filter(None, map(read_fitting, re.split("[,;]", cell))))
