"""Cut a text into sentences, and tell the English ones from the others."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import regex

from curation.redaction.vocabulary.lexicon import Lexicon

# A full stop after a short word may be an abbreviation's, as in "Dr. Lee" and "ul. Długa".
_END = regex.compile(r"\n+|(?<=[!?।؟] |。|(?:\p{Ll}{4}|[\d)\"\ufffc]|\b(?:it|me|you|now|is))\. )")
# A word that is no part of an identifier, an address on the web or a path, and no label's value.
_WORD = regex.compile(
    r"(?<![\w@/\\$=<.-]|: )\p{L}[\p{L}\p{M}]++(?![\w@/\\=(\[>]|[.:-]\w)|[^\x00-\u024f\P{L}]{2,}"
)
_CODE = regex.compile(r"[={}`]|\w\(| --?[a-z]")


class Sentence(NamedTuple):
    start: int
    end: int
    is_english: bool


def sentences_of(text: str, lexicon: Lexicon) -> list[Sentence]:
    """Split a text. A sentence with too little evidence takes the whole text's language."""
    cuts = [0, *(found.end() for found in _END.finditer(text)), len(text)]
    spans = [(start, end) for start, end in pairwise(cuts) if start < end]
    counts = [_signs(text[start:end], lexicon) for start, end in spans]
    is_whole_english = _is_english(sum(c[0] for c in counts), sum(c[1] for c in counts))
    return [
        Sentence(*span, _is_english(*signs) if abs(signs[0] - signs[1]) > 1 else is_whole_english)
        for span, signs in zip(spans, counts, strict=True)
    ]


@lru_cache(maxsize=4096)
def is_english(text: str, lexicon: Lexicon) -> bool:
    return _is_english(*_signs(text, lexicon))


def _is_english(english: int, foreign: int) -> bool:
    return foreign < 2 or foreign < english or foreign == english > 2


def _signs(sentence: str, lexicon: Lexicon) -> tuple[int, int]:
    """The evidence for English and for other languages. Names and code count for neither."""
    english = foreign = 0
    is_code = bool(_CODE.search(sentence))
    for place, word in enumerate(_WORD.findall(sentence)):
        if word[0] > "\u024f":
            # A script without spaces has several words in a row of letters.
            foreign += 2 + len(word) // 4
        elif place and word.istitle() and not lexicon.is_usual(word):
            continue
        elif lexicon.is_foreign(word):
            foreign += 1 + (not word.isascii())
        elif lexicon.is_usual(word):
            english += 1
        elif lexicon.is_unlisted(word):
            foreign += 2 if not word.isascii() else not is_code and not word.isupper()
    return english, foreign
