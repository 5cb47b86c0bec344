"""Finds values by the JSON key or column heading that they stand under."""

import re
from collections.abc import Iterator

from curation.redaction.findings import Finding
from curation.redaction.rules.cues import (
    COORDINATE,
    CUES,
    LONE_FAMILY,
    LONE_PART,
    MAYBE_NAME,
    NAME_PART,
    OWN_NAME,
    SPEAKER,
    among,
    cue_of_keys,
)
from curation.redaction.rules.positions import DEGREES
from curation.redaction.rules.value_shapes import is_plain_word, is_stand_in, value_at
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind

# What a schema, a form or an error has in place of a value.
NO_VALUE = re.compile(
    r"(?i)\W*|str(?:ing)?|int(?:eger)?|number|object|text|n/?a|none|null|nil|true|false|yes|no|tbd"
    r"|unknown|required|optional|missing|invalid|redacted|hidden|anonymous|default|guest|test|human"
    r"|not \w+|(?:example_)?(?:user|assistant)|customer|system|\{.*\}|<.*>|\[.*\]"
)
_LONGEST_VALUE = 200
_PARTS = (NAME_PART, LONE_PART, LONE_FAMILY)
KEY_CUES = frozenset({*CUES, *_PARTS, COORDINATE, MAYBE_NAME, OWN_NAME, SPEAKER})
# As in a link, a form, YAML or XML. "First: open the app" goes on past its value.
_LABELLED_PART = re.compile(
    r"(?i)(?<![\w-])(first|last|middle|given|family|[fls]n|[fl]_?name)"
    r"(?:=[\"']?([^\W\d_][\w'+-]{1,40}+)(?![(.\[]\w|[(\[])"
    r"|(?:: ?|>)[\"']?([^\W\d_][\w'-]{1,40}+)(?=[\"']?(?:[,;<|\r\n]|\.?\Z| \w+:)))"
)


def find_by_key(cue_name: str, text: str, lexicon: Lexicon) -> Iterator[Finding]:
    value = text.strip()
    if cue_name not in KEY_CUES or NO_VALUE.fullmatch(value):
        return
    if kind := _kind_of_whole(cue_name, value, lexicon):
        start = text.index(value)
        yield Finding(kind, start, start + len(value))


def find_labelled_parts(text: str, lexicon: Lexicon) -> Iterator[Finding]:
    """Find parts of a name after short labels such as `first=`, which are not cues in prose."""
    labelled = (
        list(_LABELLED_PART.finditer(text)) if "=" in text or ":" in text or ">" in text else []
    )
    cues = {key: cue_of_keys((key,)) for key in {found[1].lower() for found in labelled}}
    for found in labelled:
        key, (start, end) = found[1].lower(), found.span(found.lastindex or 0)
        cue = among(cues[key], (cue for other, cue in cues.items() if other != key))
        value = text[start:end].rstrip("'")
        if not is_plain_word(value, lexicon) or lexicon.is_family_name(value):
            found_in = find_by_key(cue, value.replace("+", " "), lexicon)
            yield from (Finding(kind, start, start + len(value)) for kind, _, _ in found_in)


def _kind_of_whole(cue_name: str, value: str, lexicon: Lexicon) -> str | None:
    if cue_name == COORDINATE:
        return "GPS" if DEGREES.fullmatch(value) else None
    if cue_name in _PARTS:
        return "PERSON" if _is_part_of_a_name(cue_name, value, lexicon) else None
    if cue_name in (SPEAKER, MAYBE_NAME, "user") and _is_full_name(value, lexicon):
        return "PERSON"
    if cue_name == MAYBE_NAME:
        return None
    if cue_name == SPEAKER:
        is_role = all(is_plain_word(word, lexicon) for word in re.split(r"[ _]", value))
        return None if is_role else "USERNAME"
    cue = CUES["name" if cue_name == OWN_NAME else cue_name]
    return cue.kind if _fills(cue.shape, value, lexicon) else None


def _is_part_of_a_name(cue_name: str, value: str, lexicon: Lexicon) -> bool:
    every = re.split(r"[ '.-]+", value)
    words = [each for each in every if each.lower() not in word_lists.PARTICLES] or every
    if not 0 < len(words) <= 4 or not "".join(words).isalpha() or _is_sentence(words):
        return False
    word = max(words, key=len)
    kind, has_capital = lexicon.kind_of(word), not word.islower()
    if cue_name == NAME_PART:
        if len(word) == 2 and word.istitle():
            return True  # Do, He and Le are among the commonest surnames.
        is_word = kind is WordKind.ORDINARY and not has_capital
        return not is_word and word.lower() not in word_lists.NEVER_NAMES
    if kind is WordKind.UNKNOWN:
        return has_capital and cue_name == LONE_PART
    is_also_a_word = kind in (WordKind.OFTEN_NAME, WordKind.RARELY_NAME)
    return kind is WordKind.NAME or (is_also_a_word and has_capital)


def _is_full_name(value: str, lexicon: Lexicon) -> bool:
    words = value.split()
    if not 0 < len(words) <= 4:
        return False
    if not lexicon.is_given_name(words[0]):
        # A word may be a first name too, where a plain surname follows it: Comfort Osei.
        is_pair = len(words) == 2 and value.istitle() and lexicon.is_family_name(words[1])
        kinds = [lexicon.kind_of(word) for word in words]
        return is_pair and kinds == [WordKind.RARELY_NAME, WordKind.NAME]
    if len(words) == 1:
        return value.istitle() and lexicon.kind_of(value) is not WordKind.PRODUCT
    return all(lexicon.kind_of(w) is not WordKind.ORDINARY and w.isalpha() for w in words[1:])


def _fills(shape: str, value: str, lexicon: Lexicon) -> bool:
    """Whether the whole value is of the key's kind. A sentence about one is not."""
    words = value.split()
    digits = sum(character.isdigit() for character in value)
    if shape == "key":
        return len(words) <= 2 and value_at(shape, value, 0, lexicon) is not None
    if len(value) > _LONGEST_VALUE or (_is_sentence(words) and not digits):
        return False
    if shape == "password":
        return not is_stand_in(value) or value.islower()
    if shape == "name":
        return len(words) <= 8 and "/" not in value and digits < len(value) / 2
    if shape == "address":
        return not re.match(r"0x|\w+://|[\d.:]{7,}\Z|\S+@|(?i:home|work|billing|shipping)\Z", value)
    if shape == "user":
        return len(words) == 1 and "@" not in value[1:]
    if shape == "email":
        return len(words) == 1 and "@" in value
    fewest = {"phone": 6, "card": 12, "date": 1, "ip": 4, "postcode": 2}.get(shape, 3)
    is_amount = shape == "number" and re.fullmatch(r"[-$€£]?[\d,]+\.\d\d?", value)
    letters = sum(word.isalpha() and len(word) > 4 for word in words)
    return digits >= fewest and letters <= (shape == "date") and not is_amount


def _is_sentence(words: list[str]) -> bool:
    return len(words) > 2 and any(word in word_lists.FUNCTION_WORDS for word in words)
