"""Parses times, however a log spells them. A time without a zone is taken as UTC."""

import re
import warnings
from datetime import UTC, date, datetime, timedelta
from typing import cast

from curation.logs.files.records import Unreadable

_NO_TIME = frozenset({"", "-", "n/a", "na", "nan", "nat", "none", "null"})
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d{1,2})([./-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d/])")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
_UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
# Only abbreviations that name one zone. CST and IST name several.
_ZONES = {"EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
_ZONES |= {"CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "UTC": 0, "GMT": 0, "Z": 0}


class AmbiguousDate(Exception):
    """A date such as 01/02/2026, with nothing to say whether the day or the month is first."""


def parse_time(value: object, date_order: str | None = None) -> datetime | None:
    try:
        if isinstance(value, str):
            moment = _from_text(value.strip(), date_order)
        elif isinstance(value, dict):
            return parse_time(_wrapped(value), date_order)
        else:
            moment = value if value is None or isinstance(value, datetime) else _from_number(value)
        if moment is None or moment.tzinfo is UTC:
            return moment
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError, TypeError, KeyError):
        raise Unreadable(
            "its time cannot be read; write it as 2026-01-05T09:30:00Z, or name another field "
            "for the time"
        ) from None


def time_or_none(value: object) -> datetime | None:
    """Parse a time that the record can do without. Return None if it cannot be read."""
    try:
        return parse_time(value)
    except (Unreadable, AmbiguousDate):
        return None


def milliseconds_between(start: datetime | None, end: datetime | None) -> float | None:
    return (end - start) / timedelta(milliseconds=1) if start and end and end >= start else None


def date_order_shown_by(value: object) -> str | None:
    """Return `dmy` for 25/01/2026, `mdy` for 01/25/2026, and None if the order is unclear."""
    found = _NUMERIC_DATE.search(value) if isinstance(value, str) else None
    if found is None:
        return None
    if int(found[1]) > 12:
        return "dmy"
    return "mdy" if int(found[3]) > 12 else None


def _wrapped(value: dict[str, object]) -> object:
    """Unwrap MongoDB's {"$date": ...}, or Firestore's and protobuf's {"seconds": ...}."""
    return {key.lstrip("$_"): each for key, each in value.items()}.get("seconds") or (
        value.get("$date") or value["$numberLong"]
    )


def _from_number(value: object) -> datetime | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise TypeError
    if value == 0:
        return None
    if 20_000 < value < 80_000:  # A spreadsheet's count of days, from 1954 to 2119.
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(value * 86_400))
    if isinstance(value, int) and re.fullmatch(r"(19|20)\d{6}(\d{6})?", digits := str(value)):
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}Z")
    for per_second in (1, 10**3, 10**6, 10**9):
        if 1e8 <= value / per_second < 1e11:
            return _UNIX_EPOCH + timedelta(microseconds=round(value * 10**6) // per_second)
    raise ValueError


def _from_text(text: str, date_order: str | None) -> datetime | None:
    if text[4:5] != "-" and re.fullmatch(r"\d+([.,]\d+)?(E\+\d\d)?", text):
        return _from_number(int(text) if text.isdecimal() else float(text.replace(",", ".")))
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        return None if text.lower() in _NO_TIME else _from_spelling(text, date_order)


def _from_spelling(text: str, date_order: str | None) -> datetime:
    from dateutil import parser

    if len(text) > 100:
        raise ValueError
    text = _NUMERIC_DATE.sub(lambda found: _year_first(found, date_order), text, count=1)
    # dateutil reads GMT+2 as POSIX does, two hours behind. Browsers mean two hours ahead.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)| \(.*\)$|(?<=\d{4}) UTC$", "", text)
    zones = {name: hours * 3600 for name, hours in _ZONES.items()}
    with warnings.catch_warnings(action="ignore"):
        # Whatever the text leaves out is taken from the default, so two defaults expose a gap.
        one, other = (
            parser.parse(
                text, default=default, tzinfos=lambda name, at: zones[name] if name else at
            )
            for default in (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 2, tzinfo=UTC))
        )
    if one != other:
        raise ValueError
    return cast(datetime, one)


def _year_first(found: re.Match[str], date_order: str | None) -> str:
    one, mark, other, year = found.groups()
    order = date_order or date_order_shown_by(found[0])
    if order is None and mark != "." and int(one) != int(other):
        raise AmbiguousDate
    day, month = (other, one) if order == "mdy" else (one, other)
    return date(int(year if len(year) == 4 else f"20{year}"), int(month), int(day)).isoformat()
