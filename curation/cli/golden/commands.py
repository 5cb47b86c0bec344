"""The golden commands, in the order that their help lists them."""

import typer

from curation.cli.golden import decisions, exports, proposals, releases, sets, variants
from curation.cli.golden.group import golden

for module in (
    proposals,
    variants,
    decisions,
    releases,
    sets,
    exports,
):
    golden.add_typer(module.commands)

commands = typer.Typer()
commands.add_typer(golden, name="golden")
