"""Field names: matching them however they are spelled, following paths, and listing them safely."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

from curation.logs.json_values import decoded

MISSING: Any = object()

_LOOKS_LIKE_A_FIELD = re.compile(r"[_$@]?[^\W\d][^\W\d]*(?:[ .-][^\W\d]+){0,2}[ _]?\d{0,2}")
_MOST_LISTED = 30


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """What `User ID`, `user_id` and `userId` share."""
    return re.sub(r"[\W_]+", "", name.casefold())


def usual(names: str) -> tuple[str, ...]:
    """Names for one thing, best first."""
    return tuple(plain_name(name) for name in names.split())


def keys_named(keys: Iterable[str], names: Sequence[str]) -> tuple[str, ...]:
    """Those keys that spell one of the `usual` names, best first."""
    matching = (key for key in keys if plain_name(key) in names)
    return tuple(sorted(matching, key=lambda key: names.index(plain_name(key))))


def first(record: Any, *paths: str) -> Any:
    """The first of some dotted paths, spelled exactly, that holds something. Else None."""
    for path in paths:
        value = record.get(path) if isinstance(record, dict) else None
        if value is None and "." in path:
            value = record
            for step in path.split("."):
                value = value.get(step) if isinstance(value, dict) else None
        if value is not None and value != "" and value != [] and value != {}:
            return value
    return None


def object_at(record: Any, *paths: str) -> dict[str, Any]:
    """The object at one of some paths, also where it is held as JSON text. Else an empty one."""
    value = decoded(first(record, *paths))
    return value if isinstance(value, dict) else {}


def objects_at(record: Any, *paths: str) -> list[dict[str, Any]]:
    value = decoded(first(record, *paths))
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


@lru_cache(maxsize=256)
def steps_of(path: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\[(-?\d+)\]", r".\1", path).removeprefix("$").strip(".").split("."))


def follow(value: Any, steps: Sequence[str]) -> Any:
    """What a user's path leads to, or MISSING. It may index lists and enter JSON held as text."""
    if not steps:
        return value
    value = decoded(value)
    if isinstance(value, list) and re.fullmatch(r"-?\d+", steps[0]):
        index = int(steps[0])
        return follow(value[index], steps[1:]) if -len(value) <= index < len(value) else MISSING
    key, rest = key_for(value, steps) if isinstance(value, dict) else (None, ())
    return MISSING if key is None else follow(value[key], rest)


def key_for(keys: Any, steps: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """The key at which a path begins, and the steps that remain. A key may itself hold dots."""
    beginnings = [(".".join(steps[:count]), steps[count:]) for count in range(len(steps), 0, -1)]
    for name, rest in beginnings:
        if name in keys:
            return name, rest
    for name, rest in beginnings:
        for key in keys_named(keys, [plain_name(name)]):
            return key, rest
    return None, ()


def field_names(records: Sequence[object]) -> list[str]:
    """The paths of the fields in some records, without any key that may really be data."""
    found = Counter(path for record in records for path in _paths(record))
    # A key that stands in one record of many is data, such as a customer's name.
    shared = [path for path, count in found.items() if count > 1 or len(records) < 3]
    return sorted(shared, key=lambda path: path.count("."))[:_MOST_LISTED]


def _paths(record: object, depth: int = 0) -> Iterator[str]:
    if not isinstance(record, dict) or depth > 1 or _is_keyed_by_data(record):
        return
    for key, value in record.items():
        if looks_like_a_field(key) and (depth == 0 or key[0].islower()):
            yield key
            yield from (f"{key}.{path}" for path in _paths(value, depth + 1))


def _is_keyed_by_data(record: dict[str, Any]) -> bool:
    """Fields hold different things. Several keys that hold objects of one shape are a look-up."""
    shapes = {frozenset(each) if isinstance(each, dict) else None for each in record.values()}
    return len(record) > 1 and len(shapes) == 1 and None not in shapes


def looks_like_a_field(name: str) -> bool:
    """One word, or a few in lower case. `Ann Lee` could be a column, but may be a person."""
    words = re.split(r"[ .-]", name)
    is_wordlike = len(name) <= 40 and _LOOKS_LIKE_A_FIELD.fullmatch(name) is not None
    return is_wordlike and (len(words) == 1 or not _FIELD_WORDS.isdisjoint(map(str.lower, words)))


_FIELD_WORDS = frozenset(
    [
        "id",
        "text",
        "message",
        "messages",
        "query",
        "question",
        "answer",
        "reply",
        "response",
        "input",
        "output",
        "prompt",
        "user",
        "bot",
        "customer",
        "agent",
        "assistant",
        "model",
        "date",
        "time",
        "name",
        "type",
        "score",
        "label",
        "rating",
        "comment",
        "content",
        "said",
        "request",
        "result",
        "context",
        "source",
        "ticket",
        "chat",
        "session",
        "ai",
        "llm",
    ]
)
