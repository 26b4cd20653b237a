"""What ezdwg leaves undecoded in a DWG's records: clips, xrefs, dynamic blocks, multilines and proxies.

The layouts are those of the Open Design Alliance's specification of the format.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from ezdwg import raw
from ezdxf.tools.binarydata import BitStream, EndOfBufferError
from shapely.geometry.base import BaseGeometry

from rfpa_loaders.cad.curves import enclosed
from rfpa_loaders.linework.drawing import moved

_R2000, _R2004, _R2007, _R2010, _R2013 = "AC1015", "AC1018", "AC1021", "AC1024", "AC1027"
_R2018 = "AC1032"
_DAMAGE = (EndOfBufferError, ValueError, LookupError, struct.error)
_EXTENDED_HANDLE = 5  # the code of a handle in extended data


class Xref(NamedTuple):
    """An xref's path as the drawing writes it. An overlay shows only in the drawing that names it."""

    path: str
    overlay: bool


class Records:
    """The undecoded records of a DWG. One that is damaged counts as absent."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._version: str = raw.detect_version(path)

    def xrefs(self, blocks: Sequence[int]) -> dict[int, Xref]:
        """The xrefs among some block headers, by their handles."""
        found = {}
        for record in self._read(blocks):
            with suppress(*_DAMAGE):
                if xref := record.xref():
                    found[record.handle] = xref
        return found

    def definitions(self, blocks: Sequence[int]) -> dict[int, int]:
        """For each anonymous block that is a state of a dynamic block, the handle of that block."""
        return {
            record.handle: int.from_bytes(data[-8:])
            for record in self._read(blocks)
            for data in record.extended_data
            if len(data) > 8 and data[-9] == _EXTENDED_HANDLE
        }

    def windows(self, filters: Sequence[int]) -> dict[int, BaseGeometry]:
        """What each clip leaves to be seen, by the handle of its reference, from the spatial filters."""
        found = {}
        for record in self._read(filters):
            with suppress(*_DAMAGE):
                if (window := record.window()) is not None:
                    for _ in range(2):  # a dictionary of filters, in the reference's extension dictionary
                        (record,) = self._read([record.owner()])
                    found[record.owner()] = window
        return found

    def multiline_offsets(self, styles: Sequence[int]) -> dict[int, list[float]]:
        """How far to the left of a multiline's middle each of its lines runs, by the handle of its style."""
        found = {}
        for record in self._read(styles):
            with suppress(*_DAMAGE):
                found[record.handle] = record.offsets()
        return found

    def pictures(self, entities: Sequence[int]) -> dict[int, bytes]:
        """The proxy graphic of each entity that has one."""
        found = {}
        for record in self._read(entities):
            with suppress(*_DAMAGE):
                found[record.handle] = record.picture()
        return found

    def _read(self, handles: Sequence[int]) -> Iterator[_Record]:
        for *_, content in raw.read_object_records_by_handle(self._path, list(handles)):
            with suppress(*_DAMAGE):
                yield _Record(bytes(content), self._version)


class _Record:
    """One object, read as far as entities and other objects are alike."""

    def __init__(self, content: bytes, version: str) -> None:
        self._version = version
        self._bits = bits = BitStream(content, version, "cp1252")
        size = bits.read_modular_shorts() * 8
        handles_size = bits.read_unsigned_modular_chars() if version >= _R2010 else 0
        self._start = bits.bit_index
        self._end = self._start + size - handles_size  # of its data, and so the start of its handles
        bits.read_object_type()
        if _R2000 <= version < _R2010:
            self._end = self._start + bits.read_unsigned_long()
        self.handle = self._handle()
        self.extended_data = []
        while length := bits.read_bit_short():
            self._handle()
            self.extended_data.append(self._bytes(length))
        self._body = bits.bit_index

    def picture(self) -> bytes:
        bits = self._bits
        if not bits.read_bit():
            return b""
        if self._version < _R2010:
            return self._bytes(bits.read_unsigned_long())
        return self._bytes(int.from_bytes(self._bytes(bits.read_bits(3)), "little"))

    def owner(self) -> int:
        self._enter_object()
        self._bits.bit_index = self._end
        return self._handle(self.handle)

    def window(self) -> BaseGeometry | None:
        bits = self._enter_object()
        corners = np.frombuffer(self._bytes(16 * bits.read_bit_short()), "<f8").reshape(-1, 2)
        bits.read_bit_double(6)  # its plane
        enabled = bits.read_bit_short()
        for _ in ("front", "back"):
            if bits.read_bit_short():
                bits.read_bit_double()
        into_block = np.reshape(bits.read_bit_double(12), (3, 4))[:2, (0, 1, 3)].T
        return enclosed(moved(corners, into_block)) if enabled else None

    def xref(self) -> Xref | None:
        bits, texts_apart = self._enter_object(), self._version >= _R2007
        if not texts_apart:
            self._text()
            bits.read_bit()
        bits.read_bit_short()
        bits.read_bits(2 if texts_apart else 3)
        attached, overlay = bits.read_bit(), bits.read_bit()
        if self._version >= _R2000:
            bits.read_bit()
        if self._version >= _R2004 and not (attached or overlay):
            bits.read_bit_long()
        bits.read_bit_double(3)
        if texts_apart:
            self._enter_texts()
            self._text()
        return Xref(self._text(), bool(overlay)) if attached or overlay else None

    def offsets(self) -> list[float]:
        bits, offsets = self._enter_object(), []
        self._skip_texts(2)  # its name and description
        bits.read_bit_short()
        self._skip_colour()
        bits.read_bit_double(2)  # the angles of its ends
        for _ in range(bits.read_unsigned_byte()):
            offsets.append(float(bits.read_bit_double()))
            self._skip_colour()
            if self._version < _R2018:
                bits.read_bit_short()  # its line type
        return offsets

    def _skip_colour(self) -> None:
        self._bits.read_bit_short()
        if self._version >= _R2004:
            self._bits.read_bit_long()
            self._skip_texts((self._bits.read_unsigned_byte() & 3).bit_count())

    def _skip_texts(self, count: int) -> None:
        for _ in range(count if self._version < _R2007 else 0):
            self._text()

    def _enter_object(self) -> BitStream:
        """Go past what all objects that are no entities begin with."""
        bits = self._bits
        bits.bit_index = self._body
        if self._version < _R2000:
            self._end = self._start + bits.read_unsigned_long()
        bits.read_bit_long()
        bits.bit_index += (self._version >= _R2004) + (self._version >= _R2013)
        return bits

    def _enter_texts(self) -> None:
        """From R2007 on, texts stand at the end of the data, before their size and a flag."""
        bits, end = self._bits, self._end - 17
        bits.bit_index = end
        if (size := bits.read_unsigned_short()) & 0x8000:
            bits.bit_index = end = end - 16
            size = size & 0x7FFF | bits.read_unsigned_short() << 15
        bits.bit_index = end - size

    def _handle(self, base: int = 0) -> int:
        """A handle, which may be given as a step from another. ezdxf reads its bytes in the wrong order."""
        code, length = self._bits.read_bits(4), self._bits.read_bits(4)
        value = int.from_bytes(self._bytes(length))
        return {6: base + 1, 8: base - 1, 10: base + value, 12: base - value}.get(code, value)

    def _text(self) -> str:
        length, wide = self._bits.read_bit_short(), self._version >= _R2007
        return self._bytes(length << wide).decode("utf-16-le" if wide else "cp1252", "replace").rstrip("\0")

    def _bytes(self, count: int) -> bytes:
        bits = self._bits
        first, shift = divmod(bits.bit_index, 8)
        if not 0 <= count < len(bits.buffer) - first:
            raise EndOfBufferError
        bits.bit_index += 8 * count
        return (int.from_bytes(bits.buffer[first : first + count + 1]) << shift).to_bytes(count + 2)[1:-1]
