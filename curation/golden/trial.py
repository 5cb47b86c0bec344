"""Trying a case's checks on its own bad and good outputs, before anyone relies on them."""

from dataclasses import dataclass

from pydantic import JsonValue

from curation.checks.attempt import Aids
from curation.checks.describing import describe
from curation.checks.running import outcome_of, run_checks
from curation.model.case import Case, is_same_output
from curation.model.checks import Check
from curation.model.output import CheckResult, Output


@dataclass(frozen=True)
class Trial:
    """Each list follows `case.all_checks(shared)`, and is None where the case lacks that output."""

    observed: list[CheckResult] | None
    reference: list[CheckResult] | None
    warnings: list[str]

    def results_at(self, place: int) -> tuple[CheckResult | None, CheckResult | None]:
        return (
            self.observed[place] if self.observed else None,
            self.reference[place] if self.reference else None,
        )


def try_checks(case: Case, shared: tuple[Check, ...], aids: Aids) -> Trial:
    def results_on(example: JsonValue) -> list[CheckResult] | None:
        if example is None:
            return None
        return run_checks(case, Output.of_example(example), shared=shared, aids=aids)

    observed, reference = results_on(case.observed), results_on(case.reference)
    warnings = [
        f"The good reply fails this check: {describe(result.check)}."
        for result in reference or ()
        if result.outcome == "fail"
    ]
    is_bad = observed is not None and not is_same_output(case.observed, case.reference)
    if is_bad and outcome_of(observed or ()) != "fail":
        warnings.insert(0, "No check fails the logged reply, so this case may not catch it again.")
    return Trial(observed, reference, warnings)
