"""Hold back text in a language that the tagger cannot read, since its names would stay."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import Any

import regex

from curation.errors import BadInput, RedactionFailed
from curation.redaction.text.sentences import sentences_of
from curation.redaction.vocabulary.lexicon import Lexicon

# The languages of the tagger's training text, by their ISO 639 codes.
READABLE = frozenset(
    """ar bg bs ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko lt lv mk mr ms
    nl nn no pl pt ro ru sk sl sr sv th tr uk ur vi zh""".split()  # noqa: SIM905
)
# Varieties of those, which the identifier often takes them for, then filler text and no language.
_ALIKE = frozenset("an ary arz ext grc hbo lij oc pcm vec wuu yue la zxx".split())  # noqa: SIM905
_ACCEPTED = READABLE | _ALIKE
_UNDETERMINED = "und"
_OTHER_SCRIPT = regex.compile(
    r"[^\p{Latin}\p{Cyrillic}\p{Greek}\p{Arabic}\p{Hebrew}\p{Devanagari}\p{Gujarati}\p{Armenian}"
    r"\p{Georgian}\p{Thai}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\p{Common}]"
)
_WORD = regex.compile(r"(?<![\w@/\\.-])\p{L}[\p{L}\p{M}']*+(?![\w@/\\(]|\.\w)")
# With less text or a lower probability than this, the identifier is too often wrong.
_FEWEST_BYTES, _FEWEST_DISTINCT, _MIN_CHANCE = 24, 8, 0.9
_MAX_CHARACTERS = 1000


def check_allowed(codes: Iterable[str]) -> None:
    for code in codes:
        if code != _UNDETERMINED and code not in _identifier().labels:
            raise BadInput(
                f"allow_languages in the redaction settings has {code!r}, which is not the code of "
                'a language that Goldsift can recognise. Use the ISO 639 code, such as "sw".'
            )


def refuse_unreadable(texts: Iterable[str], allowed: Collection[str], lexicon: Lexicon) -> None:
    """Refuse text in an unsupported language. Pass redacted text, as names mislead the test."""
    for sample in _samples(texts, lexicon):
        if code := _unreadable_language(sample, allowed):
            language = "an unknown script" if code == _UNDETERMINED else f"the language '{code}'"
            raise RedactionFailed(
                f"It is held back, because some of it seems to be in {language}, in which the "
                "NER model cannot find personal data. To store such text with its names and "
                f'addresses possibly readable, set allow_languages = ["{code}"] under [redaction] '
                "in the settings."
            )


def _unreadable_language(sample: str, allowed: Collection[str]) -> str | None:
    if len(sample.encode()) < _FEWEST_BYTES or len(set(sample)) < _FEWEST_DISTINCT:
        return None
    ranked = _identifier().rank(sample)
    others = [(code, chance) for code, chance in ranked if code not in _ACCEPTED]
    if sum(chance for _, chance in others) < _MIN_CHANCE:
        # The identifier takes a script that it has never seen for any language at all.
        is_unknown = _OTHER_SCRIPT.match(sample) and _UNDETERMINED not in allowed
        return _UNDETERMINED if is_unknown else None
    refused = [(code, chance) for code, chance in others if code not in allowed]
    return refused[0][0] if sum(chance for _, chance in refused) >= _MIN_CHANCE else None


def _samples(texts: Iterable[str], lexicon: Lexicon) -> Iterator[str]:
    """The words of each sentence that is not English, and then of the short ones together.

    Each script is judged alone, since a mixture, such as a menu of languages, is no language.
    """
    short: dict[str, list[str]] = defaultdict(list)
    for text in texts:
        for start, end, is_english in sentences_of(text, lexicon):
            by_script = defaultdict(list)
            for word in () if is_english else _WORD.findall(text, start, end):
                by_script[_script_of(word)].append(word)
            for script, words in by_script.items():
                sample = " ".join(words)
                if len(sample.encode()) < _FEWEST_BYTES:
                    short[script].append(sample)
                for at in range(0, len(sample), _MAX_CHARACTERS):
                    yield sample[at : at + _MAX_CHARACTERS]
    for samples in short.values():
        yield " ".join(dict.fromkeys(samples))[:_MAX_CHARACTERS]


def _script_of(word: str) -> str:
    script = unicodedata.name(word[0], "").partition(" ")[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA", "HANGUL") else script


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
