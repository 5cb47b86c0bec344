"""Scans cases for personal data (PII). It reports findings, and never rewrites a case."""

import dataclasses
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from curation.checks.registry import KIND_BY_TYPE
from curation.errors import BadInput
from curation.golden.case import Case, SetRules
from curation.model.json_line import text_of
from curation.model.progress import ReportProgress, unreported

# For each text, the kind, start and end of all that a redaction would replace.
ScanMany = Callable[[Sequence[str]], Sequence[Sequence[tuple[str, int, int]]]]

_TEXTS_AT_ONCE = 500
_MAX_NAMED = 8
# What these hold is chosen from a list, or is the declaration itself.
_NOT_WRITTEN = frozenset({"status", "risk", "fictional", "grader"})
_NOT_WRITTEN_IN_A_CHECK = frozenset({"type", "judge", "version", "metric", "unit"})


@dataclass(frozen=True)
class CaseFinding:
    """Personal data in the case at `index`. `value` must never reach a message or a log."""

    index: int
    field: str
    kind: str
    value: str = dataclasses.field(repr=False)


class PersonalDataFound(BadInput):
    """Cases hold what looks like personal data, and nobody has declared it fictional."""


def undeclared_findings(
    scanned: Sequence[Case | SetRules], scan: ScanMany, progress: ReportProgress = unreported
) -> list[CaseFinding]:
    """The personal data that is not declared fictional. Each distinct text is scanned once."""
    written = [list(_written_texts(each.as_json())) for each in scanned]
    texts = list(dict.fromkeys(text for fields in written for _, text in fields))
    found: dict[str, Sequence[tuple[str, int, int]]] = {}
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        batch = texts[start : start + _TEXTS_AT_ONCE]
        found |= {text: spans for text, spans in zip(batch, scan(batch), strict=True) if spans}
        progress("Scanning for personal data", start + len(batch), len(texts))
    findings = (
        CaseFinding(index, place, kind, text[start:end])
        for index, fields in enumerate(written)
        for place, text in fields
        for kind, start, end in found.get(text, ())
        if not _is_declared(text[start:end], scanned[index].fictional)
    )
    return list(dict.fromkeys(findings))


def _is_declared(value: str, fictional: Sequence[str]) -> bool:
    """Whether a value is part of a declared one, or consists of declared values only."""
    rest = _plain(value)
    declared = sorted(map(_plain, fictional), key=len, reverse=True)
    if any(rest in each for each in declared):
        return True
    for each in declared:
        rest = rest.replace(each, "")
    return bool(declared) and not any(map(str.isalnum, rest))


def _plain(value: str) -> str:
    """A value in lower case and without backslashes, since one found in JSON has escapes."""
    return value.casefold().replace("\\", "")


def declared_fictional(
    scanned: Sequence[Case | SetRules], findings: Iterable[CaseFinding]
) -> list[Case | SetRules]:
    """The same cases, with their findings listed under `fictional` for the approver to see."""
    declared = list(scanned)
    for finding in findings:
        holder = declared[finding.index]
        values = tuple(sorted({*holder.fictional, finding.value}))
        declared[finding.index] = holder.model_copy(update={"fictional": values})
    return declared


def describe_findings(scanned: Sequence[Case | SetRules], findings: Sequence[CaseFinding]) -> str:
    """List the findings by case, field and kind, without their values."""
    personal_ids = {finding.index for finding in findings if finding.field == "id"}

    def name(index: int) -> str:
        holder = scanned[index]
        if isinstance(holder, SetRules):
            return "the set's rules"
        return f"case number {index + 1}" if index in personal_ids else f"case {holder.id}"

    lines = list(dict.fromkeys(f"  {name(f.index)}, {f.field}: {f.kind}" for f in findings))
    more = [f"  and {len(lines) - _MAX_NAMED:,} more"] if len(lines) > _MAX_NAMED else []
    return "\n".join(lines[:_MAX_NAMED] + more)


def _written_texts(fields: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """The texts to scan in a case, each with the name of its field.

    A user's own JSON is scanned whole, because its keys tell the scanner what a value is. Our
    structures are taken apart, because their keys mislead: a tool's `name` is not a person's.
    """
    for name, value in fields.items():
        if name == "checks":
            for number, check in enumerate(value, 1):
                kind = " (criterion)" * (check["type"] == "criterion")
                yield from _named(f"check {number}{kind}", _check_parts(check))
        elif name == "input":
            yield from _input_texts(value)
        elif name in ("reference", "observed"):
            yield from _named(name, _message_parts(value))
        elif name == "recording":
            yield from _recorded_texts(value)
        elif name in ("tags", "categories"):
            yield from _named(name, value)
        elif name == "source":
            yield from _named(name, _leaves({k: v for k, v in value.items() if k != "kind"}))
        elif name not in _NOT_WRITTEN:
            yield from _named(name, [value])


def _check_parts(check: dict[str, Any]) -> Iterator[Any]:
    for key, value in check.items():
        if key == "value" and KIND_BY_TYPE[check["type"]].value_is_pattern:
            yield re.sub(r"\\(\W)", r"\1", value)  # An escaped dot must hide no address.
        elif check["type"] in ("actions", "only_calls") and key in ("value", "lookups"):
            yield from _call_parts(value)
        elif check["type"] == "on_task" and key in ("value", "lookups"):
            yield from value
        elif key not in _NOT_WRITTEN_IN_A_CHECK:
            yield value


def _recorded_texts(recording: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for number, turn in enumerate(recording.get("user", ()), 1):
        yield from _named(f"recorded turn {number}", [turn])
    for number, call in enumerate(recording.get("calls", ()), 1):
        yield from _named(f"recorded call {number}", call.values())
    yield from _named("recording", recording.get("action_tools", ()))


def _input_texts(given: Any) -> Iterator[tuple[str, str]]:
    if not isinstance(given, dict) or not isinstance(given.get("messages"), list):
        yield from _named("input", [given])
        return
    for number, message in enumerate(given["messages"], 1):
        yield from _named(f"input message {number}", _message_parts(message))
    for name, value in given.items():
        if name in ("documents", "tools") and isinstance(value, list):
            for number, member in enumerate(value, 1):
                yield from _named(f"input {name[:-1]} {number}", [member])
        elif name != "messages":
            yield from _named("input", [{name: value}])


def _message_parts(message: Any) -> Iterator[Any]:
    if not isinstance(message, dict) or "role" not in message:
        yield message
        return
    for key, value in message.items():
        if key in ("role", "content", "tool_call_id") or (key, message["role"]) == ("name", "tool"):
            yield value
        elif key == "tool_calls":
            yield from _call_parts(value)
        else:
            yield {key: value}


def _call_parts(value: Any) -> Iterator[Any]:
    if isinstance(value, list):
        for call in value:
            yield from _call_parts(call)
    elif isinstance(value, dict):
        for key, member in value.items():
            if key == "function":
                yield from _call_parts(member)
            else:
                yield member if key in ("id", "type", "name", "arguments") else {key: member}
    else:
        yield value


def _leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict):
        value = [*value, *value.values()]
    if isinstance(value, list):
        for member in value:
            yield from _leaves(member)
    elif isinstance(value, str):
        yield value


def _named(place: str, values: Iterable[Any]) -> Iterator[tuple[str, str]]:
    return ((place, text_of(value)) for value in values if value and value is not True)
