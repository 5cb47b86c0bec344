"""What the review card is sent. No record here has room for another person's label, a verdict,
the log's metadata or the reason an item was sampled."""

from typing import Any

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


class Desk(Record):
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
