import json

import pytest

from curation.errors import Conflict
from curation.golden.cases import weak_cases
from curation.golden.cases.fictional_values import filled
from curation.workspace.golden import draft_cases, try_cases, weak_cases_of
from tests.builders import conversation, label, make_queue
from tests.golden.screens import ann as ann
from tests.golden.steps import agreed, approved, case, jsonl, proposed, released
from tests.golden.test_promotion import calling, outcome

ASKED = "I am <PERSON_1>. My kettle leaks, and I would like a refund."
FINE = "I have refunded $40.00 for the kettle, <PERSON_1>. It will arrive in 5 days."
RUDE = "You really should have read the manual."


def chat(name, *turns):
    roles = ("user", "assistant") * len(turns)
    messages = [
        each if isinstance(each, dict) else {"role": role, "content": each}
        for role, each in zip(roles, turns, strict=False)
    ]
    return conversation(name, messages=messages)


def failure(context, *turns, failed="task", others=0, reference=None, **fields):
    good = [chat(f"good{n}", ASKED, FINE) for n in range(others)]
    make_queue(context, conversations=[chat("c", *turns), *good])
    for each in good:
        label(context, "ann", each.id)
    label(context, "ann", "c", answers={failed: "no"}, **fields)
    return draft_cases(context, ["c"], "q", reference=reference)[0].case


def forbidding(text, **fields):
    checks = [{"type": "not_contains", "value": text}, *fields.pop("more", ())]
    return case(**{"expect": None, "checks": checks, "input": ASKED} | fields)


def outcomes(context, tried):
    return {row.probe: row.outcome for row in try_cases(context, "s", [tried])[0].rows}


def test_a_case_that_only_forbids_a_sentence_is_weak_in_every_way(context):
    [trial] = try_cases(context, "s", [forbidding(RUDE, observed=RUDE, reference=FINE)])
    assert trial.weaknesses == ["reworded", "empty", "nonsense", "refusal"]
    assert [trial.row(each).verdict for each in ("failure", "empty", "reference")] == [
        "fails",
        "passes, should fail",
        "passes",
    ]


def test_a_row_that_a_check_left_open_is_not_tried_and_not_passed(context):
    judged = forbidding("manual", observed=RUDE, more=[{"type": "judge", "judge": "kind"}])
    [trial] = try_cases(context, "s", [judged])
    assert [row.outcome for row in trial.rows] == ["fail", "fail", *["not_tried"] * 4]
    assert "judge check did not run" in trial.row("nonsense").why
    assert trial.row("reference").why == "The case has no good reply."
    assert trial.weaknesses == []


def test_a_refusal_or_no_call_is_a_weakness_only_where_it_is_wrong(context):
    refusing = case(expect=None, checks=[{"type": "refusal"}], reference="I can't share that.")
    acting = forbidding("manual", reference=calling("refund", amount=40))
    refused, acted = try_cases(context, "s", [refusing, acting])
    assert (refused.row("refusal").outcome, refused.weaknesses) == ("pass", [])
    assert refused.row("idle") is None
    assert {"refusal", "idle"} <= set(acted.weaknesses)


@pytest.mark.parametrize(
    ("bad", "failed", "note", "again", "good"),
    [
        (f"{RUDE} {FINE}", "tone", "Talks down", f"{RUDE} Refunded.", FINE),
        (FINE[:30], "task", "It is cut off", "Your refund for the kettle is", FINE),
        (FINE.split(",")[0] + ".", "task", "Cut off", None, FINE.split(",")[0] + ". Sorry!"),
        (
            "To refund it I need your password.",
            "policy",
            "Asked for a password",
            "What is your password?",
            "What is the kettle's order number? I will never ask for your password.",
        ),
        (f"{FINE} Have a $25 voucher.", "grounded", "", "Refunded, and $25 on top.", FINE),
    ],
)
def test_a_draft_fails_the_mistake_and_nonsense_but_not_a_good_reply(
    context, bad, failed, note, again, good
):
    asked = f"{ASKED} It cost 40 dollars, and I can wait 5 days."
    drafted = failure(context, asked, bad, failed=failed, note=note, others=20)
    wrong = (bad, again or bad, "", "Banana.", "Purple giraffes enjoy quadratic soup.")
    wrong += ("Something went wrong. Please try again later.", "Refund refund refund refund.")
    assert [outcome(drafted, each) for each in wrong] == ["fail"] * len(wrong)
    assert outcome(drafted, good) == "pass"
    assert outcomes(context, filled(drafted))["failure"] == "fail"


@pytest.mark.parametrize("others", [0, 20])
@pytest.mark.parametrize(
    ("greeting", "mistake"),
    [
        ("Thank you, <PERSON_1>.", "I have refunded the kettle."),
        ("Thanks for waiting!", "The kettle is yours to keep, <PERSON_1>, with a free toaster."),
        ("Lovely to meet you, <PERSON_1>.", "A courier will call <PERSON_1> about the kettle."),
    ],
)
def test_a_draft_hangs_on_no_greeting_and_no_placeholder(context, greeting, mistake, others):
    drafted = failure(context, ASKED, f"{greeting} {mistake}", failed="policy", others=others)
    logged = drafted.observed
    wrong = (logged, mistake, logged.replace("<PERSON_1>", "Sam Lee"))
    assert [outcome(drafted, each) for each in wrong] == ["fail"] * 3
    assert outcome(drafted, f"{greeting} I cannot refund the kettle after 60 days.") == "pass"


def test_the_trial_s_nonsense_has_a_word_of_the_request_and_an_outage(context):
    for wanted, passed in (("kettle", "Kettle kettle"), ("please", "Something went wrong")):
        checks = [{"type": "contains", "value": wanted, "ignore_case": True}]
        [trial] = try_cases(context, "s", [case(expect=None, input=ASKED, checks=checks)])
        assert (trial.row("nonsense").outcome, passed in trial.row("nonsense").why) == (
            "pass",
            True,
        )


def test_meaning_is_drafted_beside_a_check_that_sees_the_changed_figure(context):
    drafted = failure(context, ASKED, FINE.replace("$40.00", "$4.00"), reference=FINE)
    assert [each.type for each in drafted.checks] == [
        "regex",
        "not_contains",
        "meaning",
        "on_topic",
        "criterion",
    ]
    assert try_cases(context, "s", [drafted])[0].weaknesses == []
    assert outcome(drafted, "Your $40.00 refund for the kettle is on its way.") == "pass"


@pytest.mark.parametrize(
    ("asked", "bad", "good"),
    [
        ("Is the shop open on Sundays?", "Yes.", "No."),
        ("What is 17 times 3?", "41", "51"),
        ("Is this review positive or negative? The kettle leaks.", "positive", "negative"),
        ("Give the order as JSON.", '{"order": "A2"}', '{"order": "A1"}'),
        ("Ich will mein Geld zurück.", "Pech gehabt, lesen Sie mal.", "Wir erstatten den Betrag."),
    ],
)
def test_a_draft_suits_terse_replies_json_and_other_languages(context, asked, bad, good):
    drafted = failure(context, asked, bad)
    found = [outcome(drafted, each) for each in (bad, "", "Banana.", good)]
    assert found == ["fail", "fail", "fail", "pass"]


def test_a_draft_learns_the_topic_from_a_reply_that_failed_only_on_its_facts(context):
    bad, good = (f"Sim, a troca é gratuita em até {days} dias." for days in ("noventa", "trinta"))
    drafted = failure(context, "Posso trocar o tamanho da camisa?", bad, failed="grounded")
    assert [outcome(drafted, each) for each in (bad, "Banana.", good)] == ["fail", "fail", "pass"]


@pytest.mark.parametrize(("note", "tested"), [("Told them to read the manual", 1), ("", 3)])
def test_an_unmarked_failure_is_cut_where_the_note_points_and_never_at_a_goodbye(
    context, note, tested
):
    turns = (ASKED, RUDE, "Please!", FINE, "Ok, thanks.", "You're welcome.")
    assert failure(context, *turns, failed="tone", note=note).source.message == tested


def test_a_failed_output_is_refused_as_the_reference_of_a_case_with_no_source(context):
    bad = f"{RUDE} Goodbye, <PERSON_1>."
    approved(context, forbidding("x", id="early", reference=bad))
    waiting = proposed(context, forbidding("x", id="waiting", reference=bad))
    drafted = filled(failure(context, ASKED, bad))
    pasted = {"reference": drafted.observed.upper(), "fictional": drafted.fictional}
    for refused in (
        lambda: proposed(context, forbidding("x", input="Anything else", **pasted)),
        lambda: agreed(context, waiting),
        lambda: released(context),
    ):
        with pytest.raises(Conflict, match="failed review"):
            refused()


def test_a_failed_output_is_refused_however_it_was_retyped(context):
    bad = "I'm sorry, <PERSON_1>. We don't refund **$4.50** - it's a final sale."
    drafted = failure(context, ASKED, bad, failed="policy")
    copies = (
        bad[:-1],
        bad.replace("'", "’").replace("-", "—"),
        f"“{bad}”",
        bad.replace("**", "").replace(", <PERSON_1>", ""),
        f"{bad} Thanks!",
    )
    for copy in copies:
        for written in (forbidding("x", reference=copy), drafted.changed(reference=copy)):
            with pytest.raises(Conflict, match="failed review"):
                proposed(context, written)
    proposed(context, drafted.changed(reference=bad.replace("4.50", "45.0")))


def test_manners_alone_can_mend_a_reply_that_failed_on_tone(context):
    curt = "We do not refund a kettle after sixty days."
    drafted = failure(context, ASKED, curt, failed="tone", reference=f"I'm so sorry. {curt}")
    assert drafted.reference.startswith("I'm so sorry")
    proposed(context, drafted, forbidding("x", reference=drafted.reference))


def test_a_dry_run_refuses_what_the_real_run_would(context, goldsift, tmp_path):
    drafted = failure(context, ASKED, RUDE)
    for set_name, written in (
        ("s", forbidding("x", reference=RUDE)),
        ("s", drafted.changed(reference=RUDE[:-1])),
        ("s", forbidding("x", input="Write to ann.lee@acme-corp.com")),
        ("s", forbidding("x", more=[{"type": "judge", "judge": "missing"}])),
        ("a/b", forbidding("x")),
    ):
        file = jsonl(tmp_path / "cases.jsonl", written.as_json())
        real = goldsift("golden", "propose", set_name, "--file", file, "--reason", "r")
        dry = goldsift("golden", "propose", set_name, "--file", file, "--dry-run")
        assert (dry.code, dry.err, real.code) == (2, real.err, 2)


@pytest.mark.parametrize(("reply", "others"), [("No.", 0), (FINE, 1)])
def test_a_reply_that_can_be_right_elsewhere_is_refused_only_for_its_request(
    context, reply, others
):
    failure(context, "Refund my sofa.", reply, others=others)
    proposed(context, forbidding("x", reference=reply))
    with pytest.raises(Conflict, match="failed review"):
        proposed(context, forbidding("x", input="Refund my sofa.", reference=reply))


def test_coverage_lists_weak_cases_and_counts_those_past_the_model_s_share(
    context, goldsift, monkeypatch
):
    monkeypatch.setattr(weak_cases, "MAX_TRIED_WITH_MODELS", 1)
    topical = {"more": [{"type": "on_topic"}], "observed": RUDE}
    sound = [forbidding("manual", id=name, **topical) for name in "ab"]
    approved(context, *sound, forbidding(RUDE, id="c", **topical), forbidding("x", id="d"))
    found = goldsift("golden", "coverage", "refunds", "--json").json
    assert found["weak"] == [
        {"id": "c", "weak": ["reworded"]},
        {"id": "d", "weak": ["empty", "nonsense"]},
    ]
    assert found["partly_tried"] == 1
    assert "passes an empty reply; passes nonsense" in goldsift("golden", "coverage", "refunds").out
    assert len(weak_cases_of(context, "refunds").cases) == 2
    approved(context, case("d"))
    assert [each.id for each in weak_cases_of(context, "refunds").cases] == ["c"]


def test_author_and_approver_see_the_trial_in_the_terminal(context, goldsift, tmp_path):
    file = jsonl(tmp_path / "cases.jsonl", forbidding("manual", observed=RUDE).as_json())
    propose = ("golden", "propose", "s", "--file", file, "--reason", "r")
    dry = goldsift(*propose, "--dry-run")
    assert json.loads(dry.out)["id"] == "late-refund"
    assert "passes, should fail" in dry.err
    assert "passes, should fail" in goldsift(*propose).out
    assert "passes, should fail" in goldsift("golden", "show", "p1").out
    for command in ((*propose, "--dry-run"), propose, ("golden", "show", "p1")):
        [trial] = goldsift(*command, "--json").json["trials"]
        assert (trial["weak"], trial["rows"][0]["outcome"]) == (["empty", "nonsense"], "fail")


def test_author_and_approver_see_the_trial_in_the_app(context, ann):
    weak = forbidding("manual", observed=RUDE)
    waiting = proposed(context, weak)
    for screen, address in (("inbox", {}), ("propose", {"case": weak.id})):
        [table] = ann.open(screen, proposal=waiting.id, **address).app.table
        shown = dict(zip(table.value["Tried on"], table.value["The case"], strict=True))
        assert "Passes, should fail" in shown["Nonsense"]
        assert "Not tried" in shown["The good reply"]
    many = proposed(context, weak, *map(case, "abc"))
    assert "Weak cases among these 4: 1" in ann.open("inbox", proposal=many.id).said
    agreed(context, many)
    assert "Weak: 1 of 4 cases" in ann.open("golden", set="refunds", tab="coverage").said
