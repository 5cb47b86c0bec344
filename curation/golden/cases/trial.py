"""Trying a case's checks on its own bad and good outputs, before anyone relies on them."""

from dataclasses import dataclass

from pydantic import JsonValue

from curation.checks.attempt import CheckContext
from curation.checks.base import Check
from curation.checks.running import CheckResult, run_checks
from curation.checks.words import words_of
from curation.golden.case import Case, is_same_output
from curation.logs.files.records import Unreadable
from curation.logs.replies import reply_in
from curation.model.output import Output

# A model seldom says this many words twice in just the same way.
_WORDS_IN_A_LONG_PHRASE = 6


@dataclass(frozen=True)
class Trial:
    """The results of `case.all_checks(shared)` on each example, or None if the case has none."""

    observed: list[CheckResult] | None
    reference: list[CheckResult] | None
    warnings: list[str]

    def results_at(self, place: int) -> tuple[CheckResult | None, CheckResult | None]:
        return (
            self.observed[place] if self.observed else None,
            self.reference[place] if self.reference else None,
        )


def try_checks(case: Case, shared: tuple[Check, ...], context: CheckContext) -> Trial:
    def results_on(example: JsonValue) -> list[CheckResult] | None:
        if example is None:
            return None
        return run_checks(case, _as_the_gate_reads(example), case.all_checks(shared), context)

    observed, reference = results_on(case.observed), results_on(case.reference)
    warnings = [
        f"The good reply fails this check: {result.check.describe()}."
        for result in reference or ()
        if result.outcome == "fail"
    ]
    if observed is not None and not is_same_output(case.observed, case.reference):
        warnings = [*_on_catching(observed), *warnings]
    return Trial(observed, reference, warnings)


def _as_the_gate_reads(example: JsonValue) -> Output:
    """An example as an output. One that lists no tool calls counts as having made none."""
    try:
        reply = reply_in(example)
    except Unreadable as fault:
        return Output(error=str(fault))
    return Output.checked(
        {"output": reply.said, "tool_calls": reply.calls or ()}, where="An example"
    )


def _on_catching(observed: list[CheckResult]) -> list[str]:
    catching = [result.check for result in observed if result.outcome == "fail"]
    if not catching:
        return ["No check fails the logged reply, so this case may not catch it again."]
    if all(map(_forbids_a_long_phrase, catching)):
        return [
            "Only this exact wording is caught, so the same mistake in other words would pass. "
            "Cut the text down to its telling words, or add what a good reply must do."
        ]
    return []


def _forbids_a_long_phrase(check: Check) -> bool:
    phrase = check.forbidden_phrase() or ""
    is_a_sentence = phrase.endswith((".", "!", "?", "。")) and len(words_of(phrase)) > 2
    return is_a_sentence or len(words_of(phrase)) >= _WORDS_IN_A_LONG_PHRASE
