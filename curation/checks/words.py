"""Splitting text into words, in any script."""

import re
import unicodedata
from functools import cache
from typing import Any

_ASCII_WORD = re.compile(r"\w+")


def words_of(text: str) -> list[str]:
    """The text's words, in lower case and without punctuation."""
    if text.isascii():
        return _ASCII_WORD.findall(text.lower())
    return list(_any_word().findall(unicodedata.normalize("NFKC", text).casefold()))


@cache
def _any_word() -> Any:
    import regex

    # Chinese and Japanese put no spaces between words, so each character counts as one.
    ideograph = r"[\p{Han}\p{Hiragana}\p{Katakana}]"
    return regex.compile(rf"{ideograph}|[\w--{ideograph}]+", regex.V1)
