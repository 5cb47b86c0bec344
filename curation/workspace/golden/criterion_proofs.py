"""Whether a criterion counts: the grader must fail the logged failure and pass a good reply."""

from collections.abc import Sequence

from curation.checks.kinds.criterion import Criterion, Standing
from curation.errors import Conflict, GoldsiftError
from curation.gate.grader_questions import GraderQuestion
from curation.golden.case import Case, SetRules, is_same_output
from curation.golden.cases.probes import as_the_gate_reads
from curation.golden.releases.builder import Contents, Grading
from curation.golden.releases.manifest import CriterionProof, PinnedGrader
from curation.model.output import Output
from curation.model.progress import ReportProgress
from curation.workspace.core.context import Context
from curation.workspace.golden.grader import SetGrader

# Failing the failure is no feat for a grader that fails everything. So where a case has no good
# reply to pass, the grader must pass this one.
_PLAINLY_MET = GraderQuestion(
    "Greets the user",
    Case.model_validate(
        {"id": "control", "input": "Hello!", "checks": [{"type": "criterion", "value": "Greets"}]}
    ),
    Output(output="Hello! How can I help you today?", tool_calls=()),
)


def proofs_of(case: Case, rules: SetRules, grader: SetGrader | None) -> list[CriterionProof]:
    """The standing of each criterion of a case, by the answers that the grader has given."""
    standings = (_standing(each, case, grader) for each in case.criteria(rules.checks))
    return [
        CriterionProof(case=case.id, criterion=number, standing=standing, model=model)
        for number, (standing, model) in enumerate(standings, 1)
    ]


def _standing(
    criterion: Criterion, case: Case, grader: SetGrader | None
) -> tuple[Standing, str | None]:
    bad, good = as_the_gate_reads(case.observed), as_the_gate_reads(case.reference)
    if grader is None:
        return "no_grader", None
    if bad is None or bad.error or is_same_output(case.observed, case.reference):
        return "no_failure", None
    if good and good.error:
        return "fails_reference", None
    on_bad = grader.answer(GraderQuestion(criterion.value, case, bad))
    on_good = grader.answer(GraderQuestion(criterion.value, case, good) if good else _PLAINLY_MET)
    if on_bad and on_bad.answer == "yes":
        return "passes_failure", None
    if on_good and on_good.answer == "no":
        return "fails_reference" if good else "fails_everything", None
    if not (on_bad and on_good and (on_bad.answer, on_good.answer) == ("no", "yes")):
        return "unanswered", None
    return ("proven", on_bad.model) if on_bad.model == on_good.model else ("two_models", None)


def grading_of(
    context: Context, set_name: str, contents: Contents, progress: ReportProgress
) -> tuple[Grading, str]:
    """What a release records of its grader and criteria, and why any question stayed open."""
    rules = SetRules.model_validate(contents.rules)
    cases = _with_criteria(contents, rules)
    try:
        grader = SetGrader(context, set_name, rules.grader) if rules.grader else None
    except GoldsiftError as error:
        raise Conflict(f"The set's grader cannot be pinned. {error} Propose another.") from None

    def proofs() -> tuple[CriterionProof, ...]:
        return tuple(proof for case in cases for proof in proofs_of(case, rules, grader))

    known = proofs()
    if grader is None:
        return Grading(None, known), ""
    if grader.has_open_questions:
        grader.ask(progress)
        known = proofs()
    judge = grader.judge
    definition = judge.definition.model_dump(mode="json")
    pinned = PinnedGrader(name=judge.name, version=judge.version, definition=definition)
    return Grading(pinned, known), grader.problem


def _with_criteria(contents: Contents, rules: SetRules) -> Sequence[Case]:
    is_shared = any(isinstance(check, Criterion) for check in rules.checks)
    lines = (line for line in contents.lines.values() if is_shared or '"criterion"' in line)
    return [case for case in map(Case.model_validate_json, lines) if case.status == "active"]
