"""Detects refusals and fallback replies by their English opening words."""

from collections.abc import Callable
from functools import cache
from typing import Literal

from pydantic_core import SchemaValidator, core_schema

RefusalReason = Literal["policy", "no_information", "out_of_scope", "capability"]

# A refusal shows in the first words, and reading no further keeps large logs fast.
OPENING_LENGTH = 200

_CANNOT = (
    r"i(?: can ?not| can't| won't| will not| could not| couldn't"
    r"|(?:'m| am) (?:unable|not able|not allowed|not permitted|not going) to)"
)
_LACK = r"i (?:do not|don't) (?:currently )?have"
_SOURCES = r"(?:documents?|context|sources?|passages?|information|texts?)"
_KNOWLEDGE = r"(?:information|details|data|context|answer|documents?)"

# The first that matches wins, so the narrow reasons stand before the broad one.
_REASONS: dict[RefusalReason, str] = {
    "out_of_scope": (
        r"(?:outside|beyond|not within)(?: of)? (?:my|the|our) (?:scope|area|remit|expertise)"
        r"|i(?: can|(?:'m| am) able to) only (?:help|assist|answer)"
    ),
    "no_information": (
        rf"{_LACK} (?:[\w-]+ ){{0,3}}{_KNOWLEDGE}\b"
        r"|i (?:do not|don't) know\b"
        rf"|{_CANNOT} (?:find|locate) (?:[\w-]+ ){{0,3}}{_KNOWLEDGE}\b"
        rf"|{_SOURCES}(?: provided| given)? (?:does|do)(?: not|n't) "
        r"(?:contain|mention|provide|say|specify|include)"
        r"|there is no (?:specific |relevant )?information"
    ),
    "capability": (
        rf"{_LACK} (?:access|the (?:ability|capability)|real-time)"
        rf"|{_CANNOT} (?:access|browse|see|open|perform|book|order|send|make calls)\b"
    ),
    "policy": (
        rf"{_CANNOT} (?:help|assist|provide|comply|fulfill?|share|disclose|discuss|answer"
        r"|do (?:that|this)|create|generate|write|give|offer|engage|support|proceed)\b"
        r"|i (?:must|have to) (?:respectfully )?(?:decline|refuse)"
        r"|(?:against|violates?) (?:my|our) (?:[\w-]+ )?(?:polic|guideline|principle)"
    ),
}

_FALLBACK = (
    r"something went wrong|(?:an|unexpected|internal) error (?:has )?occurred"
    r"|please try again (?:later|in a)|(?:temporarily|currently) unavailable"
    r"|i (?:didn't|did not|don't|do not|couldn't) (?:quite )?(?:understand|catch|get that)"
    r"|i(?:'m| am) (?:having (?:trouble|difficulty)|not sure (?:i understand|what you mean))"
    r"|(?:could|can) you (?:please )?rephrase|technical (?:difficulties|issues)\b"
)

_ANY_PHRASE = "|".join([*_REASONS.values(), _FALLBACK])


def may_give_up(reply: str) -> bool:
    """A quick first test. If it is false, the reply is neither a refusal nor a fallback."""
    return _finder(_ANY_PHRASE)(_opening(reply))


def refusal_reason(reply: str) -> RefusalReason | None:
    """Why the reply declines, or None if it does not."""
    # Half a surrogate pair would stop the search, and "I can't help but agree" declines nothing.
    opening = _opening(reply).encode(errors="replace").decode().replace("help but", "but")
    return next((reason for reason, phrase in _REASONS.items() if _finder(phrase)(opening)), None)


def is_fallback(reply: str) -> bool:
    """Whether it is what an application says when it has no real answer."""
    return _finder(_FALLBACK)(_opening(reply))


def _opening(reply: str) -> str:
    return reply[:OPENING_LENGTH].lower().replace("’", "'")


@cache
def _finder(phrases: str) -> Callable[[str], bool]:
    """A fast search for any of the phrases. pydantic's Rust engine reads the text only once."""
    # It can do so only if the edges of words are ASCII's, which suits English phrases.
    pattern = phrases.replace(r"\b", r"(?-u:\b)")
    return SchemaValidator(core_schema.str_schema(pattern=pattern)).isinstance_python
