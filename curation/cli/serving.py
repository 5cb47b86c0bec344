"""The serving commands."""

import typer

commands = typer.Typer()
