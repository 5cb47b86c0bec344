"""What the figures of inter-rater agreement mean, in plain words."""

from collections.abc import Iterator, Mapping

import numpy as np

from curation.agreement.inter_rater.outliers import Outlier, outliers
from curation.agreement.inter_rater.ratings import Ratings
from curation.agreement.options import FAIL, PASS, Options
from curation.agreement.reports import Finding, QuestionAgreement, ReviewerAgreement
from curation.agreement.wording import decimal, percent, roughly, whole_percent
from curation.model.plurals import counted
from curation.model.rubric_answers import CANNOT_TELL, NOT_APPLICABLE, RESERVED_ANSWERS
from curation.model.statistic import Estimate

# Where "substantial" begins on the scale of Landis and Koch (1977).
CLEAR = 0.6
_MOSTLY = 0.85
_MAX_ITEMS_WORTH_ASKING_FOR = 2000
_LEANS = 0.05


def findings_for(ratings: Ratings, figures: ReviewerAgreement) -> list[Finding]:
    alpha = figures.alpha
    if not isinstance(alpha, Estimate):
        return [_unmeasured(figures, alpha.why)]
    return [*_on_clarity(ratings, figures, alpha), *_on_reviewers(ratings)]


def least_clear(questions: Mapping[str, QuestionAgreement]) -> str | None:
    """Find the question with the lowest alpha, among those that are shown to be unclear."""
    unclear = [
        (each.alpha.value, key)
        for key, each in questions.items()
        if isinstance(each.alpha, Estimate) and any(f.kind == "unclear" for f in each.findings)
    ]
    return min(unclear)[1] if unclear else None


def first_to_look_at(questions: Mapping[str, QuestionAgreement]) -> str:
    def promise(key: str) -> tuple[bool, bool]:
        return questions[key].distance is not None, bool(questions[key].judges)

    return least_clear(questions) or max(questions, key=promise)


def _unmeasured(figures: ReviewerAgreement, why: str) -> Finding:
    if figures.distance is None:
        advice = ""
    elif figures.shared_items:
        advice = "To test the question, review some conversations that are likely to differ."
    elif figures.items:
        advice = "To measure agreement, have two people review the same conversations."
    else:
        why, advice = "Nobody has given a blind answer to this question.", ""
    return Finding(kind="unmeasured", text=f"{why} {advice}".strip())


def _on_clarity(ratings: Ratings, figures: ReviewerAgreement, alpha: Estimate) -> Iterator[Finding]:
    if alpha.low >= CLEAR:
        yield _clear_unless_disputed(alpha, ratings)
        return
    if alpha.value < CLEAR and (rare := _rare_answers(ratings, figures)):
        yield rare
    elif alpha.high < CLEAR:
        yield Finding(
            kind="unclear",
            text=f"This question is unclear: alpha is {decimal(alpha)}, short of {CLEAR}. "
            "Read the disagreements together, then sharpen its guidance.",
        )
        yield from _confused(figures)
    if alpha.high >= CLEAR:
        yield _more_labels(alpha, figures.shared_items)


def _clear_unless_disputed(alpha: Estimate, ratings: Ratings) -> Finding:
    """Call a question with a high alpha clear, unless reviewers often dispute that it applies.

    Alpha leaves out pairs in which only one reviewer chose an option. Here they count as agreement
    at chance level. A skip is no disagreement, so skips never make a question unclear.
    """
    disputed = ratings.one_sided(RESERVED_ANSWERS)
    if alpha.low * (1 - disputed) >= CLEAR:
        text = f"Reviewers read this question the same way: alpha is {decimal(alpha)}."
        return Finding(kind="clear", text=text)
    unclear = alpha.high * (1 - ratings.one_sided((NOT_APPLICABLE, CANNOT_TELL))) < CLEAR
    return Finding(
        kind="unclear" if unclear else "more_labels",
        text=f"This question is {'unclear' if unclear else 'not shown to be clear'}. Alpha is "
        f"{decimal(alpha)} where both reviewers chose an option, but {whole_percent(disputed)}% "
        "of the time only one did, and the other skipped it or said not applicable or cannot "
        "tell. Have the skipped items answered, and say in its guidance when it applies.",
    )


def _rare_answers(ratings: Ratings, figures: ReviewerAgreement) -> Finding | None:
    """Explain high agreement with low kappa (the paradox of Feinstein and Cicchetti, 1990)."""
    shares = np.bincount(ratings.shared[:, 2]) / len(ratings.shared)
    if shares.max() < _MOSTLY or (figures.agreement.value or 0) < _MOSTLY:
        return None
    usual = ratings.options.values[shares.argmax()]
    rare = "failures" if [usual] == figures.passing else "other answers"
    measures = "kappa and alpha are" if figures.options else "alpha is"
    return Finding(
        kind="rare_answers",
        text=f"Reviewers agree {percent(figures.agreement)} of the time, yet {measures} "
        f"low because {rare} are rare: {whole_percent(shares.max())}% of answers are '{usual}'. "
        f"The few {rare} decide the figure, so read those, and review a queue with more of them.",
    )


def _confused(figures: ReviewerAgreement) -> Iterator[Finding]:
    if len(figures.table) > 2 and (clashes := np.triu(figures.table, 1)).any():
        first, second = (figures.options[at] for at in divmod(int(clashes.argmax()), len(clashes)))
        yield Finding(
            kind="confused",
            text=f"The commonest disagreement is '{first}' against '{second}': "
            f"{clashes.max():,} of {clashes.sum():,}.",
        )


def _more_labels(alpha: Estimate, shared_items: int) -> Finding:
    """Estimate the labels needed, as an interval narrows with the square root of their number."""
    reach = alpha.value - alpha.low if alpha.value >= CLEAR else alpha.high - alpha.value
    more = shared_items * ((reach / max(abs(alpha.value - CLEAR), 1e-3)) ** 2 - 1)
    opening = f"Alpha is {decimal(alpha)}, so it may lie on either side of {CLEAR}."
    if more > _MAX_ITEMS_WORTH_ASKING_FOR:
        text = f"{opening} It is so close that more labels would hardly settle it."
        return Finding(kind="more_labels", text=text)
    items = counted(roughly(more), "more conversation")
    return Finding(
        kind="more_labels",
        text=f"{opening} About {items}, each reviewed twice, would settle it at this rate.",
        more_items=roughly(more),
    )


def _on_reviewers(ratings: Ratings) -> list[Finding]:
    """Two good numbers or sets are seldom the very same, so those are compared as pass or fail."""
    options = ratings.options
    if not options.unlisted:
        return [_stands_apart(each) for each in outliers(ratings)[:2]]
    sides = {each: options.side_of(each) or "" for each in options.values if options.passing}
    answers = {
        item: {who: sides.get(answer, answer) for who, answer in given.items()}
        for item, given in ratings.answers.items()
    }
    found = outliers(Ratings(Options((PASS, FAIL), passing=(PASS,)), answers)) if sides else []
    return [_stands_apart(each, " on pass or fail") for each in found[:2]]


def _stands_apart(outlier: Outlier, on: str = "") -> Finding:
    text = (
        f"{outlier.reviewer} stands apart{on}, agreeing with the others "
        f"{outlier.with_others:.0%} of the time, while they agree with one another "
        f"{outlier.among_others:.0%} of the time."
    )
    if abs(outlier.leaning) >= _LEANS:
        who, verb = outlier.reviewer, "passes" if outlier.leaning > 0 else "fails"
        text += f" Of every 100 items, {who} {verb} {100 * abs(outlier.leaning):.0f} more."
    return Finding(kind="stands_apart", text=text, reviewer=outlier.reviewer)
