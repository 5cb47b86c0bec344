"""Text files of transcripts. Each conversation in one becomes a record of the `chat` format."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from curation.logs.files import limits
from curation.logs.files.json_values import storable
from curation.logs.files.locations import InputFile
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.normalize.transcripts import Line, is_transcript, lines_of, roles_in

_LINES_LOOKED_AT = 200
_MOST_LINES_ABOVE = 20
_RULE = re.compile(r"\s*(?:[-=*_#~] ?){3,}\s*")
_TITLE = re.compile(
    r"[\W_]{0,40}(conversation|chat|dialog(ue)?|transcript|session|call|ticket)"
    r"( id)?[ :#_-]{1,3}[\w-]{0,40}\d.{0,80}",
    re.IGNORECASE,
)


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
    for start, end in pairwise([*_starts(lines), len(lines)]):
        own = lines[start:end]
        while own and _is_filler(own[-1]):
            own.pop()
        opening = _opening(own)
        heading = "\n".join(line.text.strip() for line in own[:opening] if not _is_filler(line))
        transcript = "\n".join(line.text for line in _without_rules(own[opening:]))
        record = {"transcript": transcript} | ({"heading": heading} if heading else {})
        yield FileEntry(record, file.name, start + opening + 1)


def _is_filler(line: Line) -> bool:
    return not line.text.strip() or bool(_RULE.fullmatch(line.text))


def _roles(lines: list[Line]) -> dict[str, str]:
    """The speakers' roles as far as they show. Otherwise every name may be a speaker's."""
    try:
        return roles_in([line for line in lines if not _TITLE.fullmatch(line.text)])
    except Unreadable:
        return {each.speaker: each.speaker for each in lines if not _TITLE.fullmatch(each.text)}


def _opening(lines: list[Line]) -> int:
    roles = _roles(lines)
    return next((n for n, line in enumerate(lines) if line.speaker and line.speaker in roles), 0)


def _without_rules(lines: list[Line]) -> list[Line]:
    """Leave out the rules that only stand between two turns."""
    roles, kept = _roles(lines), list[Line]()
    for line in lines:
        while line.speaker and line.speaker in roles and kept and _is_filler(kept[-1]):
            kept.pop()
        kept.append(line)
    return kept


def _starts(lines: list[Line]) -> list[int]:
    """Find where conversations begin: at numbered titles, or else at rules, or else at gaps."""
    roles = _roles(lines)
    speaks = [roles.get(line.speaker) if line.speaker else None for line in lines]
    titles = [n for n, line in enumerate(lines) if _TITLE.fullmatch(line.text)]
    rules = [n for n, line in enumerate(lines) if _RULE.fullmatch(line.text)]
    gaps = [n for n, line in enumerate(lines) if not line.text.strip()]
    for marks in (titles, rules, gaps):
        starts = _before_turns(marks, lines, speaks, is_titled=marks is titles)
        pieces = [[*filter(None, speaks[a:b])] for a, b in pairwise([*starts, len(lines)])]
        if marks is gaps and all(len(piece) <= 2 for piece in pieces):
            break  # People also leave a gap after each exchange of one conversation.
        if len(pieces) > 1 and (marks is titles or all(len(set(each)) > 1 for each in pieces)):
            return starts
    return [0]


def _before_turns(
    marks: list[int], lines: list[Line], speaks: list[str | None], *, is_titled: bool
) -> list[int]:
    """Keep the marks that follow a turn and lead to one, unlike a rule inside a reply."""
    starts = [0]
    for mark in marks:
        ahead = range(mark + 1, min(mark + _MOST_LINES_ABOVE, len(lines)))
        # Under a title there may be lines such as "Date: ...".
        text = (
            n
            for n in ahead
            if speaks[n] or not (_is_filler(lines[n]) or (is_titled and lines[n].speaker))
        )
        following = next(text, None)
        if following is not None and speaks[following] and any(speaks[starts[-1] : mark]):
            starts.append(mark)
    return starts
