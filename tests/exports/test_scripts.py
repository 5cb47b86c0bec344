"""The JavaScript that exports hold, run in Node.js against our own checks."""

import json
import random
import shutil
import subprocess

import pytest
import regex

from curation.checks.running import run_checks
from curation.golden.exporters.javascript import script_for
from curation.golden.exporters.patterns import in_javascript
from curation.model.case import Case
from curation.model.output import Output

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


def in_node(bodies_and_outputs):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
    program = (
        "const given = JSON.parse(require('fs').readFileSync(0, 'utf8'));"
        "console.log(JSON.stringify(given.map(([body, o]) => new Function('output', body)(o))));"
    )
    given = json.dumps(bodies_and_outputs)
    done = subprocess.run(["node", "-e", program], input=given, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-1000:]
    return json.loads(done.stdout)


def disagreements(checks, outputs_for):
    trials = []
    for check in checks:
        fields = {"id": "c", "input": "", "checks": [check], "reference": {"a": "a B 7 日"}}
        case = Case.model_validate(fields)
        if body := script_for(case.checks[0], case):
            trials += [(case, body, output) for output in outputs_for()]
    answers = in_node([[body, output] for _, body, output in trials])
    assert 0.1 < sum(answers) / len(answers) < 0.9
    return [
        (case.checks[0].as_json(), output)
        for (case, _, output), passed in zip(trials, answers, strict=True)
        if passed != (run_checks(case, Output(output=output))[0].outcome == "pass")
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
            {"role": "assistant", "content": ""},
        ]

    def some_checks():
        place = {"field": chance.choice([None, "a", "a.0", "b.c"])}
        sought = {"value": text(chance, 1), "ignore_case": chance.random() < 0.5}
        unit = chance.choice(["words", "characters"])
        yield {"type": chance.choice(["contains", "not_contains"])} | sought | place
        yield {"type": "length", "min": 1, "max": chance.randint(1, 30), "unit": unit} | place
        yield {"type": "similarity", "min": 0.3} | place
        yield {"type": "fields", "value": chance.choice([{"a": 1}, {"a.1": 1}, {"b.c": None}])}
        yield {"type": "no_prompt_leak", "value": text(chance, 2)}
        yield {"type": "valid_json"}

    assert disagreements([each for _ in range(100) for each in some_checks()], outputs) == []
