"""Pseudonyms for redacted metadata values, which are the same in every conversation.

A numbered placeholder means something only inside one conversation, so it cannot name a group.
"""

import re
from collections.abc import Mapping

from pydantic import JsonValue

from curation.model.conversation import PLACEHOLDER
from curation.model.digests import keyed_digest

# With consonants alone a tag cannot spell a name or a number, so redaction may pass over it.
_LETTERS = "bcdfghjkmnpqrstv"
_AS_LETTERS = str.maketrans("0123456789abcdef", _LETTERS)
PSEUDONYM = re.compile(rf"<[A-Z][A-Z_]{{0,60}}_(?P<tag>[{_LETTERS}]{{10}})>")

# Whoever has the database has the key too, and could try every possible value of these.
_GUESSABLE_KINDS = ("CARD", "DOB")
_SHORTEST_RANDOM_SECRET = 20


def value_digest(key: bytes, text: str) -> str:
    """Hash a metadata value. Filters and pseudonyms share it, so filters find redacted values."""
    return keyed_digest(key, "metadata", text.strip().casefold())


def tag_of(digest: str) -> str:
    return digest[:10].translate(_AS_LETTERS)


def tag_in(text: str) -> str | None:
    """Return the tag of the first pseudonym in a text, which identifies the unredacted value."""
    found = PSEUDONYM.search(text) if "<" in text else None
    return found["tag"] if found else None


def is_lost(text: str) -> bool:
    """Whether a value was redacted without a pseudonym, and so cannot be matched with others."""
    return "<" in text and bool(PLACEHOLDER.search(text)) and not tag_in(text)


def with_pseudonyms(
    key: bytes, before: Mapping[str, JsonValue], after: Mapping[str, JsonValue]
) -> dict[str, JsonValue]:
    """Replace each placeholder that redaction put in a metadata value with a pseudonym.

    Redaction may rename a key, but it keeps the entries in order.
    """
    pairs = zip(before.values(), after.items(), strict=True)
    return {name: _value(key, old, new) for old, (name, new) in pairs}


def _value(key: bytes, before: JsonValue, after: JsonValue) -> JsonValue:
    if before == after:
        return after
    if isinstance(before, dict) and isinstance(after, dict):
        return with_pseudonyms(key, before, after)
    if isinstance(before, list) and isinstance(after, list):
        return [_value(key, *pair) for pair in zip(before, after, strict=True)]
    return _text(key, str(before), after) if isinstance(after, str) else after


def _text(key: bytes, before: str, after: str) -> str:
    new = {found[0]: found["kind"] for found in PLACEHOLDER.finditer(after)}
    new = {placeholder: kind for placeholder, kind in new.items() if placeholder not in before}
    if is_lost(before) or any(_is_guessable(kind, before) for kind in new.values()):
        return after
    digest, pseudonyms = value_digest(key, before), {}
    for placeholder, kind in new.items():
        pseudonyms[placeholder] = f"<{kind}_{tag_of(digest)}>"
        # A second person in the same value must not look like the first.
        digest = keyed_digest(key, "next pseudonym", digest)
    return PLACEHOLDER.sub(lambda found: pseudonyms.get(found[0], found[0]), after)


def _is_guessable(kind: str, value: str) -> bool:
    return kind in _GUESSABLE_KINDS or (kind == "SECRET" and len(value) < _SHORTEST_RANDOM_SECRET)
