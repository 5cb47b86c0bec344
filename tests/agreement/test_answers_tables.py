"""`agreement` and `rate` without a workspace."""

import random
import subprocess
import sys

import pytest

HEADER = "item_id,rater,question,answer"


def rows(rater, answers, question="q", start=0, more=""):
    """One row for each word of `answers`. A dash is an item that they did not answer."""
    numbered = enumerate(answers.split(), start)
    return [f"i{at},{rater},{question},{answer}{more}" for at, answer in numbered if answer != "-"]


@pytest.fixture
def run(goldsift, tmp_path):
    def run_(command, labels, verdicts=None, *options, header=HEADER):
        files = []
        for name, lines in (("labels", labels), ("verdicts", verdicts)):
            if lines:
                (tmp_path / f"{name}.csv").write_text("\n".join([header, *lines]))
                files += [f"--{name}", tmp_path / f"{name}.csv"]
        return goldsift(command, *files, *options)

    return run_


@pytest.fixture
def question(run):
    def question_(command, labels, verdicts=None, *options, **header):
        assert run(command, labels, verdicts, *options, **header).code == 0
        return run(command, labels, verdicts, *options, "--json", **header).json["questions"]["q"]

    return question_


def test_one_rater_has_nobody_to_agree_with(question):
    found = question("agreement", rows("ann", "yes no yes"))
    assert (found["items"], found["pairs"]) == (3, [])
    assert found["alpha"] == found["fleiss"] == {"value": None, "why": found["alpha"]["why"]}


def test_raters_with_no_item_in_common(question):
    [pair] = question("agreement", rows("ann", "yes no") + rows("bo", "- - yes no"))["pairs"]
    assert (pair["n"], pair["observed"], pair["kappa"]["value"]) == (0, None, None)


@pytest.mark.parametrize("answer", ["yes", "purple", "skipped"])
def test_one_answer_throughout_is_not_perfect_agreement(question, answer):
    labels = rows("ann", f"{answer} " * 9) + rows("bo", f"{answer} " * 9)
    found = question("agreement", labels, rows("judge", f"{answer} " * 9))
    kappas = [
        found["alpha"],
        found["fleiss"],
        found["pairs"][0]["kappa"],
        found["judges"][0]["kappa"],
    ]
    assert [each["value"] for each in kappas] == [None] * 4
    assert found["judges"][0]["standing"] == "not_enough_evidence"


def test_reserved_answers_are_four_things_and_none_is_a_fail(question):
    labels = rows("ann", "yes no not_applicable cannot_tell skipped yes yes yes")
    labels += rows("bo", "yes no not_applicable cannot_tell skipped yes yes yes")
    verdicts = rows("judge", "yes no no no no error banana cannot_tell")
    found = question("agreement", labels, verdicts)
    [judge] = found["judges"]
    assert found["reserved"] == {"cannot_tell": 2, "not_applicable": 2, "skipped": 2}
    assert (found["pairs"][0]["n"], judge["n"], judge["errored"], judge["abstained"]) == (
        5,
        2,
        2,
        1,
    )
    rate = question("rate", labels, verdicts)
    assert (rate["labelled"], rate["pass_rate"]["value"]) == (5, 0.8)


def test_answers_become_pass_or_fail_before_the_vote_and_ties_are_left_out(question):
    labels = rows("ann", "3 1 4") + rows("bo", "4 2 1") + rows("cy", "1 4 -")
    options = ("--scale", "1,2,3,4", "--passing", "3,4")
    [judge] = question("agreement", labels, rows("judge", "4 1 4"), *options)["judges"]
    assert (judge["table"], judge["ties"], judge["weighted"]) == ([[1, 0], [0, 1]], 1, False)


def test_an_always_yes_judge_is_accurate_and_not_trusted(question):
    labels = rows("ann", "yes " * 90 + "no " * 10)
    [judge] = question("agreement", labels, rows("judge", "yes " * 100))["judges"]
    assert (judge["accuracy"]["value"], judge["tnr"]["value"]) == (0.9, 0)
    assert (judge["kappa"]["value"], judge["standing"]) == (0, "not_trusted")


def test_a_judges_no_is_an_option_where_people_only_said_yes(question):
    [judge] = question("agreement", rows("ann", "yes yes yes"), rows("j", "no FALSE pass"))[
        "judges"
    ]
    assert (judge["errored"], judge["table"]) == (0, [[1, 2], [0, 0]])


def test_verdicts_for_a_question_that_nobody_labelled(run):
    labels, verdicts = rows("ann", "yes no"), rows("judge", "0.3 1 0.9", "other")
    report = run("agreement", labels, verdicts, "--json").json
    assert report["questions"]["q"]["judges"] == []
    assert "Nobody" in report["questions"]["other"]["judges"][0]["kappa"]["why"]
    assert "every item counts as test" in report["notes"][0]
    rates = run("rate", labels, verdicts, "--json").json["questions"]
    assert [each["pass_rate"]["value"] for each in rates.values()] == [None, None]


def test_scores_wait_for_a_threshold_and_a_score_of_one_is_not_the_option_one(question):
    given = (
        rows("ann", "4 4 1 1"),
        rows("judge", "1.0 0.5 0.49 0"),
        "--scale=1,2,3,4",
        "--passing=3,4",
    )
    assert "--threshold" in question("agreement", *given)["judges"][0]["why"]
    [judge] = question("agreement", *given, "--threshold=0.5")["judges"]
    assert judge["table"] == [[2, 0], [0, 2]]


def test_agreement_takes_the_blind_answer_and_a_judge_meets_the_latest(question):
    labels = rows("bo", "- yes", more=",false") + rows("ann", "no yes", more=",true")
    labels += rows("bo", "no no", more=",true")
    found = question("agreement", labels, rows("j", "no yes", more=","), header=f"{HEADER},blind")
    assert (found["pairs"][0]["observed"], found["judges"][0]["n"]) == (0.5, 2)


def test_answers_to_different_wordings_are_never_compared(run):
    labels = rows("ann", "yes no", more=",old") + rows("bo", "yes no", more=",new")
    verdicts = rows("judge", "yes no", more=",new") + rows("other", "yes", more=",third")
    report = run("agreement", labels, verdicts, "--json", header=f"{HEADER},question_digest").json
    found = {key: (each["pairs"], len(each["judges"])) for key, each in report["questions"].items()}
    assert found == {"q@new": ([], 1), "q@old": ([], 0)}
    assert any("1 verdict on another wording" in note for note in report["notes"])


def test_row_order_and_spelling_change_nothing(run):
    chance = random.Random(0)
    labels = [f"i{n},{who},q,{chance.choice('1234')}" for n in range(40) for who in ("A", "B", "C")]
    verdicts = [f"i{n},judge,q,{chance.choice('1234')}" for n in range(90)]
    respelled = [row.lower() + ".0" if chance.random() < 0.5 else row for row in labels]
    options = ("--scale", "1, 2, 3, 4", "--passing", "3,4", "--json")
    for command in ("agreement", "rate"):
        shuffled = [chance.sample(each, len(each)) for each in (respelled, verdicts)]
        assert (
            run(command, *shuffled, *options).json == run(command, labels, verdicts, *options).json
        )


BY_VERDICT = rows("judge", "yes " * 80 + "no " * 20)
PASSES, FAILS = rows("ann", "yes " * 9 + "no"), rows("ann", "yes " * 2 + "no " * 8, start=80)


def test_the_rate_and_the_judge_are_weighted_by_verdict(question):
    rate = question("rate", PASSES + FAILS, BY_VERDICT)
    assert rate["pass_rate"]["value"] == pytest.approx(0.8 * 0.9 + 0.2 * 0.2)
    assert (rate["labelled"], rate["judge_pass_rate"]["value"]) == (20, 0.8)
    [judge] = question("agreement", PASSES + FAILS, BY_VERDICT)["judges"]
    assert judge["tnr"]["value"] == pytest.approx(16 / 24)


def test_errored_verdicts_are_a_stratum_that_needs_a_label(question):
    verdicts = BY_VERDICT + rows("judge", "error " * 25, start=100)
    assert "'error'" in question("rate", PASSES + FAILS, verdicts)["pass_rate"]["why"]
    assert question("agreement", PASSES + FAILS, verdicts)["judges"][0]["tnr"]["value"]
    rate = question("rate", PASSES + FAILS + rows("ann", "no", start=100), verdicts)
    assert rate["pass_rate"]["value"] == pytest.approx(76 / 125)


def test_cannot_tell_leaves_a_stratums_weight_and_not_applicable_shrinks_it(question):
    def rate(answer):
        labels = PASSES + FAILS + rows("ann", f"{answer} " * 10, start=10)
        return question("rate", labels, BY_VERDICT)["pass_rate"]["value"]

    assert rate("cannot_tell") == pytest.approx(0.76)
    assert rate("not_applicable") == pytest.approx((40 * 0.9 + 20 * 0.2) / 60)


def test_another_question_is_weighted_by_the_verdicts_that_drew_the_labels(run):
    labels = PASSES + FAILS + rows("ann", "yes " * 10, "tone") + rows("ann", "no " * 10, "tone", 80)
    rates = run("rate", labels, BY_VERDICT, "--json", "--question", "TONE").json["questions"]
    assert rates["tone"]["pass_rate"]["value"] == pytest.approx(0.8)


def test_with_two_judges_the_rate_asks_whose_verdicts_drew_the_labels(question):
    verdicts = BY_VERDICT + rows("second", "yes " * 100)
    assert "--judge" in question("rate", PASSES + FAILS, verdicts)["pass_rate"]["why"]
    named = question("rate", PASSES + FAILS, verdicts, "--judge", "Judge")
    assert named["pass_rate"]["value"] == pytest.approx(0.76)


def test_a_scale_holds_only_for_the_questions_that_use_it(run):
    labels = rows("ann", "yes no") + rows("ann", "1 4", "grade")
    found = run("rate", labels, None, "--scale=1,2,3,4", "--passing=4", "--json").json["questions"]
    assert [each["pass_rate"]["value"] for each in found.values()] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--scale", "1,2,3"], "line 4"),
        (["--scale", "low,high"], "no answer is on --scale"),
        (["--scale", "1"], "two or more"),
        (["--scale", "1,1.0,4"], "different answers"),
        (["--scale", "1,2,error"], "reserved"),
        (["--scale", "1,2,3,4", "--passing", "5"], "not in --scale"),
        (["--passing", "good"], "among --passing"),
        (["--question", "tone"], "These have: q"),
        (["--threshold", "nan"], "give a number"),
        (["--queue", "q"], "either --queue"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(run, options, message):
    for command in ("agreement", "rate"):
        result = run(command, rows("ann", "1 2 4"), None, *options)
        assert (result.code, result.out) == (2, "")
        assert message in result.err


def test_an_odd_answer_is_never_counted_as_a_fail_in_silence(run):
    assert "neither a pass nor a fail: partly" in run("rate", rows("ann", "yes yes Partly")).out
    assert "count as a fail" not in run("rate", rows("ann", "yes yes no")).out


def test_free_text_is_refused_and_not_quoted(run):
    result = run("agreement", rows("ann", " ".join(f"secret{n}" for n in range(500))))
    assert (result.code, "limit is 30" in result.err, "secret" in result.err) == (2, True, False)


def test_the_terminal_shows_figures_table_and_findings(run):
    labels = rows("ann", "yes " * 30 + "no " * 20) + rows("bo", "yes " * 29 + "no " * 21)
    lines = [" ".join(line.split()) for line in run("agreement", labels).out.splitlines()]
    assert any(line.startswith("- Reviewers read this question the same way") for line in lines)
    assert any(line.startswith("ann, bo 50 98% (91 to 99.8%) 0.96") for line in lines)
    assert {"ann \\ bo yes no", "yes 29 1", "no 0 20"} <= set(lines)


def test_tables_need_no_heavy_library():
    code = "import sys, curation.agreement.tables.reports; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "krippendorff" in loaded.split()
    assert not {"pandas", "sklearn", "sqlalchemy", "scipy.stats"} & set(loaded.split())


@pytest.mark.parametrize("spelling", ["N/A", "n.a.", "#N/A", "Not applicable", "Can’t tell"])
def test_an_everyday_spelling_of_a_reserved_answer_is_no_fail_and_no_error(question, spelling):
    labels = [*rows("ann", "yes no - yes"), f"i2,ann,q,{spelling}"]
    verdicts = [*rows("j", "yes no yes"), f"i3,j,q,{spelling}"]
    [judge] = question("agreement", labels, verdicts)["judges"]
    assert (judge["n"], judge["errored"], judge["tnr"]["value"]) == (2, 0, 1)


def test_na_is_an_option_where_the_scale_lists_it_and_otherwise_the_report_says_so(run, question):
    labels = rows("ann", "EU NA NA") + rows("bo", "EU NA EU")
    assert question("agreement", labels, None, "--scale", "EU,NA")["pairs"][0]["n"] == 3
    assert "Read 'na' as not_applicable" in run("agreement", labels, None, "--json").out


def test_people_who_spell_yes_and_no_differently_agree(question):
    labels = rows("ann", "yes no Y n") + rows("bo", "TRUE FALSE pass fail")
    found = question("agreement", labels, rows("j", "y n yes false"))
    assert (found["pairs"][0]["observed"], found["judges"][0]["accuracy"]["value"]) == (1, 1)
    assert question("rate", rows("ann", "Y Y Y N"))["pass_rate"]["value"] == 0.75
    assert (
        question("rate", rows("ann", "Y Y Y N"), None, "--passing", "n")["pass_rate"]["value"]
        == 0.25
    )


@pytest.mark.parametrize(
    ("answers", "cause"), [("- - - yes no", "spell item_id alike"), ("N/A N/A", "not applicable")]
)
def test_a_rate_from_labels_that_are_of_no_use_names_the_cause(question, answers, cause):
    found = question("rate", rows("ann", answers), rows("j", "yes no yes"))
    assert cause in found["pass_rate"]["why"]
