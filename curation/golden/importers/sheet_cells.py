"""What people put in spreadsheets besides cases, and what they see in a cell."""

import datetime as dt
import re
import unicodedata
from typing import Any

from curation.golden.cases.files import TextCell
from curation.golden.importers.columns import is_whole_case
from curation.golden.importers.drafts import Row
from curation.logs.files.tables import cell_text

_TOTAL = re.compile(
    r"(?:(?:grand|sub)[ -]?)?(?:totals?|sum|count|average|mean|gesamt|summe|totale|totaal"
    r"|合计|合計)(?: (?:questions|cases|rows|tests))?[\s:]*(?:\(?\d.{0,20})?",
    re.IGNORECASE,
)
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


def is_total(row: Row) -> bool:
    """Whether a row has a word such as Total, and otherwise only figures.

    A whole case may be about a sum, so a row that is one must begin with Total itself.
    """
    if not row.in_sheet:
        return False
    filled = {name: text for name, cell in row.values.items() if (text := str(cell).strip())}
    words = [each for each in filled.values() if not _A_COUNT.fullmatch(each)]
    if not words or not all(map(_TOTAL.fullmatch, words)):
        return False
    return not is_whole_case(list(filled)) or "total" in next(iter(filled.values())).lower()
