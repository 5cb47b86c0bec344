"""Statistics are computed once, and what must happen at every call still does."""

import pytest
import sqlalchemy as sa

from curation.store.review.labels import was_exposed
from curation.workspace import metrics
from curation.workspace.conversations import TrafficView, record_traffic, traffic_so_far
from curation.workspace.review.blindness import note_exposure
from tests.agreement.scenes import draw_by_verdict, judged_queue, people_say, reword_task
from tests.builders import acting
from tests.sampling.chat_logs import chat, logs

STATISTICS = {
    "agreement": lambda context: metrics.queue_agreement(context, "q"),
    "rates": lambda context: metrics.queue_rates(context, "q"),
    "failures": lambda context: metrics.failure_report(context, "q"),
    "calibration": lambda context: metrics.calibrate(context, "judge"),
    "cell": lambda context: metrics.conversations_in_cell(context, "q", "task", None),
    "mistakes": lambda context: metrics.dev_disagreements(context, "judge"),
}


def all_statistics(context):
    return {name: compute(context) for name, compute in STATISTICS.items()}


def test_no_label_or_verdict_is_read_again_until_one_is_added(context):
    people = judged_queue(context, test=(3, 0, 0, 3), dev=(1, 0, 0, 1))
    first, queries = all_statistics(context), []
    note_exposure(acting(context, "ann"), ["q0"])

    def note(_connection, _cursor, statement, *_):
        queries.append(statement)

    with context.database.reading() as tx:
        sa.event.listen(tx.engine, "before_cursor_execute", note)
    assert all_statistics(context) == first
    assert [each for each in queries if "labels." in each or "verdicts.answer" in each] == []

    for name in ("bo", "cy"):
        people_say(context, "q", dict.fromkeys(people, "no"), name)
    assert [name for name, now in all_statistics(context).items() if now == first[name]] == []


def test_a_kept_calibration_follows_the_rubrics_file(context):
    judged_queue(context, test=(3, 0, 0, 3))
    assert metrics.calibrate(context, "judge").n == 6
    reword_task(context)
    assert metrics.calibrate(context, "judge").n == 0


def test_kept_traffic_follows_the_catalogs_files(context):
    record_traffic(context, logs([chat("a")]))
    first = traffic_so_far(context, TrafficView())
    assert traffic_so_far(context, TrafficView()) is first
    record_traffic(context, logs([chat("b")]))
    assert traffic_so_far(context, TrafficView()).overall.conversations == 2


@pytest.mark.parametrize("pair", [None, ("ann", "bo")])
def test_disagreements_are_read_in_turn_and_only_the_one_shown_ends_blindness(context, pair):
    people = judged_queue(context, test=(4, 0, 0, 0))
    people_say(context, "q", people | {"q0": "no", "q1": "cannot_tell", "q3": "no"}, "bo")

    def turn(reader, at=None):
        return metrics.turn_in_cell(acting(context, reader), "q", "task", None, pair=pair, at=at)

    first, last = turn("cy")[1], turn("di", "q3")[1]
    assert (first.conversation_id, first.previous, first.next) == ("q0", None, "q3")
    assert (last.number, last.total, last.previous, last.next) == (2, 2, "q0", None)
    assert turn("di", "q1") is None
    with context.database.reading() as tx:
        assert [each for each in people if was_exposed(tx, "di", each)] == ["q3"]


def test_a_pool_names_the_queue_that_was_sampled_from_it(context):
    truth = judged_queue(context, test=(6, 0, 0, 6), labelled=False)
    assert metrics.queues_sampled_from(context, "q") == []
    draw_by_verdict(context, "q", 6, truth)
    assert metrics.queues_sampled_from(context, "Q") == ["second"]
    assert metrics.queues_sampled_from(context, "second") == []
