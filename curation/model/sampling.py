"""What a user asks of a sample, and what sampling and importing report back."""

import re
from collections.abc import Callable
from typing import Literal, Self

from pydantic import AwareDatetime, Field, JsonValue

from curation.errors import BadInput
from curation.model.conversation import Rejection
from curation.model.left_out import LeftOutText
from curation.model.record import Record

Strategy = Literal["random", "stratified", "by-verdict", "likely-failures", "varied", "like"]
Operator = Literal["=", "!=", "<", "<=", ">", ">="]

REPRESENTATIVE = frozenset({"random", "stratified", "by-verdict"})
ANY_QUESTION = "any"
LARGEST_SEED = 2**63 - 1

ReportRejection = Callable[[Rejection], None]


def ignore_rejection(rejection: Rejection) -> None:
    """Do nothing, for callers that need only the count of rejected records."""


class ImportCounts(Record):
    """An import's counts. `repaired` counts the duplicates that got an allowed word back."""

    read: int
    added: int
    duplicate: int
    rejected: int
    repaired: int = Field(default=0, exclude_if=lambda count: not count)
    left_out: LeftOutText = Field(default=LeftOutText(), exclude_if=lambda left: not left)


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
        """Return the size for this population: at least one, and at most all of it."""
        wanted = int(population * self.amount / 100 + 0.5) if self.percent else int(self.amount)
        return min(population, max(1, wanted))


class Condition(Record):
    """A test of one metadata field.

    Text is held as its keyed digest, since a sample is stored and the text may be personal.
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
    """How to take a sample. If there is no seed, one is chosen and recorded.

    `judge` and `question` name the verdicts to sample by. `question` alone names the labels that a
    model of likely failures learns from.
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
    """The result of sampling. `added` counts the new items, out of a `population`.

    `not_imported` counts the stored conversations that were left out to keep the sample fair.
    `left_out` is the text that reading left out of the sampled conversations. `other_kind`
    names what the rubric could not ask about, as in `12 comparisons`, if there was any.
    """

    queue: str
    added: int
    population: int
    seed: int
    representative: bool
    rejected: int = 0
    not_imported: int = 0
    left_out: LeftOutText = LeftOutText()
    other_kind: str = ""

    @property
    def other_kind_left_out(self) -> str:
        return (
            self.other_kind and f"Left out {self.other_kind}, which this rubric cannot ask about."
        )


class Recipe(Record):
    """What a sample keeps so that a top-up can repeat it.

    `reading` holds the read options, and is None for a sample of stored conversations. The files in
    `populations` number each stratum by its index in `strata`.
    """

    plan: SamplePlan
    source: str = ""
    reading: dict[str, JsonValue] | None = None
    populations: tuple[str, ...] = ()
    strata: tuple[str, ...] = ()
