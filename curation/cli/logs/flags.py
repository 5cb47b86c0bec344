"""The command that flags a conversation."""

import sys
from typing import Annotated

import typer

from curation.cli.common import log_options as reading
from curation.cli.common.invocation import Invocation, command
from curation.errors import BadInput

commands = typer.Typer()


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
    source: reading.SourceName = "",
) -> None:
    """Put a bad conversation in the queue `flagged`, redacted, with the reason."""
    from curation.logs.files.locations import InputFile, input_file
    from curation.workspace.queues import flag_file, flag_stored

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
