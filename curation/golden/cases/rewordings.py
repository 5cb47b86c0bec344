"""Ways to say the same thing as real users would, none of which changes what is asked."""

import re
from collections.abc import Callable, Collection
from random import Random

from curation.model.conversation import PLACEHOLDER

Rewording = Callable[[str, Random, Collection[str]], str]

_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: row[max(0, place - 1) : place] + row[place + 1 : place + 2]
    for row in _KEY_ROWS
    for place, key in enumerate(row)
}
# A slip in one of these could change the meaning.
_TELLING_WORDS = frozenset(
    "never cannot without three seven eight twelve twenty thirty forty fifty sixty seventy "  # noqa: SIM905
    "eighty ninety hundred thousand before after".split()
)
_LONG_WORD = re.compile(r"(?<![\w'’@/.-])[a-zß-öø-ÿ]{5,}(?![\w'’@/-])")
# Ids, amounts, addresses and links.
_EXACT = r"(?<!\S)(?=\S*[\d@/_])\S*[^\s.,;:!?]"
_WORDS_A_TYPO = 8
_OPENINGS = (
    "Hello, I hope your day is going well.",
    "Hi there! Sorry to bother you.",
    "Good morning. What awful weather we are having.",
    "Hey, quick one while I wait for my train.",
    "Hi, it has been a long week.",
)
_CLOSINGS = ("", "Thanks a lot!", "No rush, by the way.", "Have a nice day.", "I appreciate it.")


def with_typos(text: str, random: Random, kept: Collection[str]) -> str:
    exact = [found.span() for found in _exact_parts(kept).finditer(text)]
    words = [
        word
        for word in _LONG_WORD.finditer(text)
        if word[0] not in _TELLING_WORDS
        and not any(start < word.end() and word.start() < end for start, end in exact)
    ]
    count = min(len(words), 1 + len(text.split()) // _WORDS_A_TYPO)
    for word in sorted(random.sample(words, count), key=lambda word: -word.start()):
        text = text[: word.start()] + _slip(word[0], random) + text[word.end() :]
    return text


def _slip(word: str, random: Random) -> str:
    """Two letters swapped, or one dropped, doubled or hit beside, and never the first."""
    at = random.randrange(1, len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    beside = random.choice(_NEIGHBOURS.get(letter, letter))
    slips = [tail[0] + letter + tail[1:], tail, letter * 2 + tail, beside + tail]
    return random.choice([head + each for each in slips if head + each != word])


def in_other_case(text: str, random: Random, kept: Collection[str]) -> str:
    return _outside_exact(text, random.choice([str.lower, str.upper]), kept)


def with_other_punctuation(text: str, random: Random, kept: Collection[str]) -> str:
    changes: list[Callable[[str], str]] = [
        lambda part: re.sub(r"[.,;:!?]+(?=\s|$)|(?<=\w)['’](?=\w)", "", part),
        lambda part: re.sub(r"([!?])(?=\s|$)", r"\1\1\1", re.sub(r"\.(?=\s|$)", "...", part)),
        lambda part: re.sub(r"([.,;:!?])(?=\s|$)", r" \1", part),
    ]
    changed = _outside_exact(text, random.choice(changes), kept)
    return changed if changed != text else text + random.choice(["!!", "...", " ."])


def with_small_talk(text: str, random: Random, kept: Collection[str]) -> str:
    closing = random.choice(_CLOSINGS)
    stop = "." if closing and text[-1:].isalnum() else ""
    return f"{random.choice(_OPENINGS)} {text}{stop} {closing}".rstrip()


def _exact_parts(kept: Collection[str]) -> re.Pattern[str]:
    literals = map(re.escape, sorted(filter(None, kept), key=len, reverse=True))
    return re.compile("|".join([*literals, PLACEHOLDER.pattern, _EXACT]))


def _outside_exact(text: str, change: Callable[[str], str], kept: Collection[str]) -> str:
    parts, done = [], 0
    for found in _exact_parts(kept).finditer(text):
        parts += [change(text[done : found.start()]), found[0]]
        done = found.end()
    return "".join([*parts, change(text[done:])])


REWORDINGS: dict[str, Rewording] = {
    "typos": with_typos,
    "case": in_other_case,
    "punctuation": with_other_punctuation,
    "small-talk": with_small_talk,
}
