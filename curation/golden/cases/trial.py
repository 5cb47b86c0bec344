"""Trying a case's checks on bad outputs and on a good one, before anyone relies on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from curation.checks.attempt import CheckContext
from curation.checks.base import Check
from curation.checks.kinds.criterion import Criterion, Standing
from curation.checks.running import CheckResult, outcome_of, run_checks
from curation.checks.words import words_of
from curation.golden.case import Case
from curation.golden.cases.probes import PROBE_TITLES, Expected, Probe, ProbeName, probes_for
from curation.model.output import Output

# A model seldom says this many words twice in just the same way.
_WORDS_IN_A_LONG_PHRASE = 6

TrialOutcome = Literal["pass", "fail", "not_tried"]
_OUTCOME_WORDS: dict[TrialOutcome, str] = {
    "pass": "passes",
    "fail": "fails",
    "not_tried": "not tried",
}
WEAKNESSES: dict[ProbeName, str] = {
    "failure": "passes the logged failure",
    "reworded": "catches only the logged wording",
    "empty": "passes an empty reply",
    "nonsense": "passes nonsense",
    "refusal": "passes a bare refusal",
    "idle": "passes a run that does nothing",
    "reference": "fails its good reply",
}


@dataclass(frozen=True)
class TrialRow:
    """What a case did with one probe. `why` quotes checks, so it is users' text.

    `results` are those of `case.all_checks(shared)` on `output`, or empty if there was none.
    `counted` leaves out the advisory criteria, which decide nothing here or in the gate.
    """

    probe: ProbeName
    should: Expected
    outcome: TrialOutcome
    why: str
    output: Output | None = None
    results: Sequence[CheckResult] = ()
    counted: Sequence[CheckResult] = ()

    @property
    def title(self) -> str:
        return PROBE_TITLES[self.probe]

    @property
    def is_wrong(self) -> bool:
        return {self.should, self.outcome} == {"pass", "fail"}

    @property
    def verdict(self) -> str:
        return _OUTCOME_WORDS[self.outcome] + (f", should {self.should}" if self.is_wrong else "")

    def as_json(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("probe", "should", "outcome", "why")}


@dataclass(frozen=True)
class Trial:
    """One case's results on every probe.

    `standings` are its criteria's, by their text. `awaits_grader` means that the set's grader has
    questions to answer, and `grader_problem` says why asking them failed.
    """

    case_id: str
    rows: Sequence[TrialRow]
    standings: Mapping[str, Standing]
    awaits_grader: bool = False
    grader_problem: str = ""

    def row(self, probe: ProbeName) -> TrialRow | None:
        return next((each for each in self.rows if each.probe == probe), None)

    def results_on(self, probe: ProbeName) -> Sequence[CheckResult]:
        return row.counted if (row := self.row(probe)) else ()

    def results_at(self, place: int) -> tuple[CheckResult | None, CheckResult | None]:
        """One check's results on the logged failure and on the good reply."""
        rows = self.row("failure"), self.row("reference")
        bad, good = (row.results if row else () for row in rows)
        return (bad[place] if bad else None, good[place] if good else None)

    @property
    def weaknesses(self) -> list[ProbeName]:
        """The probes with the wrong result. Missing the failure includes missing it reworded."""
        wrong = [each.probe for each in self.rows if each.is_wrong]
        if "failure" in wrong:
            return [each for each in wrong if each != "reworded"]
        if "reworded" not in wrong and self._hangs_on_wording():
            return ["reworded", *wrong]
        return wrong

    @property
    def warnings(self) -> list[str]:
        weak, found = self.weaknesses, []
        if "failure" in weak:
            found.append("No check fails the logged reply, so this case may not catch it again.")
        if "reworded" in weak:
            found.append(
                "Only this exact wording is caught, so the same mistake in other words would pass. "
                "Cut the text down to its telling words, or add what a good reply must do."
            )
        if passed := [each for each in weak if each not in ("failure", "reworded", "reference")]:
            *others, last = (PROBE_TITLES[each].lower() for each in passed)
            listed = f"{', '.join(others)} or {last}" if others else last
            found.append(f"No check fails {listed}. Add what a good reply must do.")
        return found + [
            f"The good reply fails this check: {result.check.describe()}."
            for result in self.results_on("reference")
            if result.outcome == "fail"
        ]

    def as_json(self) -> dict[str, Any]:
        rows = [each.as_json() for each in self.rows]
        return {
            "id": self.case_id,
            "weak": self.weaknesses,
            "rows": rows,
            "criteria": self.standings,
        }

    def _hangs_on_wording(self) -> bool:
        """Whether it is plain that other words would pass, though the row could not show it."""
        row, logged = self.row("reworded"), self.results_on("failure")
        if row is None or row.outcome != "not_tried" or outcome_of(logged) != "fail":
            return False
        telling = [e for e in row.counted or logged if not e.check.passes_any_relevant_reply]
        if any(each.outcome == "error" for each in telling):
            return False
        return _only_long_phrases_fail(telling) or outcome_of(telling) == "pass"


def overview_of(trials: Sequence[Trial]) -> tuple[list[str], list[list[str]]]:
    """A table's header, and a row of verdicts for each case. The weak cases come first."""
    probes = [each for each in PROBE_TITLES if any(trial.row(each) for trial in trials)]
    rows = [
        [trial.case_id, *(row.verdict if (row := trial.row(each)) else "" for each in probes)]
        for trial in sorted(trials, key=lambda trial: not trial.weaknesses)
    ]
    return ["Case", *(PROBE_TITLES[each] for each in probes)], rows


def try_checks(
    case: Case,
    shared: tuple[Check, ...],
    context: CheckContext,
    standings: Mapping[str, Standing] | None = None,
) -> Trial:
    """Try a case. A criterion counts only if `standings` says that it is proven."""
    checks, criteria = case.all_checks(shared), case.criteria(shared)
    known = {each.value: (standings or {}).get(each.value, "no_grader") for each in criteria}
    advisory = [each for each in criteria if known[each.value] != "proven"]
    rows = [_row(case, checks, advisory, each, context) for each in probes_for(case, checks)]
    return Trial(case.id, rows, known)


def _row(
    case: Case,
    checks: Sequence[Check],
    advisory: Sequence[Check],
    probe: Probe,
    context: CheckContext,
) -> TrialRow:
    def counted(results: Sequence[CheckResult]) -> list[CheckResult]:
        read = (each for each in results if each.check.reads_calls or not probe.has_only_calls)
        return [each for each in read if each.check not in advisory]

    def results_on(output: Output) -> list[CheckResult]:
        if probe.has_only_calls:
            return [
                run_checks(case, output, [each], context)[0]
                if each.reads_calls
                else CheckResult(check=each, outcome="error", got="no reply is known to be good")
                for each in checks
            ]
        # The grader costs money, so it sees a made-up output only if it could change the outcome.
        results = run_checks(case, output, checks, replace(context, grader=None))
        is_own, is_open = probe.name in ("failure", "reference"), outcome_of(results) != "fail"
        return [
            run_checks(case, output, [each.check], context)[0]
            if isinstance(each.check, Criterion)
            and (is_own or (is_open and each.check not in advisory))
            else each
            for each in results
        ]

    if not probe.outputs:
        return TrialRow(probe.name, probe.should, "not_tried", probe.remark)
    tried = [(output, results_on(output)) for output in probe.outputs]
    # One piece of nonsense that gets through shows more than any number that do not.
    order = ("pass", "error", "fail")
    output, results = min(tried, key=lambda each: order.index(outcome_of(counted(each[1]))))
    outcome, why = _summary(probe, counted(results))
    if outcome == "pass" and len(probe.outputs) > 1:
        why = f"Every check that counts passes “{output.text}”"
    return TrialRow(
        probe.name,
        probe.should,
        outcome,
        f"{why} {probe.remark}".strip(),
        output,
        results,
        counted(results),
    )


def _summary(probe: Probe, results: Sequence[CheckResult]) -> tuple[TrialOutcome, str]:
    if not results:
        return "not_tried", "No check counts: the case has only advisory criteria."
    if probe.name == "reworded" and _only_long_phrases_fail(results):
        return "not_tried", "No word of the forbidden phrase has a known English synonym."
    if failed := [each.check.describe() for each in results if each.outcome == "fail"]:
        more = f", and {len(failed) - 1} more" if len(failed) > 1 else ""
        return "fail", f"By the check: {failed[0]}{more}."
    if unrun := next((each for each in results if each.outcome == "error"), None):
        kind, cause = unrun.check.type, unrun.got.rstrip(".")
        return "not_tried", f"No check fails it, but the {kind} check did not run: {cause}."
    return "pass", "Every check that counts passes it."


def _only_long_phrases_fail(results: Sequence[CheckResult]) -> bool:
    catching = [result.check for result in results if result.outcome == "fail"]
    return bool(catching) and all(map(_forbids_a_long_phrase, catching))


def _forbids_a_long_phrase(check: Check) -> bool:
    phrase = check.forbidden_phrase() or ""
    is_a_sentence = phrase.endswith((".", "!", "?", "。")) and len(words_of(phrase)) > 2
    return is_a_sentence or len(words_of(phrase)) >= _WORDS_IN_A_LONG_PHRASE
