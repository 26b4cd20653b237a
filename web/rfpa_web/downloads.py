"""Files that are written for one request, and deleted once they are sent."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

from rfpa_catalog import Catalog
from rfpa_catalog.errors import UsageError
from rfpa_catalog.export import SUFFIXES
from rfpa_web import limits
from rfpa_web.response_models import Download

Format = StrEnum("Format", [suffix[1:] for suffix in SUFFIXES])  # type: ignore[misc]


def download(name: str, write: Callable[[Path], object]) -> Download:
    """The file that `write` makes at the path that it is given."""
    with ExitStack() as cleanup:
        path = Path(cleanup.enter_context(TemporaryDirectory(prefix="rfpa-export-")), name)
        write(path)
        chunks = _chunks(cleanup.enter_context(path.open("rb")), cleanup.pop_all())
        return Download(chunks, name=path.name, size=path.stat().st_size)


def download_plans(catalog: Catalog, ids: Sequence[str], suffix: str) -> Download:
    """Plans as one file, in the format of a suffix such as `dxf`."""
    if len(ids) > limits.EXPORTED_PLANS:
        raise UsageError(f"A download holds at most {limits.EXPORTED_PLANS:,} plans. Narrow the search.")
    return download(f"plans.{suffix}", lambda path: catalog.export(ids, path))


def _chunks(file: IO[bytes], cleanup: ExitStack) -> Iterator[bytes]:
    """The file in pieces. It is deleted afterwards, whether or not the client waits for the end."""
    with cleanup:
        while chunk := file.read(2**20):
            yield chunk
