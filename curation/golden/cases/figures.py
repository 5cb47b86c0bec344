"""Finds the figures in a reply, and the pattern that finds each again however it is written."""

import re

_NUMBER = r"\d+(?:[.,]\d+)*"
# The spellings of each unit. Any other unit may have unknown spellings, so it is not checked.
_UNITS = (
    "%|percent|per cent",
    r"a\.?m",
    r"p\.?m",
    "kb|kilobytes?",
    "mb|megabytes?",
    "gb|gigabytes?|gigs?",
    "tb|terabytes?",
    "mg|milligrams?",
    "kgs?|kilos?|kilograms?",
    "lbs?|pounds?",
    "oz|ounces?",
    "mm|millimet(?:er|re)s?",
    "cm|centimet(?:er|re)s?",
    "km|kilomet(?:er|re)s?",
    "ml|millilit(?:er|re)s?",
    "ms|milliseconds?",
    "mhz|megahertz",
    "ghz|gigahertz",
    "mah|milliamp",
)
# "Pounds" are as often money, and "am" is a German word.
_UNIT = rf"(?!pound|(?<= )(?-i:am) \w)(?:{'|'.join(_UNITS)})(?![A-Za-z])"
FIGURE = re.compile(
    r"(?<![A-Za-z\d_.,/:-])(?:(?P<version>v)|usd|eur|gbp|rs\.?)?"
    rf"(?:(?P<clock>\d\d?:\d\d)|(?P<number>-?{_NUMBER})(?:[-–](?P<upto>{_NUMBER}))?)"
    rf"(?![.,/:-]?\d)(?: ?(?P<unit>{_UNIT})|(?=(?P<suffix>[A-Za-z]*+)(?![\d_])))",
    re.IGNORECASE,
)
_ORDINALS = {"1st": "first", "2nd": "second", "3rd": "third", "4th": "fourth", "5th": "fifth"}


def unit_of(figure: re.Match[str]) -> str:
    """The spellings of a figure's unit, or nothing if it has no known one."""
    written = figure["unit"] or ""
    return next((each for each in _UNITS if re.fullmatch(each, written, re.IGNORECASE)), "")


def amount_of(figure: re.Match[str]) -> str:
    return figure["clock"] or "-".join(filter(None, figure.group("number", "upto")))


def figure_pattern(figure: re.Match[str]) -> str:
    """The amount with its unit, to be sought in any letter case. A suffix is not a part of it."""
    unit, number = unit_of(figure), figure["number"]
    is_hour = bool(re.fullmatch(unit, "am") or re.fullmatch(unit, "pm"))
    if figure["clock"] or (is_hour and number.isdecimal() and not figure["upto"]):
        hour, _, minutes = amount_of(figure).partition(":")
        after = f"[:.]{minutes}" if minutes.strip("0") else "(?:[:.]00)?"
        body = rf"(?<![\d.,:])0?{int(hour)}{after}(?![.:]?\d)"
    elif figure["version"]:
        body = rf"(?<![\d.]){re.escape(number)}(?!\.?\d)"
    elif figure["upto"]:
        # The first end may have the unit too, as in "from 5% to 10%".
        body = rf"{number_pattern(number)}\D{{1,12}}{_digits(figure['upto'])}(?![.,]?\d)"
    else:
        body = number_pattern(number)
    return f"{body}[\\s-]?(?:{unit})" if unit else body


def any_spelling(figure: re.Match[str]) -> str:
    """As `figure_pattern`, and also "first" for 1st and 40,000 for 40k."""
    written, pattern = figure[0] + (figure["suffix"] or ""), figure_pattern(figure)
    if word := _ORDINALS.get(written):
        return rf"{pattern}|\b{word}\b"
    if re.fullmatch(r"\d+k", written):
        return f"{pattern}|{number_pattern(figure[0] + '000')}"
    return pattern


def number_pattern(written: str) -> str:
    """The number, and not a part of another."""
    sign = "[-−]" * written.startswith("-")
    return rf"(?<![\d.,−-]){sign}{_digits(written.removeprefix('-'))}(?![.,]?\d)"


def _digits(digits: str) -> str:
    """`1.10` may be a version, so its zero must stay."""
    if re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?|[1-9]\d{4,}(?:\.\d+)?", digits):
        whole, dot, rest = digits.replace(",", "").partition(".")
        body = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", ",?", whole) + re.escape(dot + rest)
    else:
        body = re.sub(r"^([1-9])(?=\d{3}$)", r"\1,?", re.escape(digits))
    if "." not in digits or digits.endswith(".00"):
        return body.removesuffix(r"\.00") + r"(?:\.0+)?"
    return body + "0*" * (digits.count(".") == 1)
