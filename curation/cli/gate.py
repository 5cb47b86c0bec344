"""The gate commands."""

import typer

commands = typer.Typer()
