"""A conversation that has been read and checked, before it is made a record.

A draw reads a million conversations and stores a hundred, and pydantic's records cost several
times as much to build as their JSON does to parse. These have the same fields, and a test holds
them to that.
"""

from datetime import datetime
from typing import Any, Literal

from msgspec import Struct

from curation.model.conversation import Origin, RawConversation, Role


class _Read(Struct, gc=False, forbid_unknown_fields=True):
    def __repr__(self) -> str:
        # A log line or a traceback must not show unredacted text.
        return f"<{type(self).__name__}>"


class ReadFunction(_Read):
    name: str
    arguments: str = "{}"


class ReadCall(_Read):
    id: str
    function: ReadFunction
    type: Literal["function"] = "function"


class ReadMessage(_Read):
    role: Role
    content: str = ""
    tool_calls: tuple[ReadCall, ...] = ()
    tool_call_id: str | None = None
    name: str | None = None
    reasoning: str | None = None


class ReadDocument(_Read):
    id: str
    text: str
    title: str | None = None


class Reading(_Read):
    """The fields that are `Any` came from a JSON parser or are records, so they need no check."""

    messages: tuple[ReadMessage, ...]
    documents: tuple[ReadDocument, ...] = ()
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

    @property
    def origin(self) -> Origin:
        return Origin(file=self.file, line=self.line, position=self.position)

    def record(self) -> RawConversation:
        return RawConversation.model_validate(self, from_attributes=True)
