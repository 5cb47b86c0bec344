"""Reads a transcript: plain text in which each turn begins with its speaker and a colon."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from curation.logs.files.field_names import plain_name, usual
from curation.logs.files.records import Unreadable
from curation.logs.normalize.content import Turn

UNKNOWN_SPEAKERS = "its transcript does not show who the assistant is; give that speaker's name"

_NO_TRANSCRIPT = "its messages are not a list or a transcript"
_SURE = {
    "user": usual("user human customer usr end_user"),
    "assistant": usual("assistant ai bot chatbot agent ai_assistant ai_agent virtual_assistant"),
}
# Words that begin other lines too, as in "Model: X200". They count if nothing surer does.
_LIKELY = {
    "user": usual(
        "you me client caller visitor guest patient student question q prompt "
        "usuario cliente utilisateur benutzer nutzer kunde utente usuário пользователь "
        "用户 客户 ユーザー 사용자"
    ),
    "assistant": usual(
        "chatgpt gpt claude gemini copilot bard llm model support operator rep representative "
        "advisor tutor answer a response system sys "
        "asistente agente assistente assistent ассистент бот 助手 客服 アシスタント 어시스턴트"
    ),
}
_ASIDES = {"system": "system", "tool": "tool", "toolresult": "tool"}

_TIME = r"\d[\d:./, T-]{2,28}\d(?: ?[AaPp][Mm]|Z| UTC)?"
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2}?"
_SPEAKER = re.compile(
    rf"[ \t]{{0,16}}(?:#{{1,4}} |[>*-] |\d{{1,3}}[.)] )?(?:[\[(]{_TIME}[\])] ?|{_TIME}(?: -)? )?"
    rf"(?P<bold>\*\*|__)?\[?(?P<name>{_NAME})\]?(?: said)?"
    r"(?: ?[\[(](?P<note>[^\])\n]{1,40})[\])])?"
    r"(?(bold)(?:(?P=bold) ?[:：]|[:：](?P=bold))| ?[:：])(?!//)[ \t]*"
)
# Guanaco's turns follow one another on one line.
_INLINE = re.compile(r"(?<!\n)(?=### (?:Human|Assistant):)")
_LINE_END = re.compile(r"\r\n?|\n")


class Line(NamedTuple):
    text: str
    # The name before its colon, simplified, or an empty string. The rest of the line follows it.
    speaker: str = ""
    rest: str = ""


def lines_of(texts: Iterable[str]) -> Iterator[Line]:
    """Find the name at the start of each line. A block of code has no speakers."""
    in_code = False
    for text in texts:
        found = _SPEAKER.match(text)
        name = _name_in(found) if found else ""
        # A fence that a cut-off reply left open must not swallow the turns after it.
        in_code = in_code and not (found and text[:1].isupper() and name in _SURE["user"])
        yield Line(text, name, text[found.end() :]) if found and not in_code else Line(text)
        in_code ^= text.count("```") % 2 == 1


def _name_in(found: re.Match[str]) -> str:
    """In "Maria (Agent)" it is the note that names the side, and "User 2" is still the user."""
    note, name = plain_name(found["note"] or ""), plain_name(found["name"])
    for each in (name.rstrip("0123456789"), note):
        if any(each in names for names in _SURE.values()):
            return each
    return name


def is_transcript(text: str) -> bool:
    """Whether both sides speak in a text, under their usual names."""
    return {"user", "assistant"} <= set(_known_roles(_lines(text)).values())


def read_transcript(text: str, assistants: Iterable[str] = ()) -> list[Turn]:
    """Read the turns. What comes before the first of them is kept as the system prompt."""
    lines = _lines(text)
    roles = roles_in(lines, assistants)
    turns: list[tuple[str, list[str]]] = [("system", [])]
    for line in lines:
        if role := roles.get(line.speaker):
            turns.append((role, [line.rest]))
        else:
            turns[-1][1].append(line.text)
    said = [(role, "\n".join(map(str.rstrip, own)).strip()) for role, own in turns]
    # A prompt for completion ends with the name of the assistant, who has yet to speak.
    return [{"role": role, "content": words} for role, words in said if words]


def _lines(text: str) -> list[Line]:
    return list(lines_of(_LINE_END.split(_INLINE.sub("\n", text))))


def roles_in(lines: list[Line], assistants: Iterable[str] = ()) -> dict[str, str]:
    """Give each speaker a role. Raises `Unreadable` if that would be a guess."""
    named = [line.speaker for line in lines if line.speaker]
    given = {name: "assistant" for name in map(plain_name, assistants) if name in named}
    roles = _known_roles(lines, given)
    sides = {"user", "assistant"}.intersection(roles.values())
    if not sides:
        has_speakers = len(set(named)) > 1
        raise Unreadable(UNKNOWN_SPEAKERS if has_speakers else _NO_TRANSCRIPT)
    if len(sides) == 1:
        role = "user" if "assistant" in sides else "assistant"
        roles |= dict.fromkeys(_other_side(named, roles, is_asked_for=bool(given)), role)
    is_dense = all(
        line.speaker or not line.text.strip() for line in lines[_opening(lines, roles) :]
    )
    if is_dense and _has_third_speaker(named, roles):
        raise Unreadable(UNKNOWN_SPEAKERS)
    opens = named[0] == "system"
    return {name: role for name, role in _ASIDES.items() if is_dense or opens} | roles


def _known_roles(lines: list[Line], given: dict[str, str] | None = None) -> dict[str, str]:
    named = dict.fromkeys(line.speaker for line in lines if line.speaker)
    roles = dict(given or {})
    for role, sure in _SURE.items():
        roles = {name: role for name in named if name in sure} | roles
    for role, likely in _LIKELY.items():
        if role not in roles.values():
            roles |= _likeliest(lines, role, [name for name in likely if name in named], roles)
    return roles


def _likeliest(
    lines: list[Line], role: str, names: list[str], roles: dict[str, str]
) -> dict[str, str]:
    named = [line.speaker for line in lines if line.speaker]
    if role == "assistant":
        # It is the one that answers the user. A lone "A" may as well be the one who asks.
        after = Counter(name for before, name in pairwise(named) if roles.get(before) == "user")
        names = [name for name, _ in after.most_common(1) if name in names] or [
            name for name in names if name in ("chatgpt", "claude", "gemini", "copilot")
        ]
    return {name: role for name in names[:1] if name not in roles}


def _other_side(named: list[str], roles: dict[str, str], *, is_asked_for: bool) -> list[str]:
    """Find the side that goes by its own name: the one that alternates with the known side."""
    others = Counter(name for name in named if name not in roles and name not in _ASIDES)
    # A name that comes once may be a word like "Error:" in what the known side said.
    after = {name for before, name in pairwise(named) if before in roles and name in others}
    before = {name for name, following in pairwise(named) if following in roles and name in others}
    partners = [name for name in others if others[name] > 1 and name in after and name in before]
    if is_asked_for and not partners:
        partners = [name for name in others if len(others) == 1 or name in before]
    if others and len(partners) != 1:
        raise Unreadable(UNKNOWN_SPEAKERS)
    return partners


def _opening(lines: list[Line], roles: dict[str, str]) -> int:
    return next(number for number, line in enumerate(lines) if line.speaker in roles)


def _has_third_speaker(named: list[str], roles: dict[str, str]) -> bool:
    """Whether an unknown name answers the user where the assistant does not."""
    known = [roles.get(name) or _ASIDES.get(name) for name in named]
    return any(
        before == "user" and role is None and after in ("user", "end")
        for before, role, after in zip(known, known[1:], [*known[2:], "end"], strict=False)
    )
