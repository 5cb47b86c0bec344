"""What failed in each conversation and in a whole queue."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

from curation.model.label import Category, Stage
from curation.model.question_kinds.text import WRITTEN
from curation.model.record import Record
from curation.model.rubric import Rubric
from curation.model.statistic import Statistic
from curation.model.votes import Vote
from curation.review.failure_places import Mark, marks_for
from curation.review.label_validation import failed_questions

Period = Literal["day", "week", "month"]

HOW_COUNTED = (
    "Each conversation counts once. A question goes by its resolved answer, or else by most of "
    "the reviewers. A category counts if any one reviewer named it, unless the team overruled "
    "every fail of that reviewer's."
)
NOTHING_CAN_FAIL = "No question of this rubric has passing answers, so none can fail."
OF_COMPARISONS = (
    "Each item of this queue compares two replies. A failure or a note counts for the pair, and "
    "does not say which of the two was at fault."
)


class Failure(Record):
    """A category, a question that was failed, or one of `ANY_FAILURE` and `ANY_NOTE`."""

    kind: Literal["category", "question", "any"]
    name: str


ANY_FAILURE = Failure(kind="any", name="failure")
# Where no answer can fail, a note, a category or a marked step is all that shows a fault.
ANY_NOTE = Failure(kind="any", name="note")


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
    metadata paths worth splitting by. `ungrouped` ones lost their value to redaction.

    `overall` is any failure or, if no answer can fail, any note, and `uncategorised` follows it.
    `marked` says whether any label points at a step, and `compares` that the items are comparisons.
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
    overall: RankedFailure
    marked: bool
    compares: bool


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


# Only the first is a fail. A conversation as a whole gets the earliest that any question has.
Finding = Literal["failed", "tied", "unclear", "passed", "inapplicable"]
_GRAVEST_FIRST = get_args(Finding)


@dataclass(frozen=True)
class ReviewedConversation:
    """One reviewed conversation. It counts once, however many people labelled it.

    `findings` has the team's answer to each question that can fail. The labels' categories include
    those that a curator applied. A conversation that was only skipped has no labels. `marks`
    are by label id, and may hold other conversations' too.
    """

    id: str
    rubric: Rubric
    labels: tuple[Vote, ...]
    findings: Mapping[str, Finding]
    marks: Mapping[int, Sequence[Mark]]

    @property
    def overall(self) -> Finding:
        return min(self.findings.values(), key=_GRAVEST_FIRST.index, default="inapplicable")

    @property
    def upheld(self) -> list[Vote]:
        return [label for label in self.labels if not self._overrules(label)]

    @cached_property
    def categories(self) -> frozenset[str]:
        upheld = (label for label in self.labels if label.categories and not self._overrules(label))
        return frozenset(name for label in upheld for name in label.categories)

    def finding(self, failure: Failure) -> Finding:
        if failure.kind == "question":
            return self.findings.get(failure.name, "unclear")
        if failure.kind == "any" and failure.name == ANY_FAILURE.name:
            return self.overall
        if not self.labels:
            return "unclear"
        if failure.kind == "any":
            return "failed" if any(map(self._has_a_note, self.labels)) else "passed"
        return "failed" if failure.name in self.categories else "passed"

    def marks_of(self, failure: Failure) -> list[Mark]:
        """The steps that were marked by the reviewers who found this failure."""
        found: list[Mark] = []
        for label in self.upheld:
            marks = self.marks.get(label.id, ())
            failed = [each.key for each in failed_questions(self.rubric, label.answers)]
            if failure.kind == "category":
                found += marks_for(failure.name, marks) if failure.name in label.categories else ()
            elif failure.kind == "question":
                found += marks if failure.name in failed else ()
            elif failed or failure.name == ANY_NOTE.name:
                found += marks
        return found

    def _has_a_note(self, label: Vote) -> bool:
        wrote = WRITTEN in self.rubric.written(label.answers).values()
        return bool(wrote or label.note or label.categories or label.id in self.marks)

    def _overrules(self, label: Vote) -> bool:
        """Whether the team upheld none of the label's fails, so that its categories are dropped."""
        findings = {
            self.findings[each.key] for each in failed_questions(self.rubric, label.answers)
        }
        return bool(findings) and not findings & {"failed", "tied"}
