"""The rubrics commands."""

import typer

commands = typer.Typer()
