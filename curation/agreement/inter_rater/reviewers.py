"""Inter-rater agreement on one question, for each pair of reviewers and for the group."""

from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any

import numpy as np

from curation.agreement.inter_rater.categories import one_category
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
from curation.agreement.inter_rater.unlisted import same_answer, unlisted_alpha
from curation.agreement.intervals import Numbers
from curation.agreement.rates.proportions import proportion
from curation.agreement.reports import GroupAgreement, PairAgreement, ReviewerAgreement
from curation.model.grouping import grouped
from curation.model.question_kinds.multi import chosen_in
from curation.model.rubric import Question
from curation.model.rubric_answers import RESERVED_ANSWERS
from curation.model.statistic import Statistic, Undefined

# In a crowd most pairs never meet, and listing them all would bury those that did.
_MAX_REVIEWERS_FOR_EMPTY_PAIRS = 20
_NO_ORDER = Undefined(why="These options have no order, so no disagreement is worse than another.")
_NOT_ONE_OPTION = Undefined(why="This is for answers that are one option. Go by alpha.")
_OWN_WORDS = Undefined(why="No two people write the same words, so free text has no agreement.")


def reviewer_agreement(ratings: Ratings, *, with_pairs: bool = True) -> ReviewerAgreement:
    options = ratings.options
    given = Counter([answer for each in ratings.answers.values() for answer in each.values()])
    has_grades = options.passing and (options.unlisted or len(options.values) > 2)
    return ReviewerAgreement(
        **(_unlisted(ratings, options.unlisted) if options.unlisted else _listed(ratings)),
        items=len(np.unique(ratings.rated[:, 0])),
        answers=len(ratings.rated),
        reviewers=ratings.reviewers,
        ordered=options.ordered,
        passing=list(options.passing),
        reserved={answer: given[answer] for answer in sorted(given) if answer in RESERVED_ANSWERS},
        pass_fail=group_agreement(ratings.side_votes) if has_grades else None,
        pairs=pair_agreements(ratings) if with_pairs else [],
    )


def _listed(ratings: Ratings) -> dict[str, Any]:
    """The figures of a question that is answered with one of its options."""
    options, votes = ratings.options, ratings.votes
    level: Level = "ordinal" if options.ordered else "nominal"
    group = group_agreement(votes, level)
    return dict(
        group,
        distance=level,
        options=list(options.values),
        alpha_nominal=krippendorff_alpha(votes) if options.ordered else group.alpha,
        alpha_interval=krippendorff_alpha(votes, "interval") if options.ordered else _NO_ORDER,
        fleiss=fleiss_kappa(votes),
        fleiss_items=len(equally_rated(votes)),
        table=_all_pairs_table(votes).astype(int).tolist(),
    )


def _unlisted(ratings: Ratings, question: Question) -> dict[str, Any]:
    """The figures of a number, of several choices, or of free text, which has none."""
    options, shared = ratings.options, ratings.shared
    alpha, same, others = unlisted_alpha(options, shared), same_answer(shared), _NOT_ONE_OPTION
    distance = "interval" if options.ordered else "jaccard"
    if not (comparable := question.kind_rules.comparable):
        alpha = same = others = _OWN_WORDS
    sets = grouped((item, set(chosen_in(options.values[at]))) for item, _, at in shared.tolist())
    each_option = [one_category(each, list(sets.values())) for each in question.options if sets]
    return {
        "shared_items": len(sets),
        "agreement": same,
        "alpha": alpha,
        "distance": distance if comparable else None,
        "options": [],
        "alpha_nominal": others,
        "alpha_interval": alpha if options.ordered else others,
        "fleiss": others,
        "fleiss_items": 0,
        "table": [],
        "each_option": each_option or None,
    }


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
    if ratings.options.unlisted:
        return _unlisted_pairs(ratings, busiest)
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


def _unlisted_pairs(ratings: Ratings, busiest: int | None) -> list[PairAgreement]:
    shared = {pair: len(answers) for pair, answers in ratings.pair_answers.items()}
    found = []
    for a, b in sorted(shared if busiest is None else among_busiest(shared, busiest)):
        answers = ratings.pair_answers[a, b]
        rows = np.array([(item, 0, at) for item, two in enumerate(answers) for at in two])
        same = same_answer(rows)
        unmeasured = ("kappa", "linear_kappa", "quadratic_kappa", "ac1")
        figures = {"alpha": unlisted_alpha(ratings.options, rows), "agreement": same}
        figures |= dict.fromkeys(unmeasured, _NOT_ONE_OPTION)
        found.append(
            PairAgreement(a=a, b=b, n=len(answers), observed=same.value, table=[], **figures)
        )
    return found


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
