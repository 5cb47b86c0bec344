"""Derive the word lists from spelling dictionaries and Faker's names."""

import json
import pkgutil
import re
from collections import Counter
from collections.abc import Iterator
from importlib import import_module

from faker.providers import geo, person
from faker.providers.address import en_US
from spellchecker import SpellChecker

from curation.redaction.vocabulary.lexicon import unaccented

# In the dictionary's counts, hardly a name is more frequent than this, or a usual word rarer.
_FREQUENT = 8000
_NOT_RARE = 600
# A name that several countries' lists hold is no accident of one list.
_WIDESPREAD = 2
_FOREIGN_WORDS = 3000
# A language's 100 most frequent words are function words, such as "die". They indicate that
# language, unless they are this frequent in English as well.
_SMALL_WORDS, _SMALL_IN_ENGLISH = 100, 100_000
_ENDING = re.compile(r"(?:able|al|ed|ent|ful|ic|ies|ing|ion|ity|ive|less|ly|ness|ous)$")


def build_word_lists() -> bytes:
    counts = SpellChecker(language="en").word_frequency.dictionary
    given, family = _names("first"), _names("last")

    def is_ordinary(word: str) -> bool:
        # The dictionary ignores case, so it lists names too.
        if counts[word] >= _FREQUENT:
            return True
        is_verb = any(word + ending in counts for ending in ("ed", "ing"))
        lists = given[word] + family[word]
        if lists == 1 and given[word]:
            return _is_inflected(word, counts) or word[:-1] + "ier" in counts
        return lists < _WIDESPREAD or (
            lists < 2 * _WIDESPREAD and (is_verb or word + "s" in counts)
        )

    ordinary = {word for word in counts if word.isalpha() and is_ordinary(word)}
    doubtful = {word for word in ordinary if not _is_inflected(word, counts)}
    foreign = {word for word in _foreign_words(_FOREIGN_WORDS) if not given[word] + family[word]}
    usual = {word for word in ordinary if counts[word] >= _NOT_RARE}
    shared = {word for word in _foreign_words(_SMALL_WORDS) if counts[word] < _SMALL_IN_ENGLISH}
    lists = {
        "ordinary": ordinary | foreign,
        "doubtful": {word for word in doubtful if counts[word] < _FREQUENT / 4},
        "usual": usual,
        "foreign": (foreign - ordinary) | shared,
        "given": set(given),
        "widespread": {name for name in given if given[name] >= _WIDESPREAD},
        "family": set(family),
        "places": _places(given),
    }
    return json.dumps({name: " ".join(sorted(words)) for name, words in lists.items()}).encode()


def _is_inflected(word: str, counts: dict[str, int]) -> bool:
    """Whether a word behaves as a noun, verb or adjective does. Surnames do not."""
    if any(word + ending in counts for ending in ("s", "es", "ly", "d", "ed", "ness")):
        return True
    return bool(_ENDING.search(word)) or (word.endswith("s") and word[:-1] in counts)


def _foreign_words(count: int) -> Iterator[str]:
    """The most frequent words of six other languages, which turn up in English text too."""
    for language in ("de", "es", "fr", "it", "nl", "pt"):
        counts = Counter(SpellChecker(language=language).word_frequency.dictionary)
        yield from (word for word, _ in counts.most_common(count) if word.isalpha())


def _names(part: str) -> Counter[str]:
    """In how many countries' lists each name stands."""
    lists: Counter[str] = Counter()
    for locale in pkgutil.iter_modules(person.__path__):
        provider = import_module(f"{person.__name__}.{locale.name}").Provider
        found = [getattr(provider, name) for name in dir(provider) if name.startswith(part)]
        names = (
            name for names in found if isinstance(names, tuple | list | dict) for name in names
        )
        lists.update({unaccented(name) for name in names if str(name).isalpha()})
    return lists


def _places(given: Counter[str]) -> set[str]:
    # Some town is called George or Tyler, but that makes no place of the name.
    towns = [town for _, _, town, _, _ in geo.Provider.land_coords]
    towns = [town for town in towns if given[unaccented(town)] < _WIDESPREAD]
    zones = [part for *_, zone in geo.Provider.land_coords for part in zone.split("/")]
    places = (*towns, *zones, *en_US.Provider.states, *en_US.Provider.countries)
    return {unaccented(place) for place in places if place.isalpha()}
