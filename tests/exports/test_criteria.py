"""A criterion becomes each tool's own model-graded check."""

import json
import re

import pytest

from curation.golden.exporters.export import warnings_of
from curation.workspace.golden import download_export
from tests.exports.releases import exported, in_node
from tests.golden.screens import ann as ann
from tests.golden.steps import case, released

KIND, BRIEF = ({"type": "criterion", "value": each} for each in ("Is kind", "Is brief"))
CASE = {"checks": [KIND, BRIEF], "reference": "Hi there", "observed": "Go away"}


def test_each_tool_grades_criteria_itself_and_never_sees_the_failure():
    tools = ("promptfoo", "deepeval", "pydantic-evals", "behavtest", "ragas", "inspect")
    made = {tool: exported(tool, CASE) for tool in tools}
    record = {tool: records[0] for tool, (records, _) in made.items()}
    assert "Go away" not in json.dumps(record)
    assert not any(report.cannot_pass for _, report in made.values())

    graded, answered = record["promptfoo"]["assert"][:2]
    assert (graded["type"], answered["type"]) == ("llm-rubric", "javascript")
    assert all(each in graded["value"] for each in ("Is kind", "Hello", "Hi there"))
    metric = record["deepeval"]["additional_metadata"]["metrics"][0]
    assert (metric["metric"], metric["arguments"]["strict_mode"]) == ("GEval", True)
    assert metric["arguments"]["evaluation_params"] == ["input", "actual_output", "expected_output"]
    judge = record["pydantic-evals"]["evaluators"][1]["LLMJudge"]
    assert ("Is brief" in judge["rubric"], judge["include_expected_output"]) == (True, True)
    for rubric in (
        record["behavtest"]["scorerConfig"]["llmJudge"]["rubric"],
        record["ragas"]["rubrics"]["score1_description"],
        record["inspect"]["metadata"]["criteria"],
    ):
        assert "- Is kind\n- Is brief" in rubric
    assert "only advisory in the gate" in " ".join(warnings_of(made["promptfoo"][1]))


def test_promptfoo_fails_a_low_score_that_comes_without_a_verdict():
    assert exported("promptfoo", CASE)[0][0]["assert"][0]["threshold"] == 0.5


def test_an_empty_output_fails_whatever_the_grader_says():
    outputs = ["Hi", "🙂", '{"a": 1}', "", " \n", "{}", '[""]', "<think>Hi</think>"]
    wanted = [True] * 3 + [False] * 5
    metric = exported("deepeval", CASE)[0][0]["additional_metadata"]["metrics"][1]
    assert [bool(re.fullmatch(metric["arguments"]["pattern"], o)) for o in outputs] == wanted
    script = exported("promptfoo", CASE)[0][0]["assert"][1]["value"]
    run = "const holds = new Function('output', 'context', given.script);"
    run += "console.log(JSON.stringify(given.outputs.map(each => holds(each, {}).pass)));"
    outputs.append('{"error": "timeout"}')
    assert in_node(run, {"script": script, "outputs": outputs}) == [*wanted, False]


def test_the_export_says_that_pydantic_evals_fails_nothing_when_its_grader_errs():
    _, report = exported("pydantic-evals", CASE, {"id": "plain"})
    assert report.needs_model == ("c",)
    assert "evaluator_failures" in " ".join(warnings_of(report))
    _, report = exported("pydantic-evals", CASE, without=("criterion",))
    assert "evaluator_failures" not in " ".join(warnings_of(report))


def test_promptfoo_renders_no_template_that_a_case_holds():
    live = "{{ env.KEY }} {% if %} {# #}"
    case = {"input": live, "reference": live, "checks": [KIND | {"value": live}]}
    rubric = exported("promptfoo", case)[0][0]["assert"][0]["value"]
    assert not any(tag in rubric for tag in ("{{", "{%", "{#"))


WITH_ASSERTIONS = ("promptfoo", "deepeval", "pydantic-evals", "behavtest")
DRAFTED = [
    {"type": "not_contains", "value": "14 days"},
    {"type": "not_claims", "value": "password"},
    {"type": "not_regex", "value": r"again\.\s*$"},
    {"type": "no_refusal"},
    {"type": "meaning"},
    {"type": "on_topic", "allow_refusal": False},
    {"type": "no_personal_data", "critical": True},
]


@pytest.mark.parametrize("tool", WITH_ASSERTIONS)
def test_a_drafted_case_can_pass_and_the_export_says_what_a_model_decides(tool):
    [record], report = exported(tool, CASE | {"checks": DRAFTED})
    assert (report.cannot_pass, report.not_expressed) == ((), ())
    assert {"on_topic", "meaning", "no_refusal"} <= {each.type for each in report.model_graded}
    written = json.dumps(record)
    assert all(each in written for each in ("nor does a bare refusal", "Does not decline"))
    assert "not_expressed" not in written
    assert "may pass what the gate fails" in " ".join(warnings_of(report))


@pytest.mark.parametrize("tool", WITH_ASSERTIONS)
def test_no_model_is_brought_in_for_a_case_that_needs_none_or_asked_what_it_cannot_see(tool):
    _, report = exported(tool, CASE | {"checks": DRAFTED}, without=("on_topic", "meaning"))
    assert (report.model_graded, report.cannot_pass) == ((), ("c",))
    _, report = exported(tool, {"checks": [KIND, {"type": "python", "function": "mine"}]})
    assert (report.model_graded, report.cannot_pass) == ((), ("c",))


def test_the_app_leaves_out_a_type_of_check_and_says_so(context, ann):
    released(context, case(checks=[{"type": "language", "value": "de"}]))
    ann.open("golden", set="refunds", tab="releases", export="promptfoo")
    assert "will fail there on any output" in ann.said
    ann.app.multiselect[0].set_value(["language"])
    assert "does not check language" in ann.redraw().said
    assert "will fail there" not in ann.said
    file = download_export(context, "refunds", 1, "promptfoo", ".json", ["language"])
    assert b"not_expressed" not in file
