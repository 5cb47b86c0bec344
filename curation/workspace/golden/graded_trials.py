"""Trials in which the set's grader answers the criteria."""

from collections.abc import Sequence
from dataclasses import replace

from curation.checks.attempt import CheckContext
from curation.golden.case import Case
from curation.golden.cases.trial import Trial, try_checks
from curation.model.progress import ReportProgress
from curation.workspace.core.context import Context
from curation.workspace.golden.case_edits import rules_of
from curation.workspace.golden.criterion_proofs import proofs_of
from curation.workspace.golden.grader import SetGrader


def graded_trials(
    context: Context,
    set_name: str,
    cases: Sequence[Case],
    services: CheckContext,
    progress: ReportProgress,
    *,
    ask: bool,
) -> list[Trial]:
    """Try cases, with their criteria as they would stand in a release."""
    rules = rules_of(context, set_name)
    graded = [at for at, case in enumerate(cases) if case.criteria(rules.checks)]
    grader = SetGrader(context, set_name, rules.grader) if rules.grader and graded else None

    def tried(case: Case) -> Trial:
        pairs = zip(case.criteria(rules.checks), proofs_of(case, rules, grader), strict=True)
        standings = {criterion.value: proof.standing for criterion, proof in pairs}
        trial = try_checks(case, rules.checks, replace(services, grader=grader), standings)
        if not (grader and standings):
            return trial
        return replace(trial, awaits_grader=grader.awaits(case), grader_problem=grader.problem)

    trials = []
    for done, case in enumerate(cases, start=1):
        trials.append(tried(case))
        progress("Trying the cases", done, len(cases))
    # The first round proves criteria, and the second tries the proven ones on made-up outputs.
    while ask and grader and grader.has_open_questions and not grader.stopped:
        grader.ask(progress)
        for at in graded:
            trials[at] = tried(cases[at])
    return trials
