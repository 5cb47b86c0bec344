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
    """`left_out` conversations were not applicable, unclear or skipped.

    `tied` ones await a decision.
    """

    description: str
    stage: Stage | None = None
    left_out: int = 0
    tied: int = 0
    groups: tuple[GroupShare, ...] = ()


class FailureReport(Record):
    """Commonest first. The shares stand for the population that `stands_for` names.

    With a `caveat`, that is the reviewed items and nothing more, and `failing` has no share.

    `failing` counts the conversations that failed any question, and `uncategorised` those of them
    that have no category. `tied` ones have a question that awaits a decision. `fields` are
    the metadata keys that are worth splitting by. `ungrouped` ones are in no group, because
    redaction left nothing to tell their value by.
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
    """One page. `withheld` examples are left out because the acting person holds them."""

    examples: tuple[FailureExample, ...]
    total: int
    withheld: int


class CategoryUse(Category):
    """`labels` counts those that count now, outside practice queues."""

    labels: int


class Suggestion(Record):
    """Notes that say much the same. `id` lasts for as long as the group is the same labels."""

    id: str
    name: str
    words: tuple[str, ...]
    labels: int
    conversations: int
    notes: tuple[str, ...]
