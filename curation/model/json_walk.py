"""Finds the texts, objects or plain values anywhere inside a JSON value."""

from collections.abc import Iterator
from typing import Any


def strings_in(value: Any) -> list[str]:
    return [each for each in _within(value) if isinstance(each, str)]


def objects_within(value: Any) -> Iterator[dict[str, Any]]:
    return (each for each in _within(value) if isinstance(each, dict))


def leaves_of(value: Any) -> Iterator[Any]:
    return (each for each in _within(value) if not isinstance(each, dict | list))


def _within(value: Any) -> Iterator[Any]:
    """The value itself, and then each member with all that it holds."""
    yield value
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _within(member)
