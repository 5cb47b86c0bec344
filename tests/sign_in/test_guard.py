from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocketDisconnect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from curation.workspace.access import (
    change_role,
    create_token,
    list_sessions,
    reset_password,
    revoke_sessions,
    revoke_token,
)
from curation.workspace.core.database_identity import database_for
from review_app.current_user import storage_owner
from review_app.server.cookies import name_cookie
from review_app.server.websocket_guard import VISITOR_HEADER
from tests.builders import ALL_YES, acting, make_queue
from tests.signed_in import HERE, PASSWORD, client_for, make_account

STREAM = "ws://127.0.0.1:8501/_stcore/stream"
PUBLIC = "https://review.example.org"
ANN = {"name": "ann", "password": PASSWORD}


async def echo(websocket):
    await websocket.accept()
    await websocket.send_text(websocket.headers[VISITOR_HEADER])
    async for data in websocket.iter_bytes():
        await websocket.send_bytes(data)


# They stand where Streamlit's routes do. The browser tests use the real ones.
BEHIND = [
    WebSocketRoute("/_stcore/stream", echo),
    Route("/{any:path}", lambda _: PlainTextResponse("behind"), methods=["GET", "PUT"]),
]


def test_the_first_account_closes_a_running_server_and_kills_the_typed_name(context):
    client = client_for(context, routes=BEHIND)
    client.cookies.set(name_cookie(context), "ann")
    assert client.get("/api/me").json() == {"name": "ann", "role": "admin", "signed_in": False}
    assert client.get("/sign-in").headers["location"] == "/"
    with client.websocket_connect(STREAM) as socket:
        socket.receive_text()
        make_account(context, "ann")
        socket.send_bytes(b"rerun")
        assert socket.receive()["type"] == "websocket.close"
    for path in ("/api/me", "/api/other", "/_stcore/host-config", "/media/a.csv"):
        assert client.get(path).status_code == 401
    page = client.get("/review?queue=a%26b")
    assert page.headers["location"] == "/sign-in?next=%2Freview%3Fqueue%3Da%2526b"
    assert client.get("/api/health").status_code == 200
    with pytest.raises(WebSocketDisconnect), client.websocket_connect(STREAM):
        pass


def test_settings_that_cannot_be_read_let_nobody_in(context):
    (context.folder / "goldsift.toml").write_text('[sign_in.oidc]\nisuer = "https://example.org"')
    refused = client_for(context).get("/api/me")
    assert (refused.status_code, "isuer" in refused.text) == (503, True)


def test_a_mistake_in_the_settings_is_never_blamed_on_who_is_signed_in(context, clock):
    client, token = client_for(context, "ann"), create_token(context, "ci", "reporter")
    assert client.get("/api/me").status_code == 200
    (context.folder / "goldsift.toml").write_text("[sign_in]\nidle_hour = 1")
    clock.advance(minutes=5)
    assert client.get("/api/me").status_code == 503
    assert client.get("/api/me", headers={"Authorization": f"Bearer {token}"}).status_code == 503


@pytest.mark.databases
def test_reading_goes_on_while_another_process_writes(context, clock):
    client, signed_in_at = client_for(context, "ann"), clock()
    clock.advance(minutes=5)
    with (
        ThreadPoolExecutor(1) as browser,
        closing(database_for(context.folder)) as another,
        another.writing(),
    ):
        # Well short of the minute for which a write waits.
        assert browser.submit(client.get, "/api/me").result(timeout=30).status_code == 200
    assert list_sessions(context)[0].seen_at == signed_in_at
    client.get("/api/me")
    assert list_sessions(context)[0].seen_at == clock()


@pytest.mark.parametrize(
    "change",
    [
        lambda context, clock: revoke_sessions(context, "ann"),
        lambda context, clock: change_role(context, "ann", "reporter"),
        lambda context, clock: reset_password(context, "ann", "another password"),
        lambda context, clock: clock.advance(hours=12),
    ],
    ids=["revoked", "role", "password", "expired"],
)
def test_an_open_websocket_passes_on_nothing_after_a_change(context, clock, change):
    with client_for(context, "ann", routes=BEHIND).websocket_connect(STREAM) as socket:
        socket.receive_text()
        socket.send_bytes(b"click")
        assert socket.receive_bytes() == b"click"
        change(context, clock)
        socket.send_bytes(b"click")
        assert socket.receive()["type"] == "websocket.close"


def test_streamlit_is_told_who_reconnects_by_the_server_alone(context):
    def visitor(client, **headers):
        with client.websocket_connect(STREAM, headers=headers) as socket:
            return socket.receive_text()

    ann, ben = (client_for(context, name, routes=BEHIND) for name in ("ann", "ben"))
    anns = visitor(ann)
    assert visitor(ann) == anns != visitor(ben, **{VISITOR_HEADER: anns})


def test_a_download_is_served_only_to_the_session_that_was_given_it(context):
    ann, ben = (client_for(context, name, "curator", routes=BEHIND) for name in ("ann", "ben"))
    button, text = ForwardMsg(), ForwardMsg()
    button.delta.new_element.download_button.url = "/media/labels.csv"
    text.delta.new_element.markdown.body = "/media/labels.csv"
    for client, message in ((ann, button), (ben, text)):
        with client.websocket_connect(STREAM) as socket:
            socket.receive_text()
            socket.send_bytes(message.SerializeToString())
            socket.receive_bytes()
    assert ann.get("/media/labels.csv").headers["cache-control"] == "no-store"
    assert [each.get("/media/labels.csv").status_code for each in (ann, ben)] == [200, 404]


def test_a_token_works_in_its_role_on_the_rest_routes_alone(context):
    make_queue(context)
    make_account(context, "ann")
    client, hand = client_for(context, routes=BEHIND), {"queue": "q", "hand": {}}
    for role, status in (("reporter", 403), ("reviewer", 200)):
        client.headers["Authorization"] = f"Bearer {create_token(context, role, role)}"
        assert client.post("/api/desk/hand", json=hand).status_code == status
    assert client.get("/review").status_code == 303
    revoke_token(context, "reviewer")
    assert client.post("/api/desk/hand", json=hand).status_code == 401
    assert client_for(context, "ann").post("/api/flags", json={}).status_code == 401


def test_a_label_from_another_persons_card_is_turned_away(context):
    make_queue(context)
    label = {"submission_id": "12345678", "conversation_id": "c0", "answers": ALL_YES}
    ben = client_for(
        context, "ben", headers={"Goldsift-Owner": storage_owner(acting(context, "ann"))}
    )
    assert ben.post("/api/desk/label", json={"queue": "q", "label": label}).status_code == 412


def test_a_public_name_works_only_with_sign_in_and_gets_secure_cookies(context):
    client = client_for(context, base_url=PUBLIC, headers={"Origin": PUBLIC})
    assert client.get("/api/me").status_code == 403
    make_account(context, "ann")
    for cookie in client.post("/sign-in", data=ANN).headers.get_list("set-cookie"):
        assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(cookie.split("; "))
    assert client.get("/api/me").json()["name"] == "ann"
    without_tls = {"Origin": "http://review.example.org"}
    assert client.post("/sign-out", headers=without_tls).status_code == 403


@pytest.mark.parametrize("path", ["/sign-in", "/sign-out", "/account"])
def test_forms_are_closed_to_other_sites(context, path):
    client = client_for(context, "ann")
    before = list_sessions(context)
    for headers in ({"Origin": "http://127.0.0.1:9000"}, {"Sec-Fetch-Site": "same-site"}):
        assert client.post(path, data=ANN, headers=headers).status_code == 403
    assert list_sessions(context) == before


def test_after_signing_in_people_go_only_to_our_own_screens(context):
    make_account(context, "ann")
    client = client_for(context)
    elsewhere = ["//example.org", "/\\example.org", "/\t/example.org", "https://example.org"]
    for wanted in [*elsewhere, "/?a\r\nb: c", "/sign-in", "/review?queue=a%26b"]:
        went = client.post("/sign-in", data=ANN | {"next": wanted}).headers["location"]
        assert went == (wanted if wanted.startswith("/review") else "/")
    assert len(list_sessions(context)) == 1


def test_the_sign_in_page_shows_what_was_typed_as_text_and_says_when_to_retry(context):
    make_account(context, "ann")
    answers = [client_for(context).post("/sign-in", data={"name": '"><b>'}) for _ in range(6)]
    assert [each.status_code for each in answers] == [401] * 5 + [429]
    assert (answers[-1].headers["Retry-After"], "<b>" in answers[0].text) == ("900", False)


def test_signing_out_ends_the_session_on_the_server(context):
    client = client_for(context, "ann")
    copy = client_for(context, cookies=dict(client.cookies))
    client.post("/sign-out", headers={"Origin": HERE})
    assert copy.get("/api/me").status_code == 401


def test_changing_my_password_needs_the_old_one_and_signs_out_my_other_browsers(context):
    other, here = client_for(context, "ann", "reporter"), client_for(context)
    here.post("/sign-in", data=ANN)
    form = {"current": PASSWORD, "new": "a better password", "again": "a better password"}
    assert "not your current" in here.post("/account", data=form | {"current": "?"}).text
    assert "differ" in here.post("/account", data=form | {"again": "another one"}).text
    assert "is changed" in here.post("/account", data=form, follow_redirects=True).text
    assert [each.get("/api/me").status_code for each in (here, other)] == [200, 401]
    assert other.post("/sign-in", data=ANN | {"password": form["new"]}).status_code == 303
