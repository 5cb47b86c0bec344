"""The workspace that this process serves, and who is making the current request."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import unquote

from starlette.requests import HTTPConnection

from curation.errors import BadInput, NotSignedIn, Unavailable
from curation.model.digests import keyed_digest
from curation.model.people import name_key, person_named
from curation.workspace.access import bearer_of, holder_of, sign_in_is_on
from curation.workspace.core import Context
from review_app.server.cookies import name_cookie, session_cookie


@dataclass
class _Served:
    context: Context
    needs_sign_in: bool = False


_served: _Served


def serve_workspace(context: Context) -> None:
    global _served
    _served = _Served(context)


def served_context() -> Context:
    """The workspace, as the person who started the server. Never act for a visitor with it."""
    return _served.context


def needs_sign_in() -> bool:
    """Whether sign-in is on. Another process may turn it on, so only a yes is cached."""
    _require_settings()
    if not _served.needs_sign_in and sign_in_is_on(_served.context):
        _served.needs_sign_in = True
    return _served.needs_sign_in


def is_known_to_need_sign_in() -> bool:
    """Whether `needs_sign_in` has said yes before. It reads nothing, so it never waits."""
    return _served.needs_sign_in


def acting_context(cookies: Mapping[str, str], *, in_use: bool = True) -> Context:
    """Identify a browser's user. With `in_use`, this also extends their session."""
    context = served_context()
    if not needs_sign_in():
        return _as_typed(context, cookies)
    secret = cookies.get(session_cookie(context))
    if secret and (actor := holder_of(context, secret, in_use=in_use)):
        return context.acting_as(actor)
    raise NotSignedIn("You are not signed in. Reload the page to sign in.")


def caller_of(connection: HTTPConnection) -> Context:
    """Identify the caller by their cookies or, on the REST routes, by their token."""
    scheme = connection.headers.get("authorization", "").partition(" ")[0]
    if scheme.lower() == "bearer" and connection.scope["path"].startswith("/api/"):
        return token_holder(connection)
    return acting_context(connection.cookies)


def token_holder(connection: HTTPConnection) -> Context:
    _require_settings()
    scheme, _, token = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer" and (context := bearer_of(served_context(), token.strip())):
        return context
    raise NotSignedIn(
        "Send `Authorization: Bearer TOKEN`, with a token that an admin makes on the People screen."
    )


def storage_owner(context: Context) -> str:
    """An opaque id of this person in this workspace, which prefixes their local storage keys."""
    return keyed_digest(context.key, "desk owner", name_key(context.actor.name))[:24]


def _require_settings() -> None:
    """Report broken settings as a server fault, so that browsers keep their labels and retry."""
    try:
        _ = _served.context.settings
    except BadInput as error:
        raise Unavailable(str(error)) from None


def _as_typed(context: Context, cookies: Mapping[str, str]) -> Context:
    """The person who started the server, unless this browser has been given another name."""
    with suppress(KeyError, BadInput):
        typed = person_named(unquote(cookies[name_cookie(context)]), where="Your name")
        return context.acting_as(typed.model_copy(update={"role": context.actor.role}))
    return context
