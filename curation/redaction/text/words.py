"""A text as a sequence of words and punctuation marks, for the rules on English names."""

import regex

from curation.redaction.findings import Coverage, Finding
from curation.redaction.vocabulary.lexicon import Lexicon, WordKind

# Markdown's emphasis is left out, since the model has never seen any.
_WORD = regex.compile(r"\p{L}[\p{L}\p{M}]*|\d+|[^\s*`#|>]|[\n|]")
_IN_AN_IDENTIFIER = regex.compile(
    r"(?<=[\d_@\\$])|(?<=/|\w[.=])\p{Ll}|\p{Ll}++[=\[]"
    r"|\p{L}++(?:[\d_@]|\(\p{Ll}|\.\p{Ll}++(?! \p{Ll})|\(\)|://)"
)
_CODE = regex.compile(r"[={}`]|\w\(| --?[a-z]|\A\s*(?:import|from) [\w.]+(?: import|,|\Z)")
_SLIP_OF_CASE = regex.compile(r"\b(?:\p{Lu}{2}\p{Ll}+|\p{Ll}\p{Lu}{2,})\b")  # JOhn, jOHN
_CODE_NEARBY = 30


class Words:
    """The words of a text. An index outside the text gives a line break."""

    def __init__(self, text: str, taken: list[Finding], lexicon: Lexicon) -> None:
        self.text = text
        self.lexicon = lexicon
        self.is_in_capitals = text.isupper()
        self.spans = [match.span() for match in _WORD.finditer(text)]
        self.all = [text[start:end] for start, end in self.spans]
        if _SLIP_OF_CASE.search(text):
            self.all = [self._as_meant(word) for word in self.all]
        self._taken = Coverage(len(text), taken)

    def __getitem__(self, place: int) -> str:
        return self.all[place] if 0 <= place < len(self.all) else "\n"

    def _as_meant(self, word: str) -> str:
        is_slip = _SLIP_OF_CASE.fullmatch(word) and self.lexicon.is_given_name(word)
        return word.title() if is_slip else word

    def is_free(self, place: int) -> bool:
        """Whether a word is neither part of an identifier nor already found by a rule."""
        start, end = self.spans[place]
        return not self._taken.touches(start, end) and not _IN_AN_IDENTIFIER.match(self.text, start)

    def is_in_code(self, place: int) -> bool:
        start, end = self.spans[place]
        before = self.text[max(start - _CODE_NEARBY, 0) : start].rpartition("\n")[2]
        after = self.text[start : end + _CODE_NEARBY].partition("\n")[0]
        return bool(_CODE.search(before + after))

    def is_name_like(self, place: int) -> bool:
        word = self[place]
        unusual = self.lexicon.kind_of(word) in (WordKind.NAME, WordKind.UNKNOWN)
        return unusual and len(word) > 1 and word.isalpha()

    def is_initial(self, place: int) -> bool:
        return len(self[place]) == 1 and self[place].isupper() and self[place + 1] == "."

    def gap_after(self, place: int) -> str:
        if not 0 <= place < len(self.all) - 1:
            return "\n"
        return self.text[self.spans[place][1] : self.spans[place + 1][0]]
