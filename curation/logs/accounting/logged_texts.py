"""Finds the texts in a record, and the field of each."""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from curation.logs.files.json_values import decoded_cell
from curation.logs.files.records import FileEntry, Wrapper
from curation.logs.normalize.payloads import streamed_events

# The keys that lead to a value. ANY stands for every member of a list.
Path = tuple[str, ...]
ANY = "*"

_SHORTEST, _SHORTEST_UNSPACED = 20, 10
_LONGEST_NAME = 60
# Thai, Lao, Tibetan, Burmese, Khmer, Japanese and Chinese put no spaces between words.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_WORD = re.compile(
    r"(?!(?:null|true|false|None|True|False)\b)[(\[\"'“„«‘¿¡*]*[^\W\d_][^\d_=/\\{}<>@]*"
)
_TYPED_VALUE = re.compile("(string|array|kvlist)_?value", re.IGNORECASE)


def is_sizeable(text: str) -> bool:
    """Whether a text is a few words at least, unlike an id, a time, an address or encoded data."""
    if not text.isascii() and len(_UNSPACED.findall(text, 0, 5000)) >= _SHORTEST_UNSPACED:
        return True
    if len(text) < _SHORTEST:
        return False
    pieces = text.split(maxsplit=500)
    words = sum(1 for piece in pieces if len(piece) < 60 and _WORD.fullmatch(piece))
    return words >= 5 or (words >= 3 and words * 2 > len(pieces))


def leaves(record: Any) -> Iterator[tuple[Path, Any]]:
    """Yield each plain value and inner key with its path, outermost first. It enters JSON text."""
    waiting: deque[tuple[Path, Any]] = deque([((), record)])
    while waiting:
        path, value = waiting.popleft()
        value = _opened(value)
        if isinstance(value, dict):
            for key, each in _members(value):
                waiting.append(((*path, key) if key else path, each))
                # In a map from questions to answers, the keys are texts too.
                if path and each and is_sizeable(key):
                    yield (*path, ANY), key
        elif isinstance(value, list | tuple):
            waiting.extend((path if _is_attribute(each) else (*path, ANY), each) for each in value)
        else:
            yield path, value


def _opened(value: Any) -> Any:
    if isinstance(value, str):
        return streamed_events(value) or decoded_cell(value)
    if is_dataclass(value):  # What a format made of a part of a record, such as a span.
        return [getattr(value, each.name) for each in fields(value)]
    return value


def _is_attribute(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("key"), str) and "value" in value


def _members(value: dict[Any, Any]) -> Iterator[tuple[str, Any]]:
    """Name an object's members. One like {"key": K, "value": {"stringValue": V}} is named K."""
    is_attribute = _is_attribute(value)
    for key, each in value.items():
        if is_attribute and key in ("key", "value"):
            yield from [(value["key"], each)] * (key == "value")
        else:
            yield "" if _TYPED_VALUE.fullmatch(str(key)) else str(key), each


def texts_in(record: Any) -> dict[str, Path]:
    """Return each sizeable text with its field. A repeated text has the outermost of its fields."""
    found: dict[str, Path] = {}
    for path, value in leaves(record):
        if isinstance(value, str) and value not in found and is_sizeable(value):
            found[value] = path
    # Tracers name their steps in words, as in "First Token Stream Event".
    return {text: path for text, path in found.items() if not _is_a_name(text, path)}


def _is_a_name(text: str, path: Path) -> bool:
    return len(text) < _LONGEST_NAME and bool(path) and path[-1].lower().endswith("name")


def texts_of(entry: FileEntry) -> dict[str, Path]:
    """Return the texts of an entry, or only of its own part if other conversations share it."""
    if entry.part is None or entry.wrapper is None:
        return texts_in(entry.value)
    places = _places_in(entry.wrapper)
    return {text: places[text] for text in texts_in(entry.part) if text in places}


def texts_around(entry: FileEntry) -> dict[str, Path]:
    """Return the texts that wrap an entry and belong to no part. Each wrapper gives them once."""
    found: dict[str, Path] = {}
    wrapper = entry.wrapper
    while wrapper and not wrapper.is_accounted_for:
        inside = texts_in(wrapper.parts)
        found |= {text: path for text, path in _places_in(wrapper).items() if text not in inside}
        wrapper.is_accounted_for, wrapper = True, wrapper.outer
    return found


def _places_in(wrapper: Wrapper) -> dict[str, Path]:
    if wrapper.places is None:
        wrapper.places = texts_in(wrapper.value)
    return wrapper.places
