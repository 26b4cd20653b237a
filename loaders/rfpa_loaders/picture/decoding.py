"""From a picture file to RGB pixels at the size at which plans are read."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from rfpa_catalog import limits
from rfpa_catalog.errors import OtherFormatError, UnreadableError

FORMATS = ("PNG", "JPEG", "WEBP", "GIF", "BMP")
WORKING_SIZE = 256  # px: a larger picture is reduced by a whole factor, to no less than this
SMALLEST = 16  # px


def decode(path: Path) -> NDArray[np.uint8]:
    """A picture's pixels as rows × columns × RGB, with white where it is transparent."""
    too_large = f"the picture has more than {limits.PIXELS:,} pixels; save it smaller"
    try:
        with (
            warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning),
            Image.open(path, formats=FORMATS) as file,
        ):
            if file.width * file.height > limits.PIXELS:
                raise UnreadableError(too_large)
            if min(file.size) < max(SMALLEST, max(file.size) / 64):
                raise OtherFormatError(f"a picture of {file.width} × {file.height} px cannot show a plan")
            ImageOps.exif_transpose(file, in_place=True)
            picture = _flatten(file)
            factor = min(picture.size) // WORKING_SIZE
            return np.array(picture.reduce(factor) if factor > 1 else picture)
    except Image.DecompressionBombError as error:
        raise UnreadableError(too_large) from error
    except (OSError, SyntaxError, ValueError) as error:
        raise UnreadableError("the picture is damaged or cut short; save or copy it again") from error


def _flatten(picture: Image.Image) -> Image.Image:
    """Lay a picture on white. Its highest opacity counts as solid, for some models write all at half."""
    if not picture.has_transparency_data:
        return picture if picture.mode == "RGB" else picture.convert("RGB")
    picture = picture.convert("RGBA")
    alpha = picture.getchannel("A")
    solid = max(int(np.asarray(alpha).max()), 1)
    paper = Image.new("RGB", picture.size, "white")
    paper.paste(picture, mask=alpha.point([min(level * 255 // solid, 255) for level in range(256)]))
    return paper
