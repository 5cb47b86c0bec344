"""Reports on how far a judge can be trusted."""

from datetime import date

from pydantic import AwareDatetime

from curation.agreement.reports import GroupAgreement, JudgeAgreement, JudgeFigures, TrustStatus
from curation.model.conversation import Split
from curation.model.record import Record
from curation.model.statistic import Statistic


class QueueCalibration(Record):
    """One queue's own figures. `left_out` says why it adds nothing to the total."""

    queue: str
    figures: JudgeFigures
    reviewers: GroupAgreement
    left_out: str | None


class TrustOnDay(Record):
    """The standing on the labels that had been given by the end of `day`."""

    day: date
    n: int
    tpr: Statistic
    tnr: Statistic
    standing: TrustStatus


class ThresholdAdvice(Record):
    """What the `n` scores of the dev split gave at the threshold that suits them best."""

    threshold: float
    n: int
    tpr: Statistic
    tnr: Statistic


class NextQueue(Record):
    """A draw by verdict from `pool`, and about how many usable human failures it would find."""

    pool: str
    size: int
    failures: int


class Calibration(JudgeAgreement):
    """One version of a judge on one question, over all queues. `reviewers` is the ceiling.

    `looks` counts the different results that the test split has shown for this judge, and
    `variants_tested` the versions and thresholds among them. `simulated` names the judge and the
    reviewers, where they are.
    """

    question: str
    prompt: str
    digest: str
    model: str | None
    numeric: bool
    simulated: tuple[str, ...]
    reviewers: GroupAgreement
    queues: list[QueueCalibration]
    history: list[TrustOnDay]
    newest_label: AwareDatetime | None
    suggested: ThresholdAdvice | None
    next_queue: NextQueue | None
    looks: int
    variants_tested: int
    warnings: list[str]


class Differences(Record):
    """The new version's figures less the old one's, on the same items."""

    n: int
    accuracy: Statistic
    tpr: Statistic
    tnr: Statistic
    mended: int
    broken: int
    conclusion: str


class Comparison(Record):
    judge: str
    question: str
    split: Split
    old_version: int
    new_version: int
    old: JudgeFigures
    new: JudgeFigures
    difference: Differences


class ReviewerAnswer(Record):
    reviewer: str
    answer: str
    note: str


class AnsweredConversation(Record):
    conversation_id: str
    opening: str
    answers: list[ReviewerAnswer]


class JudgeMistake(AnsweredConversation):
    """`example_answer` is the option that the judge should have given."""

    people: str
    example_answer: str
    verdict: str
    judge_side: str
    reason: str
