"""Ids and numbers, however a file spells them."""

import math
import re

from curation.logs.entries import Unreadable

_ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d[.,]\d+E\+\d\d")
_GROUPED = re.compile(r"[1-9]\d{0,2}(?P<mark>[,.' \xa0\u202f])\d{3}((?P=mark)\d{3})*")


def identifier(value: object, what: str = "the id") -> str | None:
    """An id as text, or None where there is none."""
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
    """A quantity, or None where the value is not plainly one. `whole` settles 1,234 and 1.234."""
    if isinstance(value, str):
        value = _number_in(value.strip(" \xa0$"), whole)
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return value if abs(value) < 2**63 and math.isfinite(value) else None


def _number_in(text: str, whole: bool) -> int | float | None:
    grouped = _GROUPED.fullmatch(text)
    if grouped and (whole or grouped["mark"] not in ",." or text.count(grouped["mark"]) > 1):
        text = text.replace(grouped["mark"], "")
    elif grouped and grouped["mark"] == ",":
        return None
    elif "," in text and "." in text:
        text = text.replace(min(",.", key=text.rindex), "")
    try:
        return int(text) if text.isdecimal() else float(text.replace(",", "."))
    except ValueError:
        return None
