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
    *,
    shared: tuple[Check, ...] = (),
    context: CheckContext = EMPTY_CONTEXT,
) -> list[CheckResult]:
    """A result for each of `case.all_checks(shared)`, in that order."""
    return run_some(case.all_checks(shared), case, output, context)


def run_some(
    chosen: Iterable[Check],
    case: CheckedCase,
    output: Output,
    context: CheckContext = EMPTY_CONTEXT,
) -> list[CheckResult]:
    attempt = Attempt(case, output, context)
    return [_result(check, attempt) for check in chosen]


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
