"""One queue's inter-rater agreement, and each judge's agreement with its reviewers."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from curation.agreement.calibration.accuracy import judge_figures
from curation.agreement.calibration.reports import AnsweredConversation
from curation.agreement.calibration.trust_status import BAR, judge_agreement, without_trust
from curation.agreement.inter_rater.categories import category_agreement
from curation.agreement.inter_rater.findings import findings_for, least_clear
from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.inter_rater.reviewers import pair_agreements, reviewer_agreement
from curation.agreement.reports import (
    AgreementReport,
    Assessment,
    JudgeAgreement,
    JudgeFigures,
    QuestionAgreement,
)
from curation.errors import BadInput, NotFound
from curation.model.conversation import Split
from curation.model.judge import digest_to_show
from curation.model.people import name_key
from curation.model.plurals import counted
from curation.model.rubric import Question
from curation.model.votes import Judgement
from curation.store.access.people import simulated_people
from curation.store.conversations.records import openings_of
from curation.store.db.schema import Transaction
from curation.store.judges.verdicts import judgements
from curation.store.judges.versions import judge_history
from curation.workspace.core.context import Context, needs
from curation.workspace.judges.versions import numbered_version
from curation.workspace.metrics.judge_evidence import (
    JudgeEvidence,
    answering,
    given_by,
    judge_evidence,
)
from curation.workspace.metrics.queue_evidence import QueueEvidence, answers_shown, counted_queue
from curation.workspace.metrics.test_split import record_evaluation
from curation.workspace.review.blindness import not_leased, note_exposure


@needs("curator")
def queue_agreement(
    context: Context,
    queue: str,
    *,
    question: str | None = None,
    threshold: float | None = None,
    judge: str | None = None,
    versions: Mapping[str | None, int] | None = None,
    bar: float = BAR,
    pairs_of: Callable[[Mapping[str, QuestionAgreement]], Iterable[str]] = list,
    busiest: int | None = None,
    with_dev: bool = True,
) -> AgreementReport:
    """Measure agreement in a queue. `judge` keeps the report to one judge.

    `threshold` overrides that of every judge that gives scores, and `versions` is as in
    `judges_on`. Fifty reviewers make 1,225 pairs, so `pairs_of` is given the other figures and
    names the questions whose pairs are wanted. `busiest` keeps the pairs to that many reviewers.
    """
    with context.database.reading() as tx:
        evidence = counted_queue(tx, queue)
        verdicts = judgements(tx, queue=evidence.queue)
        if judge is not None:
            verdicts = [each for each in verdicts if name_key(each.judge) == name_key(judge)]
            if not verdicts:
                raise NotFound(f"'{judge}' has given no verdict on '{evidence.queue.name}'.")
        asked = evidence.questions(question)
        judges = {q.key: judges_on(tx, evidence, q, verdicts, threshold, versions) for q in asked}
        simulated = simulated_in(tx, [evidence], [j for each in judges.values() for j in each])
        notes = list(_notes(tx, evidence, asked, verdicts))
    ratings = {each.key: evidence.ratings(each) for each in asked}
    judged = {
        key: [_judge(context, evidence, j, bar, with_dev=with_dev) for j in own]
        for key, own in judges.items()
    }
    questions = {q.key: _question(q, ratings[q.key], judged[q.key]) for q in asked}
    for key in pairs_of(questions):
        pairs = pair_agreements(ratings[key], busiest)
        questions[key] = questions[key].model_copy(update={"pairs": pairs})
    named = defaultdict[str, dict[str, tuple[str, ...]]](dict)
    for label in (each for each in evidence.blind if each.categories):
        named[label.conversation_id][label.reviewer] = label.categories
    return AgreementReport(
        queue=evidence.queue.name,
        split="test",
        questions=questions,
        categories=category_agreement(named),
        least_clear=least_clear(questions),
        simulated=simulated,
        notes=notes,
    )


@needs("curator")
def conversations_in_cell(
    context: Context,
    queue: str,
    question: str,
    answers: tuple[str, str],
    *,
    pair: tuple[str, str] | None = None,
    skip: int = 0,
    most: int = 10,
) -> tuple[list[AnsweredConversation], int]:
    """List and count the conversations where the pair, or any two, gave these two answers."""
    with context.database.reading() as tx:
        evidence = counted_queue(tx, queue)
        [asked] = evidence.questions(question)
        given = evidence.ratings(asked).answers
        found = [each for each in sorted(given) if _in_cell(given[each], answers, pair)]
        openings = openings_of(tx, not_leased(context, tx, found)[skip : skip + most])
    note_exposure(context, openings)
    labels = {each: [x for x in evidence.blind if x.conversation_id == each] for each in openings}
    shown = [
        AnsweredConversation(
            conversation_id=each, opening=opening, answers=answers_shown(labels[each], asked.key)
        )
        for each, opening in sorted(openings.items())
    ]
    return shown, len(found)


def judges_on(
    tx: Transaction,
    evidence: QueueEvidence,
    question: Question,
    verdicts: Sequence[Judgement],
    threshold: float | None = None,
    versions: Mapping[str | None, int] | None = None,
) -> list[JudgeEvidence]:
    """Each judge that has answered this question, by name, in one of its versions.

    `versions` chooses them by the judge's name, or under None for the only judge there is.
    """
    scope, by_judge = evidence.queue.scope, defaultdict(list)
    for verdict in answering(tx, question, scope, verdicts):
        by_judge[verdict.judge].append(verdict)
    chosen = {name and name_key(name): number for name, number in (versions or {}).items()}
    if None in chosen and len({each.judge for each in verdicts}) != 1:
        raise BadInput("--version needs --judge, to say whose version it is.")
    found = []
    for name, own in sorted(by_judge.items()):
        digests = {each.judge_digest for each in own}
        ran = {v.version: v for v in judge_history(tx, name) if v.digest in digests}
        usual = digest_to_show(own)
        number = chosen.get(name_key(name), chosen.get(None))
        if number is None:
            number = next((each for each in ran if ran[each].digest == usual), None)
        elif number not in ran:
            if any(given_by(numbered_version(tx, name, number), each) for each in verdicts):
                continue  # That version answered other questions.
            raise NotFound(
                f"Version {number} of '{name}' has given no verdict on '{evidence.queue.name}'. "
                f"These have: {', '.join(map(str, ran))}."
            )
        if number is not None:
            judge = judge_evidence(tx, ran[number], question, scope, own)
            judge = replace(judge, versions=tuple(ran))
            found.append(judge.at_threshold(threshold if judge.scoring.numeric else None))
    return found


def simulated_in(
    tx: Transaction, queues: Sequence[QueueEvidence], judges: Sequence[JudgeEvidence]
) -> tuple[str, ...]:
    reviewers = simulated_people(tx) & {label.reviewer for each in queues for label in each.history}
    return tuple(sorted(reviewers | {j.version.judge for j in judges if j.version.simulated}))


def _question(
    question: Question, ratings: Ratings, judges: list[JudgeAgreement]
) -> QuestionAgreement:
    figures = reviewer_agreement(ratings, with_pairs=False)
    findings = findings_for(ratings, figures)
    return QuestionAgreement(
        **dict(figures), prompt=question.prompt, judges=judges, findings=findings
    )


def _judge(
    context: Context, evidence: QueueEvidence, judge: JudgeEvidence, bar: float, *, with_dev: bool
) -> JudgeAgreement:
    team, sides = evidence.team(judge.scoring.question.key, judge.options), judge.options.sides

    def figures(split: Split) -> JudgeFigures:
        return judge_figures([judge.sample(evidence, team, split)], sides, blocked=judge.blocked)

    test, dev = figures("test"), figures("dev") if with_dev else None
    variants = len({look.variant for look in record_evaluation(context, judge, test)})
    ties = len((team.tied & judge.sides.keys()) - evidence.dev)
    name, verdicts = judge.version.judge, judge.sides.values()
    report = judge_agreement(name, test, verdicts, ties=ties, bar=bar, variants=variants)
    report = without_trust(report, judge.why_no_trust)
    update = {
        "version": judge.version.version,
        "versions": judge.versions,
        "threshold": judge.scoring.threshold,
        "dev": dev,
    }
    if evidence.why_no_rate:
        update |= dict(Assessment(standing="not_enough_evidence", why=evidence.why_no_rate))
    return report.model_copy(update=update)


def _notes(
    tx: Transaction,
    evidence: QueueEvidence,
    asked: Sequence[Question],
    verdicts: Sequence[Judgement],
) -> Iterator[str]:
    doubted = {label.conversation_id for label in evidence.history if not label.blind}
    blind = {(x.item_id, x.reviewer) for x in evidence.blind if x.conversation_id in doubted}
    current = [label for each in doubted for label in evidence.current.get(each, ())]
    if seen := sum((label.item_id, label.reviewer) not in blind for label in current):
        yield (
            f"Agreement between reviewers leaves out {counted(seen, 'label')} given after seeing "
            "another answer, a verdict or a flag's reason."
        )
    for question in asked:
        named = [each for each in verdicts if each.question == question.key]
        if strays := len(named) - len(answering(tx, question, evidence.queue.scope, named)):
            yield (
                f"Left out {counted(strays, 'verdict')} on another wording or scope of "
                f"'{question.key}'."
            )
    if verdicts:
        yield "Judges' figures rest on the test split: about two thirds of the conversations."


def _in_cell(
    given: Mapping[str, str], answers: tuple[str, str], pair: tuple[str, str] | None
) -> bool:
    if pair:
        return (given.get(pair[0]), given.get(pair[1])) == answers
    said = list(given.values())
    return all(said.count(answer) >= answers.count(answer) for answer in answers)
