"""The golden commands. Other modules add theirs to `golden`."""

import typer

from curation.cli import (
    golden_deciding,
    golden_proposing,
    golden_releases,
    golden_sets,
    golden_variants,
)
from curation.cli.golden_group import golden

__all__ = ["commands", "golden"]

for module in (golden_proposing, golden_variants, golden_deciding, golden_releases, golden_sets):
    golden.add_typer(module.commands)

commands = typer.Typer()
commands.add_typer(golden, name="golden")
