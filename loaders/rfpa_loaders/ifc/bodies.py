"""The shapes of a model's products, in metres and world coordinates, seen from above."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import ifcopenshell
import numpy as np
import shapely
from ifcopenshell import geom
from ifcopenshell.util.placement import get_local_placement
from ifcopenshell.util.unit import calculate_unit_scale
from numpy.typing import NDArray
from shapely.geometry.base import BaseGeometry

from rfpa_catalog.errors import UnreadableError
from rfpa_catalog.ingest.workers.pool import Task, read_each
from rfpa_catalog.reading.loaders import after_crash
from rfpa_loaders.ifc.parsing import Entity, Model, new_log

GRID = 1e-4  # m: corners closer than this are one
_NO_FACES = np.empty((0, 3), np.int32)
_CURVES = 0  # ifcopenshell's `dimensionality`


class _Mesh(NamedTuple):
    product_id: int
    points: NDArray[np.float64]
    faces: NDArray[np.int32]
    edges: NDArray[np.int32]


class Body:
    """A product's mesh: its corners, and its faces as triples of them."""

    def __init__(self, points: NDArray[np.float64], faces: NDArray[np.int32] = _NO_FACES) -> None:
        self.points = points
        self.faces = faces
        self.bottom = float(points[:, 2].min())
        self.top = float(points[:, 2].max())

    @cached_property
    def hull(self) -> BaseGeometry:
        """The convex outline, which is all that a door or a flight of stairs needs."""
        return shapely.convex_hull(shapely.linestrings(self.points[:, :2]))

    @property
    def headroom(self) -> float:
        """The height that three quarters of it has, to within a centimetre under a sloping ceiling."""
        corners = self.points[self.faces] - (0, 0, self.bottom)
        first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        areas = first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]  # positive if the face looks up
        heights = np.sort(corners[:, :, 2])
        ceiling = areas * np.sign(areas @ heights.sum(axis=1)) > GRID**2  # the mesh may be inside out
        if not ceiling.any() or np.ptp(heights[ceiling]) < GRID:
            return self.top - self.bottom
        (low, middle, high), areas = heights[ceiling].T, np.abs(areas[ceiling])
        levels = np.unique(np.r_[np.linspace(low.min(), high.max(), 300), low[np.argsort(-areas)[:50]]])
        levels = levels[:, None]
        with np.errstate(all="ignore"):  # the share of each triangle that is lower than each level
            under = (levels - low) ** 2 / ((middle - low) * (high - low))
            over = (high - levels) ** 2 / ((high - middle) * (high - low))
        lower = np.select([levels <= low + GRID, levels >= high, levels <= middle], [0, 1, under], 1 - over)
        return float(levels[lower @ areas <= areas.sum() / 4].max())

    @cached_property
    def footprint(self) -> BaseGeometry:
        """The true outline: the union of the faces that are not upright."""
        corners = self.points[self.faces, :2]
        first, second = corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
        areas = np.abs(first[:, 0] * second[:, 1] - first[:, 1] * second[:, 0]) / 2
        if self.hull.area and abs(areas.sum() / 2 - self.hull.area) < GRID**2:
            return self.hull  # its top and bottom each fill the hull, as most walls' do
        return shapely.union_all(shapely.polygons(corners[areas > GRID**2]), grid_size=GRID)


_BUILT: WeakKeyDictionary[Model, dict[bool, dict[int, Body | None]]] = WeakKeyDictionary()


def bodies(model: Model, products: Iterable[Entity], *, cut: bool = False) -> dict[int, Body]:
    """The bodies of those products that have one, by entity id. Each is built once.

    Args:
        cut: Carry out boolean operations. They are slow, and mostly just trim walls to a roof.
    """
    built = _BUILT.setdefault(model, {}).setdefault(cut, {})
    shaped = {product.id(): product for product in products if product.Representation}
    wanted = [product for key, product in shaped.items() if key not in built]
    for kernel in ("manifold", "opencascade"):  # the first is many times faster, the second builds more
        for mesh in _meshes(model, wanted, kernel, {"disable-boolean-result": not cut}):
            if len(mesh.faces):
                built[mesh.product_id] = Body(mesh.points, mesh.faces)
        wanted = [product for product in wanted if product.id() not in built]
    built |= dict.fromkeys(product.id() for product in wanted)
    return {key: body for key in shaped if (body := built[key])}


def nominal_body(model: Model, filling: Entity) -> Body | None:
    """The leaf of a door or window with no shape: its overall width along its x axis, and its height up."""
    if not (filling.ObjectPlacement and filling.OverallWidth and filling.OverallHeight):
        return None
    corners = np.array([[0, 0, 0, 1], [filling.OverallWidth, 0, filling.OverallHeight, 1]])
    placed = corners @ get_local_placement(filling.ObjectPlacement).T
    return Body(placed[:, :3] * calculate_unit_scale(model))


def drawn_outlines(model: Model, products: list[Entity]) -> dict[int, tuple[BaseGeometry, float]]:
    """The area that each product's FootPrint curves enclose, and its height above zero, by entity id."""
    found = {}
    for product_id, points, _, edges in _meshes(model, products, "opencascade", {"dimensionality": _CURVES}):
        lines = shapely.union_all(shapely.linestrings(points[edges, :2]), grid_size=GRID)
        if not (outline := shapely.build_area(lines)).is_empty:
            found[product_id] = outline, float(points[:, 2].min())
    return found


def sides_of(shape: BaseGeometry) -> list[tuple[float, float]]:
    """Two sides of the least rectangle round a shape, as vectors, the shorter first."""
    corners = shapely.get_coordinates(shapely.oriented_envelope(shape))[:3]
    sides = [(0.0, 0.0), (0.0, 0.0), *map(tuple, np.diff(corners, axis=0).tolist())][-2:]
    return sorted(sides, key=lambda side: math.hypot(*side))


def with_parts(product: Entity) -> list[Entity]:
    """A product and all that it is made of, such as a stair's flights or a wall's layers."""
    found = [product]
    for whole in found:
        found += [part for link in whole.IsDecomposedBy for part in link.RelatedObjects if part not in found]
    return found


def _meshes(model: Model, products: list[Entity], kernel: str, options: dict[str, Any]) -> list[_Mesh]:
    """The meshes that a geometry kernel builds of some products.

    Once a model has crashed its reader, each is built in another process, so that a crash costs one product.
    """
    if not products:
        return []
    if not after_crash.get():
        return _build(model, products, kernel, options)
    with TemporaryDirectory(prefix="rfpa-") as folder:
        model.write(copy := str(Path(folder, "model.ifc")))
        tasks = (Task(copy, (product.id(), kernel, options), None) for product in products)
        built = (meshes for _, meshes in read_each(_build_one, tasks))
        return [mesh for meshes in built if not isinstance(meshes, UnreadableError) for mesh in meshes]


def _build(model: Model, products: list[Entity], kernel: Any, options: dict[str, Any]) -> list[_Mesh]:
    settings: Any = geom.settings()
    always = {"use-world-coords": True, "disable-opening-subtractions": True, "no-normals": True}
    for name, value in (always | options).items():
        settings.set(name, value)
    log = new_log()  # it must outlive the iterator
    shapes: Any = geom.iterator(settings, model, include=products, geometry_library=kernel, logger=log)
    return [
        _Mesh(
            shape.id,
            np.frombuffer(shape.geometry.verts_buffer).reshape(-1, 3),
            np.frombuffer(shape.geometry.faces_buffer, np.int32).reshape(-1, 3),
            np.frombuffer(shape.geometry.edges_buffer, np.int32).reshape(-1, 2),
        )
        for shape in shapes
    ]


def _build_one(path: Path, job: tuple[int, str, dict[str, Any]]) -> list[_Mesh]:
    product_id, kernel, options = job
    return _build(_opened(path), [_opened(path).by_id(product_id)], kernel, options)


@lru_cache(maxsize=1)
def _opened(path: Path) -> Model:
    return ifcopenshell.open(path)
