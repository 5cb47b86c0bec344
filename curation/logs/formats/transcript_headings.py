"""Finds the lines of a text file that stand between its conversations."""

import re
from collections import Counter
from collections.abc import Sequence

from curation.logs.normalize.transcripts import Line, is_usual_speaker

_LONGEST = 160
_CHAT = r"(?:conversation|chat|dialog(?:ue)?|transcript|session|call|ticket)"
_NUMBERED = re.compile(rf"[\W_]{{0,40}}{_CHAT}( id)?[ :#_-]{{1,3}}[\w-]{{0,40}}\d.{{0,80}}", re.I)
# These two are matched against a line's wording, which has no dates, numbers or marks.
_OPENS = re.compile(
    rf"(?:new|start of|starting(?: new)?) {_CHAT}(?: {_CHAT})?(?: started)?(?: at| on)*"
    rf"|{_CHAT}(?: {_CHAT})? (?:started|start|begins|began|opened)(?: at| on)*"
)
_CLOSES = re.compile(
    rf"end(?: of)?(?: the)? {_CHAT}|{_CHAT}(?: {_CHAT})? (?:ended|end|closed|finished)(?: at| on)*"
)
_OF_A_DATE = re.compile(
    r"(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?:day)?|jan(?:uary)?|feb(?:ruary)?|"
    r"mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|oct(?:ober)?|(?:sept?|nov|dec)(?:ember)?|"
    r"[ap]m|utc|\w*\d\w*"
)
_FRAMED = re.compile(r"\s*(?:[-=~#─═]{2}|[*_]{3,80} ).{1,160}[-=~#─═*_]{2}\s*")
_WITHIN_A_CHAT = re.compile(r"\b(?:turn|exchange|round|message|step|joined|left|transfer\w*)\b")


def _wording(line: Line) -> str:
    if len(line.text) > _LONGEST or is_usual_speaker(line.speaker):
        return ""
    words = re.findall(r"[^\W_]+", line.text.casefold())
    return " ".join(each for each in words if not _OF_A_DATE.fullmatch(each))


def is_title(line: Line) -> bool:
    """Whether a line numbers a conversation, or says that one starts or ends."""
    return bool(_NUMBERED.fullmatch(line.text) or _OPENS.fullmatch(_wording(line))) or closes(line)


def closes(line: Line) -> bool:
    return bool(_CLOSES.fullmatch(_wording(line)))


def numbers_a_turn(line: Line) -> bool:
    """Whether a line is like "--- Turn 2 ---", which separates no conversations."""
    return bool(_FRAMED.fullmatch(line.text)) and _wording(line) in ("turn", "exchange", "round")


def repeated_headings(lines: Sequence[Line], opening: int) -> list[int]:
    """Find the lines, in any language, that repeat the file's heading or one framed like a rule."""
    wordings = {
        number: wording
        for number, line in enumerate(lines)
        if (wording := _wording(line))
        or (_FRAMED.fullmatch(line.text) and re.search(r"\d", line.text))
        if not _WITHIN_A_CHAT.search(wording)
    }
    times = Counter(wordings.values())
    above = {each for number, each in wordings.items() if number < opening}
    return [
        number
        for number, each in wordings.items()
        if times[each] > 1 and (each in above or _FRAMED.fullmatch(lines[number].text))
    ]
