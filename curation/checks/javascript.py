"""Pieces for writing a check's `javascript` method.

A script can use `said` (the answer), `calls`, `steps`, `shows` and the helper functions that
`golden/exporters/javascript.py` defines. `benchmarks/check_exports.py` verifies that scripts and
`evaluate` give the same results.
"""

import re
from itertools import pairwise
from typing import NamedTuple

from curation.checks.attempt import CheckedCase
from curation.checks.base import Check, TextCheck
from curation.model.json_line import json_line

# promptfoo renders every text with Nunjucks, which would take these braces for its tags.
TEMPLATE_BRACE = re.compile(r"\{(?=[{%#])|(?<=#)\}")
TEXTS = "[textOf(subject), ...stringsIn(subject === said ? jsonIn(said) : subject)]"
NOT_SHOWN = "cannotTell('the response does not show every tool call')"
_IS_UP = "if (!calls.length && isDown(jsonIn(answer))) cannotTell('it is an error or empty');"


def literal(value: object) -> str:
    """The value as a JavaScript literal, with template tags escaped."""
    return TEMPLATE_BRACE.sub(lambda found: f"\\u{ord(found[0]):04x}", json_line(value))


def lines(*each: str) -> str:
    return "\n".join(each)


def fitting(given: str, wanted: str, spelling: str = "any type") -> str:
    """An expression for whether the `given` arguments have the `wanted` ones."""
    same = {"exact": "", "any type": ", sameValue", "any case": ", sameFolded"}[spelling]
    return f"fits({given}, {wanted}{same})"


def subject(field: str | None) -> str:
    """Define `subject` as the answer or as one of its fields."""
    if field is None:
        return "const subject = said;"
    return lines(
        f"const subject = atPath(jsonIn(said), {literal(field)});",
        "if (subject === undefined) return false;",
    )


def search(check: TextCheck, case: CheckedCase, test: str) -> str:
    """Return whether some `text` meets `test`, or for a check that forbids, whether none does."""
    negation = "!" if check.traits.forbids else ""
    body = lines(subject(check.field), f"return {negation}{TEXTS}.some(text => {test});")
    return unless_error(check, case, body)


def unless_error(check: Check, case: CheckedCase, body: str) -> str:
    """Keep an error object from passing a check that forbids."""
    return if_up(check, case, body) if check.traits.forbids else body


def if_up(check: Check, case: CheckedCase, body: str) -> str:
    """Keep an empty or error object from passing, unless the case reads its fields."""
    reads_fields = any(each.json_paths() for each in (*case.all_checks(), check))
    return body if reads_fields else lines(_IS_UP, body)


WORD_CHARACTERS = r"\p{Alpha}\p{M}\p{Nd}\p{Pc}\p{Join_C}"

_WORD = f"[{WORD_CHARACTERS}]"
_FLAGS = re.compile(r"\(\?([ims]+)\)")
_ESCAPE = r"\\(?:x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[pP]\{\w+\}|.)"
_TOKEN = re.compile(
    rf"(?P<escape>{_ESCAPE})"
    r"|(?P<set>\[\^?\]?(?:\\.|[^\]\\])*\])"
    r"|(?P<group>\((?:\?(?:[:=!]|<[=!]|P<\w+>))?(?![?*]))"
    r"|(?P<repeat>(?:[*+?]|\{(?:[0-9]+|[0-9]*,[0-9]*)\})[?+]?)"
    # Flags, atomic groups, conditions and fuzzy matches such as {e<=1}.
    r"|(?P<unknown>\(|\{[deis0-9])"
    r"|(?P<character>.)",
    re.DOTALL,
)
_SET_MEMBER = re.compile(rf"{_ESCAPE}|.", re.DOTALL)
_SPELLED_ALIKE = re.compile(r"\\(?:[fnrtv]|[xu][0-9a-fA-F]+|[pP]\{[LMNPSZ][a-z]?\})")
_ASSERTIONS = ("(?=", "(?!", "(?<=", "(?<!", "^", "$", r"\A", r"\Z")
_CLASSES = {r"\d": r"\p{Nd}", r"\D": r"\P{Nd}", r"\s": r"\p{space}", r"\S": r"\P{space}"}
_OUTSIDE_SETS = {
    r"\w": _WORD,
    r"\W": f"[^{WORD_CHARACTERS}]",
    r"\b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
    r"\B": f"(?:(?<={_WORD})(?={_WORD})|(?<!{_WORD})(?!{_WORD}))",
    r"\A": "^",
    r"\Z": "$",
}


class _Untranslatable(Exception):
    pass


class JavascriptPattern(NamedTuple):
    source: str
    ignore_case: bool


def leading_flags(pattern: str) -> tuple[str, str]:
    """The letters of an opening `(?ims)`, and the pattern after it."""
    found = _FLAGS.match(pattern)
    return (found[1], pattern[found.end() :]) if found else ("", pattern)


def in_javascript(pattern: str) -> JavascriptPattern | None:
    r"""Translate a Python pattern for JavaScript's `u` mode, or None if that is not possible.

    The same pattern means something else there: `\w`, `\d` and `\b` know only ASCII, `.` stops at
    more than a line feed, and `$` does not match before a final one.
    """
    flags, body = leading_flags(pattern)
    tokens = list(_TOKEN.finditer(body))
    if _repeats_an_assertion(tokens):
        return None
    try:
        source = "".join(_translated(token, flags) for token in tokens)
    except _Untranslatable:
        return None
    return JavascriptPattern(source, "i" in flags)


def _repeats_an_assertion(tokens: list[re.Match[str]]) -> bool:
    """Whether a quantifier follows an assertion, as in `(?=a)?`, which JavaScript refuses."""
    opened: list[str] = []
    for token, following in pairwise(tokens):
        if token.lastgroup == "group":
            opened.append(token[0])
        begun_by = opened.pop() if token[0] == ")" and opened else token[0]
        if following.lastgroup == "repeat" and begun_by in _ASSERTIONS:
            return True
    return False


def _translated(token: re.Match[str], flags: str) -> str:
    text = token[0]
    match token.lastgroup:
        case "escape":
            return _OUTSIDE_SETS.get(text) or _escape(text)
        case "set":
            return _set(text)
        case "group":
            return "(" if text.startswith("(?P") else text
        case "repeat" if not text[1:].endswith("+"):
            return text.replace("{,", "{0,")
        case "character":
            return _operators(flags).get(text) or _literal(text)
    raise _Untranslatable


def _operators(flags: str) -> dict[str, str]:
    return {
        ".": "[^]" if "s" in flags else r"[^\n]",
        "^": r"(?<=^|\n)" if "m" in flags else "^",
        "$": r"(?=\n|$)" if "m" in flags else r"(?=\n?$)",
        "|": "|",
        ")": ")",
    }


def _set(text: str) -> str:
    opening = "[^" if text.startswith("[^") else "["
    members = text[len(opening) : -1]
    # POSIX's [:alpha:], and what would be a range from or to a whole class.
    if "[:" in members or re.search(r"\\[dswDS]-.|.-\\[dswDSpP]|\}-.", members, re.DOTALL):
        raise _Untranslatable
    return opening + "".join(map(_set_member, _SET_MEMBER.findall(members))) + "]"


def _set_member(text: str) -> str:
    if text in ("-", r"\-"):
        return text
    if text == r"\w":
        return WORD_CHARACTERS
    return _escape(text) if len(text) > 1 else _literal(text)


def _escape(text: str) -> str:
    if _SPELLED_ALIKE.fullmatch(text):
        return text
    if text in _CLASSES:
        return _CLASSES[text]
    if text[1].isalnum():
        raise _Untranslatable
    return _literal(text[1])


def _literal(character: str) -> str:
    return f"\\{character}" if character in r"^$\.*+?()[]{}|" else character
