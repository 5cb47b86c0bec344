"""The entry point, and the one place where errors become exit codes.

Command modules import the use cases inside their functions, so that `--help` answers at once.
"""

import io
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from curation.cli.admin import audit, backups, privacy, serve, setup, tokens, users
from curation.cli.common.invocation import Invocation, with_invocation
from curation.cli.common.output import warn
from curation.cli.gate import commands
from curation.cli.golden import commands as golden
from curation.cli.judges import definitions
from curation.cli.logs import flags, imports, traffic
from curation.cli.metrics import agreement
from curation.cli.review import categories, labels, queues, rubrics, samples
from curation.errors import BadInput, GoldsiftError, Unavailable

REFUSED = 2

app = typer.Typer(
    help="Review your LLM's conversations, measure agreement, and release golden test sets.",
    no_args_is_help=True,
    add_completion=False,
    # A traceback's local variables may hold unredacted text.
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
)
queues.queue.add_typer(samples.commands)
for module in (
    setup,
    serve,
    users,
    imports,
    traffic,
    queues,
    flags,
    tokens,
    rubrics,
    categories,
    labels,
    definitions,
    agreement,
    golden,
    commands,
    privacy,
    audit,
    backups,
):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"goldsift {version('goldsift')}")
        raise typer.Exit


@app.callback()
@with_invocation
def _before_any_command(
    _invocation: Invocation,
    _version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # JSON and CSV are UTF-8, whatever the platform's default for a pipe is.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        _refuse_undecodable(sys.argv[1:] if arguments is None else arguments)
        with _output_delivered():
            app(arguments, prog_name="goldsift")
    except GoldsiftError as error:
        warn(f"Error: {error}")
        sys.exit(REFUSED)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        warn(f"Error: {place}{error.strerror or error}")
        sys.exit(REFUSED)


@contextmanager
def _output_delivered() -> Iterator[None]:
    """Left to Python's exit, output that meets a full disk would end in code 120 and no advice."""
    try:
        yield
    finally:
        try:
            print(end="", flush=True)
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            if not isinstance(error, BrokenPipeError):
                raise Unavailable(
                    f"The output is cut short: {error.strerror}. Make room for it."
                ) from None


def _refuse_undecodable(arguments: list[str]) -> None:
    """Python hands on such bytes as lone surrogates, which nothing can store or print."""
    for number, argument in enumerate(arguments, start=1):
        if re.search(r"[\ud800-\udfff]", argument):
            raise BadInput(f"Argument {number} is not UTF-8 text. Check the terminal's encoding.")
