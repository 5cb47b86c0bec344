"""Tag personal values by their context: a small trained head on the encoder's features.

`data/training/` holds the generator of the head's training text, and the script that trains it.
"""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import regex

from curation.redaction.findings import Finding
from curation.redaction.ner.encoder import MAX_TOKENS, Encoder, Floats, Network
from curation.redaction.text.views import MASK

HEAD = Path(__file__).with_name("tagger_head.onnx")
# The head's outputs, in order. The first is for text that is not personal.
TAGS = ("", "PERSON", "ADDRESS", "DOB", "ID", "ACCOUNT", "SECRET", "PHONE", "USERNAME", "EMAIL")

# A long text is read in overlapping windows, and no token is judged from this near a cut.
_MARGIN = 16
# The encoder knows this character, and so can learn it as a placeholder.
_MASK_AS_READ = "█"
# Korean has spaces, but joins its particles to a name.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}"
_UNIT = regex.compile(rf"(?V1)[[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+|\S\p{{M}}*")
_BESIDE_A_VALUE = 0.4

Span = tuple[int, int]


class TaggedText:
    """The probability of each tag, for each character of a text."""

    def __init__(self, text: str, spans: Sequence[Span], chances: Floats) -> None:
        self._text = text
        by_character = np.zeros((len(text) + 1, len(TAGS)))
        for (start, end), row in zip(spans, chances, strict=True):
            by_character[start + 1 : end + 1] = row
        self._totals = by_character.cumsum(axis=0)

    def chance(self, kind: str, start: int, end: int) -> float:
        column = self._totals[:, TAGS.index(kind)]
        return float(column[end] - column[start]) / (end - start)

    def findings(self) -> Iterator[tuple[Finding, float]]:
        """Each run of words that may be personal, with its likeliest word's probability."""
        spans = [unit.span() for unit in _UNIT.finditer(self._text)]
        if not spans:
            return
        starts, ends = np.array(spans).T
        personal = (self._totals[ends] - self._totals[starts])[:, 1:].sum(axis=1) / (ends - starts)
        edges = np.flatnonzero(np.diff(personal >= _BESIDE_A_VALUE, prepend=False, append=False))
        for first, after in edges.reshape(-1, 2):
            words = [at for at in range(first, after) if self._text[starts[at]].isalnum()]
            if words:
                whole = self._totals[ends[after - 1]] - self._totals[starts[first]]
                kind = TAGS[1 + whole[1:].argmax()]
                # A password may open or close with a mark, and a phone number with a plus.
                start = starts[first if kind in ("SECRET", "PHONE") else words[0]]
                end = ends[after - 1 if kind == "SECRET" else words[-1]]
                yield Finding(kind, int(start), int(end)), float(personal[words].max())


def as_read(text: str) -> str:
    return text.replace(MASK, _MASK_AS_READ)


def shapes_of(text: str, spans: Sequence[Span]) -> Floats:
    """Extra features for the head: the letter case and line breaks that the encoder loses."""
    rows = np.zeros((len(spans), 6), dtype=np.float32)
    for row, (start, end) in zip(rows, spans, strict=True):
        written = text[start:end]
        bare = written.lstrip()
        opens_word = start == 0 or bare != written
        row[:5] = opens_word, "\n" in written, bare[:1].isupper(), bare.isupper(), bare.isdigit()
    rows[:, 5] = text[1:] == text[1:].lower()
    return rows


def head_inputs(features: Floats, shapes: Sequence[Floats]) -> Floats:
    return np.concatenate([features[:, 1:-1], np.stack(shapes)], axis=-1)


class Tagger:
    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        self._head = Network(HEAD)

    def read(self, texts: Iterable[str]) -> dict[str, TaggedText]:
        tokens = {text: self._encoder.tokens(as_read(text)) for text in dict.fromkeys(texts)}
        chances = {
            text: np.empty((len(ids), len(TAGS)), np.float32) for text, (ids, _) in tokens.items()
        }
        shapes = {text: shapes_of(text, spans) for text, (_, spans) in tokens.items()}
        windows = [(text, at) for text, (ids, _) in tokens.items() for at in _windows(len(ids))]
        rows = [tokens[text].ids[window] for text, window in windows]
        for places, features in self._encoder.features(rows):
            batch = [windows[place] for place in places]
            given = head_inputs(features, [shapes[text][window] for text, window in batch])
            for (text, window), result in zip(batch, self._head(given), strict=True):
                first = _MARGIN if window.start else 0
                last = -_MARGIN if window.stop < len(chances[text]) else None
                chances[text][window][first:last] = result[first:last]
        return {text: TaggedText(text, spans, chances[text]) for text, (_, spans) in tokens.items()}


def _windows(count: int) -> Iterator[slice]:
    for start in range(0, count, MAX_TOKENS - 2 * _MARGIN):
        yield slice(start, start + MAX_TOKENS)
        if start + MAX_TOKENS >= count:
            return
