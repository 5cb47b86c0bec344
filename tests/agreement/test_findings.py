import random

from curation.agreement.inter_rater.categories import category_agreement
from curation.agreement.inter_rater.findings import findings_for
from curation.agreement.inter_rater.outliers import outliers
from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.inter_rater.reviewers import reviewer_agreement
from curation.agreement.options import Options

YES_NO = Options(("yes", "no"), passing=("yes",))


def findings(both_yes, split, both_no):
    pairs = [("yes", "yes")] * both_yes + [("yes", "no"), ("no", "yes")] * (split // 2)
    pairs += [("no", "no")] * both_no
    ratings = Ratings(YES_NO, {str(at): {"ann": a, "bo": b} for at, (a, b) in enumerate(pairs)})
    return {each.kind: each for each in findings_for(ratings, reviewer_agreement(ratings))}


def team(chance, strictness, per_item):
    answers = {}
    for item in range(120):
        fails = chance.random() < 0.3
        answers[str(item)] = {
            who: "no" if fails != (chance.random() < 0.08) or chance.random() < strict else "yes"
            for who, strict in chance.sample(sorted(strictness.items()), per_item)
        }
    return Ratings(YES_NO, answers)


def test_a_question_is_called_clear_or_unclear_only_when_its_interval_says_so():
    assert list(findings(60, 4, 36)) == ["clear"]
    assert list(findings(35, 40, 25)) == ["unclear"]
    assert list(findings(12, 2, 6)) == ["more_labels"]


def test_a_low_kappa_from_rare_failures_is_not_blamed_on_the_question():
    found = findings(182, 16, 2)
    assert "failures are rare" in found["rare_answers"].text
    assert "unclear" not in found


def test_the_labels_asked_for_about_settle_it():
    times = 1 + -(-findings(12, 2, 6)["more_labels"].more_items // 20)
    assert "clear" in findings(12 * times, 2 * times, 6 * times)
    assert "clear" not in findings(12 * (times // 3), 2 * (times // 3), 6 * (times // 3))


def test_the_strict_reviewer_is_named_even_where_items_have_two_reviews():
    for per_item in (2, 3):
        found = outliers(team(random.Random(1), {"ann": 0, "bo": 0, "cy": 0, "di": 0.6}, per_item))
        assert [each.reviewer for each in found] == ["di"]
        assert found[0].leaning < -0.2


def test_among_equals_hardly_anyone_is_named():
    chance, equals = random.Random(0), dict.fromkeys(["ann", "bo", "cy", "di"], 0)
    assert sum(bool(outliers(team(chance, equals, 2))) for _ in range(100)) <= 5


def test_of_two_reviewers_neither_stands_apart():
    assert outliers(team(random.Random(0), {"ann": 0, "bo": 0.9}, 2)) == []


def test_naming_no_category_is_not_a_disagreement():
    report = category_agreement(
        {
            "1": {"ann": ["tone"], "bo": ["tone", "policy"]},
            "2": {"ann": ["policy"], "bo": ["facts"]},
            "3": {"ann": ["policy"], "bo": []},
        }
    )
    assert (report.items, report.any_in_common.value) == (2, 0.5)
    alphas = {each.category: each.alpha.value for each in report.categories}
    assert (alphas["tone"], alphas["policy"]) == (1, -0.5)
