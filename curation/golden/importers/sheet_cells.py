"""What people put in spreadsheets besides cases, and what they see in a cell."""

import datetime as dt
import re
import unicodedata
from itertools import groupby
from typing import Any

from curation.golden.cases.files import TextCell
from curation.golden.importers.columns import is_whole_case
from curation.golden.importers.drafts import Place, Row
from curation.logs.files.summary_rows import is_summary_label, summing_rows
from curation.logs.files.tables import cell_text

_COUNT_AFTER = re.compile(r"\(?\d.{0,20}$")
_A_COUNT = re.compile(r"=.*|[-+$€£(]?\s?\d.{0,20}|#[A-Z/0]+[!?]?|-")


class NumberCell(str):
    """A workbook's number or date. Its text is the value, and `shown` is what its author saw."""

    shown: str


def workbook_cell(cell: Any) -> str:
    text, value = cell_text(cell), cell.value
    if isinstance(value, str):
        return TextCell(text)
    if isinstance(value, bool) or not isinstance(value, int | float | dt.date):
        return text
    number = NumberCell(text)
    if isinstance(value, dt.date):
        number.shown = text.removesuffix("T00:00:00")
    else:
        is_share = "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format or "")
        number.shown = f"{value * 100:.12g}%" if is_share else text
    return number


def as_shown(value: Any) -> Any:
    """Someone who types 84% as an answer does not expect 0.84, which is what is stored."""
    return value.shown if isinstance(value, NumberCell) else value


def as_typed(value: Any) -> Any:
    """Text without what pasting or saving adds unseen: no-break spaces, and accents set apart."""
    if not isinstance(value, str):
        return value
    return unicodedata.normalize("NFC", value).replace("\xa0", " ")


def totals_among(rows: list[Row]) -> set[Place]:
    """The rows that sum up a sheet, by their words or by their figures."""
    totals = {row.place for row in rows if is_total(row)}
    others = (row for row in rows if row.in_sheet and row.place not in totals)
    for _, group in groupby(others, lambda row: re.sub(r"\d+$", "", str(row.place))):
        sheet = list(group)
        count = summing_rows([row.values for row in sheet])
        for row in sheet[len(sheet) - count :]:
            if not is_whole_case([name for name, cell in row.values.items() if str(cell).strip()]):
                totals.add(row.place)
    return totals


def is_total(row: Row) -> bool:
    """Whether a row has a word such as Total, and otherwise only figures.

    A whole case may be about a sum, so a row that is one must begin with Total itself.
    """
    if not row.in_sheet:
        return False
    filled = {name: text for name, cell in row.values.items() if (text := str(cell).strip())}
    words = [each for each in filled.values() if not _A_COUNT.fullmatch(each)]
    labels = (each if "?" in each else _COUNT_AFTER.sub("", each) for each in words)
    if not words or not all(map(is_summary_label, labels)):
        return False
    return not is_whole_case(list(filled)) or "total" in next(iter(filled.values())).lower()
