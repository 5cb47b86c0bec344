"""Cut a text into prose and the keys and values of the JSON in it, however deeply quoted.

The reader is a lexer, because logs hold JSON that a parser refuses: cut off, set in prose, or
printed by Python. Whatever it does not take for JSON is prose, so no character is skipped.
"""

import re
from collections.abc import Generator, Iterator
from dataclasses import dataclass, field

from curation.redaction.text.views import View, plain, unquoted

_OPENING = re.compile(r"""\{\s{0,200}["']|(?<![\w\])])\[\s{0,200}["']|\A\s*(?:\[|"(?=.*"\s*\Z))""")
_TOKEN = re.compile(
    r"""\s*+(?:(?P<open>[{\[])|(?P<close>[}\]])|,|(?:
        (?P<string>"(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+')
        |(?P<number>-?(?:0|[1-9][0-9]*+)(?:\.[0-9]++)?(?:[eE][-+]?[0-9]++)?)
        |true|false|null|True|False|None|NaN|-?Infinity
    )\s*+(?:(?P<colon>:)|(?=[,\]}]|\Z)))""",
    re.VERBOSE,
)
# In {"name": "dob", "value": ...}, the first value is the second one's key.
_LABELLING_KEYS = ("name", "key", "field", "label", "type", "system")
# A query's result names its columns once, and then lists rows of bare values.
_HEADINGS_KEYS, _ROWS_KEYS = ("columns", "headers", "fields"), ("rows", "data", "values")


@dataclass(slots=True)
class Piece:
    """A stretch of prose or one JSON key or value, with the `keys` above it and its `siblings`.

    `quote` is set for a JSON number, whose placeholder must become a string.
    """

    view: View
    keys: tuple[str, ...] = field(default=(), repr=False)
    siblings: set[str] = field(default_factory=set, repr=False)
    quote: str = ""
    is_prose: bool = False


@dataclass(slots=True)
class _Container:
    above: tuple[str, ...]
    keys: tuple[str, ...]
    siblings: set[str] = field(default_factory=set)
    label: str = ""
    values_read: int = 0


def pieces_of(text: str, key: str = "") -> list[Piece]:
    keys = (key,) if key else ()
    return list(_cut(View(text), _Container(keys, keys), depth=0))


def _cut(view: View, container: _Container, depth: int) -> Iterator[Piece]:
    def prose(start: int, end: int) -> Piece:
        part = plain(view.part(start, end))
        return Piece(part, container.keys, container.siblings, is_prose=depth == 0)

    done = position = 0
    while opening := _OPENING.search(view.text, position):
        inner = list(reader := _Reader(view, opening.start(), container.keys, depth))
        position = max(reader.position, opening.end())
        if inner:
            if opening.start() > done:
                yield prose(done, opening.start())
            yield from inner
            done = position = reader.position
    if done < len(view.text):
        yield prose(done, len(view.text))


class _Reader:
    """Reads one JSON value for as long as it is well formed, and keeps where it stopped."""

    def __init__(self, view: View, start: int, keys: tuple[str, ...], depth: int) -> None:
        self.position = start
        self._view = view
        self._depth = depth
        self._columns: list[str] = []
        self._open = [_Container(keys, keys)]

    def __iter__(self) -> Generator[Piece, None, None]:
        while token := _TOKEN.match(self._view.text, self.position):
            if token["colon"] and len(self._open) == 1:
                return
            self.position = token.end()
            if token["open"]:
                self._open.append(_Container(self._open[-1].keys, self._open[-1].keys))
            elif token["close"]:
                self._open.pop()
            elif token.lastgroup or token[0].strip() != ",":
                self._follow_columns(token, self._open[-1])
                yield from self._atom(token, self._open[-1])
            if len(self._open) <= 1:
                return

    def _follow_columns(self, token: re.Match[str], container: _Container) -> None:
        if token["colon"] or container.siblings or not container.above:
            return
        key, place = container.above[-1].lower(), container.values_read
        if key in _HEADINGS_KEYS and token["string"]:
            self._columns[place:] = [token["string"][1:-1]]
        elif key in _ROWS_KEYS and place < len(self._columns):
            container.keys = (self._columns[place],)
        container.values_read += 1

    def _atom(self, token: re.Match[str], container: _Container) -> Iterator[Piece]:
        if token["number"]:
            number = self._view.part(*token.span("number"))
            quote = "\\" * (2**self._depth - 1) + '"'
            yield Piece(number, container.keys, container.siblings, quote)
        elif token["string"]:
            inside = unquoted(self._view.part(token.start("string") + 1, token.end("string") - 1))
            if token["colon"]:
                yield Piece(plain(inside))
                is_labelled = container.label and inside.text.lower() == "value"
                above = (container.label,) if is_labelled else container.above[-1:]
                container.keys = (*above, inside.text)
                container.siblings.add(inside.text)
            else:
                if container.keys and container.keys[-1].lower() in _LABELLING_KEYS:
                    container.label = inside.text[-80:]
                yield from _cut(inside, container, self._depth + 1)
