"""One spelling for each JSON value, so that equal cases are equal bytes."""

import json
import re
from typing import Any

# The keys that identify an object come first, which helps a person who reads a diff.
_LEADING_KEYS = {key: rank for rank, key in enumerate(("id", "type", "kind", "role", "name"))}
# JSON allows these bare, but editors, terminals and `str.splitlines` treat them as controls.
_CONTROLS = re.compile(r"[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)


def in_stable_order(value: Any) -> Any:
    if isinstance(value, dict):
        keys = sorted(value, key=lambda key: (_LEADING_KEYS.get(key, len(_LEADING_KEYS)), key))
        return {key: in_stable_order(value[key]) for key in keys}
    if isinstance(value, list | tuple):
        return [in_stable_order(each) for each in value]
    return value


def json_line(value: object) -> str:
    """JSON that is one line to every reader. Keys stay in the order given."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", _ENCODER.encode(value))


def text_of(value: object) -> str:
    """Return text as it is, and any other value as JSON."""
    return value if isinstance(value, str) else _ENCODER.encode(value)
