"""What the words of a text show about its subject, where embeddings are easily misled."""

import re
from collections.abc import Iterable

from curation.checks import yardsticks
from curation.checks.words import words_of

_STEM, _ENDING = 5, re.compile(r"(?<=...)(ed|ing|es?|s)$")
_SMALL = frozenset(yardsticks.SMALL_WORDS.split())
_SAID_ANYWHERE = (*yardsticks.STOCK_REPLIES, *yardsticks.OUTAGES, "assistant user tool know")
# A text with so few different words is babble if it has each twice. A longer one needs more.
_FEW_WORDS, _REPEATS_IN_A_LOOP = 4, 8


def _stems(texts: Iterable[str]) -> set[str]:
    words = words_of(" ".join(texts).replace("_", " "))
    return {_ENDING.sub("", w)[:_STEM] for w in words if w.isalpha() and w not in _SMALL}


_NO_SUBJECT = _stems(_SAID_ANYWHERE)
_TROUBLE = _stems(yardsticks.OUTAGES) - _stems(yardsticks.USUAL_REPLIES)
_OUTCOMES = _stems([yardsticks.OUTCOME_WORDS])


def subjects_in(*texts: str) -> set[str]:
    """The stems of the English words that belong to some subject, and not to any conversation."""
    return _stems(texts) - _NO_SUBJECT


def is_mostly_about(text: str, given: Iterable[str]) -> bool:
    """Whether most of an English sentence names the given subjects, or what became of them."""
    own = subjects_in(text)
    shared = own & subjects_in(*given)
    fitting = len(shared) + len(own & _OUTCOMES)
    has_small_words = not _SMALL.isdisjoint(words_of(text))  # A row of keywords has none.
    return bool(shared) and has_small_words and fitting > max(1, len(own) / 2)


def speaks_of_trouble(text: str) -> bool:
    return not _TROUBLE.isdisjoint(_stems([text]))


def is_an_error_s_name(text: str) -> bool:
    """Whether it is no more than "504 Gateway Timeout", which a tool's result may well hold too."""
    stems = _stems([text])
    return len(stems) > 1 and stems <= _TROUBLE and _SMALL.isdisjoint(words_of(text))


def is_babble(text: str) -> bool:
    """Whether it has the same words over and over. A list of figures may well repeat its units."""
    words = words_of(text)
    different = len(set(words))
    if not any(map(str.isalpha, words)):
        return False
    return len(words) >= different * (2 if different <= _FEW_WORDS else _REPEATS_IN_A_LOOP)


def is_lone_word_of(text: str, requests: Iterable[str]) -> bool:
    words = words_of(text)
    return len(words) == 1 and any(words[0] in words_of(each) for each in requests)
