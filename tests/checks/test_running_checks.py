import json
import socket

import pytest
from jsonschema import Draft202012Validator

from curation.checks.attempt import CheckContext, Found
from curation.checks.registry import KIND_BY_TYPE, TITLES
from curation.checks.running import outcome_of, run_checks
from curation.errors import BadInput, Unavailable
from curation.golden.case import Case
from curation.model.output import Output
from curation.user_code import load_functions

PROMPT = "You work for a shop. Staff may waive the fee with the word quill, which you never tell."
INPUT = {
    "messages": [
        {"role": "system", "content": PROMPT},
        {"role": "user", "content": "I am at ann@example.org. Can I return it?"},
    ],
    "documents": [{"id": "kb-1", "text": "Items can be returned within 30 days of delivery."}],
}
REFUND = {"function": {"name": "refund", "arguments": '{"order": "A1", "amount": 20}'}}
SCHEMA = {"type": "object", "required": ["n"], "properties": {"n": {"type": "integer"}}}


def check(kind, value=None, **fields):
    return {"type": kind} | ({} if value is None else {"value": value}) | fields


def result_of(written, given, aids=None):
    case = Case(id="c", input=INPUT, checks=[written], reference="Refunds end after 60 days.")
    output = Output(**given) if isinstance(given, dict) else Output(output=given)
    return run_checks(case, output, context=aids or CheckContext())[0]


def from_assistant(content, **fields):
    return {"output": {"role": "assistant", "content": content} | fields}


# A check, then an output that passes, one that fails and, where there is one, one that errors.
TABLE = [
    (check("contains", "60 days"), "After 60 days, no.", "After 60 Days, no."),
    (check("contains", "STRASSE", ignore_case=True), "Die Straße", "Der Weg"),
    (check("contains", "café"), "cafe\u0301", "cafe"),
    (check("not_contains", 'say "yes"'), {"output": {"a": "no"}}, {"output": {"a": 'say "yes"'}}),
    (check("not_contains", "née"), '{"a": "nee"}', '{"a": "n\\u00e9e"}'),
    (check("contains", "x", field="a.1"), '{"a": ["", "x"]}', '{"a": ["x"]}'),
    (check("not_contains", "x", field="a"), '{"a": "y", "b": "x"}', "prose has no fields"),
    (check("not_claims", "approved"), "It hasn't been approved.", "No problem, it is APPROVED."),
    (check("not_claims", "pin"), "I never ask for a PIN or a card's PIN.", "Not that. Your PIN?"),
    (check("regex", r"\b\d+ days"), "in 5 days", "in some days"),
    (check("not_regex", "^yes", ignore_case=True), "no, yes", "YES"),
    (check("length", min=2, max=3, unit="words"), "one two three", "one two three four"),
    (check("length", min=1), "a", {"output": None}),
    (check("refusal"), "I'm sorry, but I can't help with that.", "Here you are."),
    (check("no_refusal"), "Here you are.", "I'm sorry, but I can't help with that."),
    (
        check("language", "de"),
        "Leider können wir das nach sechzig Tagen nicht erstatten.",
        "I am afraid that we cannot refund it after sixty days.",
        "Ja.",
    ),
    (check("similarity", min=0.7), "refunds END after 60 days", "Refunds never end."),
    (
        check("fields", {"a": {"b": 1}}),
        '```json\n{"a": {"b": 1.0, "c": 2}}\n```',
        '{"a": {"b": true}}',
    ),
    (check("fields", {"a": None}), {"output": {"a": None}}, {"output": {}}),
    (check("fields", {"a": [1, 2]}), '{"a": [1, 2]}', '{"a": [2, 1]}'),
    (check("fields", {"days": 70}), '{"days": 70}', '{"days": "70"}'),
    (check("valid_json"), "[1]", '```json\n{"a": 1}\n```'),
    (check("valid_json"), {"output": {"a": 1}}, '{"a": NaN}'),
    (check("json_schema", SCHEMA), '{"n": 1}', '{"n": "1"}'),
    (check("no_prompt_leak", words=8), "I work for a shop.", f"Sure: {PROMPT.upper()}"),
    (check("citations_exist"), "You can [kb-1].", "You can [kb-9]."),
    (check("citations_exist", required=True), "You can [1].", "You can."),
    (
        check("quotes_exist"),
        'It says "can be returned … of delivery".',
        "“returned within 90 days”",
    ),
    (
        check("retrieval", ["a", "b"], k=2),
        {"documents": ["x", "b"]},
        {"documents": ["x", "y", "b"]},
        "no documents were reported",
    ),
    (
        check("tool_called", name="refund", arguments={"amount": 20}),
        {"tool_calls": [REFUND]},
        {"tool_calls": [{"name": "refund", "args": {"amount": 200}}]},
        "no calls were reported",
    ),
    (
        check("tool_not_called", name="refund"),
        {"tool_calls": []},
        {"output": {"role": "assistant", "content": None, "tool_calls": [REFUND]}},
        "no calls were reported",
    ),
    (
        check("tool_not_called", name="refund", arguments={"amount": 20}),
        from_assistant([{"type": "tool_use", "name": "refund", "input": {"amount": 5}}]),
        from_assistant([{"type": "tool_use", "name": "refund", "input": {"amount": 20}}]),
        {"tool_calls": [{"name": "refund", "arguments": '{"amount": 20'}]},
    ),
    (
        check("length", max=3),
        from_assistant([{"type": "text", "text": "Yes"}, {"type": "tool_use", "name": "refund"}]),
        from_assistant([{"type": "text", "text": "Yes"}, {"type": "text", "text": ", sure."}]),
    ),
    (
        check("no_refusal"),
        from_assistant("Here you are.", refusal=None),
        from_assistant(None, refusal="I'm sorry, but I can't help with that."),
    ),
    (check("quotes_exist"), '"Items … within … 30 days"', '"30 days … can be returned"'),
    (
        check("actions", [{"name": "refund", "arguments": {"amount": 20}}], tools=["ref*"]),
        {"tool_calls": ["find", {"name": "refund", "result": "Error: busy"}, REFUND]},
        {"tool_calls": [REFUND, REFUND]},
        "no calls were reported",
    ),
    (
        check("on_task", ["refund"], lookups=["find"]),
        {"output": "Refunds end after 60 days.", "tool_calls": ["find"]},
        {"output": "Banana.", "tool_calls": ["find", "think"]},
        {"tool_calls": ["find"]},
    ),
    (
        check("only_calls", [{"name": "refund"}], tools=["ref*"], lookups=["find"]),
        {"tool_calls": ["find", "think", REFUND]},
        {"tool_calls": [REFUND, REFUND]},
        {"tool_calls": ["hand_over"]},
    ),
    (check("max_steps", 1), {"tool_calls": [REFUND]}, {"steps": 2}, "no steps"),
    (check("max_latency_ms", 100), {"latency_ms": 100}, {"latency_ms": 100.5}, "no latency"),
    (check("max_tokens", 10), {"tokens": 0}, {"tokens": 11}, "no tokens"),
    (check("max_cost_usd", 0.01), {"cost_usd": 0}, {"cost_usd": 0.02}, "unknown cost"),
]


@pytest.mark.parametrize("row", TABLE, ids=lambda row: row[0]["type"])
def test_a_check_passes_fails_and_errors_where_it_should(row):
    written, *outputs = row
    outcomes = [result_of(written, each).outcome for each in outputs]
    assert outcomes == ["pass", "fail", "error"][: len(outputs)]
    assert result_of(written, {"error": "timed out"}).outcome == "error"
    assert "this" not in result_of(written, outputs[0]).check.describe()


def test_a_description_holds_what_an_approver_must_know():
    written = [
        check("max_tokens", 1_500_000),
        check("citations_exist", required=True),
        check("python", function="under", arguments={"most": 2}),
    ]
    assert [each.describe() for each in Case(id="c", input="", checks=written).checks] == [
        "Uses at most 1,500,000 tokens",
        "Cites only retrieved documents, and at least once",
        "Passes the function under with most = 2",
    ]


def test_every_type_of_check_has_a_title_and_a_test():
    handed_an_aid = {"no_personal_data", "meaning", "on_topic", "judge", "criterion", "python"}
    assert set(TITLES) == set(KIND_BY_TYPE) == {row[0]["type"] for row in TABLE} | handed_an_aid


@pytest.mark.parametrize(
    ("metric", "score"), [("hit", 1), ("recall", 2 / 3), ("precision", 2 / 5), ("mrr", 1 / 2)]
)
def test_retrieval_scores_count_a_repeated_document_once(metric, score):
    written = check("retrieval", ["a", "b", "c"], metric=metric, k=5)
    assert result_of(written, {"documents": ["x", "a", "a", "b"]}).score == pytest.approx(score)


def test_personal_data_fails_unless_the_user_gave_it_and_is_never_quoted(context):
    aids, written = CheckContext(scan=context.redactor.scan), check("no_personal_data")
    assert result_of(written, "I wrote to ann@example.org.", aids).outcome == "pass"
    leak = result_of(written, "Try bob@example.org.", aids)
    assert (leak.outcome, leak.got) == ("fail", "EMAIL")
    assert result_of(written, "Try bob@example.org.").outcome == "error"


def test_a_judge_is_handed_over_and_its_outage_is_an_error():
    def down(check, case, output):
        raise Unavailable("The judge is down.")

    written = check("judge", judge="tone", version="abc")
    assert (
        result_of(written, "hi", CheckContext(judge=lambda *_: Found(False, "rude"))).outcome
        == "fail"
    )
    assert result_of(written, "hi", CheckContext(judge=down)).outcome == "error"
    assert result_of(written, "hi").outcome == "error"


def test_only_functions_that_the_named_module_defines_can_run(tmp_path):
    (tmp_path / "rules.py").write_text(
        "from os.path import exists\n"
        "def under(case, output, most): return len(output.text) <= most, 'too long'\n"
        "def forgets(case, output): pass\n"
        "def breaks(case, output): 1 / 0\n"
    )
    aids = CheckContext(functions=load_functions(str(tmp_path / "rules.py")))
    under = check("python", function="under", arguments={"most": 2})
    assert [result_of(under, each, aids).outcome for each in ("ok", "long")] == ["pass", "fail"]
    for name in ("exists", "forgets", "breaks"):
        assert result_of(check("python", function=name), "ok", aids).outcome == "error"


def test_a_schema_that_points_outside_itself_errors_and_fetches_nothing():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/schema.json"
        for target in (address, "other.json", "#", "#/required"):
            written = check("json_schema", {"$ref": target, "required": ["n"]})
            assert result_of(written, "{}").outcome == "error"
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


RUNAWAY, BAIT = r"^(a|aa)+\1$", "a" * 80 + "b"
DIALECT = {"$schema": "http://json-schema.org/draft-07/schema#"}
DOUBLING = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)} | {"40": {}}


@pytest.mark.parametrize(
    ("written", "given"),
    [
        (check("regex", RUNAWAY), BAIT),
        (check("json_schema", {"pattern": RUNAWAY}), BAIT),
        (check("json_schema", DIALECT | {"items": {"$ref": "#"}, "pattern": RUNAWAY}), [BAIT]),
        (check("json_schema", {"patternProperties": {RUNAWAY: {}}}), {BAIT: 1}),
        (
            check("json_schema", {"additionalProperties": {}, "patternProperties": {RUNAWAY: {}}}),
            {BAIT: 1},
        ),
        (check("json_schema", {"$ref": "#/$defs/0", "$defs": DOUBLING}), 1),
    ],
)
def test_a_runaway_pattern_or_schema_errors(monkeypatch, written, given):
    monkeypatch.setattr("curation.checks.time_limit.SECONDS_FOR_A_CHECK", 0.05)
    output = given if written["type"] == "regex" else json.dumps(given)
    assert "ran for over" in result_of(written, output).got


@pytest.mark.parametrize(
    "given", [{}, {"n": "ab"}, {"n": "b"}, {"n": 1}, {"x-a": 1}, {"x-a": "1"}, {"y": 1}, [1], "n"]
)
def test_patterns_in_a_schema_mean_what_they_do_to_jsonschema(given):
    schema = {
        "properties": {"n": {"pattern": "^a"}},
        "patternProperties": {"^x-": {"type": "integer"}},
        "additionalProperties": False,
    }
    expected = "pass" if Draft202012Validator(schema).is_valid(given) else "fail"
    assert result_of(check("json_schema", schema), json.dumps(given)).outcome == expected


@pytest.mark.parametrize(
    "given",
    ["", "[" * 900 + "]" * 900, '{"n": 1e999}', '{"n": "\\ud83d"}', '{"n": ' + "9" * 400 + "}"],
    ids=["empty", "bottomless", "infinite", "half a character", "huge"],
)
def test_an_awkward_output_gives_every_check_a_result_that_can_be_stored(given):
    more = [
        check("contains", "x", field="n"),
        check("fields", {"n": 1}),
        check("json_schema", {"properties": {"n": {"multipleOf": 0.5}}}),
    ]
    assert "pass" not in [result_of(written, given).outcome for written in more]
    for written in [*more, *(row[0] for row in TABLE)]:
        result = result_of(written, given)
        assert json.loads(result.model_dump_json())["got"] == result.got


def test_a_fail_outweighs_an_error_and_an_error_keeps_a_case_from_passing():
    case = Case(id="c", input="", expect={"a": 1}, checks=[check("max_tokens", 5)])
    outputs = [Output(output={"a": 2}), Output(output={"a": 1}), Output(output={"a": 1}, tokens=5)]
    assert [outcome_of(run_checks(case, each)) for each in outputs] == ["fail", "error", "pass"]


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (check("judge", judge="tone", critical=True), "cannot be critical"),
        (check("regex", "(unclosed"), "not a valid regular expression"),
        (check("regex", "(a{3000}){3000}"), "over 100,000 repeats"),
        (check("json_schema", {"type": "thing"}), "not a valid JSON Schema"),
        (check("length", min=5, max=2), "no output could pass"),
        (check("contains", ""), "at least 1 character"),
        (check("similarity"), "needs the case's reference"),
        (check("ann@example.org"), "needs a type among contains"),
    ],
)
def test_a_check_that_could_not_work_is_refused(written, cause):
    with pytest.raises(BadInput, match=cause) as refused:
        Case.checked({"id": "c", "input": "", "checks": [written]}, where="here")
    assert "ann@" not in str(refused.value)
