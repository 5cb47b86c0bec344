"""Importing and exporting verdicts as answers tables."""

from typing import Annotated

import typer

from curation.cli.common.answer_options import ImportedQuestion, TableOptions
from curation.cli.common.help import group
from curation.cli.common.invocation import Invocation, command
from curation.cli.common.options import AnswersFile
from curation.cli.common.output import progress_bars, warn
from curation.workspace import judges

verdicts = group("verdicts", "Import and export judges' verdicts.")


@command(verdicts, "import")
def import_(
    invocation: Invocation,
    file: AnswersFile,
    table: TableOptions,
    queue: Annotated[
        str | None, typer.Option(help="Take the questions' wording and scope from this queue.")
    ] = None,
    rubric: Annotated[
        str | None, typer.Option(help="Take the questions' wording from this rubric.")
    ] = None,
    scope: Annotated[str, typer.Option(help="What was judged: conversation or last_reply.")] = "",
    source: Annotated[str, typer.Option(help="The --source that the logs were stored with.")] = "",
    version: Annotated[
        str, typer.Option(metavar="LABEL", help="Keep these apart, as a version of the judge.")
    ] = "",
    question: ImportedQuestion = "",
) -> None:
    """Store the verdicts of a judge that ran elsewhere. Importing twice adds nothing."""
    from curation.logs.files.locations import input_file

    given = {"queue": queue, "rubric": rubric, "scope": scope, "source": source, "version": version}
    options = judges.VerdictOptions.checked(given, where="The options")
    with progress_bars() as report:
        result = judges.import_verdicts(
            invocation.open(), input_file(file), options, table.choices(question), report=report
        )
    for warning in result.warnings():
        warn(warning)
    errors = (
        f" Of the added, {result.errored:,} are errors: marked so, or no answer to the question."
    )
    invocation.report(
        result.as_json(),
        f"Read {result.read:,} verdicts: {result.added:,} added, {result.duplicate:,} already "
        f"stored, {result.rejected:,} left out.{errors if result.errored else ''}",
    )


@command(verdicts, "export")
def export(
    invocation: Invocation,
    queue: Annotated[str | None, typer.Option(help="Only this queue's conversations.")] = None,
    judge: Annotated[str | None, typer.Option(help="Only this judge.")] = None,
    version: Annotated[
        int | None, typer.Option(help="That judge's version. Default: the one that answered last.")
    ] = None,
) -> None:
    """Print verdicts as CSV. Your later labels on those conversations are not blind."""
    from curation.logs.answer_tables import answers_csv

    rows = judges.export_verdicts(invocation.open(), queue=queue, judge=judge, version=version)
    columns = {"item_id", "rater", "question", "answer", "question_digest", "scope", "reason"}
    invocation.report(
        {"verdicts": [row.model_dump(include=columns) for row in rows]},
        lambda: print(answers_csv(rows), end=""),
    )
