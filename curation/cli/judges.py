"""The judges commands."""

import typer

from curation.cli.verdicts import verdicts

commands = typer.Typer()
commands.add_typer(verdicts, name="verdicts")
