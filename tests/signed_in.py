"""Accounts and signed-in clients. The first account turns sign-in on for the whole workspace.

client = client_for(context, "ann", "reviewer")        # in this process, through the guard
cookies = session_cookies(context, "ann", "reviewer")  # for any HTTP client
page = open_page(app, "/", person="ann", role="reviewer")
"""

from argon2 import PasswordHasher, profiles
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.testclient import TestClient

from curation.model.people import Actor
from curation.store.access.accounts import account_named, set_way_in, update_account
from curation.workspace.access.accounts import get_account, open_account
from curation.workspace.access.sessions import start_session
from review_app.current_user import serve_workspace
from review_app.server.app import all_routes
from review_app.server.cookies import session_cookie
from review_app.server.guard import Guard

PASSWORD = "seven green lanterns"
HERE = "http://127.0.0.1:8501"

CHEAP_HASHER = PasswordHasher.from_parameters(profiles.CHEAPEST)


def make_account(context, name, role="reviewer"):
    """Its password is PASSWORD, hashed cheaply. An account that exists gets this role."""
    with context.database.writing() as tx:
        if account_named(tx, name) is None:
            open_account(context, tx, Actor(name=name), role)
            set_way_in(tx, name, password_hash=CHEAP_HASHER.hash(PASSWORD))
        update_account(tx, name, role=role)
        return get_account(tx, name)


def session_cookies(context, name, role="reviewer"):
    """It starts at `context`'s time, so a real server needs a context on the real clock."""
    account = make_account(context, name, role)
    with context.database.writing() as tx:
        return {session_cookie(context): start_session(context, tx, account, "127.0.0.1")}


def client_for(context, name=None, role="reviewer", *, routes=(), **options):
    """Nobody is signed in without a name. It follows no redirect."""
    serve_workspace(context)
    app = Starlette(routes=[*all_routes(), *routes], middleware=[Middleware(Guard)])
    cookies = session_cookies(context, name, role) if name else None
    options = {"base_url": HERE, "follow_redirects": False, "cookies": cookies} | options
    return TestClient(app, **options)
