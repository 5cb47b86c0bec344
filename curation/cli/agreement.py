"""The agreement commands."""

import typer

commands = typer.Typer()
