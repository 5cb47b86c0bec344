"""What all exporters share: a view of the case to export, and the `Tool` that each one defines."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from curation.checks.attempt import listed_messages
from curation.checks.base import Check
from curation.checks.kinds.criterion import Criterion
from curation.golden.case import Case
from curation.golden.exporters.graded import in_words
from curation.golden.releases.loader import Release
from curation.model.json_line import text_of
from curation.model.output import Output

_ROLES = ("system", "developer", "user", "assistant", "tool")
_PARTS_OF_A_CHAT = {"messages", "documents", "tools"}
_DESCRIBING = {"description", "tags", "categories", "risk", "policy_version", "expect", "metadata"}
# A proof needs the logged failure, so a case that is imported again must know that it had one.
PROVEN = "has_proven_criteria"


@dataclass(frozen=True)
class PortableCase:
    """A case in the shapes that tools ask for. Its `observed` output is never exported.

    `suffix` is the file's, and `without` holds the check types that the user chose to leave out.
    The tool's model grades the checks in `graded`, so `checks` has a criterion for each.
    """

    case: Case
    release: Release
    suffix: str
    without: frozenset[str]
    graded: tuple[Check, ...] = ()

    @property
    def checks(self) -> tuple[Check, ...]:
        every = self.case.all_checks(self.release.shared_checks)
        return tuple(
            Criterion.model_construct(type="criterion", value=in_words(check) or "")
            if check in self.graded
            else check
            for check in every
            if check.type not in self.without
        )

    @cached_property
    def messages(self) -> list[dict[str, Any]]:
        """The input's messages, if it is a chat in OpenAI's format with text content."""
        listed = listed_messages(self.case.input) or []
        return listed if all(map(_is_message, listed)) else []

    @property
    def passages(self) -> list[str]:
        """The text of each document in the input."""
        given: Any = self.case.input
        documents = given.get("documents") if isinstance(given, dict) else None
        return [
            text_of(each.get("text", each) if isinstance(each, dict) else each)
            for each in (documents if isinstance(documents, list) else ())
        ]

    @property
    def input_text(self) -> str:
        """The input as one text: a single question, a transcript, or JSON."""
        given = self.case.input
        if isinstance(given, dict) and not given.keys() <= _PARTS_OF_A_CHAT:
            return text_of(given)
        if [message["role"] for message in self.messages] == ["user"]:
            return str(self.messages[0].get("content") or "")
        return "\n\n".join(map(_turn, self.messages)) or text_of(given)

    @cached_property
    def expected_text(self) -> str | None:
        """The reference as text. One that calls tools stays a whole message, as JSON."""
        if self.case.reference is None:
            return None
        reference = Output.of_example(self.case.reference)
        return text_of(self.case.reference) if reference.tool_calls else reference.text

    @property
    def criteria(self) -> list[str]:
        return [check.value for check in self.checks if isinstance(check, Criterion)]

    def metadata(self, left_out: Iterable[Check]) -> dict[str, Any]:
        """Where the case is from, what it expects, and which of that the tool will not check."""
        checks = (*self.case.checks, *self.release.shared_checks)
        criteria = self.case.criteria(self.release.shared_checks)
        fields = {
            "id": self.case.id,
            "set": self.release.name,
            "version": self.release.version,
            **self.case.model_dump(mode="json", include=_DESCRIBING),
            "checks": [check.as_json() for check in checks],
            "recording": self.case.recording and self.case.as_json()["recording"],
            "not_expressed": [check.describe() for check in left_out],
            "model_graded": [check.describe() for check in self.graded],
            "without": sorted(self.without),
            PROVEN: any(self.release.proof(self.case, c).standing == "proven" for c in criteria),
        }
        return {name: value for name, value in fields.items() if value}

    def metadata_and_input(self, left_out: Iterable[Check]) -> dict[str, Any]:
        """The metadata and the whole input, for tools whose input field cannot hold it."""
        whole = {} if isinstance(self.case.input, str) else {"input": self.case.input}
        return self.metadata(left_out) | whole


def rubric_of(criteria: Sequence[str]) -> str:
    """Criteria as a rubric for a tool's own grader, which would otherwise pass a blank output."""
    listed = "".join(f"- {each}\n" for each in criteria)
    return (
        f"The output must meet {'this criterion' if len(criteria) == 1 else 'all these criteria'}:"
        f"\n{listed}An output that is empty, is an error message or makes no sense fails. "
        "A model's reasoning is no part of its output. A reference or expected output is one good "
        "output, whose wording is not required."
    )


def without_nulls(record: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in record.items() if value is not None}


def _is_message(given: Any) -> bool:
    return (
        isinstance(given, dict)
        and given.get("role") in _ROLES
        and isinstance(given.get("content"), str | None)
        and all(map(_is_call, _listed(given.get("tool_calls") or [])))
    )


def _listed(given: Any) -> list[Any]:
    return given if isinstance(given, list) else [None]


def _is_call(given: Any) -> bool:
    function = given.get("function") if isinstance(given, dict) else None
    return isinstance(function, dict) and isinstance(function.get("name"), str)


def _turn(message: dict[str, Any]) -> str:
    functions = (call["function"] for call in message.get("tool_calls") or ())
    calls = (f"{each['name']}({text_of(each.get('arguments', ''))})" for each in functions)
    said = "\n".join(filter(None, [message.get("content"), *calls]))
    return f"{message['role']}: {said}"


Json = dict[str, Any]

# The name of the assertion that stands in for the checks that a tool cannot make. It always fails.
NOT_EXPRESSED = "not_expressed"


class Converted(NamedTuple):
    """A case in the tool's format. `unchecked` means that none of its checks is expressed."""

    record: Json
    left_out: Sequence[Check] = ()
    unchecked: bool = False


class Tool(NamedTuple):
    """An eval tool. `formats` maps each file suffix to its writer, the usual one first.

    `if_unchecked` is set for a tool that holds no assertions, and completes "Such a case ...".
    In the others, a case that is not fully checked gets an assertion that always fails.
    `if_graded` says what the file cannot keep the tool's model-graded check from passing.
    """

    title: str
    convert: Callable[[PortableCase], Converted]
    formats: Mapping[str, Callable[[Release, list[Json]], str]]
    if_unchecked: str = ""
    if_graded: str = ""


def expressed(
    checks: Iterable[Check], assertions_for: Callable[[Check], list[Json]]
) -> tuple[list[Json], list[Check]]:
    """The tool's assertions, and the checks that it has none for."""
    pairs = [(check, assertions_for(check)) for check in checks]
    assertions = [each for _, made in pairs for each in made]
    return assertions, [check for check, made in pairs if not made]


def why_it_cannot_pass(left_out: Sequence[Check]) -> str:
    if not left_out:
        return "Cannot tell: this case has no check."
    described = "; ".join(check.describe() for check in left_out)
    return f"Cannot tell: this file does not check “{described}”."
