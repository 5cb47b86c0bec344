import logging

import pytest
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from review_app.current_user import serve_workspace, storage_owner
from review_app.server.app import all_routes
from review_app.server.cookies import name_cookie
from review_app.server.error_log import keep_text_out_of_log
from review_app.server.guard import Guard
from tests.builders import ALL_YES, acting, conversation, label, make_queue

HERE = "http://127.0.0.1:8501"
HAND = {"queue": "q", "hand": {}}


@pytest.fixture
def client(context):
    """It calls the app in this process, and opens no socket."""

    async def accept(websocket):
        await websocket.accept()
        await websocket.close()

    serve_workspace(context)
    routes = [*all_routes(), WebSocketRoute("/stream", accept)]
    return TestClient(Starlette(routes=routes, middleware=[Middleware(Guard)]), base_url=HERE)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({}, 200),
        ({"Origin": HERE}, 200),
        ({"Host": "localhost:9000", "Origin": "http://localhost:9000"}, 200),
        ({"Host": "[::1]:8501"}, 200),
        ({"Host": "other.example:8501"}, 403),
        ({"Host": "127.0.0.1.other.example"}, 403),
        ({"Origin": "http://127.0.0.1:9000"}, 403),
        ({"Origin": "null"}, 403),
        ({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"}, 403),
    ],
)
def test_only_our_own_pages_and_programs_may_write(client, context, headers, status):
    make_queue(context)
    response = client.post("/api/desk/hand", json=HAND, headers=headers)
    assert response.status_code == status
    assert "default-src 'self'" in response.headers["Content-Security-Policy"]


def test_the_websocket_is_closed_to_other_origins(client):
    with client.websocket_connect("ws://127.0.0.1:8501/stream", headers={"Origin": HERE}):
        pass
    foreign = client.websocket_connect("ws://127.0.0.1:8501/stream", headers={"Origin": "null"})
    with pytest.raises(WebSocketDisconnect), foreign:
        pass


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"content": b"ann@example.org"}, 400),
        ({"content": b"[" * 100_000}, 400),
        ({"json": {"queue": "q", "label": {"note": ["ann@example.org"]}}}, 400),
        ({"content": b"ann@example.org" * 100_000}, 413),
    ],
)
def test_a_bad_request_is_refused_without_being_quoted(client, request_, status):
    response = client.post("/api/desk/label", **request_)
    assert response.status_code == status
    assert "example.org" not in response.text


def test_a_label_is_stored_only_for_the_person_whose_card_sent_it(client, context):
    make_queue(context)
    sent = {"submission_id": "12345678", "conversation_id": "c0", "answers": ALL_YES}
    request = {
        "json": {"queue": "q", "label": sent},
        "headers": {"Goldsift-Owner": storage_owner(acting(context, "Zoë"))},
    }
    assert client.post("/api/desk/label", **request).status_code == 412
    client.cookies.set(name_cookie(context), "zo%C3%AB")
    assert client.post("/api/desk/label", **request).json()["status"] == "answered"


def test_the_card_is_sent_no_other_label_or_logged_score(client, context):
    make_queue(context, conversations=[conversation("c0", metadata={"score": "0.123"})], reviews=2)
    label(context, "ana", "c0", answers={"task": "cannot_tell"})
    sent = client.post("/api/desk/hand", json=HAND).text
    assert "It ships tomorrow." in sent
    assert not [secret for secret in ("0.123", "cannot_tell", '"ana"') if secret in sent]


def test_an_unexpected_error_is_logged_without_its_text(caplog, monkeypatch):
    monkeypatch.setattr(logging, "_logRecordFactory", logging.getLogRecordFactory())
    keep_text_out_of_log()
    note = "ann@example.org"
    try:
        int(note)
    except ValueError:
        logging.getLogger("app").exception("It failed")
    assert "ValueError" in caplog.text
    assert note not in caplog.text
