"""Importing and exporting reviewers' labels."""

import sys

from curation.cli.common.help import group
from curation.cli.common.invocation import Invocation, command
from curation.cli.common.options import AnswersFile, Encoding, QueueName
from curation.cli.common.output import print_json, warn
from curation.model.plurals import counted
from curation.workspace import review

labels = group("labels", "Import and export labels as answers tables.")


@command(labels, "import")
def import_(
    invocation: Invocation,
    file: AnswersFile,
    queue: QueueName,
    encoding: Encoding = None,
) -> None:
    """Store labels that were given elsewhere."""
    from curation.logs.files.locations import input_file

    counts = review.import_labels(invocation.open(), queue, input_file(file), encoding=encoding)
    if counts.rows_for_other_items:
        warn(f"Left out {counted(counts.rows_for_other_items, 'row')} about other items.")
    if counts.rows_for_other_questions:
        warn(f"Left out {counted(counts.rows_for_other_questions, 'row')} about other questions.")
    if counts.blank_rows:
        warn(f"No label was stored for {counted(counts.blank_rows, 'blank answer')}.")
    invocation.report(
        counts, f"Added {counted(counts.added, 'label')}. Already there: {counts.duplicate:,}."
    )


@command(labels, "export")
def export(invocation: Invocation, queue: QueueName) -> None:
    """Print a queue's labels as CSV."""
    from curation.logs.answer_tables import answers_csv

    rows = review.export_labels(invocation.open(), queue)
    if invocation.json:
        print_json([row.model_dump(exclude={"line", "output", "reason"}) for row in rows])
    else:
        sys.stdout.write(answers_csv(rows))
