"""Counting how often a judge has been evaluated on the test split."""

from curation.agreement.reports import JudgeFigures
from curation.model.digests import digest_of
from curation.store.access.people import register_person
from curation.store.db.schema import Transaction
from curation.store.judges.test_split import Evaluation, add_evaluation, evaluations_of
from curation.workspace.core.context import Context
from curation.workspace.metrics.judge_evidence import JudgeEvidence


def record_evaluation(
    context: Context, judge: JudgeEvidence, figures: JudgeFigures
) -> set[Evaluation]:
    """Record an evaluation, and return all so far. Repeating a result, as CI does, adds none."""
    name, question = judge.version.judge, judge.scoring.question.key
    result = figures.table if figures.sides else (figures.n, figures.kappa.value)
    look = Evaluation(_variant(judge), digest_of(result)[:16])
    with context.database.reading() as tx:
        earlier = evaluations_of(tx, name, question)
    if not figures.n or look in earlier:
        return earlier
    with context.database.writing() as tx:
        add_evaluation(
            tx, name, question, look, by=register_person(tx, context.actor), at=context.now()
        )
    return earlier | {look}


def variants_with(tx: Transaction, judge: JudgeEvidence) -> int:
    """Count the versions and thresholds evaluated on the test split, including this one."""
    looks = evaluations_of(tx, judge.version.judge, judge.scoring.question.key)
    return len({_variant(judge), *(look.variant for look in looks)})


def _variant(judge: JudgeEvidence) -> str:
    return digest_of([judge.version.digest, judge.scoring.threshold])[:16]
