"""Finds values that a user gives in reply to the assistant's question."""

import re
from collections.abc import Iterator

from curation.redaction.findings import Coverage, Finding
from curation.redaction.rules import addresses, cued_names, cued_values
from curation.redaction.rules.cues import CUES, LATE, Cue
from curation.redaction.rules.keyed_values import NO_VALUE
from curation.redaction.rules.numbers import is_of_a_thing
from curation.redaction.rules.value_shapes import is_plain_word, value_at
from curation.redaction.text.views import MASK
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import Lexicon

_LONGEST_REPLY = 500
_OFFERED = re.compile(r"(?i)(?:\A\s*|[.!] +|\b(?:it'?s|it is|it was|either|maybe|try)[:,]? )\Z")
_ENDS_AN_ANSWER = re.compile(r"[.,!?]?\s*\Z|[.,!?] | or | i think")
_WORD_START = re.compile(r"(?<![\w$€£@/])(?<![\dA-Z][#.:-])[\w+(]")
_OPENER = re.compile(
    r"(?i)(?:(?:sure|yes|yeah|yep|ok(?:ay)?|oh|um+|hi|hello|of course|sorry|it'?s|it is|it was"
    r"|that'?s|that is|that would be|i'?m|i am|this is|i think|try|use|just|under"
    r"|for|hm+|uh+|er+|well|i believe|i guess|maybe|certainly|with)[\s,.!:]+){0,4}"
)
_LATER_CLAUSE = re.compile(r"(?i)(?:[,;\n]|\d|\b(?:and|is|it'?s)\b) ?(?=[^\W\d])")
_NAMED_LAST = re.compile(r"\b(?:called|named|was|is|be) ([^\W\d]{2,30})(?=[.,!]|\s*\Z| i think)")
_SPELT_OUT = re.compile(r"\b[A-Za-z](?:[-.][A-Za-z]){3,30}\b|\b[A-Z](?: [A-Z]){3,30}\b")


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
        spans = _answers(cue, text[:_LONGEST_REPLY], lexicon)
        if name.startswith(LATE):
            spans = (span for span in spans if _is_late_answer(cue, text, *span))
        if span := next((span for span in spans if not taken.touches(*span)), None):
            found.append(Finding(cue.kind, *span))
            yield found[-1]
            yield from cued_values.alternatives(cue, text, span[1], lexicon)


def _is_late_answer(cue: Cue, text: str, start: int, end: int) -> bool:
    is_offered = _OFFERED.search(text, max(start - 30, 0), start)
    is_whole = end - start >= (8 if cue.shape == "date" else 4)
    return bool(is_offered and is_whole and _ENDS_AN_ANSWER.match(text, end))


def _answers(cue: Cue, text: str, lexicon: Lexicon) -> Iterator[tuple[int, int]]:
    opener = _OPENER.match(text, len(text) - len(text.lstrip()))
    start = opener.end() if opener else 0
    rest = text[start:].rstrip(" .!\n")
    if cue.shape == "name":
        yield from _names(text, start, lexicon, is_short=len(rest.split()) <= 3)
        if cue.kind == "SECRET":
            yield from _secret_words(text, start, rest)
    elif cue.shape == "address":
        if end := addresses.announced_end(text, start, lexicon):
            yield start, end
    elif cue.shape == "password" and (
        phrase := cued_values.passphrase_at(text, start, fewest_words=2 if start else 3)
    ):
        yield phrase
    else:
        for word in _WORD_START.finditer(text, start):
            span = value_at(cue.shape, text, word.start(), lexicon)
            if span and _is_answer(cue.shape, text, span, " " not in rest, lexicon):
                yield span


def _names(text: str, start: int, lexicon: Lexicon, *, is_short: bool) -> Iterator[tuple[int, int]]:
    yield from (spelt.span() for spelt in _SPELT_OUT.finditer(text))
    if end := cued_names.name_end(text, start, lexicon, is_alone=is_short):
        yield start, end
    # With several answers in one message, a later one must be a name and nothing else.
    for clause in _LATER_CLAUSE.finditer(text, start):
        start = clause.end()
        end = cued_names.name_end(text, start, lexicon, is_alone=True)
        is_whole = end and _ENDS_AN_ANSWER.match(text, end)
        if end and is_whole and lexicon.is_given_name(text[start:end].split()[0]):
            yield start, end


def _secret_words(text: str, start: int, rest: str) -> Iterator[tuple[int, int]]:
    """Possible answers to a security question. Any word may be a pet's name."""
    spans = [named.span(1) for named in _NAMED_LAST.finditer(text)]
    if rest.isalpha():
        spans.append((start, start + len(rest)))
    yield from (at for at in spans if text[slice(*at)].lower() not in word_lists.NEVER_NAMES)


def _is_answer(
    shape: str, text: str, span: tuple[int, int], is_alone: bool, lexicon: Lexicon
) -> bool:
    value = text[span[0] : span[1]]
    if is_of_a_thing(text, span[0]) or MASK in value:
        return False
    if shape not in ("password", "user"):
        return True
    if is_alone:
        return value.lower() not in word_lists.NEVER_NAMES and not NO_VALUE.fullmatch(value)
    is_odd = re.search(r"[a-z].*[\d_]|\d.*[a-z]{3}|\d{5}", value)
    return bool(is_odd) and not is_plain_word(value, lexicon)
