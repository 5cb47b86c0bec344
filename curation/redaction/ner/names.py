"""Names in English, where word lists say how sure the tagger must be of each word."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from curation.redaction.findings import Finding
from curation.redaction.ner.tagger import TaggedText
from curation.redaction.text.words import Words
from curation.redaction.vocabulary import word_lists
from curation.redaction.vocabulary.lexicon import WordKind

_CERTAIN, _ALL_BUT_CERTAIN, _NEVER = 0.0, 0.01, 2.0
# The least chance at which a word is taken for a name, with a capital and without one.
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
        """Where in the text the words start that may be names."""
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
        """`readings` are of the sentences around the doubtful places, with their spans."""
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
        """The tagger takes a brand that it does not know for a name, even in a list of brands."""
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
