"""Practice queues, in which a new reviewer answers items that the team has already resolved."""

import random
from collections import defaultdict
from collections.abc import Sequence

from curation.errors import BadInput, Conflict
from curation.model.label import Label
from curation.model.queue import Queue, QueuePlan, SampledItem
from curation.model.record import Record
from curation.review.label_validation import failed_questions
from curation.store.access.people import register_person, simulated_people
from curation.store.conversations.records import with_text
from curation.store.db.schema import Transaction
from curation.store.queues.records import add_items, add_queue, get_queue, get_queue_by_id
from curation.store.review.labels import label_history
from curation.workspace.core.context import Context, needs
from curation.workspace.queues.new_queue import check_plan
from curation.workspace.queues.status import distinct_names
from curation.workspace.review.outcomes import resolutions_of, reviewed_queue


class PracticeScore(Record):
    """How a learner's first answers compare with the team's."""

    reviewer: str
    simulated: bool
    items: int
    answers: int
    matching: int
    # The answers that the learner passed and the team failed.
    missed_failures: int


TeamAnswers = dict[str, dict[str, str]]


@needs("curator")
def create_practice_queue(
    context: Context,
    name: str,
    source: str,
    size: int,
    *,
    seed: int = 0,
    reviewers: Sequence[str] = (),
) -> str:
    """Queue up to `size` fully resolved items, under the rubric version that the team answered."""
    fields = {"name": name.strip(), "reviewers": distinct_names(reviewers)}
    plan = QueuePlan.checked(fields, where="The practice queue")
    check_plan(context, plan)
    if size < 1:
        raise BadInput("A practice queue needs at least one item.")
    with context.database.writing() as tx:
        replayed = reviewed_queue(tx, source)
        team = _team_answers(tx, replayed)
        readable = with_text(tx, team)
        team = {each: answers for each, answers in team.items() if each in readable}
        chosen = _lessons(replayed, team, size, random.Random(seed))
        if not chosen:
            raise Conflict(f"No item of '{replayed.name}' is resolved yet. Review some first.")
        queue = add_queue(
            tx,
            plan.model_copy(update=replayed.model_dump(include={"scope", "shown_fields"})),
            kind="practice",
            rubric_version_id=replayed.rubric.id,
            replays_queue_id=replayed.id,
            by=register_person(tx, context.actor),
            at=context.now(),
        )
        add_items(tx, queue, [SampledItem(conversation_id=each) for each in chosen])
    return queue.name


@needs("curator")
def practice_scores(context: Context, name: str) -> list[PracticeScore]:
    """Score each learner's first answers, since the team's are shown straight after them."""
    with context.database.reading() as tx:
        queue = get_queue(tx, name)
        if queue.replays_queue_id is None:
            raise BadInput(f"'{queue.name}' is not a practice queue.")
        team = _team_answers(tx, get_queue_by_id(tx, queue.replays_queue_id))
        history, simulated = label_history(tx, queue), simulated_people(tx)
    first: dict[str, dict[str, Label]] = defaultdict(dict)
    for label in history:
        if label.status == "answered":
            first[label.reviewer].setdefault(label.conversation_id, label)
    return [
        _score(queue, list(labels.values()), team, simulated=reviewer in simulated)
        for reviewer, labels in sorted(first.items())
    ]


def _team_answers(tx: Transaction, queue: Queue) -> TeamAnswers:
    answers: TeamAnswers = defaultdict(dict)
    for resolution in resolutions_of(tx, queue):
        answers[resolution.conversation_id][resolution.question] = resolution.answer
    return answers


def _lessons(queue: Queue, team: TeamAnswers, size: int, generator: random.Random) -> list[str]:
    """Choose half failures if there are enough, or passing everything would score well."""
    asked = {question.key for question in queue.rubric.rubric.comparable}
    whole = sorted(each for each, answers in team.items() if asked <= answers.keys())
    generator.shuffle(whole)
    failed = {each: bool(failed_questions(queue.rubric.rubric, team[each])) for each in whole}
    failures, passes = ([each for each in whole if failed[each] is side] for side in (True, False))
    chosen = failures[: max((size + 1) // 2, size - len(passes))]
    chosen += passes[: size - len(chosen)]
    generator.shuffle(chosen)
    return chosen


def _score(
    queue: Queue, labels: Sequence[Label], team: TeamAnswers, *, simulated: bool
) -> PracticeScore:
    compared = [
        (question, label.answers[question.key], theirs)
        for label in labels
        for question in queue.rubric.rubric.comparable
        if question.key in label.answers
        if (theirs := team[label.conversation_id].get(question.key))
    ]
    return PracticeScore(
        reviewer=labels[0].reviewer,
        simulated=simulated,
        items=len(labels),
        answers=len(compared),
        matching=sum(mine == theirs for _, mine, theirs in compared),
        missed_failures=sum(
            (q.passes(mine), q.passes(theirs)) == (True, False) for q, mine, theirs in compared
        ),
    )
