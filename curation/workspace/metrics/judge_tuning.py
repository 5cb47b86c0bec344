"""Making a judge better: where it disagrees with people, and whether a new version helps."""

from collections import Counter
from dataclasses import replace

from curation.agreement.calibration.accuracy import LabelledSample, judge_figures
from curation.agreement.calibration.reports import Comparison, JudgeMistake
from curation.agreement.calibration.version_comparison import differences
from curation.errors import BadInput
from curation.model.conversation import Split
from curation.store.conversations.records import openings_of
from curation.store.judges.verdicts import reasons_of
from curation.workspace.core.context import Context, needs
from curation.workspace.metrics.calibration import evidence_for
from curation.workspace.metrics.calibration_evidence import CalibrationEvidence, QueueQuestion
from curation.workspace.metrics.judge_evidence import JudgeEvidence
from curation.workspace.metrics.queue_evidence import answers_shown
from curation.workspace.metrics.test_split import record_evaluation
from curation.workspace.review.blindness import not_leased, note_exposure


@needs("curator")
def dev_disagreements(
    context: Context,
    judge: str,
    *,
    question: str | None = None,
    version: int | None = None,
    skip: int = 0,
    most: int = 10,
) -> tuple[list[JudgeMistake], int]:
    """List and count a judge's mistakes on the dev split, with missed failures first."""
    evidence = evidence_for(context, judge, question, version)
    own, sides = evidence.judge, evidence.judge.options.sides
    answered = {each: source for source in evidence.sources[::-1] for each in source.team.sides}
    wrong = [
        each
        for each, source in answered.items()
        if each in source.evidence.dev
        and each not in own.examples
        and own.sides.get(each) in set(sides) - {source.team.sides[each]}
    ]
    wrong.sort(key=lambda each: (sides.index(own.sides[each]), each))
    with context.database.reading() as tx:
        shown = not_leased(context, tx, wrong)[skip : skip + most]
        openings = openings_of(tx, shown)
        reasons = reasons_of(tx, [own.verdicts[each].id for each in shown])
    note_exposure(context, shown)
    mistakes = [_mistake(own, answered[each], each, openings[each], reasons) for each in shown]
    return mistakes, len(wrong)


@needs("curator")
def compare_versions(
    context: Context,
    judge: str,
    old: int,
    new: int | None = None,
    *,
    question: str | None = None,
    split: Split = "dev",
) -> Comparison:
    """Compare two versions on the items both judged. Using the test split is recorded for each."""
    before, after = (evidence_for(context, judge, question, each) for each in (old, new))
    if before.judge.version == after.judge.version:
        raise BadInput(f"Version {old} would be compared with itself. Name two different versions.")
    pairs, sides = _on_shared_items(before, after, split), after.judge.options.sides
    figures = [
        judge_figures([pair[at] for pair in pairs], sides, blocked=each.blocked)
        for at, each in enumerate((before, after))
    ]
    if split == "test":
        record_evaluation(context, before.judge, figures[0])
        record_evaluation(context, after.judge, figures[1])
    return Comparison(
        judge=after.judge.version.judge,
        question=after.judge.scoring.question.key,
        split=split,
        old_version=before.judge.version.version,
        new_version=after.judge.version.version,
        old=figures[0],
        new=figures[1],
        difference=differences(pairs, sides),
    )


def _on_shared_items(
    before: CalibrationEvidence, after: CalibrationEvidence, split: Split
) -> list[tuple[LabelledSample, LabelledSample]]:
    """Pair the versions' samples, with equal weights, in the queues that both have answered."""
    queues = {source.evidence.queue.id for source in before.sources}
    sides, old_verdicts, pairs = after.judge.options.sides, before.judge.sides, []
    for source, sample in after.samples(split):
        shared = [each for each in sample.compared(sides) if old_verdicts.get(each) in sides]
        new = replace(sample, people={each: sample.people[each] for each in shared})
        if source.evidence.queue.id in queues and not new.gap(sides):
            pairs.append((replace(new, verdicts=old_verdicts, own_strata=False), new))
    return pairs


def _mistake(
    judge: JudgeEvidence,
    source: QueueQuestion,
    conversation: str,
    opening: str,
    reasons: dict[int, str],
) -> JudgeMistake:
    people, verdict = source.team.sides[conversation], judge.verdicts[conversation]
    answers = answers_shown(source.evidence.current.get(conversation, []), source.key)
    votes = Counter(each.answer for each in answers if judge.options.side_of(each.answer) == people)
    resolved = source.evidence.resolved(source.key).get(conversation)
    return JudgeMistake(
        conversation_id=conversation,
        opening=opening,
        answers=answers,
        people=people,
        example_answer=resolved or max(judge.options.values, key=votes.__getitem__),
        verdict=verdict.answer,
        judge_side=judge.sides[conversation],
        reason=reasons.get(verdict.id, ""),
    )
