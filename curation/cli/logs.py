"""The logs commands."""

import typer

commands = typer.Typer()
