"""Removes an erased case's words from a reason or comment that also covers other cases."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from curation.model.conversation import PLACEHOLDER
from curation.model.privacy import ERASED_TEXT

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# In a script without spaces, each two neighbouring characters count as a word.
_WORD = re.compile(rf"([^\W_{_UNSPACED}]{{3,}})|(?=([{_UNSPACED}]{{2}}))")
_SENTENCE = re.compile(r"\S.*?(?:[.!?](?=\s)|[。！？]|$)", re.MULTILINE)
_ERASED_RUN = re.compile(r"\0(?:[\s_-]*\0)*")
COMMON_WORDS = """
    about after again all also and any are been before but can could did does don each for from get
    got had has have her here him his how into its just like may more much must need new not now off
    one only other our out over please same she should some than thanks that the their them then
    there these they this those too two very want was way were what when where which who why will
    with would yes you your erased
"""


class ErasedWords:
    """The words that occur in erased text and in none of the remaining cases.

    A sentence that names one of the erased `ids` is about it, and goes whole.
    """

    def __init__(self, erased: Iterable[Any], staying: Iterable[Any], ids: Collection[str]) -> None:
        self._words = _words_of(erased) - _words_of(staying) - _words_of(COMMON_WORDS)
        # An id such as "late" is as likely to be meant as a word.
        self._ids = {each for each in ids if not each.isalpha()}
        self._cited = set(ids)

    def removed_from(self, text: str) -> str:
        if text in self._cited:
            return ERASED_TEXT
        text = _SENTENCE.sub(lambda each: "\0" if self._names_one(each[0]) else each[0], text)
        characters = list(text)
        for word, start, end in _words_in(text):
            if word in self._words:
                characters[start:end] = "\0" * (end - start)
        return _ERASED_RUN.sub(ERASED_TEXT, "".join(characters))

    def _names_one(self, sentence: str) -> bool:
        named = (re.escape(each) for each in self._ids if each in sentence)
        return any(re.search(rf"(?<![\w-]){each}(?![\w-])", sentence) for each in named)


def _words_of(value: Any) -> set[str]:
    """The words in a JSON value, not counting its keys."""
    if isinstance(value, str | int | float):
        return {word for word, _, _ in _words_in(str(value))}
    members = value.values() if isinstance(value, dict) else value or ()
    return set[str]().union(*map(_words_of, members))


def _words_in(text: str) -> Iterator[tuple[str, int, int]]:
    text = PLACEHOLDER.sub(lambda found: " " * len(found[0]), text)
    for found in _WORD.finditer(text):
        group = found.lastindex or 0
        yield found[group].casefold(), *found.span(group)
