"""Labels that arrive together share a commit, and each is still answered for itself."""

import asyncio
import threading
from uuid import uuid4

import httpx2
import pytest
import sqlalchemy as sa

from curation.store.review.labels import label_history
from curation.workspace.access import revoke_sessions
from review_app.server import grouped_calls
from tests.builders import ALL_YES, make_queue
from tests.signed_in import HERE, client_for, session_cookies

pytestmark = pytest.mark.databases


@pytest.fixture
def queue(context, monkeypatch):
    monkeypatch.setattr(grouped_calls, "_SECONDS_A_GROUP", 600)
    return make_queue(context, conversations=4)


@pytest.fixture
def send_together(context, queue):
    """Sends a label for each (reviewer, fields) in one group, and returns the HTTP codes."""
    app = client_for(context).app
    cookies = {name: session_cookies(context, name) for name in ("ann", "bo", "cy")}

    async def post(name, fields):
        label = {"submission_id": uuid4().hex, "answers": ALL_YES} | fields
        options = {"transport": httpx2.ASGITransport(app), "cookies": cookies[name]}
        async with httpx2.AsyncClient(base_url=HERE, **options) as client:
            response = await client.post("/api/desk/label", json={"queue": "q", "label": label})
        if response.is_success:
            assert (name, fields["conversation_id"]) in stored(context, queue)
        return response.status_code

    async def send(labels, meanwhile):
        all_arrived = threading.Event()
        grouped_calls._thread.submit(all_arrived.wait, 60)
        posts = [asyncio.create_task(post(*each)) for each in labels]
        while len(grouped_calls._waiting) < len(posts) and not any(p.done() for p in posts):
            await asyncio.sleep(0.001)
        meanwhile()
        all_arrived.set()
        return await asyncio.gather(*posts)

    return lambda *labels, meanwhile=lambda: None: asyncio.run(send(labels, meanwhile))


@pytest.fixture
def on_commit():
    """The functions in this list are called before each commit."""
    functions = []

    def call_them(_connection):
        for function in functions:
            function()

    sa.event.listen(sa.Engine, "commit", call_them)
    yield functions
    sa.event.remove(sa.Engine, "commit", call_them)


def stored(context, queue):
    with context.database.reading() as tx:
        return sorted((each.reviewer, each.conversation_id) for each in label_history(tx, queue))


def on(name, item, **fields):
    return name, {"conversation_id": item} | fields


def test_a_refused_label_leaves_the_others_their_one_commit(
    context, queue, on_commit, send_together
):
    commits = []
    on_commit.append(lambda: commits.append(1))
    labels = on("ann", "c0"), on("bo", "c9"), on("bo", "c1", answers={}), on("cy", "c2")
    assert send_together(*labels) == [200, 404, 400, 200]
    assert (stored(context, queue), commits) == ([("ann", "c0"), ("cy", "c2")], [1])


def test_after_a_failed_commit_each_label_is_stored_alone(context, queue, on_commit, send_together):
    def fail_once():
        on_commit.clear()
        raise OSError("The disk is gone.")

    on_commit.append(fail_once)
    assert send_together(on("ann", "c0"), on("bo", "c1")) == [200, 200]
    assert (stored(context, queue), on_commit) == ([("ann", "c0"), ("bo", "c1")], [])


def test_a_session_that_is_revoked_while_its_label_waits_stores_nothing(
    context, queue, send_together
):
    labels = on("ann", "c0"), on("bo", "c1")
    assert send_together(*labels, meanwhile=lambda: revoke_sessions(context, "bo")) == [200, 401]
    assert stored(context, queue) == [("ann", "c0")]


def test_two_labels_of_one_group_do_not_share_the_last_seat(context, queue, send_together):
    assert send_together(on("ann", "c0"), on("bo", "c0")) == [200, 200]
    with context.database.reading() as tx:
        assert sorted(each.status for each in label_history(tx, queue)) == ["answered", "late"]
