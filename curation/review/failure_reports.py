"""What went wrong in a queue and how often, and the kinds of failure that notes suggest."""

from typing import Literal

from curation.model.label import Category, Stage
from curation.model.record import Record
from curation.model.statistic import Statistic

Period = Literal["day", "week", "month"]


class Failure(Record):
    """A category, or a question that was failed."""

    kind: Literal["category", "question"]
    name: str


class Share(Record):
    """`count` of `of` conversations. In a weighted report, `share` is not their quotient."""

    count: int
    of: int
    share: Statistic


class GroupShare(Share):
    group: str


class RankedFailure(Failure, Share):
    """A failure and its share of the conversations, of which the `tied` await a decision.

    The `left_out` conversations were not applicable, unclear or skipped.
    """

    description: str
    stage: Stage | None = None
    left_out: int = 0
    tied: int = 0
    groups: tuple[GroupShare, ...] = ()


class FailureReport(Record):
    """A queue's failures, most common first, as shares of the population in `stands_for`.

    With a `caveat`, the population is only the reviewed items, and `failing` has no share.
    `failing` counts the conversations that failed any question, and `uncategorised` those of them
    that have no category. `tied` ones have a question that awaits a decision. `fields` are the
    metadata keys worth splitting by. `ungrouped` ones lost their value to redaction.
    """

    queue: str
    size: int
    reviewed: int
    population: int | None
    stands_for: str
    caveat: str | None
    failing: Share
    tied: int
    uncategorised: int
    categories: tuple[RankedFailure, ...]
    questions: tuple[RankedFailure, ...]
    fields: tuple[str, ...]
    ungrouped: int
    timed: bool


class FailureExample(Record):
    id: str
    opening: str
    failed: tuple[str, ...]
    categories: tuple[str, ...]
    notes: tuple[str, ...]


class FailureExamples(Record):
    """A page of examples. `withheld` ones are left out as the person is reviewing them now."""

    examples: tuple[FailureExample, ...]
    total: int
    withheld: int


class CategoryUse(Category):
    """A category, with the number of counted labels that have it."""

    labels: int


class Suggestion(Record):
    """A group of similar notes. Its `id` stays the same while the group has the same labels."""

    id: str
    name: str
    words: tuple[str, ...]
    labels: int
    conversations: int
    notes: tuple[str, ...]
