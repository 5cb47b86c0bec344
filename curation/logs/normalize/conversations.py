"""The two forms that a conversation has while a log is read.

A format returns a `ConversationDraft`, and `validated` makes it a `LightConversation`. That has the
fields of `RawConversation` (a test checks this) and exists for speed: sampling reads a million
conversations to store a hundred, and a pydantic record is several times slower to build.
"""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from msgspec import Struct, ValidationError, convert, field

from curation.logs.files.json_values import as_text
from curation.logs.files.limits import LONGEST_CONVERSATION
from curation.logs.files.records import FileEntry, Unreadable
from curation.logs.normalize.content import Turn
from curation.logs.normalize.metadata import tidy_metadata
from curation.logs.normalize.times import parse_time
from curation.logs.normalize.values import identifier
from curation.model.conversation import LoggedScore, Origin, RawConversation, Role, Side

MISSHAPEN = "a field does not have the shape that its format gives it"

_INLINE_MEDIA = re.compile(r"data:(image|audio|video)/[\w.+-]+;base64,[A-Za-z0-9+/=]+")
_NO_ENTRY = FileEntry(None, "", 0)


class ConversationDraft(Struct):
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
    # The record that it was read from, or the first of several. A format need not set it.
    entry: FileEntry = _NO_ENTRY
    # All its records, if it was joined from several. Only their text is accounted for.
    entries: Sequence[FileEntry] = ()

    def __repr__(self) -> str:
        return "<ConversationDraft>"  # Its text is unredacted.


def logged_score(
    rater: Any, question: Any, answer: Any, reason: Any = "", *, by_person: bool = False
) -> list[LoggedScore]:
    """Return a list of one score, or an empty list if the log has no single value for it."""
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


class _Light(Struct, gc=False, forbid_unknown_fields=True):
    def __repr__(self) -> str:
        # A log line or a traceback must not show unredacted text.
        return f"<{type(self).__name__}>"


class LightFunction(_Light):
    name: str
    arguments: str = "{}"


class LightToolCall(_Light):
    id: str
    function: LightFunction
    type: Literal["function"] = "function"


class LightMessage(_Light):
    role: Role
    content: str = ""
    tool_calls: tuple[LightToolCall, ...] = ()
    tool_call_id: str | None = None
    name: str | None = None
    reasoning: str | None = None
    side: Side | None = None


class LightDocument(_Light):
    id: str
    text: str
    title: str | None = None
    side: Side | None = None


class LightConversation(_Light):
    """A validated conversation. Its `Any` fields hold parsed JSON or records, so need no check."""

    messages: tuple[LightMessage, ...]
    documents: tuple[LightDocument, ...] = ()
    tools: Any = ()
    id: str | None = None
    timestamp: datetime | None = None
    thread: str | None = None
    subject: str | None = None
    metadata: Any = None
    scores: Any = ()
    file: str = ""
    line: int = 0
    position: int = 0
    # What it was made from, for the account of left-out text.
    draft: Any = None

    @property
    def origin(self) -> Origin:
        return Origin(file=self.file, line=self.line, position=self.position)

    def to_raw(self) -> RawConversation:
        return RawConversation.model_validate(self, from_attributes=True)


def validated(draft: ConversationDraft, position: int, date_order: str | None) -> LightConversation:
    if not draft.messages:
        raise Unreadable("it has no messages")
    try:
        light = convert(
            {"messages": draft.messages, "documents": draft.documents}, LightConversation
        )
    except ValidationError:
        raise Unreadable(MISSHAPEN) from None
    light.metadata, thread, subject = tidy_metadata(draft.metadata)
    _fit_for_review(light)
    light.id = identifier(draft.id)
    light.timestamp = parse_time(draft.timestamp, date_order)
    light.thread = (draft.thread is not None and identifier(draft.thread, "the thread")) or thread
    light.subject = identifier(draft.subject, "the user id") or subject
    light.tools, light.scores, light.draft = draft.tools, draft.scores, draft
    entry = draft.entry
    light.file, light.line, light.position = entry.file, entry.line, position
    return light


def _fit_for_review(light: LightConversation) -> None:
    """Replace each inline image or sound with a marker, and reject what is still too long."""
    length = 0
    for message in light.messages:
        # Searching for one character is many times faster than searching for several.
        if ";" in message.content and ";base64," in message.content:
            message.content = _INLINE_MEDIA.sub(r"[\1]", message.content)
        length += len(message.content)
        if message.reasoning or message.tool_calls:
            length += len(message.reasoning or "")
            for call in message.tool_calls:
                length += len(call.function.arguments)
    for document in light.documents:
        length += len(document.text)
    for value in light.metadata.values():
        if (kind := type(value)) is str:
            length += len(value)
        elif kind is dict or kind is list:
            length += len(repr(value))
    if length > LONGEST_CONVERSATION:
        raise Unreadable(f"it is longer than {LONGEST_CONVERSATION:,} characters")
