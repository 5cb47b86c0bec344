"""Labels, items and verdicts as plain tuples, for the statistics that read a whole queue of them.

Checking a record costs ten times as much as reading its row, and these were checked when stored.
"""

from datetime import datetime
from typing import NamedTuple

from curation.model.label import LabelStatus
from curation.model.rubric import Scope


class Vote(NamedTuple):
    """What counts of a `Label`. Equal `answers` are one object, so never change it."""

    id: int
    item_id: int
    conversation_id: str
    reviewer: str
    status: LabelStatus
    blind: bool
    note: str
    created_at: datetime
    imported_by: str | None
    answers: dict[str, str]
    categories: tuple[str, ...]


class ItemSummary(NamedTuple):
    """What counts of an `Item`."""

    id: int
    conversation_id: str
    stratum: str
    pool_probability: float | None
    reviews_wanted: int


class Judgement(NamedTuple):
    """What counts of a `Verdict`. Its reason is long, and is looked up by `id` when it is shown."""

    id: int
    conversation_id: str
    judge: str
    judge_digest: str
    question: str
    question_digest: str
    scope: Scope
    answer: str
    model: str | None
