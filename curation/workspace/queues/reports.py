"""How a queue stands. Nothing here holds anyone's answer."""

from pydantic import AwareDatetime

from curation.model.queue import QueueKind
from curation.model.record import Record
from curation.model.rubric import Scope


class QueueSummary(Record):
    """`complete` counts the items that have all the reviews they want.

    `left_for_me` is None where the queue is for other, named reviewers.
    """

    name: str
    kind: QueueKind
    rubric: str
    rubric_version: int
    scope: Scope
    reviews: int
    overlap: float
    reviewers: tuple[str, ...]
    replays: str | None
    closed: bool
    created_by: str
    created_at: AwareDatetime
    size: int
    complete: int
    reviews_wanted: int
    reviews_given: int
    has_simulated_reviews: bool
    done_by_me: int
    left_for_me: int | None


class ItemReport(Record):
    """`id` is the conversation's."""

    id: str
    stratum: str
    probability: float | None
    pool_probability: float | None
    reviews_wanted: int


class ReviewerWork(Record):
    name: str
    simulated: bool
    answered: int


class QueueReport(QueueSummary):
    """A queue that no draw filled, such as `flagged`, is its own population.

    A `representative` queue `stands_for` a population, and any other says `why_no_rate`.
    """

    population: int
    strategy: str | None
    representative: bool
    stands_for: str | None
    why_no_rate: str | None
    seed: int | None
    strata: dict[str, int]
    items_by_stratum: dict[str, int]
    work: tuple[ReviewerWork, ...]
    items: tuple[ItemReport, ...]


class PracticeScore(Record):
    """How a learner's first answers compare with the team's."""

    reviewer: str
    simulated: bool
    items: int
    answers: int
    matching: int
    # The team failed these answers' questions, and the learner passed them.
    missed_failures: int
