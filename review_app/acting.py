"""The workspace that this process serves, and who is acting in it: one answer for all callers."""

from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import unquote

from curation.errors import BadInput
from curation.model.digests import keyed_digest
from curation.model.people import Actor, name_key
from curation.workspace.context import Context

_served: Context


def serve_workspace(context: Context) -> None:
    global _served
    _served = context


def served_context() -> Context:
    """The workspace, as the person who started the server."""
    return _served


def acting_context(cookies: Mapping[str, str]) -> Context:
    """The person who started the server, unless this browser has been given another name."""
    with suppress(KeyError, BadInput):
        typed = {"name": unquote(cookies[name_cookie(_served)]), "role": _served.actor.role}
        return _served.acting_as(Actor.checked(typed, where="Your name"))
    return _served


def name_cookie(context: Context) -> str:
    # Browsers share cookies between ports, so each workspace has a cookie of its own.
    return f"goldsift_name_{keyed_digest(context.key, 'name cookie', '')[:12]}"


def desk_owner(context: Context) -> str:
    """Stands for this person in this workspace. A browser files what it keeps under it."""
    return keyed_digest(context.key, "desk owner", name_key(context.actor.name))[:24]
