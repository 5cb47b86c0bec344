"""No tool passes a case on checks that it did not make, or on an output that the gate fails."""

import json
import random
import re

import pytest

from curation.golden.exporters.export import export_release
from tests.exports.releases import GERMAN, exported, in_node, passes_the_gate, release_of
from tests.gate.test_replies import CALLING

CALLED = {"type": "tool_called", "name": "find"}
NOT_CALLED = {"type": "tool_not_called", "name": "wipe"}
QUICK = {"type": "max_latency_ms", "value": 900}
SAYS = {"type": "contains", "value": "approved"}
STAND_INS = {
    "promptfoo": "pass: false, score: 0",
    "deepeval": "(?#not_expressed)(?!)",
    "pydantic-evals": '"IsInstance": {"type_name": "Cannot tell',
    "behavtest": '"tool": "(not_expressed)"',
}
PIECES = [
    *("a", "b", "é", "e\u0301", "ß", "SS", "/", '"', "<", " ", "\n", "\u200b"),
    *("<think>", "</think>", "\n</think>\n", "<thinking>", "</thinking>"),
]


@pytest.mark.parametrize("tool", STAND_INS)
def test_a_case_with_a_check_left_out_has_an_assertion_that_always_fails(tool):
    carried = NOT_CALLED if tool == "deepeval" else CALLED
    cases = [
        {"id": "whole", "checks": [carried]},
        {"id": "part", "checks": [carried, GERMAN]},
        {"id": "none", "checks": [GERMAN], "reference": "Ja"},
    ]
    for without, wanted in (((), ("part", "none")), (["language"], ("none",))):
        records, report = exported(tool, *cases, without=without)
        assert report.cannot_pass == wanted
        has_stand_in = [STAND_INS[tool] in json.dumps(each) for each in records]
        assert has_stand_in == [case["id"] in wanted for case in cases]


@pytest.mark.parametrize(
    ("tool", "checks"),
    [
        ("pydantic-evals", [QUICK]),
        ("pydantic-evals", [CALLED, {"type": "max_steps", "value": 1}]),
        ("behavtest", [NOT_CALLED, QUICK]),
        ("deepeval", [{"type": "not_regex", "value": "^Sorry"}]),
        ("deepeval", [{"type": "not_regex", "value": r"sorry\s"}]),
    ],
)
def test_an_assertion_that_passes_more_than_our_check_is_not_used(tool, checks):
    assert exported(tool, {"checks": checks})[1].cannot_pass == ("c",)


def in_deepeval(check, output):
    """As its PatternMatchMetric does."""
    (golden,), _ = exported("deepeval", {"checks": [check]})
    patterns = (each["arguments"] for each in golden["additional_metadata"]["metrics"])
    return all(
        re.fullmatch(each["pattern"], output.strip(), re.IGNORECASE * each["ignore_case"])
        for each in patterns
        if "pattern" in each
    )


def test_deepeval_passes_nothing_that_the_gate_fails_and_agrees_with_it_on_plain_text():
    chance, verdicts = random.Random(3), []
    for _ in range(150):
        check = {
            "type": chance.choice(["contains", "not_contains", "regex", "not_regex"]),
            "value": "".join(chance.choices(PIECES[:9], k=chance.randint(1, 2))),
            "ignore_case": chance.random() < 0.5,
        }
        for _ in range(10):
            text = "".join(chance.choices(PIECES, k=chance.randint(0, 7)))
            output = chance.choice([text, text, json.dumps({"x": text})])
            passed, should = in_deepeval(check, output), passes_the_gate(check, output)
            assert should or not passed, (check, output)
            is_plain = output == text and text.isascii() and check["value"].isascii()
            # A closing tag without its opening one is read in doubt, and a doubt fails.
            if is_plain and not re.search(r"(?s)(^|>)((?!<think>).)*</think>", text.lstrip()):
                assert passed == should, (check, output)
            verdicts.append(passed)
    assert 0.1 < sum(verdicts) / len(verdicts) < 0.9


def test_deepeval_searches_the_answer_alone():
    assert in_deepeval(SAYS, "<think>No.</think>\nIt is approved.")
    assert in_deepeval(SAYS | {"type": "not_contains"}, "<think>Is it approved?</think>No.")
    assert not in_deepeval(NOT_CALLED, "<think>Cut off")
    for other in ("[THINK]approved[/THINK]No.", "approved</think>No.", '["<think>approved"]'):
        assert not in_deepeval(SAYS, other)
    assert not [shape for shape in CALLING if in_deepeval(SAYS, json.dumps(CALLING[shape]))]


def in_behavtest(checks, *attempts):
    """For each attempt: whether the module's own scorers pass it, or "error"."""
    module = export_release(release_of({"checks": checks}), "behavtest", ".mjs").content.decode()
    program = """
    const address = 'data:text/javascript,' + encodeURIComponent(given.module);
    import(address).then(({ default: suite }) => {
      const own = suite.cases[0].scorers.map(name => suite.scorers[name]).filter(Boolean);
      console.log(JSON.stringify(given.attempts.map(attempt => {
        try { return own.every(scorer => scorer(attempt)); } catch { return 'error'; }
      })));
    });
    """
    return in_node(program, {"module": module, "attempts": attempts})


def test_behavtest_s_module_errors_where_it_cannot_tell():
    nested = [{"kind": "agent", "name": "a", "children": [{"kind": "tool", "name": "wipe"}]}]
    done, blank = {"output": "Done."}, {"output": " "}
    attempts = done | {"trace": []}, done | {"trace": nested}, done, blank | {"trace": []}
    assert in_behavtest([NOT_CALLED], *attempts) == [True, False, "error", "error"]
    assert in_behavtest([QUICK], done, blank) == [True, "error"]
    assert in_behavtest([SAYS], {"output": "<think>approved</think>No."}) == [False]
    assert in_behavtest([SAYS, GERMAN], {"output": "approved"}) == ["error"]
