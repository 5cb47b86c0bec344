"""Field names: matching them however they are spelled, and following paths."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from curation.logs.files.json_values import decoded

MISSING: Any = object()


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
    return objects_in(first(record, *paths))


def objects_in(value: Any) -> list[dict[str, Any]]:
    """The objects of a list, also where it is held as JSON text."""
    value = decoded(value)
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
