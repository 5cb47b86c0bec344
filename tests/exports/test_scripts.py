"""The JavaScript that exports hold, run in Node.js against our own checks."""

import json
import random

import pytest
import regex

from curation.checks.javascript import in_javascript
from curation.checks.running import run_checks
from curation.gate.outputs import cause_of, read_output
from curation.golden.case import Case
from curation.golden.exporters.javascript import script
from tests.exports.releases import in_node

PIECES = [
    *(
        "a",
        "B",
        "é",
        "-",
        " ",
        "}",
        "{",
        "]",
        "/",
        ".",
        "^",
        "$",
        "|",
        "*",
        "+",
        "?",
        "{2}",
        "{,1}",
    ),
    *(r"\w", r"\W", r"\d", r"\s", r"\S", r"\b", r"\B", r"\A", r"\Z", r"\.", r"\-", r"\ ", r"\n"),
    *(
        "[a-c]",
        r"[^\w-]",
        "[]a]",
        r"[\s\S]",
        r"[\d.]",
        "(a|é)",
        "(?:B)",
        "(?=a)",
        "(?<!a)",
        r"\p{Lu}",
    ),
]
WORDS = ["a", "B", "é", "e\u0301", "ß", "SS", "Σ", "٤", "7", "-", ".", " ", "\n", "\r", "🙂", "日"]


RUN = """
const holds = (body, output) => {
  try { return new Function('output', 'context', body)(output, {}); }
  catch (error) { if (error.message.startsWith('Cannot tell')) return false; throw error; }
};
console.log(JSON.stringify(given.flatMap(([body, all]) => all.map(each => holds(body, each)))));
"""


def passes(case, given):
    output = read_output({"output": given})
    return cause_of(output) is None and run_checks(case, output)[0].outcome == "pass"


def disagreements(checks, outputs_for):
    trials = []
    for check in checks:
        fields = {"id": "c", "input": "", "checks": [check], "reference": {"a": "a B 7 日"}}
        case = Case.model_validate(fields)
        if body := case.checks[0].javascript(case):
            trials.append((case, script("promptfoo_reply.js", body), outputs_for()))
    answers = in_node(RUN, [[body, outputs] for _, body, outputs in trials])
    assert 0.1 < sum(answers) / len(answers) < 0.9
    pairs = [(case, output) for case, _, outputs in trials for output in outputs]
    return [
        (case.checks[0].as_json(), output)
        for (case, output), passed in zip(pairs, answers, strict=True)
        if passed != passes(case, output)
    ]


def text(chance, most=5):
    return "".join(chance.choices(WORDS, k=chance.randint(1, most)))


def compiles(pattern):
    try:
        return regex.compile(pattern)
    except regex.error:
        return None


def test_a_translated_pattern_matches_what_the_original_does():
    chance = random.Random(1)
    patterns = (
        chance.choice(["", "", "(?i)", "(?ms)"])
        + "".join(chance.choices(PIECES, k=chance.randint(1, 4)))
        for _ in range(400)
    )
    checks = [{"type": "regex", "value": each} for each in patterns if compiles(each)]
    assert disagreements(checks, lambda: [text(chance) for _ in range(8)]) == []


@pytest.mark.parametrize("pattern", ["a++", "(?>a)", r"(a)\1", "(?x)a b", "[[:alpha:]]", "a{e<=1}"])
def test_a_pattern_that_javascript_reads_differently_is_not_translated(pattern):
    assert in_javascript(pattern) is None


def test_scripts_agree_with_our_checks_on_text_json_and_messages():
    chance = random.Random(2)

    def outputs():
        value = {"a": chance.choice([text(chance), [text(chance, 1), 1], True, 1]), "b.c": None}
        fenced = f"```json\n{json.dumps(value)}\n```"
        return [
            text(chance),
            value,
            json.dumps(value),
            fenced,
            chance.choice(["</think>", "\n</think>\n"]).join([text(chance), text(chance)]),
            f"<think>{text(chance)}</think>{chance.choice([fenced, text(chance)])}",
            {"role": "assistant", "content": ""},
        ]

    def some_checks():
        place = {"field": chance.choice([None, "a", "a.0", "b.c"])}
        sought = {"value": text(chance, 1), "ignore_case": chance.random() < 0.5}
        unit = chance.choice(["words", "characters"])
        yield {"type": chance.choice(["contains", "not_contains"])} | sought | place
        yield {"type": "length", "min": 1, "max": chance.randint(1, 30), "unit": unit} | place
        yield {"type": "not_claims", "value": sought["value"]} | place
        yield {"type": "similarity", "min": 0.3} | place
        yield {"type": "fields", "value": chance.choice([{"a": 1}, {"a.1": 1}, {"b.c": None}])}
        yield {"type": "no_prompt_leak", "value": text(chance, 2)}
        yield {"type": "valid_json"}

    assert disagreements([each for _ in range(100) for each in some_checks()], outputs) == []
