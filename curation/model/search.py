"""Searching the stored conversations, and looking at one."""

from datetime import date

from pydantic import AwareDatetime, Field

from curation.model.conversation import Conversation, Split
from curation.model.label import Resolution, ShownLabel, Verdict
from curation.model.record import Record


class Search(Record):
    """Every part must hold. `text` is words and "quoted phrases", or a whole id.

    `since` and `until` are days in UTC, both included. `labelled` looks within `queue`, if given.
    """

    text: str = Field(default="", max_length=500)
    since: date | None = None
    until: date | None = None
    metadata: dict[str, str] = Field(default_factory=dict)
    queue: str | None = None
    split: Split | None = None
    labelled: bool | None = None


class Hit(Record):
    """`excerpt` is the first word searched for, with the text before and after, in lower case."""

    id: str
    timestamp: AwareDatetime | None
    split: Split
    opening: str
    excerpt: tuple[str, str, str] | None
    labelled: bool


class Hits(Record):
    """One page, last stored first. Counting stops early, and `more` then says so."""

    conversations: tuple[Hit, ...]
    matches: int
    more: bool


class ConversationPage(Record):
    """`to_review` names the queues in which the acting person may still give it a blind label."""

    conversation: Conversation
    split: Split
    queues: tuple[str, ...]
    to_review: tuple[str, ...]


class QueueAnswers(Record):
    queue: str
    labels: tuple[ShownLabel, ...]
    resolutions: tuple[Resolution, ...]


class ConversationAnswers(Record):
    queues: tuple[QueueAnswers, ...]
    verdicts: tuple[Verdict, ...]
