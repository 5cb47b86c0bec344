"""Reads files that are made in memory, and grades replies to their cases."""

import io
import json

import openpyxl

from curation.checks.running import outcome_of, run_checks
from curation.golden.importers.options import CaseFileOptions, parse_columns
from curation.golden.importers.reading import read_cases
from curation.logs.files.locations import InputFile
from curation.model.output import Output


def imported(content, name="golden.csv", *columns, allow_weaker=False):
    if not isinstance(content, str | bytes):
        content, name = json.dumps(content, indent=1), "golden.json"
    file = InputFile.in_memory(name, content.encode() if isinstance(content, str) else content)
    return read_cases(file, CaseFileOptions(None, parse_columns(columns), allow_weaker))


def only_case(*given, **options):
    (case,) = imported(*given, **options).cases
    return case


def passes(case, reply, **more):
    return outcome_of(run_checks(case, Output(output=reply, **more))) == "pass"


def workbook(formats=(), **sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    for cell, number_format in dict(formats).items():
        book.worksheets[0][cell].number_format = number_format
    book.save(saved)
    return saved.getvalue()
