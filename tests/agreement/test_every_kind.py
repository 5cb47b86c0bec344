"""Agreement and rates for numbers, several choices, long scales and free text."""

import krippendorff
import numpy as np
import pytest
from scipy import stats

from curation.agreement.inter_rater.findings import findings_for
from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.inter_rater.reviewers import reviewer_agreement
from curation.agreement.options import Options
from curation.errors import BadInput
from curation.model.rubric import Question
from curation.model.rubric_answers import AnswerRow
from curation.workspace.metrics import latest_rates, queue_agreement, queue_rates
from curation.workspace.review.label_tables import import_label_rows
from tests.agreement.scenes import judge_says
from tests.builders import EVERY_KIND, make_queue

NUMBER = {"kind": "number"}
FAULTS = {"kind": "multi", "options": ["late", "rude", "wrong"]}
SAID = {
    "faults": ["none none", "none none", "late;rude late", "wrong none", "none none"],
    "score": ["10 9", "8 8", "0 2", "7 6", "9 10"],
    "errors": ["0 1", "0 0", "7 4", "2 2", "not_applicable not_applicable"],
    "seen": ["Curt. none", "none none", "Slow. Late.", "none none", "none none"],
}


def ratings_of(rows, **fields):
    """Each row has an item's answers, with a dot for a reviewer who gave none."""
    answers = {
        f"c{at}": {f"r{who}": x for who, x in enumerate(row.split()) if x != "."}
        for at, row in enumerate(rows)
    }
    options = Options.of(Question(key="k", prompt="?", **fields))
    return Ratings(options.among(" ".join(rows).split()), answers)


def measured(rows, **fields):
    return reviewer_agreement(ratings_of(rows, **fields))


def reviewed(context, rubric=EVERY_KIND):
    (context.folder / "rubrics" / "kinds.toml").write_text(rubric)
    make_queue(context, "q", 5, rubric="kinds", reviews=2)
    rows = [
        AnswerRow(item_id=f"c{at}", rater=who, question=key, answer=answer)
        for key, items in SAID.items()
        for at, both in enumerate(items)
        for who, answer in zip(("ann", "ben"), both.split(), strict=True)
    ]
    import_label_rows(context, "q", rows)


@pytest.mark.parametrize(("items", "offset"), [(12, 0), (40, 10**9), (700, 0)])
def test_alpha_for_numbers_matches_the_krippendorff_package(items, offset):
    random = np.random.default_rng(items)
    table = (random.integers(0, 20, (items, 1)) + random.integers(0, 12, (items, 4))).astype(float)
    table[random.random(table.shape) < 0.25] = np.nan
    rows = [" ".join("." if np.isnan(x) else str(int(x) + offset) for x in row) for row in table]
    found = measured(rows, **NUMBER)
    assert found.alpha.value == pytest.approx(krippendorff.alpha(table.T))
    assert found.alpha.low < found.alpha.value < found.alpha.high < 1
    assert found.pairs[0].alpha.value == pytest.approx(krippendorff.alpha(table.T[:2]))
    assert measured(rows[::-1], **NUMBER).alpha.low == pytest.approx(found.alpha.low)


def test_alpha_for_several_choices_matches_nltk():
    rows = [
        "late late;rude late",
        "none none none",
        "rude;wrong wrong .",
        "late;rude;wrong late;rude rude",
        "none late .",
        "wrong wrong wrong",
        "rude . .",
    ]
    found = measured(rows, **FAULTS)
    # From NLTK 3.10.4's AnnotationTask with jaccard_distance, taking two empty sets as equal.
    assert found.alpha.value == pytest.approx(0.5524412296564194)
    assert (found.shared_items, found.distance) == (6, "jaccard")
    late = [[(x == "." and np.nan) or "late" in x for x in row.split()] for row in rows]
    expected = krippendorff.alpha(np.array(late, dtype=float).T, level_of_measurement="nominal")
    assert found.each_option[0].alpha.value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("fields", "usual", "rare"), [(NUMBER, "0", "3"), (FAULTS, "none", "late")]
)
def test_little_evidence_is_never_called_clear(fields, usual, rare):
    assert "Every answer was the same" in measured([f"{usual} {usual}"] * 9, **fields).alpha.why
    assert "No item has answers from two" in measured([f"{usual} cannot_tell"], **fields).alpha.why
    assert measured([f"{usual} {rare}"], **fields).alpha.value == 0
    ratings = ratings_of([f"{usual} {usual}"] * 29 + [f"{rare} {rare}"], **fields)
    figures = reviewer_agreement(ratings)
    assert (figures.alpha.value, findings_for(ratings, figures)[0].kind) == (1, "more_labels")


def test_a_reviewer_whose_numbers_fail_everything_stands_apart():
    ratings = ratings_of(["0 1 9", "1 0.5 7", "5 6 8"] * 8, **NUMBER, passing=[0, 1])
    last = findings_for(ratings, reviewer_agreement(ratings))[-1]
    assert (last.reviewer, "stands apart on pass or fail" in last.text) == ("r2", True)


def test_every_kind_has_its_measure_and_its_pass_rate(context, goldsift):
    reviewed(context)
    found = queue_agreement(context, "q").questions
    distances = {"faults": "jaccard", "score": "ordinal", "errors": "interval", "seen": None}
    assert {key: found[key].distance for key in SAID} == distances
    assert "free text has no agreement" in found["seen"].alpha.why
    assert (len(found["score"].table), found["errors"].pass_fail.alpha.value) == (11, 1)
    rates = queue_rates(context, "q").questions
    assert [rates[key].pass_rate.value for key in SAID] == [0.75, 0.75, 0.5, None]
    printed = goldsift("agreement", "--queue", "q", "--workspace", context.folder).out
    assert all(each in printed for each in ("(Jaccard)", "(interval)", "== seen: free text =="))
    with pytest.raises(BadInput, match="no question asks for a preference"):
        queue_rates(context, "q", by="plan")


def test_a_question_that_nothing_passes_shows_its_answers(context, goldsift):
    lines = [each for each in EVERY_KIND.splitlines() if not each.startswith("passing")]
    reviewed(context, "\n".join(lines).replace('solved?"', 'solved?"\npassing = []'))
    rates = queue_rates(context, "q").questions
    assert not any(each.can_pass or each.pass_rate.value for each in rates.values())
    shares = {x.answer: (x.count, x.share.value) for x in rates["faults"].distribution.shares}
    assert shares == {"late": (1, 0.2), "rude": (1, 0.1), "wrong": (1, 0.1), "none": (4, 0.7)}
    means, mean = [9.5, 8, 1, 6.5, 9.5], rates["score"].distribution.mean
    low, _ = stats.ttest_1samp(means, 0).confidence_interval()
    assert (mean.value, mean.low, mean.high) == pytest.approx((6.9, low, 10))
    assert (rates["errors"].distribution.mean.value, rates["errors"].undecided) == (2, 1)
    assert latest_rates(context) is None
    judge_says(context, "q", {"c0": "0", "c1": "0", "c2": "5", "c3": "2"}, question="errors")
    command = ("agreement", "--queue", "q", "--question", "errors", "--workspace", context.folder)
    [judge] = goldsift(*command, "--json").json["questions"]["errors"]["judges"]
    assert judge["beyond_chance"]["measure"] == "quadratic kappa"
    assert "Quadratic kappa" in goldsift(*command).out
    printed = goldsift("rate", "--queue", "q", "--workspace", context.folder).out
    assert "The mean is 6.9 (2.5 to 10.0)" in printed
    assert "seen: 2 items with a written answer" in printed
    assert "Pass rate" not in printed
