"""Where in a conversation a failure was marked: at which tool, and at which step."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from curation.model.conversation import Message, Transcript

Place = Literal["tool", "step"]

NOT_MARKED, NO_TOOL, NO_STEP = "(not marked)", "(no tool)", "(not the assistant)"
HOW_PLACED = (
    "Each tool or step has its share of the conversations with that failure, going by the first "
    "failure and the notes that reviewers put on a step. A conversation can count under several. "
    "A step is one turn of the assistant, with its tool calls and their results."
)


class Mark(NamedTuple):
    """A step that a label points at: its first failure, or a span note with these categories."""

    message: int
    tool_call: int | None
    is_first_failure: bool = False
    categories: frozenset[str] = frozenset()


def marks_for(category: str, marks: Sequence[Mark]) -> list[Mark]:
    """Those of one label's marks that are about one of its categories.

    Its other span notes may be about other faults, so they are never taken for this one.
    """
    if own := [each for each in marks if category in each.categories]:
        return own
    claimed = {(each.message, each.tool_call) for each in marks if each.categories}
    return [m for m in marks if m.is_first_failure and (m.message, m.tool_call) not in claimed]


def place_of(mark: Mark, transcript: Transcript, place: Place) -> str:
    message = transcript.messages[mark.message]
    # One side of a comparison does not follow on from the other.
    so_far = [m for m in transcript.messages[: mark.message + 1] if m.side in (None, message.side)]
    if place == "tool":
        return _tool(so_far, mark.tool_call) or NO_TOOL
    step = sum(each.role == "assistant" for each in so_far)
    return f"Step {step}" if step and message.role in ("assistant", "tool") else NO_STEP


def _tool(so_far: Sequence[Message], tool_call: int | None) -> str | None:
    message = so_far[-1]
    if message.role == "tool":
        names = {call.id: call.function.name for each in so_far for call in each.tool_calls}
        return names.get(message.tool_call_id or "", message.name)
    if tool_call is not None:
        return message.tool_calls[tool_call].function.name
    called = {call.function.name for call in message.tool_calls}
    return called.pop() if len(called) == 1 and not message.content.strip() else None
