"""Reads a transcript: plain text in which each turn begins with its speaker and a colon."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from curation.logs.files.field_names import plain_name, usual
from curation.logs.files.records import Unreadable
from curation.logs.normalize.content import Turn
from curation.logs.normalize.third_speakers import is_addressing, is_label, speaks_in_a_reply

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
_LOGGER = "logger"
_ASIDES = {"system": "system", "tool": "tool", "toolresult": "tool"}

_TIME = r"\d[\d:./, T-]{2,28}\d(?: ?[AaPp][Mm]|Z| UTC)?"
_NAME = r"[^\W\d_][\w.'’-]{0,24}(?: [\w.'’-]{1,24}){0,2}?"
_SPEAKER = re.compile(
    rf"[ \t]{{0,16}}(?P<mark>#{{1,4}} |[>*-] |\d{{1,3}}[.)] )?"
    rf"(?:[\[(]{_TIME}[\])] ?|{_TIME}(?: -)? )?"
    rf"(?P<bold>\*\*|__)?\[?(?P<name>{_NAME})\]?(?: said)?"
    r"(?: ?[\[(](?P<note>[^\])\n]{1,40})[\])])?"
    r"(?(bold)(?:(?P=bold) ?[:：]|[:：](?P=bold))|(?: ?[:：]|(?P<prompt>> )))(?!//)[ \t]*"
)
_STAMP = re.compile(rf"[\[(]{_TIME}[\])]|(?=\S{{8}}){_TIME}(?= )")
# What Python's logging and its like write before a message: a time, a level and a logger's name.
_LOGGED = re.compile(
    rf"(?:\[?{_TIME}\]?[ :|-]{{1,5}}(?:\[?[\w.]{{1,40}}\]?[ :|-]{{1,5}})??)?"
    r"\[?(?:DEBUG|INFO|WARN(?:ING)?|ERROR|CRITICAL)(?: *\]|\b)[ :|-]{1,12}"
    r"(?:[\w.:<>]{1,60} +[|-] |\[[\w.:]{1,60}\]:? |[\w.]{1,40}:(?=[^\W\d]+: )"
    r"|(?:root|__main__|\w+\.[\w.]+): )?"
)
# Guanaco's turns follow one another on one line.
_INLINE = re.compile(r"(?<!\n)(?=### (?:Human|Assistant):)")
_LINE_END = re.compile(r"\r\n?|\n")


class Line(NamedTuple):
    text: str
    # The name before its colon, simplified, or an empty string. The rest of the line follows it.
    speaker: str = ""
    rest: str = ""
    # The form of the time or the logger's prefix that it begins with, and its mark as a list item.
    stamp: str = ""
    mark: str = ""


def lines_of(texts: Iterable[str]) -> Iterator[Line]:
    """Find the name at the start of each line. A block of code has no speakers."""
    in_code = False
    for text in texts:
        logged = _LOGGED.match(text)
        found = _SPEAKER.match(text, logged.end() if logged else 0)
        name = _name_in(found) if found else ""
        # A chat in a terminal has prompts such as "user> ", but so has pasted work in "mysql> ".
        if found and found["prompt"] and not is_usual_speaker(name):
            found, name = None, ""
        # A fence that a cut-off reply left open must not swallow the turns after it.
        in_code = in_code and not (found and text[:1].isupper() and name in _SURE["user"])
        if in_code:
            yield Line(text)
        else:
            stamp = _LOGGER if logged else _form_of_time(text)
            rest, mark = (text[found.end() :], found["mark"] or "") if found else ("", "")
            yield Line(text, name, rest, stamp, mark.lstrip("0123456789"))
        in_code ^= text.count("```") % 2 == 1


def _form_of_time(text: str) -> str:
    found = _STAMP.match(text)
    return re.sub(r"\d+| ?[AaPp][Mm]", "", found[0]) if found else ""


def is_usual_speaker(name: str) -> bool:
    return any(name in names for names in _SURE.values())


def _name_in(found: re.Match[str]) -> str:
    """In "Maria (Agent)" it is the note that names the side, and "User 2" is still the user."""
    note, name = plain_name(found["note"] or ""), plain_name(found["name"])
    for each in (name.rstrip("0123456789"), note):
        if is_usual_speaker(each):
            return each
    return name


def is_transcript(text: str) -> bool:
    """Whether both sides speak in a text, under their usual names."""
    return {"user", "assistant"} <= set(_known_roles(_lines(text)).values())


def read_transcript(text: str, assistants: Iterable[str] = ()) -> list[Turn]:
    """Read the turns. What comes before the first of them is kept as the system prompt."""
    lines = _lines(text)
    return turns_of(lines, roles_in(lines, assistants))


def turns_of(lines: list[Line], roles: dict[str, str]) -> list[Turn]:
    """A line that has a time as the turns do, but no speaker, is an event and nobody's words."""
    stamps = _stamps(lines, roles)
    turns: list[tuple[str, list[str]]] = [("system", [])]
    for line in lines:
        if role := roles.get(line.speaker):
            turns.append((role, [line.rest]))
        elif line.stamp in stamps and turns[-1][0] != "system":
            turns.append(("system", [line.text]))
        else:
            turns[-1][1].append(line.text)
    said = [(role, "\n".join(map(str.rstrip, own)).strip()) for role, own in turns]
    # A prompt for completion ends with the name of the assistant, who has yet to speak.
    return [{"role": role, "content": words} for role, words in said if words]


def _stamps(lines: list[Line], roles: dict[str, str]) -> set[str]:
    return {line.stamp for line in lines if line.speaker in roles} - {""}


def spoken_lines(text: str) -> list[Line]:
    """The lines of a text, or none if fewer than two of them begin with a name."""
    lines = _lines(text) if text.count(":") + text.count("：") > 1 else []
    return lines if sum(bool(line.speaker) for line in lines) > 1 else []


def _lines(text: str) -> list[Line]:
    return list(lines_of(_LINE_END.split(_INLINE.sub("\n", text))))


def roles_in(
    lines: list[Line], assistants: Iterable[str] = (), known: dict[str, str] | None = None
) -> dict[str, str]:
    """Give each speaker a role. Raises `Unreadable` if that would be a guess.

    `known` has the roles that the rest of the file has shown.
    """
    named = [line.speaker for line in lines if line.speaker]
    given = {name: "assistant" for name in map(plain_name, assistants) if name in named}
    shown = {name: role for name, role in (known or {}).items() if name in named}
    roles = _known_roles(lines, shown | given)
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
    # Whoever names only an assistant that needs no naming says that there is no other.
    is_settled = bool(given) and given.keys() <= _known_roles(lines).keys()
    if not is_settled and _has_speaker_within_a_turn(lines, roles, is_dense=is_dense):
        raise Unreadable(UNKNOWN_SPEAKERS)
    opens = named[0] == "system"
    return {name: role for name, role in _ASIDES.items() if is_dense or opens} | roles


def _known_roles(lines: list[Line], given: dict[str, str] | None = None) -> dict[str, str]:
    quoted = _quoted_speakers(lines)
    named = dict.fromkeys(x.speaker for x in lines if x.speaker and x.speaker not in quoted)
    roles = dict(given or {})
    for role, sure in _SURE.items():
        roles = {name: role for name in named if name in sure} | roles
    for role, likely in _LIKELY.items():
        if role not in roles.values():
            roles |= _likeliest(lines, role, [name for name in likely if name in named], roles)
    return roles


def _quoted_speakers(lines: list[Line]) -> set[str]:
    """The cast of a script that a reply introduces, as "Customer" and "Agent" after "Here:"."""
    seen: set[str] = set()
    spoken = [line for line in lines if line.text.strip()]
    for before, first, second in zip(spoken, spoken[1:], spoken[2:], strict=False):
        seen.add(before.speaker)
        cast = {first.speaker, second.speaker} - seen
        are_both_sides = all(not seen.isdisjoint(sure) for sure in _SURE.values())
        if are_both_sides and before.text.rstrip(" *").endswith((":", "：")) and len(cast) == 2:
            return cast
    return set()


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


def _has_speaker_within_a_turn(lines: list[Line], roles: dict[str, str], *, is_dense: bool) -> bool:
    """Whether a line that would continue a turn is the turn of someone who has no role."""
    starts = [number for number, line in enumerate(lines) if line.speaker in roles]
    stamps, marks = _stamps(lines, roles), {lines[number].mark for number in starts}
    for start, end in pairwise([*starts, len(lines)]):
        named, is_introduced, before = [], False, lines[start].rest
        for line in lines[start + 1 : end]:
            # What follows "Here it is:" belongs to the turn.
            is_introduced |= before.rstrip(" *").endswith((":", "："))
            before = line.text.strip() or before
            if not line.speaker or line.speaker in _ASIDES or is_label(line.speaker):
                continue
            if line.stamp in stamps:
                if line.stamp != _LOGGER or is_addressing(line.speaker, line.rest):
                    return True
            elif not (is_introduced or lines[start].stamp) and line.mark in marks:
                named.append((line.speaker, line.rest))
        # A user may paste other people's words, and the assistant then answers.
        next_role = roles[lines[end].speaker] if end < len(lines) else ""
        is_pasted = (roles[lines[start].speaker], next_role) == ("user", "assistant")
        if not is_pasted and speaks_in_a_reply(named, lines[start].rest, is_dense=is_dense):
            return True
    return False
