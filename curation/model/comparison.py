"""Comparisons: one input with two replies or runs, and what a reviewer or judge may see of them."""

from collections.abc import Mapping

from curation.model.conversation import Message, Side, Transcript

SIDES: tuple[Side, Side] = ("a", "b")
# The metadata that names the system behind each side. No reviewer or judge is shown it.
SYSTEM_FIELDS: dict[Side, str] = {"a": "system_a", "b": "system_b"}


def other_side(side: Side) -> Side:
    return "b" if side == "a" else "a"


def systems_of(metadata: Mapping[str, object]) -> dict[Side, str]:
    """The name of the system behind each side, or else `A` and `B`."""
    return {side: str(metadata.get(field) or side.upper()) for side, field in SYSTEM_FIELDS.items()}


def blinded_messages(comparison: Transcript, side: Side | None) -> dict[int, Message]:
    """One side's own messages, or the shared ones, by their place in the stored comparison.

    A side's system prompt, reasoning, speaker's names and ids of tool calls would tell which system
    it is. The end user saw none of them, so they are left out.
    """
    own = {at: each for at, each in enumerate(comparison.messages) if each.side == side}
    if side is None:
        return own
    # A result may answer a call that both sides share, whose id stays.
    calls = (call.id for each in own.values() for call in each.tool_calls)
    ids = {name: f"call-{number}" for number, name in enumerate(calls, start=1)}
    return {
        at: Message(
            role=each.role,
            content=each.content,
            tool_calls=tuple(
                call.model_copy(update={"id": ids[call.id]}) for call in each.tool_calls
            ),
            tool_call_id=each.tool_call_id and ids.get(each.tool_call_id, each.tool_call_id),
            name=each.name if each.role == "tool" else None,
        )
        for at, each in own.items()
        if each.role != "system"
    }


def reply_length(comparison: Transcript, side: Side) -> int:
    """How many characters the assistant wrote on one side alone."""
    own = (each for each in comparison.messages if each.side == side)
    return sum(len(each.content) for each in own if each.role == "assistant")
