"""The privacy commands."""

import typer

commands = typer.Typer()
