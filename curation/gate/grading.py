"""Grades each raw output. No unredacted text gets past this module.

A check that fails on an incomplete or doubtful output still fails, but a pass becomes an error.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from curation.checks.attempt import Attempt, CheckContext, at_path
from curation.checks.base import Check
from curation.checks.differences import ReleaseValues
from curation.checks.kinds.judge import JudgeCheck
from curation.checks.kinds.tool_use import CallCheck
from curation.checks.running import CheckResult, outcome_of, run_checks
from curation.errors import RedactionFailed
from curation.gate.agent_runs import for_case, path_of, why_unrecorded
from curation.gate.judges import Judges
from curation.gate.outputs import REPORTED_ERROR, UNREADABLE, WrappedOutput, cause_of
from curation.gate.redacted_outputs import LazyRedactor, redacted_quote
from curation.gate.selection import PlannedCase
from curation.logs.replies import traces_in_line
from curation.model.digests import digest_of
from curation.model.output import Outcome, Output
from curation.model.rubric_answers import NOT_APPLICABLE
from curation.model.run_report import FailedCheck, Quote

_MODEL_NAME = re.compile(r"[\w.:/+-]{1,100}(@\d[\w.-]{0,30})?", re.ASCII)
_LONGEST_REMARK = 300


@dataclass(slots=True)
class GradedAttempt:
    """One graded attempt. `cause` and `advisory_cause` say why it or an advisory judge errored."""

    outcome: Outcome
    without_judges: Outcome
    cause: str = ""
    advisory_cause: str = ""
    failures: tuple[FailedCheck, ...] = ()
    scores: tuple[tuple[str, bool, float], ...] = ()  # The measure, whether advisory, the score.
    quote: Quote | None = None
    latency_ms: float | None = None
    tokens: float | None = None
    cost_usd: float | None = None
    model: str | None = None
    fingerprint: str | None = None
    cached: bool = False
    is_retry: bool = False
    # The application replied, and the reply may have failed a critical check that could not run.
    is_critical_unchecked: bool = False
    not_applicable: tuple[str, ...] = ()  # The trusted judges that said "not applicable".


class Grader:
    """Grades outputs. With `quote`, it keeps each case's first pass, fail and error, redacted."""

    def __init__(
        self,
        planned: Sequence[PlannedCase],
        redactor: LazyRedactor,
        judges: Judges,
        functions: Mapping[str, Callable[..., object]],
        *,
        quote: bool,
    ) -> None:
        self._context = CheckContext(
            scan=redactor.scan,
            embedder=redactor.embedder,
            judge=judges,
            grader=judges.grade,
            functions=functions,
        )
        self._redactor, self._quote = redactor, quote
        self._known = ReleaseValues(_values_in(planned))
        self._quoted: set[tuple[str, Outcome]] = set()

    def grade(self, planned: PlannedCase, output: Output) -> GradedAttempt:
        output = for_case(output, planned.case)
        cause = _why_unchecked(planned, output, self._context)
        results = [] if cause else run_checks(planned.case, output, planned.checks, self._context)
        results = _without_unproven_passes(results, planned, output, self._context)
        # A run that fails anyway shows its unrecorded calls in its path.
        if not any(each.outcome == "fail" for each in results[: len(planned.plain)]):
            cause = cause or why_unrecorded(output, self._known)
            results = [_errored(e, cause) if cause and e.outcome == "pass" else e for e in results]
        counted = results[: len(results) - len(planned.advisory)]
        outcome = outcome_of(counted)
        graded = GradedAttempt(
            outcome,
            outcome_of(results[: len(planned.plain)]) if planned.trusted else outcome,
            latency_ms=None if cause else output.latency_ms,
            tokens=output.tokens,
            cost_usd=output.cost_usd,
            model=_name(output.model),
            fingerprint=_name(output.fingerprint),
            scores=_scores(results, planned),
            not_applicable=tuple(
                check.judge
                for check, result in zip(
                    planned.trusted, counted[len(planned.plain) :], strict=False
                )
                if isinstance(check, JudgeCheck) and result.got == NOT_APPLICABLE
            ),
        )
        failed = []
        if outcome != "pass" or planned.advisory:
            failed = [each for each in results if each.outcome == "fail"]
            graded.cause = cause or _first_error(counted)
            unchecked = [each.check for each in counted if each.outcome == "error"]
            if cause and cause.startswith(UNREADABLE):
                unchecked = [*planned.checks]
            graded.is_critical_unchecked = any(check.critical for check in unchecked)
            graded.advisory_cause = _first_error(results[len(counted) :])
            graded.failures = tuple(self._failure(each, planned, output) for each in failed)
        if self._quote and (planned.case.id, outcome) not in self._quoted:
            self._add_quote(graded, failed, planned, output)
        return graded

    def _failure(self, result: CheckResult, planned: PlannedCase, output: Output) -> FailedCheck:
        check, attempt = result.check, Attempt(planned.case, output)
        got = check.unreadable_part(attempt)
        return FailedCheck(
            check=check.type,
            expected=check.describe(),
            got=got or check.summarize_failure(result.got, attempt, self._known),
            path=path_of(attempt, check, self._known),
            critical=check.critical,
            advisory=check in planned.advisory,
        )

    def _add_quote(
        self, graded: GradedAttempt, failed: list[CheckResult], planned: PlannedCase, output: Output
    ) -> None:
        if output.error == graded.cause:
            return  # The error is our own message, which the cause already shows.
        reasons = [each.got if each.check.report_got == "redacted" else "" for each in failed]
        try:
            graded.quote, reasons = redacted_quote(self._redactor(), planned.case, output, reasons)
        except RedactionFailed:
            return  # The report leaves the output out.
        self._quoted.add((planned.case.id, graded.outcome))
        gots = (
            reason[:_LONGEST_REMARK] or _got_in(graded.quote, result.check, planned, output)
            for result, reason in zip(failed, reasons, strict=True)
        )
        graded.failures = tuple(
            failure.model_copy(update={"got": got or failure.got})
            for failure, got in zip(graded.failures, gots, strict=True)
        )


def with_idle_judges_errored(
    planned: Sequence[PlannedCase], attempts: dict[str, list[GradedAttempt]]
) -> dict[str, list[GradedAttempt]]:
    """Turn passes into errors if a trusted judge answered "not applicable" to every case."""
    idle = {name for made in attempts.values() for each in made for name in each.not_applicable}
    for case in planned if idle else ():
        for each in attempts.get(case.case.id, ()):
            if each.outcome != "error":
                judges = {check.judge for check in case.trusted if isinstance(check, JudgeCheck)}
                idle -= judges - set(each.not_applicable)
    if not idle:
        return attempts
    cause = f"the judge {min(idle)} answered {NOT_APPLICABLE} to every case"
    return {
        name: [
            replace(each, outcome="error", cause=cause)
            if each.outcome == "pass" and not idle.isdisjoint(each.not_applicable)
            else each
            for each in made
        ]
        for name, made in attempts.items()
    }


def _got_in(quote: Quote, check: Check, planned: PlannedCase, raw: Output) -> str:
    """Run the check again on the redacted output, to get an excerpt that is safe to show.

    An excerpt of the raw output may cut a name in two, and the redactor would miss the half.
    """
    if check.report_got != "rerun":
        return ""
    pairs = zip(quote.tool_calls, raw.tool_calls or (), strict=True)
    calls = [dict(quoted) | {"failed": call.failed} for quoted, call in pairs]
    redacted = Output.model_validate({"output": quote.text, "tool_calls": calls})
    if isinstance(check, CallCheck):
        # Redaction gives new placeholders, which may make a right call look wrong.
        places = {check.left_path_at(Attempt(planned.case, each)) for each in (raw, redacted)}
        if len(places) > 1:
            return ""
    [result] = run_checks(planned.case, redacted, [check])
    return result.got if result.outcome == "fail" else ""


def _first_error(results: Sequence[CheckResult]) -> str:
    errors = (each for each in results if each.outcome == "error")
    return next((f"the {each.check.type} check could not run: {each.got}" for each in errors), "")


def _scores(
    results: list[CheckResult], planned: PlannedCase
) -> tuple[tuple[str, bool, float], ...]:
    return tuple(
        (each.check.score_name(), each.check in planned.advisory, each.score)
        for each in results
        if each.score is not None
    )


def _values_in(cases: Sequence[PlannedCase]) -> Iterator[object]:
    """Every value that some case expects, and the name of every tool."""
    for planned in cases:
        yield from (check.expected_values() for check in planned.plain)
        if recording := planned.case.recording:
            yield from (call.name for call in recording.calls)
        tools = at_path(planned.case.input, "tools")
        for tool in tools if isinstance(tools, list) else ():
            names = (at_path(tool, "function.name"), at_path(tool, "name"))
            yield from (name for name in names if isinstance(name, str))


def _name(given: str | None) -> str | None:
    """A model's name that is safe to report. Anything that does not look like one is hashed."""
    if not given or _MODEL_NAME.fullmatch(given):
        return given or None
    return f"unnamed-{digest_of(given)[:8]}"


def _why_unchecked(planned: PlannedCase, output: Output, context: CheckContext) -> str | None:
    """The reason why an output cannot be checked, or None.

    An error object is still checked if the case reads its error fields, if it has the expected
    fields, or if it shows something that the case forbids.
    """
    if (
        (cause := cause_of(output))
        or not isinstance(output, WrappedOutput)
        or not output.error_keys
    ):
        return cause
    if any(_looks_at(check, output.error_keys) for check in planned.plain):
        return None
    forbidding = [each for each in planned.plain if each.traits.forbids]
    expecting = [each for each in planned.plain if each.traits.asks_for == "fields"]
    results = run_checks(planned.case, output, [*forbidding, *expecting], context)
    shown = (each.outcome == ("pass" if each.check in expecting else "fail") for each in results)
    return None if any(shown) else REPORTED_ERROR


def _without_unproven_passes(
    results: list[CheckResult], planned: PlannedCase, output: Output, context: CheckContext
) -> list[CheckResult]:
    """The results, with an error in place of each pass that the output does not prove."""
    counted = results[: len(planned.plain) + len(planned.trusted)]
    if not planned.plain and counted and all(each.got == NOT_APPLICABLE for each in counted):
        cause = f"every judge of the case answered {NOT_APPLICABLE}"
        return [*(_errored(each, cause) for each in counted), *results[len(counted) :]]
    if not isinstance(output, WrappedOutput):
        return results
    doubt = output.unfinished
    if output.is_no_answer and not any(
        each.outcome == "pass" and each.check.traits.asks_for for each in counted
    ):
        doubt = "the output is empty or an error's message, and no check asks for that"
    return [
        _errored(each, cause)
        if each.outcome == "pass"
        and (cause := doubt or _unseen(each.check, planned, output, context))
        else each
        for each in results
    ]


def _errored(result: CheckResult, cause: str) -> CheckResult:
    return CheckResult(check=result.check, outcome="error", got=cause)


def _looks_at(check: Check, keys: Sequence[str]) -> bool:
    paths = check.json_paths() if check.traits.asks_for else []
    return any(path.partition(".")[0] in keys for path in paths)


def _unseen(
    check: Check, planned: PlannedCase, output: WrappedOutput, context: CheckContext
) -> str:
    if output.aside and check.traits.forbids == "text" and not check.json_paths():
        beside = Output(output="\n".join(output.aside))
        if run_checks(planned.case, beside, [check], context)[0].outcome != "pass":
            return "the output has what is forbidden, in a part that may not be the answer"
    if (name := check.counted_tool(output)) is not None:
        read = {call.name for call in output.tool_calls or ()}
        unread = set(traces_in_line(output.line)) - read - ({""} if read else set())
        # A trace without text is the result of some tool, which could be any.
        naming = re.compile(rf"\A\Z|(?<!\w){re.escape(name)}(?!\w)" if name else "")
        if any(map(naming.search, unread)):
            return "the output shows a tool call that is not among its tool_calls"
    return ""
