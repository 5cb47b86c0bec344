"""Values that a label or phrase announces in running text: "my PIN is 0314", "dob=1990-02-01"."""

import re
from collections.abc import Iterator

from curation.redaction.cues import CUES, Cue, joined
from curation.redaction.findings import Finding
from curation.redaction.lexicon import Lexicon, Standing
from curation.redaction.numbers import is_of_a_thing
from curation.redaction.value_shapes import is_plain_word, value_at

_BY_GROUP = {
    f"c{place}": cue
    for place, cue in enumerate(CUES.values())
    if cue.shape not in ("name", "address", "ip")
}
_CUE = re.compile(
    r"(?:(?<![^\W_])|(?<=[a-z])(?=[A-Z]))(?=[A-Za-z2])(?i:"
    + "|".join(f"(?P<{group}>{joined(c.words, '[ _-]?')})" for group, c in _BY_GROUP.items())
    + r")(?![^\W\d_])"
)
_FILLER = (
    r"is|was|are|be|'s|to|as|of|on|in|the|my|it|it's|its|should|would|will|now|still|actually|just"
    r"|number|no|nr|id|code|set|changed|reset|been|has|reads|ist|es|est|é|lautet|i|think|believe"
    r"|either|maybe|probably|like"
)
# "for my savings account is", "(UK):"
_ASIDE = (
    r"(?: (?:for|on|of|at|from|with|i)(?: [\w'.-]{1,20}){1,5}?(?= is | was | are |:)"
    r"| ?\([^()\n]{1,25}\))?"
)
_LINK = re.compile(
    rf"(?i){_ASIDE}(?:(?:{_FILLER})(?![\w'@-]|\.\w)"
    rf"|[ \t:=#*,.>\]\"'`(-]{{1,8}}|(?<=:)\r?\n|\? ?){{0,10}}"
)
_WANDERING = re.compile(
    r"(?i)(?:[a-z ,.!?'-]{0,50}?\b(?:(?:it|that)(?:'?s| is| was| might be| should be)|here it is)"
    r"|(?:(?! and | the | but )[a-z ,']){0,40}?\b(?:is|was|be|being))"
    r"[:,]? (?:either |maybe |probably )?"
)
_IS_MY = re.compile(r"(?i)(?<!\S)(?P<value>[^\s\d]{0,20}\d\S{0,30}) (?:is|was) my \Z")
_NEW_SENTENCE = re.compile(r"(?i)(?<!no|nr)(?<!num)(?<!acct)[.?] ")
_OR = re.compile(r",? or (?:maybe |possibly )?|, (?=\d+,? or )")
_STATES = re.compile(r"(?i)[:=]|\b(?:is|was|to|as|ist|es|est)\b|'s")
_ENDS_CLAUSE = re.compile(r"[.,;!]?(?:\s*\Z|\s*\n| and\b)|[.,;!] ")
_OF_A_THING = re.compile(r"(?i)(?:gift|graphics|video|sim|sd|error|status|page|next)[ _-]?\Z")
_LAST_FOUR = re.compile(
    r"(?i)(?:\bend(?:ing|s)(?: in| with)?:? [*x]{0,12}|[*•x]{4}[ -]?)(\d{4})(?![\w-]|[.,]\d)"
)
_OF_A_CARD = re.compile(r"(?i)card|visa|amex|account|number|phone|\*{4}|•|xxxx")
# Words that say what is wrong with a password, and are never the password.
_STATE_OF_A_SECRET = re.compile(
    r"(?i)\w+(?:ed|ing|ble|ly)|wrong|(?:in)?correct|(?:in)?valid|weak|strong|short|long|empty|blank"
    r"|secure|safe|secret|private|optional|unique|fine|good|bad|old|new|lost|reset|gone|right|same"
    r"|important|mandatory|necessary|sensitive|different|ready|simple|password|str|string|text"
)


def find(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    if len(text) < 6:
        return
    for found in _CUE.finditer(text):
        cue = _BY_GROUP[str(found.lastgroup)]
        if _OF_A_THING.search(text, max(found.start() - 10, 0), found.start()):
            continue
        span = _just_after(cue, found, lexicon) or _soon_after(cue, found, lexicon)
        if span := span or _just_before(cue, found, lexicon):
            yield Finding(cue.kind, *span)
            yield from alternatives(cue, text, span[1], lexicon)
    for found in _LAST_FOUR.finditer(text):
        if _OF_A_CARD.search(text, max(found.start() - 40, 0), found.end()):
            yield Finding("CARD", *found.span(1))


def alternatives(cue: Cue, text: str, end: int, lexicon: Lexicon) -> Iterator[Finding]:
    """The rest of "either 3941 or 0314"."""
    while cue.shape in ("pin", "number", "phone", "date") and (gap := _OR.match(text, end)):
        if not (span := value_at(cue.shape, text, gap.end(), lexicon)):
            return
        yield Finding(cue.kind, *span)
        end = span[1]


def _just_after(cue: Cue, found: re.Match[str], lexicon: Lexicon) -> tuple[int, int] | None:
    if not (link := _LINK.match(found.string, found.end())):
        return None
    start = link.end() - (cue.shape == "phone" and link[0].endswith("("))
    span = value_at(cue.shape, found.string, start, lexicon)
    return (
        span
        if span and _is_announced(cue, found[0], link[0], found.string, span, lexicon)
        else None
    )


def _just_before(cue: Cue, found: re.Match[str], lexicon: Lexicon) -> tuple[int, int] | None:
    """As in "7402 is my PIN"."""
    before = _IS_MY.search(found.string, max(found.start() - 60, 0), found.start())
    if not before or is_of_a_thing(found.string, before.start()):
        return None
    span = value_at(cue.shape, found.string, before.start(), lexicon)
    return span if span and span[1] <= before.end("value") else None


def _soon_after(cue: Cue, found: re.Match[str], lexicon: Lexicon) -> tuple[int, int] | None:
    """A value a few words on, as in "I found my PIN again. Maybe it was 7402"."""
    text = found.string
    if cue.shape not in ("pin", "number", "date") or found[0].lower() in ("account", "born"):
        return None
    gap = _WANDERING.match(text, found.end())
    span = gap and value_at(cue.shape, text, gap.end(), lexicon)
    if not gap or not span or is_of_a_thing(text, span[0]) or _CUE.search(text, *gap.span()):
        return None
    return span if span[1] - span[0] >= (4 if cue.shape == "pin" else 6) else None


def _is_announced(
    cue: Cue, words: str, link: str, text: str, span: tuple[int, int], lexicon: Lexicon
) -> bool:
    value = text[span[0] : span[1]]
    if _NEW_SENTENCE.search(words + link) and cue.shape not in ("date", "pin", "phone"):
        return False
    if words.lower() in ("account", "acct", "routing"):
        return len(value) >= 6
    if cue.shape == "key":
        return bool(link.strip(".-")) and not re.match(r"[_.]|/[a-z-]+(?:/|\Z)", value)
    if cue.shape == "password":
        return _is_password(link, value, bool(_ENDS_CLAUSE.match(text, span[1])), lexicon)
    if cue.shape == "user":
        is_label = link == ": " and not text[span[1] : span[1] + 1].strip("\r\n,")
        is_strange = lexicon.standing(value) is Standing.UNKNOWN and value.islower()
        if is_label and is_strange and not lexicon.is_usual(value.rstrip(value[-1])):
            return True
        return _is_user_name(words.lower(), link, value, lexicon)
    if cue.shape == "date" and words.lower() == "born":
        return not value.isdigit() or "I " in text[max(span[0] - 20, 0) : span[0]].upper()
    return True


def _is_password(link: str, value: str, ends_clause: bool, lexicon: Lexicon) -> bool:
    if not link or link in (".", "-"):
        return False
    if link[-1] in "\"'`":
        return value[0] not in " ,:)" and len(link) > 1
    if not is_plain_word(value, lexicon):
        is_odd = not value.replace("-", "").replace("_", "").isalpha()
        return is_odd or bool(_STATES.search(link))
    is_state = _STATE_OF_A_SECRET.fullmatch(value) or len(value) < 5
    return ends_clause and not is_state and bool(re.search(r"(?:[:=]|\bis) ?\Z", link))


def _is_user_name(words: str, link: str, value: str, lexicon: Lexicon) -> bool:
    if (
        not link
        or link in (".", "-")
        or re.fullmatch(r"(?:self|user|args|request)\..*|\w*_id", value)
    ):
        return False
    has_digit = any(character.isdigit() for character in value)
    if words in ("user", "login", "handle", "uid"):
        is_handle = (has_digit and value[0].isalpha() and len(value) > 4) or value[0] == "@"
        is_set = link.strip(" \"'") in ("=", "is") and not is_plain_word(value, lexicon)
        return is_handle or (is_set and (words != "user" or " " not in link))
    if is_plain_word(value, lexicon):
        return link[-1] in "\"'`" and len(link) > 1
    return has_digit or "_" in value or "." in value or bool(_STATES.search(link))
