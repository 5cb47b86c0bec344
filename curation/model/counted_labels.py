"""Which labels count. `store/review/counted_labels.py` applies these rules in SQL.

Labels are only ever appended, and each reviewer's last one on an item counts. Agreement uses
their last one from before they saw another's answer. A label is ignored if its item was reassigned
or its queue closed before it arrived. A withdrawal leaves the reviewer with none, and a skip gives
no answer. Practice labels never count. Simulated reviewers count, and reports name them.
"""

from collections.abc import Iterable
from typing import TypeVar

from curation.model.label import Label, LabelStatus
from curation.model.queue import Queue, QueueKind
from curation.model.rubric_answers import SKIPPED
from curation.model.votes import Vote

Given = TypeVar("Given", Label, Vote)

IGNORED_STATUS: LabelStatus = "late"
COUNTED_STATUSES: tuple[LabelStatus, ...] = ("answered", "skipped")
UNCOUNTED_QUEUE_KIND: QueueKind = "practice"


def labels_count_in(queue: Queue) -> bool:
    return queue.kind != UNCOUNTED_QUEUE_KIND


def can_be_blind_in(queue: Queue) -> bool:
    """A flagged item shows the flag's reason, and a practice item shows the team's answer."""
    return queue.kind == "sample"


def current_labels(history: Iterable[Given]) -> list[Given]:
    """Each reviewer's last answer or skip on each item, from a history that is oldest first."""
    last = {(x.item_id, x.reviewer): x for x in history if x.status != IGNORED_STATUS}
    return [label for label in last.values() if label.status in COUNTED_STATUSES]


def answered_labels(history: Iterable[Given]) -> list[Given]:
    """The current labels without the skips. The team's answers come from these."""
    return [label for label in current_labels(history) if label.status == "answered"]


def blind_labels(history: Iterable[Given]) -> list[Given]:
    """Each reviewer's last label before seeing other answers. Inter-rater agreement uses these."""
    return current_labels(label for label in history if label.blind)


def answer_in(label: Label | Vote, question_key: str) -> str | None:
    """A label's answer to one question. A skip answers every question with `skipped`."""
    return SKIPPED if label.status == "skipped" else label.answers.get(question_key)
