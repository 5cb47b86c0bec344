"""Workbooks and Parquet files, whose cells have types of their own."""

import datetime as dt
import decimal
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree.ElementTree import ParseError

from curation.errors import BadInput
from curation.logs.files import limits
from curation.logs.files.delimited import TableRow
from curation.logs.files.json_values import storable
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry

# How a workbook writes a character that XML cannot hold, such as a carriage return.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")


@contextmanager
def opened_sheets(file: InputFile) -> Iterator[list[Iterator[TableRow]]]:
    """Open the rows of each visible sheet, with their cells as text."""
    with file.open_archive(), _workbook(file, results=True) as book:
        yield [_rows(sheet, file) for sheet in book.worksheets if sheet.sheet_state == "visible"]


@contextmanager
def _workbook(file: InputFile, *, results: bool) -> Iterator[Any]:
    import openpyxl

    with file.open() as stream, _damage_reported(file):
        with warnings.catch_warnings(action="ignore"):  # About styles, which are not read.
            book = openpyxl.load_workbook(stream, read_only=True, data_only=results)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some writers state too few rows, and the rest would be lost.
        yield book


@contextmanager
def _damage_reported(file: InputFile) -> Iterator[None]:
    try:
        yield
    except (ParseError, KeyError, IndexError, ValueError, TypeError, OSError):
        raise file.damaged() from None


def _rows(sheet: Any, file: InputFile) -> Iterator[TableRow]:
    """Yield a sheet's rows. A formula that has no result, such as a logged `=1+1`, stays text."""
    as_written = _rows_as_written(sheet.title, file)
    with _damage_reported(file):
        for line, cells in enumerate(sheet.iter_rows(), 1):
            texts = [_cell_text(cell) for cell in cells]
            if lacking := [index for index, cell in enumerate(cells) if _may_lack_result(cell)]:
                written = next(values for number, values in as_written if number == line)
                for index in lacking:
                    texts[index] = written[index] if isinstance(written[index], str) else ""
            yield TableRow(line, texts)


def _may_lack_result(cell: Any) -> bool:
    return cell.value is None and cell.data_type == "n" and hasattr(cell, "row")


def _rows_as_written(title: str, file: InputFile) -> Iterator[tuple[int, tuple[Any, ...]]]:
    with _workbook(file, results=False) as book:
        yield from enumerate(book[title].iter_rows(values_only=True), 1)


def _cell_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if isinstance(value, str):
        return str(storable(_ESCAPED.sub(lambda code: chr(int(code[1], 16)), value)))
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float) and abs(value) >= 1e15:
        return f"{value:.14E}"  # A workbook keeps 15 digits, so any more would be made up.
    if isinstance(value, int | float) and float(value).is_integer():
        # An id such as 007 is often a number that is shown with its zeros.
        shown = cell.number_format or ""
        return str(int(value)).zfill(len(shown) if set(shown) == {"0"} else 0)
    return value.isoformat() if isinstance(value, dt.date | dt.time) else str(value)


def parquet_rows(file: InputFile) -> Iterator[FileEntry]:
    """Yield each row as a JSON object, with its row number as its line."""
    import pyarrow
    import pyarrow.parquet

    try:
        with file.open() as stream:
            table = pyarrow.parquet.ParquetFile(stream)
            _check_row_groups(table.metadata, file)
            batches = table.iter_batches(batch_size=256, use_threads=False)
            rows = (row for batch in batches for row in batch.to_pylist(maps_as_pydicts="lossy"))
            for line, row in enumerate(rows, 1):
                yield FileEntry(_as_json(row), file.name, line)
    except (pyarrow.ArrowException, OSError, ValueError):
        raise file.damaged() from None


def _check_row_groups(metadata: Any, file: InputFile) -> None:
    sizes = (metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups))
    if max(sizes, default=0) > limits.LARGEST_ARCHIVE:
        most = limits.in_megabytes(limits.LARGEST_ARCHIVE)
        raise BadInput(f"{file.name} has a row group of over {most}. Write it in smaller groups.")


def _as_json(value: Any) -> Any:
    if isinstance(value, dict):
        return {str(key): _as_json(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_as_json(each) for each in value]
    if isinstance(value, dt.date | dt.time):
        return value.isoformat()
    if isinstance(value, bytes):
        return storable(value.decode(errors="replace"))
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    return storable(value) if isinstance(value, str | int | float | None) else str(value)
