"""The tokens with which programs call the API."""

from typing import Annotated

import typer

from curation.cli.common.help import group
from curation.cli.common.invocation import Invocation, command
from curation.cli.common.output import warn
from curation.workspace import access

token = group("token", "Manage tokens for programs that call the API.")

TokenName = Annotated[str, typer.Argument(metavar="NAME", help="Who or what holds the token.")]


@command(token, "create")
def create(
    invocation: Invocation,
    name: TokenName,
    role: Annotated[
        str, typer.Option("--role", metavar="ROLE", help="reporter, reviewer, curator or admin.")
    ] = "reporter",
) -> None:
    """Make a token and print it, once. Only its hash is kept."""
    made = access.create_token(invocation.open(), name, role)
    invocation.report({"token": made}, made)
    warn("Keep it now: it cannot be shown again. Send it as `Authorization: Bearer TOKEN`.")


@command(token, "list")
def list_all(invocation: Invocation) -> None:
    """List the tokens by name and role."""
    tokens = access.list_tokens(invocation.open())
    rows = [
        (t.name, t.role, t.created_by, t.created_at.date(), t.revoked_at and t.revoked_at.date())
        for t in tokens
    ]
    header = ("Token", "Role", "Made by", "Made", "Revoked")
    empty = "There is no token. Next: `goldsift token create NAME --role reporter`."
    invocation.report_table({"tokens": tokens}, header, rows, empty)


@command(token, "revoke")
def revoke(invocation: Invocation, name: TokenName) -> None:
    """Stop a token from working, at once."""
    access.revoke_token(invocation.open(), name)
    invocation.report({"revoked": name}, f"The token '{name}' no longer works.")
