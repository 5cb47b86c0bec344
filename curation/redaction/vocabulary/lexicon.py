"""The lexicon, which says whether a word is ordinary, a name or a place, regardless of context."""

import json
import re
import unicodedata
from enum import Enum, auto
from pathlib import Path
from string import ascii_lowercase

from curation.redaction.vocabulary import word_lists

_DRAWN_OUT = re.compile(r"([a-z])\1\1")  # hmmm, sooo


class WordKind(Enum):
    ORDINARY = auto()  # refund
    RARELY_NAME = auto()  # price, green: a name beside another name, or after a title
    OFTEN_NAME = auto()  # mark, grace
    PRODUCT = auto()  # jenkins, claude
    NAME = auto()  # priya
    UNKNOWN = auto()  # a rare name, a place, a brand or a typo


def unaccented(word: str) -> str:
    """Lower case without accents, since people type one name with and without them."""
    if word.isascii():
        return word.lower()
    letters = unicodedata.normalize("NFD", word.casefold())
    return "".join(letter for letter in letters if not "\u0300" <= letter <= "\u036f")


class Lexicon:
    def __init__(self, path: Path) -> None:
        lists = {name: set(words.split()) for name, words in json.loads(path.read_bytes()).items()}
        self._ordinary = lists["ordinary"]
        self._usual = lists["usual"]
        self._foreign = lists["foreign"]
        self._doubtful = lists["doubtful"]
        self._given = lists["given"]
        self._family = lists["family"]
        self._widespread = lists["widespread"]
        self._places = lists["places"] | word_lists.PLACES_AND_NAMES

    def kind_of(self, word: str) -> WordKind:
        lower = word.lower()
        if lower in word_lists.NEVER_NAMES or (
            lower not in self._usual and _DRAWN_OUT.search(lower)
        ):
            return WordKind.ORDINARY
        if lower in word_lists.WORDS_AND_NAMES:
            return WordKind.OFTEN_NAME
        if lower in word_lists.HARDLY_WORDS:
            return WordKind.NAME
        if lower in word_lists.PRODUCTS:
            return WordKind.PRODUCT
        bare = unaccented(word)
        listed = bare in self._given or bare in self._family
        if lower in self._ordinary:
            return WordKind.RARELY_NAME if listed or lower in self._doubtful else WordKind.ORDINARY
        return WordKind.NAME if listed else WordKind.UNKNOWN

    def is_given_name(self, word: str) -> bool:
        kind = self.kind_of(word)
        if kind in (WordKind.NAME, WordKind.PRODUCT):
            return unaccented(word) in self._given
        return kind is WordKind.OFTEN_NAME

    def is_surely_given_name(self, word: str) -> bool:
        """Whether this is a common first name that is not also a word, product or place."""
        is_widespread = len(word) > 2 and unaccented(word) in self._widespread
        return is_widespread and self.kind_of(word) is WordKind.NAME and not self.is_place(word)

    def is_place(self, word: str) -> bool:
        return unaccented(word) in self._places

    def is_family_name(self, word: str) -> bool:
        return unaccented(word) in self._family and word.lower() not in word_lists.NEVER_NAMES

    def is_usual(self, word: str) -> bool:
        lower = word.lower()
        is_usual = lower in self._usual and lower not in word_lists.HARDLY_WORDS
        return is_usual or lower in word_lists.NEVER_NAMES

    def is_foreign(self, word: str) -> bool:
        """Whether this is a frequent word of another language, and hardly one of English."""
        return word.lower() in self._foreign

    def is_unlisted(self, word: str) -> bool:
        return self.kind_of(word) is WordKind.UNKNOWN and not self.is_place(word)

    def is_misspelling(self, word: str) -> bool:
        """Whether the word is one typo, missing space or affix away from usual words."""
        word = word.lower()
        for cut in range(len(word) + 1):
            head, tail = word[:cut], word[cut:]
            near = [head + tail[1:], head + tail[1:2] + tail[:1] + tail[2:]]
            if head and tail:
                near += [head + letter + tail for letter in ascii_lowercase]
            # Most short names are one substitution away from some word, so only try long ones.
            if len(word) > 6:
                near += [head + letter + tail[1:] for letter in ascii_lowercase]
            if not self._usual.isdisjoint(near) or self._is_compound(head, tail):
                return True
        return False

    def _is_compound(self, head: str, tail: str) -> bool:
        if head in word_lists.PREFIXES:
            return len(tail) > 3 and tail in self._ordinary
        if tail in word_lists.SUFFIXES:
            return len(head) > 2 and (head in self._ordinary or head + "e" in self._ordinary)
        return all(
            part in word_lists.FUNCTION_WORDS or (len(part) > 2 and part in self._usual)
            for part in (head, tail)
        )
