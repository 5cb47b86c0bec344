"""Parses ids and numbers, however a file spells them."""

import math
import re
import unicodedata

from curation.logs.files.records import Unreadable

_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d\d")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,.])\d{3}(\1\d{3})*")
_UNITS_AND_SPACES = re.compile(r"[\s'’$]|USD|ms$")


def identifier(value: object, what: str = "the id") -> str | None:
    """Return an id as text, or None if there is none."""
    if isinstance(value, str):
        if "E+" in value and _ROUNDED_BY_A_SPREADSHEET.fullmatch(value.strip()):
            raise Unreadable(
                f"{what} was rounded by a spreadsheet (as in 1.23E+18), so its digits are lost. "
                "Export it again with that column as text"
            )
        return value.strip() or None
    if isinstance(value, float):
        return str(int(value)) if value.is_integer() else repr(value)
    if isinstance(value, dict) and len(value) == 1:  # MongoDB writes {"$oid": "..."}.
        return identifier(next(iter(value.values())), what)
    return str(value) if isinstance(value, int) else None


def number(value: object, *, whole: bool = False) -> int | float | None:
    """Parse a quantity, or return None if it is not clearly one. With `whole`, 1.234 is 1234."""
    if isinstance(value, str):
        value = _number_in(bare_number(value), whole)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if abs(value) < 2**63 and math.isfinite(value) else None


def has_decimal_comma(text: str) -> bool:
    """True for 0,5 and 1.200,5, but not for 1,200, whose comma may separate thousands."""
    bare = bare_number(text)
    return bool(re.fullmatch(r"-?[\d.]+,\d+", bare)) and not _GROUPED.fullmatch(bare)


def bare_number(text: str) -> str:
    return _UNITS_AND_SPACES.sub("", unicodedata.normalize("NFKC", text[:100]))


def _number_in(text: str, whole: bool) -> int | float | None:
    if has_decimal_comma(text):
        text = text.replace(".", "").replace(",", ".")
    elif whole and _GROUPED.fullmatch(text):
        text = text.replace(".", "")
    text = text.replace(",", "")
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        return None
