"""The server is killed while reviewers submit over HTTP, and then started again."""

import random
import signal
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx2
import pytest

from curation.model.people import Actor
from curation.store.queues.records import items
from curation.store.review.labels import labels
from curation.workspace import open_workspace
from tests.builders import ALL_YES, make_queue
from tests.crashes.jobs import RAW
from tests.crashes.processes import ROUNDS, Steps, bytes_under
from tests.crashes.serving import Reviewer, free_port, serve

ITEMS, REVIEWS = 12, 2


def stored_labels(place):
    context = open_workspace(place.folder, Actor(name="lead"), url=place.url)
    with closing(context.database), context.database.reading() as tx:
        return tx.execute(labels.join(items).select()).all()


def review_together(reviewers, *tolerated):
    def review(reviewer):
        with suppress(*tolerated):
            reviewer.review()

    with ThreadPoolExecutor(len(reviewers)) as threads:
        list(threads.map(review, reviewers))
    return [each for reviewer in reviewers for each in reviewer.acknowledged]


@pytest.mark.databases
def test_no_acknowledged_label_is_lost_and_none_is_stored_twice(context, copy, start, request):
    make_queue(context, conversations=ITEMS, reviews=REVIEWS)
    chance, unacknowledged = random.Random(request.node.name), 0
    for _ in range(ROUNDS):
        place, port = copy(), free_port()
        # A label takes more than three steps, so the signal comes before the last one.
        moment = Steps(chance.randrange(20, 3 * ITEMS * REVIEWS), chance.uniform(0, 0.003))
        app = serve(start, place, port, moment)
        reviewers = [Reviewer(context, name, port, f"See {RAW}") for name in ("ana", "ben", "cy")]
        acknowledged = review_together(reviewers, httpx2.TransportError)
        assert (app.wait().code, app.descendants()) == (-signal.SIGKILL, [])
        assert len(acknowledged) < ITEMS * REVIEWS
        assert RAW.encode() not in bytes_under(place.folder, app.output)

        app = serve(start, place, port)
        survivors = {each.submission_id for each in stored_labels(place)}
        assert survivors >= set(acknowledged)
        unacknowledged += len(survivors) - len(acknowledged)
        acknowledged = review_together(reviewers)
        app.kill()
        stored = stored_labels(place)
        assert sorted(each.submission_id for each in stored) == sorted(acknowledged)
        assert all((each.answers, each.note) == (ALL_YES, "See <EMAIL_1>") for each in stored)
        assert [*Counter(each.conversation_id for each in stored).values()] == [REVIEWS] * ITEMS
    print(f"Killed {ROUNDS} times. {unacknowledged} labels were stored but not acknowledged.")
