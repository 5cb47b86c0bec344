"""The golden commands."""

import typer

commands = typer.Typer()
