"""Read one plan from a picture's pixels.

The picture is cleaned and its palette chosen. The fills of room and door colours are found, grown out to
their outlines and straightened, and then traced.
"""

from __future__ import annotations

from itertools import combinations

import numpy as np
import shapely
from numpy.typing import NDArray

from rfpa_catalog.errors import OtherFormatError, UnreadableError
from rfpa_catalog.layout import Gap, Layout, Space
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.picture import edges, fills, palettes, sheets
from rfpa_loaders.picture.denoising import Pixels, denoise, flat_colours
from rfpa_loaders.picture.fills import AREA, COLOUR, MISFIT, NONE, THICKNESS, TOP, Flags, Raster
from rfpa_loaders.picture.palettes import GROUNDS, REACH, SMALLEST_ROOM, WIDTH, Palette
from rfpa_loaders.raster import grid_regions

# Sizes are nominal metres.
SMALLEST_DOOR = 0.03  # m² of its colour
CUT_OFF = 1.5  # m²: a piece this small, beyond a door, is the end of a room of its colour
SLIVER = 0.2  # a band narrower than this is a blend of what lies beside it
NARROW = 0.55  # and one narrower than this may be, unless its colour is pure
WALL = 0.45  # the thickest
BREAK = 1.0  # the longest break in a line that is closed
SNAP = 0.14
SHORTEST_EDGE = 0.3
OUTLINE_INSET = 0.25  # px: a thin outline lies inside its room or astride its edge, and looks the same


def read_pixels(pixels: Pixels, profile: Profile) -> Layout:
    """The layout that a picture shows, given as rows × columns × RGB."""
    pixel = WIDTH / pixels.shape[1]
    pixels, grain = denoise(pixels)
    picture = _Picture(pixels, pixel, grain, _palette(pixels, pixel, profile))
    return picture.layout()


def _palette(pixels: Pixels, pixel: float, profile: Profile) -> Palette:
    """The palette of the model that drew a picture, with any room-sized colours that it lacks."""
    colours, shares = flat_colours(pixels, max(1, min(round(SLIVER / pixel), 3)))
    if len(colours) and np.ptp(colours, axis=0).max() < REACH / 4 and shares.sum() > 0.8:
        raise OtherFormatError("the picture is blank")
    own = palettes.from_profile(profile)
    grey = not len(colours) or np.ptp(colours, axis=1).max() < REACH / 4
    palette = palettes.choose(own if grey else [*own, *palettes.built_in().values()], colours, shares)
    if palette is None:
        raise OtherFormatError(
            "the picture has no coloured rooms, and a room's type is read from its colour; save it in colour"
            if grey
            else "the picture shows no rooms in the colours of a model that we know; "
            "for another model, give its colours under [palettes] in a profile"
        )
    if (palette.distances(colours).min(axis=1) < REACH).all():
        return palette
    colours, shares = flat_colours(pixels, max(2, round(SHORTEST_EDGE / pixel)))
    return palette.with_unknown(
        colours, shares * pixels.shape[0] * pixels.shape[1] * pixel**2 / SMALLEST_ROOM
    )


class _Picture:
    """A picture, cut down to what is drawn in it, and its fills."""

    def __init__(self, pixels: Pixels, pixel: float, grain: float, palette: Palette) -> None:
        self.pixel, self.grain, self.palette = pixel, grain, palette
        self.height = len(pixels)
        reach = np.where(palette.drawing("outline"), -1, REACH)
        classes, misfits = fills.classify(pixels, palette.colours, reach)
        grounds = np.flatnonzero(palette.drawing("background"))
        self.ground = max(grounds, key=lambda ground: np.count_nonzero(classes == ground))
        self.blank = classes == self.ground
        self.outlined = palette.is_outlined(self.ground)
        self._find_fills(*self._crop(pixels, classes, misfits))

    def layout(self) -> Layout:
        """The rooms and doors, in nominal metres."""
        rooms = self._rooms()
        doors = self._doors()
        grown_doors = self._grow(doors)
        hidden = grown_doors != NONE
        rooms = self._rejoin(rooms, hidden)
        room_shapes = self._shapes(self._grow(rooms), hidden, rooms, SHORTEST_EDGE)
        door_shapes = self._shapes(grown_doors, np.zeros_like(hidden), doors, 0)
        if self.outlined:
            inset = shapely.buffer(
                list(room_shapes.values()), -OUTLINE_INSET * self.pixel, join_style="mitre"
            )
            room_shapes = dict(zip(room_shapes, inset, strict=True))
        spaces = [
            self.palette.space(self.table[room, COLOUR], shape)
            for room, shape in room_shapes.items()
            if shape.area >= SMALLEST_ROOM
        ]
        if not spaces:
            raise UnreadableError("the picture shows only specks of colour, none as large as a room")
        gaps = [self.palette.gap(self.table[door, COLOUR], shape) for door, shape in door_shapes.items()]
        return self.palette.layout(spaces, gaps)

    def _px(self, metres: float, least: int = 1) -> int:
        return max(least, round(metres / self.pixel))

    def _crop(self, pixels: Pixels, classes: Raster, misfits: Raster) -> tuple[Raster, Raster]:
        """Keep the part that is not blank, in a blank frame, so that no fill touches the raster's edge."""
        drawn = ~self.blank
        drawn = drawn[:-1, :-1] & drawn[1:, :-1] & drawn[:-1, 1:] & drawn[1:, 1:]
        rows, columns = (np.flatnonzero(drawn.any(axis=axis)) for axis in (1, 0))
        top, left = max(rows[0] - 2, 0), max(columns[0] - 2, 0)
        window = slice(top, rows[-1] + 4), slice(left, columns[-1] + 4)
        self.origin = top - 1, left - 1
        height, width = classes[window].shape
        self.pixels = np.empty((height + 2, width + 2, 3), np.uint8)
        self.pixels[[0, -1]] = self.pixels[:, [0, -1]] = self.palette.colours[self.ground]
        framed = np.full((height + 2, width + 2), self.ground, np.int16)
        framed_misfits = np.zeros_like(framed)
        self.pixels[1:-1, 1:-1] = pixels[window]
        framed[1:-1, 1:-1], framed_misfits[1:-1, 1:-1] = classes[window], misfits[window]
        return framed, framed_misfits

    def _find_fills(self, classes: Raster, misfits: Raster) -> None:
        palette, is_room = self.palette, self.palette.rooms
        classes = fills.clear_faint_lines(classes, misfits, is_room, self._px(SLIVER, 2), 9 + self.grain)
        least = np.where(is_room, self._px(SLIVER, 2), np.where(self.palette.doors, 2, 1))
        sizes = fills.square_sizes(classes)
        classes = fills.clear_slivers(classes, sizes, least)
        parted = is_room & ~palette.drawing("living")
        for _ in range(2):
            fills.mend_lines(classes, parted, self.palette.doors, self._px(WALL), self._px(BREAK))
            classes = np.ascontiguousarray(classes.T)
        self.owners, self.table = fills.number_fills(classes, misfits, sizes)
        real = self._real()
        if not real.all():
            classes[~np.append(real, True)[self.owners]] = NONE
        rivals = np.zeros_like(is_room)
        rivals[self.table[real, COLOUR]] = True
        for door in np.flatnonzero(palette.drawing("door") & (np.ptp(palette.colours, axis=1) > REACH / 2)):
            fills.add_shades(self.pixels, classes, palette.colours, door, rivals & is_room, 0.45)
        self.owners, self.table = fills.number_fills(classes, misfits, sizes)

    def _real(self) -> Flags:
        """Which fills are painted in their colour, and are not a blend that happens to come near it."""
        colour, thickness, misfit = self.table[:, COLOUR], self.table[:, THICKNESS], self.table[:, MISFIT]
        ground = self.palette.drawing(*GROUNDS)[colour]
        pure = misfit <= 8 + self.grain
        thick = thickness >= self._px(NARROW, 3)
        return np.asarray(
            ground | thick | (pure & (thickness >= np.where(self.palette.rooms[colour], self._px(0.28), 2)))
        )

    def _rooms(self) -> list[int]:
        """The fills in a room's colour, smallest first. Raises if they are those of several plans."""
        rooms = np.flatnonzero(self.palette.rooms[self.table[:, COLOUR]])
        rooms = rooms[np.argsort(self.table[rooms, AREA], kind="stable")]
        if len(rooms):
            table = self.table[rooms]
            table = table[table[:, AREA] >= table[-1, AREA] / 60]
            boxes = table[:, TOP:] + np.array([-1.0, -1.0, 1.0, 1.0])
            living = self.palette.drawing("living")[table[:, COLOUR]]
            sheets.refuse_sheet(boxes, table[:, AREA], living)
            sheets.refuse_ruled_sheet(self.blank, table[:, TOP:] + np.tile(self.origin, 2))
        return list(rooms)

    def _doors(self) -> list[int]:
        large = self.table[:, AREA] * self.pixel**2 >= SMALLEST_DOOR
        return list(np.flatnonzero(self.palette.doors[self.table[:, COLOUR]] & large))

    def _grow(self, chosen: list[int]) -> Raster:
        growing = np.zeros(len(self.table), np.bool_)
        growing[chosen] = True
        tints = self.palette.colours[np.append(self.table[:, COLOUR], self.ground)]
        ink = 16 + self.grain if self.outlined else np.inf
        return edges.grow(self.pixels, self.owners, tints, growing, self._px(WALL, 3), float(ink))

    def _rejoin(self, rooms: list[int], hidden: Flags) -> list[int]:
        """Join the pieces of a room that a door has cut apart, and return the rooms that remain."""
        remaining = list(rooms)
        for piece, room in combinations(rooms, 2):
            colour = self.table[piece, COLOUR]
            if colour != self.table[room, COLOUR] or piece not in remaining:
                continue
            if (
                self.palette.meanings[colour] != "living"
                and self.table[piece, AREA] * self.pixel**2 > CUT_OFF
            ):
                continue
            doored, walled = edges.crossings(self.owners, hidden, piece, room, self._px(2 * WALL))
            if doored > 2 * walled:
                self.owners[self.owners == piece] = room
                pair = self.table[[piece, room], TOP:]
                self.table[room, TOP:] = [*pair[:, :2].min(axis=0), *pair[:, 2:].max(axis=0)]
                remaining.remove(piece)
        return remaining

    def _shapes(
        self, grown: Raster, hidden: Flags, chosen: list[int], shortest: float
    ) -> dict[int, shapely.Polygon]:
        if not chosen:
            return {}
        margin = self._px(WALL, 3) + 1
        boxes = np.clip(self.table[chosen, TOP:] + [-margin, -margin, margin, margin], 0, grown.shape * 2)
        labels = edges.straighten(
            grown, hidden, np.column_stack([chosen, boxes]), self._px(SNAP), self._px(shortest, 2)
        )
        xs = (self.origin[1] + np.arange(grown.shape[1] + 1)) * self.pixel
        ys = (self.height - self.origin[0] - np.arange(grown.shape[0] + 1)) * self.pixel
        parts = sorted(grid_regions(labels, xs, ys), key=lambda part: (part[0], part[1].area))
        return {chosen[label - 1]: polygon for label, polygon in parts}  # of a fill in parts, the largest
