"""What the review card is sent. No record here has room for another person's label, a verdict,
the log's metadata or the reason an item was sampled."""

from typing import Any

from pydantic import Field

from curation.model.label import Category, LabelContent, LabelStatus
from curation.model.queue import QueueKind
from curation.model.record import Record
from curation.model.rubric import Rubric, Scope


class Progress(Record):
    """One reviewer's way through a queue. `left` counts the items that they can still be given."""

    done: int
    skipped: int
    left: int
    held_by_others: int
    median_seconds: float | None


class ReviewSession(Record):
    queue: str
    kind: QueueKind
    scope: Scope
    closed: bool
    reviewer: str
    rubric: Rubric
    categories: tuple[Category, ...]
    progress: Progress


class CardItem(Record):
    """`transcript` is `Transcript.transcript_json()`. Only the flagged queue shows a reason."""

    id: str
    transcript: dict[str, Any]
    flag_reason: str | None = None
    my_label: LabelContent | None = None
    my_status: LabelStatus | None = None


class PrefetchRequest(Record):
    """What the card has, by conversation id.

    `unsaved` items are finished but for their label's arrival. `have` need not be sent again.
    With `trim`, holds beyond the reviewer's fair share go back to the pool.
    """

    showing: str | None = None
    unsaved: tuple[str, ...] = Field(default=(), max_length=1000)
    have: tuple[str, ...] = Field(default=(), max_length=1000)
    trim: bool = False


class PrefetchedItems(Record):
    """The items that a reviewer holds, in order, and `spare` ones that nobody holds.

    The card turns to the spare ones only while it cannot reach the server.
    """

    held: tuple[str, ...]
    spare: tuple[str, ...]
    items: tuple[CardItem, ...]
    hold_seconds: float
    desk: ReviewSession


class EarlierItem(Record):
    """A line in the list of what a reviewer has done."""

    id: str
    opening: str
    status: LabelStatus
    failed: bool


class Receipt(Record):
    """`team_answers` is set in a practice queue, once the reviewer has answered."""

    submission_id: str
    status: LabelStatus
    team_answers: dict[str, str] | None = None
    progress: Progress
