"""Flagging conversations, and the tokens with which programs do."""

import sys
from typing import Annotated

import typer

from curation.cli import log_options as reading
from curation.cli.invocation import Invocation, command
from curation.cli.output import print_table, say, warn
from curation.errors import BadInput

commands = typer.Typer()
token = typer.Typer(help="Tokens for programs that call the API.", no_args_is_help=True)
commands.add_typer(token, name="token")

TokenName = Annotated[str, typer.Argument(metavar="NAME", help="Who or what holds the token.")]


@command(commands, "flag")
def flag(
    invocation: Invocation,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What is wrong. Reviewers see it.")],
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A small log file, or - for the input.")
    ] = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Flag this stored conversation instead.")
    ] = None,
    log_format: reading.Format = None,
    mapping: reading.Mapping = None,
    date_order: reading.DateOrder = None,
    decimal_mark: reading.DecimalMark = None,
    encoding: reading.Encoding = None,
    source: reading.Source = "",
) -> None:
    """Put a bad conversation in the queue `flagged`, redacted, with the reason."""
    from curation.logs.files import InputFile, input_file
    from curation.workspace.flags import flag_file, flag_stored

    context = invocation.open()
    if conversation is not None and file is None:
        receipts = [flag_stored(context, conversation, reason)]
    elif file is not None and conversation is None:
        options = reading.read_options(log_format, mapping, date_order, encoding, decimal_mark)
        piped = InputFile.in_memory("The input", sys.stdin.buffer.read()) if file == "-" else None
        given, rejected = piped or input_file(file), reading.warn_rejected
        receipts = flag_file(context, given, reason, options, source=source, on_rejection=rejected)
    else:
        raise BadInput("Name a file, or a stored conversation with --conversation ID, not both.")
    if not receipts:
        raise BadInput("Every conversation was rejected, so none was flagged.")
    lines = (f"{each.id}: {'flagged' if each.added else 'already flagged'}" for each in receipts)
    invocation.report({"flags": receipts}, "\n".join(lines))


@command(token, "create")
def create(
    invocation: Invocation,
    name: TokenName,
    role: Annotated[
        str, typer.Option("--role", metavar="ROLE", help="reporter, reviewer, curator or admin.")
    ] = "reporter",
) -> None:
    """Make a token and print it, once. Only its hash is kept."""
    from curation.workspace.tokens import create_token

    made = create_token(invocation.open(), name, role)
    invocation.report({"token": made}, made)
    warn("Keep it now: it cannot be shown again. Send it as `Authorization: Bearer TOKEN`.")


@command(token, "list")
def list_all(invocation: Invocation) -> None:
    """List the tokens by name and role."""
    from curation.workspace.tokens import list_tokens

    tokens = list_tokens(invocation.open())

    def show() -> None:
        if not tokens:
            return say("There is no token. Next: `goldsift token create NAME --role reporter`.")
        rows = [
            (
                t.name,
                t.role,
                t.created_by,
                t.created_at.date(),
                t.revoked_at and t.revoked_at.date(),
            )
            for t in tokens
        ]
        return print_table(("Token", "Role", "Made by", "Made", "Revoked"), rows)

    invocation.report({"tokens": tokens}, show)


@command(token, "revoke")
def revoke(invocation: Invocation, name: TokenName) -> None:
    """Stop a token from working, at once."""
    from curation.workspace.tokens import revoke_token

    revoke_token(invocation.open(), name)
    invocation.report({"revoked": name}, f"The token '{name}' no longer works.")
