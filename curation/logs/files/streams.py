"""Streams of bytes that stop where they should: at a given size, or at the limit on unpacking."""

import gzip
import io
import os
import zlib
from contextlib import suppress
from typing import Any, BinaryIO

from curation.errors import BadInput
from curation.logs.files import limits

BLOCK = 256 * 1024
GZIP_MARK = b"\x1f\x8b"

_DAMAGE = (gzip.BadGzipFile, zlib.error, EOFError)


class _Seekable(io.RawIOBase):
    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True


class FirstBytes(_Seekable):
    """A stream that ends at `size`, whatever has been appended since."""

    def __init__(self, source: BinaryIO, size: int) -> None:
        self._source, self._size = source, size

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            return self._source.seek(max(0, self._size + offset))
        return self._source.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        left = max(0, self._size - self._source.tell())
        return int(self._source.readinto(memoryview(buffer)[:left]))  # type: ignore[attr-defined]


class Unpacked(_Seekable):
    """A gzipped stream, within the limit on unpacked size."""

    def __init__(self, packed: BinaryIO, name: str) -> None:
        self._packed, self._gzip, self._name = packed, gzip.GzipFile(fileobj=packed), name

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_END:
            while self.read(BLOCK):
                pass
        return self._gzip.seek(offset, whence)

    def readinto(self, buffer: Any) -> int:
        try:
            count = self._gzip.readinto1(buffer)
        except _DAMAGE:
            raise BadInput(f"{self._name} is damaged or cut off. Pack it again.") from None
        if self._gzip.tell() > limits.most_unpacked(self._packed.tell()):
            raise unpacks_too_far(self._name)
        return count


def check_beginning(packed: BinaryIO, name: str) -> None:
    """Refuse at once what would pass the limit later, after millions of lines had been read."""
    beginning = packed.read(limits.ALWAYS_UNPACKED // limits.HIGHEST_PACKING_RATIO)
    unpacked = gzip.GzipFile(fileobj=io.BytesIO(beginning))
    with suppress(*_DAMAGE):  # The beginning of a longer file is cut off.
        if unpacked.seek(limits.ALWAYS_UNPACKED + 1) > limits.ALWAYS_UNPACKED:
            raise unpacks_too_far(name)


def unpacks_too_far(name: str) -> BadInput:
    return BadInput(
        f"{name} unpacks to more than the limit, which is {limits.HIGHEST_PACKING_RATIO} times its "
        f"size and, for an archive, {limits.in_megabytes(limits.LARGEST_ARCHIVE)}. If it is a real "
        "log, unpack or split it first."
    )
