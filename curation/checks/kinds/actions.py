"""The `actions` check: what a whole run of an agent changed."""

import re
from collections.abc import Iterable, Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, JsonValue, model_validator

from curation.checks import javascript as js
from curation.checks.arguments import without_sentences
from curation.checks.attempt import Attempt, CannotCheck, CheckedCase, Found
from curation.checks.base import TOOLS_WITHOUT_SCRIPTS, CheckType, FormField, Text
from curation.checks.call_matching import Bound, Demand, Wanted, fitted, meeting, resolved
from curation.checks.differences import (
    MAX_DIFFERENCES,
    ReleaseValues,
    describe_fields,
    differences,
)
from curation.checks.given_values import has_other_user
from curation.checks.kinds.tool_use import CallCheck, calls_of
from curation.model.output import Call, Output
from curation.model.record import Record
from curation.model.tool_results import doubt_in

_LOOKS_UP = re.compile(
    r"(?<![a-z])(get|find|search|look|lookup|list|read|query|fetch|retrieve|view|show|calculate)"
    r"(?![a-z])"
)


class ExpectedCall(Record):
    """A call of this tool with at least these arguments."""

    name: Text
    arguments: dict[str, JsonValue] = Field(default_factory=dict)
    optional: tuple[Text, ...] = Field(
        default=(), description="Arguments that may be left out, such as flights.origin."
    )

    def __str__(self) -> str:
        return f"{self.name}({describe_fields(self.arguments, '')})"

    def as_call(self) -> Wanted:
        return Wanted(**dict(self), spelling="any type")


_OWED = "owed(due.arguments, call.arguments, due.optional ?? [], '')"
IS_CALL_OF = (
    "const owed = (want, got, optional, path) => !isObject(want) || !isObject(got) ? want :\n"
    "  Array.isArray(want) ? want.map((each, at) => owed(each, got[at], optional, path)) :\n"
    "  Object.fromEntries(Object.keys(want).filter(k => k in got || !optional.includes(path + k))\n"
    "    .map(k => [k, owed(want[k], got[k], optional, path + k + '.')]));\n"
    "const isCallOf = (call, due) => call.name === due.name && (!Object.keys(due.arguments).length"
    f" || {js.fitting('call.arguments', _OWED)});"
)


def is_among(name: str, patterns: Iterable[str]) -> bool:
    """Whether a tool's name fits a pattern, in which `*` stands for any characters."""
    return any(fnmatchcase(name, _literal_but_for_stars(each)) for each in patterns)


def is_named_as_a_lookup(tool: str) -> bool:
    return _LOOKS_UP.search(re.sub(r"(?<=[a-z])(?=[A-Z])", "_", tool).lower()) is not None


def _literal_but_for_stars(pattern: str) -> str:
    return pattern.replace("[", "[[]").replace("?", "[?]")


class _Departure(NamedTuple):
    """Where a run left the expected path: a call's place, the call that was due, or both."""

    place: int | None
    due: Wanted | None
    bound: Bound


class Actions(CallCheck):
    """The successful calls of `tools` are those in `value`, in any order, and no others."""

    type: Literal["actions"]
    tools: Annotated[tuple[Text, ...], FormField("Tools that change something", "list")] = Field(
        min_length=1, description="Names, in which * stands for any characters."
    )
    value: Annotated[tuple[ExpectedCall, ...], FormField("The right calls", "object")] = ()
    lookups: tuple[ExpectedCall, ...] = Field(
        default=(),
        description="One of these calls must succeed too, unless the user left the recorded turns.",
    )

    types: ClassVar = {
        "actions": CheckType("Takes exactly these actions", cannot_export_to=TOOLS_WITHOUT_SCRIPTS)
    }

    @model_validator(mode="after")
    def _can_pass(self) -> Self:
        if not all(is_among(call.name, self.tools) for call in self.value):
            raise ValueError("each call in value must be to one of the tools")
        return self

    def evaluate(self, attempt: Attempt) -> Found:
        calls, wanted = calls_of(attempt), self.demand(())[0]
        doubted = [at for at, c in enumerate(calls) if self._counts(c) and _is_doubted(c, attempt)]
        unsure = f"the result of call {doubted[0] + 1} may be a refusal" if doubted else ""
        if bound := self._met(attempt, calls, wanted):
            if unsure := unsure or self._why_unproven(attempt, bound):
                raise CannotCheck(unsure)
            return Found(True, "it took the expected actions")
        if doubted and self._met(
            attempt, [c for at, c in enumerate(calls) if at not in doubted], wanted
        ):
            raise CannotCheck(unsure)
        if self._met(attempt, calls, [without_sentences(each) for each in wanted]):
            raise CannotCheck("an action has a text in other words, which may mean the same")
        return Found(False, self._in_words(self._first_wrong(attempt), attempt, None))

    def demand(self, calls: Sequence[Call]) -> Demand:
        return [call.as_call() for call in self.value], [c for c in calls if self._counts(c)]

    def is_about(self, tool: str) -> bool:
        return is_among(tool, self.tools)

    def left_path_at(self, attempt: Attempt) -> int | None:
        return self._first_wrong(attempt).place

    def describe(self) -> str:
        lookups = " or ".join(dict.fromkeys(call.name for call in self.lookups))
        after = f", after looking up with {lookups}" if lookups else ""
        if not self.value:
            return f"Changes nothing with {', '.join(self.tools)}{after}"
        return f"Takes no actions but {'; '.join(map(str, self.value))}{after}"

    def javascript(self, case: CheckedCase) -> str:
        wanted, lookups = ([c.model_dump() for c in each] for each in (self.value, self.lookups))
        body = js.lines(
            f"if (!shows('')) {js.NOT_SHOWN};",
            "const made = calls.filter(call => !failed.has(call));",
            f"const actions = made.filter(call => isAmong(call.name, {js.literal(self.tools)}));",
            IS_CALL_OF,
            "const paired = (left, [due, ...rest]) => !due ? !left.length :",
            "  left.some((call, at) => isCallOf(call, due) &&",
            "    paired(left.filter((_, other) => other !== at), rest));",
            f"const lookups = {js.literal(lookups)};",
            f"return paired(actions, {js.literal(wanted)}) &&",
            "  (!lookups.length || lookups.some(due => made.some(call => isCallOf(call, due))));",
        )
        return js.unless_error(self, case, body)

    def summarize_failure(self, got: str, attempt: Attempt, known: ReleaseValues) -> str:
        return self._in_words(self._first_wrong(attempt), attempt, known)

    def expected_values(self) -> list[Any]:
        return [[call.name, call.arguments] for call in (*self.value, *self.lookups)]

    def counted_tool(self, output: Output) -> str:
        return ""

    def _counts(self, call: Call) -> bool:
        return not call.failed and self.is_about(call.name)

    def _met(
        self, attempt: Attempt, calls: Sequence[Call], wanted: Sequence[Wanted]
    ) -> Bound | None:
        taken = self.demand(calls)[1]
        if len(wanted) != len(taken):
            return None
        bound = meeting([*self.earlier_demands(attempt), (wanted, taken)], self.start(attempt))
        worked = [call for call in calls if not call.failed]
        if bound is None or not self.lookups or has_other_user(attempt):
            return bound
        looked = any(fitted(e.as_call(), call, bound) for e in self.lookups for call in worked)
        return bound if looked else None

    def _why_unproven(self, attempt: Attempt, bound: Bound) -> str:
        for place, call in enumerate(calls_of(attempt)):
            if self._counts(call) and call.is_open:
                return f"call {place + 1} has no result, so it may not have succeeded"
        roles = [each.get("role") for each in attempt.output.conversation]
        last = [call.name for call in calls_of(attempt)[-1:] if roles[-1:] == ["tool"]]
        asked = [each.name for each in self.lookups]
        if asked and any(name in asked or is_named_as_a_lookup(name) for name in last):
            return "the run ends on a lookup, before the agent has decided anything"
        return bound.doubt(bound.values)

    def _first_wrong(self, attempt: Attempt) -> _Departure:
        calls, due, start = calls_of(attempt), list(self.demand(())[0]), self.start(attempt)
        bound = meeting(self.earlier_demands(attempt), start) or start
        wrong = []
        for place, call in enumerate(calls):
            for expected in due if self._counts(call) else ():
                if (values := fitted(expected, call, bound)) is not None:
                    due.remove(expected)
                    bound = values
                    break
            else:
                wrong += [place] * self._counts(call)
        if not wrong:
            return _Departure(None, next(iter(due), None), bound)
        call = calls[wrong[0]]
        alike = [each for each in due if each.name == call.name]
        nearest = min(alike, key=lambda each: len(_missed(each, call, bound)), default=None)
        return _Departure(wrong[0], nearest, bound)

    def _in_words(
        self, departure: _Departure, attempt: Attempt, known: ReleaseValues | None
    ) -> str:
        """With `known`, it quotes no other values."""
        place, due, bound = departure
        if place is None:
            if due is None:
                return "it made none of the expected lookups"
            return f"it ended without a successful {due.name}({describe_fields(_of(due), '')})"
        call = calls_of(attempt)[place]
        name = call.name if known is None or call.name in known else "another tool"
        if due is None:
            return f"call {place + 1}, to {name}, is an action that was not expected"
        missed = "; ".join(_missed(due, call, bound)[:MAX_DIFFERENCES])
        if known is not None:
            wanted, _ = resolved(due, call, bound)
            missed = known.differences(wanted, call.arguments)
        return f"call {place + 1} is to {name}, but {missed}"


def _of(call: Call) -> dict[str, Any]:
    return call.arguments if isinstance(call.arguments, dict) else {}


def _missed(due: Wanted, call: Call, bound: Bound) -> list[str]:
    return list(differences(resolved(due, call, bound)[0], call.arguments))


def _is_doubted(call: Call, attempt: Attempt) -> bool:
    """A word such as "rejected" is no sign of failure if the tool last answered so in the log."""
    recorded = attempt.case.recording.calls if attempt.case.recording else ()
    results = [each.result for each in recorded if each.name == call.name]
    return bool(call.doubt) and call.doubt not in map(doubt_in, results[-1:])
