"""The trust status of a judge whose question has no passing answer."""

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from curation.agreement.calibration.accuracy import LabelledSample, judge_figures
from curation.agreement.calibration.flips import flips_among
from curation.agreement.calibration.trust_status import assess
from curation.agreement.options import Options
from curation.agreement.rates.sample_design import Design
from curation.model.rubric import Question
from curation.model.rubric_answers import AnswerRow
from curation.workspace.judges import draft_judge, run_judge
from curation.workspace.judges.verdicts import VerdictOptions, import_verdict_rows
from curation.workspace.metrics import calibrate, queue_agreement, written_by_judge
from curation.workspace.metrics.calibration import judge_trust_status
from curation.workspace.review.label_tables import import_label_rows
from tests.builders import EVERY_KIND, comparison, conversation, make_queue, store
from tests.judging.model_server import model_server
from tests.judging.test_preferences import prefers_a_date

ANSWERS = {
    "preference": ({}, ["a", "b", "tie"]),
    "scale": ({"options": list(range(11))}, [*map(str, range(11))]),
    "multi": ({"options": ["late", "rude"]}, ["none", "late", "rude", "late;rude"]),
    "number": ({}, ["0", "0.5", "2", "3", "7"]),
}
NOTHING_PASSES = "\n".join(x for x in EVERY_KIND.splitlines() if not x.startswith("passing"))


def figures_of(kind, people, verdicts, design=None, **fields):
    options = Options.of(Question(key="q", prompt="?", kind=kind, **ANSWERS[kind][0]))
    people, verdicts = ({str(n): x for n, x in enumerate(each) if x} for each in (people, verdicts))
    sample = LabelledSample(
        design or Design.random(people), people, verdicts, options=options, **fields
    )
    return judge_figures([sample], options.sides)


def drawn(kind, seed, size=150):
    return np.random.default_rng(seed).choice(ANSWERS[kind][1], size).tolist()


def rows(rater, question, answers):
    return [
        AnswerRow(item_id=item, rater=rater, question=question, answer=each)
        for item, each in answers.items()
    ]


@pytest.mark.parametrize("kind", ANSWERS)
def test_only_a_judge_that_follows_people_is_trusted(kind):
    people, guesses = drawn(kind, 1), drawn(kind, 2)
    for verdicts, standing in [
        (guesses[:15] + people[15:], "trusted"),
        (guesses, "not_trusted"),
        (ANSWERS[kind][1][-1:] * 150, "not_trusted"),
        (["error", "cannot_tell", None] * 25 + people[75:], "not_enough_evidence"),
    ]:
        assert assess(figures_of(kind, people, verdicts)).standing == standing
    few = assess(figures_of(kind, people[:4], people[:4]))
    assert (few.standing, "more labelled item" in few.why) == ("not_enough_evidence", True)


def test_each_measure_equals_its_definition():
    def kappa(kind):
        people = drawn(kind, 1)
        verdicts = drawn(kind, 2)[:60] + people[60:]
        return people, verdicts, figures_of(kind, people, verdicts).beyond_chance.kappa.value

    people, verdicts, found = kappa("scale")
    on_scale = ([*map(int, people)], [*map(int, verdicts)])
    assert found == pytest.approx(cohen_kappa_score(*on_scale, weights="quadratic"))

    def jaccard(*answers):
        x, y = (set(each.split(";")) - {"none"} for each in answers)
        return len(x ^ y) / len(x | y) if x | y else 0

    for kind, gap in [("multi", jaccard), ("number", lambda x, y: (float(x) - float(y)) ** 2)]:
        people, verdicts, found = kappa(kind)
        by_chance = np.mean([gap(x, y) for x in people for y in verdicts])
        assert found == pytest.approx(1 - np.mean([*map(gap, people, verdicts)]) / by_chance)


def test_unanswered_and_unsettled_items_are_misses():
    people = ["a", "b"] * 40 + [None] * 10
    verdicts = ["a", "b"] * 35 + ["error"] * 10 + ["a", "b"] * 5
    figures = figures_of("preference", people, verdicts, unsettled={*map(str, range(80, 90))})
    found = figures.beyond_chance
    assert (found.kappa.value, found.at_worst.value) == (1, pytest.approx(1 - 20 / 90 / 0.5))
    assert assess(figures).standing == "not_enough_evidence"


def test_labels_are_weighted_back_to_their_strata():
    read = {str(n): "small" if n < 100 else "large" for n in range(120)}
    people, design = ["0", "7"] * 60, Design({"small": 100, "large": 900}, read)
    found = figures_of("number", people, people[:100] + ["7", "0"] * 10, design).beyond_chance
    assert found.kappa.value == pytest.approx(-0.8)


def test_people_who_always_answer_alike_prove_nothing():
    assert (
        assess(figures_of("preference", ["a"] * 99, ["a"] * 99)).standing == "not_enough_evidence"
    )


def test_many_tries_and_a_higher_bar_ask_for_more():
    people = ["a", "b"] * 30
    figures = figures_of("preference", people, ["b", "a"] * 3 + people[6:])
    standings = [assess(figures), assess(figures, variants=10), assess(figures, bar=0.85)]
    assert [each.standing == "trusted" for each in standings] == [True, False, False]


def test_a_position_is_favoured_only_beyond_chance():
    assert flips_among(["first"] * 5 + ["none"] * 15).favours is None
    found = flips_among(["second"] * 9 + ["first", "none"])
    assert (found.flipped, found.asked, found.favours) == (10, 11, "second")


@pytest.mark.databases
def test_a_preference_judge_earns_trust_and_its_flips_are_reported(context, goldsift):
    dated, vague = "It ships tomorrow.", "Soon."
    pairs = [(dated, vague, "a"), (vague, dated, "b")] * 6 + [(vague, "Later.", "tie")] * 6
    items = [comparison(f"c{n}", a, b) for n, (a, b, _) in enumerate(pairs)]
    make_queue(context, conversations=items, rubric="compare")
    people = {f"c{n}": each[2] for n, each in enumerate(pairs)}
    import_label_rows(context, "q", rows("ann", "better", people))
    with model_server() as server:
        server.otherwise = prefers_a_date
        judge = {"rubric": "compare", "question": "better", "base_url": server.url}
        version = draft_judge(context, "j", model="m", **judge)
        run_judge(context, "j", "q")
    shown = goldsift("calibration", "j", "--require-trusted")
    assert (shown.code, "TPR" in shown.out) == (0, False)
    assert "flips on 6 of 18 comparisons, or 33% (15 to 56%)" in shown.out
    assert "favours the second position" in shown.out
    assert queue_agreement(context, "q").questions["better"].judges[0].standing == "trusted"
    assert judge_trust_status(context, "j", version.digest) == "not_enough_evidence"


@pytest.mark.parametrize(("key", "kind"), [("errors", "number"), ("faults", "multi")])
def test_unlisted_answers_are_calibrated_and_versions_compared(context, goldsift, key, kind):
    (context.folder / "rubrics" / "kinds.toml").write_text(NOTHING_PASSES)
    store(context, [conversation(f"c{n}") for n in range(30)], split="dev")
    make_queue(context, conversations=90, rubric="kinds", reviews=2)
    people, guesses = ({f"c{n}": x for n, x in enumerate(drawn(kind, s, 90))} for s in (1, 2))
    import_label_rows(context, "q", rows("ann", key, people) + rows("bo", key, people))
    for label, answers in (("old", guesses), ("new", people)):
        import_verdict_rows(context, rows("j", key, answers), VerdictOptions(version=label))
    report = calibrate(context, "j")
    assert (report.standing, report.n, report.numeric) == ("trusted", 60, False)
    assert report.reviewers.alpha.value == 1
    assert calibrate(context, "j", version=1).standing == "not_trusted"
    assert "agrees better" in goldsift("calibration", "j", "--compare", 1).out
    wrong = goldsift("calibration", "j", "--version", 1, "--disagreements", 1, "--json").json
    [first] = wrong["disagreements"]
    assert wrong["total"] == sum(people[f"c{n}"] != guesses[f"c{n}"] for n in range(30))
    assert first["example_answer"] == people[first["conversation_id"]]


def test_numbers_pass_by_the_rubric_and_free_text_has_no_trust(context, goldsift):
    (context.folder / "rubrics" / "kinds.toml").write_text(EVERY_KIND)
    make_queue(context, conversations=30, rubric="kinds")
    people, near = ({f"c{n}": str(n % 2 * 5 + more) for n in range(30)} for more in (0, 1))
    words = {"c0": "It is curt.", "c1": "none"}
    import_label_rows(context, "q", rows("ann", "errors", people))
    import_verdict_rows(context, rows("j", "errors", near) + rows("writer", "seen", words))
    report = calibrate(context, "j")
    assert (report.standing, report.table) == ("trusted", [[15, 0], [0, 15]])
    shown = goldsift("calibration", "writer", "--require-trusted")
    assert (shown.code, "no trust to earn" in shown.out) == (3, True)
    [written], total = written_by_judge(context, "writer")
    assert (written.answers[0].note, total) == ("It is curt.", 1)
