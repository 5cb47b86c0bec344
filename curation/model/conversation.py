"""Conversations in OpenAI's chat shape, before and after redaction."""

import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import AwareDatetime, Field, JsonValue
from pydantic.json_schema import SkipJsonSchema

from curation.model.record import Record, is_none

Role = Literal["system", "user", "assistant", "tool"]
Split = Literal["dev", "test"]
Side = Literal["a", "b"]
# Which run of a comparison has this part. Both have a part without one. Golden cases have no sides.
_OfSide = Annotated[SkipJsonSchema[Side | None], Field(exclude_if=is_none)]

PLACEHOLDER = re.compile(r"<(?P<kind>[A-Z][A-Z_]*)_(?P<number>\d+)>")


class FunctionCall(Record):
    name: str
    arguments: str = "{}"


class ToolCall(Record):
    id: str
    type: Literal["function"] = "function"
    function: FunctionCall


class Message(Record):
    role: Role
    content: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str | None = None
    name: str | None = None
    reasoning: str | None = None
    side: _OfSide = None

    def as_json(self) -> dict[str, Any]:
        shown = self.model_dump(mode="json", exclude_none=True)
        if not self.tool_calls:
            del shown["tool_calls"]
        return shown


class Document(Record):
    """A passage that was retrieved for the model."""

    id: str
    text: str
    title: str | None = None
    side: _OfSide = None


class Transcript(Record):
    """What the model saw and said. It is all that a reviewer or a judge is shown.

    A comparison has the messages that its two runs share, then those of one side, and then those
    of the other. Either side may come first, and system prompts that differ come before all of
    them. `model.comparison` says what may be shown of it.
    """

    messages: tuple[Message, ...]
    documents: tuple[Document, ...] = ()
    tools: tuple[dict[str, JsonValue], ...] = ()

    @property
    def is_comparison(self) -> bool:
        return any(message.side for message in self.messages)

    def of_side(self, side: Side) -> Self:
        """One run of a comparison, as an ordinary conversation."""
        kept = {
            name: tuple(
                part.model_copy(update={"side": None})
                for part in getattr(self, name)
                if part.side in (None, side)
            )
            for name in ("messages", "documents")
        }
        own = (each for each in self.tools if each.get("side", side) == side)
        tools = tuple({key: each[key] for key in each if key != "side"} for each in own)
        return self.model_copy(update=kept | {"tools": tools})

    def last_reply_index(self) -> int | None:
        """Return the index of the last assistant message, which may be a tool call."""
        replies = (i for i, message in enumerate(self.messages) if message.role == "assistant")
        return max(replies, default=None)

    def transcript_json(self) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "messages": [message.as_json() for message in self.messages],
            "documents": [document.model_dump(exclude_none=True) for document in self.documents],
        }
        return shown | ({"tools": list(self.tools)} if self.tools else {})


class Origin(Record):
    """Where in a file a record is."""

    file: str
    line: int
    # What finds the record again within its part of the logs: a byte offset or an ordinal.
    position: int = 0


class LoggedScore(Record):
    """A score or label that came with a log. It is stored only when the user asks for it.

    `blindness` says why a label is not blind or, if it is, what the log leaves in doubt.
    """

    rater: str
    question: str
    answer: str
    by_person: bool = False
    reason: str = ""
    blind: bool = False
    blindness: str = "the log does not say what their raters had seen"
    # Why this is no usable answer. It is only there to be counted.
    left_out: str = ""

    @classmethod
    def unread(cls, cause: str, *, by_person: bool = True) -> "LoggedScore":
        return cls(rater="", question="", answer="", by_person=by_person, left_out=cause)


class RawConversation(Transcript):
    """A conversation as it was logged. It lives in memory only.

    Readers put what they know of the call under these metadata keys: `model`, `latency_ms`,
    `input_tokens`, `output_tokens`, `tokens`, `cost_usd`, `finish_reason`, `error`, `feedback`.
    """

    id: str | None = None
    timestamp: AwareDatetime | None = None
    thread: str | None = None
    subject: str | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)
    scores: tuple[LoggedScore, ...] = ()
    origin: Origin

    def __repr_args__(self) -> Iterator[tuple[str, Any]]:
        # A log line or a traceback must not show unredacted text.
        yield "origin", self.origin


class Rejection(Record):
    """A record that was left out. The cause holds none of its text."""

    origin: Origin
    cause: str
    # The record as it was read, so that traffic can note its time. No dump or repr shows it.
    _logged: Any = None

    def __str__(self) -> str:
        return f"{self.origin.file}, line {self.origin.line}: {self.cause}"


class RedactedConversation(Transcript):
    """The redactor's result. Its id is None where the source's is missing or personal."""

    id: str | None
    timestamp: AwareDatetime | None = None
    metadata: dict[str, JsonValue] = Field(default_factory=dict)

    def as_json(self) -> dict[str, Any]:
        head = self.model_dump(mode="json", include={"id", "timestamp", "metadata"})
        return head | self.transcript_json()


class Conversation(RedactedConversation):
    """A redacted conversation, as it is stored."""

    id: str


class Provenance(Record):
    """A conversation's hashes and split, noted before redaction removes what they come from.

    Every hash is keyed with the workspace's key.
    """

    source: str = ""
    source_id_hash: str | None
    subject_hash: str | None
    thread_hash: str
    content_hash: str
    output_hash: str | None
    split: Split
