"""Running a case's checks on one output."""

from collections.abc import Iterable

from pydantic import SerializeAsAny

from curation.checks.attempt import (
    EMPTY_CONTEXT,
    Attempt,
    CannotCheck,
    CheckContext,
    CheckedCase,
    Fails,
)
from curation.checks.base import Check
from curation.errors import GoldsiftError
from curation.model.output import Outcome, Output
from curation.model.record import Record


class CheckResult(Record):
    """One check's outcome. `got` says what was found or what was missing, and may quote."""

    check: SerializeAsAny[Check]
    outcome: Outcome
    got: str = ""
    score: float | None = None


def run_checks(
    case: CheckedCase,
    output: Output,
    checks: Iterable[Check] | None = None,
    context: CheckContext = EMPTY_CONTEXT,
) -> list[CheckResult]:
    """Run these checks on one output, or else all of the case's. Results keep their order."""
    attempt = Attempt(case, output, context)
    return [_result(check, attempt) for check in (case.all_checks() if checks is None else checks)]


def outcome_of(results: Iterable[CheckResult]) -> Outcome:
    """The overall outcome: fail if any check failed, otherwise error if any gave an error."""
    outcomes = {result.outcome for result in results}
    if "fail" in outcomes:
        return "fail"
    return "pass" if outcomes == {"pass"} else "error"


def _result(check: Check, attempt: Attempt) -> CheckResult:
    try:
        if attempt.output.error is not None:
            raise CannotCheck("the attempt gave an error, not an output")
        passed, got, score = check.evaluate(attempt)
    except Fails as fault:
        return CheckResult(check=check, outcome="fail", got=str(fault))
    except (CannotCheck, GoldsiftError) as cause:
        return CheckResult(check=check, outcome="error", got=str(cause))
    return CheckResult(check=check, outcome="pass" if passed else "fail", got=got, score=score)
