"""Derive the word lists from a spelling dictionary, Faker's names and the model's vocabulary."""

import json
import pkgutil
from collections.abc import Iterator
from importlib import import_module

from faker.providers import person
from spellchecker import SpellChecker

from curation.redaction.lexicon import unaccented

# In the dictionary's counts, hardly a name is more frequent than this, or a usual word rarer.
_FREQUENT = 8000
_NOT_RARE = 1000


def build_word_lists(vocabulary: set[str]) -> bytes:
    counts = SpellChecker(language="en").word_frequency.dictionary
    given, family = set(_names("first")), set(_names("last"))

    def is_ordinary(word: str) -> bool:
        # The dictionary ignores case, so it lists names too. The vocabulary keeps case.
        if word in vocabulary or counts[word] >= _FREQUENT:
            return True
        inflected = any(word + ending in counts for ending in ("ed", "d", "ing"))
        if word in given or word in family:
            return word.title() not in vocabulary and (inflected or word + "s" in counts)
        return inflected or word.title() not in vocabulary

    ordinary = {word for word in counts if word.isalpha() and is_ordinary(word)}
    lists = {
        "ordinary": ordinary,
        "usual": {word for word in ordinary if word in vocabulary or counts[word] >= _NOT_RARE},
        "given": given,
        "family": family,
    }
    return json.dumps({name: " ".join(sorted(words)) for name, words in lists.items()}).encode()


def _names(part: str) -> Iterator[str]:
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        for attribute in dir(provider):
            names = getattr(provider, attribute)
            if attribute.startswith(part) and isinstance(names, tuple | list | dict):
                yield from (unaccented(n) for n in names if isinstance(n, str) and n.isalpha())
