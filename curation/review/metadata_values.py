"""A conversation's metadata as values that people pick from a list."""

import json
from collections.abc import Mapping
from math import isfinite

from pydantic import JsonValue

from curation.model.pseudonyms import is_lost, tag_in, tag_of, value_digest


def plain_values(metadata: Mapping[str, JsonValue]) -> dict[str, str]:
    """Convert each string, number and boolean to text. Lists, objects and blanks are left out."""
    return {
        key: _as_text(value)
        for key, value in metadata.items()
        if isinstance(value, str | int | float) and value != ""
    }


def nested_values(metadata: Mapping[str, JsonValue]) -> dict[str, str]:
    """The plain values at any depth of objects, by paths such as `user.plan`."""
    inner = {
        f"{key}.{path}": text
        for key, value in metadata.items()
        if isinstance(value, dict)
        for path, text in nested_values(value).items()
    }
    return inner | plain_values(metadata)


def comparable_values(key: bytes, values: Mapping[str, str]) -> dict[str, str]:
    """Give one field's values the same spelling wherever the log had the same value.

    A word may be taken for a name in one conversation and kept in the next. Conversations whose
    value was redacted without a pseudonym are left out, since they need not have shared one.
    """
    distinct = sorted(set(values.values()), reverse=True)
    names = {tag: value for value in distinct if (tag := tag_in(value))}
    names |= {tag_of(value_digest(key, value)): value for value in distinct if not tag_in(value)}
    return {
        each: names[tag] if (tag := tag_in(value)) else value
        for each, value in values.items()
        if not is_lost(value)
    }


def _as_text(value: str | float) -> str:
    # JSON spells a finite number as Python does, and takes five times as long over it.
    differs = isinstance(value, bool) or (isinstance(value, float) and not isfinite(value))
    return json.dumps(value) if differs else str(value)
