"""How much a zip may unpack to, be it a .zip, an .ifczip or a workbook."""

from zipfile import ZIP_BZIP2, ZipFile

from rfpa_catalog import limits


class Allowance:
    """What one file of `size` bytes may unzip to, shared with any zips within it."""

    def __init__(self, size: int, *, most: int = limits.UNZIPPED_BYTES) -> None:
        self._size, self._most = size, most
        self._bytes = self._members = 0

    def refusal(self, archive: ZipFile) -> str | None:
        """Why a zip may not be unpacked, or else None, and it is counted.

        The sizes that it declares can be believed, for `zipfile` never gives more.
        """
        members = archive.infolist()
        count, size = self._members + len(members), self._bytes + sum(each.file_size for each in members)
        it = "with the zips around and before it, it" if self._members else "it"
        if count > limits.ZIP_MEMBERS:
            return f"{it} holds more than {limits.ZIP_MEMBERS:,} files"
        if size > self._most:
            return f"{it} unzips to more than the limit of {self._most // 2**30} GiB"
        if size > max(limits.ZIP_RATIO * self._size, limits.ZIP_RATIO_FROM):
            return f"{it} unzips to more than {limits.ZIP_RATIO} times its size"
        if any(each.compress_type == ZIP_BZIP2 for each in members):  # those it unpacks before it counts
            return "it is packed with bzip2, whose unzipped size cannot be limited"
        self._members, self._bytes = count, size
        return None
