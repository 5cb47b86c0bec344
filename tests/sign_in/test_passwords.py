from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa

from curation.errors import GoldsiftError
from curation.model.accounts import Browser
from curation.store.access.audit_events import events
from curation.store.db.schema import metadata
from curation.workspace.access import (
    disable_account,
    enable_account,
    holder_of,
    passwords,
    reset_password,
    sign_in,
    sign_out,
)
from tests.signed_in import PASSWORD, make_account

BROWSER = Browser(address="192.0.2.1")


@pytest.fixture(autouse=True)
def _ann(context):
    make_account(context, "ann")


def attempt(context, name="ann", password="a wrong guess", address="192.0.2.1", proof=""):
    try:
        sign_in(context, name, password, Browser(address=address, proof=proof))
    except GoldsiftError as error:
        return f"{type(error).__name__}: {error}"
    return "in"


@pytest.mark.databases
def test_an_unknown_name_gets_the_same_answers_as_a_known_one(context, clock):
    known, unknown = ([attempt(context, name) for _ in range(6)] for name in ("ann", "no\0body"))
    assert known == unknown
    assert [each.split(":")[0] for each in known] == ["NotSignedIn"] * 5 + ["TooOften"]
    clock.advance(minutes=14)
    assert "in 1 min" in attempt(context, password=PASSWORD)
    clock.advance(minutes=1)
    assert attempt(context, password=PASSWORD) == "in"


@pytest.mark.databases
def test_guesses_made_all_at_once_are_limited_too(context):
    with ThreadPoolExecutor(12) as pool:
        answers = Counter(pool.map(lambda _: attempt(context).split(":")[0], range(12)))
    assert answers == {"NotSignedIn": 5, "TooOften": 7}


def test_guessing_does_not_lock_someone_out_of_their_own_browser(context):
    proof = sign_in(context, "ann", PASSWORD, BROWSER).proof
    for _ in range(6):
        attempt(context)
    assert attempt(context, password=PASSWORD, address="192.0.2.2") == "in"
    for number in range(15):
        attempt(context, address=f"198.51.100.{number}")
    assert attempt(context, password=PASSWORD, address="192.0.2.2").startswith("TooOften")
    assert attempt(context, password=PASSWORD, proof=proof) == "in"
    assert [attempt(context, proof=proof)[0] for _ in range(6)] == ["N"] * 5 + ["T"]
    enable_account(context, "ann")
    assert attempt(context, password=PASSWORD) == "in"


def test_one_network_cannot_try_every_name(context):
    make_account(context, "ben")
    bens = sign_in(context, "ben", PASSWORD, BROWSER).proof
    for number in range(50):
        attempt(context, f"name {number}", address=f"2001:db8::{number}")
    assert attempt(context, password=PASSWORD, address="2001:db8::ff", proof=bens)[:3] == "Too"
    assert attempt(context, password=PASSWORD, address="2001:db8:0:1::1") == "in"


@pytest.mark.parametrize(
    "step_in", [disable_account, lambda context, name: reset_password(context, name, "a new one")]
)
def test_an_admin_who_steps_in_during_the_check_wins(context, monkeypatch, step_in):
    monkeypatch.setattr(passwords, "password_matches", lambda *_: step_in(context, "ann"))
    assert attempt(context, password=PASSWORD).startswith("NotSignedIn")


@pytest.mark.databases
def test_a_session_ends_when_left_alone_and_when_it_is_old(context, clock):
    used, left = (sign_in(context, "ann", PASSWORD, BROWSER).secret for _ in range(2))
    clock.advance(hours=11)
    assert holder_of(context, used)
    assert holder_of(context, left, in_use=False)
    clock.advance(hours=1)
    assert holder_of(context, left) is None
    for _ in range(15):
        clock.advance(hours=10)
        assert holder_of(context, used)
    clock.advance(hours=6)
    assert holder_of(context, used) is None


def test_what_happened_is_recorded_and_nothing_that_was_typed(context):
    secret = sign_in(context, "ANN", PASSWORD, BROWSER).secret
    for _ in range(7):
        attempt(context)
    attempt(context, "my password by mistake")
    with context.database.reading() as tx:
        stored = str([tx.execute(sa.select(table)).all() for table in metadata.tables.values()])
    assert not [each for each in (secret, PASSWORD, "guess", "mistake") if each in stored]
    sign_out(context, secret)
    with context.database.reading() as tx:
        actions = tx.scalars(sa.select(events.c.action).order_by(events.c.id)).all()
    ends = [action.split(".")[1] for action in actions]
    assert ends == ["added", "succeeded", *["failed"] * 5, "locked", "ended"]
