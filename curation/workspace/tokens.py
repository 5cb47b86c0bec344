"""Tokens, with which a program acts in a role."""

import hashlib
import secrets

from curation.errors import BadInput, Conflict, NotFound
from curation.model.flags import TokenRecord
from curation.model.people import ROLES, Actor
from curation.store.people import register_person
from curation.store.tokens import add_token, all_tokens, revoke_named, token_hashed, token_named
from curation.workspace.context import Context, needs

_LONGEST_NAME = 60


@needs("admin")
def create_token(context: Context, name: str, role: str) -> str:
    """The token itself, which cannot be shown again."""
    name, role = " ".join(name.split()), role.strip().lower()
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
        raise BadInput(f"A token's name has 1 to {_LONGEST_NAME} visible characters.")
    if role not in ROLES:
        raise BadInput(f"The role is one of {', '.join(ROLES)}. To send flags, use reporter.")
    token = f"gst_{secrets.token_urlsafe(32)}"
    with context.database.writing() as tx:
        if token_named(tx, name):
            raise Conflict(f"There is a token named '{name}'. Revoke it, or choose another name.")
        by = register_person(tx, context.actor)
        record = TokenRecord(name=name, role=role, created_by=by, created_at=context.now())
        add_token(tx, _hashed(token), record)
    return token


@needs("admin")
def list_tokens(context: Context) -> list[TokenRecord]:
    with context.database.reading() as tx:
        return all_tokens(tx)


@needs("admin")
def revoke_token(context: Context, name: str) -> None:
    with context.database.writing() as tx:
        if token_named(tx, name) is None:
            raise NotFound(f"No token named '{name}' is in use. `goldsift token list` shows them.")
        revoke_named(tx, name, by=register_person(tx, context.actor), at=context.now())


def bearer_of(context: Context, token: str) -> Context | None:
    """The workspace as a token's holder, or None if the token is unknown or revoked."""
    with context.database.reading() as tx:
        record = token_hashed(tx, _hashed(token))
    if record is None:
        return None
    return context.acting_as(Actor(name=f"{record.name} (token)", role=record.role, signed_in=True))


def _hashed(token: str) -> str:
    # A token is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(token.encode("utf-8", "surrogatepass")).hexdigest()
