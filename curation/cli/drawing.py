"""The drawing commands."""

import typer

commands = typer.Typer()
