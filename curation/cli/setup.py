"""Making a workspace."""

import typer

from curation.cli.invocation import Invocation, command

commands = typer.Typer()


@command(commands, "init")
def init(invocation: Invocation) -> None:
    """Make a workspace, with its settings, database and starter rubrics."""
    from curation.workspace.opening import create_workspace, is_workspace

    existed = is_workspace(invocation.folder)
    folder = create_workspace(invocation.folder, invocation.actor).folder
    invocation.report(
        {"workspace": str(folder), "created": not existed},
        f"{folder} is already a workspace."
        if existed
        else f"Made a workspace in {folder}.\n"
        "Next: `goldsift queue create NAME LOG_FILE --size 50`, or `goldsift serve`.",
    )
