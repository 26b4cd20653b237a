"""A picture, cut down to what is drawn in it, and divided into fills."""

from __future__ import annotations

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rfpa_loaders.picture import fills
from rfpa_loaders.picture.denoising import Pixels
from rfpa_loaders.picture.fills import AREA, COLOUR, NONE, PURE, THICKNESS, TOP, Flags, Raster
from rfpa_loaders.picture.palettes import REACH, WIDTH, Palette

Value = TypeVar("Value", bound=np.generic)

# Sizes are nominal metres.
SLIVER = 0.2  # a band narrower than this is a blend of what lies beside it
NARROWEST = 0.28  # of a room
NARROW = 0.4  # a band narrower than this may be a blend too
ELBOW_ROOM = 1.3  # a narrow room with its walls and their blur is at least this wide
WALL = 0.45  # the thickest
COARSE = 0.2  # a pixel larger than this blurs a line into its rooms, and a door into its outline
BREAK = 1.0  # the longest break in a line that is closed

PUREST = 4  # in RGB, beyond the grain
FAINTEST_LINE = 9  # in a coarse picture; a finer one draws stronger lines, but JPEG draws faint ones in it
FAINTEST_DOOR = 0.4  # the share of its colour that blur must leave


class Canvas:
    """The drawn part of a picture, in a blank frame so that no room or door touches its edge.

    Attributes:
        pixel: A pixel's side in nominal metres.
        grain: The usual difference in RGB between neighbouring pixels of a room.
        ground: The row of the palette that is this picture's background.
        blank: Which pixels of the whole picture show the background.
        corner: The row and column of the whole picture at which `pixels` begins.
        owners: The number of the fill that each of `pixels` lies in, or `NONE`.
        table: A row a fill, as `fills.number_fills` measures them.
    """

    def __init__(self, pixels: Pixels, grain: float, palette: Palette) -> None:
        self.pixel, self.grain, self.palette = WIDTH / pixels.shape[1], grain, palette
        reach = np.where(palette.drawing("outline"), 0, REACH)
        classes, misfits = fills.classify(pixels, palette.colours, reach, palette.rooms)
        grounds = np.flatnonzero(palette.drawing("background")).tolist()
        self.ground = max(grounds, key=lambda ground: np.count_nonzero(classes == ground))
        self.blank = classes == self.ground

        window = _drawn_part(self.blank)
        self.corner = window[0].start - 1, window[1].start - 1
        self.pixels = _framed(pixels[window], palette.colours[self.ground])
        classes, misfits = _framed(classes[window], self.ground), _framed(misfits[window], 0)

        pure = misfits <= PUREST + int(grain / 8)
        classes, sizes = self._part_rooms(classes, misfits)
        self.owners, self.table = fills.number_fills(classes, pure, sizes)
        blends = self._blends()
        if blends.any():
            classes[np.append(blends, False)[self.owners]] = NONE
        self._add_faint_doors(classes, self.table[~blends, COLOUR])
        self.owners, self.table = fills.number_fills(classes, pure, sizes)

    def px(self, metres: float, least: int = 1) -> int:
        """A nominal length in whole pixels."""
        return max(least, round(metres / self.pixel))

    def pure(self) -> Flags:
        """Which fills have their palette's very colour in good part. A thin grey one may by chance."""
        colour = self.table[:, COLOUR]
        thin_grey = self.palette.greys[colour] & (self.table[:, THICKNESS] < 3)
        return np.asarray((3 * self.table[:, PURE] > self.table[:, AREA]) & ~thin_grey)

    def _part_rooms(self, classes: Raster, misfits: Raster) -> tuple[Raster, Raster]:
        """Clear what would join two rooms of one colour: faint lines, slivers and breaks in a line."""
        palette, sliver = self.palette, self.px(SLIVER, 2)
        contrast = FAINTEST_LINE * max(1, COARSE / self.pixel) + self.grain
        classes = fills.clear_faint_lines(classes, misfits, palette.rooms, sliver, contrast)
        sizes = fills.square_sizes(classes)
        classes = fills.clear_slivers(
            classes, sizes, np.where(palette.rooms, sliver, 2 - palette.drawing("background"))
        )
        parted = palette.rooms & ~palette.drawing("living")  # a stub of wall in a living room is only that
        for _ in range(2):
            fills.mend_lines(classes, parted, palette.doors, self.px(WALL), self.px(BREAK))
            classes = np.ascontiguousarray(classes.T)
        return classes, sizes

    def _blends(self) -> Flags:
        """Which fills are a blur of their neighbours that happens to come near a room's or door's colour.

        A narrow fill is real if its colour is pure, or if it stands in more space than a wall would take.
        """
        colour, area, thickness = self.table[:, COLOUR], self.table[:, AREA], self.table[:, THICKNESS]
        room, door = self.palette.rooms[colour], self.palette.doors[colour]
        pure = self.pure()
        length = (self.table[:, TOP + 2 :] - self.table[:, TOP : TOP + 2]).max(axis=1)
        leaf = pure & (length <= 12 * thickness)
        blends = (thickness < self.px(NARROWEST, 2)) & (room | (door & ~leaf))
        blends |= door & (length > 16 * thickness)
        if self.pixel > COARSE:
            blends |= self._lookalikes()
        doubtful = room & ~pure & (thickness < self.px(NARROW, 4))
        off_colour = room & (20 * self.table[:, PURE] < area)
        doubtful |= off_colour & (thickness < self.px(1.5 * NARROW))
        if (doubtful & ~blends).any():
            unsure = np.where(np.append(doubtful | blends | door, True)[self.owners], 0, NONE).astype(
                np.int16
            )
            wide = fills.clear_slivers(unsure, fills.square_sizes(unsure), np.array([self.px(ELBOW_ROOM)]))
            roomy = np.bincount(self.owners[wide == 0] + 1, minlength=len(area) + 1)[1:]
            blends |= doubtful & (2 * roomy < area)
        return np.asarray(blends)

    def _lookalikes(self) -> Flags:
        """Which narrow fills of a coarse picture have a colour that blur makes, and are its second.

        A blurred wall is grey, a blurred door is like the colour of other rooms, and a blurred corridor
        takes on any colour near the living room's.
        """
        palette, colour, thickness = self.palette, self.table[:, COLOUR], self.table[:, THICKNESS]
        like_living = (palette.distances(palette.colours)[palette.drawing("living")] < REACH).any(axis=0)
        believed = palette.rooms * np.where(like_living, 4, 3 * (palette.greys | palette.drawing("other")))
        thickest = 3 * palette.drawing("other")
        np.maximum.at(thickest, colour, thickness)
        return np.asarray(thickness < np.minimum(thickest, believed)[colour])

    def _add_faint_doors(self, classes: Raster, painted: NDArray[np.int64]) -> None:
        """Class as doors the pixels that have a door's hue, and not that of a room `painted` here."""
        palette = self.palette
        rivals = np.zeros_like(palette.rooms)
        rivals[painted] = palette.rooms[painted]
        for door in np.flatnonzero(palette.drawing("door") & ~palette.greys).tolist():
            fills.add_shades(self.pixels, classes, palette.colours, door, rivals, FAINTEST_DOOR)


def _drawn_part(blank: Flags) -> tuple[slice, slice]:
    """The rows and columns that hold more than specks, with a margin."""
    drawn = ~(blank[:-1, :-1] | blank[1:, :-1] | blank[:-1, 1:] | blank[1:, 1:])
    rows, columns = (
        slice(max(int(lines.argmax()) - 2, 0), len(lines) - int(lines[::-1].argmax()) + 3)
        for lines in (np.asarray(drawn.any(axis=axis)) for axis in (1, 0))
    )
    return rows, columns


def _framed(raster: NDArray[Value], frame: ArrayLike) -> NDArray[Value]:
    framed = np.empty((raster.shape[0] + 2, raster.shape[1] + 2, *raster.shape[2:]), raster.dtype)
    framed[0] = framed[-1] = framed[:, 0] = framed[:, -1] = frame
    framed[1:-1, 1:-1] = raster
    return framed
