"""Finds the personal data that only its context reveals, with the NER model.

It reads all text that is not English. Of English, it reads only the sentences in which the word
lists see something that may be personal, which makes English several times as fast.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

import regex

from curation.redaction.findings import Coverage, Finding
from curation.redaction.ner.tagger import Span, TaggedText
from curation.redaction.rules.numbers import is_of_a_thing
from curation.redaction.rules.translations import BEFORE_A_CODE
from curation.redaction.text.sentences import Sentence
from curation.redaction.text.words import Words
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import WordKind

_CERTAIN, _ALL_BUT_CERTAIN, _NEVER = 0.0, 0.01, 2.0
# The minimum probability at which a word is taken for a name, with a capital and without one.
_NEEDED = {
    WordKind.NAME: (0.2, 0.3),
    WordKind.OFTEN_NAME: (0.5, 0.7),
    WordKind.UNKNOWN: (0.85, 0.6),
    WordKind.RARELY_NAME: (0.97, _NEVER),
    WordKind.PRODUCT: (0.99, _NEVER),
}
_BESIDE_A_NAME, _ORDINARY_BESIDE_A_NAME = 0.3, 0.8
_LIKE_A_MISSPELLING, _LIKE_AN_ACRONYM = 0.95, 0.98
_LONGEST_NAME = 10
# After these, "will" and "may" are verbs. They are frequent, so it saves much reading.
_SUBJECTS = ("i", "you", "he", "she", "it", "we", "they", "there", "which")
_OBJECTS = ("as", "it", "the", "this", "them", "me", "my")


def _is_a_command(words: Words, place: int) -> bool:
    """As in "Mark as resolved" and "Grant the refund"."""
    return words[place - 1] in ("\n", ".") and words[place + 1] in _OBJECTS


def _is_a_speaker(words: Words, place: int) -> bool:
    return words[place - 1] in ("\n", "]") and words[place + 1] == ":"


class EnglishNames:
    """Finds names in English. Word lists set the probability that the tagger must reach."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._lexicon = words.lexicon
        self._chances: dict[int, float] = {}
        needed = (
            (place, self._chance_needed(place, kind))
            for place, word in enumerate(words.all)
            if len(word) > 1 and word[0].isalpha()
            if (kind := self._lexicon.kind_of(word)) is not WordKind.ORDINARY
        )
        self._needed = {place: chance for place, chance in needed if chance < _NEVER}

    def doubtful_places(self) -> Iterator[int]:
        """The start positions of the words that may be names."""
        return (self._words.spans[place][0] for place in self._needed)

    def _chance_needed(self, place: int, kind: WordKind) -> float:
        words, word = self._words, self._words[place]
        is_contraction = words[place + 1] == "'" and words[place + 2].lower() == "t"
        is_in_a_place = words[place - 1].lower() in word_lists.PLACE_PREFIXES
        if is_contraction or is_in_a_place or not words.is_free(place):
            return _NEVER
        has_capital = word[0].isupper() and not word.isupper()
        if not has_capital and words.is_in_code(place):
            return _NEVER
        if word in ("will", "may") and words[place - 1].lower() in _SUBJECTS:
            return _NEVER
        if has_capital and self._lexicon.is_surely_given_name(word):
            return _CERTAIN
        # Airports and currencies have codes such as MIA and RON.
        if word.isupper() and len(word) < 4:
            return _NEVER
        if kind is WordKind.OFTEN_NAME and _is_a_command(words, place):
            return _NEVER
        if kind is WordKind.NAME and has_capital and _is_a_speaker(words, place):
            return _ALL_BUT_CERTAIN
        if kind is WordKind.UNKNOWN and not has_capital:
            if word.isupper() and len(word) < 5:
                return _NEVER
            if word.isupper() and not words.is_in_capitals:
                return _LIKE_AN_ACRONYM
            if self._lexicon.is_misspelling(word):
                return _BESIDE_A_NAME if self._is_possessive(word) else _LIKE_A_MISSPELLING
        if self._lexicon.is_place(word):
            return 0.9
        return _NEEDED[kind][not has_capital]

    def _is_possessive(self, word: str) -> bool:
        return word.endswith("s") and self._lexicon.is_surely_given_name(word[:-1])

    def found(self, readings: Iterable[tuple[int, int, TaggedText]]) -> Iterator[Finding]:
        """The names, given the tagged sentences around the doubtful places and their spans."""
        spans = self._words.spans
        for start, end, reading in readings:
            for place in range(bisect_left(spans, (start,)), bisect_left(spans, (end,))):
                first, last = spans[place][0] - start, min(spans[place][1], end) - start
                self._chances[place] = reading.chance("PERSON", first, last)
        last = -1
        for place, needed in self._needed.items():
            if place > last and self._chances.get(place, -1) >= needed:
                first, last = self._far_end(place, -1), self._far_end(place, 1)
                if not self._names_a_thing(first, last):
                    yield Finding("PERSON", spans[first][0], spans[last][1])

    def _names_a_thing(self, first: int, last: int) -> bool:
        following = self._words[last + 1]
        noun = self._words[last + 3] if following == "'" else following
        # "Maria's disease" and "Maria Rossi's disease" are a patient's.
        is_eponym = noun.lower() in word_lists.NAMED_AFTER_PEOPLE
        if first == last and (is_eponym or self._is_listed_among_things(first)):
            return not self._lexicon.is_surely_given_name(self._words[last])
        if following in ("street", "avenue", "road", "boulevard"):
            return True
        return following[0].isupper() and following.lower() in word_lists.PLACE_WORDS

    def _is_listed_among_things(self, place: int) -> bool:
        """Whether a word is in a list of things. The tagger takes unknown brands for names."""
        words = self._words
        items = [
            at
            for at in range(place - _LONGEST_NAME, place + _LONGEST_NAME)
            if words[at][0].isupper() and len(words[at]) > 2 and at in self._chances
            if words[at + 1] == "," or words[at - 1] in (",", "and")
        ]
        things = sum(self._chances[at] < 0.5 for at in items)
        is_item = place in items or words[place + 1] == "and"
        return is_item and things >= (4 if self._lexicon.is_given_name(words[place]) else 3)

    def _far_end(self, place: int, step: int) -> int:
        """The end of the name that a word belongs to, over initials, hyphens and particles."""
        end = place
        for probe in range(place + step, place + step * _LONGEST_NAME, step):
            if self._words.gap_after(min(probe, probe - step)) not in ("", " ", "  "):
                break
            if self._continues_name(probe, is_after=step > 0):
                end = probe
            elif not self._is_link(probe):
                break
        return end

    def _is_link(self, place: int) -> bool:
        before, word = self._words[place - 1], self._words[place]
        if word in ("-", "'"):
            return not self._words.gap_after(place) and self._words[place + 1].isalpha()
        if word == ".":
            return len(before) == 1 and before.isalpha()
        is_letter = len(word) == 1 and word.isalpha() and before != "'" and word not in "Iia"
        return is_letter or word.lower() in word_lists.PARTICLES

    def _continues_name(self, place: int, *, is_after: bool) -> bool:
        words, word = self._words, self._words[place]
        if not word[0].isalpha() or not words.is_free(place):
            return False
        is_no_name = (
            word.lower() in word_lists.NEVER_NAMES or word.lower() in word_lists.PLACE_WORDS
        )
        if is_no_name or len(word) == 1:
            return not is_after and words.is_initial(place)
        chance = self._chances.get(place, 0)
        if self._lexicon.kind_of(word) is WordKind.ORDINARY:
            return chance >= _ORDINARY_BESIDE_A_NAME
        is_surname = is_after and word.istitle() and words.is_name_like(place)
        return chance >= _BESIDE_A_NAME or (is_surname and not self._lexicon.is_place(word))


# The minimum probability at which a finding counts. In English, the rules find most of these kinds.
_MIN_CHANCE = 0.7
_MIN_IN_ENGLISH = {"ADDRESS": 0.9, "DOB": 0.98, "ID": 0.98, "ACCOUNT": 0.99, "SECRET": 0.98}
_MIN_FOR_A_NAME, _MIN_WITHOUT_CAPITAL = 0.4, 0.9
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
    """One text's search. The tagger reads its `passages`, and `findings` takes the results.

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
        """The text to tag. Bare words are put in a sentence, where names are easier to spot."""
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
                is_sure = chance >= _MIN_IN_ENGLISH.get(finding.kind, 2)
                if is_sure and self._adds_to_the_rules(finding) and self._is_plausible(finding):
                    yield finding
        if self._names:
            yield from self._names.found(english)

    def _adds_to_the_rules(self, finding: Finding) -> bool:
        """Whether to keep an English finding. The rules are better at bounds and bare values."""
        kind, start, end = finding
        digits = len(_DIGIT.findall(self._text, start, end))
        if (kind == "ADDRESS" and not digits) or (kind == "DOB" and digits > _DIGITS_OF_A_DATE):
            return False
        return " " in self._text and not self._taken.touches(start, end)

    def _least_chance(self, finding: Finding) -> float:
        """The probability that a finding needs. For a name, it depends on capitalisation."""
        kind, start, end = finding
        text, value, near = self._text, self._text[start:end], max(start - _NEARBY, 0)
        if kind != "PERSON":
            return _MIN_CHANCE
        if value.islower():
            has_capitals = _CAPITAL_IN_A_SENTENCE.search(text, near, end + _NEARBY)
            return _MIN_WITHOUT_CAPITAL if has_capitals else _MIN_CHANCE
        is_first_word = " " not in value and not _MID_SENTENCE.search(text, near, start)
        return _MIN_CHANCE if value.istitle() and is_first_word else _MIN_FOR_A_NAME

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
        """Extend a password, id or user name to its whole run of characters."""
        if kind in ("SECRET", "ID", "USERNAME"):
            if before := _REST_BEFORE.match(self._text, max(start - _LONGEST_REST, 0), start):
                start = before.start() if self._text[start].isascii() else start
            if after := _REST_AFTER.match(self._text, end, end + _LONGEST_REST):
                end = after.end() if self._text[end - 1].isascii() else end
        return Finding(kind, start, end)

    def _is_plausible(self, finding: Finding) -> bool:
        """Whether a finding fits its kind. Emails and known values are left to the rules."""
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
