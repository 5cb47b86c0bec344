"""Reads labels and verdicts as people keep them, and writes them as answers tables."""

from curation.logs.answer_tables.cells import answers_csv
from curation.logs.answer_tables.choices import Expected, TableChoices
from curation.logs.answer_tables.labels_and_verdicts import read_labels_and_verdicts
from curation.logs.answer_tables.logged import Logged, logged_rows
from curation.logs.answer_tables.reading import AnswerTable, read_answers

__all__ = [
    "AnswerTable",
    "Expected",
    "Logged",
    "TableChoices",
    "answers_csv",
    "logged_rows",
    "read_answers",
    "read_labels_and_verdicts",
]
