"""A conversation's metadata as values that people pick from a list."""

import json
from collections.abc import Mapping
from math import isfinite

from pydantic import JsonValue


def plain_values(metadata: Mapping[str, JsonValue]) -> dict[str, str]:
    """Each text, number and truth value as text. Lists, tables and blanks are left out."""
    return {
        key: _as_text(value)
        for key, value in metadata.items()
        if isinstance(value, str | int | float) and value != ""
    }


def _as_text(value: str | float) -> str:
    # JSON spells a finite number as Python does, and takes five times as long over it.
    differs = isinstance(value, bool) or (isinstance(value, float) and not isfinite(value))
    return json.dumps(value) if differs else str(value)
