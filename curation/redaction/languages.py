"""Hold back text in a language that the tagger cannot read, since its names would stay."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

import regex

from curation.errors import BadInput, RedactionFailed
from curation.redaction.lexicon import Lexicon
from curation.redaction.sentences import sentences_of

# The languages of the tagger's training text, by their ISO 639 codes.
READABLE = frozenset(
    """ar bg bs ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko lt lv mk mr ms
    nl nn no pl pt ro ru sk sl sr sv th tr uk ur vi zh""".split()  # noqa: SIM905
)
# Varieties of those, which the identifier often takes them for, then filler text and no language.
_ALIKE = frozenset("an ary arz ext grc hbo lij oc pcm vec wuu yue la zxx".split())  # noqa: SIM905
_WORD = regex.compile(r"(?<![\w@/\\.-])\p{L}[\p{L}\p{M}']*+(?![\w@/\\(]|\.\w)")
# Less text than this, or a lower chance, is too often a slip of the identifier.
_FEWEST_BYTES, _LEAST_CHANCE = 24, 0.9
_MOST_CHARACTERS = 1000


def check_allowed(codes: Iterable[str]) -> None:
    for code in codes:
        if code not in _identifier().labels:
            raise BadInput(
                f"allow_languages in the redaction settings has {code!r}, which is not the code of "
                'a language that Goldsift can recognise. Use the ISO 639 code, such as "sw".'
            )


def refuse_unreadable(texts: Iterable[str], allowed: Iterable[str], lexicon: Lexicon) -> None:
    """The texts are a conversation's, and already redacted: a name tells of no language."""
    accepted = READABLE | _ALIKE | set(allowed)
    for sample in _samples(texts, lexicon):
        if len(sample.encode()) >= _FEWEST_BYTES:
            ranked = _identifier().rank(sample)
            if sum(chance for code, chance in ranked if code not in accepted) >= _LEAST_CHANCE:
                code = next(code for code, _ in ranked if code not in accepted)
                raise RedactionFailed(
                    f"It is held back, because some of it seems to be in the language '{code}', "
                    "in which the name model cannot find personal data. To store such text with "
                    f'its names and addresses possibly readable, set allow_languages = ["{code}"] '
                    "under [redaction] in the settings."
                )


def _samples(texts: Iterable[str], lexicon: Lexicon) -> Iterator[str]:
    """The words of each sentence that is not English, and then of the short ones together."""
    short = []
    for text in texts:
        for start, end, is_english in sentences_of(text, lexicon):
            if not is_english:
                words = " ".join(_WORD.findall(text, start, end))
                if len(words.encode()) < _FEWEST_BYTES:
                    short.append(words)
                yield from (words[at : at + _MOST_CHARACTERS] for at in range(0, len(words), _MOST_CHARACTERS))
    yield " ".join(dict.fromkeys(short))[:_MOST_CHARACTERS]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
