import csv
import io
import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from curation.golden.exporters.export import export_release
from curation.golden.exporters.promptfoo import for_ajv
from curation.golden.exporters.serialization import json_text, yaml_text
from curation.model.json_walk import strings_in
from tests.exports.releases import CALL, CHAT, GERMAN, exported, release_of

JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@pytest.mark.parametrize(
    ("tool", "key"),
    [
        ("deepeval", "expected_output"),
        ("inspect", "target"),
        ("pydantic-evals", "expected_output"),
        ("langfuse", "expectedOutput"),
        ("ragas", "reference"),
        ("behavtest", "expected"),
        ("csv", "expected_output"),
    ],
)
def test_the_reference_is_the_expected_output(tool, key):
    message = {"role": "assistant", "content": "", "tool_calls": [CALL]}
    (text, call), _ = exported(tool, {"reference": "ok"}, {"id": "d", "reference": message})
    assert text[key] == "ok"
    assert call[key] == message or json.loads(call[key]) == message


def test_promptfoo_gets_fields_as_variables_and_shared_checks_as_assertions():
    late = {"input": {"days": 70, "items": ["a", "b"]}, "expect": {"a": 1}, "reference": "ok"}
    (test,), report = exported("promptfoo", late, shared=[{"type": "max_cost_usd", "value": 1}])
    assert test["vars"] == {"days": 70, "items": ["a", "b"], "reference": "ok"}
    assert test["options"] == {"disableVarExpansion": True}
    assert [each["metric"] for each in test["assert"]] == ["fields", "contains", "max_cost_usd"]
    assert report.not_expressed == report.unchecked == ()


@pytest.mark.parametrize("text", ["{{ a }}", "{% a %}", "a #}", "file://a.txt", "package:a:b"])
def test_promptfoo_is_given_nothing_that_it_would_load_or_evaluate(text):
    checks = [{"type": kind, "value": text} for kind in ("contains", "not_contains")]
    inputs = {"top": text, "deep": [{"a": text}], "tool": {"$ref": "#/a"}}
    case = {"id": text, "input": inputs, "reference": text, "tags": [text], "checks": checks}
    (test,), report = exported("promptfoo", case)
    assert not any(live in json.dumps(test) for live in ("{{", "{%", "#}", '"$ref"'))
    assert not any(each.startswith(("file:", "package:")) for each in strings_in(test))
    assert {name: json.loads(value) for name, value in test["vars"].items()} == inputs | {
        "reference": text
    }
    assert report.not_expressed == ()


def test_inspect_gets_a_target_that_is_not_found_in_every_output():
    cases = {"checks": [GERMAN]}, {"id": "d", "checks": [GERMAN], "reference": "Ja"}
    (bare, referenced), report = exported("inspect", *cases)
    assert report.unchecked == ("c", "d")
    assert (bare["target"][:13], referenced["target"]) == ("A good output", "Ja")


def test_a_conversation_keeps_its_calls_documents_and_tools():
    (sample,), _ = exported("inspect", {"input": CHAT})
    call = {"id": "t1", "function": "find", "arguments": {"id": 7}}
    assert sample["input"][1:] == [
        {"role": "assistant", "content": "", "tool_calls": [call]},
        {"role": "tool", "content": "Sent.", "tool_call_id": "t1", "function": "find"},
    ]
    (golden,), _ = exported("deepeval", {"input": CHAT})
    assert golden["input"] == 'user: Where is 7?\n\nassistant: find({"id": 7})\n\ntool: Sent.'
    assert golden["retrieval_context"] == ["It takes two days."]
    assert sample["metadata"]["input"] == golden["additional_metadata"]["input"] == CHAT


def test_a_lone_question_loses_none_of_the_fields_beside_it():
    question = [{"role": "user", "content": "Refund?"}]
    cases = {"input": {"messages": question}}, {"id": "d", "input": {"messages": question, "n": 7}}
    (lone, with_more), _ = exported("ragas", *cases)
    assert lone["user_input"] == "Refund?"
    assert json.loads(with_more["user_input"]) == cases[1]["input"]


def test_pydantic_evals_checks_the_flat_fields_and_lists_the_nested():
    (case,), report = exported(
        "pydantic-evals", {"expect": {"a": 7, "b": {"c": 2}, "d": True}, "checks": []}
    )
    assert case["evaluators"][0]["Contains"]["value"] == {"a": 7, "d": True}
    assert [each.check for each in report.not_expressed] == ['Has b = {"c": 2}']


def test_behavtest_gets_ids_that_it_accepts_and_each_scorer_once():
    checks = [
        {"type": "tool_called", "name": "find"},
        *({"type": "max_latency_ms", "value": most} for most in (900, 2000)),
        {"type": "retrieval", "value": ["shipping"], "metric": "mrr", "min": 0.5},
    ]
    two = [checks[0], {"type": "tool_called", "name": "cancel"}]
    cases = {"id": "a b", "checks": checks}, {"id": "a/b", "checks": two}
    (first, second), report = exported("behavtest", *cases)
    assert first["id"][:4] == second["id"][:4] == "a-b."
    assert first["id"] != second["id"]
    assert first["scorerConfig"] == {
        "toolCalled": {"tool": "find"},
        "latencyCost": {"maxLatencyMs": 900},
        "retrieval": {"metric": "mrr", "k": 5, "min": 0.5},
    }
    assert first["expectedDocs"] == ["shipping"]
    assert report.not_expressed[0].check == "Calls cancel"


def test_no_cell_of_a_table_is_a_formula():
    release = release_of({"id": "@id", "input": "=1+1", "reference": "-2+3", "description": "\t=a"})
    text = export_release(release, "csv", ".csv").content.decode()
    (row,) = csv.DictReader(io.StringIO(text, newline=""))
    assert list(row.values())[:3] == ["'@id", "'=1+1", "'-2+3"]
    assert (row["description"], json.loads(row["checks"])[0]["value"]) == ("'\t=a", "ok")


@given(JSON_VALUES)
def test_yaml_and_json_read_back_as_they_were(value):
    assert yaml.safe_load(yaml_text([value])) == [value] == json.loads(json_text([value]))
    assert len(json_text(value, indent=None).splitlines()) == 1


@pytest.mark.parametrize("text", ["1e3", "0o17", "y", "No", "null", "2026-01-05", "<<", "1:30"])
def test_yaml_quotes_what_either_version_takes_for_something_else(text):
    assert yaml_text([text]) == f'- "{text}"\n'


def test_a_schema_is_given_to_ajv_only_if_it_means_the_same_there():
    defined = {"$defs": {"A": {"type": "string", "format": "email"}}}
    inlined = {"items": {"allOf": [{"type": "string"}, {}]}}
    assert for_ajv(defined | {"items": {"$ref": "#/$defs/A"}}) == inlined
    assert for_ajv({"$defs": {"A": {"items": {"$ref": "#/$defs/A"}}}, "$ref": "#/$defs/A"}) is None
    assert for_ajv({"prefixItems": [True]}) is None
    assert for_ajv({"$ref": "other.json"}) is None
