"""A preference's win rate, what is concluded from it, and reviewers' leanings."""

import csv
import json
from collections import Counter

import numpy as np
import pytest
from scipy.stats import binomtest, multinomial

from curation.agreement.majority import TeamAnswers
from curation.agreement.rates.matchups import Preferences
from curation.agreement.rates.sample_design import Design
from curation.agreement.rates.weighted_items import WeightedItems
from curation.agreement.rates.win_rate import Outcomes, chance_of_lead
from curation.errors import BadInput
from curation.model.queue import Sample
from curation.model.rubric_answers import AnswerRow
from curation.review.arrangement import side_on_left
from curation.store.queues.records import add_sample, get_queue
from curation.workspace.metrics import queue_agreement, queue_rates
from curation.workspace.review.label_tables import import_label_rows
from tests.agreement.scenes import SPELLED, compared, judge_says, prefer
from tests.builders import answer, comparison, make_queue


def rate_of(letters, systems=None, groups=None, design=None):
    """Each letter is an item that a won, b won, is a tie, or (x) has no majority."""
    items = {str(at): each for at, each in enumerate(letters)}
    sides = {item: SPELLED[each] for item, each in items.items() if each != "x"}
    team = TeamAnswers(sides, tied=frozenset(items.keys() - sides.keys()))
    named = dict(zip(items, systems or [("new", "old")] * len(items), strict=True))
    weights = WeightedItems.of(design or Design.random(team.settled), team)
    return Preferences(team, weights, named).rate(groups)


@pytest.mark.parametrize("items", [30, 50])
def test_the_interval_holds_the_truth_93_to_97_times_in_100(items):
    counts = [(w, t, items - w - t) for w in range(items + 1) for t in range(items + 1 - w)]
    low, high = np.array([(x.low, x.high) for x in (Outcomes(*c).estimate() for c in counts)]).T
    random = np.random.default_rng(19)
    for truth, ties in zip(
        random.uniform(0.2, 0.8, 25), random.uniform(0.05, 0.35, 25), strict=True
    ):
        chances = multinomial.pmf(counts, items, [truth - ties / 2, ties, 1 - truth - ties / 2])
        assert 0.93 <= chances @ ((low <= truth) & (truth <= high)) <= 0.97


@pytest.mark.parametrize(("wins", "losses"), [(0, 9), (7, 0), (21, 9), (480, 520)])
def test_without_ties_the_interval_and_the_test_match_scipys(wins, losses):
    test, found = binomtest(wins, wins + losses), Outcomes(wins, 0, losses).estimate()
    assert (found.low, found.high) == pytest.approx(test.proportion_ci(method="wilson"), abs=1e-8)
    assert chance_of_lead(max(wins, losses), min(wins, losses)) == pytest.approx(test.pvalue)


@pytest.mark.parametrize(
    ("letters", "better", "words"),
    [
        ("a" * 24 + "t" * 8 + "b" * 8, "new", "new is better than old: its win rate is 70% ("),
        ("b" * 24 + "t" * 8 + "a" * 8, "old", "old is better than new: its win rate is 70% ("),
        ("aaaa", None, "too close to tell. About 2 more items"),
        ("ab", None, "too close to tell. About 390 more items"),
        ("ttt", None, "too close to tell"),
        ("abt" * 150, None, "new and old are about as good"),
        ("a" * 24 + "b" * 8 + "x" * 8, None, "8 items with no agreed answer could change"),
        ("a" * 40 + "b" * 5 + "x" * 5, "new", "is better"),
        ("axx", None, "2 of the 3 items that were read have no agreed answer"),
        ("xx", None, "Every item that was read is disputed"),
        ("", None, "Nothing has been labelled"),
    ],
)
def test_the_sentence_claims_no_more_than_is_shown(letters, better, words):
    found = rate_of(letters).comparison
    assert (found.better, words in found.text) == (better, True), found.text


def test_as_many_more_items_as_were_asked_for_settle_it():
    letters = "a" * 10 + "t" * 3 + "b" * 7
    times = 1 + rate_of(letters).comparison.more_items / len(letters)
    assert rate_of(letters * int(np.ceil(times))).comparison.better == "new"
    assert rate_of(letters * int(0.8 * times)).comparison.better is None


def test_items_without_a_majority_only_ever_widen_the_interval():
    random = np.random.default_rng(3)
    for _ in range(40):
        letters = "".join(random.choice(list("aaatb"), random.integers(8, 60)))
        without, with_them = (rate_of(letters + more).comparison for more in ("", "xxx"))
        assert with_them.win_rate.value == without.win_rate.value
        assert with_them.win_rate.low <= without.win_rate.low
        assert with_them.win_rate.high >= without.win_rate.high
        assert with_them.better in (None, without.better)


def test_a_matchup_pools_both_orders_and_side_a_gets_no_name():
    systems = [("x", "y")] * 12 + [("y", "x")] * 10 + [("x", "z")] * 4 + [("z", "z")] * 9
    whole = rate_of("a" * 12 + "b" * 9 + "t" + "aabb" + "a" * 9, systems).comparison
    assert (whole.a, whole.better, whole.wins) == (None, None, 23)
    assert "3 pairs of systems" in whole.text
    found = [(x.a, x.b, x.wins, x.ties, x.losses, x.better) for x in whole.matchups]
    assert found == [
        ("x", "y", 21, 1, 0, "x"),
        ("x", "z", 2, 0, 2, None),
        ("z", "z", 9, 0, 0, None),
    ]

    swapped = rate_of("a" * 10 + "b" * 10, [("x", "y")] * 10 + [("y", "x")] * 10).comparison
    assert (swapped.win_rate.value, swapped.a, swapped.better) == (0.5, None, "x")


def test_twelve_groups_of_equal_systems_seldom_name_a_better_one():
    random = np.random.default_rng(5)
    groups = {str(g): [str(at) for at in range(30 * g, 30 * g + 30)] for g in range(12)}
    splits = [rate_of(random.choice(list("aabbt"), 360), groups=groups).groups for _ in range(100)]
    assert sum(any(each.better for each in split) for split in splits) <= 5
    lucky = [x for split in splits for x in split if x.win_rate.low > 0.5 and not x.better]
    assert len(lucky) > 15
    assert "one of 12 splits may lead by luck" in lucky[0].text


def test_strata_are_weighted_and_each_needs_a_label():
    strata = {str(at): "big" if at < 10 else "small" for at in range(20)}
    letters = "a" * 8 + "tt" + "b" * 10
    found = rate_of(letters, design=Design({"big": 900, "small": 100}, strata))
    assert (found.win_rate.value, found.worth) == (pytest.approx(0.81), 12)
    unread = rate_of(letters, design=Design({"big": 900, "small": 100, "new": 5}, strata))
    assert "no usable label yet in the stratum 'new'" in unread.win_rate.why


def test_the_command_counts_majorities_and_splits_by_metadata(context, goldsift):
    names = {"system_a": "alpaca", "system_b": "bison"}
    compared(context, [{"metadata": names | {"user": {"plan": x}}} for x in "ppppfff"], reviews=3)
    prefer(context, ann="aatba?-", ben="aatbb?-", cy="abbbt?-")
    command = ("rate", "--queue", "q", "--workspace", context.folder, "--by", "user.plan")
    found = goldsift(*command, "--json").json["questions"]["better"]
    assert (found["win_rate"]["value"], found["pass_rate"]["value"]) == (2.5 / 4, None)
    counts = ("wins", "ties", "losses", "no_majority", "undecided")
    assert [found["comparison"][each] for each in counts] == [2, 1, 1, 1, 2]
    assert {x["group"]: x["win_rate"]["value"] for x in found["groups"]} == {"f": None, "p": 0.625}
    printed = goldsift(*command).out
    assert "alpaca against bison" in printed
    assert "2 wins, 1 tie, 1 loss, 1 with no majority, 2 undecided" in printed
    assert "Pass rate" not in printed
    with pytest.raises(BadInput, match=r"Keys to split by: user\.plan"):
        queue_rates(context, "q", by="plan")


def test_a_table_of_preferences_has_a_win_rate(goldsift, tmp_path):
    rows = [f"c{at},ann,better,{SPELLED[each]}" for at, each in enumerate("aatb")]
    (tmp_path / "t.csv").write_text("\n".join(["item_id,rater,question,answer", *rows]))
    found = goldsift("rate", "--labels", tmp_path / "t.csv", "--json").json["questions"]
    assert found["better"]["win_rate"]["value"] == 0.625


def test_a_reviewer_who_picks_the_left_is_named_and_a_fair_one_is_not(context):
    compared(context, [{"a": "Soon."}] * 16, reviews=2)
    for at in range(16):
        answer(context, "ann", f"c{at}", {"better": side_on_left(context.key, f"c{at}", "ann")})
        left = side_on_left(context.key, f"c{at}", "ben")
        answer(context, "ben", f"c{at}", {"better": "ab"[("ab".index(left) + at) % 2]})
    leanings = queue_rates(context, "q").questions["better"].leanings
    found = [(x.towards, x.reviewer, x.count, x.of, x.clear) for x in leanings]
    assert found == [("left", None, 24, 32, True), ("left", "ann", 16, 16, True)]
    findings = queue_agreement(context, "q").questions["better"].findings
    assert findings[-1].text.startswith("ann favours the left reply: 16 of 16 picks")


@pytest.mark.parametrize(
    ("letters", "count", "clear"), [("ab" * 6, 12, True), ("aaab" * 3, 9, False)]
)
def test_a_taste_for_length_counts_items_and_not_labels(context, letters, count, clear):
    compared(context, [{}, {"a": "No."}] * 6, reviews=3)
    prefer(context, ann=letters, ben=letters, cy=letters)
    [found] = queue_rates(context, "q").questions["better"].leanings
    assert (found.towards, found.count, found.of, found.clear) == ("longer", count, 12, clear)
    assert ("Longer replies may really be better" in found.text) == clear


def test_pandalms_kappas_win_rate_and_matchups_equal_direct_counts(context, corpus):
    folder, sides = corpus / "agreement/pandalm", {"response1": "a", "response2": "b", "tie": "tie"}
    items = [json.loads(line) for line in (folder / "items.jsonl").read_text().splitlines()]
    models = {each["item_id"]: each["models"].split("_") for each in items}
    pairs = [comparison(k, metadata={"system_a": a, "system_b": b}) for k, (a, b) in models.items()]
    make_queue(context, "q", pairs, rubric="compare", reviews=3)
    rows = list(csv.DictReader((folder / "humans.csv").read_text().splitlines()))
    import_label_rows(context, "q", [AnswerRow(**x | {"answer": sides[x["answer"]]}) for x in rows])
    votes = Counter((row["item_id"], row["answer"]) for row in rows)
    points = {"response1": 1, "tie": 0.5, "response2": 0}
    scores = {item: points[said] for (item, said), count in votes.items() if count > 1}

    agreement = queue_agreement(context, "q").questions["better"]
    assert [round(pair.kappa.value, 2) for pair in agreement.pairs] == [0.85, 0.88, 0.86]
    whole = queue_rates(context, "q").questions["better"].comparison
    assert whole.win_rate.value == pytest.approx(sum(scores.values()) / 999)
    assert (whole.better, len(whole.matchups)) == (None, 10)
    for each in whole.matchups:
        own = [
            x if models[k][0] == each.a else 1 - x
            for k, x in scores.items()
            if {*models[k]} == {each.a, each.b}
        ]
        assert each.win_rate.value == pytest.approx(np.mean(own))


def test_a_judges_own_win_rate_allows_for_its_errors(context):
    compared(context, [{}] * 6)
    prefer(context, ann="bb")
    verdicts = {f"c{at}": x for at, x in enumerate(["a", "a", "a", "tie", "b", "error"])}
    judge_says(context, "q", verdicts, question="better")
    found = queue_rates(context, "q").questions["better"]
    assert (found.win_rate.value, found.judged, found.judge_win_rate.value) == (0, 5, 0.7)
    assert found.judge_win_rate.low < Outcomes(3, 1, 1).estimate().low


def test_a_queue_that_is_no_random_sample_has_counts_and_no_winner(context):
    compared(context, [{}] * 9)
    picked = Sample(
        strategy="signals", representative=False, seed=0, population=9, strata={"all": 9}
    )
    with context.database.writing() as tx:
        add_sample(tx, get_queue(tx, "q"), picked, by="lead", at=context.now())
    prefer(context, ann="a" * 9)
    found = queue_rates(context, "q").questions["better"].comparison
    assert (found.wins, found.win_rate.value, found.better) == (9, None, None)
    assert "not a random sample" in found.text
