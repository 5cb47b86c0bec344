"""Recognises one date in its usual formats."""

import re

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}\.?"
_DAY, _YEAR = r"\d\d?(?:st|nd|rd|th)?", r"(?:\d{4}|\d\d)"
DATE = re.compile(
    rf"(?i)(?<![^\W_])(?:\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]{_YEAR}"
    rf"|{_DAY}[ -](?:of )?{_MONTH},?[ -]{_YEAR}|{_MONTH} {_DAY},? {_YEAR})(?!\d)"
)

DateKey = tuple[str, ...]


def date_key(written: str) -> DateKey | None:
    """A key that is equal for all formats of a date. It ignores the order of day and month."""
    if not (date := DATE.match(written)):
        return None
    parts = re.findall(r"\d+|(?<![^\W_])[a-z]{3,}", date[0].lower())
    numbers = [int(part) if part.isdigit() else _MONTHS.index(part[:3]) + 1 for part in parts]
    year = numbers.pop(0 if numbers[0] > 99 else -1)
    return tuple(map(str, (year % 100, *sorted(numbers))))
