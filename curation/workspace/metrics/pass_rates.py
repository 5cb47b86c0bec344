"""The estimated pass rate of the traffic that a queue was sampled from."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from curation.agreement.calibration.accuracy import NO_PASSING_SIDE
from curation.agreement.options import Options
from curation.agreement.rates.pass_rate import as_answers, beside_judge, pass_rate
from curation.agreement.rates.sample_design import UNJUDGED
from curation.agreement.reports import QuestionRate, RateReport
from curation.errors import NotFound
from curation.model.grouping import grouped
from curation.model.people import name_key
from curation.model.rubric import Question
from curation.store.access.people import recorded_name
from curation.store.db.kept_results import kept
from curation.store.db.schema import Transaction
from curation.store.judges.verdicts import judgements
from curation.store.queues.counts import answered_queues, left_for
from curation.store.queues.records import counted_queues, find_queue, present_name, samples_of
from curation.workspace.core.context import Context, needs
from curation.workspace.metrics.agreement import judges_on, simulated_in
from curation.workspace.metrics.judge_evidence import JudgeEvidence
from curation.workspace.metrics.queue_evidence import QueueEvidence, counted_queue, queue_evidence
from curation.workspace.queues.sampling_frames import population_named, why_no_population


@needs("curator")
def queue_rates(
    context: Context,
    queue: str,
    *,
    question: str | None = None,
    judge: str | None = None,
    versions: Mapping[str | None, int] | None = None,
    threshold: float | None = None,
) -> RateReport:
    """Estimate pass rates. `judge` picks whose raw rate is shown beside each, among several.

    `versions` is as `judges_on` takes it.
    """
    with context.database.reading() as tx:
        report = _rates(tx, context.key, queue, question, judge, dict(versions or {}), threshold)
    return report.model_copy(deep=True)  # The caller may change its lists.


@needs("curator")
def latest_rates(context: Context) -> RateReport | None:
    """The rates of the newest unarchived queue that has any.

    They are shown unasked, so a queue whose items the person may yet review after others is passed
    over: the rate of a few labels gives those labels away.
    """
    with context.database.reading() as tx:
        answered, me = answered_queues(tx), context.actor.name
        queues = [q for q in counted_queues(tx)[::-1] if q.id in answered and not q.archived_at]
        shared = [queue for queue in queues if queue.reviews > 1 and queue.admits(me)]
        left = left_for(tx, shared, recorded_name(tx, me), context.now())
        for queue in queues:
            if left[queue.id] or why_no_population(tx, queue, samples_of(tx, queue)):
                continue
            report = _rates(tx, context.key, queue.name, None, None, {}, None)
            if any(each.pass_rate.value is not None for each in report.questions.values()):
                return report.model_copy(deep=True)
    return None


@kept(most=32)
def _rates(
    tx: Transaction,
    key: bytes,
    queue: str,
    question: str | None,
    judge: str | None,
    versions: Mapping[str | None, int],
    threshold: float | None,
) -> RateReport:
    evidence = counted_queue(tx, queue)
    stands_for = population_named(tx, key, evidence.queue)
    pool = _pool_of(tx, evidence)
    verdicts = judgements(tx, queue=pool.queue)
    asked = evidence.questions(question)
    judges = {q.key: judges_on(tx, evidence, q, verdicts, threshold, versions) for q in asked}
    everyone = [each for found in judges.values() for each in found]
    simulated = simulated_in(tx, [evidence], everyone)
    if judge is not None and not _named(everyone, judge):
        raise NotFound(f"'{judge}' has given no verdict on the questions of '{queue}'.")
    rates = {}
    for each in asked:
        candidates = _named(judges[each.key], judge or evidence.drawn_by)
        chosen = candidates[0] if len(candidates) == 1 and not candidates[0].blocked else None
        rates[each.key] = _rate(evidence, pool, each, chosen)
    rivals = () if evidence.drawn_by else _rivals(judges.values())
    # Only the commands print it. The app offers the `rival_judges` in a list.
    hint = f"Several judges have answered: {', '.join(rivals)}. Choose one with --judge."
    return RateReport(
        queue=evidence.queue.name,
        stands_for=stands_for,
        questions=rates,
        rival_judges=rivals,
        simulated=simulated,
        notes=[hint] if rivals and judge is None else [],
    )


@needs("curator")
def queues_sampled_from(context: Context, pool: str) -> list[str]:
    """List the queues that were sampled from a pool by verdict, newest first.

    People review those instead of the pool, so its pass rate and its failures are theirs.
    """
    with context.database.reading() as tx:
        return list(_by_pool(tx).get(name_key(present_name(tx, pool)), ()))


@kept(most=1)
def _by_pool(tx: Transaction) -> dict[str, list[str]]:
    return grouped(
        (name_key(present_name(tx, str(sample.settings["pool"]))), queue.name)
        for queue in reversed(counted_queues(tx))
        for sample in samples_of(tx, queue)[-1:]
        if sample.strategy == "by-verdict" and "pool" in sample.settings
    )


def _rivals(by_question: Iterable[Sequence[JudgeEvidence]]) -> tuple[str, ...]:
    named = [{each.version.judge for each in judges} for judges in by_question]
    return tuple(sorted(set().union(*named))) if any(len(each) > 1 for each in named) else ()


def _pool_of(tx: Transaction, evidence: QueueEvidence) -> QueueEvidence:
    """Find the pool of a queue sampled by verdict. The queue alone holds too many fails."""
    settings = evidence.draw.settings if evidence.draw and evidence.drawn_by else {}
    pool = find_queue(tx, str(settings["pool"])) if "pool" in settings else None
    if pool is None or evidence.draw is None:
        return evidence
    # The pool may have been topped up since, and then stands for more than this queue does.
    whole, size = queue_evidence(tx, pool), evidence.draw.population
    then = [each for each in samples_of(tx, pool) if each.population <= size][-1]
    if then.strata == (whole.draw and whole.draw.strata):
        return whole
    items = {name: item for name, item in whole.items.items() if item.stratum in then.strata}
    return replace(whole, draw=then, items=items)


def _rate(
    evidence: QueueEvidence, pool: QueueEvidence, question: Question, judge: JudgeEvidence | None
) -> QuestionRate:
    team = evidence.with_unanswered(evidence.team(question.key, Options.of(question)))
    blocked = evidence.why_no_population or (None if question.passing else NO_PASSING_SIDE)
    rate = pass_rate(evidence.design(team), team, blocked=blocked)
    if judge and not blocked:
        design = evidence.design_by_verdict(judge.version.judge, judge.sides, team)
        sharper = pass_rate(design, team) if design else rate
        # The queue is a random sample either way, so a verdict without a label blocks nothing.
        rate = rate if sharper.pass_rate.value is None else sharper
        verdicts = as_answers({each: judge.sides.get(each, UNJUDGED) for each in pool.items})
        rate = beside_judge(rate, judge.version.judge, pool.design(verdicts), verdicts)
    if judge:
        shown = {"judge_version": judge.version.version, "judge_versions": judge.versions}
        rate = rate.model_copy(update=shown)
    return rate.model_copy(update={"prompt": question.prompt})


def _named(judges: Sequence[JudgeEvidence], name: str | None) -> list[JudgeEvidence]:
    return [j for j in judges if name is None or name_key(j.version.judge) == name_key(name)]
