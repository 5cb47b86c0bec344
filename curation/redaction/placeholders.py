"""One numbered placeholder for each value in a conversation."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from curation.model.dates import date_key
from curation.model.value_parts import part_after
from curation.redaction.findings import Finding
from curation.redaction.repeats import national_digits, tokens_of
from curation.redaction.text.pieces import Piece
from curation.redaction.text.views import OWN_PLACEHOLDER

_Identity = tuple[str, ...]
_LONGEST_SHORTENED = 12
_ABBREVIATED = {"st": "street", "rd": "road", "ave": "avenue", "dr": "drive", "ln": "lane"}
_SPOKEN_MARK = re.compile(r" ?[ \[({](at|dot)[ \])}] ?")


class Placeholders:
    """Hands out placeholders. Numbers continue from the highest in the given texts."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._highest: Counter[str] = Counter()
        for text in texts:
            for kind, number in OWN_PLACEHOLDER.findall(text):
                self._highest[kind] = max(self._highest[kind], int(number))
        self._given: dict[_Identity, str] = {}
        self._kinds: dict[_Identity, str] = {}
        self._longer: dict[_Identity, set[_Identity]] = defaultdict(set)
        self._name_parts: set[_Identity] = set()

    def expect(self, kind: str, value: str, key: str = "") -> None:
        """Learn of a value before any is numbered, so that "Mia" can share "Mia Li"'s number."""
        identity = _identity(kind, value)
        if kind == "PERSON" and part_after(kind, key):
            self._name_parts.add(identity)
        if identity not in self._kinds:
            self._kinds[identity] = kind
            for shorter in _short_forms(kind, identity):
                self._longer[shorter].add(identity)

    def of(self, kind: str, value: str) -> str:
        identity = _identity(kind, value)
        if kind == "PERSON" and " " in value.strip() and self._is_in_parts(identity):
            return " ".join(self.of(kind, word) for word in value.split() if tokens_of(word))
        if identity not in self._given:
            fullest = self._fullest(identity)
            is_shared = len(fullest) == 1 and not self._is_in_parts(fullest[0])
            whole = fullest[0] if is_shared else identity
            if whole not in self._given:
                kind = self._kinds.get(whole, kind)
                self._highest[kind] += 1
                self._given[whole] = f"<{kind}_{self._highest[kind]}>"
            self._given[identity] = self._given[whole]
        return self._given[identity]

    def _fullest(self, identity: _Identity) -> list[_Identity]:
        return [form for form in self._longer.get(identity, ()) if form not in self._longer]

    def _is_in_parts(self, name: _Identity) -> bool:
        """Whether a field such as `first_name` holds a word that this name shares with another.

        That word needs a number of its own. So the name is written word by word, or nothing would
        show that the field holds a part of it.
        """
        words = ((word,) for word in name)
        return any(each in self._name_parts and len(self._fullest(each)) > 1 for each in words)

    def written_into(self, text: str, found: Iterable[tuple[Piece, Sequence[Finding]]]) -> str:
        """The text with each finding replaced. Pieces and findings come in the text's order."""
        parts, done = [], 0
        for piece, findings in found:
            if piece.quote and findings:
                findings = [Finding(findings[0].kind, 0, len(piece.view.text))]
            for kind, start, end in findings:
                placeholder = self.of(kind, piece.view.text[start:end])
                start, end = piece.view.source_span(start, end)
                parts += [text[done:start], piece.quote, placeholder, piece.quote]
                done = end
        return "".join([*parts, text[done:]])


def _identity(kind: str, value: str) -> _Identity:
    tokens = tokens_of(value)
    if kind == "PERSON":
        return tokens
    if kind == "ADDRESS":
        return tuple(_ABBREVIATED.get(token, token) for token in tokens)
    if kind == "DOB" and (key := date_key(value)):
        return key
    if kind in ("EMAIL", "IP"):
        spelt = _SPOKEN_MARK.sub(lambda mark: "@" if mark[1] == "at" else ".", value.casefold())
        return (spelt,)
    joined = "".join(tokens) or value
    if kind == "SECRET" and not joined.isdigit():
        return (value,)
    return (national_digits(value) if kind == "PHONE" and joined.isdigit() else joined,)


def _short_forms(kind: str, identity: _Identity) -> set[_Identity]:
    if kind == "PERSON" and 1 < len(identity) <= _LONGEST_SHORTENED:
        forms: set[_Identity] = {(word,) for word in identity}
        return (forms | {(identity[0], identity[-1])}) - {identity}
    if kind == "ADDRESS":
        return {identity[:length] for length in range(2, min(len(identity), _LONGEST_SHORTENED))}
    if kind == "CARD" and len(identity[0]) > 4:
        return {(identity[0][-4:],)}
    return set()
