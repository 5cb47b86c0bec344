"""Reviewers' labels, the team's resolutions, judges' verdicts and failure categories."""

from typing import Literal

from pydantic import AwareDatetime, Field

from curation.model.conversation import Side
from curation.model.record import Record
from curation.model.rubric import Scope

LONGEST_NOTE = 20_000
LONGEST_CRITERION = 500
LONGEST_SPAN_NOTE = 2_000
MAX_SPAN_NOTES = 100

# "withdrawn" takes back the reviewer's label before it. "late" arrived after its item had been
# handed to someone else, or its queue closed: it is kept, and does not count.
LabelStatus = Literal["answered", "skipped", "withdrawn", "late"]
Stage = Literal["prompt", "retrieval", "tool", "model", "post-processing", "other"]


class FirstFailure(Record):
    """The assistant message, and perhaps its tool call, where the conversation first failed."""

    message: int = Field(ge=0)
    tool_call: int | None = Field(default=None, ge=0)


class SpanNote(Record):
    """A note and a category on one message, on a tool call of it, or on the words in `quote`."""

    message: int = Field(ge=0)
    tool_call: int | None = Field(default=None, ge=0)
    quote: str = ""
    note: str = ""
    category: str | None = None


class LabelContent(Record):
    """What a reviewer says about an item. On a skipped item, the note is the reason.

    `categories` includes those of the span notes. `shown_left` is the side of a comparison that
    the reviewer had on the left, which their notes may speak of.
    """

    answers: dict[str, str] = Field(default_factory=dict)
    categories: tuple[str, ...] = ()
    note: str = ""
    suggested_reply: str = ""
    criterion: str = ""
    first_failure: FirstFailure | None = None
    span_notes: tuple[SpanNote, ...] = ()
    shown_left: Side | None = None


class Submission(LabelContent):
    """A label as the review card sends it. Sending one `submission_id` twice stores one label."""

    submission_id: str = Field(min_length=8, max_length=64, pattern=r"^[\w-]+$")
    conversation_id: str
    status: Literal["answered", "skipped", "withdrawn"] = "answered"
    seconds: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    # How many paragraphs of a flag's reasons the card showed. Another may have come since.
    reasons_seen: int | None = Field(default=None, ge=0)
    # When the card's queue was made. Another may have its name by the time that this is sent.
    queue_made_at: AwareDatetime | None = None
    # Limited here and not once stored, because a placeholder can be longer than what it hides.
    categories: tuple[str, ...] = Field(default=(), max_length=50)
    note: str = Field(default="", max_length=LONGEST_NOTE)
    suggested_reply: str = Field(default="", max_length=LONGEST_NOTE)
    criterion: str = Field(default="", max_length=LONGEST_CRITERION)
    span_notes: tuple[SpanNote, ...] = Field(default=(), max_length=MAX_SPAN_NOTES)
    # The server knows which side it put on the left, and the card does not.
    shown_left: None = None

    @property
    def has_text(self) -> bool:
        """Whether the reviewer may have typed any of it, so that it may need redacting."""
        return bool(self.note or self.suggested_reply or self.criterion or self.categories)


class Label(LabelContent):
    """A stored label, with the current names of its categories."""

    id: int
    item_id: int
    conversation_id: str
    reviewer: str
    status: LabelStatus
    blind: bool
    signed_in: bool
    seconds: float | None
    created_at: AwareDatetime


class Category(Record):
    """A kind of failure, and the stage of the application where it arises."""

    id: int
    name: str
    stage: Stage
    description: str
    retired: bool


class Resolution(Record):
    """The team's final answer to one question about one item.

    A unanimous one is worked out from the labels, so nobody decided it.
    """

    item_id: int
    conversation_id: str
    question: str
    answer: str
    how: Literal["unanimous", "same_side", "decided"]
    decided_by: str | None = None
    reason: str = ""
    decided_at: AwareDatetime | None = None


class Verdict(Record):
    """One judge's answer to one question. `answer` is an option, a score or a reserved answer.

    `flipped` says whether a preference changed when its two sides were shown in the other order.
    It is None for a judge that was not asked in both orders.
    """

    conversation_id: str
    judge: str
    judge_digest: str
    question: str
    question_digest: str
    scope: Scope
    answer: str
    reason: str = ""
    model: str | None = None
    created_at: AwareDatetime
    flipped: bool | None = None


class ShownLabel(Label):
    simulated: bool
    # Put there by a curator who accepted a suggested category, not by the reviewer.
    applied_categories: tuple[str, ...] = ()

    @property
    def all_categories(self) -> tuple[str, ...]:
        return self.categories + self.applied_categories
