"""Checks on what an output says."""

import re
import unicodedata
from collections import Counter
from functools import cache
from typing import Any

import regex

from curation.checks.attempt import Attempt, CannotCheck, Found, excerpt
from curation.checks.refusal import refusal_reason
from curation.checks.time_limit import TimeLimit
from curation.model.checks import Contains, Language, Length, Refusal, Regex, Similarity
from curation.model.output import Output

_FEWEST_BYTES_FOR_A_LANGUAGE = 20
# Chinese and Japanese put no spaces between words, so each character counts as one.
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]|[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+", regex.V1
)
_ASCII_WORD = re.compile(r"\w+")


def words_of(text: str) -> list[str]:
    """In lower case, and without punctuation."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return list(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))


def contains(check: Contains, attempt: Attempt) -> Found:
    def plain(text: str) -> str:
        composed = unicodedata.normalize("NFC", text)
        return composed.casefold() if check.ignore_case else composed

    wanted, texts = plain(check.value), attempt.texts(check.field)
    for text in map(plain, texts):
        if (place := text.find(wanted)) >= 0:
            return Found(check.type == "contains", excerpt(text[max(0, place - 40) :]))
    return Found(check.type == "not_contains", excerpt(texts[0]))


def matches(check: Regex, attempt: Attempt) -> Found:
    texts, limit = attempt.texts(check.field), TimeLimit()
    for text in texts:
        if (place := limit.search(check.value, text, ignore_case=check.ignore_case)) is not None:
            return Found(check.type == "regex", excerpt(text[place:]))
    return Found(check.type == "not_regex", excerpt(texts[0]))


def length(check: Length, attempt: Attempt) -> Found:
    text = attempt.text(check.field)
    count = len(text.split()) if check.unit == "words" else len(text)
    fits = (check.min or 0) <= count and (check.max is None or count <= check.max)
    return Found(fits, f"{count:,} {check.unit}")


def refusal(check: Refusal, attempt: Attempt) -> Found:
    texts = attempt.texts(check.field)
    refused = any(refusal_reason(text) for text in texts)
    return Found(refused == (check.type == "refusal"), excerpt(texts[0]))


def language(check: Language, attempt: Attempt) -> Found:
    whole, *strings = attempt.texts(check.field)
    text = " ".join(strings) or whole
    if check.value not in _language_identifier().labels:
        raise CannotCheck(f"the language {check.value} is not one that can be recognised")
    if len("".join(filter(str.isalpha, text)).encode()) < _FEWEST_BYTES_FOR_A_LANGUAGE:
        raise CannotCheck("the output is too short to tell its language")
    found, _ = _language_identifier().classify(text)
    return Found(found == check.value, found)


@cache
def _language_identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def similarity(check: Similarity, attempt: Attempt) -> Found:
    """F1 over words, as SQuAD scores answers (Rajpurkar et al., 2016)."""
    reference = Output.of_example(attempt.case.reference)
    good = Counter(words_of(Attempt(attempt.case, reference, attempt.aids).text(check.field)))
    if not good:
        raise CannotCheck("the case has no reference text")
    given = Counter(words_of(attempt.text(check.field)))
    score = 2 * (good & given).total() / (good.total() + given.total())
    return Found(score >= check.min, f"similarity {score:.2f}", score)
