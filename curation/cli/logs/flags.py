"""The command that flags a conversation."""

import sys
from typing import Annotated

import typer

from curation.cli.common.invocation import Invocation, command
from curation.cli.common.log_options import LogOptions, warn_left_out, warn_rejected
from curation.errors import BadInput
from curation.workspace import queues

commands = typer.Typer()


@command(commands, "flag")
def flag(
    invocation: Invocation,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="What is wrong. Reviewers see it.")],
    file: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A small log file, or - to read stdin.")
    ] = None,
    conversation: Annotated[
        str | None, typer.Option(metavar="ID", help="Flag this stored conversation instead.")
    ] = None,
    *,
    reading: LogOptions,
) -> None:
    """Put a bad conversation in the queue `flagged`, redacted, with the reason."""
    from curation.logs.files.locations import InputFile, input_file

    context = invocation.open()
    if reading.against:
        raise BadInput("A comparison cannot be flagged. Leave out --against.")
    if conversation is not None and file is None:
        receipts = [queues.flag_stored(context, conversation, reason)]
    elif file is not None and conversation is None:
        options = reading.read_options()
        piped = InputFile.in_memory("The input", sys.stdin.buffer.read()) if file == "-" else None
        given = piped or input_file(file)
        receipts = queues.flag_file(
            context,
            given,
            reason,
            options,
            source=reading.source,
            on_rejection=warn_rejected,
            on_left_out=warn_left_out,
        )
    else:
        raise BadInput("Name a file, or a stored conversation with --conversation ID, not both.")
    if not receipts:
        raise BadInput("Every conversation was rejected, so none was flagged.")
    lines = (f"{each.id}: {each.message}" for each in receipts)
    invocation.report({"flags": receipts}, "\n".join(lines))
