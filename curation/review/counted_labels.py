"""Which labels of a history count."""

from collections.abc import Iterable
from typing import TypeVar

from curation.model.label import Label
from curation.model.votes import Vote

Given = TypeVar("Given", Label, Vote)


def current_labels(history: Iterable[Given]) -> list[Given]:
    """Each reviewer's last word on each item: an answer or a skip, unless they took it back."""
    last = {(label.item_id, label.reviewer): label for label in history if label.status != "late"}
    return [label for label in last.values() if label.status != "withdrawn"]


def blind_labels(history: Iterable[Given]) -> list[Given]:
    """Each reviewer's last word from before they saw another answer. Agreement uses these."""
    return current_labels(label for label in history if label.blind)
