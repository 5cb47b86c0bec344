"""Backing up and restoring."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli.invocation import Invocation, command
from curation.cli.output import progress_bars, warn

if TYPE_CHECKING:
    from curation.model.backup import BackupReport

commands = typer.Typer()


@command(commands, "backup")
def backup(
    invocation: Invocation,
    file: Annotated[Path, typer.Argument(help="The file to write, such as backup.zip.")],
) -> None:
    """Save the whole workspace in one file, while people go on working."""
    from curation.workspace.backups.writing import back_up

    context = invocation.open()
    with progress_bars() as progress:
        report = back_up(context, file, progress)
    over = ", in place of an earlier backup" if report.replaced else ""
    invocation.report(
        report,
        f"Saved {_contents(report)} in {report.file}{over}.\n"
        "It holds the workspace's secret key and accounts, so guard it as you do the workspace.",
    )


@command(commands, "restore")
def restore(
    invocation: Invocation,
    file: Annotated[Path, typer.Argument(help="A file that `goldsift backup` wrote.")],
) -> None:
    """Check a backup, and make a new workspace from it, on SQLite or PostgreSQL."""
    from curation.workspace.backups import restoring

    with progress_bars() as progress:
        report = restoring.restore(file, invocation.folder, invocation.actor, progress=progress)
    folder = invocation.folder.resolve()
    invocation.report(
        {"workspace": str(folder)} | report.model_dump(mode="json"),
        f"Restored {_contents(report)} into {folder}.",
    )
    warn(
        f"The backup was made on {report.made_at:%Y-%m-%d at %H:%M} UTC. Do again whatever was "
        "erased, revoked or disabled since then."
    )
    if report.replaced:
        warn("If the app is running on this workspace, restart it now: its secret key has changed.")


def _contents(report: "BackupReport") -> str:
    from curation.model.plurals import counted

    return (
        f"{counted(report.conversations, 'conversation')}, {counted(report.labels, 'label')} "
        f"and {counted(report.releases, 'release')}"
    )
