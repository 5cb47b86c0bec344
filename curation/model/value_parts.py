"""Which part of a value a placeholder stands for in one place.

The redactor gives "Mia", "Li" and "Mia Li" one placeholder, and likewise a card and its last four
digits. The key or the words before the placeholder say which of them was there.
"""

import re

_CUES = {
    "PERSON": {
        "first name": r"(first|given|fore)\W?(name)?|fname",
        "middle name": r"middle\W?(name)?",
        "last name": r"(last|family)\W?(name)?|surname|lname|mrs?|ms|dr",
    },
    "ADDRESS": {
        "postcode": r"zip\W?(code)?|post(al)?\W?code|postal",
        "unit": r"(address|line)\W?2|apartment|apt|suite|unit",
        "town": r"city|town",
    },
    "CARD": {
        "last four": r"last\W?(4|four)(\W?digits)?|end(s|ing)( in| with)?|[*x•]{2,}",
    },
}
_PATTERNS = {
    kind: {
        part: re.compile(rf"(?<![a-z])(?:{cue})(?: is| are)?\W*\Z") for part, cue in cues.items()
    }
    for kind, cues in _CUES.items()
}
_WORD_IN_A_KEY = re.compile(r"_|(?<=[a-z])(?=[A-Z])")
_LONGEST_CUE = 40


def part_after(kind: str, before: str) -> str:
    """The part that a key or the words `before` a placeholder name, or "" for the whole value."""
    words = _WORD_IN_A_KEY.sub(" ", before[-_LONGEST_CUE:]).lower()
    return next((part for part, cue in _PATTERNS.get(kind, {}).items() if cue.search(words)), "")
