"""The traffic commands."""

import typer

commands = typer.Typer()
