"""Running a case's checks on one output."""

from collections.abc import Callable, Iterable
from typing import Any

from curation.checks import functions, grounding, json_schemas, leaks, structure, wording
from curation.checks.attempt import Attempt, CannotCheck, CheckContext, Fails, Found
from curation.errors import GoldsiftError
from curation.model import checks
from curation.model.case import Case
from curation.model.checks import Check
from curation.model.output import CheckResult, Outcome, Output

EMPTY_CONTEXT = CheckContext()


def run_checks(
    case: Case,
    output: Output,
    *,
    shared: tuple[Check, ...] = (),
    aids: CheckContext = EMPTY_CONTEXT,
) -> list[CheckResult]:
    """A result for each of `case.all_checks(shared)`, in that order."""
    return run_some(case.all_checks(shared), case, output, aids)


def run_some(
    chosen: Iterable[Check], case: Case, output: Output, aids: CheckContext = EMPTY_CONTEXT
) -> list[CheckResult]:
    attempt = Attempt(case, output, aids)
    return [_result(check, attempt) for check in chosen]


def outcome_of(results: Iterable[CheckResult]) -> Outcome:
    """A fail is a fail whatever else errored. Without one, an error keeps it from passing."""
    outcomes = {result.outcome for result in results}
    if "fail" in outcomes:
        return "fail"
    return "pass" if outcomes == {"pass"} else "error"


def _result(check: Check, attempt: Attempt) -> CheckResult:
    try:
        if attempt.output.error is not None:
            raise CannotCheck("the attempt gave an error, not an output")
        passed, got, score = _RUNNERS[type(check)](check, attempt)
    except Fails as fault:
        return CheckResult(check=check, outcome="fail", got=str(fault))
    except (CannotCheck, GoldsiftError) as cause:
        return CheckResult(check=check, outcome="error", got=str(cause))
    return CheckResult(check=check, outcome="pass" if passed else "fail", got=got, score=score)


def _judged(check: checks.JudgeCheck, attempt: Attempt) -> Found:
    if attempt.aids.judge is None:
        raise CannotCheck("the judge was not run")
    return attempt.aids.judge(check, attempt.case, attempt.output)


_RUNNERS: dict[type[checks.BaseCheck], Callable[[Any, Attempt], Found]] = {
    checks.Contains: wording.contains,
    checks.Regex: wording.matches,
    checks.Length: wording.length,
    checks.Refusal: wording.refusal,
    checks.Language: wording.language,
    checks.Similarity: wording.similarity,
    checks.Fields: structure.fields,
    checks.ValidJson: structure.valid_json,
    checks.JsonSchema: json_schemas.json_schema,
    checks.ToolUse: structure.tool_use,
    checks.Ceiling: structure.ceiling,
    checks.NoPersonalData: leaks.no_personal_data,
    checks.NoPromptLeak: leaks.no_prompt_leak,
    checks.Citations: grounding.citations,
    checks.Retrieval: grounding.retrieval,
    checks.JudgeCheck: _judged,
    checks.PythonCheck: functions.python,
}
