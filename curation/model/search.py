"""A search of the stored conversations, and its results."""

from datetime import date

from pydantic import AwareDatetime, Field

from curation.model.conversation import Conversation, Split
from curation.model.label import Resolution, ShownLabel, Verdict
from curation.model.record import Record

NOT_SEARCHED = (
    "Messages, tool calls and their results are searched. System prompts, retrieved documents, "
    "reasoning, tool definitions, metadata and reviewers' notes are not. Personal data was "
    "replaced by placeholders such as <PERSON_1>, so a name or an email address will not find it."
)


class Search(Record):
    """A search, all of whose parts must match. `text` is words and "phrases", or a whole id.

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
    """One result. `excerpt` is the first search word between the text around it, as written."""

    id: str
    timestamp: AwareDatetime | None
    split: Split
    opening: str
    excerpt: tuple[str, str, str] | None
    labelled: bool


class Hits(Record):
    """One page of results, last stored first. `more` is true if counting stopped early."""

    conversations: tuple[Hit, ...]
    matches: int
    more: bool


class ConversationPage(Record):
    """A conversation. `to_review` names the queues where the reader may still label it blind."""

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
