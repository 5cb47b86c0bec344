"""Columns of Markdown, CSV, tab-separated and aligned tables and SQL inserts, by their headings."""

import re
from collections import Counter
from collections.abc import Iterator

from curation.redaction.findings import Finding
from curation.redaction.rules.cues import PEOPLE, SPEAKER, among, cue_of_keys
from curation.redaction.rules.keyed_values import KEY_CUES, find_by_key
from curation.redaction.vocabulary.lexicon import Lexicon

_LINE = re.compile(r"[^\r\n]+")
_CELLS = {
    separator: re.compile(rf'(?:\A|(?<=[{separator}]))(?: ?"[^"]{{0,300}}"|[^{separator}]*)')
    for separator in "|\t;,"
} | {"  ": re.compile(r"\S+(?: \S+)*")}
_HEADING = re.compile(r""" ?"?(?:[\w.'#/-]{1,30}+ ?){0,4}"?""")
_INSERT = re.compile(r"(?i)\binto [\w.`\"]{1,80} ?\(([^()]{1,2000})\)\s{0,40}values")
_ROW = re.compile(r"[\s,]{0,40}\(((?:'[^']*+'|\([^()]*+\)|[^'()])*+)\)")
_SQL_CELL = re.compile(r"(?:'[^']*+'|\([^()]*+\)|[^,'])++")
_PARAMETER = re.compile(r"\s*(?!['\"\d\s])")
_OF_PEOPLE = re.compile(rf"(?i)name|{PEOPLE}")
_ASIDE = re.compile(r" ?\([^()]*\)\Z")
_LONGEST_HEADING = 40
_DECORATION = " *`\"'\r\n"


def find(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    if "(" in text:
        yield from _in_inserts(text, lexicon)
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
    is_prose = separator in (",", ";", "  ") and not all(
        _HEADING.fullmatch(cell[0]) for cell in cells
    )
    # Indented code, and code with a comment beside it, has one or two such cells.
    is_code = separator == "  " and len(cells) < 3
    return [] if is_prose or is_code else _columns(cells)


def _in_inserts(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    for insert in _INSERT.finditer(text):
        columns, position = _columns(list(_SQL_CELL.finditer(insert[1]))), insert.end()
        while row := _ROW.match(text, position):
            position = row.end()
            for cue, cell in zip(columns, _SQL_CELL.finditer(row[1]), strict=False):
                if not _PARAMETER.match(cell[0]):
                    yield from _in_cell(cue, cell, row.start(1), lexicon)


def _columns(headings: list[re.Match[str]]) -> list[str]:
    """Each column's cue. Beside an email or birth date, "Name" and "Employee" mean people."""
    columns = [_cue_of(heading) for heading in headings]
    columns = [among(cue, Counter(columns) - Counter([cue])) if cue else "" for cue in columns]
    if {"email", "birth", "id"}.isdisjoint(columns):
        return columns
    return [
        "name" if _OF_PEOPLE.fullmatch(heading[0].strip(_DECORATION)) else cue
        for cue, heading in zip(columns, headings, strict=True)
    ]


def _cue_of(cell: re.Match[str]) -> str:
    heading = cell[0].strip(_DECORATION)
    if not 0 < len(heading) <= _LONGEST_HEADING:
        return ""
    cue = cue_of_keys((_ASIDE.sub("", heading),))
    return cue if cue in KEY_CUES and cue != SPEAKER else ""


def _in_cell(cue: str, cell: re.Match[str], offset: int, lexicon: Lexicon) -> Iterator[Finding]:
    value = cell[0].strip(_DECORATION)
    offset += cell.start() + cell[0].find(value)
    for kind, start, end in find_by_key(cue, value, lexicon):
        yield Finding(kind, offset + start, offset + end)
