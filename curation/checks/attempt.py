"""What a check looks at, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from pydantic import JsonValue
from pydantic_core import from_json

from curation.checks.json_reply import parse_json_reply
from curation.model.case import Case, listed_messages
from curation.model.checks import JudgeCheck
from curation.model.json_line import json_line, text_of
from curation.model.output import Output

ABSENT: Any = object()
_LONGEST_EXCERPT = 120


class Found(NamedTuple):
    """Whether a check holds, what was there, and for a graded check a score from 0 to 1."""

    passed: bool
    got: str = ""
    score: float | None = None


class CannotCheck(Exception):
    """The check lacks its data or its aid. That is an error, and never a fail."""


class Fails(Exception):
    """The output lacks what the check would look into."""


@dataclass(frozen=True)
class CheckContext:
    """What some checks must be handed. A check whose aid is missing errors.

    `scan` is a redactor's `scan`. `judge` may raise `CannotCheck` or any `GoldsiftError`.
    """

    scan: Callable[[str], Sequence[tuple[str, int, int]]] | None = None
    judge: Callable[[JudgeCheck, Case, Output], Found] | None = None
    functions: Mapping[str, Callable[..., object]] = field(default_factory=dict)


class Attempt:
    """One output for one case. Each reading of it is made once, however many checks want it."""

    def __init__(self, case: Case, output: Output, aids: CheckContext) -> None:
        self.case, self.output, self.aids = case, output, aids

    @cached_property
    def json(self) -> Any:
        """The output as a JSON value, or ABSENT."""
        said = self.output.said
        if not isinstance(said, str):
            return ABSENT if said is None else said
        try:
            # Python's parser lets through 1e999, half a character and bottomless nesting.
            return from_json(json_line(parse_json_reply(said)).encode())
        except (ValueError, RecursionError):
            return ABSENT

    def required_json(self) -> Any:
        if self.json is ABSENT:
            raise Fails(f"not JSON: {excerpt(self.output.text)}")
        return self.json

    def text(self, path: str | None = None) -> str:
        """The whole output as text, or one field of a JSON output."""
        if path is None:
            return self.output.text
        value = at_path(self.required_json(), path)
        if value is ABSENT:
            raise Fails(f"no field {path}")
        return text_of(value)

    def texts(self, path: str | None = None) -> list[str]:
        """That text and, if it is JSON, each string in it, so that no escape hides a match."""
        text = self.text(path)
        value = self.json if path is None else at_path(self.json, path)
        return [text, *strings_in(value)] if isinstance(value, dict | list) else [text]

    def input_messages(self) -> list[dict[str, Any]]:
        listed = listed_messages(self.case.input) or []
        return [each for each in listed if isinstance(each, dict) and "role" in each]


def at_path(value: Any, path: str) -> Any:
    """What a dotted path leads to, or ABSENT. A key that itself holds dots is found too."""
    if isinstance(value, dict) and path in value:
        return value[path]
    step, _, rest = path.partition(".")
    if isinstance(value, dict) and step in value:
        inner = value[step]
    elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
        inner = value[int(step)]
    else:
        return ABSENT
    return at_path(inner, rest) if rest else inner


def strings_in(value: JsonValue) -> list[str]:
    if isinstance(value, dict | list):
        members = value.values() if isinstance(value, dict) else value
        return [text for member in members for text in strings_in(member)]
    return [value] if isinstance(value, str) else []


def excerpt(text: str) -> str:
    line = " ".join(text[: 4 * _LONGEST_EXCERPT].split())
    if not line:
        return "no text"
    return f"“{line}”" if len(line) <= _LONGEST_EXCERPT else f"“{line[:_LONGEST_EXCERPT]}…”"
