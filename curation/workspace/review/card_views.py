"""What the review card is sent.

To keep reviewers blind, it has no other person's label, verdict or reason for sampling. Of the
metadata, it has only the fields that its queue was made to show.
"""

from typing import Any

from pydantic import AwareDatetime, Field

from curation.model.label import Category, LabelContent, LabelStatus
from curation.model.queue import QueueKind
from curation.model.record import Record
from curation.model.rubric import Rubric, Scope


class Progress(Record):
    """One reviewer's progress in a queue. `left` counts the items that they can still be given."""

    done: int
    skipped: int
    left: int
    held_by_others: int
    median_seconds: float | None


class ReviewSession(Record):
    """The card files its drafts and unsent labels under `first_name`, so a renaming loses none."""

    queue: str
    first_name: str
    made_at: AwareDatetime
    kind: QueueKind
    scope: Scope
    closed: bool
    reviewer: str
    rubric: Rubric
    categories: tuple[Category, ...]
    progress: Progress


class CardItem(Record):
    """An item to review. Only an item of the flagged queue comes with a reason."""

    id: str
    transcript: dict[str, Any]
    shown_fields: dict[str, str] = Field(default_factory=dict)
    flag_reason: str | None = None
    my_label: LabelContent | None = None
    my_status: LabelStatus | None = None


class PrefetchRequest(Record):
    """The items that the card has, by conversation id.

    `unsaved` items are answered, but their labels have not arrived yet. Those in `have` need not be
    sent again. With `trim`, leases beyond the reviewer's fair share are released.
    """

    showing: str | None = None
    unsaved: tuple[str, ...] = Field(default=(), max_length=1000)
    have: tuple[str, ...] = Field(default=(), max_length=1000)
    trim: bool = False


class PrefetchedItems(Record):
    """The items that are leased to a reviewer, in order, and `spare` ones that are not leased.

    The card uses the spare ones only while it cannot reach the server.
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
    # None if none of the rubric's questions can be failed.
    failed: bool | None


class Receipt(Record):
    """Confirms that a label was stored. `team_answers` follows an answer in a practice queue."""

    submission_id: str
    status: LabelStatus
    team_answers: dict[str, str] | None = None
    progress: Progress
