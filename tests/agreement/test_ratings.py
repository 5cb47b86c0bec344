from collections import Counter
from itertools import combinations

from hypothesis import given
from hypothesis import strategies as st

from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.inter_rater.reviewers import reviewer_agreement
from curation.agreement.options import Options

OPTIONS = ("low", "fair", "high")
ONE_ITEM = st.dictionaries(st.sampled_from("dcba"), st.sampled_from([*OPTIONS, "cannot_tell"]))


def filled_cells(table):
    return {(r, c): count for r, row in enumerate(table) for c, count in enumerate(row) if count}


@given(st.dictionaries(st.sampled_from("87654321"), ONE_ITEM))
def test_the_tables_equal_a_count_of_every_pair_on_every_item(answers):
    rated = [
        sorted((who, OPTIONS.index(said)) for who, said in each.items() if said in OPTIONS)
        for _, each in sorted(answers.items())
    ]
    met = [(a, b, x, y) for each in rated for (a, x), (b, y) in combinations(each, 2)]
    ratings = Ratings(Options(OPTIONS), answers)
    figures = reviewer_agreement(ratings, with_pairs=False)

    assert (figures.items, figures.answers) == (sum(map(bool, rated)), sum(map(len, rated)))
    assert ratings.votes.tolist() == [
        [sum(option == at for _, option in each) for at in range(3)]
        for each in rated
        if len(each) > 1
    ]
    assert filled_cells(figures.table) == Counter(tuple(sorted(each[2:])) for each in met)
    assert Counter(met) == {
        (*pair, *cell): count
        for pair, table in ratings.pair_tables.items()
        for cell, count in filled_cells(table).items()
    }
