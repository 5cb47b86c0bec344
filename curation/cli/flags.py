"""The flags commands."""

import typer

commands = typer.Typer()
