"""A criterion becomes each tool's own model-graded check."""

import json

from curation.golden.exporters.export import warnings_of
from tests.exports.releases import exported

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


def test_promptfoo_renders_no_template_that_a_case_holds():
    live = "{{ env.KEY }} {% if %} {# #}"
    case = {"input": live, "reference": live, "checks": [KIND | {"value": live}]}
    rubric = exported("promptfoo", case)[0][0]["assert"][0]["value"]
    assert not any(tag in rubric for tag in ("{{", "{%", "{#"))
