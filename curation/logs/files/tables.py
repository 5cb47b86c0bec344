"""Reads entries from CSV, TSV, XLSX, Parquet, JSON and JSONL files. CSV and XLSX cells are text."""

import datetime as dt
import decimal
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple
from xml.etree.ElementTree import ParseError

from curation.errors import BadInput
from curation.logs.files import limits
from curation.logs.files.delimited import DELIMITERS, Dialect, TableRow, delimited_rows, unguarded
from curation.logs.files.field_names import plain_name
from curation.logs.files.json_files import json_lines, json_values
from curation.logs.files.json_values import storable
from curation.logs.files.kinds import FileKind, kind_of
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Wrapper, required_object
from curation.model.conversation import Rejection
from curation.model.left_out import LeftOutSheet

# Says whether some cells are the header that the caller expects.
HeaderTest = Callable[[Sequence[str]], bool]
# Gives the text of one of openpyxl's cells, in place of `cell_text`.
ReadCell = Callable[[Any], str]
ReportSheet = Callable[[LeftOutSheet], None]

_ROWS_ABOVE_HEADER = 50


class _Sheet(NamedTuple):
    name: str
    is_hidden: bool
    rows: Iterator[TableRow]


def ignore_sheet(sheet: LeftOutSheet) -> None:
    """Do nothing, for a pass over a workbook whose left-out sheets are known already."""


def read_records(
    file: InputFile, columns: Sequence[str] = (), encoding: str | None = None
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each object or row with its line. One bad record causes the file to be refused.

    A table's header is the first row that has all of `columns`, in any spelling. The apostrophe
    that `write_csv` puts before a formula is removed.
    """
    wanted = {plain_name(column) for column in columns}

    def is_header(cells: Sequence[str]) -> bool:
        return bool(wanted) and wanted <= {plain_name(cell) for cell in cells}

    kind = kind_of(file, encoding)
    for entry in map(required_object, read_entries(file, kind, is_header, encoding)):
        if kind in ("csv", "xlsx"):
            yield entry.line, {name: unguarded(cell) for name, cell in entry.value.items()}
        else:
            yield entry.line, entry.value


def read_entries(
    file: InputFile,
    kind: FileKind,
    is_header: HeaderTest,
    encoding: str | None = None,
    on_left_out: ReportSheet = ignore_sheet,
) -> Iterator[FileEntry | Rejection]:
    """Yield each record of a file, or the reason why it cannot be read."""
    match kind:
        case "jsonl":
            return json_lines(file, encoding)
        case "json":
            return json_values(file, encoding)
        case "parquet":
            return parquet_rows(file)
        case "xlsx":
            return _workbook_entries(file, is_header, on_left_out)
        case "csv":
            return _csv_entries(file, is_header, encoding)
    raise BadInput(f"{file.name} is an archive. Unpack it, or save it as CSV or XLSX.")


class Table(NamedTuple):
    """A file's records, or those of one worksheet."""

    entries: list[FileEntry | Rejection]
    sheet: str = ""
    hidden: bool = False
    # Whether its header is one that the caller expects.
    expected: bool = True
    # Rows above the header that are as wide as it, and so are no mere title.
    full_rows_above: int = 0


def read_tables(
    file: InputFile,
    is_header: HeaderTest,
    encoding: str | None = None,
    read_cell: ReadCell | None = None,
) -> Iterator[Table]:
    """Read a file whole, with every worksheet, for a caller that decides what to leave out.

    A column without a name is called `column 3`. Cells are unguarded, as in `read_records`.
    """
    kind = kind_of(file, encoding)
    if kind == "xlsx":
        with file.open_archive(), _workbook(file, results=True) as book:
            for sheet in book.worksheets:
                if rows := list(_filled(_rows(sheet, file, read_cell))):
                    table = _table(rows, max(len(row.cells) for row in rows), is_header, file.name)
                    yield table._replace(sheet=sheet.title, hidden=sheet.sheet_state != "visible")
    elif kind == "csv":
        with file.open_text(encoding) as text:
            dialect = _dialect(text.read(limits.MEGABYTE), is_header)
        with file.open_text(encoding) as text:
            if rows := list(_filled(delimited_rows(text, dialect, file.name))):
                yield _table(rows, 0, is_header, file.name)
    else:
        yield Table(list(read_entries(file, kind, is_header, encoding)))


def _table(rows: list[TableRow], width: int, is_header: HeaderTest, name: str) -> Table:
    top = rows[:_ROWS_ABOVE_HEADER]
    # A line such as `Batch id, spring` above the table may pass the test too, but is narrower.
    widest_first = sorted(top, key=_width, reverse=True)
    expected = _expected_header(widest_first, is_header)
    header = expected or _likeliest_header(top) or top[0]
    # pandas and R leave the column of their index unnamed, so their header is one cell short.
    corner, *rest = top[0].cells or [""]
    if not expected and not corner and all(rest) and len(top[0].cells) == len(header.cells):
        header = top[0]
    cells = header.cells + [""] * (width - len(header.cells))
    names = [cell.strip() or f"column {at}" for at, cell in enumerate(cells, 1)]
    below = (
        row._replace(cells=[unguarded(cell) for cell in row.cells])
        for row in rows
        if row.fault or row.cells != header.cells
    )
    entries = list(_under(header._replace(cells=names), below, name))
    above = sum(row.line < header.line and _width(row) >= _width(header) for row in top)
    return Table(entries, expected=expected is not None, full_rows_above=above)


def _width(row: TableRow) -> int:
    return sum(1 for cell in row.cells if cell.strip())


def _csv_entries(
    file: InputFile, is_header: HeaderTest, encoding: str | None
) -> Iterator[FileEntry | Rejection]:
    with file.open_text(encoding) as text:
        dialect = _dialect(text.read(limits.MEGABYTE), is_header)
    with file.open_text(encoding) as text:
        rows = _filled(delimited_rows(text, dialect, file.name))
        top = list(islice(rows, _ROWS_ABOVE_HEADER))
        header = _expected_header(top, is_header) or _likeliest_header(top)
        if header:
            yield from _under(header, chain(top, rows), file.name)


def _dialect(head: str, is_header: HeaderTest) -> Dialect:
    """Choose the delimiter that gives the expected header, or else the most rows of one width."""

    def fit(delimiter: str) -> tuple[bool, int, bool]:
        rows = delimited_rows(io.StringIO(head, newline=""), Dialect(delimiter, True), "")
        top = list(islice(_filled(rows), _ROWS_ABOVE_HEADER))
        expected = _expected_header(top, is_header)
        header = expected or _likeliest_header(top)
        width = len(header.cells) if header else 0
        even_rows = sum(len(row.cells) == width for row in top) if width > 1 else 0
        return expected is not None, even_rows, width > 1

    delimiter = max(DELIMITERS, key=fit)
    rows = delimited_rows(io.StringIO(head, newline=""), Dialect(delimiter), "")
    header = _expected_header(islice(_filled(rows), _ROWS_ABOVE_HEADER), is_header)
    # If a space follows each delimiter of the header, such spaces are not part of any cell.
    after_delimiters = header.cells[1:] if header else []
    spaced = bool(after_delimiters) and all(cell.startswith(" ") for cell in after_delimiters)
    return Dialect(delimiter, spaced)


def _workbook_entries(
    file: InputFile, is_header: HeaderTest, on_left_out: ReportSheet
) -> Iterator[FileEntry | Rejection]:
    """Read every visible sheet that has the expected header, or else the first that has rows."""
    with _opened_sheets(file) as sheets:
        filled = [_filled(sheet.rows) for sheet in sheets]
        tops = [list(islice(rows, _ROWS_ABOVE_HEADER)) for rows in filled]
        visible = [[] if sheet.is_hidden else top for sheet, top in zip(sheets, tops, strict=True)]
        headers = [_expected_header(top, is_header) for top in visible]
        if not any(headers):
            first = next((top for top in visible if top), None)
            headers = [_likeliest_header(top) if top is first else None for top in visible]
        for number, (sheet, top, header) in enumerate(zip(sheets, tops, headers, strict=True), 1):
            if top and not header:
                cause = "it is hidden" if sheet.is_hidden else "it lacks the columns that are read"
                on_left_out(
                    LeftOutSheet(file=file.name, name=sheet.name, number=number, cause=cause)
                )
        for header, top, rows in zip(headers, tops, filled, strict=True):
            if header:
                yield from _under(header, chain(top, rows), file.name, beside_is_fine=True)


def _filled(rows: Iterable[TableRow]) -> Iterator[TableRow]:
    return (row for row in rows if row.fault or any(map(str.strip, row.cells)))


def _expected_header(top: Iterable[TableRow], is_header: HeaderTest) -> TableRow | None:
    return next((row for row in top if is_header([cell.strip() for cell in row.cells])), None)


def _likeliest_header(top: Sequence[TableRow]) -> TableRow | None:
    """Pick the first row that fills as many cells as most rows do, which skips a title."""
    widths = [_width(row) for row in top]
    usual = sorted(widths)[len(widths) // 2] if widths else 0
    return next((row for row, width in zip(top, widths, strict=True) if width >= usual), None)


def _under(
    header: TableRow, rows: Iterable[TableRow], name: str, *, beside_is_fine: bool = False
) -> Iterator[FileEntry | Rejection]:
    columns = _column_names(header)
    has_gaps = not all(columns)
    above: list[str] = []
    for row in rows:
        if row.line <= header.line or row.cells == header.cells:
            above += row.cells * (row.line < header.line)
            continue
        place = FileEntry(None, name, row.line)
        if above or has_gaps or len(row.cells) > len(columns):
            place = FileEntry(None, name, row.line, wrapper=_outside(columns, row, above))
            above = []
        if fault := row.fault or ("" if beside_is_fine else _misfit(row, len(columns))):
            yield place.rejected(fault)
        else:
            cells = chain(row.cells, [""] * len(columns))
            yield place.holding(
                {key: cell for key, cell in zip(columns, cells, strict=False) if key}
            )


def _outside(columns: list[str], row: TableRow, above: list[str]) -> Wrapper:
    """Gather the cells that are under no name, so that their text is accounted for."""
    unnamed = [cell for key, cell in zip_longest(columns, row.cells) if cell and not key]
    return Wrapper({"rows_above_the_header": above, "columns_without_a_name": unnamed}, ())


def _column_names(header: TableRow) -> list[str]:
    """Name the columns. A repeated name gets an underscore, so that no column is hidden."""
    columns: list[str] = []
    for cell in header.cells:
        column = cell.strip()
        while column and column in columns:
            column += "_"
        columns.append(column)
    return columns


def _misfit(row: TableRow, width: int) -> str:
    if any(map(str.strip, row.cells[width:])):
        return (
            f"it has {len(row.cells)} cells and the header has {width}; "
            "put quotation marks around a cell that holds the delimiter"
        )
    if row.is_open and len(row.cells) < width:
        return f"it is cut off after {len(row.cells)} of {width} cells"
    return ""


# How a workbook writes a character that XML cannot hold, such as a carriage return.
_ESCAPED = re.compile(r"_x(00[01][0-9A-F])_")


@contextmanager
def _opened_sheets(file: InputFile) -> Iterator[list[_Sheet]]:
    """Open the rows of each sheet, with their cells as text."""
    with file.open_archive(), _workbook(file, results=True) as book:
        yield [
            _Sheet(sheet.title, sheet.sheet_state != "visible", _rows(sheet, file))
            for sheet in book.worksheets
        ]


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


def _rows(sheet: Any, file: InputFile, read_cell: ReadCell | None = None) -> Iterator[TableRow]:
    """Yield a sheet's rows. A formula that has no result, such as a logged `=1+1`, stays text."""
    as_written = _rows_as_written(sheet.title, file)
    with _damage_reported(file):
        for line, cells in enumerate(sheet.iter_rows(), 1):
            texts = list(map(read_cell or cell_text, cells))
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


def cell_text(cell: Any) -> str:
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
