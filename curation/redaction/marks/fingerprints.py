"""Fingerprints, which recognise a removed value without storing it.

A fingerprint is the value's length, a short keyed hash of its first two characters, and a keyed
hash of all of it. The first two say which few stretches of a text are worth hashing.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from curation.model.conversation import PLACEHOLDER, Transcript
from curation.model.digests import keyed_digest
from curation.model.pseudonyms import PSEUDONYM
from curation.redaction.marks.marked_values import ConversationText, MarkedValue, next_placeholder
from curation.redaction.text.pieces import pieces_of
from curation.redaction.text.views import MASK, plain_text

STAND_IN = re.compile(f"{PLACEHOLDER.pattern}|{PSEUDONYM.pattern}")
# A number in JSON gains quotes along with its placeholder.
_QUOTES = '"\\'


def fingerprints_of(key: bytes, values: Iterable[str]) -> set[str]:
    parts = (_folded(part) for value in values for part in plain_text(value).split(MASK))
    return {
        f"{len(part)}:{_start_hash(key, part)}:{_whole_hash(key, part)}"
        for part in parts
        if any(character.isalnum() for character in part)
    }


class Fingerprints:
    """Finds fingerprinted values in any letter case, spacing and escaping, as a mark does."""

    def __init__(self, key: bytes, fingerprints: Iterable[str]) -> None:
        self._key = key
        self._lengths: dict[str, set[int]] = defaultdict(set)
        self._hashes: set[str] = set()
        self._lengths_after: dict[str, set[int]] = {}
        for length, start, whole in (each.split(":") for each in fingerprints):
            self._lengths[start].add(int(length))
            self._hashes.add(whole)

    def __bool__(self) -> bool:
        return bool(self._hashes)

    def value_in(self, *given: Transcript | str) -> MarkedValue | None:
        """The values found in these texts, with the next free placeholder, or else None."""
        if not self:
            return None
        if not (parts := sorted(set(self._found(_folded("\n".join(map(_read, given))))))):
            return None
        value = MarkedValue(parts, next_placeholder(given))
        return value if any(map(value.occurs_in, given)) else None

    def removed_from_text(self, text: str) -> str:
        value = self.value_in(text)
        return value.removed_from_text(text) if value else text

    def _found(self, text: str) -> Iterator[str]:
        for start in {*text, *map(str.__add__, text, text[1:])}:
            if start not in self._lengths_after:
                lengths = self._lengths.get(_start_hash(self._key, start), set())
                self._lengths_after[start] = lengths
            for length in self._lengths_after[start]:
                places = re.finditer(f"(?={re.escape(start)})", text)
                stretches = {text[each.start() : each.start() + length] for each in places}
                yield from (s for s in stretches if _whole_hash(self._key, s) in self._hashes)


def replaced_in(before: str, after: str) -> list[tuple[str, str]]:
    """Each placeholder of `after`, with what stood there. Empty if they differ in other ways."""
    placeholders = [found[0] for found in STAND_IN.finditer(after)]
    first, *kept = (each.strip(_QUOTES) for each in STAND_IN.sub("\0", after).split("\0"))
    before = before.strip(_QUOTES)
    if not before.startswith(first) or len(kept) != len(placeholders):
        return []
    values, start = [], len(first)
    for number, between in enumerate(kept, 1):
        end = before.rfind(between) if number == len(kept) else before.find(between, start + 1)
        if end <= start:
            return []
        values.append(before[start:end].strip(_QUOTES))
        start = end + len(between)
    return list(zip(placeholders, values, strict=True)) if start == len(before) else []


def _read(given: Transcript | str) -> str:
    if isinstance(given, str):
        return "\n".join(piece.view.text for piece in pieces_of(given))
    return ConversationText(given).text


def _folded(text: str) -> str:
    """Fold case letter by letter, as a case-insensitive pattern does, and collapse spaces."""
    return " ".join(text.replace("İ", "i").lower().replace("ς", "σ").split())


def _start_hash(key: bytes, text: str) -> str:
    return keyed_digest(key, "removed start", text[:2])[:4]


def _whole_hash(key: bytes, text: str) -> str:
    return keyed_digest(key, "removed value", text)
