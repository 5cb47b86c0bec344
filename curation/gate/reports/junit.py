"""A report as JUnit XML, with a test for each case and one for the gate's own outcome."""

import re
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from curation.gate.reports import wording
from curation.model.run_report import CaseResult, RunReport

_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")
_OF_A_STATUS = {"failed": "failure", "errored": "error", "passed": None}
_OF_AN_OUTCOME = {"regression": "failure", "cannot_tell": "error", "pass": None}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def report_junit(report: RunReport) -> str:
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
    """A run can be red with no failed case, as when its cost grew."""
    test = SubElement(suite, "testcase", classname="goldsift", name="gate", time="0")
    if tag := _OF_AN_OUTCOME[report.outcome]:
        SubElement(test, tag, message=report.reasons[0]).text = "\n".join(report.reasons)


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
