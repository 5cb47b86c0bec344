"""The categories commands."""

import typer

commands = typer.Typer()
