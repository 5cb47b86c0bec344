"""Decoded views of a text, which map positions back to the original.

Recognisers see decoded, plain text, and replacements are spliced into the original. So an
escape, a full-width digit or a zero-width space hides nothing, and the rest keeps its bytes.
"""

import html
import json
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass, field

import regex

from curation.model.pseudonyms import PSEUDONYM

# A placeholder reads as this one character, so that no recogniser looks inside it.
MASK = "\ufffc"
OWN_PLACEHOLDER = regex.compile(r"<([A-Z][A-Z_]{0,60})_([0-9]{1,6})>")
_MASKED = regex.compile(f"{OWN_PLACEHOLDER.pattern}|{PSEUDONYM.pattern}")

_UNICODE_ESCAPE = r"\\u[dD][89abAB]\p{AHex}{2}\\u[dD][c-fC-F]\p{AHex}{2}|\\u\p{AHex}{4}"
_STRING_ESCAPE = regex.compile(rf"{_UNICODE_ESCAPE}|\\[\"'\\/bfnrt]")
# Before a lower-case letter, `\n` is as likely to be part of a Windows path.
_STRAY_ESCAPE = regex.compile(
    rf"{_UNICODE_ESCAPE}|\\[nrt](?![a-z])|\\[_@.\"-]|(?:%[2-7C-F89AB][0-9A-F]){{1,12}}"
    r"|&(?:#[0-9]{2,6}|#x\p{AHex}{2,5}|nbsp|commat|quot|[A-Za-z](?:acute|grave|uml|tilde));"
)
_UNUSUAL = regex.compile(r"[^\x00-\x7f]\p{M}{0,8}|[A-Za-z]\p{M}{1,8}|[\x00-\x08\x7f]")
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Default_Ignorable_Code_Point}\x00-\x08\x7f]")
_PLAIN_MARKS = str.maketrans("‐‑‒–−’‘“”\u2028\u2029", "-----''\"\"\n\n")


@dataclass(slots=True)
class View:
    """A decoded form of the parent's text, from `offset` on."""

    text: str
    parent: "View | None" = field(default=None, repr=False)
    offset: int = 0
    # Where each stretch whose length changed starts here, and (its end here, its span there).
    starts: list[int] = field(default_factory=list)
    changes: list[tuple[int, int, int]] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"View of {len(self.text)} characters"

    def part(self, start: int, end: int) -> "View":
        return self if end - start == len(self.text) else View(self.text[start:end], self, start)

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        """Where a span stands in the original text. It never cuts an escape in two."""
        if self.parent is None:
            return start, end
        if (before := bisect_right(self.starts, start) - 1) >= 0:
            changed_end, was_start, was_end = self.changes[before]
            start = was_start if start < changed_end else was_end + start - changed_end
        if (before := bisect_left(self.starts, end) - 1) >= 0:
            changed_end, _, was_end = self.changes[before]
            end = was_end + max(end - changed_end, 0)
        return self.parent.source_span(start + self.offset, end + self.offset)

    def substituted(self, pattern: "regex.Pattern[str]", read: Callable[[str], str]) -> "View":
        view = View("", self)
        growth = 0

        def replace(match: "regex.Match[str]") -> str:
            nonlocal growth
            plain = read(match[0])
            if len(plain) != len(match[0]):
                start = match.start() + growth
                view.starts.append(start)
                view.changes.append((start + len(plain), *match.span()))
                growth += len(plain) - len(match[0])
            return plain

        view.text = pattern.sub(replace, self.text)
        return view


def unquoted(view: View) -> View:
    """The inside of a JSON or Python string, with its escapes decoded."""
    return view.substituted(_STRING_ESCAPE, _decode) if "\\" in view.text else view


def plain(view: View) -> View:
    """The text with escapes and unusual characters decoded, and each placeholder masked."""
    if "<" in view.text:
        view = view.substituted(_MASKED, lambda _: MASK)
    if "\\" in view.text or "%" in view.text or "&" in view.text:
        view = view.substituted(_STRAY_ESCAPE, _decode)
    if not (view.text.isascii() and view.text.isprintable()):
        view = view.substituted(_UNUSUAL, _fold)
    return view


def plain_text(text: str) -> str:
    return plain(View(text)).text


def _decode(escape: str) -> str:
    if escape[0] == "&":
        return html.unescape(escape)
    if escape[0] == "%":
        return bytes.fromhex(escape.replace("%", "")).decode(errors="replace")
    return str(json.loads(f'"{escape}"')) if escape[1] in "ubfnrt" else escape[1]


def _fold(character: str) -> str:
    visible = _INVISIBLE.sub("", character)
    if visible.isdecimal():
        return str(int(visible))
    return unicodedata.normalize("NFKC", visible).translate(_PLAIN_MARKS)
