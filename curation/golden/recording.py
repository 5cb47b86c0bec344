"""What a case keeps of the rest of its conversation, so that the gate can play it to an agent."""

from pydantic import Field, JsonValue

from curation.checks.base import Text
from curation.model.plurals import counted
from curation.model.record import Record


class RecordedCall(Record):
    """A tool call, and what the tool answered."""

    name: Text
    arguments: JsonValue = Field(default_factory=dict)
    result: str


class Recording(Record):
    """The user's later turns and the tools' results. A whole run has an `actions` check."""

    user: tuple[str, ...] = Field(default=(), description="The user's turns after the input.")
    calls: tuple[RecordedCall, ...] = Field(default=(), description="The calls after the input.")
    action_tools: tuple[Text, ...] = Field(
        default=(), description="A step ends at a call of one of these tools."
    )

    @property
    def summary(self) -> str:
        turns = f"{counted(len(self.user), 'more turn')} of the user, and " * bool(self.user)
        return f"{turns}the recorded results of {counted(len(self.calls), 'later tool call')}"
