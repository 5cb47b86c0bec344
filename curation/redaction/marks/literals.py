"""Remove one given value, such as a miss that a reviewer marked. No model is needed."""

import re
from collections.abc import Sequence

from curation.errors import BadInput
from curation.model.conversation import Transcript
from curation.redaction.findings import REMOVED, Finding
from curation.redaction.placeholders import Placeholders
from curation.redaction.repeats.known_values import SPACED_LETTER
from curation.redaction.text.fields import T, texts_of, with_texts
from curation.redaction.text.pieces import Piece, pieces_of
from curation.redaction.text.views import MASK, plain_text


class Literal:
    """One value and the placeholder that takes its place in a conversation and all its quotes.

    The number follows the highest of its kind in `after`, which is the conversation and any
    notes on it. Case, escapes, spacing and invisible characters make no difference. Text that
    spans placeholders or JSON values is removed part by part.
    """

    def __init__(
        self, value: str, *, after: Sequence[Transcript | str], kind: str = REMOVED
    ) -> None:
        if not re.fullmatch(r"[A-Z][A-Z_]{0,60}", kind):
            raise BadInput("Write the kind in capital letters, such as PERSON.")
        self._pattern = _pattern_for(value)
        self._kind = kind
        self.placeholder = Placeholders(t for given in after for t in _texts(given)).of(kind, "")

    def occurs_in(self, given: Transcript | str) -> bool:
        return any(self.removed_from_text(text) != text for text in _texts(given))

    def removed_from(self, transcript: T) -> T:
        """The id stays, since other records point at it."""
        return with_texts(transcript, map(self.removed_from_text, _texts(transcript)))

    def removed_from_text(self, text: str) -> str:
        found = [(piece, self._find(piece)) for piece in pieces_of(text)]
        return _Fixed(self.placeholder).written_into(text, found)

    def _find(self, piece: Piece) -> list[Finding]:
        return [Finding(self._kind, *at.span()) for at in self._pattern.finditer(piece.view.text)]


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
    """Marking "Ann" must leave "planning" whole, while a long value goes wherever it stands."""
    body = r"\s+".join(map(re.escape, part.split()))
    if len(part) >= 8 and not part.isalpha():
        return body
    before = f"(?<!{SPACED_LETTER.pattern})" if SPACED_LETTER.match(part[0]) else ""
    after = f"(?!{SPACED_LETTER.pattern})" if SPACED_LETTER.match(part[-1]) else ""
    return before + body + after
