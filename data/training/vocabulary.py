"""Words of each script, from the encoder's own vocabulary and jieba's Chinese dictionary."""

from collections import Counter
from functools import cache
from importlib.util import find_spec
from math import inf
from pathlib import Path

import regex
from sentencepiece import SentencePieceProcessor

from curation.redaction.ner import model_files

_WORDS = {
    "zh": r"\p{Han}{2,4}",
    "ja": r"\p{Han}{0,2}\p{Hiragana}{1,6}|[\p{Katakana}ー]{4,8}",
    "ko": r"▁\p{Hangul}{2,6}",
    "th": r"▁?\p{Thai}{4,12}",
    "he": r"▁\p{Hebrew}{4,12}",
    "el": r"▁\p{Greek}{4,14}",
    "hy": r"▁\p{Armenian}{4,14}",
    "ka": r"▁\p{Georgian}{4,14}",
    "gu": r"▁\p{Gujarati}{4,12}",
    **dict.fromkeys(("hi", "mr"), r"▁\p{Devanagari}{4,12}"),
    **dict.fromkeys(("ar", "fa", "ur"), r"▁\p{Arabic}{4,12}"),
    **dict.fromkeys(("ru", "uk", "bg", "mk"), r"▁\p{Cyrillic}{4,16}"),
}
_LATIN = r"▁\p{Latin}{4,16}"


@cache
def _scores() -> dict[str, float]:
    file = model_files.prepared_folder(None) / model_files.VOCABULARY
    tokeniser = SentencePieceProcessor(model_proto=file.read_bytes())
    numbers = list(range(tokeniser.vocab_size()))
    return dict(zip(tokeniser.id_to_piece(numbers), tokeniser.get_score(numbers), strict=True))


@cache
def _matching(pattern: str) -> list[str]:
    """A word that is more frequent with a capital than without is likely a name, and left out."""
    scores = _scores()
    return [
        piece.lstrip("▁")
        for piece in filter(regex.compile(pattern).fullmatch, scores)
        if piece == piece.lower() and scores[piece] >= scores.get(piece.title(), -inf)
    ]


@cache
def _chinese_words() -> dict[str, tuple[int, str]]:
    """Each word's count and part of speech. The parts that begin with `nr` are people's names."""
    file = Path(find_spec("jieba").origin).with_name("dict.txt")
    rows = map(str.split, file.read_text("utf-8").splitlines())
    return {word: (int(count), part) for word, count, part in rows}


@cache
def foreign_names_in_chinese() -> list[str]:
    """The dictionary takes some idioms for such names, and their rare characters give them away."""
    names = [word for word, (_, part) in _chinese_words().items() if part == "nrt"]
    usual = {character for character, _ in Counter("".join(names)).most_common(300)}
    return [name for name in names if usual.issuperset(name)]


def words_in_the_script_of(language: str) -> list[str]:
    words = _matching(_WORDS.get(language, _LATIN))
    if language != "zh":
        return words
    known = _chinese_words()
    words = words + [word for word, (count, _) in known.items() if count >= 200]
    return [word for word in words if not known.get(word, (0, ""))[1].startswith("nr")]
