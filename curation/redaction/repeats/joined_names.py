"""A known person's name inside a longer word: a login, a domain or the name of a file."""

import re
from collections.abc import Iterator

from curation.redaction.findings import Finding
from curation.redaction.repeats.known_values import UNSPACED
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind, unaccented

# In a script without spaces, the name itself is found wherever it stands.
_LETTER = rf"[^\W\d_{UNSPACED}]"
_WORD = re.compile(rf"(?<!{_LETTER}){_LETTER}{{4,60}}(?!{_LETTER})")
_AS_AN_IDENTIFIER = re.compile(r"[\w@/\\=]|\.\w")
# A shorter name, such as Dana, stands inside too many other words by chance.
_SHORTEST_ALONE = 5


class JoinedNames:
    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._names: set[str] = set()
        self._telling: set[str] = set()

    def add(self, word: str, *, is_allowed: bool) -> None:
        """A name that the settings allow counts only beside another name."""
        for name in re.findall(r"[^\W\d_]{2,}", unaccented(word)):
            self._names.add(name)
            if len(name) >= _SHORTEST_ALONE and not (is_allowed or self._lexicon.is_usual(name)):
                self._telling.add(name)

    def find(self, text: str) -> Iterator[Finding]:
        if not self._names:
            return
        kind_of = self._lexicon.kind_of
        unknown = {word for word in set(_WORD.findall(text)) if kind_of(word) is WordKind.UNKNOWN}
        if joined := {word for word in unknown if self._holds_a_name(unaccented(word))}:
            for found in _WORD.finditer(text):
                # Capitalised and on its own, it is another name, or a town such as Whitfieldton.
                is_proper = found[0].istitle() and not _AS_AN_IDENTIFIER.match(text, found.end())
                is_pair = found[0] in joined and self._is_pair(unaccented(found[0]))
                if is_pair or (found[0] in joined and not is_proper):
                    yield Finding("USERNAME", *found.span())

    def _holds_a_name(self, word: str) -> bool:
        if word in self._names:
            return False
        inner = (
            word[start:end]
            for start in range(len(word) if self._telling else 0)
            for end in range(start + _SHORTEST_ALONE, len(word) + 1)
        )
        return self._is_pair(word) or not self._telling.isdisjoint(inner)

    def _is_pair(self, word: str) -> bool:
        """Two names, or one with the initial of another: markgreen, mgreen, markg."""
        names = self._names
        for name, initial in ((word[1:], word[0]), (word[:-1], word[-1])):
            if name in names and any(other[0] == initial for other in names - {name}):
                return True
        return any(
            word[:cut] in names and not names.isdisjoint((word[cut:], word[cut + 1 :]))
            for cut in range(2, len(word) - 1)
        )
