"""Reading and exporting the audit trail."""

import sys
from typing import Annotated, Literal

import typer

from curation.cli.common.invocation import Invocation, command
from curation.cli.common.options import FirstDay, LastDay
from curation.cli.common.output import say
from curation.errors import BadInput
from curation.workspace import access

commands = typer.Typer()

_SHOWN = 50


@command(commands, "audit")
def audit(
    invocation: Invocation,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="Only their actions.")] = None,
    kind: Annotated[
        str | None, typer.Option(help="Only this kind, such as label, export or sign_in.")
    ] = None,
    since: FirstDay = None,
    until: LastDay = None,
    limit: Annotated[
        int | None, typer.Option(min=1, max=100_000, help=f"How many to show. Default: {_SHOWN}.")
    ] = None,
    file_format: Annotated[
        Literal["csv", "jsonl"] | None,
        typer.Option("--format", help="Print every entry that matches, as a file."),
    ] = None,
) -> None:
    """Show who did what, newest first."""
    from curation.model.audit import TrailFilter

    if file_format and (limit or invocation.json):
        raise BadInput("--format prints every entry that matches. Leave out --limit and --json.")
    days = {"since": since and since.date(), "until": until and until.date()}
    wanted = TrailFilter.checked({"person": by, "kind": kind} | days, where="The filter")
    if file_format:
        for piece in access.export_trail(invocation.open(), wanted, file_format):
            sys.stdout.buffer.write(piece.encode())  # As text, Windows would double the \r.
        return
    page = access.trail_page(invocation.open(), wanted, size=limit or _SHOWN)
    document = {"entries": page.entries, "more": bool(page.older)}
    rows = [access.in_columns(entry) for entry in page.entries]
    invocation.report_table(
        document, access.COLUMN_TITLES, rows, "Nothing in the audit trail matches."
    )
    if page.older and not invocation.json:
        say("There are older entries. Raise --limit, or export them all with --format csv.")
