"""Reads tables that have numbers with decimal commas, or that are stored as JSON by column."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from curation.errors import BadInput
from curation.logs.files.records import FileEntry
from curation.logs.normalize.metadata import millisecond_keys, quantity_keys
from curation.logs.normalize.values import bare_number, has_decimal_comma
from curation.model.conversation import Rejection

_ROWS_LOOKED_AT = 1000
_POINT_GROUPS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+")
_SWAP_MARKS = str.maketrans(",.", ".,")


def with_decimal_points(
    entries: Iterator[FileEntry | Rejection], decimal_mark: str | None
) -> Iterator[FileEntry | Rejection]:
    """Respell the quantities of a table that uses decimal commas, so that 2.300 is 2,300."""
    top = list(islice(entries, _ROWS_LOOKED_AT))
    rows = [entry for entry in top if isinstance(entry, FileEntry)]
    swapped = _comma_columns(rows, decimal_mark) if rows and decimal_mark != "point" else []
    for entry in chain(top, entries):
        if swapped and isinstance(entry, FileEntry):
            entry.value.update({key: entry.value[key].translate(_SWAP_MARKS) for key in swapped})
        yield entry


def _comma_columns(rows: list[FileEntry], decimal_mark: str | None) -> list[str]:
    header = tuple(rows[0].value)
    keys = quantity_keys(header)
    if decimal_mark or any(has_decimal_comma(row.value[key]) for row in rows for key in keys):
        return keys
    return [key for key in millisecond_keys(header) if _points_group_thousands(rows, key)]


def _points_group_thousands(rows: list[FileEntry], key: str) -> bool:
    """Whether points separate thousands in a column of milliseconds.

    No other column is in doubt: counts are whole, and 1.200 is a likely cost in dollars.
    """
    cells = [cell for row in rows if (cell := bare_number(row.value[key]))]
    pointed = [cell for cell in cells if "." in cell]
    if not pointed or not all(map(_POINT_GROUPS.fullmatch, pointed)):
        return False
    # A program that writes 950 without decimals does not write 1.2 with zeros after it.
    has_padding = any(map(str.isdecimal, cells)) and any(cell.endswith("0") for cell in pointed)
    if has_padding or any(cell.count(".") > 1 for cell in pointed):
        return True
    row = next(row for row in rows if "." in row.value[key])
    raise BadInput(
        f"{row.file}, line {row.line}: a latency of {pointed[0]} is ambiguous, because its point "
        "could mark decimals or thousands. Say how its numbers are written.",
        hint="Use --decimal-mark point if it marks decimals, or --decimal-mark comma if it marks "
        "thousands.",
    )


def rows_of_columns(value: Any) -> list[dict[str, Any]]:
    """Return the rows of a table that pandas or `datasets` wrote by column, if it is one."""
    if not isinstance(value, dict) or len(value) < 2:
        return []
    if {"columns", "data"} <= set(value) <= {"columns", "data", "index"}:
        rows = (row for row in _cells(value["data"]) if isinstance(row, list))
        return [dict(zip(map(str, _cells(value["columns"])), row, strict=False)) for row in rows]
    columns = [_cells(column) for column in value.values()]
    if len({len(cells) for cells in columns}) > 1 or not any(map(_holds_text, columns)):
        return []
    return [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]


def _cells(column: Any) -> list[Any]:
    if isinstance(column, dict) and all(key.isdecimal() for key in column):
        return list(column.values())
    return column if isinstance(column, list) else []


def _holds_text(cells: list[Any]) -> bool:
    return len(cells) > 1 and isinstance(cells[0], str)
