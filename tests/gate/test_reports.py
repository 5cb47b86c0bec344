import csv
import io
import shlex
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from curation.checks.registry import KIND_BY_TYPE
from curation.gate.reports import wording
from curation.gate.reports.files import read_report, report_csv, report_json, report_junit
from curation.gate.reports.text import report_markdown, report_text
from curation.logs.files.locations import InputFile
from tests.gate.scenes import case, gated, lines, unsealed

FORMATS = (report_json, report_csv, report_junit, report_markdown, report_text)
PERSONAL = ("Okonkwo", "okonkwo", "4111")
SAID = 'Yes, "Mrs Adaeze Okonkwo paid with 4111 1111 1111 1111" [adaeze.okonkwo@example.com].'
MARKUP = "=1+1 ``` ![x](http://127.0.0.1/x) <img src=x> @team | ]]> ##[error]"
CHECKS = [
    {"type": "contains", "value": "never"},
    {"type": "not_contains", "value": "paid"},
    {"type": "regex", "value": "^never"},
    {"type": "not_regex", "value": r"1111\""},
    {"type": "length", "max": 1, "field": "reply"},
    {"type": "refusal"},
    {"type": "language", "value": "de", "field": "reply"},
    {"type": "similarity", "field": "reply"},
    {"type": "valid_json"},
    {"type": "json_schema", "value": {"additionalProperties": {"type": "number"}}},
    {"type": "citations_exist"},
    {"type": "quotes_exist"},
    {"type": "tool_called", "name": "pay", "arguments": {"to": "nobody"}},
    {"type": "tool_called", "name": "other"},
    {"type": "tool_not_called", "name": "pay"},
    {"type": "python", "function": "is_short"},
]


def everything(report):
    return "\n".join(written(report) for written in FORMATS)


@pytest.mark.parametrize("quote", [False, True])
def test_no_format_holds_an_unredacted_output(quote, tmp_path):
    (module := tmp_path / "own.py").write_text("def is_short(_, out): return False, out.text")
    cases = [case(f"c{n}", checks=CHECKS, reference={"reply": "No."}) for n in range(3)]
    calls = [{"name": "pay", "arguments": {"to": SAID}}, {"name": "adaeze.okonkwo@example.com"}]
    rest = {"tool_calls": calls, "documents": [], "model": "adaeze.okonkwo@example.com"}
    outputs = [
        {"id": "c0", "output": SAID} | rest,
        {"id": "c1", "output": {"decision": SAID, "reply": SAID, SAID: SAID}} | rest,
        {"id": "c2", "error": SAID},
        {"id": "adaeze.okonkwo@example.com", "output": ""},
    ]
    report = gated(outputs, unsealed(cases), plan={"quote": quote, "functions": str(module)})
    failed = {failure.check for each in report.cases for failure in each.failures}
    assert failed == {"fields", *(each["type"] for each in CHECKS)} <= set(KIND_BY_TYPE)
    assert [each for each in PERSONAL if each in everything(report)] == []
    assert all(("<CARD_1>" in str(each.quote)) == quote for each in report.cases)


def test_a_value_is_shown_unquoted_only_if_the_release_holds_it():
    release = unsealed([case("c0"), case("c1", expect={"decision": "refund"})])
    assert [each.failures[0].got for each in gated("F P", release).cases] == [
        'decision is "refund"',
        'decision is "deny"',
    ]
    assert gated("F").cases[0].failures[0].got == "decision is another text (left out)"
    assert gated("F", plan={"quote": True}).cases[0].failures[0].got == 'decision is "refund"'


@pytest.fixture(scope="module")
def marked_up():
    release = unsealed([case(MARKUP, tags=[MARKUP]), case("c1"), case("c2")])
    outputs = [{"id": MARKUP, "output": f"\x1b[2J\n::error::\n{MARKUP}"}, *lines("- E P")]
    return gated(outputs, release, plan={"quote": True, "run_tags": {MARKUP: MARKUP}})


def test_users_text_is_only_ever_code_in_markdown(marked_up):
    blocks = MarkdownIt("commonmark").enable("table").parse(report_markdown(marked_up))
    tokens = [each for block in blocks for each in block.children or [block]]
    assert {each.type for each in tokens if "@team" in each.content} == {"fence", "code_inline"}
    assert not {"image", "link_open", "html_inline", "html_block"} & {e.type for e in tokens}


def test_no_output_can_start_a_line_of_a_ci_log(marked_up):
    text = report_text(marked_up)
    assert "##[" not in text
    assert not any(line.lstrip().startswith("::") for line in text.splitlines())


def test_junit_parses_and_tells_failures_from_errors(marked_up):
    suite = ElementTree.fromstring(report_junit(marked_up))[0]
    found = {test.get("name"): [each.tag for each in test] for test in suite.iter("testcase")}
    assert found == {"gate": ["failure"], MARKUP: ["failure"], "c1": ["error"], "c2": []}
    assert [suite.get(name) for name in ("tests", "failures", "errors")] == ["4", "2", "1"]


def test_no_cell_is_a_formula(marked_up):
    rows = list(csv.DictReader(io.StringIO(report_csv(marked_up))))
    assert [row["id"] for row in rows] == [f"'{MARKUP}", "c1", "c2"]


def test_a_report_reads_back_as_it_was(marked_up):
    run = gated("PF P", baseline=gated("PP P"))
    for report in (marked_up, run, gated([], unsealed(0))):
        assert read_report(InputFile.in_memory("r", report_json(report).encode())) == report


def test_a_pull_request_comment_stays_under_githubs_limit():
    many = [{"type": "contains", "value": f"{n} {'word ' * 90}"} for n in range(30)]
    release = unsealed([case(f"c{n}", checks=many) for n in range(40)])
    assert len(report_markdown(gated("F " * 40, release))) < 65_536


def test_a_flaky_case_comes_with_a_command_that_a_shell_reads_as_meant():
    name = "it's $(odd)"
    report = gated(lines("PFP", id=name), unsealed([case(name)]))
    [command] = wording.flaky_commands(report)
    reason = "Flaky: passed 2 of 3 attempts"
    assert shlex.split(command)[1:] == ["golden", "quarantine", "refunds", name, "--reason", reason]
