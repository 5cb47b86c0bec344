"""API tokens, with which a program acts in a role."""

import secrets

from curation.errors import BadInput, Conflict, NotFound
from curation.model.accounts import Account, TokenRecord, role_named
from curation.model.people import TOKEN_ENDING, Actor
from curation.store.access.people import register_person
from curation.store.access.tokens import (
    add_token,
    all_tokens,
    revoke_named,
    token_hashed,
    token_named,
)
from curation.workspace.access.secret_hashes import hash_secret
from curation.workspace.core.context import Context, needs

_LONGEST_NAME = 60


@needs("admin")
def create_token(context: Context, name: str, role: str) -> str:
    """Create a token and return it. It cannot be shown again."""
    name, role = " ".join(name.split()), role_named(role)
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable():
        raise BadInput(f"A token's name has 1 to {_LONGEST_NAME} visible characters.")
    token = f"gst_{secrets.token_urlsafe(32)}"
    with context.database.writing() as tx:
        if token_named(tx, name):
            raise Conflict(f"There is a token named '{name}'. Revoke it, or choose another name.")
        by = register_person(tx, context.actor)
        record = TokenRecord(name=name, role=role, created_by=by, created_at=context.now())
        add_token(tx, hash_secret(token), record, signed_in=context.actor.signed_in)
    return token


@needs("admin")
def list_tokens(context: Context) -> list[TokenRecord]:
    with context.database.reading() as tx:
        return all_tokens(tx)


@needs("admin")
def tokens_beyond(context: Context, maker: Account) -> list[str]:
    """List the live tokens that this person made and that have more rights than they now do."""
    made = (t for t in list_tokens(context) if t.created_by == maker.name and not t.revoked_at)
    return [token.name for token in made if maker.disabled or not maker.actor.holds(token.role)]


@needs("admin")
def revoke_token(context: Context, name: str) -> None:
    with context.database.writing() as tx:
        if token_named(tx, name) is None:
            raise NotFound(
                f"No token named '{name}' is in use.", hint="`goldsift token list` shows them."
            )
        by = register_person(tx, context.actor)
        revoke_named(tx, name, by=by, at=context.now(), signed_in=context.actor.signed_in)


def bearer_of(context: Context, token: str) -> Context | None:
    """Return the context of a token's holder, or None if the token is unknown or revoked."""
    with context.database.reading() as tx:
        record = token_hashed(tx, hash_secret(token))
    if record is None:
        return None
    name = f"{record.name} {TOKEN_ENDING}"
    return context.acting_as(Actor(name=name, role=record.role, signed_in=True))
