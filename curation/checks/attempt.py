"""The input of a check (one output for one case), its result, and helpers to read outputs."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pydantic import JsonValue
from pydantic_core import from_json

from curation.checks.json_reply import parse_json_reply
from curation.model.json_line import json_line, text_of
from curation.model.json_walk import strings_in
from curation.model.output import Output

if TYPE_CHECKING:
    from curation.checks.base import Check
    from curation.checks.call_matching import Bound

ABSENT: Any = object()
_LONGEST_EXCERPT = 120


class Found(NamedTuple):
    """A check's answer: whether it passed, what the output had, and any score from 0 to 1."""

    passed: bool
    got: str = ""
    score: float | None = None


class CannotCheck(Exception):
    """The check lacks the data or the service that it needs. This is an error, not a fail."""


class Fails(Exception):
    """The output lacks the JSON or the field that the check reads, so the check fails."""


class CheckedCall(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def arguments(self) -> JsonValue: ...
    @property
    def result(self) -> str: ...


class CheckedRecording(Protocol):
    @property
    def user(self) -> Sequence[str]: ...
    @property
    def calls(self) -> Sequence[CheckedCall]: ...


class CheckedCase(Protocol):
    """The parts of a `Case` that checks read. `Case` holds checks, so they cannot import it."""

    @property
    def input(self) -> JsonValue: ...
    @property
    def reference(self) -> JsonValue: ...
    @property
    def observed(self) -> JsonValue: ...
    @property
    def recording(self) -> CheckedRecording | None: ...
    def all_checks(self, shared: "tuple[Check, ...]" = ()) -> "tuple[Check, ...]": ...


class Embedder(Protocol):
    """Sentence embeddings. `passages` gives an array with a unit vector for each part of a text."""

    def passages(self, text: str) -> Any: ...
    def knows(self, text: str) -> bool: ...
    def is_english(self, text: str) -> bool: ...


@dataclass(frozen=True)
class CheckContext:
    """The services that some checks need. A check whose service is missing gives an error.

    `scan` finds personal data. `judge` and `grader` take the check, the case and the output, and
    may raise `CannotCheck` or any `GoldsiftError`. `functions` are the team's own. `embedder` loads
    the embedding model, so that only a check that needs it pays for it.
    """

    scan: Callable[[str], Sequence[tuple[str, int, int]]] | None = None
    judge: Callable[[Any, Any, Output], Found] | None = None
    grader: Callable[[Any, Any, Output], Found] | None = None
    functions: Mapping[str, Callable[..., object]] = field(default_factory=dict)
    embedder: Callable[[], Embedder] | None = None


EMPTY_CONTEXT = CheckContext()


class Attempt:
    """One output for one case. Its JSON is parsed once, however many checks read it."""

    def __init__(
        self, case: CheckedCase, output: Output, context: CheckContext = EMPTY_CONTEXT
    ) -> None:
        self.case, self.output, self.context = case, output, context
        # The checks on calls work this out once, and share it.
        self.placeholders: Bound | None = None

    @cached_property
    def json(self) -> Any:
        """The output as a JSON value, or ABSENT."""
        said = self.output.said
        if not isinstance(said, str):
            return ABSENT if said is None else said
        try:
            # Python's parser accepts 1e999, lone surrogates and unlimited nesting; this does not.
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
        """The text and, if it is JSON, each string in it, so that escapes cannot hide a match."""
        text = self.text(path)
        value = self.json if path is None else at_path(self.json, path)
        return [text, *strings_in(value)] if isinstance(value, dict | list) else [text]

    def input_messages(self) -> list[dict[str, Any]]:
        listed = listed_messages(self.case.input) or []
        return [each for each in listed if isinstance(each, dict) and "role" in each]

    def said_by(self, *roles: str) -> list[str]:
        """The texts of the input's messages that have one of these roles."""
        return strings_in([m.get("content") for m in self.input_messages() if m["role"] in roles])


def at_path(value: Any, path: str) -> Any:
    """The value at a dotted path, or ABSENT. A key that itself contains dots is found too."""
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


def excerpt(text: str) -> str:
    line = " ".join(text[: 4 * _LONGEST_EXCERPT].split())
    if not line:
        return "no text"
    return f"“{line}”" if len(line) <= _LONGEST_EXCERPT else f"“{line[:_LONGEST_EXCERPT]}…”"


def listed_messages(given: JsonValue) -> list[Any] | None:
    """The messages of a case's input, if it is a list or an object that has `messages`."""
    messages = given.get("messages") if isinstance(given, dict) else given
    return messages if isinstance(messages, list) else None
