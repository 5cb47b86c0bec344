"""Labels and items as plain tuples, for the statistics that read a whole queue of them.

Checking a record costs ten times as much as reading its row, and these were checked when stored.
"""

from datetime import datetime
from typing import NamedTuple

from curation.model.label import LabelStatus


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
    answers: dict[str, str]
    categories: tuple[str, ...]


class Place(NamedTuple):
    """What counts of an `Item`."""

    id: int
    conversation_id: str
    stratum: str
    pool_probability: float | None
    reviews_wanted: int
