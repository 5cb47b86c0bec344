"""Values that only their context gives away, which the tagger finds.

It reads all text that is not English. Of English, it reads only the sentences in which the word
lists see something that may be personal, which makes English several times as fast.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping
from itertools import groupby

import regex

from curation.redaction.findings import Coverage, Finding
from curation.redaction.ner.names import EnglishNames
from curation.redaction.ner.tagger import Span, TaggedText
from curation.redaction.rules.numbers import is_of_a_thing
from curation.redaction.rules.translations import BEFORE_A_CODE
from curation.redaction.text.sentences import Sentence
from curation.redaction.text.words import Words

# The least chance at which a finding counts. In English, the rules find most of these kinds.
_LEAST_CHANCE = 0.7
_LEAST_IN_ENGLISH = {"ADDRESS": 0.9, "DOB": 0.98, "ID": 0.98, "ACCOUNT": 0.99, "SECRET": 0.98}
_LEAST_FOR_A_NAME, _LEAST_WITHOUT_CAPITAL = 0.4, 0.9
_CAPITAL_IN_A_SENTENCE = regex.compile(r"[\p{Ll},] \p{Lu}\p{Ll}")
_MID_SENTENCE = regex.compile(r"[\w,] \Z")
_NEARBY, _DIGITS_OF_A_DATE = 60, 8
_NUMBER = re.compile(r"(?<![\w$€£#.,:/-])\d{3,}(?![.,:]\d)")
_DIGIT = re.compile(r"\d")
_REST_BEFORE = regex.compile(r"(?r)[A-Za-z0-9][A-Za-z0-9_!#$%&*@+^-]*")
_REST_AFTER = regex.compile(r"[A-Za-z0-9_!#$%&*@+^-]*[A-Za-z0-9]")
_LONGEST_REST = 40
_BARE_WORDS = regex.compile(r"[>*\s-]*+(?:\p{L}[\p{L}\p{M}'-]{0,24}+ ?){1,4}+\s*")
_LATIN = regex.compile(r"\p{Latin}")
_OTHER_SCRIPT = regex.compile(r"[^\P{L}\p{Latin}]{2,}")
_WORD = re.compile(r"[^\W\d_]{2}")


class ContextSearch:
    """Gives the `passages` that the tagger must read, then the `findings` in its readings.

    `lead` is a question or a key in another language. The tagger reads it before the text.
    """

    def __init__(
        self, words: Words | None, text: str, sentences: list[Sentence], taken: Coverage, lead: str
    ) -> None:
        self._text, self._taken, self._lead = text, taken, lead
        self._foreign = [(0, len(text))] if lead else list(_foreign_stretches(sentences))
        self._names = EnglishNames(words) if words else None
        self._english = self._worth_reading(sentences) if words else []
        self.passages = [self._passage(*span, lead) for span in self._foreign]
        self.passages += [self._passage(*span) for span in self._english]

    def _passage(self, start: int, end: int, lead: str = "") -> str:
        """The tagger knows a name far better inside a sentence, so bare words are put into one."""
        text = self._text[start:end]
        is_keyword = text.isascii() and text.isalpha() and not text.istitle()
        if not lead and not is_keyword and _BARE_WORDS.fullmatch(text):
            return text.rstrip() + (" is next." if _LATIN.search(text) else ".")
        return lead + text

    def _worth_reading(self, sentences: list[Sentence]) -> list[Span]:
        places = list(self._names.doubtful_places()) if self._names else []
        if not self._text.isascii() and _DIGIT.search(self._text):
            places += [found.start() for found in _OTHER_SCRIPT.finditer(self._text)]
        if _WORD.search(self._text):
            numbers = (found.span() for found in _NUMBER.finditer(self._text))
            places += [
                start
                for start, end in numbers
                if not self._taken.touches(start, end) and not is_of_a_thing(self._text, start)
            ]
        starts = [sentence.start for sentence in sentences]
        chosen = sorted({sentences[bisect_right(starts, place) - 1] for place in places})
        return [(start, end) for start, end, is_english in chosen if is_english]

    def findings(self, readings: Mapping[str, TaggedText]) -> Iterator[Finding]:
        for start, end in self._foreign:
            reading = readings[self._passage(start, end, self._lead)]
            for finding, chance in self._placed(reading, start, end, self._lead):
                if chance >= self._least_chance(finding):
                    # A run of phone numbers is one finding to the tagger, and several to the rules.
                    is_phone = finding.kind == "PHONE"
                    parts = self._taken.outside(finding, self._text) if is_phone else [finding]
                    yield from filter(self._is_plausible, parts)
        english = [
            (start, end, readings[self._passage(start, end)]) for start, end in self._english
        ]
        for start, end, reading in english:
            for finding, chance in self._placed(reading, start, end):
                is_sure = chance >= _LEAST_IN_ENGLISH.get(finding.kind, 2)
                if is_sure and self._adds_to_the_rules(finding) and self._is_plausible(finding):
                    yield finding
        if self._names:
            yield from self._names.found(english)

    def _adds_to_the_rules(self, finding: Finding) -> bool:
        """In English the rules know better where a value ends, and judge one without context."""
        kind, start, end = finding
        digits = len(_DIGIT.findall(self._text, start, end))
        if (kind == "ADDRESS" and not digits) or (kind == "DOB" and digits > _DIGITS_OF_A_DATE):
            return False
        return " " in self._text and not self._taken.touches(start, end)

    def _least_chance(self, finding: Finding) -> float:
        """Where a text has capitals, a name has one, and in mid-sentence few other words do."""
        kind, start, end = finding
        text, value, near = self._text, self._text[start:end], max(start - _NEARBY, 0)
        if kind != "PERSON":
            return _LEAST_CHANCE
        if value.islower():
            has_capitals = _CAPITAL_IN_A_SENTENCE.search(text, near, end + _NEARBY)
            return _LEAST_WITHOUT_CAPITAL if has_capitals else _LEAST_CHANCE
        is_first_word = " " not in value and not _MID_SENTENCE.search(text, near, start)
        return _LEAST_CHANCE if value.istitle() and is_first_word else _LEAST_FOR_A_NAME

    def _placed(
        self, reading: TaggedText, start: int, end: int, lead: str = ""
    ) -> Iterator[tuple[Finding, float]]:
        """The findings in the passage from `start` to `end`, without what was added to it."""
        offset = start - len(lead)
        end = start + len(self._text[start:end].rstrip())
        for found, chance in reading.findings():
            first, last = max(found.start + offset, start), min(found.end + offset, end)
            if first < last:
                yield self._whole(found.kind, first, last), chance

    def _whole(self, kind: str, start: int, end: int) -> Finding:
        """A password or an id is one run of characters, of which the tagger may tag a part."""
        if kind in ("SECRET", "ID", "USERNAME"):
            if before := _REST_BEFORE.match(self._text, max(start - _LONGEST_REST, 0), start):
                start = before.start() if self._text[start].isascii() else start
            if after := _REST_AFTER.match(self._text, end, end + _LONGEST_REST):
                end = after.end() if self._text[end - 1].isascii() else end
        return Finding(kind, start, end)

    def _is_plausible(self, finding: Finding) -> bool:
        """What has a shape is the rules' to find, and they know better where it ends."""
        kind, start, end = finding
        if kind == "EMAIL" or self._taken.covers(start, end):
            return False
        if kind != "PERSON" and BEFORE_A_CODE.search(self._text, max(start - _NEARBY, 0), start):
            return False
        digits = len(_DIGIT.findall(self._text, start, end))
        fewest = {"ID": 4, "ACCOUNT": 6, "PHONE": 6, "DOB": 2}.get(kind, 0)
        return digits >= fewest and (kind == "PERSON" or end - start >= 3)


def _foreign_stretches(sentences: list[Sentence]) -> Iterator[Span]:
    for is_english, group in groupby(sentences, key=lambda sentence: sentence.is_english):
        if not is_english:
            run = list(group)
            yield run[0].start, run[-1].end
