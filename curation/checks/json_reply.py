"""Replies that are meant to be JSON."""

import json
import re
from typing import Any, NoReturn

_FENCED = re.compile(
    r"\s*```(?:json)?[ \t]*\r?\n(?P<body>.*?)(?:```\s*)?", re.DOTALL | re.IGNORECASE
)
# Narrower than JSON, because prose also starts with "[1]", "[link](...)" or "{name}".
_BEGINS_LIKE_JSON = re.compile(r"""\s*(?:\[\s*)?\{\s*(?:["']|\w+\s*:|$)|\s*\[\s*\"""")


def parse_json_reply(reply: str) -> Any:
    """The value of a reply that is JSON, bare or in one code fence. Else raises ValueError."""
    try:
        return _DECODER.decode(_unfenced(reply))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def is_broken_json(reply: str) -> bool:
    """Whether a reply starts like JSON but does not parse. Text after a code fence is ignored."""
    if reply[:1].isalpha():  # A shortcut for most replies, which matters on large logs.
        return False
    body = _unfenced(reply)
    if not _BEGINS_LIKE_JSON.match(body):
        return False
    try:
        parse_json_reply(body if body is reply else body.partition("\n```")[0])
    except ValueError:
        return True
    return False


def _unfenced(reply: str) -> str:
    fenced = _FENCED.fullmatch(reply)
    return fenced["body"] if fenced else reply


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"JSON has no {name}")


_DECODER = json.JSONDecoder(parse_constant=_refuse_constant)
