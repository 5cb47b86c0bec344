"""What a user asks of a draw, and what reading logs reports back."""

import re
from collections.abc import Callable
from typing import Literal, Self

from pydantic import AwareDatetime, Field, JsonValue

from curation.errors import BadInput
from curation.model.conversation import Rejection
from curation.model.record import Record

Strategy = Literal["random", "stratified", "by-verdict", "likely-failures", "varied", "like"]
Operator = Literal["=", "!=", "<", "<=", ">", ">="]

REPRESENTATIVE = frozenset({"random", "stratified", "by-verdict"})
ANY_QUESTION = "any"
LARGEST_SEED = 2**63 - 1

ReportRejection = Callable[[Rejection], None]


def ignore_rejection(rejection: Rejection) -> None:
    """For callers that need only the count of rejected records."""


class ImportCounts(Record):
    """read = added + duplicate + rejected. `repaired` are duplicates that got a word back."""

    read: int
    added: int
    duplicate: int
    rejected: int
    repaired: int = Field(default=0, exclude_if=lambda count: not count)


class Size(Record):
    """A number of conversations, or a percentage of the population."""

    amount: float = Field(gt=0, allow_inf_nan=False)
    percent: bool = False

    @classmethod
    def parse(cls, text: str | int) -> Self:
        text = str(text).strip()
        count = re.fullmatch(r"\d{1,12}|\d{1,3}([,_]\d{3}){1,3}", text)
        if count and (whole := int(re.sub("[,_]", "", text))):
            return cls(amount=whole)
        share = re.fullmatch(r"(\d*[.,]?\d+) ?%", text)
        if share and 0 < (percentage := float(share[1].replace(",", "."))) <= 100:
            return cls(amount=percentage, percent=True)
        raise BadInput("The size is a count from 1, such as 50, or a share up to 100%, such as 5%.")

    def of(self, population: int) -> int:
        """At least one, and at most all."""
        wanted = int(population * self.amount / 100 + 0.5) if self.percent else int(self.amount)
        return min(population, max(1, wanted))


class Condition(Record):
    """A test of one metadata field.

    Text is held as its keyed digest, since a draw is stored and the text may be personal.
    """

    field: str
    operator: Operator
    number: float | None = None
    digest: str | None = None


class Filters(Record):
    """Which conversations belong to a population. `since` is inclusive, and `until` is not."""

    since: AwareDatetime | None = None
    until: AwareDatetime | None = None
    where: tuple[Condition, ...] = ()
    signals: tuple[str, ...] = ()
    consent: str | None = None
    unreviewed: bool = False


class SamplePlan(Record):
    """How to draw. With no seed, one is chosen and recorded.

    `judge` and `question` name whose verdicts a draw goes by. `question` alone names the labels
    that a model of likely failures learns from.
    """

    size: Size
    strategy: Strategy = "random"
    seed: int | None = Field(default=None, ge=0, le=LARGEST_SEED)
    filters: Filters = Filters()
    by: tuple[str, ...] = ()
    floor: int | None = Field(default=None, ge=1)
    pool: str | None = None
    judge: str | None = None
    question: str | None = None
    threshold: float | None = Field(default=None, allow_inf_nan=False)
    like: str | None = None


class SampleResult(Record):
    """`added` counts the new items, and `population` what they were drawn from.

    `not_imported` counts the stored conversations that were left out to keep the draw fair.
    """

    queue: str
    added: int
    population: int
    seed: int
    representative: bool
    rejected: int = 0
    not_imported: int = 0


class Recipe(Record):
    """What a queue's draw keeps, so that it can run again.

    `reading` holds the read options, and is None for a draw from stored conversations. The files
    in `populations` number their strata by place in `strata`.
    """

    plan: SamplePlan
    source: str = ""
    reading: dict[str, JsonValue] | None = None
    populations: tuple[str, ...] = ()
    strata: tuple[str, ...] = ()
