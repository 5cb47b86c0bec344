"""The judges commands."""

import typer

commands = typer.Typer()
