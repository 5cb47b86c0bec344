"""Streams the records of JSONL and JSON files, with their line numbers."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from typing import Any, TextIO

from curation.errors import BadInput
from curation.logs.files import limits
from curation.logs.files.json_values import DECODER, describe_bad_json, parse_json, storable
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Unreadable
from curation.model.conversation import Rejection

_LINE_TOO_LONG = f"the line is longer than {limits.in_megabytes(limits.LONGEST_LINE)}"
# Files that were joined with `cat` have a byte-order mark wherever one of them began.
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_BLANK = " \t\r\n\0\x1a\ufeff".encode()

# Gives the next line as UTF-8, cut off at the given length.
ReadLine = Callable[[int], bytes]


def has_plain_lines(file: InputFile, encoding: str | None) -> bool:
    """Whether a file is UTF-8 with line feeds, so that a byte offset can find a line in it."""
    with file.open() as stream:
        head = stream.read(limits.MEGABYTE)
    is_utf8 = codecs.lookup(file.encoding(encoding)).name in ("utf-8", "utf-8-sig")
    return is_utf8 and (b"\n" in head or b"\r" not in head)


def json_lines(file: InputFile, encoding: str | None) -> Iterator[FileEntry | Rejection]:
    if has_plain_lines(file, encoding):
        with file.open() as stream:
            yield from lines_from(stream.readline, file.name)
        return
    # Bytes that cannot be decoded pass through, so that only their line is rejected.
    with file.open_text(encoding, "surrogateescape", newline=None) as text:
        yield from lines_from(lambda n: text.readline(n).encode(errors="surrogatepass"), file.name)


def lines_from(
    read_line: ReadLine, name: str, start: int = 0, end: int | None = None, line: int = 1
) -> Iterator[FileEntry | Rejection]:
    """Parse the lines that begin before the offset `end`. The first is at `start` and `line`."""
    while (end is None or start < end) and (data := read_line(limits.LONGEST_LINE)):
        length = len(data)
        if length >= limits.LONGEST_LINE and not data.endswith(b"\n"):
            length += skip_line(read_line)
            yield FileEntry(None, name, line, start).rejected(_LINE_TOO_LONG)
        elif data.startswith(b"{") or data.strip(_BLANK):
            try:
                yield FileEntry(parse_json(data), name, line, start)
            except Unreadable as cause:
                yield FileEntry(None, name, line, start).rejected(cause)
        start += length
        line += 1


def skip_line(read_line: ReadLine) -> int:
    """Go to the start of the next line, and return the number of bytes skipped."""
    skipped = 0
    while data := read_line(limits.MEGABYTE):
        skipped += len(data)
        if data.endswith(b"\n"):
            break
    return skipped


def json_values(file: InputFile, encoding: str | None) -> Iterator[FileEntry | Rejection]:
    """Yield each top-level value of a JSON file, or each member of a top-level list."""
    with file.open_text(encoding) as stream:
        cursor = _Cursor(stream, file.name)
        in_list, count, previous_line = False, 0, 0
        while character := cursor.next_character():
            if character == ("]" if in_list else "["):
                in_list = not in_list
                cursor.advance(1)
                continue
            count += 1
            place = FileEntry(
                None, file.name, cursor.line, 0, count * (cursor.line == previous_line)
            )
            previous_line = cursor.line
            try:
                yield place.holding(storable(cursor.take_value()))
            except Unreadable as cause:
                yield place.rejected(cause)
            except (ValueError, RecursionError) as error:
                yield cursor.rejection(error, place)
                return
        if in_list:
            yield FileEntry(None, file.name, cursor.line).rejected("the file is cut off here")


class _Cursor:
    """A window on a long text, which grows until one JSON value fits in it."""

    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._text, self._at = "", 0
        self.line = 1

    def next_character(self) -> str:
        while True:
            gap = _BETWEEN_VALUES.match(self._text, self._at)
            self.advance(len(gap[0]) if gap else 0)
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def advance(self, count: int) -> None:
        self.line += self._text.count("\n", self._at, self._at + count)
        self._at += count

    def take_value(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                if not self._may_be_cut_off(error) or not self._read_more():
                    raise
            else:
                self.advance(end - self._at)
                return value

    def rejection(self, error: ValueError | RecursionError, place: FileEntry) -> Rejection:
        """Reject a cut-off last record. Any other damage refuses the whole file."""
        if isinstance(error, json.JSONDecodeError):
            if self._may_be_cut_off(error):
                return place.rejected("it is not valid JSON: it is cut off")
            self.advance(error.pos - self._at)
        cause = describe_bad_json(error)
        raise BadInput(f"{self._name}, line {self.line}: {cause}. Fix it and try again.") from None

    def _may_be_cut_off(self, error: json.JSONDecodeError) -> bool:
        rest = self._text[error.pos : error.pos + 16]
        is_last_word = len(rest) < len("-Infinity") and not re.search(r"[]}]", rest)
        return is_last_word or error.msg.startswith("Unterminated")

    def _read_more(self) -> bool:
        held = len(self._text) - self._at
        if held >= limits.LARGEST_DOCUMENT:
            raise BadInput(
                f"{self._name}, line {self.line}: one JSON value is larger than "
                f"{limits.in_megabytes(limits.LARGEST_DOCUMENT)}. Export it in parts, or as JSONL."
            )
        more = self._stream.read(min(max(limits.MEGABYTE, held), limits.LARGEST_DOCUMENT - held))
        if more:
            self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
