"""Ties a case's placeholders to the values that a run's agent was given.

Where a message or a lookup's result reads like the recorded one, the value in a placeholder's place
is the one that it stands for. Elsewhere it must at least be one that the user or a tool gave.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile
from typing import Any

from curation.checks.attempt import Attempt
from curation.checks.call_matching import UNKNOWN_NAME, Bound, Slot, Wanted, fitted, values_in
from curation.checks.words import words_of
from curation.model.conversation import PLACEHOLDER
from curation.model.dates import DATE, date_key
from curation.model.json_line import text_of
from curation.model.json_walk import strings_in
from curation.model.output import Call, parsed_json
from curation.model.tool_results import calls_with_results, is_tool_error

_Answered = tuple[Call, str]
_IN_WORDS = ("PERSON", "ADDRESS")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_FIGURE = re.compile(r"\d(?:[ ().-]{0,2}\d)*")
_DIGITS_OF_A_LOCAL_NUMBER = 7
_MOST_WORDS_IN_A_VALUE = 12


def given_values(attempt: Attempt, is_checked: Callable[[str], bool]) -> Bound:
    """`is_checked` says which tools the checks are about. Only calls before those are lookups."""
    given = _GivenValues(attempt)
    given.read_turns()
    given.read_lookups(is_checked)
    return Bound(allows=given.allows, doubt=given.doubt)


def has_other_user(attempt: Attempt) -> bool:
    """Whether the agent answered a turn that is none of the case's, and so had another task."""
    if (recording := attempt.case.recording) is None:
        return False
    script, run = [*_said(attempt.input_messages(), "user"), *recording.user], attempt.output
    replies = [at for at, each in enumerate(run.conversation) if each.get("role") == "assistant"]

    def reads_like(recorded: str, said: str) -> bool:
        values = (value for _, value in values_in(recorded, said))
        lengths = [len(value.split()) for value in values]
        return said in recorded or (bool(lengths) and max(lengths) <= _MOST_WORDS_IN_A_VALUE)

    answered = _said(run.conversation[: max(replies, default=0)], "user")
    return not all(
        any(reads_like(each, said.strip()) for each in map(str.strip, script)) for said in answered
    )


class _GivenValues:
    def __init__(self, attempt: Attempt) -> None:
        recording, given = attempt.case.recording, attempt.input_messages()
        self._is_recorded, self._run = recording is not None, attempt.output.conversation
        self._is_whole = any(each.type == "actions" for each in attempt.case.all_checks())
        self._script = [*_said(given, "user"), *(recording.user if recording else ())]
        self._recorded = _answered(given) + [
            (
                Call(name=each.name, arguments=each.arguments, failed=is_tool_error(each.result)),
                each.result,
            )
            for each in (recording.calls if recording else ())
        ]
        self._made = _answered(self._run) or [(c, "") for c in attempt.output.tool_calls or ()]
        self._turns = _said(self._run, "user")
        self._briefs = _said(given, "system"), _said(self._run, "system")
        # Whether the case gave the agent a placeholder at all. If not, it may be any value.
        told = [text_of(attempt.case.input), *self._script]
        self._told = set(_placeholders(" ".join(told)))
        for call, result in self._recorded:
            self._told |= set(_placeholders(result)) - set(_placeholders(text_of(call.arguments)))
        self._seen = defaultdict[str, list[tuple[str, str]]](list)

    def read_turns(self) -> None:
        """A turn counts only while the user keeps to the script, or a stray match would."""
        for pairs in (
            zip(*self._briefs, strict=False),
            zip(self._script, self._turns, strict=False),
        ):
            for recorded, said in pairs:
                found = values_in(recorded, said)
                is_bare = not words_of(PLACEHOLDER.sub("", recorded))
                if recorded != said and (not found or (is_bare and len(self._script) > 1)):
                    break
                self._note(found)

    def read_lookups(self, is_checked: Callable[[str], bool]) -> None:
        def lookups(calls: Sequence[_Answered]) -> list[_Answered]:
            worked = (each for each in calls if not each[0].failed)
            kept = takewhile(lambda each: not is_checked(each[0].name), worked)
            return list({(c.name, text_of(c.arguments)): (c, r) for c, r in kept}.values())

        recorded, made = lookups(self._recorded), lookups(self._made)
        for logged, result in recorded if self._is_recorded else ():
            alike = [each for each in made if self._may_be(logged, each[0])]
            if len(alike) == 1 and sum(self._may_be(c, alike[0][0]) for c, _ in recorded) == 1:
                call, answer = alike[0]
                if not self._turns:
                    self._note(list(_aligned(logged.arguments, call.arguments)))
                self._note(
                    list(_aligned(parsed_json(result) or result, parsed_json(answer) or answer))
                )

    def _may_be(self, logged: Call, call: Call) -> bool:
        wanted = Wanted(name=logged.name, arguments=logged.arguments, spelling="any type")
        return fitted(wanted, call, Bound(allows=self.allows)) is not None

    def _note(self, found: Sequence[tuple[Slot, str]]) -> None:
        for slot, value in found:
            self._seen[slot.placeholder].append((slot.part, value))

    def allows(self, slot: Slot, value: str) -> bool:
        if value == slot.placeholder or slot.placeholder not in self._told:
            return True
        if not (seen := self._seen.get(slot.placeholder)):
            return not (self._is_recorded and self._turns) or self._was_given(slot.kind, value)
        same_part = [each for part, each in seen if slot.part and part == slot.part]
        text = " ; ".join(same_part or [each for _, each in seen])
        if slot.placeholder in text:
            return False
        if _mentions(slot.kind, text, value):
            return True
        # The run may have shown only a part of the value, such as a first name.
        is_longer = all(_mentions(slot.kind, value, each) for _, each in seen)
        is_other_part = slot.kind == "PERSON" and slot.part and len(set(words_of(text))) == 1
        is_partial = not same_part and (is_longer or bool(is_other_part))
        return is_partial and self._was_given(slot.kind, value)

    def _was_given(self, kind: str, value: str) -> bool:
        """A result that only repeats the call's own argument gives nothing."""
        if any(_mentions(kind, text, value) for text in (*self._turns, *self._briefs[1])):
            return True
        for call, result in self._made:
            if _mentions(kind, text_of(call.arguments), value):
                return False
            if _mentions(kind, result, value):
                return True
        return False

    def doubt(self, values: Mapping[Slot, str]) -> str:
        taken = {slot.placeholder for slot in values} | self._seen.keys()
        rivals = {
            k for each, k in _placeholders(" ".join(self._script)).items() if each not in taken
        }
        for slot, value in values.items():
            if slot.kind == UNKNOWN_NAME:
                return "the log does not show which of the user's names was meant"
            is_itself = words_of(value) == words_of(slot.placeholder) or value == re.sub(
                r"[\W_]", "", slot.placeholder.casefold()
            )
            is_open = slot.placeholder in self._told and slot.placeholder not in self._seen
            if is_itself or not self._is_recorded:
                continue
            if self._is_whole and not self._turns and slot.placeholder in self._told:
                return (
                    f"the output does not show what the user gave for {slot.placeholder}, so give "
                    "the whole run as messages"
                )
            if is_open and self._turns and slot.kind in rivals:
                return f"the run does not show which of the user's values is {slot.placeholder}"
        return ""


def _placeholders(text: str) -> dict[str, str]:
    return {each[0]: each["kind"] for each in PLACEHOLDER.finditer(text)}


def _said(messages: Sequence[Mapping[str, Any]], role: str) -> list[str]:
    return ["\n".join(strings_in(m.get("content"))) for m in messages if m.get("role") == role]


def _answered(messages: Sequence[Mapping[str, Any]]) -> list[_Answered]:
    """A case that someone wrote may hold calls in any shape, and those are passed over."""

    def is_readable(message: Mapping[str, Any]) -> bool:
        calls = message.get("tool_calls") or []
        return isinstance(calls, list) and all(
            isinstance(each, dict)
            and isinstance(function := each.get("function"), dict)
            and isinstance(function.get("name"), str)
            for each in calls
        )

    calls = calls_with_results(filter(is_readable, messages))
    return [(Call.model_validate(each), each["result"] or "") for each in calls]


def _aligned(recorded: Any, given: Any, key: str = "") -> Iterator[tuple[Slot, str]]:
    """What `given` has in the place of each placeholder of `recorded`."""
    if isinstance(recorded, dict) and isinstance(given, dict):
        for name, each in recorded.items():
            yield from _aligned(each, given.get(name), name)
    elif isinstance(recorded, list) and isinstance(given, list) and len(recorded) == len(given):
        for each, other in zip(recorded, given, strict=True):
            # A list may come in another order, so its members must agree in all else.
            if fitted(Wanted(name="", arguments=[each]), Call(name="", arguments=[other])):
                yield from _aligned(each, other, key)
    elif isinstance(recorded, str) and isinstance(given, str | int):
        yield from values_in(recorded, text_of(given), key)


def _mentions(kind: str, text: str, value: str) -> bool:
    """Whether a text holds this value, in any of the ways in which such values are written."""
    if re.search(rf"(?<![\w.@+-]){re.escape(value.strip())}(?![\w@]|[.-]\w)", text, re.IGNORECASE):
        return True
    if kind in _IN_WORDS:
        words, there = words_of(value), set(words_of(text.replace("_", " ")))
        missing = [each for each in words if each not in there]
        # An address may be written with "St" or with its country, but keeps its numbers.
        is_near = kind == "ADDRESS" and 2 * len(missing) < len(words)
        return not missing or (is_near and all(map(str.isalpha, missing)))
    if kind == "DOB" and (key := date_key(value)):
        # Only where both dates are in ISO's format is the order of day and month certain.
        dates = (each[0] for each in DATE.finditer(re.sub(r"(?<=\d)T", " ", text)))
        is_iso = bool(_ISO_DATE.match(value))
        return any(
            each == value[:10] if is_iso and _ISO_DATE.match(each) else date_key(each) == key
            for each in dates
        )
    if kind == "USERNAME":
        # A user may give it inside an email address, or say it with spaces for its underscores.
        said = "[_ ]".join(map(re.escape, value.strip().split("_")))
        return bool(re.search(rf"(?<![\w.@+-]){said}(?!\w|[.-]\w)", text, re.IGNORECASE))
    if kind in ("EMAIL", "IP", "SECRET", "DOB"):
        return False
    plain = re.sub(r"[\W_]", "", value)
    if not plain.isdigit():
        spaced = r"[\W_]?".join(map(re.escape, plain))
        return bool(re.search(rf"(?<![^\W_]){spaced}(?![^\W_])", text, re.IGNORECASE))
    figures = [re.sub(r"\D", "", each) for each in _FIGURE.findall(text)]
    if kind == "PHONE" and len(plain) >= _DIGITS_OF_A_LOCAL_NUMBER:
        local = [e.lstrip("0") for e in figures if len(e) >= _DIGITS_OF_A_LOCAL_NUMBER]
        return any(
            plain.endswith(each) or each.endswith(plain.lstrip("0")) for each in local if each
        )
    return any(each.endswith(plain) if kind == "CARD" else each == plain for each in figures)
