import io
import subprocess
import sys

import pytest

from curation.errors import BadInput, Conflict, NotSignedIn
from curation.model.accounts import Browser
from curation.store.review.labels import label_history
from curation.workspace.access import (
    accounts,
    create_token,
    holder_of,
    list_sessions,
    refuse_unguarded_address,
    sign_in,
    sign_in_is_on,
)
from tests.builders import acting, label, make_queue
from tests.signed_in import PASSWORD, client_for, make_account

BROWSER = Browser(address="192.0.2.1")
OIDC = '[sign_in.oidc]\nissuer = "https://id.example.org"\nclient_id = "goldsift"'


@pytest.fixture
def pipe(monkeypatch):
    return lambda data: monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


@pytest.mark.parametrize(
    "piped", ["{}", "{}\n", "{}\r\n", "\ufeff{}\r\n"], ids=["bare", "LF", "CRLF", "BOM"]
)
def test_a_piped_password_is_the_same_however_it_was_saved(goldsift, context, pipe, piped):
    pipe(piped.format(" cafe\u0301 au lait ").encode())
    added = goldsift("user", "add", "Ann", "--role", "Curator", "--password-stdin", "--json")
    assert (added.json["role"], "No admin can sign in" in added.err) == ("curator", True)
    secret = sign_in(context, " ANN ", " café au lait ", BROWSER).secret
    assert holder_of(context, secret).name == "Ann"


@pytest.mark.parametrize(
    ("arguments", "piped", "says"),
    [
        (["ann", "--password-stdin"], b"short\n", "8 to 1,000"),
        (["ann", "--password-stdin"], b"two long\nlines here\n", "one line"),
        (["ann", "--password-stdin"], "long password".encode("utf-16"), "UTF-8"),
        (["ann"], b"long password\n", "--password-stdin"),
        (["ann", "--role=boss", "--password-stdin"], b"long password", "one of reporter"),
        (["bot (Token) ", "--password-stdin"], b"long password", "only a token's name"),
        (["ann", "--email=ann@example.org"], b"", "not set up"),
    ],
)
def test_a_refused_account_leaves_sign_in_off(goldsift, context, pipe, arguments, piped, says):
    pipe(piped)
    result = goldsift("user", "add", *arguments)
    assert (result.code, says in result.err, sign_in_is_on(context)) == (2, True, False)


def test_an_account_carries_on_the_labels_of_its_typed_name(context):
    queue = make_queue(context)
    label(context, "Zoë Adler", "c0")
    assert accounts.add_account(context, "zoë  ADLER", "reviewer", PASSWORD).name == "Zoë Adler"
    earlier = client_for(context, "Zoë Adler").post("/api/desk/earlier", json={"queue": "q"})
    assert len(earlier.json()) == 1
    with context.database.reading() as tx:
        assert [each.signed_in for each in label_history(tx, queue)] == [False]
    with pytest.raises(Conflict, match="already"):
        accounts.add_account(context, "ZOË ADLER", "admin", PASSWORD)


def test_nobody_takes_a_simulated_reviewers_name(context):
    create_token(acting(context, "Sim", simulated=True), "bot", "reporter")
    with pytest.raises(Conflict, match="simulated"):
        accounts.add_account(context, "sim", "reviewer", PASSWORD)


def test_the_last_admin_stays(goldsift, context):
    make_account(context, "ann", "admin")
    make_account(context, "ben", "admin")
    assert goldsift("user", "disable", "ben").code == 0
    for command in (["disable", "ann"], ["role", "ann", "curator"]):
        assert "ann is the only admin" in goldsift("user", *command).err
    goldsift("user", "enable", "ben")
    create_token(acting(context, "ann"), "deploy", "admin")
    demoted = goldsift("user", "role", "ann", "curator")
    assert (demoted.code, "still work: deploy" in demoted.err) == (0, True)
    assert [each["role"] for each in goldsift("user", "list", "--json").json["users"]] == [
        "curator",
        "admin",
    ]


@pytest.mark.databases
def test_an_admins_changes_reach_a_session_at_once(goldsift, context, pipe):
    make_account(context, "ann")
    first, second = (sign_in(context, "ann", PASSWORD, BROWSER).secret for _ in range(2))
    accounts.change_role(context, "ann", "curator")
    assert holder_of(context, first).role == "curator"

    accounts.disable_account(context, "ann")
    with pytest.raises(NotSignedIn):
        sign_in(context, "ann", PASSWORD, BROWSER)
    accounts.enable_account(context, "ann")
    assert (holder_of(context, first), holder_of(context, second)) == (None, None)

    third = sign_in(context, "ann", PASSWORD, BROWSER).secret
    pipe(b"a new password\n")
    assert goldsift("user", "password", "ann", "--password-stdin").code == 0
    assert (holder_of(context, third), list_sessions(context)) == (None, [])
    assert sign_in(context, "ann", "a new password", BROWSER)


def test_sessions_are_listed_and_ended_one_by_one_or_all(goldsift, context, clock):
    clock.advance(days=36500)  # The command runs on the real clock.
    for name in ("ann", "ann", "ann", "ben"):
        make_account(context, name)
        sign_in(context, name, PASSWORD, BROWSER)
    one = goldsift("user", "sessions", "ann", "--json").json["sessions"][0]["id"]
    assert one in goldsift("user", "sessions").out
    assert goldsift("user", "sign-out", "ben", "--session", one).code == 2
    assert goldsift("user", "sign-out", "ann", "--session", one, "--json").json == {"ended": 1}
    assert goldsift("user", "sign-out", "ann", "--json").json == {"ended": 2}
    assert [each.name for each in list_sessions(context)] == ["ben"]


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "review.example.org"])
def test_a_public_address_needs_sign_in_and_a_token_is_not_enough(context, host):
    create_token(context, "bot", "admin")
    with pytest.raises(BadInput, match="goldsift user add"):
        refuse_unguarded_address(context, host)
    make_account(context, "ann")
    refuse_unguarded_address(context, host)


def test_the_apps_own_process_refuses_a_public_address_too(context):
    # An address kept for documentation, which could not be bound even if it were let through.
    options = [f"--workspace={context.folder}", "--as=ann", "--port=0", "--host=192.0.2.7"]
    ran = subprocess.run([sys.executable, "-m", "review_app", *options], capture_output=True)
    assert (ran.returncode, b"goldsift user add" in ran.stderr) == (2, True)


def test_sign_in_stays_on_when_its_settings_go(context):
    (context.folder / "goldsift.toml").write_text(OIDC)
    assert sign_in_is_on(context)
    (context.folder / "goldsift.toml").write_text("")
    assert sign_in_is_on(context)
