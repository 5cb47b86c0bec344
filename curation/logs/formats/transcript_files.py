"""Text files of transcripts. Each conversation in one becomes a record of the `chat` format."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any

from curation.logs.files import limits
from curation.logs.files.json_values import storable
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.formats.transcript_headings import (
    closes,
    is_title,
    numbers_a_turn,
    repeated_headings,
)
from curation.logs.normalize.transcripts import Line, is_transcript, lines_of, roles_in, turns_of

_LINES_LOOKED_AT = 200
_MOST_LINES_ABOVE = 20
_RULE = re.compile(r"\s*(?:[-=*_#~] ?){3,}\s*")


def is_transcript_file(file: InputFile, encoding: str | None) -> bool:
    """Whether a text that is not JSON begins as a transcript does, and not as a table."""
    if file.suffix in (".csv", ".tsv", ".yaml", ".yml"):
        return False
    with file.open_text(encoding, "replace", newline=None) as text:
        head = text.read(limits.MEGABYTE).split("\n")[:_LINES_LOOKED_AT]
    lines = list(lines_of(each for each in head if each.strip()))
    above = next((number for number, line in enumerate(lines) if line.speaker), None)
    if above is None or above > _MOST_LINES_ABOVE:
        return False
    # In a table, a transcript's lines are inside a quoted cell.
    if any(line.text.count('"') % 2 for line in lines[:above]):
        return False
    named = Counter(line.speaker for line in lines if line.speaker)
    takes_turns = sum(count > 1 for count in named.values()) > 1
    is_all_turns = len(named) > 1 and named.total() == len(lines)
    return takes_turns or is_all_turns or is_transcript("\n".join(head))


def transcript_entries(file: InputFile, encoding: str | None) -> Iterator[FileEntry]:
    text = storable(file.read_text(encoding)).rstrip("\x1a")
    lines = list(lines_of(re.split(r"\r\n?|\n", text)))
    headings = {n for n, line in enumerate(lines) if is_title(line)}
    starts, separators = _starts(lines, headings)
    headings |= separators
    known = _shown_roles([line for n, line in enumerate(lines) if n not in headings])
    for start, end in pairwise([*starts, len(lines)]):
        last = end
        while last > start and (_is_filler(lines[last - 1]) or last - 1 in headings):
            last -= 1
        own = [Line(lines[n].text) if n in headings else lines[n] for n in range(start, last)]
        opening = _opening(own, known)
        around = {"heading": _joined(own[:opening]), "closing": _joined(lines[last:end])}
        record = _record(_without_rules(own[opening:]), known)
        record |= {name: text for name, text in around.items() if text}
        yield FileEntry(record, file.name, start + opening + 1)


def _joined(lines: list[Line]) -> str:
    return "\n".join(line.text.strip() for line in lines if not _is_filler(line))


def _record(lines: list[Line], known: dict[str, str]) -> dict[str, Any]:
    """A short conversation may not show who its speakers are, where the whole file does."""
    if known and not _shown_roles(lines):
        with suppress(Unreadable):
            return {"messages": turns_of(lines, roles_in(lines, known=known))}
    return {"transcript": "\n".join(line.text for line in lines)}


def _is_filler(line: Line) -> bool:
    return not line.text.strip() or bool(_RULE.fullmatch(line.text)) or numbers_a_turn(line)


def _shown_roles(lines: list[Line]) -> dict[str, str]:
    try:
        return roles_in(lines)
    except Unreadable:
        return {}


def _roles(lines: list[Line]) -> dict[str, str]:
    """The speakers' roles as far as they show. Otherwise every name may be a speaker's."""
    return _shown_roles(lines) or {each.speaker: each.speaker for each in lines}


def _opening(lines: list[Line], known: dict[str, str]) -> int:
    roles = _shown_roles(lines) or known or _roles(lines)
    return next((n for n, line in enumerate(lines) if line.speaker and line.speaker in roles), 0)


def _without_rules(lines: list[Line]) -> list[Line]:
    """Leave out the rules that only stand between two turns."""
    roles, kept = _roles(lines), list[Line]()
    for line in lines:
        while line.speaker and line.speaker in roles and kept and _is_filler(kept[-1]):
            kept.pop()
        kept.append(line)
    return kept


def _starts(lines: list[Line], titles: set[int]) -> tuple[list[int], set[int]]:
    """Find where conversations begin: at titles, or else repeated headings, rules or gaps.

    The repeated headings are returned too, if they are what separates the conversations.
    """
    lines = [Line(line.text) if n in titles else line for n, line in enumerate(lines)]
    roles = _roles(lines)
    speaks = [roles.get(line.speaker) if line.speaker else None for line in lines]
    opening = next((n for n, role in enumerate(speaks) if role), 0)
    titled = sorted(titles)
    repeated = [n for n in repeated_headings(lines, opening) if not speaks[n]]
    rules = [n for n, line in enumerate(lines) if _RULE.fullmatch(line.text)]
    gaps = [n for n, line in enumerate(lines) if not line.text.strip()]
    for marks in (titled, repeated, rules, gaps):
        is_titled = marks is titled or marks is repeated
        starts = _before_turns(marks, lines, speaks, {*titles, *repeated} if is_titled else None)
        pieces = [[*filter(None, speaks[a:b])] for a, b in pairwise([*starts, len(lines)])]
        if marks is gaps and all(len(piece) <= 2 for piece in pieces):
            break  # People also leave a gap after each exchange of one conversation.
        are_whole = [len(set(each)) > 1 for each in pieces]
        # Under a heading, a greeting that nobody answered is a conversation too.
        is_sure = marks is titled or (marks is repeated and 2 * sum(are_whole) >= len(pieces))
        if len(pieces) > 1 and (is_sure or all(are_whole)):
            return starts, set(repeated if is_titled else ())
    return [0], set()


def _before_turns(
    marks: list[int], lines: list[Line], speaks: list[str | None], headings: set[int] | None
) -> list[int]:
    """Keep the marks that follow a turn and lead to one, unlike a rule inside a reply."""
    starts = [0]
    for mark in marks:
        ahead = range(mark + 1, min(mark + _MOST_LINES_ABOVE, len(lines)))
        # Under a title there may be lines such as "Date: ...".
        text = (
            n
            for n in ahead
            if speaks[n]
            or not (_is_filler(lines[n]) or (headings and (lines[n].speaker or n in headings)))
        )
        following = next(text, None)
        if following is not None and speaks[following] and any(speaks[starts[-1] : mark]):
            starts.append(mark + closes(lines[mark]))
    return starts
