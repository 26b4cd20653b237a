"""A DWG's tables and entities, as ezdwg decodes them.

Its `read` gives every entity as it is stored. Its `to_dxf` loses most of some drawings, so it is not used.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

import ezdwg
from ezdwg import raw
from ezdwg.document import SUPPORTED_ENTITY_TYPES

from rfpa_catalog import limits
from rfpa_catalog.errors import UnreadableError
from rfpa_loaders.cad.dwg_records import Records, Xref
from rfpa_loaders.cad.lettering import unescaped

MODEL, ACTIVE_PAPER = "model", "paper"  # the keys of the spaces whose entities name no owner

_FIRST_ADDED_KIND = 498  # the type code of a proxy, after which come the kinds that programs add
_ESSENTIAL = ("LINE", "ARC", "LWPOLYLINE", "TEXT", "MTEXT", "INSERT")
_OTHERS = (
    *("CIRCLE", "ELLIPSE", "SPLINE", "POLYLINE_2D", "POLYLINE_3D", "MLINE", "SOLID", "TRACE", "3DFACE"),
    *("HATCH", "MINSERT", "ATTRIB", "ATTDEF", "LEADER", "DIMENSION", "IMAGE", "VIEWPORT"),
)
_MOST_LOST = 0.02  # of the entities of an essential kind: with more undecoded, the drawing is not whole


class Contents:
    """All that is needed of a DWG, since ezdwg's caches do not outlast its opening.

    Attributes:
        entities: Those that are not invisible, by the key of their block or, for attributes, their reference.
        blocks: The name and base point of each block, by its handle.
        targets: The handle of each reference's block.
        multilines: The offsets of the lines of each style of multiline, by its handle.
        lost: The kinds of entity of which many could not be decoded.
    """

    def __init__(self, path: Path) -> None:
        with _opened(path) as name:
            document, objects, records = (
                ezdwg.read(name),
                raw.list_object_headers_with_type(name),
                Records(name),
            )
            self.unit_code: int | None = document.insunits
            self.layers = list(document.layers)
            self.dashed = {
                key.upper() for key, each in document.linetypes().items() if len(each["dashes"]) > 1
            }
            self.xrefs = _xrefs(name, objects)
            self.windows = records.windows(_handles(objects, "SPATIAL_FILTER"))
            self.multilines = records.multiline_offsets(_handles(objects, "MLINESTYLE"))
            self.blocks = _blocks(name, objects, records)
            inserts = raw.decode_insert_write_properties(name)
            self.targets: dict[int, int | None] = {handle: block for handle, _, block, _ in inserts}
            spaces = {
                key: MODEL for key, (title, _) in self.blocks.items() if title.lower() == "*model_space"
            }
            layouts = {title: each for title, each in document.layouts().items() if not each["model"]}
            spaces |= {
                each["block_record_handle"]: ACTIVE_PAPER for each in layouts.values() if each["active"]
            }
            owners = {title: each["block_record_handle"] for title, each in layouts.items()}
            self.papers: dict[str, Hashable] = {title: spaces.get(key, key) for title, key in owners.items()}
            holders = {attribute: handle for handle, _, _, own in inserts for attribute in own or ()}
            self.lost: list[str] = []
            self.entities: dict[Hashable, list[Any]] = defaultdict(list)
            for entity in (*self._decoded(document, objects), *_undecoded(name, records, objects)):
                mode, owner = document.entity_placement(entity.handle) or (0, None)
                owner = holders.get(entity.handle) or (
                    None if mode in (1, 2) else owner or entity.dxf.get("owner_handle")
                )
                key = spaces.get(owner, owner) if owner else ACTIVE_PAPER if mode == 1 else MODEL
                if not entity.dxf.get("invisible"):
                    self.entities[key].append(entity)

    def _decoded(self, document: Any, objects: list[Any]) -> Iterator[Any]:
        """The stored entities. After the texts, ezdwg would go on to guess at more in other objects."""
        counts = Counter("DIMENSION" if row[4].startswith("DIM_") else row[4] for row in objects)
        handles = {row[0] for row in objects}
        for kind in (kind for kind in (*_ESSENTIAL, *_OTHERS) if counts[kind]):
            own: list[Any] = []
            with suppress(Exception):  # a kind that its decoder fails on costs only those entities
                own.extend(islice(document.entities().query(kind), counts[kind]))
            own = [each for each in own if each.handle in handles]
            if kind in _ESSENTIAL and len(own) < (1 - _MOST_LOST) * counts[kind] - 1:
                self.lost.append(kind)
            yield from own


def xref_paths(path: Path) -> list[str]:
    """The path of each xref, as a DWG writes it."""
    with _opened(path) as name:
        return [xref.path for xref in _xrefs(name, raw.list_object_headers_with_type(name)).values()]


@contextmanager
def _opened(path: Path) -> Iterator[str]:
    if path.stat().st_size > limits.DWG_BYTES:
        raise UnreadableError(
            f"it is larger than {limits.DWG_BYTES // 2**20} MiB; export the floor plans alone"
        )
    with path.open("rb") as file:
        if file.read(6) < b"AC1012":
            raise UnreadableError("it is a DWG of R12 or earlier; save it as a later DWG, or as DXF")
    try:
        yield str(path)
    except BaseException as error:
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":  # from its Rust
            raise
        cause = " ".join(str(error).replace(str(path), path.name).split()).rstrip(".")
        raise UnreadableError(
            f"the drawing cannot be read, and may be damaged or cut short ({cause}); save it as DXF"
        ) from error
    finally:
        ezdwg.clear_decode_caches()  # they go by path, and would outlast a revision of the file


def _handles(objects: list[Any], kind: str) -> list[int]:
    return [row[0] for row in objects if row[4] == kind]


def _blocks(path: str, objects: list[Any], records: Records) -> dict[int, tuple[str, tuple[float, ...]]]:
    """A state of a dynamic block takes that block's name."""
    headers = {header["handle"]: header for header in raw.decode_write_blocks(path)}
    names = dict(raw.decode_block_header_names(path)) | {key: each["name"] for key, each in headers.items()}
    handles = _handles(objects, "BLOCK_HEADER")
    definitions = records.definitions([key for key in handles if names.get(key, "").startswith("*U")])
    names |= {key: names[definition] for key, definition in definitions.items() if definition in names}
    return {
        key: (unescaped(names.get(key, "")), headers.get(key, {}).get("base_point", (0, 0)))
        for key in handles
    }


def _xrefs(path: str, objects: list[Any]) -> dict[int, Xref]:
    """By the handle of each one's block. One with no path goes by its block's name."""
    found = Records(path).xrefs(_handles(objects, "BLOCK_HEADER"))
    names = dict(raw.decode_block_header_names(path)) if found else {}
    return {
        key: xref._replace(path=unescaped(xref.path or names.get(key, ""))) for key, xref in found.items()
    }


def _undecoded(path: str, records: Records, objects: list[Any]) -> list[Any]:
    """The entities of kinds that ezdwg does not know, each with its layer and the picture that it saved."""
    kinds = {
        handle: name
        for handle, _, _, code, name, group in objects
        if group == "E" and code >= _FIRST_ADDED_KIND and name not in SUPPORTED_ENTITY_TYPES
    }
    if not kinds:
        return []
    layers = dict(raw.decode_object_entity_layer_handles(path, list(kinds)))
    pictures = records.pictures(list(kinds))
    return [
        ezdwg.Entity(kind, handle, {"layer_handle": layers.get(handle), "picture": pictures.get(handle)})
        for handle, kind in kinds.items()
    ]
