"""Text as search compares it, so that a phrase is found however it is formatted or typed.

The database keeps `search_text` of each conversation. A change to it needs a migration that
computes the column again.
"""

import json
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

_AROUND_A_MATCH = 70
_WORD_OR_PHRASE = re.compile(r'["“”„]([^"“”„]+)["“”„]|([^\s"“”„]+)')

_APOSTROPHE = re.compile("[\u2018-\u201b\u02b9\u02bb\u02bc\u2032\u00b4]")
_DASH = re.compile("[\u2010-\u2015\u2212]")
# Double quotes mark a phrase in a search, so they cannot be part of one.
_QUOTE_OR_INVISIBLE = re.compile(
    "[\u201c-\u201f\u00ab\u00bb\u2033\u00ad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u2069"
    "\ufe0e\ufe0f\ufeff\ud800-\udfff]"
)
# The card lays JSON out anew, which moves the spaces around its brackets, commas and colons.
_SIGNS = (
    *((sign, "") for sign in '*`~"\0'),
    *((sign, " ") for sign in ("\\|", "|", ",", ":", "•")),
    *((sign, f" {sign} ") for sign in "{}[]"),
)
_EMPHASIS = re.compile(r"_(?:(?<!\w_)_*|_*(?!\w))")
_DASHES = re.compile("--+")
_BLOCK_MARK = re.compile(r" (?:[-+#>]+(?= )|>+)")

_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()]*(?:\([^()]*\)[^()]*)?\)")
_ESCAPES = re.compile(r'(?:\\u[0-9a-fA-F]{4}|\\["\\/bfnrt])+')
_SOME_WORDS = re.compile(r".{1,100}\S*", re.DOTALL)


def folded(text: str) -> str:
    """Drop case, Markdown's marks, and the differences among spaces, quotes and dashes.

    Each word is folded alone, so any part of a text folds to a part of the folded text.
    """
    if not text.isascii():
        text = _QUOTE_OR_INVISIBLE.sub("", _APOSTROPHE.sub("'", text))
        text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
        text = _DASH.sub("-", text)
    for sign, replacement in _SIGNS:
        text = text.replace(sign, replacement)
    words = _DASHES.sub("-", _EMPHASIS.sub("", text.lower())).split()
    return " ".join(_BLOCK_MARK.sub(" ", f" {' '.join(words)} ").split())


def search_text(transcript: Mapping[str, Any]) -> str:
    """What is searched in a transcript's JSON. A phrase never runs from one line to the next."""
    return "\n".join(map(folded, _searched_parts(transcript)))


def search_terms(text: str) -> list[tuple[str, ...]]:
    """The words and "phrases" of a search, each in the spellings that may be stored.

    One that is nothing but Markdown's marks has no spelling.
    """
    # Plain text shows JSON with its escapes, and the backslash of \" ends up before a quote.
    typed = (phrase or word for phrase, word in _WORD_OR_PHRASE.findall(text))
    spellings = ((each, _unescaped(each).removesuffix("\\")) for each in typed)
    return [tuple(dict.fromkeys(filter(None, map(folded, each)))) for each in spellings]


def excerpt(transcript: Mapping[str, Any], term: str) -> tuple[str, str, str] | None:
    """The first match of a folded term as it was written, between the text around it."""
    for text in _searched_parts(transcript):
        if (place := folded(text).find(term)) >= 0:
            start, end = _as_written(text, term, place)
            before, after = text[:start][-_AROUND_A_MATCH:], text[end:][:_AROUND_A_MATCH]
            return _on_one_line(before), _on_one_line(text[start:end]), _on_one_line(after)
    return None


def _searched_parts(transcript: Mapping[str, Any]) -> Iterator[str]:
    """The system prompt is left out: it is the same everywhere, so it would match everything."""
    for message in transcript["messages"]:
        if message["role"] == "system":
            continue
        yield (content := as_shown(message.get("content") or ""))
        # The card shows a link with its address, but the end user saw only its words.
        if "](" in content:
            yield _LINK.sub(r"\1", content)
        for call in message.get("tool_calls") or ():
            yield f"{call['function']['name']} {as_shown(call['function']['arguments'])}"


def as_shown(text: str) -> str:
    """The card shows the strings of JSON without their escapes."""
    if "\\" in text and text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            json.loads(text, parse_int=str)
            return _unescaped(text)
    return text


def _unescaped(text: str) -> str:
    text = _ESCAPES.sub(lambda found: json.loads(f'"{found[0]}"'), text)
    return text.encode(errors="replace").decode()  # Half a surrogate pair cannot be stored.


def _as_written(text: str, term: str, place: int) -> tuple[int, int]:
    """Find the span of `text` that folds to the `term` at `place` in the folded text."""
    low = high = length = 0
    for words in _SOME_WORDS.finditer(text):
        if part := folded(words[0]):
            length += len(part) + 1
        low, high = words.end() if length <= place else low, words.end()
        if length > place + len(term):
            break
    end = bisect_left(range(high), True, low, key=lambda at: term in folded(text[low:at]))
    past = bisect_left(range(end), True, low, key=lambda at: term not in folded(text[at:end]))
    return max(past - 1, low), end


def _on_one_line(text: str) -> str:
    return re.sub(r"\s+", " ", text)
