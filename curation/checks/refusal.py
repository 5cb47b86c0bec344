"""Replies that decline or give up, known by their English opening words."""

import re
from typing import Literal

RefusalReason = Literal["policy", "no_information", "out_of_scope", "capability"]

# A reply that declines says so at once, and reading no further keeps a million of them quick.
OPENING_LENGTH = 200

_CANNOT = (
    r"i(?: can ?not| can't| won't| will not| could not| couldn't"
    r"|(?:'m| am) (?:unable|not able|not allowed|not permitted|not going) to)"
)
_LACK = r"i (?:do not|don't) (?:currently )?have"
_SOURCES = r"(?:documents?|context|sources?|passages?|information|texts?)"
_KNOWLEDGE = r"(?:information|details|data|context|answer|documents?)"

# The first that matches wins, so the narrow reasons stand before the broad one.
_REASONS: dict[RefusalReason, re.Pattern[str]] = {
    "out_of_scope": re.compile(
        r"(?:outside|beyond|not within)(?: of)? (?:my|the|our) (?:scope|area|remit|expertise)"
        r"|i(?: can|(?:'m| am) able to) only (?:help|assist|answer)"
    ),
    "no_information": re.compile(
        rf"{_LACK} (?:[\w-]+ ){{0,3}}{_KNOWLEDGE}\b"
        r"|i (?:do not|don't) know\b"
        rf"|{_CANNOT} (?:find|locate) (?:[\w-]+ ){{0,3}}{_KNOWLEDGE}\b"
        rf"|{_SOURCES}(?: provided| given)? (?:does|do)(?: not|n't) "
        r"(?:contain|mention|provide|say|specify|include)"
        r"|there is no (?:specific |relevant )?information"
    ),
    "capability": re.compile(
        rf"{_LACK} (?:access|the (?:ability|capability)|real-time)"
        rf"|{_CANNOT} (?:access|browse|see|open|perform|book|order|send|make calls)\b"
    ),
    "policy": re.compile(
        rf"{_CANNOT} (?:help(?! but)|assist|provide|comply|fulfill?|share|disclose|discuss|answer"
        r"|do (?:that|this)|create|generate|write|give|offer|engage|support|proceed)\b"
        r"|i (?:must|have to) (?:respectfully )?(?:decline|refuse)"
        r"|(?:against|violates?) (?:my|our) (?:[\w-]+ )?(?:polic|guideline|principle)"
    ),
}

_FALLBACK = re.compile(
    r"something went wrong|(?:an|unexpected|internal) error (?:has )?occurred"
    r"|please try again (?:later|in a)|(?:temporarily|currently) unavailable"
    r"|i (?:didn't|did not|don't|do not|couldn't) (?:quite )?(?:understand|catch|get that)"
    r"|i(?:'m| am) (?:having (?:trouble|difficulty)|not sure (?:i understand|what you mean))"
    r"|(?:could|can) you (?:please )?rephrase|technical (?:difficulties|issues)\b"
)

# Every phrase above holds one of these, and most replies hold none. Ruling that out is far
# quicker than searching for the phrases.
_FIRST_PERSON = re.compile(
    r"i(?: (?:can(?: ?not|'t| only)|(?:won|couldn|don|didn)'t|(?:will|could|do|did) not"
    r"|must|have to)|(?:'m| am) (?:unable|not|able|having))"
)
_HINTS = (
    *("outside", "beyond", "not within", "there is no", "against", "violate", "went wrong"),
    *(" do not", " don't", " does", "error", "try again", "unavailable", "rephrase", "technical"),
)


def may_give_up(reply: str) -> bool:
    """A quick test. Where it says no, the reply is neither a refusal nor a fallback."""
    opening = _opening(reply)
    return any(map(opening.__contains__, _HINTS)) or bool(_FIRST_PERSON.search(opening))


def refusal_reason(reply: str) -> RefusalReason | None:
    """Why the reply declines, or None if it does not."""
    opening = _opening(reply)
    return next((reason for reason, phrase in _REASONS.items() if phrase.search(opening)), None)


def is_fallback(reply: str) -> bool:
    """Whether it is what an application says when it has no real answer."""
    return bool(_FALLBACK.search(_opening(reply)))


def _opening(reply: str) -> str:
    return reply[:OPENING_LENGTH].lower().replace("’", "'")
