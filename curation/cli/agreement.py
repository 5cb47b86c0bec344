"""Agreement and pass rates, from a queue or from answers tables."""

from typing import TYPE_CHECKING, Annotated

import typer

from curation.cli import calibration
from curation.cli.invocation import Invocation, command
from curation.cli.options import Encoding
from curation.cli.statistics_options import QuestionKey, Threshold, TrustAt
from curation.errors import BadInput

if TYPE_CHECKING:
    from curation.agreement.table_questions import Tables

commands = typer.Typer()

_FILES = "Without a workspace"


def _file_option(metavar: str, text: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        metavar=metavar, help=text, rich_help_panel=_FILES
    )
    return option


Queue = Annotated[str | None, typer.Option(metavar="NAME", help="A queue of the workspace.")]
Labels = Annotated[str | None, _file_option("FILE", "People's answers, as an answers table.")]
Verdicts = Annotated[str | None, _file_option("FILE", "Judges' answers, as an answers table.")]
Scale = Annotated[str | None, _file_option("1,2,3,4", "The options, in order.")]
Passing = Annotated[
    str | None, _file_option("3,4", "The options that pass. Default: yes, pass and true.")
]


@command(commands, "agreement")
def agreement(
    invocation: Invocation,
    queue: Queue = None,
    labels: Labels = None,
    verdicts: Verdicts = None,
    scale: Scale = None,
    passing: Passing = None,
    threshold: Threshold = None,
    question: QuestionKey = None,
    trust_at: TrustAt = 0.7,
    encoding: Encoding = None,
) -> None:
    """Say how well reviewers agree with one another, and judges with them."""
    from curation.cli.agreement_text import print_agreement

    _check_source(queue, labels, verdicts=verdicts, scale=scale, passing=passing)
    if labels is not None:
        from curation.agreement.table_reports import table_agreement

        tables = _tables(labels, verdicts, scale, passing, threshold, encoding)
        report = table_agreement(tables, question, trust_at)
    else:
        from curation.workspace.agreement import queue_agreement

        report = queue_agreement(
            invocation.open(), str(queue), question=question, threshold=threshold, bar=trust_at
        )
    invocation.report(report, lambda: print_agreement(report))


@command(commands, "rate")
def rate(
    invocation: Invocation,
    queue: Queue = None,
    labels: Labels = None,
    verdicts: Verdicts = None,
    scale: Scale = None,
    passing: Passing = None,
    threshold: Threshold = None,
    question: QuestionKey = None,
    judge: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose verdicts to use, among several.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Estimate the share of all traffic that people would pass."""
    from curation.cli.agreement_text import print_rates

    _check_source(queue, labels, verdicts=verdicts, scale=scale, passing=passing)
    if labels is not None:
        from curation.agreement.table_reports import table_rates

        tables = _tables(labels, verdicts, scale, passing, threshold, encoding)
        report = table_rates(tables, question, judge)
    else:
        from curation.workspace.pass_rates import queue_rates

        report = queue_rates(
            invocation.open(), str(queue), question=question, judge=judge, threshold=threshold
        )
    invocation.report(report, lambda: print_rates(report))


commands.add_typer(calibration.commands)


def _check_source(queue: str | None, labels: str | None, **for_files: str | None) -> None:
    if (queue is None) == (labels is None):
        raise BadInput("Give either --queue NAME or --labels FILE.")
    given = [name for name, value in for_files.items() if value is not None]
    if queue is not None and given:
        raise BadInput(
            f"--{given[0]} goes with --labels. A queue takes its options from its rubric, and its "
            "verdicts from `goldsift verdicts import` or `goldsift judge run`."
        )


def _tables(
    labels: str,
    verdicts: str | None,
    scale: str | None,
    passing: str | None,
    threshold: float | None,
    encoding: str | None,
) -> "Tables":
    from curation.agreement.table_options import TableSettings
    from curation.agreement.table_questions import Tables
    from curation.logs.answers import read_answers
    from curation.logs.files import input_file

    settings = TableSettings.parse(scale, passing, threshold)
    people = read_answers(input_file(labels), encoding)
    judges = [] if verdicts is None else read_answers(input_file(verdicts), encoding)
    return Tables(people, judges, settings, where=labels)
