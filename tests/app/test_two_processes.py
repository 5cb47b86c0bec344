"""Two real app processes on one PostgreSQL database."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from uuid import uuid4

import httpx2
import pytest

from curation.model.people import Actor
from curation.store.review.labels import label_history
from curation.workspace import create_workspace
from review_app.server.cookies import name_cookie
from tests.browser.conftest import App
from tests.builders import ALL_YES, make_queue


@pytest.fixture(scope="module")
def apps(own_postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("two")
    url = own_postgres.new_database()
    context = create_workspace(folder / "workspace", Actor(name="lead"), url=url)
    started = [App(context, folder / f"{name}.log", url).start() for name in "ab"]
    yield started
    for app in started:
        app.stop()
    context.database.close()


def client_of(app, person):
    cookies = {name_cookie(app.context): person}
    return httpx2.Client(cookies=cookies, timeout=90, trust_env=False)


def passing(queue, conversation_id):
    label = {"submission_id": uuid4().hex, "conversation_id": conversation_id, "answers": ALL_YES}
    return {"queue": queue, "label": label}


def history(app, queue):
    with app.context.database.reading() as tx:
        return label_history(tx, queue)


def test_racing_reviewers_get_no_item_too_often_and_lose_no_label(apps):
    queue = make_queue(apps[0].context, "race", conversations=40, reviews=2)

    def review(number):
        # Each request goes to the other process, and each label is sent to both.
        turns, acknowledged = cycle(apps if number % 2 else apps[::-1]), []

        def post(path, body):
            response = client.post(f"{next(turns).url}/api/desk/{path}", json=body)
            return response.raise_for_status().json()

        with client_of(apps[0], f"r{number}") as client:
            while held := post("hand", {"queue": "race", "hand": {}})["held"]:
                for each in held:
                    body = passing("race", each)
                    assert post("label", body)["status"] == post("label", body)["status"]
                    acknowledged.append((f"r{number}", each))
        return acknowledged

    with ThreadPoolExecutor(8) as pool:
        acknowledged = [each for mine in pool.map(review, range(8)) for each in mine]
    stored = history(apps[0], queue)
    assert sorted((each.reviewer, each.conversation_id) for each in stored) == sorted(acknowledged)
    assert {each.status for each in stored} == {"answered"}
    assert Counter(each for _, each in set(acknowledged)) == {f"c{n}": 2 for n in range(40)}


def test_while_the_database_is_down_a_label_gets_503_and_is_taken_later(apps, own_postgres):
    queue, body = make_queue(apps[0].context, "outage"), passing("outage", "c0")

    def send_to_both():
        return [client.post(f"{app.url}/api/desk/label", json=body) for app in apps]

    with client_of(apps[0], "ann") as client:
        own_postgres.stop()
        try:
            refused = send_to_both()
        finally:
            own_postgres.start()
        taken = send_to_both()
    assert [each.status_code for each in refused + taken] == [503, 503, 200, 200]
    assert len(history(apps[0], queue)) == 1
    assert own_postgres.password not in refused[0].text + apps[0].log.read_text()
