"""What a format's reader hands back, and how that becomes a `Reading`."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from msgspec import Struct, ValidationError, convert, field

from curation.logs.files.json_values import as_text
from curation.logs.files.limits import LONGEST_CONVERSATION
from curation.logs.files.records import Entry, Unreadable
from curation.logs.normalize.content import Turn
from curation.logs.normalize.metadata import tidy_metadata
from curation.logs.normalize.readings import Reading
from curation.logs.normalize.times import parse_time
from curation.logs.normalize.values import identifier
from curation.model.conversation import LoggedScore, Rejection

T = TypeVar("T")

# What reading raises when a record holds, say, a number where its format has a list.
WRONG_SHAPE = (TypeError, AttributeError, KeyError, IndexError, ValueError, RecursionError)

_MISSHAPEN = "a field does not have the shape that its format gives it"
_INLINE_MEDIA = re.compile(r"data:(image|audio|video)/[\w.+-]+;base64,[A-Za-z0-9+/=]+")


class Draft(Struct):
    """A conversation whose ids and time are still as the log spells them."""

    messages: list[Turn]
    id: Any = None
    timestamp: Any = None
    thread: Any = None
    subject: Any = None
    documents: list[dict[str, Any]] = field(default_factory=list)
    tools: list[dict[str, Any]] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    scores: list[LoggedScore] = field(default_factory=list)

    def __repr__(self) -> str:
        return "<Draft>"  # Its text is unredacted.


Found = tuple[Entry, Draft] | Rejection
# The values of `--map`, as pairs of a field and its path.
Paths = tuple[tuple[str, str], ...]


@dataclass(frozen=True)
class Records:
    """The records of files that are read together. Each call of `entries` starts a new pass."""

    entries: Callable[[], Iterable[Entry | Rejection]]
    paths: Paths = ()


@dataclass(frozen=True)
class LogFormat:
    """A format has `convert` if a record is a conversation, and `join` if one takes several.

    Files whose formats have the same `join` are read together.
    """

    name: str
    recognises: Callable[[dict[str, Any]], bool]
    convert: Callable[[dict[str, Any]], Draft] | None = None
    join: Callable[[Records], Iterator[Found]] | None = None
    # The records to convert, where they stand inside a report.
    unpack: Callable[[dict[str, Any]], list[dict[str, Any]]] | None = None


def attempt(entry: Entry, read: Callable[[Any], T], value: Any) -> tuple[Entry, T] | Rejection:
    try:
        return entry, read(value)
    except (Unreadable, *WRONG_SHAPE) as error:
        return rejection_for(entry, error)


def rejection_for(entry: Entry, error: Exception) -> Rejection:
    if isinstance(error, Unreadable):
        return entry.rejected(error)
    return entry.rejected(_MISSHAPEN)


def logged_score(
    rater: Any, question: Any, answer: Any, reason: Any = "", *, by_person: bool = False
) -> list[LoggedScore]:
    """One score, or none where the log has no single value for it."""
    if not isinstance(answer, str | int | float) or answer == "" or not question:
        return []
    return [
        LoggedScore(
            rater=as_text(rater),
            question=as_text(question),
            answer=as_text(answer),
            reason=as_text(reason),
            by_person=by_person,
        )
    ]


def finished(draft: Draft, entry: Entry, position: int, date_order: str | None) -> Reading:
    if not draft.messages:
        raise Unreadable("it has no messages")
    try:
        reading = convert({"messages": draft.messages, "documents": draft.documents}, Reading)
    except ValidationError:
        raise Unreadable(_MISSHAPEN) from None
    reading.metadata, thread, subject = tidy_metadata(draft.metadata)
    _fit_for_review(reading)
    reading.id = identifier(draft.id)
    reading.timestamp = parse_time(draft.timestamp, date_order)
    reading.thread = (draft.thread is not None and identifier(draft.thread, "the thread")) or thread
    reading.subject = identifier(draft.subject, "the user id") or subject
    reading.tools, reading.scores = draft.tools, draft.scores
    reading.file, reading.line, reading.position = entry.file, entry.line, position
    return reading


def _fit_for_review(reading: Reading) -> None:
    """Put a marker for each inline image or sound, and refuse what is still too long."""
    length = 0
    for message in reading.messages:
        # One character is found many times as fast as several.
        if ";" in message.content and ";base64," in message.content:
            message.content = _INLINE_MEDIA.sub(r"[\1]", message.content)
        length += len(message.content)
        if message.reasoning or message.tool_calls:
            length += len(message.reasoning or "")
            for call in message.tool_calls:
                length += len(call.function.arguments)
    for document in reading.documents:
        length += len(document.text)
    for value in reading.metadata.values():
        if (kind := type(value)) is str:
            length += len(value)
        elif kind is dict or kind is list:
            length += len(repr(value))
    if length > LONGEST_CONVERSATION:
        raise Unreadable(f"it is longer than {LONGEST_CONVERSATION:,} characters")
