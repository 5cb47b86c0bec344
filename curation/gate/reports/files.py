"""A report as the JSON that `--baseline` reads, and as a table."""

import json

from curation.errors import BadInput
from curation.logs.files.delimited import write_csv
from curation.logs.files.locations import InputFile
from curation.model.json_line import json_line
from curation.model.run_report import FORMAT_VERSION, CaseResult, RunReport

_COLUMNS = (
    *("id", "status", "change", "score", "passes", "fails", "errors", "critical"),
    *("checks", "expected", "got", "why", "output", "tokens", "cost_usd", "slowest_ms"),
)


def read_report(file: InputFile) -> RunReport:
    advice = "Name the file that `goldsift gate --report FILE` wrote."
    try:
        with file.open() as stream:
            written = json.load(stream)
    except (ValueError, RecursionError):
        raise BadInput(
            f"{file.name} is not a report: it is not one JSON object. {advice}"
        ) from None
    if not isinstance(written, dict) or written.get("format") != "goldsift-run":
        raise BadInput(f"{file.name} is not a report. {advice}")
    if isinstance(version := written.get("format_version"), int) and version > FORMAT_VERSION:
        raise BadInput(f"{file.name} was written by a newer Goldsift. Upgrade to read it.")
    report = RunReport.checked(written, where=f"{file.name} is damaged")
    if len({each.id for each in report.cases}) < len(report.cases):
        raise BadInput(f"{file.name} is damaged: it lists a case twice.")
    return report


def report_json(report: RunReport) -> str:
    """A line for each field and each case, so that a baseline kept in Git has readable diffs."""
    fields = report.as_json()
    cases = fields.pop("cases")
    assert isinstance(cases, list)
    head = "".join(f' "{name}": {json_line(value)},\n' for name, value in fields.items())
    lines = ",\n".join(f"  {json_line(each)}" for each in cases)
    return f'{{\n{head} "cases": [\n{lines}\n ]\n}}\n'


def report_csv(report: RunReport) -> str:
    return write_csv(_COLUMNS, map(_row, report.cases))


def _row(case: CaseResult) -> list[object]:
    return [
        *(case.id, case.status, case.change),
        None if case.score is None else round(float(case.score), 4),
        *(case.passes, case.fails, case.errors, "yes" if case.is_critical else ""),
        "\n".join(each.check + " (advisory)" * each.advisory for each in case.failures),
        "\n".join(each.expected for each in case.failures),
        "\n".join(each.got for each in case.failures),
        *(case.why, case.quote, case.tokens, case.cost_usd, max(case.latencies_ms, default=None)),
    ]
