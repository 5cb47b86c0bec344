"""Names that nothing announces. The model reads only the words around each possible one."""

from collections.abc import Iterator, Mapping

from curation.redaction import word_lists
from curation.redaction.findings import Finding
from curation.redaction.lexicon import Standing
from curation.redaction.name_candidates import CERTAIN, chances_needed
from curation.redaction.name_model import MOST_WORDS, Passage
from curation.redaction.views import MASK
from curation.redaction.words import Words

_CONTEXT_WORDS = 6
_LONGEST_NAME = 10
_BESIDE_A_NAME = 0.4
_IN_A_LIST = 0.02
_SURE = 0.9
_OF_A_PERSON = ("I", "spoke", "with")
_OF_A_JOURNEY = ("fly", "flying", "flew", "flight", "flights", "trip", "travel", "moved", "going")
_BEFORE_A_THING = ("a", "an", "the", "my", "your", "our", "this", "new", "in", "at", "near", "on")


class NameSearch:
    """Gives the `passages` that the model must read, then the `names` in its answer."""

    def __init__(self, words: Words) -> None:
        self._words = words
        self._lexicon = words.lexicon
        self._needed = chances_needed(words)
        self._chances: dict[int, float] = {}
        self._pairs: dict[int, Passage] = {}
        self._windows = list(self._choose_windows())
        self.passages = [tuple(map(self._as_read, window)) for window in self._windows]
        for place in filter(self._opens_a_strange_pair, self._needed):
            self._pairs[place] = (*_OF_A_PERSON, words[place], words[place + 1], ".")
        self.passages += self._pairs.values()

    def _opens_a_strange_pair(self, place: int) -> bool:
        """After "to" or "for", the model takes a name that its news seldom held for a place.

        So two such words are also read where a person would stand. That costs some rare products.
        """
        words = self._words
        if self._needed[place] == CERTAIN or place + 1 not in self._needed:
            return False
        pair = (place, place + 1)
        is_rare = all(words[at].istitle() and not self._lexicon.is_usual(words[at]) for at in pair)
        is_pair = is_rare and any(map(words.is_strange, pair))
        is_pair = is_pair and not any(self._lexicon.is_place(words[at]) for at in pair)
        is_thing = words[place - 1].lower() in _BEFORE_A_THING or words[place + 2].isdigit()
        is_thing = is_thing or words[place - 2].lower() in _OF_A_JOURNEY
        return is_pair and words.gap_after(place) == " " and not is_thing

    def _choose_windows(self) -> Iterator[range]:
        """Stretches within a sentence. They overlap, so a long one loses no name at a cut."""
        window = range(0)
        for around in map(self._context, filter(self._needs_the_model, self._needed)):
            if around.start < window.stop and around.stop - window.start <= MOST_WORDS:
                around = range(window.start, around.stop)
            elif window:
                yield window
            window = around
        if window:
            yield window

    def _needs_the_model(self, place: int) -> bool:
        is_surname = self._needed.get(place - 1) == CERTAIN and self._words.is_name_like(place)
        return self._needed[place] != CERTAIN and not is_surname

    def _context(self, place: int) -> range:
        start = last = place
        while place - start < _CONTEXT_WORDS and not self._words.ends_sentence(start - 1):
            start -= 1
        while last - place < _CONTEXT_WORDS and not self._words.ends_sentence(last):
            last += 1
        return range(start, last if self._words[last] in ("\n", "|") else last + 1)

    def _as_read(self, place: int) -> str:
        """The model knows names only by their capitals, so a likely one is given its capital."""
        word = self._words[place]
        if word == MASK:
            return "it"
        is_likely = place in self._needed or word == "i" or self._may_be_surname(place)
        return word.title() if is_likely and (word.islower() or word.isupper()) else word

    def _may_be_surname(self, place: int) -> bool:
        before, word = self._words[place - 1], self._words[place]
        if place - 1 not in self._needed or before.islower() != word.islower():
            return False
        is_listed = word.lower() in word_lists.WORDS_AND_SURNAMES
        return self._words.is_name_like(place) or (
            is_listed and self._lexicon.is_given_name(before)
        )

    def names(self, chances: Mapping[Passage, list[float]]) -> Iterator[Finding]:
        for window, passage in zip(self._windows, self.passages, strict=False):
            for place, chance in zip(window, chances[passage], strict=True):
                self._chances[place] = max(chance, self._chances.get(place, 0))
        last = -1
        for place, needed in self._needed.items():
            follows_a_name = last >= 0 and place == last + 2
            if place in self._pairs and (follows_a_name or not self._is_listed(place)):
                self._weigh_pair(place, chances[self._pairs[place]])
            if follows_a_name and self._is_listed(place) and self._words.is_strange(place):
                needed = min(needed, _IN_A_LIST)
            if place > last and self._chances.get(place, 0) >= needed:
                first, last = self._far_end(place, -1), self._far_end(place, 1)
                if not self._names_a_thing(first, last):
                    yield Finding("PERSON", self._words.spans[first][0], self._words.spans[last][1])

    def _is_listed(self, place: int) -> bool:
        """A list holds things of one kind: "Okafor, Chinwe", or "Ford Focus and Kia Sportage"."""
        return self._words[place - 1] in (",", "and") and self._words[place - 2].istitle()

    def _weigh_pair(self, place: int, chances: list[float]) -> None:
        if max(chances[len(_OF_A_PERSON) : -1]) >= _SURE:
            self._chances[place] = self._chances[place + 1] = 1

    def _names_a_thing(self, first: int, last: int) -> bool:
        following = self._words[last + 1]
        noun = self._words[last + 3] if following == "'" else following
        # "Maria's disease" and "Maria Rossi's disease" are a patient's.
        if noun.lower() in word_lists.NAMED_AFTER_PEOPLE and first == last:
            return not self._lexicon.is_surely_given_name(self._words[last])
        if following in ("street", "avenue", "road", "boulevard"):
            return True
        return following[0].isupper() and following.lower() in word_lists.PLACE_WORDS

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
        word = self._words[place]
        if not word[0].isalpha() or not self._words.is_free(place):
            return False
        if word.lower() in word_lists.NEVER_NAMES or word.lower() in word_lists.PLACE_WORDS:
            return not is_after and self._words.is_initial(place)
        if len(word) == 1:
            return not is_after and self._words.is_initial(place)
        if self._as_read(place)[0].isupper():
            return self._is_later_part(place) if is_after else self._is_earlier_part(place)
        if is_after and self._words[place - 1] == "-":
            return len(word) <= 3 or not self._lexicon.is_usual(word)
        is_strange = self._words.lack_capitals and self._words.is_name_like(place)
        return is_after and is_strange and not self._lexicon.is_misspelling(word)

    def _is_later_part(self, place: int) -> bool:
        word, chance = self._words[place], self._chances.get(place, 0)
        is_usual = self._lexicon.is_usual(word)
        if self._lexicon.standing(word) is Standing.ORDINARY:
            is_expected = self._words[place - 1] in word_lists.PARTICLES or chance >= _SURE
            is_last = self._words.ends_sentence(place + 1)
            is_surname = self._needed.get(place - 1) == CERTAIN and (is_last or not is_usual)
            return word.istitle() and (is_expected or is_surname)
        if chance >= _BESIDE_A_NAME or self._lexicon.is_family_name(word):
            return True
        return not is_usual and not self._lexicon.is_place(word)

    def _is_earlier_part(self, place: int) -> bool:
        word, chance = self._words[place], self._chances.get(place, 0)
        if self._lexicon.standing(word) is Standing.ORDINARY:
            return chance >= _SURE and not self._lexicon.is_usual(word)
        if self._words.is_name_like(place):
            return chance >= _BESIDE_A_NAME or not self._lexicon.is_place(word)
        is_first_name = self._lexicon.is_given_name(word) and not self._words.opens_sentence(place)
        return chance >= _BESIDE_A_NAME or is_first_name
