"""Inter-rater agreement on one question, for each pair of reviewers and for the group."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations

import numpy as np

from curation.agreement.inter_rater.cohen import (
    NO_SHARED_ITEMS,
    Weighting,
    cohen_kappa,
    table_draws,
)
from curation.agreement.inter_rater.coincidences import raw_agreement
from curation.agreement.inter_rater.fleiss import equally_rated, fleiss_kappa
from curation.agreement.inter_rater.gwet import gwet_ac1
from curation.agreement.inter_rater.krippendorff import Level, krippendorff_alpha
from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.intervals import Numbers
from curation.agreement.rates.proportions import proportion
from curation.agreement.reports import GroupAgreement, PairAgreement, ReviewerAgreement
from curation.model.rubric_answers import RESERVED_ANSWERS
from curation.model.statistic import Statistic, Undefined

# In a crowd most pairs never meet, and listing them all would bury those that did.
_MAX_REVIEWERS_FOR_EMPTY_PAIRS = 20
_NO_ORDER = Undefined(why="These options have no order, so no disagreement is worse than another.")


def reviewer_agreement(ratings: Ratings, *, with_pairs: bool = True) -> ReviewerAgreement:
    options, votes = ratings.options, ratings.votes
    group = group_agreement(votes, "ordinal" if options.ordered else "nominal")
    given = Counter([answer for each in ratings.answers.values() for answer in each.values()])
    has_grades = bool(options.passing) and len(options.values) > 2
    return ReviewerAgreement(
        **dict(group),
        items=len(np.unique(ratings.rated[:, 0])),
        answers=len(ratings.rated),
        reviewers=ratings.reviewers,
        options=list(options.values),
        ordered=options.ordered,
        passing=list(options.passing),
        reserved={answer: given[answer] for answer in sorted(given) if answer in RESERVED_ANSWERS},
        alpha_nominal=krippendorff_alpha(votes) if options.ordered else group.alpha,
        alpha_interval=krippendorff_alpha(votes, "interval") if options.ordered else _NO_ORDER,
        fleiss=fleiss_kappa(votes),
        fleiss_items=len(equally_rated(votes)),
        pass_fail=group_agreement(ratings.side_votes) if has_grades else None,
        table=_all_pairs_table(votes).astype(int).tolist(),
        pairs=pair_agreements(ratings) if with_pairs else [],
    )


def group_agreement(votes: Numbers, level: Level = "nominal") -> GroupAgreement:
    alpha = krippendorff_alpha(votes, level)
    return GroupAgreement(shared_items=len(votes), agreement=raw_agreement(votes), alpha=alpha)


def among_busiest(shared: Mapping[tuple[str, str], int], most: int) -> list[tuple[str, str]]:
    """Keep the pairs among the `most` reviewers who share the most items."""
    totals = Counter[str]()
    for pair, count in sorted(shared.items()):
        totals.update(dict.fromkeys(pair, count))
    busiest = dict(totals.most_common(most))
    return [(a, b) for a, b in shared if a in busiest and b in busiest]


def pair_agreements(ratings: Ratings, busiest: int | None = None) -> list[PairAgreement]:
    tables = ratings.pair_tables
    if busiest is not None:
        shared = {pair: int(table.sum()) for pair, table in tables.items()}
        tables = {pair: tables[pair] for pair in among_busiest(shared, busiest)}
    elif len(ratings.reviewers) <= _MAX_REVIEWERS_FOR_EMPTY_PAIRS:
        tables = dict.fromkeys(combinations(ratings.reviewers, 2), ratings.empty_table()) | tables
    ordered = ratings.options.ordered
    return [
        _pair(tuple(map(tuple, table.tolist())), ordered).model_copy(update={"a": a, "b": b})
        for (a, b), table in sorted(tables.items())
    ]


# With many reviewers, thousands of pairs have the same small tables, which seldom change.
@lru_cache(maxsize=10_000)
def _pair(rows: tuple[tuple[float, ...], ...], ordered: bool) -> PairAgreement:
    """Measure one pair's agreement. The caller fills in the reviewers' names."""
    table = np.array(rows)
    shared, agreed, draws = int(table.sum()), int(np.trace(table)), table_draws(table)
    kappa = cohen_kappa(table, "plain", draws)

    def weighted(weighting: Weighting) -> Statistic:
        if len(table) <= 2:
            return kappa
        return cohen_kappa(table, weighting, draws) if ordered else _NO_ORDER

    return PairAgreement(
        a="",
        b="",
        n=shared,
        observed=agreed / shared if shared else None,
        agreement=proportion(agreed, shared, if_empty=NO_SHARED_ITEMS),
        kappa=kappa,
        linear_kappa=weighted("linear"),
        quadratic_kappa=weighted("quadratic"),
        ac1=gwet_ac1(table, draws),
        table=table.astype(int).tolist(),
    )


def _all_pairs_table(votes: Numbers) -> Numbers:
    """Each pair of ratings of one item counts once, on or above the diagonal."""
    pairs = votes.T @ votes - np.diag(votes.sum(axis=0))
    table: Numbers = np.triu(pairs) - np.diag(pairs.diagonal()) / 2
    return table
