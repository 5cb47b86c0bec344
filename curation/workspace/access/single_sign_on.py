"""Decides who gets in by single sign-on. At a public provider, anyone can prove an identity."""

from curation.errors import NotAllowed
from curation.model.accounts import Account, ProvenIdentity, SignedIn
from curation.model.people import person_named
from curation.store.access.accounts import (
    account_named,
    account_with_email,
    account_with_subject,
    set_way_in,
)
from curation.store.db.schema import Transaction
from curation.workspace.access.accounts import get_account, open_account
from curation.workspace.access.sessions import start_session
from curation.workspace.core.audit_events import record_event
from curation.workspace.core.context import Context


def sign_in_as(context: Context, identity: ProvenIdentity, client: str) -> SignedIn:
    """Start a session for an identity that the caller has verified with the provider."""
    with context.database.writing() as tx:
        account = account_with_subject(tx, identity.issuer, identity.subject)
        account = account or _first_visit(context, tx, identity)
        if account is None:
            raise NotAllowed(f"You have no account here yet. {_what_to_tell_an_admin(identity)}")
        if account.disabled:
            raise NotAllowed("Your account is disabled. Ask an admin to enable it.")
        return SignedIn(secret=start_session(context, tx, account, client))


def _first_visit(context: Context, tx: Transaction, identity: ProvenIdentity) -> Account | None:
    """Match an account by email, once. Addresses get reused, so later visits go by the subject."""
    if identity.email is None or not identity.email.isascii():
        return None
    email = identity.email.lower()
    account = account_with_email(tx, email) or _join(context, tx, email)
    if account is None or account.subject is not None:
        return None
    set_way_in(tx, account.name, email=email, issuer=identity.issuer, subject=identity.subject)
    record_event(context.acting_as(account.actor), tx, "account.linked", account.name)
    return account


def _join(context: Context, tx: Transaction, email: str) -> Account | None:
    """Open an account for someone from an allowed domain, named by their verified address."""
    provider, domain = context.settings.sign_in.oidc, email.partition("@")[2]
    if provider is None or domain not in provider.join_domains or account_named(tx, email):
        return None
    person = person_named(email, where="Your email address").model_copy(update={"signed_in": True})
    return get_account(tx, open_account(context.acting_as(person), tx, person, provider.join_role))


def _what_to_tell_an_admin(identity: ProvenIdentity) -> str:
    email = f"the email address {identity.email} or " if identity.email else ""
    return f"Ask an admin to add you, with {email}the subject {identity.subject}."
