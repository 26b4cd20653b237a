"""Reading ResPlan's pickle without running anything that it names.

Each name that the data set uses is answered with a class below, which only keeps bytes. Not even shapely,
numpy or networkx is called with what the file says.
"""

from __future__ import annotations

import pickle
import struct
from pathlib import Path
from typing import Any

from rfpa_catalog.errors import UnreadableError


class Shape:
    """A shapely geometry, as its well-known binary."""

    __slots__ = ("wkb",)

    def __init__(self, wkb: object = None) -> None:
        self.wkb = wkb

    def __setstate__(self, wkb: object) -> None:  # how shapely 1 pickled
        self.wkb = wkb


class Number:
    """A numpy scalar. Its `value` is None unless it is a float or an integer."""

    __slots__ = ("value",)

    def __init__(self, dtype: _Dtype, data: bytes) -> None:
        code = {"f8": "d", "f4": "f", "i8": "q", "i4": "i"}.get(dtype.code)
        self.value = struct.unpack(dtype.order + code, data)[0] if code else None

    def __setstate__(self, state: object) -> None:
        raise pickle.UnpicklingError("a number has no state")


class _Dtype:
    __slots__ = ("code", "order")

    def __init__(self, code: str, *flags: object) -> None:
        self.code, self.order = code, "<"

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        self.order = ">" if state[1] == ">" else "<"


class _Unused:
    """The data set's own graph, or an array. Links are found from the shapes instead."""

    __slots__ = ()

    def __init__(self, *arguments: object) -> None:
        """Keep nothing."""

    def __setstate__(self, state: object) -> None:
        """Keep nothing."""


_VIEWS = ("NodeView", "EdgeView", "DegreeView", "NodeDataView", "EdgeDataView")
_SHAPES = ("Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon")
_ALLOWED: dict[str, type] = {
    "shapely.io.from_wkb": Shape,
    "shapely.geometry.collection.GeometryCollection": Shape,
    **{f"shapely.geometry.{name.lower()}.{name}": Shape for name in _SHAPES},
    **{f"numpy.{core}.multiarray.scalar": Number for core in ("core", "_core")},
    **{f"numpy.{core}.multiarray._reconstruct": _Unused for core in ("core", "_core")},
    "numpy.dtype": _Dtype,
    "numpy.ndarray": _Unused,
    "networkx.classes.graph.Graph": _Unused,
    "networkx.classes.coreviews.AdjacencyView": _Unused,
    **{f"networkx.classes.reportviews.{name}": _Unused for name in _VIEWS},
}


class _Unpickler(pickle._Unpickler):
    """Python's own. The one in C clears as many gigabytes as one damaged index asks for."""

    dispatch = {  # noqa: RUF012
        code: step for code, step in pickle._Unpickler.dispatch.items() if code != pickle.BYTEARRAY8[0]
    }

    def find_class(self, module: str, name: str) -> type:
        if f"{module}.{name}" not in _ALLOWED:
            raise UnreadableError(
                f"the pickle asks to run {f'{module}.{name}'[:80]!r}, which ResPlan has no need of, so it is "
                "not read; fetch the data set from its authors"
            )
        return _ALLOWED[f"{module}.{name}"]


def load(path: Path) -> Any:
    """A pickle's lists, dicts, text and numbers, with `Shape` and `Number` for shapely's and numpy's."""
    try:
        with path.open("rb") as file:
            return _Unpickler(file).load()
    except UnreadableError:
        raise
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise UnreadableError(f"the pickle is cut off or damaged ({error}); fetch it again") from error
