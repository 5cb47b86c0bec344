"""Accounts and their sessions."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.common.help import group
from curation.cli.common.invocation import Invocation, command
from curation.cli.common.output import warn
from curation.errors import BadInput
from curation.workspace import access, core

if TYPE_CHECKING:
    from curation.model.accounts import Account

user = group("user", "Manage the accounts of people who sign in to the app.")

_ROLES = "reporter, reviewer, curator or admin."
_MAX_PIPED = 100_000

Name = Annotated[str, typer.Argument(metavar="NAME", help="The person's name in Goldsift.")]
Piped = Annotated[
    bool, typer.Option("--password-stdin", help="Read the password from stdin, and do not ask.")
]
Email = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="For single sign-on: their verified email address."),
]
Subject = Annotated[
    str | None,
    typer.Option(metavar="ID", help="For single sign-on: their `sub` claim at the provider."),
]


@command(user, "add")
def add(
    invocation: Invocation,
    name: Name,
    role: Annotated[str, typer.Option("--role", metavar="ROLE", help=_ROLES)] = "reviewer",
    piped: Piped = False,
    email: Email = None,
    subject: Subject = None,
) -> None:
    """Add an account. From the first one on, everyone has to sign in to the app."""
    from curation.model.accounts import Link, role_named

    context, role = invocation.open(), role_named(role)
    if email is None and subject is None:
        account = access.add_account(context, name, role, _password(piped))
    elif piped:
        raise BadInput("An account has a password or single sign-on. Leave one of them out.")
    else:
        account = access.add_account(context, name, role, Link(email=email, subject=subject))
    invocation.report(account, f"{account.name} can now sign in, as {account.role}.")
    warn_of_sign_in_faults(context)


@command(user, "list")
def list_all(invocation: Invocation) -> None:
    """List the accounts."""
    accounts = access.list_accounts(invocation.open())
    empty = "There is no account. Next: `goldsift user add NAME --role admin`."
    rows = [(a.name, a.role, _sign_in_method(a), _minute(a.last_signed_in_at)) for a in accounts]
    header = ("Name", "Role", "Signs in by", "Last signed in (UTC)")
    invocation.report_table({"users": accounts}, header, rows, empty)


@command(user, "role")
def set_role(
    invocation: Invocation,
    name: Name,
    role: Annotated[str, typer.Argument(metavar="ROLE", help=_ROLES)],
) -> None:
    """Change someone's role, at once."""
    account = access.change_role(invocation.open(), name, role)
    invocation.report(account, f"{account.name} now has the role {account.role}.")
    _warn_of_tokens(invocation, account)


@command(user, "password")
def set_password(invocation: Invocation, name: Name, piped: Piped = False) -> None:
    """Give someone a new password, and sign them out everywhere."""
    account = access.reset_password(invocation.open(), name, _password(piped))
    invocation.report(account, f"{account.name} has a new password, and is signed out.")


@command(user, "link")
def link(invocation: Invocation, name: Name, email: Email = None, subject: Subject = None) -> None:
    """Move an account to single sign-on. Its password stops working."""
    from curation.model.accounts import Link

    account = access.link_account(invocation.open(), name, Link(email=email, subject=subject))
    invocation.report(account, f"{account.name} now signs in by single sign-on, and is signed out.")


@command(user, "disable")
def disable(invocation: Invocation, name: Name) -> None:
    """Disable an account at once. The person's labels stay."""
    account = access.disable_account(invocation.open(), name)
    invocation.report(account, f"{account.name} is signed out, and cannot sign in.")
    _warn_of_tokens(invocation, account)


@command(user, "enable")
def enable(invocation: Invocation, name: Name) -> None:
    """Let in someone who was disabled, or locked out by wrong passwords."""
    account = access.enable_account(invocation.open(), name)
    invocation.report(account, f"{account.name} can sign in.")


@command(user, "sessions")
def sessions(
    invocation: Invocation,
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="Only theirs.")] = None,
) -> None:
    """List who is signed in."""
    live = access.list_sessions(invocation.open(), name)
    rows = [(s.id, s.name, s.client, _minute(s.started_at), _minute(s.seen_at)) for s in live]
    header = ("Session", "Name", "From", "Since (UTC)", "Last used (UTC)")
    invocation.report_table({"sessions": live}, header, rows, "There is no session.")


@command(user, "sign-out")
def sign_out(
    invocation: Invocation,
    name: Name,
    session: Annotated[str | None, typer.Option(metavar="ID", help="Only this one.")] = None,
) -> None:
    """End someone's sessions, at once."""
    ended = access.revoke_sessions(invocation.open(), name, session)
    invocation.report({"ended": ended}, f"Sessions ended: {ended}.")


def warn_of_sign_in_faults(context: "core.Context") -> None:
    for fault in access.sign_in_faults(context):
        warn(f"Warning: {fault.with_hint}")


def _warn_of_tokens(invocation: Invocation, account: "Account") -> None:
    if names := access.tokens_beyond(invocation.open(), account):
        warn(f"Tokens that they made still work: {', '.join(names)}. See `goldsift token revoke`.")


def _password(piped: bool) -> str:
    if piped:
        text = sys.stdin.buffer.read(_MAX_PIPED).decode("utf-8-sig", "surrogateescape")
        return text.rstrip("\r\n")
    if not sys.stdin.isatty():
        raise BadInput("There is no terminal to ask for a password in. Use --password-stdin.")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))


def _sign_in_method(account: "Account") -> str:
    if account.disabled:
        return "nothing: disabled"
    linked = account.email or account.subject
    return f"{account.signs_in_by} ({linked})" if linked else account.signs_in_by


def _minute(time: datetime | None) -> str:
    return f"{time:%Y-%m-%d %H:%M}" if time else "never"
