"""Columns of Markdown, CSV and tab-separated tables, read by their headings."""

import re
from collections.abc import Iterator

from curation.redaction.cues import CUES, MAYBE_NAME, cue_of_keys
from curation.redaction.findings import Finding
from curation.redaction.keyed_values import find_by_key
from curation.redaction.lexicon import Lexicon

_LINE = re.compile(r"[^\r\n]+")
_CELLS = {
    separator: re.compile(rf'(?:\A|(?<=[{separator}]))(?: ?"[^"]{{0,300}}"|[^{separator}]*)')
    for separator in "|\t;,"
}
_HEADING = re.compile(r""" ?"?(?:[\w.'#/-]{1,30}+ ?){0,4}"?""")
_LONGEST_HEADING = 30
_DECORATION = ' *`"'


def find(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    if "\n" not in text:
        return
    lines = list(_LINE.finditer(text))
    for separator in _CELLS:
        if separator in text:
            yield from _in_tables(lines, separator, lexicon)


def _in_tables(lines: list[re.Match[str]], separator: str, lexicon: Lexicon) -> Iterator[Finding]:
    columns: list[str] = []
    for line in lines:
        cells = list(_CELLS[separator].finditer(line[0])) if separator in line[0] else []
        if len(cells) != len(columns):
            columns = _headings(cells, separator)
        else:
            for cue, cell in zip(columns, cells, strict=True):
                yield from _in_cell(cue, cell, line.start(), lexicon)
        # A table of two columns often has its headings down the side.
        if separator == "|" and len(filled := [cell for cell in cells if cell[0].strip()]) == 2:
            label, value = (_cue_of(cell) for cell in filled)
            if not value and filled[1][0].strip().lower() not in ("type", "description", "value"):
                yield from _in_cell(label, filled[1], line.start(), lexicon)


def _headings(cells: list[re.Match[str]], separator: str) -> list[str]:
    is_prose = separator in ",;" and not all(_HEADING.fullmatch(cell[0]) for cell in cells)
    columns = [] if is_prose else [_cue_of(cell) for cell in cells]
    if "email" in columns or "birth" in columns:
        named = (cell[0].strip(_DECORATION).lower() == "name" for cell in cells)
        return ["name" if is_name else cue for cue, is_name in zip(columns, named, strict=True)]
    return columns


def _cue_of(cell: re.Match[str]) -> str:
    heading = cell[0].strip(_DECORATION)
    cue = cue_of_keys((heading,)) if 0 < len(heading) <= _LONGEST_HEADING else ""
    return cue if cue in CUES or cue == MAYBE_NAME else ""


def _in_cell(cue: str, cell: re.Match[str], offset: int, lexicon: Lexicon) -> Iterator[Finding]:
    value = cell[0].strip(_DECORATION)
    offset += cell.start() + cell[0].find(value)
    for kind, start, end in find_by_key(cue, value, lexicon):
        yield Finding(kind, offset + start, offset + end)
