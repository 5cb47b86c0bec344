"""Inter-rater agreement on failure categories.

Categories are optional, so a reviewer who names none has not said that none applies. Only items
for which two or more reviewers each named one are compared.
"""

from collections.abc import Collection, Mapping

import numpy as np

from curation.agreement.inter_rater.krippendorff import krippendorff_alpha
from curation.agreement.rates.proportions import proportion
from curation.agreement.reports import CategoriesAgreement, CategoryAgreement


def category_agreement(named: Mapping[str, Mapping[str, Collection[str]]]) -> CategoriesAgreement:
    """Measure agreement from `named`, which holds each reviewer's categories for each item."""
    naming = ([set(each) for each in given.values() if each] for _, given in sorted(named.items()))
    shared = [sets for sets in naming if len(sets) > 1]
    names = sorted({name for sets in shared for each in sets for name in each})
    return CategoriesAgreement(
        items=len(shared),
        any_in_common=proportion(
            sum(bool(set.intersection(*sets)) for sets in shared),
            len(shared),
            if_empty="No item has categories from two reviewers.",
        ),
        categories=sorted(
            (one_category(name, shared) for name in names), key=lambda each: -each.named
        ),
    )


def one_category(category: str, shared: list[list[set[str]]]) -> CategoryAgreement:
    """Measure agreement on whether one category applies, from each shared item's sets."""
    ticked = np.array([sum(category in each for each in sets) for sets in shared])
    reviewers = np.array([len(sets) for sets in shared])
    return CategoryAgreement(
        category=category,
        named=int(np.count_nonzero(ticked)),
        named_by_all=int((ticked == reviewers).sum()),
        alpha=krippendorff_alpha(np.column_stack([ticked, reviewers - ticked]).astype(float)),
    )
