"""Tables that need a second look: numbers in a local spelling, and JSON stored by column."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from curation.logs.entries import Entry
from curation.logs.facts import quantity_keys
from curation.logs.values import has_decimal_comma
from curation.model.conversation import Rejection

_ROWS_LOOKED_AT = 1000
_SWAP_MARKS = str.maketrans(",.", ".,")


def with_decimal_points(entries: Iterator[Entry | Rejection]) -> Iterator[Entry | Rejection]:
    """A latency of 2.300 is 2,300 in a table where another quantity is 0,5."""
    top = list(islice(entries, _ROWS_LOOKED_AT))
    rows = [entry.value for entry in top if isinstance(entry, Entry)]
    keys = quantity_keys(tuple(rows[0])) if rows else []
    uses_commas = any(has_decimal_comma(row[key]) for row in rows for key in keys)
    for entry in chain(top, entries):
        if uses_commas and isinstance(entry, Entry):
            entry.value.update({key: entry.value[key].translate(_SWAP_MARKS) for key in keys})
        yield entry


def rows_of_columns(value: Any) -> list[dict[str, Any]]:
    """The rows of a table that pandas or `datasets` wrote column by column. Else nothing."""
    if not isinstance(value, dict) or len(value) < 2:
        return []
    if {"columns", "data"} <= set(value) <= {"columns", "data", "index"}:
        rows = (row for row in _cells(value["data"]) if isinstance(row, list))
        return [dict(zip(map(str, _cells(value["columns"])), row, strict=False)) for row in rows]
    columns = [_cells(column) for column in value.values()]
    is_table = len({len(cells) for cells in columns}) == 1 and any(map(_holds_text, columns))
    return (
        [dict(zip(value, row, strict=True)) for row in zip(*columns, strict=True)]
        if is_table
        else []
    )


def _cells(column: Any) -> list[Any]:
    if isinstance(column, dict) and all(key.isdecimal() for key in column):
        return list(column.values())
    return column if isinstance(column, list) else []


def _holds_text(cells: list[Any]) -> bool:
    return len(cells) > 1 and isinstance(cells[0], str)
