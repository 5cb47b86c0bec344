"""GPS positions that are exact to about a hundred metres. A coarser one names only a town."""

import re
from collections.abc import Iterator

from curation.redaction.findings import Finding

_DEGREES = r"[-+]?(?:1[0-7]\d|0?\d?\d)\.\d{3,}+"
# Under a key, the decimal mark may be a comma. Three digits after one are usually thousands.
DEGREES = re.compile(rf"(?:{_DEGREES}|[-+]?1?\d?\d,\d{{4,}}) ?°? ?[NSEW]?")
_PAIR = re.compile(
    rf"(?<![\w.])(?P<first>{_DEGREES})°?"
    rf"(?P<gap> ?[,;]\s?|[ /_~]|(?=[-+]))(?P<second>{_DEGREES})°?(?![\w%]|\.\d)"
)
_MORE_FIGURES = re.compile(r"[,; ]\s{0,20}-?\d+\.\d{3}")
_FIGURE_BEFORE = re.compile(r"\.\d{3,}[,; ]\s{0,20}\Z")
_OF_A_PLACE = re.compile(
    r"(?i)(?:\b(?:gps|geo|coord|locat|position|lat(?:itude|l\w+)?\b|maps?\b|pin\b|point ?\("
    r"|(?:am|'m|we are|we're|parked|me) at\b)[^\n]{0,60}|[?&]\w{1,12}=|@)\Z"
)
_LABELLED = re.compile(
    r"(?i)(?:(?<![a-z])(?:m?lat|latitude|m?lon|lng|long|longitude)(?: is| of)?[ :=>\"']{1,4}"
    rf"|![34]d)({_DEGREES})(?!\.\d)"
)
_WITH_MINUTES = r"\d{1,3} ?[°o] ?\d\d?(?:\.\d+ ?['′]?| ?['′] ?\d\d?(?:\.\d+)? ?(?:\"|''|′′)?)"
_ANGLE = rf"(?:{_WITH_MINUTES}|{_DEGREES} ?°?)"
_BY_COMPASS = re.compile(
    rf"(?<![\w.])(?:{_ANGLE} ?[NS][ ,;+/]{{0,3}}{_ANGLE} ?[EW]\b"
    rf"|[NS] ?{_ANGLE}[ ,;+/]{{0,3}}[EW] ?{_ANGLE}(?<! ))"
)
_HINT = re.compile(r"\d(?:\.\d{3}| ?[°o] ?\d)")


def find(text: str) -> Iterator[Finding]:
    if not _HINT.search(text):
        return
    yield from (Finding("GPS", *found.span()) for found in _BY_COMPASS.finditer(text))
    yield from (Finding("GPS", *found.span(1)) for found in _LABELLED.finditer(text))
    for pair in filter(_is_a_position, _PAIR.finditer(text)):
        yield from (Finding("GPS", *pair.span(half)) for half in ("first", "second"))


def _is_a_position(pair: re.Match[str]) -> bool:
    """Whether two decimals are a GPS position, and not scores, an interval or a vector."""
    text, written = pair.string, (pair["first"], pair["second"])
    smaller, larger = sorted(abs(float(each)) for each in written)
    before = max(pair.start() - 80, 0), pair.start()
    if smaller > 90 or larger < 1:
        return False
    if _OF_A_PLACE.search(text, *before):
        return True
    is_in_a_row = _MORE_FIGURES.match(text, pair.end()) or _FIGURE_BEFORE.search(text, *before)
    decimals = min(len(each.partition(".")[2]) for each in written)
    return larger >= 10 and decimals >= (4 if "," in pair["gap"] else 5) and not is_in_a_row
