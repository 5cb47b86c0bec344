"""Names that nothing announces. The model reads only the words around each possible one."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import regex

from curation.redaction import word_lists
from curation.redaction.findings import Coverage, Finding
from curation.redaction.lexicon import Lexicon, Standing
from curation.redaction.name_model import MOST_WORDS, Passage
from curation.redaction.views import MASK

_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*|\d+|[^\s*`#|>]|[\n|]")
_TWO_LETTERS = regex.compile(r"\p{L}\p{L}")
_IN_CODE = regex.compile(
    r"(?<=[\d_@\\$]|\w[.=])|(?<=/)\p{Ll}|\p{L}++(?:[\d_@=\[]|\((?!\p{Lu})|\.\p{Ll}|://)"
)
_TWO_CAPITALS = regex.compile(r"(?:Ma?c|De|Di|Du|La|Le|Van|O)\p{Lu}\p{Ll}+")
_CODE = regex.compile(r"[={}`]|\w\(| --?[a-z]|\A\s*(?:import|from) [\w.]+(?: import|,|\Z)")
_INITIALS = regex.compile(r"\b(?!U\. ?[SK])\p{Lu}\. ?\p{Lu}\. \Z")
_CONTEXT_WORDS = 6

# How sure the model must be, by what is known of the word and how it was written.
_CAPITALISED = {
    Standing.NAME: 0.2,
    Standing.UNKNOWN: 0.4,
    Standing.OFTEN_NAME: 0.5,
    Standing.RARELY_NAME: 0.9,
}
_RECASED = {Standing.NAME: 0.4, Standing.UNKNOWN: 0.95, Standing.OFTEN_NAME: 0.95}
_BESIDE_A_NAME = 0.4
_CERTAIN, _NEVER = 0.0, 2.0
_BEFORE_A_NOUN = frozenset(
    {"a", "an", "the", "my", "your", "his", "her", "our", "their", "this", "that", "i", "you", "we"}
    | {"they", "it", "ll", "please", "can", "will", "could", "would", "not", "t", "of", "in", "no"}
)


_AFTER_A_VERB = _BEFORE_A_NOUN - {"can", "will", "could", "would"} | {"as", "them", "me", "all"}


class _Word(NamedTuple):
    text: str
    start: int
    end: int


class NameSearch:
    """Gives the `passages` that the model must read, then the `names` in its answer."""

    def __init__(self, text: str, found: list[Finding], lexicon: Lexicon) -> None:
        self._text = text
        self._lexicon = lexicon
        self._taken = Coverage(len(text), found)
        self._lacks_capitals = text[1:].replace("I", "").islower() and not _CODE.search(text)
        matches = _WORD.finditer(text) if _TWO_LETTERS.search(text) else ()
        self._words = [_Word(match[0], *match.span()) for match in matches]
        self._needed = {
            place: needed
            for place, word in enumerate(self._words)
            if len(word.text) > 1 and (needed := self._chance_needed(place)) < _NEVER
        }
        self._windows = list(self._choose_windows())
        self.passages = [tuple(map(self._as_read, window)) for window in self._windows]

    def _at(self, place: int) -> str:
        return self._words[place].text if 0 <= place < len(self._words) else "\n"

    def _chance_needed(self, place: int) -> float:
        word = self._at(place)
        standing = self._lexicon.standing(word)
        if standing is Standing.ORDINARY or not word[0].isalpha() or not self._is_free(place):
            return _NEVER
        if self._at(place - 1).lower() in word_lists.PLACE_PREFIXES or self._is_in_code(place):
            return _NEVER
        if self._is_certain(place, standing) or self._follows_initials(place):
            return _CERTAIN
        if word.istitle() or _TWO_CAPITALS.fullmatch(word):
            return self._needed_with_capital(place, standing)
        if (word.islower() or word.isupper()) and self._may_recase(place, standing):
            return _RECASED[standing]
        return _NEVER

    def _follows_initials(self, place: int) -> bool:
        start = self._words[place].start
        is_surname = self._at(place).istitle() and not self._lexicon.is_usual(self._at(place))
        return is_surname and bool(_INITIALS.search(self._text, max(start - 8, 0), start))

    def _needed_with_capital(self, place: int, standing: Standing) -> float:
        word, opens = self._at(place), self._opens_sentence(place)
        if standing is Standing.OFTEN_NAME and opens and self._at(place + 1) in _AFTER_A_VERB:
            return _NEVER
        if standing is Standing.PRODUCT or (standing is Standing.RARELY_NAME and opens):
            return 0.9 if self._opens_a_full_name(place) else _NEVER
        if self._lexicon.is_place(word):
            return 0.6 if standing is not Standing.UNKNOWN else _NEVER
        if standing is Standing.UNKNOWN and self._lexicon.is_misspelling(word):
            return 0.98 if opens else 0.8
        if standing is Standing.RARELY_NAME and not self._lexicon.is_usual(word):
            return 0.6
        return _CAPITALISED[standing]

    def _is_certain(self, place: int, standing: Standing) -> bool:
        """The model learnt from news, and misses even "Yes John". The lists settle plain cases."""
        before, word, after = self._at(place - 1), self._at(place), self._at(place + 1)
        if before.lower() in ("the", "a", "an") or not self._lexicon.is_given_name(word):
            return False
        if self._lexicon.is_surely_given_name(word):
            return word.istitle() or len(word) > 3 or self._is_name_like(after)
        is_name = standing is Standing.NAME and not self._lexicon.is_place(word)
        if not word.istitle():
            return is_name and self._lacks_capitals and len(word) > 4 and len(self._words) > 1
        if after.istitle():
            is_surname = self._is_name_like(after) and self._lexicon.is_family_name(after)
            return is_surname and not self._lexicon.is_place(after)
        is_month = word in ("April", "May", "June", "August", "Jan", "Jun", "Summer", "Autumn")
        stands_out = before.islower() and not after[0].isdigit()
        return standing is Standing.OFTEN_NAME and stands_out and not is_month

    def _is_in_code(self, place: int) -> bool:
        word, start, end = self._words[place]
        if word.istitle():
            return False
        before = self._text[max(start - 30, 0) : start].rpartition("\n")[2]
        line = before + self._text[start : end + 30].partition("\n")[0]
        return bool(_CODE.search(line))

    def _is_free(self, place: int) -> bool:
        _, start, end = self._words[place]
        return not self._taken.touches(start, end) and not _IN_CODE.match(self._text, start)

    def _opens_a_full_name(self, place: int) -> bool:
        following = self._at(place + 1)
        return following.istitle() and self._lexicon.standing(following) is Standing.NAME

    def _may_recase(self, place: int, standing: Standing) -> bool:
        """Whether a word without the usual capital is worth showing to the model with one."""
        word, following = self._at(place), self._at(place + 1)
        if len(word) < 3 or len(self._words) == 1 or self._lexicon.is_place(word):
            return False
        if standing is Standing.NAME:
            return len(word) > 3 or word.islower() or self._is_name_like(following)
        if standing is Standing.OFTEN_NAME:
            is_noun = self._at(place - 1).lower() in _BEFORE_A_NOUN
            return not is_noun and (
                (self._is_name_like(following) and following.islower() == word.islower())
                or not self._lexicon.is_usual(word)
            )
        if standing is not Standing.UNKNOWN or not 4 <= len(word) <= 20:
            return False
        if word.isupper():
            return following.isupper() and self._is_name_like(following)
        # Where people use capitals, a strange word without one is a term of their trade.
        is_noun = self._at(place - 1).lower() in _BEFORE_A_NOUN
        return self._lacks_capitals and not is_noun and not self._lexicon.is_misspelling(word)

    def _is_name_like(self, word: str) -> bool:
        unusual = self._lexicon.standing(word) in (Standing.NAME, Standing.UNKNOWN)
        return unusual and len(word) > 1 and word.isalpha()

    def _opens_sentence(self, place: int) -> bool:
        return self._at(place - 1) in ("-", ":", '"') or self._ends_sentence(place - 1)

    def _ends_sentence(self, place: int) -> bool:
        if self._at(place) != ".":
            return self._at(place) in ("\n", "|", "!", "?")
        before = self._at(place - 1)
        return not (before.lower() in word_lists.TITLES or (len(before) == 1 and before.isupper()))

    def _choose_windows(self) -> Iterator[range]:
        """Stretches within a sentence. They overlap, so a long one loses no name at a cut."""
        window = range(0)
        for place in filter(self._needs_the_model, self._needed):
            start = stop = place
            while place - start < _CONTEXT_WORDS and not self._ends_sentence(start - 1):
                start -= 1
            while stop - place < _CONTEXT_WORDS and not self._ends_sentence(stop):
                stop += 1
            stop += self._at(stop) not in ("\n", "|")
            if window and start < window.stop and stop - window.start <= MOST_WORDS:
                start = window.start
            elif window:
                yield window
            window = range(start, stop)
        if window:
            yield window

    def _needs_the_model(self, place: int) -> bool:
        if self._needed[place] == _CERTAIN:
            return False
        return not (self._needed.get(place - 1) == _CERTAIN and self._is_name_like(self._at(place)))

    def _as_read(self, place: int) -> str:
        word = self._at(place)
        if word == MASK:
            return "it"
        if word.islower() or word.isupper():
            follows_one = (
                place - 1 in self._needed and self._at(place - 1).islower() == word.islower()
            )
            surname = follows_one and (self._is_name_like(word) or self._is_surname(place))
            if place in self._needed or surname or word == "i":
                return word.title()
        return word

    def _is_surname(self, place: int) -> bool:
        is_listed = self._at(place).lower() in word_lists.WORDS_AND_SURNAMES
        return is_listed and self._lexicon.is_given_name(self._at(place - 1))

    def names(self, chances: Mapping[Passage, list[float]]) -> list[Finding]:
        chance: dict[int, float] = {}
        for window, passage in zip(self._windows, self.passages, strict=True):
            for place, value in zip(window, chances[passage], strict=True):
                chance[place] = max(value, chance.get(place, 0))
        found, last = [], -1
        for place, needed in self._needed.items():
            if place > last and chance.get(place, 0) >= needed:
                first, last = self._reach(place, -1, chance), self._reach(place, 1, chance)
                if not self._names_a_place(last):
                    found.append(Finding("PERSON", self._words[first].start, self._words[last].end))
        return found

    def _names_a_place(self, last: int) -> bool:
        following = self._at(last + 1)
        same_case = following[0].isupper() or self._at(last).islower()
        return same_case and following.lower() in word_lists.PLACE_WORDS

    def _reach(self, place: int, step: int, chance: Mapping[int, float]) -> int:
        """The far end of the name that a word belongs to, over initials and particles."""
        end = probe = place
        while abs(probe - place) < 10 and self._is_joined(probe, probe + step):
            probe += step
            if self._continues_name(probe, step, chance.get(probe, 0)):
                end = probe
            elif not self._is_link(probe):
                break
        return end

    def _is_joined(self, one: int, other: int) -> bool:
        if not 0 <= other < len(self._words):
            return False
        gap = self._text[self._words[min(one, other)].end : self._words[max(one, other)].start]
        return gap in ("", " ", "  ")

    def _is_link(self, place: int) -> bool:
        word = self._at(place)
        if word in ("-", "'"):
            return self._text[self._words[place].end :][:1].isalpha()
        if word == ".":
            return len(self._at(place - 1)) == 1 and self._at(place - 1).isalpha()
        is_initial = len(word) == 1 and word.isalpha() and self._at(place - 1) != "'"
        return word.lower() in word_lists.PARTICLES or (is_initial and word not in "Iia")

    def _continues_name(self, place: int, step: int, chance: float) -> bool:
        word = self._at(place)
        is_after_particle = step > 0 and self._at(place - 1) in word_lists.PARTICLES
        if not self._is_free(place) or not (
            word[0].isupper() or self._may_follow_lower(place, step)
        ):
            return False
        if word.lower() in word_lists.NEVER_NAMES or word.lower() in word_lists.PLACE_WORDS:
            return False
        if len(word) == 1:
            is_initial = self._at(place + 1) == "." and word.isupper()
            return step < 0 and (is_initial or chance >= _BESIDE_A_NAME)
        standing = self._lexicon.standing(word)
        if standing is Standing.ORDINARY:
            is_usual = self._lexicon.is_usual(word)
            is_likely = chance >= 0.9 and (not is_usual or (step > 0 and word.istitle()))
            is_rare = not is_usual and step > 0 and self._needed.get(place - 1) == _CERTAIN
            return is_likely or is_after_particle or (is_rare and word.istitle())
        if self._is_name_like(word):
            return chance >= _BESIDE_A_NAME or not self._lexicon.is_place(word)
        is_listed = self._lexicon.is_family_name(word) or not self._lexicon.is_usual(word)
        is_surname = step > 0 and is_listed
        return chance >= _BESIDE_A_NAME or is_surname or (step < 0 and self._is_first_name(place))

    def _may_follow_lower(self, place: int, step: int) -> bool:
        if self._as_read(place)[0].isupper():
            return True
        word = self._at(place)
        is_unusual = self._is_name_like(word) and not self._lexicon.is_misspelling(word)
        return self._lacks_capitals and step > 0 and is_unusual

    def _is_first_name(self, place: int) -> bool:
        return self._lexicon.is_given_name(self._at(place)) and not self._opens_sentence(place)
