"""A report as files for programs: the JSON that `--baseline` reads, CSV and JUnit XML."""

import json
import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from curation.errors import BadInput
from curation.gate.reports import wording
from curation.logs.files.delimited import write_csv
from curation.logs.files.locations import InputFile
from curation.model.json_line import json_line
from curation.model.run_report import FORMAT_VERSION, CaseResult, RunReport

_COLUMNS = (
    *("id", "status", "change", "score", "passes", "fails", "errors", "critical"),
    *("checks", "expected", "got", "why", "output", "tokens", "cost_usd", "slowest_ms"),
    "advisory_criteria",
)


def read_report(file: InputFile) -> RunReport:
    advice = "Give the JSON report that a run of the gate wrote."
    hint = "Name the file that `goldsift gate --report FILE` wrote."
    try:
        with file.open() as stream:
            written = json.load(stream)
    except (ValueError, RecursionError):
        raise BadInput(
            f"{file.name} is not a report: it is not one JSON object. {advice}", hint=hint
        ) from None
    if not isinstance(written, dict) or written.get("format") != "goldsift-run":
        raise BadInput(f"{file.name} is not a report. {advice}", hint=hint)
    if isinstance(version := written.get("format_version"), int) and version > FORMAT_VERSION:
        raise BadInput(f"{file.name} was written by a newer Goldsift. Upgrade to read it.")
    report = RunReport.checked(written, where=f"{file.name} is damaged")
    if len({each.id for each in report.cases}) < len(report.cases):
        raise BadInput(f"{file.name} is damaged: it lists a case twice.")
    return report


def report_json(report: RunReport) -> str:
    """JSON with one line per field and per case, so that a baseline diffs well in Git."""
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
        case.advisory_criteria or None,
    ]


_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_OF_A_STATUS = {"failed": "failure", "errored": "error", "passed": None}
_OF_AN_OUTCOME = {"regression": "failure", "cannot_tell": "error", "pass": None}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def report_junit(report: RunReport) -> str:
    """JUnit XML, with a test for each case and one for the gate's own outcome."""
    root = Element("testsuites", name="goldsift")
    suite = SubElement(root, "testsuite", name=wording.subject(report))
    suite.set("timestamp", f"{report.ran_at:%Y-%m-%dT%H:%M:%S}")
    properties = SubElement(suite, "properties")
    marks = {"outcome": report.outcome, "commit": report.commit or ""}
    for name, value in (*marks.items(), *report.run_tags.items()):
        SubElement(properties, "property", name=name, value=value)
    _add_outcome(suite, report)
    for case in report.cases:
        _add_case(suite, case, report.set)
    for element in (root, suite):
        element.set("tests", str(len(report.cases) + 1))
        for name, tag in _COUNTS.items():
            element.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    indent(root)
    text = _NOT_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'


def _add_outcome(suite: Element, report: RunReport) -> None:
    """Add the gate's outcome as a test. A run can fail with no failed case, as on cost."""
    test = SubElement(suite, "testcase", classname="goldsift", name="gate", time="0")
    if tag := _OF_AN_OUTCOME[report.outcome]:
        SubElement(test, tag, message=report.reasons[0]).text = "\n".join(report.reasons)
    if report.notes:
        SubElement(test, "system-out").text = "\n".join(report.notes)


def _add_case(suite: Element, case: CaseResult, set_name: str) -> None:
    seconds = f"{sum(case.latencies_ms) / 1000:.3f}"
    test = SubElement(suite, "testcase", classname=set_name, name=case.id, time=seconds)
    tag = _OF_A_STATUS.get(case.status, "skipped")
    if tag == "failure":
        first = case.failures[0]
        message = wording.one_line(f"Expected: {first.expected}. Got: {first.got}")
        SubElement(test, tag, message=message).text = "\n".join(wording.case_lines(case))
    elif tag:
        message = wording.one_line(": ".join(filter(None, [case.status, case.why])))
        SubElement(test, tag, message=message)
