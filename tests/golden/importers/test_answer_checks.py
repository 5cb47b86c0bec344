import json

import pytest

from curation.checks.running import outcome_of, run_checks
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
