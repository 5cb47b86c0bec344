"""The records of JSONL and JSON files, streamed, with their line numbers."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any, BinaryIO, TextIO

from curation.errors import BadInput
from curation.logs.files import limits
from curation.logs.files.json_values import DECODER, describe_bad_json, parse_json, storable
from curation.logs.files.locations import InputFile
from curation.logs.files.records import Entry, Unreadable
from curation.model.conversation import Rejection

_LINE_TOO_LONG = f"the line is longer than {limits.in_megabytes(limits.LONGEST_LINE)}"
_BETWEEN_VALUES = re.compile(r"[\s,\ufeff]*")
_TEXT_OR_SPARE_COMMA = re.compile(rb"""("(?:[^"\\]++|\\.)*+"?)|,(?=\s*+(?:[]}]|\Z))""")
# Bytes that are not UTF-8 pass through, so that only their line is rejected.
_KEEP_BAD_BYTES = "surrogateescape"


def has_plain_lines(file: InputFile, encoding: str | None) -> bool:
    """Whether its bytes are UTF-8, with a line feed after each line."""
    with file.open() as stream:
        head = stream.read(limits.MEGABYTE)
    is_utf8 = codecs.lookup(file.encoding(encoding)).name in ("utf-8", "utf-8-sig")
    return is_utf8 and (b"\n" in head or b"\r" not in head)


def json_lines(file: InputFile, encoding: str | None) -> Iterator[Entry | Rejection]:
    if has_plain_lines(file, encoding):
        with file.open() as stream:
            yield from lines_from(stream, file.name)
        return
    with file.open_text(encoding, _KEEP_BAD_BYTES) as text:
        for number, line in enumerate(iter(partial(text.readline, limits.LONGEST_LINE), ""), 1):
            if line.strip():
                yield _parsed(line.encode(errors="surrogatepass"), file.name, number, 0)


def lines_from(
    stream: BinaryIO, name: str, start: int = 0, end: int | None = None, line: int = 1
) -> Iterator[Entry | Rejection]:
    """The lines that begin between two offsets. `line` is the number of the first."""
    stream.seek(start)
    while (end is None or start < end) and (data := stream.readline(limits.LONGEST_LINE)):
        length = len(data)
        if length == limits.LONGEST_LINE and not data.endswith(b"\n"):
            length += skip_line(stream)
            yield Entry(None, name, line, start).rejected(_LINE_TOO_LONG)
        elif data.startswith(b"{") or data.removeprefix(codecs.BOM_UTF8).strip(b" \t\r\n\0\x1a"):
            yield _parsed(data, name, line, start)
        start += length
        line += 1


def skip_line(stream: BinaryIO) -> int:
    """Go to the start of the next line, and say how far that was."""
    skipped = 0
    while data := stream.readline(limits.MEGABYTE):
        skipped += len(data)
        if data.endswith(b"\n"):
            break
    return skipped


def _parsed(data: bytes, name: str, line: int, offset: int) -> Entry | Rejection:
    try:
        return Entry(parse_json(data), name, line, offset)
    except Unreadable as cause:
        # Editing leaves a comma before a bracket, or after a line that was cut out of a list.
        with suppress(Unreadable):
            return Entry(parse_json(_TEXT_OR_SPARE_COMMA.sub(rb"\1", data)), name, line, offset)
        return Entry(None, name, line, offset).rejected(cause)


def json_values(file: InputFile, encoding: str | None) -> Iterator[Entry | Rejection]:
    """Each value of a file, be it one or several in a row. A list gives its members."""
    with file.open_text(encoding) as stream:
        cursor = _Cursor(stream, file.name)
        in_list, count, previous_line = False, 0, 0
        while character := cursor.next_character():
            if character == ("]" if in_list else "["):
                in_list = not in_list
                cursor.advance(1)
                continue
            count += 1
            place = Entry(None, file.name, cursor.line, 0, count * (cursor.line == previous_line))
            previous_line = cursor.line
            try:
                value = cursor.take_value()
            except (ValueError, RecursionError) as error:
                yield cursor.rejection(error, place)
                return
            yield _stored(value, place)
        if in_list:
            yield Entry(None, file.name, cursor.line).rejected("the file is cut off here")


def _stored(value: object, place: Entry) -> Entry | Rejection:
    try:
        return place.holding(storable(value))
    except Unreadable as cause:
        return place.rejected(cause)


class _Cursor:
    """A window on a text that is too long to hold, which grows until one value fits in it."""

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

    def rejection(self, error: ValueError | RecursionError, place: Entry) -> Rejection:
        """Only a cut-off end is rejected alone. After other damage, no record can be trusted."""
        if isinstance(error, json.JSONDecodeError):
            if self._may_be_cut_off(error):
                return place.rejected("it is not valid JSON: it is cut off")
            self.advance(error.pos - self._at)
        cause = describe_bad_json(error)
        raise BadInput(f"{self._name}, line {self.line}: {cause}. Mend it and try again.") from None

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
