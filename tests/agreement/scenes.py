"""Workspaces with labels and verdicts on the default rubric's question `task`."""

from curation.model.label import Verdict
from curation.model.queue import QueuePlan, Sample, SampledItem
from curation.model.rubric_answers import AnswerRow
from curation.model.sampling import SamplePlan, Size
from curation.store.judges.verdicts import append_verdicts
from curation.store.judges.versions import record_judge_version
from curation.store.queues.records import add_items, add_sample, get_queue, items_of
from curation.workspace.queues import create_queue
from curation.workspace.queues.new_queue import plan_queue, store_queue
from curation.workspace.review.label_tables import import_label_rows
from tests.builders import comparison, conversation, make_queue, store

SPELLED = {"a": "a", "b": "b", "t": "tie", "?": "cannot_tell", "-": "not_applicable"}


def people_say(context, queue, answers, reviewer="ann"):
    rows = [
        AnswerRow(item_id=each, rater=reviewer, question="task", answer=answer)
        for each, answer in answers.items()
    ]
    import_label_rows(context, queue, rows)


def judge_says(context, queue, answers, judge="judge", digest="one", question="task", **fields):
    with context.database.writing() as tx:
        asked = get_queue(tx, queue)
        record_judge_version(tx, judge, digest, by="lead", at=context.now())
        shared = {
            "judge": judge,
            "judge_digest": digest,
            "question": question,
            "question_digest": asked.rubric.rubric.question(question).digest(),
            "scope": asked.scope,
            "created_at": context.now(),
        } | fields
        append_verdicts(
            tx, [Verdict(conversation_id=each, answer=a, **shared) for each, a in answers.items()]
        )


def cases(prefix, tp=0, fn=0, fp=0, tn=0):
    """What people say and what the judge says, by id."""
    kinds = (
        [("yes", "yes")] * tp + [("yes", "no")] * fn + [("no", "yes")] * fp + [("no", "no")] * tn
    )
    return [{f"{prefix}{n}": kind[at] for n, kind in enumerate(kinds)} for at in (0, 1)]


def judged_queue(context, name="q", *, test=(), dev=(), labelled=True, **judge):
    """`test` and `dev` count the true passes, false fails, false passes and true fails."""
    (people, verdicts), (dev_people, dev_verdicts) = cases(name, *test), cases(f"{name}-dev", *dev)
    store(context, [conversation(each) for each in dev_people], split="dev")
    make_queue(context, name, [conversation(each) for each in people | dev_people], reviews=2)
    judge_says(context, name, verdicts | dev_verdicts, **judge)
    if labelled:
        people_say(context, name, people | dev_people)
    return people | dev_people


def drawn_queue(context, name, items, strata, strategy="stratified", representative=True):
    """`items` gives each conversation's stratum and probability."""
    store(context, [conversation(each) for each in items])
    new, population = plan_queue(context, QueuePlan(name=name)), sum(strata.values())
    draw = Sample(
        strategy=strategy,
        representative=representative,
        seed=0,
        population=population,
        strata=strata,
    )
    drawn = [
        SampledItem(conversation_id=k, stratum=s, probability=p) for k, (s, p) in items.items()
    ]
    with context.database.writing() as tx:
        queue = store_queue(context, tx, new)
        add_sample(tx, queue, draw, by="lead", at=context.now())
        add_items(tx, queue, drawn)


def draw_by_verdict(context, pool, size, truth, name="second"):
    """Draws the queue and labels it. Returns its items."""
    asked = {"pool": pool, "judge": "judge", "question": "task"}
    plan = SamplePlan(size=Size.parse(size), strategy="by-verdict", seed=1, **asked)
    create_queue(context, QueuePlan(name=name), plan)
    with context.database.reading() as tx:
        items = items_of(tx, get_queue(tx, name))
    people_say(context, name, {each.conversation_id: truth[each.conversation_id] for each in items})
    return items


def reword_task(context):
    file = context.folder / "rubrics" / "default.toml"
    file.write_text(file.read_text().replace("what the user asked?", "all that the user asked?"))


def prefer(context, queue="q", **letters_of):
    rows = [
        AnswerRow(item_id=f"c{at}", rater=who, question="better", answer=SPELLED[each])
        for who, letters in letters_of.items()
        for at, each in enumerate(letters)
    ]
    import_label_rows(context, queue, rows)


def compared(context, items, name="q", **plan):
    pairs = [comparison(f"c{at}", **fields) for at, fields in enumerate(items)]
    make_queue(context, name, pairs, rubric="compare", **plan)
