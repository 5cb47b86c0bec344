"""Reads CSV and TSV rows, and writes CSV whose cells no spreadsheet will run as formulas."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TextIO

from curation.errors import BadInput
from curation.logs.files import limits

DELIMITERS = ",;\t|"

_NEEDS_GUARD = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_PLAIN_NUMBER = re.compile(r"-\d+(\.\d+)?")


class TableRow(NamedTuple):
    line: int
    cells: list[str]
    fault: str = ""
    # Whether the file ends in this row, without a line break.
    is_open: bool = False


class Dialect(NamedTuple):
    delimiter: str
    spaced: bool = False


def delimited_rows(text: TextIO, dialect: Dialect, name: str) -> Iterator[TableRow]:
    csv.field_size_limit(limits.LONGEST_LINE)
    last_line = ""

    def lines() -> Iterator[str]:
        nonlocal last_line
        for last_line in iter(partial(text.readline, limits.LONGEST_LINE), ""):
            if len(last_line) == limits.LONGEST_LINE:
                most = limits.in_megabytes(limits.LONGEST_LINE)
                raise BadInput(f"{name}, line {reader.line_num + 1} is longer than {most}.")
            # Files that were joined with `cat` have a byte-order mark before each header.
            yield last_line.replace("\0", "\ufffd").removeprefix("\ufeff").removesuffix("\x1a")

    reader = csv.reader(
        lines(), delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True
    )
    while True:
        line = reader.line_num + 1
        try:
            yield TableRow(line, next(reader), is_open=not last_line.endswith(("\n", "\r")))
        except StopIteration:
            return
        except csv.Error as error:
            yield TableRow(line, [], _fault(error, line, reader.line_num))


def _fault(error: csv.Error, first_line: int, last_line: int) -> str:
    if "field limit" in str(error):
        return f"a cell is longer than {limits.in_megabytes(limits.LONGEST_LINE)}"
    reach = f", which spoils all up to line {last_line}" if last_line > first_line else ""
    if "end of data" in str(error):
        return f"a quotation mark is never closed, or the file is cut off{reach}"
    return f"a quotation mark inside a quoted cell is not doubled{reach}"


def write_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    out = io.StringIO()
    # With both characters as the line end, the writer quotes a cell that holds either.
    writer = csv.writer(out, lineterminator="\r\n")
    for row in (header, *rows):
        writer.writerow(guarded("" if cell is None else str(cell)) for cell in row)
    return out.getvalue()


def guarded(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula."""
    return f"'{cell}" if _NEEDS_GUARD.match(cell) and not _PLAIN_NUMBER.fullmatch(cell) else cell


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell) else cell
