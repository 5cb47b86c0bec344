"""The labels commands."""

import typer

commands = typer.Typer()
