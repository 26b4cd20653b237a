"""Read one plan from a picture's pixels.

The picture is cleaned and its palette chosen. The fills of room and door colours are found, grown out to
their outlines and straightened, and then traced.
"""

from __future__ import annotations

from itertools import combinations, compress

import numpy as np
import shapely

from rfpa_catalog import limits
from rfpa_catalog.errors import OtherFormatError, UnreadableError
from rfpa_catalog.layout import Layout
from rfpa_catalog.reading.profile import Profile
from rfpa_loaders.picture import edges, palettes, sheets
from rfpa_loaders.picture.canvas import BREAK, COARSE, NARROW, NARROWEST, SLIVER, WALL, Canvas
from rfpa_loaders.picture.denoising import Pixels, denoise, flat_colours
from rfpa_loaders.picture.fills import AREA, COLOUR, NONE, THICKNESS, TOP, Flags, Raster
from rfpa_loaders.picture.palettes import REACH, SMALLEST_ROOM, UNKNOWN, WIDTH, Palette
from rfpa_loaders.raster import Labels, grid_regions

# Sizes are nominal metres.
SMALLEST_DOOR = 0.03  # m² of its colour
SMALLEST_CLOSET = 0.55  # m²: an outline round a pure colour shows that it is no speck
CUT_OFF = 1.5  # m²: a piece this small, beyond a door, is the end of a room of its colour
CORRIDOR = 1.4  # the widest end of a living room that is joined on again
FAINT_ROOM = 0.7  # a room narrower than this is believed only in a pure colour
SNAP = 0.14  # edges this close are one
SHORTEST_EDGE = 0.3

FAINTEST_OUTLINE = 16  # in RGB, beyond the grain
MOST_CORNERS = 24  # a room with more has a slanting edge in steps
ADVICE = (
    "crop a sheet to one plan a file or, for another model, give its colours under [palettes] in a profile"
)
MARGIN = np.array([-1, -1, 1, 1])  # widens a box by a pixel all round


def read_pixels(pixels: Pixels, profile: Profile, *, lossy: bool = False) -> Layout:
    """The layout that a picture shows, given as rows × columns × RGB, perhaps from a `lossy` file."""
    pixels, grain = denoise(pixels)
    palette = _palette(pixels, profile)
    canvas = Canvas(pixels, grain, palette)
    colours, areas = canvas.table[:, COLOUR], canvas.table[:, AREA] * canvas.pixel**2
    rooms = sorted(np.flatnonzero(palette.rooms[colours]).tolist(), key=areas.__getitem__)
    doors = np.flatnonzero(palette.doors[colours] & (areas >= SMALLEST_DOOR)).tolist()
    _refuse_other_picture(canvas, rooms)
    _refuse_sheet(canvas, rooms)

    hidden, gaps = np.zeros(canvas.owners.shape, np.bool_), []
    if doors:
        leaves, _ = _grow(canvas, doors)
        shapes = _trace(canvas, _straighten(canvas, leaves, hidden, doors, 0), doors)
        gaps = [palette.gap(colours[door], shape) for door, shape in shapes.items()]
        hidden = leaves != NONE
    shapes = _room_shapes(canvas, _rejoin(canvas, rooms, hidden), hidden)
    spaces = [palette.space(colours[room], shape) for room, shape in shapes.items()]
    if not spaces:
        raise OtherFormatError("the picture shows only specks of colour, none as large as a room")
    if "door" in palette.meanings and canvas.pixel > COARSE:
        layout = palette.layout(spaces, [])
        layout.warnings.append("the picture is too small to show its doors; save it 128 px wide or more")
        return layout
    layout = palette.layout(spaces, gaps)
    if lossy and "door" in palette.meanings:
        _doubt_doors(layout)
    return layout


def _doubt_doors(layout: Layout) -> None:
    """Lossy coding washes out thin doors, so those that are left are believed only if every room has one."""
    doors = [gap.shape for gap in layout.gaps if gap.kind == "door"]
    rooms = [space.polygon for space in layout.spaces]
    cause = "JPEG and lossy WebP wash out thin doors"
    if len(doors) >= len(rooms) - 1 and all(shapely.dwithin(room, doors, WALL).any() for room in rooms):
        layout.warnings.append(f"{cause}, so a door may be missing; keep the PNG")
        return
    layout.gaps, layout.doors_known = [gap for gap in layout.gaps if gap.kind != "door"], False
    layout.warnings.append(f"{cause}, and not every room has one, so its doors are unknown; keep the PNG")


def _palette(pixels: Pixels, profile: Profile) -> Palette:
    """The palette of the model that drew a picture, with any room-sized colours that it lacks."""
    pixel = WIDTH / pixels.shape[1]
    colours, counts = flat_colours(pixels, max(1, round(SLIVER / pixel)))
    if len(colours) and np.ptp(colours, axis=0).max() < REACH / 4 and np.ptp(pixels[::4, ::4, 1]) < REACH:
        raise UnreadableError("the picture is blank; generate the plan again")
    own = palettes.from_profile(profile)
    hued = np.ptp(colours, axis=1).max(initial=0) > REACH / 4
    palette = palettes.choose([*own, *palettes.built_in().values()] if hued else own, colours, counts)
    if hued and palettes.shows_masks(colours, counts, palette):
        raise UnreadableError(
            "the picture is a sheet or tile of HouseGAN's see-through masks, whose rooms overlap; "
            "crop one plan a file from the tiles in solid colours"
        )
    if palette is None:
        raise OtherFormatError(
            "the picture has no coloured rooms, and a room's type is read from its colour; save it in colour"
            if np.ptp(pixels, axis=2).max() < REACH / 4
            else "the picture shows no rooms in the colours of a model that we know; " + ADVICE
        )
    if (palette.distances(colours).min(axis=1) < REACH).all():
        return palette
    colours, counts = flat_colours(pixels, max(2, round(SHORTEST_EDGE / pixel)))
    return palette.with_unknown(colours, counts * pixel**2)


def _refuse_sheet(canvas: Canvas, rooms: list[int]) -> None:
    if len(rooms) > limits.ROOMS:
        raise UnreadableError(sheets.SHEET)
    table = canvas.table[rooms]
    table = table[table[:, AREA] >= table[:, AREA].max() / 60]  # specks, at whatever scale
    living = canvas.palette.drawing("living")[table[:, COLOUR]]
    sheets.refuse_sheet(table[:, TOP:] + MARGIN, table[:, AREA], living)
    sheets.refuse_ruled_sheet(canvas.blank, table[:, TOP:] + canvas.corner * 2)


def _refuse_other_picture(canvas: Canvas, rooms: list[int]) -> None:
    """Raise for a photograph, logo or scan that only happens to have some of a palette's colours."""
    blank, table = canvas.blank, canvas.table[rooms]
    types = {canvas.palette.meanings[colour] for colour in table[:, COLOUR]} - {UNKNOWN}
    mostly_rooms = 5 * table[:, AREA].sum() > blank.size - np.count_nonzero(blank)
    on_paper = np.concatenate([blank[0], blank[-1], blank[:, 0], blank[:, -1]]).mean() > 0.5
    homely = len(types) >= 3 or bool(types & {"living", "bedroom"})
    cropped_close = len(types) > 1 and len(rooms) <= sheets.MOST_ROOMS
    if not (mostly_rooms and homely and (on_paper or cropped_close)):
        raise OtherFormatError(
            f"the picture has some of {canvas.palette.name}'s colours, but they make no plan; " + ADVICE
        )


def _rejoin(canvas: Canvas, rooms: list[int], hidden: Flags) -> list[int]:
    """Join the pieces of a room that a door or a speck has cut apart, and return the rooms that remain."""
    table, remaining = canvas.table, list(rooms)
    for piece, room in combinations(rooms, 2):
        colour = table[piece, COLOUR]
        if colour != table[room, COLOUR] or piece not in remaining:
            continue
        living = canvas.palette.meanings[colour] == "living"
        if not living and table[piece, AREA] * canvas.pixel**2 > CUT_OFF:
            continue
        doored, walled = edges.crossings(canvas.owners, hidden, piece, room, canvas.px(2 * WALL))
        corridor = living and 0 < walled <= canvas.px(CORRIDOR) and 4 * table[piece, AREA] < table[room, AREA]
        if corridor or doored > 2 * walled:
            canvas.owners[canvas.owners == piece] = room
            boxes = table[[piece, room], TOP:]
            table[room, TOP:] = [*boxes[:, :2].min(axis=0), *boxes[:, 2:].max(axis=0)]
            remaining.remove(piece)
    return remaining


def _room_shapes(canvas: Canvas, rooms: list[int], hidden: Flags) -> dict[int, shapely.Polygon]:
    """The outline of each fill that is large enough to be a room."""
    grown, overshoot = _grow(canvas, rooms)
    floor = _floor(canvas, grown, rooms, hidden)
    traced = _trace(canvas, floor, rooms)
    shapes = np.array(list(traced.values()), object)
    pure = canvas.pure()[list(traced)]
    real = pure | (canvas.table[list(traced), THICKNESS] >= canvas.px(NARROW, 3))
    real[~real] = ~shapely.is_empty(shapely.buffer(shapes[~real], -FAINT_ROOM / 2))
    stepped = shapely.get_num_coordinates(shapes) > MOST_CORNERS
    shapes[stepped] = shapely.simplify(shapes[stepped], canvas.pixel)
    if overshoot > 0.05 and canvas.pixel <= COARSE:  # coarse rooms would draw too far apart to share a wall
        shapes = shapely.buffer(shapes, -overshoot * canvas.pixel, join_style="mitre")
        for index in np.flatnonzero(shapely.get_num_geometries(shapes) > 1):  # pinched off at a neck
            shapes[index] = max(shapes[index].geoms, key=shapely.area)
    boxed = pure & ("outline" in canvas.palette.meanings and canvas.pixel <= COARSE)
    real &= shapely.area(shapes) >= np.where(boxed, SMALLEST_CLOSET, SMALLEST_ROOM)
    return dict(compress(zip(traced, shapes, strict=True), real))


def _floor(canvas: Canvas, grown: Raster, rooms: list[int], hidden: Flags) -> Labels:
    """The grown rooms, straightened and carried on beneath the doors."""
    if not hidden.any():
        return _straighten(canvas, grown, hidden, rooms, SHORTEST_EDGE)
    # What shows between a door and the next wall is often too thin to have been classed.
    ground = np.append(canvas.table[:, COLOUR] == canvas.ground, False).take(canvas.owners)
    near = _widened(hidden, canvas.px(NARROWEST)) & ~ground
    floor = _straighten(canvas, grown, hidden | (near & (grown == NONE)), rooms, SHORTEST_EDGE)
    if _touching(floor) < canvas.px(4 * BREAK):  # the doors stand in walls, and hide no floor
        return floor
    floor = edges.underlay(floor, hidden | near, canvas.table[rooms, TOP:] + MARGIN)
    grown = np.array([NONE, *rooms], np.int16).take(floor)
    return _straighten(canvas, grown, np.zeros_like(hidden), rooms, SHORTEST_EDGE)


def _grow(canvas: Canvas, chosen: list[int]) -> tuple[Raster, float]:
    palette = canvas.palette
    growing = np.zeros(len(canvas.table), np.bool_)
    growing[chosen] = True
    tints = palette.colours[np.append(canvas.table[:, COLOUR], canvas.ground)]
    span = canvas.px(WALL, 3)
    if "outline" in palette.meanings:
        thickest = span + 1
    elif palette.colours[canvas.ground].max() < 128:
        thickest = 0  # what is dark is the background
    elif "wall" in palette.meanings:
        thickest = canvas.px(SLIVER) // 2
    else:
        thickest = max(2, canvas.px(SLIVER) - 1)
    ink = FAINTEST_OUTLINE + canvas.grain
    return edges.grow(canvas.pixels, canvas.owners, tints, growing, span, ink, thickest)


def _straighten(canvas: Canvas, grown: Raster, hidden: Flags, chosen: list[int], shortest: float) -> Labels:
    boxes = np.clip(canvas.table[chosen, TOP:] + MARGIN * canvas.px(BREAK, 4), 0, grown.shape * 2)
    numbered = np.column_stack([np.array(chosen, np.int64), boxes])
    return edges.straighten(grown, hidden, numbered, canvas.px(SNAP), canvas.px(shortest, 2))


def _trace(canvas: Canvas, labels: Labels, chosen: list[int]) -> dict[int, shapely.Polygon]:
    """Each fill's outline in metres with y up; of a fill in several parts, the largest."""
    xs = (canvas.corner[1] + np.arange(labels.shape[1] + 1)) * canvas.pixel
    ys = (len(canvas.blank) - canvas.corner[0] - np.arange(labels.shape[0] + 1)) * canvas.pixel
    shapes: dict[int, shapely.Polygon] = {}
    for label, polygon in grid_regions(labels, xs, ys):
        fill = chosen[label - 1]
        if fill not in shapes or polygon.area > shapes[fill].area:
            shapes[fill] = polygon
    return shapes


def _widened(mask: Flags, pixels: int) -> Flags:
    """The mask and so many pixels round it, short of the frame."""
    wide = mask.copy()
    for _ in range(pixels):
        tall = wide[:-2] | wide[1:-1] | wide[2:]
        wide[1:-1, 1:-1] = tall[:, :-2] | tall[:, 1:-1] | tall[:, 2:]
    return wide


def _touching(rooms: Labels) -> int:
    """About how many pixels of rooms' edges lie within a pixel of another room, with no wall between."""
    pairs = (rooms[2:], rooms[:-2]), (rooms[:, 2:], rooms[:, :-2])
    return sum(int(np.count_nonzero((a != b) & (a > 0) & (b > 0))) for a, b in pairs)
