"""Finds the person who acts when a command or a program opens a workspace."""

import getpass
import os

from curation.errors import BadInput
from curation.model.people import Actor, person_named


def actor_named(name: str | None) -> Actor:
    """Return the person with this name, or else GOLDSIFT_USER, or else the login name."""
    if name is None:
        name = os.environ.get("GOLDSIFT_USER") or _login_name()
    return person_named(name, where="The acting person")


def _login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        raise BadInput("This account has no login name. Say who acts with --as NAME.") from None
