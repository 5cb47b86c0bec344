"""Reports on inter-rater agreement and on pass rates."""

from typing import Literal

from curation.model.record import Record
from curation.model.statistic import Statistic

TrustStatus = Literal["trusted", "not_trusted", "not_enough_evidence"]
FindingKind = Literal[
    "clear", "unclear", "rare_answers", "more_labels", "stands_apart", "confused", "unmeasured"
]
Counts = list[list[int]]


class Finding(Record):
    """What the figures mean, in plain words."""

    kind: FindingKind
    text: str
    reviewer: str | None = None
    more_items: int | None = None


class PairAgreement(Record):
    """Agreement of two reviewers. `table` has `a`'s answers in rows and `b`'s in columns.

    `agreement` is `observed` with its interval.
    """

    a: str
    b: str
    n: int
    observed: float | None
    agreement: Statistic
    kappa: Statistic
    linear_kappa: Statistic
    quadratic_kappa: Statistic
    ac1: Statistic
    table: Counts


class GroupAgreement(Record):
    """Agreement of all reviewers, on the `shared_items` that two or more of them answered."""

    shared_items: int
    agreement: Statistic
    alpha: Statistic


class ReviewerAgreement(GroupAgreement):
    """Inter-rater agreement on one question. `pass_fail` is that on passing and failing alone.

    `table` counts each pair of answers to one item once, on or above its diagonal.
    """

    items: int
    answers: int
    reviewers: list[str]
    options: list[str]
    ordered: bool
    passing: list[str]
    reserved: dict[str, int]
    alpha_nominal: Statistic
    alpha_interval: Statistic
    fleiss: Statistic
    fleiss_items: int
    pass_fail: GroupAgreement | None
    table: Counts
    pairs: list[PairAgreement]


class JudgeFigures(Record):
    """A judge's accuracy. `table` is the confusion matrix, with people's answers in rows.

    The matrix holds plain counts, even where the statistics are `weighted`. It leaves out the
    `unanswered` items, to which the judge gave neither a pass nor a fail, and the `unsettled` ones,
    to which people gave neither. The rates `at_worst` count each of those as a miss.
    """

    n: int
    weighted: bool
    accuracy: Statistic
    kappa: Statistic
    tpr: Statistic
    tnr: Statistic
    unanswered: int
    unsettled: int = 0
    tpr_at_worst: Statistic
    tnr_at_worst: Statistic
    sides: list[str]
    table: Counts


class Assessment(Record):
    """A trust status, with its reason and about how many more human labels would settle it."""

    standing: TrustStatus
    why: str
    more_failures: int | None = None
    more_passes: int | None = None


class JudgeAgreement(JudgeFigures, Assessment):
    """A judge's accuracy and trust status. `abstained` counts reserved answers but errors.

    `versions` are all those that have answered in the queue, and `version` is the one shown.
    """

    judge: str
    errored: int
    abstained: int
    ties: int
    version: int | None = None
    versions: tuple[int, ...] = ()
    threshold: float | None = None
    dev: JudgeFigures | None = None


class QuestionAgreement(ReviewerAgreement):
    prompt: str = ""
    judges: list[JudgeAgreement]
    findings: list[Finding]


class CategoryAgreement(Record):
    """Agreement on one category. `named` counts the shared items where anybody named it."""

    category: str
    named: int
    named_by_all: int
    alpha: Statistic


class CategoriesAgreement(Record):
    """Agreement on categories, among the `items` where two or more reviewers named one."""

    items: int
    any_in_common: Statistic
    categories: list[CategoryAgreement]


class AgreementReport(Record):
    """Agreement on all questions. `split` says which items the judges' figures come from."""

    queue: str | None = None
    split: Literal["test", "all"]
    questions: dict[str, QuestionAgreement]
    categories: CategoriesAgreement
    least_clear: str | None
    simulated: tuple[str, ...] = ()
    notes: list[str]


class StratumRate(Record):
    stratum: str
    size: float
    labelled: int
    passed: int
    left_out: int
    pass_rate: Statistic


class QuestionRate(Record):
    """One question's pass rate. `worth` is its effective sample size."""

    labelled: int
    pass_rate: Statistic
    worth: int | None
    ties: int
    undecided: int
    strata: list[StratumRate]
    prompt: str = ""
    judge: str | None = None
    judge_version: int | None = None
    judge_versions: tuple[int, ...] = ()
    judged: int = 0
    judge_pass_rate: Statistic | None = None


class RateReport(Record):
    """Pass rates for the population that `stands_for` names. Without one, no rate is defined.

    `rival_judges` are the judges to choose among, where several have answered one question.
    """

    queue: str | None = None
    stands_for: str | None = None
    questions: dict[str, QuestionRate]
    rival_judges: tuple[str, ...] = ()
    simulated: tuple[str, ...] = ()
    notes: list[str]
