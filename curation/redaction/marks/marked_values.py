"""Values that a reviewer marked. They are located by position, so they need not be stored."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from curation.errors import BadInput
from curation.model.conversation import Transcript
from curation.redaction.findings import REMOVED, Coverage, Finding
from curation.redaction.placeholders import Placeholders
from curation.redaction.repeats import SPACED_LETTER
from curation.redaction.text.fields import T, texts_of, with_texts
from curation.redaction.text.pieces import Piece, pieces_of
from curation.redaction.text.views import MASK, plain_text

Span = tuple[int, int]

_COVERED_ON_THE_CARD = re.compile("█+")
_MARKDOWN = r"[\s*_`~|#>\[\]\\-]{0,20}+"
_EXCERPT = 90


class ConversationText:
    """All of a conversation's decoded text in one string. A mark's places are spans of it."""

    def __init__(self, conversation: Transcript) -> None:
        self.pieces = [piece for text in texts_of(conversation) for piece in pieces_of(text.text)]
        self.text = "\n".join(piece.view.text for piece in self.pieces)

    def at(self, places: Iterable[Span]) -> tuple[str, ...]:
        """The distinct values at these places."""
        values = (" ".join(self.text[start:end].split()) for start, end in places)
        distinct: dict[str, str] = {}
        for value in values:
            distinct.setdefault(value.lower(), value)
        return tuple(distinct.values())

    def around(self, place: Span) -> tuple[str, str, str]:
        start, end = place
        before, after = self.text[:start].rpartition("\n")[2], self.text[end:].partition("\n")[0]
        before = "…" * (len(before) > _EXCERPT) + before[-_EXCERPT:]
        after = after[:_EXCERPT] + "…" * (len(after) > _EXCERPT)
        before, after = (each.replace(MASK, "[redacted]") for each in (before, after))
        return before, self.text[start:end], after

    def selected(self, selection: str) -> tuple[str, ...]:
        """The values that a selection on screen refers to. Empty if it is not in the text."""
        selection = _COVERED_ON_THE_CARD.sub(MASK, selection)
        if places := MarkedValue([selection]).places_in(self):
            return self.at(places)
        # On screen Markdown has lost its marks, and a drag may cross messages or stop mid-word.
        lines = plain_text(selection).replace(MASK, "\n").splitlines()
        found = [each for line in lines for each in self._loosely(line)]
        return self.at(MarkedValue(found).places_in(self)) if found else ()

    def _loosely(self, line: str) -> Iterator[str]:
        tokens = re.findall(r"[^\W_]+|\S", line)
        if not any(token.isalnum() for token in tokens):
            return
        exact = MarkedValue([line]).places_in(self)
        match = None if exact else re.search(_MARKDOWN.join(map(re.escape, tokens)), self.text)
        if match:
            start, end = match.span()
            start -= _word_length(reversed(self.text[max(start - _EXCERPT, 0) : start]))
            yield self.text[start : end + _word_length(self.text[end : end + _EXCERPT])]
        yield from self.at(exact)


class MarkedValue:
    """A value that a reviewer marked, and the placeholder that replaces each of its parts.

    Case, escapes, spacing and invisible characters make no difference. Text that spans
    placeholders or JSON values is removed part by part.
    """

    def __init__(self, parts: Sequence[str], placeholder: str | None = None) -> None:
        self._pattern = _pattern_for(MASK.join(map(plain_text, parts)))
        self.parts = tuple(parts)
        self.placeholder = placeholder or next_placeholder(())

    def occurs_in(self, given: Transcript | str) -> bool:
        return any(self.removed_from_text(text) != text for text in _texts(given))

    def removed_from(self, transcript: T) -> T:
        """A copy without the value. The id stays, since other records point at it."""
        return with_texts(transcript, map(self.removed_from_text, _texts(transcript)))

    def removed_from_text(self, text: str) -> str:
        found = [(piece, self._find(piece)) for piece in pieces_of(text)]
        return _Fixed(self.placeholder).written_into(text, found)

    def places_in(self, reading: ConversationText) -> list[Span]:
        places, offset = [], 0
        for piece in reading.pieces:
            places += [(offset + start, offset + end) for _, start, end in self._find(piece)]
            offset += len(piece.view.text) + 1
        return places

    def surviving(self, other: "MarkedValue", reading: ConversationText) -> "MarkedValue":
        """This value, plus the parts that remain once an overlapping mark is removed."""
        gone = Coverage(len(reading.text), (Finding("", *at) for at in other.places_in(reading)))
        own = (Finding("", *at) for at in self.places_in(reading))
        left = ((start, end) for at in own for _, start, end in gone.outside(at, reading.text))
        return MarkedValue([*self.parts, *reading.at(left)], self.placeholder)

    def _find(self, piece: Piece) -> list[Finding]:
        return [Finding(REMOVED, *at.span()) for at in self._pattern.finditer(piece.view.text)]


def next_placeholder(after: Sequence[Transcript | str]) -> str:
    """The `<REMOVED_n>` that follows the highest in a conversation and the notes on it."""
    return Placeholders(text for given in after for text in _texts(given)).of(REMOVED, "")


def _word_length(characters: Iterable[str]) -> int:
    return sum(1 for _ in takewhile(str.isalnum, characters))


class _Fixed(Placeholders):
    def __init__(self, placeholder: str) -> None:
        self._placeholder = placeholder

    def of(self, kind: str, value: str) -> str:
        return self._placeholder


def _texts(given: Transcript | str) -> list[str]:
    return [given] if isinstance(given, str) else [text.text for text in texts_of(given)]


def _pattern_for(value: str) -> re.Pattern[str]:
    spellings = {plain_text(value), value if "<" not in value else ""}
    # A selection from a tool call may run across several of its fields.
    if re.search(r'"\s*[:,]\s*["\d]', value):
        spellings |= set(re.findall(r'[^":,{}\[\]]++(?!"\s*:)', plain_text(value)))
    parts = {part.strip() for spelling in spellings for part in spelling.split(MASK)}
    parts = {part for part in parts if any(character.isalnum() for character in part)}
    if not parts:
        raise BadInput("Select some text with a letter or digit that is not yet a placeholder.")
    longest_first = sorted(parts, key=lambda part: (-len(part), part))
    return re.compile("|".join(map(_as_whole_words, longest_first)), re.IGNORECASE)


def _as_whole_words(part: str) -> str:
    """A pattern for a part. Short ones match whole words, so "Ann" leaves "planning" alone."""
    body = r"\s+".join(map(re.escape, part.split()))
    if len(part) >= 8 and not part.isalpha():
        return body
    before = f"(?<!{SPACED_LETTER.pattern})" if SPACED_LETTER.match(part[0]) else ""
    after = f"(?!{SPACED_LETTER.pattern})" if SPACED_LETTER.match(part[-1]) else ""
    return before + body + after
