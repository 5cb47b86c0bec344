"""Values that a label or phrase announces in running text: "my PIN is 0314", "dob=1990-02-01"."""

import re
from collections.abc import Iterator

from curation.redaction.findings import Finding
from curation.redaction.rules.cues import CUES, Cue, joined
from curation.redaction.rules.numbers import is_of_a_thing
from curation.redaction.rules.value_shapes import is_plain_word, value_at
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind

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
    rf"|[ \t:=#*,.>\]\"'`(-]{{1,8}}|(?<=:)\r?\n|\? ?"
    rf"|(?:\r?\n[ \t]{{1,16}})?value(?=[=:])|</t[dh]>\s{{0,20}}<td){{0,10}}"
)
_WANDERING = re.compile(
    r"(?i)(?:[a-z ,.!?'-]{0,50}?\b(?:(?:it|that)(?:'?s| is| was| might be| should be)|here it is)"
    r"|(?:(?! and | the | but )[a-z ,']){0,40}?\b(?:is|was|be|being))"
    r"[:,]? (?:either |maybe |probably )?"
)
_IS_MY = re.compile(r"(?i)(?<!\S)(?P<value>[^\s\d]{0,20}\d\S{0,30}) (?:is|was) my \Z")
_BIRTHPLACE = re.compile(r" (?:in|at) [^\d\n.]{2,40}? on (?:the )?")
# After these words, a shorter number is a year or a sum.
_SHORTEST_AFTER = {"account": 6, "acct": 6, "acc": 8, "routing": 6, "checking": 8, "savings": 8}
_VAGUE = ("account", "acc", "checking", "savings", "your code", "my code", "subscriber")
_BARE_NUMBER = re.compile(r"(?<![\w.,/#-])\d{7,17}(?![\w/-]|[.,]\d)")
_NEW_SENTENCE = re.compile(r"(?i)(?<!no|nr)(?<!num)(?<!acct)[.?] ")
_OR = re.compile(r",? or (?:maybe |possibly )?|, (?=\d+,? or )")
_STATES = re.compile(r"(?i)[:=]|\b(?:is|was|to|as|ist|es|est)\b|'s")
_ENDS_CLAUSE = re.compile(r"[.,;!]?(?:\s*\Z|\s*\n| and\b)|[.,;!] ")
_PASSPHRASE = re.compile(r"[a-z]{3,12}(?: (?!and\b)[a-z]{3,12}\b){1,7}")
_OF_A_THING = re.compile(r"(?i)(?:gift|graphics|video|sim|sd|error|status|page|next)[ _-]?\Z")
_LAST_FOUR = re.compile(
    r"(?i)(?:\bend(?:ing|s)(?: in| with)?:? [*x]{0,12}|[*•x]{4}[ -]?)(\d{4})(?![\w-]|[.,]\d)"
)
_OF_A_CARD = re.compile(r"(?i)card|visa|amex|account|acct|ssn|number|phone|\*{4}|•|xxxx")
# Words that say what is wrong with a password, and are never the password.
_STATE_OF_A_SECRET = re.compile(
    r"(?i)\w+(?:ed|ing|ble|ly)|wrong|(?:in)?correct|(?:in)?valid|weak|strong|short|long|empty|blank"
    r"|secure|safe|secret|private|optional|unique|fine|good|bad|old|new|lost|reset|gone|right|same"
    r"|important|mandatory|necessary|sensitive|different|ready|simple|password|str|string|text"
    r"|characters|letters|digits|minimum"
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
            if found[0].lower().startswith("pin"):
                yield from _accounts_beside(text, *span)
    for found in _LAST_FOUR.finditer(text):
        if _OF_A_CARD.search(text, max(found.start() - 40, 0), found.end()):
            yield Finding("CARD", *found.span(1))


def _accounts_beside(text: str, start: int, end: int) -> Iterator[Finding]:
    """Long numbers near a PIN, which are probably the account that it opens."""
    for number in _BARE_NUMBER.finditer(text, max(start - 60, 0), end + 60):
        is_whole = not text[number.end() : number.end() + 1].isalnum()
        if is_whole and not is_of_a_thing(text, number.start()):
            yield Finding("ACCOUNT", *number.span())


def alternatives(cue: Cue, text: str, end: int, lexicon: Lexicon) -> Iterator[Finding]:
    """Further values that are offered after the first, as in "either 3941 or 0314"."""
    while cue.shape in ("pin", "number", "phone", "date") and (gap := _OR.match(text, end)):
        if not (span := value_at(cue.shape, text, gap.end(), lexicon)):
            return
        yield Finding(cue.kind, *span)
        end = span[1]


def passphrase_at(text: str, start: int, *, fewest_words: int) -> tuple[int, int] | None:
    """The span of a passphrase: words that end a clause and include no function word."""
    found = _PASSPHRASE.match(text, start)
    words = found[0].split() if found else []
    if not found or len(words) < fewest_words or not word_lists.NEVER_NAMES.isdisjoint(words):
        return None
    states = sum(bool(_STATE_OF_A_SECRET.fullmatch(word)) for word in words)
    is_clause = states > (len(words) > 3) or not _ENDS_CLAUSE.match(text, found.end())
    return None if is_clause else found.span()


def _just_after(cue: Cue, found: re.Match[str], lexicon: Lexicon) -> tuple[int, int] | None:
    if not (link := _LINK.match(found.string, found.end())):
        return None
    start = link.end() - (cue.shape == "phone" and link[0].endswith("("))
    is_stated = cue.shape == "password" and link[0].endswith(("is ", ": "))
    if is_stated and (phrase := passphrase_at(found.string, start, fewest_words=3)):
        return phrase
    span = value_at(cue.shape, found.string, start, lexicon)
    return (
        span
        if span and _is_announced(cue, found[0], link[0], found.string, span, lexicon)
        else None
    )


def _just_before(cue: Cue, found: re.Match[str], lexicon: Lexicon) -> tuple[int, int] | None:
    """A value before its cue, as in "7402 is my PIN"."""
    before = _IS_MY.search(found.string, max(found.start() - 60, 0), found.start())
    if not before or is_of_a_thing(found.string, before.start()):
        return None
    span = value_at(cue.shape, found.string, before.start(), lexicon)
    return span if span and span[1] <= before.end("value") else None


def _soon_after(cue: Cue, found: re.Match[str], lexicon: Lexicon) -> tuple[int, int] | None:
    """A value a few words on, as in "I found my PIN again. Maybe it was 7402"."""
    text, words = found.string, found[0].lower()
    if cue.shape not in ("pin", "number", "date") or words in _VAGUE:
        return None
    gap = (_BIRTHPLACE if words == "born" else _WANDERING).match(text, found.end())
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
    if words.lower() in ("your code", "my code"):
        return value.replace(" ", "").isdigit() and len(value) >= 5
    if fewest := _SHORTEST_AFTER.get(words.lower()):
        return len(value) >= fewest
    if cue.shape == "key":
        return bool(link.strip(".-")) and not re.match(r"[_.]|/[a-z-]+(?:/|\Z)", value)
    if cue.shape == "password":
        return _is_password(link, value, bool(_ENDS_CLAUSE.match(text, span[1])), lexicon)
    if cue.shape == "user":
        is_label = link == ": " and not text[span[1] : span[1] + 1].strip("\r\n,")
        is_strange = lexicon.kind_of(value) is WordKind.UNKNOWN and value.islower()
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
        is_handle = is_handle or bool(re.fullmatch(r"[a-z]\.[a-z]{4,}", value))
        is_set = link.strip(" \"'") in ("=", "is") and not is_plain_word(value, lexicon)
        return is_handle or (is_set and (words != "user" or " " not in link))
    if is_plain_word(value, lexicon):
        return link[-1] in "\"'`" and len(link) > 1
    return has_digit or "_" in value or "." in value or bool(_STATES.search(link))
