"""Values that something outside their text announces: a key, a column heading or a question."""

import re
from collections.abc import Iterator

from curation.redaction import addresses, cued_names, cued_values, word_lists
from curation.redaction.cues import CUES, LATE, MAYBE_NAME, SPEAKER
from curation.redaction.findings import Coverage, Finding
from curation.redaction.lexicon import Lexicon, Standing
from curation.redaction.numbers import is_of_a_thing
from curation.redaction.value_shapes import is_plain_word, is_stand_in, value_at
from curation.redaction.views import MASK

# What a schema, a form or an error has in place of a value.
_NO_VALUE = re.compile(
    r"(?i)\W*|str(?:ing)?|int(?:eger)?|number|object|text|n/?a|none|null|nil|true|false|yes|no|tbd"
    r"|unknown|required|optional|missing|invalid|redacted|hidden|anonymous|default|guest|test|human"
    r"|not \w+|(?:example_)?(?:user|assistant)|customer|system|\{.*\}|<.*>|\[.*\]"
)
_LONGEST_VALUE = 200
_LONGEST_REPLY = 500
_OFFERED = re.compile(r"(?i)(?:\A\s*|\b(?:it'?s|it is|it was|either|maybe|try)[:,]? )\Z")
_ENDS_AN_ANSWER = re.compile(r"[.,!?]?\s*\Z|[.,!?] | or | i think")
_WORD_START = re.compile(r"(?<![\w$€£@/])(?<![\dA-Z][#.:-])[\w+(]")
_OPENER = re.compile(
    r"(?i)(?:(?:sure|yes|yeah|yep|ok(?:ay)?|oh|um+|hi|hello|of course|sorry|it'?s|it is|it was"
    r"|that'?s|that is|that would be|i'?m|i am|this is|i think|try|use|just|under"
    r"|for)[\s,.!:]+){0,4}"
)


def find_by_key(cue_name: str, text: str, lexicon: Lexicon) -> Iterator[Finding]:
    value = text.strip()
    if (cue_name not in CUES and cue_name not in (MAYBE_NAME, SPEAKER)) or _NO_VALUE.fullmatch(
        value
    ):
        return
    if kind := _kind_of_whole(cue_name, value, lexicon):
        start = text.index(value)
        yield Finding(kind, start, start + len(value))


def _kind_of_whole(cue_name: str, value: str, lexicon: Lexicon) -> str | None:
    if cue_name in (SPEAKER, MAYBE_NAME, "user") and _is_full_name(value, lexicon):
        return "PERSON"
    if cue_name == MAYBE_NAME:
        return None
    if cue_name == SPEAKER:
        is_role = all(is_plain_word(word, lexicon) for word in re.split(r"[ _]", value))
        return None if is_role else "USERNAME"
    cue = CUES[cue_name]
    return cue.kind if _fills(cue.shape, value, lexicon) else None


def _is_full_name(value: str, lexicon: Lexicon) -> bool:
    words = value.split()
    if not 0 < len(words) <= 4 or not lexicon.is_given_name(words[0]):
        return False
    if len(words) == 1:
        return value.istitle() and lexicon.standing(value) is not Standing.PRODUCT
    return all(lexicon.standing(w) is not Standing.ORDINARY and w.isalpha() for w in words[1:])


def _fills(shape: str, value: str, lexicon: Lexicon) -> bool:
    """Whether the whole value is of the key's kind. A sentence about one is not."""
    words = value.split()
    digits = sum(character.isdigit() for character in value)
    if shape == "key":
        return len(words) <= 2 and value_at(shape, value, 0, lexicon) is not None
    if len(value) > _LONGEST_VALUE or (_is_sentence(words) and not digits):
        return False
    if shape == "password":
        return not is_stand_in(value) or value.islower()
    if shape == "name":
        return len(words) <= 8 and "/" not in value and digits < len(value) / 2
    if shape == "address":
        return not re.match(r"0x|\w+://|[\d.:]{7,}\Z|\S+@|(?i:home|work|billing|shipping)\Z", value)
    if shape == "user":
        return len(words) == 1 and "@" not in value[1:]
    if shape == "email":
        return len(words) == 1 and "@" in value
    fewest = {"phone": 6, "card": 12, "date": 1, "ip": 4, "postcode": 2}.get(shape, 3)
    is_amount = shape == "number" and re.fullmatch(r"[-$€£]?[\d,]+\.\d\d?", value)
    letters = sum(word.isalpha() and len(word) > 4 for word in words)
    return digits >= fewest and letters <= (shape == "date") and not is_amount


def _is_sentence(words: list[str]) -> bool:
    return len(words) > 2 and any(word.lower() in word_lists.FUNCTION_WORDS for word in words)


def find_in_reply(
    asked: tuple[str, ...], text: str, found: list[Finding], lexicon: Lexicon
) -> Iterator[Finding]:
    """The answer to "What is your PIN?", where nothing in the reply itself announces it."""
    found = list(found)
    for name in asked:
        cue = CUES[name.removeprefix(LATE)]
        if any(finding.kind == cue.kind for finding in found):
            continue
        taken = Coverage(len(text), (f for f in found if f.kind not in ("PHONE", "PERSON")))
        spans = _answers(cue.shape, text[:_LONGEST_REPLY], lexicon)
        if name.startswith(LATE):
            spans = (span for span in spans if _is_late_answer(text, *span))
        if span := next((span for span in spans if not taken.touches(*span)), None):
            found.append(Finding(cue.kind, *span))
            yield found[-1]
            yield from cued_values.alternatives(cue, text, span[1], lexicon)


def _is_late_answer(text: str, start: int, end: int) -> bool:
    is_offered = _OFFERED.search(text, max(start - 30, 0), start)
    return bool(is_offered and end - start >= 4 and _ENDS_AN_ANSWER.match(text, end))


def _answers(shape: str, text: str, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    opener = _OPENER.match(text, len(text) - len(text.lstrip()))
    start = opener.end() if opener else 0
    rest = text[start:].rstrip(" .!\n")
    if shape == "name":
        if end := cued_names.name_end(text, start, lexicon, is_alone=len(rest.split()) <= 3):
            yield start, end
    elif shape == "address":
        if end := addresses.announced_end(text, start, lexicon):
            yield start, end
    else:
        for word in _WORD_START.finditer(text, start):
            span = value_at(shape, text, word.start(), lexicon)
            if span and _is_answer(shape, text, span, " " not in rest, lexicon):
                yield span


def _is_answer(
    shape: str, text: str, span: tuple[int, int], is_alone: bool, lexicon: Lexicon
) -> bool:
    value = text[span[0] : span[1]]
    if is_of_a_thing(text, span[0]) or MASK in value:
        return False
    if shape not in ("password", "user"):
        return True
    if is_alone:
        return value.lower() not in word_lists.NEVER_NAMES and not _NO_VALUE.fullmatch(value)
    is_odd = re.search(r"[a-z].*[\d_]|\d.*[a-z]{3}|\d{5}", value)
    return bool(is_odd) and not is_plain_word(value, lexicon)
