"""Reads people's labels and judges' verdicts together, so that their questions match."""

from dataclasses import replace

from curation.logs.answer_tables.choices import Expected, TableChoices
from curation.logs.answer_tables.reading import AnswerTable, read_answers
from curation.logs.files.locations import InputFile

_UNNAMED = "answer"


def read_labels_and_verdicts(
    labels: tuple[InputFile, TableChoices],
    verdicts: tuple[InputFile, TableChoices] | None,
    question: str | None = None,
) -> tuple[AnswerTable, AnswerTable]:
    """Read both, perhaps from one file. One that names no question answers the other's only one."""
    # Rows of two files cannot be paired by their lines, since either may have been sorted.
    by_line = verdicts is None or verdicts[0] is labels[0]
    known = {question: question} if question else {}
    expected = Expected(False, known, (), "reviewer", question or _UNNAMED, by_line)
    people = read_answers(*labels, expected)
    if verdicts is None:
        return people, AnswerTable([], [])

    asked = {row.question: row.question for row in people.rows}
    only = question or (next(iter(asked)) if len(asked) == 1 else "")
    known = {name: name for name in asked if name != _UNNAMED}
    judges = read_answers(*verdicts, Expected(True, known, (), "judge", only, by_line))
    judged = {row.question for row in judges.rows}
    if asked.keys() == {_UNNAMED} and len(judged) == 1 and _UNNAMED not in judged:
        people = read_answers(*labels, replace(expected, question=judged.pop()))
    return people, judges
