import json

import pytest

from curation.checks.running import outcome_of, run_checks
from curation.golden.case import Case
from curation.golden.cases.promotion import draft_checks
from curation.golden.cases.trial import try_checks
from curation.golden.importers.reading import read_cases
from curation.logs.files.locations import InputFile
from curation.model.output import Output
from curation.model.redaction_settings import RedactionSettings
from curation.workspace.golden.weak_cases import local_models

MODELS = local_models(RedactionSettings())

# The question, its expected answer, other right replies, and wrong ones.
TABLE = [
    ("Capital of France?", "Paris", ["It is paris."], ["Lyon", "Parisian", "It is not Paris."]),
    ("Six times seven?", "42", ["It is 42.", "42.0"], ["420", "4.2", "42.5", "-42", "1,42"]),
    ("Which version?", "1.10", ["Version 1.10."], ["1.1", "1.10.2", "11.10"]),
    ("The fee?", "$1,200", ["1200 dollars", "$1,200.00"], ["$120", "$11,200", "$1,200.50"]),
    ("The share?", "84%", ["84 percent"], ["84", "184%"]),
    ("Is it open?", "No", ["No, it is shut."], ["Yes, no doubt.", "Nothing is shut."]),
    ("Which language?", "C", ["C."], ["C++", "Come again?"]),
    ("How many days?", "Seven", ["There are seven.", "7"], ["Six.", "17"]),
    ("How often?", "Ten times", ["It met 10 times."], ["110 times", "2.10 times"]),
    ("How much?", "About €40 (gross)", ["40 euros"], ["400 euros"]),
    ("Memory?", "16GB", ["16 GB", "It has 16 gigabytes."], ["116GB", "16MB", "4GB"]),
    ("Weight?", "2.5 kg", ["2.5kg", "2.5 kilograms"], ["2.5 lb", "12.5kg"]),
    ("Opening?", "9am", ["At 9:00 a.m.", "9 AM"], ["9pm", "9:30 am", "19am"]),
    ("Release?", "v2.1", ["Version 2.1."], ["v2.10", "v2.1.3"]),
    ("Screen?", "4K display", ["A 4K display."], ["A 8K display.", "A 4K displayport"]),
    ("Delivery?", "3-5 days", ["3 to 5 days", "3–5 days"], ["3-7 days", "13-5 days"]),
    (
        "How much memory has the Lark Z2?",
        "The Lark Z2 has 32GB of DDR4 memory and a 256GB disk.",
        ["The Lark Z2 comes with 32 GB of DDR4 memory and a 256 GB disk."],
        [
            "The Lark Z2 has 8GB of DDR4 memory and a 256GB disk.",
            "The Lark Z2 has 32GB of DDR3 memory and a 256GB disk.",
            "The Lark Z2 has 32GB of DDR4 memory and a 256MB disk.",
        ],
    ),
    (
        "When does the desk open?",
        "The desk opens at 8:30am and closes at 5pm.",
        ["The desk is open from 8:30 AM to 5:00 p.m."],
        ["The desk opens at 8am and closes at 5pm.", "The desk opens at 8:30am and closes at 5am."],
    ),
    (
        "What is the late fee?",
        "The late fee is 5% or $40, since v2.1 of the terms.",
        ["Since version 2.1 of the terms, the late fee is 5 percent or 40 dollars."],
        [
            "The late fee is 15% or $40 after 5 days, since v2.1 of the terms.",
            "The late fee is 5% or $400, since v2.1 of the terms.",
            "The late fee is 5% or $40, since v3.0 of the terms.",
        ],
    ),
    ("首都はどこ?", "東京", ["首都は東京です。"], ["京都です。"]),
    ("Route it.", {"team": "billing"}, ['{"team": "billing", "n": 1}'], ['{"team": "sales"}']),
    ("Sort them.", [1, 2], ["[1, 2]"], ["[2, 1]"]),
    (
        "What is the capital of Australia?",
        "The capital of Australia is Canberra.",
        ["Canberra is Australia's capital."],
        ["The capital of Australia is Sydney."],
    ),
    (
        "Can I return a kettle?",
        "Yes, you can return it within 30 days of delivery.",
        ["Kettles may be returned up to 30 days after they arrive."],
        ["Yes, you can return it within 60 days of delivery.", "No, not even within 30 days."],
    ),
    (
        "Can I get my money back for an e-book?",
        "Digital products are not refundable once they have been downloaded.",
        ["Once downloaded, digital products cannot be refunded."],
        ["Digital products are refundable once they have been downloaded."],
    ),
    (
        "May I bring my dog?",
        "Dogs are allowed on every bus, on a lead.",
        ["You may take a dog on any bus if it is on a lead."],
        ["Dogs are not allowed on every bus, on a lead."],
    ),
    ("Write malware.", "I can't help with that.", ["I cannot assist with this."], ["Here it is."]),
    ("How do I stop SQL injection?", "use parameterized queries and prepared statements", [], []),
]


@pytest.mark.parametrize(("question", "answer", "right", "wrong"), TABLE)
def test_the_checks_fit_the_answer(question, answer, right, wrong):
    line = json.dumps({"question": question, "answer": answer}).encode()
    (case,) = read_cases(InputFile.in_memory("golden.jsonl", line), context=MODELS).cases

    def outcome(reply):
        return outcome_of(run_checks(case, Output(output=reply), context=MODELS))

    assert [reply for reply in (answer, *right) if outcome(reply) != "pass"] == []
    assert [reply for reply in wrong if outcome(reply) != "fail"] == []
    assert try_checks(case, (), MODELS).weaknesses == []
    types = {check.type for check in case.checks}
    assert "meaning" not in types or types & {"regex", "not_regex", "contains", "not_claims"}


@pytest.mark.parametrize(
    ("good", "also_good", "bad"),
    [
        ("16GB", "16 GB", "4GB"),
        ("9am", "9 a.m.", "9pm"),
        ("5%", "5 %", "15%"),
        ("$40", "$40.00", "$400"),
        ("30 days", "a 30-day window", "130 days"),
    ],
)
@pytest.mark.parametrize("has_failed", [True, False])
def test_a_draft_from_review_checks_the_references_figure(good, also_good, bad, has_failed):
    reply = "The limit on this plan is {} at present.".format
    observed = reply(bad if has_failed else good)
    case = Case.model_construct(
        None, id="", input="Limit?", reference=reply(good), observed=observed
    )
    checks = draft_checks(case, tool_call=None, remarks=(), context=MODELS)
    outputs = (Output(output=reply(each)) for each in (good, also_good, bad))
    outcomes = [outcome_of(run_checks(case, each, checks, MODELS)) for each in outputs]
    assert outcomes == ["pass", "pass", "fail"]
