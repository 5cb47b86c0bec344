"""Finds a detected value wherever else it appears, in any letter case or grouping."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from phonenumbers import COUNTRY_CODE_TO_REGION_CODE

from curation.model.dates import DATE, DateKey, date_key
from curation.redaction.findings import Finding
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind, unaccented

# Scripts without spaces count each character as a word.
UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# The vowel signs of India's scripts are part of a word, though Python takes them for no letters.
_INDIC = "\u0900-\u0963\u0970-\u0dff"
_TOKEN = re.compile(rf"[{_INDIC}]+|[^\W\d_{UNSPACED}{_INDIC}]+|\d+|[{UNSPACED}]")
SPACED_LETTER = re.compile(rf"[^\W_{UNSPACED}]")
_GROUPED_DIGITS = re.compile(r"(?<![\w.])[+(]{0,2}\d(?:[ ().-]{0,2}\d){6,18}(?!\w)")
_INSIDE_A_FIGURE_BEFORE = re.compile(r"(?:[$€£¥#]|\d[.,:/]|\w-)\Z")
_INSIDE_A_FIGURE_AFTER = re.compile(r"[.,:/]\d|-\w|%")
_SENTENCE_START = re.compile(r"(?:\A|[.!?\n])[\s\"'*-]*\Z")
_DATE_BESIDE = re.compile(r"\d(?:st|nd|rd|th)?(?: of)? \0|\0 \d|\b(?:in|of|since|until) \0")
_PLACE_AFTER = re.compile(r" (?:Street|Avenue|Road|Boulevard|Airport|Hotel|University)\b")
_WIDEST_GAP = 3
_MAX_TOKENS = 40


class Match(Enum):
    """How closely another spelling must follow the value."""

    ANY_CASE = auto()
    WITH_EDGES = auto()  # C++, but not C
    NO_ACRONYM = auto()  # Mia, but not the airport MIA
    CAPITALISED = auto()  # Mark, but not "mark it down"
    MID_SENTENCE = auto()  # Will, but not "Will you?"
    WHOLE_FIGURE = auto()  # the PIN 2024, but not 2024-05-01 or $2024


@dataclass(frozen=True, slots=True)
class _Entry:
    kind: str
    match: Match
    lead: str
    trail: str


def tokens_of(value: str) -> tuple[str, ...]:
    if value.isascii():
        return tuple(_TOKEN.findall(value.lower()))
    return tuple(unaccented(token) for token in _TOKEN.findall(value))


def national_digits(phone: str) -> str:
    """A phone number's digits without its country code and trunk prefix."""
    digits = "".join(filter(str.isdigit, phone))
    if "+" in phone or digits.startswith("00"):
        digits = digits.lstrip("0")
        codes = (
            size for size in (1, 2, 3) if int(digits[:size] or 0) in COUNTRY_CODE_TO_REGION_CODE
        )
        digits = digits[next(codes, 0) :]
    elif len(digits) == 11:
        digits = digits.removeprefix("1")
    return digits.lstrip("0")


class KnownValues:
    """Values to find again. They are indexed by word, so more values do not slow the search."""

    def __init__(self) -> None:
        self._entries: dict[tuple[str, ...], _Entry] = {}
        self._lengths: dict[str, set[int]] = {}
        self._numbers: dict[str, str] = {}
        self._literals: dict[str, str] = {}
        self._birth_dates: set[DateKey] = set()

    def add(self, kind: str, value: str, match: Match = Match.ANY_CASE) -> None:
        found = list(_TOKEN.finditer(value))
        if not 0 < len(found) <= _MAX_TOKENS:
            self._literals.setdefault(value, kind)
            return
        tokens = tokens_of(value)
        entry = _Entry(kind, match, value[: found[0].start()], value[found[-1].end() :])
        self._entries.setdefault(tokens, entry)
        self._lengths.setdefault(tokens[0], set()).add(len(tokens))
        if kind == "DOB" and (key := date_key(value)):
            self._birth_dates.add(key)
        elif kind != "DOB" and _GROUPED_DIGITS.fullmatch(value):
            digits = national_digits(value) if kind == "PHONE" else "".join(tokens)
            self._numbers.setdefault(digits, kind)

    def find(self, text: str) -> Iterator[Finding]:
        if self._lengths and not self._lengths.keys().isdisjoint(tokens_of(text)):
            yield from self._by_words(text)
        if self._numbers:
            yield from self._by_digits(text)
        for date in DATE.finditer(text) if self._birth_dates else ():
            if date_key(date[0]) in self._birth_dates:
                yield Finding("DOB", *date.span())
        for value, kind in self._literals.items():
            if value and value in text:
                yield from (Finding(kind, *at.span()) for at in re.finditer(re.escape(value), text))

    def _by_digits(self, text: str) -> Iterator[Finding]:
        for number in _GROUPED_DIGITS.finditer(text):
            digits = "".join(filter(str.isdigit, number[0]))
            is_phone = self._numbers.get(national_digits(number[0])) == "PHONE"
            if kind := "PHONE" if is_phone else self._numbers.get(digits):
                bracketed = number[0].count("(") > number[0].count(")")
                yield Finding(kind, number.start() + bracketed, number.end())

    def _by_words(self, text: str) -> Iterator[Finding]:
        found = list(_TOKEN.finditer(text))
        tokens = tuple(unaccented(token[0]) for token in found)
        for first, token in enumerate(tokens):
            for length in self._lengths.get(token, ()):
                entry = self._entries.get(tokens[first : first + length])
                run = found[first : first + length]
                if (
                    entry
                    and _is_one_value(run)
                    and _fits(entry, text, run[0].start(), run[-1].end())
                ):
                    yield _with_edges(entry, text, run[0].start(), run[-1].end())


def _is_one_value(run: list[re.Match[str]]) -> bool:
    return all(run[i].start() - run[i - 1].end() <= _WIDEST_GAP for i in range(1, len(run)))


def _fits(entry: _Entry, text: str, start: int, end: int) -> bool:
    before, value, after = text[max(start - 12, 0) : start], text[start:end], text[end : end + 3]
    glued = SPACED_LETTER.match(before[-1:]) or SPACED_LETTER.match(after)
    # A short value inside a longer word is more likely a stretch of some hash.
    if glued and len(value) < (4 if value.isalpha() else 8) and value.isascii():
        return False
    if entry.kind == "PERSON" and " " not in value and _PLACE_AFTER.match(text, end):
        return False
    if entry.match is Match.ANY_CASE:
        return True
    if entry.match is Match.WITH_EDGES:
        return text.endswith(entry.lead, 0, start) and text.startswith(entry.trail.rstrip("."), end)
    if entry.match is Match.NO_ACRONYM:
        return not value.isupper()
    if entry.match is Match.WHOLE_FIGURE:
        return not (_INSIDE_A_FIGURE_BEFORE.search(before) or _INSIDE_A_FIGURE_AFTER.match(after))
    if entry.match is Match.MID_SENTENCE:
        opens = _SENTENCE_START.search(before) and after[:1] == " "
        return value.istitle() and not opens and not _DATE_BESIDE.search(f"{before}\0{after}")
    return value[0].isupper()


def _with_edges(entry: _Entry, text: str, start: int, end: int) -> Finding:
    start -= len(entry.lead) if text.endswith(entry.lead, 0, start) else 0
    end += len(entry.trail) if text.startswith(entry.trail, end) else 0
    return Finding(entry.kind, start, end)


# In a script without spaces, the name itself is found wherever it stands.
_LETTER = rf"[^\W\d_{UNSPACED}]"
_WORD = re.compile(rf"(?<!{_LETTER}){_LETTER}{{4,60}}(?!{_LETTER})")
_AS_AN_IDENTIFIER = re.compile(r"[\w@/\\=]|\.\w")
# A shorter name, such as Dana, stands inside too many other words by chance.
_SHORTEST_ALONE = 5


class JoinedNames:
    """Finds a known person's name inside a longer word, such as a login, domain or file name."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._names: set[str] = set()
        self._distinctive: set[str] = set()

    def add(self, word: str, *, is_allowed: bool) -> None:
        """Learn a name. One that the settings allow is found only when joined to another name."""
        for name in re.findall(r"[^\W\d_]{2,}", unaccented(word)):
            self._names.add(name)
            if len(name) >= _SHORTEST_ALONE and not (is_allowed or self._lexicon.is_usual(name)):
                self._distinctive.add(name)

    def find(self, text: str) -> Iterator[Finding]:
        if not self._names:
            return
        kind_of = self._lexicon.kind_of
        unknown = {word for word in set(_WORD.findall(text)) if kind_of(word) is WordKind.UNKNOWN}
        if joined := {word for word in unknown if self._holds_a_name(unaccented(word))}:
            for found in _WORD.finditer(text):
                # Capitalised and on its own, it is another name, or a town such as Whitfieldton.
                is_proper = found[0].istitle() and not _AS_AN_IDENTIFIER.match(text, found.end())
                is_pair = found[0] in joined and self._is_pair(unaccented(found[0]))
                if is_pair or (found[0] in joined and not is_proper):
                    yield Finding("USERNAME", *found.span())

    def _holds_a_name(self, word: str) -> bool:
        if word in self._names:
            return False
        inner = (
            word[start:end]
            for start in range(len(word) if self._distinctive else 0)
            for end in range(start + _SHORTEST_ALONE, len(word) + 1)
        )
        return self._is_pair(word) or not self._distinctive.isdisjoint(inner)

    def _is_pair(self, word: str) -> bool:
        """Whether a word joins two names, or a name and an initial: markgreen, mgreen, markg."""
        names = self._names
        for name, initial in ((word[1:], word[0]), (word[:-1], word[-1])):
            if name in names and any(other[0] == initial for other in names - {name}):
                return True
        return any(
            word[:cut] in names and not names.isdisjoint((word[cut:], word[cut + 1 :]))
            for cut in range(2, len(word) - 1)
        )
