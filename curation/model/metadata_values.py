"""A conversation's metadata as values that people pick from a list."""

import json
from collections.abc import Mapping

from pydantic import JsonValue


def plain_values(metadata: Mapping[str, JsonValue]) -> dict[str, str]:
    """Each text, number and truth value as text. Lists, tables and blanks are left out."""
    return {
        key: value if isinstance(value, str) else json.dumps(value)
        for key, value in metadata.items()
        if isinstance(value, str | int | float) and value != ""
    }
