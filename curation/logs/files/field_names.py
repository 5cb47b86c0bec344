"""Matches field names however they are spelled, and follows paths into records."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from curation.logs.files.json_values import decoded, decoded_object

MISSING: Any = object()


@lru_cache(maxsize=4096)
def plain_name(name: str) -> str:
    """Simplify a name, so that `User ID`, `user_id` and `userId` become the same."""
    return re.sub(r"[\W_]+", "", name.casefold())


def usual(names: str) -> tuple[str, ...]:
    """List the usual names of one field, best first, in the form that `plain_name` gives."""
    return tuple(plain_name(name) for name in names.split())


def keys_named(keys: Iterable[str], names: Sequence[str]) -> tuple[str, ...]:
    """Return the keys that match one of the `usual` names, best first."""
    matching = (key for key in keys if plain_name(key) in names)
    return tuple(sorted(matching, key=lambda key: names.index(plain_name(key))))


def respelled(record: dict[str, Any], *names: str) -> dict[str, Any]:
    """Give these fields their exact names, since a database's export may write them in capitals."""
    exact = {plain_name(name): name for name in names}
    return {exact.get(plain_name(key), key): value for key, value in record.items()}


def first(record: Any, *paths: str) -> Any:
    """Return the first value that is not empty at these exact dotted paths, or None."""
    if not isinstance(record, dict):
        return None
    for path in paths:
        value = record.get(path)
        if value is None and "." in path:
            value = record
            for step in path.split("."):
                if (value := value.get(step) if isinstance(value, dict) else None) is None:
                    break
        if value or (value is not None and value not in ("", [], {})):
            return value
    return None


def object_at(record: Any, *paths: str) -> dict[str, Any]:
    """Return the object at one of these paths, even if it is JSON text, or else an empty one."""
    value = decoded(first(record, *paths))
    return value if isinstance(value, dict) else {}


def objects_at(record: Any, *paths: str) -> list[dict[str, Any]]:
    return objects_in(first(record, *paths))


def objects_in(value: Any) -> list[dict[str, Any]]:
    """Return the objects in a list, even if the list is JSON text."""
    value = decoded(value)
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


@lru_cache(maxsize=256)
def steps_of(path: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\[(-?\d+)\]", r".\1", path).removeprefix("$").strip(".").split("."))


def follow(value: Any, steps: Sequence[str]) -> Any:
    """Return the value at a user's path, or MISSING. It may index lists and enter JSON text."""
    if not steps:
        return value
    value = decoded_object(value)
    if isinstance(value, list) and re.fullmatch(r"-?\d+", steps[0]):
        index = int(steps[0])
        return follow(value[index], steps[1:]) if -len(value) <= index < len(value) else MISSING
    key, rest = key_for(value, steps) if isinstance(value, dict) else (None, ())
    return MISSING if key is None else follow(value[key], rest)


def key_for(keys: Any, steps: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """Return the key at which a path begins, and the steps that remain. A key may hold dots."""
    beginnings = [(".".join(steps[:count]), steps[count:]) for count in range(len(steps), 0, -1)]
    for name, rest in beginnings:
        if name in keys:
            return name, rest
    for name, rest in beginnings:
        for key in keys_named(keys, [plain_name(name)]):
            return key, rest
    return None, ()
