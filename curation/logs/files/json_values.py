"""Parses JSON into values that every later stage can store.

Integers keep all their digits. NaN and infinity become null. NUL and half a surrogate pair, which
databases and UTF-8 refuse, become U+FFFD.
"""

import json
import math
import re
from collections.abc import Callable
from typing import Any

from pydantic_core import from_json

from curation.logs.files.limits import DEEPEST_NESTING, MEGABYTE
from curation.logs.files.python_lists import printed_list, printed_object
from curation.logs.files.records import Unreadable

TOO_DEEP = f"it is nested more than {DEEPEST_NESTING} levels deep"
DECODER = json.JSONDecoder(strict=False)

_PRINTED_LIST = ("['", "[{'", '["', "[['", "[array(", "[list(", "[np.str_(", "array([")
_PRINTED_OBJECT = re.compile(r"[\[(]*(\w{1,60}\(\w{1,60}=|\{')|content=['\"\[]")
_BACKSLASH = ord("\\")
_SPARE_COMMA = re.compile(r",\s*[]}]\Z")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def parse_json(data: bytes) -> Any:
    try:
        value = from_json(data, allow_inf_nan=False, cache_strings="keys")
    except ValueError:
        return _parse_leniently(data)
    # Searching for one byte is many times faster than searching for several.
    return storable(value) if _BACKSLASH in data and b"\\u0000" in data else value


def _parse_leniently(data: bytes) -> Any:
    """Accept what Python's and JavaScript's own writers produce beyond the standard."""
    try:
        return storable(DECODER.decode(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise Unreadable("it is not UTF-8 text; name its encoding") from None
    except (ValueError, RecursionError) as error:
        raise Unreadable(describe_bad_json(error)) from None


def describe_bad_json(error: ValueError | RecursionError) -> str:
    if isinstance(error, RecursionError):
        return TOO_DEEP
    if not isinstance(error, json.JSONDecodeError):
        return "it holds a number with thousands of digits"
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return "it is not valid JSON: it is cut off"
    # Python names this mistake itself from 3.13 on.
    if "trailing comma" in error.msg or _SPARE_COMMA.search(error.doc, 0, error.pos + 1):
        return "it is not valid JSON: a comma stands before a closing bracket"
    if error.msg == "Extra data" and error.doc[error.pos :].strip() == ",":
        return "it is not valid JSON: a comma follows the record; remove it"
    return f"it is not valid JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}"


def storable(value: Any, depth: int = 0) -> Any:
    if isinstance(value, str):
        return _UNSTORABLE.sub("\ufffd", value)
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if not isinstance(value, dict | list):
        return value
    if depth > DEEPEST_NESTING:
        raise Unreadable(TOO_DEEP)
    if isinstance(value, list):
        return [storable(each, depth + 1) for each in value]
    return {storable(key): storable(each, depth + 1) for key, each in value.items()}


def decoded(value: Any) -> Any:
    """Decode the object or list that a string holds as JSON. Return any other value unchanged."""
    inner = value
    while isinstance(inner, str) and inner.lstrip()[:1] in ("{", "[", '"'):
        try:
            inner = parse_json(inner.encode())
        except Unreadable:
            return value
    return inner if isinstance(inner, dict | list) else value


def decoded_cell(value: Any) -> Any:
    """Like `decoded`, but also read a list in Python's notation or in NumPy's."""
    value = decoded(value)
    if not isinstance(value, str) or not value.lstrip().startswith(_PRINTED_LIST):
        return value
    listed = _parsed(value, printed_list)
    return listed if isinstance(listed, list) else value


def decoded_object(value: Any) -> Any:
    """Like `decoded`, but also read objects as Python prints them, such as an `AIMessage`."""
    value = decoded(value)
    if not isinstance(value, str) or not _PRINTED_OBJECT.match(value):
        return value
    parsed = _parsed(value, printed_object)
    return parsed if isinstance(parsed, dict | list) else value


def _parsed(text: str, parse: Callable[[str], Any]) -> Any:
    try:
        literal = parse(text.strip()) if len(text) < MEGABYTE else None
        return storable(json.loads(json.dumps(literal)))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return None


def as_text(value: Any) -> str:
    """Return text unchanged, an empty string for null, and anything else as JSON."""
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)
