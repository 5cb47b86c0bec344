"""The golden commands, in the order that their help lists them."""

import typer

from curation.cli import (
    exports,
    golden_deciding,
    golden_proposing,
    golden_releases,
    golden_sets,
    golden_variants,
)
from curation.cli.golden_group import golden

for module in (
    golden_proposing,
    golden_variants,
    golden_deciding,
    golden_releases,
    golden_sets,
    exports,
):
    golden.add_typer(module.commands)

commands = typer.Typer()
commands.add_typer(golden, name="golden")
