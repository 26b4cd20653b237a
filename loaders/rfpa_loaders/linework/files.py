"""The last step of the DXF, DWG and PDF loaders: from a file's drawings to its layouts."""

from __future__ import annotations

from collections.abc import Sequence

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.layout import Layout
from rfpa_catalog.reading.profile import Profile
from rfpa_catalog.text import first_few
from rfpa_loaders.linework.drawing import SourceDrawing
from rfpa_loaders.linework.reader import read_drawings


def layouts_of(drawings: Sequence[SourceDrawing], profile: Profile, lost: Sequence[str] = ()) -> list[Layout]:
    """The layouts in a file's drawings. `lost` says of each page that could not be read, why.

    Raises:
        UnreadableError: No rooms are found. It carries the drawings, to be shown and traced.
    """
    missing = list(dict.fromkeys(each.name for own in drawings for each in own.unread if each.kind == "xref"))
    try:
        layouts = read_drawings(drawings, profile)
    except UnreadableError as error:
        if lost:
            raise UnreadableError(lost[0]) from error
        if missing:
            advice = "give the folder that holds them too, or bind them"
            error.args = (f"{error}. Its xrefs {first_few(missing, repr)} could not be read: {advice}",)
        raise
    layouts[0].warnings += lost
    partly_read = any(each.kind != "image" for own in drawings for each in own.unread)
    for layout in layouts:
        layout.incomplete |= partly_read or bool(lost)
    return layouts
